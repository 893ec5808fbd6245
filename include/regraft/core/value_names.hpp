// Names for formats that join nodes by the names of their values.
#pragma once

#include <deque>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

/// Whether such a format would need a copying node, were `result` fed by `source`. A value has one name,
/// so it cannot be an output as well as an input, an outer value or another output.
inline bool needs_copy(node result, out_port source) {
  if (source.producer().scope() != result.scope()) return true;
  const bool main = result.scope().is_main();
  if (source.producer().is<builtin_ops::parameter>()) {
    return source.name() != result.name() || (!main && !result.scope().parent());
  }
  return source.any_destination([&](const in_port& use) {
    const node rival = use.consumer();
    if (!rival.is<builtin_ops::result>() || rival == result || rival.scope() != result.scope()) return false;
    const bool rival_has_name = result.operand(0) != source || rival.id() < result.id();
    return rival_has_name && !(main && rival.name() == result.name());
  });
}

/// Gives every value a name that no other value in its body, or in a body around it, has. The main
/// body's inputs and outputs get exactly theirs; other values get the name they wish for if it is free.
/// It must not outlive the graph.
class value_names {
 public:
  /// A name that only this value of the root may have; none, if it is null or has another name already.
  struct binding {
    std::string_view name;
    out_port value;
  };

  /// `root` is the main body or a function.
  explicit value_names(body root, const std::vector<binding>& bound = {}) {
    values_.reserve(root.size());
    taken_.reserve(root.size());
    name_body(root, bound);
  }

  /// Empty for a null port and for an omitted output.
  [[nodiscard]] std::string_view operator[](out_port value) const { return lookup(values_, value); }

  /// The name under which a result leaves its body. Where it is not its source's, a copy is needed.
  [[nodiscard]] std::string_view operator[](node result) const { return lookup(results_, result); }

 private:
  template <class Key>
  using table = std::pmr::unordered_map<Key, std::string_view>;

  template <class Key>
  static std::string_view lookup(const table<Key>& names, const Key& key) {
    const auto found = names.find(key);
    return found != names.end() ? found->second : std::string_view();
  }

  bool claim(std::string_view& slot, std::string_view name) {
    if (name.empty() || !taken_.insert(name).second) return false;
    slot = claimed_.emplace_back(name);
    return true;
  }

  void claim_like(std::string_view& slot, std::string_view wish) {
    if (claim(slot, wish)) return;
    int& suffix = suffixes_[wish];
    while (!claim(slot, made_.emplace_back(message(wish.empty() ? "value" : wish, "_", ++suffix)))) {
    }
  }

  void name_interface(body scope) {
    for (const node parameter : scope.parameters()) {
      const out_port input = parameter.out();
      claim_like(values_[input], input.name());
      if (scope.is_main() && !input.name().empty() && values_[input] != input.name()) {
        fail("two inputs are named '", input.name(), "'");
      }
    }
    for (const node result : scope.results()) {
      const out_port source = result.operand(0);
      if (!source) fail("nothing feeds the output '", result.name(), "'");
      std::string_view& name = results_[result];
      if (needs_copy(result, source)) {
        claim_like(name, result.name());
      } else {
        if (!values_.contains(source)) claim_like(values_[source], result.name());
        name = values_[source];
      }
      if (scope.is_main() && !result.name().empty() && name != result.name()) name_repeated_output(result);
    }
  }

  /// The main body may list one output twice, but no two values may share a name.
  void name_repeated_output(node result) {
    for (const node other : result.scope().results()) {
      if (other.id() < result.id() && other.name() == result.name() &&
          other.operand(0) == result.operand(0)) {
        results_[result] = result.name();
        return;
      }
    }
    fail("the output '", result.name(), "' has the name of another input or output");
  }

  void name_body(body scope, const std::vector<binding>& bound = {}) {
    const std::size_t outer_claims = claimed_.size();
    name_interface(scope);
    for (const auto& [name, value] : bound) {
      std::string_view claimed;
      if (claim(claimed, name) && value) values_.try_emplace(value, claimed);
    }
    const std::vector<node> members = scope.nodes();
    std::vector<out_port> unnamed;
    for (const node member : members) {
      for (std::size_t index = 0; index < member.output_count(); ++index) {
        const out_port output = member.out(index);
        if (output.is_omitted()) continue;
        const auto [entry, is_new] = values_.try_emplace(output);
        if (is_new && !claim(entry->second, output.name())) unnamed.push_back(output);
      }
    }
    for (const out_port& output : unnamed) {
      claim_like(values_[output], output.name().empty() ? output.producer().op().name : output.name());
    }
    for (const node member : members) {
      for (const body nested : member.bodies()) name_body(nested);
    }
    for (; scope.parent() && claimed_.size() > outer_claims; claimed_.pop_back())
      taken_.erase(claimed_.back());
  }

  std::pmr::monotonic_buffer_resource memory_;
  table<out_port> values_{&memory_};
  table<node> results_{&memory_};
  std::pmr::unordered_set<std::string_view> taken_{&memory_};
  std::vector<std::string_view> claimed_;
  std::unordered_map<std::string_view, int> suffixes_;
  /// The names that are not the graph's own.
  std::deque<std::string> made_;
};

}  // namespace regraft
