cmake_minimum_required(VERSION 3.25)
project(regraft VERSION 0.1.0 DESCRIPTION "Graph rewriting for neural-network model converters" LANGUAGES CXX)

option(REGRAFT_BUILD_EXAMPLES "Build the regraft command and the other examples" ${PROJECT_IS_TOP_LEVEL})
option(REGRAFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REGRAFT_BUILD_BENCHMARKS "Build the benchmarks, which need the examples and MLIR" OFF)
option(REGRAFT_BUILD_FUZZER "Build the fuzzer, which needs the examples and Clang" OFF)
option(REGRAFT_STATIC_COMMAND "Link the regraft command statically" OFF)
option(REGRAFT_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(.cmake/dependencies.cmake)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(xtensor CONFIG REQUIRED)

add_library(regraft INTERFACE)
add_library(regraft::regraft ALIAS regraft)
target_include_directories(regraft INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(regraft INTERFACE cxx_std_20)
regraft_add_dependencies(regraft)
regraft_add_command_target(GLOBAL)

if(REGRAFT_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/regraft)
  write_basic_package_version_file(regraft-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/regraft TYPE INCLUDE)
  install(TARGETS regraft EXPORT regraft-targets)
  install(EXPORT regraft-targets NAMESPACE regraft:: DESTINATION ${package_folder})
  install(FILES .cmake/regraft-config.cmake .cmake/dependencies.cmake
                ${PROJECT_BINARY_DIR}/regraft-config-version.cmake DESTINATION ${package_folder})
endif()

if(REGRAFT_INSTALL AND PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME regraft-${PROJECT_VERSION})
  include(CPack)
endif()

if(REGRAFT_BUILD_EXAMPLES OR REGRAFT_BUILD_TESTS)
  # For this project's own programs; a consumer of regraft::regraft gets none of it.
  set(regraft_warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  add_library(regraft_strict INTERFACE)
  target_link_libraries(regraft_strict INTERFACE regraft::regraft)
  target_compile_options(regraft_strict INTERFACE ${regraft_warnings})
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

if(REGRAFT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(REGRAFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(REGRAFT_BUILD_FUZZER)
  add_subdirectory(tests/fuzz)
endif()

if(REGRAFT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
