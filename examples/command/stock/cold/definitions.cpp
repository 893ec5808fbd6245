#include "regraft/passes/definitions/microsoft.hpp"

#include "stock.hpp"

void stock::add_definitions(regraft::dialect& ops) { regraft::add_microsoft_ops(ops); }
