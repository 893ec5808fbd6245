// What the reader leaves in annotations for the writers.
#pragma once

#include <filesystem>

namespace regraft::detail::caffe_io {

/// On the main body of a net whose weights came from a file.
struct weights_note {
  std::filesystem::path path;
};

}  // namespace regraft::detail::caffe_io
