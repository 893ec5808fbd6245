// What both sides of the engine benchmark share.
#pragma once

#include <chrono>
#include <cstdint>

#include <benchmark/benchmark.h>

/// The nodes of one block of the ladder, before and after:
/// r = Relu(x); s = Reshape(r, same shape); q = Relu(s); a, b = Split(Concat(s, q)); x = Add(a, b).
inline constexpr std::int64_t ladder_block = 7;
inline constexpr std::int64_t ladder_block_after = 3;

/// At `Size` and at ten times that. Each run consumes a graph, so a repetition is one run.
template <std::int64_t Size>
void tenfold(benchmark::internal::Benchmark* family) {
  family->Arg(Size)->Arg(10 * Size)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

/// Two sizes that fit in the cache, and two that do not.
inline void across_the_cache(benchmark::internal::Benchmark* family) {
  family->Apply(tenfold<1'000>)->Arg(100'000)->Arg(1'000'000);
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
