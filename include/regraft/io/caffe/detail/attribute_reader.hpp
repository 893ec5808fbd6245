// A layer's parameter message to attributes.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "regraft/io/caffe/detail/prototxt.hpp"
#include "regraft/io/caffe/detail/schema.hpp"

namespace regraft::detail::caffe_io {

class attribute_reader {
 public:
  /// A layer of another type than the stock ones keeps every field of every `*_param` message as text.
  static std::vector<attribute> read(const text_field& layer, std::string_view type) {
    attribute_reader reader;
    const auto schema = std::ranges::find(layer_schemas(), op_id{caffe_ops::domain, type}, &layer_schema::op);
    for (const text_field& member : layer.members()) {
      if (schema == layer_schemas().end()) {
        if (member.name.ends_with("_param")) reader.read_as_text(member, "");
      } else if (member.name == schema->message) {
        reader.read_typed(*schema, member, "");
      } else if (!is_layer_field(member.name)) {
        member.refuse_as_unknown("a layer");
      }
    }
    return std::move(reader.found_);
  }

 private:
  /// Caffe lets a layer hold another's message, and ignores it.
  static bool is_layer_field(std::string_view name) {
    constexpr auto common = std::to_array<std::string_view>(
        {"name", "type", "bottom", "top", "blobs", "include", "exclude", "phase", "param", "loss_weight",
         "propagate_down", "transform_param", "loss_param", "blobs_lr", "weight_decay", "blob_share_mode"});
    return std::ranges::count(common, name) +
               std::ranges::count(layer_schemas(), name, &layer_schema::message) >
           0;
  }

  template <class T>
  void append(const std::string& name, T value) {
    auto place = std::ranges::find(found_, name, &attribute::name);
    if (place == found_.end()) place = found_.insert(place, {name, std::vector<T>()});
    std::get_if<std::vector<T>>(&place->value)->push_back(std::move(value));
  }

  void assign(const text_field& source, const std::string& name, attribute_value value) {
    if (std::ranges::count(found_, name, &attribute::name) > 0) source.refuse(name, " is given twice");
    found_.push_back({name, std::move(value)});
  }

  void read_as_text(const text_field& settings, const std::string& prefix) {
    for (const text_field& field : settings.members()) {
      const std::string name = message(prefix, field.name);
      field.is_message ? read_as_text(field, name + ".") : append(name, field.text);
    }
  }

  void read_typed(const layer_schema& schema, const text_field& settings, const std::string& prefix) {
    for (const text_field& field : settings.members()) {
      const std::string name = message(prefix, field.name);
      const auto lies_inside = [&](const field_schema& inner) { return inner.name.starts_with(name + "."); };
      if (const auto known = std::ranges::find(schema.fields, name, &field_schema::name);
          known != schema.fields.end()) {
        read_value(*known, field, name);
      } else if (std::ranges::any_of(schema.fields, lies_inside)) {
        read_typed(schema, field, name + ".");
      } else if (name != "engine" && !name.ends_with("filler")) {
        field.refuse_as_unknown(settings.name);
      }
    }
  }

  void read_value(const field_schema& schema, const text_field& field, const std::string& name) {
    using enum field_schema::form;
    switch (schema.type) {
      case integer: return assign(field, name, field.value<std::int64_t>());
      case integers: return append(name, field.value<std::int64_t>());
      case real: return assign(field, name, field.value<float>());
      case reals: return append(name, field.value<float>());
      case flag: return assign(field, name, std::int64_t{field.value<bool>() ? 1 : 0});
      case choice:
        return assign(field, name,
                      std::string(schema.choices[field.choice(schema.choices, schema.first_choice)]));
      case old_axis:
        if (field.value<std::int64_t>() < 0) field.refuse(name, " cannot be negative; axis can");
        return assign(field, "axis", field.value<std::int64_t>());
      case ignored: return;
    }
  }

  std::vector<attribute> found_;
};

}  // namespace regraft::detail::caffe_io
