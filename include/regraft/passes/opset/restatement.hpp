// A node on its way from its own opset to that of its body. It is edited in place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "regraft/passes/formulas.hpp"

namespace regraft::restatements {

using namespace formulas;
namespace o = onnx_ops;

class restatement : public site {
 public:
  restatement(const site& at, int destination) : site(at), from_(at.opset()), to_(destination) {}

  [[nodiscard]] int destination() const { return to_; }
  [[nodiscard]] bool rises_to(int version) const { return from_ < version && to_ >= version; }
  [[nodiscard]] bool falls_below(int version) const { return from_ >= version && to_ < version; }
  [[nodiscard]] bool crosses(int version) const { return rises_to(version) || falls_below(version); }

  /// Unless `holds`, the node cannot be restated. The first cause is kept.
  template <spellable... Parts>
  bool require(bool holds, const Parts&... cause) {
    if (!holds && obstacle_.empty()) obstacle_ = message(cause...);
    return holds;
  }
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

  /// For attributes that `version` brought, whose defaults are what the op did before.
  template <class... Keys>
  void brought(int version, const Keys&... keys) {
    if (!falls_below(version)) return;
    (require(is_default(keys), "it has no ", keys.name), ...);
    (root().unset(keys.name), ...);
  }

  /// For a list that `version` moved from an attribute to the last input.
  template <class Op>
  void moved(int version, const attribute_key<Op, ints>& key, std::size_t input) {
    if (rises_to(version) && root().find(key) != nullptr) {
      root().set_operand(input, constant(make_tensor(root()[key])));
      root().unset(key.name);
    }
    if (!falls_below(version)) return;
    const auto listed = in(input) ? in(input).known().integers() : ints();
    if (!require(listed.has_value(), "its ", key.name, " cannot be computed")) return;
    if (listed && !listed->empty()) root().set(key = *listed);
    keep_inputs(input);
  }

  void keep_inputs(std::size_t count) const {
    while (root().input_count() > count) root().remove_input(root().input_count() - 1);
  }

 private:
  template <class Op, class T>
  [[nodiscard]] bool is_default(const attribute_key<Op, T>& key) const {
    if constexpr (attribute_key<Op, T>::is_scalar) {
      return root().find(key) == nullptr || root()[key] == key.fallback;
    } else {  // Dilations.
      return std::ranges::all_of(root()[key], [](std::int64_t step) { return step == 1; });
    }
  }

  int from_;
  int to_;
  std::string obstacle_;
};

}  // namespace regraft::restatements
