// Small Caffe nets, without the cost of including the reader.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "regraft/core/graph.hpp"

namespace regraft::test {

/// With `stock_dialect()`. The bytes of `caffemodel` must outlive the graph.
graph parse_net(std::string_view prototxt, std::string_view caffemodel = {}, int opset = 17);
graph read_net(const std::filesystem::path& prototxt, const std::filesystem::path& caffemodel);

inline std::string caffe_input(std::string_view name, const ints& extents) {
  return message("input: '", name, "' input_shape { dim: ", extents, " }\n");
}

/// A layer called `it`, from the bottom `x` to the top `y`. `more` may add bottoms and tops.
inline std::string caffe_layer(std::string_view type, std::string_view more = "") {
  return message("layer { name: 'it' type: '", type, "' bottom: 'x' top: 'y' ", more, " }\n");
}

/// Such as `a [1, 2]; b [3]`.
inline std::string outputs_of(const graph& whole) {
  std::string text;
  for (const node result : whole.main().results())
    text += message(text.empty() ? "" : "; ", result.name(), " ", result.operand(0).shape());
  return text;
}

}  // namespace regraft::test
