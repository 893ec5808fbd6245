// Pad in OpenVINO IR.
#include "passes/back/lowering.hpp"

namespace regraft::test {
namespace {

TEST_CASE("a Pad has one shape with its pads as an attribute, as an input and in OpenVINO's form") {
  const auto [opset, rest] = GENERATE(table<int, const char*>({
      {10, "{ y = Pad<pads=[0,0,1,2,0,0,3,4]>(x) }"},
      {13, "<int64[8] p = {0,0,1,2,0,0,3,4}> { y = Pad(x, p) }"},
      {18, "<int64[4] p = {2,1,4,3}, int64[2] a = {-1,2}> { y = Pad(x, p, , a) }"},
  }));
  graph whole = parse(message("g (float[1,3,100,200] x) => (float[] y) ", rest), opset);
  CHECK(to_string(last_op(whole).out().shape()) == "[1, 3, 104, 206]");
  CHECK(lower(whole).rewrites("pad_normalize") == 1);
  CHECK(list_at(last_op(whole), 1) == ints{0, 0, 1, 2});
  CHECK(list_at(last_op(whole), 2) == ints{0, 0, 3, 4});
  CHECK(to_string(last_op(whole).out().shape()) == "[1, 3, 104, 206]");
}

TEST_CASE("a Pad with both forms of pads, or neither, is an error") {
  const auto [opset, rest] = GENERATE(table<int, const char*>({
      {10, "<int64[2] p = {1, 1}> { [it] y = Pad<pads=[2,2]>(x, p) }"},
      {13, "<int64[2] p = {1, 1}> { [it] y = Pad<pads=[2,2]>(x, p) }"},
      {10, "{ [it] y = Pad(x) }"},
      {13, "{ [it] y = Pad(x) }"},
  }));
  const std::string text = message("g (float[3] x) => (float[] y) ", rest);
  const int version = opset;
  CHECK_THAT(error_of([&] { lowered(text, version); }), mentions("Pad 'it'") && mentions("pads"));
}

TEST_CASE("pad_normalize passes the value in constant mode alone, and keeps the name") {
  const auto padded = [](const char* mode) {
    return lowered(
        message("g (float[7,7,7] x) => (float[] y) { [it] y = Pad<pads=[1,3,5,2,4,6], value=0.75, mode=\"",
                mode, "\">(x) }"),
        10);
  };
  const graph constant = padded("constant");
  CHECK(last_op(constant).is<openvino_ops::pad>());
  CHECK(last_op(constant).name() == "it");
  CHECK(list_at(last_op(constant), 1) == ints{1, 3, 5});
  CHECK(list_at(last_op(constant), 2) == ints{2, 4, 6});
  CHECK(last_op(constant).operand(3).value() == make_scalar(0.75F));
  const graph reflecting = padded("reflect");
  CHECK(last_op(reflecting)[openvino_ops::pad::pad_mode] == "reflect");
  CHECK(last_op(reflecting).input_count() == 3);
  CHECK(operations(padded("wrap")) == "Gather-8 Gather-8 Gather-8");
}

TEST_CASE("pad_normalize makes the value a scalar of the data's type") {
  const graph whole =
      lowered("g (int32[2] x) => (int32[] y) <int64[2] p = {1, 1}, int32[1] v = {7}> { y = Pad(x, p, v) }");
  CHECK(last_op(whole).operand(3).value() == make_scalar(std::int32_t{7}));
  const graph halves = lowered("g (float16[2] x) => (float16[] y) { y = Pad<pads=[1,1], value=7.0>(x) }", 10);
  CHECK(last_op(halves).operand(3).value() == make_scalar(element_type::f16, 7));
}

TEST_CASE("pad_normalize crops, and pads an empty axis") {
  const auto padded_shape = [](const char* sizes, const char* pads) {
    const graph whole = lowered(message("g (float[", sizes, "] x) => (float[] y) <int64[4] p = {", pads,
                                        "}> { [it] y = Pad(x, p) }"));
    return message(operations(whole), " ", last_op(whole).out().shape());
  };
  CHECK(padded_shape("2,5", "0,-1,0,-2") == "Pad-12 [2, 2]");
  CHECK(padded_shape("0,3", "1,0,1,0") == "Pad-12 [2, 3]");
  CHECK_THAT(error_of([&] { padded_shape("2,5", "0,-4,0,-3"); }), mentions("Pad 'it'"));
}

TEST_CASE("pad_normalize grows before it crops where the pads are known only at run time") {
  const graph whole = lowered("g (float[3] x, int64[2] p) => (float[] y) { y = Pad(x, p) }");
  const node cropping = last_op(whole);
  REQUIRE(cropping.is<openvino_ops::pad>());
  CHECK(cropping.operand(1).producer().is<openvino_ops::minimum>());
  CHECK(cropping.operand(0).producer().operand(1).producer().is<openvino_ops::maximum>());
}

}  // namespace
}  // namespace regraft::test
