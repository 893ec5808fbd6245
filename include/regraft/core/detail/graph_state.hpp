// A graph as its handles see it. The edits are virtual so that a file with a pass in it neither includes nor
// compiles what lies behind them: Boost.Graph, the journal and inference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/detail/records.hpp"
#include "regraft/core/detail/shape_cache.hpp"

namespace regraft {

class dialect;
class out_port;

namespace detail {

/// A `retired` node was erased by a commit. Its inputs have no entries, since they still name their sources.
enum class edit_kind : std::uint8_t { added, erased, retired, rewired, changed, relabelled };

struct journal_entry {
  edit_kind kind;
  /// Whether an input was rewired between two older values of identical facts, which calls for no inference.
  bool keeps_facts = false;
  /// A rewired input, or the place of an erased parameter or result.
  std::uint32_t input = 0;
  node_record* subject;
  /// What a rewired input read before.
  node_record* producer = nullptr;
  /// What came next: the use of that value, or the node after an erased one. Undoing restores the order.
  node_record* follower = nullptr;
  std::uint32_t output = 0;
  std::uint32_t follower_input = 0;
};

inline bool is_erasure(const journal_entry& entry) {
  return entry.kind == edit_kind::erased || entry.kind == edit_kind::retired;
}

struct graph_state {
  /// In place of an output's index: the node itself.
  static constexpr std::size_t whole_node = static_cast<std::size_t>(-1);

  const dialect* ops = nullptr;
  body_record* main = nullptr;
  /// In the order of addition.
  std::vector<body_record*> functions;
  /// By their `index`.
  std::vector<const op_kind*> kinds;
  std::uint32_t next_serial = 1;
  std::size_t live_nodes = 0;
  bool facts_current = false;
  /// False if no node has ever had a body.
  bool may_have_bodies = false;
  shape_cache recent_shapes;

  std::vector<journal_entry> journal;
  int open_transactions = 0;
  /// The first `serial` of the innermost open transaction.
  std::uint32_t innermost_first_id = 0;

  graph_state() = default;
  graph_state(const graph_state&) = delete;
  graph_state& operator=(const graph_state&) = delete;
  virtual ~graph_state() = default;

  /// An empty graph of the same dialect.
  [[nodiscard]] virtual std::unique_ptr<graph_state> make_scratch() const = 0;
  [[nodiscard]] virtual bool supports(std::string_view domain, int version) const = 0;
  [[nodiscard]] virtual body_record* function_called(const node_record& call) const = 0;
  [[nodiscard]] virtual const op_kind& kind_of(const op_id& op, int version) = 0;
  virtual void append_sorted(const body_record& scope, std::vector<node>& order) = 0;

  // Each edit writes the journal, and nothing bypasses them.

  virtual node_record& add_node(body_record& scope, const op_id& op, std::span<const out_port> operands,
                                std::size_t output_count) = 0;
  virtual out_port add_constant(body_record& scope, const tensor& value) = 0;
  /// The node must have no readers.
  virtual void erase_node(node_record& victim) = 0;
  virtual void rewire(use_link& use, node_record* producer, std::uint32_t output) = 0;
  /// Rewires the readers that are older than `first_new_id` and lie in the body of `to`, inside a
  /// transaction. Returns whether older ones are left.
  virtual bool move_readers(output_record& from, node_record& to, std::uint32_t output,
                            std::uint32_t first_new_id, bool keeps_facts) = 0;
  /// Adds absent inputs, or drops the last ones.
  virtual void resize_inputs(node_record& consumer, std::size_t count) = 0;
  virtual void add_output(node_record& producer) = 0;
  virtual body_record& add_body(node_record& holder, std::string_view name) = 0;
  virtual void set_attribute(node_record& subject, attribute&& setting) = 0;
  virtual void unset_attribute(node_record& subject, std::size_t index) = 0;
  virtual void set_name(node_record& subject, std::size_t output, std::string_view name) = 0;
  virtual void set_notes(node_record& subject, std::size_t output, annotations&& notes) = 0;
  virtual void set_notes(body_record& scope, annotations&& notes) = 0;
  virtual void vouch(node_record& producer, std::size_t output, facts&& known) = 0;
  virtual void omit(node_record& producer, std::size_t output) = 0;
  virtual void set_opset(body_record& root, std::string_view domain, int version) = 0;
  virtual void set_opset(node_record& subject, int version) = 0;
  /// Before inference changes them.
  virtual void remember_facts(node_record& producer, std::size_t output) = 0;

  virtual void undo_to(std::size_t start) = 0;
  /// Erases the nodes that the edits from `start` on left unread, and brings the facts up to date; undoing
  /// takes both back. Appends to `affected` the nodes whose edges, attributes or input facts changed, and
  /// returns the cause of any contradiction. `last_edits` promises that none follow, which is quicker.
  virtual std::optional<std::string> settle(std::size_t start, std::vector<node>& affected,
                                            bool last_edits) = 0;
  /// The same for last edits that all keep the facts.
  virtual void settle_moves(std::size_t start, std::vector<node>& affected) = 0;
  virtual void forget_journal() = 0;

  /// Returns the cause of a contradiction in the main body.
  virtual std::optional<std::string> infer_node(node_record& subject) = 0;
  /// Infers a node and all that this changes, and lets contradictions wait for `settle`.
  virtual void refresh(node_record& subject) = 0;
  /// A contradiction in the main body is an error.
  virtual void infer_all() = 0;
  /// Infers all anew, and returns true, if rewrites have changed which input sizes must not be 0.
  virtual bool review_assumptions() = 0;
  /// Infers the main body of a scratch graph, with this graph's functions and assumptions. Returns whether
  /// a node that every run executes cannot succeed.
  virtual bool always_fails(body_record& scratch) = 0;
};

/// Whether an op that `domain` has had since that version is valid in `scope`.
inline bool allows(const body_record& scope, std::string_view domain, int since) {
  const int version = opset_of(scope, domain);
  return version >= since && scope.owner->supports(domain, version);
}

}  // namespace detail
}  // namespace regraft
