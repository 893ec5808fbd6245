// ModelProto to `graph`.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "regraft/core/graph.hpp"
#include "regraft/io/onnx/detail/attribute_reader.hpp"
#include "regraft/io/onnx/detail/mentions.hpp"
#include "regraft/io/onnx/detail/refusals.hpp"

namespace regraft::detail::onnx_io {

/// The values that a body defines, by name. Names are copied, since in the file they lie among the weights.
class name_scope {
 public:
  explicit name_scope(const name_scope* outer = nullptr) : outer_(outer) {}

  void expect(std::size_t more) { values_.reserve(values_.size() + more); }

  void define(std::string_view name, out_port value) {
    if (name.empty()) fail("the name is missing");
    auto* const copy = static_cast<char*>(memory_.allocate(name.size(), 1));
    const std::string_view key(copy, name.copy(copy, name.size()));
    if (!values_.emplace(key, value).second) fail("the name '", name, "' is defined twice");
    value.set_name(name);
  }

  /// Null if this body itself has no such value.
  [[nodiscard]] out_port own(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : out_port();
  }

  /// Null if no body around has it either.
  [[nodiscard]] out_port find(std::string_view name) const {
    const out_port found = own(name);
    return found || outer_ == nullptr ? found : outer_->find(name);
  }

  [[nodiscard]] out_port operator[](std::string_view name) const {
    const out_port found = find(name);
    if (!found) fail("nothing defines the value '", name, "'");
    return found;
  }

  [[nodiscard]] int depth() const { return outer_ != nullptr ? outer_->depth() + 1 : 0; }

 private:
  const name_scope* outer_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, out_port> values_{&memory_};
};

class model_reader {
 public:
  explicit model_reader(tensor_reader weights, passed_bytes passed = keep_bytes)
      : weights_(std::move(weights)), passed_(std::move(passed)) {}

  graph read(wire_view proto, const dialect& ops) {
    if (proto.bytes().empty()) fail("the file is empty");
    const std::vector<std::string_view> graphs = proto.texts(model_field::graph);
    if (graphs.size() != 1) fail("this is not an ONNX model: it has ", graphs.size(), " graphs");
    model_.ir_version = proto.integer(model_field::ir_version);
    if (model_.ir_version <= 0)
      fail(
          "the model does not state its ir_version; in text, begin with <ir_version: 10, opset_import: [\"\" "
          ": 17]>");

    graph whole(ops);
    read_opsets(proto.texts(model_field::opset_import), whole.main());
    model_.opset = whole.main().opset();
    // Every function is declared before any node is read, so that calls are known as such.
    std::vector<std::pair<wire_view, body>> functions;
    for (const wire_view function : proto.texts(model_field::functions)) {
      functions.emplace_back(function, declare_function(function, whole));
    }
    for (const auto& [function, scope] : functions) read_function(function, scope);
    refuse_recursion(whole);
    refuse_external_training_data(proto);
    training_ = proto.only({model_field::training_info});
    model_.has_training = !training_.empty();
    read_graph(graphs.front(), whole.main(), nullptr, {});
    weights_.require_same_model();

    model_.has_external_data = !weights_.sources().weights.empty();
    model_.rest = proto.without({model_field::ir_version, model_field::opset_import, model_field::graph,
                                 model_field::functions, model_field::training_info});
    annotate(whole.main(), weights_.sources());
    model_.last_node = whole.main().latest_id();
    annotate(whole.main(), std::move(model_));
    infer_shapes(whole);
    return whole;
  }

 private:
  void read_opsets(const std::vector<std::string_view>& imports, body scope) {
    check_limit(imports.size(), most_entries, "opsets");
    for (const wire_view entry : imports) {
      const std::string_view domain = plain_domain(entry.text(opset_field::domain));
      const std::int64_t version = entry.integer(opset_field::version);
      if (version < 0 || version > std::numeric_limits<int>::max()) fail("there is no opset ", version);
      scope.set_opset(domain, static_cast<int>(version));
      model_.domains.emplace(domain);
    }
  }

  body declare_function(wire_view proto, graph& whole) {
    const op_id id{plain_domain(proto.text(function_field::domain)), proto.text(function_field::name)};
    const error_context where([&] { return message("function ", id); });
    std::vector<attribute> defaults;
    for (const wire_view entry : proto.texts(function_field::attribute_proto)) {
      defaults.push_back(read_attribute(entry, weights_));
    }
    return whole.add_function(id, proto.text(function_field::overload), std::move(defaults));
  }

  void read_function(wire_view proto, body scope) {
    namespace field = function_field;
    const error_context where([&] { return message("function ", scope.function_id()); });
    read_opsets(proto.texts(field::opset_import), scope);
    name_scope names;
    for (const std::string_view name : proto.texts(field::input))
      names.define(name, scope.add_parameter(name));
    read_nodes(proto.texts(field::node), scope, names);
    for (const std::string_view name : proto.texts(field::output)) scope.add_result(name, names[name]);
    read_value_info(proto.texts(field::value_info), names);
    annotate(scope, function_note{proto.without({field::name, field::domain, field::overload, field::input,
                                                 field::output, field::node, field::opset_import,
                                                 field::attribute_proto, field::value_info})});
  }

  struct graph_fields {
    std::string_view name;
    std::vector<std::string_view> nodes, inputs, outputs, value_info, initializers, sparse_initializers,
        quantization;
    std::string rest;

    graph_fields(wire_view proto, const passed_bytes& passed) {
      for (const wire_field& field : proto) {
        switch (field.number) {
          case graph_field::name: name = field.text(); break;
          case graph_field::node: nodes.push_back(field.text()); break;
          case graph_field::input: inputs.push_back(field.text()); break;
          case graph_field::output: outputs.push_back(field.text()); break;
          case graph_field::value_info: value_info.push_back(field.text()); break;
          case graph_field::initializer: initializers.push_back(field.text()); break;
          case graph_field::sparse_initializer: sparse_initializers.push_back(field.text()); break;
          case graph_field::quantization_annotation: quantization.push_back(field.text()); break;
          default: rest += field.whole;
        }
        passed(bytes_of(field.whole));
      }
    }
  };

  void read_graph(wire_view proto, body scope, const name_scope* outer, graph_note note) {
    name_scope names(outer);
    check_nesting(names.depth());
    graph_fields fields(proto, passed_);
    read_inputs_and_initializers(fields, scope, names);
    read_nodes(fields.nodes, scope, names);
    read_value_info(fields.value_info, names);
    for (const wire_view output : fields.outputs) {
      const std::string_view name = output.text(value_field::name);
      const error_context where([&] { return message("output '", name, "'"); });
      const value_type declared = types_.type_of(output);
      annotate(scope.add_result(name, names[name], declared), value_note{std::string(output.bytes())});
      if (const out_port source = names.own(name)) vouch_for_element(source, declared);
    }
    note.name = fields.name;
    note.rest = std::move(fields.rest);
    for (const std::string_view annotation : fields.quantization)
      read_annotation(annotation, scope, names, note);
    if (scope.is_main() && model_.has_training) read_training(scope, names);
    annotate(scope, std::move(note));
  }

  /// One that is about no value of the source is kept as it is.
  static void read_annotation(std::string_view proto, body scope, const name_scope& names, graph_note& note) {
    std::vector<out_port> values;
    for (const std::string_view name : names_in_annotation(proto)) values.push_back(names.find(name));
    if (values.front()) {
      annotate(scope.add_node(builtin_ops::mention::id, values, 0), quantization_note{std::string(proto)});
    } else {
      note.rest += as_text(wire_message().text(graph_field::quantization_annotation, proto).flattened());
    }
  }

  void read_training(body main, const name_scope& names) const {
    training_note note{training_, {""}, {}};
    std::vector<out_port> values(1);
    for (const std::string& name : names_in_training(training_)) {
      const out_port value = names.own(name);
      (value ? note.operand_names : note.own_names).push_back(name);
      if (value) values.push_back(value);
    }
    annotate(main.add_node(builtin_ops::mention::id, values, 0), std::move(note));
  }

  /// Training changes the initializers that it names, and an annotation would not hold for a folded one.
  [[nodiscard]] name_set names_to_hold(const graph_fields& fields) const {
    name_set held = names_in_training(training_);
    for (const wire_view annotation : fields.quantization) {
      for (const std::string_view name : names_in_annotation(annotation)) held.emplace(name);
    }
    return held;
  }

  void read_inputs_and_initializers(const graph_fields& fields, body scope, name_scope& names) {
    names.expect(fields.initializers.size());
    std::map<std::string, wire_view, std::less<>> listed_constants;
    if (model_.ir_version < ir_with_constants) {
      for (const wire_view entry : fields.initializers) {
        listed_constants.try_emplace(std::string(entry.text(tensor_field::name)));
        passed_(bytes_of(entry.bytes()));
      }
    }
    for (const wire_view input : fields.inputs) {
      const std::string_view name = input.text(value_field::name);
      const error_context where([&] { return message("input '", name, "'"); });
      if (const auto listed = listed_constants.find(name); listed != listed_constants.end()) {
        listed->second = input;
        continue;
      }
      const out_port value = scope.add_parameter(name, types_.type_of(input));
      names.define(name, value);
      annotate(value.producer(), value_note{std::string(input.bytes())});
    }

    const auto input_without_default = [&](std::string_view name) {
      const node input = names.own(name).producer();
      const bool open = input.is<builtin_ops::parameter>() && input.find(sparse_value) == nullptr &&
                        !input[builtin_ops::parameter::default_value];
      return open ? input : node();
    };
    const name_set held = scope.is_main() ? names_to_hold(fields) : name_set();
    for (const wire_view entry : fields.initializers) {
      const std::string_view name = entry.text(tensor_field::name);
      const error_context where([&] { return message("initializer '", name, "'"); });
      if (const node input = input_without_default(name)) {
        input.set(read_initializer(builtin_ops::parameter::default_value.name, entry, weights_));
      } else {
        attribute value = read_initializer(builtin_ops::constant::value.name, entry, weights_);
        const node made = held.contains(name) ? add_held_constant(scope, std::move(value))
                                              : add_constant(scope, std::move(value));
        names.define(name, made.out());
        if (const auto listed = listed_constants.find(name); listed != listed_constants.end())
          annotate(made, value_note{std::string(listed->second.bytes())});
      }
      passed_(bytes_of(entry.bytes()));
    }
    for (const wire_view entry : fields.sparse_initializers) {
      const std::string_view name = entry.child(sparse_field::values).text(tensor_field::name);
      const error_context where([&] { return message("sparse initializer '", name, "'"); });
      node holder = input_without_default(name);
      if (!holder) {
        holder = scope.add_node({"", "Constant"});
        names.define(name, holder.out());
      }
      holder.set(read_sparse_initializer(entry, weights_));
    }
  }

  static node add_constant(body scope, attribute value) {
    const node made = scope.add_constant(std::get<tensor>(value.value)).producer();
    if (!value.notes.empty()) made.set(std::move(value));
    return made;
  }

  static node add_held_constant(body scope, attribute value) {
    const node made = scope.add_parameter("", facts(std::get<tensor>(value.value)).type()).producer();
    value.name = builtin_ops::parameter::default_value.name;
    made.set(std::move(value));
    annotate(made, held_constant{});
    return made;
  }

  struct node_fields {
    op_id op;
    std::string_view name;
    std::string_view overload;
    boost::container::small_vector<std::string_view, 3> inputs;
    boost::container::small_vector<std::string_view, 1> outputs;
    boost::container::small_vector<std::string_view, 1> attributes;
    std::string rest;

    explicit node_fields(wire_view proto) {
      for (const wire_field& field : proto) {
        switch (field.number) {
          case node_field::input: inputs.push_back(field.text()); break;
          case node_field::output: outputs.push_back(field.text()); break;
          case node_field::attribute: attributes.push_back(field.text()); break;
          case node_field::name: name = field.text(); break;
          case node_field::op_type: op.name = field.text(); break;
          case node_field::domain: op.domain = plain_domain(field.text()); break;
          case node_field::overload: overload = field.text(); break;
          default: rest += field.whole;
        }
      }
    }

    [[nodiscard]] std::string label() const {
      return message(op.name.empty() ? "node" : op.name, " '",
                     name.empty() && !outputs.empty() ? outputs.front() : name, "'");
    }
  };

  /// Nodes may come in any order, so every value is defined before any is looked up.
  void read_nodes(const std::vector<std::string_view>& protos, body scope, name_scope& names) {
    std::vector<std::pair<node, node_fields>> operations;
    operations.reserve(protos.size());
    names.expect(protos.size());
    for (const wire_view proto : protos) {
      node_fields fields(proto);
      const error_context where([&] { return fields.label(); });
      const node made = add_node(fields, scope);
      made.set_name(fields.name);
      if (!fields.rest.empty()) annotate(made, node_note{fields.op.hash(), std::move(fields.rest)});
      for (std::size_t index = 0; index < fields.outputs.size(); ++index) {
        fields.outputs[index].empty() ? made.out(index).omit()
                                      : names.define(fields.outputs[index], made.out(index));
      }
      if (is_operation(made)) operations.emplace_back(made, std::move(fields));
      passed_(bytes_of(proto.bytes()));
    }
    for (const auto& operation : operations) {
      const auto& [made, fields] = operation;
      const error_context where([&] { return operation.second.label(); });
      for (std::size_t index = 0; index < fields.inputs.size(); ++index) {
        if (!fields.inputs[index].empty()) made.set_operand(index, names[fields.inputs[index]]);
      }
      for (const wire_view entry : fields.attributes) read_attribute_or_bodies(entry, made, names);
      if (!fields.overload.empty()) made.set({std::string(overload_attribute), std::string(fields.overload)});
    }
  }

  node add_node(const node_fields& fields, body scope) {
    constexpr std::int64_t ir_with_opsets = 3;
    const op_id& op = fields.op;
    if (op.name.empty()) fail("the node has no op_type");
    check_limit(fields.attributes.size(), most_entries, "attributes");
    if (op.domain == builtin_ops::constant::id.domain) fail("the domain '", op.domain, "' is reserved");
    if (op.domain.empty() && scope.is_main() && scope.opset() == 0 && model_.ir_version >= ir_with_opsets) {
      fail("the model has no opset_import for ONNX's own operators");
    }
    if (!model_.domains.contains(op.domain)) model_.domains.emplace(op.domain);
    if (op == op_id{"", "Constant"} && fields.inputs.empty() && fields.attributes.size() == 1 &&
        fields.outputs.size() == 1 && !fields.outputs.front().empty() && fields.overload.empty()) {
      if (auto value = constant_in(fields.attributes.front())) return add_constant(scope, std::move(*value));
    }
    const boost::container::small_vector<out_port, 4> absent(fields.inputs.size());
    return scope.add_node(op, {absent.data(), absent.size()}, fields.outputs.size());
  }

  /// Exporters spell out the same few small constants thousands of times.
  std::optional<attribute> constant_in(std::string_view proto) {
    constexpr std::size_t longest_shared = 128;
    if (proto.size() > longest_shared) return read_constant(proto, weights_);
    const auto [entry, is_new] = small_constants_.try_emplace(proto);
    if (is_new) entry->second = read_constant(proto, weights_);
    return entry->second;
  }

  void read_attribute_or_bodies(wire_view proto, node holder, const name_scope& names) {
    const std::string_view name = proto.text(attribute_field::name);
    if (holder.find(name) != nullptr || holder.find_body(name))
      fail("the attribute '", name, "' is given twice");
    const field_number field = kind_of_attribute(proto).field;
    if ((field != attribute_field::g && field != attribute_field::graphs) || !proto.has(field) ||
        !proto.text(attribute_field::ref_attr_name).empty()) {
      return holder.set(read_attribute(proto, weights_));
    }
    const error_context where([&] { return name; });
    graph_note note;
    note.in_list = field == attribute_field::graphs;
    note.attribute_rest = proto.without({attribute_field::name, attribute_field::type, field});
    for (const wire_view nested : proto.texts(field)) read_graph(nested, holder.add_body(name), &names, note);
  }

  void read_value_info(const std::vector<std::string_view>& entries, const name_scope& names) {
    for (const wire_view entry : entries) {
      model_.value_info_size += entry.bytes().size();
      const out_port value = names.own(entry.text(value_field::name));
      if (!value) continue;
      const error_context where([&] { return message("value_info of '", value.name(), "'"); });
      annotate(value, value_note{std::string(entry.bytes()), value.producer().op().hash()});
      vouch_for_element(value, types_.type_of(entry));
    }
  }

  /// Declared shapes are often stale. A wrong element type would keep the model from loading anywhere.
  static void vouch_for_element(const out_port& value, const value_type& declared) {
    if (is_opaque(value.producer()) && declared.kind != value_kind::unknown) {
      value.vouch(value_type{declared.kind, declared.element});
    }
  }

  tensor_reader weights_;
  passed_bytes passed_;
  value_codec types_;
  std::unordered_map<std::string_view, std::optional<attribute>> small_constants_;
  model_note model_;
  /// The fields of the training info.
  std::string training_;
};

}  // namespace regraft::detail::onnx_io
