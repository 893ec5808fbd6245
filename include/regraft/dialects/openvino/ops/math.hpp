// Arithmetic, logic, activations and reductions. Two operands broadcast as in NumPy.
#pragma once

#include "regraft/dialects/openvino/ops/tag.hpp"

namespace regraft::openvino_ops {

/// (data, axes).
template <class Op, fixed_string Type>
struct reducing : operation<Type> {
  static constexpr attribute_key<Op, std::int64_t> keep_dims{"keep_dims"};
};

struct abs : operation<"Abs"> {};
struct acos : operation<"Acos"> {};
struct acosh : operation<"Acosh-4"> {};
struct add : operation<"Add"> {};
struct asin : operation<"Asin"> {};
struct asinh : operation<"Asinh-4"> {};
struct atan : operation<"Atan"> {};
struct atanh : operation<"Atanh-4"> {};
struct bitwise_and : operation<"BitwiseAnd-13"> {};
struct bitwise_left_shift : operation<"BitwiseLeftShift-15"> {};
struct bitwise_not : operation<"BitwiseNot-13"> {};
struct bitwise_or : operation<"BitwiseOr-13"> {};
struct bitwise_right_shift : operation<"BitwiseRightShift-15"> {};
struct bitwise_xor : operation<"BitwiseXor-13"> {};
struct ceiling : operation<"Ceiling"> {};
struct cos : operation<"Cos"> {};
struct cosh : operation<"Cosh"> {};
struct equal : operation<"Equal"> {};
struct erf : operation<"Erf"> {};
struct exp : operation<"Exp"> {};
struct floor : operation<"Floor"> {};
struct floor_mod : operation<"FloorMod"> {};
struct greater : operation<"Greater"> {};
struct greater_equal : operation<"GreaterEqual"> {};
struct hswish : operation<"HSwish-4"> {};
struct is_nan : operation<"IsNaN-10"> {};
struct less : operation<"Less"> {};
struct less_equal : operation<"LessEqual"> {};
struct log : operation<"Log"> {};
struct logical_and : operation<"LogicalAnd"> {};
struct logical_not : operation<"LogicalNot"> {};
struct logical_or : operation<"LogicalOr"> {};
struct logical_xor : operation<"LogicalXor"> {};
struct maximum : operation<"Maximum"> {};
struct minimum : operation<"Minimum"> {};
struct mish : operation<"Mish-4"> {};
struct mod : operation<"Mod"> {};
struct multiply : operation<"Multiply"> {};
struct negative : operation<"Negative"> {};
struct not_equal : operation<"NotEqual"> {};
struct power : operation<"Power"> {};
struct relu : operation<"ReLU"> {};
struct select : operation<"Select"> {};
struct sigmoid : operation<"Sigmoid"> {};
struct sign : operation<"Sign"> {};
struct sin : operation<"Sin"> {};
struct sinh : operation<"Sinh"> {};
struct softplus : operation<"SoftPlus-4"> {};
struct softsign : operation<"SoftSign-9"> {};
struct sqrt : operation<"Sqrt"> {};
struct subtract : operation<"Subtract"> {};
struct tan : operation<"Tan"> {};
struct tanh : operation<"Tanh"> {};

struct clamp : operation<"Clamp"> {
  static constexpr attribute_key<clamp, float> min{"min"};
  static constexpr attribute_key<clamp, float> max{"max"};
};

struct convert : operation<"Convert"> {
  static constexpr attribute_key<convert, std::string> destination_type{"destination_type"};
};

/// (data, axis).
struct cum_sum : operation<"CumSum-3"> {
  static constexpr attribute_key<cum_sum, std::int64_t> exclusive{"exclusive"};
  static constexpr attribute_key<cum_sum, std::int64_t> reverse{"reverse"};
};

/// The same layer as `convert`, for weights that are to stay in their narrow type.
struct decompress : operation<"Convert-1"> {
  static constexpr trait traits = trait::pure | trait::unfoldable;
  static constexpr attribute_key<decompress, std::string> destination_type{"destination_type"};
};

/// `m_pythondiv` rounds integers down rather than towards 0.
struct divide : operation<"Divide"> {
  static constexpr attribute_key<divide, std::int64_t> m_pythondiv{"m_pythondiv", 1};
};

struct einsum : operation<"Einsum-7"> {
  static constexpr attribute_key<einsum, std::string> equation{"equation"};
};

struct elu : operation<"Elu"> {
  static constexpr attribute_key<elu, float> alpha{"alpha"};
};

/// (data, least input, most input, least output, most output). It rounds to one of `levels` even steps.
struct fake_quantize : operation<"FakeQuantize"> {
  static constexpr attribute_key<fake_quantize, std::int64_t> levels{"levels"};
};

struct gelu : operation<"Gelu-7"> {
  static constexpr attribute_key<gelu, std::string> approximation_mode{"approximation_mode"};
};

struct is_inf : operation<"IsInf-10"> {
  static constexpr attribute_key<is_inf, std::int64_t> detect_negative{"detect_negative"};
  static constexpr attribute_key<is_inf, std::int64_t> detect_positive{"detect_positive"};
};

struct log_softmax : operation<"LogSoftmax-5"> {
  static constexpr attribute_key<log_softmax, std::int64_t> axis{"axis"};
};

struct matmul : operation<"MatMul"> {
  static constexpr attribute_key<matmul, std::int64_t> transpose_a{"transpose_a"};
  static constexpr attribute_key<matmul, std::int64_t> transpose_b{"transpose_b"};
};

/// (data, slope). A slope of rank 1 that is as long as axis 1 applies along that axis.
struct prelu : operation<"PReLU"> {};

struct round : operation<"Round-5"> {
  static constexpr attribute_key<round, std::string> mode{"mode"};
};

/// The axis counts from the front.
struct softmax : operation<"SoftMax"> {
  static constexpr attribute_key<softmax, std::int64_t> axis{"axis"};
};

/// (data, scalar beta).
struct swish : operation<"Swish-4"> {};

/// (data, scalar k), giving values and indices.
struct top_k : operation<"TopK-11"> {
  static constexpr attribute_key<top_k, std::int64_t> axis{"axis"};
  static constexpr attribute_key<top_k, std::string> mode{"mode"};
  static constexpr attribute_key<top_k, std::string> sort{"sort"};
  static constexpr attribute_key<top_k, std::int64_t> stable{"stable"};
  static constexpr attribute_key<top_k, std::string> index_element_type{"index_element_type"};
};

struct reduce_l2 : reducing<reduce_l2, "ReduceL2-4"> {};
struct reduce_max : reducing<reduce_max, "ReduceMax"> {};
struct reduce_mean : reducing<reduce_mean, "ReduceMean"> {};
struct reduce_min : reducing<reduce_min, "ReduceMin"> {};
struct reduce_prod : reducing<reduce_prod, "ReduceProd"> {};
struct reduce_sum : reducing<reduce_sum, "ReduceSum"> {};

}  // namespace regraft::openvino_ops
