# Only the optimizer sees regraft, and so C++20. The rest of the host stays as it was.
add_library(host_optimizer STATIC optimize.cpp)
target_link_libraries(host_optimizer PRIVATE regraft::regraft)
target_compile_options(host_optimizer PUBLIC -fno-rtti -fno-exceptions)

add_executable(host main.cpp)
target_link_libraries(host PRIVATE host_optimizer)
set_target_properties(host PROPERTIES CXX_STANDARD 14)
