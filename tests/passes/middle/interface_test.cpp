#include "regraft/core/interface.hpp"

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/inline_functions.hpp"
#include "regraft/passes/middle/merge_duplicates.hpp"
#include "regraft/passes/middle/remove_noop_movement.hpp"
#include "regraft/passes/middle/remove_redundant_reshapes.hpp"
#include "regraft/passes/middle/remove_useless_concat_split.hpp"
#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

using names = std::vector<std::string>;

TEST_CASE("by default a Concat with another reader keeps its Split") {
  graph whole = parse(R"(g (float[1,2] a, float[1,2] b) => (float[] y, float[] j) {
      j = Concat<axis=1>(a, b)  p, q = Split<axis=1>(j)  y = Sub(p, q) })");
  pipeline<passes::remove_useless_concat_split>{}.run(whole);
  CHECK(operations(whole) == "Concat Split Sub");
}

TEST_CASE("equal sequences that are both outputs keep their nodes, since opset 13 cannot copy one") {
  graph whole = parse("g (float[2] x) => (a, b) { a = SequenceConstruct(x)  b = SequenceConstruct(x) }", 13);
  CHECK(pipeline<passes::merge_duplicates>{}.run(whole).rewrites() == 0);
}

TEST_CASE("a branch's constant merges with an outer one that comes later") {
  graph whole = parse(R"(g (bool c, float[1] x) => (y) {
      t = If(c) <then_branch = a () => (p) <float k = {2}> { p = Mul(x, k) },
                 else_branch = b () => (q) { q = Neg(x) }>
      two = Constant<value_float = 2.0>()  y = Add(t, two) })");
  CHECK(pipeline<passes::merge_duplicates>{}.run(whole).rewrites() == 1);
}

TEST_CASE("an unread call of a function with branches is inlined once") {
  graph whole = parse(R"(<ir_version: 10, opset_import: ["": 17, "l": 1]>
      g (bool c, float[1] x) => (y) { unread = l.F(c, x)  y = Neg(x) }
      <domain: "l", opset_import: ["": 17]> F (c, x) => (y) {
        y = If(c) <then_branch = a () => (p) { p = Abs(x) }, else_branch = b () => (q) { q = Neg(x) }> })");
  CHECK(pipeline<passes::inline_functions>{}.run(whole, {.enable = {"inline_functions"}}).rewrites() == 1);
  CHECK(operations(whole) == "Neg");
}

TEST_CASE("what a rewrite in a function reveals reaches its callers, and the passes that wait for it") {
  graph whole = parse(R"(<ir_version: 10, opset_import: ["": 17, "l": 1]>
      g (float[3,4] x, int64[1] n) => (y) <int64[2] s = {3, 4}> { t = l.Outer(x, n)  r = Reshape(t, s)  y = Neg(r) }
      <domain: "l", opset_import: ["l": 1]> Outer (x, n) => (y) { y = l.Inner(x, n) }
      <domain: "l", opset_import: ["": 17]> Inner (x, n) => (y) { p = Split<axis = 1>(x, n)  y = Abs(p) })");
  REQUIRE(pipeline<passes::remove_redundant_reshapes>{}.run(whole).rewrites() == 0);
  CHECK(pipeline<passes::remove_redundant_reshapes, passes::remove_noop_movement>{}.run(whole).rewrites() ==
        2);
  CHECK(operations(whole) == "Outer Neg");
}

struct builds_an_unread_branch {
  static constexpr auto pattern = op<onnx_ops::neg>;
  static outcome rewrite(const auto& m, rewriter& rw) {
    rw.scope().add_node({"mine", "Holder"}).add_body("inner").add_result("r", m.root().operand(0));
    return {};
  }
};

TEST_CASE("the results of a new body that nothing reads are no change") {
  graph whole = parse("g (float[1] x) => (y) { y = Neg(x) }");
  CHECK(pipeline<builds_an_unread_branch>{}.run(whole).rewrites() == 0);
}

TEST_CASE("a symbol in a sequence's type may differ from tensor to tensor") {
  const graph whole = parse(R"(g (seq(float[n,3]) s) => (a, b) <int64 i = {0}, int64 j = {1}> {
      a = SequenceAt(s, i)  b = SequenceAt(s, j) })");
  const shape first = whole.main().results()[0].operand(0).shape();
  const shape second = whole.main().results()[1].operand(0).shape();
  CHECK(first[0] != second[0]);
  CHECK(first[1] == 3);
}

TEST_CASE("outputs keep their names when their producer goes") {
  graph whole =
      parse(R"(g (float[2] x) => (float[2] y) <int64[1] s = {2}> { r = Relu(x)  y = Reshape(r, s) })");
  const bool both = GENERATE(false, true);
  if (both) whole.main().add_result("r", whole.main().results().front().operand(0).producer().operand(0));
  CHECK(pipeline<passes::remove_redundant_reshapes>{}.run(whole).rewrites() == 1);
  CHECK_THAT(print(whole), mentions("y = Relu (x)"));
  CHECK((print(whole).find("r = Identity (y)") != std::string::npos) == both);
}

TEST_CASE("inlining gives each call its own attributes") {
  graph whole = parse(R"(<ir_version: 10, opset_import: ["" : 17, "local" : 1]>
      g (float[2] x) => (float[2] y) { a = local.Twice<slope = 0.5>(x)  y = local.Leak<slope = 0.25>(a) }
      <domain: "local", opset_import: ["" : 17]>
      Leak <slope> (v) => (w) { w = LeakyRelu<alpha: float = @slope>(v) }
      <domain: "local", opset_import: ["local" : 1]>
      Twice <slope> (v) => (w) { u = local.Leak<slope: float = @slope>(v)  w = local.Leak(u) })");
  pipeline<passes::inline_functions>{}.run(whole, {.enable = {"inline_functions"}});
  erase_uncalled_functions(whole);
  std::vector<std::string> settings;
  for_each_node(whole, [&](node member) {
    if (is_operation(member)) settings.push_back(message(member.op(), member.attributes()));
  });
  CHECK(settings == names{"LeakyRelu[alpha = 0.5]", "LeakyRelu[]", "LeakyRelu[alpha = 0.25]"});
}

struct chain {
  graph whole = parse(R"(g (float[N,3] x, float[N,M] z) => (float[] y) {
      a = Neg(x)  b = Exp(a)  c = Abs(b)  y = Concat<axis=1>(c, z) })");

  [[nodiscard]] std::string output_shape() const {
    infer_shapes(whole);
    return to_string(whole.main().results().front().operand(0).shape());
  }
};

TEST_CASE_METHOD(chain, "pinning a size pins it in every input") {
  pin_shape(whole, "x", {5, 3});
  CHECK(output_shape() == "[5, M + 3]");
  pin_size(whole, "M", 0);
  CHECK(output_shape() == "[5, 3]");
  CHECK(error_of([&] { pin_size(whole, "K", 1); }) == "no input has a size named 'K'");
  CHECK(error_of([&] { pin_shape(whole, "x", {3}); }) == "the input 'x' is [5, 3], and cannot be [3]");
}

TEST_CASE_METHOD(chain, "bounds narrow each other, and a pin must lie within them") {
  bound_size(whole, "M", {.least = 1});
  bound_size(whole, "M", {.most = 8});
  infer_shapes(whole);
  CHECK(bounds_of(whole.main().results().front().operand(0).shape()[1]) == size_range{4, 11});
  CHECK(error_of([&] { pin_size(whole, "M", 9); }) == "the size 'M' is 1..8, and cannot be 9");
  CHECK(error_of([&] { pin_shape(whole, "z", {2, 0}); }) == "the size 'M' is 1..8, and cannot be 0");
  CHECK(error_of([&] { bound_size(whole, "N", {5, 4}); }) == "the size 'N' cannot be 5..4");
  bound_size(whole, "M", {.least = 8});
  CHECK(output_shape() == "[N, 11]");
}

TEST_CASE_METHOD(chain, "cutting keeps what lies between the named tensors") {
  CHECK(error_of([&] { cut(whole, names{"a"}, names{"nowhere"}); }) ==
        "the model has no tensor named 'nowhere'");
  cut(whole, names{"a"}, names{"c", "b"});
  CHECK(operations(whole) == "Exp Abs");
  CHECK_THAT(print(whole), mentions("(float[N,3] a) => (float[N,3] c, float[N,3] b)"));
}

}  // namespace
}  // namespace regraft::test
