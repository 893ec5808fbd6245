// `graph` to ModelProto.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory_resource>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/signature.hpp"
#include "regraft/core/value_names.hpp"
#include "regraft/io/onnx/detail/attribute_writer.hpp"
#include "regraft/io/onnx/detail/declarations.hpp"
#include "regraft/io/onnx/detail/definitions.hpp"
#include "regraft/io/onnx/detail/ir_version.hpp"
#include "regraft/io/onnx/detail/mentions.hpp"

namespace regraft::detail::onnx_io {

/// The nodes of one body keep their names, but for later bearers of one name, which get a number.
class node_names {
 public:
  explicit node_names(const std::vector<node>& members) {
    uses_.reserve(members.size());
    for (const node member : members) {
      if (!member.name().empty() && !member.is<builtin_ops::result>()) uses_.try_emplace(member.name(), 0);
    }
  }

  /// `wish` is the name of one of the members.
  std::string_view claim(std::string_view wish) {
    if (wish.empty()) return wish;
    int& uses = uses_[wish];
    if (uses++ == 0) return wish;
    while (!uses_.try_emplace(made_.emplace_back(message(wish, "_", uses - 1)), 1).second) ++uses;
    return made_.back();
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, int> uses_{&memory_};
  std::deque<std::string> made_;
};

/// Good for one `write`.
class model_writer {
 public:
  struct settings {
    bool value_info = true;
    /// The most bytes of value_info that inference could recover. Later values go without.
    std::size_t room_for_shapes = std::numeric_limits<std::size_t>::max();
    /// The name of the data file, if there is to be one.
    std::string location{};
    std::int64_t least_ir_version = 0;
  };

  struct outcome {
    wire_message model;
    wire_message external_data;
    std::size_t shapes_size = 0;
    /// What that value_info adds to the model, with its keys and lengths.
    std::size_t shapes_weight = 0;
    std::size_t irreplaceable_size = 0;
    /// If not 0, the functions of defined ops need this later IR version, so the model must be written again.
    std::int64_t wanted_ir_version = 0;
  };

  model_writer(const graph& whole, settings chosen)
      : whole_(&whole),
        settings_(std::move(chosen)),
        source_(&note_in<model_note>(whole.main().notes())),
        ir_version_(std::max(ir_version_for(whole), settings_.least_ir_version)),
        weights_(settings_.location),
        types_(whole),
        functions_(whole) {}

  outcome write() {
    wire_message& proto = outcome_.model;
    proto.integer(model_field::ir_version, ir_version_);
    if (source_->ir_version == 0) proto.text(model_field::producer_name, "regraft");
    proto.encoded(source_->rest);
    const node training = find_training(whole_->main());
    if (training) proto.encoded(note_in<training_note>(training.notes()).fields);
    root main(whole_->main(), names_bound_by(training));
    proto.child(model_field::graph, write_graph(whole_->main(), main));
    std::vector<wire_message> functions;
    for (const body function : functions_.kept()) {
      root outermost(function);
      functions.push_back(write_function(function, outermost));
      for (const auto& import : outermost.opsets) {
        if (!outermost.stated->contains(import.first)) added_opsets_.insert(import);
      }
    }
    main.opsets.insert(added_opsets_.begin(), added_opsets_.end());
    write_opsets(proto, model_field::opset_import, main);
    for (const wire_message& function : functions_.generated()) proto.child(model_field::functions, function);
    for (const wire_message& function : functions) proto.child(model_field::functions, function);
    if (functions_.ir_version() > ir_version_) outcome_.wanted_ir_version = functions_.ir_version();
    outcome_.external_data = weights_.external_data();
    return std::move(outcome_);
  }

 private:
  /// The main body or a function, while it is written.
  struct root {
    explicit root(body scope, std::vector<value_names::binding> bindings = {})
        : bound(std::move(bindings)), names(scope, bound), stated(&scope.opsets()), opsets(*stated) {}

    std::vector<value_names::binding> bound;
    value_names names;
    const opset_table* stated;
    opset_table opsets;
    std::set<std::string_view> referenced_attributes;
    /// A definition's function serves many calls, so it states no shapes, and is compared by its bytes.
    bool is_definition = false;
  };

  /// The library's other dialects, unless the source had a domain of the same name.
  [[nodiscard]] bool is_foreign(std::string_view domain) const {
    return (domain == "caffe" || domain == "openvino" || domain == builtin_ops::constant::id.domain) &&
           !source_->domains.contains(domain);
  }

  void write_opsets(wire_message& proto, field_number field, const root& outermost) const {
    for (const auto& [domain, version] : outermost.opsets) {
      if (is_foreign(domain)) continue;
      proto.child(field,
                  wire_message().text(opset_field::domain, domain).integer(opset_field::version, version));
    }
  }

  /// A domain that the source did not import gets the newest version that a node has.
  void require_domain(std::string_view domain, int version, root& outermost) const {
    if (is_foreign(domain)) fail("ONNX has no such operation: it belongs to the dialect '", domain, "'");
    if (outermost.stated->contains(domain) || source_->domains.contains(domain)) return;
    if (domain.empty()) fail("the graph states no opset for ONNX's operators; call `set_opset`");
    int& imported = outermost.opsets.try_emplace(std::string(domain), 1).first->second;
    imported = std::max(imported, version);
  }

  /// Returns the overload by which `call` finds the function.
  std::string write_definition(node call) {
    graph scratch(whole_->ops());
    const body function = scratch.add_function(call.op());
    call.description().definition.spell_out(call, function);
    root outermost(function);
    outermost.is_definition = true;
    for (const attribute& setting : call.attributes()) {
      if (setting.name != overload_attribute) outermost.referenced_attributes.insert(setting.name);
    }
    const wire_message proto = write_function(function, outermost);
    added_opsets_.insert(outermost.opsets.begin(), outermost.opsets.end());
    return functions_.add(call.op(), proto);
  }

  wire_message write_function(body function, root& outermost) {
    const error_context where([&] { return message("function ", function.function_id()); });
    wire_message proto;
    proto.text(function_field::name, function.function_id().name);
    proto.text(function_field::domain, function.function_id().domain);
    proto.text_if_any(function_field::overload, function.overload());
    for (const node input : function.parameters())
      proto.text(function_field::input, outermost.names[input.out()]);
    for (const node result : function.results()) proto.text(function_field::output, outermost.names[result]);
    const std::vector<node> members = function.nodes();
    write_nodes(proto, function_field::node, members, outermost);
    for (const node member : members) {
      for (const out_port& value : member.outputs()) write_value_info(proto, value, outermost, true);
    }
    write_opsets(proto, function_field::opset_import, outermost);

    const wire_view rest = note_in<function_note>(function.notes()).rest;
    proto.encoded(rest.bytes());
    for (const std::string_view name : rest.texts(function_field::attribute))
      outermost.referenced_attributes.erase(name);
    for (const attribute& fallback : function.attribute_defaults()) {
      proto.child(function_field::attribute_proto, write_attribute(fallback, weights_));
      outermost.referenced_attributes.erase(fallback.name);
    }
    for (const std::string_view name : outermost.referenced_attributes)
      proto.text(function_field::attribute, name);
    return proto;
  }

  wire_message write_graph(body scope, root& outermost) {
    const auto& note = note_in<graph_note>(scope.notes());
    const std::vector<node> members = scope.nodes();
    wire_message proto;
    write_nodes(proto, graph_field::node, members, outermost);
    if (scope.is_main()) write_bound_copies(proto, outermost);
    const std::string_view fallback_name = scope.is_main() ? "main" : scope.name();
    proto.text(graph_field::name, note.name.empty() ? fallback_name : note.name);
    for (const node input : scope.parameters()) {
      if (!is_held_constant(input))
        proto.child(graph_field::input, types_.input(input, outermost.names[input.out()]));
    }
    for (const node member : members) write_initializer(proto, member, outermost);
    std::unordered_set<std::string_view> outputs;
    for (const node result : scope.results()) {
      proto.child(graph_field::output, types_.output(result, outermost.names[result]));
      outputs.insert(outermost.names[result]);
    }
    for (const node member : members) {
      if (member.is<builtin_ops::parameter>() && !is_held_constant(member)) continue;
      for (std::size_t index = 0; index < member.output_count(); ++index) {
        const out_port value = member.out(index);
        if (!value.is_result() || !outputs.contains(outermost.names[value]))
          write_value_info(proto, value, outermost, false);
      }
    }
    write_annotations(proto, members, outermost.names);
    proto.encoded(note.rest);
    return proto;
  }

  wire_message write_copy(std::string_view source, std::string_view name, root& outermost) const {
    require_domain("", 0, outermost);
    return wire_message()
        .text(node_field::input, source)
        .text(node_field::output, name)
        .text(node_field::op_type, "Identity");
  }

  /// For each name in the training info whose value now goes by another.
  void write_bound_copies(wire_message& proto, root& outermost) const {
    std::unordered_set<std::string_view> outputs;
    for (const node result : whole_->main().results()) outputs.insert(outermost.names[result]);
    for (const auto& [name, value] : outermost.bound) {
      if (value && outermost.names[value] != name && !outputs.contains(name))
        proto.child(graph_field::node, write_copy(outermost.names[value], name, outermost));
    }
  }

  void write_value_info(wire_message& proto, const out_port& value, const root& outermost, bool in_function) {
    if (!settings_.value_info || value.is_omitted() || outermost.is_definition) return;
    const auto entry = types_.value_info(value, outermost.names[value], in_function);
    if (!entry) return;
    (entry->irreplaceable ? outcome_.irreplaceable_size : outcome_.shapes_size) += entry->proto.size();
    if (!entry->irreplaceable && outcome_.shapes_size > settings_.room_for_shapes) return;
    const std::size_t before = proto.size();
    proto.child(in_function ? function_field::value_info : graph_field::value_info, entry->proto);
    if (!entry->irreplaceable) outcome_.shapes_weight += proto.size() - before;
  }

  /// Before opset 9 a Constant holds floats alone.
  static bool fits_constant_node(node constant) {
    const int opset = constant.scope().opset();
    return opset == 0 || opset >= 9 || is_floating(constant.out().element());
  }

  /// For a function, which has no initializers: a Constant of doubles, and a Cast.
  void write_through_doubles(wire_message& proto, field_number field, node constant, const root& outermost) {
    const tensor& value = constant[builtin_ops::constant::value];
    const auto is_exact = [](double number) { return std::abs(number) < 0x1p53; };
    if (!is_computable(value.element()) || !all_elements(value, is_exact))
      fail("a function cannot hold these values before opset 9");
    const tensor wide = make_tensor(element_type::f64, value.extents(), to_vector<double>(value));
    const std::string name = message(outermost.names[constant.out()], "__as_double");
    const attribute type{"to", static_cast<std::int64_t>(value.element())};
    proto.child(field, wire_message()
                           .text(node_field::output, name)
                           .text(node_field::op_type, "Constant")
                           .child(node_field::attribute, write_attribute({"value", wide}, inline_weights_)));
    proto.child(field, wire_message()
                           .text(node_field::input, name)
                           .text(node_field::output, outermost.names[constant.out()])
                           .text(node_field::op_type, "Cast")
                           .child(node_field::attribute, write_attribute(type, inline_weights_)));
  }

  /// The attribute that is written as an initializer, or null. A function cannot have any.
  static const attribute* initializer_of(node member) {
    const body scope = member.scope();
    if (!scope.is_main() && !scope.parent()) return nullptr;
    if (member.is<builtin_ops::constant>()) {
      const attribute* value = member.find(builtin_ops::constant::value.name);
      const bool was_node = value != nullptr && note_in<attribute_note>(value->notes).constant_field != 0;
      return was_node && fits_constant_node(member) ? nullptr : value;
    }
    const attribute* sparse = member.find(sparse_value);
    if (sparse != nullptr && note_in<attribute_note>(sparse->notes).is_sparse_initializer) return sparse;
    return member.is<builtin_ops::parameter>() ? member.find(builtin_ops::parameter::default_value.name)
                                               : nullptr;
  }

  void write_initializer(wire_message& proto, node member, const root& outermost) {
    const attribute* held = initializer_of(member);
    if (held == nullptr) return;
    const error_context where([&] { return member; });
    const std::string_view name = outermost.names[member.out()];
    const tensor* value = std::get_if<tensor>(&held->value);
    if (value == nullptr) {
      proto.child(graph_field::sparse_initializer, write_sparse_initializer(*held, name));
      return;
    }
    proto.child(graph_field::initializer, weights_.write(*value, name, tensor_note_in(held->notes)));
    if (ir_version_ < ir_with_constants && (member.is<builtin_ops::constant>() || is_held_constant(member))) {
      proto.child(graph_field::input, types_.input(member, name));
    }
  }

  void write_nodes(wire_message& proto, field_number field, const std::vector<node>& members,
                   root& outermost) {
    node_names labels(members);
    std::unordered_set<std::string_view> copies;
    for (const node member : members) {
      const error_context where([&] { return member; });
      if (member.is<builtin_ops::result>()) {
        const std::string_view source = outermost.names[member.operand(0)];
        const std::string_view name = outermost.names[member];
        if (source == name || !copies.insert(name).second) continue;
        proto.child(field, write_copy(source, name, outermost));
      } else if (!member.is<builtin_ops::parameter, builtin_ops::mention>() &&
                 initializer_of(member) == nullptr) {
        if (member.is<builtin_ops::constant>() && !fits_constant_node(member)) {
          write_through_doubles(proto, field, member, outermost);
        } else {
          proto.child(field, write_node(member, labels.claim(member.name()), outermost));
        }
      }
    }
  }

  /// What the source had goes back as it came, since runtimes take some nodes that the standard does not.
  void require_valid(node member) const {
    const int opset = member.scope().opset(member.op().domain);
    if (opset != 0 && !means_the_same_at(member, opset))
      fail("it is of opset ", member.opset(), ", and is not the same at the model's ", opset);
    if (member.id() <= source_->last_node) return;
    if (const auto misfit = nonconformity(member)) fail(*misfit);
  }

  wire_message write_node(node member, std::string_view name, root& outermost) {
    const bool constant = member.is<builtin_ops::constant>();
    const op_id op = constant ? op_id{"", "Constant"} : member.op();
    require_domain(op.domain, member.opset(), outermost);
    if (!constant) require_valid(member);
    wire_message proto;
    for (const out_port& operand : member.operands()) proto.text(node_field::input, outermost.names[operand]);
    for (const out_port& output : member.outputs()) proto.text(node_field::output, outermost.names[output]);
    proto.text_if_any(node_field::name, name).text(node_field::op_type, op.name);
    proto.text_if_any(node_field::domain, op.domain);
    const bool is_defined = member.description().definition.spell_out != nullptr;
    if (is_defined) proto.text_if_any(node_field::overload, write_definition(member));
    tensor_writer& weights = outermost.is_definition ? inline_weights_ : weights_;
    for (const attribute& setting : member.attributes()) {
      if (const auto* reference = std::get_if<attribute_reference>(&setting.value)) {
        outermost.referenced_attributes.insert(reference->name);
      }
      const auto* overload =
          setting.name == overload_attribute ? std::get_if<std::string>(&setting.value) : nullptr;
      if (overload != nullptr) {
        if (!is_defined) proto.text(node_field::overload, *overload);
      } else if (constant) {
        const attribute form =
            constant_form(member[builtin_ops::constant::value], setting.notes, member.scope().opset());
        proto.child(node_field::attribute, write_attribute(form, weights));
      } else {
        proto.child(node_field::attribute, write_attribute(setting, weights));
      }
    }
    write_bodies(proto, member, outermost);
    // What describes another op, such as its sharding, may not hold for this one.
    const auto& note = note_in<node_note>(member.notes());
    if (note.rest.empty()) return proto;
    const bool fits = note.op_hash == op.hash();
    proto.encoded(fits ? note.rest
                       : wire_view(note.rest).only({node_field::doc_string, node_field::metadata_props}));
    return proto;
  }

  /// Bodies that share a name are one attribute.
  void write_bodies(wire_message& proto, node holder, root& outermost) {
    const std::vector<body> bodies = holder.bodies();
    for (const body first : bodies) {
      if (holder.find_body(first.name()) != first) continue;
      const auto& note = note_in<graph_note>(first.notes());
      const bool list = note.in_list || std::ranges::count(bodies, first.name(), &body::name) > 1;
      const field_number field = list ? attribute_field::graphs : attribute_field::g;
      wire_message setting = attribute_head(first.name(), field);
      for (const body nested : bodies) {
        if (nested.name() == first.name()) setting.child(field, write_graph(nested, outermost));
      }
      proto.child(node_field::attribute, setting.encoded(note.attribute_rest));
    }
  }

  const graph* whole_;
  settings settings_;
  const model_note* source_;
  std::int64_t ir_version_;
  tensor_writer weights_;
  tensor_writer inline_weights_{""};
  declarations types_;
  function_list functions_;
  /// What functions import that they did not in the source. The model must too.
  opset_table added_opsets_;
  outcome outcome_;
};

/// Keeps inferred shapes from swelling a model of many nodes and few weights. The allowance is such that
/// reading the result and writing it again gives the same bytes.
inline model_writer::outcome write_model(const graph& whole, model_writer::settings chosen) {
  constexpr std::size_t allowance = 56'000;
  constexpr std::size_t share = 12;
  model_writer::outcome full = model_writer(whole, chosen).write();
  if (full.wanted_ir_version != 0) {
    chosen.least_ir_version = full.wanted_ir_version;
    full = model_writer(whole, chosen).write();
  }
  if (full.shapes_size <= allowance) return full;
  const std::size_t bare_size = full.model.size() + full.external_data.size() - full.shapes_weight;
  const std::size_t in_source = note_in<model_note>(whole.main().notes()).value_info_size;
  chosen.room_for_shapes =
      std::max(allowance + (bare_size / share), in_source - std::min(in_source, full.irreplaceable_size));
  if (full.shapes_size <= chosen.room_for_shapes) return full;
  return model_writer(whole, chosen).write();
}

}  // namespace regraft::detail::onnx_io
