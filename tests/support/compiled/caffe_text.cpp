#include "support/caffe_text.hpp"

#include "regraft/io/caffe/read.hpp"

#include "support/dialects.hpp"

namespace regraft::test {

graph parse_net(std::string_view prototxt, std::string_view caffemodel, int opset) {
  return parse_caffe(prototxt, detail::bytes_of(caffemodel), stock_dialect(), opset);
}

graph read_net(const std::filesystem::path& prototxt, const std::filesystem::path& caffemodel) {
  return read_caffe(prototxt, caffemodel, stock_dialect());
}

}  // namespace regraft::test
