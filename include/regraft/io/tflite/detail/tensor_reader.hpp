// Reads what a file says of one tensor: its type, its quantization and its value.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/tflite/quantization.hpp"
#include "regraft/io/tflite/detail/sparse.hpp"

namespace regraft::detail::tflite_io {

inline constexpr std::size_t most_axes = 16;

/// Makes a tensor of some bytes of the file.
using borrower = std::function<tensor(element_type, ints, byte_span)>;

/// For an `error_context`, which must not fail in its turn, as reading a name can.
inline auto naming(const table& entry) {
  return [name = entry.text(tensor_fields::name)] { return message("the tensor '", name, "'"); };
}

inline element_type element_of(const table& entry) {
  const std::size_t number = entry.scalar<std::uint8_t>(tensor_fields::type);
  if (number >= tensor_types.size() || tensor_types[number] == element_type::unknown)
    fail("the tensor '", entry.text(tensor_fields::name),
         "' holds strings, a resource or another type that is not read");
  return tensor_types[number];
}

inline ints extents_of(const table& entry) {
  ints extents = entry.list<std::int32_t>(tensor_fields::shape);
  if (extents.size() > most_axes || !packed_size(element_of(entry), extents))
    fail("the tensor '", entry.text(tensor_fields::name), "' has an impossible shape, or more than ",
         most_axes, " axes");
  return extents;
}

/// A size that the file leaves open is named after `name` and its axis.
inline value_type type_of(const table& entry, std::string_view name) {
  const ints extents = extents_of(entry);
  const ints signature = entry.list<std::int32_t>(tensor_fields::shape_signature);
  dims sizes(extents.begin(), extents.end());
  for (std::size_t axis = 0; axis < sizes.size() && signature.size() == sizes.size(); ++axis) {
    if (signature[axis] < 0) sizes[axis] = name.empty() ? dim() : dim::symbol(message(name, "_", axis));
  }
  return tensor_type(element_of(entry), std::move(sizes));
}

inline t::quantization quantization_of(const table& entry) {
  const table given = entry.child(tensor_fields::quantization);
  const error_context where(naming(entry));
  if (given.scalar<std::uint8_t>(quantization_fields::details_kind) != 0)
    fail("its quantization is in blocks, or of a custom kind");
  t::quantization steps{given.list<float, float>(quantization_fields::scale),
                        given.list<std::int64_t>(quantization_fields::zero_point)};
  if (!is_integer(element_of(entry)) || std::ranges::count(steps.scales, 0.0F) == std::ssize(steps.scales))
    return {};
  if (steps.zero_points.size() == 1) steps.zero_points = ints(steps.scales.size(), steps.zero_points.front());
  if (steps.zero_points.size() != steps.scales.size()) fail("it needs a zero point for each scale");
  if (bit_width(element_of(entry)) < 8 &&
      std::ranges::count(steps.zero_points, 0) != std::ssize(steps.zero_points))
    fail("it has fewer than 8 bits, and a zero point");
  if (steps.is_per_tensor()) return steps;
  const ints extents = extents_of(entry);
  // Some converters gave a bias the axis of its weights.
  steps.axis = extents.size() == 1 ? 0 : given.scalar<std::int32_t>(quantization_fields::dimension);
  if (listed(extents, steps.axis, "axis") != std::ssize(steps.scales))
    fail("it needs a scale for each channel");
  return steps;
}

/// The constants of a file.
class value_reader {
 public:
  value_reader(flat_file& file, const table& model, borrower borrow)
      : file_(&file), buffers_(model.children(model_fields::buffers)), borrow_(std::move(borrow)) {}

  /// Null for a tensor that is computed. A variable has the value with which the runtime starts.
  [[nodiscard]] tensor value_of(const table& entry) const {
    const error_context where(naming(entry));
    if (entry.scalar<std::uint32_t>(tensor_fields::external_buffer) != 0)
      fail("its value is in another file");
    const element_type element = element_of(entry);
    const ints extents = extents_of(entry);
    const std::size_t size = packed_size(element, extents).value_or(0);
    if (entry.scalar<std::uint8_t>(tensor_fields::is_variable) != 0 && is_computable(element)) {
      file_->spend(size);
      const t::quantization steps = quantization_of(entry);
      return broadcast_to(make_scalar(element, steps ? steps.zero_points.front() : 0), extents);
    }
    const byte_span bytes = bytes_of_buffer(entry.scalar<std::uint32_t>(tensor_fields::buffer));
    if (const table sparsity = entry.child(tensor_fields::sparsity))
      return sparse_reader(*file_, sparsity, element, extents).densify(bytes);
    if (size == 0) return tensor::owning(element, extents, {});
    return bytes.empty() ? tensor() : borrow_(element, extents, bytes.first(std::min(size, bytes.size())));
  }

 private:
  [[nodiscard]] byte_span bytes_of_buffer(std::uint32_t index) const {
    if (index == 0) return {};
    const table& buffer = listed(buffers_, index, "buffer");
    const auto offset = buffer.scalar<std::uint64_t>(buffer_fields::offset);
    const auto size = buffer.scalar<std::uint64_t>(buffer_fields::size);
    if (const byte_span inside = buffer.raw(buffer_fields::data); !inside.empty() || offset <= 1)
      return inside;
    flat_file::require(offset <= file_->bytes().size() && size <= file_->bytes().size() - offset);
    return file_->bytes().subspan(offset, size);
  }

  flat_file* file_;
  std::vector<table> buffers_;
  borrower borrow_;
};

}  // namespace regraft::detail::tflite_io
