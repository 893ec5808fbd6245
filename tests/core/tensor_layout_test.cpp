#include "regraft/core/tensor_layout.hpp"

#include <numeric>

#include "regraft/core/tensor_values.hpp"

#include "support/check.hpp"

namespace regraft::test {
namespace {

tensor numbered(const ints& extents, element_type element = element_type::i32) {
  ints values(static_cast<std::size_t>(checked_product(extents).value_or(0)));
  std::iota(values.begin(), values.end(), 0);
  return make_tensor(element, extents, values);
}

TEST_CASE("a transpose moves every element to its place") {
  const element_type element =
      GENERATE(element_type::u8, element_type::i16, element_type::i32, element_type::f64);
  const tensor source = numbered({35, 3, 1, 34}, element);
  const ints before = to_vector<std::int64_t>(source);
  const ints strides = row_major_strides(source.extents());
  ints permutation{0, 1, 2, 3};
  do {
    const tensor moved = transposed(source, permutation);
    ints wanted;
    for (std::int64_t flat = 0; flat < moved.size(); ++flat) {
      std::int64_t from = 0;
      for (std::int64_t rest = flat, axis = 3; axis >= 0; --axis) {
        const auto origin = static_cast<std::size_t>(permutation[static_cast<std::size_t>(axis)]);
        from += rest % source.extents()[origin] * strides[origin];
        rest /= source.extents()[origin];
      }
      wanted.push_back(before[static_cast<std::size_t>(from)]);
    }
    CHECK(to_vector<std::int64_t>(moved) == wanted);
  } while (std::ranges::next_permutation(permutation).found);
}

TEST_CASE("a read that moves nothing shares the bytes") {
  const tensor source = numbered({4, 1, 3});
  CHECK(transposed(source, {1, 0, 2}).storage() == source.storage());
  CHECK(broadcast_to(source, {1, 4, 1, 3}).storage() == source.storage());
}

TEST_CASE("strides may be negative or 0, and tensors empty") {
  CHECK(to_vector<std::int64_t>(strided_read(numbered({2, 3}), {2, 2}, {-3, -2}, 5)) == ints{5, 3, 2, 0});
  CHECK(to_vector<std::int64_t>(broadcast_to(numbered({2, 1}), {2, 2, 2})) == ints{0, 0, 1, 1, 0, 0, 1, 1});
  CHECK(broadcast_to(numbered({1, 3}), {0, 3}).extents() == ints{0, 3});
  CHECK(to_vector<std::int64_t>(concatenated(std::array{numbered({2, 1}), numbered({2, 0}), numbered({2, 2})},
                                             1)) == ints{0, 0, 1, 1, 2, 3});
}

TEST_CASE("elements narrower than a byte move one by one") {
  const element_type element = GENERATE(element_type::u4, element_type::f6e2m3);
  const auto narrow = [&](const ints& extents, const ints& codes) {
    return detail::packed_bits(element, make_tensor(element_type::u8, extents, codes));
  };
  const tensor source = narrow({2, 3}, {1, 2, 3, 13, 14, 15});
  CHECK(source.bytes()[0] == std::byte(element == element_type::u4 ? 0x21 : 0x81));
  CHECK(transposed(source, {1, 0}) == narrow({3, 2}, {1, 13, 2, 14, 3, 15}));
  CHECK(concatenated(std::array{narrow({1}, {7}), narrow({2}, {8, 9})}, 0) == narrow({3}, {7, 8, 9}));
}

TEST_CASE("an impossible rearrangement is an error") {
  const tensor source = numbered({2, 3});
  CHECK_THAT(error_of([&] { return strided_read(source, {3}, {3}); }), mentions("cannot read [3]"));
  CHECK_THAT(error_of([&] { return transposed(source, {1, 1}); }), mentions("no permutation"));
  CHECK_THAT(error_of([&] { return broadcast_to(source, {2, 1}); }), mentions("cannot broadcast"));
  CHECK_THAT(error_of([&] { return concatenated(std::array{source, numbered({2, 2})}, 0); }),
             mentions("cannot concatenate"));
}

TEST_CASE("a large transpose is computed as it is streamed, ragged edges included") {
  constexpr std::int64_t rows = 1021;
  constexpr std::int64_t columns = 531;
  std::vector<std::int32_t> counted(rows * columns);
  std::iota(counted.begin(), counted.end(), 0);
  const tensor flipped = transposed(make_tensor(counted).reshaped({1, rows, columns}), {0, 2, 1});
  std::size_t pieces = 0;
  flipped.stream([&](byte_span /*piece*/) { ++pieces; });
  CHECK(pieces > 1);
  CHECK_FALSE(flipped.storage()->is_at_hand());
  for (std::int64_t index = 0; index < rows * columns; ++index)
    counted[static_cast<std::size_t>(index)] =
        static_cast<std::int32_t>((index % rows * columns) + (index / rows));
  CHECK(flipped == make_tensor(counted).reshaped({1, columns, rows}));
}

TEST_CASE("a very large tensor is transposed a stretch at a time") {
  // Long runs keep this quick. Each starts with its own number.
  constexpr std::int64_t rows = 70;
  constexpr std::int64_t columns = 65;
  constexpr std::size_t run = 16 << 10;
  byte_buffer bytes(rows * columns * run);
  for (std::int64_t cell = 0; cell < rows * columns; ++cell)
    std::memcpy(&bytes[static_cast<std::size_t>(cell) * run], &cell, sizeof(cell));
  const tensor source = tensor::owning(element_type::i64, {rows, columns, run / 8}, std::move(bytes));
  REQUIRE(std::cmp_greater(source.byte_size(), detail::most_in_one_sweep));
  std::int64_t seen = 0;
  std::int64_t wrong = 0;
  transposed(source, {1, 0, 2}).stream([&](byte_span piece) {
    for (; !piece.empty(); piece = piece.subspan(run), ++seen) {
      std::int64_t cell = 0;
      std::memcpy(&cell, piece.data(), sizeof(cell));
      wrong += cell != (seen % rows * columns) + (seen / rows) ? 1 : 0;
    }
  });
  CHECK(std::pair(seen, wrong) == std::pair<std::int64_t, std::int64_t>(rows * columns, 0));
}

TEST_CASE("a deferred tensor lets go of its source once it is computed") {
  tensor source = tensor::owning(element_type::u8, {1024, 512}, byte_buffer(1 << 19));
  const std::weak_ptr<const tensor_storage> watched = source.storage();
  const tensor flipped = transposed(std::exchange(source, {}), {1, 0});
  CHECK(!watched.expired());
  CHECK(flipped.bytes().size() == 1 << 19);
  CHECK(watched.expired());
}

}  // namespace
}  // namespace regraft::test
