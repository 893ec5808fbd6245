find_package(Catch2 CONFIG REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2 regraft_strict)
target_include_directories(test_main PUBLIC .)

# Third-party headers alone, so that no edit to the library rebuilds the precompiled header.
add_library(test_prelude OBJECT support/prelude.cpp)
target_link_libraries(test_prelude PRIVATE test_main)
target_precompile_headers(test_prelude PRIVATE support/prelude.hpp)

# The heavy headers, compiled once for all tests.
file(GLOB compiled_once CONFIGURE_DEPENDS support/compiled/*.cpp)
add_library(test_support STATIC ${compiled_once})
target_link_libraries(test_support PUBLIC test_main)
target_precompile_headers(test_support REUSE_FROM test_prelude)

# The *_test.cpp files under each folder are one program, core/ becoming core_test. They are compiled as one
# file, since the headers cost more than the tests, so names in their unnamed namespaces must differ.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "/.*" "_test" program ${source})
  if(NOT TARGET ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE test_support)
    target_precompile_headers(${program} REUSE_FROM test_prelude)
    set_target_properties(${program} PROPERTIES UNITY_BUILD ON)
    # g++ takes the joined sources for headers, and would warn of their local types.
    target_compile_options(${program} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    add_test(NAME ${program} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()

# For the scripts in checks/, and built only on request.
foreach(program print_facts print_ops)
  add_executable(${program} EXCLUDE_FROM_ALL checks/${program}.cpp)
  target_link_libraries(${program} PRIVATE test_support)
  target_precompile_headers(${program} REUSE_FROM test_prelude)
endforeach()
