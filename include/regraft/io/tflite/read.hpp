// Reads TFLite models as graphs of `tflite` ops. It needs FlatBuffers' headers. `ops` needs `add_tflite_ops`,
// and must outlive the graph. Each function ends with `infer_shapes`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "regraft/io/detail/mapped_file.hpp"
#include "regraft/io/source_files.hpp"
#include "regraft/io/tflite/detail/model_reader.hpp"

namespace regraft {

/// The first opset with a scale for each channel.
inline constexpr int oldest_opset_for_tflite = 13;

struct tflite_read_options {
  /// By default `serving_default`, or else the only one, or else the first subgraph.
  std::string signature{};
  /// Of the ONNX ops that TFLite's are lowered to. This is the first with all of them, and with 16-bit steps.
  int opset = 21;
};

/// Weights are borrowed from the file, which may be replaced or removed while the graph lives, but not
/// changed in place.
inline graph read_tflite(const std::filesystem::path& path, const dialect& ops,
                         const tflite_read_options& options = {}) {
  const error_context where([&] { return path.string(); });
  source_files sources{source_file(path)};
  const detail::mapped_file file(path);
  const auto borrow = [&](element_type element, ints extents, byte_span part) {
    return file.borrow(element, std::move(extents), part);
  };
  graph model =
      detail::tflite_io::model_reader(file.bytes(), ops, borrow).read(options.signature, options.opset);
  annotate(model.main(), std::move(sources));
  return model;
}

/// The same from memory. `bytes` must start at a multiple of 4, and outlive the graph and its tensors.
inline graph parse_tflite(byte_span bytes, const dialect& ops, const tflite_read_options& options = {}) {
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::uint32_t) != 0)
    fail("a TFLite model must start at a multiple of 4 in memory");
  const auto borrow = [](element_type element, ints extents, byte_span part) {
    return tensor::borrowing(element, std::move(extents), part);
  };
  return detail::tflite_io::model_reader(bytes, ops, borrow).read(options.signature, options.opset);
}

}  // namespace regraft
