// The table of what is known about each op: its traits, its shape rule and its evaluator.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "regraft/core/op.hpp"

namespace regraft {

/// A graph consults its dialect, which must outlive it. An op that is missing here has no traits and
/// unknown shapes, so stock passes leave it alone.
class dialect {
 public:
  /// Records the ops' traits. `infer` and `evaluate` do so too.
  template <op_type... Ops>
  dialect& declare() {
    (entry<Ops>(), ...);
    return *this;
  }

  template <op_type... Ops>
  dialect& infer(shape_rule rule) {
    ((entry<Ops>().infer = rule), ...);
    return *this;
  }

  template <op_type... Ops>
  dialect& evaluate(evaluator compute) {
    ((entry<Ops>().evaluate = compute), ...);
    return *this;
  }

  /// Lets the layout pass through these ops. One that is `trait::elementwise` needs no rule.
  template <op_type... Ops>
  dialect& map_axes(axis_rule rule) {
    ((entry<Ops>().map_axes = rule), ...);
    return *this;
  }

  /// For `define`, which also gives the op its shape rule and evaluator.
  template <op_type Op>
  dialect& set_definition(op_definition parts) {
    entry<Op>().definition = parts;
    return *this;
  }

  /// States what each version of an op takes and gives, so that a node that differs is neither made nor
  /// written. The op must be declared, and the text must outlive the dialect. It reads as in
  ///
  ///     1 (T, T?) -> (T) <axis: int!, bias: float> T: floats;   3 (T+) -> (T, i64?) T: floats bf16;   5;
  ///
  /// Each entry holds from its version on, and one without ports withdraws the op. `?` marks an optional
  /// port, `+` and `*` a repeated one, `each` one whose repeats may differ in type, and `!` a required
  /// attribute. Types are the names of elements; `floats`, `ints`, `uints`, `complex`, `f8` or `plain`; and
  /// `tensors`, `sequences` or `optionals`.
  dialect& sign(const op_id& op, std::string_view signatures) {
    const auto found = ops_.find(op.hash());
    if (found == ops_.end()) fail("declare ", op, " before giving its signatures");
    found->second.signatures = signatures;
    return *this;
  }

  /// Under any other version of `domain` its ops may mean something else, so they are opaque.
  dialect& support(std::string_view domain, int oldest, int newest) {
    versions_.insert_or_assign(std::string(domain), std::pair(oldest, newest));
    return *this;
  }

  /// Adds all of `other`. Where both have a rule or an evaluator for an op, `other`'s wins.
  dialect& include(const dialect& other) {
    for (const auto& [hash, theirs] : other.ops_) {
      op_description& ours = ops_.try_emplace(hash, theirs).first->second;
      if (theirs.infer != nullptr) ours.infer = theirs.infer;
      if (theirs.evaluate != nullptr) ours.evaluate = theirs.evaluate;
      if (theirs.definition.expand != nullptr) ours.definition = theirs.definition;
      if (theirs.map_axes != nullptr) ours.map_axes = theirs.map_axes;
      if (!theirs.signatures.empty()) ours.signatures = theirs.signatures;
    }
    for (const auto& [domain, range] : other.versions_) versions_.insert_or_assign(domain, range);
    return *this;
  }

  [[nodiscard]] const op_description* find(const op_id& op) const {
    const auto found = ops_.find(op.hash());
    return found != ops_.end() && found->second.id == op ? &found->second : nullptr;
  }

  [[nodiscard]] bool supports(std::string_view domain, int version) const {
    const auto found = versions_.find(domain);
    return found == versions_.end() || (version >= found->second.first && version <= found->second.second);
  }

  /// Sorted by domain and name.
  [[nodiscard]] std::vector<op_description> ops() const {
    std::vector<op_description> all;
    all.reserve(ops_.size());
    for (const auto& [hash, description] : ops_) all.push_back(description);
    std::ranges::sort(all, {}, [](const op_description& op) { return std::pair(op.id.domain, op.id.name); });
    return all;
  }

 private:
  template <op_type Op>
  op_description& entry() {
    constexpr bool has_axis = requires { &Op::working_axis; };
    static_assert(
        has_axis || !(includes(Op::traits, trait::concat_like) || includes(Op::traits, trait::split_like)),
        "a concat-like or split-like op needs `static std::optional<std::int64_t> working_axis(node)`");
    op_description& description = entry(Op::id, Op::since, Op::traits);
    if constexpr (has_axis) description.working_axis = &Op::working_axis;
    if constexpr (requires { &Op::quantizes; }) description.quantizes = &Op::quantizes;
    return description;
  }

  op_description& entry(const op_id& id, int since, trait traits) {
    return ops_.try_emplace(id.hash(), op_description{id, since, traits}).first->second;
  }

  std::unordered_map<std::uint64_t, op_description> ops_;
  std::map<std::string, std::pair<int, int>, std::less<>> versions_;
};

}  // namespace regraft
