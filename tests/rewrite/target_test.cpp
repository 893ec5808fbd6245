// The legalizer, on ops that the library has never heard of.
#include <sstream>

#include "regraft/rewrite/pipeline.hpp"

#include "support/check.hpp"
#include "support/toy_ops.hpp"

namespace regraft::test::targets {

struct fused : toy::tag<"Fused"> {};
struct mystery : toy::tag<"Mystery"> {};

inline const dialect& ops() {
  static const dialect table =
      dialect().include(toy::ops()).infer<fused>([](inference& op) { op.output() = op.input(0).type(); });
  return table;
}

/// They undo each other: Sub needs Neg, and Neg needs Sub.
struct stock_rules {
  static constexpr bool on_demand = true;
  static constexpr std::array rules{
      rule<toy::sub>(
          [](const site& op) { return op.become<toy::add>(op.in(0), op.make<toy::neg>(op.in(1))); }),
      rule<toy::neg>(
          [](const site& op) { return op.become<toy::sub>(op.make<toy::sub>(op.in(), op.in()), op.in()); }),
      rule<toy::neg>([](const site& op) { return op.become<toy::scale>(op.in(), toy::scale::factor = -1); }),
  };
};

struct neg_by_two_scales {
  static constexpr auto pattern = op<toy::neg>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port half = rw.make<toy::scale>(m["x"_c], toy::scale::factor = -0.5F);
    return rw.replace(m.root(), rw.make<toy::scale>(half, toy::scale::factor = 2));
  }
};

struct relu_of_scale_as_fused {
  static constexpr auto pattern = op<toy::relu>(op<toy::scale>("x"_c) && used_once);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<fused>(m["x"_c]));
  }
};

struct simplifies {
  static constexpr std::string_view group = "simplify";
  static constexpr bool reruns = true;
};

struct add_of_neg_as_sub : simplifies {
  static constexpr auto pattern = op<toy::add>("a"_c, op<toy::neg>("b"_c));
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<toy::sub>(m["a"_c], m["b"_c]));
  }
};

struct relu_of_sub_as_fused : simplifies {
  static constexpr auto pattern = op<toy::relu>(op<toy::sub>("a"_c, "b"_c));
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<fused>(m["a"_c], m["b"_c]));
  }
};

struct merge_scales : simplifies {
  static constexpr auto pattern = op<toy::scale>("inner"_c = op<toy::scale>("x"_c));
  static outcome rewrite(const auto& m, rewriter& rw) {
    const float factor = m.root()[toy::scale::factor] * m["inner"_c][toy::scale::factor];
    return rw.replace(m.root(), rw.make<toy::scale>(m["x"_c], toy::scale::factor = factor));
  }
};

struct npu;

}  // namespace regraft::test::targets

template <>
struct regraft::target<regraft::test::targets::npu> {
  static constexpr auto legal = patterns(
      op<test::toy::add, test::toy::relu, test::toy::scale, test::targets::fused, test::toy::branch>);
  static constexpr std::size_t max_rank = 1;
  static constexpr std::array elements{element_type::f32};
  using lowerings = list<test::targets::relu_of_scale_as_fused>;
};

namespace regraft::test::targets {
namespace {

using stock = pipeline<stock_rules>;

template <op_type... Ops>
target_builder taking() {
  return target_builder("toy").allow(op<Ops...>);
}

/// y = what `build` makes of a and b.
template <class Build>
graph built(const Build& build) {
  graph whole(ops());
  const body main = whole.main();
  const out_port a = toy::vector_input(main, "a");
  main.add_result("y", build(main, a, toy::vector_input(main, "b")).out());
  return whole;
}

graph difference() {
  return built([](body main, out_port a, out_port b) { return main.add<toy::sub>({a, b}); });
}

graph sum_with_negation(bool rectified = false) {
  return built([&](body main, out_port a, out_port b) {
    const node sum = main.add<toy::add>({a, main.add<toy::neg>({b}).out()});
    return rectified ? main.add<toy::relu>({sum.out()}) : sum;
  });
}

std::string lowered(graph whole, const any_pipeline& passes, const any_target& target) {
  const report done = passes.run(whole, {.target = target});
  return done.leftovers.empty() ? toy::expression(whole) : error_of([&] { require_legal(done); });
}

TEST_CASE("rules chain until only legal ops are left, and a legal graph stays") {
  CHECK(lowered(difference(), stock{}, taking<toy::add, toy::neg>()) == "Add(a, Neg(b))");
  CHECK(lowered(difference(), stock{}, taking<toy::add, toy::scale>()) == "Add(a, Scale(b))");
  CHECK(lowered(difference(), stock{}, taking<toy::add, toy::neg, toy::sub>()) == "Sub(a, b)");
  CHECK(lowered(difference(), stock{}, "a name alone") == "Sub(a, b)");
}

TEST_CASE("the target's own rules come first, and then the fewest nodes") {
  CHECK(lowered(sum_with_negation(), stock{}, taking<toy::add, toy::sub, toy::scale>()) ==
        "Add(a, Scale(b))");
  CHECK(lowered(sum_with_negation(), stock{}, taking<toy::add, toy::sub>()) == "Add(a, Sub(Sub(b, b), b))");
  CHECK(lowered(sum_with_negation(), stock{},
                taking<toy::add, toy::scale>().lower_with<neg_by_two_scales>()) == "Add(a, Scale(Scale(b)))");
}

TEST_CASE("rules that undo each other end, and leave the graph as it was") {
  graph whole = difference();
  const report done = stock{}.run(whole, {.target = taking<toy::add>()});
  CHECK(done.rewrites() == 0);
  CHECK(toy::expression(whole) == "Sub(a, b)");
  CHECK(whole.main().size() == 4);
  REQUIRE(done.leftovers.size() == 1);
  const leftover& left = done.leftovers[0];
  CHECK(left.first.is<toy::sub>());
  CHECK(left.needs == strings{"toy.Neg"});
  std::ostringstream text;
  text << left;
  CHECK_THAT(text.str(), mentions("stock_rules: it leaves toy.Neg"));
}

TEST_CASE("a chain is replayed as ordinary rewrites") {
  struct recorder : observer {
    std::string roots;
    void rewrote(const rewrite_event& event) override { roots += event.root_label.substr(0, 4); }
  } watching;
  graph whole = difference();
  stock{}.run(whole, {.target = taking<toy::add, toy::scale>(), .observers = {&watching}});
  CHECK(watching.roots == "Sub Neg ");

  graph halfway = difference();
  const report done = stock{}.run(halfway, {.target = taking<toy::add, toy::scale>(), .stop_after = 1});
  CHECK(toy::expression(halfway) == "Add(a, Neg(b))");
  CHECK(done.leftovers.size() == 1);
}

TEST_CASE("a target's fusion runs at a legal root, also on what lowering made") {
  const auto rectified = [] {
    return built([](body main, out_port a, out_port /*b*/) {
      return main.add<toy::relu>({main.add<toy::neg>({a}).out()});
    });
  };
  CHECK(lowered(rectified(), stock{}, target_of<npu>()) == "Fused(a)");
  CHECK(lowered(rectified(), stock::with<npu>{}, "npu") == "Fused(a)");
  CHECK(lowered(rectified(), stock::with<npu>{}, "another") == "Relu(Neg(a))");
  CHECK(any_pipeline(stock::with<npu>{}).passes().back().name == "relu_of_scale_as_fused");
}

TEST_CASE("limits hold for every value") {
  const auto rectified = [](const value_type& type) {
    graph whole(ops());
    whole.main().add_result("y", whole.main().add<toy::relu>({whole.main().add_parameter("x", type)}).out());
    return lowered(std::move(whole), stock{}, target_of<npu>());
  };
  CHECK(rectified(tensor_type(element_type::f32, {2})) == "Relu(x)");
  CHECK_THAT(rectified(tensor_type(element_type::f32, {2, 3})), mentions("at most rank 1, not f32[2, 3]"));
  CHECK_THAT(rectified(tensor_type(element_type::f32)), mentions("at most rank 1"));
  CHECK_THAT(rectified(tensor_type(element_type::f16, {2})), mentions("takes [f32], not f16"));
}

TEST_CASE("bodies are lowered too") {
  graph whole = built([](body main, out_port a, out_port b) {
    const node holder = main.add<toy::branch>({});
    const body inner = holder.add_body("then");
    inner.add_result("r", inner.add<toy::sub>({a, b}).out());
    return holder;
  });
  CHECK(stock{}.run(whole, {.target = target_of<npu>()}).leftovers.empty());
  const body inner = whole.main().results()[0].operand(0).producer().bodies()[0];
  CHECK(toy::expression(inner.results()[0].operand(0)) == "Add(a, Scale(b))");
}

TEST_CASE("an unknown op is named once, ahead of the nodes that only lost their shapes to it") {
  graph whole = built([](body main, out_port a, out_port /*b*/) {
    node last = main.add<mystery>({a});
    last.set_name("odd");
    for (int step = 0; step < 10; ++step) last = main.add<toy::relu>({last.out()});
    return main.add<mystery>({last.out()});
  });
  const std::string verdict = lowered(std::move(whole), stock{}, target_of<npu>());
  CHECK(verdict ==
        "the target 'npu' cannot run Mystery 'odd' and 1 more (no rule lowers toy.Mystery); 10 further nodes "
        "only wait for these");
}

TEST_CASE("a simplification is vetoed if the target could only take its result apart") {
  using passes = stock::with<add_of_neg_as_sub>;
  graph whole = sum_with_negation();
  CHECK(passes{}.run(whole, {.target = taking<toy::add, toy::neg>()}).rewrites() == 0);
  CHECK(lowered(sum_with_negation(), passes{}, taking<toy::add, toy::neg, toy::sub>()) == "Sub(a, b)");
}

TEST_CASE("a further fusion lifts the veto") {
  const any_target target = taking<toy::add, toy::neg, toy::relu, fused>();
  using passes = stock::with<add_of_neg_as_sub, relu_of_sub_as_fused>;
  CHECK(lowered(sum_with_negation(true), passes{}, target) == "Fused(a, b)");
  CHECK(lowered(sum_with_negation(false), passes{}, target) == "Add(a, Neg(b))");
}

TEST_CASE(
    "an op that the target lacks may still be merged with its like, and what is lowered is simplified") {
  const auto scales = [] {
    return built([](body main, out_port a, out_port /*b*/) {
      return main.add<toy::scale>({main.add<toy::scale>({a}).out()});
    });
  };
  graph whole = scales();
  CHECK(pipeline<merge_scales>{}.run(whole, {.target = taking<toy::add>()}).leftovers.at(0).count == 1);
  CHECK(lowered(sum_with_negation(), pipeline<merge_scales>{},
                taking<toy::add, toy::scale>().lower_with<neg_by_two_scales>()) == "Add(a, Scale(b))");
}

TEST_CASE("a target is built from names at run time") {
  target_builder named("listed");
  for (const std::string name : {"Add", "Neg"}) named.allow(op_id{"toy", name});
  CHECK(lowered(difference(), stock{}, named) == "Add(a, Neg(b))");
}

struct try_growing {
  static inline std::string seen;

  static void run(body scope, rewriter& rw) {
    const node sum = scope.results()[0].operand(0).producer();
    const node negation = sum.operand(1).producer();
    const auto grow = [&](std::size_t input) {
      sum.in(input).connect(rw.make<toy::grow>(sum.operand(0), toy::grow::count = 1));
    };
    const outcome both = rw.trial(
        sum,
        [&] {
          grow(0);
          sum.in(1).connect(sum.operand(0));
          return outcome();
        },
        [&](const change& made) {
          seen = message(made.added.size(), " added, ", made.removed.size(), " removed, ", sum.out().shape(),
                         negation ? "" : ", erased");
        });
    const outcome one = rw.trial(
        sum, [&] { return grow(1), outcome(); }, [](const change& /*made*/) { seen = "wrongly inspected"; });
    seen +=
        message(both ? "; " : "; refused; ", one.reason(), "; ", sum.out().shape(), negation ? "" : " lost");
  }
};

TEST_CASE("a trial settles, tells what it made or why it cannot stand, and leaves no trace") {
  graph whole = sum_with_negation();
  CHECK(pipeline<try_growing>{}.run(whole).rewrites() == 0);
  CHECK_THAT(try_growing::seen, mentions("1 added, 1 removed, [5], erased; Add #"));
  CHECK_THAT(try_growing::seen, mentions("lengths differ: 4 and 5; its inputs are [4], [5]; [4]"));
  CHECK(toy::expression(whole) == "Add(a, Neg(b))");
}

}  // namespace
}  // namespace regraft::test::targets
