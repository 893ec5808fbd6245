// How a target is declared: what its runtime takes, and its own ways to get there.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "regraft/rewrite/detail/target_rules.hpp"

namespace regraft {

/// For `target::legal`: a node is legal if one of them matches at it.
template <class... Patterns>
constexpr std::tuple<Patterns...> patterns(Patterns... listed) {
  static_assert((pattern_type<Patterns> && ...), "patterns(...) takes patterns, such as op<onnx_ops::add>");
  return {listed...};
}

/// Builds a target at run time. The members are those of `target`, in pass.hpp.
class target_builder {
 public:
  explicit target_builder(std::string name) : name_(std::move(name)) {}

  /// Starts as a copy of `base`. One that is only a name takes every op, and every function that it can.
  static target_builder from(const any_target& base) {
    target_builder copy(base.name());
    if (base.is_declared()) {
      copy.rules_ = detail::record_of(base);
    } else {
      copy.allow(!any_call).take_functions();
    }
    return copy;
  }

  template <pattern_type Pattern>
  target_builder& allow(const Pattern& legal) {
    detail::legal_form form{
        std::make_shared<const Pattern>(legal),
        [](const void* /*held*/, const detail::op_kind& kind) { return Pattern::admits(kind); }, nullptr};
    if constexpr (!Pattern::is_settled_by_op) {
      form.matches = [](const void* held, node subject, near_miss* closest) {
        return match_at(subject, *static_cast<const Pattern*>(held), closest).has_value();
      };
    }
    rules_.legal.push_back(std::move(form));
    return *this;
  }

  /// Every node of the op, whose name is copied.
  target_builder& allow(const op_id& op) {
    using name = std::pair<std::string, std::string>;
    const auto admits = [](const void* held, const detail::op_kind& kind) {
      const name& wanted = *static_cast<const name*>(held);
      return kind.domain == wanted.first && kind.name == wanted.second;
    };
    rules_.legal.push_back({std::make_shared<const name>(op.domain, op.name), admits, nullptr});
    return *this;
  }

  /// Whatever else allows them. A name is as in `Conv` or `com.microsoft.Gelu`.
  target_builder& forbid(std::span<const std::string> ops) {
    rules_.forbidden.insert(ops.begin(), ops.end());
    return *this;
  }

  /// Forbids all ops but these, and so the calls of functions too.
  target_builder& forbid_all_but(std::span<const std::string> ops) {
    std::set<std::string> kept(ops.begin(), ops.end());
    std::erase_if(kept, [&](const std::string& name) { return rules_.only && !rules_.only->contains(name); });
    rules_.only = std::move(kept);
    return *this;
  }

  target_builder& use_opset(int version) {
    rules_.opset = version;
    return *this;
  }

  target_builder& limit_rank(std::size_t most) {
    rules_.max_rank = std::min(most, rules_.max_rank.value_or(most));
    return *this;
  }

  target_builder& limit_elements(std::vector<element_type> taken) {
    rules_.elements = std::move(taken);
    return *this;
  }

  /// Its lowerings put the nodes that match between Transposes to and from channels-last.
  template <pattern_type Pattern>
  target_builder& compute_channels_last(const Pattern& nodes) {
    rules_.channels_last = [earlier = rules_.channels_last, nodes](node subject) {
      return match_at(subject, nodes).has_value() || (earlier && earlier(subject));
    };
    return *this;
  }

  target_builder& take_functions(bool takes = true) {
    rules_.takes_functions = takes;
    return *this;
  }

  /// Each of `Passes` is a tag, a plain struct, or `configured<...>`.
  template <class... Passes>
  target_builder& lower_with() {
    (add(detail::erase_pass<Passes>(detail::entry_traits<Passes>::settings())), ...);
    return *this;
  }

  operator any_target() const {
    any_target built(name_);
    built.rules_ = std::make_shared<const detail::target_rules>(rules_);
    built.max_rank_ = rules_.max_rank;
    built.channels_last_ = rules_.channels_last;
    built.takes_functions_ = rules_.takes_functions;
    return built;
  }

 private:
  void add(detail::erased_pass lowering) {
    lowering.belongs_to_target = true;
    if (lowering.run == nullptr) lowering.info.stage = phase::back;
    rules_.lowerings.push_back(std::move(lowering));
  }

  std::string name_;
  detail::target_rules rules_;
};

namespace detail {

template <class Declared>
concept misspells_target_member =
    requires { typename Declared::lowering; } || requires { typename Declared::passes; } ||
    requires { typename Declared::rules; } || requires { typename Declared::lowers; } ||
    requires { Declared::lowerings; } || requires { Declared::rank; } || requires { Declared::max_ranks; } ||
    requires { Declared::maxrank; } || requires { Declared::max_dims; } ||
    requires { Declared::maximum_rank; } || requires { Declared::element_types; } ||
    requires { Declared::types; } || requires { Declared::element; } || requires { Declared::functions; } ||
    requires { Declared::takes_function; } || requires { Declared::opset_version; } ||
    requires { Declared::max_opset; } || requires { Declared::channel_last; } || requires { Declared::nhwc; };

template <class T>
inline constexpr bool is_pattern_list = false;
template <class... Patterns>
inline constexpr bool is_pattern_list<const std::tuple<Patterns...>> = true;

template <class Declared>
concept lists_legal_patterns = is_pattern_list<decltype(Declared::legal)>;

template <class... Passes>
void add_lowerings(target_builder& made, list<Passes...> /*passes*/) {
  made.lower_with<Passes...>();
}

template <class Other>
void add_lowerings(target_builder& /*made*/, const Other& /*passes*/) {
  static_assert(never<Other>, "a target's lowerings must be a list, as in `using lowerings = list<a, b>;`");
}

template <class Declared>
void add_members(target_builder& made) {
  static_assert(lists_legal_patterns<Declared>,
                "a target needs `static constexpr auto legal = patterns(op<...>, ...);`");
  static_assert(!misspells_target_member<Declared>,
                "a member of this target is misspelled: it may have name, legal, opset, max_rank, elements, "
                "channels_last, takes_functions and `using lowerings`");
  if constexpr (lists_legal_patterns<Declared>) {
    std::apply(
        [&](const auto&... legal) {
          if constexpr ((pattern_type<std::remove_cvref_t<decltype(legal)>> && ...)) (made.allow(legal), ...);
        },
        Declared::legal);
  }
  if constexpr (requires { Declared::opset; }) made.use_opset(Declared::opset);
  if constexpr (requires { Declared::max_rank; }) made.limit_rank(Declared::max_rank);
  if constexpr (requires { Declared::elements; })
    made.limit_elements({std::begin(Declared::elements), std::end(Declared::elements)});
  if constexpr (requires { Declared::channels_last; })
    std::apply([&](const auto&... nodes) { (made.compute_channels_last(nodes), ...); },
               Declared::channels_last);
  if constexpr (requires { Declared::takes_functions; }) made.take_functions(Declared::takes_functions);
  if constexpr (requires { typename Declared::lowerings; })
    add_lowerings(made, typename Declared::lowerings{});
}

}  // namespace detail

/// The target that `target<Tag>` declares, as `run_options::target` takes it.
template <class Tag>
any_target target_of() {
  static_assert(detail::complete<target<Tag>>,
                "this tag has no target: specialize regraft::target<tag>, or include the header that does");
  std::string_view name = detail::unqualified_name<Tag>();
  if constexpr (requires { target<Tag>::name; }) name = target<Tag>::name;
  target_builder made{std::string(name)};
  if constexpr (detail::complete<target<Tag>>) detail::add_members<target<Tag>>(made);
  return made;
}

}  // namespace regraft
