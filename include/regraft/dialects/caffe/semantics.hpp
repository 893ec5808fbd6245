// What a layer's attributes mean, for the shape rules and the passes alike. Settings that Caffe rejects are
// errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/caffe/ops.hpp"

namespace regraft::caffe_semantics {

/// No blob of Caffe's holds more elements, or has more axes.
inline constexpr std::int64_t most_elements = std::numeric_limits<std::int32_t>::max();
inline constexpr std::size_t most_axes = 32;

inline std::size_t blob_count(node layer) {
  return std::min(static_cast<std::size_t>(layer[caffe_ops::any_layer::blob_count]), layer.input_count());
}

inline std::size_t bottom_count(node layer) { return layer.input_count() - blob_count(layer); }

/// How many blobs Caffe stores for a stock layer.
inline std::size_t blobs_expected(node layer) {
  using namespace caffe_ops;
  const auto count = [](bool held) -> std::size_t { return held ? 1 : 0; };
  if (layer.is<convolution, deconvolution, convolution_depthwise, depthwise_convolution>())
    return 1 + count(layer[convolution::bias_term] != 0);
  if (layer.is<inner_product>()) return 1 + count(layer[inner_product::bias_term] != 0);
  if (layer.is<embed>()) return 1 + count(layer[embed::bias_term] != 0);
  if (layer.is<scale>()) return count(bottom_count(layer) == 1) + count(layer[scale::bias_term] != 0);
  if (layer.is<bias>()) return count(bottom_count(layer) == 1);
  return layer.is<batch_norm>() ? 3 : count(layer.is<prelu, normalize, parameter>());
}

inline bool lacks_weights(node layer) {
  if (layer.is<caffe_ops::batch_norm>() && layer[caffe_ops::batch_norm::use_global_stats] == 0) return false;
  return blob_count(layer) < blobs_expected(layer);
}

inline bool knows_ranks(node layer) {
  return std::ranges::all_of(layer.operands(),
                             [](const out_port& operand) { return operand && operand.shape().has_rank(); });
}

/// `axis` counted from the front.
inline std::size_t axis_of(const shape& sizes, std::int64_t axis) {
  const auto found = normalize_axis(axis, sizes.rank());
  if (!found) fail("there is no axis ", axis, " in ", sizes);
  return *found;
}

/// The sizes of the axes from `first` up to `end`, as far as there are any.
inline dims sizes_between(const shape& sizes, std::size_t first, std::size_t end = most_axes) {
  const auto place = [&](std::size_t axis) {
    return sizes.begin() + static_cast<std::ptrdiff_t>(std::min(axis, sizes.rank()));
  };
  return {place(first), place(end)};
}

inline dims joined(dims front, const dims& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

/// A blob of fewer than two axes has one channel.
inline dim channels_of(const shape& sizes) { return sizes.rank() > 1 ? sizes[1] : dim(1); }

template <class Op>
std::int64_t positive(node layer, const attribute_key<Op, std::int64_t>& key) {
  if (layer[key] < 1) fail(key.name, " must be given, and be positive");
  return layer[key];
}

/// Each list has an entry for each spatial axis.
struct window {
  ints kernel;
  ints stride;
  ints pad;
  ints dilation;
  bool rounds_up = false;

  [[nodiscard]] std::int64_t span(std::size_t axis) const {
    return (dilation[axis] * (kernel[axis] - 1)) + 1;
  }

  /// The padding after `size` elements that lets `count` windows fit.
  [[nodiscard]] dim end_pad(std::size_t axis, const dim& size, const dim& count) const {
    return max(pad[axis], ((count - 1) * stride[axis]) + span(axis) - size - pad[axis]);
  }

  [[nodiscard]] bool is_padded() const { return pad != ints(pad.size(), 0); }

  [[nodiscard]] dim pooled_size(std::size_t axis, const dim& size) const {
    const dim room = size + (2 * pad[axis]) - kernel[axis];
    if (!rounds_up) return floor_div(room, stride[axis]) + 1;
    const dim count = ceil_div(room, stride[axis]) + 1;
    // With padding on any axis, a last window that would start past the data is dropped.
    return is_padded() ? min(count, max(count - 1, ceil_div(size + pad[axis], stride[axis]))) : count;
  }
};

/// A setting for each of `axes` spatial axes, from its list or its `_h` and `_w` forms.
inline ints per_axis(node layer, std::string_view list, std::string_view stem, std::size_t axes,
                     std::int64_t fallback, std::int64_t least) {
  ints values = layer[attribute_key<void, ints>{list}];
  const std::int64_t* height = layer.find(attribute_key<void, std::int64_t>{message(stem, "_h")});
  const std::int64_t* width = layer.find(attribute_key<void, std::int64_t>{message(stem, "_w")});
  if (height != nullptr || width != nullptr) {
    if (!values.empty()) fail("give either ", list, " or ", stem, "_h and ", stem, "_w, not both");
    if (axes != 2) fail(stem, "_h and ", stem, "_w need 2 spatial axes, not ", axes);
    values = {height != nullptr ? *height : 0, width != nullptr ? *width : 0};
  }
  if (values.size() <= 1) values = ints(axes, values.empty() ? fallback : values.front());
  if (values.size() != axes) fail(list, " must be given once, or for each of the ", axes, " spatial axes");
  if (std::ranges::any_of(values, [&](std::int64_t value) { return value < least; }))
    fail(list, " must be at least ", least, " on each axis, not ", values);
  return values;
}

inline window window_of(node layer, std::size_t axes) {
  using keys = caffe_ops::convolution_keys;
  return {.kernel = per_axis(layer, keys::kernel_size.name, "kernel", axes, 0, 1),
          .stride = per_axis(layer, keys::stride.name, "stride", axes, 1, 1),
          .pad = per_axis(layer, keys::pad.name, "pad", axes, 0, 0),
          .dilation = per_axis(layer, keys::dilation.name, "dilation", axes, 1, 1)};
}

/// Not for global pooling.
inline window pooling_window(node layer) {
  using caffe_ops::pooling;
  window found = window_of(layer, 2);
  found.rounds_up = layer[pooling::round_mode] == "CEIL" && layer[pooling::ceil_mode] != 0;
  return found;
}

/// The window with which SPP cuts each side of a plane into 2 to the power of `level` bins.
inline window pyramid_window(std::int64_t height, std::int64_t width, std::int64_t level) {
  const std::int64_t bins = std::int64_t{1} << level;
  window found{.kernel = {}, .stride = {}, .pad = {}, .dilation = {1, 1}, .rounds_up = true};
  for (const std::int64_t size : {height, width}) {
    found.kernel.push_back((size + bins - 1) / bins);
    found.pad.push_back(((found.kernel.back() * bins) - size + 1) / 2);
  }
  found.stride = found.kernel;
  return found;
}

/// How a convolution of any kind meets its bottom.
struct convolution_plan {
  /// That of the channels.
  std::size_t axis;
  window slide;
  dim groups;
  dim outputs;
  dims weights;
};

inline convolution_plan plan_convolution(node layer, const shape& bottom) {
  using keys = caffe_ops::convolution_keys;
  const std::size_t axis = axis_of(bottom, layer[keys::axis]);
  const window slide = window_of(layer, bottom.rank() - axis - 1);
  const dim& channels = bottom[axis];
  const bool unrolls = layer.is<caffe_ops::im2col>();
  const bool depthwise = layer.is<caffe_ops::convolution_depthwise>() || unrolls;
  const dims kernel = shape(slide.kernel).sizes();
  const dim groups = depthwise ? channels : dim(positive(layer, keys::group));
  dim outputs = unrolls ? channels * product(kernel) : channels;
  if (!depthwise || (!unrolls && layer[keys::num_output] != 0)) outputs = positive(layer, keys::num_output);
  const dims weights = layer.is<caffe_ops::deconvolution>() ? dims{channels, floor_div(outputs, groups)}
                                                            : dims{outputs, floor_div(channels, groups)};
  return {axis, slide, groups, outputs, joined(weights, kernel)};
}

/// Where the second input of a Scale or a Bias starts in the first, and the sizes that it must have.
inline std::pair<std::size_t, dims> broadcast_range(node layer, const shape& data,
                                                    const shape& second_bottom) {
  using keys = caffe_ops::broadcast_keys;
  const bool learned = bottom_count(layer) == 1;
  if (!learned && second_bottom.has_rank(0)) return {0, {}};
  const std::size_t axis = axis_of(data, layer[keys::axis]);
  const auto room = static_cast<std::int64_t>(data.rank() - axis);
  const std::int64_t count =
      learned ? layer[keys::num_axes] : static_cast<std::int64_t>(second_bottom.rank());
  if (count < -1 || count > room) fail(data, " has no ", count, " axes from axis ", axis, " on");
  return {axis, sizes_between(data, axis, axis + static_cast<std::size_t>(count == -1 ? room : count))};
}

/// Where a Crop starts on each axis from its `axis` on.
inline ints crop_offsets(node layer, const shape& data) {
  const std::size_t axes = data.rank() - axis_of(data, layer[caffe_ops::crop::axis]);
  const ints& given = layer[caffe_ops::crop::offset];
  if (given.size() <= 1) return ints(axes, given.empty() ? 0 : given.front());
  if (given.size() != axes) fail("offset must be given once, or for each of the ", axes, " cropped axes");
  return given;
}

inline ints permutation(node layer, std::size_t rank) {
  ints order = layer[caffe_ops::permute::order];
  for (std::int64_t axis = 0; std::cmp_less(axis, rank); ++axis) {
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
  }
  if (order.size() != rank)
    fail("the order ", layer[caffe_ops::permute::order], " does not fit ", rank, " axes");
  return order;
}

struct box_size {
  double width;
  double height;
};

/// The default boxes of one cell of a PriorBox, in pixels.
inline std::vector<box_size> prior_sizes(node layer) {
  using caffe_ops::prior_box;
  constexpr std::size_t most_listed = 256;
  const floats& least = layer[prior_box::min_size];
  const floats& most = layer[prior_box::max_size];
  if (least.empty()) fail("min_size must be given");
  if (std::max(least.size(), layer[prior_box::aspect_ratio].size()) > most_listed)
    fail("min_size and aspect_ratio may each be given at most ", most_listed, " times");
  if (!most.empty() && most.size() != least.size()) fail("each min_size needs a max_size, if any has one");
  std::vector<double> ratios{1};
  for (const double ratio : layer[prior_box::aspect_ratio]) {
    if (!(ratio > 0)) fail("aspect_ratio must be positive");
    if (std::ranges::any_of(ratios, [&](double seen) { return std::abs(seen - ratio) < 1e-6; })) continue;
    ratios.push_back(ratio);
    if (layer[prior_box::flip] != 0) ratios.push_back(1 / ratio);
  }
  std::vector<box_size> boxes;
  for (std::size_t index = 0; index < least.size(); ++index) {
    if (!(least[index] > 0)) fail("min_size must be positive");
    // The layer drops the fractions of its sizes, and nets were trained with that.
    const double side = std::trunc(least[index]);
    boxes.push_back({side, side});
    if (!most.empty()) {
      if (!(most[index] > least[index])) fail("max_size must be greater than min_size");
      const double middle = std::sqrt(side * std::trunc(most[index]));
      boxes.push_back({middle, middle});
    }
    for (const double ratio : std::span(ratios).subspan(1))
      boxes.push_back({side * std::sqrt(ratio), side / std::sqrt(ratio)});
  }
  return boxes;
}

}  // namespace regraft::caffe_semantics
