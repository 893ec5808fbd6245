// Shape rules of the ops with bodies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/containers.hpp"

namespace regraft::detail::onnx_shapes {

/// Null after a contradiction.
inline body require_body(inference& op, std::string_view name, std::size_t parameters, std::size_t results) {
  const body nested = op.subject().find_body(name);
  if (nested && nested.parameters().size() == parameters && nested.results().size() == results) return nested;
  op.contradiction("it needs a graph '", name, "' with ", parameters, " inputs and ", results, " outputs");
  return {};
}

inline void if_then_else(inference& op) {
  const body then_branch = require_body(op, onnx_ops::if_::then_branch, 0, op.output_count());
  const body else_branch = require_body(op, onnx_ops::if_::else_branch, 0, op.output_count());
  const dim condition = scalar_input(op, 0);
  if (op.contradicted()) return;
  const std::vector<facts> if_true = op.infer_body(then_branch);
  const std::vector<facts> if_false = op.infer_body(else_branch);
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    const facts& taken = condition == 0 ? if_false[index] : if_true[index];
    op.output(index) = condition.is_constant() ? taken : either(if_true[index], if_false[index]);
  }
}

/// Infers a body of which `count` results, from `first_result` on, feed the parameters from `first` on,
/// weakening `parameters` until they hold on every pass. Returns the results.
inline std::vector<facts> infer_repeated(inference& op, body repeated, std::vector<facts>& parameters,
                                         std::size_t first, std::size_t count, std::size_t first_result = 0) {
  // Rounds multiply in nested loops, so deep ones start from knowing nothing.
  int rounds_left = 6;
  for (node outer = op.subject().scope().parent(); outer; outer = outer.scope().parent()) {
    if (outer.bodies().size() == 1) rounds_left -= 2;
  }
  for (; rounds_left > 0; --rounds_left) {
    std::vector<facts> results = op.infer_body(repeated, parameters);
    bool stable = true;
    for (std::size_t index = 0; index < count; ++index) {
      facts weaker = either(parameters[first + index], results[first_result + index]);
      stable = stable && identical(weaker, parameters[first + index]);
      parameters[first + index] = std::move(weaker);
    }
    if (stable) return results;
  }
  for (std::size_t index = 0; index < count; ++index) parameters[first + index] = {};
  return op.infer_body(repeated, parameters);
}

/// The counter or the condition of a Loop's body, which ONNX Runtime gives rank 1 if it is so declared.
inline facts loop_scalar(node parameter, element_type element, const dim& value) {
  const bool listed = parameter[builtin_ops::parameter::type].shape.has_rank(1);
  facts known = tensor_type(element, listed ? shape{1} : shape::scalar());
  known.set_elements({value});
  return known;
}

/// After no pass at all, runtimes take the shape of a Loop's stacked output from the body's declaration.
inline shape as_declared(const shape& inferred, node result) {
  const shape& declared = result[builtin_ops::result::type].shape;
  if (!inferred.has_rank() || !declared.has_rank(inferred.rank())) return {};
  dims sizes = either(inferred.sizes(), declared.sizes());
  for (dim& size : sizes) size = size.is_constant() ? size : dim();
  return sizes;
}

inline void loop(inference& op) {
  const std::size_t carried = std::max<std::size_t>(op.input_count(), 2) - 2;
  if (carried > op.output_count()) return op.contradiction("it has too few outputs");
  const body repeated = require_body(op, onnx_ops::loop::body, carried + 2, op.output_count() + 1);
  const dim limit = scalar_input(op, 0);
  const dim starts = op.has_input(1) ? scalar_input(op, 1) : 1;
  if (op.contradicted()) return;
  const std::vector<node> declared = repeated.parameters();
  std::vector<facts> parameters{loop_scalar(declared[0], element_type::i64, {}),
                                loop_scalar(declared[1], element_type::boolean, starts)};
  for (std::size_t index = 0; index < carried; ++index) parameters.push_back(op.input(index + 2));
  const std::vector<facts> results = infer_repeated(op, repeated, parameters, 1, carried + 1);

  const bool runs = starts == 1 && (!op.has_input(0) || provably_positive(limit));
  const dim passes = starts == 1 && results[0].elements() == dims{1} ? max(limit, 0) : dim();
  const std::vector<node> returned = repeated.results();
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    const facts& last = results[index + 1];
    if (index < carried) {
      op.output(index) = runs ? last : either(op.input(index + 2), last);
    } else {
      const shape each = runs ? last.shape : as_declared(last.shape, returned[index + 1]);
      set_tensor(op, last.element, each.has_rank() ? joined({passes}, each.sizes()) : shape(), index);
    }
  }
}

/// `whole` without `axis`, whose size must be `size`.
inline facts peeled(inference& op, const facts& whole, std::int64_t axis, dim& size) {
  const auto found = whole.shape.has_rank() ? require_axis(op, axis, whole.shape.rank()) : std::nullopt;
  if (!found) return tensor_type(whole.element);
  size = op.require_equal(size, whole.shape[*found], "the scanned sizes");
  return tensor_type(whole.element, spliced(whole.shape, *found, 1, {}));
}

inline facts stacked(inference& op, const facts& each, std::int64_t axis, const dim& size) {
  const auto found = each.shape.has_rank() ? require_axis(op, axis, each.shape.rank() + 1) : std::nullopt;
  return tensor_type(each.element, found ? spliced(each.shape, *found, 0, {size}) : shape());
}

/// At opset 8, input 0 holds lengths, and every other input and output has a batch axis in front.
inline void scan(inference& op) {
  using tag = onnx_ops::scan;
  const bool batched = op.opset() < 9;
  const std::size_t first = batched ? 1 : 0;
  const std::size_t count = std::max(op.input_count(), first) - first;
  const auto scanned = static_cast<std::size_t>(op[tag::num_scan_inputs]);
  if (scanned == 0 || scanned > count || count - scanned > op.output_count())
    return op.contradiction("it cannot scan ", op[tag::num_scan_inputs], " of its inputs");
  const std::size_t carried = count - scanned;
  const body repeated = require_body(op, tag::body, count, op.output_count());
  if (!repeated) return;
  const auto axis_at = [&](const ints& axes, std::size_t index) {
    return index - carried < axes.size() ? axes[index - carried] : 0;
  };
  dim batch;
  dim length;
  std::vector<facts> parameters;
  for (std::size_t index = 0; index < count; ++index) {
    const facts given = batched ? peeled(op, op.input(first + index), 0, batch) : op.input(index);
    parameters.push_back(
        index < carried ? given : peeled(op, given, axis_at(op[tag::scan_input_axes], index), length));
  }
  const std::vector<facts> results = infer_repeated(op, repeated, parameters, 0, carried);
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    const facts made = index < carried
                           ? parameters[index]
                           : stacked(op, results[index], axis_at(op[tag::scan_output_axes], index), length);
    op.output(index) = batched ? stacked(op, made, 0, batch) : made;
  }
}

inline void sequence_map(inference& op) {
  const body mapped = require_body(op, onnx_ops::sequence_map::body, op.input_count(), op.output_count());
  if (!mapped) return;
  std::vector<facts> parameters;
  for (std::size_t index = 0; index < op.input_count(); ++index)
    parameters.push_back(op.input(index).kind == value_kind::sequence ? item_of(op.input(index))
                                                                      : op.input(index));
  const std::vector<facts> results = op.infer_body(mapped, parameters);
  for (std::size_t index = 0; index < op.output_count(); ++index)
    op.output(index) = sequence_of(results[index], op.input(0).length);
}

inline void add_control_flow_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::if_>(needing<1, if_then_else>);
  ops.infer<o::loop>(loop);
  ops.infer<o::scan>(scan);
  ops.infer<o::sequence_map>(needing<1, sequence_map>);
}

}  // namespace regraft::detail::onnx_shapes
