// The verifier checks each rewrite here. What the runtime makes of them is left to the scripts in
// tests/checks.
#include <array>
#include <string>

#include "regraft/debug/verifier.hpp"
#include "regraft/passes/targets_pipeline.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

const any_pipeline& back_passes() {
  static const any_pipeline passes = erased_decompositions().with(targets_pipeline{});
  return passes;
}

report lower(graph& whole, run_options options = {.target = "openvino"}) {
  verifier checking;
  options.observers.push_back(&checking);
  return back_passes().run(whole, options);
}

graph lowered(std::string_view text, int opset = 17) {
  graph whole = parse(text, opset);
  lower(whole);
  return whole;
}

/// With its If or Loop as the last op.
graph lowered_without_slices(std::string_view text) {
  graph whole = parse(text);
  lower(whole, {.target = "openvino", .disable = {"hold_body_outputs"}});
  return whole;
}

ints list_at(node subject, std::size_t input) {
  return to_vector<std::int64_t>(subject.operand(input).value());
}

std::string reason_left(std::string_view text) {
  graph whole = parse(text);
  return error_of([&] { require_legal(lower(whole)); });
}

TEST_CASE("a Pad has one shape with its pads as an attribute, as an input and in OpenVINO's form") {
  const auto [opset, rest] = GENERATE(table<int, const char*>({
      {10, "{ y = Pad<pads=[0,0,1,2,0,0,3,4]>(x) }"},
      {13, "<int64[8] p = {0,0,1,2,0,0,3,4}> { y = Pad(x, p) }"},
      {18, "<int64[4] p = {2,1,4,3}, int64[2] a = {-1,2}> { y = Pad(x, p, , a) }"},
  }));
  graph whole = parse(message("g (float[1,3,100,200] x) => (float[] y) ", rest), opset);
  CHECK(to_string(last_op(whole).out().shape()) == "[1, 3, 104, 206]");
  CHECK(lower(whole).rewrites("pad_normalize") == 1);
  CHECK(list_at(last_op(whole), 1) == ints{0, 0, 1, 2});
  CHECK(list_at(last_op(whole), 2) == ints{0, 0, 3, 4});
  CHECK(to_string(last_op(whole).out().shape()) == "[1, 3, 104, 206]");
}

TEST_CASE("a Pad with both forms of pads, or neither, is an error") {
  const auto [opset, rest] = GENERATE(table<int, const char*>({
      {10, "<int64[2] p = {1, 1}> { [it] y = Pad<pads=[2,2]>(x, p) }"},
      {13, "<int64[2] p = {1, 1}> { [it] y = Pad<pads=[2,2]>(x, p) }"},
      {10, "{ [it] y = Pad(x) }"},
      {13, "{ [it] y = Pad(x) }"},
  }));
  const std::string text = message("g (float[3] x) => (float[] y) ", rest);
  const int version = opset;
  CHECK_THAT(error_of([&] { lowered(text, version); }), mentions("Pad 'it'") && mentions("pads"));
}

TEST_CASE("pad_normalize passes the value in constant mode alone, and keeps the name") {
  const auto padded = [](const char* mode) {
    return lowered(
        message("g (float[7,7,7] x) => (float[] y) { [it] y = Pad<pads=[1,3,5,2,4,6], value=0.75, mode=\"",
                mode, "\">(x) }"),
        10);
  };
  const graph constant = padded("constant");
  CHECK(last_op(constant).is<openvino_ops::pad>());
  CHECK(last_op(constant).name() == "it");
  CHECK(list_at(last_op(constant), 1) == ints{1, 3, 5});
  CHECK(list_at(last_op(constant), 2) == ints{2, 4, 6});
  CHECK(last_op(constant).operand(3).value() == make_scalar(0.75F));
  const graph reflecting = padded("reflect");
  CHECK(last_op(reflecting)[openvino_ops::pad::pad_mode] == "reflect");
  CHECK(last_op(reflecting).input_count() == 3);
  CHECK(operations(padded("wrap")) == "Gather-8 Gather-8 Gather-8");
}

TEST_CASE("pad_normalize makes the value a scalar of the data's type") {
  const graph whole =
      lowered("g (int32[2] x) => (int32[] y) <int64[2] p = {1, 1}, int32[1] v = {7}> { y = Pad(x, p, v) }");
  CHECK(last_op(whole).operand(3).value() == make_scalar(std::int32_t{7}));
  const graph halves = lowered("g (float16[2] x) => (float16[] y) { y = Pad<pads=[1,1], value=7.0>(x) }", 10);
  CHECK(last_op(halves).operand(3).value() == make_scalar(element_type::f16, 7));
}

TEST_CASE("pad_normalize crops, and pads an empty axis") {
  const auto padded_shape = [](const char* sizes, const char* pads) {
    const graph whole = lowered(message("g (float[", sizes, "] x) => (float[] y) <int64[4] p = {", pads,
                                        "}> { [it] y = Pad(x, p) }"));
    return message(operations(whole), " ", last_op(whole).out().shape());
  };
  CHECK(padded_shape("2,5", "0,-1,0,-2") == "Pad-12 [2, 2]");
  CHECK(padded_shape("0,3", "1,0,1,0") == "Pad-12 [2, 3]");
  CHECK_THAT(error_of([&] { padded_shape("2,5", "0,-4,0,-3"); }), mentions("Pad 'it'"));
}

TEST_CASE("pad_normalize grows before it crops where the pads are known only at run time") {
  const graph whole = lowered("g (float[3] x, int64[2] p) => (float[] y) { y = Pad(x, p) }");
  const node cropping = last_op(whole);
  REQUIRE(cropping.is<openvino_ops::pad>());
  CHECK(cropping.operand(1).producer().is<openvino_ops::minimum>());
  CHECK(cropping.operand(0).producer().operand(1).producer().is<openvino_ops::maximum>());
}

TEST_CASE("the passes for OpenVINO change nothing a second time, and nothing for ONNX") {
  graph whole = parse("g (float[3] x) => (float[] y) <int64[2] p = {1, 2}> { r = Relu(x)  y = Pad(r, p) }");
  CHECK(lower(whole, {.target = "onnx"}).rewrites() == 0);
  CHECK(lower(whole).rewrites() == 2);
  CHECK(lower(whole).rewrites() == 0);
  CHECK(operations(whole) == "ReLU Pad-12");
}

TEST_CASE("a convolution gets an axis for its groups, and its bias as an Add") {
  const graph whole = lowered(R"(g (float[N,2,5,6] x) => (float[] y)
      <float[2,1,1,2] w = {1, 2, 3, 4}, float[2] b = {3, 4}> { y = Conv<group=2, pads=[0,1,1,2]>(x, w, b) })");
  CHECK(operations(whole) == "GroupConvolution Add");
  CHECK(last_op(whole).operand(1).value().extents() == ints{1, 2, 1, 1});
  const node convolution = last_op(whole).operand(0).producer();
  CHECK(convolution.operand(1).value().extents() == ints{2, 1, 1, 1, 2});
  CHECK(convolution[openvino_ops::convolution::pads_begin] == ints{0, 1});
  CHECK(convolution[openvino_ops::convolution::pads_end] == ints{1, 2});
}

TEST_CASE("a pool that rounds up becomes one that rounds down") {
  const graph maximum = lowered(
      "g (uint8[1,1,5,4] x) => (uint8[] y) { y = MaxPool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x) "
      "}");
  CHECK(last_op(maximum)[openvino_ops::max_pool::rounding_type] == "floor");
  CHECK(last_op(maximum)[openvino_ops::convolution::pads_end] == ints{1, 0});
  // The pads count in the divisor, and the overhang does not.
  const graph average = lowered(R"(g (float[1,1,4] x) => (float[] y) {
      y = AveragePool<kernel_shape=[3], strides=[2], pads=[1,1], ceil_mode=1, count_include_pad=1>(x) })");
  CHECK(operations(average) == "Pad-12 AvgPool");
  CHECK(last_op(average)[openvino_ops::avg_pool::exclude_pad] == 1);
  CHECK(last_op(average)[openvino_ops::convolution::pads_end] == ints{1});
}

TEST_CASE("a Gather of channels counts its axis from the back") {
  const graph whole =
      lowered("g (float[1,3,2,2] x) => (float[] y) <int64[3] i = {1, 2, 0}> { y = Gather<axis=1>(x, i) }");
  CHECK(list_at(last_op(whole), 2) == ints{-3});
}

TEST_CASE("a Reshape says whether 0 copies") {
  const int allowzero = GENERATE(0, 1);
  const graph whole = lowered(message(
      "g (float[N,M] x, int64[2] s) => (float[] y) { y = Reshape<allowzero=", allowzero, ">(x, s) }"));
  CHECK(last_op(whole)[openvino_ops::reshape::special_zero] == 1 - allowzero);
}

TEST_CASE("each output has a layer of its own") {
  graph whole = parse("g (float[2] x) => (float[] y) { y = Relu(x) }");
  whole.main().add_result("again", last_op(whole).out());
  whole.main().add_result("echo", whole.main().parameters().front().out());
  CHECK(lower(whole).rewrites("separate_outputs") == 2);
  CHECK(operations(whole) == "ReLU Convert Convert");
  CHECK(last_op(whole).is<openvino_ops::relu>());
}

TEST_CASE("an input with a default becomes that constant") {
  const graph whole = lowered("g (float[1] x, float[1] gain = {2}) => (float[] y) { y = Mul(x, gain) }");
  CHECK(whole.main().parameters().size() == 1);
  CHECK(last_op(whole).operand(1).value() == make_tensor(floats{2}));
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

TEST_CASE("an LRN's bias is a whole number") {
  const auto with_bias = [](const char* bias) {
    return lowered(
        message("g (float[1,4,2,2] x) => (y) { y = LRN<size=3, alpha=1.0, beta=0.5, bias=", bias, ">(x) }"));
  };
  CHECK(last_op(with_bias("2.0"))[openvino_ops::lrn::bias] == 2);
  const graph whole = with_bias("0.25");
  REQUIRE(operations(whole) == "LRN Multiply");
  CHECK(last_op(whole).operand(1).value() == make_scalar(2.0F));
  CHECK(last_op(whole).operand(0).producer()[openvino_ops::lrn::bias] == 1);
  CHECK(last_op(whole).operand(0).producer()[openvino_ops::lrn::alpha] == 4);
}

TEST_CASE("a TopK whose count may be 0 takes one and cuts it off") {
  CHECK(operations(lowered("g (float[4] x) => (y) <int64[1] k = {2}> { y, i = TopK(x, k) }"))
            .starts_with("TopK"));
  const graph whole = lowered("g (float[4] x, int64[1] k) => (y) { y, i = TopK(x, k) }");
  REQUIRE(last_op(whole).is<openvino_ops::slice>());
  CHECK(last_op(whole).operand(0).producer().operand(1).producer().is<openvino_ops::maximum>());
}

TEST_CASE("an If's condition of several axes becomes a scalar") {
  const graph whole = lowered_without_slices(R"(g (bool[1,1] c, float[3] x) => (y) {
      y = If(c) <then_branch = a () => (p) { p = Neg(x) }, else_branch = b () => (q) { q = Abs(x) }> })");
  CHECK(last_op(whole).operand(0).shape().has_rank(0));
}

TEST_CASE("windows over four axes, and weights of a dynamic shape, are refused") {
  const auto [text, reason] = GENERATE(table<const char*, const char*>(
      {{"g (float[1,1,3,3,3,3] x, float[1,1,2,2,2,2] w) => (y) { y = Conv(x, w) }", "three axes"},
       {"g (float[1,1,3,3,3,3] x) => (y) { y = MaxPool<kernel_shape=[2,2,2,2]>(x) }", "three axes"},
       {"g (float[1,C,3] x, float[2,C,1] w) => (y) { y = Conv(x, w) }", "not static"}}));
  CHECK_THAT(reason_left(text), mentions(reason));
}

TEST_CASE("a guard against an empty axis is left out where the sizes make it needless") {
  const auto product = [](const char* a, const char* b) {
    return operations(lowered(message("g (float[", a, "] a, float[", b, "] b) => (y) { y = MatMul(a, b) }")));
  };
  CHECK_THAT(product("N,K", "K,3"), mentions("Select"));
  CHECK(product("N,K", "4,3") == "MatMul");
  CHECK(product("K,K", "K,3") == "MatMul");
  const auto pool = [](const char* batch) {
    return operations(
        lowered(message("g (float[", batch, ",1,W] x) => (y) { y = AveragePool<kernel_shape=[2]>(x) }")));
  };
  CHECK_THAT(pool("N"), mentions("Concat") && mentions("Slice-8"));
  CHECK(pool("2") == "AvgPool");
}

TEST_CASE("a Resize stays one layer where the runtime computes it rightly") {
  const auto [sizes, scale, native] =
      GENERATE(table<const char*, const char*, bool>({{"H", "2", true},
                                                      {"H", "0.5", true},
                                                      {"H", "1.5", false},
                                                      {"6", "1.5", true},
                                                      {"6", "1.1", false},
                                                      {"6", "0.333333", false}}));
  const graph whole = lowered(message("g (float[1,1,", sizes, "] x) => (y) <float[3] s = {1, 1, ", scale,
                                      R"(}> { y = Resize<mode="linear">(x, "", s) })"));
  CHECK((operations(whole) == "Interpolate-11") == native);
}

TEST_CASE("quantized weights are fenced only where their scales vary inside a block of the sum") {
  const auto [scales, settings, fences] =
      GENERATE(table<ints, const char*, std::size_t>({{{64}, "axis=1", 0},
                                                      {{64}, "axis=0", 1},
                                                      {{2, 64}, "axis=0, block_size=32", 0},
                                                      {{64, 2}, "axis=1, block_size=32", 1}}));
  graph whole = parse(message("g (float[N,64] x, int8[64,64] w, float", scales,
                              " s) => (y) { d = DequantizeLinear<", settings, ">(w, s)  y = MatMul(x, d) }"),
                      21);
  const tensors drawn = make_inputs(whole, {});
  for (const std::size_t index : {2U, 1U}) {
    const node input = whole.main().parameters()[index];
    input.out().get_connection().set_source(whole.main().add_constant(drawn[index]));
    input.erase();
  }
  CHECK(lower(whole).rewrites("fence_wrong_fusions") == fences);
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("a quotient is corrected only if it is rounded, and its reciprocal may be inexact") {
  const auto [divisor, reader, corrected] = GENERATE(table<const char*, const char*, std::size_t>(
      {{"41", "Floor", 1}, {"41", "Cast<to=6>", 1}, {"41", "Sin", 0}, {"0.25", "Floor", 0}}));
  graph whole = parse(
      message("g (float[N] x) => (y) <float d = {", divisor, "}> { q = Div(x, d)  y = ", reader, "(q) }"));
  CHECK(lower(whole).rewrites("correct_quotients") == corrected);
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("a quantizer to bytes is a FakeQuantize, unless the run is exact") {
  const auto [grid, exact, fakes] = GENERATE(table<const char*, bool, bool>({
      {"float s = {0.1}, uint8 z = {3}", false, true},
      {"float s = {0.37}, int8 z = {-128}", false, true},
      {"float[2] s = {0.1, 0.37}, int8[2] z = {-128, 5}", false, false},
      {"float s = {0.1}, uint8 z = {3}", true, false},
      {"float s = {-0.1}, uint8 z = {3}", false, false},
      {"float s = {0.1}, uint16 z = {3}", false, false},
  }));
  graph whole =
      parse(message("g (float[N,2,999] x) => (y) <", grid, "> { y = QuantizeLinear(x, s, z) }"), 21);
  CHECK(lower(whole, {.target = "openvino", .exact = exact}).leftovers.empty());
  CHECK((operations(whole) == "FakeQuantize Convert") == fakes);
}

TEST_CASE("a dequantized value is fenced from the layers that would go wrong on its bytes") {
  const auto [nodes, fences] = GENERATE(table<const char*, std::size_t>({
      {"t = Transpose(d)  y = Relu(t)", 0},
      {"t = Transpose(d)  y = Clip(t, s, one)", 1},
      {"p = MatMul(d, w)  b = Add(p, columns)  y = Clip(b, s, one)", 0},
      {"p = MatMul(d, w)  y = Mul(p, rows)", 1},
  }));
  graph whole = parse(message(R"(g (float[N,2,2] x, float[2,2] w) => (y)
      <float s = {0.37}, float one = {1}, uint8 z = {3}, float[2] columns = {2, 3}, float[2,1] rows = {2, 3}> {
      q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z) )",
                              nodes, " }"));
  CHECK(lower(whole).rewrites("confine_integer_kernels") == fences);
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("a product of bytes is split or fenced where a kernel could saturate it") {
  const auto [weights, last_ops] = GENERATE(table<const char*, const char*>({
      {"int8[2,1] w = {64, -64}, int8 wz = {0}", "Convert-1 Multiply MatMul"},
      {"uint8[2,1] w = {36, 164}, uint8 wz = {100}", "Convert-1 Multiply MatMul"},
      {"int8[2,1] w = {65, -128}, int8 wz = {0}", "MatMul Convert-1 Multiply MatMul Add"},
      {"uint8[2,1] w = {0, 255}, uint8 wz = {128}", "MatMul Convert-1 Multiply MatMul Add"},
      {"uint8[2,1] w = {0, 255}, uint8 wz = {100}", "Subtract Multiply Maximum MatMul"},
  }));
  graph whole = lowered(message("g (float[N,2] x) => (y) <", weights, R"(, float s = {0.37}, uint8 z = {3}> {
      q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  v = DequantizeLinear(w, s, wz)
      y = MatMul(d, v) })"));
  INFO(operations(whole));
  CHECK(operations(whole).ends_with(last_ops));
  CHECK(lower(whole).rewrites() == 0);
}

TEST_CASE("weights of 16 bits that are lowered behind their Cast are not folded any more") {
  graph whole =
      parse("g (float[2] x) => (y) <float16[2] w = {15360, 16384}> { c = Cast<to=1>(w)  y = Mul(x, c) }");
  lower(whole, {.target = "openvino", .disable = {"fold_constants"}});
  lower(whole);
  CHECK(operations(whole) == "Convert-1 Multiply");
}

TEST_CASE("an Einsum states its output") {
  const auto [given, stated] = GENERATE(table<std::string, std::string>(
      {{"i i j", "iij->j"}, {"...ii", "...ii->..."}, {"baZ", "baZ->Zab"}, {"ijk -> k", "ijk->k"}}));
  const graph whole = lowered("g (float[2,2,2] x) => (y) { y = Einsum<equation=\"" + given + "\">(x) }");
  CHECK(last_op(whole)[openvino_ops::einsum::equation] == stated);
}

TEST_CASE("an op that OpenVINO would compute otherwise is decomposed, or else stays with the reason") {
  const graph even = lowered("g (float[1,4,2,2] x) => (float[] y) { y = LRN<size=2>(x) }");
  CHECK_THAT(operations(even), mentions("Power") && !mentions("LRN"));
  CHECK_THAT(reason_left(R"(g (float[1,1,N] x) => (y, i) {
      y, i = MaxPool<kernel_shape=[2], strides=[2], auto_pad="SAME_LOWER">(x) })"),
             mentions("SAME_LOWER"));
  CHECK_THAT(reason_left("g (float[] x) => (float[] y) { y = Relu(x) }"), mentions("known rank"));
}

TEST_CASE("a SAME ConvTranspose with an output_padding gives its size times the stride") {
  const graph whole = lowered(R"(g (float[1,2,4] x, float[2,1,3] w) => (y) {
      y = ConvTranspose<auto_pad="SAME_UPPER", strides=[2], output_padding=[1]>(x, w) })");
  CHECK(to_string(last_op(whole).out().shape()) == "[1, 1, 8]");
}

TEST_CASE("the runtime's own ops stand for a hard swish and for a shuffle, and for nothing near them") {
  const auto gated = [](const char* slope) {
    return operations(lowered(
        message("g (float[4] x) => (y) { s = HardSigmoid<alpha=", slope, ", beta=0.5>(x)  y = Mul(s, x) }"),
        11));
  };
  CHECK(gated("0.16666667") == "HSwish-4");
  CHECK_THAT(gated("0.2"), !mentions("HSwish"));
  const auto gathered = [](const char* indices) {
    return operations(lowered(
        message("g (float[N,6,2] x) => (y) <int64[6] i = {", indices, "}> { y = Gather<axis=1>(x, i) }")));
  };
  CHECK(gathered("0, 3, 1, 4, 2, 5") == "ShuffleChannels-3");
  CHECK(gathered("0, 2, 4, 1, 3, 5") == "ShuffleChannels-3");
  CHECK(gathered("0, 3, 1, 4, 5, 2") == "Gather-8");
}

TEST_CASE("OpenVINO's ops have shapes and values, so that each of their lowerings is verified") {
  const std::string nodes = GENERATE(
      as<std::string>{},
      "a = Elu<alpha=0.5>(x)  b = Gelu<approximate=\"tanh\">(a)  c = LeakyRelu(b)  y = LogSoftmax<axis=1>(c)",
      "a = Cast<to=3>(x)  b = Mul(a, a)  c = Cast<to=9>(b)  y = Where(c, x, x)",
      "a = Conv<group=2, pads=[1,0,1,2]>(x, w)  y = ConvTranspose<group=2, strides=[2,1]>(a, w)",
      "a, y = MaxPool<kernel_shape=[2,2], dilations=[1,2]>(x)",
      "y = AveragePool<kernel_shape=[3,2], strides=[2,2], pads=[1,0,1,0], ceil_mode=1>(x)",
      "a = LayerNormalization<axis=3>(x, v)  b = LRN<size=3>(a)  y = GroupNormalization<num_groups=2>(b, v, "
      "v)",
      "a = Abs(v)  y = BatchNormalization(x, v, v, v, a)",
      "a = SpaceToDepth<blocksize=2>(x)  y = DepthToSpace<blocksize=2, mode=\"CRD\">(a)",
      "a, b, y = Split<axis=2, num_outputs=3>(s)",
      "i = ArgMax<axis=1>(x)  a = GatherElements<axis=1>(x, i)  y = ScatterElements<axis=1, "
      "reduction=\"add\">(x, i, a)",
      "a = ReduceL2(x, one)  b = CumSum<reverse=1>(a, zero)  y = Einsum<equation=\"...ij,j\">(b, v)",
      "y = Resize<mode=\"linear\">(x, \"\", twice)", "a = Flatten<axis=3>(x)  y = Gemm<transA=1>(a, a, v)",
      "y, h, c = LSTM<hidden_size=1, direction=\"bidirectional\">(s, lw, lr, lb, lengths)",
      "y, h = GRU<hidden_size=1, linear_before_reset=1>(s, gw, gr, gb)",
      R"(z, y = Loop(two, , v) <body = b (int64 i, bool c, float[4] p) => (c, float[4] q, float[4] r) {
           q = Add(p, v)  r = Neg(q) }>)");
  INFO(nodes);
  graph whole = parse(message(R"(g (float[N,4,4,4] x, float[4,2,3,1] w, float[4] v, float[3,2,5] s,
      float[2,4,5] lw, float[2,4,1] lr, float[2,8] lb, float[1,3,5] gw, float[1,3,1] gr, float[1,6] gb) => (y)
      <int64 zero = {0}, int64[1] one = {1}, int64 two = {2}, float[4] twice = {1, 1, 2, 2},
       int32[2] lengths = {3, 2}> { )",
                              nodes, " }"),
                      21);
  verifier checking;
  const report done = back_passes().run(whole, {.target = "openvino", .observers = {&checking}});
  CHECK(done.leftovers.empty());
  CHECK(checking.checked() == done.rewrites());
  CHECK(last_op(whole).out().shape().has_rank());
}

struct forget_zero_points {
  static constexpr bool on_demand = true;
  static constexpr std::array rules{rule<onnx_ops::matmul_integer>([](const site& op) {
    return op.become(matmul(cast(op.in(0), element_type::i32), cast(op.in(1), element_type::i32)));
  })};
};

TEST_CASE("the verifier names a faulty rule in the middle of a chain") {
  graph whole = parse(R"(g (uint8[2,3] a, uint8[3,2] b) => (y) <float s = {0.5}, uint8 z = {3}> {
      y = QLinearMatMul(a, s, z, b, s, z, s, z) })");
  verifier checking;
  const auto run = [&] {
    back_passes().with<forget_zero_points>().run(
        whole, {.target = "openvino", .exact = true, .observers = {&checking}});
  };
  CHECK_THAT(error_of(run), mentions("pass forget_zero_points") && mentions("is wrong"));
  CHECK(checking.checked() > 0);
}

struct warp : op_tag<"acme", "Warp"> {};
struct warp_layer : openvino_ops::extension<"Warp-extension"> {};

struct warp_as_extension {
  static constexpr bool on_demand = true;
  static constexpr std::array rules{
      rule<warp>([](const site& op) { return op.become<warp_layer>(op.root().operands()); })};
};

TEST_CASE("a user's op is the one cause of a refusal, until a rule makes it an extension layer") {
  graph whole = parse(R"(<ir_version: 10, opset_import: ["": 17, "acme": 1]>
      g (float[2] x) => (y) { w = acme.Warp(x)  r = Relu(w)  y = Sin(r) })");
  CHECK_THAT(error_of([&] { require_legal(lower(whole)); }), mentions("acme.Warp") && !mentions("Relu"));
  last_op(whole).operand(0).producer().operand(0).vouch(tensor_type(element_type::f32, {2}));
  CHECK(back_passes().with<warp_as_extension>().run(whole, {.target = "openvino"}).leftovers.empty());
  CHECK(operations(whole) == "Warp-extension ReLU Sin");
}

}  // namespace
}  // namespace regraft::test
