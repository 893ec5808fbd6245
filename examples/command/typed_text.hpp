// Numbers, lists and shapes, as people type them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/shape.hpp"

namespace command {

std::string trimmed(std::string_view text);

/// A whole number from 0 up.
std::int64_t parse_size(std::string_view text);

/// `4`, `1..4096`, `1..` or `..4096`.
regraft::size_range parse_range(std::string_view text);

/// Such as `1,3,224,224`, `[N, 3, ?, -1]` or `1x3x224x224`. `declared` tells a name with an x from two sizes.
regraft::dims parse_shape(std::string_view text, const regraft::shape& declared);

/// Splits at commas, other than `\,`. Spaces around an item go, and pieces are joined again, where that alone
/// makes each an item. If nothing does, it gives the pieces, for the caller to name the wrong one.
std::vector<std::string> split_list(std::string_view text,
                                    const std::function<bool(const std::string&)>& is_item);

}  // namespace command
