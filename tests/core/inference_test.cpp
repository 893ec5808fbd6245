#include "regraft/core/inference.hpp"

#include "support/check.hpp"
#include "support/toy_ops.hpp"

namespace regraft::test {
namespace {

struct filter : toy::tag<"Filter"> {};
struct resize_by_note : toy::tag<"ResizeByNote"> {};

TEST_CASE("nodes that look alike keep apart what tells them apart") {
  dialect ops;
  ops.include(toy::ops());
  ops.infer<filter>([](inference& op) { op.output() = tensor_type(op.input(0).element, {dim()}); });
  ops.infer<resize_by_note>([](inference& op) {
    op.output() = tensor_type(op.input(0).element, {*op.subject().notes().find<int>()});
  });
  graph whole(ops);
  const body main = whole.main();
  const out_port x = toy::vector_input(main, "x");
  const out_port y = toy::vector_input(main, "y", 9);
  std::vector<node> made;
  for (const int count : {1, 2, 1}) {
    made.push_back(main.add<toy::grow>({x}, toy::grow::count = count));
    made.push_back(main.add<toy::grow>({y}, toy::grow::count = count));
    made.push_back(main.add<resize_by_note>({x}));
    annotate(made.back(), count);
  }
  const node first = main.add<filter>({x});
  const node second = main.add<filter>({x});
  infer_shapes(whole);

  std::string shapes;
  for (const node member : made) shapes += to_string(member.out().shape());
  CHECK(shapes == "[5][10][1][6][11][2][5][10][1]");
  CHECK(first.out().shape()[0] != second.out().shape()[0]);
}

}  // namespace
}  // namespace regraft::test
