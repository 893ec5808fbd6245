// Prints what inference knows of each named tensor in a model's main graph, for inferred_dims.py.
// A line holds the name, the element type's number, the shape and the elements, with tabs between.
#include <iostream>

#include "regraft/io/onnx/read.hpp"

#include "support/dialects.hpp"

namespace {

void print_facts(const regraft::out_port& value) {
  const regraft::facts& known = value.known();
  if (value.name().empty() || value.is_omitted() || known.kind > regraft::value_kind::tensor) return;
  std::cout << regraft::message(value.name(), '\t', static_cast<int>(known.element), '\t', known.shape, '\t',
                                known.elements().value_or(regraft::dims{}), '\n');
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: print_facts MODEL\n";
    return 2;
  }
  try {
    const regraft::graph model = regraft::read_onnx(arguments[1], regraft::test::stock_dialect());
    for (const regraft::node member : model.main().nodes()) {
      if (member.is<regraft::builtin_ops::constant>()) continue;
      for (const regraft::out_port& value : member.outputs()) print_facts(value);
    }
  } catch (const regraft::error& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
