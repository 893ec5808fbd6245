#include "formats.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "regraft/io/caffe/read.hpp"
#include "regraft/io/dot.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"
#include "regraft/io/openvino/write.hpp"
#include "regraft/passes/front/require_lowered.hpp"

#include "progress.hpp"
#include "stock.hpp"

namespace command {
namespace {

std::string extension_of(const std::filesystem::path& file) {
  return boost::algorithm::to_lower_copy(file.extension().string(), std::locale::classic());
}

bool is_onnx(const std::filesystem::path& file) {
  return extension_of(file) == ".onnx" || extension_of(file) == ".onnxtxt";
}

bool is_caffe(const std::filesystem::path& file) { return extension_of(file) == ".prototxt"; }

}  // namespace

regraft::graph read_model(const request& asked) {
  if (is_caffe(asked.input)) {
    return regraft::read_caffe(asked.input, asked.weights, stock::dialect(),
                               asked.opset.value_or(regraft::default_opset_for_caffe));
  }
  if (extension_of(asked.input) == ".caffemodel")
    regraft::fail(asked.input.string(), ": name the net's .prototxt, and this file with --weights");
  if (!is_onnx(asked.input))
    regraft::fail(asked.input.string(), ": the extension must be .onnx, .onnxtxt or .prototxt");
  if (!asked.weights.empty() || asked.opset) regraft::fail("--weights and --opset are for Caffe nets alone");
  return regraft::read_onnx(asked.input, stock::dialect());
}

void check_report_name(const request& asked) {
  if (!asked.report.empty() && extension_of(asked.report) != ".json")
    regraft::fail(asked.report.string(), ": the extension of a report must be .json");
}

std::string target_of(const request& asked) {
  if (asked.ir_version && extension_of(asked.output) != ".xml")
    regraft::fail("--ir-version is for OpenVINO IR alone; name an output that ends in .xml");
  if (asked.output.empty() || is_onnx(asked.output) || extension_of(asked.output) == ".dot") return "onnx";
  if (extension_of(asked.output) == ".xml") return "openvino";
  regraft::fail(asked.output.string(), ": the extension must be .onnx, .onnxtxt, .xml or .dot");
}

void write_model(const regraft::graph& model, const request& asked) {
  if (extension_of(asked.output) == ".dot") return regraft::write_dot(model, asked.output);
  if (is_caffe(asked.input)) regraft::require_caffe_lowered(model, target_of(asked));
  progress_line progress;
  if (target_of(asked) == "openvino")
    return regraft::write_openvino(
        model, asked.output,
        {.ir_version = asked.ir_version.value_or(regraft::openvino_options().ir_version),
         .progress = std::ref(progress)});
  regraft::write_onnx(model, asked.output, {.progress = std::ref(progress)});
}

}  // namespace command
