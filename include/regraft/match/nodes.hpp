// Patterns for a value's producer and its operands.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <tuple>

#include "regraft/match/combinators.hpp"
#include "regraft/match/predicates.hpp"

namespace regraft {
namespace detail {

template <pattern_type Inner>
struct each_pattern : pattern_base {
  static_assert(boost::mp11::mp_empty<typename Inner::captures>::value,
                "each(...) cannot hold a capture: capture the node, and read its operands()");
  Inner inner;

  [[nodiscard]] std::string describe() const { return message(inner.describe(), "..."); }
};

template <pattern_type Inner>
struct every_value_pattern : pattern_base {
  static_assert(boost::mp11::mp_empty<typename Inner::captures>::value,
                "every_value(...) cannot hold a capture: capture the node, and read its operands()");
  Inner inner;

  [[nodiscard]] std::string describe() const { return message("only ", inner.describe()); }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    const node subject = value.producer();
    if (!subject) return state.step(false, *this, value, next);
    const auto fits = [&](const out_port& port) {
      return !port || port.use_count() == 0 || inner.match(port, state, [] { return true; });
    };
    return std::ranges::all_of(subject.operands(), fits) && std::ranges::all_of(subject.outputs(), fits) &&
           next();
  }
};

/// What `etc` asks of each input: nothing.
struct any_input_pattern : pattern_base {
  [[nodiscard]] static std::string describe() { return ""; }
  static bool match(const out_port& /*value*/, match_context& /*state*/, continuation next) { return next(); }
};

template <class T>
inline constexpr bool is_each = false;
template <class Inner>
inline constexpr bool is_each<each_pattern<Inner>> = true;

[[gnu::noinline]] inline std::string separated(std::string_view separator,
                                               std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += message(text.empty() ? "" : separator, part);
  return text;
}

template <op_type... Ops>
struct op_test {
  using ops = list<Ops...>;
  static bool admits(const op_kind& kind) { return ((kind.hash == hash_of<Ops>) || ...); }
  static std::string describe() { return separated("|", {Ops::id.name...}); }

  template <class Op>
  static constexpr std::uint64_t hash_of = Op::id.hash();
};

template <trait Wanted>
struct trait_test {
  using ops = list<>;
  static bool admits(const op_kind& kind) { return includes(kind.description.traits, Wanted); }
  static std::string describe() { return message(Wanted, " op"); }
};

struct function_test {
  using ops = list<>;
  static bool admits(const op_kind& kind) { return kind.names_function; }
  static std::string describe() { return "call"; }
};

struct definition_test {
  using ops = list<>;
  static bool admits(const op_kind& kind) { return kind.description.definition.expand != nullptr; }
  static std::string describe() { return "op with a definition"; }
};

template <fixed_string Domain>
struct domain_test {
  using ops = list<>;
  static bool admits(const op_kind& kind) { return kind.domain == Domain.view(); }
  static std::string describe() { return message("op of the domain '", Domain.view(), "'"); }
};

template <class Test, pattern_type... Operands>
struct node_pattern : pattern_base {
  using captures = boost::mp11::mp_append<list<>, typename Operands::captures...>;
  using ops = typename Test::ops;

  std::tuple<Operands...> operands;

  static constexpr bool admits(const op_kind& kind) { return Test::admits(kind); }

  [[nodiscard]] std::string describe() const {
    return std::apply(
        [](const auto&... operand) {
          return message(Test::describe(), "(", separated(", ", {operand.describe()...}), ")");
        },
        operands);
  }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    const node producer = value.producer();
    const bool fits = producer && value.index() == 0 && admits(*record_of(producer).kind) &&
                      record_of(producer).scope == record_of(state.root).scope &&
                      has_no_further_operands(producer);
    return state.step(fits, *this, value, [&] {
      if constexpr (sizeof...(Operands) == 2 && !is_open) {
        if (producer.has(trait::commutative) && producer.operand(0) != producer.operand(1))
          return match_either_order(producer, state, next);
      }
      return match_from<0>(producer, 0, state, next);
    });
  }

 private:
  static constexpr bool is_open = (is_each<Operands> || ...);

  static bool has_no_further_operands(const node& producer) {
    for (std::size_t index = sizeof...(Operands); !is_open && index < producer.input_count(); ++index) {
      if (producer.operand(index)) return false;
    }
    return true;
  }

  /// Where the second operand's pattern fits only on the left, a miss is explained by the swapped order.
  template <class State>
  bool match_either_order(const node& producer, State& state, continuation next) const {
    near_miss* const closest = std::exchange(state.closest, nullptr);
    const auto second_fits = [&](std::size_t side) {
      bool fits = false;
      std::get<1>(operands).match(producer.operand(side), state, [&] {
        fits = true;
        return false;
      });
      return fits;
    };
    if (closest != nullptr && (second_fits(1) || !second_fits(0))) state.closest = closest;
    const bool straight = match_from<0>(producer, 0, state, next);
    state.closest = closest;
    return straight || match_from<0>(producer, 1, state, next);
  }

  /// `swap` is 1 to exchange the first two operands.
  template <std::size_t Index, class State>
  bool match_from(const node& producer, std::size_t swap, State& state, continuation next) const {
    if constexpr (Index == sizeof...(Operands)) {
      return next();
    } else if constexpr (is_each<std::tuple_element_t<Index, std::tuple<Operands...>>>) {
      static_assert(Index + 1 == sizeof...(Operands), "each(...) and etc must be the last operand");
      if (std::same_as<decltype(std::get<Index>(operands).inner), any_input_pattern>) return next();
      for (std::size_t index = Index; index < producer.input_count(); ++index) {
        if (!std::get<Index>(operands).inner.match(producer.operand(index), state, [] { return true; }))
          return false;
      }
      return next();
    } else {
      return std::get<Index>(operands).match(producer.operand(Index ^ swap), state, [&] {
        return match_from<Index + 1>(producer, swap, state, next);
      });
    }
  }
};

}  // namespace detail

/// As the last operand: all remaining inputs, of which there may be none, match `inner`.
template <pattern_type Inner>
constexpr detail::each_pattern<Inner> each(Inner inner) {
  return {{}, inner};
}

/// As the last operand: any further inputs.
inline constexpr auto etc = each(detail::any_input_pattern{});

namespace detail {

template <class Test>
struct any_operands_pattern : node_pattern<Test, std::remove_const_t<decltype(etc)>> {
  static constexpr bool is_settled_by_op = true;

  template <pattern_type... Operands>
  constexpr node_pattern<Test, Operands...> operator()(Operands... listed) const {
    return {{}, {listed...}};
  }

  template <class... Operands>
    requires(!pattern_type<Operands> || ...)
  constexpr any_operands_pattern operator()(Operands... /*listed*/) const {
    static_assert(
        never<Operands...>,
        "an operand must be a pattern: name a capture as \"x\"_c, and match a number with all_equal");
    return *this;
  }
};

}  // namespace detail

/// Output 0 of a node of one of `Ops`, in the root's body. `op<add>(a, b)` also says what all its inputs
/// are, and tries both orders if the op is commutative.
template <op_type... Ops>
inline constexpr detail::any_operands_pattern<detail::op_test<Ops...>> op{{{}, {etc}}};

/// The same for any op with the trait, in whatever dialect.
template <trait Wanted>
inline constexpr detail::any_operands_pattern<detail::trait_test<Wanted>> like{{{}, {etc}}};

/// The same for any op of a domain.
template <fixed_string Domain>
inline constexpr detail::any_operands_pattern<detail::domain_test<Domain>> any_op_of{{{}, {etc}}};

/// The same for any op that is defined by other ops.
inline constexpr detail::any_operands_pattern<detail::definition_test> any_defined_op{{{}, {etc}}};

/// A call of one of the graph's functions.
inline constexpr auto any_call =
    detail::any_operands_pattern<detail::function_test>{{{}, {etc}}} &&
    where("a call", [](node subject) { return static_cast<bool>(subject.callee()); });

/// A node each of whose operands, and of whose outputs that are read, matches `inner`.
template <pattern_type Inner>
constexpr detail::every_value_pattern<Inner> every_value(Inner inner) {
  return {{}, inner};
}

/// `op<Ops...>(inner, others...)`, or else `inner` without the op around it.
template <op_type... Ops, pattern_type Inner, pattern_type... Others>
constexpr auto optional_op(Inner inner, Others... others) {
  return op<Ops...>(inner, others...) || inner;
}

}  // namespace regraft
