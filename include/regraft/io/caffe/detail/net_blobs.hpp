// Which blobs each layer of a net gets: the caffemodel's, the prototxt's own, or those of another layer.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "regraft/io/caffe/detail/prototxt.hpp"
#include "regraft/io/caffe/detail/weights.hpp"

namespace regraft::detail::caffe_io {

inline ints read_blob_shape(const text_field& sizes) {
  sizes.allow({"dim"});
  return sizes.list<std::int64_t>("dim");
}

/// A blob that the prototxt itself spells out.
inline tensor read_text_blob(const text_field& blob) {
  ints extents;
  if (const text_field* sizes = blob.find("shape")) {
    extents = read_blob_shape(*sizes);
  } else if (blob.find("width") != nullptr) {
    for (const char* axis : {"num", "channels", "height", "width"})
      extents.push_back(blob.get<std::int64_t>(axis));
  }
  const floats values = blob.list<float>(blob.all("double_data").empty() ? "data" : "double_data");
  require_blob_size(extents, values.size());
  return make_tensor(element_type::f32, extents, values);
}

/// Blobs whose `param` entries bear one name are one blob. As in Caffe, the last that is loaded counts.
class net_blobs {
 public:
  net_blobs(const std::vector<const text_field*>& layers, std::optional<caffemodel> weights)
      : has_weights_(weights.has_value()) {
    for (const text_field* layer : layers) {
      const auto name = layer->get<std::string>("name");
      const error_context where([&] { return message("layer '", name, "'"); });
      tensors& blobs = own_[layer];
      if (weights) blobs = weights->take(name);
      if (blobs.empty()) {
        for (const text_field* blob : layer->all("blobs")) blobs.push_back(read_text_blob(*blob));
      }
      const strings names = shared_names(*layer);
      for (std::size_t index = 0; index < std::min(names.size(), blobs.size()); ++index) {
        if (!names[index].empty()) shared_[names[index]] = blobs[index];
      }
    }
  }

  /// Nothing if neither file has any weights to offer.
  [[nodiscard]] std::optional<tensors> of(const text_field& layer) const {
    tensors blobs = own_.at(&layer);
    const strings names = shared_names(layer);
    for (std::size_t index = 0; index < names.size() && index <= blobs.size(); ++index) {
      const auto found = shared_.find(names[index]);
      if (found == shared_.end()) continue;
      if (index == blobs.size()) blobs.push_back(found->second);
      if (blobs[index].size() != found->second.size())
        fail("the blobs that share the name '", names[index], "' differ in size");
      blobs[index] = found->second.reshaped(blobs[index].extents());
    }
    return has_weights_ || !blobs.empty() ? std::optional(blobs) : std::nullopt;
  }

 private:
  /// In V1 a `param` is the name itself.
  static strings shared_names(const text_field& layer) {
    strings names;
    for (const text_field* param : layer.all("param"))
      names.push_back(param->is_message ? param->get<std::string>("name") : param->text);
    return names;
  }

  bool has_weights_;
  std::map<const text_field*, tensors> own_;
  std::map<std::string, tensor> shared_;
};

}  // namespace regraft::detail::caffe_io
