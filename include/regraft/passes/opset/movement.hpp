// What changed between opsets in the ops that move or pick elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "regraft/dialects/onnx/semantics.hpp"
#include "regraft/passes/opset/restatement.hpp"

namespace regraft::restatements {

/// Axes that count from the back came with opset 11.
inline void count_from_front(restatement& op) {
  if (!op.falls_below(11)) return;
  const out_port measure = is<o::unsqueeze, o::one_hot>(op.root()) ? op.out() : out_port(op.in());
  const auto settle = [&](std::int64_t& axis) {
    if (axis < 0 && op.require(measure.shape().has_rank(), "an axis cannot count from the back"))
      axis += rank_of(measure);
  };
  if (const std::int64_t* given = op.root().find(o::concat::axis)) {
    std::int64_t axis = *given;
    settle(axis);
    op.root().set(o::concat::axis = axis);
  }
  if (const ints* given = op.root().find(o::squeeze::axes)) {
    ints axes = *given;
    std::ranges::for_each(axes, settle);
    op.root().set(o::squeeze::axes = axes);
  }
}

inline bool is_never_negative(const term& indices) {
  if (const auto known = indices.known().integers())
    return std::ranges::all_of(*known, [](std::int64_t index) { return index >= 0; });
  const auto items = indices.known().elements();
  return items && std::ranges::all_of(*items, [](const dim& index) { return provably_nonnegative(index); });
}

/// So did such indices.
inline void index_from_front(restatement& op) {
  const term index = op.in(1);
  if (!op.falls_below(11) || is_never_negative(index)) return;
  if (!op.require(op.in().shape().has_rank(), "an index cannot count from the back")) return;
  const term size = cast(size_of(op.in(), op[o::gather::axis]), index.element());
  const term is_negative = cast(cast(index, element_type::f32) < 0, index.element());
  op.root().set_operand(1, index + (is_negative * size));
}

inline void restate_squeeze(restatement& op) {
  if (op.falls_below(13))
    op.require(!op.in(1) || op.in(1).shape().element_count() != 0, "it needs some axes");
  op.moved(13, o::squeeze::axes, 1);
}

inline void restate_split(restatement& op) {
  const auto parts = static_cast<std::int64_t>(op.root().output_count());
  if (op.falls_below(18) && !op.in(1)) {
    const dim size = op.in().shape()[op[o::split::axis]];
    const dim length = ceil_div(size, parts);
    if (length * parts != size && op.require(size.is_constant(), "its parts cannot be unequal")) {
      ints lengths(op.root().output_count(), length.value());
      lengths.back() = size.value() - (length.value() * (parts - 1));
      op.root().set_operand(1, op.constant(make_tensor(lengths)));
    }
  }
  if (op.falls_below(18)) op.root().unset(o::split::num_outputs.name);
  op.moved(13, o::split::sizes, 1);
  if (op.rises_to(18) && !op.in(1)) op.root().set(o::split::num_outputs = parts);
}

inline void restate_slice(restatement& op) {
  using tag = o::slice;
  if (op.falls_below(11) && op.in(3) && !is_never_negative(op.in(3))) {
    auto axes = op.in(3).known().integers();
    if (!op.require(axes && op.in().shape().has_rank(), "an axis cannot count from the back") || !axes)
      return;
    for (std::int64_t& axis : *axes) axis = from_front(axis, op.in());
    op.root().set_operand(3, op.constant(make_tensor(op.in(3).element(), {std::ssize(*axes)}, *axes)));
  }
  if (op.falls_below(10) && op.in(4)) {
    const auto steps = op.in(4).known().integers();
    op.require(steps && std::ranges::count(*steps, 1) == std::ssize(*steps), "it has no steps");
  }
  op.moved(10, tag::axes, 3);
  op.moved(10, tag::ends, 2);
  op.moved(10, tag::starts, 1);
}

inline void restate_pad(restatement& op) {
  using tag = o::pad;
  if (op.falls_below(19)) op.require(op[tag::mode] != "wrap", "it cannot wrap");
  if (op.falls_below(18) && op.in(3)) {
    const auto amounts = onnx_semantics::constant_pads(op.root());
    if (!op.require(amounts.has_value(), "it has no axes") || !amounts) return;
    op.root().set_operand(1, op.constant(make_tensor(*amounts)));
  }
  if (op.falls_below(18)) op.keep_inputs(op.in(2) ? 3 : 2);
  if (op.crosses(11) && op[tag::mode] == "constant") {
    const tensor fill = onnx_semantics::pad_fill(op.root());
    if (!op.require(fill && is_floating(fill.element()), "it fills with a constant float")) return;
    const auto narrow = to_scalar<float>(fill);
    op.require(narrow == to_scalar<double>(fill), "it fills with a float32");
    if (op.falls_below(11)) op.root().set(tag::value = narrow);
    if (op.rises_to(11)) op.root().set_operand(2, op.constant(fill.reshaped({})));
  }
  if (op.rises_to(11)) op.root().unset(tag::value.name);
  op.moved(11, tag::pads, 1);
}

inline void restate_top_k(restatement& op) {
  using tag = o::top_k;
  op.brought(11, tag::largest);
  if (op.falls_below(11)) op.root().unset(tag::sorted.name);
  if (op.rises_to(10)) {
    op.root().set_operand(1, op.constant(make_tensor(ints{op[tag::k]})));
    op.root().unset(tag::k.name);
  }
  if (op.falls_below(10) && op.require(static_cast<bool>(op.in(1).value()), "its k cannot be computed")) {
    op.root().set(tag::k = to_scalar<std::int64_t>(op.in(1).value()));
    op.keep_inputs(1);
  }
}

inline void restate_scatter(restatement& op) {
  const std::string_view reduction = op[o::scatter_nd::reduction];
  if (op.falls_below(18))
    op.require(reduction != "max" && reduction != "min", "it cannot take the ", reduction);
  op.brought(16, o::scatter_nd::reduction);
}

inline void restate_scan(restatement& op) {
  op.require(!op.crosses(9), "it has another form");
  for (const ints& axes : {op[o::scan::scan_input_axes], op[o::scan::scan_output_axes]}) {
    if (op.falls_below(11) && !axes.empty())
      op.require(std::ranges::min(axes) >= 0, "an axis cannot count from the back");
  }
}

inline void restate_if(restatement& op) {
  if (!op.falls_below(11)) return;
  const std::vector<body> branches = op.root().bodies();
  const auto agree = [](node a, node b) { return a.operand(0).shape() == b.operand(0).shape(); };
  op.require(std::ranges::equal(branches.front().results(), branches.back().results(), agree),
             "its branches must give the same shapes");
}

inline void restate_movement(restatement& op) {
  const node root = op.root();
  if (root.is<o::gather>()) index_from_front(op);
  if (root.is<o::squeeze, o::unsqueeze>()) restate_squeeze(op);
  if (root.is<o::split>()) restate_split(op);
  if (root.is<o::slice>()) restate_slice(op);
  if (root.is<o::pad>()) restate_pad(op);
  if (root.is<o::top_k>()) restate_top_k(op);
  if (root.is<o::scatter_elements, o::scatter_nd>()) restate_scatter(op);
  if (root.is<o::scan>()) restate_scan(op);
  if (root.is<o::if_>()) restate_if(op);
  if (root.is<o::reshape>()) op.brought(14, o::reshape::allowzero);
  if (root.is<o::shape>()) op.brought(15, o::shape::start, o::shape::end);
  if (root.is<o::gather_nd>()) op.brought(12, o::gather_nd::batch_dims);
  if (root.is<o::depth_to_space>()) op.brought(11, o::depth_to_space::mode);
  if (root.is<o::space_to_depth>()) op.brought(28, o::space_to_depth::mode);
  if (root.is<o::one_hot>() && op.crosses(11))
    op.require(is_never_negative(op.in()), "a negative index means something else");
}

}  // namespace regraft::restatements
