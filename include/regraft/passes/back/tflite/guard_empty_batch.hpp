// Layers(x)  ->  SLICE(Layers(PAD(x))), where the PAD adds one image to an empty batch, and none to any other
//
// On an empty batch, the default delegate leaves the sizes of a window's output unset. The guard stands
// around the whole model if each output has the batch, and else around the layers that follow such a window.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/passes/back/tflite/fuse_quantizers.hpp"

namespace regraft {
namespace to_tflite {

inline bool fails_on_empty_batch(node layer) {
  return layer.is<to::average_pool_2d, to::conv_2d, to::depth_to_space, to::depthwise_conv_2d,
                  to::max_pool_2d, to::space_to_depth>() &&
         !provably_positive(layer.out().shape()[0]);
}

inline term size_along(const term& x, std::int64_t axis) {
  return make<to::gather>(word_shape(x), words({axis}));
}

/// `x` with zeros in a size of 1 along `axis`, if that is empty.
inline term never_empty(const term& x, std::int64_t axis, const quantization& steps = {}) {
  ints behind_axis(2 * x.shape().rank(), 0);
  behind_axis.at(static_cast<std::size_t>((2 * axis) + 1)) = 1;
  const term missing = make<to::sub>(words({1}), make<to::minimum>(size_along(x, axis), words({1})));
  const term amounts = make<to::mul>(missing, words(behind_axis).reshaped({rank_of(x), 2}));
  if (!steps) return make<to::pad>(x, amounts);
  return make<to::pad>(x, amounts, steps.of_operand(0), steps.of_result(x.element()));
}

/// `y` up to `size`, a list of one, along `axis`.
inline term cropped(const term& y, std::int64_t axis, const term& size) {
  std::vector<out_port> sizes(y.shape().rank(), y.rw().constant(words({-1})));
  sizes.at(static_cast<std::size_t>(axis)) = size;
  const out_port list =
      sizes.size() == 1 ? sizes.front() : y.rw().make<to::concatenation>(sizes, to::concatenation::axis = 0);
  return make<to::slice>(y, words(ints(sizes.size(), 0)), list);
}

inline ints axes_of_size(const out_port& x, const dim& size) {
  ints axes = axis_range(0, x.shape().sizes().size());
  std::erase_if(axes, [&](std::int64_t axis) { return x.shape()[axis] != size; });
  return axes;
}

/// Whether `batch` is a size of inputs that can be padded, and empties each output without changing the rest.
inline bool empties_model(body main, const dim& batch) {
  const auto name = batch.symbol_name();
  const auto is_apart = [&](const dim& size) {
    const auto emptied = [&](std::string_view symbol) {
      return symbol == name ? std::optional<dim>(0) : std::nullopt;
    };
    return size == batch || (size.follows_from_inputs() && identical(substitute(size, emptied), size));
  };
  const auto has_batch = [&](node input) { return !axes_of_size(input.out(), batch).empty(); };
  const auto can_be_padded = [&](node input) {
    return !has_batch(input) || holds(plain_numbers, input.out().element());
  };
  const auto can_be_cropped = [&](node output) {
    const out_port y = output.operand(0);
    return !axes_of_size(y, batch).empty() && holds(movable, y.element()) &&
           std::ranges::all_of(y.shape(), is_apart);
  };
  return name && std::ranges::any_of(main.parameters(), has_batch) &&
         std::ranges::all_of(main.parameters(), can_be_padded) &&
         std::ranges::all_of(main.results(), can_be_cropped);
}

inline void guard_model(body main, const dim& batch, rewriter& rw) {
  std::vector<std::pair<node, ints>> outputs;
  for (const node output : main.results())
    outputs.emplace_back(output, axes_of_size(output.operand(0), batch));
  term size = rw[{}];
  for (const node input : main.parameters()) {
    const std::vector<in_port> uses = input.out().destinations();
    term x = rw[input.out()];
    for (const std::int64_t axis : axes_of_size(x, batch)) {
      if (!size) size = size_along(x, axis);
      x = never_empty(x, axis);
    }
    for (const in_port& use : uses) use.consumer().set_operand(use.index(), x);
  }
  for (const auto& [output, axes] : outputs) {
    for (const std::int64_t axis : axes) output.set_operand(0, cropped(rw[output.operand(0)], axis, size));
  }
}

/// The layers of a body that get a batch of at least 1. What they make of an added image is cut off, so they
/// need only run on it, and give one row more.
class guarded_layers {
 public:
  explicit guarded_layers(body scope) {
    for (const node layer : scope.nodes()) {
      if (!fails_on_empty_batch(layer) &&
          std::ranges::none_of(layer.operands(), [&](const out_port& x) { return is_guarded(x); }))
        continue;
      if (!follows_batch(layer)) continue;
      layers_.push_back(layer);
      members_.insert(layer);
    }
  }

  [[nodiscard]] node first() const { return layers_.empty() ? node() : layers_.front(); }

  void guard(rewriter& rw) const {
    std::vector<in_port> entries;
    std::vector<std::pair<out_port, out_port>> exits;
    // For each layer, a value outside that has its batch. Shapes are read before any of them changes.
    std::unordered_map<node, out_port> witnesses;
    for (const node layer : layers_) {
      for (std::size_t input = 0; input < layer.input_count(); ++input) {
        const out_port x = layer.operand(input);
        if (!has_batch_of(x, layer)) continue;
        witnesses.try_emplace(layer, is_guarded(x) ? witnesses.at(x.producer()) : x);
        if (!is_guarded(x)) entries.push_back(layer.in(input));
      }
      for (const out_port& y : layer.outputs()) {
        if (y.any_destination([&](const in_port& use) { return is_outside(use); }))
          exits.emplace_back(y, witnesses.at(layer));
      }
    }
    for (const auto& [y, witness] : exits) {
      std::vector<in_port> uses = y.destinations();
      std::erase_if(uses, [&](const in_port& use) { return !is_outside(use); });
      const term cut = cropped(rw[y], 0, size_along(rw[witness], 0));
      for (const in_port& use : uses) use.consumer().set_operand(use.index(), cut);
    }
    std::unordered_map<out_port, out_port> padded;
    for (const in_port& use : entries) {
      const out_port x = use.consumer().operand(use.index());
      const quantization steps = to::operand_quantization(use.consumer(), use.index());
      if (steps || !padded.contains(x)) padded[x] = never_empty(rw[x], 0, steps);
      use.consumer().set_operand(use.index(), padded[x]);
    }
  }

 private:
  [[nodiscard]] bool is_guarded(const out_port& x) const { return x && members_.contains(x.producer()); }
  [[nodiscard]] bool is_outside(const in_port& use) const { return !members_.contains(use.consumer()); }

  static bool has_batch_of(const out_port& x, node layer) {
    return x && !x.shape().sizes().empty() && x.shape()[0] == layer.out().shape()[0];
  }

  /// Whether the batch goes from axis 0 of operands to axis 0 of the outputs, and has no other way there.
  [[nodiscard]] bool follows_batch(node layer) const {
    if (!is_operation(layer) || layer.has_bodies() || layer.out().shape().sizes().empty()) return false;
    const dim batch = layer.out().shape()[0];
    const auto is_plain = [&](const out_port& x) {
      return fails_on_empty_batch(layer) ||
             std::ranges::count(x.shape(), batch) == (has_batch_of(x, layer) ? 1 : 0);
    };
    for (std::size_t input = 0; input < layer.input_count(); ++input) {
      const out_port x = layer.operand(input);
      if (!x || is<builtin_ops::constant>(x)) continue;
      const bool may_hold_sizes = is_integer(x.element()) && bit_width(x.element()) > 8;
      const bool can_be_padded = x.element() == element_type::f32 || to::operand_quantization(layer, input);
      if (may_hold_sizes || !is_plain(x) ||
          (has_batch_of(x, layer) ? !is_guarded(x) && !can_be_padded : is_guarded(x)))
        return false;
    }
    return std::ranges::all_of(layer.outputs(),
                               [&](const out_port& y) { return has_batch_of(y, layer) && is_plain(y); });
  }

  std::vector<node> layers_;
  std::unordered_set<node> members_;
};

}  // namespace to_tflite

namespace passes {
struct guard_empty_batch;
}

template <>
struct pass<passes::guard_empty_batch> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::fuse_tflite_quantizers>;
  static constexpr auto condition = tflite_fusion::condition;

  static void run(body scope, rewriter& rw) {
    using namespace to_tflite;
    const std::vector<node> all = scope.nodes();
    const auto window = std::ranges::find_if(all, fails_on_empty_batch);
    if (window == all.end()) return;
    if (const dim batch = window->out().shape()[0]; !scope.parent() && empties_model(scope, batch)) {
      rw.attempt(*window, [&] {
        guard_model(scope, batch, rw);
        return outcome();
      });
    }
    const guarded_layers layers(scope);
    if (!layers.first()) return;
    rw.attempt(layers.first(), [&] {
      layers.guard(rw);
      return outcome();
    });
  }
};

}  // namespace regraft
