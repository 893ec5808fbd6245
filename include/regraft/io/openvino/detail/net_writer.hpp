// Turns a graph of OpenVINO's operations into the IR's layers and edges.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include "regraft/core/value_names.hpp"
#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/io/detail/weight_layout.hpp"
#include "regraft/io/openvino/detail/xml.hpp"

namespace regraft::detail::openvino_io {

/// A layer's id is its place here: the parameters, then the results, then the rest. The IR takes the order
/// of inputs and outputs from it.
inline std::vector<node> layers_of(body scope) {
  std::vector<node> layers = scope.parameters();
  for (const node result : scope.results()) layers.push_back(result);
  for (const node member : scope.nodes()) {
    if (!member.is<builtin_ops::parameter, builtin_ops::result>()) layers.push_back(member);
  }
  return layers;
}

/// Maps a layer's input ports from `first_port` on to a body's parameters from `first_parameter` on.
inline void map_inputs(xml_element& map, node holder, std::size_t first_port, std::size_t first_parameter) {
  for (std::size_t port = first_port; port < holder.input_count(); ++port) {
    add_child(map, "input",
              {{"external_port_id", message(port)},
               {"internal_layer_id", message(port - first_port + first_parameter)}});
  }
}

inline xml_element& map_output(xml_element& map, node holder, std::size_t output, std::size_t layer) {
  return add_child(
      map, "output",
      {{"external_port_id", message(holder.input_count() + output)}, {"internal_layer_id", message(layer)}});
}

inline void describe_branches(xml_element& layer, node branching) {
  for (const std::string_view tag : {"then_port_map", "else_port_map"}) {
    xml_element& map = add_child(layer, tag);
    map_inputs(map, branching, 1, 0);
    for (std::size_t index = 0; index < branching.output_count(); ++index)
      map_output(map, branching, index, branching.input_count() - 1 + index);
  }
}

inline void describe_loop(xml_element& layer, node loop) {
  const auto carried = static_cast<std::size_t>(loop[openvino_ops::loop::carried]);
  const std::size_t condition = loop.input_count() - 1;
  xml_element& map = add_child(layer, "port_map");
  xml_element& back_edges = add_child(layer, "back_edges");
  map_inputs(map, loop, 2, 1);
  for (std::size_t index = 0; index < loop.output_count(); ++index) {
    const std::size_t result = condition + 1 + index;
    xml_element& output = map_output(map, loop, index, result);
    if (index < carried) {
      add_child(back_edges, "edge", {{"from-layer", message(result)}, {"to-layer", message(index + 1)}});
    } else {
      set_attribute(output, "axis", "0");
    }
  }
  add_child(map, "input",
            {{"external_port_id", "-1"}, {"internal_layer_id", "0"}, {"purpose", "current_iteration"}});
  add_child(map, "output",
            {{"external_port_id", "-1"},
             {"internal_layer_id", message(condition)},
             {"purpose", "execution_condition"}});
}

/// The mark keeps the runtime from folding the weights into float32 as it loads them.
inline void mark_decompression(xml_element& layer, node member) {
  if (member.is<openvino_ops::convert, openvino_ops::decompress>() &&
      member.operand(0).producer().is<builtin_ops::constant>() &&
      openvino_ops::decompresses(member.operand(0).element(), member.out().element()))
    add_child(add_child(layer, "rt_info"), "attribute", {{"name", "decompression"}, {"version", "0"}});
}

class net_writer {
 public:
  net_writer(body main, weight_layout& weights) : values_(main), weights_(&weights) {
    for (const node input : main.parameters()) reserve(input, values_[input.out()]);
    // Version 10 calls an output after the layer that makes it.
    for (const node result : main.results()) {
      reserve(result.operand(0).producer(), values_[result]);
      if (values_[result] != values_[result.operand(0)])
        further_names_[result.operand(0)].push_back(values_[result]);
    }
  }

  void write_body(xml_element& into, body scope) {
    const std::vector<node> members = layers_of(scope);
    std::unordered_map<node, std::size_t> ids;
    for (const node member : members) ids.emplace(member, ids.size());
    xml_element& layers = add_child(into, "layers");
    xml_element& edges = add_child(into, "edges");
    for (const node member : members) {
      const error_context where([&] { return member; });
      if (is_operation(member) &&
          (member.op().domain != openvino_ops::domain || member.is<openvino_ops::rank>()))
        fail("the IR has no such op; require_legal tells why a run for the target 'openvino' left it");
      for (std::size_t port = 0; port < member.input_count(); ++port) {
        const out_port source = member.operand(port);
        if (!ids.contains(source.producer()))
          fail("input ", port, " is absent, or comes from outside the body");
        add_child(edges, "edge",
                  {{"from-layer", message(ids[source.producer()])},
                   {"from-port", message(source.producer().input_count() + source.index())},
                   {"to-layer", message(ids[member])},
                   {"to-port", message(port)}});
      }
      write_layer(add_child(layers, "layer", {{"id", message(ids[member])}, {"name", layer_name(member)}}),
                  member);
    }
  }

 private:
  void reserve(node layer, std::string_view name) {
    if (!is_utf8(std::string(name))) fail("the name '", name, "' is not UTF-8, which XML cannot hold");
    if (!fits_xml(name)) fail("the IR cannot hold the control character in the name '", name, "'");
    if (!reserved_.contains(layer) && taken_.emplace(name).second) reserved_.emplace(layer, name);
  }

  std::string layer_name(node member) {
    if (const auto found = reserved_.find(member); found != reserved_.end())
      return std::string(found->second);
    std::string wish = printable(member.name());
    if (member.is<builtin_ops::result>()) {
      wish += "/result";
    } else if (wish.empty() && member.output_count() > 0) {
      wish = printable(values_[member.out()]);
    }
    std::string name = wish;
    while (name.empty() || !taken_.insert(name).second) name = message(wish, "_", ++suffix_);
    return name;
  }

  void write_layer(xml_element& layer, node member) {
    const std::string_view op = member.is<builtin_ops::constant>() ? "Const" : member.op().name;
    const std::size_t dash = op.rfind('-');
    set_attribute(layer, "type", std::string(op.substr(0, dash)));
    const std::string_view set = dash == std::string_view::npos ? "1" : op.substr(dash + 1);
    const bool is_stock = set.find_first_not_of("0123456789") == std::string_view::npos;
    set_attribute(layer, "version", message(is_stock ? "opset" : "", set));
    if (member.is<builtin_ops::result>() && member.scope().is_main())
      set_attribute(layer, "output_names", escaped(values_[member]));
    write_data(layer, member);
    mark_decompression(layer, member);
    if (member.input_count() > 0) {
      xml_element& ports = add_child(layer, "input");
      for (std::size_t port = 0; port < member.input_count(); ++port)
        write_port(ports, port, member.operand(port));
    }
    if (member.output_count() > 0) {
      xml_element& ports = add_child(layer, "output");
      for (const out_port& output : member.outputs())
        write_names(write_port(ports, member.input_count() + output.index(), output), output);
    }
    for (const body nested : member.bodies()) write_body(add_child(layer, nested.name()), nested);
  }

  void write_data(xml_element& layer, node member) {
    if (member.is<builtin_ops::parameter>()) {
      const value_type& type = member[builtin_ops::parameter::type];
      if (type.kind != value_kind::tensor) fail("the IR takes tensors only, and this is ", type);
      const bool bounded = member.scope().is_main() || !type.shape.has_rank();
      add_child(layer, "data",
                {{"shape", bounded ? ir_input_shape(type.shape) : comma_separated(ir_sizes(type.shape))},
                 {"element_type", std::string(openvino_ops::spelling_of(type.element).name)}});
    } else if (member.is<builtin_ops::constant>()) {
      const tensor& value = member[builtin_ops::constant::value];
      add_child(layer, "data",
                {{"element_type", std::string(openvino_ops::spelling_of(value.element()).name)},
                 {"shape", comma_separated(value.extents())},
                 {"offset", message(weights_->place(value))},
                 {"size", message(value.byte_size())}});
    } else if (member.is<openvino_ops::if_>()) {
      describe_branches(layer, member);
    } else if (member.is<openvino_ops::loop>()) {
      describe_loop(layer, member);
    } else if (is_operation(member) && !member.attributes().empty()) {
      xml_element& data = add_child(layer, "data");
      for (const attribute& setting : member.attributes())
        set_attribute(data, setting.name, ir_text(setting));
    }
  }

  static xml_element& write_port(xml_element& ports, std::size_t id, const out_port& value) {
    xml_element& port =
        add_child(ports, "port",
                  {{"id", message(id)},
                   {"precision", std::string(openvino_ops::spelling_of(value.element()).precision)}});
    for (const std::int64_t size : ir_sizes(value.shape())) add_child(port, "dim").data() = message(size);
    return port;
  }

  /// Names that the model did not give are left out, and so are those inside bodies, which no caller can use.
  void write_names(xml_element& port, const out_port& value) const {
    const std::string_view name = values_[value];
    const bool named = !value.name().empty() || value.is_result();
    if (!named || name.empty() || !value.producer().scope().is_main() || !fits_xml(name)) return;
    std::string names = escaped(name);
    if (const auto found = further_names_.find(value); found != further_names_.end()) {
      for (const std::string_view further : found->second) {
        if (names.ends_with('\\'))
          fail("the IR cannot list '", further, "' after a name that ends in a backslash");
        names += "," + escaped(further);
      }
    }
    set_attribute(port, "names", std::move(names));
  }

  static std::string escaped(std::string_view name) {
    return boost::algorithm::replace_all_copy(std::string(name), ",", "\\,");
  }

  value_names values_;
  weight_layout* weights_;
  std::unordered_map<out_port, std::vector<std::string_view>> further_names_;
  std::unordered_map<node, std::string_view> reserved_;
  std::unordered_set<std::string> taken_;
  std::size_t suffix_ = 0;
};

}  // namespace regraft::detail::openvino_io
