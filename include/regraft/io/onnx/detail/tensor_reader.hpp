// TensorProto to `tensor`, borrowing the bytes wherever they lie in one piece.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/io/detail/descriptor.hpp"
#include "regraft/io/detail/mapped_file.hpp"
#include "regraft/io/onnx/detail/elements.hpp"
#include "regraft/io/onnx/detail/notes.hpp"
#include "regraft/io/onnx/detail/types.hpp"
#include "regraft/io/source_files.hpp"

namespace regraft::detail::onnx_io {

/// Makes a tensor over a part of the model's bytes.
using lender = std::function<tensor(element_type, ints, byte_span)>;

inline lender lender_for(std::shared_ptr<const void> owner) {
  return [owner = std::move(owner)](element_type element, ints extents, byte_span part) {
    return tensor::borrowing(element, std::move(extents), part, owner);
  };
}

class tensor_reader {
 public:
  /// Without the model's file there is no external data.
  explicit tensor_reader(lender borrow, std::optional<source_file> model = {})
      : borrow_(std::move(borrow)), sources_{std::move(model)} {}

  tensor read(wire_view proto, tensor_note& note) {
    using namespace tensor_field;
    note.name = proto.text(name);
    note.rest = proto.without({tensor_field::dims, data_type, float_data, int32_data, string_data, int64_data,
                               name, raw_data, double_data, uint64_data, external_data, data_location});
    const element_type element = read_element(proto, data_type);
    ints extents = proto.integers(tensor_field::dims);
    check_limit(extents.size(), most_axes, "axes");
    if (element <= element_type::unknown) fail("the tensor has no element type");
    if (!checked_product(extents) || (bit_width(element) > 0 && !packed_size(element, extents))) {
      fail("a tensor cannot have the shape ", extents);
    }
    const bool external = proto.integer(data_location) == 1;
    const std::string_view raw = proto.text(raw_data);
    if (element == element_type::string) {
      if (external || !raw.empty()) fail("a tensor of strings cannot be raw or external data");
      const std::vector<std::string_view> items = proto.texts(string_data);
      check_count(extents, static_cast<std::size_t>(*checked_product(extents)), items.size());
      return string_tensor(extents, items);
    }
    if (external) return read_external(proto, element, extents);
    if (!raw.empty()) return borrow_(element, std::move(extents), bytes_of(raw));
    return read_typed(proto, element, extents, note.form);
  }

  [[nodiscard]] const source_files& sources() const { return sources_; }

  /// A writer replaces the model before its data, so the data that was found belongs to a model that stayed.
  void require_same_model() const {
    if (!sources_.weights.empty() &&
        !is_same_file(sources_.model->status, source_file(sources_.model->path).status))
      fail("the file was replaced while it was read");
  }

 private:
  static void check_count(const ints& extents, std::size_t needed, std::size_t given) {
    if (needed != given) fail("a tensor of shape ", extents, " needs ", needed, " values, but has ", given);
  }

  static tensor copied(element_type element, const ints& extents, std::string_view bytes) {
    return tensor::owning(element, extents, byte_buffer(bytes_of(bytes).begin(), bytes_of(bytes).end()));
  }

  tensor read_typed(wire_view proto, element_type element, const ints& extents, tensor_form& form) const {
    using namespace tensor_field;
    if (bit_width(element) == 0) {
      form = tensor_form::encoded;
      return copied(element, extents,
                    proto.only({float_data, int32_data, string_data, int64_data, double_data, uint64_data}));
    }
    const field_number number = typed_field(element);
    if (number != float_data && number != double_data) {
      form = tensor_form::varints;
      const ints items = proto.integers(number);
      check_count(extents, integer_count(element, extents), items.size());
      return tensor::owning(element, extents, pack_integers(element, items));
    }
    std::string joined;
    std::string_view last;
    for (const wire_field& field : proto) {
      if (field.number == number) joined += std::exchange(last, field.fixed(number == float_data ? 4 : 8));
    }
    return joined.empty() ? borrow_(element, extents, bytes_of(last))
                          : copied(element, extents, joined += last);
  }

  static std::size_t read_count(std::string_view key, std::string_view text) {
    std::size_t count = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (problem != std::errc() || end != text.data() + text.size()) {
      fail("the ", key, " of the external data is '", text, "', not a number of bytes");
    }
    return count;
  }

  /// In a download cache, the model and its data are links into one other folder, so that one counts too.
  [[nodiscard]] bool lies_with_the_model(const std::filesystem::path& resolved) const {
    const auto lies_in = [&](const std::filesystem::path& folder) {
      return !folder.empty() && std::ranges::mismatch(folder, resolved).in1 == folder.end();
    };
    const std::filesystem::path& model = sources_.model->path;
    std::error_code gone;
    return lies_in(canonical(model.parent_path(), gone)) || lies_in(canonical(model, gone).parent_path());
  }

  const mapped_file& open(std::string_view location) {
    const std::filesystem::path relative = std::filesystem::path(location).lexically_normal();
    if (location.empty() || location.find('\0') != std::string_view::npos) fail("that is not a file name");
    if (relative.has_root_path() || *relative.begin() == "..") fail("it lies outside the model's folder");
    if (!sources_.model) fail("it can be found only when the model is read from a file");
    if (const auto known = files_.find(relative); known != files_.end()) return known->second;
    const std::filesystem::path named = sources_.model->path.parent_path() / relative;
    std::error_code problem;
    const std::filesystem::path resolved = canonical(named, problem);
    if (problem) fail("cannot read the file: ", problem.message());
    if (!lies_with_the_model(resolved))
      fail("a symbolic link leads outside the model's folder, to ", resolved.string());
    sources_.weights.emplace_back(named);
    return files_.try_emplace(relative, resolved).first->second;
  }

  tensor read_external(wire_view proto, element_type element, const ints& extents) {
    std::string_view location;
    std::size_t offset = 0;
    std::size_t length = 0;  // Some exporters write 0 for one that they do not state.
    for (const wire_view entry : proto.texts(tensor_field::external_data)) {
      const std::string_view key = entry.text(entry_field::key);
      const std::string_view value = entry.text(entry_field::value);
      if (key == "location") location = value;
      if (key == "offset") offset = read_count(key, value);
      if (key == "length") length = read_count(key, value);
    }
    const error_context where([&] { return message("external data '", location, "'"); });
    const mapped_file& file = open(location);
    const std::size_t size = file.bytes().size();
    if (length == 0) length = packed_size(element, extents).value_or(size - std::min(offset, size));
    if (offset > size || length > size - offset) {
      fail("the file has ", size, " bytes, too few for ", length, " at offset ", offset);
    }
    return file.borrow(element, extents, file.bytes().subspan(offset, length));
  }

  lender borrow_;
  source_files sources_;
  std::map<std::filesystem::path, mapped_file> files_;
};

}  // namespace regraft::detail::onnx_io
