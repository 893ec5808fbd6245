// What the decompositions of convolutions and pools share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/semantics/window.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft::decompositions {

/// A window's geometry as lists of numbers.
struct window_settings {
  ints kernel{};
  ints strides{};
  ints dilations{};
  ints before{};
  ints after{};
  /// How far the last window of a pool with `ceil_mode` may reach past the padding.
  ints overhang{};

  /// As the attribute has them.
  [[nodiscard]] ints pads() const {
    ints all = before;
    all.insert(all.end(), after.begin(), after.end());
    return all;
  }

  /// As a Pad of the whole tensor has them.
  [[nodiscard]] ints tensor_pads() const {
    ints all = pads();
    all.insert(all.begin() + std::ssize(before), 2, 0);
    all.insert(all.begin(), 2, 0);
    return all;
  }

  [[nodiscard]] window_settings with_overhang() const {
    window_settings wider = *this;
    for (std::size_t axis = 0; axis < after.size(); ++axis) wider.after[axis] += overhang[axis];
    return wider;
  }

  [[nodiscard]] std::int64_t area() const { return checked_product(kernel).value_or(0); }
};

/// Nothing if the padding depends on a size that is not static.
inline std::optional<window_settings> window_of(const site& op) {
  const auto axes = onnx_semantics::window_axes(op.root());
  if (!axes) return std::nullopt;
  window_settings found;
  for (const onnx_semantics::window_axis& axis : *axes) {
    const dim padded = op.in().shape()[found.kernel.size() + 2] + axis.pads.before + axis.pads.after;
    dim overhang = 0;
    if (op[o::max_pool::ceil_mode] != 0) {
      overhang = max(((axis.output - 1) * axis.stride) + axis.extent() - padded, 0);
      // With this much, rounding down counts the windows that rounding up would.
      if (!overhang.is_constant() && axis.output == ceil_div(padded - axis.extent(), axis.stride) + 1)
        overhang = axis.stride - 1;
    }
    if (!axis.pads.before.is_constant() || !axis.pads.after.is_constant() || !overhang.is_constant())
      return std::nullopt;
    found.kernel.push_back(axis.kernel);
    found.strides.push_back(axis.stride);
    found.dilations.push_back(axis.dilation);
    found.before.push_back(axis.pads.before.value());
    found.after.push_back(axis.pads.after.value());
    found.overhang.push_back(overhang.value());
  }
  return found;
}

/// An op with one spatial axis, on an image of one row. Its weights, if any, are operand `Weights`.
template <std::size_t Weights = 0>
outcome as_one_row(const site& op) {
  if (rank_of(op.in()) != 3) return refuse("it has other than one spatial axis");
  std::vector<attribute> settings;
  const auto extend = [&](const auto& key, std::int64_t neutral) {
    ints listed = op[key];
    if (listed.size() == 1) settings.push_back((key = ints{neutral, listed[0]}).setting);
    if (listed.size() == 2) settings.push_back((key = ints{neutral, listed[0], neutral, listed[1]}).setting);
    if (listed.size() == 3) settings.push_back((key = ints{neutral, listed[2]}).setting);
  };
  using tag = o::conv_transpose;
  for (const auto& key : {tag::kernel_shape, tag::strides, tag::dilations, tag::output_shape}) extend(key, 1);
  for (const auto& key : {tag::pads, tag::output_padding}) extend(key, 0);
  std::vector<out_port> operands = op.root().operands();
  operands[0] = unsqueeze(op.in(), {2});
  if (Weights > 0) operands[Weights] = unsqueeze(op.in(Weights), {2});
  std::vector<out_port> made = op.rw().make_like(op.root(), operands, settings).producer().outputs();
  for (out_port& output : made)
    output = op.is_read(output.index()) ? squeeze(op.rw()[output], {2}) : out_port();
  return op.become(made);
}

/// The same op with the padding that `auto_pad` stands for.
inline outcome with_stated_pads(const site& op) {
  const auto window = window_of(op);
  if (op[o::conv::auto_pad] == "NOTSET") return refuse("its padding is stated already");
  if (!window) return refuse("its padding is not static");
  const node made = op.rw()
                        .make_like(op.root(), op.root().operands(), o::conv::auto_pad = "NOTSET",
                                   o::conv::pads = window->pads())
                        .producer();
  if (!op.rw().is_legal(made)) return unwanted();
  return op.become(made.outputs());
}

}  // namespace regraft::decompositions
