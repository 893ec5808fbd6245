// If and Loop in OpenVINO IR.
#include "passes/back/lowering.hpp"

namespace regraft::test {
namespace {

/// With its If or Loop as the last op.
graph lowered_without_slices(std::string_view text) {
  graph whole = parse(text);
  lower(whole, {.target = "openvino", .disable = {"hold_body_outputs"}});
  return whole;
}

TEST_CASE("a branch is handed what it read from outside") {
  const graph whole = lowered_without_slices(R"(g (bool c, float[2] x) => (float[] y) {
      y = If(c) <then_branch = a () => (float[] t) { t = Neg(x) }, else_branch = b () => (float[] e) { e = Abs(x) }> })");
  CHECK(operations(whole) == "If-8{Negative}{Abs}");
  CHECK(last_op(whole).input_count() == 2);
  CHECK(last_op(whole).captures().empty());
}

TEST_CASE("the output of a branch goes through one Slice, which keeps its shape") {
  graph whole = lowered(R"(g (bool c, float[N,2] x) => (y) {
      y = If(c) <then_branch = a () => (t) { t = Neg(x) }, else_branch = b () => (e) { e = Abs(x) }> })");
  CHECK(operations(whole) == "If-8{Negative}{Abs} ShapeOf-3 Slice-8");
  CHECK(to_string(last_op(whole).out().shape()) == "[N, 2]");
  CHECK(lower(whole).rewrites() == 0);
}

/// A Loop over `x` and `u` whose body makes `p` and `q` from `v` and `w`, and whose scan output is `all`.
graph lowered_loop(std::string_view limit, std::string_view condition, std::string_view work) {
  return lowered_without_slices(message(R"(g (int64 n, bool k, float[2] x, float[2] u) => (y, z, all)
      <int64 three = {3}, int64 none = {0}, bool yes = {1}, int64[1] flat = {-1}> { y, z, all = Loop()",
                                        limit, ", ", condition, R"(, x, u)
      <body = b (int64 i, bool c, float[2] v, float[2] w) => (c, float[2] p, float[2] q, float[2] s) {
        s = Abs(v) )",
                                        work, "}> }"));
}

TEST_CASE("a Loop that may run no pass stands in an If, whose other branch gives the first values") {
  const auto looped = [](const char* limit, const char* condition) {
    return lowered_loop(limit, condition, "p = Neg(v)  q = Neg(w)");
  };
  const std::string bare = operations(looped("three", "yes"));
  CHECK(bare.starts_with("Loop-5{"));
  CHECK(operations(looped("", "")) == bare);
  CHECK(operations(looped("three", "k")) == "If-8{" + bare + "}{}");
  CHECK(operations(looped("none", "")) == "If-8{" + bare + "}{}");
  const graph both = looped("n", "k");
  CHECK(operations(both) == "Less LogicalAnd If-8{" + bare + "}{}");
  const body idle = last_op(both).find_body(openvino_ops::if_::else_body);
  CHECK(last_op(both).captures().empty());
  const std::vector<out_port> handed = last_op(both).operands();
  const auto place = std::ranges::find(handed, "u", &out_port::name) - handed.begin();
  CHECK(idle.results()[1].operand(0) == idle.parameters().at(static_cast<std::size_t>(place) - 1).out());
  CHECK(idle.results()[2].operand(0).value().extents() == ints{0, 2});
}

TEST_CASE("a carried value that may be a view of another is copied") {
  const auto [work, copied] = GENERATE(table<const char*, bool>(
      {{"q = Identity(v)", true}, {"q = Reshape(v, flat)", true}, {"q = Reshape(w, flat)", false}}));
  const graph whole = lowered_loop("three", "", message("p = Add(v, w) ", work));
  const std::vector<node> results = last_op(whole).find_body(openvino_ops::loop::body).results();
  CHECK(results[1].operand(0).producer().is<openvino_ops::add>());
  CHECK(results[2].operand(0).producer().is<openvino_ops::identity>() == copied);
}

TEST_CASE("an If's condition of several axes becomes a scalar") {
  const graph whole = lowered_without_slices(R"(g (bool[1,1] c, float[3] x) => (y) {
      y = If(c) <then_branch = a () => (p) { p = Neg(x) }, else_branch = b () => (q) { q = Abs(x) }> })");
  CHECK(last_op(whole).operand(0).shape().has_rank(0));
}

}  // namespace
}  // namespace regraft::test
