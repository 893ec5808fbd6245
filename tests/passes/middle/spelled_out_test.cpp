#include "regraft/testing/detail/catch2.hpp"

#include "support/simplify.hpp"

namespace regraft::test {
namespace {

TEST_CASE("fuse_gelu needs the right constants and opset 20") {
  constexpr const char* passes = "fuse_gelu";
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float r = {1.4142135}, float o = {1}, float h = {0.5}> {
        d = Div(x, r)  e = Erf(d)  a = Add(e, o)  m = Mul(h, x)  y = Mul(a, m) })",
                 {.opset = 20}) == "Gelu");
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float r = {1.4142135}, float o = {1}, float h = {0.5}> {
        d = Div(x, r)  e = Erf(d)  a = Add(e, o)  m = Mul(h, x)  y = Mul(a, m) })") == "Div Erf Add Mul Mul");
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float r = {1.41}, float o = {1}, float h = {0.5}> {
        d = Div(x, r)  e = Erf(d)  a = Add(e, o)  m = Mul(h, x)  y = Mul(a, m) })",
                 {.opset = 20}) == "Div Erf Add Mul Mul");
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float s = {0.7978846}, float b = {0.044715}, float k = {3}, float o = {1}, float h = {0.5}> {
        p = Pow(x, k)  c = Mul(p, b)  i = Add(x, c)  j = Mul(i, s)  t = Tanh(j)  a = Add(t, o)
        m = Mul(a, x)  y = Mul(m, h) })",
                 {.opset = 20}) == "Gelu");
}

TEST_CASE("fuse_hard_sigmoid gives what the opset has") {
  constexpr const char* passes = "fuse_hard_sigmoid,fuse_gated_activations";
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float t = {3}, float z = {0}, float s = {6}> {
        a = Add(x, t)  c = Clip(a, z, s)  m = Mul(x, c)  y = Div(m, s) })") == "HardSwish");
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float t = {3}, float s = {6}> {
        a = Add(x, t)  c = Clip<min=0.0, max=6.0>(a)  m = Mul(x, c)  y = Div(m, s) })",
                 {.opset = 10}) == "HardSigmoid Mul");
  CHECK(simplify(passes, R"(
      g (float[N,9] x) => (float[] y)
      <float t = {3}, float s = {6}> {
        a = Add(x, t)  c = Clip(a, t, s)  y = Div(c, s) })") == "Add Clip Div");
}

TEST_CASE("fuse_gated_activations needs the gate on the same value") {
  constexpr const char* passes = "fuse_gated_activations";
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { s = Softplus(x)  t = Tanh(s)  y = Mul(t, x) })",
                 {.opset = 18}) == "Mish");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { s = Sigmoid(x)  y = Mul(x, s) })",
                 {.opset = 24}) == "Swish");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { s = Sigmoid(x)  y = Mul(x, s) })",
                 {.opset = 25}) == "Sigmoid Mul");
  CHECK(simplify(passes, R"(
      g (float[9] x, float[9] z) => (float[] y) { s = Sigmoid(z)  y = Mul(x, s) })",
                 {.opset = 24}) == "Sigmoid Mul");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { s = HardSigmoid(x)  y = Mul(x, s) })") == "HardSigmoid Mul");
}

TEST_CASE("fuse_leaky_relu needs a slope that Max picks on the right side") {
  constexpr const char* passes = "fuse_leaky_relu";
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) <float a = {0.1}> { m = Mul(a, x)  y = Max(m, x) })",
                 {.exact = true}) == "LeakyRelu");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) <float a = {2}> { m = Mul(a, x)  y = Max(m, x) })") == "Mul Max");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y)
      <float a = {2}, float z = {0}> {
        m = Mul(a, x)  p = Greater(x, z)  y = Where(p, x, m) })") == "LeakyRelu");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) <float[1,1] a = {0.1}> { m = Mul(a, x)  y = Max(m, x) })") == "Mul Max");
}

TEST_CASE("fuse_normalization keeps epsilon, scale and bias") {
  constexpr const char* passes = "fuse_normalization,fuse_scale_into_weights,fuse_shift_into_bias";
  CHECK(simplify(passes, R"(
      g (float[N,4] x, float[4] w, float[4] wb) => (float[] y)
      <float k = {2}, float e = {0.25}> {
        m = ReduceMean<axes=[-1]>(x)  d = Sub(x, m)  p = Pow(d, k)  q = ReduceMean<axes=[1]>(p)
        a = Add(q, e)  s = Sqrt(a)  n = Div(d, s)  t = Mul(n, w)  y = Add(t, wb) })") ==
        "LayerNormalization");
  CHECK(simplify(passes, R"(
      g (float[N,4] x, float[4] w) => (float[] y)
      <int64[1] l = {-1}, float e = {0.25}> {
        p = Mul(x, x)  q = ReduceMean(p, l)  a = Add(q, e)  s = Sqrt(a)  n = Div(x, s)  y = Mul(w, n) })",
                 {.opset = 23}) == "RMSNormalization");
  CHECK(simplify(passes, R"(
      g (float[4,4] x) => (float[] y)
      <float e = {0.25}> {
        m = ReduceMean<axes=[0]>(x)  d = Sub(x, m)  p = Mul(d, d)  q = ReduceMean<axes=[0]>(p)
        a = Add(q, e)  s = Sqrt(a)  y = Div(d, s) })") == "ReduceMean Sub Mul ReduceMean Add Sqrt Div");
}

TEST_CASE("fuse_normalization needs a small scale, over axes that the input has") {
  constexpr const char* passes = "fuse_normalization";
  CHECK(simplify(passes, R"(
      g (float[3,512,512] x) => (float[] y) <float e = {0.25}> {
        p = Mul(x, x)  q = ReduceMean(p)  a = Add(q, e)  s = Sqrt(a)  y = Div(x, s) })",
                 {.opset = 23, .compare = false}) == "Mul ReduceMean Add Sqrt Div");
  CHECK(simplify(passes, R"(
      g (float[4] x) => (float[] y) <float[1,1,1] k = {2}, float e = {0.25}> {
        p = Pow(x, k)  q = ReduceMean(p)  a = Add(q, e)  s = Sqrt(a)  y = Div(x, s) })",
                 {.opset = 23}) == "Pow ReduceMean Add Sqrt Div");
}

TEST_CASE("fuse_softmax needs both reductions on one axis") {
  constexpr const char* passes = "fuse_softmax";
  CHECK(simplify(passes, R"(
      g (float[3,3] x) => (float[] y)
      <int64[1] a = {0}> {
        m = ReduceMax<axes=[0]>(x)  d = Sub(x, m)  e = Exp(d)  s = ReduceSum(e, a)  y = Div(e, s) })") ==
        "Softmax");
  CHECK(simplify(passes, R"(
      g (float[3,3] x) => (float[] y)
      <int64[1] a = {1}> {
        m = ReduceMax<axes=[0]>(x)  d = Sub(x, m)  e = Exp(d)  s = ReduceSum(e, a)  y = Div(e, s) })") ==
        "ReduceMax Sub Exp ReduceSum Div");
}

}  // namespace
}  // namespace regraft::test
