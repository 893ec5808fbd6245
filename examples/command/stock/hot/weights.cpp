#include "regraft/passes/helpers/float16.hpp"

namespace stock {

// Only the cold part calls these loops over all weights. Naming them here has them optimized in full.
[[gnu::used]] constexpr auto* narrowing = &regraft::helpers::stream_as_float16;
[[gnu::used]] constexpr auto* measuring = &regraft::helpers::magnitudes_of;

}  // namespace stock
