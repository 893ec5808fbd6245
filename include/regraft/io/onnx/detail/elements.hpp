// How a TensorProto holds elements when it does not use raw_data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/io/onnx/detail/schema.hpp"

namespace regraft::detail::onnx_io {

inline field_number typed_field(element_type element) {
  switch (element) {
    case element_type::f32:
    case element_type::c64: return tensor_field::float_data;
    case element_type::f64:
    case element_type::c128: return tensor_field::double_data;
    case element_type::i64: return tensor_field::int64_data;
    case element_type::u32:
    case element_type::u64: return tensor_field::uint64_data;
    case element_type::string: return tensor_field::string_data;
    default: return tensor_field::int32_data;
  }
}

/// The bits in each integer of the typed field. Elements of 2 and 4 bits come a byte at a time.
inline std::size_t bits_per_integer(element_type element) {
  const auto bits = static_cast<std::size_t>(bit_width(element));
  return bits == 2 || bits == 4 ? 8 : bits;
}

inline std::size_t integer_count(element_type element, const ints& extents) {
  const bool bytewise = bits_per_integer(element) == 8;
  return bytewise ? packed_size(element, extents).value_or(0)
                  : static_cast<std::size_t>(checked_product(extents).value_or(0));
}

inline byte_buffer pack_integers(element_type element, const ints& items) {
  const std::size_t bits = bits_per_integer(element);
  byte_buffer bytes(((items.size() * bits) + 7) / 8);
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::size_t start = index * bits;
    if (bits % 8 == 0) {
      std::memcpy(&bytes[start / 8], &items[index], bits / 8);
      continue;
    }
    for (std::size_t bit = 0; bit < bits; ++bit) {
      bytes[(start + bit) / 8] |= static_cast<std::byte>((items[index] >> bit) & 1) << ((start + bit) % 8);
    }
  }
  return bytes;
}

inline ints unpack_integers(const tensor& value) {
  const std::size_t bits = bits_per_integer(value.element());
  const bool is_signed = is_signed_integer(value.element()) && bit_width(value.element()) >= 8;
  const byte_span bytes = value.bytes();
  ints items(integer_count(value.element(), value.extents()));
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::size_t start = index * bits;
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[start / 8], ((start % 8) + bits + 7) / 8);
    word = word >> (start % 8) << (64 - bits);
    items[index] = is_signed ? static_cast<std::int64_t>(word) >> (64 - bits)
                             : static_cast<std::int64_t>(word >> (64 - bits));
  }
  return items;
}

inline tensor string_tensor(ints extents, const std::vector<std::string_view>& items) {
  byte_buffer bytes;
  for (const std::string_view item : items) {
    const std::uint64_t size = item.size();
    for (const byte_span part : {byte_span(std::as_bytes(std::span(&size, 1))), bytes_of(item)}) {
      bytes.insert(bytes.end(), part.begin(), part.end());
    }
  }
  return tensor::owning(element_type::string, std::move(extents), std::move(bytes));
}

/// They live as long as the tensor.
inline std::vector<std::string_view> strings_in(const tensor& value) {
  std::vector<std::string_view> items;
  for (std::string_view rest = as_text(value.bytes()); !rest.empty();) {
    std::uint64_t size = 0;
    if (rest.size() >= sizeof(size)) std::memcpy(&size, rest.data(), sizeof(size));
    if (rest.size() < sizeof(size) || size > rest.size() - sizeof(size)) fail("a string tensor is malformed");
    items.push_back(rest.substr(sizeof(size), size));
    rest.remove_prefix(sizeof(size) + size);
  }
  return items;
}

}  // namespace regraft::detail::onnx_io
