// What the rewriter does for the author of a pass: it checks ops, types numbers, and derives names.
#include "regraft/core/tensor_layout.hpp"
#include "regraft/passes/formulas.hpp"
#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test::authoring {
namespace {

namespace o = onnx_ops;

/// Tries its function at each Relu.
struct at_relu {
  outcome (*work)(const site&) = nullptr;
  std::string* refusal = nullptr;

  void run(body scope, rewriter& rw) const {
    for (const node member : scope.nodes()) {
      if (!member || !member.is<o::relu>()) continue;
      rw.attempt(member, [&] {
        outcome done = work(site(member, rw));
        *refusal = done.reason();
        return done;
      });
    }
  }
};

struct result {
  graph whole;
  /// The error, the rule's own refusal, or else the ops that are left.
  std::string verdict;
};

result rewrite(outcome (*work)(const site&), int opset = 18, std::string_view type = "float") {
  graph whole = parse(message("g (", type, "[2,3] x) => (", type, "[] y) { [act] y = Relu(x) }"), opset);
  std::string refusal;
  const any_pipeline passes = any_pipeline().with<at_relu>({work, &refusal});
  const std::string failure = error_of([&] { passes.run(whole); });
  std::string verdict = failure != "no error" ? failure : refusal.empty() ? operations(whole) : refusal;
  return {std::move(whole), std::move(verdict)};
}

TEST_CASE("a node that no version of its op allows is an error") {
  CHECK_THAT(rewrite([](const site& at) { return at.become<o::abs>(at.in(), at.in()); }).verdict,
             mentions("Abs at opset 18 has no input 1"));
}

TEST_CASE("a node that fits another version of its op refuses the rewrite") {
  const auto centre = [](const site& at) {
    return at.become(at.in() - at.make<o::reduce_mean>(at.in(), o::reduce_mean::axes = ints{1}));
  };
  CHECK(rewrite(centre, 17).verdict == "ReduceMean Sub");
  CHECK(rewrite(centre, 18).verdict == "Relu");
  const auto root = [](const site& at) { return at.become(sqrt(at.in())); };
  CHECK(rewrite(root, 18, "float").verdict == "Sqrt");
  CHECK(rewrite(root, 18, "int32").verdict == "Relu");
}

TEST_CASE("the writer refuses a new node that its opset does not allow") {
  const graph whole = parse("g (float[2,3] x) => (float[] y) { y = Relu(x) }", 18);
  whole.main().results()[0].in(0).get_connection().insert(
      whole.main().add<o::reduce_mean>({}, o::reduce_mean::axes = ints{1}));
  CHECK_THAT(error_of([&] { return print(whole); }),
             mentions("ReduceMean at opset 18 has no attribute 'axes'"));
}

TEST_CASE("a function gets no op that the model's opset has in another form") {
  graph whole = parse(R"(<ir_version: 10, opset_import: ["": 17, "my": 1]>
      g (float[2] x) => (float[] y) { y = my.F(x) }
      <domain: "my", opset_import: ["": 20]> F (a) => (b) { b = Relu(a) })");
  std::string refusal;
  const auto run = [&](outcome (*work)(const site&)) {
    return any_pipeline().with<at_relu>({work, &refusal}).run(whole).rewrites();
  };
  CHECK(run([](const site& at) { return at.become<o::gelu>(at.in()); }) == 0);
  CHECK(run([](const site& at) { return at.become<o::abs>(at.in()); }) == 1);
}

TEST_CASE("a new node is inferred again when it is edited, and a refusal names both shapes") {
  CHECK(rewrite([](const site& at) {
          const term moved = at.make<o::transpose>(at.in());
          moved.producer().set(o::transpose::perm = ints{0, 1});
          return at.become(moved);
        }).verdict == "Transpose");
  CHECK(rewrite([](const site& at) { return at.become<o::transpose>(at.in()); }).verdict ==
        "the replacement is f32[3, 2], but the value is f32[2, 3]");
}

TEST_CASE("a plain number takes the type that its op wants, if that can hold it") {
  const auto halve = [](const site& at) { return at.become(at.in() * 0.5); };
  CHECK(last_op(rewrite(halve, 18, "float16").whole).operand(1).element() == element_type::f16);
  CHECK(rewrite(halve, 18, "int32").verdict == "Relu");
  CHECK(rewrite([](const site& at) { return at.become(at.in() * 1e6); }, 18, "float16").verdict == "Relu");
}

TEST_CASE("new nodes and values are named after what they replace") {
  const graph whole = rewrite([](const site& at) { return at.become(abs(at.in()) + at.in()); }).whole;
  CHECK(last_op(whole).name() == "act");
  CHECK(last_op(whole).operand(0).producer().name() == "act__Abs");
  CHECK(last_op(whole).operand(0).name() == "y__Abs");
}

TEST_CASE("predicates see lists, and all of a node's values") {
  const graph whole =
      parse("g (float[1,1,5,5] x, float[1,1,2,2] w) => (float[] y) { y = Conv<strides=[1,3]>(x, w) }");
  infer_shapes(whole);
  const auto fits = [&](const auto& test) {
    return match_at(last_op(whole), op<o::conv> && test).has_value();
  };
  CHECK(fits(attribute_is(o::conv::strides, {1, 3})));
  CHECK(!fits(attribute_is(o::conv::strides, {1, 1})));
  CHECK(fits(attribute_within(o::conv::strides, 1, 3) && attribute_within(o::conv::dilations, 1, 1)));
  CHECK(!fits(attribute_within(o::conv::strides, 1, 2)));
  CHECK(fits(every_value(has_rank(4))));
  CHECK(!fits(every_value(constant)));
}

TEST_CASE("a deferred weight is transposed without being computed") {
  constexpr std::int64_t side = 512;
  floats values(side * side);
  values[1] = 7;
  const tensor once = transposed(make_tensor(values).reshaped({side, side, 1}), {1, 0, 2});
  const tensor twice = transposed(once.reshaped({side / 2, side * 2}), {1, 0});
  CHECK(!once.storage()->is_at_hand());
  CHECK(!twice.storage()->is_at_hand());
  CHECK(to_vector<float>(twice).at(side * side / 2) == 7);
  CHECK(!once.storage()->is_at_hand());
}

}  // namespace
}  // namespace regraft::test::authoring
