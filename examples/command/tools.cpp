#include "tools.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "regraft/debug/explainer.hpp"
#include "regraft/debug/origins.hpp"
#include "regraft/debug/pass_timer.hpp"
#include "regraft/debug/tracer.hpp"
#include "regraft/debug/verifier.hpp"
#include "regraft/io/text_file.hpp"

namespace command {
namespace {

void print_misses(const regraft::explainer& explained, const regraft::report::entry& pass) {
  std::size_t count = 0;
  for (const regraft::explainer::miss& found : explained.misses()) {
    if (found.pass != pass.pass) continue;
    fmt::print("{}\n", regraft::printable(to_string(found)));
    ++count;
  }
  if (!pass.ran) {
    fmt::print("{} did not run: it is off, or not meant for this target\n\n", pass.pass);
  } else if (count == 0 && pass.rewrites == 0) {
    fmt::print("{} found no node to try\n\n", pass.pass);
  } else {
    fmt::print("{}: rewrites {}, near misses {}\n\n", pass.pass, pass.rewrites, count);
  }
}

}  // namespace

struct tools::parts {
  explicit parts(const request& asked) : explained(asked.explain), traced(asked.trace) {}

  regraft::explainer explained;
  regraft::tracer traced;
  regraft::verifier verified;
  regraft::pass_timer timed;
  regraft::origin_tracker origins;
};

tools::tools(const request& asked) : asked_(&asked), parts_(std::make_unique<parts>(asked)) {}

tools::~tools() = default;

/// The tracer goes before the verifier, so that a wrong rewrite is drawn.
std::vector<regraft::observer*> tools::observers() const {
  std::vector<regraft::observer*> wanted;
  if (!asked_->explain.empty()) wanted.push_back(&parts_->explained);
  if (!asked_->trace.empty()) wanted.push_back(&parts_->traced);
  if (asked_->verify) wanted.push_back(&parts_->verified);
  if (!asked_->report.empty()) wanted.insert(wanted.end(), {&parts_->timed, &parts_->origins});
  return wanted;
}

void tools::print_findings(const regraft::report& done) const {
  for (const regraft::report::entry& pass : done.passes) {
    if (std::ranges::count(asked_->explain, pass.pass) > 0) print_misses(parts_->explained, pass);
  }
  if (!asked_->verify) return;
  fmt::print("verified {} of {} rewrites\n", parts_->verified.checked(), done.rewrites());
  for (const auto& [reason, count] : parts_->verified.unchecked())
    fmt::print("{:>6} unchecked: {}\n", count, regraft::printable(reason));
  fmt::print("\n");
}

void tools::write_report(const regraft::graph& model, const regraft::report& done) const {
  using json = nlohmann::ordered_json;
  if (asked_->report.empty()) return;
  json passes = json::array();
  for (const regraft::report::entry& pass : done.passes) {
    json& entry = passes.emplace_back();
    entry["name"] = pass.pass;
    entry["ran"] = pass.ran;
    entry["rewrites"] = pass.rewrites;
    entry["seconds"] = parts_->timed.seconds(pass.pass);
  }
  json nodes = json::array();
  regraft::for_each_node(model, [&](regraft::node member) {
    if (!regraft::is_operation(member) || member.is<regraft::builtin_ops::mention>()) return;
    json& entry = nodes.emplace_back();
    entry["name"] = name_of(member);
    entry["op"] = to_string(member.op());
    entry["sources"] = parts_->origins.sources_of(member);
  });
  json report;
  report["passes"] = std::move(passes);
  report["nodes"] = std::move(nodes);
  regraft::write_text_file(asked_->report, report.dump(2, ' ', false, json::error_handler_t::replace) + "\n",
                           regraft::source_files_of(model));
}

}  // namespace command
