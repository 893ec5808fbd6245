// Applies shape rules to nodes, bodies and calls, and stores what they find.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/core/detail/inference_memo.hpp"
#include "regraft/core/inference.hpp"

namespace regraft::detail {

/// A size that only `source` can tell. Inferring its producer again gives the same symbol.
inline dim fresh_symbol(const out_port& source, std::size_t axis) {
  return dim_of(atom{.kind = atom_kind::fresh,
                     .name = message("?", source.producer().id(), ".", source.index(), ".", axis),
                     .depth = record_of(source.producer()).scope->depth,
                     .range = {.least = 0}});
}

template <class Change>
facts with_dims_changed(facts known, const Change& change) {
  known.length = change(known.length);
  if (known.value || !known.shape.has_rank()) return known;
  std::optional<dims> elements = known.is_partly_known() ? known.elements() : std::nullopt;
  dims sizes = known.shape.sizes();
  for (dim& size : sizes) size = change(size);
  known.shape = std::move(sizes);
  if (elements) {
    for (dim& item : *elements) item = change(item);
    known.set_elements(std::move(*elements));
  }
  return known;
}

/// Drops the sizes that mean something only at `depth` or deeper, where they may differ on each pass.
inline facts seen_from_outside(const facts& known, int depth) {
  return with_dims_changed(known,
                           [depth](const dim& size) { return fresh_depth_of(size) < depth ? size : dim(); });
}

/// Models use one symbol for the differing sizes of a sequence's tensors, and an optional may hold none.
inline bool has_one_shape(const value_type& declared) { return declared.kind <= value_kind::tensor; }

/// What some symbols stand for, in the form that `substitute` takes.
struct symbol_table : std::map<std::string, dim, std::less<>> {
  std::optional<dim> operator()(std::string_view name) const {
    const auto found = find(name);
    return found != end() ? std::optional(found->second) : std::nullopt;
  }
};

/// What inference has found out about the sizes of the inputs.
struct assumptions {
  /// Input symbols that every successful run makes equal to an expression over other input symbols.
  symbol_table learned{};
  /// Input symbols that are 0 in no successful run, each with its narrower bounds.
  symbol_table positive{};
};

class inference_engine {
 public:
  /// What holds on every run in which `subject` succeeds: the sizes are equal or, without `right`, `left` is
  /// not 0.
  struct requirement {
    node subject;
    dim left;
    std::optional<dim> right{};
  };

  using changed_outputs = std::vector<const output_record*>;

  inference_engine(graph_state& state, const assumptions& assumed) : state_(&state), assumed_(&assumed) {}

  /// Infers one node, and appends to `changed` each output whose facts differ from before. After a
  /// contradiction the outputs are unknown, and the cause is returned if the node is in the main body.
  std::optional<std::string> infer(node subject, changed_outputs* changed = nullptr) {
    node_record& record = record_of(subject);
    boost::container::small_vector<const facts*, 4> inputs;
    record.level = 0;
    for (const use_link* link : record.inputs) {
      const use_link& use = *link;
      inputs.push_back(use.producer != nullptr ? &use.producer->outputs[use.output].known : nullptr);
      if (use.producer != nullptr) record.level = std::max(record.level, use.producer->level + 1);
    }
    if ((record.outputs.empty() && !record.has_bodies) || is_settled_constant(record)) return std::nullopt;
    inference context(subject, {inputs.data(), inputs.size()});
    {
      const error_context where([&] { return subject; });
      apply_rule(context);
    }
    for (std::size_t index = 0; index < record.outputs.size(); ++index) {
      facts& found = context.output(index);
      if (context.contradicted()) found = value_type{found.kind, found.element};
      if (store(out_port(subject, index), std::move(found)) && changed != nullptr)
        changed->push_back(&record.outputs[index]);
    }
    if (record.scope->depth > 0) return std::nullopt;
    for (auto& [left, right] : context.equalities_)
      requirements_.push_back({subject, std::move(left), std::move(right)});
    if (!context.nonzero_.empty()) record.kind->requires_nonzero = true;
    for (dim& size : context.nonzero_) requirements_.push_back({subject, std::move(size)});
    return context.contradicted() ? std::optional(explained(context)) : std::nullopt;
  }

  /// The same for the next node of a walk over the main body.
  std::optional<std::string> infer(node subject, inference_memo& memo) {
    node_record& record = record_of(subject);
    inference_memo::entry* const earlier = memo.place_of(record);
    if (earlier == nullptr) return infer(subject);
    if (earlier->model != nullptr && inference_memo::asks_the_same(record, *earlier->model)) {
      infer_as(*earlier, record);
      return std::nullopt;
    }
    const auto first = static_cast<std::uint32_t>(requirements_.size());
    std::optional<std::string> cause = infer(subject);
    // A fresh symbol is its node's own.
    if (!cause && std::ranges::all_of(record.outputs[0].known.shape, &dim::follows_from_inputs))
      *earlier = {&record, first, static_cast<std::uint32_t>(requirements_.size())};
    return cause;
  }

  /// Infers a nested body or a function. A parameter without facts has only its declared element type.
  std::vector<facts> infer_body(body scope, std::span<const facts> given) {
    const std::vector<node> parameters = scope.parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const value_type& declared = parameters[index][builtin_ops::parameter::type];
      facts known = index < given.size() ? given[index] : facts();
      if (known.kind == value_kind::unknown) known.kind = declared.kind;
      if (known.element == element_type::unknown) known.element = declared.element;
      store(parameters[index].out(), std::move(known));
    }
    for (const node member : scope.nodes()) infer(member);
    std::vector<facts> returned;
    for (const node result : scope.results()) {
      const out_port source = result.operand(0);
      returned.push_back(source ? seen_from_outside(source.known(), record_of(scope).depth) : facts());
    }
    return returned;
  }

  /// What the nodes of the main body have required so far.
  std::vector<requirement> take_requirements() { return std::exchange(requirements_, {}); }

 private:
  static constexpr std::int64_t most_evaluated_input = 1024;
  static constexpr std::size_t most_nested_calls = 32;
  static constexpr std::size_t most_nodes_in_calls = 2'000'000;

  static bool is_settled_constant(const node_record& record) {
    if (record.kind->hash != constant_hash || record.attributes.size() != 1 || record.outputs.size() != 1)
      return false;
    const tensor* held = std::get_if<tensor>(&record.attributes[0].value);
    return held != nullptr && *held && held->is_copy_of(record.outputs[0].known.value);
  }

  void infer_as(const inference_memo::entry& earlier, node_record& record) {
    record.level = 0;
    for (const use_link* use : record.inputs) record.level = std::max(record.level, use->producer->level + 1);
    assign(record, 0, facts(earlier.model->outputs[0].known));
    for (std::size_t index = earlier.first_requirement; index < earlier.end_requirement; ++index)
      requirements_.push_back({node(&record), requirements_[index].left, requirements_[index].right});
  }

  static std::string explained(const inference& context) {
    std::vector<shape> shapes;
    for (const facts* input : context.inputs_) {
      if (input != nullptr) shapes.push_back(input->shape);
    }
    std::string text = message(context.subject(), ": ", context.contradicted().value_or(""));
    for (std::size_t index = 0; index < shapes.size() && index < 8; ++index) {
      text += message(index == 0 ? "; its inputs are " : ", ", shapes[index]);
    }
    return text;
  }

  static bool store(const out_port& output, facts&& found) {
    if (found.kind == value_kind::unknown &&
        (found.element != element_type::unknown || found.shape.has_rank())) {
      found.kind = value_kind::tensor;
    }
    if (found.kind == value_kind::tensor && !std::ranges::all_of(found.shape, &dim::is_known)) {
      dims sizes = found.shape.sizes();
      for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if (!sizes[axis].is_known()) sizes[axis] = fresh_symbol(output, axis);
      }
      found.shape = std::move(sizes);
    }
    node_record& producer = record_of(output.producer());
    producer.owner->recent_shapes.share(found.shape);
    return assign(producer, output.index(), std::move(found));
  }

  static bool assign(node_record& producer, std::size_t output, facts&& found) {
    facts& stored = producer.outputs[output].known;
    const bool changed = !identical(stored, found);
    if (changed && producer.serial < producer.owner->innermost_first_id)
      producer.owner->remember_facts(producer, output);
    stored = std::move(found);  // Even if identical, since a symbol's bounds may have changed.
    return changed;
  }

  void apply_rule(inference& context) {
    const node subject = context.subject();
    const op_description& description = record_of(subject).kind->description;
    context.engine_ = this;
    context.infer_nested_ = [](inference_engine& engine, body nested, std::span<const facts> given) {
      return engine.infer_body(nested, given);
    };
    if (subject.is<builtin_ops::constant>()) {
      context.output() = subject[builtin_ops::constant::value];
    } else if (subject.is<builtin_ops::parameter>() && record_of(subject).scope->depth == 0) {
      context.output() = input_facts(subject);
    } else if (description.infer != nullptr) {
      description.infer(context);
      evaluate_if_small(context);
    } else if (const body function = callee_of(subject)) {
      infer_call(context, function);
    } else {
      for (const out_port& output : subject.outputs()) context.output(output.index()) = output.known();
    }
    if (!subject.has_bodies()) return;
    for (const body nested : subject.bodies()) {
      if (std::ranges::find(context.inferred_bodies_, nested) == context.inferred_bodies_.end())
        infer_body(nested, {});
    }
  }

  [[nodiscard]] facts input_facts(node parameter) const {
    const value_type& declared = parameter[builtin_ops::parameter::type];
    return with_dims_changed(declared, [&](const dim& size) {
      return has_one_shape(declared) || size.is_constant()
                 ? substitute(substitute(size, assumed_->learned), assumed_->positive)
                 : dim();
    });
  }

  static void evaluate_if_small(inference& context) {
    const node subject = context.subject();
    if (context.contradicted() || !subject.has(trait::pure) || subject.has(trait::unfoldable) ||
        subject.has_bodies())
      return;
    for (const facts* input : context.inputs_) {
      if (input != nullptr && (!input->value || input->value.size() > most_evaluated_input)) return;
    }
    for (const facts& output : context.outputs_) {
      const auto count = output.shape.element_count().constant();
      if (!count || *count > most_tracked_elements) return;
    }
    if (std::optional<tensors> values = evaluation::run(context)) {
      for (std::size_t index = 0; index < values->size(); ++index) {
        if ((*values)[index]) context.output(index) = std::move((*values)[index]);
      }
    }
  }

  /// Scratch copies of functions have none of their own, so calls are looked up in the real graph.
  [[nodiscard]] body callee_of(node subject) const {
    return body(state_->function_called(record_of(subject)));
  }

  /// Each call has its own shapes and attributes, so it is inferred on a scratch copy of the function.
  void infer_call(inference& context, body function) {
    nodes_in_calls_ += function.size();
    if (nested_calls_ == most_nested_calls || nodes_in_calls_ > most_nodes_in_calls) return;
    const std::unique_ptr<graph_state> scratch = state_->make_scratch();
    const body copy(scratch->main);
    record_of(copy).depth = record_of(context.subject()).scope->depth + 1;
    record_of(copy).opsets = function.opsets();
    std::vector<out_port> arguments(context.input_count());
    std::vector<facts> given;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (!context.has_input(index)) continue;
      arguments[index] = copy.add_parameter("");
      given.push_back(context.input(index));
    }
    for (const out_port& returned : copier(context.subject(), function).splice(function, copy, arguments)) {
      copy.add_result("", returned);
    }
    ++nested_calls_;
    std::vector<facts> returned = infer_body(copy, given);
    --nested_calls_;
    for (std::size_t index = 0; index < returned.size(); ++index)
      context.output(index) = std::move(returned[index]);
  }

  graph_state* state_;
  const assumptions* assumed_;
  std::vector<requirement> requirements_;
  std::size_t nested_calls_ = 0;
  std::size_t nodes_in_calls_ = 0;
};

}  // namespace regraft::detail
