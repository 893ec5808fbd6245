// Sizes of 0, the ends of float16's range, and steps of a quantizer.
#include "support/check.hpp"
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

}  // namespace
}  // namespace regraft::test
