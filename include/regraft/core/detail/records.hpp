// What a graph stores. Handles point at these records, whose addresses never change.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "regraft/core/op.hpp"

namespace regraft {

/// The version of each domain that a model or a function uses.
using opset_table = std::map<std::string, int, std::less<>>;

namespace detail {

struct graph_state;
struct node_record;
struct body_record;
struct signature;

/// The bundle of an edge, which runs from a consumer to its producer: out-edge k is input k. The uses of
/// one output form a ring, so that rewiring takes constant time however many readers a value has.
struct use_link {
  node_record* consumer = nullptr;
  node_record* producer = nullptr;
  use_link* previous = nullptr;
  use_link* next = nullptr;
  /// The target vertex in the edge itself.
  std::size_t* target = nullptr;
  std::uint32_t input = 0;
  std::uint32_t output = 0;
};

/// An op at one version of its domain, shared by all such nodes of a graph.
struct op_kind {
  std::string domain;
  std::string name;
  int version = 0;
  /// Dense, for tables that dispatch on the op.
  std::size_t index = 0;
  /// What tags are compared with; 0 for an opaque node.
  std::uint64_t hash = 0;
  op_description description{};
  /// The nodes of this kind that are in the graph.
  mutable std::size_t live_nodes = 0;
  /// Whether its nodes stay when nothing reads them.
  bool stays_unread = false;
  /// Whether the sweep that is under way has found no rule for it.
  mutable bool is_idle = false;
  /// Whether the graph has, or had, a function of this name.
  mutable bool names_function = false;
  /// Whether the shape rule has ever required a size not to be 0.
  mutable bool requires_nonzero = false;
  /// Read from the description when first wanted.
  mutable std::shared_ptr<const std::vector<signature>> signatures{};
};

/// What a rewrite reads comes first, in one cache line.
struct output_record {
  use_link* first_use = nullptr;
  std::uint32_t use_count = 0;
  bool omitted = false;
  facts known;
  std::string_view name;
  annotations notes;
};

/// What a walk over all nodes reads comes first, in one cache line.
struct alignas(64) node_record {
  node_record* next = nullptr;
  const op_kind* kind = nullptr;
  body_record* scope = nullptr;
  graph_state* owner = nullptr;
  node_record* previous = nullptr;
  /// Counts the nodes ever added, so a handle can tell its node from a later one in the same record.
  std::uint32_t serial = 0;
  std::uint32_t vertex = 0;
  /// More than that of any producer when last inferred. It orders re-inference.
  std::uint32_t level = 0;
  std::uint32_t visit_mark = 0;
  bool alive = false;
  bool has_bodies = false;
  /// Whether it was ever given a tensor of more than a few elements.
  bool has_weights = false;
  bool awaits_inference = false;
  bool awaits_rewriting = false;
  /// Whether a rewriter has made and inferred it, so that editing it in the same rewrite infers it again.
  bool keeps_current = false;
  bool feeds_quantizer = false;
  /// The bundles of the vertex's out-edges, which stay where they are for as long as the edges live.
  boost::container::small_vector<use_link*, 2> inputs;
  boost::container::small_vector<output_record, 1> outputs;
  std::vector<attribute> attributes;
  std::vector<body_record*> bodies;
  std::string_view name;
  annotations notes;
};

struct body_record {
  graph_state* owner = nullptr;
  /// Null for the main body and for functions.
  node_record* parent = nullptr;
  /// The main body or the function that this body is, or lies in. Only a root has opsets.
  body_record* root = nullptr;
  /// 0 for the main body alone.
  int depth = 0;
  bool alive = true;
  /// No node has ever read a later one, or been read from a nested body, so the list needs no sorting.
  bool in_order = true;
  std::string name{};
  std::string domain{};
  std::string overload{};
  opset_table opsets{};
  std::vector<attribute> defaults{};
  node_record* first = nullptr;
  node_record* last = nullptr;
  std::size_t size = 0;
  std::vector<node_record*> parameters{};
  std::vector<node_record*> results{};
  annotations notes{};
};

/// 0 if the domain is not listed.
inline int opset_of(const body_record& scope, std::string_view domain) {
  const auto found = scope.root->opsets.find(domain);
  return found != scope.root->opsets.end() ? found->second : 0;
}

inline constexpr std::uint64_t parameter_hash = builtin_ops::parameter::id.hash();
inline constexpr std::uint64_t constant_hash = builtin_ops::constant::id.hash();
inline constexpr std::uint64_t result_hash = builtin_ops::result::id.hash();
inline constexpr std::uint64_t mention_hash = builtin_ops::mention::id.hash();

/// Whether `test` holds for some use of `source`. It must not edit the graph.
template <class Test>
bool any_use(const output_record& source, const Test& test) {
  const use_link* use = source.first_use;
  for (std::uint32_t seen = 0; seen < source.use_count; ++seen, use = use->next) {
    if (test(*use)) return true;
  }
  return false;
}

/// Calls `visit` on each node of `scope` and of the bodies inside it, in no useful order.
template <class Visit>
void for_each_record(const body_record& scope, const Visit& visit) {
  for (node_record* member = scope.first; member != nullptr; member = member->next) {
    visit(*member);
    if (!member->has_bodies) continue;
    for (const body_record* nested : member->bodies) for_each_record(*nested, visit);
  }
}

/// Calls `visit` with each use, inside the bodies of `holder`, of a value made in its body or further out.
template <class Visit>
void for_each_capture(const node_record& holder, const Visit& visit) {
  if (!holder.has_bodies) return;
  for (const body_record* nested : holder.bodies) {
    for_each_record(*nested, [&](const node_record& member) {
      for (const use_link* use : member.inputs) {
        if (use->producer != nullptr && use->producer->scope->depth <= holder.scope->depth) visit(*use);
      }
    });
  }
}

}  // namespace detail
}  // namespace regraft
