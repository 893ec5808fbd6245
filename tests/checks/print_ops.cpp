// Prints docs/ops.md from the stock dialect.
#include <iostream>

#include "regraft/core/dialect.hpp"

#include "support/dialects.hpp"

int main() {
  using namespace regraft;
  std::string rows;
  std::size_t ops = 0;
  std::size_t inferred = 0;
  std::size_t evaluated = 0;
  for (const op_description& op : test::stock_dialect().ops()) {
    if (!op.id.domain.empty()) continue;
    ++ops;
    inferred += op.infer != nullptr ? 1 : 0;
    evaluated += op.evaluate != nullptr ? 1 : 0;
    rows += message("| ", op.id.name, " | ", op.since, " | ", op.infer != nullptr ? "yes" : "", " | ",
                    op.evaluate != nullptr ? "yes" : "", " | ", op.traits, " |\n");
  }
  std::cout << message(
      "# ONNX ops\n\nMade by `tests/checks/print_ops.cpp`. Of ", ops, " ops, ", inferred,
      " have a shape rule and ", evaluated,
      " an evaluator.\n[Shapes and values](shapes.md) says what rules and evaluators do.\n\n"
      "An op's tag is its name in snake case, in `regraft::onnx_ops`. `matmul` and `qlinear` "
      "are one word each, and a\nkeyword of C++ takes an underscore, as in `if_`. "
      "Split's attribute `split` has the key `sizes`.\n\n"
      "| Op | Since opset | Shapes | Values | Traits |\n|---|--:|---|---|---|\n",
      rows);
}
