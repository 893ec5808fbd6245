// Steps to a producer's other outputs and to a value's readers, so that any connected subgraph has a pattern.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "regraft/match/pattern.hpp"

namespace regraft {
namespace detail {

/// The value is output `from` of its producer (any, if unset), whose output `to` matches `inner`.
template <pattern_type Inner>
struct sibling_pattern : pattern_base {
  using captures = typename Inner::captures;
  using ops = typename Inner::ops;

  std::optional<std::size_t> from;
  std::size_t to;
  Inner inner;

  static constexpr bool admits(const op_kind& kind) { return Inner::admits(kind); }

  [[nodiscard]] std::string describe() const {
    if (to != 0) return message("a node whose output ", to, " is ", inner.describe());
    return message(from ? message("output ", *from) : "an output", " of ", inner.describe());
  }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    const out_port sibling(value.producer(), to);
    if (!sibling || from.value_or(value.index()) != value.index())
      return state.step(false, *this, value, next);
    return inner.match(sibling, state, next);
  }
};

template <pattern_type Inner>
struct reader_pattern : pattern_base {
  using captures = typename Inner::captures;

  std::optional<std::size_t> port;
  Inner inner;

  [[nodiscard]] std::string describe() const {
    return message("a value read by ", port ? message("input ", *port, " of ") : "", inner.describe());
  }

  template <class State>
  bool match(const out_port& value, State& state, continuation next) const {
    if (value) {
      for (const in_port& reader : value.destinations()) {
        if (port.value_or(reader.index()) == reader.index() &&
            inner.match(out_port(reader.consumer(), 0), state, next))
          return true;
      }
    }
    return state.step(false, *this, value, next);
  }
};

}  // namespace detail

/// Output `index` of the node that `producer` describes.
template <pattern_type Producer>
constexpr detail::sibling_pattern<Producer> output_of(std::size_t index, Producer producer) {
  return {{}, index, 0, producer};
}

/// Any output of the node that `producer` describes.
template <pattern_type Producer>
constexpr detail::sibling_pattern<Producer> any_output(Producer producer) {
  return {{}, std::nullopt, 0, producer};
}

/// A value whose producer has an output `index` that matches `sibling`.
template <pattern_type Sibling>
constexpr detail::sibling_pattern<Sibling> with_output(std::size_t index, Sibling sibling) {
  return {{}, std::nullopt, index, sibling};
}

/// A value with a reader whose output 0 matches `reader`. Readers are tried in the order of connection.
template <pattern_type Reader>
constexpr detail::reader_pattern<Reader> read_by(Reader reader) {
  return {{}, std::nullopt, reader};
}

/// The same, where the value feeds input `port` of the reader.
template <pattern_type Reader>
constexpr detail::reader_pattern<Reader> read_by(std::size_t port, Reader reader) {
  return {{}, port, reader};
}

}  // namespace regraft
