# The heavy headers, each compiled once. An edit to the command, or to a pass of one's own, leaves them alone.
foreach(part hot cold)
  file(GLOB sources CONFIGURE_DEPENDS command/stock/${part}/*.cpp)
  add_library(regraft_${part} OBJECT ${sources})
  set_target_properties(regraft_${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_include_directories(regraft_${part} PRIVATE command)
  target_link_libraries(regraft_${part} PRIVATE regraft_strict regraft::command)
endforeach()
# Runs spend little of their time in the cold part, and optimizing it in full would double the time that it takes to
# compile.
target_compile_options(regraft_cold PRIVATE $<$<CONFIG:Release>:-Og>)

# Sources that share most of their headers are quicker to compile as one.
function(join_stock_sources part group)
  list(TRANSFORM ARGN PREPEND command/stock/${part}/)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()
join_stock_sources(hot dialects evaluators.cpp shape_rules.cpp)
join_stock_sources(hot engine engine.cpp onnx_format.cpp weights.cpp)
join_stock_sources(cold rules decompositions.cpp definitions.cpp front_passes.cpp lowering_passes.cpp tflite_ops.cpp
                   tflite_passes.cpp)
join_stock_sources(cold command driver.cpp formats.cpp)

# The linker keeps the first copy of an inline function, so the hot part comes first.
add_library(regraft_stock INTERFACE)
target_link_libraries(regraft_stock INTERFACE $<TARGET_OBJECTS:regraft_hot> $<TARGET_OBJECTS:regraft_cold>
                                              regraft_strict regraft::command)
add_dependencies(regraft_stock regraft_hot regraft_cold)
target_include_directories(regraft_stock INTERFACE command)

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
