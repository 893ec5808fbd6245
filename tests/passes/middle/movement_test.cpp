#include "regraft/core/message.hpp"
#include "regraft/testing/detail/catch2.hpp"

#include "support/simplify.hpp"

namespace regraft::test {
namespace {

TEST_CASE("share_sizes computes each size once") {
  constexpr const char* passes = "share_sizes";
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (int64[] y) {
        t = Transpose(x)  a = Shape<end=1>(x)  b = Shape<start=1>(t)  y = Add(a, b) })") == "Shape Add");
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (int64[] y) { a = Shape<end=1>(x)  b = Shape<start=1>(x)  y = Add(a, b) })") ==
        "Shape Shape Add");
}

TEST_CASE("fix_reshape_targets copies sizes, and solves for one more only where none can be 0") {
  constexpr const char* passes = "fix_reshape_targets";
  CHECK(simplify(passes, R"(
      g (float[N,M,6] x) => (float[] y)
      <int64[2] h = {2, 3}> {
        s = Shape<end=2>(x)  t = Concat<axis=0>(s, h)  y = Reshape(x, t) })") == "Reshape");
  CHECK(simplify(passes, R"(
      g (float[M,N,6] x) => (float[] y)
      <int64[1] h = {3}, int64[1] k = {2}> {
        m = Shape<end=1>(x)  n = Shape<start=1, end=2>(x)  p = Mul(n, k)  t = Concat<axis=0>(m, p, h)
        y = Reshape<allowzero=1>(x, t) })") == "Shape Shape Mul Concat Reshape");
  CHECK(simplify(passes, R"(
      g (float[N,M,6] x) => (float[] y)
      <int64[1] h = {3}, int64[1] k = {2}> {
        n = Shape<end=1>(x)  m = Shape<start=1, end=2>(x)  p = Mul(m, k)  t = Concat<axis=0>(n, p, h)
        y = Reshape(x, t) })") == "Shape Shape Mul Concat Reshape");
}

TEST_CASE("fix_expand_targets needs no size that the input has") {
  constexpr const char* passes = "fix_expand_targets";
  CHECK(simplify(passes, R"(
      g (float[N,1] x) => (float[] y)
      <int64[1] h = {3}> {
        n = Shape<end=1>(x)  t = Concat<axis=0>(n, h)  y = Expand(x, t) })") == "Expand");
  CHECK(simplify(passes, R"(
      g (float[N,1] x) => (float[] y) { n = Shape<end=1>(x)  y = Expand(x, n) })") == "Shape Expand");
}

TEST_CASE("rebuild_size_lists picks sizes straight from a Shape") {
  constexpr const char* passes = "rebuild_size_lists";
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (int64[] y)
      <int64 i = {0}, int64 j = {1}, int64[1] a = {0}> {
        s = Shape(x)  n = Gather(s, i)  m = Gather(s, j)  p = Unsqueeze(n, a)  q = Unsqueeze(m, a)
        y = Concat<axis=0>(q, a, p) })") == "Shape Concat Gather");
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (int64[] y) <int64[1] a = {7}> { s = Shape(x)  y = Concat<axis=0>(a, s) })") ==
        "Shape Concat");
}

TEST_CASE("fuse_transposes composes in order") {
  constexpr const char* passes = "fuse_transposes,transpose_to_reshape";
  CHECK(simplify(passes, R"(
      g (float[3,3,3] x) => (float[] y) { t = Transpose<perm=[1,0,2]>(x)  y = Transpose<perm=[0,2,1]>(t) })") ==
        "Transpose");
  CHECK(simplify(passes, R"(
      g (float[N,3,M] x) => (float[] y) {
        t = Transpose<perm=[1,2,0]>(x)  u = Transpose<perm=[2,0,1]>(t)  y = Neg(u) })") == "Neg");
}

TEST_CASE("transpose_to_reshape needs the other axes in order") {
  constexpr const char* passes = "transpose_to_reshape";
  CHECK(simplify(passes, R"(
      g (float[N,1,3] x) => (float[] y) { y = Transpose<perm=[0,2,1]>(x) })") == "Reshape");
  CHECK(simplify(passes, R"(
      g (float[N,1,3] x) => (float[] y) { y = Transpose<perm=[2,1,0]>(x) })") == "Transpose");
}

TEST_CASE("fuse_movement_around_elementwise sees through elementwise ops") {
  constexpr const char* passes = "fuse_movement_around_elementwise,fuse_transposes,transpose_to_reshape";
  CHECK(simplify(passes, R"(
      g (float[N,2,3] x, float[2] w) => (float[] y) {
        t = Transpose<perm=[0,2,1]>(x)  a = Sub(w, t)  r = Relu(a)  y = Transpose<perm=[0,2,1]>(r) })") ==
        "Sub Relu");
  CHECK(simplify(passes, R"(
      g (float[N,2,3] x) => (float[] y)
      <int64[3] s = {0, 2, 3}> {
        f = Flatten(x)  r = Relu(f)  y = Reshape(r, s) })") == "Relu");
  CHECK(simplify(passes, R"(
      g (float[N,2,3] x, float[6] w) => (float[] y)
      <int64[3] s = {0, 2, 3}> {
        f = Flatten(x)  r = Mul(f, w)  y = Reshape(r, s) })") == "Flatten Mul Reshape");
  CHECK(simplify(passes, R"(
      g (float[2,3] x, float[3,2] z) => (float[] y) { t = Transpose(x)  a = Add(t, z)  y = Transpose(a) })") ==
        "Transpose Add Transpose");
}

TEST_CASE("swap_reshape_and_transpose brings two of a kind together") {
  constexpr const char* passes = "swap_reshape_and_transpose,fuse_transposes";
  CHECK(simplify(passes, R"(
      g (float[N,2,3,4] x) => (float[] y)
      <int64[3] s = {-1, 3, 4}, int64[4] t = {-1, 2, 4, 3}> {
        a = Reshape(x, s)  b = Transpose<perm=[0,2,1]>(a)  y = Reshape(b, t) })") == "Transpose");
  CHECK(simplify(passes, R"(
      g (float[2,3,4,5] x) => (float[] y)
      <int64[3] s = {2, 4, 15}> {
        a = Transpose<perm=[0,2,1,3]>(x)  b = Reshape(a, s)  y = Transpose<perm=[1,0,2]>(b) })") ==
        "Transpose Reshape");
  CHECK(simplify(passes, R"(
      g (float[4,6] x) => (float[] y)
      <int64[2] s = {8, 3}> {
        a = Transpose(x)  b = Reshape(a, s)  y = Transpose(b) })") == "Transpose Reshape Transpose");
}

TEST_CASE("fuse_concats flattens, drops empty parts and undoes a Split") {
  constexpr const char* passes = "fuse_concats";
  CHECK(simplify(passes, R"(
      g (float[N,2] a, float[N,0] e, float[N,3] b) => (float[] y) {
        i = Concat<axis=-1>(a, e)  y = Concat<axis=1>(b, i, e) })") == "Concat");
  CHECK(simplify(passes, R"(
      g (float[2,2] a, float[4,1] b) => (float[] y) { i = Concat<axis=0>(a, a)  y = Concat<axis=1>(b, i) })") ==
        "Concat Concat");
  CHECK(simplify(passes, R"(
      g (float[N,4] x) => (float[] y) { p, q = Split<axis=1>(x)  j = Concat<axis=1>(p, q)  y = Neg(j) })") ==
        "Neg");
  CHECK(simplify(passes, R"(
      g (float[N,4] x) => (float[] y) { p, q = Split<axis=1>(x)  y = Concat<axis=1>(q, p) })") ==
        "Split Concat");
}

TEST_CASE("fuse_slices adds up bounds") {
  constexpr const char* passes = "fuse_slices";
  CHECK(simplify(passes, R"(
      g (float[M,9] x) => (float[] y)
      <int64[2] s = {1, -7}, int64[2] e = {5, -1}> {
        a = Slice(x, s, e)  y = Slice(a, s, e) })") == "Slice");
  CHECK(simplify(passes, R"(
      g (float[M] x) => (float[] y)
      <int64[1] s = {-2}, int64[1] e = {9}> {
        a = Slice(x, s, e)  y = Slice(a, s, e) })") == "Slice Slice");
}

TEST_CASE("slices_to_split needs pieces that tile the axis") {
  constexpr const char* passes = "slices_to_split";
  CHECK(simplify(passes, R"(
      g (float[N,5] x) => (float[] y, float[] z)
      <int64[1] o = {0}, int64[1] m = {-3}, int64[1] e = {99}, int64[1] a = {1}> {
        z = Slice(x, m, e, a)  y = Slice(x, o, m, a) })") == "Split");
  CHECK(simplify(passes, R"(
      g (float[N,5] x) => (float[] y, float[] z)
      <int64[1] o = {0}, int64[1] m = {3}, int64[1] e = {99}, int64[1] a = {1}> {
        y = Slice(x, o, a, a)  z = Slice(x, m, e, a) })") == "Slice Slice");
}

TEST_CASE("unit_slices_to_gather needs squeezed parts and long runs") {
  constexpr const char* passes = "unit_slices_to_gather";
  CHECK(simplify(passes, R"(
      g (float[2,N,16] x) => (float[] y)
      <int64[1] a = {0}> {
        p, q = Split(x)  s = Squeeze(p, a)  t = Squeeze(q, a)  y = Sub(s, t) })") == "Gather Gather Sub");
  CHECK(simplify(passes, R"(
      g (float[N,3,16] x) => (float[] y)
      <int64[1] a = {1}, int64[1] e = {2}> {
        p = Slice(x, a, e, a)  y = Squeeze(p, a) })") == "Gather");
  CHECK(simplify(passes, R"(
      g (float[N,3,2] x) => (float[] y)
      <int64[1] a = {1}, int64[1] e = {2}> {
        p = Slice(x, a, e, a)  y = Squeeze(p, a) })") == "Slice Squeeze");
}

TEST_CASE("shuffles_to_gather takes channel shuffles and rolls") {
  constexpr const char* passes = "shuffles_to_gather";
  CHECK(simplify(passes, R"(
      g (float[N,6,16] x) => (float[] y)
      <int64[4] s = {0, 2, 3, 16}, int64[3] t = {0, 6, 16}> {
        a = Reshape(x, s)  b = Transpose<perm=[0,2,1,3]>(a)  y = Reshape(b, t) })") == "Gather");
  CHECK(simplify(passes, R"(
      g (float[N,6,16] x) => (float[] y)
      <int64[4] s = {0, 2, 3, 16}, int64[3] t = {0, 6, 16}> {
        a = Reshape(x, s)  b = Transpose<perm=[0,2,3,1]>(a)  y = Reshape(b, t) })") ==
        "Reshape Transpose Reshape");
  CHECK(simplify(passes, R"(
      g (float[N,5,16] x) => (float[] y)
      <int64[2] s = {2, 3}> {
        p, q = Split<axis=1>(x, s)  y = Concat<axis=1>(q, p) })") == "Gather");
}

TEST_CASE("remove_expand_before_broadcast needs the other operand to supply the shape") {
  constexpr const char* passes = "remove_expand_before_broadcast";
  CHECK(simplify(passes, R"(
      g (float[N,3] x, float[3] z) => (float[] y) { s = Shape(x)  e = Expand(z, s)  y = Sub(e, x) })") ==
        "Sub");
  CHECK(simplify(passes, R"(
      g (float[N,3] x) => (float[] y) {
        s = Shape(x)  e = ConstantOfShape<value=float[1] {2}>(s)  y = Sub(e, x) })") == "Sub");
  CHECK(simplify(passes, R"(
      g (float[N,3] x, float[3] z) => (float[] y) { s = Shape(x)  e = Expand(z, s)  y = Sub(e, z) })") ==
        "Shape Expand Sub");
}

TEST_CASE("fuse_reshape_into_gather needs a reshape of the gathered axis alone") {
  constexpr const char* passes = "fuse_reshape_into_gather";
  CHECK(simplify(passes, R"(
      g (float[N,5,3] x) => (float[] y) <int64[4] i = {4, 0, 1, 1}, int64[4] s = {0, 2, 2, 3}> {
        p = Gather<axis=1>(x, i)  y = Reshape(p, s) })") == "Gather");
  CHECK(simplify(passes, R"(
      g (float[N,5,3] x) => (float[] y) <int64[4] i = {4, 0, 1, 1}, int64[3] s = {0, 2, 6}> {
        p = Gather<axis=1>(x, i)  y = Reshape(p, s) })") == "Gather Reshape");
}

TEST_CASE("fuse_reshape_into_reduction needs a reshape that restores or drops the reduced axes") {
  constexpr const char* passes = "fuse_reshape_into_reduction";
  CHECK(simplify(passes, R"(
      g (float[N,3,4] x) => (float[] y) <int64[1] a = {1}> {
        r = ReduceSum<keepdims=0>(x, a)  y = Unsqueeze(r, a) })") == "ReduceSum");
  CHECK(simplify(passes, R"(
      g (float[N,3,4] x) => (float[] y) <int64[1] a = {1}, int64[1] b = {2}> {
        r = ReduceSum<keepdims=0>(x, a)  y = Unsqueeze(r, b) })") == "ReduceSum Unsqueeze");
}

TEST_CASE("hoist_reshapes_over_split needs parts with the same inner sizes") {
  constexpr const char* passes = "hoist_reshapes_over_split";
  CHECK(simplify(passes, R"(
      g (float[N,12] x) => (float[] y) <int64[3] s = {0, 2, 3}> {
        a, b = Split<axis=1>(x)  p = Reshape(a, s)  q = Reshape(b, s)  y = Sub(p, q) })") ==
        "Reshape Split Sub");
  CHECK(simplify(passes, R"(
      g (float[N,12] x) => (float[] y) <int64[3] s = {0, 2, 3}, int64[3] t = {0, 3, 2}> {
        a, b = Split<axis=1>(x)  p = Reshape(a, s)  q = Reshape(b, t)  y = MatMul(p, q) })") ==
        "Split Reshape Reshape MatMul");
}

TEST_CASE("keep_sizes_in_lists needs every scalar to end in a list") {
  constexpr const char* passes = "keep_sizes_in_lists";
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (int64[] y) <int64 i = {1}, int64 k = {3}, int64[1] a = {0}> {
        s = Shape(x)  m = Gather(s, i)  d = Sub(m, k)  y = Unsqueeze(d, a) })") == "Shape Gather Sub");
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (int64[] y, int64[] z) <int64 i = {1}, int64[1] a = {0}> {
        s = Shape(x)  m = Gather(s, i)  y = Unsqueeze(m, a)  z = Range(i, m, i) })") ==
        "Shape Gather Unsqueeze Range");
}

TEST_CASE("repeats_to_gather needs each entry repeated in its place") {
  constexpr const char* passes = "repeats_to_gather";
  CHECK(simplify(passes, R"(
      g (float[N,2,16] x) => (float[] y) <int64[1] a = {2}, int64[4] e = {1, 1, 3, 1}, int64[3] s = {0, 6, 16}> {
        u = Unsqueeze(x, a)  r = Expand(u, e)  y = Reshape(r, s) })") == "Gather");
  CHECK(simplify(passes, R"(
      g (float[N,2,16] x) => (float[] y) <int64[1] a = {1}, int64[4] e = {1, 3, 1, 1}, int64[3] s = {0, 6, 16}> {
        u = Unsqueeze(x, a)  r = Expand(u, e)  y = Reshape(r, s) })") == "Unsqueeze Expand Reshape");
}

TEST_CASE("fuse_reshapes_sequence keeps a computed target only if a 0 in it copies the same size") {
  constexpr const char* passes = "fuse_reshapes_sequence";
  CHECK(simplify(passes, R"(
      g (float[M,N,K] x, float[1] unbatched) => (float[] y) <int64[1] a = {0}, int64[1] o = {1}> {
        m = Shape<end=1>(x)  n = Shape<start=1, end=2>(x)  k = Shape<start=2>(x)  p = Mul(n, k)
        t = Concat<axis=0>(o, m, p)  u = Unsqueeze(x, a)  y = Reshape(u, t) })",
                 {.compare = false})
            .ends_with("Unsqueeze Reshape"));
  CHECK(simplify(passes, R"(
      g (float[M,N] x, float[1] unbatched) => (float[] y) <int64[1] a = {0}, int64[2] o = {-1, 1}> {
        n = Shape<start=1>(x)  t = Concat<axis=0>(o, n)  u = Unsqueeze(x, a)  y = Reshape(u, t) })") ==
        "Shape Concat Reshape");
  CHECK(simplify(passes, R"(
      g (float[M,N] x, float[1] unbatched) => (float[] y) <int64[1] a = {2}, int64[2] o = {1, 1}> {
        s = Shape(x)  t = Concat<axis=0>(s, o)  u = Unsqueeze(x, a)  y = Reshape(u, t) })") ==
        "Shape Concat Reshape");
}

TEST_CASE("movement becomes no op that lacks its element type") {
  const std::string shuffle = R"([2,6,16] x) => (float[] y)
      <int64[4] s = {0, 2, 3, 16}, int64[3] t = {0, 6, 16}> {
        a = Reshape(x, s)  b = Transpose<perm=[0,2,1,3]>(a)  c = Reshape(b, t)  y = Cast<to=1>(c) })";
  for (const char* type : {"string", "float8e4m3fn", "int4"}) {
    CHECK(simplify("shuffles_to_gather", message("g (", type, shuffle), {.opset = 21, .compare = false}) ==
          "Reshape Transpose Reshape Cast");
  }
  CHECK(simplify("transpose_to_reshape", R"(
      g (int4[1,4] x) => (int4[] y) { y = Transpose(x) })",
                 {.opset = 21, .compare = false}) == "Transpose");
  CHECK(simplify("fix_reshape_targets", R"(
      g (float8e4m3fn[M,N] x, float[1] unbatched) => (float8e4m3fn[] y) <int64[1] o = {1}> {
        s = Shape(x)  t = Concat<axis=0>(o, s)  y = Reshape<allowzero=1>(x, t) })",
                 {.opset = 19, .compare = false}) == "Shape Concat Reshape");
}

TEST_CASE("an exact run keeps the layout of an op whose bits may depend on it") {
  constexpr const char* passes = "fuse_movement_around_elementwise,fuse_transposes,transpose_to_reshape";
  CHECK(simplify(passes, R"(
      g (float[7,9] x) => (float[] y) { t = Transpose(x)  c = Cos(t)  y = Transpose(c) })",
                 {.exact = true}) == "Transpose Cos Transpose");
  CHECK(simplify(passes, R"(
      g (float[7,9] x) => (float[] y) { t = Transpose(x)  r = Relu(t)  y = Transpose(r) })",
                 {.exact = true}) == "Relu");
  constexpr const char* cube = R"(
      g (float[N,3] x) => (float[] y) <float k = {3}> { s = Shape(x)  e = Expand(k, s)  y = Pow(x, e) })";
  CHECK(simplify("remove_expand_before_broadcast", cube) == "Pow");
  CHECK(simplify("remove_expand_before_broadcast", cube, {.exact = true}) == "Shape Expand Pow");
}

TEST_CASE("the operands of a Max keep one shape before opset 8") {
  CHECK(simplify("fuse_movement_around_elementwise", R"(
      g (float[1,1] x) => (float[] y) <int64[1] s = {1}, int64[3] t = {1, 1, 1}, float[1] c = {2}> {
        a = Reshape(x, s)  b = Max(a, c)  y = Reshape(b, t) })",
                 {.opset = 7}) == "Reshape Max Reshape");
  CHECK(simplify("keep_sizes_in_lists", R"(
      g (float[3] x) => (int64[] y) <int64 i = {1}, int64[1] s = {1}, float c = {2}> {
        a = Gather(x, i)  b = Max(a, c)  d = Cast<to=7>(b)  y = Reshape(d, s) })",
                 {.opset = 7}) == "Gather Max Cast Reshape");
}

}  // namespace
}  // namespace regraft::test
