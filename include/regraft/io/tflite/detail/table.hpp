// Reads the tables of a flatbuffer that nobody vouches for. Each offset is verified as it is followed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

#include <flatbuffers/flatbuffers.h>

#include "regraft/io/detail/bytes.hpp"
#include "regraft/io/tflite/detail/schema.hpp"

namespace regraft::detail::tflite_io {

inline flatbuffers::voffset_t slot_of(field number) { return flatbuffers::FieldIndexToOffset(number); }

/// A file's bytes, with a limit on how much may be read from them: tables can be shared, so a small file
/// could otherwise stand for any amount of work.
class flat_file {
 public:
  /// How many times its size the tables, lists and names that are read from a file may come to.
  static constexpr std::size_t most_rereading = 64;

  explicit flat_file(byte_span bytes)
      : bytes_(bytes),
        verifier_(start(), std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1), 1,
                  std::numeric_limits<flatbuffers::uoffset_t>::max()),
        allowance_((bytes.size() * most_rereading) + (std::size_t{1} << 20U)) {}

  [[nodiscard]] byte_span bytes() const { return bytes_; }
  [[nodiscard]] const std::uint8_t* start() const {
    return reinterpret_cast<const std::uint8_t*>(bytes_.data());
  }
  [[nodiscard]] flatbuffers::Verifier& verifier() { return verifier_; }

  void spend(std::size_t size) {
    if (size > allowance_) fail("it unfolds to more than ", most_rereading, " times its size");
    allowance_ -= size;
  }

  static void require(bool holds) {
    if (!holds) fail("the file is damaged or cut short: an offset leads outside it");
  }

  /// Where the offset at `place` leads.
  [[nodiscard]] const std::uint8_t* follow(const std::uint8_t* place) const {
    const flatbuffers::uoffset_t distance = verifier_.VerifyOffset(static_cast<std::size_t>(place - start()));
    require(distance != 0);
    return place + distance;
  }

 private:
  byte_span bytes_;
  flatbuffers::Verifier verifier_;
  std::size_t allowance_;
};

/// An absent table converts to false, and reads as one without fields.
class table {
 public:
  table() = default;
  /// The table that the offset at `place` leads to.
  table(flat_file& file, const std::uint8_t* place)
      : file_(&file), fields_(reinterpret_cast<const flatbuffers::Table*>(file.follow(place))) {
    constexpr std::size_t cost = 64;
    file.spend(cost);
    flat_file::require(fields_->VerifyTableStart(file.verifier()) && file.verifier().EndTable());
  }

  explicit operator bool() const { return fields_ != nullptr; }

  template <number T>
  [[nodiscard]] T scalar(field number, T absent = 0) const {
    if (const std::uint8_t* place = address(number, sizeof(T))) std::memcpy(&absent, place, sizeof(T));
    return absent;
  }

  /// The elements of a vector, in place.
  [[nodiscard]] byte_span raw(field number, std::size_t width = 1) const {
    const std::uint8_t* place = address(number, sizeof(flatbuffers::uoffset_t));
    if (place == nullptr) return {};
    const std::uint8_t* vector = file_->follow(place);
    flat_file::require(file_->verifier().VerifyVectorOrString(vector, width));
    return {reinterpret_cast<const std::byte*>(vector) + sizeof(flatbuffers::uoffset_t),
            flatbuffers::ReadScalar<flatbuffers::uoffset_t>(vector) * width};
  }

  /// A copy of a vector of `Stored`.
  template <number Stored, number T = std::int64_t>
  [[nodiscard]] std::vector<T> list(field number) const {
    return decode_elements<T>(element_type_of<Stored>, paid(raw(number, sizeof(Stored))));
  }

  [[nodiscard]] std::string_view text(field number) const { return as_text(paid(raw(number))); }

  [[nodiscard]] table child(field number) const {
    const std::uint8_t* place = address(number, sizeof(flatbuffers::uoffset_t));
    return place != nullptr ? table(*file_, place) : table();
  }

  [[nodiscard]] std::vector<table> children(field number) const {
    std::vector<table> all;
    constexpr std::size_t width = sizeof(flatbuffers::uoffset_t);
    for (byte_span rest = raw(number, width); !rest.empty(); rest = rest.subspan(width))
      all.emplace_back(*file_, reinterpret_cast<const std::uint8_t*>(rest.data()));
    return all;
  }

 private:
  [[nodiscard]] const std::uint8_t* address(field number, std::size_t size) const {
    const flatbuffers::voffset_t offset =
        fields_ != nullptr ? fields_->GetOptionalFieldOffset(slot_of(number)) : 0;
    if (offset == 0) return nullptr;
    const auto* self = reinterpret_cast<const std::uint8_t*>(fields_);
    flat_file::require(
        file_->verifier().Verify(static_cast<std::size_t>(self - file_->start()) + offset, size));
    return self + offset;
  }

  [[nodiscard]] byte_span paid(byte_span bytes) const {
    if (!bytes.empty()) file_->spend(bytes.size());
    return bytes;
  }

  flat_file* file_ = nullptr;
  const flatbuffers::Table* fields_ = nullptr;
};

/// `items[index]`, for an index that a file gave.
template <class T>
const T& listed(const std::vector<T>& items, std::int64_t index, std::string_view what) {
  if (index < 0 || index >= std::ssize(items)) fail("the file is damaged: it has no ", what, " ", index);
  return items[static_cast<std::size_t>(index)];
}

}  // namespace regraft::detail::tflite_io
