#include "regraft/core/graph.hpp"

#include <boost/graph/topological_sort.hpp>

#include "regraft/core/graph_view.hpp"
#include "regraft/core/value_names.hpp"

#include "support/check.hpp"
#include "support/toy_ops.hpp"

namespace regraft::test {
namespace {

struct two_inputs {
  graph whole{toy::ops()};
  body main = whole.main();
  out_port x = toy::vector_input(main, "x");
  out_port y = toy::vector_input(main, "y");
};

TEST_CASE_METHOD(two_inputs, "ports know their source and destinations") {
  const node twice = main.add<toy::add>({x, x});
  const node result = main.add_result("out", x);
  CHECK(twice.in(1).source() == x);
  CHECK(x.destinations() == std::vector{twice.in(0), twice.in(1), result.in(0)});
  CHECK(x.is_result());
  CHECK_FALSE(x.destination());

  twice.in(0).connect(y);
  CHECK(y.destination() == twice.in(0));
  CHECK(x.use_count() == 2);
  twice.in(0).disconnect();
  twice.in(0).disconnect();
  CHECK(toy::expression(twice.out()) == "Add(_, x)");
  y.connect(twice.in(1));
  CHECK(toy::expression(twice.out()) == "Add(_, y)");
}

TEST_CASE_METHOD(two_inputs, "disconnecting one output leaves its sibling's edge to the same node") {
  const node parts = main.add_node(toy::halves::id, {&x, 1}, 2);
  const node joined = main.add<toy::sub>({parts.out(0), parts.out(1)});
  parts.out(1).disconnect();
  CHECK(toy::expression(joined.out()) == "Sub(Halves(x), _)");
}

TEST_CASE_METHOD(two_inputs, "a connection moves the readers that it was taken with") {
  const node first = main.add<toy::neg>({x});
  const node second = main.add<toy::relu>({x});

  SECTION("from an output, all of them") {
    x.get_connection().set_source(y);
    CHECK(y.use_count() == 2);
  }
  SECTION("from an input, that one") {
    first.in(0).get_connection().insert(main.add<toy::scale>({}));
    CHECK(toy::expression(first.out()) == "Neg(Scale(x))");
    CHECK(toy::expression(second.out()) == "Relu(x)");
  }
  SECTION("to another destination") {
    const node third = main.add<toy::add>({y, y});
    first.in(0).get_connection().set_destination(third.in(1));
    CHECK(toy::expression(first.out()) == "Neg(_)");
    CHECK(toy::expression(third.out()) == "Add(y, x)");
    CHECK_THAT(error_of([&] { x.get_connection().set_destination(first.in(0)); }),
               mentions("at most one reader"));
  }
}

TEST_CASE_METHOD(two_inputs, "ports are added and removed in order") {
  const node many = main.add<toy::sum>({x});
  many.set_operand(11, y);
  many.add_input().connect(x);
  CHECK(many.input_count() == 13);
  many.remove_input(1);
  CHECK(many.operand(10) == y);
  CHECK(many.operand(11) == x);
  CHECK_FALSE(many.operand(12));
  CHECK(many.add_output().index() == 1);
  CHECK_THAT(error_of([&] { static_cast<void>(many.in(12)); }), mentions("has no input 12"));
}

TEST_CASE_METHOD(two_inputs, "a handle to an erased node is detected, also after its record is reused") {
  const node gone = main.add<toy::neg>({x});
  const node kept = main.add<toy::add>({x, y});
  gone.erase();
  whole.compact();
  const node later = main.add<toy::relu>({kept.out()});
  CHECK_FALSE(gone);
  CHECK(error_of([&] { static_cast<void>(gone.name()); }) == "the node was erased");
  CHECK(toy::expression(later.out()) == "Relu(Add(x, y))");
  CHECK(x.destination() == kept.in(0));
  CHECK_THAT(error_of([&] { kept.erase(); }), mentions("still read"));
}

TEST_CASE_METHOD(two_inputs, "attributes are typed and have fallbacks") {
  const node scaled = main.add<toy::scale>({x});
  CHECK(scaled[toy::scale::factor] == 1.0F);
  scaled.set(toy::scale::factor = 2.5F);
  CHECK(scaled[toy::scale::factor] == 2.5F);
  scaled.set({"factor", std::string("two")});
  CHECK_THAT(error_of([&] { static_cast<void>(scaled[toy::scale::factor]); }), mentions("wrong type"));
  CHECK_THAT(error_of([&] { static_cast<void>(scaled[toy::grow::count]); }),
             mentions("lacks the attribute 'count'"));
}

TEST_CASE_METHOD(two_inputs, "a node that awaits a caller's attribute matches no tag") {
  const node scaled = main.add<toy::scale>({x});
  scaled.set({"factor", attribute_reference{"amount"}});
  CHECK_FALSE(scaled.is<toy::scale>());
  CHECK_FALSE(scaled.has(trait::pure));
  scaled.unset("factor");
  CHECK(scaled.is<toy::scale>());
}

TEST_CASE_METHOD(two_inputs, "captures count as uses and order the nodes") {
  const node holder = main.add<toy::branch>({});
  const node outer = main.add<toy::neg>({x});
  const body inner = holder.add_body("body");
  const node reader = inner.add<toy::relu>({outer.out()});
  CHECK(outer.is_used());
  CHECK(holder.captures() == std::vector{outer.out()});
  CHECK(main.nodes() == std::vector{x.producer(), y.producer(), outer, holder});
  CHECK_THAT(error_of([&] { main.add<toy::neg>({reader.out()}); }), mentions("another body"));

  holder.erase();
  CHECK_FALSE(reader);
  CHECK_FALSE(inner);
  CHECK_FALSE(outer.is_used());
}

TEST_CASE_METHOD(two_inputs, "a cycle is an error that names a node") {
  const node first = main.add<toy::neg>({x});
  first.set_name("loop");
  first.in(0).connect(main.add<toy::relu>({first.out()}).out());
  CHECK(error_of([&] { static_cast<void>(main.nodes()); }) == "the graph has a cycle through Neg 'loop'");
}

TEST_CASE_METHOD(two_inputs, "Boost's algorithms run on a view") {
  const node last = main.add<toy::add>({x, x});
  last.in(1).connect(main.add<toy::neg>({y}).out());
  const auto view = view_of(main);
  std::vector<std::size_t> reversed;
  boost::topological_sort(view, std::back_inserter(reversed));
  CHECK(view[reversed.front()] == last);
  CHECK(boost::num_edges(view) == 3);
}

TEST_CASE_METHOD(two_inputs, "names never clash, and the interface keeps its own") {
  const out_port wishes_x = main.add<toy::neg>({x}).out();
  wishes_x.set_name("x");
  const out_port returned = main.add<toy::relu>({wishes_x}).out();
  const node first = main.add_result("first", returned);
  const node second = main.add_result("second", returned);
  const out_port inner = main.add<toy::branch>({}).add_body("body").add<toy::neg>({x}).out();
  inner.set_name("first");

  const value_names names(main);
  CHECK(names[x] == "x");
  CHECK(names[wishes_x] == "x_1");
  CHECK(names[returned] == "first");
  CHECK(names[second] == "second");
  CHECK(names[inner] == "first_1");
  CHECK_FALSE(needs_copy(first, returned));
  CHECK(needs_copy(second, returned));
  CHECK(needs_copy(first, x));
}

}  // namespace
}  // namespace regraft::test
