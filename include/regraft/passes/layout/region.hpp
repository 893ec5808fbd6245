// One step of the search for layouts. A layout spreads from a value through the nodes that can work in it,
// and a minimum cut says which of them should.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/passes/helpers/minimum_cut.hpp"
#include "regraft/passes/helpers/stand_in_sizes.hpp"
#include "regraft/passes/layout/reordering.hpp"

namespace regraft::layouts {

/// What all regions of one walk over a body share.
struct search {
  body scope;
  rewriter* rw;
  /// Null unless the target's channels-last ops count as such.
  const any_target* target = nullptr;
  /// The layouts that have spread from each value. None does so twice, which bounds the walk.
  std::unordered_map<out_port, std::set<layout>> tried{};

  [[nodiscard]] bool is_channels_last(node subject) const {
    const auto is_image = [](const out_port& value) { return value && value.shape().sizes().size() > 2; };
    return target != nullptr && subject.output_count() > 0 && is_image(subject.operand(0)) &&
           is_image(subject.out()) && target->is_channels_last(subject);
  }

  /// The layout in which a root comes for nothing.
  [[nodiscard]] layout given(const out_port& root) const {
    const std::size_t rank = root.shape().rank();
    return root.index() == 0 && is_channels_last(root.producer()) ? channels_last_order(rank)
                                                                  : axis_range(0, rank);
  }

  /// The layout that a reader works in.
  [[nodiscard]] layout wanted(const use& reader) const {
    const bool is_last = reader.port.index() == 0 && is_channels_last(reader.port.consumer());
    return is_last ? permuted(reader.order, channels_last_order(reader.order.size())) : reader.order;
  }
};

class region {
 public:
  struct value {
    out_port root;
    std::vector<use> uses;
  };

  region(search& walk, const view& start) : walk_(&walk) {
    reach(start);
    for (std::size_t index = 0; index < values_.size(); ++index) spread(index);
  }

  /// Chooses the nodes that switch. Returns whether that is worth a rewrite.
  bool choose() {
    if (members_.empty()) return false;
    std::vector<demand> demands;
    for (const value& each : values_) demands.push_back(demand_for(each));
    answers_ = cheapest(demands, stand_ins[0], false);
    if (balance_at(demands, stand_ins[0]).saved <= 0) return false;
    for (std::size_t next = 0; !is_worthwhile(demands); ++next) {
      if (next == stand_ins.size()) return false;
      answers_ = cheapest(demands, stand_ins.at(next), true);
    }
    return true;
  }

  [[nodiscard]] const std::vector<value>& values() const { return values_; }

  /// Null for a node that stays as it is. Call `choose` first.
  [[nodiscard]] const reordering* switched(node subject) const {
    const choice made = choice_of(subject);
    return answers_[made] ? &members_[made - first_member] : nullptr;
  }

 private:
  using choice = helpers::minimum_cut::choice;
  static constexpr choice first_member = 2;
  static constexpr std::array<std::int64_t, 3> stand_ins{helpers::usual_stand_in, 16384, 4};
  /// Against 1 for a node that moves nothing.
  static constexpr std::int64_t per_element = 4;

  /// A producer or a reader of a value, with its layout if it stays and if it switches.
  struct party {
    choice made;
    layout kept;
    layout switched;
  };

  struct demand {
    shape sizes;
    bool is_quantized;
    party producer;
    std::vector<party> readers;
  };

  [[nodiscard]] choice choice_of(node subject) const {
    const auto found = choices_.find(subject);
    return found != choices_.end() ? found->second : helpers::minimum_cut::no;
  }

  void reach(const view& seen) {
    if (!reached_.insert(seen.root).second) return;
    values_.push_back({seen.root, uses_of(seen.root, walk_->scope)});
    orders_.push_back(seen.order);
  }

  void spread(std::size_t index) {
    const out_port root = values_[index].root;
    const layout order = orders_[index];
    if (!walk_->tried[root].insert(order).second) return;
    join(root.producer(), false, root.index(), order);
    for (std::size_t step = 0; step < values_[index].uses.size(); ++step) {
      const use reader = values_[index].uses[step];
      join(reader.port.consumer(), true, reader.port.index(), conversion(reader.order, order));
    }
  }

  void join(node subject, bool is_input, std::size_t port, const ints& order) {
    if (std::ranges::is_sorted(order) || choices_.contains(subject) || subject.scope() != walk_->scope ||
        !is_operation(subject) || walk_->is_channels_last(subject))
      return;
    std::optional<reordering> found = reordering::of(subject, is_input, port, order);
    // A quantizer must not get sums in another order, unless for a target, which rounds in its own way
    // anyhow. What an elementwise op gives differs only as it does between the places of one tensor.
    const bool minds_quantizers = walk_->target == nullptr && !subject.has(trait::elementwise);
    const bool is_exact = minds_quantizers ? walk_->rw->is_exact_at(subject) : walk_->rw->options().exact;
    if (!found || (is_exact && !found->keeps_bits())) return;
    choices_.emplace(subject, first_member + members_.size());
    const reordering& member = members_.emplace_back(std::move(*found));
    for (std::size_t index = 0; index < subject.input_count(); ++index) {
      if (!member.converts(index)) continue;
      const view seen = view_of(subject.operand(index), walk_->scope);
      reach({seen.root, permuted(seen.order, member.input_order(index))});
    }
    for (const out_port& output : subject.outputs()) {
      if (const ints given = member.output_order(output.index()); !given.empty()) reach({output, given});
    }
  }

  /// `order` is the `perm` of the port, should its node switch.
  static party party_of(choice made, const layout& kept, const ints& order) {
    return {made, kept, order.empty() ? kept : permuted(kept, order)};
  }

  [[nodiscard]] demand demand_for(const value& each) const {
    const auto member = [&](choice made) {
      return made < first_member ? nullptr : &members_[made - first_member];
    };
    const choice maker = choice_of(each.root.producer());
    const ints given = member(maker) != nullptr ? member(maker)->output_order(each.root.index()) : ints();
    demand asked{each.root.shape(),
                 is<onnx_ops::quantize_linear>(each.root),
                 party_of(maker, walk_->given(each.root), given),
                 {}};
    for (const use& reader : each.uses) {
      if (reads_sizes(reader.port.consumer(), walk_->scope)) continue;
      const choice made = choice_of(reader.port.consumer());
      const ints order = member(made) != nullptr ? member(made)->input_order(reader.port.index()) : ints();
      asked.readers.push_back(party_of(made, walk_->wanted(reader), order));
    }
    return asked;
  }

  /// Charges once for each layout, as `key` tells them apart, that a reader wants and the producer does not
  /// give. Where two must choose differently to meet, which a cut cannot express, they are taken not to.
  static void charge(helpers::minimum_cut& cut, const demand& asked, layout (*key)(layout, const shape&),
                     std::int64_t cost) {
    struct wish {
      bool always = false;
      std::vector<choice> if_kept;
      std::vector<choice> if_switched;
    };
    std::map<layout, wish> wishes;
    for (const party& reader : asked.readers) {
      wish& kept = wishes[key(reader.kept, asked.sizes)];
      wish& switched = wishes[key(reader.switched, asked.sizes)];
      kept.always = kept.always || &kept == &switched;
      kept.if_kept.push_back(reader.made);
      switched.if_switched.push_back(reader.made);
    }
    const layout given_if_kept = key(asked.producer.kept, asked.sizes);
    const layout given_if_switched = key(asked.producer.switched, asked.sizes);
    for (const auto& [order, wanted] : wishes) {
      const bool comes_if_kept = order == given_if_kept;
      const bool comes_if_switched = order == given_if_switched;
      if (comes_if_kept && comes_if_switched) continue;
      const choice lost_by = comes_if_kept ? asked.producer.made : cut.yes;
      const choice won_by = comes_if_switched ? asked.producer.made : cut.no;
      if (!wanted.always) {
        cut.charge_any_no(lost_by, wanted.if_kept, cost);
        cut.charge_any_yes(wanted.if_switched, won_by, cost);
      } else if (comes_if_kept || comes_if_switched) {
        cut.charge(lost_by, won_by, cost);
      }
    }
  }

  /// With `spares_nodes`, each Transpose costs as much again as one of the largest value.
  [[nodiscard]] std::vector<bool> cheapest(const std::vector<demand>& demands, std::int64_t stand_in,
                                           bool spares_nodes) const {
    const auto elements = [&](const demand& asked) {
      return helpers::likely_elements(asked.sizes, stand_in);
    };
    const std::int64_t fixed = spares_nodes ? elements(*std::ranges::max_element(demands, {}, elements)) : 0;
    helpers::minimum_cut cut;
    for (const reordering& member : members_) cut.charge(cut.add_choice(), cut.no, member.extra_nodes());
    for (const demand& asked : demands) {
      // Runtimes look for a QuantizeLinear right before its DequantizeLinear, which settles a tie.
      charge(cut, asked, memory_key,
             (per_element * (elements(asked) + fixed)) + (asked.is_quantized ? 1 : 0));
      charge(cut, asked, tensor_key, 1);
    }
    return cut.solve();
  }

  /// How many Transposes that move elements the value needs, as the nodes are or as they were chosen.
  [[nodiscard]] std::ptrdiff_t copies(const demand& asked, bool as_chosen) const {
    const auto chosen = [&](const party& side) {
      return as_chosen && answers_[side.made] ? side.switched : side.kept;
    };
    const layout given = memory_key(chosen(asked.producer), asked.sizes);
    std::set<layout> others;
    for (const party& reader : asked.readers) {
      if (memory_key(chosen(reader), asked.sizes) != given)
        others.insert(tensor_key(chosen(reader), asked.sizes));
    }
    return std::ssize(others);
  }

  /// Of the values at nodes that switch.
  struct balance {
    /// Elements. What is lost in the rounding of huge counts is 0.
    double moved_before = 0;
    double saved = 0;
    std::ptrdiff_t added_transposes = 0;
  };

  [[nodiscard]] balance balance_at(const std::vector<demand>& demands, std::int64_t stand_in) const {
    const auto switches = [&](const party& side) { return answers_[side.made]; };
    balance total;
    for (const demand& asked : demands) {
      if (!switches(asked.producer) && std::ranges::none_of(asked.readers, switches)) continue;
      const double elements = helpers::elements_at(asked.sizes, stand_in);
      const std::ptrdiff_t before = copies(asked, false);
      const std::ptrdiff_t added = copies(asked, true) - before;
      total.moved_before += elements * static_cast<double>(before);
      total.saved -= elements * static_cast<double>(added);
      total.added_transposes += added;
    }
    if (std::abs(total.saved) <= total.moved_before * 0x1p-40) total.saved = 0;
    return total;
  }

  /// Fewer elements must move at the usual stand-in for symbolic sizes, and no more at the others. More
  /// Transposes than before must move less than half as many.
  [[nodiscard]] bool is_worthwhile(const std::vector<demand>& demands) const {
    const balance usual = balance_at(demands, stand_ins[0]);
    const auto loses = [&](std::int64_t stand_in) { return balance_at(demands, stand_in).saved < 0; };
    return usual.saved > (usual.added_transposes > 0 ? usual.moved_before / 2 : 0) &&
           std::ranges::none_of(std::span(stand_ins).subspan(1), loses);
  }

  search* walk_;
  std::vector<value> values_;
  /// For each of them, the layout that spreads.
  std::vector<layout> orders_;
  std::unordered_set<out_port> reached_;
  std::vector<reordering> members_;
  std::unordered_map<node, choice> choices_;
  std::vector<bool> answers_;
};

}  // namespace regraft::layouts
