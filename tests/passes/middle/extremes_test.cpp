// Sizes of 0, the ends of float16's range, steps of a quantizer, and graphs that invite quadratic time.
#include "regraft/passes/middle/fuse_concats.hpp"
#include "regraft/passes/middle/merge_duplicates.hpp"
#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/onnx_text.hpp"
#include "support/simplify.hpp"

namespace regraft::test {
namespace {

TEST_CASE("a computed 0 in a Reshape's target copies a size") {
  CHECK(simplify("", R"(
      g (float[A,6] x, float[N] like) => (int64[1] y)
      <int64[1] rest = {-1}> {
        k = Shape(like)  t = Concat<axis=0>(k, rest)  r = Reshape(x, t)  y = Shape<end=1>(r) })") ==
        "Shape Concat Reshape Shape");
}

TEST_CASE("a Reshape never relies on -1 beside a batch that may be empty") {
  constexpr const char* mask = R"(
      g (float[N,S] x) => (float[] y)
      <int64[1] one = {1}, int64[1] two = {2}> { a = Unsqueeze(x, one)  y = Unsqueeze(a, two) })";
  CHECK(simplify("", mask) == "Unsqueeze");
}

TEST_CASE("a -1 that the model itself resolves proves the other sizes positive") {
  CHECK(simplify("", R"(
      g (float[N,S,6] x) => (float[] y, int64[1] z)
      <int64[2] flat = {0, -1}, int64[1] rest = {-1}> {
        y = Reshape(x, flat)  n = Shape<end=1>(x)  t = Concat<axis=0>(rest, n)  r = Reshape(x, t)
        m = Shape<start=1>(r)  z = Sub(m, n) })") == "Reshape");
}

TEST_CASE("float16 keeps a small channel's weights") {
  const auto with_factor = [](std::string_view bits) {
    return simplify("", std::string(R"(
        g (float16[1,2,3,3] x) => (float16[] y)
        <float16[2,2,1,1] w = {2702, 1678, 15360, 14336}, float16[2,1,1] k = {)") +
                            std::string(bits) + R"(, 15360}> { c = Conv(x, w)  y = Mul(c, k) })");
  };
  CHECK(with_factor("5145") == "Conv Mul");  // 0.001
  CHECK(with_factor("16384") == "Conv");     // 2
}

TEST_CASE("a factor above 1 does not pass a float16 bias") {
  CHECK(simplify("", R"(
      g (float16[1,2,4] x, float16[4,2] w) => (float16[] y)
      <float16[2] m = {57520, 57520}, float16 k = {22080}> {
        p = MatMul(x, w)  t = Transpose<perm=[0,2,1]>(p)  d = Add(t, m)  y = Mul(d, k) })") ==
        "MatMul Transpose Add Mul");
}

TEST_CASE("no rounding changes ahead of a quantizer") {
  const auto ending_in = [](std::string_view last) {
    return simplify(
        "", message(R"(g (float[1,2,3,3] x, float[2,2,1,1] w, float[2,1,1] wk) => (uint8[] y, float[] z)
        <float step = {0.1}> { c = Conv(x, w)  m = Mul(c, wk)  r = Relu(m) )",
                    last, " }"));
  };
  CHECK(ending_in("y = QuantizeLinear(r, step)  z = Neg(x)") == "Conv Mul Relu QuantizeLinear Neg");
  CHECK(ending_in("y, z, zero = DynamicQuantizeLinear(r)") == "Conv Mul Relu DynamicQuantizeLinear");
  CHECK(ending_in("y = QuantizeLinear(x, step)  z = Neg(r)") == "Conv Relu QuantizeLinear Neg");
}

TEST_CASE("a growing Concat becomes one in a single rewrite") {
  graph whole = parse(R"(g (float[1] x) => (float[] y) {
      a = Neg(x)  b = Abs(x)  c = Exp(x)  p = Concat<axis=0>(x, a)  q = Concat<axis=0>(p, b)  y = Concat<axis=0>(q, c) })");
  CHECK(pipeline<passes::fuse_concats>{}.run(whole).rewrites() == 1);
  CHECK(operations(whole) == "Neg Abs Exp Concat");
  CHECK(last_op(whole).input_count() == 4);
}

TEST_CASE("constants that differ late, and nodes that differ in an attribute, stay apart") {
  graph whole = parse(R"(g (float[1] x) => (float[] y) {
      a = Elu<alpha=1.0>(x)  b = Elu<alpha=2.0>(x)  c = Elu<alpha=1.0>(x)  y = Sum(a, b, c) })");
  const node sum = last_op(whole);
  floats values(GENERATE(100U, 2000U));  // The larger go by their first bytes.
  for (const float last : {1.F, 2.F, 1.F}) {
    values.back() = last;
    sum.add_input().connect(whole.main().add_constant(make_tensor(values)));
  }
  pipeline<passes::merge_duplicates>{}.run(whole);
  for (const std::size_t first : {0U, 3U}) {
    CHECK(sum.operand(first) != sum.operand(first + 1));
    CHECK(sum.operand(first) == sum.operand(first + 2));
  }
}

TEST_CASE("merges follow one another in a graph whose keys are made ahead") {
  graph whole = parse("g (float[1] x) => (float[] y) { y = Sub(x, x) }");
  const node last = last_op(whole);
  constexpr std::size_t length = 3000;
  std::array rows{last.operand(0), last.operand(0)};
  for (std::size_t step = 0; step < length; ++step) {
    for (out_port& row : rows) row = whole.main().add<onnx_ops::neg>({row}).out();
  }
  last.set_operand(0, rows[0]);
  last.set_operand(1, rows[1]);
  CHECK(pipeline<passes::merge_duplicates>{}.run(whole).rewrites() == length);
  CHECK(last.operand(0) == last.operand(1));
}

TEST_CASE("a node of one branch never stands for its twin in another") {
  CHECK(simplify("merge_duplicates", R"(
      g (float[2] x, bool c) => (float[] y) {
        y = If(c) <then_branch = t () => (float[] p) { a = Exp(x)  b = Exp(x)  p = Add(a, b) },
        else_branch = f () => (float[] q) { d = Exp(x)  e = Exp(x)  q = Sub(d, e) }> })") ==
        "If{Exp Add}{Exp Sub}");
}

}  // namespace
}  // namespace regraft::test
