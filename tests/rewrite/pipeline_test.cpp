#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/toy_ops.hpp"

namespace toy = regraft::test::toy;

struct cancel_negations;

template <>
struct regraft::pass<cancel_negations> {
  static constexpr auto pattern = op<toy::neg>(op<toy::neg>("x"_c));
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), m["x"_c]); }
};

namespace regraft::test {
namespace {

template <op_type From, op_type To>
struct swap_op {
  static constexpr auto pattern = op<From>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), rw.make<To>(m["x"_c])); }
};

struct relu_to_neg : swap_op<toy::relu, toy::neg> {};
struct neg_to_relu : swap_op<toy::neg, toy::relu> {};

struct relu_to_scale {
  float factor = 2;

  static constexpr auto pattern = op<toy::relu>("x"_c);
  outcome rewrite(const auto& m, rewriter& rw) const {
    return rw.replace(m.root(), rw.make<toy::scale>(m["x"_c], toy::scale::factor = factor));
  }
};

/// y = the given ops applied to x in turn.
template <op_type... Ops>
graph chain() {
  graph whole(toy::ops());
  out_port value = toy::vector_input(whole.main(), "x");
  ((value = whole.main().add<Ops>({value}).out()), ...);
  whole.main().add_result("y", value);
  return whole;
}

template <class Infos>
std::string names_in(const Infos& infos) {
  std::string text;
  for (const pass_info& info : infos) text += message(text.empty() ? "" : " ", info.name);
  return text;
}

struct idle {
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};
struct absent_pass;
struct b;
struct a : idle {
  using run_after = list<b, absent_pass>;
};
struct b : idle {};
struct c : idle {
  using run_before = list<b>;
};
struct early : idle {
  static constexpr phase stage = phase::front;
};
struct late : idle {
  static constexpr phase stage = phase::back;
};
struct closes_cycle : idle {
  using run_after = list<a>;
  using run_before = list<b>;
};
struct against_phase : idle {
  using run_after = list<late>;
};

TEST_CASE("passes are sorted by phase and constraint, and otherwise keep their order") {
  using sorted = pipeline<late, a, relu_to_neg, b, c, early>;
  static_assert(sorted::passes().front().name == "early");
  CHECK(names_in(sorted::passes()) == "early c b a relu_to_neg late");
  CHECK(names_in(sorted::without<b>::passes()) == "early a relu_to_neg c late");

  const any_pipeline erased = pipeline<late, a, relu_to_neg>{};
  CHECK(names_in(erased.with<b>().with(pipeline<c, early>{}).passes()) == names_in(sorted::passes()));
  CHECK_THAT(error_of([&] { static_cast<void>(erased.with<b>().with<closes_cycle>()); }),
             mentions("cycle: [a, b, closes_cycle]"));
  CHECK_THAT(error_of([&] { static_cast<void>(erased.with<against_phase>()); }),
             mentions("cycle: [against_phase, late]"));
}

TEST_CASE("patterns share a worklist until none applies") {
  graph whole = chain<toy::relu, toy::neg, toy::neg, toy::relu, toy::neg>();
  const report done = pipeline<cancel_negations, relu_to_neg>{}.run(whole);
  CHECK(toy::expression(whole) == "Neg(x)");
  CHECK(done.rewrites("cancel_negations") == 2);
  CHECK(done.rewrites() == 4);
  CHECK(whole.main().size() == 3);
  CHECK(whole.main().results().front().name() == "y");
}

struct strictly_later : relu_to_neg {
  using run_after = list<cancel_negations>;
};
struct grouped_first : pass<cancel_negations> {
  static constexpr std::string_view group = "both";
};
struct grouped_later : relu_to_neg {
  using run_after = list<grouped_first>;
  static constexpr std::string_view group = "both";
};

TEST_CASE("an earlier pass does not run again, unless it is in the same group") {
  graph whole = chain<toy::relu, toy::relu>();
  pipeline<strictly_later, cancel_negations>{}.run(whole);
  CHECK(toy::expression(whole) == "Neg(Neg(x))");

  whole = chain<toy::relu, toy::relu>();
  pipeline<grouped_later, grouped_first>{}.run(whole);
  CHECK(toy::expression(whole) == "x");
}

TEST_CASE("the budget ends a loop and names its passes") {
  graph whole = chain<toy::relu>();
  CHECK_THAT(
      error_of([&] { pipeline<cancel_negations, relu_to_neg, neg_to_relu>{}.run(whole, {.budget = 100}); }),
      mentions("these passes keep firing: [relu_to_neg, neg_to_relu]"));
}

struct optional_pass : relu_to_neg {
  static constexpr bool enabled = false;
};
struct rounding_pass : relu_to_neg {
  static constexpr bool changes_rounding = true;
};
struct targeted_pass : relu_to_neg {
  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target == "toy";
  }
};

template <class Pass>
std::size_t rewrites(const run_options& options) {
  graph whole = chain<toy::relu, toy::relu, toy::relu>();
  return pipeline<Pass, b>{}.run(whole, options).rewrites();
}

TEST_CASE("options choose the passes") {
  CHECK(rewrites<optional_pass>({}) == 0);
  CHECK(rewrites<optional_pass>({.enable = {"optional_pass"}}) == 3);
  CHECK(rewrites<optional_pass>({.only = {"optional_pass"}}) == 3);
  CHECK(rewrites<optional_pass>({.enable = {"optional_pass"}, .disable = {"optional_pass"}}) == 0);
  CHECK(rewrites<relu_to_neg>({.only = {"b"}}) == 0);
  CHECK(rewrites<rounding_pass>({.exact = true}) == 0);
  CHECK(rewrites<targeted_pass>({}) == 0);
  CHECK(rewrites<targeted_pass>({.target = "toy"}) == 3);
  CHECK(rewrites<relu_to_neg>({.stop_after = 2}) == 2);
  CHECK(error_of([] { rewrites<relu_to_neg>({.disable = {"typo"}}); }) == "there is no pass named 'typo'");
}

TEST_CASE("a pass's own options are set at compile time or at run time") {
  const auto factor_after = [](const any_pipeline& passes) {
    graph whole = chain<toy::relu>();
    passes.run(whole);
    return whole.main().results().front().operand(0).producer()[toy::scale::factor];
  };
  using plain = pipeline<relu_to_scale>;
  CHECK(factor_after(plain{}) == 2);
  CHECK(factor_after(plain::with<configured<relu_to_scale, relu_to_scale{.factor = 3}>>{}) == 3);
  CHECK(factor_after(any_pipeline(plain{}).with<relu_to_scale>({.factor = 4})) == 4);
}

struct top_only : relu_to_neg {
  static constexpr bool enters_bodies = false;
};
struct tidy : idle {
  static constexpr bool clean_up = true;
};

TEST_CASE("passes enter bodies and functions unless they opt out, and may ask for a clean-up") {
  graph whole = chain<toy::relu>();
  const out_port x = whole.main().parameters().front().out();
  const node holder = whole.main().add<toy::branch>({});
  const body inner = holder.add_body("body");
  inner.add_result("z", inner.add<toy::relu>({x}).out());
  const body function = whole.add_function({"local", "F"});
  function.add_result("w", function.add<toy::relu>({function.add_parameter("v")}).out());
  const node unknown = whole.main().add_node({"other", "Print"}, {&x, 1});

  CHECK(pipeline<top_only>{}.run(whole).rewrites() == 1);
  CHECK(pipeline<relu_to_neg>{}.run(whole).rewrites() == 2);
  CHECK(holder);
  pipeline<tidy>{}.run(whole);
  CHECK_FALSE(holder);
  CHECK(unknown);
}

struct refuses_late {
  static constexpr auto pattern = op<toy::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    m.root().out().get_connection().insert(rw.make<toy::neg>(m["x"_c]).producer());
    return refuse("second thoughts about ", m.root().op());
  }
};
struct fails_late {
  static constexpr auto pattern = op<toy::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    static_cast<void>(rw.replace(m.root(), m["x"_c]));
    fail("no way");
  }
};
struct changes_shape {
  static constexpr auto pattern = op<toy::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<toy::grow>(m["x"_c], toy::grow::count = 1));
  }
};
struct from_the_future : op_tag<"toy", "Future", 9> {};
struct needs_newer_opset : swap_op<toy::relu, from_the_future> {};

struct miss_log : observer {
  std::vector<std::string> lines;

  [[nodiscard]] bool wants_misses(const pass_info& /*pass*/) const override { return true; }
  void missed(const pass_info& pass, node root, std::string_view reason) override {
    lines.push_back(message(pass.name, ", ", root, ": ", reason));
  }
};

TEST_CASE("a rewrite that refuses or fails is rolled back") {
  graph whole = chain<toy::relu, toy::neg>();
  miss_log log;
  CHECK(pipeline<refuses_late, changes_shape, needs_newer_opset, cancel_negations>{}
            .run(whole, {.observers = {&log}})
            .rewrites() == 0);
  CHECK(log.lines == std::vector<std::string>{
                         "refuses_late, Relu #2: second thoughts about toy.Relu",
                         "changes_shape, Relu #2: the replacement is f32[5], but the value is f32[4]",
                         "needs_newer_opset, Relu #2: the model's opset has no toy.Future",
                         "cancel_negations, Neg #3: expected Neg(x), found Relu #2 (f32[4], read 1 time)"});
  CHECK(error_of([&] { pipeline<fails_late>{}.run(whole); }) == "pass fails_late: at Relu #2: no way");
  CHECK(toy::expression(whole) == "Neg(Relu(x))");
  CHECK(whole.main().size() == 4);
}

struct bypasses_then_refuses {
  static constexpr auto pattern = op<toy::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    CHECK(rw.replace(m.root(), m["x"_c]));
    return refuse("second thoughts");
  }
};

TEST_CASE("readers that a refused rewrite moved go back, also when no one watches") {
  graph whole = chain<toy::relu, toy::neg>();
  const out_port rectified = whole.main().results().front().operand(0).producer().operand(0);
  whole.main().add_result("z", whole.main().add<toy::sub>({rectified, rectified}).out());
  CHECK(pipeline<bypasses_then_refuses>{}.run(whole).rewrites() == 0);
  CHECK(toy::expression(whole) == "Neg(Relu(x))");
  CHECK(toy::expression(whole.main().results().back().operand(0)) == "Sub(Relu(x), Relu(x))");
  CHECK(rectified.use_count() == 3);
  CHECK(whole.main().parameters().front().out().use_count() == 1);
}

TEST_CASE("a replacement inherits names and annotations") {
  graph whole = chain<toy::relu>();
  const node result = whole.main().results().front();
  result.operand(0).set_name("value");
  result.operand(0).producer().set_name("layer");
  annotate(result.operand(0).producer(), 42);
  pipeline<relu_to_neg>{}.run(whole);
  CHECK(to_string(result.operand(0).producer()) == "Neg 'layer'");
  CHECK(result.operand(0).name() == "value");
  CHECK(*result.operand(0).producer().notes().find<int>() == 42);
}

struct by_hand {
  static void run(body scope, rewriter& rw) {
    for (const node member : scope.nodes()) {
      if (member.is<toy::grow>()) member.set(toy::grow::count = 3);
      if (member.is<toy::relu>()) rw.attempt(member, [&] { return rw.replace(member, member.operand(0)); });
    }
  }
};

TEST_CASE("a whole-graph pass mixes attempts with direct edits, and the facts follow") {
  graph whole = chain<toy::relu, toy::relu>();
  const node result = whole.main().results().front();
  result.in(0).get_connection().insert(whole.main().add<toy::grow>({}, toy::grow::count = 1));
  CHECK(pipeline<by_hand>{}.run(whole).rewrites() == 3);
  CHECK(toy::expression(whole) == "Grow(x)");
  CHECK(to_string(result.operand(0).shape()) == "[7]");
}

}  // namespace
}  // namespace regraft::test
