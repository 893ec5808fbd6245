// The flags for the authors of passes: each is an observer from debug/.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "regraft/command/request.hpp"
#include "regraft/debug/explainer.hpp"
#include "regraft/debug/origins.hpp"
#include "regraft/debug/pass_timer.hpp"
#include "regraft/debug/tracer.hpp"
#include "regraft/debug/verifier.hpp"
#include "regraft/io/text_file.hpp"
#include "regraft/rewrite/partition.hpp"

namespace regraft::command::detail {

inline void print_misses(const explainer& explained, const report::entry& step) {
  std::size_t count = 0;
  for (const explainer::miss& found : explained.misses()) {
    if (found.pass != step.pass) continue;
    fmt::print("{}\n", printable(to_string(found)));
    ++count;
  }
  if (!step.ran) {
    fmt::print("{} did not run: it is off, or not meant for this target\n\n", step.pass);
  } else if (count == 0 && step.rewrites == 0) {
    fmt::print("{} found no node to try\n\n", step.pass);
  } else {
    fmt::print("{}: rewrites {}, near misses {}\n\n", step.pass, step.rewrites, count);
  }
}

class tools {
 public:
  explicit tools(const request& asked) : asked_(&asked), explained_(asked.explain), traced_(asked.trace) {}

  /// The tracer goes before the verifier, so that a wrong rewrite is drawn.
  std::vector<observer*> observers() {
    std::vector<observer*> wanted;
    if (!asked_->explain.empty()) wanted.push_back(&explained_);
    if (!asked_->trace.empty()) wanted.push_back(&traced_);
    if (asked_->verify) wanted.push_back(&verified_);
    if (!asked_->report.empty()) wanted.insert(wanted.end(), {&timed_, &origins_});
    return wanted;
  }

  /// For `--explain` and `--verify`.
  void print_findings(const report& done) const {
    for (const report::entry& step : done.passes) {
      if (std::ranges::count(asked_->explain, step.pass) > 0) print_misses(explained_, step);
    }
    if (!asked_->verify) return;
    fmt::print("verified {} of {} rewrites\n", verified_.checked(), done.rewrites());
    for (const auto& [reason, count] : verified_.unchecked())
      fmt::print("{:>6} unchecked: {}\n", count, printable(reason));
    fmt::print("\n");
  }

  /// For `--report`.
  void write_report(const graph& model, const report& done, const std::vector<region>& regions) const {
    using json = nlohmann::ordered_json;
    if (asked_->report.empty()) return;
    json passes = json::array();
    for (const report::entry& step : done.passes) {
      json& entry = passes.emplace_back();
      entry["name"] = step.pass;
      entry["ran"] = step.ran;
      entry["rewrites"] = step.rewrites;
      entry["seconds"] = timed_.seconds(step.pass);
    }
    json nodes = json::array();
    for_each_node(model, [&](node member) {
      if (!is_operation(member) || member.is<builtin_ops::mention>()) return;
      json& entry = nodes.emplace_back();
      entry["name"] = name_of(member);
      entry["op"] = to_string(member.op());
      entry["sources"] = origins_.sources_of(member);
    });
    json all;
    all["passes"] = std::move(passes);
    all["nodes"] = std::move(nodes);
    all["leftovers"] = json::array();
    for (const leftover& left : done.leftovers) {
      all["leftovers"].push_back({{"op", left.op},
                                  {"first", left.label},
                                  {"count", left.count},
                                  {"needs", left.needs},
                                  {"is_consequence", left.is_consequence},
                                  {"cause", to_string(left)}});
    }
    all["regions"] = json::array();
    for (const region& part : regions) {
      json obstacles = json::array();
      for (const node member : part.waits_for)
        obstacles.push_back({{"name", name_of(member)}, {"op", to_string(member.op())}});
      all["regions"].push_back({{"name", part.function.name()}, {"nodes", part.size}, {"after", obstacles}});
    }
    all["opset"] = model.main().opset();
    write_text_file(asked_->report, all.dump(2, ' ', false, json::error_handler_t::replace) + "\n",
                    source_files_of(model));
  }

 private:
  const request* asked_;
  explainer explained_;
  tracer traced_;
  verifier verified_;
  pass_timer timed_;
  origin_tracker origins_;
};

}  // namespace regraft::command::detail
