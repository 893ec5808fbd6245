// `a && b`, `a || b` and `!a` on patterns.
#pragma once

#include <string>
#include <utility>

#include "regraft/match/pattern.hpp"

namespace regraft {
namespace detail {

template <pattern_type Left, pattern_type Right>
struct both_pattern : pattern_base {
  using captures = boost::mp11::mp_append<typename Left::captures, typename Right::captures>;
  using ops =
      boost::mp11::mp_if<boost::mp11::mp_empty<typename Left::ops>, typename Right::ops, typename Left::ops>;

  Left left;
  Right right;

  static constexpr bool admits(const op_kind& kind) { return Left::admits(kind) && Right::admits(kind); }
  static constexpr bool is_settled_by_op = Left::is_settled_by_op && Right::is_settled_by_op;
  [[nodiscard]] std::string describe() const { return message(left.describe(), " and ", right.describe()); }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    return left.match(value, state, [&] { return right.match(value, state, next); });
  }
};

template <pattern_type Left, pattern_type Right>
struct either_pattern : pattern_base {
  using captures = boost::mp11::mp_append<typename Left::captures, typename Right::captures>;
  using ops = boost::mp11::mp_if_c<boost::mp11::mp_empty<typename Left::ops>::value ||
                                       boost::mp11::mp_empty<typename Right::ops>::value,
                                   list<>, boost::mp11::mp_append<typename Left::ops, typename Right::ops>>;

  Left left;
  Right right;

  static constexpr bool admits(const op_kind& kind) { return Left::admits(kind) || Right::admits(kind); }
  [[nodiscard]] std::string describe() const {
    return message("(", left.describe(), " or ", right.describe(), ")");
  }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    return left.match(value, state, next) || right.match(value, state, next);
  }
};

template <pattern_type Inner>
struct negated_pattern : pattern_base {
  using captures = typename Inner::captures;

  Inner inner;

  static constexpr bool admits(const op_kind& kind) {
    return !Inner::is_settled_by_op || !Inner::admits(kind);
  }
  static constexpr bool is_settled_by_op = Inner::is_settled_by_op;
  [[nodiscard]] std::string describe() const { return message("not ", inner.describe()); }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    State trial = state;
    trial.closest = nullptr;
    return state.step(!inner.match(value, trial, [] { return true; }), *this, value, next);
  }
};

// The operators stand here so that argument-dependent lookup finds them through `pattern_base`.

template <pattern_type Left, pattern_type Right>
constexpr both_pattern<Left, Right> operator&&(Left left, Right right) {
  return {{}, left, right};
}

/// Tries `left` first. Captures of the side not taken are null.
template <pattern_type Left, pattern_type Right>
constexpr either_pattern<Left, Right> operator||(Left left, Right right) {
  return {{}, left, right};
}

/// It sees the captures made so far, and makes none.
template <pattern_type Inner>
constexpr negated_pattern<Inner> operator!(Inner inner) {
  return {{}, inner};
}

}  // namespace detail
}  // namespace regraft
