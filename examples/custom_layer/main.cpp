// Converts a Caffe net with a layer that regraft does not know: the Upsample of the YOLO forks.
// One front pass is all that it takes.
//
//     custom_layer NET.prototxt [NET.caffemodel] OUT.onnx

#include <cstdio>

#include "regraft/io/caffe/read.hpp"
#include "regraft/io/onnx/write.hpp"
#include "regraft/passes/back/onnx/target.hpp"
#include "regraft/passes/front/caffe_lowering.hpp"

#include "stock.hpp"

namespace {

using namespace regraft;

struct upsample : caffe_ops::layer<"Upsample"> {};

/// Repeats each pixel `scale` times down and across.
struct lower_upsample : caffe_lowering<upsample> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using onnx_ops::resize;
    const float scale = caffe_setting(m.root(), "scale", 2.0F);
    const out_port no_region;
    return rw.replace(m.root(),
                      rw.make<resize>(m.root().operand(0), no_region, make_tensor(floats{1, 1, scale, scale}),
                                      resize::coordinate_transformation_mode = "asymmetric",
                                      resize::nearest_mode = "floor"));
  }
};

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3 && argc != 4) fail("usage: custom_layer NET.prototxt [NET.caffemodel] OUT.onnx");
    graph net = read_caffe(argv[1], argc == 4 ? argv[2] : "", stock::dialect());
    require_legal(stock::pipeline().with<lower_upsample>().run(net, {.target = target_of<targets::onnx>()}));
    write_onnx(net, argv[argc - 1]);
    return 0;
  } catch (const error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
