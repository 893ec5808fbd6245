// Formulas on values, which make ONNX's ops in the form of the model's opset:
//
//     const term x = rw[m["x"_c]];
//     return rw.replace(m.root(), x * clip(x / 6 + 0.5, 0, 1));
//
// Beside one term, an operand may be an `out_port`, a `tensor`, `ints` or a plain number. `==` and `!` keep
// their meaning for handles, so see `equal` and `logical_not`.
#pragma once

#include "regraft/passes/formulas/arithmetic.hpp"
#include "regraft/passes/formulas/movement.hpp"
#include "regraft/passes/formulas/sizes.hpp"
