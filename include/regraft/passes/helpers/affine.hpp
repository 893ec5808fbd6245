// Rebuilds the nodes behind a value so that they give it scaled or shifted, with no node more than before.
// Each function returns null where it cannot, and has then made nothing that is read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/weights.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft::helpers {

/// `model` again, with some operands changed. Null if one of them is.
inline out_port rebuilt(rewriter& rw, node model,
                        std::initializer_list<std::pair<std::size_t, out_port>> changes) {
  std::vector<out_port> operands = model.operands();
  for (const auto& [index, operand] : changes) {
    if (!operand) return {};
    operands.resize(std::max(operands.size(), index + 1));
    operands[index] = operand;
  }
  return rw.make_like(model, operands);
}

inline bool only_first_output_exists(node subject) {
  return std::ranges::all_of(
      subject.outputs(), [](const out_port& output) { return output.index() == 0 || output.is_omitted(); });
}

inline bool is_inference_batch_norm(node subject) {
  using onnx_ops::batch_normalization;
  return subject.is<batch_normalization>() && only_first_output_exists(subject) &&
         subject[batch_normalization::training_mode] == 0 && subject[batch_normalization::spatial] != 0;
}

/// Whether the op ends by multiplying each channel by its operand 1 and adding its operand 2.
inline bool normalizes_channels(node subject) {
  return is_inference_batch_norm(subject) || subject.is<onnx_ops::instance_normalization>();
}

/// `values` without the leading axes that a LayerNormalization or an RMSNormalization does not normalize.
inline tensor over_normalized_axes(node norm, const tensor& values) {
  const auto axis = normalize_axis(norm[onnx_ops::layer_normalization::axis], values.rank());
  return axis && only_first_output_exists(norm) ? with_rank(values, values.rank() - *axis) : tensor();
}

/// Whether values leave the type's range in everyday use, so that no intermediate may change its scale.
inline bool has_narrow_range(element_type element) {
  return bit_width(element) < 32 && element != element_type::bf16;
}

/// Whether `value * factor` is in range wherever `value` is, so that a term may be added after it.
inline bool stays_in_range(element_type element, const tensor& factor) {
  return !has_narrow_range(element) || all_values(factor, [](double value) { return std::abs(value) <= 1; });
}

/// A factor has as many axes as the value that it scales, and broadcasts to its shape.
class scaler {
 public:
  explicit scaler(rewriter& rw) : rw_(&rw) {}

  out_port scaled(const out_port& value, const tensor& factor) {
    if (!value || !factor || ++steps_ > most_steps) return {};
    if (value.value()) return constant(value, with_rank(factor, value.value().rank()));
    if (value.use_count() != 1 || value.producer().scope() != rw_->scope() || !value.shape().has_rank())
      return {};
    const tensor aligned = with_rank(factor, value.shape().rank());
    if (!aligned || !fits_inside(aligned, value.shape())) return {};
    if (value.producer().is<onnx_ops::split>()) return split(value, aligned);
    return value.index() == 0 ? through(value.producer(), aligned) : out_port();
  }

 private:
  static constexpr int most_steps = 24;

  out_port constant(const out_port& weight, const tensor& factor) {
    const tensor product =
        may_change(weight) ? combined(weight.value(), combination::product, factor) : tensor();
    return product ? rw_->constant(product) : out_port();
  }

  out_port through(node maker, const tensor& factor) {
    if (maker.is<onnx_ops::conv, onnx_ops::conv_transpose>() || normalizes_channels(maker))
      return channels(maker, factor);
    if (maker.is<onnx_ops::layer_normalization, onnx_ops::rms_normalization>()) {
      const tensor inner = over_normalized_axes(maker, factor);
      return weights_and_bias(maker, constant(maker.operand(1), inner), inner);
    }
    if (maker.is<onnx_ops::gemm>()) {
      if (!varies_only_along(factor, 1)) return {};
      return weights_and_bias(
          maker,
          constant(maker.operand(1), along_axis(factor, maker[onnx_ops::gemm::trans_b] != 0 ? 0 : 1, 2)),
          with_rank(factor, 1));
    }
    if (maker.is<onnx_ops::matmul>()) return product_of_matrices(maker, factor);
    if (maker.is<onnx_ops::add, onnx_ops::sub, onnx_ops::mul, onnx_ops::div>())
      return arithmetic(maker, factor);
    if (maker.is<onnx_ops::transpose>()) return permuted(maker, factor);
    const bool selects = maker.is<onnx_ops::slice, onnx_ops::gather>() && factor.size() == 1;
    if (!selects && !maker.has(trait::reshape_like)) return {};
    return rebuilt(*rw_, maker, {{0, scaled(maker.operand(0), before_reshaping(maker, factor))}});
  }

  out_port weights_and_bias(node maker, const out_port& weights, const tensor& bias_factor) {
    if (!maker.operand(2)) return rebuilt(*rw_, maker, {{1, weights}});
    return rebuilt(*rw_, maker, {{1, weights}, {2, constant(maker.operand(2), bias_factor)}});
  }

  out_port channels(node maker, const tensor& factor) {
    const out_port weights = maker.operand(1);
    if (!varies_only_along(factor, 1) || !may_change(weights) || weights.value().rank() == 0) return {};
    const std::size_t rank = weights.value().rank();
    const tensor flat = factor.reshaped({factor.size()});
    if (!maker.is<onnx_ops::conv_transpose>() || flat.size() == 1) {
      return weights_and_bias(maker, constant(weights, along_axis(flat, 0, rank)), flat);
    }
    // These weights are [input channel, output channel within its group, ...].
    const std::int64_t groups = maker[onnx_ops::conv_transpose::group];
    const ints& sizes = weights.value().extents();
    if (rank < 2 || groups < 1 || sizes[0] % groups != 0 || flat.size() != sizes[1] * groups) return {};
    ints spread(rank, 1);
    std::copy_n(sizes.begin(), 2, spread.begin());
    const tensor grouped =
        broadcast_to(flat.reshaped({groups, 1, sizes[1]}), {groups, sizes[0] / groups, sizes[1]});
    return weights_and_bias(maker, constant(weights, grouped.reshaped(spread)), flat);
  }

  out_port either_operand(node maker, const tensor& factor) {
    if (factor.size() != 1 || has_narrow_range(maker.out().element())) return {};
    for (std::size_t side = 0; side < 2; ++side) {
      out_port operand;
      // A failed try is undone, since it may have moved the readers of a Split's other parts.
      const bool stands = rw_->attempt(maker, [&] {
        operand = scaled(maker.operand(side), factor);
        return operand ? outcome() : refuse("no weight can take the scale");
      });
      if (stands) return rebuilt(*rw_, maker, {{side, operand}});
    }
    return {};
  }

  out_port product_of_matrices(node maker, const tensor& factor) {
    const out_port right = maker.operand(1);
    if (right && right.value() && right.value().rank() >= 2 && varies_only_along(factor, factor.rank() - 1)) {
      return rebuilt(*rw_, maker, {{1, constant(right, with_rank(factor, 1))}});
    }
    return either_operand(maker, factor);
  }

  out_port arithmetic(node maker, const tensor& factor) {
    if (!maker.operand(0) || !maker.operand(1)) return {};
    const std::size_t side = maker.operand(1).value() ? 1 : 0;
    const out_port known = maker.operand(side);
    if (!known.value()) return maker.is<onnx_ops::mul>() ? either_operand(maker, factor) : out_port();
    const tensor compact = with_rank(factor, std::max(known.value().rank(), significant_rank(factor)));
    if (maker.is<onnx_ops::add, onnx_ops::sub>()) {
      if (!stays_in_range(maker.out().element(), factor)) return {};
      const out_port other = scaled(maker.operand(1 - side), factor);
      return other ? rebuilt(*rw_, maker, {{side, constant(known, compact)}, {1 - side, other}}) : out_port();
    }
    const bool divides = maker.is<onnx_ops::div>() && side == 1;
    return rebuilt(*rw_, maker,
                   {{side, constant(known, divides ? mapped(compact, [](double value) { return 1 / value; })
                                                   : compact)}});
  }

  out_port permuted(node maker, const tensor& factor) {
    const auto order = onnx_semantics::permutation(maker);
    if (!order) return {};
    return rebuilt(*rw_, maker,
                   {{0, scaled(maker.operand(0), transposed(factor, inverse_permutation(*order)))}});
  }

  /// Scales the one part, and the others by 1.
  out_port split(const out_port& part, const tensor& factor) {
    const node maker = part.producer();
    const auto axis = axis_from_front(maker, factor.rank());
    tensors pieces;
    for (const out_port& output : maker.outputs()) {
      if (!axis || !output.shape()[*axis].is_constant()) return {};
      ints extents = factor.extents();
      extents[*axis] = output.shape()[*axis].value();
      if (checked_product(extents).value_or(most_factor_size + 1) > most_factor_size) return {};
      pieces.push_back(broadcast_to(output == part ? factor : make_scalar(1.0), extents));
    }
    const out_port remade =
        rebuilt(*rw_, maker, {{0, scaled(maker.operand(0), concatenated(pieces, *axis))}});
    if (!remade) return {};
    for (const out_port& output : maker.outputs()) {
      if (output != part && !rw_->replace(output, remade.producer().out(output.index()))) return {};
    }
    return remade.producer().out(part.index());
  }

  static std::size_t significant_rank(const tensor& factor) {
    const auto first =
        std::ranges::find_if(factor.extents(), [](std::int64_t extent) { return extent != 1; });
    return static_cast<std::size_t>(factor.extents().end() - first);
  }

  /// The factor for the input of a reshape, if some last axes of both hold the same elements.
  static tensor before_reshaping(node maker, const tensor& factor) {
    if (factor.size() == 1) return factor.reshaped({});
    const std::span<const dim> from = maker.operand(0).shape().sizes();
    const std::span<const dim> to = maker.out().shape().sizes();
    for (std::size_t kept = significant_rank(factor); kept <= to.size(); ++kept) {
      const auto extents = to_ints(to.last(kept));
      const auto count = extents ? checked_product(*extents) : std::nullopt;
      if (!count || *count > most_factor_size) return {};
      for (std::size_t taken = 1; taken <= from.size(); ++taken) {
        const auto original = to_ints(from.last(taken));
        if (original && checked_product(*original) == count)
          return broadcast_to(with_rank(factor, kept), *extents).reshaped(*original);
      }
    }
    return {};
  }

  static constexpr std::int64_t most_factor_size = 1 << 16;

  rewriter* rw_;
  int steps_ = 0;
};

/// `value * factor`, where the factor is a tensor of doubles that broadcasts to the value's shape.
inline out_port scaled_value(rewriter& rw, const out_port& value, const tensor& factor) {
  return is_finite(factor) ? scaler(rw).scaled(value, factor) : out_port();
}

/// The same for `value + offset`, through the bias of the value's producer.
inline out_port shifted_value(rewriter& rw, const out_port& value, const tensor& offset) {
  const node maker = value.producer();
  if (value.use_count() > 1 || value.index() != 0 || maker.scope() != rw.scope() || !value.shape().has_rank())
    return {};
  const tensor aligned = with_rank(offset, value.shape().rank());
  if (!aligned || !fits_inside(aligned, value.shape()) ||
      std::ranges::any_of(maker.operands(), is_dequantized))
    return {};

  tensor added;
  if (maker.is<onnx_ops::conv, onnx_ops::conv_transpose>() || normalizes_channels(maker)) {
    if (!varies_only_along(aligned, 1) || !value.shape()[1].is_constant()) return {};
    added = broadcast_to(aligned.reshaped({aligned.size()}), {value.shape()[1].value()});
  } else if (maker.is<onnx_ops::layer_normalization>() && maker.operand(1).shape().is_static()) {
    const tensor inner = over_normalized_axes(maker, aligned);
    const ints extents = maker.operand(1).shape().extents().value_or(ints{});
    if (inner && broadcasts_to(inner.extents(), extents)) added = broadcast_to(inner, extents);
  } else if (maker.is<onnx_ops::gemm>() && maker[onnx_ops::gemm::beta] == 1) {
    added = offset;
  }
  const out_port bias = maker.operand(2);
  if (!added || !(bias ? may_change(bias) : is_computable(value.element()))) return {};
  const tensor sum = combined(bias ? bias.value() : make_scalar(value.element(), 0), combination::sum, added);
  // A term beside a bias of 16 bits may be there because the bias cannot hold it.
  if (sum && bias && bit_width(sum.element()) < 32 &&
      as_doubles(sum) != combined(as_doubles(bias.value()), combination::sum, added))
    return {};
  return sum ? rebuilt(rw, maker, {{2, rw.constant(sum)}}) : out_port();
}

}  // namespace regraft::helpers
