// Reads Caffe nets as graphs of `caffe` ops, which the front passes lower. Each function ends with
// `infer_shapes`; `ops` must outlive the graph.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/io/caffe/detail/net_reader.hpp"
#include "regraft/io/detail/mapped_file.hpp"
#include "regraft/io/source_files.hpp"

namespace regraft {

/// The ONNX opsets that Caffe's layers can be lowered to run from this one to `newest_onnx_opset`.
inline constexpr int oldest_opset_for_caffe = 11;
inline constexpr int default_opset_for_caffe = 17;

namespace detail::caffe_io {

inline void require_opset(int opset) {
  if (opset < oldest_opset_for_caffe || opset > newest_onnx_opset)
    fail("Caffe's layers convert to the opsets ", oldest_opset_for_caffe, " to ", newest_onnx_opset, ", not ",
         opset);
}

}  // namespace detail::caffe_io

/// With an empty path for `caffemodel`, layers get no blobs, which is enough to infer shapes. Weights are
/// borrowed from the file, which may be replaced or removed while the graph lives, but not changed in place.
inline graph read_caffe(const std::filesystem::path& prototxt, const std::filesystem::path& caffemodel,
                        const dialect& ops, int opset = default_opset_for_caffe) {
  detail::caffe_io::require_opset(opset);
  std::optional<detail::caffe_io::caffemodel> weights;
  source_files sources;
  if (!caffemodel.empty()) {
    const error_context where([&] { return caffemodel.string(); });
    sources.weights.emplace_back(caffemodel);
    const detail::mapped_file file(caffemodel);
    const auto borrow = [file](ints extents, byte_span part) {
      file.release(part);
      return file.borrow(element_type::f32, std::move(extents), part);
    };
    weights.emplace(file.text(), borrow, [&](byte_span part) { file.release(part); });
  }
  const error_context where([&] { return prototxt.string(); });
  sources.model.emplace(prototxt);
  graph net =
      detail::caffe_io::net_reader(ops, std::move(weights)).read(detail::mapped_file(prototxt).text(), opset);
  annotate(net.main(), std::move(sources));
  return net;
}

/// The same from memory. Weights are borrowed from `caffemodel`, which must outlive the graph and its
/// tensors.
inline graph parse_caffe(std::string_view prototxt, byte_span caffemodel, const dialect& ops,
                         int opset = default_opset_for_caffe) {
  detail::caffe_io::require_opset(opset);
  std::optional<detail::caffe_io::caffemodel> weights;
  if (!caffemodel.empty()) {
    weights.emplace(detail::as_text(caffemodel), [](ints extents, byte_span part) {
      return tensor::borrowing(element_type::f32, std::move(extents), part);
    });
  }
  return detail::caffe_io::net_reader(ops, std::move(weights)).read(prototxt, opset);
}

}  // namespace regraft
