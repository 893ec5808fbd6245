// Small graphs in ONNX's textual syntax, without the cost of including the reader and the writer.
#pragma once

#include <string>
#include <string_view>

#include "regraft/core/graph.hpp"

namespace regraft::test {

/// With `stock_dialect()`. A text without a `<...>` header gets IR version 10 and `opset`.
graph parse(std::string_view text, int opset = 17);
/// The text must have a header.
graph parse(std::string_view text, const dialect& ops);

/// Without the header and value_info.
std::string print(const graph& whole);

/// The main body's operations in order, with nested bodies in braces: `Relu Add If{Neg}{Identity}`.
std::string operations(const graph& whole);

/// The node that gives the first output.
inline node last_op(const graph& whole) { return whole.main().results().front().operand(0).producer(); }

}  // namespace regraft::test
