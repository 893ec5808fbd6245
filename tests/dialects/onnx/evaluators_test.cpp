// The expected values come from ONNX Runtime or, where that lacks the op or the type, from ONNX's reference.
// The textual syntax spells floats of 16 bits and fewer as their bit patterns, and packs int4 in pairs.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/detail/evaluation/small_float.hpp"

#include "support/check.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

struct example {
  int opset;
  std::string inputs;
  std::string operation;
  std::string outputs{};
};

/// Runs the evaluator even where the shape rule already knows the value.
std::optional<tensors> evaluated(const example& given) {
  const graph whole =
      parse(message("g () => (y) <", given.inputs, "> { ", given.operation, " }"), given.opset);
  const node subject = whole.main().results().front().operand(0).producer();
  std::vector<const facts*> inputs;
  for (const out_port& operand : subject.operands()) inputs.push_back(operand ? &operand.known() : nullptr);
  inference inferred(subject, inputs);
  stock_dialect().find(subject.op())->infer(inferred);
  INFO(inferred.contradicted().value_or(""));
  REQUIRE_FALSE(inferred.contradicted());
  for (std::size_t index = 0; index < inferred.output_count(); ++index) inferred.output(index).value = {};
  return evaluation::run(inferred);
}

constexpr double bit_for_bit = 0;

void check_close(const tensor& got, const tensor& wanted, double tolerance) {
  if (tolerance == bit_for_bit || !is_floating(wanted.element())) {
    CHECK(got == wanted);
    return;
  }
  REQUIRE(got.element() == wanted.element());
  REQUIRE(got.extents() == wanted.extents());
  const std::vector<double> values = to_vector<double>(got);
  for (std::size_t index = 0; const double value : to_vector<double>(wanted)) {
    CHECK(std::abs(values[index++] - value) <= tolerance * std::max(std::abs(value), 0.01));
  }
}

void check_values(double tolerance, const std::vector<example>& examples) {
  for (const example& given : examples) {
    INFO(given.operation << " of " << given.inputs);
    const std::string names = given.operation.substr(0, given.operation.find('='));
    const graph wanted = parse(message("g () => (", names, ") <", given.outputs, "> {}"));
    const std::vector<node> results = wanted.main().results();
    const tensors got = evaluated(given).value_or(tensors{});
    REQUIRE(got.size() == results.size());
    for (std::size_t index = 0; index < got.size(); ++index)
      check_close(got[index], results[index].operand(0).value(), tolerance);
  }
}

void check_refused(const std::vector<example>& examples) {
  for (const example& given : examples) {
    INFO(given.operation << " of " << given.inputs);
    CHECK_FALSE(evaluated(given));
  }
}

const std::string matrix = "float[2,3] x = {1,-2,3,0.5,5,-6}";
const std::string three_by_three = "float[1,1,3,3] x = {1,-2,3,4,5,-6,7,8,0.5}";
const std::string channels = "float[1,2,3] x = {1,-2,3,0.5,5,-6}";
const std::string signs = "int32[4] a = {7,-7,7,-7}, int32[4] b = {2,2,-2,-2}";

TEST_CASE("integers are exact, and divide as ONNX does") {
  check_values(
      bit_for_bit,
      {
          {17, signs, "y = Div(a, b)", "int32[4] y = {3,-3,-3,3}"},
          {17, signs, "y = Mod(a, b)", "int32[4] y = {1,1,-1,-1}"},
          {17, signs, "y = Mod<fmod=1>(a, b)", "int32[4] y = {1,-1,1,-1}"},
          {17, "int64 a = {9007199254740993}, int64 b = {2}", "y = Add(a, b)",
           "int64 y = {9007199254740995}"},
          {17, "int64 a = {9007199254740993}, int64 b = {9007199254740992}", "y = Greater(a, b)",
           "bool y = {1}"},
          {17, "uint64 a = {18446744073709551615}, uint64 b = {2}", "y = Div(a, b)",
           "uint64 y = {9223372036854775807}"},
          {17, "uint64[2] a = {18446744073709551615,1}", "y = ArgMax(a)", "int64[1] y = {0}"},
          {17, "int8[2] a = {100,-128}, int8 b = {3}", "y = Mul(a, b)", "int8[2] y = {44,-128}"},
          {17, "int64[3] a = {3,-1,2}, int64[3] b = {33,-3,-1}", "y = Pow(a, b)",
           "int64[3] y = {5559060566555523,-1,0}"},
          {28, "int8[3] a = {-8,-8,8}, int8[3] b = {1,9,-1}", R"(y = BitShift<direction="RIGHT">(a, b))",
           "int8[3] y = {-4,-1,0}"},
          {17, "int64[2] a = {9007199254740993,2}", "y = ReduceSum(a)", "int64[1] y = {9007199254740995}"},
          {17, "int64[2] a = {9007199254740993,1}, int64[2] b = {3,-1}", "y = MatMul(a, b)",
           "int64 y = {27021597764222978}"},
          {17, "int64 a = {5}, int64 b = {-2}, int64 c = {-3}", "y = Range(a, b, c)",
           "int64[3] y = {5,2,-1}"},
      });
}

TEST_CASE("arithmetic and casts round as ONNX Runtime does") {
  check_values(
      bit_for_bit,
      {
          {17, "float[2,1] a = {1,0.1}, float[2] b = {3,0.7}", "y = Div(a, b)",
           "float[2,2] y = {0.33333334,1.4285715,0.033333335,0.14285715}"},
          {17, "float[2] a = {2,0.1}", "y = Sqrt(a)", "float[2] y = {1.4142135,0.31622776}"},
          {17, "float[2] a = {0,-1}", "y = Neg(a)", "float[2] y = {-0.0,1}"},
          {17, "float[4] a = {0.5,1.5,2.5,-3.5}", "y = Round(a)", "float[4] y = {0,2,2,-4}"},
          {17, "float a = {16777216}, float b = {1}", "y = Sum(a, b, b)", "float y = {1.6777216e+07}"},
          {17, "float16 a = {26624}, float16 b = {16896}", "y = Add(a, b)", "float16 y = {26626}"},
          {17, "float16 a = {26624}, float16 b = {15360}", "y = Sum(a, b, b)", "float16 y = {26625}"},
          {17, "float16 a = {31500}", "y = Mean(a, a)", "float16 y = {31500}"},
          {17, "double a = {2049.000000001}", "y = Cast<to=10>(a)", "float16 y = {26624}"},
          {17, "float a = {1.01171875}", "y = Cast<to=16>(a)", "bfloat16 y = {16258}"},
          {17, "int64 a = {1152921573326323713}", "y = Cast<to=1>(a)", "float y = {1.1529216e+18}"},
          {17, "float[3] a = {-128.9,127.9,-0.5}", "y = Cast<to=3>(a)", "int8[3] y = {-128,127,0}"},
          {17, "int32[2] a = {200,-129}", "y = Cast<to=3>(a)", "int8[2] y = {-56,127}"},
          {17, "float[3] a = {0,0.25,nan}", "y = Cast<to=9>(a)", "bool[3] y = {0,1,1}"},
          {21, "float[4] a = {0.3,-1000,0.002,17}", "y = Cast<to=17>(a)",
           "float8e4m3fn[4] y = {42,254,1,88}"},
          {21, "float[2] a = {1e6,-0.3}", "y = Cast<to=19, saturate=0>(a)", "float8e5m2[2] y = {124,181}"},
          {17, "float a = {0}, float b = {0.85}, float c = {0.1}", "y = Range(a, b, c)",
           "float[9] y = {0,0.1,0.2,0.3,0.4,0.5,0.6,0.70000005,0.8000001}"},
          {10, matrix, "y = Clip<min=0.0>(x)", "float[2,3] y = {1,0,3,0.5,5,0}"},
          {17, matrix + ", float top = {2}", "y = Clip(x, , top)", "float[2,3] y = {1,-2,2,0.5,2,-6}"},
      });
}

TEST_CASE("elements are moved and picked") {
  check_values(
      bit_for_bit,
      {
          {17, matrix, "y = Transpose(x)", "float[3,2] y = {1,0.5,-2,5,3,-6}"},
          {17, matrix, "y = Concat<axis=-1>(x, x)", "float[2,6] y = {1,-2,3,1,-2,3,0.5,5,-6,0.5,5,-6}"},
          {18, matrix, "y, z = Split<axis=1, num_outputs=2>(x)",
           "float[2,2] y = {1,-2,0.5,5}, float[2,1] z = {3,-6}"},
          {17, matrix + ", int64[1] s = {-1}, int64[1] e = {-9}, int64[1] k = {-2}",
           "y = Slice(x, s, e, s, k)", "float[2,2] y = {3,1,-6,0.5}"},
          {9, matrix, "y = Slice<starts=[1], ends=[9], axes=[1]>(x)", "float[2,2] y = {-2,3,5,-6}"},
          {17, matrix + ", int64[4] p = {0,2,-1,1}", R"(y = Pad<mode="reflect">(x, p))",
           "float[1,6] y = {3,-2,1,-2,3,-2}"},
          {10, matrix, "y = Pad<pads=[0,-1,0,1], value=9.0>(x)", "float[2,3] y = {-2,3,9,5,-6,9}"},
          {17, matrix + ", int64[2] r = {1,2}", "y = Tile(x, r)",
           "float[2,6] y = {1,-2,3,1,-2,3,0.5,5,-6,0.5,5,-6}"},
          {17, matrix + ", int64 k = {1}", "y = Trilu(x, k)", "float[2,3] y = {0,-2,3,0,0,-6}"},
          {17, "int32[1,4,1,2] x = {0,1,2,3,4,5,6,7}", "y = DepthToSpace<blocksize=2>(x)",
           "int32[1,1,2,4] y = {0,2,1,3,4,6,5,7}"},
          {17, matrix + ", int64[2] i = {-1,0}", "y = Gather<axis=1>(x, i)", "float[2,2] y = {3,1,-6,0.5}"},
          {17, matrix + ", int64[1,2] i = {1,-2}", "y = GatherElements(x, i)", "float[1,2] y = {0.5,-2}"},
          {17, matrix + ", int64[2,1] i = {2,0}", "y = GatherND<batch_dims=1>(x, i)", "float[2] y = {3,0.5}"},
          {17, matrix + ", int64[1,2] i = {1,-1}, float[1] u = {9}", "y = ScatterND(x, i, u)",
           "float[2,3] y = {1,-2,3,0.5,5,9}"},
          {17, matrix + ", int64[1,2] i = {1,1}, float[1,2] u = {10,20}",
           R"(y = ScatterElements<axis=1, reduction="add">(x, i, u))", "float[2,3] y = {1,28,3,0.5,5,-6}"},
          {17, matrix + ", bool[3] c = {1,0,1}, float z = {9}", "y = Where(c, x, z)",
           "float[2,3] y = {1,9,3,0.5,9,-6}"},
          {17, matrix + ", bool[3] c = {1,0,1}", "y = Compress<axis=1>(x, c)", "float[2,2] y = {1,3,0.5,-6}"},
          {17, matrix + ", int64[2] n = {3,2}", "y = ReverseSequence<batch_axis=0, time_axis=1>(x, n)",
           "float[2,3] y = {3,-2,1,5,0.5,-6}"},
          {17, "int32[2,2] x = {0,3,4,0}", "y = NonZero(x)", "int64[2,2] y = {0,1,1,0}"},
          {17, matrix, "y = EyeLike<k=1>(x)", "float[2,3] y = {0,1,0,0,0,1}"},
          {17, matrix, "y = Shape<start=-1>(x)", "int64[1] y = {3}"},
          {17, "int64[3] i = {-1,0,5}, int64 d = {2}, float[2] v = {7,9}", "y = OneHot<axis=0>(i, d, v)",
           "float[2,3] y = {7,9,7,9,7,7}"},
          {17, "int64[2] s = {1,2}", "y = ConstantOfShape<value = int32[1] {4}>(s)", "int32[1,2] y = {4,4}"},
          {17, "float[4] x = {2,5,2,-1}, int64[1] k = {3}", "y, i = TopK(x, k)",
           "float[3] y = {5,2,2}, int64[3] i = {1,0,2}"},
          {17, "int64[4] x = {2,5,2,-1}", "y, f, i, n = Unique(x)",
           "int64[3] y = {-1,2,5}, int64[3] f = {3,0,1}, int64[4] i = {1,2,1,0}, int64[3] n = {1,2,1}"},
          {21, "int4[3] x = {120,1}, int64[2] i = {1,2}", "y = Gather(x, i)", "int4[2] y = {23}"},
      });
}

TEST_CASE("reductions and layers give the reference values") {
  check_values(
      1e-4,
      {
          {17, matrix, "y = ReduceMean<axes=[0], keepdims=0>(x)", "float[3] y = {0.75,1.5,-1.5}"},
          {18, matrix, "y = ReduceSumSquare<noop_with_empty_axes=1>(x)", "float[2,3] y = {1,4,9,0.25,25,36}"},
          {17, "float[2] x = {1000,1000}", "y = ReduceLogSumExp(x)", "float[1] y = {1000.7}"},
          {17, matrix + ", int64 a = {1}", "y = CumSum<exclusive=1, reverse=1>(x, a)",
           "float[2,3] y = {1,3,0,-1,-6,0}"},
          {11, channels, "y = Softmax(x)",
           "float[1,2,3] y = {0.015712,0.00078227,0.1161,0.00953,0.85786,1.4328e-05}"},
          {13, channels, "y = Softmax(x)",
           "float[1,2,3] y = {0.1185,0.0058998,0.8756,0.010987,0.989,1.6518e-05}"},
          {13, matrix, "y = LogSoftmax<axis=0>(x)",
           "float[2,3] y = {-0.47408,-7.0009,-0.00012337,-0.97408,-0.00091142,-9.0001}"},
          {13, matrix, "y = Hardmax(x)", "float[2,3] y = {0,0,1,0,1,0}"},
          {20, matrix, R"(y = Gelu<approximate="tanh">(x))",
           "float[2,3] y = {0.84119,-0.045402,2.9964,0.34571,5,-0}"},
          {17, matrix, "y = Selu(x)", "float[2,3] y = {1.0507,-1.5202,3.1521,0.52535,5.2535,-1.7537}"},
          {17, matrix + ", float[2] c = {1,2}", "y = Gemm<transB=1, alpha=0.5, beta=2.0>(x, x, c)",
           "float[2,2] y = {9,-9.75,-11.75,34.625}"},
          {17, "float[2,1,1] a = {2,3}, float[1,9] b = {1,2,3,4,5,6,7,8,9}", "y = MatMul(a, b)",
           "float[2,1,9] y = {2,4,6,8,10,12,14,16,18,3,6,9,12,15,18,21,24,27}"},
          {17, three_by_three + ", float[3] v = {1,2,3}", R"(y = Einsum<equation="...ii,i">(x, v))",
           "float[1,1] y = {12.5}"},
          {17, matrix, R"(y = Einsum<equation="ij,kj->ki">(x, x))", "float[2,2] y = {14,-27.5,-27.5,61.25}"},
          {17, three_by_three + ", float[1,1,2,2] w = {1,2,3,4}, float[1] b = {1}",
           R"(y = Conv<strides=[2,2], auto_pad="SAME_LOWER">(x, w, b))", "float[1,1,2,2] y = {5,7,37,20}"},
          {17, channels + ", float[2,1,2] w = {1,2,3,4}",
           "y = Conv<group=2, dilations=[2], pads=[1,0]>(x, w)", "float[1,2,2] y = {-4,7,20,-22.5}"},
          {17, channels + ", float[2,1,2] w = {1,2,3,4}", "y = ConvTranspose<strides=[2], pads=[1,0]>(x, w)",
           "float[1,1,5] y = {4,13,16,-15,-18}"},
          {17, three_by_three, "y, i = MaxPool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x)",
           "float[1,1,2,2] y = {5,3,8,0.5}, int64[1,1,2,2] i = {4,2,7,8}"},
          {17, channels, "y = AveragePool<kernel_shape=[2], pads=[1,0]>(x)",
           "float[1,2,3] y = {1,-0.5,0.5,0.5,2.75,-0.5}"},
          {17, channels, "y = AveragePool<kernel_shape=[2], pads=[1,0], count_include_pad=1>(x)",
           "float[1,2,3] y = {0.5,-0.5,0.5,0.25,2.75,-0.5}"},
          {17, channels + ", float[2] s = {2,3}, float[2] b = {1,-1}",
           "y = BatchNormalization(x, s, b, b, s)",
           "float[1,2,3] y = {1,-3.2426,3.8284,1.5981,9.3923,-9.6602}"},
          {17, channels + ", float[2] s = {2,3}, float[2] b = {1,-1}", "y = InstanceNormalization(x, s, b)",
           "float[1,2,3] y = {1.3244,-1.5955,3.2711,-0.55707,2.4327,-4.8756}"},
          {21, channels + ", float[2] s = {2,3}, float[2] b = {1,-1}",
           "y = GroupNormalization<num_groups=1>(x, s, b)",
           "float[1,2,3] y = {1.4246,-0.27385,2.5569,-0.78769,3.0339,-6.3077}"},
          {17, matrix + ", float[3] s = {1,2,3}", "y, m, d = LayerNormalization(x, s)",
           "float[2,3] y = {0.16222,-2.5955,3.4066,0.14764,2.2885,-3.8756}, float[2,1] m = "
           "{0.66667,-0.16667}, float[2,1] d = {0.48666,0.22146}"},
          {17, "float[1,3,1,1] x = {1,2,3}", "y = LRN<size=3, alpha=0.5>(x)",
           "float[1,3,1,1] y = {0.6347,0.81072,1.2638}"},
          {17, matrix + ", float[2] s = {0.5,2}", R"(y = Resize<mode="linear">(x, , s))",
           "float[1,6] y = {0.75,0.9375,1.3125,0.75,-0.75,-1.5}"},
          {17, matrix + ", int64[2] s = {1,5}", R"(y = Resize<mode="cubic">(x, , , s))",
           "float[1,5] y = {0.678,1.257,1.5,-0.282,-1.788}"},
          {10, matrix + ", float[2] s = {1,0.7}", "y = Resize(x, s)", "float[2,2] y = {1,3,0.5,-6}"},
          {17, matrix + ", float[2] s = {2,0.04}, int8[2] z = {0,9}", "y = QuantizeLinear<axis=0>(x, s, z)",
           "int8[2,3] y = {0,-1,2,21,127,-128}"},
          {21, "int4[3] x = {120,1}, float[2] s = {2,3}", "y = DequantizeLinear<axis=0, block_size=2>(x, s)",
           "float[3] y = {-16,14,3}"},
          {17, "uint8[1,2] a = {200,3}, uint8[2,1] b = {9,250}, uint8 z = {100}",
           "y = MatMulInteger(a, b, z, z)", "int32[1,1] y = {-23650}"},
          {17,
           "float[2,2,1] x = {1,-1,0.5,2}, float[2,4,1] w = {-0.6,-0.35,-0.1,0.15,0.4,0.65,0.9,1.15}, "
           "float[2,4,1] r = {0.9,0.7,0.5,0.3,0.1,-0.1,-0.3,-0.5}, int32[2] n = {2,1}",
           R"(y, h, c = LSTM<hidden_size=1, direction="bidirectional">(x, w, r, , n))",
           "float[2,2,2,1] y = {0.021788,-0.056218,0.38459,-0.10869,0.027977,0,0.16132,0}, float[2,2,1] h = "
           "{0.027977,-0.056218,0.38459,-0.10869}, float[2,2,1] c = {0.060875,-0.096129,0.67557,-0.32817}"},
          {17,
           "float[2,2,1] x = {1,-1,0.5,2}, float[2,3,1] w = {-0.6,-0.35,-0.1,0.15,0.4,0.65}, float[2,3,1] r "
           "= {0.9,0.7,0.5,0.3,0.1,-0.1}, int32[2] n = {2,1}",
           R"(y, h = GRU<hidden_size=1, direction="bidirectional">(x, w, r, , n))",
           "float[2,2,2,1] y = {-0.064351,0.035317,0.33815,-0.30723,-0.064284,0,0.15113,0}, float[2,2,1] h = "
           "{-0.064284,0.035317,0.33815,-0.30723}"},
          {23, "float[1,1,2,2] x = {1,-2,0.5,1}", "y = Attention<is_causal=1>(x, x, x)",
           "float[1,1,2,2] y = {1,-2,0.56257,0.62455}"},
          {23, "float[1,1,1,4] x = {1,2,3,4}, float[1,1,2] c = {0.6,0}, float[1,1,2] s = {0.8,1}",
           "y = RotaryEmbedding(x, c, s)", "float[1,1,1,4] y = {-1.8,-4,2.6,2}"},
          {17, matrix + ", int64[2] t = {2,7}", "y = SoftmaxCrossEntropyLoss<ignore_index=7>(x, t)",
           "float y = {0.13285}"},
      });
}

TEST_CASE("an undefined result is left unevaluated") {
  check_refused({
      {17, "int32[2] a = {1,2}, int32[2] b = {1,0}", "y = Div(a, b)"},
      {17, "int32 a = {1}, int32 b = {0}", "y = Mod(a, b)"},
      {17, "int64 a = {-9223372036854775808}, int64 b = {-1}", "y = Div(a, b)"},
      {17, "int32 a = {2}, int32 b = {31}", "y = Pow(a, b)"},
      {17, "int32[2] a = {2147483647,1}", "y = ReduceSum(a)"},
      {17, "uint8 a = {1}, uint8 b = {8}", R"(y = BitShift<direction="LEFT">(a, b))"},
      {17, "float a = {128}", "y = Cast<to=3>(a)"},
      {17, "float a = {-1}", "y = Cast<to=13>(a)"},
      {17, "double a = {9223372036854775808}", "y = Cast<to=7>(a)"},
      {17, "float a = {nan}", "y = Cast<to=6>(a)"},
      {17, "float[2] a = {nan,1}", "y = ArgMax(a)"},
      {17, matrix + ", int64[1,1] i = {2}", "y = GatherElements(x, i)"},
      {17, matrix + ", int64[2] i = {0,-4}", "y = GatherND(x, i)"},
      {17, matrix + ", int64[2,2] i = {1,2,1,-1}, float[2] u = {8,9}", "y = ScatterND(x, i, u)"},
      {17, matrix + ", float r = {0.5}, bool t = {1}", "y = Dropout(x, r, t)"},
      {17, matrix + ", float s = {1}, uint64 z = {0}", "y = QuantizeLinear(x, s, z)"},
  });
}

TEST_CASE("so is one on which implementations disagree") {
  check_refused({
      {22, channels, "y = AveragePool<kernel_shape=[2], strides=[2], ceil_mode=1, count_include_pad=1>(x)"},
      {17, matrix + ", float[2] s = {1,1.5}",
       R"(y = Resize<coordinate_transformation_mode="align_corners">(x, , s))"},
      {17, matrix + ", float[4] r = {0,0,1,0.5}, int64[2] s = {2,3}",
       R"(y = Resize<coordinate_transformation_mode="tf_crop_and_resize">(x, r, , s))"},
      {17, matrix + ", int64[1] k = {2}", "y, i = TopK<sorted=0>(x, k)"},
      {21, "float a = {1.75}", "y = Cast<to=22>(a)"},
      {9, matrix + ", float[2] s = {1,1.25}", "y = Upsample(x, s)"},
      {18, matrix + ", float[2] s = {2,1.25}", R"(y = Resize<mode="linear", antialias=1>(x, , s))"},
      {17, "float[7] x = {0,1,2,3,4,5,6}, int64[1] s = {4}",
       R"(y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="round_prefer_ceil">(x, , , s))"},
      {17, "float[1,1,1,2] x = {3,3}", "y = MeanVarianceNormalization(x)"},
      {17, "float[0,3] x = {}, int64[0] t = {}", "y = NegativeLogLikelihoodLoss(x, t)"},
      {23, "float[1,1,2,1] x = {1,2}, float[2,1] m = {0,0}", "y = Attention(x, x, x, m)"},
      {23, "float[1,1,2,1] x = {1,2}", "y = Attention<scale=-1.0>(x, x, x)"},
      {23, "float[1,1,1,1] q = {1}, float[1,1,2,1] x = {1,2}",
       "y, k, v = Attention<is_causal=1>(q, x, x, , x, x)"},
  });
}

TEST_CASE("they also disagree on NaNs and infinities") {
  const std::string with_nan = "float[1,1,2] x = {1,nan}";
  const std::string scattered = "float[1] x = {nan}, int64[1] i = {0}, float[1] u = {1}";
  check_refused({
      {17, with_nan, "y = ReduceMax(x)"},
      {17, with_nan, "y = ReduceMin(x)"},
      {17, with_nan, "y = MaxPool<kernel_shape=[2]>(x)"},
      {17, "float16 x = {32256}", "y = Sign(x)"},
      {17, "float[2] x = {inf,nan}", "y = ReduceLogSumExp(x)"},
      {17, matrix + ", float low = {nan}", "y = Clip(x, low)"},
      {18, scattered, R"(y = ScatterElements<reduction="max">(x, i, u))"},
      {18, scattered, R"(y = ScatterElements<reduction="min">(x, i, u))"},
      {17, "float[1,1,2] x = {1,-inf}", "y = MaxPool<kernel_shape=[1]>(x)"},
      {17, "float[1,1,1] x = {-inf}", "y = GlobalMaxPool(x)"},
      {17, "float[2] x = {1,inf}, float[1] s = {2}", R"(y = Resize<mode="linear">(x, , s))"},
  });
}

TEST_CASE("a small node cannot ask for a vast computation") {
  check_refused({
      {17, "int64[2] s = {1000000,1000000}", "y = ConstantOfShape(s)"},
      {17, "float[0,1000000000] x = {}", "y = Unique<axis=1>(x)"},
      {17, channels, "y = MaxPool<kernel_shape=[1000000000], pads=[999999999,0]>(x)"},
  });
}

TEST_CASE("empty tensors have results too") {
  check_values(
      bit_for_bit,
      {
          {17, "float[2,0] a = {}, float[0,1] b = {}", "y = MatMul(a, b)", "float[2,1] y = {0,0}"},
          {18, "float[2,0] x = {}, int64[1] a = {1}", "y = ReduceMax(x, a)", "float[2,1] y = {-inf,-inf}"},
          {17, "float[2,0] x = {}, int64[1] k = {0}", "y, i = TopK(x, k)",
           "float[2,0] y = {}, int64[2,0] i = {}"},
          {17, "float[2] x = {1,2}, int64[2] s = {0,2}", "y, z = Split(x, s)",
           "float[0] y = {}, float[2] z = {1,2}"},
      });
}

TEST_CASE("element-wise work carries on across its pieces") {
  const graph whole = parse("g (int32[N,M] a, int32[K] b) => (y) { y = Sub(a, b) }");
  const node subject = whole.main().results().front().operand(0).producer();
  const ints subtrahends = GENERATE(ints{5}, ints{5, 6, 7});
  ints values(5001);
  std::iota(values.begin(), values.end(), 0);
  const tensors inputs{make_tensor(element_type::i32, {1667, 3}, values),
                       make_tensor(element_type::i32, {std::ssize(subtrahends)}, subtrahends)};
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] -= subtrahends[index % subtrahends.size()];
  CHECK(evaluate(subject, inputs) == tensors{make_tensor(element_type::i32, {1667, 3}, values)});
}

TEST_CASE("every small float survives a round trip, and has its format's largest value") {
  using enum element_type;
  for (const auto& [element, largest] : {std::pair{f8e4m3fn, 448.0},
                                         {f8e4m3fnuz, 240},
                                         {f8e5m2, 57344},
                                         {f8e5m2fnuz, 57344},
                                         {f6e2m3, 7.5},
                                         {f6e3m2, 28},
                                         {f4e2m1, 6}}) {
    INFO(to_string(element));
    const auto format = detail::evaluators::small_float::of(element);
    REQUIRE(format);
    CHECK(format->decode(format->encode(1e9, true).value_or(0)) == largest);
    for (int code = 0; code < 1 << bit_width(element); ++code) {
      if (!std::isnan(format->decode(code))) CHECK(format->encode(format->decode(code), false) == code);
    }
  }
}

}  // namespace
}  // namespace regraft::test
