// The flags that change the layout of inputs and outputs, and add preprocessing.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/command/detail/interface.hpp"
#include "regraft/passes/layout/edges.hpp"
#include "regraft/passes/preprocess/preprocessing.hpp"

namespace regraft::command::detail {

/// Such as `0.5`, `123.7,116.3,103.5` or `[1, 2, 3]`.
inline std::vector<double> parse_numbers(const std::string& text) {
  const std::string listed = boost::algorithm::trim_copy_if(text, boost::algorithm::is_any_of(" \t[]()"));
  std::vector<std::string> items = split_at(listed, listed.find(',') != std::string::npos ? "," : " \t");
  if (items.back().empty() || listed.find(',') == std::string::npos) std::erase(items, "");
  std::vector<double> numbers;
  for (const std::string& item : items) {
    const std::string digits =
        boost::algorithm::trim_left_copy_if(trimmed(item), boost::algorithm::is_any_of("+"));
    double number = 0;
    const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (status != std::errc() || end != digits.data() + digits.size() || !std::isfinite(number))
      fail("'", item, "' is not a number");
    numbers.push_back(number);
  }
  if (numbers.empty()) fail("it gives no number");
  return numbers;
}

class edge_flags {
 public:
  edge_flags(graph& model, const request& asked)
      : model_(&model),
        asked_(&asked),
        last_(tensors_in(asked.channels_last, model)),
        first_(tensors_in(asked.channels_first, model)) {}

  /// Preprocessing is stated for the model as it was, and so comes first.
  void apply() {
    if (!asked_->means.empty() || !asked_->scales.empty() || !asked_->reversed.empty()) infer_shapes(*model_);
    read("--mean", asked_->means, [](preprocessing& steps, const std::string& text) {
      return std::exchange(steps.mean, parse_numbers(text)).empty();
    });
    read("--scale", asked_->scales, [](preprocessing& steps, const std::string& text) {
      return std::exchange(steps.scale, parse_numbers(text)).empty();
    });
    read("--channel-axis", asked_->channel_axes, [](preprocessing& steps, const std::string& text) {
      const std::string digits = trimmed(text);
      if (!is_number(digits.substr(digits.starts_with('-') ? 1 : 0)))
        fail("an axis is a number, such as 1 or -1");
      const std::int64_t axis = digits.starts_with('-') ? -parse_size(digits.substr(1)) : parse_size(digits);
      return !std::exchange(steps.channel_axis, axis);
    });
    for (const node input : reversed_inputs()) steps_[input.id()].reverse_channels = true;
    for (const node input : model_->main().parameters()) {
      if (steps_.contains(input.id())) preprocess(input.out(), steps_[input.id()]);
    }
    lay_out("--channels-last", last_, make_channels_last);
    lay_out("--channels-first", first_, make_channels_first);
  }

 private:
  /// `set` returns whether the input had no such setting yet.
  void read(std::string_view flag, const std::vector<std::string>& uses,
            bool (*set)(preprocessing&, const std::string&)) {
    for (const std::string& text : uses) {
      const error_context where([&] { return message(flag, " ", text); });
      if (names_several_inputs(text)) fail("give the flag once for each input");
      const auto [input, rest] =
          split_input(text, *model_, flag == "--channel-axis" ? "NAME:AXIS" : "NAME:VALUE,...");
      if (!set(steps_[input.id()], rest)) fail("the input '", input.out().name(), "' has one already");
    }
  }

  /// As in `a:1,2,b:3,4` or `a[1,2],b[3,4]`.
  [[nodiscard]] bool names_several_inputs(const std::string& text) const {
    return std::ranges::any_of(model_->main().parameters(), [&](node input) {
      const std::string_view name = input.out().name();
      const auto follows = [&](const char* mark) {
        return text.find(message(",", name, mark)) != std::string::npos;
      };
      return !text.starts_with(message(name, ":")) && (follows(":") || follows("["));
    });
  }

  /// Without a name it is for the only input, or else the only one with a mean or a scale.
  [[nodiscard]] std::vector<node> reversed_inputs() const {
    const error_context where([] { return "--reverse-channels"; });
    const std::vector<node> inputs = model_->main().parameters();
    std::vector<node> chosen;
    for (const std::string& list : asked_->reversed) {
      if (list.empty()) {
        const auto has_steps = [&](node input) { return steps_.contains(input.id()); };
        chosen.push_back(steps_.size() == 1 ? *std::ranges::find_if(inputs, has_steps)
                                            : only_input(*model_, "NAME"));
        continue;
      }
      for (const std::string& name : tensors_in({list}, *model_)) {
        const auto found = std::ranges::find(inputs, name, [](node input) { return input.out().name(); });
        if (found == inputs.end()) fail("the model has no input named '", name, "'");
        chosen.push_back(*found);
      }
    }
    return chosen;
  }

  void preprocess(const out_port& input, preprocessing& steps) const {
    if (steps.mean.empty() && steps.scale.empty() && !steps.reverse_channels)
      fail("--channel-axis: no --mean, --scale or --reverse-channels is for the input '", input.name(), "'");
    if (steps.goes_by_channel() && !input.producer()[parameter::type].shape.has_rank())
      fail("the input '", input.name(), "' has no declared shape: give one with --input-shape");
    if (!steps.channel_axis && steps.goes_by_channel()) steps.channel_axis = channel_axis(input, steps);
    add_preprocessing(input, steps);
  }

  [[nodiscard]] std::int64_t channel_axis(const out_port& input, const preprocessing& steps) const {
    if (std::ranges::count(last_, input.name()) > 0) return 1;
    if (std::ranges::count(first_, input.name()) > 0) return -1;
    constexpr std::int64_t colours = 3;
    const std::int64_t listed = std::max(std::ssize(steps.mean), std::ssize(steps.scale));
    const std::int64_t count = listed > 1 ? listed : colours;
    const ints axes = likely_channel_axes(input, count);
    if (axes.size() == 1) return axes.front();
    const std::string settled = message("say which with --channel-axis ", input.name(), ":AXIS");
    const value_type& type = input.producer()[parameter::type];
    if (!axes.empty())
      fail("the input '", input.name(), "' is ", type, ", so its channels may be on any of the axes ", axes,
           ": ", settled);
    fail("the input '", input.name(), "' is ", type, ", and no usual axis is known to have ", count,
         " channels: check the number of values, or ", settled);
  }

  void lay_out(std::string_view flag, const std::vector<std::string>& names,
               void (*change)(graph&, std::string_view)) const {
    const error_context where([&] { return flag; });
    for (const std::string& name : names) {
      if (std::ranges::count(last_, name) + std::ranges::count(first_, name) > 1)
        fail("'", name, "' is given a layout twice");
      change(*model_, name);
    }
  }

  graph* model_;
  const request* asked_;
  std::vector<std::string> last_;
  std::vector<std::string> first_;
  /// By the `id` of the input.
  std::map<std::uint32_t, preprocessing> steps_;
};

}  // namespace regraft::command::detail
