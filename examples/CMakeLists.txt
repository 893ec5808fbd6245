# The heavy headers, each compiled once. An edit to the command, or to a pass of one's own, leaves them alone.
file(GLOB stock_sources CONFIGURE_DEPENDS command/stock/*.cpp)
add_library(regraft_stock STATIC ${stock_sources})
# These share most of their headers, and are quicker to compile as one.
set_target_properties(regraft_stock PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(command/stock/decompositions.cpp command/stock/definitions.cpp command/stock/front_passes.cpp
                            command/stock/lowering_passes.cpp PROPERTIES UNITY_GROUP rules)
set_source_files_properties(command/stock/tflite_format.cpp command/stock/tflite_ops.cpp command/stock/tflite_passes.cpp
                            PROPERTIES UNITY_GROUP tflite)
target_include_directories(regraft_stock PUBLIC command)
target_link_libraries(regraft_stock PUBLIC regraft_strict regraft::command)

add_executable(regraft_command command/main.cpp)
target_link_libraries(regraft_command PRIVATE regraft_stock)
target_compile_definitions(regraft_command PRIVATE REGRAFT_VERSION="${PROJECT_VERSION}")
set_target_properties(regraft_command PROPERTIES OUTPUT_NAME regraft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(REGRAFT_STATIC_COMMAND)
  # Loading shared libraries would be an eighth of a typical run. Other builds keep the system's heap too, which
  # sanitizers and profilers watch.
  target_sources(regraft_command PRIVATE command/memory.cpp)
  target_link_options(regraft_command PRIVATE -static-pie)
endif()

add_executable(custom_layer custom_layer/main.cpp)
target_link_libraries(custom_layer PRIVATE regraft_stock)

add_executable(npuc backend/main.cpp)
target_link_libraries(npuc PRIVATE regraft_stock)

add_subdirectory(host)
# Little of their time is spent in their own code, so optimizing that would only lengthen the build.
target_compile_options(npuc PRIVATE -O0)
target_compile_options(custom_layer PRIVATE -O0)
target_compile_options(host_optimizer PRIVATE -O0)
target_compile_options(host PRIVATE ${regraft_warnings})
target_compile_options(host_optimizer PRIVATE ${regraft_warnings})
