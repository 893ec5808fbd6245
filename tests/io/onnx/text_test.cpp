#include <cmath>
#include <string>

#include "support/check.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

tensor constant_of(const std::string& declaration) {
  return parse("g () => (c) <" + declaration + "> {}").main().results().front().operand(0).value();
}

TEST_CASE("text in the printer's own layout comes back unchanged") {
  const std::string text = GENERATE(
      R"(g (float[N,3] x, float[] any, double one) => (float[N,3] y)
  <float[3] c = {1.5, -0, 1e+30}>
{
  [first] t = Add (x, c)
  y = LeakyRelu <alpha: float = 0.25> (t)
}
)",
      R"("a graph" (float["batch size",?] "in/put:0", bool "float") => (float["batch size",?] "größe")
  <float top = {6}>
{
  ["say \"hi\" \\"] t = Clip ("in/put:0", "", top)
  "größe", "" = Dropout (t)
}
)",
      R"(g (seq(float[2]) a, optional(seq(int64[])) b, map(string, seq(double)) c, sparse_tensor(float[9]) d, opaque(x.y,Z) e) => (y) {
  y = my.domain.Op <i: int = -1, f: floats = [inf, -inf, nan], s: strings = ["a", ""], none: ints = [], t: tensor = int8[2] t = {-128, 127}, all: tensors = [bool {1}, string[1] {"é"}], k: type_proto = seq(float[N]), ks: type_protos = [float, map(int64, float)]> (a, b, c, d, e)
}
)",
      R"(#@ doc_string: "two\nlines \"\\ \x0d\xff é"
g (#@ doc_string: "input"
    #@ denotation: "IMAGE"
    float[#@ denotation: "DATA_BATCH"
    N] x) => (float[N] y) {
  #@ metadata_props: ["a" : "b"]
  #@ other_fields: "\xfa\x01\x01z"
  y = Elu <#@ doc_string: "attribute"
    alpha: float = 2> (x)
}
)",
      R"(g (bool c, float[2] x) => (float[2] y) {
  y = If (c) <then_branch: graph = yes () => (float[2] a) {
    a = Neg (x)
  }, else_branch: graph = no () => (float[2] b) {
    b = Constant <value_floats: floats = [1, 2]> ()
  }>
}
)",
      R"(g (float[2] x) => (y) {
  y = my.Switch (x) <cases: graphs = [only () => (float[2] a) {
    a = Abs (x)
  }]>
}
)",
      R"(g (float[2] x) => (float[2] y) {
  y = local.Scale:twice <by: float = 2> (x)
}

<domain: "local", overload: "twice", opset_import: ["" : 17], doc_string: "Scales.">
Scale <by, slope: float = 0.5> (a) => (b) {
  k = Constant <value_float: float = @by> ()
  t = Mul (a, k)
  b = LeakyRelu <alpha: float = @slope> (t)
}
)");
  CHECK(print(parse(text)) == text);
}

TEST_CASE("tensors of every element type are read and printed") {
  const auto [declaration, bytes] = GENERATE(table<std::string, ints>({
      {"float16[1] c = {15360}", {0x00, 0x3c}},
      {"int16[2] c = {-2, 258}", {0xfe, 0xff, 2, 1}},
      {"uint32 c = {4294967295}", ints(4, 0xff)},
      {"uint64 c = {18446744073709551615}", ints(8, 0xff)},
      {"int64 c = {-9223372036854775808}", {0, 0, 0, 0, 0, 0, 0, 0x80}},
      {"bool[2] c = {0, 1}", {0, 1}},
      {"int4[3] c = {241, 7}", {0xf1, 7}},
      {"uint2[4] c = {228}", {228}},
      {"float6e2m3[3] c = {1, 63, 32}", {0xc1, 0x0f, 0x02}},
      {"complex64 c = {1, -2}", {0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}},
      {"double[0,2] c = {}", {}},
      {"string[1] c = {\"a\"}", {1, 0, 0, 0, 0, 0, 0, 0, 'a'}},
  }));
  CAPTURE(declaration);
  const tensor value = constant_of(declaration);
  ints found;
  for (const std::byte byte : value.bytes()) found.push_back(std::to_integer<int>(byte));
  CHECK(found == bytes);
  CHECK_THAT(print(parse("g () => (c) <" + declaration + "> {}")), mentions(declaration));
}

TEST_CASE("numbers are spelled as ONNX's parser allows") {
  const auto values = to_vector<float>(constant_of("float[5] c = {1., 2E-1, 1e-60, -Infinity, NaN}"));
  CHECK(std::vector(values.begin(), values.end() - 1) == std::vector{1.0F, 0.2F, 0.0F, -INFINITY});
  CHECK(std::isnan(values.back()));
}

TEST_CASE("attributes take their types from their values") {
  CHECK_THAT(print(parse("g (x) => (y) { y = my.Op (x, , x) <a = 1, b = 1.0, c = [1.5, 2], d: float = 1, "
                         "e = int64 {3}, f = int64> }")),
             mentions("<a: int = 1, b: float = 1, c: floats = [1.5, 2], d: float = 1, e: tensor = int64 {3}, "
                      "f: type_proto = int64> (x, \"\", x)"));
}

TEST_CASE("the way a file was saved makes no difference") {
  const std::string clean = "g (x) => (y) {\n y = my.Op <s = \"a\nb # c\"> (x)\n}";
  const std::string saved =
      "\xef\xbb\xbf# größe\r\n<ir_version: 10,\topset_import: [\"\": 17]>\r\n"
      "g\t(x) => (y) { # \"\r\n\r\n\ty = my.Op <s = \"a\r\nb # c\"> (x)\r\n}# end";
  CHECK(print(parse(saved)) == print(parse(clean)));
}

TEST_CASE("bad text is refused with the place and the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"g (x) => (y) {\n  y = Relu (x\n}", "line 3, column 1: expected ')', not '}'"},
      {"g (x) => (y) { y = Relu (x)", "expected a node or '}', but the text ends"},
      {"g (x) => (y) { y = Relu (\"x) }", "the string never ends"},
      {"g (x) => (y) { y =\xc2\xa0Relu (x) }", "beyond ASCII may stand only within quotes"},
      {"<\n  version: 3> g () => () {}", "line 2, column 3: expected a keyword such as ir_version"},
      {"<opset_import: []> g () => () {}", "does not state its ir_version"},
      {"<ir_version: 8> g (x) => (y) { y = Relu (x) }", "Relu 'y': the model has no opset_import"},
      {std::string("\xff\xfe<\0", 4), "UTF-16"},
      {"g () => (c) <int8 c = {256}> {}", "256 does not fit in 8 bits"},
      {"g () => (c) <int64 c = {1.5}> {}", "expected an integer, not '1.5'"},
      {"g () => (c) <float c = {1e60}> {}", "1e60 is out of range"},
      {"g () => (c) <float[N] c = {1}> {}", "a number for each size"},
      {"g () => (c) <float[2] c = {1}> {}", "initializer 'c': a tensor of f32[2] needs 8 bytes, but has 4"},
      {"g () => (c) <int64[999999999999] c = {1}> {}", "needs 999999999999 values, but has 1"},
      {"g () => (c) <int8[4294967296,4294967296] c = {}> {}", "cannot have the shape"},
      {"g () => (y) { y = my.Op <a = []> () }", "an empty list needs a type"},
      {"g () => (y) { y = my.Op <a = 1, a = 2> () }", "Op 'y': the attribute 'a' is given twice"},
      {"g (x) => (y) { [r] y = Relu (z) }", "Relu 'r': nothing defines the value 'z'"},
      {"g (x) => (y) {\n#@ doc_string: \"a\ny = Relu (x) }", "line 2, column 16: the string does not end"},
      {"<ir_version: 8>", "expected a name, but the text ends"},
      {"g (x) => (y) {}", "output 'y': nothing defines the value 'y'"},
      {"g (x) => (y) { y = Relu (x) y = Abs (x) }", "Abs 'y': the name 'y' is defined twice"},
      {"g (x) => (y) { y = Relu (t) t = Abs (y) }", "cycle"},
      {"g () => (y) { y = regraft.Parameter () }", "the domain 'regraft' is reserved"},
      {"g (x) => (y) { y = my.Op <body = b () => (z) { z = Neg (w) }> () }",
       "Op 'y': body: Neg 'z': nothing"},
  }));
  CAPTURE(text);
  CHECK_THAT(error_of([&source = text] { parse(source); }), mentions(cause));
}

TEST_CASE("nesting and rank have limits") {
  const auto repeated = [](const std::string& part) {
    std::string text;
    for (int count = 0; count < 10'000; ++count) text += part;
    return text;
  };
  CHECK_THAT(error_of([&] { parse(repeated("g () => () { y = Op <b = ")); }), mentions("more than 64 deep"));
  CHECK_THAT(error_of([&] { parse("g (" + repeated("seq(")); }), mentions("more than 64 deep"));
  CHECK_THAT(error_of([&] { parse("g (float[" + repeated("1,") + "1] x) => (x) {}"); }),
             mentions("input 'x': there are 10001 axes; the limit is 256"));
}

TEST_CASE("nodes may come in any order, and bodies may read later values") {
  CHECK(operations(parse(R"(g (bool c, float x) => (float y) {
    y = If (c) <then_branch = a () => (p) { p = Neg (t) }, else_branch = b () => (q) { q = Identity (x) }>
    t = Add (r, x)
    r = Relu (x)
  })")) == "Relu Add If{Neg}{Identity}");
}

}  // namespace
}  // namespace regraft::test
