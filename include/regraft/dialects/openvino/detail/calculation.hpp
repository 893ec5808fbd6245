// States an OpenVINO op in ONNX's ops, once, which gives it both a shape rule and an evaluator.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/dialects/onnx/semantics/op_view.hpp"
#include "regraft/dialects/openvino/ops.hpp"

namespace regraft::detail::openvino_meanings {

namespace onnx = onnx_ops;
namespace ov = openvino_ops;

/// Nothing stands for an absent input.
using operands = std::vector<std::optional<facts>>;
using results = std::vector<facts>;

/// Applies the dialect's rules for ONNX's ops, at the newest opset, to what is known of one node's inputs.
class calculation : public onnx_semantics::op_view {
 public:
  calculation(const inference& op, bool evaluates) : op_view(op), evaluates_(evaluates) {}

  /// Whether values are wanted, and not just what a shape rule tells.
  [[nodiscard]] bool evaluates() const { return evaluates_; }
  [[nodiscard]] const std::optional<std::string>& contradicted() const { return contradiction_; }

  [[nodiscard]] std::optional<facts> in(std::size_t index = 0) const {
    return has_input(index) ? std::optional(input(index)) : std::nullopt;
  }
  [[nodiscard]] operands all() const {
    operands given;
    for (std::size_t index = 0; index < subject().input_count(); ++index) given.push_back(in(index));
    return given;
  }

  /// The value of an input that holds one known integer.
  [[nodiscard]] std::optional<std::int64_t> number(std::size_t index) const {
    const auto known = input(index).integers();
    return known && known->size() == 1 ? std::optional(known->front()) : std::nullopt;
  }

  template <op_type Op>
  facts apply(const operands& given, std::initializer_list<attribute_of<Op>> settings = {}) {
    return std::move(apply_for<Op>(1, given, settings).front());
  }

  /// For an op with `count` outputs.
  template <op_type Op>
  results apply_for(std::size_t count, const operands& given,
                    std::initializer_list<attribute_of<Op>> settings = {}) {
    std::vector<attribute> untyped;
    for (const attribute_of<Op>& item : settings) untyped.push_back(item.setting);
    return apply(Op::id, count, given, std::move(untyped));
  }

  results apply(const op_id& op, std::size_t count, const operands& given, std::vector<attribute> settings) {
    const node twin = scratch().add_node(op, {}, count);
    for (attribute& setting : settings) twin.set(std::move(setting));
    std::vector<const facts*> inputs;
    bool has_values = evaluates_;
    for (const std::optional<facts>& known : given) {
      inputs.push_back(known ? &*known : nullptr);
      has_values = has_values && (!known || known->value);
    }
    inference inferred(twin, inputs);
    if (const shape_rule rule = twin.description().infer) rule(inferred);
    if (!contradiction_) contradiction_ = inferred.contradicted();
    const auto values = has_values && !contradiction_ ? evaluation::run(inferred) : std::nullopt;
    results found;
    for (std::size_t index = 0; index < count; ++index)
      found.push_back(values ? facts((*values)[index]) : std::move(inferred.output(index)));
    return found;
  }

  facts cast(const facts& x, element_type element) {
    if (x.element == element) return x;
    return apply<onnx::cast>({x}, {onnx::cast::to = static_cast<std::int64_t>(element)});
  }

  facts transpose(const facts& x, const ints& order) {
    return apply<onnx::transpose>({x}, {onnx::transpose::perm = order});
  }

  /// A scalar or a vector, as a vector.
  facts as_vector(const facts& x) {
    return x.shape.has_rank(0) ? apply<onnx::reshape>({x, make_tensor(ints{1})}) : x;
  }

 private:
  body scratch() {
    if (scratch_) return body(scratch_->main);
    scratch_ = record_of(subject()).owner->make_scratch();
    const body made(scratch_->main);
    made.set_opset("", newest_onnx_opset);
    return made;
  }

  bool evaluates_;
  std::unique_ptr<graph_state> scratch_;
  std::optional<std::string> contradiction_;
};

/// A vector of int64.
inline facts listed(dims items) {
  if (const auto numbers = to_ints(items)) return make_tensor(*numbers);
  facts list = tensor_type(element_type::i64, {items.size()});
  list.set_elements(std::move(items));
  return list;
}

/// All that is told of a form that ONNX's ops cannot state.
inline results of_unknown_shape(const calculation& op) {
  return results(op.subject().output_count(), tensor_type(op.input(0).element));
}

using meaning = results (*)(calculation&);

inline void infer_by(inference& op, meaning stated) {
  calculation steps(op, false);
  results found = stated(steps);
  if (const auto& cause = steps.contradicted()) op.contradiction(*cause);
  for (std::size_t index = 0; index < found.size(); ++index) op.output(index) = std::move(found[index]);
}

inline bool evaluate_by(evaluation& op, meaning stated) {
  calculation steps(op.inferred(), true);
  const results found = stated(steps);
  for (std::size_t index = 0; index < found.size(); ++index) op.set_output(index, found[index].value);
  return !steps.contradicted();
}

template <meaning Stated, op_type... Ops>
void define(dialect& ops) {
  ops.infer<Ops...>([](inference& op) { infer_by(op, Stated); });
  ops.evaluate<Ops...>([](evaluation& op) { return evaluate_by(op, Stated); });
}

/// For an op that ONNX has with the same inputs, and without attributes.
template <op_type Twin>
results same_as(calculation& op) {
  return op.apply(Twin::id, 1, op.all(), {});
}

}  // namespace regraft::detail::openvino_meanings
