// The whole of a converter's `main`, with all the flags of the regraft command. It needs CLI11, fmt and
// nlohmann's JSON, which the CMake target regraft::command brings.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <variant>

#include <fmt/core.h>

#include "regraft/command/converter.hpp"
#include "regraft/command/detail/arguments.hpp"
#include "regraft/command/detail/asked_passes.hpp"
#include "regraft/command/detail/edges.hpp"
#include "regraft/command/detail/interface.hpp"
#include "regraft/command/detail/narrowing.hpp"
#include "regraft/command/detail/summary.hpp"
#include "regraft/command/detail/tools.hpp"

namespace regraft::command {
namespace detail {

inline report transform(graph& model, const any_pipeline& passes, request& asked) {
  const error_context where([&] { return asked.input.string(); });
  change_interface(model, asked);
  edge_flags(model, asked).apply();
  report done = with_asked_passes(passes, asked, model).run(model, asked.run);
  const auto has_inlined = [](const report::entry& step) {
    return step.pass == "inline_functions" && step.rewrites > 0;
  };
  if (asked.run.target.is_declared() || std::ranges::any_of(done.passes, has_inlined))
    erase_uncalled_functions(model);
  return done;
}

inline any_pipeline with_targets(const converter& tool) {
  any_pipeline all = tool.passes;
  for (const writer& format : tool.writers) {
    if (format.target && format.target->is_declared()) all = all.with(*format.target);
  }
  return all;
}

/// Returns the model.
inline graph convert(request asked, const converter& tool) {
  // This keeps a mistyped command from putting the report in the place of a model.
  if (!asked.report.empty() && extension_of(asked.report) != ".json")
    fail(asked.report.string(), ": the extension of a report must be .json");
  const writer* sink = asked.output.empty() ? nullptr : &format_of(asked.output, tool.writers);
  const reader& source = reader_for(asked, tool);
  refuse_idle_flags(asked, tool, source, sink);
  const bool has_target = sink != nullptr && sink->target;
  if (asked.partition && has_target && !sink->takes_partitions)
    fail("--partition: a file that ends in ", extension_of(asked.output), " cannot hold one");
  if (!tool.writers.empty())
    asked.run.target = (has_target ? *sink : tool.writers.front()).target.value_or(asked.run.target);
  for (const any_target& known : source.targets) {
    if (!asked.run.target.is_declared() && known.name() == asked.run.target.name()) asked.run.target = known;
  }

  tools watching(asked);
  asked.run.observers = watching.observers();
  graph model = source.read(asked, *tool.ops);
  const op_counts before = count_ops(model);
  asked.run.target = narrowed(tool.passes.resolve(asked.run.target), asked, model);
  const report done = transform(model, tool.passes, asked);
  const std::vector<region> regions = asked.partition ? partition(model, done) : std::vector<region>();
  // These come first, since they may say why a model cannot be written.
  watching.print_findings(done);
  watching.write_report(model, done, regions);
  if (has_target && !asked.partition) {
    const error_context where([&] { return asked.input.string(); });
    require_legal(done);
  }
  if (sink != nullptr) sink->write(model, asked);
  print_summary(before, model, done);
  print_regions(regions);
  return model;
}

}  // namespace detail

/// Does what the arguments ask, and returns the exit status: 0, or 1 after one line on standard error. Call
/// it once, since the model is left for the system to free, which is quicker than visiting every node.
inline int run(int argc, char** argv, const converter& tool) {
  try {
    const auto parsed = detail::parse_request(argc, argv, tool);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& asked = std::get<request>(parsed);
    if (asked.list_passes) {
      detail::print_passes(detail::with_targets(tool));
    } else {
      [[maybe_unused]] static const graph* volatile kept = nullptr;
      kept = new graph(detail::convert(asked, tool));  // NOLINT(cppcoreguidelines-owning-memory)
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}: {}\n", tool.name, printable(failure.what()));
    return EXIT_FAILURE;
  }
}

}  // namespace regraft::command
