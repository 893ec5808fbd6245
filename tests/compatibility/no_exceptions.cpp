// A host built without exceptions hears of a failure through its handler. Must keep passing unedited.
#include <cstdlib>
#include <string_view>

#include "regraft/core/error.hpp"

int main() {  // NOLINT(bugprone-exception-escape): built without them.
  regraft::set_error_handler([](const regraft::error& failure) {
    std::exit(std::string_view(failure.what()) == "layer 3: too wide" ? EXIT_SUCCESS : EXIT_FAILURE);
  });
  const regraft::error_context where([] { return regraft::message("layer ", 3); });
  regraft::fail("too wide");
}
