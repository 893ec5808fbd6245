// The regraft command: a complete converter, made of the library's public headers alone.

#include "regraft/command/converter.hpp"

#include "stock.hpp"

int main(int argc, char** argv) {
  return stock::run(argc, argv,
                    {.name = "regraft",
                     .ops = &stock::dialect(),
                     .passes = stock::pipeline(),
                     .readers = stock::readers(),
                     .writers = stock::writers(),
                     .version = REGRAFT_VERSION});
}
