// What the definitions of TFLite's operators share: each sees real numbers, and leaves its fused activation
// and the rounding of its result to `call`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/dialects/tflite/quantization.hpp"
#include "regraft/passes/formulas.hpp"
#include "regraft/rewrite/definition.hpp"

namespace regraft::tflite_definitions {

using namespace formulas;
namespace o = onnx_ops;
namespace t = tflite_ops;

/// The scale and the zero point, as the operands of ONNX's quantizers.
inline std::vector<out_port> parameters_of(rewriter& rw, const t::quantization& steps, element_type element) {
  const ints extents = steps.is_per_tensor() ? ints() : ints{std::ssize(steps.scales)};
  std::vector<out_port> operands{rw.constant(make_tensor(element_type::f32, extents, steps.scales))};
  if (is_computable(element))
    operands.push_back(rw.constant(make_tensor(element, extents, steps.zero_points)));
  return operands;
}

inline term dequantized(const term& x, const t::quantization& steps) {
  if (!x || !steps) return x;
  const std::vector<out_port> parameters = parameters_of(x.rw(), steps, x.element());
  if (x.element() == element_type::i64) return cast(x, element_type::f32) * parameters[0];  // A bias.
  if (steps.is_per_tensor()) return make<o::dequantize_linear>(x, parameters);
  return make<o::dequantize_linear>(x, parameters, o::dequantize_linear::axis = steps.axis);
}

inline term activated(const term& x, std::int64_t activation) {
  const auto bounded = [&](int least, int most) {
    return is_floating(x.element()) ? clip(x, least, most) : min(max(x, least), most);
  };
  switch (activation) {
    case t::activations::relu: return is_floating(x.element()) ? relu(x) : max(x, 0);
    case t::activations::relu_n1_to_1: return bounded(-1, 1);
    case t::activations::relu6: return bounded(0, 6);
    default: return x;
  }
}

/// A node of TFLite's whose operands are dequantized.
class call : public site {
 public:
  explicit call(const site& at) : site(at) {
    for (std::size_t index = 0; index < root().input_count(); ++index)
      inputs_.push_back(dequantized(at.in(index), t::operand_quantization(root(), index)));
  }

  /// Null if absent.
  [[nodiscard]] term in(std::size_t index = 0) const {
    return index < inputs_.size() ? inputs_[index] : rw()[{}];
  }
  [[nodiscard]] const std::vector<term>& inputs() const { return inputs_; }

  /// An operand of sizes or indices, as ONNX takes it.
  [[nodiscard]] term longs(std::size_t index) const { return folded(cast(in(index), element_type::i64)); }
  [[nodiscard]] std::optional<ints> list(std::size_t index) const { return in(index).known().integers(); }

  /// The one axis of `x` that an operand names, counted from the front.
  [[nodiscard]] std::optional<std::int64_t> axis(std::size_t index, std::int64_t rank) const {
    const auto listed = list(index);
    return listed && listed->size() == 1 ? axis_within(listed->front(), rank) : std::nullopt;
  }

  static std::optional<std::int64_t> axis_within(std::int64_t axis, std::int64_t rank) {
    return axis < -rank || axis >= rank ? std::nullopt : std::optional(axis < 0 ? axis + rank : axis);
  }

  /// `y` as the node's result, which may be quantized.
  [[nodiscard]] term rounded(const term& y) const {
    const t::quantization steps = t::result_quantization(root());
    if (!steps) return y;
    const auto element = static_cast<element_type>((*this)[t::quantize::to]);
    const term made = make<o::quantize_linear>(y, parameters_of(rw(), steps, element));
    if (!steps.is_per_tensor()) made.producer().set(o::quantize_linear::axis = steps.axis);
    return made;
  }

  /// Replaces the node by `y`, after its fused activation.
  outcome give(const term& y) const {
    const std::int64_t activation = (*this)[t::add::fused_activation_function];
    if (activation < t::activations::none || activation > t::activations::relu6)
      return refuse("its kernel has no activation ", activation);
    return become(rounded(activated(y, activation)));
  }

  outcome give_all(const std::vector<term>& results) const {
    return become(std::vector<out_port>(results.begin(), results.end()));
  }

 private:
  std::vector<term> inputs_;
};

using meaning = outcome (*)(const call&);

/// `Meaning`, at a node that has its first `Count` operands, and no operand of an unknown type or rank.
template <std::size_t Count, meaning Meaning>
outcome with(const site& at) {
  for (std::size_t index = 0; index < std::max(Count, at.root().input_count()); ++index) {
    const term x = at.in(index);
    if (!x && index < Count) return refuse("it lacks its operand ", index);
    if (x && (!x.shape().has_rank() || x.element() == element_type::unknown))
      return refuse("the type or rank of an operand is unknown");
  }
  return Meaning(call(at));
}

/// For an op that ONNX has with the same operands.
template <op_type Twin>
outcome same_as(const call& op) {
  return op.give(op.make<Twin>(std::vector<out_port>(op.inputs().begin(), op.inputs().end())));
}

/// Runtimes know these ops by name, so no ONNX function is written for them.
template <op_type Op>
void define_builtin(dialect& ops, outcome (*expand)(const site&)) {
  define<Op>(ops, expand, written_as::name_alone);
}

}  // namespace regraft::tflite_definitions
