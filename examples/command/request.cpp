#include "request.hpp"

#include <charconv>
#include <string_view>

#include <CLI/CLI.hpp>

namespace command {
namespace {

std::int64_t parse_size(std::string_view text) {
  std::int64_t size = -1;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (status != std::errc() || end != text.data() + text.size() || size < 0)
    regraft::fail("'", text, "' is not a whole number from 0 up");
  return size;
}

/// Splits at the last `separator`, since a tensor's name may hold it too.
std::pair<std::string, std::string> split_setting(const std::string& text, char separator,
                                                  std::string_view form) {
  const std::size_t place = text.rfind(separator);
  if (place == std::string::npos) regraft::fail("expected ", form);
  return {text.substr(0, place), text.substr(place + 1)};
}

std::pair<std::string, regraft::ints> parse_shape(const std::string& text) {
  const regraft::error_context where([&] { return "--input-shape " + text; });
  const auto [name, listed] = split_setting(text, ':', "NAME:SIZE,SIZE,...");
  regraft::ints extents;
  if (listed.empty()) return {name, extents};
  for (const std::string& size : CLI::detail::split(listed, ','))
    extents.push_back(parse_size(CLI::detail::trim_copy(size)));
  return {name, extents};
}

std::pair<std::string, std::int64_t> parse_dim(const std::string& text) {
  const regraft::error_context where([&] { return "--dim " + text; });
  const auto [name, size] = split_setting(text, '=', "NAME=SIZE");
  return {name, parse_size(size)};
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
  std::vector<std::string> shapes;
  std::vector<std::string> sizes;
  bool inline_functions = false;

  CLI::App app("Simplifies and converts a neural-network model. Extensions choose the formats.", "regraft");
  const auto add_list = [&](const std::string& flag, std::vector<std::string>& items,
                            const std::string& help) {
    return app.add_option(flag, items, help)->allow_extra_args(false)->delimiter(',')->type_name("NAME,...");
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
  app.add_option("--input-shape", shapes, "Pin the shape of an input; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME:1,3,224,224");
  add_list("--dim", sizes, "Pin named sizes")->type_name("NAME=SIZE,...");
  add_list("--inputs", asked.cut_inputs, "Start the model at these tensors");
  add_list("--outputs", asked.cut_outputs, "End the model at these tensors");

  app.option_defaults()->group("Tools for the authors of passes");
  add_list("--explain", asked.explain, "Say why these passes did not fire");
  app.add_flag("--verify", asked.verify, "Check each rewrite on seeded inputs, and stop at a wrong one");
  app.add_option("--stop-after", stop_after, "Make only the first N rewrites")->type_name("N");
  app.add_option("--report", report, "Write each pass's rewrites and time, and each node's sources, as JSON")
      ->type_name("FILE");
  app.add_option("--trace", trace, "Draw each rewrite for Graphviz, in this folder")->type_name("DIR");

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
  if (inline_functions) asked.run.enable.emplace_back("inline_functions");
  for (const std::string& text : shapes) asked.input_shapes.push_back(parse_shape(text));
  for (const std::string& text : sizes) asked.sizes.push_back(parse_dim(text));
  return asked;
}

}  // namespace command
