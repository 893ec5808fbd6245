// Carries out what a region has chosen: new nodes for those that switch, and Transposes at their edges.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "regraft/passes/layout/region.hpp"

namespace regraft::layouts {

class rebuild {
 public:
  rebuild(const region& chosen, rewriter& rw) : chosen_(&chosen), rw_(&rw), scope_(rw.scope()) {}

  outcome run() {
    for (const region::value& each : chosen_->values()) note_existing(each);
    for (const region::value& each : chosen_->values()) {
      bool made = make_switched(each.root.producer());
      for (const use& reader : each.uses) made = made && make_switched(reader.port.consumer());
      if (!made) return refuse("no constant target gives the shape");
    }
    for (const region::value& each : chosen_->values()) {
      if (outcome done = reconnect(each); !done) return done;
    }
    return {};
  }

 private:
  /// A root as it now is, and the layouts in which it is at hand, by their `tensor_key`.
  struct source {
    out_port value;
    layout order;
    std::map<layout, out_port> at_hand;
  };

  void note_existing(const region::value& each) {
    if (chosen_->switched(each.root.producer()) != nullptr) return;
    source& known = note(each.root, each.root, {});
    for (const use& reader : each.uses)
      known.at_hand.try_emplace(tensor_key(reader.order, each.root.shape()), reader.port.source());
  }

  source& note(const out_port& root, const out_port& value, layout order) {
    if (order.empty()) order = axis_range(0, root.shape().rank());
    return sources_[root] = {value, order, {{tensor_key(order, root.shape()), value}}};
  }

  /// A value that is laid out as before keeps its name.
  static void pass_on_name(const out_port& old, const out_port& heir, bool is_same) {
    if (heir.name().empty() && !old.name().empty())
      heir.set_name(is_same ? std::string(old.name()) : message(old.name(), "__Permuted"));
  }

  out_port fetch(const out_port& root, const layout& order) {
    source& known = sources_.at(root);
    out_port& found = known.at_hand[tensor_key(order, root.shape())];
    if (!found)
      found = rw_->make<onnx_ops::transpose>(known.value,
                                             onnx_ops::transpose::perm = conversion(known.order, order));
    return found;
  }

  /// Producers come first. It keeps its own stack, since a chain may be as long as the graph.
  bool make_switched(node start) {
    const auto waits = [&](node subject) {
      return chosen_->switched(subject) != nullptr && !made_.contains(subject);
    };
    for (std::vector<node> pending{start}; !pending.empty();) {
      const node subject = pending.back();
      const std::size_t depth = pending.size();
      for (std::size_t index = 0; waits(subject) && index < subject.input_count(); ++index) {
        if (!chosen_->switched(subject)->converts(index)) continue;
        const node producer = view_of(subject.operand(index), scope_).root.producer();
        if (waits(producer)) pending.push_back(producer);
      }
      if (pending.size() > depth) continue;
      pending.pop_back();
      if (waits(subject) && !make(*chosen_->switched(subject))) return false;
    }
    return true;
  }

  bool make(const reordering& member) {
    const node old = member.subject();
    std::vector<out_port> operands = old.operands();
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (!member.converts(index)) continue;
      const view seen = view_of(operands[index], scope_);
      operands[index] = fetch(seen.root, permuted(seen.order, member.input_order(index)));
    }
    const std::vector<out_port> outputs = member.make(*rw_, operands);
    if (!outputs.front()) return false;
    for (const out_port& output : old.outputs()) {
      const out_port& heir = outputs[output.index()];
      const ints order = member.output_order(output.index());
      pass_on_name(output, heir, std::ranges::is_sorted(order));
      if (order.empty()) {
        unchanged_.emplace_back(output, heir);
      } else {
        note(output, heir, order);
      }
    }
    return made_.insert(old).second;
  }

  /// Whatever still reads an old value gets it from the new one. The old nodes then die.
  outcome reconnect(const region::value& each) {
    for (const auto& [old, heir] : std::exchange(unchanged_, {})) old.get_connection().set_source(heir);
    const bool is_new = chosen_->switched(each.root.producer()) != nullptr;
    for (const use& reader : uses_of(each.root, scope_)) {
      const node consumer = reader.port.consumer();
      if (made_.contains(consumer)) continue;
      if (reads_sizes(consumer, scope_) && (is_new || reader.port.source() != each.root)) {
        if (outcome done = read_sizes(reader, sources_.at(each.root)); !done) return done;
      } else if (is_new) {
        const out_port value = fetch(each.root, reader.order);
        pass_on_name(reader.port.source(), value, true);
        reader.port.connect(value);
      }
    }
    return {};
  }

  outcome read_sizes(const use& reader, const source& known) {
    const node old = reader.port.consumer();
    const ints places = conversion(known.order, reader.order);
    if (old.is<onnx_ops::size>() || std::ranges::is_sorted(places))
      return reader.port.connect(known.value), outcome();
    const std::int64_t rank = std::ssize(places);
    const auto bound = [&](std::int64_t given) {
      return std::clamp<std::int64_t>(given < 0 ? given + rank : given, 0, rank);
    };
    const std::int64_t* end = old.find(onnx_ops::shape::end);
    const ints listed = axis_range(bound(old[onnx_ops::shape::start]), end != nullptr ? bound(*end) : rank);
    const out_port sizes =
        rw_->make<onnx_ops::gather>(rw_->make<onnx_ops::shape>(known.value), permuted(places, listed));
    pass_on_name(old.out(), sizes, true);
    old.out().get_connection().set_source(sizes);
    return {};
  }

  const region* chosen_;
  rewriter* rw_;
  body scope_;
  std::unordered_map<out_port, source> sources_;
  std::unordered_set<node> made_;
  /// Outputs without axes to permute, each with the one that replaces it.
  std::vector<std::pair<out_port, out_port>> unchanged_;
};

}  // namespace regraft::layouts
