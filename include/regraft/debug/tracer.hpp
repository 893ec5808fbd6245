// Draws each rewrite for Graphviz: its neighbourhood before and after.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/io/detail/dot_text.hpp"
#include "regraft/io/text_file.hpp"
#include "regraft/rewrite/observer.hpp"

namespace regraft {

/// Writes `0001-pass_name.dot` and so on. Removed nodes are red, new ones green and edited ones yellow.
class tracer : public observer {
 public:
  /// The folder is made if it is missing, and must hold no other trace. A second run numbers on.
  explicit tracer(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void started(const graph& whole) override {
    std::error_code problem;
    std::filesystem::create_directories(folder_, problem);
    if (problem) fail("cannot make the folder ", folder_.string(), ": ", problem.message());
    if (written_ == 0) refuse_earlier_trace();
    in_earlier_runs_ = written_;
    sources_ = source_files_of(whole);
    for_each_node(whole, [&](node member) { sketch_anew(member); });
  }

  void rewrote(const rewrite_event& event) override {
    const change& made = event.made;
    cast members;
    for (const auto& [reader, earlier] : made.rewired)
      members[reader.consumer().id()] = {reader.consumer(), ""};
    for (const node member : made.edited) members[member.id()] = {member, "#fff2b3"};
    for (const change::removal& removed : made.removed) members[removed.was.id()] = {removed.was, "#f8c4c0"};
    const std::string before = side("before", members);

    for (const change::removal& removed : made.removed) members.erase(removed.was.id());
    for (const node member : made.added) members[member.id()] = {member, "#bfe8c0"};
    for (const auto& [id, drawn] : members) sketch_anew(drawn.subject);
    const std::string title = message(event.number, ": ", event.pass.name,
                                      event.root_label.empty() ? "" : " at ", event.root_label);
    write_text_file(folder_ / file_name(event),
                    message("digraph rewrite {\n", detail::dot::style, "  label=\"", detail::dot::line(title),
                            "\"; labelloc=t;\n", before, side("after", members), "}\n"),
                    sources_);
    ++written_;
  }

 private:
  /// What is needed to draw a node once it is erased or edited.
  struct sketch {
    std::string looks;
    std::vector<std::pair<node, std::string>> inputs;
  };
  struct role {
    node subject;
    /// Empty for a node that was only rewired.
    std::string_view colour;
  };
  using cast = std::map<std::uint32_t, role>;

  void refuse_earlier_trace() const {
    std::error_code unlisted;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, unlisted)) {
      const std::string name = entry.path().filename().string();
      const std::size_t end = name.find_first_not_of("0123456789");
      if (name.ends_with(".dot") && end >= digits && name[end] == '-')
        fail("the folder ", folder_.string(), " holds an earlier trace; remove that, or name another folder");
    }
  }

  void sketch_anew(node member) {
    sketch& drawn = sketches_[member] = {detail::dot::looks_of(member), {}};
    for (const out_port& operand : member.operands()) {
      if (operand) drawn.inputs.emplace_back(operand.producer(), detail::dot::label_of(operand));
    }
  }

  /// The members with their inputs.
  std::string side(std::string_view name, const cast& members) {
    cast shown = members;
    std::string edges;
    for (const auto& [id, drawn] : members) {
      for (const auto& [producer, label] : sketches_[drawn.subject].inputs) {
        shown.try_emplace(producer.id(), role{producer, ""});
        edges += detail::dot::edge_statement(name, producer, drawn.subject, label);
      }
    }
    std::string text = message("  subgraph cluster_", name, " {\n  label=", name, "; color=gray70;\n");
    for (const auto& [id, drawn] : shown) {
      const std::string fill = drawn.colour.empty() ? "" : message(", fillcolor=\"", drawn.colour, "\"");
      text += detail::dot::node_statement(name, drawn.subject, sketches_[drawn.subject].looks + fill);
    }
    return message(text, edges, "  }\n");
  }

  /// Nothing of the model goes into it.
  [[nodiscard]] std::string file_name(const rewrite_event& event) const {
    const std::string number = message(in_earlier_runs_ + event.number);
    return message(std::string(digits - std::min(digits, number.size()), '0'), number, "-",
                   event.pass.name.substr(0, event.pass.name.find('<')), ".dot");
  }

  static constexpr std::size_t digits = 4;

  std::filesystem::path folder_;
  source_files sources_;
  std::size_t written_ = 0;
  std::size_t in_earlier_runs_ = 0;
  std::unordered_map<node, sketch> sketches_;
};

}  // namespace regraft
