// Tags for Caffe's layers. An op's name is the layer's type, its inputs the bottoms and its outputs the tops.
#pragma once

#include "regraft/core/graph.hpp"

namespace regraft::caffe_ops {

template <fixed_string Type>
struct layer : op_tag<"caffe", Type> {
  static constexpr trait traits = trait::pure;
};

/// Merges the axes from `axis` to `end_axis`, both included.
struct flatten : layer<"Flatten"> {
  static constexpr attribute_key<flatten, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<flatten, std::int64_t> end_axis{"end_axis", -1};
};

/// Cuts at each `slice_point`, or without any into equal parts.
struct slice : layer<"Slice"> {
  static constexpr attribute_key<slice, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<slice, ints> slice_point{"slice_point"};
};

}  // namespace regraft::caffe_ops
