// The ladder under MLIR's greedy driver, with the same two rules. The ops are registered and pure, so the
// driver erases the dead ones; their properties and types are read without any lookup by name.

#include <cstdint>
#include <iterator>

#include <benchmark/benchmark.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "sizes.hpp"

// NOLINTBEGIN(readability-identifier-naming): MLIR looks these members up by name.
namespace ladder_ops {

template <class Derived>
struct pure_op : mlir::Op<Derived, mlir::OpTrait::VariadicResults, mlir::OpTrait::VariadicOperands,
                          mlir::MemoryEffectOpInterface::Trait> {
  using pure_op::Op::Op;
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>& /*effects*/) {}
};

#define LADDER_OP(type)                                                   \
  struct type : pure_op<type> {                                           \
    using pure_op::pure_op;                                               \
    static llvm::StringRef getOperationName() { return "ladder." #type; } \
  }
LADDER_OP(constant);
LADDER_OP(relu);
LADDER_OP(reshape);
LADDER_OP(concat);
LADDER_OP(split);
LADDER_OP(add);
#undef LADDER_OP

/// Not pure, so it keeps the ladder alive.
struct result : mlir::Op<result, mlir::OpTrait::VariadicOperands> {
  using Op::Op;
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  static llvm::StringRef getOperationName() { return "ladder.result"; }
};

struct dialect : mlir::Dialect {
  explicit dialect(mlir::MLIRContext* owner) : Dialect("ladder", owner, mlir::TypeID::get<dialect>()) {
    addOperations<constant, relu, reshape, concat, split, add, result>();
  }
  static llvm::StringRef getDialectNamespace() { return "ladder"; }
};

}  // namespace ladder_ops
// NOLINTEND(readability-identifier-naming)

namespace {

mlir::LogicalResult remove_redundant_reshape(ladder_ops::reshape op, mlir::PatternRewriter& rewriter) {
  if (op->getOperand(0).getType() != op->getResult(0).getType()) return mlir::failure();
  rewriter.replaceOp(op, op->getOperand(0));
  return mlir::success();
}

mlir::LogicalResult remove_concat_split(ladder_ops::split op, mlir::PatternRewriter& rewriter) {
  auto joined = op->getOperand(0).getDefiningOp<ladder_ops::concat>();
  if (!joined || !joined->hasOneUse() || joined->getRawDictionaryAttrs() != op->getRawDictionaryAttrs() ||
      !llvm::equal(joined->getOperandTypes(), op->getResultTypes())) {
    return mlir::failure();
  }
  rewriter.replaceOp(op, joined->getOperands());
  return mlir::success();
}

void add_ladder(mlir::ModuleOp module, std::int64_t nodes) {
  auto builder = mlir::OpBuilder::atBlockEnd(module.getBody());
  const auto make = [&](llvm::StringRef name, mlir::ValueRange operands, mlir::TypeRange types,
                        llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) {
    return builder.create(builder.getUnknownLoc(), builder.getStringAttr("ladder." + name), operands, types,
                          attributes);
  };
  const mlir::Type part = mlir::RankedTensorType::get({4, 8}, builder.getF32Type());
  const mlir::Type both = mlir::RankedTensorType::get({4, 16}, builder.getF32Type());
  const mlir::Type sizes = mlir::RankedTensorType::get({2}, builder.getI64Type());
  const mlir::NamedAttribute axis = builder.getNamedAttr("axis", builder.getI64IntegerAttr(1));
  const mlir::NamedAttribute value = builder.getNamedAttr("value", builder.getI64TensorAttr({4, 8}));
  mlir::Value x = make("constant", {}, part)->getResult(0);
  for (std::int64_t block = 0; block < nodes / ladder_block; ++block) {
    const mlir::Value r = make("relu", x, part)->getResult(0);
    const mlir::Value s =
        make("reshape", {r, make("constant", {}, sizes, value)->getResult(0)}, part)->getResult(0);
    const mlir::Value q = make("relu", s, part)->getResult(0);
    mlir::Operation* parts =
        make("split", make("concat", {s, q}, both, axis)->getResults(), {part, part}, axis);
    x = make("add", parts->getResults(), part)->getResult(0);
  }
  make("result", x, {});
}

/// One iteration, one thread and no region simplification: the least work that finishes the job.
void mlir_ladder(benchmark::State& state, bool top_down) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<ladder_ops::dialect>();
  mlir::RewritePatternSet rules(&context);
  rules.add(remove_redundant_reshape).add(remove_concat_split);
  const mlir::FrozenRewritePatternSet frozen(std::move(rules));
  mlir::GreedyRewriteConfig config;
  config.useTopDownTraversal = top_down;
  config.enableRegionSimplification = mlir::GreedySimplifyRegionLevel::Disabled;
  config.maxIterations = 1;
  while (state.KeepRunning()) {
    mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
    add_ladder(*module, state.range(0));
    // After one iteration it cannot know that it converged, so its verdict is replaced by a count.
    state.SetIterationTime(
        seconds_of([&] { static_cast<void>(applyPatternsAndFoldGreedily(*module, frozen, config)); }));
    if (std::distance(module->begin(), module->end()) !=
        (state.range(0) / ladder_block * ladder_block_after) + 2)
      state.SkipWithError("the wrong nodes are left");
  }
}

BENCHMARK_CAPTURE(mlir_ladder, top_down, true)->Apply(tenfold<100'000>);
BENCHMARK_CAPTURE(mlir_ladder, bottom_up, false)->Apply(tenfold<100'000>);

}  // namespace
