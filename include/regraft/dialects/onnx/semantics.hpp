// What a node's attributes and inputs mean, whichever way its opset spells them. Each function takes a
// `node`, an `inference` or an `evaluation`, and gives nothing where the answer is unknown, the node is
// malformed, or runtimes disagree.
#pragma once

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/dialects/onnx/semantics/einsum.hpp"
#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/dialects/onnx/semantics/reshape.hpp"
#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/dialects/onnx/semantics/window.hpp"
