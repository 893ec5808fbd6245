// Runs a graph with its dialect's evaluators. It is for checking rewrites, and is in no hurry.
#pragma once

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "regraft/core/inference.hpp"
#include "regraft/core/tensor_layout.hpp"
#include "regraft/debug/inputs.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/dialects/openvino/ops/control_flow.hpp"
#include "regraft/dialects/tflite/ops.hpp"

namespace regraft {

/// Holds a value for each output that it has computed; in a loop or a function, that of the last pass. Of
/// control flow it knows calls, and the branches and loops of ONNX, OpenVINO and TFLite.
class interpreter {
 public:
  /// What to do about a node whose shapes are known, but whose values cannot be computed.
  enum class gaps : std::uint8_t {
    /// Its outputs are null, and so is all that follows from them.
    leave,
    /// Its outputs get seeded stand-ins, so that what follows can still be compared.
    fill,
  };

  explicit interpreter(gaps policy = gaps::leave) : policy_(policy) {}

  /// Returns the values of the body's results. One is null if it could not be computed.
  tensors run(body scope, const tensors& arguments) {
    const std::vector<node> parameters = scope.parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index)
      values_[parameters[index].out()] = index < arguments.size() ? arguments[index] : tensor();
    for (const node member : scope.nodes()) {
      if (!member.is<builtin_ops::parameter>()) compute(member);
    }
    tensors returned;
    for (const node result : scope.results()) returned.push_back((*this)[result.operand(0)]);
    return returned;
  }

  /// Null if the value was not, or could not be, computed. The port's node may have been erased since.
  [[nodiscard]] tensor operator[](const out_port& value) const {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : tensor();
  }

  // For a tool that follows a graph as it changes.

  /// Computes a node's outputs anew from the values held for its inputs.
  void compute(node subject) {
    gaps_.erase(subject);
    tensors found = subject.output_count() > 0 ? outputs_of(subject) : tensors();
    found.resize(subject.output_count());
    for (std::size_t index = 0; index < found.size(); ++index)
      values_[subject.out(index)] = std::move(found[index]);
  }
  void set(const out_port& value, tensor held) { values_[value] = std::move(held); }

  /// Why the node's outputs are null or stand-ins; empty if they are not, or if it has not run.
  [[nodiscard]] std::string gap_at(node subject) const {
    const auto found = gaps_.find(subject);
    return found != gaps_.end() ? found->second : std::string();
  }
  void set_gap(node subject, std::string reason) { gaps_[subject] = std::move(reason); }

  [[nodiscard]] std::string why_null(const out_port& value) const {
    const std::string gap = gap_at(value.producer());
    return gap.empty() ? "the run does not reach it" : gap;
  }

  /// The first node that rejected its inputs, with the cause; empty if none has since the last call.
  std::string take_failure() { return std::exchange(failure_, {}); }

 private:
  static constexpr std::int64_t most_loop_passes = 1000;
  static constexpr int most_nested_calls = 32;

  tensors outputs_of(node subject) {
    if (subject.is<builtin_ops::constant>()) return {subject[builtin_ops::constant::value]};
    tensors inputs;
    for (const out_port& operand : subject.operands()) {
      inputs.push_back((*this)[operand]);
      if (!operand || inputs.back()) continue;
      set_gap(subject, why_null(operand));
      return {};
    }
    if (subject.is<onnx_ops::if_, openvino_ops::if_, tflite_ops::if_>() && !inputs.empty())
      return run_if(subject, inputs);
    if (subject.is<tflite_ops::while_>()) return run_while(subject, std::move(inputs));
    if (subject.is<openvino_ops::loop>() && inputs.size() >= 2)
      return run_enclosed_loop(subject, std::move(inputs));
    if (subject.is<onnx_ops::loop>() && inputs.size() >= 2) return run_loop(subject, std::move(inputs));
    if (const body function = subject.callee(); function && nested_calls_ < most_nested_calls) {
      ++nested_calls_;
      tensors returned = run(function, inputs);
      --nested_calls_;
      return with_gaps_of(subject, function, std::move(returned));
    }
    std::optional<tensors> found = evaluate(subject, inputs);
    return found ? std::move(*found) : stand_ins(subject, inputs);
  }

  static std::optional<bool> truth_of(const tensor& value) {
    return value && value.size() == 1 && is_computable(value.element())
               ? std::optional(to_scalar<bool>(value))
               : std::nullopt;
  }

  /// The branch that is not taken runs too, as far as it can, so that rewrites in it have values.
  tensors run_if(node subject, const tensors& inputs) {
    const auto truth = truth_of(inputs[0]);
    std::pair names(onnx_ops::if_::then_branch, onnx_ops::if_::else_branch);
    if (subject.is<openvino_ops::if_>()) names = {openvino_ops::if_::then_body, openvino_ops::if_::else_body};
    if (subject.is<tflite_ops::if_>()) names = {tflite_ops::if_::then_body, tflite_ops::if_::else_body};
    const body taken = subject.find_body(truth == true ? names.first : names.second);
    if (!truth || !taken) return {};
    const tensors arguments(inputs.begin() + 1, inputs.end());
    std::string earlier = take_failure();
    for (const body other : subject.bodies()) {
      if (other != taken) run(other, arguments);
    }
    failure_ = std::move(earlier);
    return with_gaps_of(subject, taken, run(taken, arguments));
  }

  tensors run_while(node subject, tensors state) {
    const body condition = subject.find_body(tflite_ops::while_::condition);
    const body scope = subject.find_body(tflite_ops::while_::body);
    for (std::int64_t pass = 0; condition && scope; ++pass) {
      tensors returned = run(condition, state);
      if (returned.size() == 1 && truth_of(returned[0]) == false)
        return with_gaps_of(subject, scope, std::move(state));
      state = run(scope, state);
      returned.insert(returned.end(), state.begin(), state.end());
      if (!may_go_on(subject, pass, returned)) break;
    }
    return {};
  }

  /// `state` starts as the trip count or -1, the condition, and the values that the body takes.
  tensors run_enclosed_loop(node subject, tensors state) {
    const body scope = subject.find_body(openvino_ops::loop::body);
    const auto carried = static_cast<std::size_t>(subject[openvino_ops::loop::carried]);
    const auto limit = facts(state[0]).integers();
    if (!scope || !limit || limit->size() != 1 ||
        carried > std::min(state.size() - 2, subject.output_count()))
      return {};
    tensor condition = state[1];
    state.erase(state.begin());
    std::vector<tensors> pieces(subject.output_count() - carried);
    for (std::int64_t pass = 0; pass != limit->front() && truth_of(condition) == true; ++pass) {
      state[0] = make_scalar(pass);
      const tensors returned = run(scope, state);
      if (!may_go_on(subject, pass, returned)) return {};
      condition = returned[0];
      std::copy_n(returned.begin() + 1, carried, state.begin() + 1);
      for (std::size_t index = 0; index < pieces.size(); ++index)
        pieces[index].push_back(returned[1 + carried + index]);
    }
    state.erase(state.begin());
    state.resize(carried);
    for (const tensors& parts : pieces) state.push_back(parts.empty() ? tensor() : concatenated(parts, 0));
    return with_gaps_of(subject, scope, std::move(state));
  }

  /// Whether a pass of a Loop gave its condition and all outputs, and is not the last that is run.
  bool may_go_on(node loop, std::int64_t pass, const tensors& returned) {
    const bool may = pass < most_loop_passes && returned.size() > loop.output_count() &&
                     std::ranges::count(returned, tensor()) == 0;
    if (!may) set_gap(loop, "a Loop could not be run to its end");
    return may;
  }

  /// `state` starts as the trip count, the condition and the carried values.
  tensors run_loop(node subject, tensors state) {
    const body scope = subject.find_body(onnx_ops::loop::body);
    const std::size_t carried = state.size() - 2;
    const auto limit = state[0] ? facts(state[0]).integers() : ints{most_loop_passes + 1};
    if (!scope || !limit || limit->size() != 1) return {};
    const bool has_condition = static_cast<bool>(state[1]);
    if (!has_condition) state[1] = make_scalar(true);
    std::vector<tensors> scanned(std::max(subject.output_count(), carried) - carried);
    for (std::int64_t pass = 0; pass < limit->front() && (!has_condition || truth_of(state[1]) == true);
         ++pass) {
      state[0] = make_scalar(pass);
      const tensors returned = run(scope, state);
      if (!may_go_on(subject, pass, returned) || returned.size() <= carried) return {};
      std::copy_n(returned.begin(), 1 + carried, state.begin() + 1);
      for (std::size_t index = 0; index < scanned.size(); ++index)
        scanned[index].push_back(returned[1 + carried + index]);
    }
    state.erase(state.begin(), state.begin() + 2);
    for (tensors& parts : scanned) state.push_back(stacked(std::move(parts)));
    return with_gaps_of(subject, scope, std::move(state));
  }

  static tensor stacked(tensors parts) {
    if (parts.empty() || bit_width(parts[0].element()) == 0) return {};
    const ints extents = parts[0].extents();
    ints longer = extents;
    longer.insert(longer.begin(), 1);
    for (tensor& part : parts) {
      if (part.extents() != extents) return {};
      part = part.reshaped(longer);
    }
    return concatenated(parts, 0);
  }

  tensors with_gaps_of(node holder, body scope, tensors returned) {
    for (const node member : scope.nodes()) {
      if (gaps_.contains(member)) set_gap(holder, gap_at(member));
    }
    return returned;
  }

  tensors stand_ins(node subject, const tensors& inputs) {
    const op_description& description = subject.description();
    detail::inference_on_values applied(subject, inputs);
    inference& inferred = applied.inferred();
    // As where a window is larger than its image.
    const shape& sizes = inferred.output().shape;
    if (description.evaluate != nullptr && sizes.has_rank() && !sizes.is_static())
      inferred.contradiction("its result has no defined size");
    if (const auto& cause = inferred.contradicted()) {
      if (failure_.empty()) failure_ = message(subject, ": ", *cause);
      set_gap(subject, "it lies in a branch that fails on these inputs");
      return {};
    }
    set_gap(subject, message(subject.op(), description.evaluate == nullptr ? " has no evaluator"
                                                                           : " could not be evaluated"));
    tensors made;
    std::mt19937 random(subject.id());
    for (std::size_t index = 0; index < subject.output_count() && policy_ == gaps::fill; ++index) {
      const facts& output = inferred.output(index);
      const auto extents = output.kind == value_kind::tensor ? output.shape.extents() : std::nullopt;
      made.push_back(output.value || !extents ? output.value
                                              : detail::seeded_tensor(output.element, *extents, 1, random));
    }
    return made;
  }

  gaps policy_;
  std::unordered_map<out_port, tensor> values_;
  std::unordered_map<node, std::string> gaps_;
  std::string failure_;
  int nested_calls_ = 0;
};

}  // namespace regraft
