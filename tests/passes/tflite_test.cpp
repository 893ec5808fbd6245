// The verifier checks each rewrite here. What LiteRT makes of the files is left to the scripts in
// tests/checks.
#include "regraft/passes/definitions/tflite.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

#include "regraft/debug/verifier.hpp"
#include "regraft/io/tflite/read.hpp"
#include "regraft/io/tflite/write.hpp"
#include "regraft/passes/tflite_pipeline.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

const dialect& with_tflite() {
  static const dialect table = [] {
    dialect ops = stock_dialect();
    add_tflite_ops(ops);
    return ops;
  }();
  return table;
}

report run_verified(graph& whole, const any_target& wanted) {
  static const any_pipeline passes = erased_decompositions().with(tflite_pipeline{});
  verifier checking;
  report done = passes.run(whole, {.target = wanted, .observers = {&checking}});
  CHECK(checking.unchecked().empty());
  return done;
}

/// Inputs whose names start with `w` become seeded constants.
graph as_tflite(std::string_view text) {
  graph whole = parse(message("<ir_version: 10, opset_import: [\"\" : 17]> ", text), with_tflite());
  const tensors drawn = make_inputs(whole, {.seed = 5});
  std::size_t index = 0;
  for (const node input : whole.main().parameters()) {
    const tensor& value = drawn[index++];
    if (!input.out().name().starts_with('w')) continue;
    input.out().get_connection().set_source(whole.main().add_constant(value));
    input.erase();
  }
  require_legal(run_verified(whole, "tflite"));
  return whole;
}

byte_buffer tflite_bytes(const graph& whole, const tflite_write_options& options = {}) {
  byte_buffer all;
  stream_tflite(whole, [&](byte_span piece) { all.insert(all.end(), piece.begin(), piece.end()); }, options);
  return all;
}

constexpr std::string_view quantized_layer = R"(
  g (float[N,2,4,4] x, int8[3,2,1,1] w, float[3] wb) => (float[] y) <float s = {0.05}, float[3] t = {0.1, 0.2, 0.3}> {
    q = QuantizeLinear(x, s)  a = DequantizeLinear(q, s)  k = DequantizeLinear<axis = 0>(w, t)
    c = Conv(a, k, wb)  r = QuantizeLinear(c, s)  y = DequantizeLinear(r, s)
  })";

constexpr std::string_view loop_and_branch = R"(
  g (float[N,2] x, float[2] w) => (float[] y, float[] all) <int64 n = {3}, bool yes = {1}, int64 one = {1}> {
    y, all = Loop(n, yes, x) <body = b (int64 i, bool c, float[] v) => (bool on, float[] next, float[] piece) {
      on = Identity(c)  first = Less(i, one)  piece = Neg(v)
      next = If(first) <then_branch = t () => (float[] a) { a = Add(v, w) }, else_branch = e () => (float[] m) { m = Mul(v, x) }>
    }>
  })";

TEST_CASE("TFLite's ops take in what they can") {
  const auto [text, wanted] = GENERATE(table<const char*, const char*>({
      {"(float[1,2,6,6] x, float[2,2,3,3] w) => (float[] y) { a = Conv<pads=[1,1,1,1]>(x, w) b = Relu(a) y = "
       "Conv(b, w) }",
       "TRANSPOSE CONV_2D CONV_2D TRANSPOSE"},
      {"(float[1,2,6,6] x, float[2,1,3,3] w) => (float[] y) { y = Conv<group=2, pads=[1,1,1,1], "
       "strides=[2,2]>(x, w) }",
       "TRANSPOSE PAD DEPTHWISE_CONV_2D TRANSPOSE"},
      {"(float[1,2,7,7] x) => (float[] y) { y = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1], "
       "strides=[2,2]>(x) }",
       "TRANSPOSE MAX_POOL_2D TRANSPOSE"},
      {"(float[N,2,4] x, float[4,3] w, float[3] wb) => (float[] y) { a = MatMul(x, w) b = Add(a, wb) y = "
       "Relu(b) }",
       "FULLY_CONNECTED"},
      {"(float[2,4] x, float[4,3] w) => (float[] a, float[] y) { a = MatMul(x, w) y = Relu(a) }",
       "FULLY_CONNECTED RELU"},
      {"(float[2,3,4] x) => (float[] y) { t = Transpose<perm=[0,2,1]>(x) y = MatMul(x, t) }", "BATCH_MATMUL"},
      {"(float16[3] x) => (float16[] y) { a = Neg(x) y = Tanh(a) }", "CAST NEG TANH CAST"},
  }));
  CHECK(operations(as_tflite(message("g ", text))) == wanted);
}

TEST_CASE("a convolution between quantizers works on int8, with a scale for each channel") {
  const graph whole = as_tflite(quantized_layer);
  int layers = 0;
  for_each_node(whole, [&](node layer) {
    if (!layer.is<tflite_ops::conv_2d>()) return;
    ++layers;
    CHECK(layer.out().element() == element_type::i8);
    CHECK(tflite_ops::operand_quantization(layer, 1).scales == floats{0.1F, 0.2F, 0.3F});
  });
  CHECK(layers == 1);
}

TEST_CASE("padding that TFLite cannot follow names the size to pin") {
  CHECK_THAT(error_of([] {
               as_tflite(R"(g (float[1,1,H,4] x, float[1,1,2,2] w) => (float[] y) {
                 y = Conv<auto_pad="SAME_LOWER", strides=[2,2]>(x, w) })");
             }),
             mentions("--dim H=N"));
}

TEST_CASE("a TFLite file reads back as what was written, wherever its weights lie") {
  const graph whole = as_tflite(GENERATE(quantized_layer, loop_and_branch));
  const byte_buffer file = tflite_bytes(whole, {.most_inside = GENERATE(0U, 1U << 20U)});
  graph back = parse_tflite(file, with_tflite());
  CHECK(!back.main().parameters().at(0).out().shape()[0].is_constant());
  CHECK(back.main().results().at(0).name() == "y");
  for_each_node(back, [&](node member) {
    if (member.is<builtin_ops::constant>() && member.out().value().size() > 0)
      CHECK((member.out().value().bytes().data() - file.data()) % 16 == 0);
  });
  run_verified(back, "onnx");
  for_each_node(back, [](node member) { CHECK(member.op().domain != tflite_ops::domain); });
  const tensors inputs = make_inputs(whole, {.seed = 1, .sizes = {{"N", 2}}});
  const tensor expected = interpreter().run(whole.main(), inputs).at(0);
  REQUIRE(expected);
  CHECK(difference(expected, interpreter().run(back.main(), inputs).at(0), 0.06).value_or("").empty());
}

TEST_CASE("a damaged TFLite file is a model or an error") {
  const byte_buffer file = tflite_bytes(as_tflite(quantized_layer));
  const auto read = [](byte_span bytes) { return error_of([&] { parse_tflite(bytes, with_tflite()); }); };
  CHECK_THAT(read(byte_span(file).first(3)), mentions("no TFLite model"));
  CHECK_THAT(read(byte_span(file).first(file.size() / 2)), mentions("cut short"));
  std::size_t errors = 0;
  for (std::size_t place = 0; place < file.size(); place += 3) {
    byte_buffer damaged = file;
    damaged[place] ^= std::byte{0x91};
    errors += read(damaged) != "no error" ? 1U : 0U;
  }
  CHECK(errors > file.size() / 12);
}

TEST_CASE("the TFLite writer refuses other ops") {
  const graph whole = parse("g (float[2] x) => (float[2] y) { y = Relu(x) }");
  CHECK_THAT(error_of([&] { tflite_bytes(whole); }), mentions("no op of TFLite's"));
}

}  // namespace
}  // namespace regraft::test
