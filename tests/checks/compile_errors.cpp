// Likely mistakes, one for each value of MISTAKE. compile_errors.py wants one error that holds the words
// given.
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pipeline.hpp"
#include "regraft/rewrite/target.hpp"

using namespace regraft;

#if MISTAKE == 1  // the pattern has no capture of this name: check its spelling
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("input"_c);
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), m["inptu"_c]); }
};
#elif MISTAKE == 2   // a pass with a pattern needs `static outcome rewrite(const auto& m, rewriter& rw)`
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("x"_c);
};
#elif MISTAKE == 3   // this tag has no pass: specialize regraft::pass<tag>, or include the header that does
struct mine;
#elif MISTAKE == 4   // the run_after, run_before and stage of these passes form a cycle: drop one constraint
struct other;
struct mine {
  using run_after = list<other>;
  using run_before = list<other>;
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};
#elif MISTAKE == 5   // this attribute key belongs to another op than the one that the pattern matches here
struct mine {
  static constexpr auto pattern = op<onnx_ops::softmax>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return m.root()[onnx_ops::concat::axis] == 0 ? rw.replace(m.root(), m["x"_c]) : refuse("another axis");
  }
};
#elif MISTAKE == 6   // this attribute key belongs to another op than the one being made
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::softmax>(m["x"_c], onnx_ops::concat::axis = 0));
  }
};
#elif MISTAKE == 7   // order a pass with `using run_after = list<...>;`
struct mine {
  using runs_after = list<>;
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};
#elif MISTAKE == 8   // a capture is spelled with _c
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), m["x"]); }
};
#elif MISTAKE == 9   // an operand must be a pattern: name a capture as "x"_c
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("x");
  static outcome rewrite(const auto& /*m*/, rewriter& /*rw*/) { return {}; }
};
#elif MISTAKE == 10  // a target needs `static constexpr auto legal = patterns(op<...>, ...);`
template <>
struct regraft::target<struct device> {
  static constexpr auto legal = op<onnx_ops::relu>;
};
#elif MISTAKE == 11  // a member of this target is misspelled
template <>
struct regraft::target<struct device> {
  static constexpr auto legal = patterns(op<onnx_ops::relu>);
  static constexpr std::size_t maximum_rank = 4;
};
#elif MISTAKE == 12  // a target's lowerings must be a list
template <>
struct regraft::target<struct device> {
  static constexpr auto legal = patterns(op<onnx_ops::relu>);
  using lowerings = std::tuple<>;
};
#elif MISTAKE == 13  // this tag has no target: specialize regraft::target<tag>
struct device;
#endif

#if MISTAKE < 10
struct other {
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};

any_pipeline both() { return pipeline<mine, other>{}; }
#else
any_target declared() { return target_of<device>(); }
#endif
