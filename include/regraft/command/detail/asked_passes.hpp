// The passes that flags add to a converter's own.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "regraft/command/detail/narrowing.hpp"
#include "regraft/passes/precision/compute_in_float16.hpp"
#include "regraft/passes/precision/store_weights_in_float16.hpp"
#include "regraft/passes/preprocess/fold_preprocessing.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft::command::detail {

/// A name is an op's if there is such an op.
inline pass<passes::compute_in_float16> float16_settings(const std::vector<std::string>& lists,
                                                         const graph& model) {
  pass<passes::compute_in_float16> settings;
  if (lists.empty()) return settings;
  const error_context where([] { return "--keep-fp32"; });
  const op_names ops(model);
  std::set<std::string, std::less<>> nodes;
  for_each_node(model, [&](node member) {
    if (!is_operation(member)) return;
    nodes.emplace(member.name());
    for (const out_port& output : member.outputs()) nodes.emplace(output.name());
  });
  for (const std::string& list : lists) {
    for (const std::string& name :
         split_list(list, [&](const std::string& item) { return ops.has(item) || nodes.contains(item); })) {
      if (!ops.has(name) && !nodes.contains(name))
        fail("there is no op or node called '", name, "'; the nearest op is ", ops.nearest(name));
      (ops.has(name) ? settings.keep_ops : settings.keep_nodes).push_back(name);
    }
  }
  return settings;
}

/// What a flag asks for runs under `--passes` too.
inline any_pipeline with_asked_passes(any_pipeline all, request& asked, const graph& model) {
  std::vector<std::string>& enabled = asked.run.enable;
  if (!asked.means.empty() || !asked.scales.empty() || !asked.reversed.empty())
    all = all.with<passes::fold_preprocessing>();
  if (asked.fp16) {
    all = all.with<passes::compute_in_float16>(float16_settings(asked.keep_fp32, model));
    enabled.emplace_back("compute_in_float16");
    // One function may serve calls of both types.
    if (std::ranges::count(all.passes(), "inline_functions", &pass_info::name) > 0)
      enabled.emplace_back("inline_functions");
  }
  if (asked.fp16_weights) {
    all = all.with<passes::store_weights_in_float16>();
    enabled.emplace_back("store_weights_in_float16");
  }
  return all;
}

}  // namespace regraft::command::detail
