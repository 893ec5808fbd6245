// The functions of a model that is being written: its own, and those that stand for defined ops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/io/onnx/detail/ir_version.hpp"

namespace regraft::detail::onnx_io {

class function_list {
 public:
  /// The graph's functions for defined ops are written anew, unless something still calls them.
  explicit function_list(const graph& whole) : kept_(whole.functions()) {
    const auto is_defined = [&](body function) {
      const op_description* op = whole.ops().find(function.function_id());
      return op != nullptr && op->definition.spell_out != nullptr;
    };
    if (std::ranges::none_of(kept_, is_defined)) return;
    std::unordered_set<body> called;
    for_each_node(whole, [&](node member) { called.insert(member.callee()); });
    std::erase_if(kept_, [&](body function) { return is_defined(function) && !called.contains(function); });
    for (const body function : kept_) ops_[function.function_id().hash()].taken.emplace(function.overload());
  }

  /// `proto` has no overload yet. Returns the one that it gets, or that an equal function has.
  std::string add(const op_id& op, const wire_message& proto) {
    overloads& known = ops_[op.hash()];
    const byte_buffer bytes = proto.flattened();
    const auto [entry, is_new] =
        known.by_bytes.try_emplace(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
    std::string& overload = entry->second;
    if (!is_new) return overload;
    for (std::size_t number = known.taken.size(); !known.taken.insert(overload).second; ++number)
      overload = message("v", number);
    generated_.emplace_back().encoded(entry->first).text_if_any(function_field::overload, overload);
    ir_version_ = std::max(ir_version_, ir_for_function(overload));
    return overload;
  }

  [[nodiscard]] const std::vector<body>& kept() const { return kept_; }
  /// Each comes after those that it calls.
  [[nodiscard]] const std::vector<wire_message>& generated() const { return generated_; }
  /// What the generated ones need.
  [[nodiscard]] std::int64_t ir_version() const { return ir_version_; }

 private:
  struct overloads {
    std::map<std::string, std::string> by_bytes;
    std::set<std::string> taken;
  };

  std::vector<body> kept_;
  std::map<std::uint64_t, overloads> ops_;
  std::vector<wire_message> generated_;
  std::int64_t ir_version_ = 0;
};

}  // namespace regraft::detail::onnx_io
