#include <array>
#include <cmath>
#include <numeric>
#include <string>

#include "regraft/debug/difference.hpp"
#include "regraft/debug/interpreter.hpp"
#include "regraft/passes/back/onnx/split_to_onnx.hpp"
#include "regraft/passes/back/onnx/target.hpp"
#include "regraft/passes/front_pipeline.hpp"

#include "support/caffe_text.hpp"
#include "support/check.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

struct negate : caffe_ops::layer<"Negate"> {};

struct lower_negate : front_pass {
  static outcome lower(const site& op) { return op.become<onnx_ops::neg>(op.in()); }
  static constexpr std::array rules{rule<negate>(from_caffe::when_ready<lower>)};
};

report lower_layers(graph& net, const run_options& options) {
  static const any_pipeline passes = front_pipeline::with<lower_negate, passes::split_to_onnx>{};
  return passes.run(net, options);
}

graph lowered(graph net, const run_options& options = {}) {
  lower_layers(net, options);
  return net;
}

tensor array(const ints& extents, const floats& values) {
  return make_tensor(element_type::f32, extents, values);
}

/// 0, 1, 2, ...
tensor counting(const ints& extents) {
  floats values(static_cast<std::size_t>(checked_product(extents).value()));
  std::iota(values.begin(), values.end(), 0.0F);
  return array(extents, values);
}

std::string blob(const ints& extents, const floats& values) {
  return message(" blobs { shape { dim: ", extents, " } data: ", values, " }");
}

/// Runs one layer on `inputs`, which are called x and z, at each opset with forms of its own.
void check_layer(std::string_view type, const std::string& settings, const tensors& inputs,
                 const tensors& expected) {
  std::string text = caffe_input("x", inputs[0].extents());
  if (inputs.size() > 1) text += caffe_input("z", inputs[1].extents());
  text += caffe_layer(type, (inputs.size() > 1 ? "bottom: 'z' " : "") + settings);
  for (const int opset : {11, 17, newest_onnx_opset}) {
    INFO(text << "at opset " << opset);
    graph net = parse_net(text, {}, opset);
    require_legal(lower_layers(net, {.target = target_of<targets::onnx>()}));
    const tensors found = interpreter().run(net.main(), inputs);
    REQUIRE(found.size() == expected.size());
    for (std::size_t index = 0; index < found.size(); ++index)
      CHECK(difference(expected[index], found[index], 1e-5).value_or("").empty());
  }
}

std::string flatten_text(const ints& extents, int axis, int end_axis) {
  return caffe_input("x", extents) +
         caffe_layer("Flatten", message("flatten_param { axis: ", axis, " end_axis: ", end_axis, " }"));
}

TEST_CASE("flatten_to_reshape copies the sizes before a range that runs to the end") {
  const auto [axis, target, sizes] = GENERATE(table<int, ints, ints>(
      {{1, ints{0, -1}, ints{2, 60}}, {0, ints{-1}, ints{120}}, {2, ints{0, 0, -1}, ints{2, 3, 20}}}));
  const graph net = lowered(parse_net(flatten_text({2, 3, 4, 5}, axis, -1)));
  CHECK(operations(net) == "Reshape");
  CHECK(last_op(net).name() == "it");
  CHECK(last_op(net).operand(1).value() == make_tensor(target));
  CHECK(outputs_of(net) == message("y ", sizes));
}

TEST_CASE("flatten_to_reshape computes any other target, in which 0 is a size") {
  const ints full{2, 3, 4, 5};
  const auto [given, axis, end_axis, sizes] = GENERATE_COPY(table<ints, int, int, ints>({
      {full, 1, 2, ints{2, 12, 5}},
      {full, 0, 1, ints{6, 4, 5}},
      {full, -2, -1, ints{2, 3, 20}},
      {full, -3, -2, ints{2, 12, 5}},
      {full, 1, 1, full},
      {ints{0, 3, 4}, 1, -1, ints{0, 12}},
      {ints{0, 3, 0, 5}, 0, 1, ints{0, 0, 5}},
      {ints{2, 3, 0, 5}, 0, 1, ints{6, 0, 5}},
  }));
  const graph net = lowered(parse_net(flatten_text(given, axis, end_axis)));
  CHECK(last_op(net).is<onnx_ops::reshape>());
  CHECK(outputs_of(net) == message("y ", sizes));
  CHECK(interpreter().run(net.main(), {counting(given)}) == tensors{counting(sizes)});
}

TEST_CASE("flatten_to_reshape holds where a size turns out to be 0") {
  const graph net = lowered(parse_net("input: 'x'" + caffe_layer("Flatten")));
  CHECK(interpreter().run(net.main(), {counting({0, 3, 4})}) == tensors{counting({0, 12})});
}

TEST_CASE("a Flatten's axes are checked up front") {
  const auto axes = GENERATE(std::pair(4, -1), std::pair(3, 1), std::pair(-5, -1));
  CHECK_THAT(error_of([&] { parse_net(flatten_text({2, 3, 4, 5}, axes.first, axes.second)); }),
             mentions("Flatten 'it'") && mentions("is no range of axes"));
}

TEST_CASE("a layer in place changes the tops that share its memory, for later layers and as outputs") {
  const auto [type, settings, sizes, shares] = GENERATE(table<const char*, const char*, ints, bool>({
      {"Split", "", ints{1, 1, 2}, true},
      {"Flatten", "", ints{1, 2}, true},
      {"Reshape", "reshape_param { shape { dim: -1 } }", ints{2}, true},
      {"Concat", "", ints{1, 1, 2}, true},
      {"Slice", "", ints{1, 1, 2}, true},
      {"Permute", "permute_param { order: [0, 1] }", ints{1, 1, 2}, true},
      {"Permute", "permute_param { order: [1, 0] }", ints{1, 1, 2}, false},
      {"Dropout", "", ints{1, 1, 2}, false},
  }));
  const graph net = lowered(parse_net(caffe_input("x", {1, 1, 2}) + caffe_layer(type, settings) + R"(
      layer { type: 'Power' bottom: 'x' top: 'earlier' power_param { shift: 1 } }
      layer { type: 'Flatten' bottom: 'x' top: 'view' flatten_param { axis: 0 } }
      layer { type: 'ReLU' bottom: 'y' top: 'y' }
      layer { type: 'Power' bottom: 'x' top: 'later' power_param { shift: 1 } }
      layer { type: 'Power' bottom: 'y' top: 'y' power_param { scale: 2 } })"));
  CHECK(outputs_of(net) == message("earlier [1, 1, 2]; view [2]; later [1, 1, 2]; y ", sizes));
  CHECK(interpreter().run(net.main(), {array({1, 1, 2}, {-3, 4})}) ==
        tensors{array({1, 1, 2}, {-2, 5}), array({2}, shares ? floats{0, 8} : floats{-3, 4}),
                array({1, 1, 2}, shares ? floats{1, 5} : floats{-2, 5}), array(sizes, {0, 8})});
}

graph sliced(const ints& extents, const std::string& settings, const std::string& readers = "") {
  return lowered(parse_net(caffe_input("x", extents) + caffe_layer("Slice", settings) + readers),
                 {.only = {"slice_to_variadic_split"}});
}

TEST_CASE("slice_to_variadic_split turns points into lengths, and keeps the names") {
  const graph net = sliced({1, 6}, "top: 'b' top: 'c' slice_param { slice_point: [1, 3] }");
  CHECK(last_op(net).is<openvino_ops::variadic_split>());
  CHECK(last_op(net).operand(1).value() == make_scalar(std::int64_t{1}));
  CHECK(last_op(net).operand(2).value() == make_tensor(ints{1, 2, -1}));
  CHECK(last_op(net).name() == "it");
  CHECK(last_op(net).out(2).name() == "c");
  CHECK(outputs_of(net) == "y [1, 1]; b [1, 2]; c [1, 3]");
  CHECK(outputs_of(sliced({1, 2, 6}, "top: 'b' slice_param { axis: -1 slice_point: 2 }")) ==
        "y [1, 2, 2]; b [1, 2, 4]");
}

TEST_CASE("slice_to_variadic_split counts the declared tops, read or not") {
  const std::string tops = "top: 'b' top: 'c'";
  const graph net = sliced({1, 6}, tops);
  CHECK(last_op(net).is<openvino_ops::split>());
  CHECK(last_op(net)[openvino_ops::split::num_splits] == 3);
  CHECK(outputs_of(net) == "y [1, 2]; b [1, 2]; c [1, 2]");
  CHECK(outputs_of(sliced({1, 6}, tops, "layer { type: 'Eltwise' bottom: 'y' bottom: 'b' top: 'sum' }")) ==
        "c [1, 2]; sum [1, 2]");
  CHECK(outputs_of(sliced({1, 6}, tops, "layer { type: 'Eltwise' bottom: 'b' bottom: 'c' top: 'sum' }")) ==
        "y [1, 2]; sum [1, 2]");
}

TEST_CASE("a Slice that Caffe rejects is an error that names the layer") {
  const auto refusal = [](std::int64_t width, const char* points) {
    return error_of(
        [&] { sliced({1, width}, message("top: 'b' slice_param { slice_point: ", points, " }")); });
  };
  CHECK_THAT(refusal(4, "6"), mentions("Slice 'it'") && mentions("must rise from 1 to at most 4"));
  CHECK_THAT(refusal(4, "0"), mentions("Slice 'it'") && mentions("must rise from 1 to at most 4"));
  CHECK_THAT(refusal(6, "[2, 4]"), mentions("Slice 'it'") && mentions("need 3 tops, not 2"));
  CHECK_THAT(refusal(5, "[]"), mentions("Slice 'it'") && mentions("does not divide evenly"));
}

TEST_CASE("split_to_onnx cuts at the same places, whether or not the size is known") {
  const std::string points = "top: 'b' slice_param { slice_point: 1 }";
  const tensors parts{array({1, 1}, {0}), array({1, 3}, {1, 2, 3})};
  const tensors halves{array({1, 2}, {0, 1}), array({1, 2}, {2, 3})};
  check_layer("Slice", points, {counting({1, 4})}, parts);
  check_layer("Slice", "top: 'b'", {counting({1, 4})}, halves);
  const int opset = GENERATE(11, 18);
  const auto run_open = [&](const std::string& settings) {
    const graph net = lowered(parse_net("input: 'x'" + caffe_layer("Slice", settings), {}, opset));
    return interpreter().run(net.main(), {counting({1, 4})});
  };
  CHECK(run_open(points) == parts);
  CHECK(run_open("top: 'b'") == halves);
}

TEST_CASE("decompose_rank gives the rank as a scalar") {
  const graph net = lowered(parse(R"(<ir_version: 10, opset_import: ["": 17, "openvino": 1]>
      g (float[] x) => (int64 y) { y = openvino.Rank(x) })"));
  CHECK(operations(net) == "Shape Shape Squeeze");
  CHECK(interpreter().run(net.main(), {counting({2, 1, 4})}) == tensors{make_scalar(std::int64_t{3})});
  CHECK(interpreter().run(net.main(), {counting({})}) == tensors{make_scalar(std::int64_t{0})});
}

TEST_CASE("pooling rounds up, and averages over the padded extent") {
  const tensor ones = array({1, 1, 4, 4}, floats(16, 1));
  check_layer("Pooling", "pooling_param { pool: AVE kernel_size: 3 stride: 2 pad: 1 }", {ones},
              {array({1, 1, 3, 3}, {4 / 9.F, 2 / 3.F, 1 / 3.F, 2 / 3.F, 1, 0.5F, 1 / 3.F, 0.5F, 0.25F})});
  const tensor plane = counting({1, 1, 3, 3});
  // A third window would start in the padding.
  check_layer("Pooling", "pooling_param { kernel_size: 2 stride: 2 pad: 1 }", {plane},
              {array({1, 1, 2, 2}, {0, 2, 6, 8})});
  check_layer("Pooling", "pooling_param { pool: AVE kernel_size: 2 stride: 2 }", {plane},
              {array({1, 1, 2, 2}, {2, 3.5F, 6.5F, 8})});
  check_layer("Pooling", "pooling_param { kernel_size: 2 stride: 2 round_mode: FLOOR }", {plane},
              {array({1, 1, 1, 1}, {4})});
  check_layer("Pooling", "pooling_param { pool: AVE global_pooling: true }", {plane},
              {array({1, 1, 1, 1}, {4})});
  check_layer("Pooling", "top: 'places' pooling_param { kernel_size: 2 }", {counting({1, 2, 2, 2})},
              {array({1, 2, 1, 1}, {3, 7}), array({1, 2, 1, 1}, {3, 3})});
  check_layer("SPP", "spp_param { pyramid_height: 2 }", {counting({1, 1, 4, 4})},
              {array({1, 5}, {15, 5, 7, 13, 15})});
}

TEST_CASE("convolutions and products take their blobs in Caffe's layout") {
  const tensor x = array({1, 2, 1, 2}, {1, 2, 3, 4});
  check_layer("Convolution",
              "convolution_param { num_output: 1 kernel_h: 1 kernel_w: 2 }" +
                  blob({1, 2, 1, 2}, {1, 10, 100, 1000}) + blob({1, 1, 1, 1}, {0.5F}),
              {x}, {array({1, 1, 1, 1}, {4321.5F})});
  const std::string pointwise = "convolution_param { kernel_size: 1 bias_term: false ";
  check_layer("ConvolutionDepthwise", pointwise + "num_output: 2 }" + blob({2, 1, 1, 1}, {2, -1}), {x},
              {array({1, 2, 1, 2}, {2, 4, -3, -4})});
  check_layer("Deconvolution",
              pointwise + "num_output: 4 group: 2 stride: 2 }" + blob({2, 2, 1, 1}, {1, 2, 3, 4}), {x},
              {array({1, 4, 1, 3}, {1, 0, 2, 2, 0, 4, 9, 0, 12, 12, 0, 16})});
  check_layer("Im2col", "convolution_param { kernel_h: 1 kernel_w: 2 }", {counting({1, 1, 1, 3})},
              {array({1, 2, 1, 2}, {0, 1, 1, 2})});
  const std::string by_rows = "inner_product_param { num_output: 2 axis: 3 bias_term: false ";
  check_layer("InnerProduct", by_rows + "}" + blob({1, 1, 2, 2}, {1, 10, 0, 1}), {x},
              {array({1, 2, 1, 2}, {21, 2, 43, 4})});
  check_layer("InnerProduct", by_rows + "transpose: true }" + blob({2, 2}, {1, 10, 0, 1}), {x},
              {array({1, 2, 1, 2}, {1, 12, 3, 34})});
  check_layer("Embed",
              "embed_param { num_output: 1 input_dim: 3 }" + blob({3, 1}, {5, 6, 7}) + blob({1}, {10}),
              {array({2}, {2, 0})}, {array({2, 1}, {17, 15})});
}

TEST_CASE("normalizing layers follow Caffe's formulas") {
  const tensor x = array({1, 2, 1, 2}, {3, 0, 4, 2});
  const auto like_x = [&](const floats& values) { return tensors{array(x.extents(), values)}; };
  const std::string statistics = blob({2}, {10, 20}) + blob({2}, {30, 150});
  check_layer("BatchNorm", "batch_norm_param { eps: 1 }" + statistics + blob({1}, {10}), {x},
              like_x({1, -0.5F, 0.5F, 0}));
  check_layer("BatchNorm", "batch_norm_param { eps: 4 }" + statistics + blob({1}, {0}), {x},
              like_x({1.5F, 0, 2, 1}));
  check_layer("BatchNorm", "batch_norm_param { eps: 0 use_global_stats: false }", {x},
              like_x({1, -1, 1, -1}));
  check_layer("MVN", "mvn_param { eps: 1 }", {x}, like_x({0.6F, -0.6F, 0.5F, -0.5F}));
  check_layer("Normalize", "norm_param { across_spatial: false }" + blob({}, {5}), {x}, like_x({3, 0, 4, 5}));
  const std::string local = "lrn_param { local_size: 3 alpha: 9 beta: 1 k: 2 ";
  check_layer("LRN", local + "}", {x}, like_x({3 / 77.F, 0, 4 / 77.F, 2 / 14.F}));
  check_layer("LRN", local + "norm_region: WITHIN_CHANNEL }", {x}, like_x({0.3F, 0, 4 / 21.F, 2 / 21.F}));
  check_layer("LRN", "lrn_param { local_size: 3 alpha: 9 beta: -1 k: 2 }", {x}, like_x({231, 0, 308, 28}));
  check_layer("LRN", "lrn_param { local_size: 3 alpha: -3 beta: 1 k: 5 }", {x},
              like_x({-0.15F, 0, -0.2F, 2}));
  check_layer("Softmax", "", {array(x.extents(), {0, 5, std::log(3.F), 5})},
              like_x({0.25F, 0.5F, 0.75F, 0.5F}));
}

TEST_CASE("functions of one element") {
  const float e = std::exp(1.F);
  const auto [type, settings, values] = GENERATE_COPY(table<const char*, std::string, floats>({
      {"AbsVal", "", floats{1, 8}},
      {"BNLL", "", floats{std::log1p(1 / e), std::log1p(std::exp(8.F))}},
      {"Clip", "clip_param { min: -0.5 max: 2 }", floats{-0.5F, 2}},
      {"Clip", "clip_param { min: 2 max: -0.5 }", floats{2, 2}},
      {"Dropout", "", floats{-1, 8}},
      {"Dropout", "dropout_param { dropout_ratio: 0.75 scale_train: false }", floats{-0.25F, 2}},
      {"ELU", "elu_param { alpha: 2 }", floats{(2 / e) - 2, 8}},
      {"Exp", "exp_param { base: 2 shift: -1 }", floats{0.25F, 128}},
      {"Log", "log_param { base: 10 shift: 2 }", floats{0, 1}},
      {"Power", "power_param { power: 2 scale: 0.5 shift: 1 }", floats{0.25F, 25}},
      {"PReLU", blob({2}, {0.5F, 3}), floats{-0.5F, 8}},
      {"PReLU", "prelu_param { channel_shared: true }" + blob({}, {3}), floats{-3, 8}},
      {"ReLU", "", floats{0, 8}},
      {"ReLU", "relu_param { negative_slope: 0.1 }", floats{-0.1F, 8}},
      {"ReLU6", "", floats{0, 6}},
      {"Sigmoid", "", floats{1 / (1 + e), 1 / (1 + std::exp(-8.F))}},
      {"Swish", "swish_param { beta: 0 }", floats{-0.5F, 4}},
      {"TanH", "", floats{std::tanh(-1.F), std::tanh(8.F)}},
      {"Threshold", "threshold_param { threshold: -1 }", floats{0, 1}},
  }));
  check_layer(type, settings, {array({1, 2, 1}, {-1, 8})}, {array({1, 2, 1}, values)});
}

TEST_CASE("sums, scales and searches") {
  const tensor x = array({2, 2}, {1, -2, 3, 3});
  const tensor z = array({2, 2}, {2, 2, 0, 5});
  check_layer("Eltwise", "eltwise_param { coeff: [2, -1] }", {x, z}, {array({2, 2}, {0, -6, 6, 1})});
  check_layer("Eltwise", "eltwise_param { operation: PROD }", {x, z}, {array({2, 2}, {2, -4, 0, 15})});
  check_layer("Eltwise", "eltwise_param { operation: MAX }", {x, z}, {array({2, 2}, {2, 2, 3, 5})});
  check_layer("Scale", "scale_param { bias_term: true }" + blob({2}, {2, 3}) + blob({2}, {0, 1}), {x},
              {array({2, 2}, {2, -5, 6, 10})});
  check_layer("Scale", "scale_param { axis: 0 }", {x, array({2}, {2, 3})}, {array({2, 2}, {2, -4, 9, 9})});
  check_layer("Bias", "bias_param { num_axes: 0 }" + blob({}, {1}), {x}, {array({2, 2}, {2, -1, 4, 4})});
  check_layer("Reduction", "reduction_param { operation: ASUM axis: 1 coeff: 2 }", {x},
              {array({2}, {6, 12})});
  check_layer("Reduction", "reduction_param { operation: MEAN }", {x}, {array({}, {1.25F})});
  // Of equal values the last wins.
  check_layer("ArgMax", "argmax_param { axis: 1 }", {x}, {array({2, 1}, {0, 1})});
  check_layer("ArgMax", "argmax_param { out_max_val: true }", {x}, {array({2, 2, 1}, {0, 1, 1, 3})});
}

TEST_CASE("layers that move elements") {
  const tensor x = counting({2, 3});
  check_layer("Concat", "concat_param { concat_dim: 0 }", {x, array({1, 3}, {6, 7, 8})}, {counting({3, 3})});
  check_layer("Crop", "crop_param { axis: 1 offset: 1 }", {x, counting({9, 2})},
              {array({2, 2}, {1, 2, 4, 5})});
  check_layer("Permute", "permute_param { order: 1 }", {x}, {array({3, 2}, {0, 3, 1, 4, 2, 5})});
  check_layer("Reshape", "reshape_param { axis: 1 shape { dim: [0, 1, -1] } }", {x},
              {counting({2, 3, 1, 1})});
  check_layer("ShuffleChannel", "shuffle_channel_param { group: 2 }", {counting({1, 6})},
              {array({1, 6}, {0, 3, 1, 4, 2, 5})});
  check_layer("Split", "top: 'b'", {x}, {x, x});
  check_layer("Tile", "tile_param { tiles: 2 }", {counting({2, 1})}, {array({2, 2}, {0, 0, 1, 1})});
  check_layer("BatchReindex", "", {x, array({1}, {1})}, {array({1, 3}, {3, 4, 5})});
  check_layer("Filter", "", {x, array({2, 1}, {0, 1})}, {array({1, 3}, {3, 4, 5})});
  const std::string silenced = caffe_layer("Split", "top: 'b'") + "layer { type: 'Silence' bottom: 'y' }";
  const graph net = lowered(parse_net(caffe_input("x", {2}) + silenced));
  CHECK(outputs_of(net) == "b [2]");
  CHECK(operations(net).empty());
}

TEST_CASE("a Reshape that changes nothing is left to the middle passes") {
  const std::string same = caffe_layer("Reshape", "reshape_param { shape { dim: [0, -1] } }");
  CHECK(operations(lowered(parse_net(caffe_input("x", {2, 3}) + same))) == "Reshape");
}

TEST_CASE("PriorBox is a constant, with the boxes in the SSD fork's order") {
  floats values{3, 3, 7, 7, 2, 2, 8, 8, 1, 4, 9, 6, 4, 1, 6, 9};
  for (float& corner : values) corner /= 10;
  values.resize(32, 0.2F);
  check_layer("PriorBox", "prior_box_param { min_size: 4 max_size: 9 aspect_ratio: 4 variance: 0.2 }",
              {counting({1, 1, 1, 1}), counting({1, 1, 10, 10})}, {array({1, 2, 16}, values)});
}

std::string complaint(const std::string& text) {
  graph net = parse_net(text);
  return error_of([&] { require_legal(lower_layers(net, {.target = target_of<targets::onnx>()})); });
}

TEST_CASE("DetectionOutput has a form in OpenVINO alone") {
  const std::string text =
      caffe_input("x", {1, 8}) + caffe_input("scores", {1, 6}) + caffe_input("priors", {1, 2, 8}) +
      caffe_layer(
          "DetectionOutput",
          "bottom: 'scores' bottom: 'priors' detection_output_param { num_classes: 3 keep_top_k: 5 }");
  const graph net = lowered(parse_net(text), {.target = "openvino"});
  CHECK(last_op(net).is<openvino_ops::detection_output>());
  CHECK(outputs_of(net) == "y [1, 1, 5, 7]");
  CHECK_THAT(complaint(text), mentions("cut before it with --outputs x,scores,priors"));
}

TEST_CASE("a layer that cannot be lowered is named, with the cause") {
  const std::string input = caffe_input("x", {1, 2, 4, 4});
  CHECK_THAT(complaint(input + caffe_layer("Warp") + "layer { type: 'Softmax' bottom: 'y' top: 'y' }"),
             mentions("Warp 'it' (no rule lowers caffe.Warp)") && !mentions("Softmax"));
  CHECK_THAT(complaint(input + caffe_layer("PReLU")), mentions("PReLU 'it'") && mentions("no weights"));
  CHECK_THAT(complaint("input: 'x'" + caffe_layer("Softmax")),
             mentions("Softmax 'it'") && mentions("--input-shape"));
  CHECK_THAT(complaint(input + caffe_layer("Pooling", "pooling_param { pool: STOCHASTIC kernel_size: 2 }")),
             mentions("Pooling 'it'") && mentions("stochastic pooling has no ONNX form"));
}

TEST_CASE("one pass adds a custom layer, and the stock passes go on behind it") {
  const graph net = lowered(parse_net(caffe_input("x", {1, 2}) + caffe_layer("Negate") +
                                      "layer { type: 'Softmax' bottom: 'y' top: 'y' }"));
  CHECK(operations(net) == "Neg Softmax");
  CHECK(outputs_of(net) == "y [1, 2]");
}

}  // namespace
}  // namespace regraft::test
