#include "regraft/testing/detail/catch2.hpp"

#include "support/simplify.hpp"

namespace regraft::test {
namespace {

TEST_CASE("remove_useless_concat_split wires the branches straight through") {
  constexpr const char* passes = "remove_useless_concat_split";
  CHECK(simplify(passes, R"(
      g (float[1,26] a, float[1,36] b, float[1,46] c) => (float[] y)
      <int64[3] s = {26, 36, 46}> {
        j = Concat<axis=1>(a, b, c)  p, q, r = Split<axis=1>(j, s)  n = Neg(p)
        y = Concat<axis=1>(r, n, q, p) })") == "Neg Concat");
  CHECK(simplify(passes, R"(
      g (float[N,2] a, float[N,2] b) => (float[] y) {
        j = Concat<axis=-1>(a, a, b)  p, q, r = Split<axis=1>(j)  y = Sub(r, q) })") == "Sub");
  // One output is unread, and the Concat has another reader.
  CHECK(simplify(passes, R"(
      g (float[N,2] a, float[N,2] b) => (float[] y, float[] z) {
        j = Concat<axis=1>(a, b)  p, q = Split<axis=1>(j)  y = Neg(q)  z = Abs(j) })") == "Concat Neg Abs");
}

TEST_CASE("remove_useless_concat_split needs the same axis and provably equal lengths") {
  constexpr const char* passes = "remove_useless_concat_split";
  CHECK(simplify(passes, R"(
      g (float[1,26] a, float[1,36] b) => (float[] y)
      <int64[2] s = {36, 26}> {
        j = Concat<axis=1>(a, b)  y, q = Split<axis=1>(j, s) })") == "Concat Split");
  CHECK(simplify(passes, R"(
      g (float[?,4] a, float[?,4] b) => (float[] y) { j = Concat<axis=0>(a, b)  y, q = Split<axis=0>(j) })") ==
        "Concat Split");
  CHECK(simplify(passes, R"(
      g (float[?,?] a, float[?,?] b) => (float[] y) { j = Concat<axis=0>(a, b)  y, q = Split<axis=1>(j) })") ==
        "Concat Split");
}

TEST_CASE("remove_useless_concat_split keeps a constant input known") {
  constexpr const char* passes = "remove_useless_concat_split,fold_constants";
  CHECK(simplify(passes, R"(
      g (float[1,2] a, float[1,2] w) => (float[] y) {
        j = Concat<axis=1>(a, w)  p, q = Split<axis=1>(j)  n = Neg(q)  y = Add(p, n) })") == "Add");
}

TEST_CASE("remove_redundant_reshapes resolves 0 and -1 first") {
  constexpr const char* passes = "remove_redundant_reshapes";
  CHECK(simplify(passes, R"(
      g (float[2,3] x) => (float[] y) <int64[2] s = {2, 3}> { r = Reshape(x, s)  y = Neg(r) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[2,3] x) => (float[] y) <int64[2] s = {3, 2}> { y = Reshape(x, s) })") == "Reshape");
  CHECK(simplify(passes, R"(
      g (float[2,3] x) => (float[] y)
      <int64[2] s = {0, -1}, int64[2] t = {-1, 3}, int64[2] u = {0, 0}> {
        a = Reshape(x, s)  b = Reshape(a, t)  c = Reshape(b, u)  y = Neg(c) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[?,3] x) => (float[] y) <int64[2] s = {-1, 3}> { r = Reshape(x, s)  y = Neg(r) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[2,0] x) => (float[] y) <int64[2] s = {0, 0}> { y = Reshape<allowzero=1>(x, s) })") ==
        "Reshape");
  CHECK(simplify(passes, R"(
      g (float[N,M] x, float[M,N] z) => (float[] y) { s = Shape(z)  y = Reshape(x, s) })") ==
        "Shape Reshape");
}

TEST_CASE("fuse_reshapes_sequence resolves a 0 against the intermediate") {
  constexpr const char* passes = "fuse_reshapes_sequence";
  CHECK(simplify(passes, R"(
      g (float[2,3,4] x) => (float[] y)
      <int64[2] s = {6, 4}, int64[3] t = {0, 2, -1}> {
        r = Reshape(x, s)  y = Reshape(r, t) })") == "Reshape");
  CHECK(simplify(passes, R"(
      g (float[N,M] x) => (float[] y) <int64[1] a = {0}> { r = Unsqueeze(x, a)  y = Unsqueeze(r, a) })") ==
        "Unsqueeze");
  CHECK(simplify(passes, R"(
      g (float[N,M,K] x, int64[2] t) => (float[] y) { r = Flatten<axis=2>(x)  y = Reshape(r, t) })",
                 {.compare = false}) == "Flatten Reshape");
  // The inner reshape feeds the target, not the data.
  CHECK(simplify(passes, R"(
      g (float[6] x) => (float[] y)
      <int64[1,2] s = {2, 3}, int64[1] a = {0}> {
        t = Squeeze(s, a)  y = Reshape(x, t) })") == "Squeeze Reshape");
}

TEST_CASE("remove_identity keeps one only where an output needs it") {
  constexpr const char* passes = "remove_identity";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) { a = Identity(x)  b = Neg(a)  y = Identity(b) })") == "Neg");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) { a = Identity(x)  y = Identity(a) })") == "Identity");
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y, float[] z) { y = Neg(x)  z = Identity(y) })") == "Neg Identity");
}

TEST_CASE("remove_dead_nodes leaves unknown ops alone") {
  constexpr const char* passes = "remove_dead_nodes";
  CHECK(simplify(passes, R"(
      g (float[2] x) => (float[] y) { a = Neg(x)  b = Abs(a)  c = Mystery(x)  y = Relu(x) })",
                 {.compare = false}) == "Mystery Relu");
}

}  // namespace
}  // namespace regraft::test
