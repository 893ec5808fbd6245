cmake_minimum_required(VERSION 3.25)
project(regraft VERSION 0.1.0 DESCRIPTION "Graph rewriting for neural-network model converters" LANGUAGES CXX)

option(REGRAFT_BUILD_EXAMPLES "Build the regraft command and the other examples" ${PROJECT_IS_TOP_LEVEL})
option(REGRAFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(xtensor CONFIG REQUIRED)

add_library(regraft INTERFACE)
add_library(regraft::regraft ALIAS regraft)
target_include_directories(regraft INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(regraft INTERFACE cxx_std_20)
target_link_libraries(regraft INTERFACE Boost::headers xtensor)
if(xtensor_VERSION VERSION_LESS 0.26)
  # Clang 19 finds these versions' partial specializations ambiguous.
  set(clang_19 "$<AND:$<CXX_COMPILER_ID:Clang>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,19>>")
  target_compile_options(regraft INTERFACE "$<${clang_19}:-fno-relaxed-template-template-args;-Wno-deprecated>")
endif()

if(REGRAFT_BUILD_EXAMPLES OR REGRAFT_BUILD_TESTS)
  # For this project's own programs; a consumer of regraft::regraft gets none of it.
  add_library(regraft_strict INTERFACE)
  target_link_libraries(regraft_strict INTERFACE regraft::regraft)
  target_compile_options(regraft_strict INTERFACE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

if(REGRAFT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(REGRAFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
