#include <string>

#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"

#include "support/check.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

using namespace detail::onnx_io;
using detail::wire_message;
using detail::wire_view;
using parameter = builtin_ops::parameter;

std::string bytes(const wire_message& proto) { return std::string(detail::as_text(proto.flattened())); }
std::string bytes(const graph& whole) { return std::string(detail::as_text(to_onnx_bytes(whole))); }
std::string with_shapes(const graph& whole) { return to_onnx_text(whole, {.header = false}); }

wire_message text_field(detail::field_number number, std::string_view value) {
  return wire_message().text(number, value);
}

graph read(const wire_message& main, const wire_message& more = {}) {
  wire_message model = more;
  model.integer(model_field::ir_version, 10).child(model_field::graph, main);
  model.child(model_field::opset_import,
              text_field(opset_field::domain, "ai.onnx").integer(opset_field::version, 17));
  return parse_onnx(model.flattened(), stock_dialect());
}

node producer_of_result(const graph& whole) { return whole.main().results().front().operand(0).producer(); }

TEST_CASE("fields that the library does not know come back in their places") {
  const auto future = [](std::string_view text) { return text_field(999, text); };
  const wire_message axis = future("axis").text(shape_field::dim_param, "N");
  const wire_message type = future("type").child(
      type_field::tensor_type, future("tensor")
                                   .integer(type_field::elem_type, 1)
                                   .child(type_field::shape, future("shape").child(shape_field::dim, axis)));
  wire_message step = future("node");
  step.text(node_field::input, "x").text(node_field::output, "y").text(node_field::op_type, "Elu");
  step.child(node_field::attribute,
             attribute_head("alpha", attribute_field::f).real(attribute_field::f, 2).append(future("alpha")));
  step.child(node_field::attribute,
             future("odd").text(attribute_field::name, "odd").integer(attribute_field::type, 77));
  wire_message main = future("graph");
  main.child(graph_field::node, step);
  main.child(graph_field::input, future("input").text(value_field::name, "x").child(value_field::type, type));
  main.child(graph_field::output, future("output").text(value_field::name, "y"));
  main.child(graph_field::initializer, future("weight")
                                           .text(tensor_field::name, "w")
                                           .integer(tensor_field::data_type, 99)
                                           .integer(tensor_field::int32_data, 5));
  const graph whole = read(main, future("model"));
  CHECK(producer_of_result(whole).op() == op_id{"", "Elu"});
  whole.main().parameters().front().set(parameter::type = tensor_type(element_type::f32, {4}));

  const std::string written = bytes(whole);
  const wire_view top = wire_view(written).child(model_field::graph);
  const wire_view input_type = top.child(graph_field::input).child(value_field::type);
  const wire_view sizes = input_type.child(type_field::tensor_type).child(type_field::shape);
  const auto settings = top.child(graph_field::node).texts(node_field::attribute);
  CHECK(wire_view(written).text(999) == "model");
  CHECK(top.text(999) == "graph");
  CHECK(top.child(graph_field::node).text(999) == "node");
  CHECK(wire_view(settings.at(0)).text(999) == "alpha");
  CHECK(wire_view(settings.at(1)).text(999) == "odd");
  CHECK(wire_view(settings.at(1)).integer(attribute_field::type) == 77);
  CHECK(top.child(graph_field::input).text(999) == "input");
  CHECK(top.child(graph_field::output).text(999) == "output");
  CHECK(top.child(graph_field::initializer).text(999) == "weight");
  CHECK(top.child(graph_field::initializer).integer(tensor_field::int32_data) == 5);
  CHECK(input_type.text(999) == "type");
  CHECK(input_type.child(type_field::tensor_type).text(999) == "tensor");
  CHECK(sizes.text(999) == "shape");
  CHECK(sizes.text(shape_field::dim) ==
        bytes(wire_message().integer(shape_field::dim_value, 4).append(future("axis"))));
  CHECK(bytes(parse_onnx(to_onnx_bytes(whole), stock_dialect())) == written);
}

TEST_CASE("a sparse initializer is no constant, and comes back under its value's name") {
  const auto sparse = [](std::string_view name) {
    const wire_message values =
        tensor_writer().write(make_tensor(floats{1.5F}), "", {}).text(tensor_field::name, name);
    const wire_message indices = tensor_writer().write(make_tensor(ints{3}), "", {});
    return wire_message()
        .child(sparse_field::values, values)
        .child(sparse_field::indices, indices)
        .integer(3, 9);
  };
  const graph whole = read(wire_message().child(graph_field::sparse_initializer, sparse("s")));
  const out_port value = whole.main().nodes().front().out();
  CHECK(!value.value());
  value.set_name("renamed");
  const std::string written = bytes(whole);
  CHECK(wire_view(written).child(model_field::graph).text(graph_field::sparse_initializer) ==
        bytes(sparse("renamed")));
  CHECK(!wire_view(written).child(model_field::graph).has(graph_field::node));
  CHECK_THAT(error_of([&] { print(whole); }), mentions("no textual form"));
}

TEST_CASE("no part of a model is mistaken for the whole") {
  const byte_buffer whole =
      to_onnx_bytes(parse("g (float[2] x) => (y) <float[2] c = {1, 2}> { y = Add (x, c) }"));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK(error_of([&] { parse_onnx(byte_span(whole).first(size), stock_dialect()); }) != "no error");
  }
  CHECK_THAT(error_of([&] { parse_onnx(byte_span(whole).first(9), stock_dialect()); }),
             mentions("truncated"));
}

TEST_CASE("damage within a function is an error") {
  CHECK_THAT(error_of([] { read({}, text_field(model_field::functions, "\x0a\x05")); }),
             mentions("truncated"));
}

TEST_CASE("weights are borrowed from the bytes, and computed only while they are written") {
  const byte_buffer source = to_onnx_bytes(parse("g () => (c) <float[2] c = {1, 2}> {}"));
  const graph whole = parse_onnx(source, stock_dialect());
  const byte_span weights = producer_of_result(whole).out().value().bytes();
  CHECK((weights.data() > source.data() && weights.data() < source.data() + source.size()));

  int computed = 0;
  whole.main().add_constant(tensor::deferred(element_type::u8, {5000}, [&](const byte_sink& sink) {
    ++computed;
    sink(byte_buffer(5000));
  }));
  CHECK(to_onnx_bytes(whole).size() > 5000);
  CHECK(computed == 1);
}

TEST_CASE("small integers do not swell into raw data") {
  std::string values = "0";
  for (int count = 1; count < 1000; ++count) values += ",7";
  const graph whole = parse("g () => (c) <int64[1000] c = {" + values + "}> {}");
  CHECK(to_onnx_bytes(whole).size() < 1100);
  CHECK(producer_of_result(parse_onnx(to_onnx_bytes(whole), stock_dialect())).out().value() ==
        producer_of_result(whole).out().value());
}

TEST_CASE("an initializer that is an input is a default from IR 4 on, and a constant before") {
  const auto model = [](int version) {
    return parse(message("<ir_version: ", version, R"(, opset_import: ["": 8]>
      g (float[1] x, float[1] w = {2}) => (float[1] y) { y = Add (x, w) })"));
  };
  const graph recent = model(4);
  CHECK(!producer_of_result(recent).operand(1).value());
  CHECK(recent.main().parameters().at(1)[parameter::default_value] == make_tensor(floats{2.0F}));
  CHECK_THAT(print(recent), mentions("(float[1] x, float[1] w) => (float[1] y)\n  <float[1] w = {2}>"));

  const graph old = model(3);
  CHECK(producer_of_result(old).operand(1).value() == make_tensor(floats{2.0F}));
  old.main().add_constant(make_tensor(floats{3.0F})).set_name("added");
  CHECK_THAT(to_onnx_text(old),
             mentions("ir_version: 3") && mentions("(float[1] x, float[1] w, float[1] added)"));
}

TEST_CASE("a Constant node keeps its form for as long as that fits") {
  const graph whole = parse("g () => (y) { y = Constant <value_int = 3> () }");
  const node constant = producer_of_result(whole);
  CHECK(to_scalar<int>(constant.out().value()) == 3);
  CHECK_THAT(print(whole), mentions("y = Constant <value_int: int = 3> ()"));
  constant.set({"value", make_tensor(floats{1.0F}), constant.find("value")->notes});
  CHECK_THAT(print(whole), mentions("y = Constant <value: tensor = float[1] {1}> ()"));
}

TEST_CASE("placeholders for unknown sizes are no symbols, and inputs stay as declared") {
  const std::string input = R"(float[None,"?","-1","",-1,?,N] x)";
  const graph whole = parse("g (" + input + ") => (y) { y = Relu (x) }");
  CHECK_THAT(print(whole), mentions("g (" + input + ") => (float[?,?,?,?,?,?,N] y)"));
}

TEST_CASE("the written types are the inferred ones, with gaps filled from the source") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"g (float[N,3] x) => (float[1,3] y) <float[1,7] t> { t = Relu (x) y = Abs (t) }",
       "(float[N,3] y)\n  <float[N,3] t>"},
      {"g (float[N] x) => (y) { y = Concat <axis = 0> (x, x) }", "(float[\"2*N\"] y)"},
      {"g (float[N] x, float[\"2*N\"] other) => (y) { y = Concat <axis = 0> (x, x) }", "(float[?] y)"},
      {"g (float[N] x) => (int64[?,found] y) { t = NonZero (x) y = Abs (t) }",
       "(int64[1,found] y)\n  <int64[1,?] t>"},
      {"g (float[N] x) => (y) <int8[N,4] t> { t = my.Op (x) y = Abs (t) }", "(int8[] y)\n  <int8[N,4] t>"},
      {"g (float[2] x) => (seq(map(int64, float)) y) { y = my.Op (x) }", "(seq(map(int64, float)) y)"},
      {"g (float[2] x, int64 n) => (y) { y = Loop (n, \"\") <body = b (int64 i, bool c) => (bool d, float[?] "
       "s) {"
       " d = Identity (c) s = Abs (x) }> }",
       "=> (bool d, float[?] s)"},
  }));
  CHECK_THAT(with_shapes(parse(text)), mentions(expected));
}

TEST_CASE("what the source declared is dropped once it may not hold") {
  const graph whole = parse("g (float[1] x) => (float[1,4] y) <float[1,4] t> { t = my.Op (x) y = Abs (t) }");
  const node last = producer_of_result(whole);
  CHECK(!last.operand(0).shape().has_rank());

  SECTION("an input has another size") {
    whole.main().parameters().front().set(parameter::type = tensor_type(element_type::f32, {8}));
    CHECK_THAT(with_shapes(whole), mentions("(float[8] x) => (float[?,?] y)\n  <float[?,?] t>"));
  }
  SECTION("another op has inherited it") {
    const out_port heir = whole.main().add_node({"my", "Other"}).out();
    heir.set_name("t");
    heir.set_notes(last.operand(0).notes());
    last.operand(0).set_name("old");
    last.set_operand(0, heir);
    CHECK_THAT(with_shapes(whole), !mentions("[1,4] t"));
  }
}

TEST_CASE("inferred shapes do not swell a model of many nodes") {
  std::string text = "g (float[batch_size,sequence_length,hidden_size] v0) => (v6000) {";
  for (int index = 0; index < 6000; ++index) text += message(" v", index + 1, " = Abs (v", index, ")");
  const graph whole = parse(text + "}");
  const std::size_t bare = to_onnx_bytes(whole, {.value_info = false}).size();
  const std::string written = bytes(whole);
  CHECK(written.size() > bare + 50'000);
  CHECK(written.size() < bare + (bare / 10) + 65'536);
  CHECK(bytes(parse_onnx(detail::bytes_of(written), stock_dialect())) == written);
}

TEST_CASE("a graph built by hand is given what ONNX requires") {
  graph whole(stock_dialect());
  const body main = whole.main();
  const out_port x = main.add_parameter("x", tensor_type(element_type::f32, {2}));
  const node first = main.add_node({"", "Relu"}, {&x, 1});
  main.add_result("y", first.out());
  CHECK_THAT(error_of([&] { print(whole); }), mentions("Relu") && mentions("set_opset"));

  main.set_opset("", 13);
  CHECK_THAT(to_onnx_text(whole), mentions("ir_version: 7"));
  const body function = whole.add_function({"my", "Fill"});
  function.set_opset("", 13);
  function.add_result("c", function.add_constant(make_tensor(floats{1.0F})));
  function.add_node({"", "Flatten"}).set({"axis", attribute_reference{"where"}});
  const node call = main.add_node({"my", "Fill"});
  first.set_name("twin");
  call.set_name("twin");
  main.add_result("again", first.out());
  main.add_result("copy", x);
  CHECK(to_onnx_text(whole, {.value_info = false}) ==
        R"(<ir_version: 8, opset_import: ["" : 13, "my" : 1], producer_name: "regraft">
main (float[2] x) => (float[2] y, float[2] again, float[2] copy) {
  [twin] y = Relu (x)
  [twin_1] Fill = my.Fill ()
  again = Identity (y)
  copy = Identity (x)
}

<domain: "my", opset_import: ["" : 13]>
Fill <where> () => (c) {
  c = Constant <value: tensor = float[1] {1}> ()
  Flatten = Flatten <axis = @where> ()
}
)");
}

TEST_CASE("ops of the other dialects are refused, unless the source had that domain") {
  const std::string domain = GENERATE("caffe", "openvino");
  const graph whole = parse("g (float x) => (x) {}");
  whole.main().set_opset(domain, 1);
  CHECK_THAT(to_onnx_text(whole), !mentions(domain));
  whole.main().add_node({domain, "Odd"}).set_name("left over");
  CHECK_THAT(error_of([&] { to_onnx_bytes(whole); }), mentions("Odd 'left over'") && mentions(domain));
  CHECK_THAT(print(parse("g (x) => (y) { y = " + domain + ".Odd (x) }")), mentions(domain + ".Odd"));
}

}  // namespace
}  // namespace regraft::test
