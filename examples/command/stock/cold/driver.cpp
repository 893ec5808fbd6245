#include "regraft/command/main.hpp"

#include "stock.hpp"

int stock::run(int argc, char** argv, const regraft::command::converter& tool) {
  return regraft::command::run(argc, argv, tool);
}
