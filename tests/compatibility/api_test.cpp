// The library as its users call it. This file stands for their programs: later changes may add to it, but
// must keep what is here passing unedited.
#include <boost/graph/topological_sort.hpp>

#include "regraft/core/graph_view.hpp"
#include "regraft/core/interface.hpp"
#include "regraft/debug/origins.hpp"
#include "regraft/debug/pass_timer.hpp"
#include "regraft/io/caffe/read.hpp"
#include "regraft/io/dot.hpp"
#include "regraft/io/onnx/write.hpp"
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
  std::size_t least_rank = 0;

  using run_after = list<passes::remove_identity>;
  using run_before = list<passes::merge_duplicates>;
  static constexpr phase stage = phase::middle;
  static constexpr bool changes_rounding = true;
  static constexpr auto pattern = op<onnx_ops::pow>("x"_c && is_float && has_known_rank, scalar_equal(2));

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target == "onnx";
  }

  outcome rewrite(const auto& m, rewriter& rw) const {
    if (m["x"_c].shape().rank() < least_rank) return refuse("the rank is low");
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
  CHECK(times.seconds("square_as_mul") > 0);
  CHECK(origins.sources_of(model.main().results()[0].operand(0).producer()) == strings{"y"});

  pin_size(model, "N", 3);
  cut(model, {}, strings{"p"});
  const graph again = parse_onnx(to_onnx_bytes(model, {.value_info = false}), stock_dialect());
  CHECK(again.main().results()[0].operand(0).shape() == shape{3, 4});
  CHECK(to_onnx_text(again).find("p = Mul (x, x)") != std::string::npos);
  CHECK(to_dot(again).starts_with("digraph"));
  CHECK_THROWS_AS(parse_onnx_text("nonsense", stock_dialect()), error);
  CHECK(parse_caffe("input: 'x' layer { type: 'ReLU' bottom: 'x' top: 'y' }", {}, stock_dialect())
            .main()
            .size() == 3);
}

TEST_CASE("a pass is tested with the matchers") {
  using choosy = configured<square_as_mul, pass<square_as_mul>{.least_rank = 3}>;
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

TEST_CASE("a graph with an op of the user's is built and edited through its ports") {
  dialect ops;
  ops.include(stock_dialect())
      .infer<twice>([](inference& op) { op.output() = op.input(0).type(); })
      .evaluate<twice>([](evaluation& op) {
        floats values = to_vector<float>(op.input(0));
        for (float& value : values) value = (2 * value) + op[twice::bias];
        return op.set_output(0, make_tensor(element_type::f32, op.input(0).extents(), values));
      });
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
  CHECK(to_vector<float>(interpreter().run(main, {make_tensor(floats{1, 2})})[0]) == floats{-3, -5});

  std::vector<std::size_t> order;
  const graph_view view = view_of(main);
  boost::topological_sort(view, std::back_inserter(order));
  CHECK(view[order.back()] == x.producer());
}

}  // namespace
