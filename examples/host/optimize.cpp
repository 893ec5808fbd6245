// All that the host needs to use regraft: its ops, the way in, the way out, two passes of its own,
// and what its runtime takes.
#include "regraft/core/graph.hpp"
#include "regraft/core/value_names.hpp"
#include "regraft/passes/structural_pipeline.hpp"
#include "regraft/rewrite/target.hpp"

#include "net.hpp"

namespace {

using namespace regraft;

// The ops. Their traits are what the stock structural passes go by.

template <fixed_string Name, trait Kind = trait::none>
struct tag : op_tag<"host", Name> {
  static constexpr trait traits = trait::pure | Kind;
  static std::optional<std::int64_t> working_axis(node /*subject*/) { return 0; }
};
struct relu : tag<"Relu"> {};
struct negate : tag<"Negate"> {};
struct copy : tag<"Copy", trait::identity_like> {};
struct join : tag<"Join", trait::concat_like> {};
struct halve : tag<"Halve", trait::split_like> {};
struct scale : tag<"Scale"> {
  static constexpr attribute_key<scale, float> factor{"factor", 1.0F};
};
struct dense : tag<"Dense"> {
  static constexpr attribute_key<dense, std::int64_t> rectified{"rectified", 0};
};

value_type vector_of(const dim& size) { return tensor_type(element_type::f32, {size}); }

dialect host_ops() {
  dialect ops;
  ops.infer<relu, negate, copy, scale>([](inference& op) { op.output() = op.input(0).type(); });
  ops.infer<dense>([](inference& op) { op.output() = vector_of(op.input(1).shape[0]); });
  ops.infer<join>(
      [](inference& op) { op.output() = vector_of(op.input(0).shape[0] + op.input(1).shape[0]); });
  ops.infer<halve>(
      [](inference& op) { op.output(0) = op.output(1) = vector_of(floor_div(op.input(0).shape[0], 2)); });
  return ops;
}

// The way in and the way out.

struct placement {
  int device;
};

graph import_net(const host::net& source, const dialect& ops) {
  graph whole(ops);
  const body main = whole.main();
  std::map<std::string, out_port> values{
      {source.input, main.add_parameter(source.input, vector_of(source.input_size))}};
  for (const host::layer& layer : source.layers) {
    const node made = main.add_node({"host", layer.type}, {}, layer.outputs.size());
    made.set_name(layer.name);
    annotate(made, placement{layer.device});
    for (const std::string& name : layer.inputs) made.add_input().connect(values[name]);
    for (const out_port& output : made.outputs()) {
      output.set_name(layer.outputs[output.index()]);
      values[layer.outputs[output.index()]] = output;
    }
    if (made.is<scale>()) made.set(scale::factor = layer.factor);
    if (!made.is<dense>()) continue;
    const ints extents{static_cast<std::int64_t>(layer.rows), static_cast<std::int64_t>(layer.columns)};
    const byte_span weights = std::as_bytes(std::span(layer.weights, layer.rows * layer.columns));
    made.add_input().connect(main.add_constant(tensor::borrowing(element_type::f32, extents, weights)));
    made.set(dense::rectified = layer.rectified ? 1 : 0);
  }
  main.add_result(source.output, values[source.output]);
  return whole;
}

std::vector<host::layer> export_layers(const graph& whole) {
  const value_names names(whole.main());
  std::vector<host::layer> layers;
  for (const node member : whole.main().nodes()) {
    if (!is_operation(member)) continue;
    host::layer& layer = layers.emplace_back();
    layer.type = member.op().name;
    layer.name = member.name();
    layer.device = member.notes().find<placement>()->device;
    layer.factor = member[scale::factor];
    layer.rectified = member[dense::rectified] != 0;
    for (const out_port& output : member.outputs()) layer.outputs.emplace_back(names[output]);
    for (const out_port& input : member.operands()) {
      if (!input.value()) layer.inputs.emplace_back(names[input]);
    }
    if (!member.is<dense>()) continue;
    const tensor& weights = member.operand(1).value();
    layer.weights = reinterpret_cast<const float*>(weights.bytes().data());
    layer.rows = static_cast<std::size_t>(weights.extents()[0]);
    layer.columns = static_cast<std::size_t>(weights.extents()[1]);
  }
  return layers;
}

// The host's own passes. They join the group of the stock ones, and take turns with them.

struct fuse_scales : simplification {
  static constexpr auto pattern = op<scale>("inner"_c = op<scale>("x"_c));

  static outcome rewrite(const auto& m, rewriter& rw) {
    const float both = m.root()[scale::factor] * m["inner"_c][scale::factor];
    return rw.replace(m.root(), rw.make<scale>(m["x"_c], scale::factor = both));
  }
};

struct fuse_relu_into_dense : simplification {
  static constexpr auto pattern = op<relu>("product"_c = op<dense> && used_once);

  static outcome rewrite(const auto& m, rewriter& rw) {
    m["product"_c].producer().set(dense::rectified = 1);
    return rw.replace(m.root(), m["product"_c]);
  }
};

// Its runtime has no Negate.

struct negate_as_scale {
  static constexpr std::array rules{
      rule<negate>([](const site& at) { return at.become<scale>(at.in(), scale::factor = -1); })};
};

struct runtime;

}  // namespace

template <>
struct regraft::target<runtime> {
  static constexpr auto legal = patterns(op<relu, join, halve, scale, dense>);
  using lowerings = list<negate_as_scale>;
};

host::net host::optimize(const net& source) {
  const dialect ops = host_ops();
  graph whole = import_net(source, ops);
  using passes = structural_pipeline::with<fuse_scales, fuse_relu_into_dense>;
  require_legal(passes{}.run(whole, {.target = target_of<runtime>()}));
  return {source.input, source.input_size, source.output, export_layers(whole)};
}
