// A file gives every tensor a shape in numbers, at which the runtime prepares the model before its user can
// resize an input. So where sizes are symbolic, this finds small ones at which every op fits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "regraft/core/inference.hpp"

namespace regraft::detail::tflite_io {

class initial_sizes {
 public:
  explicit initial_sizes(body main) : main_(main) {
    bool is_static = true;
    for (const node input : main.parameters()) {
      const shape& declared = input[builtin_ops::parameter::type].shape;
      is_static = is_static && input.out().shape().is_static();
      for (std::size_t axis = 0; axis < declared.sizes().size(); ++axis) {
        const auto name = declared[axis].symbol_name();
        if (name) symbols_.try_emplace(std::string(*name), symbol{bounds_of(declared[axis]), axis == 0});
      }
    }
    if (!is_static) search();
  }

  /// A size that only a run can tell is 1.
  [[nodiscard]] ints of(const out_port& value) const {
    const auto found = known_.find(value);
    ints extents;
    for (const dim& size : value.shape()) {
      const dim tried = found != known_.end() ? found->second.shape[extents.size()] : chosen(size);
      extents.push_back(size.constant().value_or(std::max<std::int64_t>(tried.constant().value_or(1), 0)));
    }
    return extents;
  }

 private:
  struct symbol {
    size_range bounds;
    /// Whether it looks like a batch.
    bool leads;
    std::int64_t size = 1;
  };

  /// Powers of 2 suit most strides, and then their small multiples.
  void search() {
    constexpr std::int64_t largest = 1 << 16;
    const std::vector<node> order = main_.nodes();
    for (const bool takes_empty : {false, true}) {
      takes_empty_ = takes_empty;
      for (const std::int64_t first : {1, 3, 5, 7}) {
        for (std::int64_t size = first; size <= largest; size *= 2) {
          if (fits_near(order, size, 1) || (size > 1 && fits_near(order, size, size))) return;
        }
      }
    }
    fail(
        "TFLite needs sizes to start with, and none were found at which the model runs; pin them, or give "
        "the least that work, as in --dim ",
        symbols_.empty() ? "NAME" : symbols_.rbegin()->first, "=9..");
  }

  /// One size may have to be the sum of two others.
  bool fits_near(const std::vector<node>& order, std::int64_t size, std::int64_t batch) {
    for (std::size_t doubled = 0; doubled <= symbols_.size(); ++doubled) {
      std::size_t index = 0;
      for (auto& [name, each] : symbols_)
        each.size = std::clamp((each.leads ? batch : size) * (++index == doubled ? 2 : 1), each.bounds.least,
                               each.bounds.most);
      if (fits(order, size, batch)) return true;
    }
    return false;
  }

  [[nodiscard]] dim chosen(const dim& size) const {
    return substitute(size, [&](std::string_view name) {
      const auto found = symbols_.find(name);
      return found != symbols_.end() ? std::optional<dim>(found->second.size) : std::nullopt;
    });
  }

  /// The last two are for sizes without a name.
  bool fits(const std::vector<node>& order, std::int64_t other, std::int64_t batch) {
    known_.clear();
    return std::ranges::all_of(order, [&](node member) {
      if (is_operation(member) && !member.has_bodies() && member.description().infer != nullptr)
        return infer(member);
      for (const out_port& output : member.outputs()) {
        facts& known = known_[output] = output.known();
        if (known.shape.is_static() || !known.shape.has_rank()) continue;
        dims sizes;
        for (const dim& size : known.shape) {
          const bool is_open = !is_operation(member) && !chosen(size).is_constant();
          sizes.push_back(is_open ? dim(sizes.empty() ? batch : other) : chosen(size));
        }
        known.shape = std::move(sizes);
      }
      return true;
    });
  }

  /// Kernels refuse many an empty tensor. A definition that does not fit leaves the rank unknown.
  bool infer(node member) {
    std::vector<const facts*> inputs;
    for (const out_port& operand : member.operands())
      inputs.push_back(operand ? &known_.at(operand) : nullptr);
    inference applied(member, inputs);
    member.description().infer(applied);
    bool holds = !applied.contradicted();
    for (const out_port& output : member.outputs()) {
      const facts& known = known_[output] = std::move(applied.output(output.index()));
      const bool is_emptied = known.shape.element_count() == 0 && output.shape().element_count() != 0;
      const bool is_huge = std::ranges::any_of(known.shape, [](const dim& size) {
        return size.constant() > std::numeric_limits<std::int32_t>::max();
      });
      holds = holds && known.shape.has_rank() && !is_huge && (takes_empty_ || !is_emptied);
    }
    return holds;
  }

  body main_;
  std::map<std::string, symbol, std::less<>> symbols_;
  std::unordered_map<out_port, facts> known_;
  bool takes_empty_ = false;
};

}  // namespace regraft::detail::tflite_io
