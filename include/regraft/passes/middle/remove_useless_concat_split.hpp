// a, b = Split(Concat(x, y))  ->  a = x, b = y
//
// Both must work on the same axis, and each part must provably be as long there as the input in its place.
#pragma once

#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_useless_concat_split;
}

template <>
struct pass<passes::remove_useless_concat_split> {
  /// Removes the Split even where the Concat has to stay for other readers.
  bool allow_other_readers = false;

  static constexpr std::string_view group = simplification::group;
  static constexpr auto pattern =
      like<trait::split_like>("joined"_c = like<trait::concat_like> && has_known_rank, etc);

  outcome rewrite(const auto& m, rewriter& rw) const {
    const node split = m.root();
    const node concat = m["joined"_c].producer();
    if (!allow_other_readers && concat.out().use_count() > 1) return refuse("the Concat has other readers");
    const auto axis = axis_from_front(split, concat.out().shape().rank());
    if (!axis || axis != axis_from_front(concat, concat.out().shape().rank()))
      return refuse("the axes differ");
    if (split.output_count() != concat.input_count()) return refuse("the numbers of parts differ");
    for (std::size_t index = 0; index < split.output_count(); ++index) {
      const out_port part = split.out(index);
      const out_port source = concat.operand(index);
      if (!source || part.shape()[*axis] != source.shape()[*axis])
        return refuse("the lengths are not provably equal");
      if (outcome done = rw.replace(part, source); !done) return done;
    }
    return {};
  }
};

}  // namespace regraft
