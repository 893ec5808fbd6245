// Changes the layout in which a model takes an input or gives an output. The Transpose that this adds is then
// the layout pass's to move or remove.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "regraft/core/axis_map.hpp"
#include "regraft/core/graph.hpp"
#include "regraft/core/tensor_layout.hpp"
#include "regraft/dialects/onnx/ops.hpp"

namespace regraft {
namespace layouts {

inline void permute_input(node input, const ints& order) {
  using builtin_ops::parameter;
  value_type type = input[parameter::type];
  type.shape = permuted(type.shape.sizes(), order);
  input.set(parameter::type = type);
  if (const tensor fallback = input[parameter::default_value])
    input.set(parameter::default_value = transposed(fallback, order));
  connection readers = input.out().get_connection();
  readers.set_source(
      input.scope()
          .add<onnx_ops::transpose>({input.out()}, onnx_ops::transpose::perm = inverse_permutation(order))
          .out());
}

inline void permute_output(node output, const ints& order) {
  value_type type = output[builtin_ops::result::type];
  type.shape = type.shape.has_rank(order.size()) ? shape(permuted(type.shape.sizes(), order)) : shape();
  output.set(builtin_ops::result::type = type);
  output.in(0).connect(
      output.scope().add<onnx_ops::transpose>({output.operand(0)}, onnx_ops::transpose::perm = order).out());
}

inline void permute_edge(graph& whole, std::string_view name, ints (*order_for)(std::size_t)) {
  infer_shapes(whole);
  const auto order_of = [&](const value_type& type) {
    if (type.kind > value_kind::tensor || type.shape.sizes().size() < 3)
      fail("'", name, "' is ", type, ", and needs a batch, channels and at least one more axis");
    return order_for(type.shape.rank());
  };
  const std::vector<node> inputs = whole.main().parameters();
  const std::vector<node> outputs = whole.main().results();
  const auto input = std::ranges::find(inputs, name, [](node parameter) { return parameter.out().name(); });
  const auto output = std::ranges::find(outputs, name, &node::name);
  if (input == inputs.end() && output == outputs.end())
    fail("the model has no input or output named '", name, "'");
  if (output != outputs.end()) {
    const value_type& inferred = output->operand(0).known();
    permute_output(*output,
                   order_of(inferred.shape.has_rank() ? inferred : (*output)[builtin_ops::result::type]));
  }
  if (input != inputs.end()) permute_input(*input, order_of((*input)[builtin_ops::parameter::type]));
}

}  // namespace layouts

/// The input or output of that name, now [batch, channels, ...], becomes [batch, ..., channels].
inline void make_channels_last(graph& whole, std::string_view name) {
  layouts::permute_edge(whole, name, channels_last_order);
}

/// The reverse.
inline void make_channels_first(graph& whole, std::string_view name) {
  layouts::permute_edge(whole, name, channels_first_order);
}

}  // namespace regraft
