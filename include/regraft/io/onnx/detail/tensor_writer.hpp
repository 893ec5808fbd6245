// `tensor` to TensorProto, with the bytes in the message or in a data file beside it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "regraft/io/onnx/detail/elements.hpp"
#include "regraft/io/onnx/detail/notes.hpp"

namespace regraft::detail::onnx_io {

class tensor_writer {
 public:
  /// With the name of a data file, all but small tensors go there.
  explicit tensor_writer(std::string location = {}) : location_(std::move(location)) {}

  wire_message write(const tensor& value, std::string_view name, const tensor_note& note) {
    wire_message proto;
    for (const std::int64_t extent : value.extents()) proto.integer(tensor_field::dims, extent);
    proto.integer(tensor_field::data_type, static_cast<std::int64_t>(value.element()));
    proto.text_if_any(tensor_field::name, name);
    if (value.element() == element_type::string) {
      for (const std::string_view item : strings_in(value)) proto.text(tensor_field::string_data, item);
    } else if (note.form == tensor_form::encoded && bit_width(value.element()) == 0) {
      proto.splice(value);
    } else if (!location_.empty() && value.byte_size() >= smallest_external) {
      write_external(proto, value);
    } else if (note.form != tensor_form::varints || !write_if_shorter_as_varints(proto, value)) {
      proto.contents(tensor_field::raw_data, value);
    }
    proto.encoded(note.rest);
    return proto;
  }

  /// The contents of the data file.
  [[nodiscard]] const wire_message& external_data() const { return external_; }

 private:
  /// Shape inference in ONNX and its runtimes cannot read external tensors.
  static constexpr std::size_t smallest_external = 1024;

  static bool write_if_shorter_as_varints(wire_message& proto, const tensor& value) {
    if (!is_integer(value.element()) || bit_width(value.element()) <= 8) return false;
    wire_message packed;
    for (const std::int64_t item : unpack_integers(value)) packed.varint(static_cast<std::uint64_t>(item));
    if (packed.size() >= value.byte_size()) return false;
    proto.child(typed_field(value.element()), packed);
    return true;
  }

  /// Large tensors start on a page, so that a runtime can map them.
  void write_external(wire_message& proto, const tensor& value) {
    const std::size_t alignment = value.byte_size() >= (std::size_t{1} << 20U) ? 4096 : 16;
    external_.encoded(std::string((alignment - (external_.size() % alignment)) % alignment, '\0'));
    proto.child(tensor_field::external_data, string_entry("location", location_));
    proto.child(tensor_field::external_data, string_entry("offset", message(external_.size())));
    proto.child(tensor_field::external_data, string_entry("length", message(value.byte_size())));
    proto.integer(tensor_field::data_location, 1);
    external_.splice(value);
  }

  std::string location_;
  wire_message external_;
};

}  // namespace regraft::detail::onnx_io
