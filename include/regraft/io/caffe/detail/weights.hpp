// The blobs of a caffemodel, by the names of their layers.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/attribute.hpp"
#include "regraft/io/detail/wire.hpp"

namespace regraft::detail::caffe_io {

/// Makes a float tensor over a part of the caffemodel, and keeps that alive.
using blob_lender = std::function<tensor(ints extents, byte_span part)>;

inline void require_blob_size(const ints& extents, std::size_t count) {
  if (checked_product(extents) != static_cast<std::int64_t>(count))
    fail("a blob of the shape ", extents, " holds ", count, " values");
}

class caffemodel {
 public:
  caffemodel(std::string_view bytes, blob_lender lend, const passed_bytes& passed = keep_bytes)
      : lend_(std::move(lend)) {
    constexpr field_number current_layers = 100;
    constexpr field_number v1_layers = 2;
    constexpr field_number v0_layer_in_v1 = 1;
    require_binary(bytes);
    for (const wire_field& field : wire_view(bytes)) {
      if (field.number == current_layers) {
        add(field.text(), {.name = 1, .blobs = 7});
      } else if (field.number == v1_layers) {
        const wire_view layer = field.text();
        layer.has(v0_layer_in_v1) ? add(layer.child(v0_layer_in_v1), {.name = 1, .blobs = 50})
                                  : add(layer, {.name = 4, .blobs = 6});
      }
      passed(bytes_of(field.whole));
    }
    if (layers_.empty()) fail("the file holds no layers, and so no weights");
  }

  /// Layers that share a name take their blobs in turn. There are none for a name that the file lacks.
  tensors take(std::string_view layer) {
    const auto found = layers_.find(layer);
    if (found == layers_.end()) return {};
    tensors blobs;
    for (const std::string_view blob : found->second.front()) blobs.push_back(read_blob(blob));
    found->second.pop_front();
    if (found->second.empty()) layers_.erase(found);
    return blobs;
  }

 private:
  struct layer_fields {
    field_number name;
    field_number blobs;
  };

  /// The key of a layer holds a control character in either form, so text is never a caffemodel.
  static void require_binary(std::string_view bytes) {
    const auto is_text = [](unsigned char byte) { return byte >= ' ' || (byte >= '\t' && byte <= '\r'); };
    if (bytes.starts_with("\x89HDF"))
      fail("the weights are in HDF5; save them from Caffe as a binary .caffemodel");
    if (!bytes.empty() && std::ranges::all_of(bytes, is_text))
      fail("the file is text, such as a prototxt or a Git LFS pointer, and holds no weights; ",
           "a .caffemodel is binary");
  }

  void add(wire_view layer, layer_fields fields) {
    layers_[std::string(layer.text(fields.name))].push_back(layer.texts(fields.blobs));
  }

  [[nodiscard]] tensor read_blob(wire_view blob) const {
    enum : std::uint8_t { num = 1, width = 4, data = 5, shape = 7, double_data = 8, shape_dim = 1 };
    enum : std::uint8_t { raw_data_type = 10, raw_data = 12 };
    ints extents;
    ints legacy;
    std::string_view only_run;
    std::size_t runs = 0;
    std::string doubles;
    std::string_view raw;
    for (const wire_field& field : blob) {
      if (field.number <= width) {
        legacy.resize(width);
        legacy[field.number - num] = field.integer();
      } else if (field.number == shape) {
        extents = wire_view(field.text()).integers(shape_dim);
      } else if (field.number == data) {
        only_run = field.fixed(sizeof(float));
        ++runs;
      } else if (field.number == double_data) {
        doubles += field.fixed(sizeof(double));
      } else if (field.number == raw_data) {
        raw = field.text();
      }
    }
    if (!legacy.empty()) extents = legacy;
    if (runs == 0 && !raw.empty()) return read_raw(extents, blob.integer(raw_data_type), raw);
    if (runs == 1 && doubles.empty()) {
      require_blob_size(extents, only_run.size() / sizeof(float));
      return lend_(extents, bytes_of(only_run));
    }
    const floats values =
        doubles.empty() ? blob.floats(data) : decode_elements<float>(element_type::f64, bytes_of(doubles));
    require_blob_size(extents, values.size());
    return make_tensor(element_type::f32, extents, values);
  }

  /// NVIDIA's fork and OpenCV store a blob as bytes, in any of three widths.
  static tensor read_raw(const ints& extents, std::int64_t type, std::string_view bytes) {
    constexpr std::array types{element_type::f64, element_type::f32, element_type::f16};
    if (type < 0 || std::cmp_greater_equal(type, types.size())) fail("a blob's raw data are not floats");
    const element_type element = types[static_cast<std::size_t>(type)];
    const auto width = static_cast<std::size_t>(bit_width(element) / 8);
    if (bytes.size() % width != 0) fail("a blob's raw data end in the middle of a value");
    require_blob_size(extents, bytes.size() / width);
    return make_tensor(element_type::f32, extents, decode_elements<float>(element, bytes_of(bytes)));
  }

  blob_lender lend_;
  std::map<std::string, std::deque<std::vector<std::string_view>>, std::less<>> layers_;
};

}  // namespace regraft::detail::caffe_io
