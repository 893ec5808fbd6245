// A call of one of the model's own functions  ->  the function's body, with the call's attributes
//
// Off by default. Each op of the function must be the same at the caller's opset, since none is converted.
// `erase_uncalled_functions` removes the definitions afterwards.
#pragma once

#include "regraft/core/copy.hpp"
#include "regraft/core/signature.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct inline_functions;
}

template <>
struct pass<passes::inline_functions> : simplification {
  static constexpr bool enabled = false;
  static constexpr auto pattern = any_call;

  static outcome rewrite(const auto& m, rewriter& rw) { return expand(m.root(), rw); }

  static outcome expand(node call, rewriter& rw) {
    const body function = call.callee();
    if (!call.scope().root().is_main()) return refuse("the call lies in a function");
    for (const auto& [domain, version] : function.opsets()) {
      if (rw.scope().opset(domain) == 0) rw.scope().set_opset(domain, version);
    }
    bool fits = true;
    for_each_node(function, [&](node member) {
      const int opset = rw.scope().opset(member.op().domain);
      const bool keeps_its_own = member.opset() != function.opset(member.op().domain);
      fits = fits && (member.callee() || keeps_its_own || means_the_same_at(member, opset));
    });
    if (!fits) return refuse("an op of the function differs at the model's opset");
    outcome done = rw.replace(call, copier(call, function).splice(function, rw.scope(), call.operands()));
    if (done) call.erase();  // Nothing else would remove a call that was unread from the start.
    return done;
  }
};

}  // namespace regraft
