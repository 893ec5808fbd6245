// Matches a pattern at a node. This header brings in the whole pattern language.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>

#include "regraft/match/captures.hpp"
#include "regraft/match/combinators.hpp"
#include "regraft/match/edges.hpp"
#include "regraft/match/nodes.hpp"
#include "regraft/match/predicates.hpp"

namespace regraft {
namespace detail {

namespace mp = boost::mp11;

template <class Ops, class Op>
constexpr void check_attribute_owner() {
  static_assert(mp::mp_empty<Ops>::value || mp::mp_contains<Ops, Op>::value,
                "this attribute key belongs to another op than the one that the pattern matches here");
}

/// A matched node, which takes only the attribute keys of the ops that it can be.
template <class Ops>
struct matched_node : node {
  template <class Op, class T>
  decltype(auto) operator[](const attribute_key<Op, T>& key) const {
    check_attribute_owner<Ops, Op>();
    return node::operator[](key);
  }
};

/// A matched value, with shortcuts to its producer's attributes and operands.
template <class Ops>
struct matched_value : out_port {
  template <class Op, class T>
  decltype(auto) operator[](const attribute_key<Op, T>& key) const {
    check_attribute_owner<Ops, Op>();
    return producer()[key];
  }
  [[nodiscard]] out_port operand(std::size_t input) const { return producer().operand(input); }
};

struct repeated_capture {
  std::string_view name;
  out_port earlier;

  [[nodiscard]] std::string describe() const {
    return message(name, " again, which is ", earlier.producer());
  }
};

template <class Names>
struct match_state : match_context {
  std::array<std::optional<out_port>, mp::mp_size<Names>::value> bound{};

  template <fixed_string Name>
  bool bind(capture_name<Name> /*name*/, const out_port& value, continuation next) {
    std::optional<out_port>& slot = bound[mp::mp_find<Names, capture_name<Name>>::value];
    if (slot) return step(*slot == value, repeated_capture{Name.view(), *slot}, value, next);
    slot = value;
    if (next()) return true;
    slot.reset();
    return false;
  }
};

template <class Pattern>
using capture_names = mp::mp_unique<mp::mp_transform<mp::mp_first, typename Pattern::captures>>;

template <class Name>
struct ops_under {
  template <class Mention>
  using fn = mp::mp_if<std::is_same<mp::mp_first<Mention>, Name>, mp::mp_second<Mention>, list<>>;
};

struct matcher;

}  // namespace detail

/// What a pattern found: the root, and a value for each capture.
template <pattern_type Pattern>
class match {
 public:
  [[nodiscard]] detail::matched_node<typename Pattern::ops> root() const { return {state_.root}; }

  /// An `out_port`, null if the capture lies in an alternative that was not taken. `m["c"_c][key]` reads
  /// an attribute of its producer, and `m["c"_c].operand(i)` an operand.
  template <fixed_string Name>
  auto operator[](capture<Name> /*name*/) const {
    namespace mp = boost::mp11;
    using name = detail::capture_name<Name>;
    constexpr std::size_t slot = mp::mp_find<names, name>::value;
    static_assert(slot < mp::mp_size<names>::value,
                  "the pattern has no capture of this name: check its spelling");
    using ops =
        mp::mp_apply<mp::mp_append, mp::mp_transform_q<detail::ops_under<name>, typename Pattern::captures>>;
    return detail::matched_value<ops>{state_.bound[slot].value_or(out_port())};
  }

  template <class Text>
    requires std::convertible_to<const Text&, std::string_view>
  out_port operator[](const Text& /*name*/) const {
    static_assert(detail::never<Text>, "a capture is spelled with _c, as in m[\"x\"_c]");
    return {};
  }

 private:
  friend struct detail::matcher;

  match(node root, near_miss* closest) : state_{{root, closest}} {}

  using names = detail::capture_names<Pattern>;

  detail::match_state<names> state_;
};

namespace detail {

template <class Pattern>
inline constexpr bool starts_with_op = false;
template <class Left, class Right>
inline constexpr bool starts_with_op<both_pattern<Left, Right>> = Left::is_settled_by_op;

/// The part of a pattern that a root which it admits may yet fail.
template <pattern_type Pattern>
constexpr const auto& beyond_op(const Pattern& wanted) {
  if constexpr (Pattern::is_settled_by_op) {
    return etc.inner;
  } else if constexpr (starts_with_op<Pattern>) {
    return beyond_op(wanted.right);
  } else {
    return wanted;
  }
}

struct matcher {
  /// `search` at a root whose op the pattern admits.
  template <pattern_type Pattern, std::predicate<const match<Pattern>&> Accept>
  static bool search_admitted(node root, const Pattern& wanted, near_miss* closest, const Accept& accept) {
    match<Pattern> found(root, closest);
    return beyond_op(wanted).match(out_port(root, 0), found.state_, [&] { return accept(found); });
  }

  /// Tries each way to match in turn, until `accept` takes one.
  template <pattern_type Pattern, std::predicate<const match<Pattern>&> Accept>
  static bool search(node root, const Pattern& wanted, near_miss* closest, const Accept& accept) {
    match<Pattern> found(root, closest);
    return wanted.match(out_port(root, 0), found.state_, [&] { return accept(found); });
  }
};

}  // namespace detail

/// The first way in which `wanted` matches at `root`. On failure, `closest` if given says why.
template <pattern_type Pattern>
std::optional<match<Pattern>> match_at(node root, const Pattern& wanted, near_miss* closest = nullptr) {
  std::optional<match<Pattern>> first;
  detail::matcher::search(root, wanted, closest, [&](const match<Pattern>& found) {
    first = found;
    return true;
  });
  return first;
}

}  // namespace regraft
