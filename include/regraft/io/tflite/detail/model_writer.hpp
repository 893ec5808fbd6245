// Turns a graph of TFLite's ops into the tables of a file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/value_names.hpp"
#include "regraft/io/tflite/detail/flat_writer.hpp"
#include "regraft/io/tflite/detail/initial_sizes.hpp"
#include "regraft/io/tflite/detail/tensor_quantization.hpp"
#include "regraft/io/tflite/detail/versions.hpp"

namespace regraft::detail::tflite_io {

class model_writer {
 public:
  model_writer(body main, flat_writer& out) : main_(main), out_(&out), names_(main), sizes_(main) {}

  /// The model's fields, but for its buffers.
  field_list write() {
    write_subgraph(main_, {}, false);
    std::vector<reference> codes;
    for (const auto& [code, version] : codes_) {
      codes.push_back(out_->add_table(
          {{code_fields::code, code},
           {code_fields::version, version},
           {code_fields::short_code, static_cast<std::uint8_t>(std::min(code, greatest_short_code))}}));
    }
    return {{model_fields::version, std::int32_t{schema_version}},
            {model_fields::operator_codes, out_->add_list(codes)},
            {model_fields::subgraphs, out_->add_list(subgraphs_)},
            {model_fields::description, out_->add_text("regraft")},
            {model_fields::signature_defs, out_->add_list(std::vector{signature_})}};
  }

 private:
  /// A tensor of the file. One value has several if its readers disagree on what its integers stand for.
  struct entry {
    std::int64_t number;
    t::quantization steps;
  };

  /// A subgraph while it is written.
  struct frame {
    std::vector<reference> tensors{};
    std::vector<reference> operators{};
    std::unordered_map<out_port, std::vector<entry>> entries{};
    /// The ops on constants and shapes alone. The runtime computes those as it prepares, in memory of its
    /// own, which it then fails to hand out as an output.
    std::unordered_set<node> known_ahead{};
  };

  /// `handed` are the values from outside that it reads, which follow its own inputs. A loop's body
  /// `returns_them`.
  std::int32_t write_subgraph(body scope, const std::vector<out_port>& handed, bool returns_them) {
    const std::size_t number = subgraphs_.size();
    subgraphs_.emplace_back();
    frame in;
    ints inputs;
    for (const node parameter : scope.parameters())
      inputs.push_back(add_value(in, parameter.out(), wanted_quantization(parameter.out())));
    for (const out_port& value : handed) inputs.push_back(add_value(in, value, wanted_quantization(value)));
    for (const node member : scope.nodes()) {
      if (is_operation(member)) write_operator(in, member);
    }
    ints results;
    for (const node result : scope.results())
      results.push_back(write_result(in, result, results.size(), inputs));
    if (returns_them) results.insert(results.end(), inputs.end() - std::ssize(handed), inputs.end());
    if (scope.is_main()) write_signature(inputs, results);
    subgraphs_[number] = out_->add_table(
        {{subgraph_fields::tensors, out_->add_list(in.tensors)},
         {subgraph_fields::inputs, out_->add_words(inputs)},
         {subgraph_fields::outputs, out_->add_words(results)},
         {subgraph_fields::operators, out_->add_list(in.operators)},
         {subgraph_fields::name, out_->add_text(scope.is_main() ? "main" : message("subgraph_", number))}});
    return static_cast<std::int32_t>(number);
  }

  /// An output is a tensor of its own that an op computes, unless a loop hands an input on in its place.
  std::int64_t write_result(frame& in, node result, std::size_t place, const ints& inputs) {
    const out_port source = result.operand(0);
    const entry held = entry_for(in, source, {});
    const bool is_body = result.scope().name() == t::while_::body;
    if (is_body && place < inputs.size() && inputs[place] == held.number) return held.number;
    const bool is_own = !in.known_ahead.contains(source.producer()) && is_operation(source.producer()) &&
                        !needs_copy(result, source);
    return is_own ? held.number : add_copy(in, source, held.number, names_[result], held.steps);
  }

  void write_signature(const ints& inputs, const ints& results) {
    const auto map_of = [&](const std::vector<node>& ports, const ints& numbers) {
      std::vector<reference> map;
      for (const node port : ports) {
        const std::string_view name = port.is<builtin_ops::result>() ? names_[port] : names_[port.out()];
        map.push_back(
            out_->add_table({{tensor_map_fields::name, out_->add_text(name)},
                             {tensor_map_fields::tensor, static_cast<std::int32_t>(numbers[map.size()])}}));
      }
      return out_->add_list(map);
    };
    signature_ = out_->add_table({{signature_fields::inputs, map_of(main_.parameters(), inputs)},
                                  {signature_fields::outputs, map_of(main_.results(), results)},
                                  {signature_fields::key, out_->add_text(default_signature)}});
  }

  /// A tensor like `value`, which holds `contents` if those are given.
  std::int64_t add_tensor(frame& in, const out_port& value, std::string_view name,
                          const t::quantization& steps, const tensor& contents = {}) {
    const error_context where([&] { return message("'", name, "'"); });
    if (value.known().kind != value_kind::tensor || !value.shape().has_rank())
      fail("TFLite needs tensors of known rank, not ", value.known().type());
    field_list fields{{tensor_fields::name, out_->add_text(name)},
                      {tensor_fields::shape, out_->add_words(sizes_.of(value))}};
    if (contents) fields.emplace_back(tensor_fields::buffer, out_->buffer_of(contents));
    if (!value.shape().is_static()) {
      ints signature;
      for (const dim& size : value.shape()) signature.push_back(size.constant().value_or(-1));
      fields.emplace_back(tensor_fields::shape_signature, out_->add_words(signature));
    }
    if (steps) {
      fields.emplace_back(
          tensor_fields::quantization,
          out_->add_table({{quantization_fields::scale, out_->add_list(steps.scales)},
                           {quantization_fields::zero_point, out_->add_list(steps.zero_points)},
                           {quantization_fields::dimension, static_cast<std::int32_t>(steps.axis)}}));
    }
    fields.emplace_back(tensor_fields::type, type_number(contents ? contents.element() : value.element()));
    fields.emplace_back(tensor_fields::has_rank, std::uint8_t{1});
    in.tensors.push_back(out_->add_table(fields));
    return std::ssize(in.tensors) - 1;
  }

  std::int64_t add_value(frame& in, const out_port& value, const t::quantization& steps) {
    const std::int64_t number = add_tensor(in, value, names_[value], steps);
    in.entries[value].push_back({number, steps});
    return number;
  }

  /// A CAST to the same type needs no shape, and does not mind what the integers stand for.
  std::int64_t add_copy(frame& in, const out_port& value, std::int64_t source, std::string_view name,
                        const t::quantization& steps) {
    const std::int64_t number = add_tensor(in, value, name, steps);
    add_operator(in, t::cast::id.name, cast_version(value.element(), value.element()), {source}, {number},
                 {});
    return number;
  }

  /// The tensor for a reader that needs the quantization `wanted`, or any if that is none.
  entry entry_for(frame& in, const out_port& value, const t::quantization& wanted) {
    std::vector<entry>& made = in.entries[value];
    const auto found = wanted ? std::ranges::find(made, wanted, &entry::steps) : made.begin();
    if (found != made.end()) return *found;
    const std::string name =
        made.empty() ? std::string(names_[value]) : message(names_[value], "/", made.size());
    if (!is<builtin_ops::constant>(value))
      return made.emplace_back(entry{add_copy(in, value, made.at(0).number, name, wanted), wanted});
    const t::quantization steps = wanted ? wanted : wanted_quantization(value);
    const bool is_bias = steps && is_floating(value.element());
    return made.emplace_back(entry{
        add_tensor(in, value, name, steps, is_bias ? integer_bias(value.value(), steps) : value.value()),
        steps});
  }

  static t::quantization quantization_at(node op, std::size_t index) {
    const auto form = t::weighted_form_of(op);
    if (!form || index != form->bias || !t::result_quantization(op))
      return t::operand_quantization(op, index);
    return t::bias_quantization(t::operand_quantization(op, form->data),
                                t::operand_quantization(op, t::weighted_form::weights));
  }

  /// The variables that the node's bodies read from outside. Each body has constants of its own.
  static std::vector<out_port> handed_to_bodies(node holder) {
    std::vector<out_port> handed;
    for (const out_port& value : holder.captures()) {
      if (!is<builtin_ops::constant>(value) && std::ranges::count(handed, value) == 0)
        handed.push_back(value);
    }
    return handed;
  }

  void write_operator(frame& in, node op) {
    const error_context where([&] { return op; });
    if (op.op().domain != t::domain)
      fail("it is no op of TFLite's: run the passes with the target \"tflite\" first");
    const auto is_known = [&](const out_port& x) {
      return !x || is<builtin_ops::constant>(x) || in.known_ahead.contains(x.producer());
    };
    if (op.is<t::shape>() || (!op.has_bodies() && std::ranges::all_of(op.operands(), is_known)))
      in.known_ahead.insert(op);
    ints inputs;
    t::quantization moved;
    for (const out_port& operand : op.operands()) {
      const entry given =
          operand ? entry_for(in, operand, quantization_at(op, inputs.size())) : entry{-1, {}};
      if (t::moved_operand(op) == inputs.size()) moved = given.steps;
      inputs.push_back(given.number);
    }
    ints results;
    for (const out_port& output : op.outputs()) {
      const t::quantization stated = results.empty() ? t::result_quantization(op) : t::quantization();
      const t::quantization own = stated ? stated : wanted_quantization(output);
      results.push_back(add_value(in, output, t::moved_operand(op) ? moved : own));
    }
    const std::vector<out_port> handed = op.has_bodies() ? handed_to_bodies(op) : std::vector<out_port>();
    for (const out_port& value : handed) {
      inputs.push_back(entry_for(in, value, {}).number);
      if (op.is<t::while_>())
        results.push_back(add_tensor(in, value, message(names_[value], "/", in.tensors.size()), {}));
    }
    add_operator(in, op.op().name, version_of(op), inputs, results, options_for(op, handed));
  }

  field_list options_for(node op, const std::vector<out_port>& handed) {
    const options_form* form = options_of(op.op().name);
    if (form == nullptr) return {};
    field_list fields;
    field number = 0;
    for (const option& item : form->fields) fields.emplace_back(number++, option_value(op, item, handed));
    return {{operator_fields::options, out_->add_table(fields)}, {operator_fields::options_kind, form->kind}};
  }

  field_value option_value(node op, const option& item, const std::vector<out_port>& handed) {
    const auto integer = [&] {
      return op[attribute_key<void, std::int64_t>{item.name, static_cast<std::int64_t>(item.fallback)}];
    };
    switch (item.held) {
      case option::form::byte: return static_cast<std::uint8_t>(integer());
      case option::form::word:
        if (!std::in_range<std::int32_t>(integer())) fail("its ", item.name, " does not fit in 32 bits");
        return static_cast<std::int32_t>(integer());
      case option::form::real:
        return op[attribute_key<void, float>{item.name, static_cast<float>(item.fallback)}];
      case option::form::words: return out_->add_words(op[attribute_key<void, ints>{item.name}]);
      case option::form::type: return type_number(op.out().element());
      case option::form::subgraph:
        return write_subgraph(op.find_body(item.name), handed, item.name == t::while_::body);
      default: return reference();
    }
  }

  void add_operator(frame& in, std::string_view name, std::int32_t version, const ints& inputs,
                    const ints& results, field_list fields) {
    const std::vector<std::string_view>& names = operator_names();
    const auto known = std::ranges::find(names, name);
    if (known == names.end()) fail("TFLite has no such builtin op");
    const std::pair code(static_cast<std::int32_t>(known - names.begin()), version);
    const auto index = static_cast<std::int32_t>(std::ranges::find(codes_, code) - codes_.begin());
    if (index == std::ssize(codes_)) codes_.push_back(code);
    fields.insert(fields.begin(), {{operator_fields::code_index, index},
                                   {operator_fields::inputs, out_->add_words(inputs)},
                                   {operator_fields::outputs, out_->add_words(results)}});
    in.operators.push_back(out_->add_table(fields));
  }

  body main_;
  flat_writer* out_;
  value_names names_;
  initial_sizes sizes_;
  /// Each operator's code, with a version.
  std::vector<std::pair<std::int32_t, std::int32_t>> codes_;
  std::vector<reference> subgraphs_;
  reference signature_;
};

}  // namespace regraft::detail::tflite_io
