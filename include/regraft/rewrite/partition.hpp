// Groups the nodes that a target takes into functions, between those that it does not.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/core/graph.hpp"
#include "regraft/core/signature.hpp"
#include "regraft/rewrite/run_options.hpp"

namespace regraft {

inline constexpr std::string_view region_domain = "regions";

struct region {
  body function;
  node call;
  /// Its operations, those in nested bodies apart.
  std::size_t size = 0;
  /// The nodes outside regions that part it from the one before.
  std::vector<node> waits_for{};
};

namespace detail {

class partitioner {
 public:
  partitioner(graph& whole, const report& done) : whole_(&whole) {
    for (const leftover& left : done.leftovers) {
      for (node member : left.nodes) {
        while (member && outside_.insert(member).second) member = member.scope().parent();
      }
    }
    for (const body function : whole.functions()) names_.emplace(function.name());
  }

  /// A node's stage is the greatest number of times that a path to it leaves the legal nodes. No grouping can
  /// have fewer regions than such a path passes through.
  std::vector<region> run(body scope) {
    std::unordered_map<node, std::size_t> stage_of;
    std::map<std::size_t, std::vector<node>> members;
    std::map<std::size_t, std::vector<node>> obstacles;
    std::vector<body> nested;
    for (const node member : scope.nodes()) {
      if (!is_operation(member) || member.is<builtin_ops::mention>()) continue;
      const bool is_outside = outside_.contains(member);
      std::size_t stage = 0;
      for (const out_port& read : all_read_by(member)) {
        const auto earlier = stage_of.find(read.producer());
        if (earlier == stage_of.end()) continue;
        const bool leaves = is_outside && !outside_.contains(read.producer());
        stage = std::max(stage, earlier->second + (leaves ? 1 : 0));
      }
      (is_outside ? obstacles : members)[stage_of[member] = stage].push_back(member);
      if (is_outside) std::ranges::copy(member.bodies(), std::back_inserter(nested));
    }
    std::vector<region> regions;
    for (const auto& [stage, inside] : members) {
      regions.push_back(outline(inside));
      regions.back().waits_for = std::move(obstacles[stage]);
    }
    for (const body inner : nested) std::ranges::move(run(inner), std::back_inserter(regions));
    return regions;
  }

 private:
  static std::vector<out_port> all_read_by(node member) {
    std::vector<out_port> values = member.operands();
    std::ranges::copy(member.captures(), std::back_inserter(values));
    std::erase(values, out_port());
    return values;
  }

  body add_function(body scope) {
    std::string name;
    do name = message("region_", ++last_number_);
    while (names_.contains(name));
    const body function = whole_->add_function({region_domain, name});
    for (const auto& [domain, version] : scope.opsets()) function.set_opset(domain, version);
    return function;
  }

  /// Small constants, such as axes, go inside, where a runtime wants them. Weights are passed in.
  region outline(const std::vector<node>& inside) {
    const body scope = inside.front().scope();
    const body function = add_function(scope);
    const std::unordered_set<node> is_inside(inside.begin(), inside.end());
    copier copies;
    std::vector<out_port> arguments;
    std::vector<node> settings;
    for (const node member : inside) {
      for (const out_port& read : all_read_by(member)) {
        if (copies[read] != read) continue;
        if (is<builtin_ops::constant>(read) && read.value().size() <= most_tracked_elements) {
          copies.copy(settings.emplace_back(read.producer()), function);
        } else {
          copies.map(read, function.add_parameter(read.name(), {read.known().kind, read.element()}));
          arguments.push_back(read);
        }
      }
      copies.copy(member, function);
    }
    const node call = scope.add_node(function.function_id(), arguments, 0);
    for (const node member : inside) {
      for (const out_port& value : member.outputs()) export_value(value, copies[value], call, is_inside);
    }
    for (auto member = inside.rbegin(); member != inside.rend(); ++member) member->erase();
    for (const node constant : settings) {
      if (!constant.is_used()) constant.erase();
    }
    return {function, call, inside.size()};
  }

  static void export_value(const out_port& value, const out_port& copy, node call,
                           const std::unordered_set<node>& inside) {
    out_port exported;
    for (const in_port& use : value.destinations()) {
      node reader = use.consumer();
      while (reader.scope() != call.scope()) reader = reader.scope().parent();
      if (inside.contains(reader)) continue;
      if (!exported) {
        exported = call.add_output();
        exported.set_name(value.name());
        copy.producer().scope().add_result(value.name(), copy);
      }
      use.connect(exported);
    }
  }

  graph* whole_;
  /// The illegal nodes, and those that hold one.
  std::unordered_set<node> outside_;
  std::unordered_set<std::string> names_;
  std::size_t last_number_ = 0;
};

}  // namespace detail

/// Moves the nodes that `done` did not leave over into the fewest functions that form no cycle. The graph
/// must be as that run left it. A body that holds a leftover is partitioned by itself. It is an error if
/// a leftover cannot be had at the target's opset.
inline std::vector<region> partition(graph& whole, const report& done) {
  report astray{.target = done.target, .leftovers = done.leftovers};
  std::erase_if(astray.leftovers, [](const leftover& left) {
    return std::ranges::all_of(left.nodes, [](node member) {
      return means_the_same_at(member, member.scope().opset(member.op().domain));
    });
  });
  require_legal(astray);
  std::vector<region> regions = detail::partitioner(whole, done).run(whole.main());
  if (!regions.empty() && whole.main().opset(region_domain) == 0) whole.main().set_opset(region_domain, 1);
  infer_shapes(whole);
  return regions;
}

}  // namespace regraft
