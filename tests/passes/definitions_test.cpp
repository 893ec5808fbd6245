// Ops that are defined by other ops.
#include "regraft/debug/interpreter.hpp"
#include "regraft/passes/decompose/defined.hpp"
#include "regraft/rewrite/definition.hpp"
#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test::definitions {
namespace {

template <fixed_string Name>
struct tag : op_tag<"my", Name, 1> {};

/// (x + bias) * gain, and as output 1 the sum of that over the last axis.
struct amplify : tag<"Amplify"> {
  static constexpr attribute_key<amplify, float> gain{"gain", 2};
};
struct amplify_twice : tag<"AmplifyTwice"> {};
struct first_rows : tag<"FirstRows"> {};
struct endless : tag<"Endless"> {};
struct modern : tag<"Modern"> {};

outcome expand_amplify(const site& at) {
  const term y = (at.in(1) ? at.in(0) + at.in(1) : at.in(0)) * at[amplify::gain];
  return at.become({y, formulas::reduce<onnx_ops::reduce_sum>(y, {-1}, false)});
}

outcome expand_first_rows(const site& at) {
  if (!at.in(1).value()) return refuse("the count is computed");
  return at.become(slice(at.in(), 0, 0, to_scalar<std::int64_t>(at.in(1).value())));
}

const dialect& ops() {
  static const dialect table = [] {
    dialect made = stock_dialect();
    define<amplify>(made, expand_amplify).sign(amplify::id, "1 (T, T?) -> (T?, T?) <gain: float> T: floats;");
    define<amplify_twice>(made, [](const site& at) { return at.become<amplify>(at.make<amplify>(at.in())); });
    define<first_rows>(made, expand_first_rows);
    define<endless>(made, [](const site& at) { return at.become<endless>(-at.in()); });
    define<modern>(made, [](const site& at) { return at.become<onnx_ops::gelu>(at.in()); });
    return made;
  }();
  return table;
}

const std::string header = R"(<ir_version: 7, opset_import: ["": 17, "my": 1]>)";

graph model(std::string_view nodes, std::string_view outputs = "float[] y") {
  graph whole =
      parse(message(header, " g (float[N, 2] x, int64 count) => (", outputs, ") {", nodes, "}"), ops());
  infer_shapes(whole);
  return whole;
}

/// The last output, for x = [[1, 2], [3, 4]].
std::vector<float> computed(const graph& whole) {
  const tensors inputs{make_tensor(element_type::f32, {2, 2}, std::vector{1., 2., 3., 4.}),
                       make_scalar(std::int64_t{1})};
  const tensor output = interpreter().run(whole.main(), inputs).back();
  return output ? to_vector<float>(output) : std::vector<float>();
}

/// As a tool that has never heard of the ops would read it.
graph as_others_read(const graph& whole) {
  return parse(R"(<ir_version: 10, opset_import: ["": 17, "my": 1]>)" + print(whole), stock_dialect());
}

TEST_CASE("a definition gives the op its shapes and values") {
  const graph whole = model("y, sums = my.Amplify <gain = 3.0> (x, x)", "float[] y, float[] sums");
  CHECK(to_string(last_op(whole).out(0).known()) == "f32[N, 2]");
  CHECK(to_string(last_op(whole).out(1).known()) == "f32[N]");
  CHECK(computed(whole) == std::vector<float>{18, 42});
  CHECK(computed(model("y = my.AmplifyTwice(x)")) == std::vector<float>{4, 8, 12, 16});
  CHECK(operations(whole) == "Amplify");
}

TEST_CASE("a definition may use ops that are newer than the model") {
  const graph whole = model("y = my.Modern(x)");
  CHECK(to_string(last_op(whole).out().known()) == "f32[N, 2]");
  CHECK(computed(whole).at(0) == Approx(0.8413447));
  CHECK_THAT(error_of([&] { return print(whole); }), mentions("function my.Modern") && mentions("opset 20"));
}

TEST_CASE("a node that its definition does not cover is opaque, and is not written") {
  const auto [nodes, cause] = GENERATE(table<std::string, std::string>({
      {"y = my.FirstRows(x, count)", "the count is computed"},
      {"y = my.Amplify <bias = 1.0> (x)", "has no attribute 'bias'"},
  }));
  const graph whole = model(nodes);
  CHECK(!last_op(whole).out().shape().has_rank());
  CHECK_THAT(error_of([&] { return print(whole); }), mentions(cause));
}

TEST_CASE("an op that is defined by itself ends in a refusal") {
  graph whole = model("y = my.Endless(x)");
  CHECK(!last_op(whole).out().shape().has_rank());
  CHECK(computed(whole).empty());
  CHECK_THAT(error_of([&] { return print(whole); }), mentions("defined by itself"));
  const any_target target = target_builder("plain").allow(op<onnx_ops::neg>);
  CHECK(pipeline<passes::decompose_defined>{}.run(whole, {.target = target}).leftovers.size() == 1);
}

TEST_CASE("a defined op is taken apart for a target that lacks it") {
  graph whole = model("y = my.AmplifyTwice(x)");
  const bool has_amplify = GENERATE(false, true);
  target_builder target = target_builder("plain").allow(op<onnx_ops::mul>);
  if (has_amplify) target.allow(op<amplify>);
  require_legal(pipeline<passes::decompose_defined>{}.run(whole, {.target = target}));
  CHECK(operations(whole) == (has_amplify ? "Amplify Amplify" : "Mul Mul"));
  CHECK(computed(whole) == std::vector<float>{4, 8, 12, 16});
}

TEST_CASE("a defined op is written with a function for each form that it takes") {
  const auto [nodes, functions] = GENERATE(table<std::string, std::size_t>({
      {"t = my.Amplify(x) y = my.Amplify(t)", 1},
      {"one = Constant <value = float {1}> () two = Constant <value = float {2}> ()"
       "t = my.Amplify(x, one) y = my.Amplify(t, two)",
       1},
      {"t = my.Amplify(x) u = my.Amplify <gain = 5.0> (t) y = my.Amplify(u, x)", 3},
      {R"("", y = my.Amplify(x))", 1},
      {"t = my.AmplifyTwice(x) y = my.Amplify(t)", 2},
      {"one = Constant <value = int64 {1}> () y = my.FirstRows(x, one)", 1},
  }));
  INFO(nodes);
  const graph whole = model(nodes);
  const graph foreign = as_others_read(whole);
  CHECK(foreign.functions().size() == functions);
  REQUIRE(!computed(whole).empty());
  CHECK(computed(foreign) == computed(whole));
  CHECK(print(parse(R"(<ir_version: 10, opset_import: ["": 17, "my": 1]>)" + print(whole), ops())) ==
        print(whole));
}

struct add_as_amplify {
  static constexpr std::array rules{rule<onnx_ops::add>(
      [](const site& at) { return at.become<amplify>(at.in(0), at.in(1), amplify::gain = 1); })};
};

TEST_CASE("a lowering may make an op of a domain that the model does not import") {
  graph whole = parse(
      R"(<ir_version: 7, opset_import: ["": 17]> g (float[N, 2] x) => (float[] y) { y = Add(x, x) })", ops());
  const any_target target = target_builder("npu").allow(op<amplify>).lower_with<add_as_amplify>();
  require_legal(any_pipeline().run(whole, {.target = target}));
  CHECK(operations(whole) == "Amplify");
  CHECK(computed(as_others_read(whole)) == std::vector<float>{2, 4, 6, 8});
}

TEST_CASE("the function of a defined op follows an edit to the node") {
  const graph whole = parse(header + print(model("y = my.Amplify(x)")), ops());
  last_op(whole).set(amplify::gain = 10);
  CHECK(computed(as_others_read(whole)) == std::vector<float>{10, 20, 30, 40});
}

}  // namespace
}  // namespace regraft::test::definitions
