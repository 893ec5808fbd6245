// The library as the manual shows it, and no more. This file stands for users' programs: later changes may
// add to it, but must keep what is here passing unedited.
#include <boost/graph/topological_sort.hpp>

#include "regraft/core/graph_view.hpp"
#include "regraft/core/interface.hpp"
#include "regraft/debug/explainer.hpp"
#include "regraft/debug/origins.hpp"
#include "regraft/debug/pass_timer.hpp"
#include "regraft/debug/verifier.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"
#include "regraft/passes/middle/fold_constants.hpp"
#include "regraft/passes/structural_pipeline.hpp"
#include "regraft/testing/matchers.hpp"

#include "support/dialects.hpp"

namespace {

struct square_as_mul;

struct twice : regraft::op_tag<"user", "Twice"> {
  static constexpr regraft::trait traits = regraft::trait::pure;
  static constexpr regraft::attribute_key<twice, float> bias{"bias", 0.0F};
};

}  // namespace

template <>
struct regraft::pass<square_as_mul> {
  std::int64_t only_width = 0;

  using run_after = list<passes::remove_identity>;
  using run_before = list<passes::merge_duplicates>;
  static constexpr phase stage = phase::middle;
  static constexpr bool changes_rounding = true;
  static constexpr auto pattern = op<onnx_ops::pow>("x"_c && is_float && has_known_rank, scalar_equal(2));

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target == "onnx";
  }

  outcome rewrite(const auto& m, rewriter& rw) const {
    if (only_width != 0 && m["x"_c].shape()[1] != only_width) return refuse("the width is not ", only_width);
    return rw.replace(m.root(), rw.make<onnx_ops::mul>(m["x"_c], m["x"_c]));
  }
};

namespace {

using namespace regraft;
using test::stock_dialect;

constexpr const char* squared = R"(<ir_version: 10, opset_import: ["": 17]>
    g (float[N,4] x) => (float[] y) <float two = {2}> { i = Identity(x)  p = Pow(i, two)  y = Neg(p) })";

TEST_CASE("a model is read, rewritten with observers, and written") {
  graph model = parse_onnx_text(squared, stock_dialect());
  explainer misses({"square_as_mul"});
  verifier numbers;
  pass_timer times;
  origin_tracker origins;
  const any_pipeline passes =
      any_pipeline(structural_pipeline::without<passes::remove_dead_nodes>{}).with<square_as_mul>();
  const report done = passes.run(model, {.exact = false,
                                         .disable = {"merge_duplicates"},
                                         .stop_after = 9,
                                         .observers = {&misses, &numbers, &times, &origins}});
  CHECK(done.rewrites("square_as_mul") == 1);
  CHECK(numbers.checked() == done.rewrites());
  CHECK(misses.misses().empty());

  bound_size(model, "N", {.least = 1, .most = 4096});
  pin_size(model, "N", 3);
  cut(model, {}, strings{"p"});
  const graph again = parse_onnx(to_onnx_bytes(model, {.value_info = false}), stock_dialect());
  CHECK(again.main().results()[0].operand(0).shape()[0].value() == 3);
  CHECK(to_onnx_text(again).find("p = Mul (x, x)") != std::string::npos);
  CHECK_THROWS_AS(parse_onnx_text("nonsense", stock_dialect()), error);
}

TEST_CASE("a pass is tested with the matchers") {
  using choosy = configured<square_as_mul, pass<square_as_mul>{.only_width = 3}>;
  CHECK_THAT((testing::rewritten<passes::remove_identity, square_as_mul>(stock_dialect(), squared)),
             testing::becomes("g (float[N,4] x) => (float[] y) { m = Mul(x, x)  y = Neg(m) }"));
  CHECK_THAT(testing::rewritten<choosy>(stock_dialect(), squared), testing::is_unchanged());
}

struct negate_outputs {
  static constexpr bool enters_bodies = false;
  static void run(body scope, rewriter& /*rw*/) {
    for (const node result : scope.results())
      result.in(0).get_connection().insert(scope.add<onnx_ops::neg>({}));
  }
};

dialect ops_with_twice() {
  dialect ops;
  ops.include(stock_dialect())
      .infer<twice>([](inference& op) { op.output() = op.input(0).type(); })
      .evaluate<twice>([](evaluation& op) {
        const float doubled = 2 * to_vector<float>(op.input(0))[0];
        return op.set_output(0, make_scalar(element_type::f32, doubled));
      });
  return ops;
}

TEST_CASE("an op of the user's is folded by its evaluator") {
  const dialect ops = ops_with_twice();
  graph model = parse_onnx_text(R"(<ir_version: 10, opset_import: ["": 17, "user": 1]>
      g () => (float y) <float c = {3}> { y = user.Twice(c) })",
                                ops);
  pipeline<passes::fold_constants>{}.run(model);
  const out_port folded = model.main().results()[0].operand(0);
  CHECK((!is_operation(folded.producer()) && to_vector<float>(folded.value())[0] == 6));
}

TEST_CASE("a graph with an op of the user's is built and edited through its ports") {
  const dialect ops = ops_with_twice();
  graph model(ops);
  const body main = model.main();
  main.set_opset("", 17);
  const out_port x = main.add_parameter("x", tensor_type(element_type::f32, {dim::symbol("N")}));
  const node doubled = main.add<twice>({x}, twice::bias = 1.0F);
  annotate(doubled, std::string("payload"));
  main.add_result("y", doubled.out());
  {
    const transaction undone(model);
    doubled.in(0).disconnect();
  }
  CHECK(doubled.in(0).source() == x);
  CHECK(x.destinations() == std::vector{doubled.in(0)});
  CHECK(match_at(doubled, op<twice>(used_once) && attribute_is(twice::bias, 1.0F)));

  pipeline<negate_outputs>{}.run(model);
  CHECK(*doubled.notes().find<std::string>() == "payload");
  CHECK(match_at(main.results()[0].operand(0).producer(), op<onnx_ops::neg>(op<twice>)));

  std::vector<std::size_t> order;
  const auto view = view_of(main);
  boost::topological_sort(view, std::back_inserter(order));
  CHECK(order.size() == main.nodes().size());
}

}  // namespace
