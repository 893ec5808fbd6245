// A list of types, for op tags, captures and passes.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/list.hpp>

namespace regraft {

template <class... Types>
using list = boost::mp11::mp_list<Types...>;

}  // namespace regraft
