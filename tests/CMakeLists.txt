find_package(Catch2 CONFIG REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2 regraft_strict)
target_include_directories(test_main PUBLIC .)

# Third-party headers alone, so that no edit to the library rebuilds the precompiled header.
add_library(test_prelude OBJECT support/prelude.cpp)
target_link_libraries(test_prelude PRIVATE test_main)
target_precompile_headers(test_prelude PRIVATE support/prelude.hpp)

# Compiles the sources as one file, since the headers cost more than what is in them. So names in their unnamed
# namespaces must differ.
function(join_sources target group)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # g++ takes the joined sources for headers, and would warn of their local types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# The heavy headers, compiled once for all tests.
add_library(test_support STATIC support/compiled/decompose.cpp support/compiled/simplify.cpp)
join_sources(test_support readers support/compiled/caffe_text.cpp support/compiled/onnx_text.cpp)
join_sources(test_support dialects support/compiled/onnx_shapes.cpp support/compiled/onnx_values.cpp
             support/compiled/stock_dialect.cpp)
target_link_libraries(test_support PUBLIC test_main)
target_precompile_headers(test_support REUSE_FROM test_prelude)

# A program of the *_test.cpp files under the given folders.
function(add_test_program program)
  list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${program})
  join_sources(${program} all ${sources})
  target_link_libraries(${program} PRIVATE test_support)
  target_precompile_headers(${program} REUSE_FROM test_prelude)
  add_test(NAME ${program} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

add_test_program(api_test compatibility debug)
add_test_program(passes_test passes)
add_test_program(engine_test core match rewrite)
add_test_program(formats_test dialects io)

add_executable(no_exceptions compatibility/no_exceptions.cpp)
target_link_libraries(no_exceptions PRIVATE regraft_strict)
target_compile_options(no_exceptions PRIVATE -fno-exceptions)
add_test(NAME no_exceptions COMMAND no_exceptions)

# For the scripts in checks/, and built only on request.
foreach(program decompose print_facts print_ops)
  add_executable(${program} EXCLUDE_FROM_ALL checks/${program}.cpp)
  target_link_libraries(${program} PRIVATE test_support)
  target_precompile_headers(${program} REUSE_FROM test_prelude)
endforeach()
