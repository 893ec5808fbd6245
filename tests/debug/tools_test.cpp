#include "regraft/core/interface.hpp"
#include "regraft/debug/inputs.hpp"
#include "regraft/debug/origins.hpp"
#include "regraft/debug/pass_timer.hpp"
#include "regraft/debug/tracer.hpp"
#include "regraft/io/dot.hpp"
#include "regraft/passes/structural_pipeline.hpp"
#include "regraft/testing/matchers.hpp"

#include "faulty_passes.hpp"
#include "support/check.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"
#include "support/scratch_folder.hpp"

namespace regraft::test {
namespace {

using testing::becomes;
using testing::is_unchanged;
using testing::rewritten;

/// The error, or else how many rewrites were checked and why the others were not.
std::string verdict(const any_pipeline& passes, std::string_view text) {
  graph whole = parse(text);
  verifier watching;
  const std::string failure = error_of([&] { passes.run(whole, {.observers = {&watching}}); });
  std::string counts = message(watching.checked(), " checked");
  for (const auto& [reason, count] : watching.unchecked()) counts += message("; ", count, ": ", reason);
  return failure != "no error" ? failure : counts;
}

using faulty = pipeline<square_as_mul, reversed_permutation, dropped_epsilon, swapped_ports, wrong_axis,
                        weight_changed_in_place>;

TEST_CASE("the verifier names the pass and the node of each planted fault") {
  CHECK_THAT(
      verdict(faulty{}, R"(g (float[3,3,3] x) => (float[] y) {
        t = Transpose<perm=[1,0,2]>(x)  u = Transpose<perm=[0,2,1]>(t)  y = Relu(u) })"),
      mentions("pass reversed_permutation: at Transpose 'u': rewrite 1 is wrong: the output 'y' changes"));
  CHECK_THAT(verdict(faulty{}, R"(g (float[N,8] x) => (float[] y) <float e = {1e-6}, float two = {2}> {
        p = Pow(x, two)  m = ReduceMean<axes=[1]>(p)  a = Add(m, e)  s = Sqrt(a)  y = Div(x, s) })"),
             mentions("pass dropped_epsilon: at Sqrt 's': rewrite 2 is wrong"));
  CHECK_THAT(verdict(faulty{}, "g (float[4] a, float[4] b) => (float[] y) { n = Neg(b)  y = Add(a, n) }"),
             mentions("pass swapped_ports: at Add 'y'"));
  CHECK_THAT(verdict(faulty{}, "g (float[3,3] x) => (float[] y) { s = Softmax<axis=0>(x)  y = Log(s) }"),
             mentions("pass wrong_axis: at Log 'y'"));
  CHECK_THAT(
      verdict(faulty{}, R"(g (float[1,2] a, float[1,2] b) => (float[] y, float[] z) <float[2,1] w = {1, 2}> {
        p = MatMul(a, w)  y = Neg(p)  z = MatMul(b, w) })"),
      mentions("pass weight_changed_in_place: at Neg 'y': rewrite 1 is wrong: the output 'z' changes"));
}

TEST_CASE("a difference is judged by the size of the values around it, but not by a mask's") {
  const auto differs = [](floats values) {
    const tensor expected = make_tensor(values);
    values.front() += 0.01F;
    return difference(expected, make_tensor(values), 1e-4).has_value();
  };
  CHECK(!differs({1, 900, -800, 700, 600, -500, 400, -300}));
  CHECK(differs({1, -1e4, -1e4, -1e4, -1e4, -1e4, 2, 1e9}));
}

TEST_CASE("the verifier tries large inputs too") {
  CHECK_THAT(
      verdict(pipeline<dropped_bound>{}, R"(g (float[16] x) => (float[] y) <float a = {0}, float b = {6}> {
        y = Clip(x, a, b) })"),
      mentions("pass dropped_bound: at Clip 'y'"));
}

TEST_CASE("the verifier accepts a change that the rewrite makes up for") {
  CHECK(verdict(faulty{}, R"(g (float[1,2] a) => (float[] y) <float[2,1] w = {1, 2}> {
        p = MatMul(a, w)  n = Neg(p)  y = Exp(n) })") == "1 checked");
  CHECK(verdict(faulty{}, "g (float[3,3] x) => (float[] y) { s = Softmax(x)  y = Log(s) }") == "1 checked");
}

TEST_CASE("the verifier looks into both branches, and into loops") {
  const auto branches = [](std::string_view first, std::string_view second) {
    return message(
        "g (float[4] a, float[4] b, bool c) => (float[] y) { y = If(c) <then_branch = t () => (float[4] p) "
        "{ ",
        first, " }, else_branch = e () => (float[4] p) { ", second, " }> }");
  };
  CHECK_THAT(verdict(faulty{}, branches("n = Neg(b) p = Add(a, n)", "p = Abs(a)")),
             mentions("swapped_ports"));
  CHECK_THAT(verdict(faulty{}, branches("p = Abs(a)", "n = Neg(b) p = Add(a, n)")),
             mentions("swapped_ports"));
  CHECK_THAT(verdict(faulty{}, R"(g (float[4] a, float[4] b) => (float[] y) <int64 n = {3}, bool go = {1}> {
        y = Loop(n, go, a) <body = l (int64 i, bool c, float[4] s) => (bool d, float[4] t) {
          d = Identity(c)  m = Neg(b)  t = Add(s, m) }> })"),
             mentions("swapped_ports"));
}

TEST_CASE("the verifier finds sizes at which the model runs, and says what it could not check") {
  CHECK(verdict(faulty{}, R"(g (float[N,1,H] x, float[1,1,20] w) => (float[] y) <float two = {2}> {
        c = Conv(x, w)  y = Pow(c, two) })") == "1 checked");
  CHECK(verdict(faulty{}, R"(g (float[4] x) => (float[] y) <float two = {2}> {
        r = RandomUniformLike(x)  y = Pow(r, two) })") == "1 checked");
  CHECK(verdict(faulty{}, R"(g (float[4] x) => (float[] y) <float two = {2}> {
        r = Mystery(x)  y = Pow(r, two) })") == "0 checked; 1: Mystery has no evaluator");
  CHECK(verdict(structural_pipeline{}, R"(g (float[2,2] x) => (float[] y) {
        a = Det(x)  b = Det(x)  y = Sub(a, b) })") == "0 checked; 1: Det has no evaluator");
  CHECK_THAT(verdict(faulty{}, R"(g (float[N] x) => (float[] y) <float two = {2}, int64[1] s = {7}> {
        r = Reshape(x, s)  y = Pow(r, two) })"),
             mentions("0 checked; 1: no seeded input runs the model"));
}

TEST_CASE("the explainer keeps the last reason for each node that the pass never rewrote") {
  graph whole = parse(R"(g (float[4] x) => (float[] y, float[] z) <float two = {2}, float three = {3}> {
      y = Pow(x, three)  z = Pow(x, two)  unread = Pow(x, x) })");
  explainer watching({"square_as_mul"});
  pipeline<square_as_mul, swapped_ports, passes::remove_dead_nodes>{}.run(whole, {.observers = {&watching}});
  const std::vector<explainer::miss> misses = watching.misses();
  REQUIRE(misses.size() == 2);
  CHECK(to_string(misses[0]) ==
        "square_as_mul at Pow 'y': expected the scalar 2 (rank 0), found Constant 'three' (f32[] [3], read 1 "
        "time)");
  CHECK(misses[1].removed_by == "remove_dead_nodes");

  explainer misspelled({"square_as_mull"});
  CHECK_THAT(error_of([&] { pipeline<square_as_mul>{}.run(whole, {.observers = {&misspelled}}); }),
             mentions("no pass named 'square_as_mull'"));
}

TEST_CASE("each node knows the source nodes that it stands for, and each pass its time") {
  graph whole = parse(R"(g (float[3,3] x) => (float[] y) {
      i = Identity(x)  s = Softmax(i)  l = Log(s)  a = Exp(l)  b = Exp(l)  y = Sub(a, b) })");
  origin_tracker origins;
  pass_timer timer;
  structural_pipeline::with<wrong_axis>{}.run(
      whole, {.disable = {"remove_dead_nodes"}, .observers = {&origins, &timer}});
  std::vector<strings> sources;
  for (const node member : whole.main().nodes()) {
    if (is_operation(member)) sources.push_back(origins.sources_of(member));
  }
  CHECK(message(sources) == "[[s, l], [a, b], [y]]");
  CHECK(timer.seconds("wrong_axis") > 0);
  CHECK(timer.seconds("remove_dead_nodes") == 0);
}

TEST_CASE_METHOD(scratch_folder, "a trace colours what goes and what comes, and no name steers its path") {
  graph whole = parse(R"(g (float[4] x) => (float[] y) <float two = {2}> { p = Pow(x, two)  y = Neg(p) })");
  whole.main().results()[0].operand(0).producer().operand(0).producer().set_name("../a\"b\\N&lt;\n");
  tracer watching(root);
  pipeline<square_as_mul>{}.run(whole, {.observers = {&watching}});
  REQUIRE(listing() == std::set<std::string>{"0001-square_as_mul.dot"});
  const std::string picture = text_of("0001-square_as_mul.dot");
  const std::string name = R"(../a\"b\\N&amp;lt;\\x0a\n)";
  CHECK_THAT(picture, mentions(R"(before3 [label="Pow\n)" + name + R"(", fillcolor="#f8c4c0"])"));
  CHECK_THAT(picture, mentions(R"(after6 [label="Mul\n)" + name + R"(", fillcolor="#bfe8c0"])"));
  CHECK_THAT(picture, mentions("before3 -> before4") && mentions("after6 -> after4") && !mentions("after3"));
  CHECK_THAT(to_dot(whole), mentions(R"(n1 -> n6 [label=" f32[4]\n"])") && mentions(name));
}

constexpr const char* squared =
    "g (float[4] x) => (float[] y) <float two = {2}> { a = Abs(x)  p = Pow(x, two)  y = Sub(p, a) }";

std::string complaint(const testing::rewriting& done, const testing::graph_matcher& wanted) {
  return wanted.match(done) ? "none" : wanted.describe();
}

TEST_CASE_METHOD(scratch_folder, "a folder holds one trace, which may be of several runs") {
  const auto trace = [](tracer& watching) {
    graph whole = parse("g (float[2] x) => (y) { t = Identity(x)  y = Relu(t) }");
    structural_pipeline{}.run(whole, {.observers = {&watching}});
  };
  put("2024-notes.txt", "");
  tracer first(root);
  trace(first);
  trace(first);
  CHECK(listing() ==
        std::set<std::string>{"0001-remove_identity.dot", "0002-remove_identity.dot", "2024-notes.txt"});
  tracer second(root);
  CHECK_THAT(error_of([&] { trace(second); }), mentions("holds an earlier trace"));
}

TEST_CASE("seeded inputs follow their recipe, within the bounds of their sizes") {
  graph whole = parse("g (float[A,B,C,D] x) => (y) { y = Relu(x) }");
  bound_size(whole, "B", {.least = 7});
  bound_size(whole, "C", {.most = 1});
  infer_shapes(whole);
  const input_recipe recipe{.sizes = {{"A", 4}, {"C", 5}}, .default_size = 3};
  const tensors inputs = make_inputs(whole, recipe);
  CHECK(inputs[0].extents() == ints{4, 7, 1, 3});
  CHECK(interpreter().run(whole.main(), inputs)[0].extents() == ints{4, 7, 1, 3});
}

TEST_CASE("a size that is the sum of others keeps its bounds in seeded inputs") {
  graph whole = parse(R"(g (float[P] a, float[S] b, float[T] c) => (y) {
      j = Concat<axis=0>(a, b)  y = MatMul(j, c) })");
  bound_size(whole, "T", {.most = 3});
  infer_shapes(whole);
  const tensors inputs = make_inputs(whole);
  CHECK((inputs[2].size() == 3 && inputs[0].size() + inputs[1].size() == 3));
}

TEST_CASE("a matcher ignores inner names and the order of nodes") {
  CHECK_THAT(rewritten<square_as_mul>(stock_dialect(), squared),
             becomes("h (float[4] x) => (float[] y) { m = Mul(x, x)  n = Abs(x)  y = Sub(m, n) }"));
  CHECK_THAT(rewritten<wrong_axis>(stock_dialect(), squared), is_unchanged());
}

TEST_CASE("a matcher that fails shows a diff, the near misses, or the wrong number") {
  CHECK(complaint(rewritten<square_as_mul>(stock_dialect(), squared), is_unchanged()) ==
        "differs: expected (-), found (+)\n  input x: f32[4]\n- %1 = Pow(x, f32[] [2])\n+ %1 = Mul(x, x)\n"
        "  %2 = Abs(x)\n  %3 = Sub(%1, %2)\n  output y = %3");
  CHECK_THAT(
      complaint(rewritten<square_as_mul>(stock_dialect(), "g (float[4] x) => (float[] y) { y = Pow(x, x) }"),
                becomes("g (float[4] x) => (float[] y) { y = Mul(x, x) }")),
      mentions("square_as_mul at Pow 'y': expected the scalar 2"));
  CHECK_THAT(
      complaint(rewritten<swapped_ports>(stock_dialect(),
                                         "g (float a, float b) => (float y) { n = Neg(b)  y = Add(a, n) }"),
                becomes("g (float a, float b) => (float y) { y = Sub(b, a) }")),
      mentions("should keep its numbers, but pass swapped_ports"));

  const auto opaque = rewritten<square_as_mul>(
      stock_dialect(), "g (float x) => (float y) <float two = {2}> { r = Mystery(x)  y = Pow(r, two) }");
  constexpr const char* expected = "g (float x) => (float y) { r = Mystery(x)  y = Mul(r, r) }";
  CHECK_THAT(complaint(opaque, becomes(expected)), mentions("could not be compared"));
  CHECK_THAT(opaque, becomes(expected, testing::numbers::may_be_unchecked));
}

}  // namespace
}  // namespace regraft::test
