#include <string>
#include <vector>

#include "support/check.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {
namespace {

struct shape_example {
  std::string inputs;
  std::string nodes;
  /// The facts of `y`, with `?` for a fresh symbol; or a part of the error.
  std::string expected;
  int opset = 18;
};

/// The nodes may use these constants.
graph model_of(const shape_example& given) {
  return parse(message("g (", given.inputs, R"() => (y) <
      int64[1] c0 = {0}, int64[1] c1 = {1}, int64[1] c2 = {2}, int64[1] c3 = {3}, int64[1] m1 = {-1},
      int64[1] m2 = {-2}, int64[1] top = {9223372036854775807}, int64[1] bottom = {-9223372036854775807},
      int64[0] none = {}, int64 zero = {0}, int64 one = {1}, int64 two = {2}, bool yes = {1},
      float unit = {1.0}, float[2] scales = {2.0, 0.5}, float[2] rough = {1.0, 0.7}> {)",
                       given.nodes, "}"),
               given.opset);
}

void check_facts(const std::vector<shape_example>& examples) {
  for (const shape_example& given : examples) {
    INFO(given.inputs << ": " << given.nodes);
    std::string text = to_string(model_of(given).main().results().front().operand(0).known());
    for (auto mark = text.find('?'); mark != std::string::npos; mark = text.find('?', mark + 1))
      text.erase(mark + 1, text.find_first_not_of("0123456789.", mark + 1) - mark - 1);
    CHECK(text == given.expected);
  }
}

TEST_CASE("shapes follow broadcasting, reshaping and cutting") {
  check_facts({
      {"float[n,1] a, float[m] b", "y = Less(a, b)", "bool[n, m]"},
      {"float[n] a, float[m] b", "y = Add(a, b)", "f32[broadcast(m, n)]"},
      {"float[n] a, float[4] b", "s = Add(a, b) y = Concat<axis=0>(s, a)", "f32[n + 4]"},
      {"float[n] a", "d, y = Dropout(a)", "f32[n]", 9},
      {"float[n] a", "d, y = Dropout(a)", "bool[n]", 10},
      {"float[n,m,8] a", "t = Concat<axis=0>(c0, m1, c2) y = Reshape(a, t)", "f32[n, 4*m, 2]"},
      {"float[n,0] a", "t = Concat<axis=0>(c0, c3) y = Reshape<allowzero=1>(a, t)", "f32[0, 3]"},
      {"float[n] a, int64[1] k", "t = Concat<axis=0>(k, c2) y = Reshape(a, t)", "f32[(n//2), 2]"},
      // With m = 2 the target is [-1].
      {"float[n] a, float[m] b", "s = Shape(b) t = Sub(s, c3) y = Reshape(a, t)", "f32[n]"},
      {"float[n,m,2] a", "y = Flatten<axis=-1>(a)", "f32[m*n, 2]"},
      {"float[1,n] a", "y = Squeeze(a)", "f32[...]"},
      {"float[1,3] a", "y = Squeeze(a)", "f32[3]"},
      {"float[1,3] a", "y = Squeeze(a, none)", "f32[...]"},
      {"float[n] a", "y = Unsqueeze<axes=[-1, 0]>(a)", "f32[1, n, 1]", 11},
      {"float[n,m,2] a", "y = Transpose(a)", "f32[2, m, n]"},
      {"float[n,8,h,w] a", "y = DepthToSpace<blocksize=2>(a)", "f32[n, 2, 2*h, 2*w]"},
      {"float[n] a", "y = Slice(a, c0, c3)", "f32[min(n, 3)]"},
      {"float[n] a", "y = Slice<starts=[-2], ends=[2147483647]>(a)", "f32[min(n, 2)]", 9},
      {"float[n] a", "p = Slice(a, c3, top) q = Slice(a, c0, c3) y = Concat<axis=0>(p, q)", "f32[n]"},
      {"float[n] a", "y = Slice(a, m1, bottom, c0, m2)", "f32[((n + 1)//2)]"},
      {"float[5] a", "y = Slice(a, m1, top, c0, m1)", "f32[?]"},
      {"float[n] a", "s = Shape(a) k = Neg(s) y = Slice(a, k, top)", "f32[n]"},
      {"float[n,m] a, int64[1] k", "y = Slice(a, k, top, c1)", "f32[n, ?]"},
      {"float[7] a", "p, q, y = Split<num_outputs=3>(a)", "f32[1]"},
      {"float[n] a", "p, y = Split(a)", "f32[(n//2)]", 13},
      {"float[n,m] a", "p = Concat<axis=0>(c3, m1) y = Pad(a, p, , m1)", "f32[n, m + 2]"},
      {"float[n] a", "y = Tile(a, c3)", "f32[3*n]"},
      {"float[n,1] a", "y = Expand(a, c3)", "f32[n, 3]"},
  });
}

TEST_CASE("shapes follow indexing, reductions and products") {
  check_facts({
      {"float[n,5,2] a, int64[k,3] i", "y = Gather<axis=1>(a, i)", "f32[n, k, 3, 2]"},
      {"float[n,5,2] a, int64[n,k,1] i", "y = GatherND<batch_dims=1>(a, i)", "f32[n, k, 2]"},
      {"float[n,m] a", "v, y = TopK(a, c2)", "i64[n, 2]"},
      {"float[n,m] a", "y = NonZero(a)", "i64[2, ?]"},
      {"float[n,m] a", "u, i, y = Unique(a)", "i64[m*n]"},
      {"int64[n] a", "y = OneHot<axis=0>(a, two, scales)", "f32[2, n]"},
      {"float[n,m] a", "y = ReduceMean<axes=[-1], keepdims=0>(a)", "f32[n]", 13},
      {"float[n,m] a", "y = ReduceSum(a, none)", "f32[1, 1]"},
      {"float[n,m] a", "y = ReduceSum<noop_with_empty_axes=1>(a)", "f32[n, m]"},
      {"float[n,1] a, int64[1] k", "y = ReduceMax(a, k)", "f32[?, 1]"},
      {"float[n,m] a", "y = ArgMax(a)", "i64[1, m]"},
      {"float[b,1,n,4] p, float[3,4,m] q", "y = MatMul(p, q)", "f32[b, 3, n, m]"},
      {"float[4] p, float[b,4,m] q", "y = MatMul(p, q)", "f32[b, m]"},
      {"float[n,k] p, float[4,m] q", "r = MatMul(p, q) y = MatMul(r, q)", "f32[n, 4]"},
      {"float[4,n] p, float[m,4] q", "y = Gemm<transA=1, transB=1>(p, q)", "f32[n, m]"},
      {"float[b,n,4] p, float[4,m] q", "y = Gemm(p, q)", "f32[b, n, m]", 29},
      {"float[b,n,4] p, float[4,m] q", R"(y = Einsum<equation="...ij,jA">(p, q))", "f32[b, m, n]"},
  });
}

TEST_CASE("shapes follow windows and layers, except where runtimes disagree") {
  const std::string image = "float[n,2,h] x";
  const std::string weighted = "float[n,2,h] x, float[2,2,3] w";
  check_facts({
      {weighted, "y = Conv<strides=[2], pads=[1,1]>(x, w)", "f32[n, 2, ((h + 1)//2)]"},
      {weighted, "y = Conv<dilations=[2]>(x, w)", "f32[n, 2, h - 4]"},
      {weighted, R"(y = Conv<strides=[3], auto_pad="SAME_LOWER">(x, w))", "f32[n, 2, ((h + 2)//3)]"},
      {weighted, "y = ConvTranspose<group=2, strides=[2], output_padding=[1]>(x, w)", "f32[n, 4, 2*h + 2]"},
      {image, "y = MaxPool<kernel_shape=[3], strides=[2], pads=[1,1]>(x)", "f32[n, 2, ((h + 1)//2)]"},
      {image, "y = MaxPool<kernel_shape=[2], strides=[2], ceil_mode=1>(x)", "f32[n, 2, ((h + 1)//2)]"},
      // With h = 1, ONNX Runtime gives 1 and the specification 0.
      {image, "y = MaxPool<kernel_shape=[2], strides=[2]>(x)", "f32[n, 2, ?]"},
      {"float[n,2,5] x", "y = MaxPool<kernel_shape=[2], strides=[2]>(x)", "f32[n, 2, 2]"},
      {"float[n,2,2] x", "y = MaxPool<kernel_shape=[1], strides=[2], ceil_mode=1>(x)", "f32[n, 2, 1]", 22},
      {"float[n,2,2] x", "y = MaxPool<kernel_shape=[1], strides=[2], ceil_mode=1>(x)", "f32[n, 2, ?]", 21},
      {image, "y = GlobalMaxPool(x)", "f32[n, 2, 1]"},
      {"float[h,w] x", "y = Resize(x, , scales)", "f32[2*h, (w//2)]"},
      {"float[h,w] x", "y = Upsample<scales=[1.0, 3.0]>(x)", "f32[h, 3*w]", 7},
      // 10 * 0.7f is 7 in single precision, and just below in double.
      {"float[h,10] x", "y = Resize(x, , rough)", "f32[h, ?]"},
      {"float[h,11] x", "y = Resize(x, , rough)", "f32[h, 7]"},
      {"float[h,6] x", R"(y = Resize<axes=[1], keep_aspect_ratio_policy="not_larger">(x, , , c3))",
       "f32[h, 3]"},
      {"float[h,6] x", R"(y = Resize<axes=[-1], keep_aspect_ratio_policy="not_larger">(x, , , c3))",
       "f32[h, ?]"},
      {"float[n,m,4] x, float[4] s", "o, y = LayerNormalization(x, s)", "f32[n, m, 1]"},
      {"float[t,b,4] x, float[2,12,4] w, float[2,12,3] r", R"(y = LSTM<direction="bidirectional">(x, w, r))",
       "f32[t, 2, b, 3]"},
      {"float[b,s,8] q, float[b,2,p,4] k", "o, y = Attention<q_num_heads=2, kv_num_heads=2>(q, q, q, , k, k)",
       "f32[b, 2, p + s, 4]", 23},
      {"float[n] x", "y = QuantizeLinear(x, unit)", "u8[n]"},
      {"uint8[n] x", "y = Pack<bits=3>(x)", "u8[((3*n + 7)//8)]", 29},
      {"float[b,n,1] x", "y = DFT<onesided=1>(x)", "f32[b, (n//2) + 1, 2]"},
  });
}

TEST_CASE("small integer tensors carry symbolic elements") {
  const auto after_shape = [](const char* nodes, const char* expected) {
    return shape_example{"float[n,m,6] x", message("s = Shape(x) ", nodes), expected};
  };
  check_facts({
      after_shape("y = Gather(s, m2)", "i64[1] [m]"),
      after_shape("y = Gather(s, c3)", "i64[1]"),
      after_shape("y = Slice(s, m1, bottom, c0, m1)", "i64[3] [6, m, n]"),
      after_shape("y = Size(x)", "i64[] [6*m*n]"),
      after_shape("y = ReduceProd<keepdims=0>(s)", "i64[] [6*m*n]"),
      after_shape("k = Neg(s) y = Div(k, c2)", "i64[3] [-(n//2), -(m//2), -3]"),
      after_shape("y = Div(s, c0)", "i64[3]"),
      after_shape("y = Mod(s, c0)", "i64[3]"),
      after_shape("y = Add(s, top)", "i64[3]"),
      after_shape("y = Cast<to=6>(s)", "i32[3] [n, m, 6]"),
      after_shape("y = Cast<to=2>(s)", "u8[3] [?, ?, 6]"),
      after_shape("y = Equal(s, c1)", "bool[3] [?, ?, 0]"),
      after_shape("t = Concat<axis=0>(s, m1) e = Equal(t, m1) y = Where(e, c1, t)", "i64[4] [n, m, 6, 1]"),
      after_shape("u = Unsqueeze(s, c0) t = Concat<axis=0>(u, u) y = Transpose(t)",
                  "i64[3, 2] [n, n, m, m, 6, 6]"),
      after_shape("p, y, q = Split<num_outputs=3>(s)", "i64[1] [m]"),
      after_shape("k = Gather(s, one) e = Add(k, two) y = Range(k, e, one)", "i64[2] [m, m + 1]"),
      after_shape("k = Gather(s, one) d = CastLike(unit, k) y = Range(zero, k, d)", "i64[m]"),
      after_shape("y = ConstantOfShape(s)", "f32[n, m, 6]"),
  });
}

TEST_CASE("shapes pass through bodies, sequences and optionals") {
  const auto branching = [](const char* condition) {
    return message("y = If(", condition, ") <then_branch = t () => (p) { p = Neg(x) },",
                   "else_branch = e () => (q) { q = Concat<axis=0>(x, x) }>");
  };
  const auto looping = [](const char* head, const char* step) {
    return message(head, " <body = b (int64 i, bool c, v) => (bool d, w, s) { d = Identity(c) s = Neg(x) ",
                   step, " }>");
  };
  const std::string x = "float[n,3] x, bool flag, int64 k";
  check_facts({
      {x, branching("flag"), "f32[?, 3]"},
      {x, branching("yes"), "f32[n, 3]"},
      {x, looping("y, z = Loop(k, yes, x)", "w = Neg(v)"), "f32[n, 3]"},
      {x, looping("y, z = Loop(k, yes, x)", "w = Concat<axis=0>(v, x)"), "f32[?, 3]"},
      {x, looping("y, z = Loop(k, yes, x)", "w = Transpose(v)"), "f32[?, ?]"},
      {x, looping("y, z = Loop(two, yes, zero)", "w = Add(v, one)"), "i64[]"},
      {x, looping("z, y = Loop(two, yes, x)", "w = Neg(v)"), "f32[2, n, 3]"},
      {x, looping("z, y = Loop(k, yes, x)", "w = Neg(v)"), "f32[...]"},
      {x, looping("e = SequenceEmpty() y, z = Loop(k, yes, e)", "w = SequenceInsert(v, x)"),
       "sequence of f32[n, 3]"},
      {x, "y = Scan(x) <num_scan_inputs=1, scan_output_axes=[1], body = b (r) => (s) { s = Neg(r) }>",
       "f32[3, n]"},
      {"float[b,3] v, float[b,n,3] x",
       R"(z, y = Scan("", v, x) <num_scan_inputs=1, body = b (p, r) => (q, s) { q = Add(p, r) s = Neg(r) }>)",
       "f32[b, n, 3]", 8},
      {x, "s = SplitToSequence<keepdims=0>(x) y = ConcatFromSequence<axis=1, new_axis=1>(s)", "f32[3, n]"},
      {x, "s = SplitToSequence(x, two) y = SequenceAt(s, zero)", "f32[?, 3]"},
      {x, "s = SequenceConstruct(x, x) t = SequenceErase(s) y = SequenceLength(t)", "i64[] [1]"},
      {x, "s = SequenceConstruct(x, x) y = SequenceMap(s) <body = b (r) => (t) { t = Transpose(r) }>",
       "sequence of f32[3, n]"},
      {x, "o = Optional(x) y = OptionalGetElement(o)", "f32[n, 3]"},
  });
}

TEST_CASE("a contradiction names the node, the cause and the shapes") {
  const std::vector<shape_example> examples{
      {"float[2] a, float[3] b", "y = Add(a, b)",
       "Add 'y': the sizes to broadcast differ: 2 and 3; its inputs are [2], [3]"},
      {"float[2] a", "y = Add(a, c1)", "the element types differ: f32 and i64"},
      {"float[2] a", "y = Add(a)", "input 1 is missing"},
      {"float[n,2] a, float[1] b", "y = MatMul(a, b)", "the inner sizes differ: 2 and 1"},
      {"float[5] a", "t = Concat<axis=0>(c2, m1) y = Reshape(a, t)",
       "5 elements do not fill the shape [2, -1]"},
      {"float[5] a", "y = Gather<axis=1>(a, c0)", "axis 1 is out of range for rank 1"},
      {"float[5] a", "y = Slice(a, c0, c1, c0, c0)", "a step is 0"},
      {"float[5] a", "y, z = Split<split=[2, 2]>(a)", "the axis and the sum of its pieces differ", 11},
      {"float[5,2] a", "y = Transpose<perm=[0, 0]>(a)", "is no permutation"},
      {"float[5] a", "y = ConstantOfShape(m2)", "the output would have the shape [-2]"},
  };
  for (const shape_example& given : examples)
    CHECK_THAT(error_of([&] { model_of(given); }), mentions(given.expected));
}

}  // namespace
}  // namespace regraft::test
