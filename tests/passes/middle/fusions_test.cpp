#include <numeric>

#include "regraft/passes/helpers/weights.hpp"
#include "regraft/testing/detail/catch2.hpp"

#include "support/simplify.hpp"

namespace regraft::test {
namespace {

TEST_CASE("fuse_batch_norm folds into the weights before it") {
  constexpr const char* passes = "fuse_batch_norm";
  CHECK(simplify(passes, R"(
      g (float[N,2,4,4] x, float[3,2,2,2] w, float[3] wg, float[3] wb, float[3] wm, float[3] v) =>
      (float[] y) {
        c = Conv(x, w)  y = BatchNormalization<epsilon=0.25>(c, wg, wb, wm, v) })") == "Conv");
  CHECK(simplify(passes, R"(
      g (float[N,4,3] x, float[4,3,2] w, float[6] wg, float[6] wb, float[6] wm, float[6] v) => (float[] y) {
        c = ConvTranspose<group=2>(x, w, wb)  y = BatchNormalization(c, wg, wb, wm, v) })") ==
        "ConvTranspose");
  CHECK(simplify(passes, R"(
      g (float[N,2] x, float[3,2] w, float[3] wg, float[3] wb, float[3] wm, float[3] v) => (float[] y) {
        c = Gemm<transB=1, alpha=0.5>(x, w, wb)  y = BatchNormalization(c, wg, wb, wm, v) })") == "Gemm");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] k, float[3] wg, float[3] wb, float[3] wm, float[3] v) => (float[] y) {
        c = Conv(x, k)  y = BatchNormalization(c, wg, wb, wm, v) })") == "Conv BatchNormalization");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w, float[3] wg, float[3] wb, float[3] wm, float[3] v) => (float[] y) {
        c = Conv(x, w)  y = BatchNormalization(c, wg, wb, wm, v) })",
                 {.exact = true}) == "Conv BatchNormalization");
}

TEST_CASE("fuse_scale_into_weights travels back to a weight") {
  constexpr const char* passes = "fuse_scale_into_weights";
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w, float[3] wb, float[3,1] ws) => (float[] y) {
        c = Conv(x, w, wb)  y = Mul(ws, c) })") == "Conv");
  CHECK(simplify(passes, R"(
      g (float[N,3,2] x, float[2,8] w, float[8] wb, float v) => (float[] y)
      <int64[4] s = {0, 3, 2, 4}> {
        m = MatMul(x, w)  a = Add(wb, m)  r = Reshape(a, s)  t = Transpose<perm=[2,0,1,3]>(r)
        q, k = Split(t)  u = Transpose<perm=[0,1,3,2]>(k)  p = MatMul(q, u)  y = Div(p, v) })") ==
        "MatMul Add Reshape Transpose Split Transpose MatMul");
}

TEST_CASE("fuse_scale_into_weights passes through a product of two variables") {
  CHECK(simplify("fuse_scale_into_weights", R"(g (float[2,3] x, float[3,4] w, float[4,2] z) => (float[] y)
      <float k = {0.125}> { m = MatMul(x, w)  p = MatMul(m, z)  y = Mul(p, k) })") == "MatMul MatMul");
}

TEST_CASE("fuse_scale_into_weights keeps out of wrong axes, overflow and truncation") {
  constexpr const char* passes = "fuse_scale_into_weights";
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w, float[3] ws) => (float[] y) { c = Conv(x, w)  y = Mul(c, ws) })") ==
        "Conv Mul");
  CHECK(simplify(passes, R"(
      g (float16[1,1] x) => (float16[] y)
      <float16[1,1] k = {23552}, float16 s = {23552}> {
        m = MatMul(x, k)  y = Mul(m, s) })") == "MatMul Mul");
  CHECK(simplify(passes, R"(
      g (float[9] x, float v, float vs) => (int64[] y) {
        d = Div(x, v)  m = Mul(d, vs)  y = Cast<to=7>(m) })") == "Div Mul Cast");
}

TEST_CASE("fuse_scale_into_readers needs every reader to have weights") {
  constexpr const char* passes = "fuse_scale_into_readers";
  CHECK(simplify(passes, R"(
      g (float[N,3] x, float[3] ws, float[3,2] w, float[2,3] wt) => (float[] y, float[] z) {
        s = Mul(ws, x)  y = MatMul(s, w)  z = Gemm<transB=1>(s, wt) })") == "MatMul Gemm");
  CHECK(simplify(passes, R"(
      g (float[3,3] x, float[3,1] ws, float[3,2] w) => (float[] y) { s = Mul(ws, x)  y = MatMul(s, w) })") ==
        "Mul MatMul");
}

TEST_CASE("fuse_shift_into_bias needs a constant that varies as the bias does") {
  constexpr const char* passes = "fuse_shift_into_bias";
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w, float[3,1] wb, float ws) => (float[] y) {
        c = Conv(x, w)  a = Add(wb, c)  y = Sub(a, ws) })") == "Conv");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w, float[3] wb) => (float[] y) { c = Conv(x, w)  y = Add(c, wb) })") ==
        "Conv Add");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w, float wb) => (float[] y) { c = Conv(x, w)  y = Sub(wb, c) })") ==
        "Conv Sub");
}

TEST_CASE("no constant is made in the unknown type of a function's input") {
  const char* work = GENERATE(
      "t = Gemm(a, a)  b = Add(t, k)", "t = Gemm(a, a)  b = BatchNormalization(t, two, two, two, two)",
      "r = Reshape(a, sizes)  s = Mul(r, r)  v = ReduceMean<axes=[-1]>(s)  e = Add(k, v)  "
      "d = Sqrt(e)  b = Div(r, d)");
  const std::string text = std::string(R"(<ir_version: 10, opset_import: ["": 17, "l": 1]>
      g (float[2,2] x) => (y) { y = l.F(x) }
      <domain: "l", opset_import: ["": 17]> F (a) => (b) {
        k = Constant<value_float = 0.5>()  two = Constant<value_floats = [1.0, 2.0]>()
        sizes = Constant<value_ints = [2, 2]>() )") +
                           work + "}";
  CHECK(simplify("fuse_shift_into_bias,fuse_batch_norm,fuse_normalization", text) == "F");
}

TEST_CASE("fuse_pad keeps out of an exact run, where the order of a sum and the sign of a zero count") {
  CHECK(simplify("fuse_pad", R"(g (float[N,2,4] x, float[3,2,2] w) => (float[] y)
      <int64[6] p = {0, 0, 2, 0, 0, 1}> { a = Pad(x, p)  y = Conv(a, w) })",
                 {.exact = true}) == "Pad Conv");
  constexpr const char* text = R"(g (float[N,2,4] x) => (float[] y)
      <int64[6] p = {0, 0, 1, 0, 0, 1}, float low = {-inf}> {
        a = Pad(x, p, low)  y = MaxPool<kernel_shape=[2]>(a) })";
  CHECK(simplify("fuse_pad", text, {.compare = false}) == "MaxPool");
  CHECK(simplify("fuse_pad", text, {.exact = true, .compare = false}) == "Pad MaxPool");
}

TEST_CASE("fuse_pad needs the op's own kind of padding") {
  constexpr const char* passes = "fuse_pad";
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w) => (float[] y)
      <int64[6] p = {0, 0, 2, 0, 0, 1}> {
        a = Pad(x, p)  y = Conv<pads=[1,0]>(a, w) })") == "Conv");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x) => (float[] y)
      <int64[6] p = {0, 0, 1, 0, 0, 1}> {
        a = Pad(x, p)  y = AveragePool<kernel_shape=[3]>(a) })") == "AveragePool");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x) => (float[] y)
      <int64[6] p = {0, 0, 1, 0, 0, 0}> {
        a = Pad(x, p)  y = AveragePool<kernel_shape=[3], pads=[1,0]>(a) })") == "Pad AveragePool");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x) => (float[] y)
      <int64[6] p = {0, 0, 1, 0, 0, 1}> {
        a = Pad(x, p)  y = MaxPool<kernel_shape=[2]>(a) })") == "Pad MaxPool");
  CHECK(simplify(passes, R"(
      g (float[N,2,4] x, float[3,2,2] w) => (float[] y)
      <int64[6] p = {0, 0, -1, 0, 0, 1}> {
        a = Pad(x, p)  y = Conv(a, w) })") == "Pad Conv");
  CHECK(simplify(passes, R"(
      g (float[N,1,4] x, float[3,2,2] w) => (float[] y)
      <int64[6] p = {0, 1, 0, 0, 0, 0}> {
        a = Pad(x, p)  y = Conv(a, w) })") == "Pad Conv");
}

TEST_CASE("matmul_add_to_gemm takes float matrices") {
  constexpr const char* passes = "matmul_add_to_gemm,fuse_transpose_into_gemm";
  CHECK(simplify(passes, R"(
      g (float[3,N] x, float[2,3] z, float[2] b) => (float[] y) {
        t = Transpose(x)  u = Transpose(z)  m = MatMul(t, u)  y = Add(b, m) })") == "Gemm");
  CHECK(simplify(passes, R"(
      g (float[1,3] x, float[3,2] w, float[4,2] b) => (float[] y) { m = MatMul(x, w)  y = Add(m, b) })") ==
        "MatMul Add");
  CHECK(simplify(passes, R"(
      g (int32[2,3] x, int32[3,2] z, int32[2] b) => (int32[] y) { m = MatMul(x, z)  y = Add(m, b) })") ==
        "MatMul Add");
}

TEST_CASE("unflatten_matmul needs reshapes that only merge and restore") {
  constexpr const char* passes = "unflatten_matmul";
  CHECK(simplify(passes, R"(
      g (float[N,3,4] x, float[2,4] w, float[2] wb) => (float[] y)
      <int64[2] s = {-1, 4}, int64[3] t = {-1, 3, 2}> {
        r = Reshape(x, s)  m = Gemm<transB=1>(r, w, wb)  y = Reshape(m, t) })") == "MatMul Add");
  CHECK(simplify(passes, R"(
      g (float[N,4,3] x, float[4,2] w, float[2] wb) => (float[] y)
      <int64[2] s = {-1, 4}, int64[3] t = {-1, 3, 2}> {
        r = Reshape(x, s)  m = Gemm(r, w, wb)  y = Reshape(m, t) })") == "Reshape Gemm Reshape");
}

TEST_CASE("reciprocal_to_div divides instead") {
  constexpr const char* passes = "reciprocal_to_div";
  CHECK(simplify(passes, R"(
      g (float[N,3] x, float[3] z) => (float[] y) { r = Reciprocal(z)  y = Mul(r, x) })") == "Div");
  CHECK(simplify(passes, R"(
      g (float[N,3] x, float[3] z) => (float[] y) { r = Reciprocal(z)  m = Mul(r, x)  y = Floor(m) })") ==
        "Reciprocal Mul Floor");
}

TEST_CASE("a large weight is scaled as it is streamed, along any one axis") {
  const ints extents{3, 350, 251};
  floats values(std::size_t{3} * 350 * 251);
  std::iota(values.begin(), values.end(), 0.5F);
  const tensor weight = make_tensor(values).reshaped(extents);
  for (const ints& sizes : {ints{}, ints{3, 1, 1}, ints{350, 1}, ints{251}, ints{3, 1, 251}}) {
    std::vector<double> factors(static_cast<std::size_t>(checked_product(sizes).value_or(0)));
    std::iota(factors.begin(), factors.end(), 0.1);
    const tensor factor = make_tensor(factors).reshaped(sizes);
    const tensor product = helpers::combined(weight, helpers::combination::product, factor);
    CHECK_FALSE(product.storage()->is_at_hand());
    CHECK(product ==
          tensor::owning(element_type::f32, extents,
                         helpers::combined_bytes(weight, helpers::combination::product, factor, extents)));
  }
}

}  // namespace
}  // namespace regraft::test
