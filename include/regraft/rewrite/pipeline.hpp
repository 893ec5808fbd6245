// Passes composed and ordered at compile time, and all that it takes to run them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/rewrite/any_pipeline.hpp"
#include "regraft/rewrite/detail/driver.hpp"
#include "regraft/rewrite/target.hpp"

namespace regraft {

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
    (add_entry<Passes>(erased), ...);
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

 private:
  template <class Entry>
  static void add_entry(any_pipeline& erased) {
    if constexpr (detail::target_entry<Entry>) {
      erased.add(target_of<Entry>());
    } else {
      erased.add(detail::erase_pass<Entry>(detail::entry_traits<Entry>::settings()));
    }
  }
};

}  // namespace regraft
