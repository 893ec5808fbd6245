// Tests on one value, its producer or its edges. Each has a name, so that a miss can be explained.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/match/combinators.hpp"

namespace regraft {
namespace detail {

template <class Describe, class Test>
struct predicate : pattern_base {
  Describe description;
  Test test;

  [[nodiscard]] std::string describe() const { return message(description()); }

  bool match(const out_port& value, match_context& state, continuation next) const {
    return state.step(test(value), *this, value, next);
  }
};

/// `test` sees absent inputs too.
template <class Describe, class Test>
constexpr predicate<Describe, Test> make_predicate(Describe description, Test test) {
  return {{}, description, test};
}

}  // namespace detail

/// A predicate of your own, on a value (`out_port`) or on its producer (`node`). An absent input fails it.
template <class Test>
  requires std::predicate<const Test&, out_port> || std::predicate<const Test&, node>
constexpr auto where(std::string_view name, Test test) {
  return detail::make_predicate([name] { return name; },
                                [test](const out_port& value) {
                                  if constexpr (std::predicate<const Test&, out_port>) {
                                    return value && test(value);
                                  } else {
                                    return value && test(value.producer());
                                  }
                                });
}

inline constexpr auto anything = where("a value", [](const out_port&) { return true; });

inline constexpr auto absent =
    detail::make_predicate([] { return "no input"; }, [](const out_port& value) { return !value; });

/// An optional input: `inner`, or nothing.
template <pattern_type Inner>
constexpr auto maybe(Inner inner) {
  return inner || absent;
}

/// Its value is known, whichever op produces it.
inline constexpr auto constant =
    where("a constant", [](const out_port& value) { return static_cast<bool>(value.value()); });

/// One reader, so that rewriting the reader frees the producer. A graph output counts as a reader.
inline constexpr auto used_once =
    where("a value read once", [](const out_port& value) { return value.use_count() == 1; });

inline constexpr auto has_static_shape =
    where("a static shape", [](const out_port& value) { return value.shape().is_static(); });

inline constexpr auto has_known_rank =
    where("a known rank", [](const out_port& value) { return value.shape().has_rank(); });

inline constexpr auto is_float =
    where("floating-point elements", [](const out_port& value) { return is_floating(value.element()); });

constexpr auto has_rank(std::size_t rank) {
  return detail::make_predicate(
      [rank] { return message("rank ", rank); },
      [rank](const out_port& value) { return value && value.shape().has_rank(rank); });
}

constexpr auto has_element(element_type element) {
  return detail::make_predicate(
      [element] { return message("elements of type ", element); },
      [element](const out_port& value) { return value && value.element() == element; });
}

/// A constant of any shape whose elements all equal `number` exactly. Mind that it may broadcast.
constexpr auto all_equal(double number) {
  return detail::make_predicate([number] { return message("a constant filled with ", number); },
                                [number](const out_port& value) {
                                  return value && all_elements(value.value(),
                                                               [&](double item) { return item == number; });
                                });
}

/// A constant of rank 0 that equals `number` exactly.
constexpr auto scalar_equal(double number) {
  return detail::make_predicate([number] { return message("the scalar ", number, " (rank 0)"); },
                                [number](const out_port& value) {
                                  return value && value.shape().has_rank(0) && all_equal(number).test(value);
                                });
}

/// A floating-point constant of any shape whose elements are all `number` to within the last place of their
/// type, or of float if theirs is finer: the way a model spells an irrational number.
constexpr auto all_near(double number) {
  return detail::make_predicate([number] { return message("a constant close to ", number); },
                                [number](const out_port& value) {
                                  if (!value || !is_floating(value.element())) return false;
                                  const double place = value.element() == element_type::bf16  ? 0x1p-7
                                                       : value.element() == element_type::f16 ? 0x1p-10
                                                                                              : 0x1p-23;
                                  return all_elements(value.value(), [&](double item) {
                                    return std::abs(item - number) <= place * std::abs(number);
                                  });
                                });
}

/// The producer's attribute, or the key's fallback if it has none, equals `expected`.
template <class Op, class T>
  requires attribute_key<Op, T>::is_scalar
constexpr auto attribute_is(attribute_key<Op, T> key, typename attribute_key<Op, T>::scalar expected) {
  return detail::make_predicate([key, expected] { return message(key.name, " = ", expected); },
                                [key, expected](const out_port& value) {
                                  if (!value || !value.producer().template is<Op>()) return false;
                                  const T* held = value.producer().find(key);
                                  return held != nullptr ? *held == expected : key.fallback == expected;
                                });
}

/// The producer has the list `expected`, as in `attribute_is(transpose::perm, {0, 2, 1})`.
template <class Op, std::size_t Size>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the only type whose size a braced list gives.
constexpr auto attribute_is(attribute_key<Op, ints> key, const std::int64_t (&listed)[Size]) {
  return detail::make_predicate(
      [key, expected = std::to_array(listed)] { return message(key.name, " = ", expected); },
      [key, expected = std::to_array(listed)](const out_port& value) {
        return is<Op>(value) && std::ranges::equal(value.producer()[key], expected);
      });
}

/// Each entry of the producer's list lies between the bounds, both included. So does an absent list.
template <class Op>
constexpr auto attribute_within(attribute_key<Op, ints> key, std::int64_t least, std::int64_t most) {
  return detail::make_predicate([=] { return message(key.name, " from ", least, " to ", most); },
                                [=](const out_port& value) {
                                  return is<Op>(value) &&
                                         std::ranges::all_of(value.producer()[key], [&](std::int64_t item) {
                                           return item >= least && item <= most;
                                         });
                                });
}

}  // namespace regraft
