// Reshape(a), Reshape(b) of a, b = Split(x)  ->  Split(Reshape(x))
//
// Each part must have one reader, a reshape that divides the Split's axis alone into the same inner sizes,
// as where queries, keys and values get their heads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct hoist_reshapes_over_split;
struct fuse_scale_into_weights;
}  // namespace passes

template <>
struct pass<passes::hoist_reshapes_over_split> : simplification {
  using run_after = list<passes::fuse_scale_into_weights>;
  static constexpr auto pattern = op<onnx_ops::split>(has_known_rank, etc);

  static outcome rewrite(const auto& m, rewriter& rw) { return hoist(m.root(), rw); }

  static outcome hoist(node split, rewriter& rw) {
    const out_port x = split.operand(0);
    const auto axis = axis_from_front(split, x.shape().rank());
    if (!axis || split.output_count() < 2) return refuse("it does not cut one axis");
    std::vector<node> reshapes;
    ints lengths;
    dims joined;
    dim total = 0;
    for (const out_port& part : split.outputs()) {
      const node reader = part.destination().consumer();
      if (!reader || !reader.has(trait::reshape_like) || reader.scope() != split.scope() ||
          reader.operand(0) != part || !divides_only(*axis, part.shape(), reader.out().shape()))
        return refuse("a part is not just divided");
      dims sizes = reader.out().shape().sizes();
      lengths.push_back(sizes[*axis].value());
      total += sizes[*axis];
      sizes[*axis] = 1;
      if (!joined.empty() && sizes != joined) return refuse("the parts get different inner sizes");
      joined = sizes;
      reshapes.push_back(reader);
    }
    joined[*axis] = total;
    const out_port whole = helpers::make_reshaped(rw, x, joined);
    if (!whole) return refuse("no constant target gives the shape");
    const node remade = make_split(rw, whole, static_cast<std::int64_t>(*axis), lengths);
    for (std::size_t index = 0; index < reshapes.size(); ++index) {
      if (outcome done = rw.replace(reshapes[index], remade.out(index)); !done) return done;
    }
    return {};
  }

  /// Whether `fine` is `coarse` with two or more fixed sizes in place of the one at `axis`.
  static bool divides_only(std::size_t axis, const shape& coarse, const shape& fine) {
    if (!coarse.has_rank() || !fine.has_rank() || fine.rank() <= coarse.rank()) return false;
    const std::span<const dim> from = coarse.sizes();
    const std::span<const dim> to = fine.sizes();
    const std::size_t after = from.size() - axis - 1;
    const std::span<const dim> inside = to.subspan(axis, to.size() - axis - after);
    return to_ints(inside) && product(inside) == from[axis] && provably_positive(from[axis]) &&
           std::ranges::equal(from.first(axis), to.first(axis)) &&
           std::ranges::equal(from.last(after), to.last(after));
  }
};

}  // namespace regraft
