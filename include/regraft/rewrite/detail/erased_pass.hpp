// Reads a pass's members into plain data, with the defaults that pass.hpp lists.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "regraft/rewrite/pass.hpp"

namespace regraft::detail {

template <class T>
constexpr std::string_view qualified_name() {
  std::string_view text = __PRETTY_FUNCTION__;
  text.remove_prefix(text.find("T = ") + 4);
  return text.substr(0, std::min(text.find(';'), text.rfind(']')));
}

template <class T>
constexpr std::string_view unqualified_name() {
  constexpr std::string_view text = qualified_name<T>();
  const std::size_t scope_end = text.rfind("::", text.find('<'));
  return scope_end == std::string_view::npos ? text : text.substr(scope_end + 2);
}

template <class Tag>
inline constexpr std::uint64_t pass_id = op_id{"", qualified_name<Tag>()}.hash();

template <class List>
inline constexpr std::array<std::uint64_t, 0> pass_ids{};
template <class... Tags>
inline constexpr std::array<std::uint64_t, sizeof...(Tags)> pass_ids<list<Tags...>>{pass_id<Tags>...};

template <class T>
concept complete = requires { sizeof(T); };

/// Stands in for a pass that is missing, so that no further errors follow the one that says so.
struct missing_pass {
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};

/// Whether an entry of a pipeline is a target, which `run_options::target` can then name.
template <class Entry>
concept target_entry = complete<target<Entry>>;

/// Splits an entry of a pipeline into its tag, its policy class and its options.
template <class Entry>
struct entry_traits {
  static_assert(complete<pass<Entry>> || complete<Entry> || target_entry<Entry>,
                "this tag has no pass: specialize regraft::pass<tag>, or include the header that does");
  using tag = Entry;
  using policy = std::conditional_t<complete<pass<Entry>>, pass<Entry>,
                                    std::conditional_t<complete<Entry>, Entry, missing_pass>>;
  static policy settings() { return {}; }
};

template <class Tag, auto Settings>
struct entry_traits<configured<Tag, Settings>> : entry_traits<Tag> {
  static_assert(std::convertible_to<decltype(Settings), typename entry_traits<Tag>::policy>,
                "the settings must be a value of the pass's own type, as in pass<tag>{.option = 1}");
  static typename entry_traits<Tag>::policy settings() { return Settings; }
};

template <class Policy>
concept has_pattern = requires { Policy::pattern; };

template <class Policy>
using pattern_of = std::remove_const_t<decltype(Policy::pattern)>;

/// What orders the passes: hashes of their tags' qualified names.
struct linked_info : pass_info {
  std::uint64_t id = 0;
  std::span<const std::uint64_t> run_after{};
  std::span<const std::uint64_t> run_before{};
};

/// No member can be listed, so the likely slips are looked for one by one.
template <class Policy>
concept misspells_order =
    requires { typename Policy::runs_after; } || requires { typename Policy::runs_before; } ||
    requires { typename Policy::after; } || requires { typename Policy::before; } ||
    requires { typename Policy::runafter; } || requires { typename Policy::runbefore; } ||
    requires { typename Policy::run_afer; } || requires { typename Policy::depends_on; } ||
    requires { Policy::run_after; } || requires { Policy::run_before; } || requires { Policy::runs_after; } ||
    requires { Policy::runs_before; };

template <class Policy>
concept misspells_attribute =
    requires {
      { Policy::phase } -> std::convertible_to<regraft::phase>;
    } || requires { Policy::stages; } || requires { Policy::enable; } || requires { Policy::is_enabled; } ||
    requires { Policy::disabled; } || requires { Policy::enter_bodies; } ||
    requires { Policy::enters_body; } || requires { Policy::change_rounding; } ||
    requires { Policy::changes_roundings; } || requires { Policy::cleanup; } ||
    requires { Policy::cleans_up; } || requires { Policy::re_infer; } || requires { Policy::reinfers; } ||
    requires { Policy::rerun; } || requires { Policy::ondemand; } || requires { Policy::conditions; };

template <class Entry>
constexpr linked_info read_info() {
  using tag = typename entry_traits<Entry>::tag;
  using policy = typename entry_traits<Entry>::policy;
  static_assert(!misspells_order<policy>,
                "order a pass with `using run_after = list<...>;` or `using run_before = list<...>;`");
  static_assert(!misspells_attribute<policy>,
                "a member of this pass is misspelled: it may have stage, group, condition, enabled, "
                "enters_bodies, changes_rounding, loses_precision, clean_up, reinfer, reruns and on_demand");
  linked_info info{{.name = unqualified_name<tag>()}, pass_id<tag>};
  if constexpr (requires { policy::stage; }) info.stage = policy::stage;
  if constexpr (requires { policy::group; }) info.group = policy::group;
  if constexpr (requires { policy::enabled; }) info.enabled = policy::enabled;
  if constexpr (requires { policy::enters_bodies; }) info.enters_bodies = policy::enters_bodies;
  if constexpr (requires { policy::changes_rounding; }) info.changes_rounding = policy::changes_rounding;
  if constexpr (requires { policy::loses_precision; }) info.loses_precision = policy::loses_precision;
  if constexpr (requires { policy::clean_up; }) info.clean_up = policy::clean_up;
  if constexpr (requires { policy::reinfer; }) info.reinfer = policy::reinfer;
  if constexpr (requires { policy::reruns; }) info.reruns = policy::reruns;
  if constexpr (requires { policy::on_demand; }) info.on_demand = policy::on_demand;
  if constexpr (requires { typename policy::run_after; })
    info.run_after = pass_ids<typename policy::run_after>;
  if constexpr (requires { typename policy::run_before; })
    info.run_before = pass_ids<typename policy::run_before>;
  return info;
}

/// A pattern with its rewrite, or a row of a table.
struct erased_rule {
  const void* held;
  bool (*admits)(const op_kind&);
  /// For a node that it admits. Returns whether a rewrite stands. `closest`, if given, says where the pattern
  /// failed.
  bool (*rewrite_at)(const void* held, node, rewriter&, near_miss* closest);
};

/// A pass with its type erased. It has `rules` or `run`.
struct erased_pass {
  linked_info info;
  std::shared_ptr<const void> policy;
  bool (*condition)(const void*, const graph&, const run_options&) = nullptr;
  std::vector<erased_rule> rules{};
  void (*run)(const void*, body, rewriter&) = nullptr;
  /// Whether a target brought it, so that it runs only for a target that lists it.
  bool belongs_to_target = false;
};

template <class Policy>
bool rewrite_at(const void* held, node root, rewriter& rw, near_miss* closest) {
  const Policy& policy = *static_cast<const Policy*>(held);
  return matcher::search_admitted(root, Policy::pattern, closest,
                                  [&](const match<pattern_of<Policy>>& found) {
                                    return rw.attempt(root, [&] { return policy.rewrite(found, rw); });
                                  });
}

inline bool rewrite_by_row(const void* held, node root, rewriter& rw, near_miss* /*closest*/) {
  return rw.attempt(root, [&] { return static_cast<const rule_row*>(held)->rewrite(site(root, rw)); });
}

template <class Entry>
erased_pass erase_pass(typename entry_traits<Entry>::policy settings) {
  using policy = typename entry_traits<Entry>::policy;
  constexpr linked_info info = read_info<Entry>();
  erased_pass erased{info, std::make_shared<const policy>(std::move(settings))};
  if constexpr (has_pattern<policy>) {
    constexpr bool rewrites = requires(const policy& self, const match<pattern_of<policy>>& m, rewriter& rw) {
      { self.rewrite(m, rw) } -> std::same_as<outcome>;
    };
    static_assert(rewrites,
                  "a pass with a pattern needs `static outcome rewrite(const auto& m, rewriter& rw)`");
    if constexpr (rewrites) {
      const auto admits = [](const op_kind& kind) { return pattern_of<policy>::admits(kind); };
      erased.rules.push_back({erased.policy.get(), admits, &rewrite_at<policy>});
    }
  } else if constexpr (requires { std::span<const rule_row>(policy::rules); }) {
    for (const rule_row& row : policy::rules) erased.rules.push_back({&row, row.admits, &rewrite_by_row});
  } else if constexpr (requires(const policy& self, body scope, rewriter& rw) { self.run(scope, rw); }) {
    erased.run = [](const void* held, body scope, rewriter& rw) {
      static_cast<const policy*>(held)->run(scope, rw);
    };
  } else {
    static_assert(has_pattern<policy>,
                  "a pass needs `pattern` and `rewrite`, `rules`, or `static void run(body scope, rewriter& "
                  "rw)`; if this is a tag, specialize regraft::pass<tag>");
  }
  if constexpr (requires { &policy::condition; }) {
    erased.condition = [](const void* held, const graph& whole, const run_options& options) -> bool {
      return static_cast<const policy*>(held)->condition(whole, options);
    };
  }
  return erased;
}

}  // namespace regraft::detail
