// Quantization annotations and training info, which refer to a graph's values by name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "regraft/core/held_constant.hpp"
#include "regraft/core/value_names.hpp"
#include "regraft/io/onnx/detail/notes.hpp"

namespace regraft::detail::onnx_io {

using name_set = std::set<std::string, std::less<>>;

/// On a mention that reads the annotated tensor, and then its parameters.
struct quantization_note {
  std::string proto;
};

/// On a mention that reads, from input 1 on, the values that the model's training info names.
struct training_note {
  /// The model's fields, still encoded.
  std::string fields;
  /// For each input, the name that it goes by.
  std::vector<std::string> operand_names;
  /// Those of training's own values, which the main graph must not take.
  std::vector<std::string> own_names;
};

inline std::vector<std::string_view> names_in_annotation(wire_view proto) {
  std::vector<std::string_view> names{proto.text(annotation_field::tensor_name)};
  for (const wire_view entry : proto.texts(annotation_field::parameters))
    names.push_back(entry.text(entry_field::value));
  return names;
}

/// Every name that a graph of the training info defines or reads.
inline void collect_names(wire_view proto, name_set& names, int depth = 0) {
  check_nesting(depth);
  const auto add = [&](wire_view holder, field_number field) {
    for (const std::string_view name : holder.texts(field)) names.emplace(name);
  };
  for (const field_number field : {graph_field::input, graph_field::output}) {
    for (const wire_view value : proto.texts(field)) add(value, value_field::name);
  }
  for (const wire_view weights : proto.texts(graph_field::initializer)) add(weights, tensor_field::name);
  for (const wire_view weights : proto.texts(graph_field::sparse_initializer))
    add(weights.child(sparse_field::values), tensor_field::name);
  for (const wire_view annotation : proto.texts(graph_field::quantization_annotation)) {
    for (const std::string_view name : names_in_annotation(annotation)) names.emplace(name);
  }
  for (const wire_view step : proto.texts(graph_field::node)) {
    add(step, node_field::input);
    add(step, node_field::output);
    for (const wire_view setting : step.texts(node_field::attribute)) {
      for (const field_number field : {attribute_field::g, attribute_field::graphs}) {
        for (const wire_view nested : setting.texts(field)) collect_names(nested, names, depth + 1);
      }
      if (step.text(node_field::op_type) != "Gradient") continue;  // Its attributes name values.
      add(setting, attribute_field::s);
      add(setting, attribute_field::strings);
    }
  }
}

inline name_set names_in_training(wire_view model) {
  using namespace training_field;
  name_set names;
  for (const wire_view info : model.texts(model_field::training_info)) {
    for (const field_number part : {initialization, algorithm}) collect_names(info.child(part), names);
    for (const field_number part : {initialization_binding, update_binding}) {
      for (const wire_view entry : info.texts(part)) {
        names.emplace(entry.text(entry_field::key));
        names.emplace(entry.text(entry_field::value));
      }
    }
  }
  names.erase("");
  return names;
}

/// The annotations among `members`, with the names that their values have now. Where rewrites have made one
/// value of several, its own annotation counts, or else the first.
inline void write_annotations(wire_message& proto, const std::vector<node>& members,
                              const value_names& names) {
  std::vector<std::pair<node, wire_view>> found;
  std::unordered_set<std::string_view> with_their_own;
  for (const node member : members) {
    if (!member.is<builtin_ops::mention>()) continue;
    const auto* note = member.notes().find<quantization_note>();
    if (note == nullptr) continue;
    found.emplace_back(member, note->proto);
    const std::string_view name = names[member.operand(0)];
    if (name == wire_view(note->proto).text(annotation_field::tensor_name)) with_their_own.insert(name);
  }
  std::ranges::sort(found, {}, [](const auto& entry) { return entry.first.id(); });
  for (const auto& [member, earlier] : found) {
    const std::string_view name = names[member.operand(0)];
    if (name != earlier.text(annotation_field::tensor_name) && !with_their_own.insert(name).second) continue;
    wire_message annotation;
    annotation.text(annotation_field::tensor_name, name);
    std::size_t input = 0;
    for (const wire_view entry : earlier.texts(annotation_field::parameters)) {
      const out_port value = member.operand(++input);
      annotation.child(
          annotation_field::parameters,
          string_entry(entry.text(entry_field::key), value ? names[value] : entry.text(entry_field::value)));
    }
    annotation.encoded(earlier.without({annotation_field::tensor_name, annotation_field::parameters}));
    proto.child(graph_field::quantization_annotation, annotation);
  }
}

/// The mention that stands for the training info, or null.
inline node find_training(body main) {
  if (!note_in<model_note>(main.notes()).has_training) return {};
  for (const node member : main.nodes()) {
    if (member.is<builtin_ops::mention>() && member.notes().find<training_note>() != nullptr) return member;
  }
  return {};
}

/// Training info is written as it was read, so the names in it must keep their meanings.
inline std::vector<value_names::binding> names_bound_by(node training) {
  std::vector<value_names::binding> bound;
  if (!training) return bound;
  const auto& note = note_in<training_note>(training.notes());
  for (std::size_t input = 1; input < note.operand_names.size(); ++input)
    bound.push_back({note.operand_names[input], training.operand(input)});
  for (const std::string& name : note.own_names) bound.push_back({name, {}});
  return bound;
}

}  // namespace regraft::detail::onnx_io
