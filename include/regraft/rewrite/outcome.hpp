// What a rewrite returns.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "regraft/core/message.hpp"

namespace regraft {
namespace detail {

/// Text that lasts as long as the program, which only a constant expression can point to.
struct literal {
  consteval literal(const char* letters) : text(letters) {}
  const char* text;
};

[[gnu::noinline]] inline std::shared_ptr<const std::string> shared_text(
    std::initializer_list<message_part> parts) {
  return std::make_shared<const std::string>(joined(parts));
}

}  // namespace detail

/// A rewrite either stands, or is refused for a reason and rolled back. Whether it changed anything is
/// not its to say: the journal knows.
class [[nodiscard]] outcome {
 public:
  /// The rewrite stands.
  outcome() = default;

  explicit operator bool() const { return literal_ == nullptr; }
  [[nodiscard]] std::string reason() const {
    return message(literal_ != nullptr ? literal_ : "", details_ ? std::string_view(*details_) : "");
  }

 private:
  template <spellable... Parts>
  friend outcome refuse(detail::literal reason, const Parts&... details);

  const char* literal_ = nullptr;
  /// Apart, so that an outcome without them is cheap to hand on.
  std::shared_ptr<const std::string> details_;
};

/// `reason` must be a literal; on its own it costs nothing. Any `details` are appended at once. An empty
/// reason says that the rule is not meant for the node, and is left out of explanations.
template <spellable... Parts>
outcome refuse(detail::literal reason, const Parts&... details) {
  outcome refusal;
  refusal.literal_ = reason.text;
  if constexpr (sizeof...(Parts) > 0) refusal.details_ = detail::shared_text({details...});
  return refusal;
}

}  // namespace regraft
