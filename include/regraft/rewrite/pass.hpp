// How a pass is written. This header is all that a pass needs besides its ops' tags.
#pragma once

#include "regraft/match/match.hpp"
#include "regraft/rewrite/pass_info.hpp"
#include "regraft/rewrite/rewriter.hpp"
#include "regraft/rewrite/rule.hpp"

namespace boost {
/// Boost.Graph calls `target(edge, graph)` before it declares one. After `using namespace regraft` it would
/// find our class template instead, unless its own namespace has the name.
void target() = delete;
}  // namespace boost

namespace regraft {

/// Specialize this for a tag type, whose name becomes the pass's; a plain struct with the same members is
/// a pass too. It has either
///
///     static constexpr auto pattern = ...;
///     static outcome rewrite(const auto& m, rewriter& rw);
///
/// or `static constexpr std::array rules{rule<Op>(function), ...}`, or `static void run(body scope, rewriter&
/// rw)`, which is called for each body. Options are data members, and the functions that read them are const
/// members. All else is optional:
///
///     using run_after = list<...>;  using run_before = list<...>;   passes not in the pipeline are ignored
///     static constexpr phase stage = phase::middle;
///     static constexpr std::string_view group = "";    passes of a group take turns until none applies
///     static bool condition(const graph&, const run_options&);      asked just before the pass would run
///     static constexpr bool enabled = true;
///     static constexpr bool enters_bodies = true;      false confines it to the main body
///     static constexpr bool changes_rounding = false;  true makes `run_options::exact` skip it
///     static constexpr bool loses_precision = false;   true has the verifier allow for float16's rounding
///     static constexpr bool clean_up = false;          afterwards, erase every dead node
///     static constexpr bool reinfer = false;           afterwards, infer the whole graph afresh
///     static constexpr bool reruns = false;            its group yields to the target, and runs after it too
///     static constexpr bool on_demand = false;         it runs only where a target does not take a node,
///                                                      or, with `run`, once the graph is lowered to one
template <class Tag>
struct pass;

/// Specialize this for a tag type, to say what a runtime takes; target.hpp has the rest. Only `legal` is
/// required:
///
///     static constexpr auto legal = patterns(...);     a node is legal if one of them matches at it
///     static constexpr std::string_view name = ...;    by default the tag's
///     static constexpr int opset = ...;                of the default domain; by default the model's
///     static constexpr std::size_t max_rank = ...;     of every value that a node reads or gives
///     static constexpr std::array elements{...};       the same for element types
///     static constexpr auto channels_last = patterns(...);   nodes that it lowers between two Transposes
///     static constexpr bool takes_functions = false;   true keeps a call whose function is legal
///     using lowerings = list<...>;                     passes of its own, tried before the stock ones
template <class Tag>
struct target;

/// In a pipeline: the pass of `Tag` with its options set, as in `configured<tag, pass<tag>{.limit = 3}>`.
template <class Tag, auto Settings>
struct configured {};

}  // namespace regraft
