// Changes to what a model takes and gives: pinning sizes, and cutting at named values.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/graph.hpp"

namespace regraft {
namespace detail {

inline out_port find_value(body main, std::string_view name) {
  for (const node result : main.results()) {
    if (result.name() == name) return result.operand(0);
  }
  // A source that overwrites its values, as Caffe's in-place layers do, means the last of them.
  out_port found;
  for (const node member : main.nodes()) {
    for (const out_port& output : member.outputs()) {
      if (!name.empty() && output.name() == name) found = output;
    }
  }
  if (!found) fail("the model has no tensor named '", name, "'");
  return found;
}

/// An input can declare numbers and names, but no expressions.
inline value_type declarable_type(const out_port& value) {
  const auto declarable = [](const dim& size) {
    return size.is_constant() || size.symbol_name() ? size : dim();
  };
  return with_dims_changed(value.known().type(), declarable).type();
}

inline void keep_only_what_results_need(body main) {
  const std::vector<node> order = main.nodes();
  for (auto member = order.rbegin(); member != order.rend(); ++member) {
    if (!member->is<builtin_ops::result>() && !member->is_used()) member->erase();
  }
}

}  // namespace detail

/// Gives each input size called `name` the value `size`. It is an error if there is none.
inline void pin_size(graph& whole, std::string_view name, std::int64_t size) {
  if (size < 0) fail("the size '", name, "' cannot be ", size);
  bool found = false;
  const auto pinned = [&](const dim& declared) {
    found = found || declared.symbol_name() == name;
    return declared.symbol_name() == name ? dim(size) : declared;
  };
  for (const node input : whole.main().parameters()) {
    const value_type& declared = input[builtin_ops::parameter::type];
    value_type changed = detail::with_dims_changed(declared, pinned).type();
    if (!identical(changed, declared)) input.set(builtin_ops::parameter::type = std::move(changed));
  }
  if (!found) fail("no input has a size named '", name, "'");
}

/// Declares the shape of an input. A named size that this pins is pinned in the other inputs too.
inline void pin_shape(graph& whole, std::string_view input, const ints& extents) {
  const std::vector<node> inputs = whole.main().parameters();
  const auto found = std::ranges::find(inputs, input, [](node parameter) { return parameter.out().name(); });
  if (found == inputs.end()) fail("the model has no input named '", input, "'");
  const auto declared = [&] { return (*found)[builtin_ops::parameter::type]; };
  if (!checked_product(extents) ||
      (declared().shape.has_rank() && !declared().shape.has_rank(extents.size()))) {
    fail("the input '", input, "' is ", declared().shape, ", and cannot be ", extents);
  }
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const dim size = declared().shape[axis];
    if (size.symbol_name()) pin_size(whole, *size.symbol_name(), extents[axis]);
  }
  found->set(builtin_ops::parameter::type = value_type{declared().kind, declared().element, extents});
}

/// Makes the values named in `inputs` inputs and, if there are any, those in `outputs` the only outputs.
/// Whatever the outputs then do not need goes, old inputs included.
inline void cut(graph& whole, std::span<const std::string> inputs, std::span<const std::string> outputs) {
  if (inputs.empty() && outputs.empty()) return;
  infer_shapes(whole);
  const body main = whole.main();
  const auto find_all = [&](std::span<const std::string> names) {
    std::vector<out_port> values;
    for (const std::string& name : names) {
      if (std::ranges::count(names, name) > 1) fail("the tensor '", name, "' is listed twice");
      values.push_back(detail::find_value(main, name));
    }
    return values;
  };
  const std::vector<out_port> starts = find_all(inputs);
  const std::vector<out_port> ends = find_all(outputs);
  for (const out_port& start : starts) {
    if (start.element() == element_type::unknown)
      fail("the type of '", start.name(), "' is unknown, so it cannot be an input");
  }

  const std::vector<node> old_results = ends.empty() ? std::vector<node>() : main.results();
  for (std::size_t index = 0; index < ends.size(); ++index) {
    const auto kept = std::ranges::find(old_results, outputs[index], &node::name);
    const node result = main.add_result(outputs[index], ends[index]);
    if (kept == old_results.end()) continue;
    result.set_notes(kept->notes());
    result.set(builtin_ops::result::type = (*kept)[builtin_ops::result::type]);
  }
  for (const node result : old_results) result.erase();
  for (std::size_t index = 0; index < starts.size(); ++index) {
    if (starts[index].producer().is<builtin_ops::parameter>()) continue;
    starts[index].get_connection().set_source(
        main.add_parameter(inputs[index], detail::declarable_type(starts[index])));
  }
  detail::keep_only_what_results_need(main);
}

}  // namespace regraft
