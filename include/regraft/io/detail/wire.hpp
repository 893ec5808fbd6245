// Protobuf's wire format, over protozero. Reading borrows; writing leaves tensors where they are.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <protozero/buffer_string.hpp>
#include <protozero/pbf_reader.hpp>

#include "regraft/io/detail/bytes.hpp"

namespace regraft::detail {

using wire_type = protozero::pbf_wire_type;
using field_number = std::uint32_t;

/// Is told of each part of a file that a reader has stepped over. Reading the few bytes between two tensors
/// may make megabytes of them resident, so a mapped file lets those go at once.
using passed_bytes = std::function<void(byte_span)>;
inline void keep_bytes(byte_span) {}

/// The one place where protozero's exceptions become errors.
template <class Decode>
void decode_wire(const Decode& decode) {
  try {
    decode();
  } catch (const protozero::end_of_buffer_exception&) {
    fail("the data ends in the middle of a field: it is truncated, or of another format");
  } catch (const protozero::exception&) {
    fail("the data is not valid protobuf: it is damaged, or of another format");
  }
}

/// The accessors fail on a field of another wire type.
struct wire_field {
  field_number number = 0;
  wire_type type = wire_type::varint;
  /// Without the key and the length.
  std::string_view payload;
  std::string_view whole;

  /// A string, bytes or a message.
  [[nodiscard]] std::string_view text() const {
    require(type == wire_type::length_delimited);
    return payload;
  }

  [[nodiscard]] std::int64_t integer() const {
    require(type == wire_type::varint);
    const char* next = payload.data();
    return static_cast<std::int64_t>(protozero::decode_varint(&next, next + payload.size()));
  }

  /// Visits the items of a repeated integer field, packed or not.
  template <class Visit>
  void for_each_integer(const Visit& visit) const {
    require(type == wire_type::varint || type == wire_type::length_delimited);
    decode_wire([&] {
      const char* const end = payload.data() + payload.size();
      for (const char* next = payload.data(); next != end;) {
        visit(static_cast<std::int64_t>(protozero::decode_varint(&next, end)));
      }
    });
  }

  /// The bytes of a repeated field of floats or doubles, packed or not.
  [[nodiscard]] std::string_view fixed(std::size_t width) const {
    require(type != wire_type::varint && payload.size() % width == 0);
    return payload;
  }

 private:
  void require(bool fits) const {
    if (!fits) fail("field ", number, " has the wrong type: the data is damaged, or of another format");
  }
};

/// The fields of a message. Each lookup scans them all; where one is repeated, the last counts.
class wire_view {
 public:
  class iterator {
   public:
    explicit iterator(std::string_view bytes) : rest_(bytes) { ++*this; }
    const wire_field& operator*() const { return field_; }
    bool operator==(std::default_sentinel_t) const { return field_.number == 0; }

    [[gnu::always_inline]] iterator& operator++() {
      field_.number = 0;
      if (!rest_.empty() && !read_short_field()) read_any_field();
      return *this;
    }

   private:
    /// Most fields have a key of one byte, and then a number or a length of one byte.
    [[gnu::always_inline]] bool read_short_field() {
      if (rest_.size() < 2) return false;
      const auto key = static_cast<unsigned char>(rest_[0]);
      const auto next = static_cast<unsigned char>(rest_[1]);
      const auto type = static_cast<wire_type>(key % 8U);
      if (key < 8 || key >= 0x80 || next >= 0x80) return false;
      if (type == wire_type::varint) return take(key / 8U, type, 1, 2);
      return type == wire_type::length_delimited && next + 2U <= rest_.size() &&
             take(key / 8U, type, 2, next + 2U);
    }

    [[gnu::always_inline]] bool take(field_number number, wire_type type, std::size_t start,
                                     std::size_t end) {
      field_ = {number, type, {rest_.data() + start, end - start}, {rest_.data(), end}};
      rest_.remove_prefix(end);
      return true;
    }

    [[gnu::noinline]] void read_any_field() {
      decode_wire([this] { decode_field(); });
    }

    [[gnu::flatten]] void decode_field() {
      protozero::pbf_reader reader(rest_.data(), rest_.size());
      reader.next();
      const field_number number = reader.tag();
      const wire_type type = reader.wire_type();
      std::size_t size = reader.length();
      if (type == wire_type::length_delimited) {
        size = reader.get_view().size();
      } else {
        reader.skip();
        size -= reader.length();
      }
      const std::size_t end = rest_.size() - reader.length();
      take(number, type, end - size, end);
    }

    std::string_view rest_;
    wire_field field_;
  };

  wire_view() = default;
  wire_view(std::string_view bytes) : bytes_(bytes) {}
  wire_view(const std::string& bytes) : bytes_(bytes) {}

  [[nodiscard]] iterator begin() const { return iterator(bytes_); }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  [[nodiscard, gnu::noinline]] std::optional<wire_field> find(field_number number) const {
    std::optional<wire_field> found;
    for (const wire_field& field : *this) {
      if (field.number == number) found = field;
    }
    return found;
  }
  [[nodiscard]] bool has(field_number number) const { return find(number).has_value(); }

  // A missing field reads as empty, or 0.

  [[nodiscard]] std::string_view text(field_number number) const {
    const auto found = find(number);
    return found ? found->text() : std::string_view();
  }
  [[nodiscard]] wire_view child(field_number number) const { return text(number); }
  [[nodiscard]] std::int64_t integer(field_number number) const {
    const auto found = find(number);
    return found ? found->integer() : 0;
  }

  [[nodiscard]] std::vector<std::string_view> texts(field_number number) const {
    std::vector<std::string_view> found;
    for (const wire_field& field : *this) {
      if (field.number == number) found.push_back(field.text());
    }
    return found;
  }

  [[nodiscard]] ints integers(field_number number) const {
    ints found;
    for (const wire_field& field : *this) {
      if (field.number == number) field.for_each_integer([&](std::int64_t item) { found.push_back(item); });
    }
    return found;
  }

  [[nodiscard]] std::vector<float> floats(field_number number) const {
    std::vector<float> found;
    for (const wire_field& field : *this) {
      if (field.number != number) continue;
      for (auto rest = field.fixed(sizeof(float)); !rest.empty(); rest.remove_prefix(sizeof(float))) {
        std::memcpy(&found.emplace_back(), rest.data(), sizeof(float));
      }
    }
    return found;
  }

  // These give fields still encoded.

  [[nodiscard]] std::string only(std::initializer_list<field_number> numbers) const {
    return selected(numbers, true);
  }
  [[nodiscard]] std::string without(std::initializer_list<field_number> numbers) const {
    return selected(numbers, false);
  }

 private:
  [[nodiscard]] std::string selected(std::initializer_list<field_number> numbers, bool listed) const {
    std::string kept;
    for (const wire_field& field : *this) {
      if ((std::ranges::find(numbers, field.number) != numbers.end()) == listed) kept += field.whole;
    }
    return kept;
  }

  std::string_view bytes_;
};

/// A message being written. Its size is known before any of its tensors is read or computed.
class wire_message {
 public:
  wire_message& integer(field_number number, std::int64_t value) {
    return key_and_varint(number, wire_type::varint, static_cast<std::uint64_t>(value));
  }
  wire_message& real(field_number number, float value) {
    return varint(key(number, wire_type::fixed32)).encoded(as_text(std::as_bytes(std::span(&value, 1))));
  }
  wire_message& text(field_number number, std::string_view value) {
    return key_and_varint(number, wire_type::length_delimited, value.size()).encoded(value);
  }
  wire_message& text_if_any(field_number number, std::string_view value) {
    return value.empty() ? *this : text(number, value);
  }
  wire_message& child(field_number number, const wire_message& inner) {
    return key_and_varint(number, wire_type::length_delimited, inner.size()).append(inner);
  }
  wire_message& contents(field_number number, const tensor& value) {
    return key_and_varint(number, wire_type::length_delimited, value.byte_size()).splice(value);
  }

  // These add bytes with no key of their own.

  wire_message& varint(std::uint64_t value) {
    protozero::add_varint_to_buffer(&bytes_, value);
    return *this;
  }
  wire_message& encoded(std::string_view bytes) {
    if (bytes.empty()) return *this;
    make_room(bytes.size());
    bytes_ += bytes;
    return *this;
  }
  wire_message& splice(const tensor& value) {
    spliced_.emplace_back(bytes_.size(), value);
    spliced_size_ += value.byte_size();
    return *this;
  }
  wire_message& append(const wire_message& other) {
    for (const auto& [offset, value] : other.spliced_) spliced_.emplace_back(bytes_.size() + offset, value);
    spliced_size_ += other.spliced_size_;
    return encoded(other.bytes_);
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size() + spliced_size_; }

  void stream(const byte_sink& sink) const {
    std::size_t done = 0;
    for (const auto& [offset, value] : spliced_) {
      sink(bytes_of(bytes_).subspan(done, offset - done));
      value.stream(sink);
      done = offset;
    }
    sink(bytes_of(bytes_).subspan(done));
  }

  [[nodiscard]] byte_buffer flattened() const {
    byte_buffer all;
    all.reserve(size());
    stream([&](byte_span piece) { all.insert(all.end(), piece.begin(), piece.end()); });
    return all;
  }

 private:
  static std::uint64_t key(field_number number, wire_type type) {
    return (std::uint64_t{number} << 3U) | static_cast<std::uint32_t>(type);
  }

  wire_message& key_and_varint(field_number number, wire_type type, std::uint64_t value) {
    constexpr std::size_t longest = protozero::max_varint_length;
    std::array<char, 2 * longest> head;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    int size = protozero::add_varint_to_buffer(head.data(), key(number, type));
    size += protozero::add_varint_to_buffer(head.data() + size, value);
    return encoded({head.data(), static_cast<std::size_t>(size)});
  }

  /// A message that outgrows the string's own few bytes mostly fits this, and so allocates once.
  void make_room(std::size_t more) {
    constexpr std::size_t usual_size = 240;
    if (bytes_.capacity() < usual_size && bytes_.size() + more > bytes_.capacity())
      bytes_.reserve(usual_size);
  }

  std::string bytes_;
  std::vector<std::pair<std::size_t, tensor>> spliced_;
  std::size_t spliced_size_ = 0;
};

}  // namespace regraft::detail
