// Finds the nodes that must stay in float32, from the constants and the ops alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "regraft/passes/helpers/float16.hpp"
#include "regraft/passes/precision/op_kinds.hpp"

namespace regraft::precision {

class float16_risks {
 public:
  /// `order` has all nodes, as `for_each_node` visits them. Loops make it take several walks.
  explicit float16_risks(const std::vector<node>& order) {
    for (bool again = true; again; again = std::exchange(has_news_for_bodies_, false)) {
      for (const node member : order) follow_ranges(member);
      for (const node member : std::views::reverse(order)) follow_digits(member);
    }
  }

  [[nodiscard]] bool needs_float32(node subject) const { return wide_.contains(subject); }

 private:
  enum class range : std::uint8_t {
    ordinary,
    /// A size, a statistic or a sum with an epsilon. It ends where it is applied to ordinary values.
    derived,
    /// Too large or too small for float16, as a mask is. It ends at an op that bounds its result.
    extreme,
  };

  /// Below float16's limit, so that something can still be added.
  static constexpr float huge = 0x1p15F;

  static bool is_tiny(float size) { return size > 0 && size < helpers::least_normal_float16; }

  [[nodiscard]] range range_of(const out_port& value) const {
    const auto found = ranges_.find(value);
    return found != ranges_.end() ? found->second : range::ordinary;
  }

  const helpers::magnitudes& sizes_in(const out_port& constant) {
    const auto [found, is_new] = constants_.try_emplace(constant);
    if (is_new) found->second = helpers::magnitudes_of(constant.value());
    return found->second;
  }

  range range_of_constant(node reader, std::size_t input) {
    const tensor& value = reader.operand(input).value();
    const auto [least, largest] = sizes_in(reader.operand(input));
    if (largest > huge)
      return is_idle_bound(reader, value)
                 ? hold(reader)
                 : scaled_far(reader, divides_by(reader, input) ? 1 / largest : largest);
    if (reader.is<o::batch_normalization>() && divides_by(reader, input))
      return has_narrow_deviations(reader) ? hold(reader) : range::ordinary;
    const bool is_bias =
        input > 1 && (is_heavy(reader) || normalizes(reader) || reader.is<o::batch_normalization>());
    const bool guards = is_bias || guards_with(reader);
    // As in `Clip(p, e, 1 - e)`.
    if (guards && value.size() == 1 && largest != 1 && std::abs(largest - 1) < 0x1p-7F) return range::derived;
    if (!is_tiny(least)) return range::ordinary;
    const bool each_counts =
        divides_by(reader, input) || ((guards || only_moves(reader)) && is_soon_inverted(reader));
    if (!each_counts && (is_bias || !is_tiny(largest))) return range::ordinary;
    return guards || (only_moves(reader) && each_counts)
               ? range::derived
               : scaled_far(reader, divides_by(reader, input) ? 1 / least : largest);
  }

  /// Whether a huge constant only limits the other operand.
  static bool is_idle_bound(node reader, const tensor& bound) {
    const auto is_idle = [&](double limit) { return reader.is<o::min>() ? limit > -huge : limit < huge; };
    return reader.is<o::clip>() || (reader.is<o::min, o::max>() && all_elements(bound, is_idle));
  }

  /// A model shrinks its input some 2^16 times only if that holds numbers of 16 bits. So that stays
  /// in float32, and what comes of it is ordinary.
  range scaled_far(node reader, float factor) {
    const bool shrinks = factor < 1 && factor > 0x1p-18F;
    const bool scales = reader.is<o::mul, o::div>() || is_heavy(reader);
    if (!shrinks || !scales || !is_raw_input(reader.operand(0)) || is_soon_inverted(reader))
      return range::extreme;
    exact_.insert(reader.operand(0));
    return hold(reader);
  }

  /// Whether a BatchNormalization has a variance that would vanish, or that the rounding of its mean would
  /// pass.
  static bool has_narrow_deviations(node norm) {
    constexpr double most_deviations = 32;
    const std::vector<double> variances = to_vector<double>(norm.operand(4).value());
    std::vector<double> means =
        norm.operand(3).value() ? to_vector<double>(norm.operand(3).value()) : variances;
    means.resize(variances.size());
    return !std::ranges::equal(variances, means, [](double variance, double mean) {
      return variance >= helpers::least_normal_float16 &&
             std::abs(mean) <= most_deviations * std::sqrt(variance);
    });
  }

  /// Of the numbers in its attributes, such as a Gemm's alpha or an input's default.
  range range_of_settings(node subject) {
    range found = range::ordinary;
    for (const attribute& setting : subject.attributes()) {
      float size = 0;
      if (const auto* number = std::get_if<float>(&setting.value);
          number != nullptr && setting.name != "epsilon")
        size = std::isfinite(*number) ? std::abs(*number) : 0;
      const auto* held = std::get_if<tensor>(&setting.value);
      if (held != nullptr && *held && held->element() == element_type::f32)
        size = helpers::magnitudes_of(*held).largest;
      if (size <= huge && !is_tiny(size)) continue;
      const range of_bound = size > huge ? hold(subject) : range::derived;
      found = std::max(found, subject.is<o::clip, o::lrn>() ? of_bound : range::extreme);
    }
    return found;
  }

  /// The node stays in float32, but its result is as any other.
  range hold(node subject) {
    wide_.insert(subject);
    return range::ordinary;
  }

  void follow_ranges(node subject) {
    if (subject.is<builtin_ops::constant>()) return;
    range result =
        std::max(range_of_settings(subject), outgrows_float16(subject) ? range::derived : range::ordinary);
    std::size_t variables = 0;
    std::size_t derived = 0;
    for (std::size_t index = 0; index < subject.input_count(); ++index) {
      const out_port operand = subject.operand(index);
      if (!is_float32(operand) || (index > 0 && subject.is<o::resize, o::upsample>())) continue;
      if (is<builtin_ops::constant>(operand)) {
        result = std::max(result, range_of_constant(subject, index));
        continue;
      }
      ++variables;
      derived += range_of(operand) == range::derived ? 1U : 0U;
      if (range_of(operand) == range::extreme) result = range::extreme;
    }
    if (derived > 0 && hands_on(subject, variables, derived)) result = std::max(result, range::derived);
    if (derived > 0 || result != range::ordinary || has_narrow_statistics(subject)) wide_.insert(subject);
    if (result == range::ordinary || is_bounded(subject) || (result == range::derived && is_length(subject)))
      return;
    if (!subject.is<builtin_ops::result>()) {
      raise(subject, result);
    } else if (const node holder = subject.scope().parent()) {
      has_news_for_bodies_ = raise(holder, result) || has_news_for_bodies_;
    }
  }

  /// Whether the result is still derived, where so many of the operands that are no constants are.
  static bool hands_on(node subject, std::size_t variables, std::size_t derived) {
    const bool is_ratio = subject.is<o::div>() && variables == 2;
    return only_moves(subject) || !is_operation(subject) || subject.has_bodies() ||
           (derived == variables && !is_heavy(subject) && !is_ratio) || is_soon_inverted(subject) ||
           is_part_of_factor(subject);
  }

  /// What a node with bodies reads or gives may be any of their parameters. Returns whether a range grew.
  bool raise(node subject, range to) {
    std::vector<out_port> values = subject.outputs();
    for (const body nested : subject.bodies()) {
      for (const node parameter : nested.parameters()) values.push_back(parameter.out());
    }
    bool grew = false;
    for (const out_port& value : values) {
      if (!is_float32(value) || range_of(value) >= to) continue;
      ranges_[value] = to;
      grew = true;
    }
    return grew;
  }

  /// What makes a value whose digits count stays in float32, back to the last heavy op or normalization.
  void follow_digits(node subject) {
    const auto counts = [&](const out_port& value) { return exact_.contains(value); };
    const node holder = subject.scope().parent();
    const bool hands_back = subject.is<builtin_ops::result>()
                                ? holder && exact_holders_.contains(holder)
                                : std::ranges::any_of(subject.outputs(), counts) &&
                                      (!is_heavy(subject) || is_outer_product(subject)) &&
                                      !normalizes(subject);
    if (hands_back && (subject.has_bodies() || (holder && subject.is<builtin_ops::parameter>())))
      has_news_for_bodies_ =
          exact_holders_.insert(subject.has_bodies() ? subject : holder).second || has_news_for_bodies_;
    for (std::size_t index = 0; index < subject.input_count(); ++index) {
      const out_port operand = subject.operand(index);
      if (!is_float32(operand) || operand.shape().element_count() == 0) continue;
      if (!hands_back && !exact_holders_.contains(subject) && !needs_digits(subject, index)) continue;
      exact_.insert(operand);
      // Scales are float32 whatever the image is.
      const bool is_scales = subject.is<o::resize, o::upsample>() && index == (subject.opset() < 11 ? 1 : 2);
      if (!is_scales) wide_.insert(subject);
    }
  }

  std::unordered_set<node> wide_;
  std::unordered_map<out_port, range> ranges_;
  std::unordered_map<out_port, helpers::magnitudes> constants_;
  std::unordered_set<out_port> exact_;
  std::unordered_set<node> exact_holders_;
  bool has_news_for_bodies_ = false;
};

}  // namespace regraft::precision
