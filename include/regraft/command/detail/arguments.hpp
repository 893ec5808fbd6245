// Reads the command line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <CLI/CLI.hpp>

#include "regraft/command/detail/formats.hpp"
#include "regraft/dialects/onnx/ops.hpp"

namespace regraft::command::detail {

/// An empty value is mostly a variable that a script forgot to set. `--flag=` would take the next argument.
inline void refuse_empty_values(std::span<char*> arguments) {
  std::string_view before;
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1)
      fail(argument.substr(0, argument.size() - 1), ": the value is empty");
    if (argument.empty() && before.starts_with('-')) fail(before, ": the value is empty");
    if (argument.empty()) fail("an argument is empty");
    before = argument;
  }
}

inline std::vector<std::string> passes_in(const std::vector<std::string>& lists) {
  const auto is_bare = [](const std::string& name) { return name == trimmed(name); };
  std::vector<std::string> names;
  for (const std::string& list : lists)
    std::ranges::copy(split_list(list, is_bare), std::back_inserter(names));
  return names;
}

inline std::optional<std::int64_t> number_for(std::string_view flag, const std::optional<std::string>& typed,
                                              std::int64_t least, std::int64_t most) {
  if (!typed) return std::nullopt;
  const error_context where([&] { return flag; });
  const std::int64_t number = parse_size(*typed);
  if (number < least || number > most) fail(number, " is not between ", least, " and ", most);
  return number;
}

inline void add_flags(CLI::App& app, const std::vector<flag>& flags, request& asked) {
  for (const flag& own : flags) {
    if (app.get_option_no_throw(own.name) != nullptr) continue;
    const auto keep = [&asked, name = own.name](const std::string& text) { asked.settings[name] = text; };
    CLI::Option* added = app.add_option_function<std::string>(own.name, keep, own.help)->type_name(own.value);
    if (!own.choices.empty()) added->check(CLI::IsMember(own.choices));
  }
}

/// The request, or the exit status if there is nothing more to do, as after `--help`.
inline std::variant<request, int> parse_request(int argc, char** argv, const converter& tool) {
  request asked;
  std::string input;
  std::string output;
  std::string report;
  std::string trace;
  std::optional<std::string> stop_after;
  std::optional<std::string> opset;
  std::optional<std::string> max_rank;
  bool inline_functions = false;

  CLI::App app(tool.description, tool.name);
  const auto add_list = [&](const std::string& flag, std::vector<std::string>& items,
                            const std::string& help) {
    return app.add_option(flag, items, help)->allow_extra_args(false)->type_name("NAME,...");
  };
  if (!tool.version.empty()) app.set_version_flag("--version", message(tool.name, " ", tool.version));
  app.add_option("INPUT", input, "The model: " + described(tool.readers))->type_name("FILE");
  app.add_option("-o,--output", output, "Where to write: " + described(tool.writers))->type_name("FILE");
  for (const writer& format : tool.writers) add_flags(app, format.flags, asked);
  for (const reader& format : tool.readers) add_flags(app, format.flags, asked);

  app.option_defaults()->group("Passes");
  app.add_flag("--list-passes", asked.list_passes, "List the passes in the order in which they run");
  add_list("--passes", asked.run.only, "Run these passes alone");
  add_list("--enable", asked.run.enable, "Also run these passes, which are off by default");
  add_list("--disable", asked.run.disable, "Skip these passes");
  app.add_flag("--exact", asked.run.exact, "Skip the passes that may change rounding");
  app.add_flag("--inline-functions", inline_functions,
               "Replace calls of the model's own functions by their bodies");

  app.option_defaults()->group("Target");
  app.add_option("--opset", opset, "Convert to this ONNX opset")->type_name("N");
  add_list("--ops", asked.ops, "Allow these ops alone; @FILE reads a list");
  add_list("--without", asked.without, "Allow all ops but these; @FILE reads a list");
  app.add_option("--max-rank", max_rank, "Allow no tensor of more axes")->type_name("N");
  app.add_flag("--partition", asked.partition, "Keep what is not allowed, and group the rest into functions");

  app.option_defaults()->group("Interface");
  app.add_option("--input-shape", asked.input_shapes,
                 "Set the shape of an input; ? or a name leaves a size open. May be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME:1,3,224,224");
  add_list("--dim", asked.sizes, "Pin named sizes, or bound them as in batch=1.. or seq=1..4096")
      ->type_name("NAME=SIZE,...");
  add_list("--inputs", asked.cut_inputs, "Start the model at these tensors");
  add_list("--outputs", asked.cut_outputs, "End the model at these tensors");
  add_list("--channels-last", asked.channels_last, "Make these inputs or outputs NHWC");
  add_list("--channels-first", asked.channels_first, "Make these inputs or outputs NCHW");

  app.option_defaults()->group("Preprocessing, in this order");
  add_list("--reverse-channels", asked.reversed, "Reverse the channels of an input, as from RGB to BGR")
      ->expected(0, 1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("[NAME]");
  add_list("--mean", asked.means, "Subtract these from the channels")->type_name("[NAME:]VALUE,...");
  add_list("--scale", asked.scales, "Divide the channels by these")->type_name("[NAME:]VALUE,...");
  add_list("--channel-axis", asked.channel_axes, "Say where the channels are, if the shape leaves it open")
      ->type_name("[NAME:]AXIS");

  app.option_defaults()->group("Precision");
  CLI::Option* exact = app.get_option("--exact");
  CLI::Option* fp16 = app.add_flag("--fp16", asked.fp16, "Compute in float16, wherever that holds the values")
                          ->excludes(exact);
  add_list("--keep-fp32", asked.keep_fp32, "Keep these ops or nodes in float32 too")->needs(fp16);
  app.add_flag("--fp16-weights", asked.fp16_weights, "Only store the weights in float16")->excludes(exact);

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
  // In `--reverse-channels model.onnx`, the flag has taken the model for its optional name.
  if (input.empty() && !asked.reversed.empty()) input = std::exchange(asked.reversed.back(), "");
  if (input.empty() && !asked.list_passes) fail("name a model to read, or see --help");
  asked.input = input;
  asked.output = output;
  asked.report = report;
  asked.trace = trace;
  asked.run.stop_after = number_for("--stop-after", stop_after, 0, std::numeric_limits<std::int64_t>::max());
  asked.max_rank = number_for("--max-rank", max_rank, 1, std::numeric_limits<int>::max());
  asked.opset = number_for("--opset", opset, oldest_onnx_opset, newest_onnx_opset);
  for (auto* lists : {&asked.run.only, &asked.run.enable, &asked.run.disable, &asked.explain})
    *lists = passes_in(*lists);
  if (inline_functions) asked.run.enable.emplace_back("inline_functions");
  return asked;
}

}  // namespace regraft::command::detail
