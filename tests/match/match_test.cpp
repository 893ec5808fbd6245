#include "regraft/match/match.hpp"

#include <random>
#include <set>

#include "regraft/core/graph.hpp"
#include "regraft/match/explanation.hpp"

#include "support/check.hpp"
#include "support/toy_ops.hpp"

namespace regraft::test {
namespace {

struct small_graph {
  graph whole{toy::ops()};
  body main = whole.main();
  out_port x = toy::vector_input(main, "x");
  out_port y = toy::vector_input(main, "y");
  out_port negated = main.add<toy::neg>({x}).out();
};

template <pattern_type Pattern>
std::string why_not(node root, const Pattern& wanted) {
  near_miss closest;
  return match_at(root, wanted, &closest) ? "matched" : to_string(closest);
}

TEST_CASE_METHOD(small_graph, "a repeated capture means the same value") {
  constexpr auto twice = op<toy::sub>("a"_c, "a"_c);
  CHECK(match_at(main.add<toy::sub>({x, x}), twice));
  CHECK_THAT(why_not(main.add<toy::sub>({x, y}), twice),
             mentions("expected a again, which is Parameter 'x'"));
}

TEST_CASE_METHOD(small_graph, "only commutative operands are swapped") {
  const auto found = match_at(main.add<toy::add>({y, negated}), op<toy::add>(op<toy::neg>("a"_c), "b"_c));
  REQUIRE(found);
  CHECK((*found)["a"_c] == x);
  CHECK((*found)["b"_c] == y);
  CHECK_FALSE(match_at(main.add<toy::sub>({y, negated}), op<toy::sub>(op<toy::neg>, anything)));
}

TEST_CASE_METHOD(small_graph, "a later operand sends the matcher back into an earlier one") {
  const node root = main.add<toy::sub>({main.add<toy::add>({x, y}).out(), y});
  const auto found = match_at(root, op<toy::sub>(op<toy::add>("a"_c, "b"_c), "a"_c));
  REQUIRE(found);
  CHECK((*found)["b"_c] == x);

  const auto skipped =
      match_at(main.add<toy::sub>({negated, negated}), op<toy::sub>(optional_op<toy::neg>("a"_c), "a"_c));
  REQUIRE(skipped);
  CHECK((*skipped)["a"_c] == negated);
}

TEST_CASE_METHOD(small_graph, "the captures of an alternative not taken are null") {
  const auto found = match_at(negated.producer(), op<toy::relu>("a"_c) || op<toy::neg>("b"_c));
  REQUIRE(found);
  CHECK_FALSE((*found)["a"_c]);
  CHECK((*found)["b"_c] == x);
}

TEST_CASE_METHOD(small_graph, "operands are counted") {
  const node three = main.add<toy::sum>({x, {}, y});
  CHECK(match_at(three, op<toy::sum>));
  CHECK(match_at(three, op<toy::sum>(anything, absent, anything, maybe("extra"_c))));
  CHECK(match_at(three, op<toy::sum>(anything, etc)));
  CHECK(match_at(three, op<toy::sum>(each(maybe(has_rank(1))))));
  CHECK_FALSE(match_at(three, op<toy::sum>(each(has_rank(1)))));
  CHECK_FALSE(match_at(three, op<toy::sum>(anything, absent)));
  CHECK_FALSE(match_at(three, op<toy::sum>("a"_c, "b"_c, "c"_c)));
}

TEST_CASE_METHOD(small_graph, "patterns reach other outputs and readers") {
  const node parts = main.add_node(toy::halves::id, {&x, 1}, 2);
  const node first = main.add<toy::neg>({parts.out(0)});
  main.add<toy::neg>({parts.out(1)});
  const node second = main.add<toy::relu>({parts.out(1)});

  CHECK_FALSE(match_at(second, op<toy::relu>(op<toy::halves>)));
  CHECK(match_at(second, op<toy::relu>(output_of(1, op<toy::halves>))));
  CHECK(match_at(second, op<toy::relu>(any_output(op<toy::halves>))));
  const auto found =
      match_at(first, op<toy::neg>(op<toy::halves> && with_output(1, read_by("r"_c = op<toy::relu>))));
  REQUIRE(found);
  CHECK((*found)["r"_c] == second.out());
  CHECK_FALSE(match_at(parts, read_by(1, op<toy::neg>)));
}

TEST_CASE_METHOD(small_graph, "an op in an outer body is out of reach, but its constants are not") {
  const out_port two = main.add_constant(make_scalar(2.0F));
  const node inner = main.add<toy::branch>({}).add_body("body").add<toy::sub>({negated, two});
  CHECK(match_at(inner, op<toy::sub>(anything, scalar_equal(2))));
  CHECK_FALSE(match_at(inner, op<toy::sub>(op<toy::neg>, anything)));
}

TEST_CASE_METHOD(small_graph, "a miss names the predicate that got furthest, and what was there") {
  const node scaled = main.add<toy::scale>({negated}, toy::scale::factor = 3.0F);
  negated.set_name("n");
  main.add_result("n", negated);
  infer_shapes(whole);
  CHECK(why_not(scaled, op<toy::scale>(op<toy::neg> && used_once)) ==
        "expected a value read once, found Neg 'n' (f32[4], read 2 times)");
  CHECK_THAT(why_not(scaled, attribute_is(toy::scale::factor, 2)),
             mentions("expected factor = 2, found Scale #4 (f32[4], factor = 3"));
  CHECK_THAT(why_not(scaled, op<toy::scale>(!like<trait::pure>)), mentions("expected not pure op(...)"));
  CHECK(why_not(scaled, where("a scaling", [](node subject) { return subject.is<toy::scale>(); })) ==
        "matched");
}

TEST_CASE_METHOD(small_graph, "a miss at a commutative op blames the operand that does not fit") {
  const auto pattern = op<toy::add>(scalar_equal(1), op<toy::neg>);
  CHECK_THAT(why_not(main.add<toy::add>({y, negated}), pattern), mentions("found Parameter 'y'"));
  CHECK_THAT(why_not(main.add<toy::add>({negated, y}), pattern), mentions("found Parameter 'y'"));
}

TEST_CASE_METHOD(small_graph, "constant predicates look at every element, and a scalar has rank 0") {
  const auto constant_of = [&](const tensor& value) { return main.add_constant(value).producer(); };
  std::vector<float> ones(1000, 1.0F);
  CHECK(match_at(constant_of(make_tensor(ones)), all_equal(1)));
  ones.back() = 2;
  CHECK_FALSE(match_at(constant_of(make_tensor(ones)), all_equal(1)));
  CHECK_FALSE(match_at(constant_of(make_tensor(ints{2})), scalar_equal(2)));
  CHECK(match_at(constant_of(make_scalar(element_type::f16, 1.4142135)), all_near(std::sqrt(2))));
  CHECK_FALSE(match_at(constant_of(make_scalar(1.414F)), all_near(std::sqrt(2))));
}

/// Every assignment of `Add(Sub(a, b), Neg(c) or c)` with `c == a`, tried one by one.
std::set<std::pair<std::uint32_t, std::uint32_t>> brute_force(node root,
                                                              const std::vector<out_port>& values) {
  const auto computes = [](const out_port& value, op_id op, const std::vector<out_port>& operands) {
    return value.producer().op() == op && value.producer().operands() == operands;
  };
  std::set<std::pair<std::uint32_t, std::uint32_t>> found;
  for (const out_port& a : values) {
    for (const out_port& b : values) {
      for (std::size_t side = 0; side < 2 && root.is<toy::add>(); ++side) {
        const out_port other = root.operand(1 - side);
        if (computes(root.operand(side), toy::sub::id, {a, b}) &&
            (other == a || computes(other, toy::neg::id, {a})))
          found.emplace(a.producer().id(), b.producer().id());
      }
    }
  }
  return found;
}

TEST_CASE("the matcher finds what a brute-force search finds") {
  static constexpr auto wanted = op<toy::add>(op<toy::sub>("a"_c, "b"_c), optional_op<toy::neg>("a"_c));
  std::mt19937 random(5);
  std::size_t hits = 0;
  for (int round = 0; round < 600; ++round) {
    const small_graph made;
    std::vector<out_port> values{made.x, made.y, made.negated};
    const auto any = [&] { return values[random() % values.size()]; };
    for (int step = 0; step < 6; ++step) {
      const auto kind = random() % 5;
      const node root = kind == 0  ? made.main.add<toy::neg>({any()})
                        : kind < 3 ? made.main.add<toy::sub>({any(), any()})
                                   : made.main.add<toy::add>({any(), any()});
      std::set<std::pair<std::uint32_t, std::uint32_t>> found;
      detail::matcher::search(root, wanted, nullptr, [&](const auto& m) {
        found.emplace(m["a"_c].producer().id(), m["b"_c].producer().id());
        return false;
      });
      REQUIRE(found == brute_force(root, values));
      hits += found.size();
      values.push_back(root.out());
    }
  }
  CHECK(hits > 50);
}

}  // namespace
}  // namespace regraft::test
