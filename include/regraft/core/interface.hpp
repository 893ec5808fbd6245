// Changes to what a model takes and gives: pinning and bounding sizes, and cutting at named values.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/core/held_constant.hpp"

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

/// A mention stays only with the value that it is about, and must not keep other computations alive.
inline void drop_needless_mentions(const std::vector<node>& order) {
  std::unordered_set<node> needed;
  for (auto member = order.rbegin(); member != order.rend(); ++member) {
    if (!member->is<builtin_ops::result>() && !needed.contains(*member)) continue;
    for (const out_port& operand : member->operands()) needed.insert(operand.producer());
    for (const out_port& captured : member->captures()) needed.insert(captured.producer());
  }
  const auto remains = [&](const out_port& value) {
    const node source = value.producer();
    return !value || needed.contains(source) || source.is<builtin_ops::constant>() ||
           is_held_constant(source);
  };
  for (const node member : order) {
    if (!member.is<builtin_ops::mention>()) continue;
    const out_port subject = member.operand(0);
    if (!subject || !needed.contains(subject.producer()) || !std::ranges::all_of(member.operands(), remains))
      member.erase();
  }
}

inline void keep_only_what_results_need(body main) {
  drop_needless_mentions(main.nodes());
  const std::vector<node> order = main.nodes();
  for (auto member = order.rbegin(); member != order.rend(); ++member) {
    if (!member->is<builtin_ops::result, builtin_ops::mention>() && !member->is_used()) member->erase();
  }
}

}  // namespace detail

/// Declares that each input size called `name` lies in `range`, as well as in any declared before. A range of
/// one number pins it. It is an error if there is no such size, or if no number is left for it.
inline void bound_size(graph& whole, std::string_view name, size_range range) {
  if (range.least < 0 || range.empty()) fail("the size '", name, "' cannot be ", range);
  const auto is_named = [&](const dim& size) { return size.symbol_name() == name; };
  std::vector<node> inputs;
  size_range earlier;
  for (const node input : whole.main().parameters()) {
    const shape& declared = input[builtin_ops::parameter::type].shape;
    if (std::ranges::any_of(declared, is_named)) inputs.push_back(input);
    for (const dim& size : declared) earlier = is_named(size) ? earlier.within(bounds_of(size)) : earlier;
  }
  if (inputs.empty()) fail("no input has a size named '", name, "'");
  const size_range both = range.within(earlier);
  if (both.empty()) fail("the size '", name, "' is ", earlier, ", and cannot be ", range);
  const dim bounded = both.least == both.most ? dim(both.least) : dim::symbol(name, both.least, both.most);
  for (const node input : inputs) {
    const value_type& declared = input[builtin_ops::parameter::type];
    dims sizes = declared.shape.sizes();
    std::ranges::replace_if(sizes, is_named, bounded);
    input.set(builtin_ops::parameter::type = value_type{declared.kind, declared.element, std::move(sizes)});
  }
}

/// Gives each input size called `name` the value `size`. It is an error if there is none.
inline void pin_size(graph& whole, std::string_view name, std::int64_t size) {
  bound_size(whole, name, {size, size});
}

/// Declares the shape of an input. A named size that this pins is pinned in the other inputs too.
inline void pin_shape(graph& whole, std::string_view input, const ints& extents) {
  const std::vector<node> inputs = whole.main().parameters();
  const auto found = std::ranges::find(inputs, input, [](node parameter) { return parameter.out().name(); });
  if (found == inputs.end()) fail("the model has no input named '", input, "'");
  const value_type declared = (*found)[builtin_ops::parameter::type];
  bool fits =
      checked_product(extents) && (!declared.shape.has_rank() || declared.shape.has_rank(extents.size()));
  std::map<std::string_view, std::int64_t> named;
  for (std::size_t axis = 0; fits && axis < extents.size(); ++axis) {
    if (const auto name = declared.shape[axis].symbol_name())
      fits = named.try_emplace(*name, extents[axis]).first->second == extents[axis];
  }
  if (!fits) fail("the input '", input, "' is ", declared.shape, ", and cannot be ", extents);
  for (const auto& [name, size] : named) pin_size(whole, name, size);
  found->set(builtin_ops::parameter::type = value_type{declared.kind, declared.element, extents});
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
    const node producer = starts[index].producer();
    if (producer.is<builtin_ops::parameter>() && !is_held_constant(producer)) continue;
    starts[index].get_connection().set_source(
        main.add_parameter(inputs[index], detail::declarable_type(starts[index])));
  }
  detail::keep_only_what_results_need(main);
}

}  // namespace regraft
