// For decompositions.py. It prints the names of the rules, and then, for each MODEL with rules whose path it
// reads, writes MODEL.RULE for each rule that applies, and MODEL.target for a target that takes only OPS. A
// line for each holds the model, the rule, and why it wrote nothing if so, with tabs between.
#include "support/decompose.hpp"

#include <iostream>
#include <string>

#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"

#include "support/dialects.hpp"

namespace {

using namespace regraft;

template <class Rewrite>
void convert(const std::string& path, const std::string& name, const Rewrite& rewrite) {
  std::string refusal;
  try {
    graph model = read_onnx(path, test::stock_dialect());
    refusal = rewrite(model);
    if (refusal.empty()) write_onnx(model, message(path, '.', name));
  } catch (const error& failure) {
    refusal = message("error: ", failure.what());
  }
  std::cout << path << '\t' << name << '\t' << refusal << '\n' << std::flush;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: decompose 'OP...' <PATHS\n";
    return 2;
  }
  std::cout << message(test::rule_names()) << '\n';
  for (std::string path; std::getline(std::cin, path);) {
    const std::vector<std::size_t> rules = test::rules_for(read_onnx(path, test::stock_dialect()));
    if (rules.empty()) continue;
    for (const std::size_t rule : rules)
      convert(path, test::rule_names()[rule], [&](graph& model) { return test::apply_rule(model, rule); });
    convert(path, "target", [&](graph& model) {
      const report done = test::legalize(model, arguments[1]);
      return done.leftovers.empty() ? "" : message(done.leftovers.front());
    });
  }
}
