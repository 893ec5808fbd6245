// Cast(x) to its own type  ->  x
// CastLike(x, like)        ->  Cast(x), where the type of `like` is known
#pragma once

#include <cstdint>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_noop_casts;
}

template <>
struct pass<passes::remove_noop_casts> : simplification {
  static constexpr auto pattern = "y"_c = op<onnx_ops::cast, onnx_ops::cast_like>("x"_c, etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const element_type wanted = m["y"_c].element();
    if (wanted == element_type::unknown) return refuse("the target type is unknown");
    if (wanted == m["x"_c].element()) return rw.replace(m.root(), m["x"_c]);
    if (m["y"_c].producer().template is<onnx_ops::cast>()) return refuse("the types differ");
    return cast_instead(m.root(), rw);
  }

  static outcome cast_instead(node cast_like, rewriter& rw) {
    const auto to = static_cast<std::int64_t>(cast_like.out().element());
    const node cast = rw.make<onnx_ops::cast>(cast_like.operand(0), onnx_ops::cast::to = to).producer();
    for (const attribute& setting : cast_like.attributes()) cast.set(setting);
    return rw.replace(cast_like, cast);
  }
};

}  // namespace regraft
