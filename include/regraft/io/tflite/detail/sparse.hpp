// Makes a sparse weight dense. Its axes, some of them cut into blocks, are stored one inside the other, each
// either whole or as compressed rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "regraft/core/tensor_layout.hpp"
#include "regraft/io/tflite/detail/table.hpp"

namespace regraft::detail::tflite_io {

class sparse_reader {
 public:
  sparse_reader(flat_file& file, const table& sparsity, element_type element, const ints& extents)
      : file_(&file),
        element_(element),
        extents_(extents),
        width_(static_cast<std::size_t>(bit_width(element) / 8)) {
    const ints order = sparsity.list<std::int32_t>(sparsity_fields::traversal_order);
    const ints blocked = sparsity.list<std::int32_t>(sparsity_fields::block_map);
    const std::vector<table> stored = sparsity.children(sparsity_fields::dimensions);
    require(width_ > 0 && blocked.size() <= extents.size() && stored.size() == order.size() &&
            std::ranges::is_permutation(order, axis_range(0, extents.size() + blocked.size())));
    // The blocks are further axes, after the tensor's own.
    ints sizes = extents;
    ints strides = row_major_strides(extents);
    const ints places = inverse_permutation(order);
    for (const std::int64_t listed_axis : blocked) {
      const auto axis = static_cast<std::size_t>(listed_axis);
      const std::int64_t block =
          listed(stored, places[sizes.size()], "axis").scalar<std::int32_t>(dimension_fields::dense_size);
      require(axis < extents.size() && block > 0 && sizes[axis] >= block && sizes[axis] % block == 0);
      sizes.push_back(block);
      strides.push_back(strides[axis]);
      sizes[axis] /= block;
      strides[axis] *= block;
    }
    for (const table& axis : stored) {
      const auto index = static_cast<std::size_t>(order[levels_.size()]);
      levels_.push_back(
          {sizes[index], strides[index], axis.scalar<std::uint8_t>(dimension_fields::format) != 0,
           indices(axis, dimension_fields::segments_kind), indices(axis, dimension_fields::indices_kind)});
    }
  }

  tensor densify(byte_span values) {
    const auto size = packed_size(element_, extents_);
    require(size.has_value());
    file_->spend(*size / 16);
    values_ = values;
    dense_.resize(*size);
    if (*size > 0) visit(0, 0, 0);
    return tensor::owning(element_, extents_, std::move(dense_));
  }

 private:
  struct level {
    std::int64_t size;
    std::int64_t stride;
    bool is_compressed;
    ints segments;
    ints indices;
  };

  static void require(bool holds) {
    if (!holds) fail("the file is damaged: a sparse tensor does not fit its shape");
  }

  static ints indices(const table& axis, field kind) {
    const table holder = axis.child(kind + 1);
    switch (axis.scalar<std::uint8_t>(kind)) {
      case 1: return holder.list<std::int32_t>(0);
      case 2: return holder.list<std::uint16_t>(0);
      default: return holder.list<std::uint8_t>(0);
    }
  }

  /// `position` counts the stored entries of the level above, and `place` the elements of the dense tensor.
  void visit(std::size_t depth, std::int64_t position, std::int64_t place) {
    file_->spend(1);
    if (depth == levels_.size()) {
      require(std::cmp_less(position, values_.size() / width_));
      std::memcpy(&dense_[static_cast<std::size_t>(place) * width_],
                  &values_[static_cast<std::size_t>(position) * width_], width_);
      return;
    }
    const level& axis = levels_[depth];
    const auto start = axis.is_compressed ? listed(axis.segments, position, "sparse row")
                                          : checked_multiply(position, axis.size);
    require(start && checked_add(*start, axis.size));
    const std::int64_t end =
        axis.is_compressed ? listed(axis.segments, position + 1, "sparse row") : *start + axis.size;
    for (std::int64_t entry = *start; entry < end; ++entry) {
      const std::int64_t index =
          axis.is_compressed ? listed(axis.indices, entry, "sparse entry") : entry - *start;
      require(index >= 0 && index < axis.size);
      visit(depth + 1, entry, place + (index * axis.stride));
    }
  }

  flat_file* file_;
  element_type element_;
  ints extents_;
  std::size_t width_;
  std::vector<level> levels_;
  byte_span values_;
  byte_buffer dense_;
};

}  // namespace regraft::detail::tflite_io
