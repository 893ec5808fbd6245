// The engine on synthetic graphs, through the public pipeline. Building a graph and inferring it is not
// timed, as building MLIR's typed module is not.

#include <cstdint>
#include <functional>
#include <utility>

#include <benchmark/benchmark.h>

#include "regraft/core/graph.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/layout/choose_layouts.hpp"
#include "regraft/passes/middle/fuse_concats.hpp"
#include "regraft/passes/middle/merge_duplicates.hpp"
#include "regraft/passes/middle/remove_identity.hpp"
#include "regraft/passes/middle/remove_redundant_reshapes.hpp"
#include "regraft/passes/middle/remove_useless_concat_split.hpp"
#include "regraft/rewrite/pipeline.hpp"
#include "regraft/rewrite/target.hpp"

#include "sizes.hpp"
#include "stock.hpp"

namespace {

using namespace regraft;

using ladder_rules = pipeline<passes::remove_redundant_reshapes, passes::remove_useless_concat_split>;

template <std::size_t Index>
struct idle_op : op_tag<"benchmark", "Idle"> {
  static constexpr std::array letters{'I', static_cast<char>('0' + (Index / 10)),
                                      static_cast<char>('0' + (Index % 10))};
  static constexpr op_id id{"benchmark", {letters.data(), letters.size()}};
};

/// Rooted at an op of its own, as most passes are for most models.
template <std::size_t Index>
struct idle_pass : simplification {
  static constexpr auto pattern = op<idle_op<Index>>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), m["x"_c]); }
};

template <std::size_t... Indices>
any_pipeline with_idle_passes(std::index_sequence<Indices...> /*indices*/) {
  return ladder_rules::with<idle_pass<Indices>...>{};
}

out_port start(graph& whole) {
  whole.main().set_opset("", 14);
  return whole.main().add_parameter("x", tensor_type(element_type::f32, {4, 8}));
}

void add_ladder(graph& whole, std::int64_t nodes, bool share_constant) {
  const body main = whole.main();
  out_port x = start(whole);
  out_port target;
  for (std::int64_t block = 0; block < nodes / ladder_block; ++block) {
    const out_port r = main.add<onnx_ops::relu>({x}).out();
    if (!share_constant || !target) target = main.add_constant(make_tensor(ints{4, 8}));
    const out_port s = main.add<onnx_ops::reshape>({r, target}).out();
    const out_port q = main.add<onnx_ops::relu>({s}).out();
    const out_port joined = main.add<onnx_ops::concat>({s, q}, onnx_ops::concat::axis = 1).out();
    const node split = main.add_node(onnx_ops::split::id, {&joined, 1}, 2);
    split.set(onnx_ops::split::axis = 1);
    x = main.add<onnx_ops::add>({split.out(0), split.out(1)}).out();
  }
  main.add_result("y", x);
}

void add_wide_pair(graph& whole, std::int64_t width) {
  const body main = whole.main();
  const out_port x = start(whole);
  std::vector<out_port> parts;
  for (std::int64_t index = 0; index < width; ++index) parts.push_back(main.add<onnx_ops::relu>({x}).out());
  const node concat = main.add_node(onnx_ops::concat::id, parts);
  concat.set(onnx_ops::concat::axis = 1);
  const node split = main.add_node(onnx_ops::split::id, concat.outputs(), parts.size());
  split.set(onnx_ops::split::axis = 1);
  main.add_result("y", main.add_node(onnx_ops::sum::id, split.outputs()).out());
}

void add_chain(graph& whole, std::int64_t length) {
  const body main = whole.main();
  out_port x = start(whole);
  for (std::int64_t index = 0; index < length; ++index) x = main.add<onnx_ops::identity>({x}).out();
  main.add_result("y", main.add<onnx_ops::relu>({x}).out());
}

/// ys = Concat(ys, y), as a loop that was unrolled gathers its steps.
void add_growing_concat(graph& whole, std::int64_t steps) {
  const body main = whole.main();
  out_port y = start(whole);
  out_port all = y;
  for (std::int64_t step = 0; step < steps; ++step) {
    y = main.add<onnx_ops::relu>({y}).out();
    all = main.add<onnx_ops::concat>({all, y}, onnx_ops::concat::axis = 0).out();
  }
  main.add_result("y", all);
}

/// They differ in their last element alone.
template <std::int64_t Blocks>
void add_similar_constants(graph& whole, std::int64_t count) {
  const body main = whole.main();
  out_port x = start(whole);
  floats values(Blocks * 32);
  for (std::int64_t index = 0; index < count; ++index) {
    values.back() = static_cast<float>(index);
    x = main.add<onnx_ops::add>({x, main.add_constant(make_tensor(values).reshaped({Blocks, 4, 8}))}).out();
  }
  main.add_result("y", x);
}

/// They differ in an attribute alone.
void add_similar_nodes(graph& whole, std::int64_t count) {
  const body main = whole.main();
  const out_port x = start(whole);
  out_port sum = x;
  for (std::int64_t index = 0; index < count; ++index) {
    const node twin = main.add<onnx_ops::elu>({x}, onnx_ops::elu::alpha = static_cast<float>(index));
    sum = main.add<onnx_ops::add>({sum, twin.out()}).out();
  }
  main.add_result("y", sum);
}

/// A residual stream whose every block leaves it, and comes back, through a Transpose. It is one region.
void add_transposed_blocks(graph& whole, std::int64_t blocks) {
  const body main = whole.main();
  const auto flipped = [&](const out_port& value) { return main.add<onnx_ops::transpose>({value}).out(); };
  out_port x = main.add<onnx_ops::relu>({flipped(start(whole))}).out();
  for (std::int64_t block = 0; block < blocks; ++block)
    x = main.add<onnx_ops::add>({x, flipped(main.add<onnx_ops::trilu>({flipped(x)}).out())}).out();
  main.add_result("y", flipped(x));
}

/// Sub and Softsign in turn, each of which takes a decomposition.
void add_compound_ops(graph& whole, std::int64_t nodes) {
  const body main = whole.main();
  const out_port first = start(whole);
  out_port x = first;
  for (std::int64_t index = 0; index < nodes / 2; ++index)
    x = main.add<onnx_ops::softsign>({main.add<onnx_ops::sub>({x, first}).out()}).out();
  main.add_result("y", x);
}

/// `left` is how many nodes must remain, besides the input and the output.
void measure(benchmark::State& state, const any_pipeline& passes, const std::function<void(graph&)>& fill,
             std::int64_t left) {
  while (state.KeepRunning()) {
    graph whole(stock::dialect());
    fill(whole);
    infer_shapes(whole);
    state.SetIterationTime(seconds_of([&] { passes.run(whole); }));
    if (std::cmp_not_equal(whole.main().size(), left + 2)) state.SkipWithError("the wrong nodes are left");
  }
}

void ladder(benchmark::State& state, const any_pipeline& passes, bool share_constant) {
  const std::int64_t nodes = state.range(0);
  measure(
      state, passes, [&](graph& whole) { add_ladder(whole, nodes, share_constant); },
      nodes / ladder_block * ladder_block_after);
}

void wide_pair(benchmark::State& state) {
  measure(
      state, ladder_rules{}, [&](graph& whole) { add_wide_pair(whole, state.range(0)); }, state.range(0) + 1);
}

void chain(benchmark::State& state) {
  measure(
      state, pipeline<passes::remove_identity>{}, [&](graph& whole) { add_chain(whole, state.range(0)); }, 1);
}

void growing_concat(benchmark::State& state) {
  const std::int64_t steps = state.range(0);
  measure(
      state, pipeline<passes::fuse_concats>{}, [&](graph& whole) { add_growing_concat(whole, steps); },
      steps + 1);
}

void similar(benchmark::State& state, void (*fill)(graph&, std::int64_t)) {
  const std::int64_t count = state.range(0);
  measure(state, pipeline<passes::merge_duplicates>{}, [&](graph& whole) { fill(whole, count); }, 2 * count);
}

/// No pass: what it costs only to read each node's attributes and operands.
void only_reading(benchmark::State& state) {
  while (state.KeepRunning()) {
    graph whole(stock::dialect());
    add_similar_nodes(whole, state.range(0));
    infer_shapes(whole);
    state.SetIterationTime(seconds_of([&] {
      for (const node member : whole.main().nodes()) {
        for (const attribute& setting : member.attributes()) benchmark::DoNotOptimize(setting.value.index());
        for (std::size_t input = 0; input < member.input_count(); ++input)
          benchmark::DoNotOptimize(member.operand(input));
      }
    }));
  }
}

void layout(benchmark::State& state) {
  const std::int64_t blocks = state.range(0);
  measure(
      state, pipeline<passes::choose_layouts>{}, [&](graph& whole) { add_transposed_blocks(whole, blocks); },
      (2 * blocks) + 1);
}

/// With the stock decompositions alone. Without Add, every chain of them ends in failure.
void legalize(benchmark::State& state, bool has_add) {
  target_builder target = target_builder("plain").allow(op<onnx_ops::neg, onnx_ops::abs, onnx_ops::div>);
  if (has_add) target.allow(op<onnx_ops::add>);
  const any_pipeline passes = stock::decompositions();
  while (state.KeepRunning()) {
    graph whole(stock::dialect());
    add_compound_ops(whole, state.range(0));
    infer_shapes(whole);
    report done;
    state.SetIterationTime(seconds_of([&] { done = passes.run(whole, {.target = target}); }));
    if (done.leftovers.size() != (has_add ? 0 : 2)) state.SkipWithError("the wrong ops are left");
  }
}

BENCHMARK_CAPTURE(ladder, plain, ladder_rules{}, false)->Apply(tenfold<100'000>);
BENCHMARK_CAPTURE(ladder, idle_passes, with_idle_passes(std::make_index_sequence<50>{}), false)
    ->Apply(tenfold<100'000>);
BENCHMARK_CAPTURE(ladder, shared_constant, ladder_rules{}, true)->Apply(tenfold<100'000>);
BENCHMARK(wide_pair)->Apply(across_the_cache);
BENCHMARK(chain)->Apply(tenfold<100'000>);
BENCHMARK(growing_concat)->Apply(across_the_cache);
BENCHMARK_CAPTURE(similar, constants, add_similar_constants<4>)->Apply(across_the_cache);
BENCHMARK_CAPTURE(similar, long_constants, add_similar_constants<40>)->Apply(tenfold<1'000>)->Arg(100'000);
BENCHMARK_CAPTURE(similar, attributes, add_similar_nodes)->Apply(across_the_cache);
BENCHMARK(only_reading)->Name("similar/only_reading")->Apply(across_the_cache);
BENCHMARK(layout)->Apply(tenfold<10'000>);
BENCHMARK_CAPTURE(legalize, succeeds, true)->Apply(tenfold<100'000>);
BENCHMARK_CAPTURE(legalize, fails, false)->Apply(tenfold<100'000>);

}  // namespace
