// What each top of a net holds, as its layers run in their order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "regraft/dialects/caffe/ops.hpp"
#include "regraft/io/caffe/detail/prototxt.hpp"

namespace regraft::detail::caffe_io {

/// Whether Caffe gives the layer's tops the memory of its bottom.
inline bool shares_memory(node layer) {
  using namespace caffe_ops;
  if (layer.input_count() != 1) return false;
  if (layer.is<permute>()) {
    std::int64_t axis = 0;
    return std::ranges::all_of(layer[permute::order], [&](std::int64_t given) { return given == axis++; });
  }
  return layer.is<split, flatten, reshape, concat>() || (layer.is<slice>() && layer.output_count() == 1);
}

/// Whether Caffe writes to the layer's top before it has read the bottom, which spoils the layer in place.
inline bool writes_before_reading(node layer) {
  using namespace caffe_ops;
  return layer.is<pooling>() || (layer.is<eltwise>() && layer[eltwise::operation] != "PROD") ||
         (layer.is<lrn>() && layer[lrn::norm_region] == "ACROSS_CHANNELS");
}

/// A layer in place changes every top that lies in the same memory, for the layers after it and as an output.
class net_tops {
 public:
  explicit net_tops(body scope) : scope_(scope) {}

  [[nodiscard]] bool empty() const { return tops_.empty(); }

  out_port read(const text_field& bottom) {
    const auto found = latest_.find(bottom.value<std::string>());
    if (found == latest_.end()) bottom.refuse("no earlier layer has the top '", bottom.text, "'");
    tops_[found->second].is_read = true;
    return contents(tops_[found->second]);
  }

  /// A layer may reuse only the name of one of its own `bottoms`, and so work in place.
  void define(const text_field& name, const out_port& value, const std::vector<const text_field*>& bottoms) {
    const node layer = value.producer();
    const auto found = latest_.find(name.value<std::string>());
    std::size_t memory = last_written_.size();
    if (found != latest_.end()) {
      const bool is_bottom = std::ranges::count(bottoms, name.text, &text_field::text) > 0;
      if (!is_bottom || tops_[found->second].value.producer() == layer)
        name.refuse("the top '", name.text, "' is produced twice");
      if (writes_before_reading(layer))
        name.refuse("in place, Caffe overwrites the bottom before it reads it; give the top another name");
      memory = tops_[found->second].memory;
    }
    if (shares_memory(layer) && !bottoms.empty()) {
      memory = tops_[latest_.at(bottoms.front()->text)].memory;
    } else {
      last_written_.resize(std::max(last_written_.size(), memory + 1));
      last_written_[memory] = value;
    }
    value.set_name(name.text);
    latest_[name.text] = tops_.size();
    tops_.push_back({name.text, value, memory, last_written_[memory]});
  }

  /// For each top that no layer reads. An input that has been overwritten cannot lend its name to an output.
  void add_results() {
    const std::vector<node> inputs = scope_.parameters();
    for (top& unread : tops_) {
      if (unread.is_read) continue;
      const out_port value = contents(unread);
      std::string name = unread.name;
      const auto clashes = [&](node input) { return input.out() != value && input.out().name() == name; };
      if (std::ranges::any_of(inputs, clashes)) {
        while (latest_.contains(name)) name += "_out";
      }
      scope_.add_result(name, value);
    }
  }

 private:
  struct top {
    std::string name;
    out_port value;
    std::size_t memory;
    /// What had last been written to the memory when `value` was made.
    out_port reflects;
    bool is_read = false;
  };

  out_port contents(top& held) {
    const out_port written = last_written_[held.memory];
    if (held.reflects == written) return held.value;
    held.value = scope_.add<caffe_ops::shared_view>({written, held.value}).out();
    held.value.vouch(tensor_type(element_type::f32));
    held.value.set_name(held.name);
    held.reflects = written;
    return held.value;
  }

  body scope_;
  std::vector<top> tops_;
  std::map<std::string, std::size_t> latest_;
  /// For each memory.
  std::vector<out_port> last_written_;
};

}  // namespace regraft::detail::caffe_io
