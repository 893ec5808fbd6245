// Likely mistakes, one for each value of MISTAKE. compile_errors.py wants one error that holds the words
// given.
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pipeline.hpp"

using namespace regraft;

#if MISTAKE == 1  // the pattern has no capture of this name: check its spelling
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("input"_c);
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), m["inptu"_c]); }
};
#elif MISTAKE == 2  // a pass with a pattern needs `static outcome rewrite(const auto& m, rewriter& rw)`
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("x"_c);
};
#elif MISTAKE == 3  // this tag has no pass: specialize regraft::pass<tag>, or include the header that does
struct mine;
#elif MISTAKE == 4  // the run_after, run_before and stage of these passes form a cycle: drop one constraint
struct other;
struct mine {
  using run_after = list<other>;
  using run_before = list<other>;
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};
#elif MISTAKE == 5  // this attribute key belongs to another op than the one that the pattern matches here
struct mine {
  static constexpr auto pattern = op<onnx_ops::softmax>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return m.root()[onnx_ops::concat::axis] == 0 ? rw.replace(m.root(), m["x"_c]) : refuse("another axis");
  }
};
#elif MISTAKE == 6  // this attribute key belongs to another op than the one being made
struct mine {
  static constexpr auto pattern = op<onnx_ops::relu>("x"_c);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::softmax>(m["x"_c], onnx_ops::concat::axis = 0));
  }
};
#endif

struct other {
  static void run(body /*scope*/, rewriter& /*rw*/) {}
};

any_pipeline both() { return pipeline<mine, other>{}; }
