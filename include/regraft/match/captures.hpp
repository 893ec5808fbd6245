// `"x"_c` names a value in a pattern, and looks it up in a match.
#pragma once

#include <string>

#include "regraft/match/pattern.hpp"

namespace regraft {
namespace detail {

template <fixed_string Name, pattern_type Inner>
struct named_pattern : pattern_base {
  using ops = typename Inner::ops;
  using captures = boost::mp11::mp_push_back<typename Inner::captures, list<capture_name<Name>, ops>>;

  Inner inner;

  static constexpr bool admits(const op_kind& kind) { return Inner::admits(kind); }
  [[nodiscard]] std::string describe() const { return message(Name.view(), " = ", inner.describe()); }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    return inner.match(value, state, [&] { return state.bind(capture_name<Name>{}, value, next); });
  }
};

}  // namespace detail

/// Alone, it matches any value that is present. Each further mention must match the same value.
template <fixed_string Name>
struct capture : detail::pattern_base {
  using captures = list<list<detail::capture_name<Name>, list<>>>;

  /// Names what `inner` matches.
  template <pattern_type Inner>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): builds a pattern, as in `"n"_c = op<relu>`.
  constexpr detail::named_pattern<Name, Inner> operator=(Inner inner) const {
    return {{}, inner};
  }

  [[nodiscard]] std::string describe() const { return std::string(Name.view()); }

  template <class State>
  bool match(const out_port& value, State& state, detail::continuation next) const {
    return value ? state.bind(detail::capture_name<Name>{}, value, next)
                 : state.step(false, *this, value, next);
  }
};

inline namespace literals {

template <fixed_string Name>
constexpr capture<Name> operator""_c() {
  return {};
}

}  // namespace literals
}  // namespace regraft
