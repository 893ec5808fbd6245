#include <cmath>
#include <limits>

#include "regraft/core/facts.hpp"
#include "regraft/core/tensor_view.hpp"

#include "support/check.hpp"

namespace regraft::test {
namespace {

double through(element_type element, double value) { return to_scalar<double>(make_scalar(element, value)); }

TEST_CASE("narrow floats round to nearest, ties to even") {
  CHECK(through(element_type::f16, 2049) == 2048);
  CHECK(through(element_type::f16, -2051) == -2052);
  CHECK(through(element_type::f16, 65519) == 65504);
  CHECK(std::isinf(through(element_type::f16, 65520)));
  CHECK(through(element_type::f16, 0x1.8p-25) == 0x1p-24);
  CHECK(through(element_type::f16, 0x1p-25) == 0);
  CHECK(through(element_type::bf16, 1.01171875) == 1.015625);
  CHECK(std::isnan(through(element_type::bf16, std::numeric_limits<double>::quiet_NaN())));
}

TEST_CASE("every finite 16-bit float survives a round trip") {
  const element_type element = GENERATE(element_type::f16, element_type::bf16);
  std::vector<std::uint16_t> patterns(0x7c00);
  std::iota(patterns.begin(), patterns.end(), 0);
  const tensor original(element, {0x7c00}, make_tensor(patterns).storage());
  CHECK(make_tensor(element, {0x7c00}, to_vector<float>(original)) == original);
}

TEST_CASE("a tensor borrows bytes, aligned or not, and xtensor computes on them") {
  const byte_buffer values = to_bytes(element_type::f32, std::vector{1, 2, 3, 4});
  byte_buffer file(1);
  file.insert(file.end(), values.begin(), values.end());
  const tensor borrowed = tensor::borrowing(element_type::f32, {2, 2}, byte_span(file).subspan(1));
  CHECK(borrowed.bytes().data() == &file[1]);
  const tensor_view<float> view(borrowed);
  CHECK(to_string(to_tensor(element_type::f32, xt::transpose(view.array()) * 2.0F)) ==
        "f32[2, 2] [2, 6, 4, 8]");
}

TEST_CASE("a deferred tensor is computed when it is read") {
  int runs = 0;
  const tensor late = tensor::deferred(element_type::i32, {2}, [&](const byte_sink& sink) {
    ++runs;
    sink(to_bytes(element_type::i32, ints{5}));
    sink(to_bytes(element_type::i32, ints{6}));
  });
  CHECK(late.reshaped({1, 2}).byte_size() == 8);
  CHECK(runs == 0);
  CHECK(to_vector<int>(late) == std::vector{5, 6});
  CHECK(late == late.reshaped({2}));
  CHECK(runs == 1);
}

TEST_CASE("bytes must agree with the shape") {
  CHECK(error_of([] { tensor::owning(element_type::i4, {3, 3}, byte_buffer(9)); }) ==
        "a tensor of i4[3, 3] needs 5 bytes, but has 9");
  CHECK_THAT(error_of([] { tensor::owning(element_type::f32, {std::int64_t{1} << 62}, {}); }),
             mentions("cannot have the shape"));
  CHECK(to_strings(make_string_tensor({2}, {"", "größe"})) == std::vector<std::string>{"", "größe"});
}

TEST_CASE("facts follow the elements of small integer tensors") {
  facts known = tensor_type(element_type::i32, {2});
  known.set_elements({dim::symbol("n"), std::int64_t{1} << 40});
  CHECK(to_string(known) == "i32[2] [n, ?]");
  known.set_elements({3, 4});
  CHECK(known.integers() == ints{3, 4});
}

}  // namespace
}  // namespace regraft::test
