// Catch2 matchers for passes: a graph in ONNX's textual syntax goes in, and another is expected.
//
//     CHECK_THAT(rewritten<my_pass>(onnx_dialect(), "g (float[4] x) => (float[4] y) { ... }"),
//                becomes("g (float[4] x) => (float[4] y) { ... }"));
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>

#include "regraft/debug/explainer.hpp"
#include "regraft/debug/verifier.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/rewrite/pipeline.hpp"
#include "regraft/testing/detail/catch2.hpp"
#include "regraft/testing/detail/listing.hpp"

namespace regraft::testing {

/// What some passes made of a graph.
class rewriting {
 public:
  /// A text without a `<ir_version: ...>` header is taken to be at `opset`.
  rewriting(const any_pipeline& passes, const dialect& ops, std::string_view text, int opset = 17,
            run_options options = {})
      : model_(parse(text, ops, opset)), before_(detail::listing(model_).lines()) {
    verifier numbers;
    explainer misses;
    options.observers.insert(options.observers.end(), {&numbers, &misses});
    try {
      passes.run(model_, options);
    } catch (const error& failure) {
      fault_ = failure.what();
    }
    for (const auto& [reason, count] : numbers.unchecked()) unchecked_ = reason;
    for (const explainer::miss& found : misses.misses()) misses_ += message("\n", found);
  }

  [[nodiscard]] const graph& model() const { return model_; }

  friend std::ostream& operator<<(std::ostream& stream, const rewriting& /*done*/) {
    return stream << "the graph";
  }

 private:
  friend class graph_matcher;

  static graph parse(std::string_view text, const dialect& ops, int opset) {
    const bool has_header = detail::text_scanner(text).peek() == '<';
    const std::string header = message("<ir_version: 10, opset_import: [\"\": ", opset, "]> ");
    return parse_onnx_text(message(has_header ? "" : header, text), ops);
  }

  graph model_;
  strings before_;
  std::string fault_;
  std::string unchecked_;
  std::string misses_;
};

/// Runs `Passes` alone on the graph in `text`, and verifies each rewrite.
template <class... Passes>
rewriting rewritten(const dialect& ops, std::string_view text, int opset = 17) {
  run_options options;
  for (const pass_info& listed : pipeline<Passes...>::passes()) options.enable.emplace_back(listed.name);
  return {pipeline<Passes...>{}, ops, text, opset, std::move(options)};
}

/// Whether each rewrite must have been shown to keep the numbers. A rewrite shown to change them always
/// fails.
enum class numbers : std::uint8_t { equal, may_be_unchecked };

class graph_matcher : public detail::catch_matcher<rewriting> {
 public:
  /// Without a text, the graph must be as it was.
  graph_matcher(std::optional<std::string> expected, numbers wanted)
      : expected_(std::move(expected)), wanted_(wanted) {}

  bool match(const rewriting& done) const override {
    const graph& model = done.model_;
    const strings expected =
        expected_ ? detail::listing(rewriting::parse(*expected_, model.ops(), model.main().opset())).lines()
                  : done.before_;
    const strings found = detail::listing(model).lines();
    complaint_.clear();
    if (!done.fault_.empty()) {
      complaint_ = message("should keep its numbers, but ", done.fault_);
    } else if (expected != found) {
      complaint_ =
          message("differs: expected (-), found (+)", detail::line_diff(expected, found), done.misses_);
    } else if (wanted_ == numbers::equal && !done.unchecked_.empty()) {
      complaint_ = message("should keep its numbers, but they could not be compared: ", done.unchecked_);
    }
    return complaint_.empty();
  }

  [[nodiscard]] std::string describe() const override {
    return complaint_.empty() ? "is as expected" : complaint_;
  }

 private:
  std::optional<std::string> expected_;
  numbers wanted_;
  mutable std::string complaint_;
};

/// The same ops, attributes, constants and interface. The order of the nodes and the names between them are
/// free.
inline graph_matcher becomes(std::string expected, numbers wanted = numbers::equal) {
  return {std::move(expected), wanted};
}

inline graph_matcher is_unchanged() { return {std::nullopt, numbers::equal}; }

}  // namespace regraft::testing
