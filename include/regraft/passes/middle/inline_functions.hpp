// A call of one of the model's own functions  ->  the function's body, with the call's attributes
//
// Off by default. The function must use each domain at the caller's version, since no op is converted.
// `erase_uncalled_functions` removes the definitions afterwards.
#pragma once

#include "regraft/core/copy.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct inline_functions;
}

template <>
struct pass<passes::inline_functions> : simplification {
  static constexpr bool enabled = false;
  static constexpr auto pattern =
      where("a call", [](node subject) { return static_cast<bool>(subject.callee()); });

  static outcome rewrite(const auto& m, rewriter& rw) { return expand(m.root(), rw); }

  static outcome expand(node call, rewriter& rw) {
    const body function = call.callee();
    if (!call.scope().record().root->name.empty()) return refuse("the call lies in a function");
    for (const auto& [domain, version] : function.opsets()) {
      if (rw.scope().opset(domain) == 0) rw.scope().set_opset(domain, version);
      if (rw.scope().opset(domain) != version) return refuse("the function has another opset");
    }
    outcome done = rw.replace(call, copier(call, function).splice(function, rw.scope(), call.operands()));
    if (done) call.erase();  // Nothing else would remove a call that was unread from the start.
    return done;
  }
};

}  // namespace regraft
