// What a graph stores. Handles point at these records, whose addresses never change.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/graph/adjacency_list.hpp>

#include "regraft/core/dialect.hpp"

namespace regraft {

/// The version of each domain that a model or a function uses.
using opset_table = std::map<std::string, int, std::less<>>;

namespace detail {

struct graph_state;
struct node_record;
struct body_record;

/// The bundle of an edge, which runs from a consumer to its producer: out-edge k is input k. The uses of
/// one output form a ring, so that rewiring takes constant time however many readers a value has.
struct use_link {
  node_record* consumer = nullptr;
  node_record* producer = nullptr;
  use_link* previous = nullptr;
  use_link* next = nullptr;
  std::uint32_t input = 0;
  std::uint32_t output = 0;
};

using topology = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, node_record*, use_link>;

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
};

struct output_record {
  use_link* first_use = nullptr;
  std::uint32_t use_count = 0;
  bool omitted = false;
  std::string_view name;
  facts known;
  annotations notes;
};

struct node_record {
  graph_state* owner = nullptr;
  const op_kind* kind = nullptr;
  body_record* scope = nullptr;
  node_record* previous = nullptr;
  node_record* next = nullptr;
  std::size_t vertex = 0;
  /// Counts the nodes ever added, so a handle can tell its node from a later one in the same record.
  std::uint32_t serial = 0;
  /// More than that of any producer when last inferred. It orders re-inference.
  std::uint32_t level = 0;
  std::uint32_t visit_mark = 0;
  bool alive = false;
  bool awaits_inference = false;
  bool awaits_rewriting = false;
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

}  // namespace detail
}  // namespace regraft
