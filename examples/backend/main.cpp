// A whole back end for an invented runtime, the NPU. docs/back-ends.md walks through it.
//
//     npuc model.onnx -o model.npu     the NPU's program, and its weights in model.npu.bin
//     npuc model.onnx -o model.onnx    the same ops, for any ONNX runtime

#include <array>
#include <iomanip>
#include <limits>
#include <sstream>
#include <string>
#include <unordered_map>

#include "regraft/command/onnx_format.hpp"
#include "regraft/dialects/onnx/semantics.hpp"
#include "regraft/io/output_files.hpp"
#include "regraft/passes/formulas.hpp"
#include "regraft/rewrite/definition.hpp"
#include "regraft/rewrite/target.hpp"

#include "stock.hpp"

namespace npu {

using namespace regraft;
namespace o = onnx_ops;

constexpr float unbounded = std::numeric_limits<float>::infinity();

// Its own op.

/// A convolution over two axes, whose result is clamped.
struct fused_conv : op_tag<"npu", "FusedConv", 1> {
  static constexpr trait traits = trait::pure;
  static constexpr attribute_key<fused_conv, ints> strides{"strides"};
  static constexpr attribute_key<fused_conv, ints> pads{"pads"};
  static constexpr attribute_key<fused_conv, std::int64_t> group{"group", 1};
  static constexpr attribute_key<fused_conv, float> least{"least", -unbounded};
  static constexpr attribute_key<fused_conv, float> most{"most", unbounded};
};

outcome expand_fused_conv(const site& at) {
  using op = fused_conv;
  const term sum = at.make<o::conv>(at.in(0), at.in(1), at.in(2), o::conv::strides = at[op::strides],
                                    o::conv::pads = at[op::pads], o::conv::group = at[op::group]);
  return at.become(clip(sum, at[op::least], at[op::most]));
}

// Its own ways to get there.

outcome lower_conv(const site& at) {
  const auto window = onnx_semantics::window_axes(at.root());
  if (!window || window->size() != 2) return refuse("it is not over two axes");
  const auto& down = window->front();
  const auto& across = window->back();
  const auto pads = to_ints(dims{down.pads.before, across.pads.before, down.pads.after, across.pads.after});
  if (!pads) return refuse("its padding depends on the input's size");
  if (down.dilation != 1 || across.dilation != 1) return refuse("it is dilated");
  return at.become<fused_conv>(at.in(0), at.in(1), at.in(2), fused_conv::group = at[o::conv::group],
                               fused_conv::strides = ints{down.stride, across.stride},
                               fused_conv::pads = *pads);
}

struct lower_to_npu {
  static constexpr std::array rules{rule<o::conv>(lower_conv)};
};

struct fuse_clamp {
  static constexpr auto conv = "conv"_c = op<fused_conv> && used_once &&
                                          attribute_is(fused_conv::least, -unbounded) &&
                                          attribute_is(fused_conv::most, unbounded);
  static constexpr auto pattern =
      op<o::relu>(conv) || op<o::clip>(conv, "least"_c = constant, "most"_c = constant);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const bool clips = static_cast<bool>(m["least"_c]);
    const float least = clips ? to_scalar<float>(m["least"_c].value()) : 0;
    const float most = clips ? to_scalar<float>(m["most"_c].value()) : unbounded;
    const node plain = m["conv"_c].producer();
    return rw.replace(
        m.root(), rw.make_like(plain, plain.operands(), fused_conv::least = least, fused_conv::most = most));
  }
};

struct device;

}  // namespace npu

// What it takes.

template <>
struct regraft::target<npu::device> {
  static constexpr std::string_view name = "npu";
  static constexpr auto legal = patterns(
      op<npu::fused_conv>(anything, constant, maybe(constant)), op<onnx_ops::matmul>,
      op<onnx_ops::add, onnx_ops::sub, onnx_ops::mul, onnx_ops::div, onnx_ops::max, onnx_ops::min>,
      op<onnx_ops::exp, onnx_ops::sqrt, onnx_ops::abs, onnx_ops::sign>,
      op<onnx_ops::reduce_max, onnx_ops::reduce_mean, onnx_ops::reduce_sum>,
      op<onnx_ops::reshape, onnx_ops::transpose, onnx_ops::concat, onnx_ops::gather, onnx_ops::shape>);
  static constexpr std::size_t max_rank = 4;
  static constexpr std::array elements{element_type::f32, element_type::i64};
  using lowerings = list<npu::lower_to_npu, npu::fuse_clamp>;
};

namespace npu {

// Its file: a line for each node, whose one output is the next register.

void write_program(const graph& model, const command::request& asked) {
  output_files files(source_files_of(model));
  const auto program = files.add(asked.output);
  const auto weights = files.add(asked.output.string() + ".bin");
  std::unordered_map<out_port, std::size_t> registers;
  std::size_t offset = 0;
  std::ostringstream text;
  text << "opset " << model.main().opset() << '\n';
  for (const node step : model.main().nodes()) {
    if (step[builtin_ops::parameter::default_value]) fail(step, " has a default, which the NPU cannot hold");
    text << step.op().name;
    for (const out_port& operand : step.operands()) {
      if (operand) text << " %" << registers.at(operand);
    }
    if (step.is<builtin_ops::constant>()) {
      const tensor& value = step.out().value();
      text << "; " << to_string(step.out().known().type()) << "; " << offset;
      value.storage()->stream([&](byte_span piece) { weights.write(piece); });
      offset += value.byte_size();
    } else if (is_operation(step)) {
      for (const attribute& setting : step.attributes()) text << "; " << to_string(setting);
    } else {
      const out_port value = step.is<builtin_ops::result>() ? step.operand(0) : step.out();
      text << "; " << to_string(value.element()) << "; " << std::quoted(printable(name_of(step)));
    }
    text << '\n';
    if (step.output_count() > 0) registers.emplace(step.out(), registers.size());
  }
  program.write(text.str());
  files.commit();
}

}  // namespace npu

int main(int argc, char** argv) {
  using namespace regraft;
  dialect ops = stock::dialect();
  define<npu::fused_conv>(ops, npu::expand_fused_conv);
  const any_target device = target_of<npu::device>();
  return stock::run(argc, argv,
                    {.name = "npuc",
                     .ops = &ops,
                     .passes = stock::middle_passes(),
                     .readers = {command::onnx_reader()},
                     .writers = {{{".npu"}, device, npu::write_program}, command::onnx_writer(device)}});
}
