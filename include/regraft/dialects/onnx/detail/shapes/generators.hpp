// Shape rules of the ops that make tensors from shapes, ranges or chance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "regraft/dialects/onnx/detail/shapes/elements.hpp"

namespace regraft::detail::onnx_shapes {

inline void constant(inference& op) {
  using tag = onnx_ops::constant;
  const node subject = op.subject();
  if (const tensor* whole = subject.find(tag::value); whole != nullptr && *whole) op.output() = *whole;
  if (const float* number = subject.find(tag::value_float)) op.output() = make_scalar(*number);
  if (const floats* numbers = subject.find(tag::value_floats)) op.output() = make_tensor(*numbers);
  if (const std::int64_t* number = subject.find(tag::value_int)) op.output() = make_scalar(*number);
  if (const ints* numbers = subject.find(tag::value_ints)) op.output() = make_tensor(*numbers);
  if (const std::string* text = subject.find(tag::value_string))
    op.output() = make_string_tensor({}, {*text});
  if (const strings* texts = subject.find(tag::value_strings))
    op.output() = make_string_tensor({std::ssize(*texts)}, *texts);
}

inline void constant_of_shape(inference& op) {
  const tensor& filler = op[onnx_ops::constant_of_shape::value];
  if (filler && filler.size() != 1) return op.contradiction("its value must hold one element");
  const auto sizes = op_view(op).list(0);
  set_tensor(op, filler ? filler.element() : element_type::f32, sizes ? shape(*sizes) : shape());
  if (const auto items = filler ? facts(filler).elements() : std::nullopt)
    fill(op, [&](const ints&) { return items->front(); });
}

/// Runtimes count in single or in double precision, so the count is known only where these agree.
inline dim float_range_count(const inference& op) {
  const tensor& start = op.input(0).value;
  const tensor& limit = op.input(1).value;
  const tensor& delta = op.input(2).value;
  if (!start || !limit || !delta || !is_computable(start.element())) return {};
  const double distance = to_scalar<double>(limit) - to_scalar<double>(start);
  const auto step = to_scalar<double>(delta);
  const double count = step != 0 ? std::ceil(distance / step) : HUGE_VAL;
  if (!std::isfinite(count) || count > 0x1p53) return {};
  if (start.element() != element_type::f64) {
    const float narrow = to_scalar<float>(limit) - to_scalar<float>(start);
    if (std::ceil(narrow / step) != count || std::ceil(narrow / to_scalar<float>(delta)) != count) return {};
  }
  return static_cast<std::int64_t>(std::max(count, 0.0));
}

inline void range(inference& op) {
  const element_type element = common_element(op);
  const dim start = scalar_input(op, 0);
  const dim limit = scalar_input(op, 1);
  const dim delta = scalar_input(op, 2);
  if (delta == 0) op.contradiction("its step is 0");
  if (op.contradicted()) return;
  if (is_floating(element)) return set_tensor(op, element, {float_range_count(op)});
  dim count;
  if (provably_nonnegative(delta)) count = ceil_div(max(limit - start, 0), delta);
  if (provably_less(delta, 0)) count = ceil_div(max(start - limit, 0), -delta);
  set_tensor(op, element, {count});
  fill(op, [&](const ints& index) { return start + (delta * index[0]); });
}

inline void retyped(inference& op) {
  set_tensor(op, element_or(op, onnx_ops::bernoulli::dtype, op.input(0).element), op.input(0).shape);
}

inline void eye_like(inference& op) {
  set_tensor(op, element_or(op, onnx_ops::eye_like::dtype, op.input(0).element), of_rank(op, 0, 2));
}

inline void random_of_shape(inference& op) {
  set_tensor(op, element_numbered(op[onnx_ops::random_normal::dtype]), op[onnx_ops::random_normal::shape]);
}

inline void multinomial(inference& op) {
  set_tensor(op, element_numbered(op[onnx_ops::multinomial::dtype]),
             {of_rank(op, 0, 2)[0], op[onnx_ops::multinomial::sample_size]});
}

inline void add_generator_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::constant>(constant);
  ops.infer<o::constant_of_shape>(needing<1, constant_of_shape>);
  ops.infer<o::range>(needing<3, range>);
  ops.infer<o::eye_like>(needing<1, eye_like>);
  ops.infer<o::bernoulli, o::random_normal_like, o::random_uniform_like>(needing<1, retyped>);
  ops.infer<o::random_normal, o::random_uniform>(random_of_shape);
  ops.infer<o::multinomial>(needing<1, multinomial>);
}

}  // namespace regraft::detail::onnx_shapes
