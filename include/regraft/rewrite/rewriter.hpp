// What a pass edits the graph with. Port helpers may be used beside it; all edits share one journal.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "regraft/core/transaction.hpp"
#include "regraft/rewrite/outcome.hpp"
#include "regraft/rewrite/run_options.hpp"

namespace regraft {
namespace detail {

class driver;

template <class Op, class T>
inline constexpr bool is_foreign_attribute = false;
template <class Op, class Other>
inline constexpr bool is_foreign_attribute<Op, attribute_of<Other>> = !std::same_as<Op, Other>;

}  // namespace detail

/// An argument of `rewriter::make`, for an op with other than one output.
struct outputs {
  std::size_t count;
};

class rewriter {
 public:
  rewriter(const rewriter&) = delete;
  rewriter& operator=(const rewriter&) = delete;

  /// Where new nodes go: the body of the root.
  [[nodiscard]] body scope() const { return scope_; }
  [[nodiscard]] const run_options& options() const { return *options_; }

  /// Adds a node, infers it, and returns its output 0. Each argument is one of
  ///  - an operand: an `out_port` (null for an absent input) or a vector of them;
  ///  - a constant operand: a `tensor`, or `ints` for a vector of int64;
  ///  - an attribute: `Op::key = value`, an untyped `attribute` or a vector of them;
  ///  - `outputs{n}`.
  /// If the body's opset lacks `Op`, the whole rewrite is refused.
  template <op_type Op, class... Arguments>
  out_port make(Arguments&&... arguments) {
    static_assert(!(detail::is_foreign_attribute<Op, std::remove_cvref_t<Arguments>> || ...),
                  "this attribute key belongs to another op than the one being made");
    if (!scope_.allows<Op>()) veto_ = refuse("the model's opset has no ", Op::id);
    recipe parts;
    (add(parts, std::forward<Arguments>(arguments)), ...);
    return {build(Op::id, parts), 0};
  }

  /// Adds a node with the op, name, annotations, attributes and number of outputs of `model`, and the given
  /// arguments as for `make`, whose attributes win. Bodies are not copied.
  template <class... Arguments>
  out_port make_like(node model, Arguments&&... arguments) {
    recipe parts{.settings = {model.attributes().begin(), model.attributes().end()},
                 .output_count = model.output_count()};
    (add(parts, std::forward<Arguments>(arguments)), ...);
    const node made = build(model.op(), parts);
    made.set_name(model.name());
    made.set_notes(model.notes());
    for (const out_port& output : model.outputs()) {
      if (output.is_omitted() && output.index() < made.output_count()) made.out(output.index()).omit();
    }
    return {made, 0};
  }

  out_port constant(tensor value) { return scope_.add_constant(std::move(value)); }

  /// Moves the readers of `old` to `replacement`, except for nodes that this rewrite made, so that the
  /// replacement may itself read `old`. A new replacement inherits the name and annotations. Refuses if the
  /// two are known to differ in type or shape.
  outcome replace(const out_port& old, const out_port& replacement) {
    if (old == replacement) return {};
    if (!may_be_equal(old.known(), replacement.known()))
      return refuse("the replacement has another type or shape");
    if (edit().added(replacement.producer())) inherit(old, replacement);
    for (const in_port& reader : old.destinations()) {
      if (!edit().added(reader.consumer()) || edit().added(old.producer())) reader.connect(replacement);
    }
    return {};
  }

  /// Replaces output i by `replacements[i]`. Refuses if an output without a replacement is read.
  outcome replace(node old, std::span<const out_port> replacements) {
    for (std::size_t index = 0; index < old.output_count(); ++index) {
      if (index < replacements.size() && replacements[index]) {
        if (outcome done = replace(old.out(index), replacements[index]); !done) return done;
      } else if (old.out(index).use_count() > 0) {
        return refuse("another output of the node is read");
      }
    }
    return {};
  }

  outcome replace(node old, const out_port& replacement) { return replace(old, std::span(&replacement, 1)); }
  outcome replace(node old, node replacement) { return replace(old, replacement.outputs()); }

  /// Runs `rewrite`, which returns an `outcome`, and undoes it if it refuses. Returns whether it stands and
  /// changed something. In a whole-graph pass each attempt is a rewrite of its own, cleaned up and inferred
  /// at once; inside another rewrite it is a part of that one.
  template <class Rewrite>
    requires std::is_invocable_r_v<outcome, const Rewrite&>
  bool attempt(node root, const Rewrite& rewrite) {
    return attempt(root, &rewrite,
                   [](const void* held) { return outcome((*static_cast<const Rewrite*>(held))()); });
  }

 private:
  friend class detail::driver;

  struct recipe {
    std::vector<out_port> operands{};
    std::vector<attribute> settings{};
    std::size_t output_count = 1;
  };

  /// Restores a variable when an attempt ends, however it ends.
  template <class T>
  struct scoped_value {
    T& variable;
    T before;

    scoped_value(T& target, T value) : variable(target), before(std::exchange(target, std::move(value))) {}
    scoped_value(const scoped_value&) = delete;
    scoped_value& operator=(const scoped_value&) = delete;
    ~scoped_value() { variable = std::move(before); }
  };

  using commit_hook = void (*)(detail::driver&, std::span<const node> affected, std::uint32_t first_new_id);

  rewriter(const graph& whole, const run_options& options, detail::driver& owner, commit_hook on_commit)
      : options_(&options), driver_(&owner), on_commit_(on_commit), scope_(whole.main()) {}

  transaction& edit() { return attempt_ != nullptr ? *attempt_ : *direct_edits_; }

  static void add(recipe& parts, const out_port& operand) { parts.operands.push_back(operand); }
  static void add(recipe& parts, const std::vector<out_port>& operands) {
    parts.operands.insert(parts.operands.end(), operands.begin(), operands.end());
  }
  void add(recipe& parts, tensor value) { add(parts, constant(std::move(value))); }
  void add(recipe& parts, const ints& values) { add(parts, make_tensor(values)); }
  static void add(recipe& parts, attribute setting) { parts.settings.push_back(std::move(setting)); }
  static void add(recipe& parts, const std::vector<attribute>& settings) {
    parts.settings.insert(parts.settings.end(), settings.begin(), settings.end());
  }
  template <class Op>
  static void add(recipe& parts, attribute_of<Op> setting) {
    add(parts, std::move(setting.setting));
  }
  static void add(recipe& parts, outputs wanted) { parts.output_count = wanted.count; }

  node build(const op_id& op, recipe& parts) {
    while (!parts.operands.empty() && parts.operands.back() == out_port()) parts.operands.pop_back();
    const node made = scope_.add_node(op, parts.operands, parts.output_count);
    for (attribute& setting : parts.settings) made.set(std::move(setting));
    detail::inference_engine engine(*made.record().owner);
    if (const auto cause = engine.infer(made, [](const out_port&) {})) fail(*cause);
    return made;
  }

  static bool may_be_equal(const facts& a, const facts& b) {
    if (a.element != b.element && a.element != element_type::unknown && b.element != element_type::unknown)
      return false;
    if (!a.shape.has_rank() || !b.shape.has_rank()) return true;
    return std::ranges::equal(a.shape, b.shape,
                              [](const dim& x, const dim& y) { return x == y || !provably_different(x, y); });
  }

  static void inherit(const out_port& old, const out_port& heir) {
    const auto pass_on = [](const auto& from, const auto& to) {
      if (to.name().empty() && !from.name().empty()) to.set_name(from.name());
      if (from.notes().empty()) return;
      annotations notes = to.notes();
      notes.inherit(from.notes());
      to.set_notes(std::move(notes));
    };
    pass_on(old, heir);
    pass_on(old.producer(), heir.producer());
    // An op without a shape rule computes what the old one did, so the old facts hold.
    if (heir.known().kind == value_kind::unknown && old.known().kind != value_kind::unknown)
      heir.declare(old.known());
  }

  bool attempt(node root, const void* held, outcome (*rewrite)(const void*)) {
    const bool outermost = attempt_ == nullptr;
    const bool between_direct_edits = outermost && direct_edits_.has_value();
    if (between_direct_edits) finish_direct_edits();
    const bool stands = !stopped_ && root && run_attempt(root, outermost, held, rewrite);
    if (between_direct_edits) direct_edits_.emplace(scope_);
    return stands;
  }

  bool run_attempt(node root, bool outermost, const void* held, outcome (*rewrite)(const void*)) {
    observer* const watcher = outermost ? options_->observer : nullptr;
    if (watcher != nullptr) watcher->attempting(pass_name_, root);
    const error_context where([&] { return message("at ", root); });
    transaction edits(root.scope());
    const scoped_value<transaction*> open(attempt_, outermost ? &edits : attempt_);
    const scoped_value<body> place(scope_, root.scope());
    const scoped_value<outcome> no_veto(veto_, {});
    outcome result = rewrite(held);
    if (!veto_) result = veto_;
    if (result && !edits.has_edits()) result = refuse("the rewrite changed nothing");
    if (!result) {
      if (watcher != nullptr && watcher->wants_misses(pass_name_)) {
        edits.roll_back();
        watcher->missed(pass_name_, root, result.reason());
      }
      return false;
    }
    outermost ? commit(edits, root) : edits.commit();
    return true;
  }

  void finish_direct_edits() {
    if (!veto_) fail(veto_.reason());
    if (direct_edits_->has_edits() && !stopped_) {
      commit(*direct_edits_, {});
    } else if (!stopped_) {
      direct_edits_->commit();  // Names and annotations alone.
    }
    direct_edits_.reset();
  }

  void commit(transaction& edits, node root) {
    if (options_->observer != nullptr) options_->observer->proposed(pass_name_, root);
    affected_.clear();
    edits.commit(affected_);
    if (options_->observer != nullptr) options_->observer->committed(pass_name_, affected_);
    on_commit_(*driver_, affected_, edits.first_new_id());
  }

  const run_options* options_;
  detail::driver* driver_;
  commit_hook on_commit_;
  body scope_;
  std::string_view pass_name_;
  bool stopped_ = false;
  transaction* attempt_ = nullptr;
  /// Open while a whole-graph pass is between attempts.
  std::optional<transaction> direct_edits_;
  outcome veto_;
  std::vector<node> affected_;
};

}  // namespace regraft
