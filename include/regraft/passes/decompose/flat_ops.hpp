// ONNX's ops on flat tensors, by ops of at most a given rank.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/semantics.hpp"
#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/flat_tensor.hpp"

namespace regraft::decompositions {

/// One node. What it decides goes by the facts of the old node, and what it computes by the flat sizes.
class flat_op {
 public:
  using group = flat_tensor::group;
  /// For the first outputs. Empty where the op cannot be done.
  using results = std::vector<flat_tensor>;

  /// An absent input has null data. `most` is at least 3.
  flat_op(node subject, std::vector<flat_tensor> inputs, std::size_t most)
      : node_(subject), in_(std::move(inputs)), most_(most) {}

  [[nodiscard]] static bool is_for(node subject) { return way_for(subject) != nullptr; }
  [[nodiscard]] results lower() const { return (this->*way_for(node_))(); }

 private:
  using way = results (flat_op::*)() const;

  static way way_for(node subject) {
    if (!subject.op().domain.empty() || subject.input_count() == 0 || subject.output_count() == 0)
      return nullptr;
    if (subject.has(trait::reshape_like) || subject.has(trait::identity_like)) return &flat_op::reshaped;
    if (subject.has(trait::elementwise) || subject.is<o::matmul>()) return &flat_op::broadcast;
    if (subject.is<o::transpose>()) return &flat_op::permuted;
    if (subject.is<o::expand, o::tile>()) return &flat_op::repeated;
    if (subject.is<o::concat, o::split>()) return &flat_op::joined_or_cut;
    if (subject.is<o::gather>()) return &flat_op::gathered;
    if (subject.is<o::gather_nd, o::scatter_nd>()) return &flat_op::indexed;
    if (subject.is<o::slice>()) return &flat_op::sliced;
    if (subject.is<o::pad>()) return &flat_op::padded;
    if (subject.is<o::softmax, o::log_softmax, o::layer_normalization, o::rms_normalization>())
      return &flat_op::normalized;
    if (subject.is<o::arg_max, o::arg_min, o::reduce_l1, o::reduce_l2, o::reduce_log_sum_exp, o::reduce_max,
                   o::reduce_mean, o::reduce_min, o::reduce_prod, o::reduce_sum, o::reduce_sum_square>())
      return &flat_op::reduced;
    return subject.is<o::shape, o::size>() ? &flat_op::measured : nullptr;
  }

  [[nodiscard]] rewriter& rw() const { return in_[0].data.rw(); }
  [[nodiscard]] const dims& dims_of(std::size_t input) const { return node_.operand(input).shape().sizes(); }
  [[nodiscard]] const dims& out() const { return node_.out().shape().sizes(); }
  [[nodiscard]] term number(std::int64_t value) const { return numbers(in_[0].data, {value}); }
  [[nodiscard]] term entry(std::size_t input, std::size_t index) const {
    return folded(gather(in_[input].data, ints{static_cast<std::int64_t>(index)}));
  }
  [[nodiscard]] std::size_t axis_in(std::int64_t listed) const {
    return static_cast<std::size_t>(from_front(listed, node_.operand(0)));
  }
  template <node_argument... Arguments>
  [[nodiscard]] term again(const Arguments&... arguments) const {
    return rw()[rw().make_like(node_, arguments...)];
  }

  /// Null for the -1 of a target, and where the size cannot be had.
  [[nodiscard]] term reshaped_size(std::size_t axis, const dims& target) const {
    const dim& size = out()[axis];
    if (size.is_constant()) return number(size.value());
    const auto same = std::ranges::find(dims_of(0), size);
    if (same != dims_of(0).end()) return in_[0].sizes[static_cast<std::size_t>(same - dims_of(0).begin())];
    if (axis >= target.size() || !provably_nonnegative(target[axis])) return rw()[{}];
    const term stated = entry(1, axis);
    if (target[axis] == size || node_[o::reshape::allowzero] != 0 || axis >= in_[0].rank()) return stated;
    return select(equal(stated, 0), in_[0].sizes[axis], stated);
  }

  [[nodiscard]] results reshaped() const {
    const dims target =
        node_.is<o::reshape>() ? node_.operand(1).known().elements().value_or(dims()) : dims();
    flat_tensor made{in_[0].data, {}};
    if (node_.is<o::flatten>()) {
      const std::size_t axis = axis_in(node_[o::flatten::axis]);
      made.sizes = {in_[0].count(flat_tensor::range(0, axis)),
                    in_[0].count(flat_tensor::range(axis, in_[0].rank()))};
      return {made};
    }
    group known;
    std::optional<std::size_t> rest;
    for (std::size_t axis = 0; axis < out().size(); ++axis) {
      if (made.sizes.emplace_back(reshaped_size(axis, target))) {
        known.push_back(axis);
      } else if (axis >= target.size() || target[axis] != -1 || std::exchange(rest, axis)) {
        return {};
      }
    }
    if (rest) made.sizes[*rest] = in_[0].count(flat_tensor::range(0, in_[0].rank())) / made.count(known);
    return {made};
  }

  /// The size of an operand along an axis of the output.
  [[nodiscard]] dim aligned(std::size_t input, std::size_t axis) const {
    const std::size_t missing = out().size() - in_[input].rank();
    return axis < missing ? dim(1) : dims_of(input)[axis - missing];
  }

  /// Neighbours along which the same operands are broadcast. An axis on which that is unknown stays alone.
  [[nodiscard]] std::vector<group> alike_axes(std::size_t count) const {
    std::vector<group> groups;
    std::optional<std::vector<bool>> before;
    for (std::size_t axis = 0; axis < count; ++axis) {
      if (out()[axis] == 1) continue;
      std::optional<std::vector<bool>> stretched(std::in_place);
      for (std::size_t input = 0; input < in_.size() && stretched; ++input) {
        stretched->push_back(aligned(input, axis) == 1);
        if (!stretched->back() && aligned(input, axis) != out()[axis]) stretched.reset();
      }
      if (!stretched || stretched != before) groups.emplace_back();
      groups.back().push_back(axis);
      before = stretched;
    }
    return groups;
  }

  /// Null unless an operand provably has it.
  [[nodiscard]] term full_size(std::size_t axis) const {
    for (std::size_t input = 0; input < in_.size(); ++input) {
      if (in_[input].data && aligned(input, axis) == out()[axis])
        return in_[input].with_rank(out().size()).sizes[axis];
    }
    return rw()[{}];
  }

  [[nodiscard]] results permuted() const {
    const auto order = onnx_semantics::permutation(node_);
    return order ? results{in_[0].transposed(*order, most_)} : results();
  }

  [[nodiscard]] results broadcast() const {
    const std::size_t own = node_.is<o::matmul>() ? 2 : 0;  // The last axes, which are not broadcast.
    if (std::ranges::any_of(in_, [&](const flat_tensor& x) { return x.rank() < own; })) return {};
    const std::size_t count = out().size() - own;
    std::vector<group> groups = alike_axes(count);
    const bool expands = groups.size() + own > most_;
    if (expands) groups = {flat_tensor::range(0, count)};
    for (std::size_t axis = count; axis < out().size(); ++axis) groups.push_back({axis});
    std::vector<out_port> operands;
    for (std::size_t input = 0; input < in_.size(); ++input) {
      if (in_[input].rank() == 0) {
        operands.push_back(in_[input].data ? in_[input].whole() : out_port());
        continue;
      }
      flat_tensor x = in_[input].with_rank(out().size());
      for (std::size_t axis = 0; expands && axis < count; ++axis) {
        if (aligned(input, axis) == out()[axis]) continue;
        if (aligned(input, axis) != 1 || !full_size(axis)) return {};
        x = x.repeated(axis, full_size(axis));
      }
      operands.push_back(x.view(groups));
    }
    flat_tensor made{again(operands), {}};
    for (std::size_t axis = 0; axis < out().size(); ++axis) {
      const std::int64_t alone = std::ranges::find(groups, group{axis}) - groups.begin();
      made.sizes.push_back(alone < std::ssize(groups) ? sizes_of(made.data, alone, alone + 1)
                                                      : full_size(axis));
    }
    return {made};
  }

  [[nodiscard]] results repeated() const {
    const auto listed = node_.operand(1).known().elements();
    if (!listed) return {};
    const std::size_t missing = out().size() - listed->size();
    flat_tensor x = in_[0].with_rank(out().size());
    for (std::size_t axis = missing; axis < out().size(); ++axis) {
      if ((*listed)[axis - missing] == 1 || (node_.is<o::expand>() && aligned(0, axis) == out()[axis]))
        continue;
      if (node_.is<o::expand>() && aligned(0, axis) != 1) return {};
      x = x.repeated(axis, entry(1, axis - missing));
    }
    return {x};
  }

  [[nodiscard]] results joined_or_cut() const {
    const std::size_t axis = axis_in(node_.working_axis().value_or(0));
    std::vector<out_port> operands;
    for (const flat_tensor& x : in_)
      operands.push_back(operands.empty() || node_.is<o::concat>() ? x.around(axis, axis + 1) : x.data);
    results parts;
    for (const out_port& part : again(operands, o::concat::axis = 1).producer().outputs())
      parts.push_back(in_[0].with_axis(axis, rw()[part]));
    return parts;
  }

  [[nodiscard]] results gathered() const {
    const std::size_t axis = axis_in(node_[o::gather::axis]);
    const term indices = in_[1].view({flat_tensor::range(0, in_[1].rank())});
    flat_tensor made{again(in_[0].around(axis, axis + 1), indices, o::gather::axis = 1), in_[0].sizes};
    const auto place = made.sizes.erase(made.sizes.begin() + static_cast<std::ptrdiff_t>(axis));
    made.sizes.insert(place, in_[1].sizes.begin(), in_[1].sizes.end());
    return {made};
  }

  /// The indices become one list of places.
  [[nodiscard]] results indexed() const {
    const flat_tensor& x = in_[0];
    const flat_tensor& places = in_[1];
    const auto length = node_.operand(1).shape()[-1].constant();
    if (!length || node_[o::gather_nd::batch_dims] != 0) return {};
    const auto depth = static_cast<std::size_t>(*length);
    const std::size_t lead = places.rank() - 1;
    std::vector<group> groups;
    for (std::size_t axis = 0; axis < depth; ++axis) groups.push_back({axis});
    if (depth < x.rank()) groups.push_back(flat_tensor::range(depth, x.rank()));
    if (groups.size() > most_) return {};
    const term list = places.view({flat_tensor::range(0, lead), {lead}});
    if (node_.is<o::gather_nd>()) {
      flat_tensor made{again(x.view(groups), list), {places.sizes.begin(), places.sizes.end() - 1}};
      made.sizes.insert(made.sizes.end(), x.sizes.begin() + *length, x.sizes.end());
      return {made};
    }
    std::vector<group> rows{flat_tensor::range(0, lead)};
    if (depth < x.rank()) rows.push_back(flat_tensor::range(lead, in_[2].rank()));
    return {{again(x.view(groups), list, in_[2].view(rows)), x.sizes}};
  }

  [[nodiscard]] results sliced() const {
    const auto bounds = onnx_semantics::listed_bounds(node_);
    if (!bounds) return {};
    flat_tensor x = in_[0];
    for (std::size_t index = 0; index < bounds->size(); ++index) {
      const onnx_semantics::slice_bounds& cut = (*bounds)[index];
      const auto part = [&](const dim& stated, std::size_t input) {
        return stated.is_constant() ? number(stated.value()) : cast(entry(input, index), element_type::i64);
      };
      const std::size_t axis = axis_in(cut.axis);
      x = x.with_axis(axis, make<o::slice>(x.around(axis, axis + 1), part(cut.start, 1), part(cut.end, 2),
                                           ints{1}, part(cut.step, 4)));
    }
    return {x};
  }

  [[nodiscard]] results padded() const {
    const auto amounts = onnx_semantics::constant_pads(node_);
    if (!amounts || node_.opset() < 11) return {};
    flat_tensor x = in_[0];
    const out_port fill = node_.operand(2) ? in_[2].whole() : out_port();
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
      const ints own{0, (*amounts)[axis], 0, 0, (*amounts)[x.rank() + axis], 0};
      if (own != ints(own.size(), 0)) x = x.with_axis(axis, again(x.around(axis, axis + 1), own, fill));
    }
    return {x};
  }

  [[nodiscard]] results normalized() const {
    const flat_tensor& x = in_[0];
    const bool is_softmax = node_.is<o::softmax, o::log_softmax>();
    const group axes = is_softmax
                           ? onnx_semantics::softmax_axes(node_).value_or(group())
                           : flat_tensor::range(axis_in(node_[o::layer_normalization::axis]), x.rank());
    if (axes.empty()) return {};
    const bool is_last = axes.back() + 1 == x.rank();
    std::vector<out_port> operands{is_last ? x.view({flat_tensor::range(0, axes.front()), axes})
                                           : x.around(axes.front(), axes.back() + 1)};
    for (std::size_t input = 1; input < in_.size() && in_[input].data; ++input) {
      if (!std::ranges::equal(dims_of(input), std::span(dims_of(0)).last(axes.size()))) return {};
      operands.push_back(in_[input].view({flat_tensor::range(0, axes.size())}));
    }
    return {{again(operands, o::softmax::axis = 1), x.sizes}};
  }

  [[nodiscard]] term reduce_again(const term& x, const ints& axes) const {
    using tag = o::reduce_sum;
    if (node_.is<o::arg_max, o::arg_min>()) return again(x, o::arg_max::axis = axes[0], tag::keepdims = 1);
    if (node_.opset() >= (node_.is<tag>() ? 13 : 18)) return again(x, axes, tag::keepdims = 1);
    return again(x, tag::axes = axes, tag::keepdims = 1);
  }

  [[nodiscard]] results reduced() const {
    const group axes = onnx_semantics::reduced_axes(node_).value_or(group());
    flat_tensor x = in_[0];
    std::vector<group> groups;
    ints chosen;
    const auto is_reduced = [&](std::size_t axis) { return std::ranges::binary_search(axes, axis); };
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
      if (axis == 0 || is_reduced(axis) != is_reduced(axis - 1)) {
        if (is_reduced(axis)) chosen.push_back(std::ssize(groups));
        groups.emplace_back();
      }
      groups.back().push_back(axis);
    }
    const bool is_stepwise = groups.size() > most_;
    if (axes.empty() || (is_stepwise && !may_reduce_stepwise())) return {};
    if (!is_stepwise) x.data = reduce_again(x.view(groups), chosen);
    for (const std::int64_t index : chosen) {
      const group& step = groups[static_cast<std::size_t>(index)];
      if (is_stepwise) x.data = reduce_again(x.around(step.front(), step.back() + 1), {1});
      for (const std::size_t axis : step) x.sizes[axis] = number(1);
    }
    for (auto axis = axes.rbegin(); axis != axes.rend() && !onnx_semantics::keeps_reduced_axes(node_); ++axis)
      x.sizes.erase(x.sizes.begin() + static_cast<std::ptrdiff_t>(*axis));
    return {x};
  }

  [[nodiscard]] bool may_reduce_stepwise() const {
    if (node_.is<o::reduce_max, o::reduce_min>()) return true;
    return !rw().is_exact() && bit_width(node_.out().element()) >= 32 &&
           (node_.is<o::reduce_sum, o::reduce_prod, o::reduce_l1>() ||
            (node_.is<o::reduce_mean>() && is_floating(node_.out().element())));
  }

  [[nodiscard]] results measured() const {
    const flat_tensor& x = in_[0];
    if (node_.is<o::size>()) return {{x.count(flat_tensor::range(0, x.rank())), {}}};
    const auto rank = static_cast<std::int64_t>(x.rank());
    const auto place = [&](std::int64_t bound) {
      return std::clamp<std::int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
    };
    const std::int64_t first = place(node_[o::shape::start]);
    const std::int64_t end = node_.find(o::shape::end) != nullptr ? place(node_[o::shape::end]) : rank;
    if (first >= end) return {};
    return {{size_list({x.sizes.begin() + first, x.sizes.begin() + end}), {number(end - first)}}};
  }

  node node_;
  std::vector<flat_tensor> in_;
  std::size_t most_;
};

}  // namespace regraft::decompositions
