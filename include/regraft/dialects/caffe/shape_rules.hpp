// The shape rules of Caffe's layers, which reject what Caffe itself rejects.
#pragma once

#include "regraft/dialects/caffe/detail/shapes/arithmetic.hpp"
#include "regraft/dialects/caffe/detail/shapes/movement.hpp"
#include "regraft/dialects/caffe/detail/shapes/windows.hpp"

namespace regraft {

inline void add_caffe_shape_rules(dialect& ops) {
  detail::caffe_shapes::add_arithmetic_rules(ops);
  detail::caffe_shapes::add_movement_rules(ops);
  detail::caffe_shapes::add_window_rules(ops);
}

}  // namespace regraft
