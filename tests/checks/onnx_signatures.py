#!/usr/bin/env python3
"""Print dialects/onnx/signatures.hpp from the definitions in the onnx package."""

import re
from collections import defaultdict

import onnx.defs

OLDEST_OPSET = 7
RENAMED = {"float": "f32", "double": "f64", "float16": "f16", "bfloat16": "bf16"}
PREFIXES = {"uint": "u", "int": "i", "float": "f", "complex": "c"}
GROUPS = {
    "floats": ["f16", "f32", "f64"],
    "ints": ["i8", "i16", "i32", "i64"],
    "uints": ["u8", "u16", "u32", "u64"],
    "complex": ["c64", "c128"],
    "f8": ["f8e4m3fn", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz"],
}
GROUPS = {"plain": [*sum(GROUPS.values(), [])[:-4], "bool", "string"], **GROUPS}
KINDS = {"tensor": "tensors", "seq": "sequences", "optional": "optionals"}
ATTRIBUTES = {"type_proto": "type", "sparse_tensor": "opaque"}

HEAD = """// What each version of ONNX's ops takes and gives. Made by tests/checks/onnx_signatures.py.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "regraft/core/dialect.hpp"

namespace regraft {

inline void add_onnx_signatures(dialect& ops) {
  // clang-format off
  static constexpr auto table = std::to_array<std::pair<std::string_view, std::string_view>>({"""
TAIL = """  });
  // clang-format on
  for (const auto& [name, versions] : table) ops.sign({"", name}, versions);
}

}  // namespace regraft"""


def element(text):
    name = re.search(r"tensor\((\w+)\)", text)[1]
    return RENAMED.get(name) or re.sub("^(uint|int|float|complex)", lambda m: PREFIXES[m[1]], name)


def type_set(allowed):
    elements, words = sorted({element(text) for text in allowed}), []
    for group, members in GROUPS.items():
        if set(members) <= set(elements):
            words.append(group)
            elements = [name for name in elements if name not in members]
    kinds = sorted({KINDS[text.partition("(")[0]] for text in allowed})
    return " ".join([*words, *elements, *(kinds if kinds != ["tensors"] else [])])


def port(formal):
    name = element(formal.type_str) if "(" in formal.type_str else formal.type_str
    if formal.option.name == "Variadic":
        return ("" if formal.is_homogeneous else "each ") + name + ("+" if formal.min_arity else "*")
    return name + ("?" if formal.option.name == "Optional" else "")


def attribute(name, setting):
    kind = setting.type.name.lower()
    return f"{name}: {ATTRIBUTES.get(kind, kind)}{'!' if setting.required else ''}"


def version(schema):
    if schema.deprecated:
        return f"{schema.since_version};"
    inputs, outputs = (", ".join(map(port, ports)) for ports in (schema.inputs, schema.outputs))
    settings = ", ".join(attribute(*item) for item in sorted(schema.attributes.items()))
    types = ", ".join(f"{t.type_param_str}: {type_set(t.allowed_type_strs)}" for t in schema.type_constraints)
    parts = [str(schema.since_version), f"({inputs}) -> ({outputs})", settings and f"<{settings}>", types]
    return " ".join(filter(None, parts)) + ";"


def main():
    history = defaultdict(list)
    for schema in sorted(onnx.defs.get_all_schemas_with_history(), key=lambda s: (s.name, s.since_version)):
        if schema.domain == "":
            if schema.since_version <= OLDEST_OPSET:
                history[schema.name].clear()
            history[schema.name].append(version(schema))
    print(HEAD)
    for name, versions in history.items():
        print(f'    {{"{name}",\n' + "\n".join(f'     "{line}"' for line in versions) + "},")
    print(TAIL)


if __name__ == "__main__":
    main()
