// Faults of a model as a whole, which no single message shows.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/io/onnx/detail/schema.hpp"

namespace regraft::detail::onnx_io {

/// ONNX forbids it. Functions are struck off once all that they call are, so what is left lies on or before
/// a cycle.
inline void refuse_recursion(const graph& whole) {
  std::unordered_map<body, std::vector<body>> callers;
  std::unordered_map<body, std::size_t> open_calls;
  std::vector<body> struck;
  for (const body function : whole.functions()) {
    std::size_t& open = open_calls[function];
    for_each_node(function, [&](node member) {
      const body callee = member.callee();
      if (!callee) return;
      callers[callee].push_back(function);
      ++open;
    });
    if (open == 0) struck.push_back(function);
  }
  for (std::size_t next = 0; next < struck.size(); ++next) {
    for (const body caller : callers[struck[next]]) {
      if (--open_calls[caller] == 0) struck.push_back(caller);
    }
  }
  for (const body function : whole.functions()) {
    if (open_calls[function] > 0)
      fail("the calls from the function ", function.function_id(), " run in a cycle");
  }
}

/// Training info is written back as it was read, so its data file would not lie beside the output.
inline void refuse_external_training_data(wire_view model) {
  for (const wire_view info : model.texts(model_field::training_info)) {
    for (const field_number part : {training_field::initialization, training_field::algorithm}) {
      for (const wire_view weights : info.child(part).texts(graph_field::initializer)) {
        if (weights.integer(tensor_field::data_location) == 1)
          fail("the training_info's '", weights.text(tensor_field::name),
               "' is external data; embed it first");
      }
    }
  }
}

}  // namespace regraft::detail::onnx_io
