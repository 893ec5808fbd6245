// Checks one rewrite against the values of one run, and brings those up to date.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "regraft/core/change.hpp"
#include "regraft/debug/detail/node_order.hpp"
#include "regraft/debug/difference.hpp"
#include "regraft/debug/interpreter.hpp"

namespace regraft::detail {

/// New and edited nodes are computed from the old values around them, and each rewired input is compared with
/// what it read before. A rewrite may change a value and make up for it further on, so a difference is
/// followed: it is a fault once it reaches the result of a body.
class region_check {
 public:
  /// For floats of 16 bits.
  static constexpr double narrow_tolerance = 3e-2;

  struct verdict {
    /// How the values differ; empty if they do not.
    std::string fault;
    /// Why they could not be compared; empty if they were.
    std::string gap;
  };

  /// `tolerance` is for floats of 32 bits and more. A rough check, for inputs so large that sums cancel
  /// and powers overflow, finds only gross differences, and none where the old value was not finite.
  region_check(interpreter& values, const change& made, double tolerance, bool is_rough)
      : values_(&values),
        made_(&made),
        tolerance_(is_rough ? narrow_tolerance : tolerance),
        is_rough_(is_rough),
        added_(made.added.begin(), made.added.end()),
        edited_(made.edited.begin(), made.edited.end()) {
    for (const auto& [reader, earlier] : made.rewired) {
      if (reader.consumer()) earlier_[reader.consumer()][reader.index()] = earlier;
      if (!earlier.producer()) note_gap_at(earlier.producer());
    }
    for (const change::removal& removed : made.removed) note_gap_at(removed.was);
    for (const node member : made.edited) note_gap_at(member);
  }

  /// `order` must have followed the change.
  verdict run(const node_order& order) {
    order_ = &order;
    for (const node member : made_->added) schedule(member);
    for (const node member : made_->edited) schedule(member);
    for (const auto& [member, inputs] : earlier_) schedule(member);
    while (!pending_.empty() && verdict_.fault.empty()) {
      const node member = pending_.top().second;
      pending_.pop();
      if (!added_.contains(member)) {
        visit(member);
      } else if (!member.is<builtin_ops::parameter>()) {
        compute(member);
      }
    }
    for (const auto& [reader, earlier] : made_->rewired) {
      if (!earlier.producer()) values_->set(earlier, {});
    }
    return verdict_;
  }

 private:
  /// A new or edited node is computed whole, with its bodies.
  void schedule(node member) {
    for (node holder = member.scope().parent(); holder; holder = holder.scope().parent()) {
      if (added_.contains(holder) || edited_.contains(holder)) return;
    }
    if (scheduled_.insert(member).second) pending_.emplace((*order_)[member], member);
  }

  void visit(node member) {
    const bool edited = edited_.contains(member) && !member.is<builtin_ops::parameter, builtin_ops::result>();
    const auto rewired = earlier_.find(member);
    bool differs = edited;
    for (std::size_t index = 0; index < member.input_count(); ++index) {
      const out_port source = member.operand(index);
      const bool moved = rewired != earlier_.end() && rewired->second.contains(index);
      differs =
          (moved ? reads_otherwise(rewired->second[index], source) : replaced_.contains(source)) || differs;
    }
    // An input that was dropped is rewired, but no longer there.
    differs =
        differs || (rewired != earlier_.end() && rewired->second.rbegin()->first >= member.input_count());
    if (!differs) return;
    if (!member.is<builtin_ops::result>()) return recompute(member, edited || rewired != earlier_.end());
    if (verdict_.gap.empty())
      verdict_.fault = message("the output '", member.name(),
                               "' changes: ", first_difference_.empty() ? "its type" : first_difference_);
  }

  /// A new node that agrees takes on the old value, so that rounding does not add up over many rewrites. A
  /// stored weight keeps its own, which is what a later rewrite of it must give.
  bool reads_otherwise(const out_port& earlier, const out_port& source) {
    if (earlier == out_port() || !source) return earlier != source;
    const auto old = replaced_.find(earlier);
    const tensor expected = old != replaced_.end() ? old->second : (*values_)[earlier];
    const tensor found = (*values_)[source];
    const bool is_new = added_.contains(source.producer()) && is_operation(source.producer());
    if (differ(expected, found, source, true)) return true;
    const bool is_weight =
        is<onnx_ops::cast>(source) && is<builtin_ops::constant>(source.producer().operand(0));
    if (!is_new || !expected || (is_weight && found)) return false;
    values_->set(source, expected);
    if (!verdict_.gap.empty()) values_->set_gap(source.producer(), verdict_.gap);
    return false;
  }

  void recompute(node member, bool touched) {
    tensors before;
    for (const out_port& output : member.outputs()) before.push_back((*values_)[output]);
    compute(member);
    for (const out_port& output : member.outputs()) {
      const tensor& expected = before[output.index()];
      if (output.use_count() > 0 && differ(expected, (*values_)[output], output, touched)) {
        replaced_.emplace(output, expected);
        for (const in_port& reader : output.destinations()) schedule(reader.consumer());
      } else if (expected && is_operation(member)) {
        values_->set(output, expected);
        if (!verdict_.gap.empty()) values_->set_gap(member, verdict_.gap);
      }
    }
  }

  void compute(node member) {
    values_->compute(member);
    std::string failure = values_->take_failure();
    if (failure.empty() && rejection_.empty()) note_gap_at(member);
    if (rejection_.empty()) rejection_ = std::move(failure);
  }

  /// Beyond the nodes that the rewrite touched nothing is forgiven, lest a difference fade on its way out.
  bool differ(const tensor& expected, const tensor& found, const out_port& place, bool touched) {
    if (!expected || (!found && rejection_.empty())) {
      if (verdict_.gap.empty()) verdict_.gap = values_->why_null(place);
      return false;
    }
    if (is_rough_ && has_overflowed(expected)) return false;
    const double tolerance = !touched                             ? 0
                             : bit_width(expected.element()) < 32 ? narrow_tolerance
                                                                  : tolerance_;
    const auto how = found ? difference(expected, found, tolerance) : rejection_;
    if (how && first_difference_.empty()) {
      const auto worth_telling = is_narrowed(expected, found)
                                     ? difference(expected, retyped(found, expected), narrow_tolerance)
                                     : how;
      if (worth_telling) first_difference_ = message("at ", place.producer(), ", ", *worth_telling);
    }
    return how && (verdict_.gap.empty() || !is_operation(place.producer()));
  }

  static bool is_narrowed(const tensor& expected, const tensor& found) {
    return found && expected.element() == element_type::f32 && found.element() == element_type::f16;
  }

  static tensor retyped(const tensor& value, const tensor& model) {
    return make_tensor(model.element(), value.extents(), to_vector<double>(value));
  }

  static bool has_overflowed(const tensor& value) {
    return is_floating(value.element()) && is_computable(value.element()) &&
           !std::ranges::all_of(to_vector<double>(value), [](double item) { return std::isfinite(item); });
  }

  void note_gap_at(node member) {
    if (verdict_.gap.empty()) verdict_.gap = values_->gap_at(member);
  }

  interpreter* values_;
  const change* made_;
  double tolerance_;
  bool is_rough_;
  std::unordered_set<node> added_;
  std::unordered_set<node> edited_;
  /// What the rewired inputs of surviving nodes read before.
  std::unordered_map<node, std::map<std::size_t, out_port>> earlier_;
  /// The old values of outputs that now differ.
  std::unordered_map<out_port, tensor> replaced_;
  const node_order* order_ = nullptr;
  node_order::queue pending_;
  std::unordered_set<node> scheduled_;
  std::string rejection_;
  std::string first_difference_;
  verdict verdict_;
};

}  // namespace regraft::detail
