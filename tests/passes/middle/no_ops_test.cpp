#include "regraft/testing/detail/catch2.hpp"

#include "support/simplify.hpp"

namespace regraft::test {
namespace {

TEST_CASE("remove_dropout needs inference mode and an unread mask") {
  constexpr const char* passes = "remove_dropout";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) <float r = {0.5}, bool t = {0}> { d = Dropout(x, r, t)  y = Neg(d) })",
                 {.compare = false}) == "Neg");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) <float r = {0.5}, bool t = {1}> { y = Dropout(x, r, t) })",
                 {.compare = false}) == "Dropout");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y, bool[] m) { y, m = Dropout(x) })",
                 {.compare = false}) == "Dropout");
}

TEST_CASE("remove_noop_casts drops or simplifies casts") {
  constexpr const char* passes = "remove_noop_casts";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) { c = Cast<to=1>(x)  d = CastLike(c, x)  y = Neg(d) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[2] x, double[2] z) => (double[] y) { n = Neg(z)  y = CastLike(x, n) })") == "Cast");
}

TEST_CASE("fuse_casts skips only a lossless step") {
  constexpr const char* passes = "fuse_casts,remove_noop_casts";
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { d = Cast<to=11>(x)  f = Cast<to=1>(d)  y = Neg(f) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { h = Cast<to=10>(x)  y = Cast<to=1>(h) })") == "Cast Cast");
  CHECK(simplify(passes, R"(
      g (int32[9] x) => (int64[] y) { f = Cast<to=1>(x)  y = Cast<to=7>(f) })") == "Cast Cast");
  CHECK(simplify(passes, R"(
      g (int8[9] x) => (int32[] y) { u = Cast<to=4>(x)  y = Cast<to=6>(u) })") == "Cast Cast");
  CHECK(simplify(passes, R"(
      g (bool[9] x) => (float[] y) { i = Cast<to=7>(x)  y = Cast<to=1>(i) })") == "Cast");
}

TEST_CASE("remove_noop_movement removes what moves nothing") {
  constexpr const char* passes = "remove_noop_movement";
  CHECK(simplify(passes, R"(
      g (float[N,3] x) => (float[] y)
      <int64[4] p = {0, 0, 0, 0}, int64[2] o = {1, 1}, int64[3] i = {0, 1, 2}> {
        a = Pad(x, p)  b = Tile(a, o)  c = Expand(b, o)  d = Concat<axis=0>(c)  e = Split(d)
        f = Gather<axis=1>(e, i)  h = Sum(f)  y = Neg(h) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[N,3] x) => (float[] y)
      <int64[1] s = {0}, int64[1] e = {9223372036854775807}> {
        a = Slice(x, s, e)  y = Neg(a) })") == "Neg");
  // These keep the shape, but not the places.
  CHECK(simplify(passes, R"(
      g (float[3] x) => (float[] y) <int64[2] p = {1, -1}> { y = Pad(x, p) })") == "Pad");
  CHECK(simplify(passes, R"(
      g (float[3] x) => (float[] y)
      <int64[1] s = {-1}, int64[1] e = {-9}, int64[1] a = {0}> {
        y = Slice(x, s, e, a, s) })") == "Slice");
  CHECK(simplify(passes, R"(
      g (float[3] x) => (float[] y) <int64[3] i = {0, 2, 1}> { y = Gather(x, i) })") == "Gather");
}

TEST_CASE("remove_unit_operands needs an exact unit that enlarges nothing") {
  constexpr const char* passes = "remove_unit_operands";
  CHECK(simplify(passes, R"(
      g (float[N,3] x) => (float[] y)
      <float o = {1}, float[3] z = {0, 0, 0}> {
        a = Mul(o, x)  b = Add(a, z)  c = Pow(b, o)  y = Neg(c) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[N,3] x) => (float[] y) <float[2,1] o = {1, 1}> { y = Mul(x, o) })",
                 {.compare = false}) == "Mul");
  CHECK(simplify(passes, R"(
      g (float[3] x) => (float[] y)
      <float o = {1}, float z = {0}, float e = {1e-30}> {
        a = Div(o, x)  b = Sub(z, a)  y = Add(b, e) })") == "Div Sub Add");
  CHECK(simplify(passes, R"(
      g (float[3] x) => (float[] y) <float z = {0}> { a = Add(x, z)  y = Neg(a) })",
                 {.exact = true}) == "Add Neg");
  CHECK(simplify(passes, R"(
      g (float[3] x, float[2,3] z) => (float[] y) <bool t = {1}> { y = Where(t, x, z) })") == "Where");
}

TEST_CASE("remove_repeated_ops cancels and absorbs") {
  constexpr const char* passes = "remove_repeated_ops";
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { a = Neg(x)  b = Neg(a)  c = Relu(b)  y = Relu(c) })") == "Relu");
  CHECK(simplify(passes, R"(
      g (float[9] x) => (float[] y) { a = Abs(x)  y = Relu(a) })") == "Abs Relu");
  CHECK(simplify(passes, R"(
      g (bool[9] c, float[9] a, float[9] b) => (float[] y) { n = Not(c)  y = Where(n, a, b) })") == "Where");
}

TEST_CASE("remove_zero_states drops only zeros") {
  constexpr const char* passes = "remove_zero_states";
  CHECK(simplify(passes, R"(
      g (float[2,N,3] x, float[1,2,3] w, float[1,2,2] wr) => (float[] y) {
        s = Shape<start=1, end=2>(x)  one = Constant<value_ints=[1]>()  two = Constant<value_ints=[2]>()
        t = Concat<axis=0>(one, s, two)  z = ConstantOfShape(t)
        y = RNN<hidden_size=2>(x, w, wr, "", "", z) })") == "RNN");
  CHECK(simplify(passes, R"(
      g (float[2,1,3] x, float[1,2,3] w, float[1,2,2] wr) => (float[] y)
      <int64[3] t = {1, 1, 2}> {
        z = ConstantOfShape<value=float[1] {1}>(t)  y = RNN<hidden_size=2>(x, w, wr, "", "", z) })") ==
        "ConstantOfShape RNN");
}

TEST_CASE("fold_constants folds what is known") {
  constexpr const char* passes = "fold_constants";
  CHECK(simplify(passes, R"(
      g (float[N,3] x, float[3,2] w) => (float[] y) {
        t = Transpose(w)  e = Exp(t)  y = Gemm<transB=1>(x, e) })") == "Gemm");
  CHECK(simplify(passes, R"(
      g (float[N,3] x) => (int64[] y) { s = Shape<start=1>(x)  y = Neg(s) })")
            .empty());
}

TEST_CASE("fold_constants leaves what is random, replaceable, quantized, undefined or large") {
  constexpr const char* passes = "fold_constants";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) { r = RandomUniform<shape=[2]>()  y = Neg(r) })",
                 {.compare = false}) == "RandomUniform Neg");
  CHECK(simplify(passes, R"(
      g (float[2] x = {1, 2}) => (float[] y) { y = Neg(x) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) <int8[2] q = {1, 2}, float s = {0.5}> { y = DequantizeLinear(q, s) })") ==
        "DequantizeLinear");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (int64[] y) <int64 a = {1}, int64 z = {0}> { y = Div(a, z) })",
                 {.compare = false}) == "Div");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) <int64[2] s = {512, 512}> { y = ConstantOfShape(s) })") ==
        "ConstantOfShape");
}

TEST_CASE("merge_duplicates merges equal pure nodes and constants") {
  constexpr const char* passes = "merge_duplicates";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y)
      <float c = {2}, float d = {2}> {
        a = Mul(x, c)  b = Mul(d, x)  y = Sub(a, b) })") == "Mul Sub");
  CHECK(simplify(passes, R"(
      g (float[2] x, float[2] z) => (float[] y) {
        a = Sub(x, z)  b = Sub(z, x)  c = Elu<alpha=0.5>(a)  d = Elu(a)  y = Sum(b, c, d) })") ==
        "Sub Sub Elu Elu Sum");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y)
      <float c = {0.0}, float d = {-0.0}> {
        a = Div(x, c)  b = Div(x, d)  y = Min(a, b) })") == "Div Div Min");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) { a = RandomNormalLike(x)  b = RandomNormalLike(x)  y = Sub(a, b) })",
                 {.compare = false}) == "RandomNormalLike RandomNormalLike Sub");
  CHECK(simplify(passes, R"(
      g (float[2] x, bool c) => (float[] y) {
        a = Exp(x)  y = If(c) <then_branch = t () => (float[] p) { e = Exp(x) p = Add(e, a) },
        else_branch = f () => (float[] q) { q = Neg(x) }> })") == "Exp If{Add}{Neg}");
}

TEST_CASE("inline_known_branches takes the branch that the condition names") {
  constexpr const char* passes = "inline_known_branches";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y)
      <bool c = {0}> {
        y = If(c) <then_branch = t () => (float[] p) { p = Exp(x) },
        else_branch = f () => (float[] q) { q = Neg(x) }> })") == "Neg");
}

TEST_CASE("remove_failing_branches drops a branch that the rest cannot accept") {
  constexpr const char* passes = "remove_failing_branches,inline_known_branches";
  CHECK(simplify(passes, R"(
      g (float[2,M] x, bool c) => (float[] y)
      <int64[1] a = {0}> {
        m = If(c) <then_branch = t () => (float[] p) { p = Unsqueeze(x, a) },
        else_branch = f () => (float[] q) { q = Neg(x) }>  y = Transpose<perm=[1,0]>(m) })",
                 {.compare = false}) == "Neg Transpose");
  CHECK(simplify(passes, R"(
      g (float[2,M] x, bool c) => (float[] y)
      <int64[1] a = {0}> {
        m = If(c) <then_branch = t () => (float[] p) { p = Unsqueeze(x, a) },
        else_branch = f () => (float[] q) { q = Neg(x) }>  y = Abs(m) })") == "If{Unsqueeze}{Neg} Abs");
}

}  // namespace
}  // namespace regraft::test
