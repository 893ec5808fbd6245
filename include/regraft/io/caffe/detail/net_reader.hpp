// A parsed prototxt, and its weights if there are any, to a graph of `caffe` ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/dialects/caffe/semantics.hpp"
#include "regraft/io/caffe/detail/attribute_reader.hpp"
#include "regraft/io/caffe/detail/net_blobs.hpp"
#include "regraft/io/caffe/detail/net_tops.hpp"

namespace regraft::detail::caffe_io {

/// `INNER_PRODUCT` as `InnerProduct`. A type that is not a stock one stays as it is.
inline std::string current_type_name(const std::string& v1_name) {
  std::string letters = v1_name;
  std::erase(letters, '_');
  for (const layer_schema& schema : layer_schemas()) {
    if (same_but_for_case(letters, schema.op.name)) return std::string(schema.op.name);
  }
  return v1_name;
}

/// Good for one `read`.
class net_reader {
 public:
  net_reader(const dialect& ops, std::optional<caffemodel> weights)
      : graph_(ops), weights_(std::move(weights)), tops_(graph_.main()) {}

  graph read(std::string_view prototxt, int opset) {
    graph_.main().set_opset("", opset);
    const text_field net = prototxt_parser(prototxt).parse();
    net.allow({"name", "input", "input_shape", "input_dim", "layer", "layers", "state", "force_backward",
               "debug_info"});
    if (const text_field* state = net.find("state")) stages_ = state->list<std::string>("stage");
    if (!net.all("layer").empty() && !net.all("layers").empty())
      net.all("layers").front()->refuse("a net cannot have both 'layer' and 'layers'");
    read_net_inputs(net);
    std::vector<const text_field*> layers = net.all(net.all("layers").empty() ? "layer" : "layers");
    std::erase_if(layers, [&](const text_field* layer) { return !is_included(*layer); });
    const net_blobs blobs(layers, std::move(weights_));
    for (const text_field* layer : layers) read_layer(*layer, blobs);
    if (tops_.empty()) fail("the net has no layers and no inputs");
    tops_.add_results();
    infer_shapes(graph_);
    return std::move(graph_);
  }

 private:
  /// Whether a rule holds in the phase TEST at level 0.
  [[nodiscard]] bool holds(const text_field* rule) const {
    rule->allow({"phase", "min_level", "max_level", "stage", "not_stage"});
    const auto is_active = [&](const std::string& stage) { return std::ranges::count(stages_, stage) > 0; };
    const text_field* wanted = rule->find("phase");
    return (wanted == nullptr || wanted->choice({"TRAIN", "TEST"}) == 1) &&
           rule->get<std::int64_t>("min_level") <= 0 && rule->get<std::int64_t>("max_level") >= 0 &&
           std::ranges::all_of(rule->list<std::string>("stage"), is_active) &&
           std::ranges::none_of(rule->list<std::string>("not_stage"), is_active);
  }

  [[nodiscard]] bool is_included(const text_field& layer) const {
    const std::vector<const text_field*> include = layer.all("include");
    const std::vector<const text_field*> exclude = layer.all("exclude");
    if (!include.empty() && !exclude.empty())
      layer.refuse("a layer cannot have both include and exclude rules");
    const auto rule_holds = [&](const text_field* rule) { return holds(rule); };
    return include.empty() ? std::ranges::none_of(exclude, rule_holds)
                           : std::ranges::any_of(include, rule_holds);
  }

  void read_net_inputs(const text_field& net) {
    constexpr std::size_t legacy_axes = 4;
    const std::vector<const text_field*> names = net.all("input");
    const ints legacy = net.list<std::int64_t>("input_dim");
    std::vector<ints> shapes;
    for (const text_field* sizes : net.all("input_shape")) shapes.push_back(read_blob_shape(*sizes));
    if (!legacy.empty() && (!shapes.empty() || legacy.size() != legacy_axes * names.size()))
      net.all("input_dim").front()->refuse("each input needs four input_dim values, or else one input_shape");
    for (auto first = legacy.begin(); first != legacy.end(); first += legacy_axes)
      shapes.emplace_back(first, first + legacy_axes);
    if (!shapes.empty() && shapes.size() != names.size())
      net.all("input_shape").front()->refuse("each input needs one input_shape");
    add_inputs(names, shapes);
  }

  void read_input_layer(const text_field& layer) {
    layer.allow({"name", "type", "top", "input_param", "include", "exclude", "phase", "transform_param"});
    const std::vector<const text_field*> names = layer.all("top");
    std::vector<ints> shapes;
    if (const text_field* settings = layer.find("input_param")) {
      settings->allow({"shape"});
      for (const text_field* sizes : settings->all("shape")) shapes.push_back(read_blob_shape(*sizes));
    }
    if (shapes.size() == 1) shapes = std::vector(names.size(), shapes.front());
    if (!shapes.empty() && shapes.size() != names.size()) layer.refuse("give one shape, or one for each top");
    add_inputs(names, shapes);
  }

  /// Without any `shapes` the ranks are unknown.
  void add_inputs(const std::vector<const text_field*>& names, const std::vector<ints>& shapes) {
    using namespace caffe_semantics;
    for (std::size_t index = 0; index < names.size(); ++index) {
      const auto name = names[index]->value<std::string>();
      const ints extents = shapes.empty() ? ints() : shapes[index];
      if (extents.size() > most_axes || checked_product(extents).value_or(most_elements + 1) > most_elements)
        names[index]->refuse("the input '", name, "' cannot have the shape ", extents);
      const value_type type = tensor_type(element_type::f32, shapes.empty() ? shape() : shape(extents));
      tops_.define(*names[index], graph_.main().add_parameter(name, type), {});
    }
  }

  void read_layer(const text_field& layer, const net_blobs& weights) {
    const auto name = layer.get<std::string>("name");
    const error_context where([&] { return message("layer '", name, "'"); });
    if (layer.find("layer") != nullptr)
      layer.refuse("this is Caffe's oldest form (V0); renew it with Caffe's upgrade_net_proto_text");
    auto type = layer.get<std::string>("type");
    if (type.empty()) layer.refuse("the layer has no type");
    if (layer.name == "layers") type = current_type_name(type);
    if (type == "Input") return read_input_layer(layer);

    const std::vector<const text_field*> bottoms = layer.all("bottom");
    std::vector<out_port> operands;
    for (const text_field* bottom : bottoms) operands.push_back(tops_.read(*bottom));
    const std::optional<tensors> blobs = weights.of(layer);
    for (const tensor& blob : blobs.value_or(tensors())) {
      operands.push_back(graph_.main().add_constant(blob));
      operands.back().set_name(message(name, "/blob", operands.size() - 1 - bottoms.size()));
    }
    const std::vector<const text_field*> tops = layer.all("top");
    const node made = graph_.main().add_node({caffe_ops::domain, type}, operands, tops.size());
    made.set_name(name);
    for (attribute& setting : attribute_reader::read(layer, type)) made.set(std::move(setting));
    require_inference(layer, made);
    if (blobs) made.set(caffe_ops::any_layer::blob_count = static_cast<std::int64_t>(blobs->size()));
    for (std::size_t index = 0; index < tops.size(); ++index) {
      made.out(index).vouch(tensor_type(element_type::f32));
      tops_.define(*tops[index], made.out(index), bottoms);
    }
  }

  /// A layer's own `phase` overrides the net's.
  static void require_inference(const text_field& layer, node made) {
    using caffe_ops::batch_norm;
    const bool heeds_phase = made.is<caffe_ops::dropout>() ||
                             (made.is<batch_norm>() && made.find(batch_norm::use_global_stats) == nullptr);
    const text_field* own = heeds_phase ? layer.find("phase") : nullptr;
    if (own != nullptr && own->choice({"TRAIN", "TEST"}) == 0)
      own->refuse("with this phase Caffe runs the layer as in training; remove it to convert for inference");
  }

  graph graph_;
  std::optional<caffemodel> weights_;
  strings stages_;
  net_tops tops_;
};

}  // namespace regraft::detail::caffe_io
