#include <random>

#include "regraft/core/shape.hpp"

#include "support/check.hpp"

namespace regraft::test {
namespace {

struct symbols {
  dim batch = dim::symbol("batch", 1);
  dim past = dim::symbol("past");
  dim seq = dim::symbol("seq");
};

TEST_CASE_METHOD(symbols, "equal sizes have one form, however they were computed") {
  CHECK(past + seq == seq + past);
  CHECK(floor_div(batch * 4 * 8, 32) == batch);
  CHECK(floor_div(seq - 1, 2) + 1 == floor_div(seq + 1, 2));
  CHECK(ceil_div(seq, 2) == floor_div(seq + 1, 2));
  CHECK(ceil_div(ceil_div(seq, 2), 2) == ceil_div(seq, 4));
  CHECK(floor_div(seq * 6, 4) == floor_div(seq * 3, 2));
  CHECK(floor_div(batch * (past + seq) * 8, (past + seq) * 2) == batch * 4);
  CHECK(floor_mod(seq * 4 + 3, 2) == 1);
  CHECK(to_string(past * 2 + floor_div(seq, 4) - 1) == "2*past + (seq//4) - 1");
}

TEST_CASE_METHOD(symbols, "an unknown equals nothing, and overflow is unknown") {
  CHECK_FALSE(dim() == dim());
  CHECK_FALSE(provably_different(dim(), 1));
  CHECK_FALSE((dim(std::int64_t{1} << 62) * 4).is_known());
  CHECK_FALSE(shape() == shape());
}

TEST_CASE_METHOD(symbols, "bounds prove what they can") {
  CHECK(min(past, past + seq) == past);
  CHECK(min(floor_div(seq, 2), seq) == floor_div(seq, 2));
  CHECK(max(batch * seq, seq) == batch * seq);
  CHECK(provably_at_most(min(seq, 512), seq));
  CHECK_FALSE(provably_positive(seq));
  CHECK_FALSE(min(seq, 512) == seq);
}

TEST_CASE("a symbol's bounds carry into expressions") {
  const dim seq = dim::symbol("seq", 1, 4096);
  CHECK(bounds_of((2 * seq) + 1) == size_range{3, 8193});
  CHECK((min(seq, 4096) == seq && provably_at_most(seq, 4096) && !provably_less(seq, 4096)));
  CHECK(exact_div(seq * seq, seq) == seq);
}

TEST_CASE_METHOD(symbols, "minima and maxima have one form") {
  CHECK(min(seq, 3) + max(seq - 3, 0) == seq);
  CHECK(min(seq + 1, past + 1) == min(past, seq) + 1);
  CHECK(min(seq * 2, 6) == min(seq, 3) * 2);
  CHECK(min(min(seq, 512), 256) == min(seq, 256));
  CHECK(max(max(seq - 1, 0) - 1, 0) == max(seq - 2, 0));
  CHECK(provably_nonnegative(max(seq - 3, 0) * max(past - 1, 0) * batch));
}

TEST_CASE_METHOD(symbols, "either side of a broadcast may be 1") {
  CHECK(broadcast(seq, 5) == 5);
  CHECK_FALSE(broadcast(seq, past) == seq);
  CHECK(broadcast(broadcast(seq, past), past) == broadcast(past, seq));
  CHECK(broadcast(min(seq, 512), seq) == seq);
  CHECK(broadcast(past + seq, min(past + seq + 1, 512) - 1) == past + seq);
  CHECK_FALSE(broadcast(seq, min(seq, past)) == seq);
  CHECK(to_string(broadcast(shape{seq, 1}, shape{batch, 1, 3})) == "[batch, seq, 3]");
}

/// An expression beside its value at one binding. The value is missing where it is undefined.
struct sample {
  dim size;
  std::optional<std::int64_t> value;
};

sample random_sample(std::mt19937& random, const ints& binding, int depth) {
  if (depth == 0) {
    const auto pick = random() % 6;
    if (pick < 3) return {dim::symbol(message("s", pick), pick == 0 ? 1 : 0), binding[pick]};
    const auto number = static_cast<std::int64_t>(random() % 9) - 2;
    return {number, number};
  }
  sample a = random_sample(random, binding, depth - 1);
  const sample b = random_sample(random, binding, static_cast<int>(random() % static_cast<unsigned>(depth)));
  if (!a.value || !b.value) return {};
  const std::int64_t x = *a.value;
  const std::int64_t y = *b.value;
  CHECK((!provably_at_most(a.size, b.size) || x <= y));
  switch (random() % 7) {
    case 0: return {a.size + b.size, x + y};
    case 1: return {a.size - b.size, x - y};
    case 2: return {a.size * b.size, x * y};
    case 3: return {min(a.size, b.size), std::min(x, y)};
    case 4: return {max(a.size, b.size), std::max(x, y)};
    case 5:
      if (x < 0 || y < 0 || (x != y && x != 1 && y != 1)) return a;
      return {broadcast(a.size, b.size), x == 1 ? y : x};
    default:
      if (y == 0) return a;
      return {floor_div(a.size, b.size), (x / y) - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0)};
  }
}

TEST_CASE("random expressions evaluate as their arithmetic does") {
  std::mt19937 random(7);
  int checked = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const auto draw = [&] { return static_cast<std::int64_t>(random() % 6); };
    const ints binding{1 + draw(), draw(), draw()};
    const sample drawn = random_sample(random, binding, 4);
    const dim bound = substitute(
        drawn.size, [&](std::string_view name) { return binding[static_cast<std::size_t>(name[1] - '0')]; });
    if (!bound.is_known()) continue;
    INFO(message(drawn.size, " at ", binding));
    CHECK(bound.constant() == drawn.value);
    ++checked;
  }
  CHECK(checked > 2000);
}

}  // namespace
}  // namespace regraft::test
