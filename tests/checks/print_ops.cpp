// Prints docs/ops.md from the stock dialect.
#include <cctype>
#include <iostream>
#include <set>

#include "regraft/core/detail/signature_text.hpp"
#include "regraft/core/dialect.hpp"

#include "support/dialects.hpp"

namespace {

std::string key_for(std::string_view attribute) {
  if (attribute == "split") return "sizes";
  std::string key;
  for (const char letter : attribute) {
    if (std::isupper(letter) != 0 && !key.empty()) key += '_';
    key += static_cast<char>(std::tolower(letter));
  }
  return key;
}

/// Of all versions of the op. Bodies and sparse tensors have none.
std::string keys_of(const regraft::op_description& op) {
  std::set<std::string> keys;
  for (const auto& version : regraft::detail::signature_parser(op.signatures).versions()) {
    for (const auto& setting : version.attributes) {
      if (setting.kind != "graph" && setting.kind != "opaque") keys.insert(key_for(setting.name));
    }
  }
  std::string text;
  for (const std::string& key : keys) text += (text.empty() ? "" : ", ") + key;
  return text;
}

}  // namespace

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
                    op.evaluate != nullptr ? "yes" : "", " | ", op.traits, " | ", keys_of(op), " |\n");
  }
  std::cout << message(
      "# ONNX ops\n\nMade by `tests/checks/print_ops.cpp`. Of ", ops, " ops, ", inferred,
      " have a shape rule and ", evaluated,
      " an evaluator.\n[Shapes and values](shapes.md) says what rules and evaluators do.\n\n"
      "An op's tag is its name in snake case, in `regraft::onnx_ops`. `matmul` and `qlinear` "
      "are one word each, and a\nkeyword of C++ takes an underscore, as in `if_`. "
      "Its attribute keys are members of the tag, and cover all opsets.\nSplit's `sizes` is the attribute "
      "`split`.\n\n"
      "| Op | Since opset | Shapes | Values | Traits | Attribute keys |\n|---|--:|---|---|---|---|\n",
      rows);
}
