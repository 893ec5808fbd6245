// A model's nodes, with every nested body and function. One thread may use a graph at a time.
#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/detail/graph_engine.hpp"
#include "regraft/core/dialect.hpp"
#include "regraft/core/handles.hpp"

namespace regraft {

/// Moving a graph keeps its handles valid.
class graph {
 public:
  explicit graph(const dialect& ops) : state_(std::make_unique<detail::graph_engine>(ops)) {}
  explicit graph(const dialect&&) = delete;

  [[nodiscard]] const dialect& ops() const { return *state_->ops; }
  [[nodiscard]] body main() const { return body(state_->main); }

  /// Nodes with the op `id` call the new body, which has opsets of its own and captures nothing.
  body add_function(const op_id& id, std::string_view overload = "", std::vector<attribute> defaults = {}) {
    return body(&store("add a function").add_function(id, overload, std::move(defaults)));
  }

  /// In the order of addition.
  [[nodiscard]] std::vector<body> functions() const {
    return std::vector<body>(state_->functions.begin(), state_->functions.end());
  }

  /// Any calls that remain become unknown ops.
  void erase_function(body function) {
    if (function.is_main() || function.parent()) fail("the body is not a function");
    store("erase a function").erase_function(detail::record_of(function));
  }

  /// Frees the tombstones of erased nodes, with their attributes and annotations. Handles stay valid.
  void compact() { store("compact a graph").compact(); }

 private:
  detail::graph_store& store(std::string_view action) {
    if (state_->open_transactions > 0) fail("cannot ", action, " during a rewrite");
    return static_cast<detail::graph_store&>(*state_);
  }

  /// Of the base type, so that only a file that constructs a graph compiles the engine.
  std::unique_ptr<detail::graph_state> state_;
};

/// Visits the main body as the overload for bodies does, then each function.
template <std::invocable<node> Visit>
void for_each_node(const graph& whole, const Visit& visit) {
  for_each_node(whole.main(), visit);
  for (const body function : whole.functions()) for_each_node(function, visit);
}

/// Derives every value's facts from the inputs' declared types; transactions then keep them current. A
/// contradiction in the main body is an error that names the node. Does nothing if the facts are current.
inline void infer_shapes(const graph& whole) {
  detail::graph_state& state = *detail::record_of(whole.main()).owner;
  if (!state.facts_current) state.infer_all();
}

/// Erases the functions that the main body does not call, directly or through others.
inline void erase_uncalled_functions(graph& whole) {
  std::vector<body> reached{whole.main()};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for_each_node(reached[next], [&](node member) {
      const body function = member.callee();
      if (function && std::ranges::find(reached, function) == reached.end()) reached.push_back(function);
    });
  }
  for (const body function : whole.functions()) {
    if (std::ranges::find(reached, function) == reached.end()) whole.erase_function(function);
  }
}

}  // namespace regraft
