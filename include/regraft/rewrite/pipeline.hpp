// Passes composed and ordered: `pipeline` at compile time, `any_pipeline` with their types erased.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/rewrite/detail/driver.hpp"
#include "regraft/rewrite/target.hpp"

namespace regraft {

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
    longer.targets_.insert(longer.targets_.end(), other.targets_.begin(), other.targets_.end());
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
    const auto known =
        std::ranges::find(targets_.rbegin(), targets_.rend(), wanted.name(), &any_target::name);
    return wanted.is_declared() || known == targets_.rend() ? wanted : *known;
  }

  /// After an error the graph is valid, and holds the rewrites that came before it.
  template <std::same_as<graph> Graph>
  report run(Graph& whole, const run_options& options = {}) const {
    return run_on(whole, whole.main(), options);
  }

 private:
  template <class...>
  friend class pipeline;

  report run_on(const graph& whole, body main, run_options options) const {
    options.target = resolve(options.target);
    any_pipeline longer;
    const any_pipeline& all = options.target.is_declared() ? longer = with(options.target) : *this;
    std::vector<detail::pass_slot> slots;
    slots.reserve(all.order_.size());
    for (const std::size_t index : all.order_) slots.push_back({&all.listed_[index]});
    return detail::driver(whole, main, std::move(slots), std::move(options)).run();
  }

  /// A lowering that the pipeline has as a pass of its own stays one for other targets.
  void add(const any_target& known) {
    if (!known.is_declared()) fail("the target '", known.name(), "' is only a name");
    targets_.push_back(known);
    for (const detail::erased_pass& lowering : detail::record_of(known).lowerings) {
      const auto listed = std::ranges::find(listed_, lowering.info.id,
                                            [](const detail::erased_pass& other) { return other.info.id; });
      if (listed == listed_.end() || listed->belongs_to_target) add(lowering);
    }
  }

  template <class Entry>
  void add_entry() {
    if constexpr (detail::target_entry<Entry>) {
      add(target_of<Entry>());
    } else {
      add(detail::erase_pass<Entry>(detail::entry_traits<Entry>::settings()));
    }
  }

  void add(detail::erased_pass erased) {
    for (detail::erased_pass& other : listed_) {
      if (other.info.id != erased.info.id) continue;
      other = std::move(erased);
      return;
    }
    listed_.push_back(std::move(erased));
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

namespace detail {

template <std::size_t Size>
struct compiled_order {
  std::array<std::size_t, Size> indices{};
  std::size_t cycle_length = 0;
};

template <std::size_t Size>
constexpr compiled_order<Size> compile_order(const std::array<linked_info, Size>& infos) {
  const pass_sorter sorter(infos);
  compiled_order<Size> order{.cycle_length = sorter.is_cyclic() ? sorter.indices().size() : 0};
  std::ranges::copy(sorter.indices(), order.indices.begin());
  return order;
}

template <class... Passes>
struct ordering_cycle {
  static_assert(sizeof...(Passes) == 0,
                "the run_after, run_before and stage of these passes form a cycle: drop one constraint");
  static constexpr bool is_empty = true;
};

template <class Entries, auto Order, std::size_t... Steps>
constexpr bool has_no_cycle(std::index_sequence<Steps...> /*steps*/) {
  return ordering_cycle<mp::mp_at_c<Entries, Order.indices[Steps]>...>::is_empty;
}

template <class Entry>
using tag_of = typename entry_traits<Entry>::tag;

template <class Entries, class Entry>
struct with_entry {
  static constexpr std::size_t place = mp::mp_find<mp::mp_transform<tag_of, Entries>, tag_of<Entry>>::value;
  using type = mp::mp_replace_at_c<
      mp::mp_if_c<(place < mp::mp_size<Entries>::value), Entries, mp::mp_push_back<Entries, Entry>>, place,
      Entry>;
};

template <class Entries, class Entry>
using with_entry_t = typename with_entry<Entries, Entry>::type;

template <class Entries, class... Passes>
struct with_entry<Entries, pipeline<Passes...>> {
  using type = mp::mp_fold<list<Passes...>, Entries, with_entry_t>;
};

template <class Entry>
using is_target = std::bool_constant<target_entry<Entry>>;

template <class... Entries>
constexpr std::array<linked_info, sizeof...(Entries)> read_infos(list<Entries...> /*entries*/) {
  return {read_info<Entries>()...};
}

template <class... Tags>
struct has_tag_among {
  template <class Entry>
  using fn = mp::mp_contains<list<Tags...>, tag_of<Entry>>;
};

}  // namespace detail

/// Each of `Passes` is a tag, a plain struct, or `configured<...>`. They run by phase, and within a phase in
/// the order given, except where `run_after` or `run_before` asks otherwise. The tag of a target makes that
/// one known by its name.
template <class... Passes>
class pipeline {
  using entries = list<Passes...>;
  static_assert(boost::mp11::mp_is_set<list<detail::tag_of<Passes>...>>::value,
                "a pipeline may list each pass once");

  using pass_entries = boost::mp11::mp_remove_if<entries, detail::is_target>;
  static constexpr auto listed = detail::read_infos(pass_entries{});
  static constexpr auto order = detail::compile_order(listed);
  static_assert(detail::has_no_cycle<pass_entries, order>(std::make_index_sequence<order.cycle_length>{}));

 public:
  /// With more passes, or all those of other pipelines. One whose tag is already here takes that one's place,
  /// which is how to reconfigure it.
  template <class... More>
  using with =
      boost::mp11::mp_rename<boost::mp11::mp_fold<list<More...>, entries, detail::with_entry_t>, pipeline>;

  template <class... Tags>
  using without =
      boost::mp11::mp_rename<boost::mp11::mp_remove_if_q<entries, detail::has_tag_among<Tags...>>, pipeline>;

  /// In the order in which they run, without the lowerings of targets.
  static constexpr std::array<pass_info, listed.size()> passes() {
    std::array<pass_info, listed.size()> sorted{};
    std::ranges::transform(order.indices, sorted.begin(), [](std::size_t index) { return listed[index]; });
    return sorted;
  }

  operator any_pipeline() const {
    any_pipeline erased;
    (erased.add_entry<Passes>(), ...);
    if constexpr (listed.size() == sizeof...(Passes)) {
      erased.order_.assign(order.indices.begin(), order.indices.end());
    } else {
      erased.sort();
    }
    return erased;
  }

  report run(std::same_as<graph> auto& whole, const run_options& options = {}) const {
    return any_pipeline(*this).run(whole, options);
  }
};

}  // namespace regraft
