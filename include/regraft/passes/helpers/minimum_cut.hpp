// Makes many choices of yes or no at the least total cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

namespace regraft::helpers {

/// Costs are not negative, and their sum must stay below `never`.
class minimum_cut {
 public:
  using choice = std::size_t;
  /// Choices that are made already.
  static constexpr choice yes = 0;
  static constexpr choice no = 1;
  static constexpr std::int64_t never = std::int64_t{1} << 61;

  choice add_choice() { return count_++; }

  /// Charges `cost` if `first` is yes and `second` is no.
  void charge(choice first, choice second, std::int64_t cost) {
    if (first != no && second != yes && first != second && cost > 0) links_.push_back({first, second, cost});
  }

  /// Charges `cost` once if `first` is yes and any of `others` is no.
  void charge_any_no(choice first, std::span<const choice> others, std::int64_t cost) {
    if (others.empty()) return;
    const choice all_yes = others.size() == 1 ? others.front() : add_choice();
    charge(first, all_yes, cost);
    for (const choice other : others) charge(all_yes, other, cost);
  }

  /// Charges `cost` once if any of `others` is yes and `last` is no.
  void charge_any_yes(std::span<const choice> others, choice last, std::int64_t cost) {
    if (others.empty()) return;
    const choice any_yes = others.size() == 1 ? others.front() : add_choice();
    charge(any_yes, last, cost);
    for (const choice other : others) charge(other, any_yes, cost);
  }

  /// For each choice, whether it is yes. Of the cheapest answers it gives the one with the fewest.
  [[nodiscard]] std::vector<bool> solve() const {
    using network = boost::compressed_sparse_row_graph<>;
    // Edges are sorted by their source here, so that each one's place is known when its reverse is made.
    std::vector<std::size_t> next(count_ + 1);
    for (const link& each : links_) ++next[each.from + 1], ++next[each.to + 1];
    for (choice vertex = 0; vertex < count_; ++vertex) next[vertex + 1] += next[vertex];
    std::vector<std::pair<choice, choice>> ends(next.back());
    std::vector<std::int64_t> capacity(ends.size());
    std::vector<network::edge_descriptor> reverse(ends.size());
    for (const link& each : links_) {
      const std::size_t forth = next[each.from]++;
      const std::size_t back = next[each.to]++;
      ends[forth] = {each.from, each.to};
      ends[back] = {each.to, each.from};
      capacity[forth] = each.cost;
      reverse[forth] = {each.to, back};
      reverse[back] = {each.from, forth};
    }
    network flows(boost::edges_are_sorted, ends.begin(), ends.end(), count_);
    std::vector<std::int64_t> left(ends.size());
    const auto by_edge = [&](auto& values) {
      return boost::make_iterator_property_map(values.begin(), get(boost::edge_index, flows));
    };
    boost::boykov_kolmogorov_max_flow(flows, by_edge(capacity), by_edge(left), by_edge(reverse),
                                      get(boost::vertex_index, flows), yes, no);

    std::vector<bool> answers(count_);
    answers[yes] = true;
    for (std::vector<choice> reached{yes}; !reached.empty();) {
      const choice vertex = reached.back();
      reached.pop_back();
      for (std::size_t edge = vertex == 0 ? 0 : next[vertex - 1]; edge < next[vertex]; ++edge) {
        if (left[edge] == 0 || answers[ends[edge].second]) continue;
        answers[ends[edge].second] = true;
        reached.push_back(ends[edge].second);
      }
    }
    return answers;
  }

 private:
  struct link {
    choice from;
    choice to;
    std::int64_t cost;
  };

  std::size_t count_ = 2;
  std::vector<link> links_;
};

}  // namespace regraft::helpers
