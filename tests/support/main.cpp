#define CATCH_CONFIG_RUNNER
#include "regraft/testing/detail/catch2.hpp"

int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
