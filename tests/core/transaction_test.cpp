#include "regraft/core/transaction.hpp"

#include <random>

#include "support/check.hpp"
#include "support/toy_ops.hpp"

namespace regraft::test {
namespace {

/// Everything that can be observed of a body, the order of nodes and of uses included.
std::string snapshot(body scope) {
  std::string text;
  for_each_node(scope, [&](node member) {
    text += message(member.id(), member, member.attributes());
    for (const out_port& operand : member.operands())
      text += message(" <", operand.producer().id(), ".", operand.index());
    for (const out_port& output : member.outputs()) {
      text += message(" ", output.name(), output.known());
      for (const in_port& reader : output.destinations())
        text += message(" >", reader.consumer().id(), ".", reader.index());
    }
    text += '\n';
  });
  return text;
}

/// Nodes read only older nodes, so no edit makes a cycle.
void edit_at_random(body scope, std::mt19937& random) {
  std::vector<node> members = scope.nodes();
  std::ranges::sort(members, {}, &node::id);
  const std::size_t place = 1 + (random() % (members.size() - 1));
  const node subject = members[place];
  const node older = members[random() % place];
  const out_port source = older.out(random() % older.output_count());
  switch (random() % 9) {
    case 0: return subject.set_operand(random() % 3, source);
    case 1: return subject.input_count() > 0 ? subject.remove_input(0) : void();
    case 2: return subject.is_used() || members.size() < 4 ? void() : subject.erase();
    case 3: return subject.set(toy::scale::factor = static_cast<float>(random() % 4));
    case 4: return subject.out().set_name(message("v", random() % 9));
    case 5: return static_cast<void>(subject.add_output());
    case 6: return static_cast<void>(subject.add_body("inner").add<toy::neg>({source}));
    default: scope.add<toy::sum>({source, subject.out()});
  }
}

TEST_CASE("rolling back restores the graph exactly") {
  std::mt19937 random(GENERATE(range(0U, 40U)));
  const graph whole(toy::ops());
  whole.main().add<toy::sum>({toy::vector_input(whole.main(), "x")});
  for (int step = 0; step < 30; ++step) edit_at_random(whole.main(), random);
  const std::string before = snapshot(whole.main());
  {
    const transaction outer(whole);
    for (int step = 0; step < 15; ++step) edit_at_random(whole.main(), random);
    const std::string halfway = snapshot(whole.main());
    {
      const transaction inner(whole);
      for (int step = 0; step < 15; ++step) edit_at_random(whole.main(), random);
    }
    CHECK(snapshot(whole.main()) == halfway);
    CHECK(halfway != before);
  }
  CHECK(snapshot(whole.main()) == before);
}

TEST_CASE("a commit that fails restores what it had erased, and the order of readers") {
  std::mt19937 random(GENERATE(range(0U, 40U)));
  graph whole(toy::ops());
  const body main = whole.main();
  const out_port x = toy::vector_input(main, "x", dim::symbol("n"));
  std::vector<out_port> values{x};
  const auto any_value = [&] { return values[random() % values.size()]; };
  for (int step = 0; step < 20; ++step) {
    const node made = main.add<toy::add>({any_value(), any_value()});
    if (step % 7 == 0) made.add_body("inner").add<toy::neg>({any_value()});
    values.push_back(made.out());
  }
  const node result = main.add_result("y", values.back());
  infer_shapes(whole);
  const std::string before = snapshot(main);
  const auto replace_result = [&](std::int64_t growth) {
    transaction edit(whole);
    const node grown = main.add<toy::grow>({x}, toy::grow::count = growth);
    result.in(0).connect(main.add<toy::add>({x, grown.out()}).out());
    edit.commit();
  };
  CHECK_THROWS_AS(replace_result(2), error);
  CHECK(snapshot(main) == before);
  replace_result(0);
  CHECK_FALSE(values.back());
}

struct grown_chain {
  graph whole{toy::ops()};
  body main = whole.main();
  out_port x = toy::vector_input(main, "x", dim::symbol("n"));
  node grown = main.add<toy::grow>({x}, toy::grow::count = 2);
  node negated = main.add<toy::neg>({grown.out()});
  node result = main.add_result("y", negated.out());
};

TEST_CASE_METHOD(grown_chain, "a commit erases what is left unread, unless it has effects") {
  const node logged = main.add<toy::log>({x});
  negated.set_operand(1, logged.out());
  transaction edit(whole);
  result.in(0).connect(x);
  edit.commit();
  CHECK_FALSE(negated);
  CHECK_FALSE(grown);
  CHECK(logged);
}

TEST_CASE_METHOD(grown_chain, "a commit infers what its edits reach, through bodies, and no more") {
  const node holder = main.add<toy::branch>({});
  holder.add_body("body").add_result("inner", negated.out());
  const node apart = main.add<toy::relu>({x});
  infer_shapes(whole);

  detail::journal_scope edit(*detail::record_of(main).owner);
  grown.set(toy::grow::count = 5);
  std::vector<node> affected;
  CHECK_FALSE(edit.settle(affected, true));
  CHECK(to_string(holder.out().shape()) == "[n + 5]");
  CHECK(std::ranges::count(affected, apart) == 0);
}

TEST_CASE_METHOD(grown_chain, "a commit that contradicts itself fails and is undone") {
  infer_shapes(whole);
  CHECK(error_of([&] {
          transaction edit(whole);
          const node mismatched = main.add<toy::add>({x, negated.out()});
          mismatched.set_name("bad");
          result.in(0).connect(mismatched.out());
          edit.commit();
        }) == "Add 'bad': lengths differ: n and n + 2; its inputs are [n], [n + 2]");
  CHECK(toy::expression(whole) == "Neg(Grow(x))");
}

TEST_CASE_METHOD(grown_chain, "sizes that every run makes equal are equal everywhere") {
  const out_port other = toy::vector_input(main, "other", dim::symbol("m"));
  const node joined = main.add<toy::add>({negated.out(), other});
  infer_shapes(whole);
  CHECK(to_string(other.shape()) == "[m]");

  result.in(0).connect(joined.out());
  infer_shapes(whole);
  CHECK(to_string(other.shape()) == "[n + 2]");
}

TEST_CASE_METHOD(grown_chain, "the batch may be empty") {
  infer_shapes(whole);
  CHECK_FALSE(provably_positive(x.shape()[0]));
}

TEST_CASE_METHOD(grown_chain, "each call of a function has its own shapes and attributes") {
  const body function = whole.add_function({"local", "Pad"});
  const node inner = function.add<toy::grow>({function.add_parameter("v")});
  inner.set({"count", attribute_reference{"by"}});
  function.add_result("w", inner.out());
  const node call = main.add_node({"local", "Pad"}, {&x, 1});
  call.set({"by", std::int64_t{7}});
  infer_shapes(whole);
  CHECK(to_string(call.out().shape()) == "[n + 7]");
}

TEST_CASE("random edits keep sources and readers in step, and producers first") {
  std::mt19937 random(GENERATE(range(0U, 20U)));
  graph whole(toy::ops());
  whole.main().add<toy::sum>({toy::vector_input(whole.main(), "x")});
  for (int step = 1; step <= 60; ++step) {
    edit_at_random(whole.main(), random);
    if (step % 20 != 0) continue;
    const std::string before = snapshot(whole.main());
    whole.compact();
    REQUIRE(snapshot(whole.main()) == before);
    std::unordered_map<out_port, std::vector<in_port>> readers;
    for_each_node(whole, [&](node member) {
      for (std::size_t index = 0; index < member.input_count(); ++index) {
        if (!member.operand(index)) continue;
        REQUIRE(readers.contains(member.operand(index)));
        readers[member.operand(index)].push_back(member.in(index));
      }
      for (const out_port& output : member.outputs()) REQUIRE(readers.try_emplace(output).second);
    });
    for (const auto& [value, expected] : readers)
      REQUIRE(std::ranges::is_permutation(value.destinations(), expected));
    REQUIRE(whole.main().nodes().size() == whole.main().size());
  }
}

}  // namespace
}  // namespace regraft::test
