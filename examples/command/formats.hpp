// Chooses the reader and the writer by the files' extensions.
#pragma once

#include <string>

#include "regraft/core/graph.hpp"

#include "request.hpp"

namespace command {

regraft::graph read_model(const request& asked);

/// Keeps a mistyped command from putting the report in the place of a model.
void check_report_name(const request& asked);

/// The `run_options::target` that the output needs. An extension that no writer has is an error.
std::string target_of(const request& asked);

void write_model(const regraft::graph& model, const request& asked);

}  // namespace command
