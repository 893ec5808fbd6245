// The regraft command: a complete converter, made of the library's public headers alone.

#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fmt/core.h>

#include "formats.hpp"
#include "interface.hpp"
#include "request.hpp"
#include "stock.hpp"
#include "summary.hpp"
#include "tools.hpp"

namespace command {
namespace {

regraft::report transform(regraft::graph& model, const regraft::any_pipeline& passes, const request& asked) {
  const regraft::error_context where([&] { return asked.input.string(); });
  change_interface(model, asked);
  regraft::report done = passes.run(model, asked.run);
  if (done.rewrites("inline_functions") > 0) regraft::erase_uncalled_functions(model);
  return done;
}

[[noreturn]] void convert(request asked) {
  check_report_name(asked);
  asked.run.target = target_of(asked);
  const regraft::any_pipeline passes = stock::pipeline();
  const tools watching(asked);
  asked.run.observers = watching.observers();
  regraft::graph model = read_model(asked);
  const op_counts before = count_ops(model);
  const regraft::report done = transform(model, passes, asked);
  // These come first, since they may say why a model cannot be written.
  watching.print_findings(done);
  watching.write_report(model, done);
  if (!asked.output.empty()) write_model(model, asked);
  print_summary(before, model, done);
  // The system frees the graph at once, where its destructor would visit every node.
  std::exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace command

int main(int argc, char** argv) {
  try {
    const auto parsed = command::parse_request(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& asked = std::get<command::request>(parsed);
    asked.list_passes ? command::print_passes(stock::pipeline()) : command::convert(asked);
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "regraft: {}\n", regraft::printable(failure.what()));
    return 1;
  }
}
