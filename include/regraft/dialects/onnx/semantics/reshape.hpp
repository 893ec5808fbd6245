// What a computed size in a Reshape's target means. If it comes to 0, it copies the input's size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/core/shape.hpp"

namespace regraft::onnx_semantics {

/// The runs of a Reshape without `allowzero` that may succeed, told apart by which sizes are 0. Sizes are
/// split into factors, and each set of factors is supposed to vanish in turn.
class empty_reshapes {
 public:
  empty_reshapes(const shape& source, const dims& target) : source_(source), target_(target) {
    for (const dim& size : source) source_factors_.push_back(factors_of(size));
    for (const dim& size : target) target_factors_.push_back(factors_of(size));
  }

  /// Whether some run succeeds in which the target's entry is 0 and `size`, of any value, is not.
  [[nodiscard]] bool may_be_zero_without(std::size_t axis, const dim& size) {
    const factor_set others = factors_of(size);
    if (target_factors_[axis] == 0 || (source_.has_rank() && axis >= source_.rank())) return false;
    if (!source_.has_rank() || factors_.size() > most_factors) return true;
    for (factor_set vanishing = 0; vanishing < factor_set{1} << factors_.size(); ++vanishing) {
      const factor_set zeros = vanishing | always;
      if ((target_factors_[axis] & zeros) != 0 && (others & zeros) == 0 && may_succeed(zeros)) return true;
    }
    return false;
  }

 private:
  /// A bit for each of `factors_`.
  using factor_set = std::uint32_t;
  static constexpr std::size_t most_factors = 10;
  static constexpr factor_set always = factor_set{1} << 31U;

  factor_set factors_of(const dim& size) {
    if (size.is_constant()) return size == 0 ? always : 0;
    factor_set found = 0;
    dim rest = size;
    const detail::polynomial terms = detail::terms_of(size);
    for (const detail::atom_ptr& part :
         terms.empty() ? std::vector<detail::atom_ptr>() : terms.front().factors) {
      const dim quotient = exact_div(rest, detail::dim_of(part));
      if (!quotient.is_known()) continue;
      found |= bit_of(detail::dim_of(part));
      rest = quotient;
    }
    return found | bit_of(rest);
  }

  /// An unknown equals nothing, and so gets a bit of its own.
  factor_set bit_of(const dim& factor) {
    if (provably_different(factor, 0)) return 0;
    const auto place = static_cast<std::size_t>(std::ranges::find(factors_, factor) - factors_.begin());
    if (place == factors_.size()) factors_.push_back(factor);
    return factor_set{1} << std::min(place, most_factors);
  }

  /// The result must be empty just if the input is, and a -1 cannot be solved beside a 0.
  [[nodiscard]] bool may_succeed(factor_set zeros) const {
    const auto vanishes = [&](factor_set factors) { return (factors & zeros) != 0; };
    bool gives_zero = false;
    for (std::size_t axis = 0; axis < target_.size(); ++axis) {
      if (!vanishes(target_factors_[axis])) continue;
      if (axis >= source_.rank()) return false;
      gives_zero = gives_zero || vanishes(source_factors_[axis]);
    }
    if (std::ranges::find(target_, dim(-1)) != target_.end()) return !gives_zero;
    const bool is_empty = std::ranges::any_of(source_factors_, vanishes);
    return gives_zero == is_empty || (is_empty && !std::ranges::all_of(target_, provably_nonnegative));
  }

  shape source_;
  dims target_;
  dims factors_;
  std::vector<factor_set> source_factors_;
  std::vector<factor_set> target_factors_;
};

/// Whether a computed entry of the target may come to 0, in a run that succeeds, and copy another size.
inline bool may_copy_another_size(const shape& source, const dims& target, std::size_t axis) {
  if (target[axis].is_constant() || target[axis] == source[axis]) return false;
  return empty_reshapes(source, target).may_be_zero_without(axis, source[axis]);
}

/// Whether the target gives `other`, which has as many elements as `source`, the shape that it gives that.
inline bool reshapes_alike(const shape& source, const shape& other, const dims& target) {
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    if (source[axis] == other[axis]) continue;
    empty_reshapes runs(source, target);
    if (runs.may_be_zero_without(axis, source[axis]) || runs.may_be_zero_without(axis, other[axis]))
      return false;
  }
  return true;
}

}  // namespace regraft::onnx_semantics
