// Builds a graph of TFLite's ops from one signature of a file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/io/tflite/detail/tensor_reader.hpp"

namespace regraft::detail::tflite_io {

class model_reader {
 public:
  /// Of subgraphs that call one another.
  static constexpr int most_depth = 16;

  model_reader(byte_span bytes, const dialect& ops, borrower borrow)
      : file_(identified(bytes)),
        ops_(&ops),
        model_(file_, file_.start()),
        values_(file_, model_, std::move(borrow)),
        codes_(model_.children(model_fields::operator_codes)),
        subgraphs_(model_.children(model_fields::subgraphs)) {}
  model_reader(const model_reader&) = delete;
  model_reader& operator=(const model_reader&) = delete;
  ~model_reader() = default;

  graph read(std::string_view key, int opset) {
    if (const auto version = model_.scalar<std::uint32_t>(model_fields::version); version != schema_version)
      fail("its schema has the version ", version, ", not ", schema_version);
    const table signature = find_signature(key);
    graph whole(*ops_);
    whole.main().set_opset("", opset);
    read_subgraph(signature.scalar<std::uint32_t>(signature_fields::subgraph), whole.main(), signature, 0);
    infer_shapes(whole);
    return whole;
  }

 private:
  /// A subgraph while it is read.
  struct frame {
    body scope;
    std::vector<table> tensors;
    /// What stands for each tensor so far.
    std::vector<out_port> values;
    int depth;
  };

  static byte_span identified(byte_span bytes) {
    if (bytes.size() < 8 || as_text(bytes.subspan(4, 4)) != file_identifier) fail("this is no TFLite model");
    return bytes;
  }

  /// Absent in a file without any, which stands for the first subgraph.
  [[nodiscard]] table find_signature(std::string_view key) const {
    const std::vector<table> all = model_.children(model_fields::signature_defs);
    strings keys;
    for (const table& signature : all) {
      if (keys.emplace_back(signature.text(signature_fields::key)) == (key.empty() ? default_signature : key))
        return signature;
    }
    if (!key.empty()) fail("it has no signature '", key, "', but ", keys);
    if (all.size() > 1) fail("it has the signatures ", keys, "; choose one with --signature");
    return all.empty() ? table() : all.front();
  }

  /// The tensors of one side of a subgraph in its order, under the names that the signature gives them.
  static std::vector<std::pair<std::int64_t, std::string>> named(const ints& indices,
                                                                 const std::vector<table>& map,
                                                                 const frame& in) {
    std::multimap<std::int64_t, std::string_view> names;
    for (const table& entry : map)
      names.emplace(entry.scalar<std::uint32_t>(tensor_map_fields::tensor),
                    entry.text(tensor_map_fields::name));
    std::vector<std::pair<std::int64_t, std::string>> ports;
    for (const std::int64_t index : indices) {
      const auto found = names.lower_bound(index);
      const bool is_mapped = found != names.end() && found->first == index;
      std::string name(is_mapped ? found->second
                                 : listed(in.tensors, index, "tensor").text(tensor_fields::name));
      ports.emplace_back(index, name.empty() ? message("tensor_", index) : std::move(name));
      if (is_mapped) names.erase(found);
    }
    return ports;
  }

  void read_subgraph(std::int64_t index, body scope, const table& signature, int depth) {
    if (depth > most_depth) fail("its subgraphs nest more than ", most_depth, " deep");
    const table& subgraph = listed(subgraphs_, index, "subgraph");
    frame in{scope, subgraph.children(subgraph_fields::tensors), {}, depth};
    in.values.resize(in.tensors.size());
    const std::vector<table> operators = subgraph.children(subgraph_fields::operators);
    require_known(operators);
    for (const auto& [number, name] : named(subgraph.list<std::int32_t>(subgraph_fields::inputs),
                                            signature.children(signature_fields::inputs), in)) {
      const table& entry = listed(in.tensors, number, "tensor");
      define(in, number,
             scope.add_parameter(name, depth == 0 ? type_of(entry, name) : tensor_type(element_of(entry))));
    }
    for (const table& step : operators) read_operator(in, step);
    for (const auto& [number, name] : named(subgraph.list<std::int32_t>(subgraph_fields::outputs),
                                            signature.children(signature_fields::outputs), in))
      scope.add_result(name, value_of(in, number));
  }

  [[nodiscard]] const table& code_entry(const table& step) const {
    return listed(codes_, step.scalar<std::uint32_t>(operator_fields::code_index), "operator code");
  }

  [[nodiscard]] std::int32_t code_of(const table& step) const {
    const table& entry = code_entry(step);
    return std::max<std::int32_t>(entry.scalar<std::uint8_t>(code_fields::short_code),
                                  entry.scalar<std::int32_t>(code_fields::code));
  }

  [[nodiscard]] op_id op_of(const table& step) const {
    const auto code = static_cast<std::size_t>(code_of(step));
    return {t::domain, code < operator_names().size() ? operator_names()[code] : ""};
  }

  /// Nothing is known of the options of an op that the dialect lacks, so it could not even be written back.
  void require_known(const std::vector<table>& operators) const {
    std::set<std::string> unknown;
    for (const table& step : operators) {
      const op_id op = op_of(step);
      if (code_of(step) == custom_code) {
        unknown.insert(message("the custom op ", code_entry(step).text(code_fields::custom_code)));
      } else if (op.name != "DENSIFY" && ops_->find(op) == nullptr) {
        unknown.insert(op.name.empty() ? message("the op of code ", code_of(step))
                                       : message("the op ", op.name));
      }
    }
    std::string names;
    for (const std::string& name : unknown) names += message(names.empty() ? "" : ", ", name);
    if (!names.empty()) fail("cannot read ", names);
  }

  static void define(frame& in, std::int64_t number, const out_port& value) {
    if (listed(in.values, number, "tensor"))
      fail("the file is damaged: the tensor ", number, " gets two values");
    in.values[static_cast<std::size_t>(number)] = value;
  }

  out_port value_of(frame& in, std::int64_t number) {
    const table& entry = listed(in.tensors, number, "tensor");
    const bool is_variable = entry.scalar<std::uint8_t>(tensor_fields::is_variable) != 0;
    if (const out_port known = listed(in.values, number, "tensor")) {
      if (is_variable) fail("the variable '", entry.text(tensor_fields::name), "' is shared");
      return known;
    }
    const tensor value = values_.value_of(entry);
    if (!value) fail("nothing computes the tensor '", entry.text(tensor_fields::name), "' before it is read");
    const out_port constant = in.scope.add_constant(value);
    constant.set_name(entry.text(tensor_fields::name));
    define(in, number, constant);
    return constant;
  }

  void read_operator(frame& in, const table& step) {
    const op_id op = op_of(step);
    const error_context where([&] { return op; });
    const ints inputs = step.list<std::int32_t>(operator_fields::inputs);
    const ints results = step.list<std::int32_t>(operator_fields::outputs);
    std::vector<out_port> operands;
    for (const std::int64_t number : inputs)
      operands.push_back(number == -1 ? out_port() : value_of(in, number));
    const table& first_result = listed(in.tensors, listed(results, 0, "output"), "tensor");
    // A sparse weight is dense once it is read.
    if (op.name == "DENSIFY") return define(in, results.front(), value_of(in, listed(inputs, 0, "input")));
    const node made = in.scope.add_node(op, operands, results.size());
    read_options(in, step, made);
    if (made.is<t::cast>()) made.set(t::cast::to = static_cast<std::int64_t>(element_of(first_result)));
    if (!t::moved_operand(made) && !made.is<t::cast, t::if_, t::rank, t::shape, t::while_>())
      read_quantization(in, inputs, first_result, made);
    for (const out_port& output : made.outputs()) {
      define(in, results[output.index()], output);
      output.set_name(listed(in.tensors, results[output.index()], "tensor").text(tensor_fields::name));
    }
  }

  void read_options(const frame& in, const table& step, node made) {
    const auto kind = step.scalar<std::uint8_t>(operator_fields::options_kind);
    const out_port target = made.operand(1);
    if (made.is<t::reshape>() && kind == reshape_options_kind &&
        (!target || (target.value() && target.value().rank() != 1))) {
      ints sizes = step.child(operator_fields::options).list<std::int32_t>(0);
      if (sizes == ints{0}) sizes.clear();  // How old files spell a scalar.
      made.set_operand(1, in.scope.add_constant(make_tensor(element_type::i32, {std::ssize(sizes)}, sizes)));
    }
    const options_form* form = options_of(made.op().name);
    if (form == nullptr) return;
    const table options = kind == form->kind ? step.child(operator_fields::options) : table();
    field number = 0;
    for (const option& item : form->fields) read_option(in, options, number++, item, made);
  }

  void read_option(const frame& in, const table& options, field number, const option& item, node made) {
    const auto set = [&](attribute_value value) { made.set({std::string(item.name), std::move(value)}); };
    switch (item.held) {
      case option::form::unused: return;
      case option::form::byte: return set(std::int64_t{options.scalar<std::uint8_t>(number)});
      case option::form::word: return set(std::int64_t{options.scalar<std::int32_t>(number, item.absent)});
      case option::form::real: return set(options.scalar<float>(number));
      case option::form::words: return set(options.list<std::int32_t>(number));
      case option::form::type:
        return set(static_cast<std::int64_t>(
            options.scalar<std::uint8_t>(number) == type_number(element_type::i64) ? element_type::i64
                                                                                   : element_type::i32));
      case option::form::subgraph:
        return read_subgraph(options.scalar<std::int32_t>(number), made.add_body(item.name), {},
                             in.depth + 1);
    }
  }

  /// Integers of 32 bits and more are plain numbers, but for a bias.
  static void read_quantization(const frame& in, const ints& inputs, const table& result, node made) {
    const auto steps_of = [&](const table& entry) {
      const bool has_biases = made.is<t::unidirectional_sequence_lstm>();
      return has_biases || bit_width(element_of(entry)) < 32 ? quantization_of(entry) : t::quantization();
    };
    std::vector<t::quantization> operands;
    for (const std::int64_t number : inputs)
      operands.push_back(number == -1 ? t::quantization() : steps_of(listed(in.tensors, number, "tensor")));
    if (const auto form = t::weighted_form_of(made);
        form && form->bias < operands.size() && operands[form->data])
      operands[form->bias] = t::bias_quantization(operands[form->data], operands[t::weighted_form::weights]);
    for (std::size_t index = 0; index < operands.size(); ++index) {
      for (attribute& setting : operands[index].of_operand(index)) made.set(std::move(setting));
    }
    const t::quantization steps = steps_of(result);
    if (!steps && made.is<t::quantize>()) fail("its result has no scale");
    if (!steps) return;
    for (attribute& setting : steps.of_result(element_of(result))) made.set(std::move(setting));
  }

  flat_file file_;
  const dialect* ops_;
  table model_;
  value_reader values_;
  std::vector<table> codes_;
  std::vector<table> subgraphs_;
};

}  // namespace regraft::detail::tflite_io
