// The passes that go around OpenVINO's runtime: quantized models, quotients and NaN.
#include "passes/back/lowering.hpp"

namespace regraft::test {
namespace {

TEST_CASE("quantized weights are fenced only where their scales vary inside a block of the sum") {
  const auto [scales, settings, fences] =
      GENERATE(table<ints, const char*, std::size_t>({{{64}, "axis=1", 0},
                                                      {{64}, "axis=0", 1},
                                                      {{2, 64}, "axis=0, block_size=32", 0},
                                                      {{64, 2}, "axis=1, block_size=32", 1}}));
  graph whole = parse(message("g (float[N,64] x, int8[64,64] w, float", scales,
                              " s) => (y) { d = DequantizeLinear<", settings, ">(w, s)  y = MatMul(x, d) }"),
                      21);
  const tensors drawn = make_inputs(whole, {});
  for (const std::size_t index : {2U, 1U}) {
    const node input = whole.main().parameters()[index];
    input.out().get_connection().set_source(whole.main().add_constant(drawn[index]));
    input.erase();
  }
  CHECK(lower(whole).rewrites("fence_wrong_fusions") == fences);
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("a quotient is corrected only if it is rounded, and its reciprocal may be inexact") {
  const auto [divisor, reader, corrected] = GENERATE(table<const char*, const char*, std::size_t>(
      {{"41", "Floor", 1}, {"41", "Cast<to=6>", 1}, {"41", "Sin", 0}, {"0.25", "Floor", 0}}));
  graph whole = parse(
      message("g (float[N] x) => (y) <float d = {", divisor, "}> { q = Div(x, d)  y = ", reader, "(q) }"));
  CHECK(lower(whole).rewrites("correct_quotients") == corrected);
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("a quantizer to bytes is a FakeQuantize, unless the run is exact") {
  const auto [grid, exact, fakes] = GENERATE(table<const char*, bool, bool>({
      {"float s = {0.1}, uint8 z = {3}", false, true},
      {"float s = {0.37}, int8 z = {-128}", false, true},
      {"float[2] s = {0.1, 0.37}, int8[2] z = {-128, 5}", false, false},
      {"float s = {0.1}, uint8 z = {3}", true, false},
      {"float s = {-0.1}, uint8 z = {3}", false, false},
      {"float s = {0.1}, uint16 z = {3}", false, false},
  }));
  graph whole =
      parse(message("g (float[N,2,999] x) => (y) <", grid, "> { y = QuantizeLinear(x, s, z) }"), 21);
  CHECK(lower(whole, {.target = "openvino", .exact = exact}).leftovers.empty());
  CHECK((operations(whole) == "FakeQuantize Convert") == fakes);
}

TEST_CASE("a dequantized value is fenced from the layers that would go wrong on its bytes") {
  const auto [nodes, fences] = GENERATE(table<const char*, std::size_t>({
      {"t = Transpose(d)  y = Relu(t)", 0},
      {"t = Transpose(d)  y = Clip(t, s, one)", 1},
      {"p = MatMul(d, w)  b = Add(p, columns)  y = Clip(b, s, one)", 0},
      {"p = MatMul(d, w)  y = Mul(p, rows)", 1},
  }));
  graph whole = parse(message(R"(g (float[N,2,2] x, float[2,2] w) => (y)
      <float s = {0.37}, float one = {1}, uint8 z = {3}, float[2] columns = {2, 3}, float[2,1] rows = {2, 3}> {
      q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z) )",
                              nodes, " }"));
  const run_options options{.target = "openvino", .disable = {"keep_nan"}};
  CHECK(lower(whole, options).rewrites("confine_integer_kernels") == fences);
  CHECK(lower(whole, options).rewrites() == 0);
}

TEST_CASE("a product of bytes is split or fenced where a kernel could saturate it") {
  const auto [weights, last_ops] = GENERATE(table<const char*, const char*>({
      {"int8[2,1] w = {64, -64}, int8 wz = {0}", "Convert-1 Multiply MatMul"},
      {"uint8[2,1] w = {36, 164}, uint8 wz = {100}", "Convert-1 Multiply MatMul"},
      {"int8[2,1] w = {65, -128}, int8 wz = {0}", "MatMul Convert-1 Multiply MatMul Add"},
      {"uint8[2,1] w = {0, 255}, uint8 wz = {128}", "MatMul Convert-1 Multiply MatMul Add"},
      {"uint8[2,1] w = {0, 255}, uint8 wz = {100}", "Subtract Multiply Maximum MatMul"},
  }));
  graph whole = lowered(message("g (float[N,2] x) => (y) <", weights, R"(, float s = {0.37}, uint8 z = {3}> {
      q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  v = DequantizeLinear(w, s, wz)
      y = MatMul(d, v) })"));
  INFO(operations(whole));
  CHECK(operations(whole).ends_with(last_ops));
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("a quotient is corrected where exact layers lead to a step, and not behind a function") {
  const auto [nodes, corrected] = GENERATE(table<const char*, std::size_t>({
      {"a = Add(q, x)  b = Mul(a, x)  t = Transpose(b)  y = Less(t, x)", 1},
      {"y = If(c) <then_branch = t () => (float[N] p) { p = Floor(q) }, "
       "else_branch = f () => (float[N] n) { n = Neg(x) }>",
       1},
      {"t = Tanh(q)  y = Floor(t)", 0},
      {"y = IsNaN(q)", 0},
      {"y = IsInf(q)", 0},
  }));
  graph whole = parse(message("g (float[N] x, float[N] d, bool c) => (y) { q = Div(x, d)  ", nodes, " }"));
  CHECK(lower(whole).rewrites("correct_quotients") == corrected);
}

TEST_CASE("layers that would drop NaN are changed only where one may come") {
  const auto [nodes, layers] = GENERATE(table<const char*, const char*>({
      {"y = Relu(x)", "Elu Abs"},
      {"y = Max(x, k)", "Maximum Maximum"},
      {"y = Exp(x)", "Exp Maximum"},
      {"f = Cast<to=1>(bytes)  m = Mul(f, k)  y = Relu(m)", "Convert Multiply ReLU"},
      {"f = Cast<to=1>(bytes)  m = Mul(f, huge)  y = Relu(m)", "Convert Multiply Elu Abs"},
      {"y = Relu(whole)", "ReLU"},
      {"y = Softmax(x)", "SoftMax ReduceSum Multiply Add"},
      {"s = Softmax(x)  y = MatMul(s, x)", "SoftMax MatMul"},
      {"s = Softmax(x)  y = MatMul(x, s)", "SoftMax ReduceSum Multiply Add MatMul"},
  }));
  graph whole = lowered(message("g (float[2,2] x, uint8[2] bytes, int32[2] whole) => (y) ",
                                "<float k = {2}, float huge = {inf}> { ", nodes, " }"));
  CHECK(operations(whole) == layers);
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("behind a bounded activation, a mask of one channel carries NaN past the next ones") {
  graph whole = lowered(R"(g (float[1,2,5,5] x) => (y)
      <float zero = {0}, float six = {6}, float[2,2,1,1] w = {1, 2, 3, 4}> {
      a = Clip(x, zero, six)  b = Conv(a, w)  c = Clip(b, zero, six)  d = Conv(c, w)  y = Clip(d, zero, six) })");
  const node sum = last_op(whole);
  REQUIRE(sum.is<openvino_ops::add>());
  CHECK(sum.operand(0).producer().is<openvino_ops::clamp>());
  CHECK(sum.operand(1).shape() == shape{1, 1, 5, 5});
  CHECK(lower(whole).rewrites() == 0);
}

}  // namespace
}  // namespace regraft::test
