#include <random>

#include "regraft/core/axis_map.hpp"
#include "regraft/debug/verifier.hpp"
#include "regraft/passes/helpers/minimum_cut.hpp"
#include "regraft/rewrite/target.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"
#include "support/simplify.hpp"

namespace regraft::test::layouts {
namespace {

/// The nodes turn `a`, which is channels-first, into `b`. The input and the output are channels-last.
std::string between_transposes(std::string_view nodes, simplify_options options = {}) {
  return simplify(
      "choose_layouts",
      message("g (float[N,4,6,3] x, float[N,4,6,3] z, float[6] row, float[3,1,1] w) => (y) "
              "<int64[1] one = {1}, int64[1] two = {2}, int32[2] zeros = {0, 0}, int32[2] ends = {9, 2},"
              "int64[8] pads = {0,0,1,2,0,1,0,3}, int64[4] times = {1,2,1,3}, float[4] scales = {1,1,2,3},"
              "float[3] steps = {0.5, 0.25, 1}, int8[3] offsets = {0, 1, 2}, int64[4] flat = {0,3,12,2}> {"
              "a = Transpose<perm=[0,3,1,2]>(x)  ",
              nodes, "  y = Transpose<perm=[0,2,3,1]>(b) }"),
      options);
}

TEST_CASE("minimum_cut finds the cheapest answers, and of those the fewest yes") {
  using helpers::minimum_cut;
  constexpr std::size_t count = 8;
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    minimum_cut cut;
    while (cut.add_choice() + 1 < count) {
    }
    std::vector<std::array<std::size_t, 3>> charges(14);
    for (auto& [first, second, cost] : charges) {
      first = random() % count, second = random() % count, cost = random() % 4;
      cut.charge(first, second, static_cast<std::int64_t>(cost));
    }
    const auto price = [&](unsigned answers) {
      std::size_t total = 0;
      for (const auto& [first, second, cost] : charges)
        total += cost * (answers >> first & ~answers >> second & 1U);
      return std::pair(total, std::popcount(answers));
    };
    unsigned best = 1;
    for (unsigned answers = 1; answers < 1U << count; answers += 4)
      best = std::min(best, answers, [&](unsigned a, unsigned b) { return price(a) < price(b); });
    const std::vector<bool> found = cut.solve();
    for (std::size_t choice = 0; choice < count; ++choice)
      REQUIRE(found[choice] == ((best >> choice & 1U) != 0));
  }
}

TEST_CASE("choose_layouts takes each kind of op into the other layout") {
  CHECK(between_transposes("c = Transpose<perm=[0,3,1,2]>(z)  s = Add(a, c)  b = Mul(s, w)") == "Add Mul");
  CHECK(between_transposes("b = Add(a, row)") == "Unsqueeze Add");
  CHECK(between_transposes("p, q = Split<axis=-1>(a)  b = Concat<axis=1>(q, p)") == "Split Concat");
  CHECK(between_transposes("s = Slice(a, zeros, ends)  p = Pad(s, pads)  b = Tile(p, times)") ==
        "Slice Pad Tile");
  CHECK(between_transposes("b = Gather<axis=2>(a, zeros)") == "Gather");
  CHECK(between_transposes("m = ReduceSum(a, one)  s = Sub(a, m)  b = Softmax<axis=1>(s)") ==
        "ReduceSum Sub Softmax");
  CHECK(between_transposes("b = Resize<mode=\"linear\">(a, , scales)") == "Resize");
  CHECK(
      between_transposes("q = QuantizeLinear(a, steps, offsets)  b = DequantizeLinear(q, steps, offsets)") ==
      "QuantizeLinear DequantizeLinear");
  CHECK(between_transposes("b = Reshape(a, flat)") == "Reshape");
}

TEST_CASE("choose_layouts leaves what cannot work in the other layout") {
  CHECK(between_transposes("b = Softmax<axis=2>(a)", {.opset = 11}) == "Transpose Softmax Transpose");
  CHECK(between_transposes("b = Resize<mode=\"cubic\">(a, , scales)") == "Transpose Resize Transpose");
  CHECK(between_transposes("b = LayerNormalization(a, row)") == "Transpose LayerNormalization Transpose");
  CHECK(between_transposes("b = Sigmoid(a)", {.exact = true}) == "Transpose Sigmoid Transpose");
  CHECK(between_transposes("b = Relu(a)", {.exact = true}) == "Relu");
}

TEST_CASE("choose_layouts moves a Transpose to where the fewest elements are, and no further") {
  const auto after = [](std::string_view nodes) {
    return simplify("choose_layouts",
                    message("g (float[N,4,6,3] x) => (y) <int64[4] times = {1,2,1,3},"
                            "int64[1] one = {1}, int64[1] three = {3}, int64[1] six = {6}> {",
                            nodes, "}"));
  };
  CHECK(after("a = Transpose(x)  s = Slice(a, one, three, one)  y = Relu(s)") == "Slice Transpose Relu");
  CHECK(after("r = Relu(x)  t = Tile(r, times)  y = Transpose(t)") == "Relu Transpose Tile");
  CHECK(after("a = Transpose(x)  r = Relu(a)  y = Tile(r, times)") == "Transpose Relu Tile");
  // Two for one must halve the elements.
  CHECK(after("a = Transpose(x)  p = Slice(a, one, three, one)  q = Slice(a, three, six, one)  y = "
              "Einsum<equation=\"aicd,ajcd->ijcd\">(p, q)") == "Transpose Slice Slice Einsum");
  // Whether this Pad grows or shrinks the value is not known.
  CHECK(simplify("choose_layouts",
                 "g (float[300,300] x, int64[4] p) => (y) { t = Transpose(x)  y = Pad(t, p) }",
                 {.compare = false}) == "Transpose Pad");
  // One Transpose serves all its readers.
  CHECK(after("a = Transpose(x)  r = Relu(a)  n = Neg(a)  y = Concat<axis=0>(r, n)") ==
        "Transpose Relu Neg Concat");
}

TEST_CASE("choose_layouts finds three layouts by repeated cuts, and works in bodies") {
  CHECK(simplify("choose_layouts", R"(
      g (float[2,3,4] x, float[3,4,2] z) => (y) {
        a = Transpose<perm=[0,2,1]>(x)  c = Transpose<perm=[2,1,0]>(z)  r = Relu(a)  n = Neg(c)  s = Add(r, n)
        y = Transpose<perm=[0,2,1]>(s) })") == "Relu Transpose Neg Add");
  CHECK(simplify("choose_layouts", R"(
      g (float[2,3,4] x, bool c) => (y) {
        y = If(c) <then_branch = t () => (p) { a = Transpose(x)  b = Softmax(a)  p = Transpose(b) },
                   else_branch = e () => (q) { q = Neg(x) }> })") == "If{Softmax}{Neg}");
}

TEST_CASE("a target's channels-last ops pull the nodes between them into that layout") {
  graph whole = parse(R"(
      g (float[N,3,8,8] x) => (y) <float[3,1,1] k = {1, 2, 3}> {
        a = MaxPool<kernel_shape=[2,2]>(x)  r = Relu(a)  m = Mul(r, k)  s = Concat<axis=1>(m, a)
        y = MaxPool<kernel_shape=[2,2]>(s) })");
  verifier numbers;
  run_onnx_pipeline(whole,
                    {.target = target_builder::from("onnx").compute_channels_last(op<onnx_ops::max_pool>),
                     .observers = {&numbers}});
  CHECK(operations(whole) == "MaxPool Transpose Relu Mul Concat Transpose MaxPool");
  CHECK(last_op(whole).operand(0).producer().operand(0).producer()[onnx_ops::concat::axis] == 3);
  CHECK(numbers.unchecked().empty());
}

struct flip : op_tag<"mine", "Flip", 1> {
  static constexpr trait traits = trait::pure;
  static constexpr attribute_key<flip, std::int64_t> axis{"axis", 0};
};

TEST_CASE("a user's op joins through its axis map") {
  dialect ops = stock_dialect();
  ops.infer<flip>([](inference& op) { op.output() = op.input(0).type(); });
  const auto flipped = [&] {
    graph whole = parse(R"(<ir_version: 10, opset_import: ["": 17, "mine": 1]>
        g (float[2,3,4] x) => (y) { a = Transpose(x)  b = mine.Flip<axis=-1>(a)  y = Transpose(b) })",
                        ops);
    run_onnx_pipeline(whole, {});
    return last_op(whole).is<flip>() ? message(last_op(whole)[flip::axis]) : operations(whole);
  };
  CHECK(flipped() == "Transpose Flip Transpose");
  ops.map_axes<flip>([](node subject) {
    std::optional<axis_map> map = axis_map::shared(subject);
    return map && map->name_axis("axis", subject[flip::axis]) ? map : std::nullopt;
  });
  CHECK(flipped() == "0");
}

}  // namespace
}  // namespace regraft::test::layouts
