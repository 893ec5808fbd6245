// What a pattern is. Patterns are constexpr values that describe a value and what surrounds it.
//
// `p.match(value, state, next)` calls `next()` once for each way in which `value` fits, until one call
// returns true, and leaves the captures as it found them otherwise. So matching backtracks fully.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "regraft/core/handles.hpp"
#include "regraft/core/list.hpp"

namespace regraft {

/// Where the attempt that got furthest stopped. explanation.hpp has its `to_string`.
struct near_miss {
  /// How many nodes and predicates had matched by then.
  std::size_t progress = 0;
  /// The part of the pattern that failed, in words; empty if there has been no miss.
  std::string expected{};
  /// Null for an absent input.
  out_port found{};
};

namespace detail {

/// For a `static_assert` that holds only while nothing instantiates it.
template <class...>
inline constexpr bool never = false;

/// A reference to the rest of a match. Erasing its type keeps compile time linear in a pattern's size.
class continuation {
 public:
  template <class Rest>
    requires(!std::same_as<Rest, continuation>)
  continuation(const Rest& rest)
      : rest_(std::addressof(rest)),
        call_([](const void* held) -> bool { return (*static_cast<const Rest*>(held))(); }) {}

  bool operator()() const { return call_(rest_); }

 private:
  const void* rest_;
  bool (*call_)(const void*);
};

/// The part of a match's state that does not depend on its captures.
struct match_context {
  node root;
  /// Null unless someone wants an explanation.
  near_miss* closest = nullptr;
  std::size_t progress = 0;

  /// Goes on with `next` if `holds`, and else notes that `value` is not what `pattern` describes.
  template <class Pattern>
  bool step(bool holds, const Pattern& pattern, const out_port& value, continuation next) {
    if (!holds) {
      if (closest != nullptr)
        note_miss(
            &pattern, [](const void* held) { return static_cast<const Pattern*>(held)->describe(); }, value);
      return false;
    }
    ++progress;
    const bool done = next();
    --progress;
    return done;
  }

  [[gnu::cold, gnu::noinline]] void note_miss(const void* pattern, std::string (*describe)(const void*),
                                              const out_port& value) const {
    if (closest->expected.empty() || progress > closest->progress)
      *closest = {progress, describe(pattern), value};
  }
};

/// A capture's name as a type, with the ops that its pattern allows there.
template <fixed_string Name>
struct capture_name {};

struct pattern_base {
  /// A `list<capture_name, list<ops...>>` for each mention of a capture.
  using captures = list<>;
  /// The ops that may produce the value; empty if the pattern does not say.
  using ops = list<>;

  /// False if no node of this op can be the root. The driver asks once for each op.
  static constexpr bool admits(const op_kind& /*kind*/) { return true; }
  /// Whether every root that it admits matches.
  static constexpr bool is_settled_by_op = false;
};

}  // namespace detail

template <class T>
concept pattern_type = std::derived_from<T, detail::pattern_base> && requires(const T& described) {
  { described.describe() } -> std::convertible_to<std::string>;
};

}  // namespace regraft
