// The rest of what the manual shows, a call or two for each name. Like api_test.cpp, it may grow, but what is
// here must keep passing unedited.
#include <filesystem>
#include <fstream>

#include "regraft/core/interface.hpp"
#include "regraft/core/value_names.hpp"
#include "regraft/debug/tracer.hpp"
#include "regraft/io/caffe/read.hpp"
#include "regraft/io/dot.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"
#include "regraft/io/openvino/write.hpp"
#include "regraft/io/output_files.hpp"
#include "regraft/passes/back/onnx/target.hpp"
#include "regraft/passes/front/caffe_lowering.hpp"
#include "regraft/passes/middle/fold_constants.hpp"
#include "regraft/passes/onnx_builders.hpp"
#include "regraft/passes/structural_pipeline.hpp"
#include "regraft/testing/matchers.hpp"

#include "support/dialects.hpp"
#include "support/scratch_folder.hpp"

namespace {

using namespace regraft;
namespace o = onnx_ops;

graph model_of(std::string_view text) {
  return parse_onnx_text(message(R"(<ir_version: 10, opset_import: ["": 17]>)", text), test::stock_dialect());
}

node last_of(const graph& model) { return model.main().results().back().operand(0).producer(); }

TEST_CASE("each pattern matches what it says") {
  const graph model = model_of(R"(g (float[2,4] x) => (y) <float[1] one = {1}> {
      a, b = Split<axis=1>(x)  n = Neg(b)  c = Clip(a, "", one)  y = Sum(c, n) })");
  const node sum = last_of(model);
  const node clip = sum.operand(0).producer();
  CHECK(match_at(sum, op<o::sum>(each(has_rank(2) && has_static_shape && has_element(element_type::f32)))));
  CHECK(match_at(sum, like<trait::pure>(op<o::clip, o::relu>, etc) && !op<o::add>));
  CHECK(match_at(sum, op<o::sum>(op<o::clip>, op<o::neg>(output_of(1, op<o::split>)))));
  CHECK(match_at(clip, op<o::clip>(anything, absent, constant && all_equal(1) && all_near(1))));
  CHECK(match_at(clip, op<o::clip>(optional_op<o::cast>(any_output(op<o::split>)), maybe(constant), etc)));
  CHECK(match_at(clip, op<o::clip>(with_output(1, read_by(0, op<o::neg>)), etc) && read_by(op<o::sum>)));
  const auto found = match_at(clip, op<o::relu> || op<o::clip>("s"_c = op<o::split>, etc));
  CHECK((found && (*found)["s"_c][o::split::axis] == 1 && (*found)["s"_c].operand(0).shape()[1] == 4));
  CHECK_FALSE(match_at(clip, where("no operation", [](node subject) { return !is_operation(subject); })));
}

struct spell_out_mean : rounding_simplification {
  static constexpr bool enabled = false;
  static constexpr auto pattern = op<o::mean>("a"_c, "b"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (rw.scope().allows<o::gelu>()) return refuse("not here");
    out_port sum;
    const bool made = rw.attempt(m.root(), [&] {
      sum = rw.make<o::add>(m["a"_c], m["b"_c]);
      return outcome();
    });
    if (!made) return refuse("no sum of ", m.root());
    return rw.replace(m.root(), rw.make<o::mul>(sum, rw.constant(make_scalar(element_type::f32, 0.5F))));
  }
};

struct cut_and_rejoin : simplification {
  static constexpr bool clean_up = true;
  static constexpr bool reinfer = true;
  static constexpr auto pattern = op<o::softmax>("x"_c) && attribute_is(o::softmax::axis, -1);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port parts = rw.make<o::split>(m["x"_c], ints{1, 1}, o::split::axis = 0, outputs{2});
    const std::vector halves{parts, parts.producer().out(1)};
    const out_port whole = rw.make<o::concat>(halves, o::concat::axis = 0);
    return rw.replace(m.root(), rw.make_like(m.root(), whole, o::softmax::axis = 1));
  }
};

TEST_CASE("passes are chosen, bounded and watched") {
  constexpr const char* text =
      "g (float[2,3] x) => (y) { d = Neg(x)  m = Mean(x, x)  y = Softmax<axis=-1>(m) }";
  using both = pipeline<spell_out_mean, cut_and_rejoin>;
  const test::scratch_folder folder;
  graph model = model_of(text);
  tracer drawn(folder.root);
  verifier numbers;
  const report done = both{}.run(model, {.enable = {"spell_out_mean"}, .observers = {&drawn, &numbers}});
  CHECK((done.rewrites() == 2 && numbers.checked() == 2));
  CHECK(folder.listing().contains("0001-spell_out_mean.dot"));
  CHECK(to_onnx_text(model, {.header = false}).find("Neg") == std::string::npos);

  graph other = model_of(text);
  CHECK_THROWS_AS(both{}.run(other, {.only = {"cut_and_rejoin"}, .budget = 0}), error);

  using frugal =
      configured<passes::fold_constants, pass<passes::fold_constants>{.most_growth = 0, .most_work = 9}>;
  CHECK_THAT(testing::rewritten<frugal>(test::stock_dialect(),
                                        "g () => (y) <int64[1] s = {99}> { y = ConstantOfShape(s) }"),
             testing::is_unchanged());
}

struct build_by_opset {
  static void run(body scope, rewriter& rw) {
    const out_port x = scope.results().front().operand(0).producer().operand(0);
    const out_port rest = make_slice(rw, make_with_axes<o::unsqueeze>(rw, x, {0}), {1}, {open_end}, {1});
    const out_port part = make_split(rw, rest, 1, {1, 2}).out(1);
    scope.add_result("z", make_literal_reshape(rw, part, rw.make<o::shape>(part)));
  }
};

TEST_CASE("builders, sizes and facts") {
  graph model = model_of("g (float[N] x) => (y) { y = Shape(x) }");
  CHECK(last_of(model).out().known().elements()->front() == dim::symbol("N"));
  pin_shape(model, "x", ints{4});
  pipeline<build_by_opset>{}.run(model);
  CHECK(model.main().results().front().operand(0).known().integers() == ints{4});
  CHECK(last_of(model).out().shape()[1].constant() == 2);

  const dim n = dim::symbol("n");
  CHECK((ceil_div(2 * n, 2) == n && floor_div(n * 4, 4) == n));
  CHECK((provably_less(n, n + 1) && provably_different(n, n + 1) && !(dim() == dim())));
}

struct join : op_tag<"user", "Join"> {
  static constexpr trait traits = trait::pure | trait::concat_like;
  static constexpr attribute_key<join, std::int64_t> axis{"axis"};
  static std::optional<std::int64_t> working_axis(node subject) { return subject[axis]; }
};

TEST_CASE("ports, transactions and tensors of a host") {
  dialect ops;
  ops.declare<join>();
  graph model(ops);
  const body main = model.main();
  const std::vector<float> weights{1, 2};
  const out_port x = main.add_parameter("x", tensor_type(element_type::f32, {2}));
  const out_port w = main.add_parameter("w", tensor_type(element_type::f32, {2}));
  const node joined = main.add<join>({x});
  transaction edits(model);
  joined.set(join::axis = 0);
  w.connect(joined.add_input());
  joined.out().vouch(tensor_type(element_type::f32));
  const node result = main.add_result("y", joined.add_output());
  result.in(0).get_connection().set_source(joined.out());
  x.get_connection().set_destination(joined.add_input());
  joined.remove_input(0);
  edits.commit();
  model.compact();
  CHECK((joined.operand(0) == w && joined.operand(1) == x && joined.out().destination() == result.in(0)));
  CHECK(*joined.find(join::axis) == 0);
  CHECK(value_names(main)[joined.out()] == "y");
  std::size_t operations = 0;
  for_each_node(model, [&](node member) { operations += is_operation(member) ? 1U : 0U; });
  CHECK(operations == 1);

  CHECK(to_vector<float>(tensor::borrowing(element_type::f32, {2}, std::as_bytes(std::span(weights)))) ==
        weights);
}

struct leak : caffe_ops::layer<"Leak"> {};

struct lower_leak : caffe_lowering<leak> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    const float slope = caffe_setting(m.root(), "slope", 0.0F);
    return rw.replace(m.root(), rw.make<o::leaky_relu>(m.root().operand(0), o::leaky_relu::alpha = slope));
  }
};

TEST_CASE("files are read and written") {
  const test::scratch_folder folder;
  std::ofstream(folder.root / "n.prototxt") << R"(input: "x" input_shape { dim: 2 }
      layer { type: "Leak" bottom: "x" top: "y" leak_param { slope: 0.5 } })";
  graph net = read_caffe(folder.root / "n.prototxt", "", test::stock_dialect(), 13);
  CHECK_NOTHROW(
      parse_caffe("input: 'x' layer { type: 'ReLU' bottom: 'x' top: 'y' }", {}, test::stock_dialect()));
  CHECK_THROWS_AS(require_legal(pipeline<>{}.run(net, {.target = target_of<targets::onnx>()})), error);
  require_legal(pipeline<lower_leak>{}.run(net, {.target = target_of<targets::onnx>()}));

  std::uint64_t left = 1;
  const auto progress = [&](std::uint64_t done, std::uint64_t total) { left = total - done; };
  write_onnx(net, folder.root / "n.onnx", {.external_data = true, .progress = progress});
  CHECK(left == 0);
  CHECK(last_of(read_onnx(folder.root / "n.onnx", test::stock_dialect()))[o::leaky_relu::alpha] == 0.5F);
  write_dot(net, folder.root / "n.dot");
  write_openvino(model_of("g (float[2] x) => (x) {}"), folder.root / "n.xml", {.ir_version = 10});
  output_files files(source_files_of(net));
  files.add(folder.root / "n.net").write("text");
  files.commit();
  CHECK(folder.listing() ==
        std::set<std::string>{"n.bin", "n.dot", "n.net", "n.onnx", "n.prototxt", "n.xml"});
  CHECK(source_files_of(net).model->path == source_file(folder.root / "n.prototxt").path);
}

}  // namespace
