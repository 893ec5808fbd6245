// Each rule by itself, element by element, from the least numbers to the greatest.
#include <cmath>
#include <limits>

#include "regraft/debug/interpreter.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test::decomposed_numbers {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

struct tolerance {
  double relative = 2e-6;
  double absolute = 1e-37;
};

/// Checks every rule that fires, of which there must be one, against the op's evaluator.
void check_rules(const std::string& text, const tensors& inputs, tolerance allowed = {}, int opset = 29) {
  INFO(text);
  const graph original = parse(text, opset);
  const tensor expected = interpreter().run(original.main(), inputs).at(0);
  REQUIRE(expected);
  const std::vector<double> wanted = to_vector<double>(expected);
  int fired = 0;
  for (const std::size_t rule : rules_for(original)) {
    graph whole = parse(text, opset);
    if (!apply_rule(whole, rule).empty()) continue;
    ++fired;
    INFO(rule_names()[rule]);
    const tensor found = interpreter().run(whole.main(), inputs).at(0);
    REQUIRE(found);
    REQUIRE(found.extents() == expected.extents());
    const bool approximates = rule_names()[rule].starts_with("decompose_approximately");
    const std::vector<double> got = to_vector<double>(found);
    std::string fault;
    for (std::size_t index = 0; index < got.size() && fault.empty(); ++index) {
      const double size = std::abs(wanted[index]);
      const double room =
          approximates ? 1e-6 * std::max(size, 1.0) : (allowed.relative * size) + allowed.absolute;
      const bool same = got[index] == wanted[index] || (std::isnan(got[index]) && std::isnan(wanted[index]));
      if (!same && !(std::isfinite(size) && std::abs(got[index] - wanted[index]) <= room))
        fault = message("element ", index, " is ", got[index], ", not ", wanted[index]);
    }
    CHECK(fault == "");  // NOLINT(readability-container-size-empty): a failure shows the text.
  }
  CHECK(fired > 0);
}

tensor floats_of(const std::vector<double>& values, ints extents = {},
                 element_type element = element_type::f32) {
  return make_tensor(element, extents.empty() ? ints{std::ssize(values)} : std::move(extents), values);
}

tensor whole_range() {
  std::vector<double> values{0, inf, -inf, nan};
  for (const double size : {1e-30, 1e-9, 1e-4, 0.3, 0.5, 0.999, 1.0, 1.001, 1.5, 2.5, 6.0, 17.0, 50.0, 89.0,
                            200.0, 8388609.0, 2e9, 1e20, 3e38})
    values.insert(values.end(), {size, -size});
  return floats_of(values);
}

std::string unary(std::string_view formula, std::string_view output = "float") {
  return message("g (float[N] x) => (", output, "[N] y) { y = ", formula, "(x) }");
}

TEST_CASE("a decomposed function keeps its digits over the whole range of floats") {
  for (const char* op : {"Abs",
                         "Acosh",
                         "Asinh",
                         "Atanh",
                         "Ceil",
                         "Cosh",
                         "Erf",
                         "Expm1",
                         "Floor",
                         "LeakyRelu",
                         "LeakyRelu<alpha = -2.0>",
                         "Log1p",
                         "Mish",
                         "Neg",
                         "Reciprocal",
                         "Relu",
                         "Round",
                         "Shrink",
                         "Sigmoid",

                         "Sinh",
                         "Softplus",
                         "Softsign",
                         "Swish",
                         "Tanh",
                         "ThresholdedRelu"})
    check_rules(unary(op), {whole_range()});
  check_rules(unary("Sign"), {floats_of({0, -0.0, 1e-30, -1e-30, inf, -inf})});
  // Their own formulas subtract from 1.
  for (const char* op : {"Celu<alpha = 2.0>", "Elu", "Gelu", "Gelu<approximate = \"tanh\">", "HardSigmoid",
                         "HardSwish", "Selu"})
    check_rules(unary(op), {whole_range()}, {.absolute = 3e-7});
  for (const char* op : {"IsNaN", "IsInf", "IsInf<detect_negative = 0>", "IsInf<detect_positive = 0>"})
    check_rules(unary(op, "bool"), {whole_range()});
}

TEST_CASE("an approximation is within 1e-6 everywhere") {
  std::vector<double> values;
  for (int step = -20000; step <= 20000; ++step) values.push_back(step / 2001.0);
  for (const char* op : {"Erf", "Tanh"}) check_rules(unary(op), {floats_of(values)});
  check_rules("g (float[N] x) => (float[N] y) <float c = {7.9}> { y = Min(x, c) }", {floats_of(values)});
}

TEST_CASE("a decomposed op of two operands treats NaN and the infinities as the op does") {
  const std::vector<double> values{0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, inf, -inf, nan};
  const tensors inputs{floats_of(values, {std::ssize(values), 1}), floats_of(values)};
  for (const char* op : {"Add", "Div", "Max", "Mean", "Min", "Pow", "Sub", "Sum"})
    check_rules(message("g (float[N,1] a, float[N] b) => (float[N,N] y) { y = ", op, "(a, b) }"), inputs);
  for (const char* op : {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"})
    check_rules(message("g (float[N,1] a, float[N] b) => (bool[N,N] y) { y = ", op, "(a, b) }"), inputs);
}

TEST_CASE("a decomposed quotient survives a divisor without a finite reciprocal") {
  const tensor a = floats_of({1e-39, 3e-45, 1e-3, 0, 1e-30, 1e38, 1});
  const tensor b = floats_of({1e-39, -1.5e-45, 2e-41, 1e-42, 1e-33, 1e30, 1e-28});
  check_rules("g (float[N] a, float[N] b) => (float[N] y) { y = Div(a, b) }", {a, b});
}

TEST_CASE("minus infinity has a fractional power, but no root") {
  const tensor x = floats_of({-inf, std::numeric_limits<float>::lowest(), -1, 0, 2, inf, nan});
  for (const char* exponent : {"0.5", "-0.5", "1.5", "0.3", "-0.3"})
    check_rules(message("g (float[N] x) => (float[N] y) <float e = {", exponent, "}> { y = Pow(x, e) }"),
                {x});
  check_rules(unary("Sqrt"), {x});
}

TEST_CASE("the least integer has no negative, and is still the minimum") {
  const tensor x = make_tensor(std::vector<std::int32_t>{5, std::numeric_limits<std::int32_t>::min(), -1});
  check_rules("g (int32[3] x) => (int32[1] y) { y = ReduceMin(x) }", {x}, {0, 0});
  check_rules("g (int32[3] x) => (int32[3] y) <int32 c = {0}> { y = Min(x, c) }", {x}, {0, 0});
}

TEST_CASE("decomposed sums of exponentials neither overflow nor vanish") {
  const tensor x = floats_of({1000, 1001, -3e38, -1000, -1001, -inf, 3e38, 0, -3e38}, {3, 3});
  check_rules("g (float[3,3] x) => (float[3,3] y) { y = Softmax(x) }", {x});
  check_rules("g (float[3,3] x) => (float[3,3] y) { y = LogSoftmax(x) }", {x});
  const tensor ends = floats_of({1000, 1001, -inf, -inf, inf, 0}, {3, 2});
  check_rules("g (float[3,2] x) => (float[3] y) { y = ReduceLogSumExp<axes = [1], keepdims = 0>(x) }", {ends},
              {}, 13);
}

TEST_CASE("decomposed statistics of float16 are taken in float32") {
  std::vector<double> values;
  for (int index = 0; index < 64; ++index) values.push_back(20000 + (index * 160));
  const tensor x = floats_of(values, {1, 1, 64}, element_type::f16);
  for (const char* formula :
       {"LayerNormalization(x, w)", "RMSNormalization(x, w)", "InstanceNormalization(x, w, w)", "ReduceL2(x)",
        "ReduceMean(x)", "LpNormalization(x)"}) {
    // The bits of 1.
    check_rules(
        message("g (float16[1,1,64] x) => (float16[1,1,?] y) <float16[1] w = {15360}> { y = ", formula, " }"),
        {x}, {2e-3, 2e-3});
  }
}

TEST_CASE("a decomposed variance survives a large mean") {
  check_rules(
      "g (float[1,4] x) => (float[1,4] y) <float[4] w = {1, 1, 1, 1}> { y = LayerNormalization(x, w) }",
      {floats_of({1e6, 1e6 + 1, 1e6 + 2, 1e6 + 3}, {1, 4})});
}

TEST_CASE("an integer product stays exact in floats, past 2^24") {
  const std::vector<double> most(4001, 255);
  check_rules("g (uint8[1,4001] a, uint8[4001,1] b) => (int32[1,1] y) { y = MatMulInteger(a, b) }",
              {floats_of(most, {1, 4001}, element_type::u8), floats_of(most, {4001, 1}, element_type::u8)},
              {0, 0});
}

}  // namespace regraft::test::decomposed_numbers
