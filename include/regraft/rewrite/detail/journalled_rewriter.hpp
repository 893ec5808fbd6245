// The rewriter that passes are handed: each attempt is a transaction.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/rewrite/observer.hpp"
#include "regraft/rewrite/rewriter.hpp"

namespace regraft::detail {

/// Restores a variable when a scope ends, however it ends.
template <class T>
class scoped_value {
 public:
  scoped_value(T& variable, T value) : variable_(&variable), before_(std::exchange(variable, value)) {}
  scoped_value(const scoped_value&) = delete;
  scoped_value& operator=(const scoped_value&) = delete;
  ~scoped_value() { *variable_ = before_; }

 private:
  T* variable_;
  T before_;
};

/// `Driver` derives from it, and hears of each commit through `committed(affected, first_new_id)`.
template <class Driver>
class journalled_rewriter : public rewriter {
 public:
  [[nodiscard]] body scope() const final { return scope_; }
  [[nodiscard]] const run_options& options() const final { return *options_; }

  outcome replace(const out_port& old, const out_port& replacement) final {
    if (old == replacement) return {};
    const output_record& before = old.record();
    if (!may_be_equal(before.known, replacement.known()))
      return refuse("the replacement has another type or shape");
    node_record& source = replacement.producer().record();
    const std::uint32_t first_new_id = (attempt_ != nullptr ? *attempt_ : *direct_edits_).first_new_id();
    if (source.serial >= first_new_id) inherit(old, replacement);
    const bool all_move = old.producer().id() >= first_new_id;
    use_link* next = before.first_use;
    for (std::size_t left = before.use_count; left > 0; --left) {
      use_link& use = *std::exchange(next, next->next);
      if (!all_move && use.consumer->serial >= first_new_id) continue;
      if (use.consumer->scope == source.scope) {
        source.owner->rewire(use, &source, static_cast<std::uint32_t>(replacement.index()));
      } else {
        connect_across_bodies(use, replacement);
      }
    }
    return {};
  }

  outcome replace(node old, std::span<const out_port> replacements) final {
    for (std::size_t index = 0; index < old.output_count(); ++index) {
      if (index < replacements.size() && replacements[index]) {
        if (outcome done = replace(out_port(old, index), replacements[index]); !done) return done;
      } else if (old.out(index).use_count() > 0) {
        return refuse("another output of the node is read");
      }
    }
    return {};
  }

 protected:
  explicit journalled_rewriter(const run_options& options) : options_(&options) {}
  ~journalled_rewriter() = default;

  /// From here on, rewrites are credited to this pass.
  void turn_to(const pass_info& pass) { pass_ = &pass; }
  /// The rewrites so far.
  [[nodiscard]] std::size_t total() const { return total_; }
  void stop() { stopped_ = true; }
  [[nodiscard]] bool is_stopped() const { return stopped_; }

  /// Between these two, what a whole-graph pass does outside its attempts counts as rewrites too.
  void begin_direct_edits(body scope) {
    scope_ = scope;
    direct_edits_.emplace(scope);
  }

  void end_direct_edits() {
    if (lacking_ != nullptr) fail(refusal_for_opset().reason());
    if (direct_edits_->has_edits() && !stopped_) {
      commit(*direct_edits_, {}, "");
    } else if (!stopped_) {
      direct_edits_->commit();  // Names and annotations alone.
    }
    direct_edits_.reset();
  }

  [[nodiscard]] bool wants_misses() const {
    return std::ranges::any_of(options_->observers,
                               [&](const observer* watcher) { return watcher->wants_misses(*pass_); });
  }

  void report_miss(node root, std::string_view reason) const {
    for (observer* watcher : options_->observers) {
      if (watcher->wants_misses(*pass_)) watcher->missed(*pass_, root, reason);
    }
  }

 private:
  void begin_node() final {
    operands_.clear();
    settings_.clear();
    output_count_ = 1;
  }
  void add(const out_port& operand) final { operands_.push_back(operand); }
  void add(const std::vector<out_port>& operands) final {
    for (const out_port& operand : operands) add(operand);
  }
  void add(const tensor& value) final { add(constant(value)); }
  void add(const ints& values) final { add(make_tensor(values)); }
  void add(const attribute& setting) final { settings_.push_back(setting); }
  void add(const std::vector<attribute>& settings) final {
    for (const attribute& setting : settings) add(setting);
  }
  void add(outputs wanted) final { output_count_ = wanted.count; }

  out_port end_node(const op_id& op, int since) final {
    if (!allows(scope_.record(), op.domain, since)) lacking_ = &op;
    return {build(op), 0};
  }

  out_port end_node_like(node model) final {
    const node made = build(model.op());
    made.set_name(model.name());
    made.set_notes(model.notes());
    for (const out_port& output : model.outputs()) {
      if (output.is_omitted() && output.index() < made.output_count()) made.out(output.index()).omit();
    }
    return {made, 0};
  }

  node build(const op_id& op) {
    while (!operands_.empty() && operands_.back() == out_port()) operands_.pop_back();
    const node made = scope_.add_node(op, operands_, output_count_);
    for (attribute& setting : settings_) made.set(std::move(setting));
    made.record().owner->infer_node(made.record());
    return made;
  }

  [[gnu::noinline]] static void connect_across_bodies(const use_link& use, const out_port& source) {
    in_port(node(use.consumer), use.input).connect(source);
  }

  static bool may_be_equal(const facts& a, const facts& b) {
    if (a.element != b.element && a.element != element_type::unknown && b.element != element_type::unknown)
      return false;
    return identical(a.shape, b.shape) || may_be_equal(a.shape, b.shape);
  }

  [[gnu::noinline]] static bool may_be_equal(const shape& a, const shape& b) {
    return !a.has_rank() || !b.has_rank() || std::ranges::equal(a, b, [](const dim& x, const dim& y) {
      return x == y || !provably_different(x, y);
    });
  }

  [[gnu::noinline]] static void inherit(const out_port& old, const out_port& heir) {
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
      heir.vouch(old.known());
  }

  bool attempt_erased(node root, const void* held, outcome (*rewrite)(const void*)) final {
    const bool between_direct_edits = attempt_ == nullptr && direct_edits_.has_value();
    if (between_direct_edits) end_direct_edits();
    const bool stands = !stopped_ && root && run_attempt(root, held, rewrite);
    if (between_direct_edits) begin_direct_edits(scope_);
    return stands;
  }

  bool run_attempt(node root, const void* held, outcome (*rewrite)(const void*)) {
    const bool outermost = attempt_ == nullptr;
    const bool watched = outermost && !options_->observers.empty();
    if (watched) root_label_ = to_string(root);
    const error_context where([&] { return message("at ", watched ? root_label_ : to_string(root)); });
    transaction edits(root.scope());
    const scoped_value<transaction*> open(attempt_, outermost ? &edits : attempt_);
    const scoped_value<body> place(scope_, root.scope());
    const scoped_value<const op_id*> nothing_lacking(lacking_, nullptr);
    const outcome result = rewrite(held);
    if (result && lacking_ == nullptr && (!outermost || edits.has_edits())) {
      outermost ? commit(edits, root, root_label_) : edits.commit();
      return true;
    }
    edits.roll_back();
    if (watched && wants_misses()) {
      report_miss(root, lacking_ != nullptr ? refusal_for_opset().reason()
                        : result            ? "the rewrite changed nothing"
                                            : result.reason());
    }
    return false;
  }

  [[nodiscard]] outcome refusal_for_opset() const { return refuse("the model's opset has no ", *lacking_); }

  void commit(transaction& edits, node root, std::string_view label) {
    ++total_;
    affected_.clear();
    options_->observers.empty() ? edits.commit(affected_) : commit_and_tell(edits, root, label);
    static_cast<Driver&>(*this).committed(affected_, edits.first_new_id());
  }

  [[gnu::noinline]] void commit_and_tell(transaction& edits, node root, std::string_view label) {
    change made;
    edits.commit(affected_, &made);
    for (observer* watcher : options_->observers) watcher->rewrote({*pass_, total_, root, label, made});
  }

  const run_options* options_;
  const pass_info* pass_ = nullptr;
  body scope_;
  bool stopped_ = false;
  std::size_t total_ = 0;
  transaction* attempt_ = nullptr;
  /// Open while a whole-graph pass is between attempts.
  std::optional<transaction> direct_edits_;
  /// An op that the rewrite made although the opset does not have it.
  const op_id* lacking_ = nullptr;
  std::vector<node> affected_;
  /// For observers, who hear of a root once it may be gone.
  std::string root_label_;

  std::vector<out_port> operands_;
  std::vector<attribute> settings_;
  std::size_t output_count_ = 1;
};

}  // namespace regraft::detail
