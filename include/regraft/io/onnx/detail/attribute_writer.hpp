// `attribute` to AttributeProto, and constants to the attributes of Constant nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "regraft/core/attribute.hpp"
#include "regraft/io/onnx/detail/tensor_writer.hpp"
#include "regraft/io/onnx/detail/types.hpp"

namespace regraft::detail::onnx_io {

inline const tensor_note& tensor_note_in(const annotations& notes, std::size_t index = 0) {
  static const tensor_note none;
  const std::vector<tensor_note>& all = note_in<attribute_note>(notes).tensors;
  return index < all.size() ? all[index] : none;
}

/// The start of an AttributeProto whose value goes in `field`.
inline wire_message attribute_head(std::string_view name, field_number field) {
  return wire_message()
      .text(attribute_field::name, name)
      .integer(attribute_field::type, kind_with(&attribute_kind::field, field).code);
}

class attribute_writer {
 public:
  attribute_writer(const attribute& setting, tensor_writer& weights)
      : setting_(&setting), weights_(&weights), rest_(note_in<attribute_note>(setting.notes).rest) {}

  wire_message operator()(std::int64_t value) const {
    return head(attribute_field::i).integer(attribute_field::i, value);
  }
  wire_message operator()(float value) const {
    return head(attribute_field::f).real(attribute_field::f, value);
  }
  wire_message operator()(const std::string& value) const {
    return head(attribute_field::s).text(attribute_field::s, value);
  }
  wire_message operator()(const tensor& value) const {
    return head(attribute_field::t).child(attribute_field::t, item(value, 0));
  }

  wire_message operator()(const ints& values) const {
    wire_message proto = head(attribute_field::ints);
    for (const std::int64_t value : values) proto.integer(attribute_field::ints, value);
    return proto;
  }
  wire_message operator()(const floats& values) const {
    wire_message proto = head(attribute_field::floats);
    for (const float value : values) proto.real(attribute_field::floats, value);
    return proto;
  }
  wire_message operator()(const strings& values) const {
    wire_message proto = head(attribute_field::strings);
    for (const std::string& value : values) proto.text(attribute_field::strings, value);
    return proto;
  }
  wire_message operator()(const tensors& values) const {
    wire_message proto = head(attribute_field::tensors);
    for (std::size_t index = 0; index < values.size(); ++index) {
      proto.child(attribute_field::tensors, item(values[index], index));
    }
    return proto;
  }

  wire_message operator()(const value_type& type) const {
    return head(attribute_field::tp)
        .child(attribute_field::tp, write_type(type, rest_.child(attribute_field::tp)));
  }
  wire_message operator()(const attribute_reference& target) const {
    return as_read().text(attribute_field::ref_attr_name, target.name);
  }
  wire_message operator()(opaque_attribute /*unused*/) const {
    if (setting_->notes.find<attribute_note>() == nullptr)
      fail("the attribute '", setting_->name, "' has no form in ONNX");
    return as_read();
  }

 private:
  [[nodiscard]] wire_message head(field_number field) const {
    return attribute_head(setting_->name, field).encoded(rest_.without({attribute_field::type, field}));
  }
  [[nodiscard]] wire_message as_read() const {
    return wire_message().text(attribute_field::name, setting_->name).encoded(rest_.bytes());
  }
  [[nodiscard]] wire_message item(const tensor& value, std::size_t index) const {
    const tensor_note& note = tensor_note_in(setting_->notes, index);
    return weights_->write(value, note.name, note);
  }

  const attribute* setting_;
  tensor_writer* weights_;
  wire_view rest_;
};

inline wire_message write_attribute(const attribute& setting, tensor_writer& weights) {
  return std::visit(attribute_writer(setting, weights), setting.value);
}

/// The attribute of a Constant node that gives `value`: in the form that it was read in, if that still fits.
inline attribute constant_form(const tensor& value, const annotations& notes, int opset) {
  constexpr int opset_with_plain_forms = 12;
  const field_number field = note_in<attribute_note>(notes).constant_field;
  const field_number item_field = kind_with(&attribute_kind::field, field).item_field;
  const bool list = item_field != 0;
  const auto fits = [&](field_number item, element_type element) {
    return opset >= opset_with_plain_forms && (list ? item_field : field) == item &&
           value.element() == element && value.rank() == (list ? 1 : 0);
  };
  const auto plain = [&](auto items) {
    return attribute{std::string(constant_attribute(field)),
                     list ? attribute_value(items) : attribute_value(items.front()), notes};
  };
  if (fits(attribute_field::i, element_type::i64)) return plain(to_vector<std::int64_t>(value));
  if (fits(attribute_field::f, element_type::f32)) return plain(to_vector<float>(value));
  if (fits(attribute_field::s, element_type::string)) {
    const std::vector<std::string_view> items = strings_in(value);
    return plain(strings(items.begin(), items.end()));
  }
  return {"value", value, notes};
}

/// The SparseTensorProto in `setting`, as an initializer called `name`.
inline wire_message write_sparse_initializer(const attribute& setting, std::string_view name) {
  const wire_view proto =
      wire_view(note_in<attribute_note>(setting.notes).rest).child(attribute_field::sparse_tensor);
  wire_message values;
  values.encoded(proto.child(sparse_field::values).without({tensor_field::name}))
      .text(tensor_field::name, name);
  return wire_message().child(sparse_field::values, values).encoded(proto.without({sparse_field::values}));
}

}  // namespace regraft::detail::onnx_io
