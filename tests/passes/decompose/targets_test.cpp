// The rules together, for targets that lack some ops.
#include "regraft/debug/difference.hpp"
#include "regraft/debug/inputs.hpp"
#include "regraft/debug/interpreter.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test::decomposed_targets {

/// The operations that result, or else the first thing that is left. The numbers must stay, at several sizes.
std::string lowered(std::string_view ops, std::string_view text, int opset = 17, bool exact = false) {
  INFO(text);
  const graph original = parse(text, opset);
  graph whole = parse(text, opset);
  const report done = legalize(whole, ops, exact);
  if (!done.leftovers.empty()) return message(done.leftovers.front());
  int compared = 0;
  for (const std::int64_t size : {3, 1, 0}) {
    const tensors inputs = make_inputs(original, {1, {{"N", size}}, 2});
    const tensors expected = interpreter().run(original.main(), inputs);
    const tensors found = interpreter().run(whole.main(), inputs);
    for (std::size_t index = 0; index < expected.size() && expected[index]; ++index, ++compared) {
      INFO("N = " << size << " in\n" << print(whole));
      CHECK_FALSE(difference(expected[index], found[index], 1e-5));
    }
  }
  CHECK(compared > 0);
  return operations(whole);
}

TEST_CASE("an op that the target takes stays whole") {
  CHECK(lowered("Softmax Exp ReduceMax ReduceSum Sub Div",
                "g (float[N,4] x) => (float[N,4] y) { y = Softmax(x) }") == "Softmax");
}

TEST_CASE("the decomposition follows what the target has") {
  const char* relu = "g (float[N,4] x) => (float[N,4] y) { y = Relu(x) }";
  CHECK(lowered("Max Clip", relu) == "Max");
  CHECK(lowered("Clip", relu) == "Clip");
  CHECK(lowered("Less Where", relu) == "Less Where");
  CHECK(lowered("Min Mul", relu) == "Mul Min Mul");
  CHECK(lowered("Gemm", "g (float[N,4] x, float[4,2] w) => (float[N,2] y) { y = MatMul(x, w) }", 7) ==
        "Gemm");
  CHECK(lowered("Cast Gather Add Mul",
                "g (bool[N] c) => (float[N] y) <float a = {1}, float b = {5}> { y = Where(c, a, b) }") ==
        "Cast Gather");
  CHECK(lowered("Reshape", "g (float[N,2,3] x) => (float[N,6] y) { y = Flatten(x) }", 7) == "Reshape");
}

TEST_CASE("decompositions that undo each other come to an end") {
  CHECK_THAT(lowered("Relu", "g (float[N] a, float[N] b) => (float[N] y) { y = Sub(a, b) }"),
             mentions("Sub"));
  CHECK_THAT(lowered("Not", "g (bool[N] a, bool[N] b) => (bool[N] y) { y = Xor(a, b) }"), mentions("Xor"));
}

TEST_CASE("an approximation gives way to an exact run") {
  const char* gelu = "g (float[N,4] x) => (float[N,4] y) { y = Gelu(x) }";
  CHECK_THAT(lowered("Add Mul Div Exp Max", gelu, 20), mentions("Exp Add Div"));
  CHECK_THAT(lowered("Add Mul Div Exp Max", gelu, 20, true), mentions("it leaves Erf"));
}

TEST_CASE("a recurrent op becomes a Loop, and is unrolled where there is none") {
  const auto rnn = [](std::string_view steps) {
    return message("g (float[", steps, ",2,4] x, float[1,3,4] w, float[1,3,3] r) => (float[1,2,3] h) ",
                   "{ y, h = RNN<hidden_size = 3>(x, w, r) }");
  };
  CHECK_THAT(lowered("!RNN", rnn("N")), mentions("Loop{Gather Gemm Tanh}"));
  CHECK_THAT(lowered("!RNN Loop", rnn("20")), !mentions("Loop") && mentions("Tanh Gather Gemm Tanh"));
  CHECK_THAT(lowered("!RNN Loop", rnn("N")), mentions("its number of steps is not static"));
}

TEST_CASE("named sizes and empty tensors pass through decompositions at an old opset") {
  CHECK_THAT(lowered("!DepthToSpace",
                     "g (float[2,4,N,N] x) => (float[2,1,?,?] y) { y = DepthToSpace<blocksize = 2>(x) }", 9),
             mentions("Transpose"));
  CHECK_THAT(lowered("!Einsum",
                     "g (float[2,N,N] a, float[N,N,3] b) => (float[2,3] y) "
                     "{ y = Einsum<equation = \"aij,ijb->ab\">(a, b) }",
                     12),
             mentions("MatMul"));
}

TEST_CASE("a decomposition says what it cannot prove") {
  CHECK_THAT(lowered("!Softmax", "g (float[] x) => (float[] y) { y = Softmax(x) }"),
             mentions("rank of an operand is unknown"));
  CHECK_THAT(lowered("!Mod", "g (float[N] a, float[N] b) => (float[N] y) { y = Mod<fmod = 1>(a, b) }"),
             mentions("lose its digits"));
  CHECK_THAT(lowered("!MatMulInteger MatMul Gemm",
                     "g (uint8[2,N] a, uint8[N,2] b) => (int32[2,2] y) { y = MatMulInteger(a, b) }"),
             mentions("too long for float32"));
}

}  // namespace regraft::test::decomposed_targets
