// Applies every shape rule to nodes with arbitrary inputs and attributes, as a damaged file may hold.
#include <array>
#include <limits>
#include <random>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"

#include "support/check.hpp"
#include "support/dialects.hpp"

namespace regraft::test {
namespace {

class chance {
 public:
  std::size_t below(std::size_t count) { return random_() % count; }

  std::int64_t number() {
    using limits = std::numeric_limits<std::int64_t>;
    constexpr auto extreme =
        std::to_array<std::int64_t>({limits::min(), limits::max(), 1LL << 31, 1LL << 40});
    return below(8) == 0 ? extreme[below(extreme.size())] : static_cast<std::int64_t>(below(6)) - 2;
  }

  ints numbers(std::size_t count) {
    ints drawn(count);
    for (std::int64_t& item : drawn) item = number();
    return drawn;
  }

  facts input() {
    const std::size_t kind = below(8);
    if (kind == 0) return {};
    if (kind == 1) return make_tensor(numbers(below(5)));
    if (kind == 2) return make_scalar(below(2) == 0 ? element_type::f32 : element_type::i64, number());
    dims sizes(below(5));
    for (dim& size : sizes)
      size = below(4) == 0 ? dim::symbol("n") : max(number(), static_cast<int>(below(3)));
    facts known = tensor_type(kind < 6 ? element_type::i64 : element_type::unknown, sizes);
    if (auto items = known.elements()) known.set_elements(dims(items->size(), dim::symbol("n") + number()));
    return known;
  }

  void set_attributes(node subject) {
    for (const char* name : {"axis",        "batch_dims", "bits",        "blocksize",
                             "ceil_mode",   "end",        "group",       "group_size",
                             "hidden_size", "k",          "keepdims",    "kv_num_heads",
                             "new_axis",    "num_groups", "num_outputs", "num_scan_inputs",
                             "q_num_heads", "radix",      "size",        "start",
                             "to"}) {
      if (below(3) != 0) subject.set({name, number()});
    }
    const std::size_t count = below(3);
    for (const char* name : {"axes", "dilations", "ends", "kernel_shape", "output_padding", "output_shape",
                             "pads", "perm", "pooled_shape", "split", "starts", "strides"}) {
      if (below(3) == 0) subject.set({name, numbers(below(4) == 0 ? below(5) : count)});
    }
    subject.set({"equation", std::string(std::array{"ij,j", "...i->i...", "..,->", "ii->ii"}[below(4)])});
  }

 private:
  std::mt19937 random_{11};
};

TEST_CASE("every op has a shape rule, which gives a possible shape or none whatever the node holds") {
  chance draw;
  int accepted = 0;
  for (const op_description& op : stock_dialect().ops()) {
    if (!op.id.domain.empty()) continue;
    INFO(op.id);
    REQUIRE(op.infer != nullptr);
    for (int trial = 0; trial < 100; ++trial) {
      const graph whole(stock_dialect());
      whole.main().set_opset("", std::max(op.since, oldest_onnx_opset + static_cast<int>(draw.below(23))));
      const node subject = whole.main().add_node(op.id, {}, draw.below(4));
      draw.set_attributes(subject);
      std::vector<facts> known(draw.below(draw.below(4) == 0 ? 10 : 4));
      std::vector<const facts*> inputs;
      for (facts& input : known) inputs.push_back(draw.below(12) == 0 ? nullptr : &(input = draw.input()));
      inference context(subject, inputs);
      if (const std::string failure = error_of([&] { op.infer(context); }); failure != "no error") {
        CHECK_THAT(failure, mentions("lacks the attribute"));
      } else if (!context.contradicted()) {
        ++accepted;
        for (const dim& size : context.output().shape) CHECK(size.constant().value_or(0) >= 0);
      }
    }
  }
  CHECK(accepted > 5000);
}

}  // namespace
}  // namespace regraft::test
