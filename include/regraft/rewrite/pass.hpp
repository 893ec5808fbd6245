// How a pass is written. This header is all that a pass needs besides its ops' tags.
#pragma once

#include "regraft/match/match.hpp"
#include "regraft/rewrite/pass_info.hpp"
#include "regraft/rewrite/rewriter.hpp"

namespace regraft {

/// Specialize this for a tag type, whose name becomes the pass's; a plain struct with the same members is
/// a pass too. It has either
///
///     static constexpr auto pattern = ...;
///     static outcome rewrite(const auto& m, rewriter& rw);
///
/// or `static void run(body scope, rewriter& rw)`, which is called for each body. Options are data members,
/// and the functions that read them are const members. All else is optional:
///
///     using run_after = list<...>;  using run_before = list<...>;   passes not in the pipeline are ignored
///     static constexpr phase stage = phase::middle;
///     static constexpr std::string_view group = "";    passes of a group take turns until none applies
///     static bool condition(const graph&, const run_options&);      asked just before the pass would run
///     static constexpr bool enabled = true;
///     static constexpr bool enters_bodies = true;      false confines it to the main body
///     static constexpr bool changes_rounding = false;  true makes `run_options::exact` skip it
///     static constexpr bool clean_up = false;          afterwards, erase every dead node
///     static constexpr bool reinfer = false;           afterwards, infer the whole graph afresh
template <class Tag>
struct pass;

/// In a pipeline: the pass of `Tag` with its options set, as in `configured<tag, pass<tag>{.limit = 3}>`.
template <class Tag, auto Settings>
struct configured {};

}  // namespace regraft
