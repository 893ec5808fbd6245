// What ONNX's ops do to the range and the digits of floats.
#pragma once

#include <cstddef>

#include "regraft/passes/helpers/rounding.hpp"

namespace regraft::precision {

namespace o = onnx_ops;

inline bool is_float32(const out_port& value) { return value && value.element() == element_type::f32; }

/// The ops for whose sake a model is narrowed.
inline bool is_heavy(node subject) {
  return subject.is<o::conv, o::conv_transpose, o::deform_conv, o::gemm, o::matmul, o::einsum, o::attention,
                    o::rnn, o::gru, o::lstm>();
}

/// These compute nothing, so they take whichever type needs fewer Casts.
inline bool only_moves(node subject) {
  return subject.has(trait::reshape_like) || subject.has(trait::concat_like) ||
         subject.has(trait::split_like) || subject.has(trait::identity_like) ||
         subject.is<o::transpose, o::slice, o::gather, o::gather_elements, o::gather_nd, o::expand, o::tile,
                    o::pad, o::trilu, o::where, o::depth_to_space, o::space_to_depth, o::compress, o::shape,
                    o::size, o::cast>();
}

inline bool normalizes(node subject) {
  return subject.is<o::layer_normalization, o::rms_normalization, o::group_normalization,
                    o::instance_normalization, o::lp_normalization, o::mean_variance_normalization>();
}

/// Whether the op would take its statistics in the type of its input.
inline bool has_narrow_statistics(node subject) {
  if (subject.is<o::batch_normalization>())
    return subject[o::batch_normalization::training_mode] != 0 || subject.output_count() > 1;
  if (subject.is<o::layer_normalization, o::rms_normalization>() ||
      (subject.is<o::group_normalization>() && subject.opset() >= 21))
    return subject[o::layer_normalization::stash_type] != static_cast<std::int64_t>(element_type::f32);
  return normalizes(subject) || subject.is<o::lrn>();
}

/// Whether the result is of ordinary size, whatever the operands are.
inline bool is_bounded(node subject) {
  return normalizes(subject) ||
         subject.is<o::softmax, o::hardmax, o::sigmoid, o::hard_sigmoid, o::tanh, o::erf, o::softsign,
                    o::sign, o::sin, o::cos, o::atan, o::log, o::attention>();
}

/// Whether a value near 0 there gives a large result, or one that its last digits decide.
inline bool inverts(node reader, std::size_t input) {
  if (reader.is<o::pow>())
    return input == 0 && !all_elements(reader.operand(1).value(), [](double power) { return power >= 1; });
  return reader.is<o::reciprocal, o::log, o::sqrt>() || (reader.is<o::div>() && input == 1);
}

inline bool is_soon_inverted(node subject) {
  return subject.output_count() > 0 && helpers::soon_reaches(subject.out(), inverts);
}

/// Whether the node is a root that brings squares back into range, and no deviation that is divided by.
inline bool is_length(node subject) { return subject.is<o::sqrt>() && !is_soon_inverted(subject); }

/// Whether a product sums next to nothing, as one of positions and frequencies does.
inline bool is_outer_product(node subject) {
  constexpr std::int64_t most_terms = 4;
  if (subject.is<o::einsum>()) {
    return std::ranges::all_of(subject.operands(), [&](const out_port& operand) {
      return operand.shape().sizes().size() < subject.out().shape().sizes().size();
    });
  }
  return subject.is<o::matmul, o::gemm>() &&
         provably_at_most(subject.operand(0).shape()[subject[o::gemm::trans_a] != 0 ? 0 : -1], most_terms);
}

/// Whether only further factors read the node, so that what it scales is still to come.
inline bool is_part_of_factor(node subject) {
  return subject.is<o::mul, o::div>() && subject.out().any_destination([](const in_port& use) {
    return use.consumer().is<o::mul>() && !use.consumer().operand(1 - use.index()).value();
  });
}

/// Whether the value is an input of the model, at most moved or shifted and scaled by constants.
inline bool is_raw_input(out_port value) {
  constexpr int most_steps = 8;
  for (int step = 0; step < most_steps && value && is_operation(value.producer()); ++step) {
    const node maker = value.producer();
    if (!only_moves(maker) &&
        !(maker.has(trait::elementwise) && maker.operand(1) && maker.operand(1).value()))
      return false;
    value = maker.operand(0);
  }
  return is<builtin_ops::parameter>(value) && value.producer().scope().is_main();
}

/// Whether ordinary operands give a result that float16 may not hold: a square, a long sum, or a count.
inline bool outgrows_float16(node subject) {
  if (subject.is<o::cast>())
    return is_integer(subject.operand(0).element()) && bit_width(subject.operand(0).element()) > 8;
  if (subject.is<o::scatter_nd, o::scatter_elements>()) return subject[o::scatter_nd::reduction] != "none";
  if (subject.is<o::mul>()) return subject.operand(0) == subject.operand(1);
  if (subject.is<o::pow>())
    return !all_elements(subject.operand(1).value(), [](double power) { return power >= 0 && power <= 1; });
  // The mean of a normalization that is spelled out.
  if (subject.is<o::reduce_mean, o::global_average_pool>())
    return helpers::soon_reaches(
        subject.out(), [](node reader, std::size_t input) { return reader.is<o::sub>() && input == 1; }, 2);
  return subject.is<o::range, o::exp, o::expm1, o::cosh, o::sinh, o::reduce_sum, o::reduce_sum_square,
                    o::reduce_l1, o::reduce_l2, o::reduce_prod, o::reduce_log_sum, o::reduce_log_sum_exp,
                    o::cum_sum, o::cum_prod, o::lp_pool, o::global_lp_pool, o::det, o::dft, o::stft>();
}

/// Whether every digit of the operand counts, as of an index, a coordinate or an angle.
inline bool needs_digits(node reader, std::size_t input) {
  if (reader.is<o::grid_sample, o::roi_align, o::max_roi_pool>()) return input == 1;
  if (reader.is<o::one_hot>()) return input < 2;
  return helpers::truncates(reader, input) ||
         reader.is<o::sin, o::cos, o::tan, o::bit_cast, o::unique, o::non_max_suppression, o::affine_grid>();
}

/// Whether the smallest element of the operand counts, and not only the largest.
inline bool divides_by(node reader, std::size_t input) {
  if (reader.is<o::batch_normalization>()) return input == 4;
  if (reader.op().domain.empty()) return reader.is<o::div>() && input == 1;
  return reader.has(trait::elementwise) && !reader.has(trait::commutative) && input == 1;
}

/// Whether a tiny operand is an epsilon, which leaves other values as they are, and no factor.
inline bool guards_with(node reader) {
  return reader.is<o::add, o::sub, o::sum, o::max, o::min, o::clip, o::where>();
}

}  // namespace regraft::precision
