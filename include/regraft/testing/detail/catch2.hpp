// The one place that names what differs between Catch2's versions 2 and 3.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace regraft::detail {

template <class Subject>
#if __has_include(<catch2/catch_all.hpp>)
using catch_matcher = Catch::Matchers::MatcherBase<Subject>;
#else
using catch_matcher = Catch::MatcherBase<Subject>;
#endif

}  // namespace regraft::detail
