// f(x) in float32  ->  Cast(f(Cast(x))) in float16, over the whole graph at once
//
// Inputs and outputs keep their types, those of bodies too. What float16_risks.hpp finds stays in float32,
// and so does an op whose signature lacks float16. A minimum cut places the Casts among the ops that only
// move data.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "regraft/core/signature.hpp"
#include "regraft/passes/helpers/minimum_cut.hpp"
#include "regraft/passes/helpers/stand_in_sizes.hpp"
#include "regraft/passes/precision/float16_risks.hpp"

namespace regraft {
namespace precision {

/// The nodes that may take float16, and which of them do.
class narrowing {
 public:
  void offer(node subject) {
    std::optional<retyped_ports> ports = ports_retyped(subject, element_type::f32, element_type::f16);
    if (!ports || subject.has_bodies() || subject.description().infer == nullptr ||
        subject.has(trait::unfoldable))
      return;
    const auto is_tensor = [](const out_port& value) {
      return !is_float32(value) || value.known().kind == value_kind::tensor;
    };
    const auto follows = [&](const out_port& output) {
      const bool is_tied = std::ranges::count(ports->outputs, output.index()) > 0;
      return is_tied || output.use_count() == 0 ||
             (!is_float32(output) && output.element() != element_type::unknown);
    };
    const auto is_typed = [](const out_port& value) {
      return !value || value.element() != element_type::unknown;
    };
    if (!std::ranges::all_of(subject.operands(), is_tensor) ||
        !std::ranges::all_of(subject.operands(), is_typed) ||
        !std::ranges::all_of(subject.outputs(), follows))
      return;
    places_.emplace(subject, members_.size());
    members_.push_back({subject, std::move(*ports), only_moves(subject) ? cut_.add_choice() : cut_.no});
  }

  /// Returns the first node that takes float16, or null. In the cut, yes is float32.
  node choose() {
    std::unordered_set<out_port> seen;
    for (const member& each : members_) {
      for (const out_port& value : values_of(each)) {
        if (seen.insert(value).second) charge_casts(value);
      }
    }
    stays_ = cut_.solve();
    const auto first =
        std::ranges::find_if(members_, [&](const member& each) { return !stays_[each.stays]; });
    return first != members_.end() ? first->subject : node();
  }

  /// Nodes keep their names, and only read other values. Inference then finds their new types.
  void apply() const {
    std::unordered_set<out_port> seen;
    std::vector<out_port> values;
    for (const member& each : members_) {
      for (const out_port& value : values_of(each)) {
        if (!stays_[each.stays] && seen.insert(value).second) values.push_back(value);
      }
    }
    std::vector<std::pair<node, tensor>> remainders;
    for (const member& each : members_) {
      if (const tensor lost = stays_[each.stays] ? tensor() : lost_of_bias(each.subject))
        remainders.emplace_back(each.subject, lost);
    }
    for (const out_port& value : values) convert(value);
    for (const auto& [subject, lost] : remainders) {
      connection readers = subject.out().get_connection();
      readers.set_source(
          subject.scope().add<o::add>({subject.out(), subject.scope().add_constant(lost)}).out());
    }
    for (const auto& [subject, ports, stays] : members_) {
      if (!stays_[stays] && subject.is<o::cast>() && subject.out().element() == element_type::f16)
        subject.out().get_connection().set_source(subject.operand(0));
    }
  }

 private:
  using choice = helpers::minimum_cut::choice;

  struct member {
    node subject;
    retyped_ports ports;
    choice stays;
  };

  static std::vector<out_port> values_of(const member& each) {
    std::vector<out_port> values;
    for (const std::size_t index : each.ports.inputs) values.push_back(each.subject.operand(index));
    for (const std::size_t index : each.ports.outputs) values.push_back(each.subject.out(index));
    return values;
  }

  [[nodiscard]] choice choice_at(node subject, std::vector<std::size_t> retyped_ports::* side,
                                 std::size_t index) const {
    const auto found = places_.find(subject);
    if (found == places_.end()) return helpers::minimum_cut::yes;
    const member& each = members_[found->second];
    return std::ranges::binary_search(each.ports.*side, index) ? each.stays : helpers::minimum_cut::yes;
  }
  [[nodiscard]] choice choice_at(const out_port& value) const {
    return choice_at(value.producer(), &retyped_ports::outputs, value.index());
  }
  [[nodiscard]] choice choice_at(const in_port& reader) const {
    return choice_at(reader.consumer(), &retyped_ports::inputs, reader.index());
  }

  /// What rounding takes from a convolution's large bias, to be added behind it; else null. Such a bias
  /// mostly cancels a large sum, and its error would be a large share of what is left.
  static tensor lost_of_bias(node conv) {
    constexpr float large = 4;
    const out_port bias = conv.is<o::conv, o::conv_transpose>() ? conv.operand(2) : out_port();
    if (!is<builtin_ops::constant>(bias) || !conv.operand(1).shape().has_rank() ||
        conv.operand(1).shape().rank() < 3)
      return {};
    std::vector<double> lost = to_vector<double>(bias.value());
    const std::vector<double> kept = to_vector<double>(helpers::as_float16(bias.value()));
    bool matters = false;
    for (std::size_t index = 0; index < lost.size(); ++index) {
      lost[index] = std::isfinite(kept[index]) ? lost[index] - kept[index] : 0;
      matters = matters || (std::abs(kept[index]) >= large && lost[index] != 0);
    }
    ints extents(conv.operand(1).shape().rank() - 1, 1);
    extents.front() = std::ssize(lost);
    return matters ? make_tensor(element_type::f16, extents, lost) : tensor();
  }

  /// What a Cast to float32 reads, if float16 holds all of that too.
  static out_port before_widening(const out_port& value) {
    const out_port source = is<o::cast>(value) ? value.producer().operand(0) : out_port();
    const element_type from = source ? source.element() : element_type::unknown;
    return from == element_type::f16 || (is_computable(from) && bit_width(from) == 8) ? source : out_port();
  }

  void charge_casts(const out_port& value) {
    const std::int64_t cost = helpers::likely_elements(value.shape());
    std::vector<choice> readers;
    for (const in_port& reader : value.destinations()) readers.push_back(choice_at(reader));
    // These come in either type for nothing, and float16 is the smaller.
    if (is<builtin_ops::constant>(value) || before_widening(value))
      return cut_.charge_any_yes(readers, cut_.no, cost);
    cut_.charge_any_no(choice_at(value), readers, cost);
    cut_.charge_any_yes(readers, choice_at(value), cost);
  }

  /// Beside the value's producer, so that a loop does not repeat it.
  static out_port in_type(const out_port& value, element_type element) {
    const body scope = value.producer().scope();
    const out_port source = before_widening(value) ? before_widening(value) : value;
    if (source != value && source.element() == element) return source;
    const out_port made =
        is<builtin_ops::constant>(value)
            ? scope.add_constant(helpers::as_float16(value.value()))
            : scope.add<o::cast>({source}, o::cast::to = static_cast<std::int64_t>(element)).out();
    if (!value.name().empty())
      made.set_name(is<builtin_ops::constant>(value) ? std::string(value.name())
                                                     : message(value.name(), "__Cast"));
    return made;
  }

  void convert(const out_port& value) const {
    const bool is_wide = stays_[choice_at(value)];
    std::vector<in_port> others = value.destinations();
    std::erase_if(others, [&](const in_port& reader) { return stays_[choice_at(reader)] == is_wide; });
    if (!others.empty())
      connection(value, others).set_source(in_type(value, is_wide ? element_type::f16 : element_type::f32));
  }

  helpers::minimum_cut cut_;
  std::vector<member> members_;
  std::unordered_map<node, std::size_t> places_;
  std::vector<bool> stays_;
};

}  // namespace precision

namespace passes {
struct compute_in_float16;
}

template <>
struct pass<passes::compute_in_float16> {
  /// Ops that stay in float32 as well, named as in `Softmax` or `com.microsoft.Gelu`.
  std::vector<std::string> keep_ops{};
  /// The same for nodes, by their own name or an output's. One that the graph lacks by then is an error.
  std::vector<std::string> keep_nodes{};

  static constexpr bool enters_bodies = false;
  static constexpr bool changes_rounding = true;
  static constexpr bool loses_precision = true;

  void run(body scope, rewriter& rw) const {
    std::vector<node> order;
    for_each_node(scope, [&](node member) { order.push_back(member); });
    for (const std::string& name : keep_nodes) {
      if (std::ranges::none_of(order, [&](node member) { return is_named(member, name); }))
        fail("cannot keep '", name,
             "' in float32: it was fused or removed, so take a name from the model as it is written without "
             "float16");
    }
    const precision::float16_risks risks(order);
    precision::narrowing plan;
    for (const node member : order) {
      if (!risks.needs_float32(member) && !rw.is_exact_at(member) && !is_kept(member)) plan.offer(member);
    }
    if (const node first = plan.choose()) rw.attempt(first, [&] { return plan.apply(), outcome(); });
  }

  static bool is_named(node subject, std::string_view name) {
    const auto has_name = [&](const out_port& output) { return output.name() == name; };
    return is_operation(subject) &&
           (subject.name() == name || std::ranges::any_of(subject.outputs(), has_name));
  }

  /// Simplification turns MatMul and Gemm into each other, so either name keeps both.
  [[nodiscard]] bool is_kept(node subject) const {
    const auto is_its_op = [&](const std::string& op) {
      return op == to_string(subject.op()) ||
             ((op == "MatMul" || op == "Gemm") && subject.is<onnx_ops::matmul, onnx_ops::gemm>());
    };
    return std::ranges::any_of(keep_ops, is_its_op) ||
           std::ranges::any_of(keep_nodes, [&](const std::string& name) { return is_named(subject, name); });
  }
};

}  // namespace regraft
