// Builds a flatbuffer whose weights follow it, so that they are streamed and never held.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <flatbuffers/flatbuffers.h>

#include "regraft/io/detail/weight_layout.hpp"
#include "regraft/io/tflite/detail/table.hpp"

namespace regraft::detail::tflite_io {

/// A table, a list or a text that has been written. A null one is left out.
using reference = flatbuffers::Offset<void>;
using field_value = std::variant<std::uint8_t, std::int32_t, float, reference>;
using field_list = std::vector<std::pair<field, field_value>>;

class flat_writer {
 public:
  flat_writer() { builder_.ForceDefaults(true); }

  reference add_table(const field_list& fields) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (const auto& [number, value] : fields) {
      const auto add = [this, slot = slot_of(number)]<class T>(const T& held) {
        if constexpr (std::same_as<T, reference>) {
          builder_.AddOffset(slot, held);
        } else {
          builder_.AddElement<T>(slot, held, 0);
        }
      };
      std::visit(add, value);
    }
    return {builder_.EndTable(start)};
  }

  template <class T>
  reference add_list(const std::vector<T>& items) {
    return builder_.CreateVector(items).Union();
  }

  reference add_words(const ints& numbers) {
    std::vector<std::int32_t> words;
    for (const std::int64_t number : numbers) {
      if (!std::in_range<std::int32_t>(number))
        fail("TFLite's sizes have 32 bits, which cannot hold ", number);
      words.push_back(static_cast<std::int32_t>(number));
    }
    return add_list(words);
  }

  reference add_text(std::string_view text) {
    return builder_.CreateString(text.data(), text.size()).Union();
  }

  /// The number of the buffer with these bytes. Buffer 0 is empty.
  std::int32_t buffer_of(const tensor& value) {
    if (value.byte_size() == 0) return 0;
    const auto [entry, is_new] =
        numbers_.try_emplace(weights_.place(value), static_cast<std::int32_t>(buffers_.size() + 1));
    if (is_new) buffers_.push_back({entry->first, value.byte_size()});
    return entry->second;
  }

  /// Adds the buffers to the model's `fields`. If all fits in `most_inside` bytes they are vectors of the
  /// flatbuffer, which every runtime reads, and otherwise places in the file.
  void finish(field_list fields, std::uint64_t most_inside) {
    constexpr std::size_t most_table_size = 64;
    is_outside_ =
        builder_.GetSize() + ((buffers_.size() + 8) * most_table_size) + weights_.size() > most_inside;
    std::vector<reference> tables{add_table({})};
    for (buffer& each : buffers_) tables.push_back(add_buffer(each));
    fields.emplace_back(model_fields::buffers, add_list(tables));
    builder_.Finish(add_table(fields),
                    file_identifier.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal.
    const std::uint8_t* start = builder_.GetBufferPointer();
    head_.resize((builder_.GetSize() + alignment - 1) / alignment * alignment);
    std::memcpy(head_.data(), start, builder_.GetSize());
    for (const buffer& each : buffers_) {
      const std::size_t place = builder_.GetSize() - each.field_from_end;
      const std::uint64_t target = head_.size() + each.offset;
      const std::uint64_t stored = is_outside_ ? target : target - sizeof(flatbuffers::uoffset_t) - place;
      std::memcpy(&head_[place], &stored, is_outside_ ? sizeof(stored) : sizeof(flatbuffers::uoffset_t));
    }
  }

  [[nodiscard]] std::uint64_t size() const { return head_.size() + weights_.size() + alignment; }

  /// Vectorized kernels read a little past the last weight.
  void stream(const byte_sink& sink) const {
    sink(head_);
    weights_.stream(sink);
    sink(byte_buffer(alignment));
  }

 private:
  static constexpr std::size_t alignment = 16;

  struct buffer {
    /// Among the weights.
    std::size_t offset;
    std::size_t size;
    /// Of the field that will point there, counted as the builder does.
    std::size_t field_from_end = 0;
  };

  reference add_buffer(buffer& each) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    if (is_outside_) {
      builder_.AddElement<std::uint64_t>(slot_of(buffer_fields::size), each.size, 0);
      builder_.AddElement<std::uint64_t>(slot_of(buffer_fields::offset), 0, 0);
    } else {
      builder_.AddElement<flatbuffers::uoffset_t>(slot_of(buffer_fields::data), 0, 0);
    }
    each.field_from_end = builder_.GetSize();
    return {builder_.EndTable(start)};
  }

  flatbuffers::FlatBufferBuilder builder_;
  weight_layout weights_{alignment, true};
  std::map<std::size_t, std::int32_t> numbers_;
  std::vector<buffer> buffers_;
  bool is_outside_ = false;
  byte_buffer head_;
};

}  // namespace regraft::detail::tflite_io
