// What a lowering to OpenVINO's operations is written with, and what runs a table of them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::detail::to_openvino {

namespace from = onnx_ops;
namespace to = openvino_ops;

/// A value, a constant, or a list of int64.
struct operand {
  out_port port{};
  tensor constant{};

  operand(out_port value) : port(value) {}
  operand(tensor value) : constant(std::move(value)) {}
  operand(const ints& values) : constant(make_tensor(values)) {}
};

using operand_list = std::initializer_list<operand>;

template <class Op>
using settings = std::initializer_list<attribute_of<Op>>;

inline std::string type_name(element_type element) { return std::string(ir_element_of(element).name); }
inline value_type type_of(const out_port& value) { return value.known().type(); }
inline std::int64_t rank_of(const out_port& value) { return static_cast<std::int64_t>(value.shape().rank()); }

/// One ONNX node on its way to OpenVINO's ops. Those have no shape rules, so each is made with its type. ONNX
/// ops made through `rw()` are inferred, and are lowered in their turn.
class lowering {
 public:
  lowering(node subject, rewriter& rw) : subject_(subject), rw_(&rw) {}

  [[nodiscard]] node subject() const { return subject_; }
  [[nodiscard]] rewriter& rw() const { return *rw_; }
  /// Null if absent.
  [[nodiscard]] out_port in(std::size_t index = 0) const { return subject_.operand(index); }
  [[nodiscard]] out_port out(std::size_t index = 0) const { return subject_.out(index); }
  [[nodiscard]] bool is_read(std::size_t index) const {
    return index < subject_.output_count() && out(index).use_count() > 0;
  }

  template <class Op, class T>
  typename attribute_key<Op, T>::result operator[](const attribute_key<Op, T>& key) const {
    return subject_[key];
  }

  [[nodiscard]] out_port value(const operand& given) const {
    return given.constant ? rw_->constant(given.constant) : given.port;
  }

  /// Null operands are left out.
  [[nodiscard]] node add_node(const op_id& op, std::span<const value_type> types,
                              std::span<const operand> operands) const {
    std::vector<out_port> sources;
    for (const operand& given : operands) {
      if (const out_port source = value(given)) sources.push_back(source);
    }
    const node made = rw_->scope().add_node(op, sources, types.size());
    for (std::size_t index = 0; index < types.size(); ++index) made.out(index).vouch(types[index]);
    return made;
  }

  template <op_type Op>
  [[nodiscard]] node make_node(std::span<const value_type> types, operand_list operands,
                               settings<Op> attributes = {}) const {
    const node made = add_node(Op::id, types, operands);
    for (const attribute_of<Op>& given : attributes) made.set(given.setting);
    return made;
  }

  template <op_type Op>
  [[nodiscard]] out_port make(const value_type& type, operand_list operands,
                              settings<Op> attributes = {}) const {
    return make_node<Op>({&type, 1}, operands, attributes).out();
  }

  /// Replaces the subject by one `Op`.
  template <op_type Op>
  outcome become(operand_list operands, settings<Op> attributes = {}) const {
    return become(make<Op>(type_of(out()), operands, attributes));
  }

  outcome become(const out_port& replacement) const { return become(std::span(&replacement, 1)); }

  /// A null entry is for an output that nothing reads. An OpenVINO op that was made here takes over all that
  /// was known of the old value.
  outcome become(std::span<const out_port> replacements) const {
    for (std::size_t index = 0; index < std::min(replacements.size(), subject_.output_count()); ++index) {
      const out_port& heir = replacements[index];
      if (heir && heir.producer().op().domain == to::domain && heir.use_count() == 0 &&
          heir.element() == out(index).element())
        heir.vouch(out(index).known());
    }
    return rw_->replace(subject_, replacements);
  }

  /// An elementwise op, whose result has the type of `a` unless the op compares.
  template <op_type Op>
  [[nodiscard]] out_port apply(const out_port& a, const out_port& b = {}) const {
    using comparisons = list<to::equal, to::not_equal, to::less, to::less_equal, to::greater,
                             to::greater_equal, to::is_nan, to::is_inf>;
    const bool compares = boost::mp11::mp_contains<comparisons, Op>::value;
    return elementwise(Op::id, compares ? element_type::boolean : a.element(), {a, b});
  }

  template <op_type Op>
  [[nodiscard]] out_port apply(const out_port& a, double b) const {
    return apply<Op>(a, scalar(b, a.element()));
  }

  [[nodiscard]] out_port select(const out_port& condition, const out_port& yes, const out_port& no) const {
    return elementwise(to::select::id, yes.element(), {condition, yes, no});
  }

  [[nodiscard]] out_port scalar(double number, element_type element) const {
    return rw_->constant(make_scalar(element, number));
  }

 private:
  [[nodiscard]] out_port elementwise(const op_id& op, element_type element, operand_list operands) const {
    value_type type = tensor_type(element, shape::scalar());
    for (const operand& given : operands) {
      if (given.port) type.shape = broadcast(type.shape, given.port.shape());
    }
    const node made = add_node(op, {&type, 1}, operands);
    if (made.input_count() > 1) made.set({"auto_broadcast", std::string("numpy")});
    return made.out();
  }

  node subject_;
  rewriter* rw_;
};

using lowering_function = outcome (*)(const lowering&);

struct row {
  bool (*applies)(node);
  lowering_function lower;
};

template <op_type... Ops>
constexpr row rule(lowering_function lower) {
  return {[](node subject) { return subject.is<Ops...>(); }, lower};
}

/// The runtime compiles tensors of known rank alone. Lowerings rely on that, and on being able to make
/// constants of the operands' types.
inline outcome check_values(node subject) {
  std::vector<out_port> values = subject.operands();
  for (const out_port& output : subject.outputs()) {
    if (output.index() == 0 || output.use_count() > 0) values.push_back(output);
  }
  for (const out_port& value : values) {
    if (!value) continue;
    const bool packed = value.element() == element_type::i4 || value.element() == element_type::u4;
    if (value.known().kind != value_kind::tensor || !value.shape().has_rank())
      return refuse("it needs tensors of known rank, and has ", type_of(value));
    if (!is_computable(value.element()) && !(packed && subject.is<from::dequantize_linear>()))
      return refuse("it has elements of type ", value.element());
  }
  return {};
}

/// The value of a node's only output if inference has it, or if it is empty, which kernels handle badly.
inline tensor settled_value(node subject) {
  if (subject.output_count() != 1 || !is_pure(subject)) return {};
  const auto extents = subject.out().shape().extents();
  if (extents && checked_product(*extents) == 0) return tensor::owning(subject.out().element(), *extents, {});
  return subject.out().value();
}

inline void lower_node(node subject, rewriter& rw, std::span<const row> table) {
  const auto found = std::ranges::find_if(table, [&](const row& entry) { return entry.applies(subject); });
  if (found == table.end()) return;
  outcome result;
  rw.attempt(subject, [&] {
    result = check_values(subject);
    if (!result) return result;
    const tensor settled = settled_value(subject);
    return result = settled ? rw.replace(subject, rw.constant(settled)) : found->lower(lowering(subject, rw));
  });
  if (!result) annotate(subject, lowering_refusal{result.reason()});
}

/// The base of a pass for OpenVINO IR alone.
struct openvino_pass {
  static constexpr phase stage = phase::back;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target == "openvino";
  }
};

/// A pass that applies a table of rows. The tables take turns, since a lowering may make ONNX ops.
template <const auto& Table>
struct table_pass : openvino_pass {
  static constexpr std::string_view group = "openvino";

  static void run(body scope, rewriter& rw) {
    for (const node member : scope.nodes()) lower_node(member, rw, Table);
  }
};

}  // namespace regraft::detail::to_openvino
