// A pipeline with the types of its passes erased. This header is enough to add passes to one; running it
// takes pipeline.hpp.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "regraft/rewrite/detail/ordering.hpp"
#include "regraft/rewrite/detail/target_rules.hpp"

namespace regraft {
namespace detail {
template <class Graph>
class driver;
}  // namespace detail

template <class... Passes>
class pipeline;

/// Lets a host compile the stock passes in one file and its own in another.
class any_pipeline {
 public:
  /// A copy with one more pass, placed by the same rules as in a `pipeline`. It takes the place of a pass
  /// with the same tag. A cycle of constraints is an error.
  template <class Pass>
  [[nodiscard]] any_pipeline with(
      typename detail::entry_traits<Pass>::policy settings = detail::entry_traits<Pass>::settings()) const {
    any_pipeline longer = *this;
    longer.add(detail::erase_pass<Pass>(std::move(settings)));
    longer.sort();
    return longer;
  }

  /// A copy with all passes of `other` added.
  [[nodiscard]] any_pipeline with(const any_pipeline& other) const {
    any_pipeline longer = *this;
    for (const detail::erased_pass& erased : other.listed_) longer.add(erased);
    for (const any_target& known : other.targets_) longer.targets_.push_back(known);
    longer.sort();
    return longer;
  }

  /// A copy that knows a declared target by its name, and lists its lowerings.
  [[nodiscard]] any_pipeline with(const any_target& known) const {
    any_pipeline longer = *this;
    longer.add(known);
    longer.sort();
    return longer;
  }

  /// In the order in which they run.
  [[nodiscard]] std::vector<pass_info> passes() const {
    std::vector<pass_info> infos(order_.size());
    for (std::size_t step = 0; step < infos.size(); ++step) infos[step] = listed_[order_[step]].info;
    return infos;
  }

  /// The target that the pipeline knows by that name, if `wanted` is no more than one.
  [[nodiscard]] any_target resolve(const any_target& wanted) const {
    const any_target* found = &wanted;
    for (const any_target& known : targets_) {
      if (!wanted.is_declared() && known.name() == wanted.name()) found = &known;
    }
    return *found;
  }

  /// After an error the graph is valid, and holds the rewrites that came before it.
  template <std::same_as<graph> Graph>
  report run(Graph& whole, run_options options = {}) const {
    using driver = detail::driver<Graph>;
    static_assert(detail::complete<driver>, "to run a pipeline, include regraft/rewrite/pipeline.hpp");
    options.target = resolve(options.target);
    const any_pipeline longer = options.target.is_declared() ? with(options.target) : any_pipeline();
    const any_pipeline& all = options.target.is_declared() ? longer : *this;
    return driver(whole, all.listed_, all.order_, std::move(options)).run();
  }

 private:
  template <class...>
  friend class pipeline;

  /// A lowering that the pipeline has as a pass of its own stays one for other targets.
  void add(const any_target& known) {
    if (!known.is_declared()) fail("the target '", known.name(), "' is only a name");
    targets_.push_back(known);
    for (const detail::erased_pass& lowering : detail::record_of(known).lowerings) {
      const detail::erased_pass* listed = find(lowering.info.id);
      if (listed == nullptr || listed->belongs_to_target) add(lowering);
    }
  }

  void add(detail::erased_pass erased) {
    detail::erased_pass* const listed = find(erased.info.id);
    (listed != nullptr ? *listed : listed_.emplace_back()) = std::move(erased);
  }

  detail::erased_pass* find(std::uint64_t id) {
    for (detail::erased_pass& listed : listed_) {
      if (listed.info.id == id) return &listed;
    }
    return nullptr;
  }

  void sort() {
    std::vector<detail::linked_info> infos(listed_.size());
    for (std::size_t index = 0; index < infos.size(); ++index) infos[index] = listed_[index].info;
    const detail::pass_sorter sorter(infos);
    order_ = sorter.indices();
    if (!sorter.is_cyclic()) return;
    std::string names;
    for (const std::size_t index : order_) names += message(names.empty() ? "" : ", ", infos[index].name);
    fail("the run_after, run_before and stage of these passes form a cycle: [", names, "]");
  }

  std::vector<detail::erased_pass> listed_;
  std::vector<std::size_t> order_;
  std::vector<any_target> targets_;
};

}  // namespace regraft
