// The flags that change what a model takes and gives. They are read against the model, whose names may hold
// any character.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "regraft/command/request.hpp"
#include "regraft/command/typed_text.hpp"
#include "regraft/core/interface.hpp"

namespace regraft::command::detail {

using parameter = builtin_ops::parameter;
using name_set = std::set<std::string, std::less<>>;

inline std::vector<std::string> tensors_in(const std::vector<std::string>& lists, const graph& model) {
  if (lists.empty()) return {};
  name_set known;
  for (const node result : model.main().results()) known.emplace(result.name());
  for (const node member : model.main().nodes()) {
    for (const out_port& value : member.outputs()) known.emplace(value.name());
  }
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    std::ranges::copy(split_list(list, [&](const std::string& name) { return known.contains(name); }),
                      std::back_inserter(names));
  }
  return names;
}

/// For a flag that names none. `form` is how the flag should then have been given.
inline node only_input(const graph& model, std::string_view form) {
  std::vector<node> inputs = model.main().parameters();
  std::erase_if(inputs, [](node input) { return static_cast<bool>(input[parameter::default_value]); });
  if (inputs.size() != 1) fail("expected ", form, ", since the model has ", inputs.size(), " inputs");
  return inputs.front();
}

/// The input that a flag of the `form` NAME:... names, and the rest of it. A model's only input need not be
/// named.
inline std::pair<node, std::string> split_input(const std::string& text, const graph& model,
                                                std::string_view form) {
  std::vector<node> inputs = model.main().parameters();
  std::erase_if(inputs, is_held_constant);
  for (const char separator : {':', '=', '['}) {
    const std::size_t place = text.rfind(separator);
    if (place == std::string::npos) continue;
    for (const std::string& name : {text.substr(0, place), trimmed(text.substr(0, place))}) {
      const auto found = std::ranges::find(inputs, name, [](node input) { return input.out().name(); });
      const std::string rest = text.substr(separator == '[' ? place : place + 1);
      if (found != inputs.end()) return {*found, rest};
    }
  }
  const std::size_t place = text.find_last_of(":=");
  if (place != std::string::npos) fail("the model has no input named '", text.substr(0, place), "'");
  const auto is_named = [&](node input) { return input.out().name() == text; };
  if (std::ranges::any_of(inputs, is_named)) fail("expected ", form);
  return {only_input(model, form), text};
}

/// Gathers what all flags say of each named size before any is pinned, and its name lost.
class size_flags {
 public:
  explicit size_flags(graph& model) : model_(&model) {}

  void add_shape(const std::string& text) {
    const std::string flag = "--input-shape " + text;
    const error_context where([&] { return std::string_view(flag); });
    const auto [input, listed] = split_input(text, *model_, "NAME:SIZE,SIZE,...");
    const shape declared = input[parameter::type].shape;
    const shape typed = parse_shape(listed, declared);
    if ((declared.has_rank() && !declared.has_rank(typed.rank())) ||
        (typed.is_static() && !checked_product(*typed.extents())))
      fail("the input '", input.out().name(), "' is ", declared, ", and cannot be ", typed);
    for (const given_shape& earlier : shapes_) {
      if (earlier.input == input && !identical(earlier.typed, typed)) fail("it contradicts ", earlier.flag);
    }
    shapes_.push_back({input, typed, flag});
    for (std::size_t axis = 0; axis < typed.rank(); ++axis) {
      const auto name = declared[axis].symbol_name();
      if (name && typed[axis].is_constant())
        bounds_.push_back({std::string(*name), bounds_of(typed[axis]), flag});
      if (name && typed[axis].symbol_name()) rename(std::string(*name), *typed[axis].symbol_name());
    }
  }

  /// A named size stays one, in all inputs, for `bound_sizes` to pin.
  void declare_shapes() {
    if (shapes_.empty()) return;
    for (const node input : model_->main().parameters()) {
      value_type type = input[parameter::type];
      const auto given = std::ranges::find(shapes_, input, &given_shape::input);
      const shape& wanted = given != shapes_.end() ? given->typed : type.shape;
      if (!wanted.has_rank()) continue;
      dims sizes = wanted.sizes();
      for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const auto name = type.shape[axis].symbol_name();
        if (!name) continue;
        const auto renamed = new_names_.find(*name);
        sizes[axis] = renamed != new_names_.end() ? dim::symbol(renamed->second) : type.shape[axis];
      }
      type.shape = std::move(sizes);
      input.set(parameter::type = std::move(type));
    }
  }

  /// After `declare_shapes`, whose names it may use.
  void add_sizes(const std::string& list) {
    const name_set known = size_names();
    const auto is_setting = [&](const std::string& text) {
      return text.find('=') != std::string::npos && known.contains(name_in(text, known));
    };
    for (const std::string& text : split_list(list, is_setting)) {
      const std::string flag = "--dim " + text;
      const error_context where([&] { return std::string_view(flag); });
      if (text.find('=') == std::string::npos) fail("expected NAME=SIZE or NAME=LEAST..MOST");
      const std::string name = name_in(text, known);
      bounds_.push_back({name, parse_range(text.substr(text.rfind('=') + 1)), flag, is_new_name(name)});
    }
  }

  void bound_sizes() {
    std::map<std::string, size_range> ranges;
    for (auto bound = bounds_.begin(); bound != bounds_.end(); ++bound) {
      if (!bound->is_renamed && new_names_.contains(bound->name)) bound->name = new_names_[bound->name];
      for (auto earlier = bounds_.begin(); earlier != bound; ++earlier) {
        if (earlier->name == bound->name && earlier->range.within(bound->range).empty())
          fail(bound->flag, " contradicts ", earlier->flag, ": the size '", bound->name, "' cannot be both ",
               bound->range, " and ", earlier->range);
      }
      ranges[bound->name] = ranges[bound->name].within(bound->range);
    }
    for (const auto& [name, range] : ranges) bound_size(*model_, name, range);
  }

 private:
  struct given_shape {
    node input;
    shape typed;
    std::string flag;
  };
  struct given_bound {
    std::string name;
    size_range range;
    std::string flag;
    /// Whether the name is one that a shape gave, and so not the model's.
    bool is_renamed = false;
  };

  static std::string name_in(const std::string& setting, const name_set& known) {
    const std::string name = setting.substr(0, setting.rfind('='));
    return known.contains(name) ? name : trimmed(name);
  }

  void rename(const std::string& name, std::string_view new_name) {
    const std::string& earlier = new_names_.try_emplace(name, new_name).first->second;
    if (earlier != new_name)
      fail("the size '", name, "' cannot be called both '", earlier, "' and '", new_name, "'");
  }

  [[nodiscard]] bool is_new_name(std::string_view name) const {
    return std::ranges::any_of(shapes_, [&](const given_shape& given) {
      return std::ranges::count(given.typed, name, &dim::symbol_name) > 0;
    });
  }

  [[nodiscard]] name_set size_names() const {
    name_set names;
    for (const auto& [name, new_name] : new_names_) names.insert(name);
    for (const node input : model_->main().parameters()) {
      for (const dim& size : input[parameter::type].shape) {
        if (const auto name = size.symbol_name()) names.emplace(*name);
      }
    }
    return names;
  }

  graph* model_;
  std::vector<given_shape> shapes_;
  std::vector<given_bound> bounds_;
  std::map<std::string, std::string, std::less<>> new_names_;
};

/// Cuts the model, and then declares its inputs' sizes. Flags that contradict each other are an error.
inline void change_interface(graph& model, const request& asked) {
  cut(model, tensors_in(asked.cut_inputs, model), tensors_in(asked.cut_outputs, model));
  size_flags sizes(model);
  for (const std::string& text : asked.input_shapes) sizes.add_shape(text);
  sizes.declare_shapes();
  for (const std::string& list : asked.sizes) sizes.add_sizes(list);
  sizes.bound_sizes();
}

}  // namespace regraft::command::detail
