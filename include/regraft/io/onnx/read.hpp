// Reads ONNX models. Each function ends with `infer_shapes`; `ops` must outlive the graph.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "regraft/io/onnx/detail/model_reader.hpp"
#include "regraft/io/onnx/detail/text_parser.hpp"

namespace regraft {
namespace detail::onnx_io {

inline graph read_owned(byte_buffer bytes, const dialect& ops, const std::optional<source_file>& file = {}) {
  const auto owner = std::make_shared<const byte_buffer>(std::move(bytes));
  return model_reader(tensor_reader(lender_for(owner), file)).read(as_text(*owner), ops);
}

}  // namespace detail::onnx_io

/// Reads ONNX's textual syntax if the extension is `.onnxtxt`, and else a binary model. Weights are borrowed
/// from the files, which may be replaced or removed while the graph lives, but not changed in place.
inline graph read_onnx(const std::filesystem::path& path, const dialect& ops) {
  using namespace detail::onnx_io;
  const error_context where([&] { return path.string(); });
  const source_file source(path);
  const detail::mapped_file file(path);
  if (detail::has_extension(path, ".onnxtxt")) return read_owned(text_to_bytes(file.text()), ops, source);
  const auto borrow = [&](element_type element, ints extents, byte_span part) {
    return file.borrow(element, std::move(extents), part);
  };
  const auto release = [&](byte_span part) { file.release(part); };
  return model_reader(tensor_reader(borrow, source), release).read(file.text(), ops);
}

/// Weights are borrowed from `bytes`, which must outlive the graph and its tensors; `owner`, if given, is
/// held to see to that.
inline graph parse_onnx(byte_span bytes, const dialect& ops, std::shared_ptr<const void> owner = {}) {
  using namespace detail::onnx_io;
  return model_reader(tensor_reader(lender_for(std::move(owner)))).read(detail::as_text(bytes), ops);
}

/// The graph takes over the bytes.
inline graph parse_onnx(byte_buffer&& bytes, const dialect& ops) {
  return detail::onnx_io::read_owned(std::move(bytes), ops);
}

/// Reads a model in ONNX's textual syntax. The graph keeps nothing of `text`.
inline graph parse_onnx_text(std::string_view text, const dialect& ops) {
  return parse_onnx(detail::onnx_io::text_to_bytes(text), ops);
}

}  // namespace regraft
