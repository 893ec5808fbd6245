#include <filesystem>
#include <sstream>
#include <string>

#include "regraft/io/openvino/write.hpp"

#include "support/check.hpp"
#include "support/onnx_text.hpp"
#include "support/scratch_folder.hpp"

namespace regraft::test {
namespace {

namespace fs = std::filesystem;
using boost::property_tree::ptree;

graph parse_lowered(std::string_view text) {
  return parse(message(R"(<ir_version: 10, opset_import: ["": 17, "openvino": 1]>)", text));
}

/// Adds an OpenVINO op that has the type of its first operand.
node add_layer(const graph& whole, std::string_view type, const std::vector<out_port>& operands) {
  const node made = whole.main().add_node({openvino_ops::domain, type}, operands);
  made.out().vouch(operands.front().known().type());
  return made;
}

/// The input `x`, and no output yet.
graph blank(std::string_view input = "float[2] x") {
  return parse_lowered(message("g (", input, ") => () {}"));
}
out_port input_of(const graph& whole) { return whole.main().parameters().front().out(); }

struct ir_files : scratch_folder {
  /// The root element, as an XML parser reads it back.
  [[nodiscard]] ptree written(const graph& whole, const openvino_options& options = {}) const {
    write_openvino(whole, root / "m.xml", options);
    std::istringstream text(text_of("m.xml"));
    ptree document;
    read_xml(text, document);
    return document.get_child("net");
  }

  [[nodiscard]] std::string refusal(const graph& whole, const openvino_options& options = {}) const {
    std::string cause = error_of([&] { write_openvino(whole, root / "m.xml", options); });
    CHECK(fs::is_empty(root));
    return cause;
  }
};

/// The attribute `name` of the element at `path` in each child of `parent` that has it.
strings each(const ptree& parent, const std::string& path, const std::string& name) {
  const std::string key = path + (path.empty() ? "" : ".") + "<xmlattr>." + name;
  strings found;
  for (const auto& [tag, child] : parent) {
    if (const auto text = child.get_optional<std::string>(key)) found.push_back(*text);
  }
  return found;
}

TEST_CASE_METHOD(ir_files, "layers, ports and edges are numbered as the runtime expects") {
  const graph whole = blank("float[N,3] x");
  const node sum = add_layer(whole, "Add", {input_of(whole), input_of(whole)});
  const node soft = add_layer(whole, "SoftMax-8", {sum.out()});
  soft.set({"axis", std::int64_t{-1}});
  whole.main().add_result("y", soft.out());
  const ptree net = written(whole);
  const ptree& layers = net.get_child("layers");
  CHECK(each(layers, "", "type") == strings{"Parameter", "Result", "Add", "SoftMax"});
  CHECK(each(layers, "", "version") == strings{"opset1", "opset1", "opset1", "opset8"});
  CHECK(each(layers, "data", "shape") == strings{"-1,3"});
  CHECK(each(layers, "data", "axis") == strings{"-1"});
  CHECK(each(layers, "output.port", "names") == strings{"x", "y"});
  CHECK(each(layers, "output.port", "precision") == strings(3, "FP32"));
  const ptree& edges = net.get_child("edges");
  CHECK(each(edges, "", "from-layer") == strings{"3", "0", "0", "2"});
  CHECK(each(edges, "", "from-port") == strings{"1", "0", "0", "2"});
  CHECK(each(edges, "", "to-layer") == strings{"1", "2", "2", "3"});
  CHECK(each(edges, "", "to-port") == strings{"0", "0", "1", "0"});
}

TEST_CASE_METHOD(ir_files, "the Convert of stored float16 to float32 is marked as a decompression") {
  const auto [element, marks] = GENERATE(
      table<element_type, strings>({{element_type::f16, {"decompression"}}, {element_type::i8, {}}}));
  const graph whole = blank("float16[2] x");
  for (const out_port& source : {input_of(whole), whole.main().add_constant(make_scalar(element, 1))}) {
    const node wide = whole.main().add<openvino_ops::convert>({source});
    wide.set(openvino_ops::convert::destination_type = "f32");
    wide.out().vouch(tensor_type(element_type::f32, source.shape()));
    whole.main().add_result(message("y", source.shape().rank()), wide.out());
  }
  CHECK(each(written(whole).get_child("layers"), "rt_info.attribute", "name") == marks);
}

TEST_CASE_METHOD(ir_files, "the version is 11, or 10 on request") {
  const graph whole = blank();
  whole.main().add_result("y", add_layer(whole, "ReLU", {input_of(whole)}).out());
  CHECK_THAT(refusal(whole, {.ir_version = 7}), mentions("must be 10 or 11"));
  CHECK(written(whole).get<std::string>("<xmlattr>.version") == "11");
  const ptree old = written(whole, {.ir_version = 10});
  CHECK(old.get<std::string>("<xmlattr>.version") == "10");
  // There an output goes by the name of the layer that makes it.
  CHECK(each(old.get_child("layers"), "", "name") == strings{"x", "y/result", "y"});
}

TEST_CASE_METHOD(ir_files, "names stay text") {
  const std::string name = "\"/><layer a='&amp;' größe>";
  const graph whole = blank();
  input_of(whole).set_name("a,b");
  const node result = whole.main().add_result("a\nb", add_layer(whole, "ReLU", {input_of(whole)}).out());
  CHECK_THAT(refusal(whole), mentions("cannot hold the control character"));
  result.set_name(name);
  const ptree layers = written(whole).get_child("layers");
  CHECK(each(layers, "", "name") == strings{"a,b", name + "/result", name});
  CHECK(each(layers, "output.port", "names") == strings{"a\\,b", name});
}

TEST_CASE_METHOD(ir_files, "equal constants are stored once, and each is aligned") {
  const floats ones(100, 1);
  floats nearly = ones;
  nearly.back() = 2;
  const graph whole = blank();
  std::vector<out_port> operands{input_of(whole)};
  for (const tensor& value :
       {make_scalar(true), make_tensor(ones), make_tensor(nearly), make_tensor(ones).reshaped({10, 10})})
    operands.push_back(whole.main().add_constant(value));
  whole.main().add_result("y", add_layer(whole, "Join", operands).out());
  const ptree layers = written(whole).get_child("layers");
  CHECK(each(layers, "data", "offset") == strings{"0", "4", "404", "4"});
  CHECK(each(layers, "data", "size") == strings{"1", "400", "400", "400"});
  CHECK(each(layers, "data", "shape") == strings{"2", "", "100", "100", "10,10"});
  const std::string weights = text_of("m.bin");
  REQUIRE(weights.size() == 804);
  CHECK(weights.substr(404) == detail::as_text(make_tensor(nearly).bytes()));
}

TEST_CASE_METHOD(ir_files, "an op that is not OpenVINO's is refused") {
  const char* op = GENERATE("Relu", "openvino.Rank");
  CHECK_THAT(refusal(parse_lowered(message("g (float[2] x) => (y) { [it] y = ", op, "(x) }"))),
             mentions("'it': the IR has no such op"));
}

TEST_CASE_METHOD(ir_files, "an extension layer is written with its own operation set and attributes") {
  const graph whole = blank();
  const node layer = add_layer(whole, openvino_ops::extension<"Warp-acme">::id.name, {input_of(whole)});
  layer.set({"strength", 0.5F});
  whole.main().add_result("y", layer.out());
  const ptree layers = written(whole).get_child("layers");
  CHECK(each(layers, "", "type").back() == "Warp");
  CHECK(each(layers, "", "version").back() == "acme");
  CHECK(each(layers, "data", "strength") == strings{"0.5"});
}

TEST_CASE_METHOD(ir_files, "a type that the IR lacks is refused") {
  CHECK_THAT(refusal(blank("string[2] x")), mentions("'x'") && mentions("cannot be written as OpenVINO IR"));
  CHECK_THAT(refusal(blank("seq(float[2]) x")), mentions("the IR takes tensors only"));
}

}  // namespace
}  // namespace regraft::test
