// The types that the written model states for its inputs, its outputs and the values between.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "regraft/core/held_constant.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/io/onnx/detail/notes.hpp"
#include "regraft/io/onnx/detail/types.hpp"

namespace regraft::detail::onnx_io {

/// Runtimes take two sizes with one dim_param to be equal, so no text may come to mean two things.
class declarations {
 public:
  struct entry {
    wire_message proto;
    /// Whether it says something that the source said and inference cannot recover.
    bool irreplaceable = false;
  };

  explicit declarations(const graph& whole) {
    for (const node input : whole.main().parameters()) {
      const shape before = codec_.type_of(note_in<value_note>(input.notes()).proto).shape;
      const shape& now = input[builtin_ops::parameter::type].shape;
      for (std::size_t axis = 0; axis < before.sizes().size(); ++axis) {
        resized_ = resized_ || !now.has_rank(before.rank()) ||
                   (before[axis].is_constant() && before[axis] != now[axis]);
      }
    }
    for_each_node(whole, [this](node member) { reserve_symbols(member); });
  }

  /// An input, or a constant that must be listed as one.
  wire_message input(node subject, std::string_view name) {
    const value_type& type = subject.is<builtin_ops::parameter>() ? subject[builtin_ops::parameter::type]
                                                                  : subject.out().known().type();
    const bool derived = subject.is<builtin_ops::parameter>() && !subject.scope().is_main();
    return codec_.write(name, derived ? trusted(type) : type, note_in<value_note>(subject.notes()).proto);
  }

  wire_message output(node result, std::string_view name) {
    const value_type declared = declared_output(result);
    const value_type type =
        keeps_declaration(result) ? declared : merged(writable(result.operand(0).known()), declared);
    return codec_.write(name, type, note_in<value_note>(result.notes()).proto);
  }

  /// Nothing if there is nothing to say. `alone` leaves out what inference found.
  std::optional<entry> value_info(const out_port& value, std::string_view name, bool alone) {
    const wire_view earlier = fitting_note(value);
    const auto declared = [&] {
      value_type stated = trusted(codec_.type_of(earlier));
      // A change of precision keeps the nodes, and so their notes.
      if (is_floating(stated.element) && is_floating(value.element())) stated.element = value.element();
      return stated;
    };
    const bool remarks = !earlier.without({value_field::name, value_field::type}).empty();
    if (alone || value.producer().is<builtin_ops::constant>() || is_held_constant(value.producer())) {
      if (earlier.bytes().empty() || !(alone || remarks)) return std::nullopt;
      return entry{codec_.write(name, alone ? declared() : value.known().type(), earlier), true};
    }
    const value_type inferred = writable(value.known());
    const value_type type =
        inferred.shape.has_rank() && is_complete(inferred) ? inferred : merged(inferred, declared());
    const bool irreplaceable =
        !earlier.bytes().empty() && (remarks || is_opaque(value.producer()) || !identical(type, inferred));
    if (!irreplaceable && !is_complete(type)) return std::nullopt;
    return entry{codec_.write(name, invites_slow_fusion(value) ? respelled(type) : type, earlier),
                 irreplaceable};
  }

 private:
  static constexpr std::size_t longest_expression = 64;

  static bool is_complete(const value_type& type) {
    return holds_tensors(type.kind) && type.element != element_type::unknown;
  }

  /// Once ONNX Runtime sees that the two operands of an Add before a LayerNormalization have one shape, it
  /// fuses them into an op that is slower on a CPU. This is true of one of the two, unless the source showed
  /// as much.
  bool invites_slow_fusion(const out_port& value) {
    const node sum = value.destination().consumer();
    if (!sum.is<onnx_ops::add>() || !value.shape().has_rank(3) || value.shape().is_static()) return false;
    const auto normalizes = [](const in_port& use) {
      return use.consumer().is<onnx_ops::layer_normalization, onnx_ops::reduce_mean>();
    };
    const auto may_be_stated = [](const out_port& operand) {
      return operand && operand.use_count() == 1 && is_operation(operand.producer());
    };
    if (!sum.out().any_destination(normalizes) || (value != sum.operand(0) && may_be_stated(sum.operand(0))))
      return false;
    const shape stated = codec_.type_of(note_in<value_note>(value.notes()).proto).shape;
    return std::ranges::all_of(
        stated, [](const dim& size) { return size.symbol_name().value_or("(").starts_with('('); });
  }

  /// With `(seq)` for `seq`, which says the same, but is another name to a runtime.
  value_type respelled(value_type type) {
    dims sizes = type.shape.sizes();
    for (dim& size : sizes) {
      if (!size.is_known() || size.is_constant()) continue;
      const std::string text = message("(", size, ")");
      if (meanings_.try_emplace(text, size).first->second == size) size = dim::symbol(text);
    }
    type.shape = std::move(sizes);
    return type;
  }

  static wire_view fitting_note(const out_port& value) {
    const auto& note = note_in<value_note>(value.notes());
    const node producer = value.producer();
    const bool fits = !note.proto.empty() && note.op_hash == producer.op().hash() &&
                      wire_view(note.proto).text(value_field::name) == value.name();
    return fits ? note.proto : wire_view();
  }

  /// `declared` fills the gaps in `inferred`, unless they disagree.
  static value_type merged(value_type inferred, const value_type& declared) {
    if (inferred.kind == value_kind::unknown || declared.kind == value_kind::other) return declared;
    if (inferred.kind != declared.kind) return is_complete(inferred) ? inferred : declared;
    if (inferred.element == element_type::unknown) inferred.element = declared.element;
    if (!inferred.shape.has_rank()) inferred.shape = declared.shape;
    if (inferred.shape.has_rank() && declared.shape.has_rank(inferred.shape.rank())) {
      dims sizes = inferred.shape.sizes();
      for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if (!sizes[axis].is_known()) sizes[axis] = declared.shape[axis];
      }
      inferred.shape = std::move(sizes);
    }
    return inferred;
  }

  /// What the source declared held for the input sizes that it declared.
  [[nodiscard]] value_type trusted(value_type declared) const {
    if (resized_ && declared.shape.has_rank()) declared.shape = shape::of_rank(declared.shape.rank());
    return declared;
  }

  [[nodiscard]] value_type declared_output(node result) const {
    return trusted(result[builtin_ops::result::type]);
  }

  /// A loop that runs no pass takes the shapes of its outputs from what its body declares.
  [[nodiscard]] bool keeps_declaration(node result) const {
    const body scope = result.scope();
    if (!scope.parent() || scope.parameters().empty() || result.notes().find<value_note>() == nullptr)
      return false;
    const value_type declared = declared_output(result);
    const value_type both = merged(result.operand(0).known(), declared);
    const auto may_be_equal = [](const dim& a, const dim& b) {
      return !a.is_constant() || !b.is_constant() || a == b;
    };
    return (declared.kind == value_kind::unknown || declared.kind == both.kind) &&
           (declared.element == element_type::unknown || declared.element == both.element) &&
           (!declared.shape.has_rank() || std::ranges::equal(declared.shape, both.shape, may_be_equal));
  }

  void reserve_symbols(node member) {
    const auto reserve = [this](const shape& declared, const shape& inferred) {
      for (std::size_t axis = 0; axis < declared.sizes().size(); ++axis) {
        const auto name = declared[axis].symbol_name();
        if (name && !inferred[axis].follows_from_inputs())
          meanings_.try_emplace(std::string(*name), declared[axis]);
      }
    };
    if (member.is<builtin_ops::parameter>()) reserve(member[builtin_ops::parameter::type].shape, {});
    if (member.is<builtin_ops::result>() && member.operand(0)) {
      reserve(declared_output(member).shape, keeps_declaration(member) ? shape() : member.operand(0).shape());
    }
    for (std::size_t index = 0; index < member.output_count(); ++index) {
      const out_port value = member.out(index);
      if (!value.shape().has_rank()) reserve(codec_.type_of(fitting_note(value)).shape, {});
    }
  }

  bool is_writable(const dim& size) {
    if (size.is_constant()) return size.value() >= 0;
    if (!size.follows_from_inputs()) return false;
    auto& [judged, verdict] = verdicts_[hash_of(size)];
    if (judged != size) verdict = claims_its_text(judged = size);
    return verdict;
  }

  bool claims_its_text(const dim& size) {
    std::string text = to_string(size);
    if (!size.symbol_name() && text.size() > longest_expression) return false;
    const dim& meaning = meanings_.try_emplace(std::move(text), size).first->second;
    return meaning == size || (meaning.symbol_name() && size.symbol_name());
  }

  value_type writable(const value_type& inferred) {
    const auto keep = [this](const dim& size) { return is_writable(size); };
    if (std::ranges::all_of(inferred.shape, keep)) return inferred;
    dims sizes = inferred.shape.sizes();
    for (dim& size : sizes) size = keep(size) ? size : dim();
    return {inferred.kind, inferred.element, std::move(sizes)};
  }

  value_codec codec_;
  std::unordered_map<std::string, dim> meanings_;
  /// What `claims_its_text` said of a size, by the size's hash.
  std::unordered_map<std::size_t, std::pair<dim, bool>> verdicts_;
  bool resized_ = false;
};

}  // namespace regraft::detail::onnx_io
