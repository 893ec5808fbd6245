// Says why the front passes left a Caffe layer, in better words than a writer has for an op it does not know.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/dialects/caffe/detail/semantics.hpp"

namespace regraft {
namespace detail::caffe_semantics {

/// Names the first few layers.
inline std::string listed(const std::vector<node>& layers) {
  constexpr std::size_t most_named = 5;
  std::string text;
  for (std::size_t index = 0; index < std::min(layers.size(), most_named); ++index)
    text += message(index > 0 ? ", " : "", layers[index]);
  return layers.size() > most_named ? message(text, " and ", layers.size() - most_named, " more") : text;
}

}  // namespace detail::caffe_semantics

/// Fails if the main body still holds a Caffe layer, and names the layers with the most basic cause. Its
/// advice speaks of the `regraft` command's flags.
inline void require_caffe_lowered(const graph& whole, std::string_view target) {
  using namespace detail::caffe_semantics;
  std::vector<node> left = whole.main().nodes();
  std::erase_if(left, [](node member) { return member.op().domain != caffe_ops::domain; });
  if (left.empty()) return;
  const auto refuse_any = [&](const auto& test, std::string_view before, std::string_view after) {
    std::vector<node> layers = left;
    std::erase_if(layers, [&](node layer) { return !test(layer); });
    if (!layers.empty()) fail(before, listed(layers), after);
  };
  refuse_any([&](node layer) { return whole.ops().find(layer.op()) == nullptr; },
             "no pass knows the layer type of ",
             "; add a front pass for it, or cut it off with --inputs or --outputs");
  refuse_any(lacks_weights, "there are no weights for ", "; name the .caffemodel with --weights");
  refuse_any([](node layer) { return !knows_ranks(layer); }, "no shape is known for a bottom of ",
             "; state the inputs' shapes with --input-shape");
  const auto detection =
      std::ranges::find_if(left, [](node layer) { return layer.is<caffe_ops::detection_output>(); });
  if (detection != left.end() && target != "openvino") {
    fail("ONNX has no form for ", *detection, "; cut before it with --outputs ", detection->operand(0).name(),
         ",", detection->operand(1).name(), ",", detection->operand(2).name(), " or write OpenVINO IR");
  }
  fail("no pass that ran can lower ", listed(left), " with these settings");
}

}  // namespace regraft
