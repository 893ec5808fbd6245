// Caffe's layers that move elements about. Flatten and Slice have headers of their own.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct remove_caffe_silence;
struct lower_caffe_copy;
struct lower_caffe_reshape;
struct lower_caffe_concat;
struct lower_caffe_crop;
struct lower_caffe_tile;
struct lower_caffe_permute;
struct lower_caffe_shuffle_channel;
struct lower_caffe_batch_reindex;
struct lower_caffe_filter;
}  // namespace passes

template <>
struct pass<passes::remove_caffe_silence> : front_pass {
  static constexpr auto pattern = op<caffe_ops::silence>;

  static outcome rewrite(const auto& m, rewriter& /*rw*/) {
    m.root().erase();
    return {};
  }
};

/// Each top of these layers is their first input, in the shape that inference found.
template <>
struct pass<passes::lower_caffe_copy>
    : caffe_lowering<caffe_ops::split, caffe_ops::parameter, caffe_ops::shared_view> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const node layer = m.root();
    const out_port copy = detail::caffe_passes::reshaped(rw, layer.operand(0), layer.out().shape().sizes());
    return rw.replace(layer, std::vector(layer.output_count(), copy));
  }
};

/// One that changes nothing is a Reshape too, and is left to `remove_redundant_reshapes`.
template <>
struct pass<passes::lower_caffe_reshape> : caffe_lowering<caffe_ops::reshape> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port x = m.root().operand(0);
    const shape sizes = m.root().out().shape();
    const auto target = helpers::constant_target(x.shape(), sizes);
    return rw.replace(m.root(), target ? rw.make<onnx_ops::reshape>(x, *target)
                                       : detail::caffe_passes::reshaped(rw, x, sizes.sizes()));
  }
};

template <>
struct pass<passes::lower_caffe_concat> : caffe_lowering<caffe_ops::concat> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(),
                      rw.make<onnx_ops::concat>(m.root().operands(),
                                                onnx_ops::concat::axis = m.root()[caffe_ops::concat::axis]));
  }
};

template <>
struct pass<passes::lower_caffe_crop> : caffe_lowering<caffe_ops::crop> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using namespace detail::caffe_passes;
    const out_port x = m.root().operand(0);
    const ints starts = crop_offsets(m.root(), x.shape());
    const std::size_t first = x.shape().rank() - starts.size();
    auto ends = to_ints(sizes_between(m.root().out().shape(), first));
    if (!ends) return refuse("the sizes to crop to are unknown");
    for (std::size_t index = 0; index < starts.size(); ++index) (*ends)[index] += starts[index];
    return rw.replace(m.root(), make_slice(rw, x, starts, *ends, axes_between(first, x.shape().rank())));
  }
};

template <>
struct pass<passes::lower_caffe_tile> : caffe_lowering<caffe_ops::tile> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port x = m.root().operand(0);
    ints repeats(x.shape().rank(), 1);
    repeats[detail::caffe_semantics::axis_of(x.shape(), m.root()[caffe_ops::tile::axis])] =
        m.root()[caffe_ops::tile::tiles];
    return rw.replace(m.root(), rw.make<onnx_ops::tile>(x, repeats));
  }
};

template <>
struct pass<passes::lower_caffe_permute> : caffe_lowering<caffe_ops::permute> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port x = m.root().operand(0);
    const ints order = detail::caffe_semantics::permutation(m.root(), x.shape().rank());
    return rw.replace(m.root(), rw.make<onnx_ops::transpose>(x, onnx_ops::transpose::perm = order));
  }
};

/// Transposes the channels as a matrix with a row for each group.
template <>
struct pass<passes::lower_caffe_shuffle_channel> : caffe_lowering<caffe_ops::shuffle_channel> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using namespace detail::caffe_passes;
    const out_port x = m.root().operand(0);
    const shape sizes = x.shape();
    const dim groups = m.root()[caffe_ops::shuffle_channel::group];
    const out_port rows =
        reshaped(rw, x, joined({sizes[0], groups, floor_div(sizes[1], groups)}, sizes_between(sizes, 2)));
    ints order = axes_between(0, sizes.rank() + 1);
    std::swap(order[1], order[2]);
    const out_port columns = rw.make<onnx_ops::transpose>(rows, onnx_ops::transpose::perm = order);
    return rw.replace(m.root(), reshaped(rw, columns, sizes.sizes()));
  }
};

template <>
struct pass<passes::lower_caffe_batch_reindex> : caffe_lowering<caffe_ops::batch_reindex> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port indices = detail::caffe_passes::make_cast(rw, m.root().operand(1), element_type::i64);
    return rw.replace(m.root(), rw.make<onnx_ops::gather>(m.root().operand(0), indices));
  }
};

template <>
struct pass<passes::lower_caffe_filter> : caffe_lowering<caffe_ops::filter> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port selector = m.root().operands().back();
    const out_port places =
        rw.make<onnx_ops::non_zero>(detail::caffe_passes::reshaped(rw, selector, {selector.shape()[0]}));
    const out_port kept = make_with_axes<onnx_ops::squeeze>(rw, places, {0});
    std::vector<out_port> tops;
    for (const out_port& top : m.root().outputs())
      tops.push_back(rw.make<onnx_ops::gather>(m.root().operand(top.index()), kept));
    return rw.replace(m.root(), tops);
  }
};

}  // namespace regraft
