#include "support/onnx_text.hpp"

#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"

#include "support/dialects.hpp"

namespace regraft::test {
namespace {

std::string operations_in(body scope) {
  std::string text;
  for (const node member : scope.nodes()) {
    if (!is_operation(member)) continue;
    text += message(text.empty() ? "" : " ", member.op().name);
    for (const body nested : member.bodies()) text += message("{", operations_in(nested), "}");
  }
  return text;
}

}  // namespace

graph parse(std::string_view text, int opset) {
  const bool has_header = detail::text_scanner(text).peek() == '<';
  const std::string header = message("<ir_version: 10, opset_import: [\"\": ", opset, "]> ");
  return parse_onnx_text(message(has_header ? "" : header, text), stock_dialect());
}

graph parse(std::string_view text, const dialect& ops) { return parse_onnx_text(text, ops); }

std::string print(const graph& whole) { return to_onnx_text(whole, {.value_info = false, .header = false}); }

std::string operations(const graph& whole) { return operations_in(whole.main()); }

}  // namespace regraft::test
