// The one way the library fails.
#pragma once

#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "regraft/core/message.hpp"

namespace regraft {

/// One line that names where the failure happened (file, pass, node) and its cause.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Called in place of `throw` where exceptions are off. The program aborts if it returns.
using error_handler = void (*)(const error&);

namespace detail {

inline void print_error(const error& failure) { std::fprintf(stderr, "regraft: %s\n", failure.what()); }

struct context_frame {
  const context_frame* outer;
  std::string (*describe)(const context_frame&);
};

inline error_handler current_error_handler = print_error;
inline thread_local const context_frame* innermost_context = nullptr;

[[noreturn, gnu::cold, gnu::noinline]] inline void raise(std::initializer_list<message_part> parts) {
  std::string cause = joined(parts);
  for (const context_frame* frame = innermost_context; frame != nullptr; frame = frame->outer) {
    cause.insert(0, frame->describe(*frame) + ": ");
  }
#if defined(__cpp_exceptions)
  throw error(printable(cause));
#else
  current_error_handler(error(printable(cause)));
  std::abort();
#endif
}

}  // namespace detail

/// Returns the previous handler. Set it before starting threads that use the library.
inline error_handler set_error_handler(error_handler handler) {
  return std::exchange(detail::current_error_handler, handler);
}

/// Raises an `error` whose cause is `message(parts...)`.
template <spellable... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  detail::raise({parts...});
}

/// While it lives, this thread's errors start with `describe()`, which is called only on failure.
template <std::invocable Describe>
class error_context : detail::context_frame {
 public:
  explicit error_context(Describe description)
      : context_frame{detail::innermost_context, &describe_frame}, description_(std::move(description)) {
    detail::innermost_context = this;
  }
  error_context(const error_context&) = delete;
  error_context& operator=(const error_context&) = delete;
  ~error_context() { detail::innermost_context = outer; }

 private:
  static std::string describe_frame(const context_frame& frame) {
    return message(static_cast<const error_context&>(frame).description_());
  }

  Describe description_;
};

}  // namespace regraft
