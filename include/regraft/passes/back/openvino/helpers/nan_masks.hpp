// A convolution of finite numbers and NaN gives NaN in all channels of a place, or in none. So in a stack of
// convolutions and bounded activations, one channel beside the stack can say where NaN belongs: a mask of 0
// and NaN. The activations stay fused into their convolutions, and the mask is added where a value leaves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "regraft/passes/back/openvino/helpers/special_values.hpp"

namespace regraft::to_openvino {

class nan_masks {
 public:
  nan_masks(body scope, const special_values& known) : known_(&known) {
    for (const node layer : scope.nodes()) {
      if (!is_uniform(layer)) continue;
      layers_.push_back(layer);
      masks_.try_emplace(layer.out());
    }
  }

  /// The activations whose NaN a mask can stand for.
  [[nodiscard]] std::vector<node> activations() const {
    std::vector<node> found = layers_;
    std::erase_if(found, [](node layer) { return !is_activation(layer); });
    return found;
  }

  /// Gives NaN back to all that read the stacks from outside.
  void restore(rewriter& rw) {
    std::unordered_set<out_port> lacking;
    for (const node layer : layers_) {
      const out_port value = layer.out();
      masks_[value] = mask_of(layer, rw);
      if (is_activation(layer) ||
          std::ranges::any_of(layer.operands(), [&](const out_port& x) { return lacking.contains(x); }))
        lacking.insert(value);
    }
    for (const node layer : layers_) {
      if (lacking.contains(layer.out())) add_mask(rw[layer.out()]);
    }
  }

 private:
  static bool is_activation(node layer) { return layer.is<to::clamp, to::relu>(); }

  /// Whether `layer` gives no infinity, and NaN alike in all channels.
  [[nodiscard]] bool is_uniform(node layer) const {
    const bool convolves = layer.is<to::convolution, to::group_convolution>();
    if (!convolves && !is_activation(layer) && !layer.is<to::add, to::multiply, to::subtract>()) return false;
    if (known_->in(layer.out()) != specials::nan) return false;
    if (convolves) {
      return !known_->may_be_nan(layer.operand(1)) &&
             (layer.is<to::convolution>() || masks_.contains(layer.operand(0)));
    }
    return std::ranges::all_of(layer.operands(), [&](const out_port& x) {
      return masks_.contains(x) ? x.shape() == layer.out().shape() : !known_->may_be_nan(x);
    });
  }

  [[nodiscard]] out_port mask_of(node layer, rewriter& rw) const {
    if (layer.is<to::convolution, to::group_convolution>()) return spread_by(layer, rw);
    out_port sum;
    for (const out_port& x : layer.operands()) {
      const auto found = masks_.find(x);
      if (found == masks_.end() || found->second == sum) continue;
      sum = sum ? broadcasting<to::add>(rw[sum], found->second) : found->second;
    }
    return sum;
  }

  /// The same window with weights of 0, on the mask of the data or else on the data.
  [[nodiscard]] out_port spread_by(node conv, rewriter& rw) const {
    const auto found = masks_.find(conv.operand(0));
    const bool has_mask = found != masks_.end();
    const ints weights = conv.operand(1).shape().extents().value();
    ints extents(weights.end() - rank_of(conv.out()), weights.end());
    extents[0] = 1;
    if (has_mask) extents[1] = 1;
    const auto are = [&](const auto& key, std::int64_t wanted) {
      return std::ranges::all_of(conv[key], [&](std::int64_t amount) { return amount == wanted; });
    };
    using tag = to::convolution;
    if (has_mask && checked_product(extents) == 1 && are(tag::strides, 1) && are(tag::pads_begin, 0) &&
        are(tag::pads_end, 0))
      return found->second;
    const term x = rw[has_mask ? found->second : conv.operand(0)];
    const std::vector<attribute> settings(conv.attributes().begin(), conv.attributes().end());
    return make<tag>(x, computed(broadcast_to(scalar_like(x, 0), numbers(x, extents))), settings);
  }

  void add_mask(const term& value) const {
    out_port whole;
    for (const in_port& use : value.destinations()) {
      const node reader = use.consumer();
      if (reader.is<to::shape_of>() || (reader.output_count() > 0 && masks_.contains(reader.out()))) continue;
      if (!whole) whole = broadcasting<to::add>(value, masks_.at(value));
      reader.set_operand(use.index(), whole);
    }
  }

  const special_values* known_;
  std::vector<node> layers_;
  /// Null until `restore` makes them.
  std::unordered_map<out_port, out_port> masks_;
};

}  // namespace regraft::to_openvino
