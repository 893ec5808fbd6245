// A libFuzzer target: one reader, named by REGRAFT_FUZZ_READER, then the stock pipeline and the writers.
// Any outcome but a model or a `regraft::error` is a fault.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "regraft/io/caffe/read.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"
#include "regraft/io/tflite/read.hpp"
#include "regraft/io/tflite/write.hpp"

#include "stock.hpp"

namespace {

using namespace regraft;

/// The net that the fuzzed caffemodels are for. seeds.py has its blobs.
constexpr std::string_view weighted_net = R"(
  input: "x" input_shape { dim: [1, 2, 4, 4] }
  layer { name: "conv" type: "Convolution" bottom: "x" top: "c" convolution_param { num_output: 2 kernel_size: 3 } }
  layer { name: "norm" type: "BatchNorm" bottom: "c" top: "c" }
  layer { name: "scale" type: "Scale" bottom: "c" top: "c" scale_param { bias_term: true } }
  layer { name: "slope" type: "PReLU" bottom: "c" top: "c" }
  layer { name: "dense" type: "InnerProduct" bottom: "c" top: "y" inner_product_param { num_output: 3 } })";

graph read_with(std::string_view reader, std::string_view input) {
  const byte_span bytes = std::as_bytes(std::span(input));
  if (reader == "onnx") return parse_onnx(bytes, stock::dialect());
  if (reader == "onnxtxt") return parse_onnx_text(input, stock::dialect());
  if (reader == "prototxt") return parse_caffe(input, {}, stock::dialect());
  if (reader == "caffemodel") return parse_caffe(weighted_net, bytes, stock::dialect());
  if (reader == "tflite") return parse_tflite(bytes, stock::dialect());
  std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const chosen = std::getenv("REGRAFT_FUZZ_READER");
  const std::string_view reader = chosen != nullptr ? chosen : "onnx";
  static const any_pipeline passes = stock::pipeline();
  try {
    graph model = read_with(reader, {reinterpret_cast<const char*>(data), size});
    passes.run(model, {.enable = {"inline_functions"}});
    static_cast<void>(to_onnx_text(model));
    const report done = passes.run(model, {.target = reader == "tflite" ? "tflite" : "openvino"});
    if (reader == "tflite" && done.leftovers.empty()) stream_tflite(model, [](byte_span /*bytes*/) {});
  } catch (const error&) {
    return 0;
  }
  return 0;
}
