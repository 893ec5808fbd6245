#include "regraft/debug/difference.hpp"
#include "regraft/debug/interpreter.hpp"
#include "regraft/passes/precision/compute_in_float16.hpp"
#include "regraft/passes/precision/store_weights_in_float16.hpp"
#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test::precisions {
namespace {

/// The ops but Casts, with a star on those that give float16. The interpreter rounds after every op, so an
/// overflow or a lost epsilon shows in the numbers.
std::string narrowed(std::string_view nodes, double magnitude = 1) {
  const std::string text = message(
      "g (float[2,4] x, bool[2,4] seen, int64[2,4] count) => (y) <float lowest = {-3.4e38}, float tiny = "
      "{1e-12},"
      "float two = {2}, float half = {0.5}, float[4,4] w = {1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1}, int64 many "
      "= {100001},"
      "int64[1] last = {-1}, int64 twice = {2}, bool yes = {1}> {",
      nodes, "}");
  INFO(text);
  graph whole = parse(text);
  const tensors inputs = make_inputs(whole, {.seed = 1, .magnitude = magnitude});
  const tensor expected = interpreter().run(whole.main(), inputs).at(0);
  pipeline<passes::compute_in_float16>{}.run(whole);
  REQUIRE(expected);
  CHECK(difference(expected, interpreter().run(whole.main(), inputs).at(0), 1e-2).value_or("").empty());
  std::string ops;
  for_each_node(whole, [&](node member) {
    if (is_operation(member) && !member.is<onnx_ops::cast>())
      ops += message(ops.empty() ? "" : " ", member.op().name,
                     member.out().element() == element_type::f16 ? "*" : "");
  });
  return ops;
}

TEST_CASE("float16_bits rounds as the exact conversion does") {
  // Each float16, the ties between neighbours, and the floats beside both.
  std::vector<float> singles{std::numeric_limits<float>::quiet_NaN(), -3e38F};
  for (std::uint32_t bits = 0x33000000; bits <= 0x47801000; bits += 0x1000) {
    for (const std::uint32_t near : {bits - 1, bits, (bits + 1) | 0x80000000U})
      singles.push_back(std::bit_cast<float>(near));
  }
  const tensor weight = make_tensor(singles);
  CHECK(!helpers::as_float16(weight).storage()->is_at_hand());
  const tensor exact = make_tensor(element_type::f16, weight.extents(), singles);
  CHECK(helpers::as_float16(weight) == exact);
  byte_buffer halves(exact.byte_size());
  helpers::narrow_portably(weight.bytes(), halves.data());
  CHECK(std::ranges::equal(halves, exact.bytes()));
}

TEST_CASE("a NaN narrows to the same bits on every processor") {
  const tensor weight = make_tensor(floats(8, std::bit_cast<float>(0xff812345U)));
  byte_buffer halves(weight.byte_size() / 2);
  helpers::narrow_portably(weight.bytes(), halves.data());
  CHECK(helpers::float16_bits(0xff812345U) == 0xfe09);
  CHECK(std::ranges::equal(halves, helpers::as_float16(weight).bytes()));
}

TEST_CASE("magnitudes_of skips zeros and what is not finite") {
  const auto [least, largest] = helpers::magnitudes_of(make_tensor(floats{0, -3, INFINITY, 0.5, NAN, -0.0F}));
  CHECK(std::pair(least, largest) == std::pair(0.5F, 3.0F));
}

TEST_CASE("compute_in_float16 narrows arithmetic, and lets movement save Casts") {
  CHECK(narrowed("m = MatMul(x, w)  t = Transpose(m)  y = Relu(t)") == "MatMul* Transpose* Relu*");
  CHECK(narrowed("y = Transpose(x)") == "Transpose");
  CHECK(narrowed("r = Relu(x)  s = Gather<axis=1>(r, last)  y = Concat<axis=0>(s, s)") ==
        "Relu* Gather* Concat");
}

TEST_CASE("compute_in_float16 keeps in float32 what float16 cannot hold") {
  CHECK(narrowed("m = Where(seen, x, lowest)  a = Add(m, x)  s = Softmax(a)  y = MatMul(s, w)") ==
        "Where Add Softmax MatMul*");
  CHECK(narrowed("t = Mul(x, tiny)  r = Relu(t)  y = Div(r, tiny)") == "Mul Relu Div");
  constexpr const char* norm =
      "p = Pow(x, two)  v = ReduceMean<axes=[1]>(p)  e = Add(v, tiny)  s = Sqrt(e)"
      "n = Div(x, s)  y = Relu(n)";
  CHECK(narrowed(norm, 1000) == "Pow ReduceMean Add Sqrt Div Relu*");
  CHECK(narrowed(norm, 0) == "Pow ReduceMean Add Sqrt Div Relu*");
  CHECK(narrowed("n = Add(count, many)  f = Cast<to=1>(n)  h = Mul(f, half)  c = Cos(h)  y = Mul(c, x)") ==
        "Add Mul Cos Mul*");
  CHECK(narrowed("m = Mul(x, half)  f = Floor(m)  y = Relu(f)", 5000) == "Mul Floor Relu*");
}

TEST_CASE("compute_in_float16 carries an epsilon to the op that it guards") {
  CHECK(narrowed("g = Gemm(x, w, tiny)  l = Log(g)  y = Relu(l)", 0) == "Gemm Log Relu*");
  CHECK(narrowed("a = Add(x, tiny)  d = Sub(a, x)  q = Div(x, d)  y = Relu(q)", 0) == "Add Sub Div Relu*");
  CHECK(narrowed("a = Add(x, tiny)  r = Reciprocal(a)  e = Cosh(x)  n = Neg(e)  g = Mul(r, n)  y = Mul(g, x)",
                 0) == "Add Reciprocal Cosh Neg Mul Mul");
  CHECK(narrowed(
            "m = ReduceMean<axes=[1], keepdims=0>(x)  u = Unsqueeze(m, last)  d = Sub(x, u)  y = Relu(d)") ==
        "ReduceMean Unsqueeze Sub Relu*");
}

TEST_CASE(
    "compute_in_float16 keeps an angle's digits through an outer product, and ends at what scales an input") {
  CHECK(narrowed("m = MatMul(x, w)  y = Sin(m)", 3000) == "MatMul Sin");
  CHECK(narrowed("k = Constant<value = float {65535}>()  a = Add(x, two)  s = Div(a, k)  y = Relu(s)", 1e5) ==
        "Add Div Relu*");
  CHECK(narrowed("m = Max(x, lowest)  y = Relu(m)") == "Max Relu*");
}

TEST_CASE("compute_in_float16 gives back what a large bias loses") {
  const auto convolved = [](std::string_view bias) {
    return narrowed(message("k = Constant<value = float[1,1,1] {1}>()  b = Constant<value = float[1] {", bias,
                            "}>()", "i = Constant<value = float[1,1,1] {16}>()  y = Conv(i, k, b)"));
  };
  CHECK(convolved("-16.0117") == "Conv* Add*");
  CHECK(convolved("-1.0117") == "Conv*");
}

TEST_CASE("compute_in_float16 follows ranges through a Loop") {
  const auto looped = [](std::string_view step) {
    return narrowed(message("l = Loop(twice, yes, x) <body = b (int64 i, bool c, float[2,4] s) => (c, t) {",
                            "n = Neg(s)  r = Neg(n)  t = ", step, "}>  p = Softmax(l)  y = Relu(p)"));
  };
  CHECK(looped("Mul(r, half)") == "Loop Neg* Neg* Mul* Softmax* Relu*");
  CHECK(looped("Where(seen, r, lowest)") == "Loop Neg Neg Where Softmax Relu*");
}

TEST_CASE("store_weights_in_float16 leaves the weights that it would harm") {
  const auto is_stored = [](std::string_view op, double first, const any_target& target = "onnx") {
    graph whole = parse(message("g (float[1024] x, float[1024] w) => (y) { y = ", op, "(x, w) }"));
    std::vector<double> values(1024, 0.3);
    values.front() = first;
    whole.main().parameters().back().out().get_connection().set_source(
        whole.main().add_constant(make_tensor(element_type::f32, {1024}, values)));
    require_legal(pipeline<passes::store_weights_in_float16>{}.run(whole, {.target = target}));
    return is<onnx_ops::cast>(last_op(whole).operand(1));
  };
  CHECK(is_stored("Mul", 1e-9));
  CHECK(!is_stored("Div", 1e-9));
  CHECK(!is_stored("Mul", 1e5));
  CHECK(!is_stored("Equal", 1));
  CHECK(is_stored("Mul", 1, target_builder("free").allow(op<onnx_ops::mul, onnx_ops::cast>)));
  CHECK(!is_stored(
      "Mul", 1, target_builder("strict").allow(op<onnx_ops::mul>(anything, constant) || op<onnx_ops::cast>)));
}

}  // namespace
}  // namespace regraft::test::precisions
