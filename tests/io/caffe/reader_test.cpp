#include <string>

#include <boost/algorithm/string/replace.hpp>

#include "regraft/dialects/caffe/ops.hpp"
#include "regraft/dialects/caffe/settings.hpp"
#include "regraft/io/detail/wire.hpp"

#include "support/caffe_text.hpp"
#include "support/check.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

using detail::wire_message;

const std::string small_image = caffe_input("x", {1, 2, 4, 4});
const std::string product =
    caffe_input("x", {1, 2}) + caffe_layer("InnerProduct", "inner_product_param { num_output: 1 }");

std::string refusal(std::string_view prototxt, std::string_view caffemodel = {}) {
  return error_of([&] { parse_net(prototxt, caffemodel); });
}

node last_layer(const graph& net) { return net.main().results().back().operand(0).producer(); }

wire_message shaped(const ints& extents) {
  wire_message sizes;
  for (const std::int64_t size : extents) sizes.integer(1, size);
  return wire_message().child(7, sizes);
}

wire_message stored_blob(const ints& extents, const floats& values) {
  return shaped(extents).contents(5, make_tensor(values));
}

/// A caffemodel of one layer. Two such files, joined, are a caffemodel of both.
std::string stored(std::string_view name, const std::vector<wire_message>& blobs, bool v1 = false) {
  wire_message layer = wire_message().text(v1 ? 4 : 1, name);
  for (const wire_message& held : blobs) layer.child(v1 ? 6 : 7, held);
  return std::string(detail::as_text(wire_message().child(v1 ? 2 : 100, layer).flattened()));
}

/// The values of the last layer's blobs, one after the other.
floats weights_of(std::string_view prototxt, std::string_view caffemodel) {
  const graph net = parse_net(prototxt, caffemodel);
  floats values;
  for (const out_port& operand : last_layer(net).operands()) {
    if (operand.value()) std::ranges::copy(to_vector<float>(operand.value()), std::back_inserter(values));
  }
  return values;
}

TEST_CASE("inputs are declared in any of three ways") {
  CHECK(outputs_of(parse_net("input: 'a' input: 'b' input_dim: [1, 2, 3, 4] input_dim: [5, 6, 7, 8]")) ==
        "a [1, 2, 3, 4]; b [5, 6, 7, 8]");
  CHECK(outputs_of(parse_net(caffe_input("a", {2}) + caffe_input("b", {3, 4}))) == "a [2]; b [3, 4]");
  CHECK(outputs_of(parse_net("layer { type: 'Input' top: 'a' top: 'b' input_param { shape { dim: 7 } } }")) ==
        "a [7]; b [7]");
  CHECK(outputs_of(parse_net("input: 'a'")) == "a [...]");
  CHECK_THAT(refusal("input: 'a' input_dim: [1, 2, 3]"), mentions("each input needs four input_dim values"));
  CHECK_THAT(refusal("# nothing"), mentions("no layers and no inputs"));
}

TEST_CASE("a prototxt reads the same however it was saved") {
  const std::string text = R"(# A comment, with "a quote and a { brace
    input: "größe"  input_shape: < dim: 1, dim: 0x2; dim: [010, 8] >  # another
    layer { name: 'a' "b" type: "Pooling" bottom: "gr\303\266\303\237e" top: "y#1"
      pooling_param { pool: 1 kernel_size: 3 stride: 2 engine: CAFFE } })";
  for (const std::string& saved : {text, "\xef\xbb\xbf" + text, boost::replace_all_copy(text, "\n", "\r\n"),
                                   boost::replace_all_copy(text, "\n", "\r")}) {
    const graph net = parse_net(saved);
    CHECK(outputs_of(net) == "y#1 [1, 2, 4, 4]");
    CHECK(last_layer(net).name() == "ab");
    CHECK(last_layer(net)[caffe_ops::pooling::pool] == "AVE");
  }
}

TEST_CASE("a syntax error gives line and column") {
  CHECK(refusal("name: 'a'\nlayer {\n  top 'y'\n}") == "line 3, column 7: expected ':' or '{', not '''");
  CHECK(refusal("layer {\r\n  name: 'é' ?") ==
        "line 2, column 13: expected a field or its closing brace, not '?'");
  CHECK(refusal("layer {\n") == "line 2, column 1: expected a field or its closing brace, but the text ends");
  CHECK(refusal("\xef\xbb\xbfname: 'a\n'") == "line 1, column 7: the string does not end on its line");
  CHECK_THAT(refusal("\xff\xfen"), mentions("UTF-16"));
}

TEST_CASE("a setting that Caffe would reject names its layer") {
  CHECK(refusal(small_image + caffe_layer("Softmax", "\nsoftmax_param { axes: 1 }")) ==
        "layer 'it': line 3, column 17: softmax_param has no field 'axes'");
  const auto [type, settings, cause] = GENERATE(table<const char*, const char*, const char*>({
      {"Softmax", "softmax_param { axis: 1.5 }", "axis must be an integer, not '1.5'"},
      {"Softmax", "softmax_param { axis: 4 }", "no axis 4"},
      {"Pooling", "pooling_param { pool: MEAN }", "pool must be one of"},
      {"Pooling", "pooling_param { kernel_size: 2 pad: 2 }", "must be less than the kernel"},
      {"Slice", "slice_param { axis: 1 slice_dim: 1 }", "axis is given twice"},
      {"Concat", "concat_param { concat_dim: -1 }", "cannot be negative"},
      {"Convolution", "convolution_param { num_output: 3 kernel_size: 1 group: 2 }", "divide evenly"},
      {"Convolution", "convolution_param { num_output: 3 kernel_size: 9 }", "leaves no output"},
      {"Reshape", "reshape_param { shape { dim: 5 dim: -1 } }", "cannot hold 32 elements"},
      {"Dropout", "phase: TRAIN", "runs the layer as in training"},
      {"BatchNorm", "phase: TRAIN", "runs the layer as in training"},
      {"Eltwise", "bottom: 'z'", "no earlier layer has the top 'z'"},
      {"Split", "top: 'y'", "the top 'y' is produced twice"},
  }));
  CHECK_THAT(refusal(small_image + caffe_layer(type, settings)), mentions("'it'") && mentions(cause));
}

TEST_CASE("a bottom is the latest top of its name, and every unread top is an output") {
  const graph net = parse_net(small_image + caffe_layer("TanH") + R"(
      layer { type: 'AbsVal' bottom: 'y' top: 'before' }
      layer { type: 'ReLU' bottom: 'y' top: 'y' }
      layer { type: 'Sigmoid' bottom: 'y' top: 'y' })");
  CHECK(outputs_of(net) == "before [1, 2, 4, 4]; y [1, 2, 4, 4]");
  CHECK(net.main().results()[0].operand(0).producer().operand(0).producer().is<caffe_ops::tanh>());
  CHECK(last_layer(net).is<caffe_ops::sigmoid>());
  CHECK(last_layer(net).operand(0).producer().is<caffe_ops::relu>());
  CHECK(outputs_of(parse_net(small_image + "layer { type: 'ReLU' bottom: 'x' top: 'x' }")) ==
        "x_out [1, 2, 4, 4]");
}

TEST_CASE("a layer that Caffe spoils in place is refused") {
  const auto in_place = [](const char* rest) {
    return message(small_image, caffe_layer("TanH"), "layer { bottom: 'y' top: 'y' type: ", rest, " }");
  };
  const char* spoiled =
      GENERATE("'Eltwise' bottom: 'x'", "'LRN'", "'Pooling' pooling_param { kernel_size: 1 }");
  CHECK_THAT(refusal(in_place(spoiled)), mentions("overwrites the bottom before it reads it"));
  CHECK(operations(parse_net(in_place("'Eltwise' bottom: 'x' eltwise_param { operation: PROD }"))) ==
        "TanH Eltwise");
}

TEST_CASE("only the layers of the phase TEST are read") {
  const auto kept = [](const std::string& rules, const std::string& state = "") {
    return operations(parse_net(state + small_image + caffe_layer("ReLU", rules))) == "ReLU";
  };
  CHECK(kept("include { phase: TEST }"));
  CHECK(kept("exclude { phase: TRAIN }"));
  CHECK(kept("include { phase: TRAIN } include { phase: TEST }"));
  CHECK(kept("include { stage: 'deploy' }", "state { stage: 'deploy' }"));
  CHECK(kept("phase: TRAIN"));
  CHECK_FALSE(kept("include { phase: TRAIN }"));
  CHECK_FALSE(kept("exclude { phase: TEST }"));
  CHECK_FALSE(kept("include { stage: 'deploy' }"));
  CHECK_FALSE(kept("include { min_level: 1 }"));
}

TEST_CASE("V1 layers become the same ops") {
  const graph net = parse_net(small_image + R"(
      layers { type: TANH bottom: 'x' top: 'x' }
      layers { type: INNER_PRODUCT bottom: 'x' top: 'y' blobs_lr: 1 inner_product_param { num_output: 3 } })");
  CHECK(operations(net) == "TanH InnerProduct");
  CHECK(outputs_of(net) == "y [1, 3]");
  CHECK_THAT(refusal(small_image + caffe_layer("ReLU") + "layers { }"),
             mentions("both 'layer' and 'layers'"));
}

TEST_CASE("an unknown layer keeps its settings for a pass to read") {
  const graph net =
      parse_net(small_image + caffe_layer("Warp", "warp_param { by: [1, 2.5] edge { mode: WRAP } }"));
  CHECK(outputs_of(net) == "y [...]");
  CHECK(caffe_settings<float>(last_layer(net), "by") == floats{1, 2.5F});
  CHECK(caffe_setting<std::string>(last_layer(net), "edge.mode", "") == "WRAP");
  CHECK(caffe_setting(last_layer(net), "absent", true));
  CHECK(error_of([&] { caffe_settings<std::int64_t>(last_layer(net), "by"); }) ==
        "by must be an integer, not '2.5'");
}

TEST_CASE("blobs are read in each encoding") {
  const floats pair{1.5F, -2};
  const auto raw = [&](std::int64_t type, element_type element) {
    return shaped({1, 2}).integer(10, type).contents(12, make_tensor(element, {2}, pair));
  };
  const wire_message legacy = wire_message().integer(1, 1).integer(2, 1).integer(3, 1).integer(4, 2);
  const std::vector<wire_message> encodings{
      stored_blob({1, 2}, pair),
      wire_message(legacy).contents(5, make_tensor(pair)),
      shaped({1, 2}).real(5, 1.5F).real(6, 9).real(5, -2),
      shaped({1, 2}).contents(8, make_tensor(element_type::f64, {2}, pair)),
      raw(0, element_type::f64),
      raw(1, element_type::f32),
      raw(2, element_type::f16)};
  for (const wire_message& weights : encodings) {
    for (const bool v1 : {false, true})
      CHECK(weights_of(product, stored("it", {weights, stored_blob({1}, {3})}, v1)) == floats{1.5F, -2, 3});
  }
}

TEST_CASE("blobs are found by the layer's name among those of the training net") {
  const std::string others = stored("data", {}) + stored("loss", {stored_blob({5}, {1})});
  CHECK(weights_of(product, others + stored("it", {stored_blob({1, 2}, {1, 2}), stored_blob({1}, {3})}) +
                                others) == floats{1, 2, 3});
}

TEST_CASE("layers share the blobs whose params have one name") {
  const std::string twins = small_image + caffe_layer("Scale", "param { name: 'w' }") +
                            "layer { name: 'twin' type: 'Scale' bottom: 'y' top: 'z' param { name: 'w' } }";
  CHECK(weights_of(twins, stored("it", {stored_blob({2}, {1, 2})})) == floats{1, 2});
  CHECK(weights_of(twins, stored("twin", {stored_blob({2}, {3, 4})})) == floats{3, 4});
  CHECK_THAT(
      refusal(twins, stored("it", {stored_blob({2}, {1, 2})}) + stored("twin", {stored_blob({1}, {1})})),
      mentions("share the name 'w' differ in size"));
}

TEST_CASE("a missing blob, or one of the wrong size, names its layer") {
  const wire_message bias = stored_blob({1}, {3});
  CHECK_THAT(refusal(product, stored("other", {bias})), mentions("'it'") && mentions("hold 0 blobs"));
  CHECK_THAT(refusal(product, stored("it", {stored_blob({1, 2}, {1, 2})})),
             mentions("'it'") && mentions("for this layer, which takes 2"));
  CHECK_THAT(refusal(product, stored("it", {stored_blob({2, 1}, {1, 2}), bias})),
             mentions("'it'") && mentions("blob 0 has the shape [2, 1], but must be [1, 2]"));
  CHECK(refusal(product, stored("it", {stored_blob({1, 2}, {1, 2, 3}), bias})) ==
        "layer 'it': a blob of the shape [1, 2] holds 3 values");
}

TEST_CASE("a file that is no caffemodel is refused") {
  const std::string whole = stored("it", {stored_blob({1, 2}, {1, 2}), stored_blob({1}, {3})});
  CHECK_THAT(refusal(product, product), mentions("is text") && mentions("holds no weights"));
  CHECK_THAT(refusal(product, "\x89HDF\r\n\x1a\n"), mentions("HDF5"));
  CHECK_THAT(refusal(product, "\x0a\x03net"), mentions("holds no layers"));
  CHECK_THAT(refusal(product, whole.substr(0, whole.size() - 1)), mentions("truncated"));
  const std::string file = "examples/custom_layer/upsample.prototxt";
  CHECK(outputs_of(read_net(file, "")) == "smooth [...]");
  CHECK_THAT(error_of([&] { read_net(file, file); }), mentions(file + ": the file is text"));
}

}  // namespace
}  // namespace regraft::test
