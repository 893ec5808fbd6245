// A near miss in words.
#pragma once

#include <concepts>
#include <string>

#include "regraft/match/pattern.hpp"

namespace regraft {

/// Such as `expected a value read once, found Relu 'r' (f32[4], read 2 times)`.
std::string to_string(const std::same_as<near_miss> auto& miss) {
  const auto& value = miss.found;
  std::string text = message("expected ", miss.expected, ", found ");
  if (!value) return text + "no input";
  text += message(value.producer(), value.index() > 0 ? message(" output ", value.index()) : "", " (",
                  value.known());
  for (const auto& setting : value.producer().attributes()) {
    if (is_operation(value.producer())) text += message(", ", setting);
  }
  return message(text, ", read ", value.use_count(), value.use_count() == 1 ? " time)" : " times)");
}

}  // namespace regraft
