// What shape rules and evaluators see.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "regraft/core/dialect.hpp"
#include "regraft/core/handles.hpp"

namespace regraft {
namespace detail {
class inference_engine;
}  // namespace detail

/// One application of a shape rule. A rule reads its inputs from here, never from the subject's ports.
/// A pure op's rule is not applied anew to a node without annotations whose attributes and inputs repeat.
class inference {
 public:
  /// To apply a rule by hand. A null entry of `inputs` is an absent input. The list must outlive this.
  inference(node subject, std::span<const facts* const> inputs)
      : subject_(subject), inputs_(inputs), outputs_(subject.output_count()) {}

  [[nodiscard]] node subject() const { return subject_; }
  [[nodiscard]] int opset() const { return subject_.opset(); }

  template <class Op, class T>
  typename attribute_key<Op, T>::result operator[](const attribute_key<Op, T>& key) const {
    return subject_[key];
  }

  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < inputs_.size() && inputs_[index] != nullptr;
  }
  /// Nothing is known of an absent input.
  [[nodiscard]] const facts& input(std::size_t index) const {
    static const facts nothing;
    return has_input(index) ? *inputs_[index] : nothing;
  }

  [[nodiscard]] std::size_t output_count() const { return outputs_.size(); }
  /// What is written to an output that the node lacks is discarded. Unknown sizes get fresh symbols.
  facts& output(std::size_t index = 0) { return index < outputs_.size() ? outputs_[index] : discarded_; }

  /// States that no run gets past this node. Only the first cause is kept, and the outputs are ignored.
  /// It is an error in the main body; a nested body may simply never run.
  template <spellable... Parts>
  void contradiction(const Parts&... cause) {
    if (!contradiction_) contradiction_ = message(cause...);
  }
  [[nodiscard]] const std::optional<std::string>& contradicted() const { return contradiction_; }

  /// States that the node fails unless the sizes are equal, and returns the more telling of them.
  /// If they cannot be, that is a contradiction, which names `what` differs and the inputs' shapes.
  dim require_equal(const dim& a, const dim& b, std::string_view what) {
    if (!a.is_known() || !b.is_known() || a == b) return a.is_known() ? a : b;
    if (provably_different(a, b)) contradiction(what, " differ: ", a, " and ", b);
    equalities_.emplace_back(a, b);
    return !a.is_constant() && (b.is_constant() || detail::fresh_depth_of(b) < detail::fresh_depth_of(a)) ? b
                                                                                                          : a;
  }

  /// States that the node fails if the size is 0.
  void require_nonzero(const dim& size) {
    if (size.is_known() && !size.is_constant()) nonzero_.push_back(size);
  }

  /// Infers a nested body of the subject from the facts of its parameters, and returns those of its
  /// results. The body keeps the facts of the last call, which therefore must hold each time it runs.
  /// Sizes that only mean something inside come back unknown.
  std::vector<facts> infer_body(body nested, std::span<const facts> parameters = {}) {
    if (infer_nested_ == nullptr) return std::vector<facts>(nested.results().size());
    inferred_bodies_.push_back(nested);
    return infer_nested_(*engine_, nested, parameters);
  }

 private:
  friend class detail::inference_engine;

  node subject_;
  std::span<const facts* const> inputs_;
  boost::container::small_vector<facts, 1> outputs_;
  facts discarded_;
  std::optional<std::string> contradiction_;
  std::vector<std::pair<dim, dim>> equalities_;
  dims nonzero_;
  std::vector<body> inferred_bodies_;
  detail::inference_engine* engine_ = nullptr;
  std::vector<facts> (*infer_nested_)(detail::inference_engine&, body, std::span<const facts>) = nullptr;
};

/// One application of an evaluator. The op's shape rule has accepted these very inputs.
class evaluation {
 public:
  /// Runs the op's evaluator on inputs that all have values. Nothing unless every output that the model asks
  /// for came out as inferred.
  static std::optional<tensors> run(inference& inferred) { return evaluation(inferred).compute_outputs(); }

  [[nodiscard]] node subject() const { return inferred_->subject(); }
  [[nodiscard]] int opset() const { return inferred_->opset(); }
  [[nodiscard]] const inference& inferred() const { return *inferred_; }

  template <class Op, class T>
  typename attribute_key<Op, T>::result operator[](const attribute_key<Op, T>& key) const {
    return subject()[key];
  }

  [[nodiscard]] std::size_t input_count() const { return inferred_->input_count(); }
  [[nodiscard]] bool has_input(std::size_t index) const { return inferred_->has_input(index); }
  /// Null if absent.
  [[nodiscard]] const tensor& input(std::size_t index) const { return inferred_->input(index).value; }

  [[nodiscard]] std::size_t output_count() const { return outputs_.size(); }
  /// What the shape rule made of an output. Its shape is static unless it depends on the data.
  [[nodiscard]] const facts& expected(std::size_t index = 0) const { return inferred_->output(index); }
  /// Ignores an output that the node lacks. Returns true, so that an evaluator can end with it.
  bool set_output(std::size_t index, tensor value) {
    if (index < outputs_.size()) outputs_[index] = std::move(value);
    return true;
  }

 private:
  explicit evaluation(inference& inferred) : inferred_(&inferred), outputs_(inferred.output_count()) {}

  std::optional<tensors> compute_outputs() {
    const evaluator compute = detail::record_of(subject()).kind->description.evaluate;
    bool complete = true;
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      outputs_[index] = expected(index).value;
      complete = complete && outputs_[index];
    }
    if (!complete && (compute == nullptr || !compute(*this))) return std::nullopt;
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      if (outputs_[index] ? !agrees(outputs_[index], expected(index)) : !subject().out(index).is_omitted()) {
        return std::nullopt;
      }
    }
    return std::move(outputs_);
  }

  static bool agrees(const tensor& value, const facts& inferred) {
    const auto extents = inferred.shape.extents();
    return (inferred.element == element_type::unknown || inferred.element == value.element()) &&
           (!extents || *extents == value.extents());
  }

  inference* inferred_;
  tensors outputs_;
};

namespace detail {

/// A node's shape rule, applied to values. A null tensor is an absent input.
class inference_on_values {
 public:
  inference_on_values(node subject, std::span<const tensor> inputs)
      : known_(inputs.size()), present_(inputs.size()), inferred_(subject, present_) {
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index]) present_[index] = &(known_[index] = inputs[index]);
    }
    if (const shape_rule rule = record_of(subject).kind->description.infer) rule(inferred_);
  }
  inference_on_values(const inference_on_values&) = delete;
  inference_on_values& operator=(const inference_on_values&) = delete;
  ~inference_on_values() = default;

  inference& inferred() { return inferred_; }
  std::optional<tensors> evaluated() {
    return inferred_.contradicted() ? std::nullopt : evaluation::run(inferred_);
  }

 private:
  std::vector<facts> known_;
  std::vector<const facts*> present_;
  inference inferred_;
};

}  // namespace detail

/// Computes a node's outputs from `inputs`, where a null tensor is an absent input. Nothing if the op
/// has no evaluator or has bodies, or if the result is undefined. The graph is not changed.
inline std::optional<tensors> evaluate(node subject, std::span<const tensor> inputs) {
  const op_description& description = detail::record_of(subject).kind->description;
  if (subject.has_bodies() || (description.infer == nullptr && description.evaluate == nullptr))
    return std::nullopt;
  return detail::inference_on_values(subject, inputs).evaluated();
}

}  // namespace regraft
