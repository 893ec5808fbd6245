// Op tags. An op's identity is its qualified name, so a tag matches nodes with no registration.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "regraft/core/attribute.hpp"

namespace regraft {

/// A string literal as a template argument.
template <std::size_t Size>
struct fixed_string {
  std::array<char, Size> letters{};

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the type of a string literal.
  constexpr fixed_string(const char (&text)[Size]) { std::copy_n(text, Size, letters.begin()); }
  [[nodiscard]] constexpr std::string_view view() const { return {letters.data(), Size - 1}; }
};

/// The ONNX operators have the empty domain.
struct op_id {
  std::string_view domain;
  std::string_view name;

  /// FNV-1a. Never 0, which marks an op that no tag matches.
  [[nodiscard]] constexpr std::uint64_t hash() const {
    std::uint64_t state = 0xcbf29ce484222325;
    for (const std::string_view part : {domain, std::string_view("\n"), name}) {
      for (const char letter : part) state = (state ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return state | 1U;
  }

  friend constexpr bool operator==(const op_id&, const op_id&) = default;
};

inline std::string to_string(const op_id& op) {
  return op.domain.empty() ? std::string(op.name) : message(op.domain, ".", op.name);
}

/// What a generic pass may assume about an op. Combine them with `|`.
enum class trait : std::uint16_t {
  none = 0,
  /// Equal inputs give equal outputs, and nothing else happens.
  pure = 1U << 0U,
  /// Stays even when nothing reads it.
  has_effects = 1U << 1U,
  /// Output 0 is input 0.
  identity_like = 1U << 2U,
  /// Output 0 holds the elements of input 0 in the same order; the other inputs only say in what shape.
  reshape_like = 1U << 3U,
  /// Joins all its inputs along `working_axis`.
  concat_like = 1U << 4U,
  /// Cuts input 0 into all its outputs along `working_axis`, leaving nothing out.
  split_like = 1U << 5U,
  /// Two inputs may be swapped.
  commutative = 1U << 6U,
  /// Each output element depends on the same position of each input alone, after NumPy's broadcasting.
  elementwise = 1U << 7U,
  /// Says something to a runtime that a constant in its place would not, as quantization ops do.
  unfoldable = 1U << 8U,
};

constexpr trait operator|(trait a, trait b) {
  return static_cast<trait>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

constexpr bool includes(trait all, trait wanted) { return (all | wanted) == all; }

inline std::string to_string(trait all) {
  constexpr auto names =
      std::to_array<std::string_view>({"pure", "effectful", "identity-like", "reshape-like", "concat-like",
                                       "split-like", "commutative", "elementwise", "unfoldable"});
  std::string text;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if (includes(all, static_cast<trait>(1U << bit))) text += message(text.empty() ? "" : ", ", names[bit]);
  }
  return text;
}

/// The base of an op's tag. `Since` is the first version of the domain that has the op. A tag may add
/// attribute keys, its own `traits`, `static std::optional<std::int64_t> working_axis(node)`, and
/// `static bool quantizes(node)`, which says that the node rounds floats to a few steps.
template <fixed_string Domain, fixed_string Name, int Since = 0>
struct op_tag {
  static constexpr op_id id{Domain.view(), Name.view()};
  static constexpr int since = Since;
  static constexpr trait traits = trait::none;
};

template <class T>
concept op_type = requires {
  { T::id } -> std::convertible_to<op_id>;
  { T::since } -> std::convertible_to<int>;
  { T::traits } -> std::convertible_to<trait>;
};

struct axis_map;
class body;
class evaluation;
class inference;
class node;
class outcome;
class site;

/// Derives a node's output facts from its input facts. What it leaves unset is unknown.
using shape_rule = void (*)(inference&);

/// Computes a node's outputs. Returns false where they are undefined or it cannot compute them.
using evaluator = bool (*)(evaluation&);

/// Says how a node can work in other layouts, or gives nothing. See core/axis_map.hpp.
using axis_rule = std::optional<axis_map> (*)(node);

/// How an op is made of other ops. `define`, in rewrite/definition.hpp, fills it in.
struct op_definition {
  /// Replaces the root by what it stands for.
  outcome (*expand)(const site&) = nullptr;
  /// Builds what a node stands for in an empty function, with a parameter for each input and a result for
  /// each output. Null for an op that runtimes know by its name.
  void (*spell_out)(node subject, body function) = nullptr;
};

/// What a dialect knows about an op.
struct op_description {
  op_id id{};
  int since = 0;
  trait traits = trait::none;
  std::optional<std::int64_t> (*working_axis)(node) = nullptr;
  shape_rule infer = nullptr;
  evaluator evaluate = nullptr;
  bool (*quantizes)(node) = nullptr;
  /// See `dialect::sign`.
  std::string_view signatures{};
  op_definition definition{};
  axis_rule map_axes = nullptr;
};

/// The ops that every graph has, whatever its dialect.
namespace builtin_ops {

/// An input of a body. Its output's name is the input's name.
struct parameter : op_tag<"regraft", "Parameter"> {
  static constexpr attribute_key<parameter, value_type> type{"type"};
  /// Used when the caller gives nothing. It is no constant, since the caller may give something.
  static constexpr attribute_key<parameter, tensor> default_value{"default_value"};
};

struct constant : op_tag<"regraft", "Constant"> {
  static constexpr trait traits = trait::pure;
  static constexpr attribute_key<constant, tensor> value{"value"};
};

/// An output of a body. The node's name is the output's name, whatever comes to feed it.
struct result : op_tag<"regraft", "Result"> {
  /// As the source declared it; inference does not rely on it.
  static constexpr attribute_key<result, value_type> type{"type"};
};

/// Reads values that a format names from outside the flow of data, as ONNX's quantization annotations do, so
/// that rewrites keep them. It computes nothing, and stays as long as its body does. What it says is about
/// its input 0, or about the whole model if that is absent. A target that has no use for it may erase it.
struct mention : op_tag<"regraft", "Mention"> {};

}  // namespace builtin_ops
}  // namespace regraft
