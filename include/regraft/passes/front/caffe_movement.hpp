// Caffe's layers that move elements about. Flatten and Slice have headers of their own.
#pragma once

#include <array>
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
struct pass<passes::lower_caffe_copy> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const node layer = op.root();
    const out_port copy = from_caffe::reshaped(rw, layer.operand(0), layer.out().shape().sizes());
    return op.become(std::vector(layer.output_count(), copy));
  }

  static constexpr std::array rules{
      rule<caffe_ops::split, caffe_ops::parameter, caffe_ops::shared_view>(from_caffe::when_ready<lower>)};
};

/// One that changes nothing is a Reshape too, and is left to `remove_redundant_reshapes`.
template <>
struct pass<passes::lower_caffe_reshape> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    const shape sizes = op.root().out().shape();
    const auto target = helpers::constant_target(x.shape(), sizes);
    return op.become(target ? rw.make<onnx_ops::reshape>(x, *target)
                            : from_caffe::reshaped(rw, x, sizes.sizes()));
  }

  static constexpr std::array rules{rule<caffe_ops::reshape>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_concat> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    return op.become(rw.make<onnx_ops::concat>(op.root().operands(),
                                               onnx_ops::concat::axis = op.root()[caffe_ops::concat::axis]));
  }

  static constexpr std::array rules{rule<caffe_ops::concat>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_crop> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    const ints starts = crop_offsets(op.root(), x.shape());
    const std::size_t first = x.shape().rank() - starts.size();
    auto ends = to_ints(sizes_between(op.root().out().shape(), first));
    if (!ends) return refuse("the sizes to crop to are unknown");
    for (std::size_t index = 0; index < starts.size(); ++index) (*ends)[index] += starts[index];
    return op.become(make_slice(rw, x, starts, *ends, axes_between(first, x.shape().rank())));
  }

  static constexpr std::array rules{rule<caffe_ops::crop>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_tile> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    ints repeats(x.shape().rank(), 1);
    repeats[caffe_semantics::axis_of(x.shape(), op.root()[caffe_ops::tile::axis])] =
        op.root()[caffe_ops::tile::tiles];
    return op.become(rw.make<onnx_ops::tile>(x, repeats));
  }

  static constexpr std::array rules{rule<caffe_ops::tile>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_permute> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    const ints order = caffe_semantics::permutation(op.root(), x.shape().rank());
    return op.become(rw.make<onnx_ops::transpose>(x, onnx_ops::transpose::perm = order));
  }

  static constexpr std::array rules{rule<caffe_ops::permute>(from_caffe::when_ready<lower>)};
};

/// Transposes the channels as a matrix with a row for each group.
template <>
struct pass<passes::lower_caffe_shuffle_channel> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    const shape sizes = x.shape();
    const dim groups = op.root()[caffe_ops::shuffle_channel::group];
    const out_port rows =
        reshaped(rw, x, joined({sizes[0], groups, floor_div(sizes[1], groups)}, sizes_between(sizes, 2)));
    ints order = axes_between(0, sizes.rank() + 1);
    std::swap(order[1], order[2]);
    const out_port columns = rw.make<onnx_ops::transpose>(rows, onnx_ops::transpose::perm = order);
    return op.become(reshaped(rw, columns, sizes.sizes()));
  }

  static constexpr std::array rules{rule<caffe_ops::shuffle_channel>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_batch_reindex> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const out_port indices = from_caffe::make_cast(rw, op.root().operand(1), element_type::i64);
    return op.become(rw.make<onnx_ops::gather>(op.root().operand(0), indices));
  }

  static constexpr std::array rules{rule<caffe_ops::batch_reindex>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_filter> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const out_port selector = op.root().operands().back();
    const out_port places =
        rw.make<onnx_ops::non_zero>(from_caffe::reshaped(rw, selector, {selector.shape()[0]}));
    const out_port kept = make_with_axes<onnx_ops::squeeze>(rw, places, {0});
    std::vector<out_port> tops;
    for (const out_port& top : op.root().outputs())
      tops.push_back(rw.make<onnx_ops::gather>(op.root().operand(top.index()), kept));
    return op.become(tops);
  }

  static constexpr std::array rules{rule<caffe_ops::filter>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
