// Arithmetic on weights, for the passes that fold one constant into another.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <vector>

#include "regraft/core/handles.hpp"
#include "regraft/core/tensor_layout.hpp"

namespace regraft::helpers {

/// Factors and offsets are tensors of doubles, so that a weight is rounded once.
template <class Change>
tensor mapped(const tensor& source, const Change& change) {
  std::vector<double> values = to_vector<double>(source);
  for (double& value : values) value = change(value);
  return make_tensor(element_type::f64, source.extents(), values);
}

inline tensor as_doubles(const tensor& source) { return mapped(source, std::identity{}); }

template <class Test>
bool all_values(const tensor& source, const Test& test) {
  return std::ranges::all_of(to_vector<double>(source), test);
}

inline bool is_finite(const tensor& source) {
  return all_values(source, [](double value) { return std::isfinite(value); });
}

/// With leading axes of size 1 added or dropped. Null if other sizes would have to go.
inline tensor with_rank(const tensor& source, std::size_t rank) {
  if (source.rank() == rank) return source;
  ints extents = source.extents();
  while (extents.size() > rank && extents.front() == 1) extents.erase(extents.begin());
  if (extents.size() > rank) return {};
  extents.insert(extents.begin(), rank - extents.size(), 1);
  return source.reshaped(std::move(extents));
}

/// A vector laid along `axis` of a tensor of `rank` axes.
inline tensor along_axis(const tensor& values, std::size_t axis, std::size_t rank) {
  ints extents(rank, 1);
  extents[axis] = values.size();
  return values.reshaped(std::move(extents));
}

inline bool varies_only_along(const tensor& source, std::size_t axis) {
  return axis < source.rank() && source.size() == source.extents()[axis];
}

/// Whether broadcasting `source` with a value of shape `sizes` provably leaves that shape as it is.
inline bool fits_inside(const tensor& source, const shape& sizes) {
  return source.rank() == 0 || (sizes.has_rank() && broadcast(sizes, shape(source.extents())) == sizes);
}

enum class combination : std::uint8_t { sum, product };

/// Walks a weight in order, combining it with a tensor that varies along one of its axes at most.
class axis_combiner {
 public:
  /// Nothing unless `weight` holds floats, and `other` is such a tensor.
  static std::optional<axis_combiner> of(const tensor& weight, combination how, const tensor& other) {
    const tensor aligned = with_rank(other, weight.rank());
    if (weight.element() != element_type::f32 || weight.size() == 0 || other.rank() > weight.rank())
      return {};
    if (other.size() == 1) return axis_combiner(how, other, weight.size());
    for (std::size_t axis = 0; axis < weight.rank(); ++axis) {
      if (varies_only_along(aligned, axis) && weight.extents()[axis] == other.size())
        return axis_combiner(how, other, row_major_strides(weight.extents())[axis]);
    }
    return {};
  }

  /// Writes to `target` what becomes of the weight's next bytes. Returns whether all of it is finite.
  bool combine(byte_span source, std::byte* target) {
    bool finite = true;
    while (!source.empty()) {
      const std::size_t count = std::min(run_left_, source.size() / sizeof(float));
      const double* const others = &others_[place_];
      const auto apply = [&](const auto& other_at) {
        return how_ == combination::sum
                   ? combine_run(source.data(), target, count, std::plus{}, other_at)
                   : combine_run(source.data(), target, count, std::multiplies{}, other_at);
      };
      finite &= is_last_axis_
                    ? apply([at = others + (run_ - run_left_)](std::size_t index) { return at[index]; })
                    : apply([other = *others](std::size_t /*index*/) { return other; });
      source = source.subspan(count * sizeof(float));
      target += count * sizeof(float);
      run_left_ -= count;
      if (run_left_ > 0) continue;
      run_left_ = run_;
      place_ = is_last_axis_ || place_ + 1 == others_.size() ? 0 : place_ + 1;
    }
    return finite;
  }

 private:
  axis_combiner(combination how, const tensor& other, std::int64_t stride)
      : how_(how),
        others_(to_vector<double>(other)),
        is_last_axis_(stride == 1),
        run_(is_last_axis_ ? others_.size() : static_cast<std::size_t>(stride)),
        run_left_(run_) {}

  /// In blocks of a fixed size, which compilers turn into vector instructions.
  template <class Operation, class Other>
  static bool combine_run(const std::byte* source, std::byte* target, std::size_t count, Operation operation,
                          const Other& other_at) {
    std::uint32_t overflows = 0;
    const auto combine_block = [&]<std::size_t Size>(std::size_t first, std::array<float, Size> block) {
      std::memcpy(block.data(), source + (first * sizeof(float)), sizeof(block));
      for (std::size_t index = 0; index < Size; ++index) {
        block[index] = static_cast<float>(operation(block[index], other_at(first + index)));
        // Only the greatest exponent carries into the sign's place.
        overflows |= (std::bit_cast<std::uint32_t>(block[index]) & 0x7f80'0000U) + 0x80'0000U;
      }
      std::memcpy(target + (first * sizeof(float)), block.data(), sizeof(block));
    };
    std::size_t done = 0;
    for (; done + 8 <= count; done += 8) combine_block(done, std::array<float, 8>{});
    for (; done < count; ++done) combine_block(done, std::array<float, 1>{});
    return overflows >> 31U == 0;
  }

  combination how_;
  std::vector<double> others_;
  bool is_last_axis_;
  /// How many elements in a row meet the same one of `others_` or, along the last axis, all of them in turn.
  std::size_t run_;
  std::size_t run_left_;
  std::size_t place_ = 0;
};

inline byte_buffer combined_bytes(const tensor& weight, combination how, const tensor& other,
                                  const ints& extents) {
  std::vector<double> values = to_vector<double>(broadcast_to(weight, extents));
  const std::vector<double> others =
      to_vector<double>(other.size() == 1 ? other : broadcast_to(other, extents));
  const std::size_t step = others.size() == 1 ? 0 : 1;
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] =
        how == combination::sum ? values[index] + others[index * step] : values[index] * others[index * step];
  }
  return to_bytes(weight.element(), values);
}

inline tensor deferred_combination(const tensor& weight, combination how, const tensor& other,
                                   const ints& extents) {
  return tensor::deferred(weight.element(), extents, [=](const byte_sink& sink) {
    constexpr std::size_t block_size = std::size_t{256} << 10U;
    auto combiner = axis_combiner::of(weight, how, other);
    if (!combiner) return sink(combined_bytes(weight, how, other, extents));
    byte_buffer block;
    weight.stream([&](byte_span piece) {
      for (; !piece.empty(); piece = piece.subspan(block.size())) {
        block.resize(std::min(piece.size(), block_size));
        combiner->combine(piece.first(block.size()), block.data());
        sink(block);
      }
    });
  });
}

/// Whether an element of a product lost so much to the bottom of its type's range that it is more than
/// rounding. Each counts alone, since a small weight may meet a large input.
inline bool underflows(const tensor& weight, const tensor& factor, const tensor& product) {
  const std::vector<double> exact = to_vector<double>(
      tensor::owning(element_type::f64, product.extents(),
                     combined_bytes(as_doubles(weight), combination::product, factor, product.extents())));
  const std::vector<double> stored = to_vector<double>(product);
  const double rounding = product.element() == element_type::bf16 ? 0x1p-7 : 0x1p-10;
  return !std::ranges::equal(exact, stored, [&](double wanted, double kept) {
    return std::abs(wanted - kept) <= std::abs(wanted) * rounding;
  });
}

/// `weight` plus or times `other`, in the weight's type. Null if that leaves the type's range, or is larger
/// than both. A large float weight under a moderate factor is not read until it is written.
inline tensor combined(const tensor& weight, combination how, const tensor& other) {
  if (!weight || !other || !is_floating(weight.element()) || !is_computable(weight.element())) return {};
  const ints extents = broadcast(shape(weight.extents()), shape(other.extents())).extents().value_or(ints{});
  if (!broadcasts_to(weight.extents(), extents) || !broadcasts_to(other.extents(), extents) ||
      checked_product(extents) > std::max(weight.size(), other.size())) {
    return {};
  }
  const auto is_moderate = [](double value) {
    return value == 0 || (std::abs(value) > 0x1p-24 && std::abs(value) < 0x1p24);
  };
  const bool has_room = bit_width(weight.element()) >= 32 && all_values(other, is_moderate);
  if (has_room && weight.size() >= worth_deferring) return deferred_combination(weight, how, other, extents);
  if (auto combiner = has_room && weight.size() > 1 ? axis_combiner::of(weight, how, other) : std::nullopt) {
    byte_buffer bytes(weight.byte_size());
    const bool finite = combiner->combine(weight.bytes(), bytes.data());
    return finite ? tensor::owning(weight.element(), extents, std::move(bytes)) : tensor();
  }
  const tensor result =
      tensor::owning(weight.element(), extents, combined_bytes(weight, how, other, extents));
  const bool lost =
      how == combination::product && (!has_room || weight.size() == 1) && underflows(weight, other, result);
  return is_finite(result) && !lost ? result : tensor();
}

/// Whether a pass may make its own changed copy of a constant. A large one with other readers would then
/// be in the file twice.
inline bool may_change(const out_port& weight) {
  constexpr std::size_t most_duplicated = 4096;
  return weight && weight.value() &&
         (weight.use_count() == 1 || weight.value().byte_size() <= most_duplicated);
}

inline bool is_dequantized(const out_port& value) { return value && value.producer().has(trait::unfoldable); }

}  // namespace regraft::helpers
