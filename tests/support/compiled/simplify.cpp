#include "support/simplify.hpp"

#include <boost/algorithm/string/split.hpp>

#include "regraft/debug/difference.hpp"
#include "regraft/debug/interpreter.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

graph with_weights(std::string_view text, int opset) {
  graph whole = parse(text, opset);
  const tensors drawn = make_inputs(whole, {.seed = 99});
  const std::vector<node> parameters = whole.main().parameters();
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const out_port input = parameters[index].out();
    if (!input.name().starts_with('w') && !input.name().starts_with('v')) continue;
    std::vector<double> values = to_vector<double>(drawn[index]);
    for (double& value : values) value += input.name().starts_with('v') ? 2.5 : 0;
    input.get_connection().set_source(
        whole.main().add_constant(make_tensor(input.element(), drawn[index].extents(), values)));
    parameters[index].erase();
  }
  infer_shapes(whole);
  return whole;
}

void run_and_compare(graph& whole, const run_options& options, bool compare) {
  std::vector<std::pair<tensors, tensors>> trials;
  for (const input_recipe& recipe : {input_recipe{1, {{"N", 3}}, 2}, input_recipe{2, {{"N", 1}}, 1},
                                     input_recipe{3, {{"N", 2}}, 0}, input_recipe{4, {{"N", 0}}, 2}}) {
    const tensors inputs = make_inputs(whole, recipe);
    const tensors outputs = interpreter().run(whole.main(), inputs);
    if (std::ranges::find(outputs, tensor()) == outputs.end()) trials.emplace_back(inputs, outputs);
  }
  REQUIRE((!trials.empty() || !compare));
  run_onnx_pipeline(whole, options);
  for (const auto& [inputs, expected] : trials) {
    const tensors found = interpreter().run(whole.main(), inputs);
    for (std::size_t index = 0; index < found.size(); ++index) {
      const double rounding = bit_width(expected[index].element()) < 32 ? 1e-2 : 1e-5;
      INFO("output " << index << " of\n" << print(whole));
      CHECK(difference(expected[index], found[index], options.exact ? 0 : rounding).value_or("").empty());
    }
  }
}

}  // namespace

std::string simplify(std::string_view passes, std::string_view text, simplify_options options) {
  INFO(text);
  run_options chosen{.exact = options.exact};
  if (!passes.empty())
    boost::algorithm::split(chosen.only, passes, [](char letter) { return letter == ','; });

  const std::size_t node_count = with_weights(text, options.opset).main().size();
  for (std::size_t index = 0; options.compare && index < node_count; ++index) {
    graph shared = with_weights(text, options.opset);
    const node member = shared.main().nodes()[index];
    if (!is_operation(member)) continue;
    shared.main().add_result("also", member.out());
    run_and_compare(shared, chosen, true);
  }
  graph whole = with_weights(text, options.opset);
  run_and_compare(whole, chosen, options.compare);
  return operations(whole);
}

}  // namespace regraft::test
