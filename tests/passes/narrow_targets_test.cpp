// Other opsets, lower ranks and partitions, under the interpreter.
#include "regraft/debug/difference.hpp"
#include "regraft/debug/interpreter.hpp"
#include "regraft/rewrite/partition.hpp"
#include "regraft/rewrite/target.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test::narrow_targets {
namespace {

target_builder any_onnx() { return target_builder::from("onnx"); }

/// The written graph must give the same numbers, on an empty batch too.
void check_same(const graph& before, const graph& after) {
  const graph written = parse(message(R"(<ir_version: 10, opset_import: ["regions": 1, "": )",
                                      after.main().opset(), "]>", print(after)));
  for (const std::int64_t size : {2, 0}) {
    const tensors inputs = make_inputs(before, {.seed = 1, .sizes = {{"N", size}, {"M", 3}}});
    const tensor expected = interpreter().run(before.main(), inputs).at(0);
    REQUIRE((expected || size == 0));
    if (!expected) continue;
    const tensor found = interpreter().run(written.main(), inputs).at(0);
    REQUIRE(found);
    CHECK(difference(expected, found, 1e-5).value_or("").empty());
  }
}

std::string fitted(std::string_view text, int opset, const any_target& target) {
  INFO(text);
  graph whole = parse(text, opset);
  std::string failure = error_of([&] { require_legal(run_onnx_pipeline(whole, {.target = target})); });
  if (failure != "no error") return failure;
  check_same(parse(text, opset), whole);
  return operations(whole);
}

std::string converted(std::string_view nodes, int from, int to, std::string_view type = "float") {
  return fitted(message("g (", type,
                        "[N,2,3,4] x) => (y) <int64[1] one = {1}, int64[1] last = {-1}, float six = {6},"
                        "float[4] scales = {1, 1, 2, 2}, int64[8] pads = {0,0,1,0,0,0,0,2}> {",
                        nodes, "}"),
                from, any_onnx().use_opset(to));
}

TEST_CASE("attributes and inputs change places between opsets") {
  CHECK(converted("y = ReduceMean(x, last)", 18, 7) == "ReduceMean");
  CHECK(converted("y = ReduceSum<axes=[1], keepdims=0>(x)", 7, 21) == "ReduceSum");
  CHECK(converted("y = Clip(x, , six)", 13, 9) == "Clip");
  CHECK(converted("y = Clip<min=-0.5>(x)", 9, 13) == "Clip");
  CHECK(converted("y = Pad(x, pads, six)", 19, 9) == "Pad");
  CHECK(converted("y = Pad<pads=[0,0,1,0,0,0,0,2], value=6.0>(x)", 9, 19) == "Pad");
  CHECK(converted("y = Slice(x, one, last, last)", 13, 9) == "Slice");
  CHECK(converted("a, y = Split<axis=2, num_outputs=2>(x)", 18, 11) == "Split");
  CHECK(converted("a, y = Split<axis=3>(x)", 11, 18) == "Split");
  CHECK(converted("y, k = TopK(x, one)", 11, 9) == "TopK");
}

TEST_CASE("an op whose meaning changed keeps the one that it had") {
  CHECK(converted("y = Softmax(x)", 13, 7) == "Softmax");
  CHECK(converted("y = Softmax<axis=1>(x)", 13, 11) == "Transpose Softmax Transpose");
  CHECK_THAT(converted("y = Softmax(x)", 11, 14), mentions("Softmax Reshape"));
  CHECK(converted("y = Upsample(x, scales)", 9, 19) == "Resize");
  CHECK(converted(
            R"(y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(x, , scales))",
            19, 7) == "Upsample");
  CHECK_THAT(converted("y = Resize(x, , scales)", 19, 10),
             mentions("at opset 10 its coordinates are asymmetric"));
  CHECK(converted("y = MaxPool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x)", 22, 9) == "MaxPool");
}

TEST_CASE("elements that an older opset lacks are widened") {
  CHECK(converted("y = Mul(x, x)", 14, 13, "uint8") == "Cast Mul Cast");
}

TEST_CASE("a newer opset lets the simplifier fuse") {
  CHECK(converted("m = ReduceMean<axes=[-1]>(x)  d = Sub(x, m)  q = Mul(d, d)  v = ReduceMean<axes=[-1]>(q)"
                  "e = Add(v, six)  s = Sqrt(e)  y = Div(d, s)",
                  13, 17) == "LayerNormalization");
}

TEST_CASE("ops on too many axes work on merged ones") {
  const std::string nodes = GENERATE(
      as<std::string>(), "t = Transpose<perm=[0,1,3,2,4,5]>(h)", "t = Transpose<perm=[5,3,1,4,0,2]>(h)",
      "m = ReduceMax<axes=[1,3]>(h)  t = Sub(h, m)", "t = Softmax<axis=2>(h)", "t = MatMul(h, h)",
      "c = Concat<axis=3>(h, h)  a, b = Split<axis=2>(c)  t = Mul(a, b)", "t = Gather<axis=4>(h, flip)",
      "t = Slice(h, from, to, flip)", "t = Tile(h, times)", "t = Pad(h, pads)",
      "u = Unsqueeze(h, one)  t = Expand(u, wide)");
  const std::size_t most = GENERATE(3U, 4U);
  const std::string text = message(
      "g (float[N,M,16] x) => (y) <int64[6] parts = {0,0,2,2,2,2}, int64[1] flat = {-1}, int64[2] flip = {1, "
      "0},"
      "int64[2] from = {1, 0}, int64[2] to = {9, 1}, int64[6] times = {1,2,1,1,3,1}, int64[1] one = {1},"
      "int64[7] wide = {1,3,1,1,1,1,1}, int64[12] pads = {0,1,0,0,2,0,0,0,1,0,0,0}> {"
      "h = Reshape(x, parts) ",
      nodes, " y = Reshape(t, flat) }");
  INFO(text << " at rank " << most);
  graph whole = parse(text);
  require_legal(run_onnx_pipeline(whole, {.target = any_onnx().limit_rank(most)}));
  for_each_node(whole, [&](node member) {
    CHECK((member.output_count() == 0 || member.out().shape().rank() <= most));
  });
  check_same(parse(text), whole);
}

TEST_CASE("an op that needs all its axes is named") {
  CHECK_THAT(
      fitted(
          R"(g (float[1,8] x, float[1,1,1,1,1] w) => (y) <int64[5] cube = {1,1,2,2,2}, int64[1] flat = {8}> {
                         h = Reshape(x, cube)  c = Conv(h, w)  y = Reshape(c, flat) })",
          17, any_onnx().limit_rank(4)),
      mentions("it is connected with Conv 'c', which needs its axes"));
}

TEST_CASE("a partition has no more regions than some path passes through") {
  // The second Sin follows the first at once, so both branches can end in one region.
  const std::string text =
      "g (float[N] x) => (y) { a = Neg(x)  s = Sin(a)  t = Sin(s)  b = Abs(s)  c = Exp(t)  y = Add(b, c) }";
  graph whole = parse(text);
  const report done = run_onnx_pipeline(whole, {.target = any_onnx().forbid(std::array{std::string("Sin")})});
  const std::vector<region> regions = partition(whole, done);
  CHECK(operations(whole) == "region_1 Sin Sin region_2");
  REQUIRE(regions.size() == 2);
  CHECK(regions[1].size == 3);
  CHECK(regions[1].waits_for.size() == 2);
  check_same(parse(text), whole);
}

}  // namespace
}  // namespace regraft::test::narrow_targets
