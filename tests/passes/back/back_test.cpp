// Single ops in OpenVINO IR, and the verification of their lowerings.
#include <array>

#include "passes/back/lowering.hpp"

namespace regraft::test {
namespace {

TEST_CASE("the passes for OpenVINO change nothing a second time, and nothing for ONNX") {
  graph whole = parse("g (float[3] x) => (float[] y) <int64[2] p = {1, 2}> { r = Tanh(x)  y = Pad(r, p) }");
  CHECK(lower(whole, {.target = "onnx"}).rewrites() == 0);
  CHECK(lower(whole).rewrites() == 2);
  CHECK(lower(whole).rewrites() == 0);
  CHECK(operations(whole) == "Tanh Pad-12");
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
  graph whole = parse("g (float[2] x) => (float[] y) { y = Tanh(x) }");
  whole.main().add_result("again", last_op(whole).out());
  whole.main().add_result("echo", whole.main().parameters().front().out());
  CHECK(lower(whole).rewrites("separate_outputs") == 2);
  CHECK(operations(whole) == "Tanh Convert Convert");
  CHECK(last_op(whole).is<openvino_ops::tanh>());
}

TEST_CASE("an input with a default becomes that constant") {
  const graph whole = lowered("g (float[1] x, float[1] gain = {2}) => (float[] y) { y = Mul(x, gain) }");
  CHECK(whole.main().parameters().size() == 1);
  CHECK(last_op(whole).operand(1).value() == make_tensor(floats{2}));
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
  const auto pool = [](const char* sizes) {
    return operations(
        lowered(message("g (float[", sizes, "] x) => (y) { y = AveragePool<kernel_shape=[2]>(x) }")));
  };
  CHECK_THAT(pool("N,1,4"), mentions("Concat") && mentions("Slice-8"));
  CHECK_THAT(pool("2,1,W"), mentions("Pad-12") && mentions("Slice-8"));
  CHECK(pool("2,C,4") == "AvgPool");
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
             mentions("SAME windows"));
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
  CHECK(operations(whole) == "Warp-extension Elu Abs Sin");
}

}  // namespace
}  // namespace regraft::test
