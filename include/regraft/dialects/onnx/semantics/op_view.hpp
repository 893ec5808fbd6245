// A node with the facts of its inputs, as a pass, a shape rule or an evaluator has them.
#pragma once

#include <cstddef>
#include <optional>

#include "regraft/core/inference.hpp"

namespace regraft::onnx_semantics {

/// It must not outlive what it was made from.
class op_view {
 public:
  op_view(node subject) : subject_(subject) {}
  op_view(const inference& context) : subject_(context.subject()), context_(&context) {}
  op_view(const evaluation& context) : op_view(context.inferred()) {}

  [[nodiscard]] node subject() const { return subject_; }
  [[nodiscard]] int opset() const { return subject_.opset(); }

  template <class Op, class T>
  typename attribute_key<Op, T>::result operator[](const attribute_key<Op, T>& key) const {
    return subject_[key];
  }

  [[nodiscard]] bool has_input(std::size_t index) const {
    return context_ != nullptr ? context_->has_input(index) : static_cast<bool>(subject_.operand(index));
  }

  /// Nothing is known of an absent input.
  [[nodiscard]] const facts& input(std::size_t index) const {
    static const facts nothing;
    if (!has_input(index)) return nothing;
    return context_ != nullptr ? context_->input(index) : subject_.operand(index).known();
  }

  /// A list of integers that older opsets keep in the attribute `key` and newer ones in input `index`.
  /// Empty if the node has neither, and nothing if not even its length is known.
  template <class Op>
  [[nodiscard]] std::optional<dims> list(const attribute_key<Op, ints>& key, std::size_t index) const {
    if (has_input(index)) return list(index);
    const ints& listed = subject_[key];
    return dims(listed.begin(), listed.end());
  }

  /// The elements of an integer input. Empty if it is absent, and nothing if their number is unknown.
  [[nodiscard]] std::optional<dims> list(std::size_t index) const {
    if (!has_input(index)) return dims{};
    if (auto small = input(index).elements()) return small;
    const auto numbers = input(index).integers();
    return numbers ? std::optional(dims(numbers->begin(), numbers->end())) : std::nullopt;
  }

 private:
  node subject_;
  const inference* context_ = nullptr;
};

}  // namespace regraft::onnx_semantics
