#include "request.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include <CLI/CLI.hpp>

#include "typed_text.hpp"

namespace command {
namespace {

/// An empty value is mostly a variable that a script forgot to set. `--flag=` would take the next argument.
void refuse_empty_values(std::span<char*> arguments) {
  std::string_view before;
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1)
      regraft::fail(argument.substr(0, argument.size() - 1), ": the value is empty");
    if (argument.empty() && before.starts_with('-')) regraft::fail(before, ": the value is empty");
    if (argument.empty()) regraft::fail("an argument is empty");
    before = argument;
  }
}

std::vector<std::string> passes_in(const std::vector<std::string>& lists) {
  const auto is_bare = [](const std::string& name) { return name == trimmed(name); };
  std::vector<std::string> names;
  for (const std::string& list : lists)
    std::ranges::copy(split_list(list, is_bare), std::back_inserter(names));
  return names;
}

}  // namespace

std::variant<request, int> parse_request(int argc, char** argv) {
  request asked;
  std::string input;
  std::string output;
  std::string weights;
  std::string report;
  std::string trace;
  std::optional<std::string> stop_after;
  bool inline_functions = false;

  CLI::App app("Simplifies and converts a neural-network model. Extensions choose the formats.", "regraft");
  const auto add_list = [&](const std::string& flag, std::vector<std::string>& items,
                            const std::string& help) {
    return app.add_option(flag, items, help)->allow_extra_args(false)->type_name("NAME,...");
  };
  app.set_version_flag("--version", "regraft " REGRAFT_VERSION);
  app.add_option("INPUT", input, "The model: .onnx, .onnxtxt, or .prototxt for Caffe")->type_name("FILE");
  app.add_option("-o,--output", output,
                 "Where to write: .onnx, .onnxtxt, .xml for OpenVINO IR, or .dot for Graphviz")
      ->type_name("FILE");
  app.add_option("--ir-version", asked.ir_version, "The version of OpenVINO IR to write; 11 by default")
      ->check(CLI::IsMember({10, 11}));
  app.add_option("--weights", weights, "The .caffemodel of a Caffe net")->type_name("FILE");
  app.add_option("--opset", asked.opset, "The ONNX opset to convert a Caffe net to; 17 by default");

  app.option_defaults()->group("Passes");
  app.add_flag("--list-passes", asked.list_passes, "List the passes in the order in which they run");
  add_list("--passes", asked.run.only, "Run these passes alone");
  add_list("--enable", asked.run.enable, "Also run these passes, which are off by default");
  add_list("--disable", asked.run.disable, "Skip these passes");
  app.add_flag("--exact", asked.run.exact, "Skip the passes that may change rounding");
  app.add_flag("--inline-functions", inline_functions,
               "Replace calls of the model's own functions by their bodies");

  app.option_defaults()->group("Interface");
  app.add_option("--input-shape", asked.input_shapes,
                 "Set the shape of an input; ? or a name leaves a size open. May be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME:1,3,224,224");
  add_list("--dim", asked.sizes, "Pin named sizes, or bound them as in batch=1.. or seq=1..4096")
      ->type_name("NAME=SIZE,...");
  add_list("--inputs", asked.cut_inputs, "Start the model at these tensors");
  add_list("--outputs", asked.cut_outputs, "End the model at these tensors");

  app.option_defaults()->group("Tools for the authors of passes");
  add_list("--explain", asked.explain, "Say why these passes did not fire");
  app.add_flag("--verify", asked.verify, "Check each rewrite on seeded inputs, and stop at a wrong one");
  app.add_option("--stop-after", stop_after, "Make only the first N rewrites")->type_name("N");
  app.add_option("--report", report, "Write each pass's rewrites and time, and each node's sources, as JSON")
      ->type_name("FILE");
  app.add_option("--trace", trace, "Draw each rewrite for Graphviz, in this folder")->type_name("DIR");

  if (argc > 1) refuse_empty_values({argv + 1, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  }
  if (input.empty() && !asked.list_passes) regraft::fail("name a model to read, or see --help");
  asked.input = input;
  asked.output = output;
  asked.weights = weights;
  asked.report = report;
  asked.trace = trace;
  if (stop_after) {
    const regraft::error_context where([] { return "--stop-after"; });
    asked.run.stop_after = parse_size(*stop_after);
  }
  for (auto* lists : {&asked.run.only, &asked.run.enable, &asked.run.disable, &asked.explain})
    *lists = passes_in(*lists);
  if (inline_functions) asked.run.enable.emplace_back("inline_functions");
  return asked;
}

}  // namespace command
