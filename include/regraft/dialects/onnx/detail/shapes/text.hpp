// Shape rules of the ops on text.
#pragma once

#include <algorithm>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

inline void string_normalizer(inference& op) {
  const shape& x = op.input(0).shape;
  if (!ranked(op, 0, 1, 2)) return set_shape(op, {});
  const bool keeps_all = op[onnx_ops::string_normalizer::stopwords].empty() && provably_positive(x[-1]);
  set_shape(op, keeps_all ? x : with_size(x, x.rank() - 1, {}));
}

inline void string_split(inference& op) {
  const shape& x = op.input(0).shape;
  set_shape(op, x.has_rank() ? joined(x.sizes(), {dim()}) : shape());
  set_tensor(op, element_type::i64, x, 1);
}

inline void tf_idf_vectorizer(inference& op) {
  const shape& x = op.input(0).shape;
  const ints& slots = op[onnx_ops::tf_idf_vectorizer::ngram_indexes];
  const dim count = slots.empty() ? dim() : dim(std::ranges::max(slots)) + 1;
  set_tensor(op, element_type::f32, ranked(op, 0, 1, 2) ? with_size(x, x.rank() - 1, count) : shape());
}

inline void add_text_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::string_normalizer>(needing<1, string_normalizer>);
  ops.infer<o::string_split>(needing<1, string_split>);
  ops.infer<o::tf_idf_vectorizer>(needing<1, tf_idf_vectorizer>);
}

}  // namespace regraft::detail::onnx_shapes
