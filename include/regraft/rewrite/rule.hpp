// A pass as a table of plain functions, one for each op. It compiles faster than as many patterns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "regraft/match/nodes.hpp"
#include "regraft/rewrite/rewriter.hpp"

namespace regraft {

/// The node that a rule is tried at, with the rewriter.
class site {
 public:
  site(node root, rewriter& owner) : root_(root), rw_(&owner) {}

  [[nodiscard]] node root() const { return root_; }
  [[nodiscard]] rewriter& rw() const { return *rw_; }
  /// The root's.
  [[nodiscard]] int opset() const { return root_.opset(); }

  /// Null if absent.
  [[nodiscard]] term in(std::size_t index = 0) const { return {root_.operand(index), *rw_}; }
  [[nodiscard]] out_port out(std::size_t index = 0) const { return root_.out(index); }
  [[nodiscard]] bool is_read(std::size_t output) const {
    return output < root_.output_count() && out(output).use_count() > 0;
  }

  template <class Op, class T>
  typename attribute_key<Op, T>::result operator[](const attribute_key<Op, T>& key) const {
    return root_[key];
  }

  template <op_type Op, node_argument... Arguments>
  [[nodiscard]] term make(Arguments&&... arguments) const {
    return {rw_->make<Op>(std::forward<Arguments>(arguments)...), *rw_};
  }
  [[nodiscard]] term constant(const tensor& value) const { return {rw_->constant(value), *rw_}; }

  /// Replaces the root's outputs. A null entry is for one that nothing reads.
  outcome become(std::span<const out_port> replacements) const { return rw_->replace(root_, replacements); }
  outcome become(std::initializer_list<out_port> replacements) const {
    return become(std::span(replacements));
  }
  outcome become(const out_port& replacement) const { return rw_->replace(root_, replacement); }
  /// Replaces the root by a new `Op`, output for output.
  template <op_type Op, node_argument... Arguments>
  outcome become(Arguments&&... arguments) const {
    return rw_->replace(root_, rw_->make<Op>(std::forward<Arguments>(arguments)...).producer());
  }

 private:
  node root_;
  rewriter* rw_;
};

/// One row of a pass's `rules`. See `rule`.
struct rule_row {
  bool (*admits)(const detail::op_kind&);
  outcome (*rewrite)(const site&);
};

/// The row that tries `rewrite` at each node of one of `Ops`.
template <op_type... Ops>
constexpr rule_row rule(outcome (*rewrite)(const site&)) {
  return {&detail::op_test<Ops...>::admits, rewrite};
}

}  // namespace regraft
