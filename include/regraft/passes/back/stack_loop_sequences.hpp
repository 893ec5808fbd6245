// ConcatFromSequence(Loop(SequenceEmpty){SequenceInsert(list, item)}, new_axis = 1)  ->  Loop{item}
//
// A list that a loop appends to once a pass, and that is then stacked, is one of the loop's scan outputs.
// For a target without sequences.
#pragma once

#include <cstddef>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/passes/formulas.hpp"

namespace regraft {

namespace passes {
struct stack_loop_sequences;
}

template <>
struct pass<passes::stack_loop_sequences> {
  static constexpr phase stage = phase::back;
  static constexpr auto pattern = op<onnx_ops::concat_from_sequence>("list"_c && used_once) && has_known_rank;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target.is_declared();
  }

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (rw.is_legal(m.root())) return refuse("the target has sequences");
    return stack(m.root(), m["list"_c], rw);
  }

  static outcome stack(node root, const out_port& items, rewriter& rw) {
    const node loop = items.producer();
    if (root[onnx_ops::concat_from_sequence::new_axis] == 0) return refuse("the items may differ in size");
    if (!loop.is<onnx_ops::loop>() || loop.scope() != root.scope() ||
        !loop.operand(items.index() + 2).producer().is<onnx_ops::sequence_empty>())
      return refuse("the list does not start empty before a Loop");
    const body repeated = loop.find_body(onnx_ops::loop::body);
    const out_port before = repeated.parameters()[items.index() + 2].out();
    const out_port after = repeated.results()[items.index() + 1].operand(0);
    const node insertion = after.producer();
    if (!insertion.is<onnx_ops::sequence_insert>() || insertion.operand(0) != before ||
        insertion.operand(2) || before.use_count() != 1 || after.use_count() != 1)
      return refuse("the loop does more with the list than append to it");

    std::vector<out_port> made = with_scan_output(loop, items.index(), insertion.operand(1)).outputs();
    const std::int64_t axis = formulas::from_front(root[onnx_ops::concat_from_sequence::axis], root.out());
    ints order = axis_range(1, formulas::rank_of(root.out()));
    order.insert(order.begin() + axis, 0);
    const out_port stacked = rw.make<onnx_ops::transpose>(made.back(), onnx_ops::transpose::perm = order);
    made.insert(made.begin() + static_cast<std::ptrdiff_t>(items.index()), items);
    const outcome done = rw.replace(loop, made);
    return done ? rw.replace(root, stacked) : done;
  }

  /// A copy of `loop` that does not carry the value `dropped`, and has `item` as its last scan output.
  static node with_scan_output(node loop, std::size_t dropped, const out_port& item) {
    const body old = loop.find_body(onnx_ops::loop::body);
    const node made = loop.scope().add_node(loop.op(), loop.operands(), loop.output_count());
    made.remove_input(dropped + 2);
    const body into = made.add_body(old.name());
    copier copies;
    std::vector<out_port> arguments;
    for (const node parameter : old.parameters()) {
      const bool kept = arguments.size() != dropped + 2;
      arguments.push_back(kept ? copies.copy(parameter, into).out() : loop.operand(dropped + 2));
    }
    copies.splice(old, into, arguments);
    for (const node result : old.results()) {
      if (result != old.results()[dropped + 1]) copies.copy(result, into);
    }
    into.add_result("", copies[item], item.known().type());
    return made;
  }
};

}  // namespace regraft
