// What a pass edits the graph with. Port helpers may be used beside it; all edits share one journal.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "regraft/core/change.hpp"
#include "regraft/rewrite/outcome.hpp"
#include "regraft/rewrite/run_options.hpp"
#include "regraft/rewrite/term.hpp"

namespace regraft {
namespace detail {

template <class Lazy = void>
class editor;
template <class Lazy = void>
class node_maker;

/// A reference to a callable.
template <class Result, class... Arguments>
class erased_call {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, erased_call>)
  erased_call(const Callable& callable)
      : held_(&callable), call_([](const void* held, Arguments... arguments) {
          return Result((*static_cast<const Callable*>(held))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(held_, arguments...); }

 private:
  const void* held_;
  Result (*call_)(const void*, Arguments...);
};

template <class T>
inline constexpr bool is_typed_attribute = false;
template <class Op>
inline constexpr bool is_typed_attribute<attribute_of<Op>> = true;

template <class T, class... Targets>
concept converts_to_any = (std::convertible_to<T, Targets> || ...);

template <class Op, class T>
inline constexpr bool is_foreign_attribute = false;
template <class Op, class Other>
inline constexpr bool is_foreign_attribute<Op, attribute_of<Other>> = !std::same_as<Op, Other>;

}  // namespace detail

/// An argument of `rewriter::make`, for an op with other than one output.
struct outputs {
  std::size_t count;
};

/// An argument of `rewriter::make`, for a node of another version than its body's opset.
struct at_opset {
  int version;
};

/// See `rewriter::make`.
template <class T>
concept node_argument =
    detail::is_typed_attribute<std::remove_cvref_t<T>> || number<std::remove_cvref_t<T>> ||
    detail::converts_to_any<T, out_port, std::vector<out_port>, tensor, ints, attribute,
                            std::vector<attribute>, outputs, at_opset>;

/// The work is done behind virtual functions, so that a file with a pass in it compiles none of it.
class rewriter {
 public:
  rewriter(const rewriter&) = delete;
  rewriter& operator=(const rewriter&) = delete;

  /// Where new nodes go: the body of the root.
  [[nodiscard]] virtual body scope() const = 0;
  [[nodiscard]] virtual const run_options& options() const = 0;
  /// Whether this rewrite must keep every bit: in an exact run, and where its root feeds a quantizer.
  [[nodiscard]] virtual bool is_exact() const = 0;
  /// The same for another node, of which a whole-graph pass may change many.
  [[nodiscard]] virtual bool is_exact_at(node subject) const = 0;

  /// Whether the opset has `Op`, and the target, or a rule of its own, may take it. For choosing among ops.
  template <op_type Op>
  [[nodiscard]] bool takes() const {
    return takes_erased(Op::id, Op::since);
  }
  /// Whether the target takes the node as it is. One that is not declared takes all.
  [[nodiscard]] virtual bool is_legal(node subject) const = 0;

  /// For the formulas of passes/formulas.hpp.
  [[nodiscard]] term operator[](const out_port& value) { return {value, *this}; }

  /// Adds a node, infers it, and returns its output 0. Each argument is one of
  ///  - an operand: an `out_port` (null for an absent input) or a vector of them;
  ///  - a constant operand: a `tensor`, or `ints` for a vector of int64;
  ///  - a plain number, which becomes a scalar of the type that the op wants there;
  ///  - an attribute: `Op::key = value`, an untyped `attribute` or a vector of them;
  ///  - `outputs{n}`, or `at_opset{n}`.
  /// If the opset lacks `Op`, or has it with other ports, attributes or types, the whole rewrite is refused.
  /// A node that no version of `Op` has room for is an error. Editing the node afterwards infers it again.
  template <op_type Op, node_argument... Arguments>
  out_port make(Arguments&&... arguments) {
    static_assert(!(detail::is_foreign_attribute<Op, std::remove_cvref_t<Arguments>> || ...),
                  "this attribute key belongs to another op than the one being made");
    begin_node();
    (add(std::forward<Arguments>(arguments)), ...);
    return end_node(Op::id, Op::since);
  }

  /// Adds a node with the op, name, annotations, attributes and number of outputs of `model`, and the given
  /// arguments as for `make`, whose attributes win. Bodies are not copied.
  template <node_argument... Arguments>
  out_port make_like(node model, Arguments&&... arguments) {
    begin_node();
    for (const attribute& setting : model.attributes()) add(setting);
    add(outputs{model.output_count()});
    (add(std::forward<Arguments>(arguments)), ...);
    return end_node_like(model);
  }

  out_port constant(const tensor& value) const { return scope().add_constant(value); }

  /// Moves the readers of `old` to `replacement`, except for nodes that this rewrite made, so that the
  /// replacement may itself read `old`. A new replacement inherits the name and annotations. Refuses if the
  /// two are known to differ in type or shape.
  virtual outcome replace(const out_port& old, const out_port& replacement) = 0;

  /// Replaces output i by `replacements[i]`. Refuses if an output without a replacement is read.
  virtual outcome replace(node old, std::span<const out_port> replacements) = 0;
  outcome replace(node old, const out_port& replacement) { return replace(old, std::span(&replacement, 1)); }
  outcome replace(node old, node replacement) { return replace(old, replacement.outputs()); }

  /// Runs `rewrite`, which returns an `outcome`, and undoes it if it refuses. Returns whether it stands. In a
  /// whole-graph pass each attempt is a rewrite of its own, cleaned up and inferred at once, which does not
  /// stand if it changed nothing. Inside another rewrite it is a part of that one, which may use its nodes.
  template <class Rewrite>
    requires std::is_invocable_r_v<outcome, const Rewrite&>
  bool attempt(node root, const Rewrite& rewrite) {
    return attempt_erased(root, rewrite);
  }

  /// Runs `rewrite` and settles it like a real one, shows `inspect` the graph and what changed, and then
  /// undoes it all, with any attempts that `inspect` made. Returns whether it would stand, or why not. A
  /// contradiction in it is a refusal. Nothing is counted, and no observer hears of it.
  template <class Rewrite, std::invocable<const change&> Inspect>
    requires std::is_invocable_r_v<outcome, const Rewrite&>
  outcome trial(node root, const Rewrite& rewrite, const Inspect& inspect) {
    return trial_erased(root, rewrite, inspect);
  }

 private:
  template <class>
  friend class detail::editor;
  template <class>
  friend class detail::node_maker;

  rewriter() = default;
  ~rewriter() = default;

  // A node is described between `begin_node` and its end, with no other call among them.
  virtual void begin_node() = 0;
  virtual void add(const out_port& operand) = 0;
  virtual void add(const std::vector<out_port>& operands) = 0;
  virtual void add(const tensor& value) = 0;
  virtual void add(const ints& values) = 0;
  virtual void add(const attribute& setting) = 0;
  virtual void add(const std::vector<attribute>& settings) = 0;
  virtual void add(outputs wanted) = 0;
  virtual void add(at_opset wanted) = 0;
  virtual void add_number(tensor value) = 0;
  template <number T>
  void add(T value) {
    if constexpr (std::same_as<T, bool>) {
      add_number(make_scalar(value));
    } else {
      add_number(make_scalar(std::conditional_t<std::integral<T>, std::int64_t, double>(value)));
    }
  }
  template <class Op>
  void add(const attribute_of<Op>& setting) {
    add(setting.setting);
  }
  virtual out_port end_node(const op_id& op, int since) = 0;
  virtual out_port end_node_like(node model) = 0;

  virtual bool attempt_erased(node root, detail::erased_call<outcome> rewrite) = 0;
  virtual outcome trial_erased(node root, detail::erased_call<outcome> rewrite,
                               detail::erased_call<void, const change&> inspect) = 0;
  [[nodiscard]] virtual bool takes_erased(const op_id& op, int since) const = 0;
};

}  // namespace regraft
