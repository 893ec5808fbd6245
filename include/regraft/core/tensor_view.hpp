// Typed xtensor views of tensors. xtensor is slow to compile, so no engine header includes this one.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "regraft/core/detail/xtensor.hpp"
#include "regraft/core/tensor_values.hpp"

namespace regraft {

/// A tensor's elements as `T`. It reads them in place when they are aligned `T`s, and else from a copy.
template <number T>
  requires(!std::same_as<T, bool>)
class tensor_view {
 public:
  explicit tensor_view(tensor source) : source_(std::move(source)) {
    const bool in_place = source_.element() == element_type_of<T> &&
                          reinterpret_cast<std::uintptr_t>(source_.bytes().data()) % alignof(T) == 0;
    if (!in_place) copy_ = to_vector<T>(source_);
  }

  [[nodiscard]] std::span<const T> values() const& {
    if (!copy_.empty()) return copy_;
    return {reinterpret_cast<const T*>(source_.bytes().data()), static_cast<std::size_t>(source_.size())};
  }

  /// An xtensor expression of the tensor's shape, valid while this view lives.
  [[nodiscard]] auto array() const& {
    const xt::dynamic_shape<std::size_t> extents(source_.extents().begin(), source_.extents().end());
    return xt::adapt(values().data(), values().size(), xt::no_ownership(), extents);
  }

  void values() const&& = delete;
  void array() const&& = delete;

 private:
  tensor source_;
  std::vector<T> copy_;
};

/// Evaluates an xtensor expression into a tensor of `element`s.
template <class Expression>
[[nodiscard]] tensor to_tensor(element_type element, const xt::xexpression<Expression>& expression) {
  using value = std::conditional_t<std::same_as<typename Expression::value_type, bool>, std::uint8_t,
                                   typename Expression::value_type>;
  xt::xarray_container<std::vector<value>, xt::layout_type::row_major, xt::dynamic_shape<std::size_t>>
      values = expression;
  return make_tensor(element, ints(values.shape().begin(), values.shape().end()), values.storage());
}

}  // namespace regraft
