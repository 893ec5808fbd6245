// Precompiled for every test.
#pragma once

#include <charconv>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory_resource>
#include <numeric>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include <boost/container/small_vector.hpp>
#include <boost/graph/adjacency_list.hpp>

#include "regraft/testing/detail/catch2.hpp"
