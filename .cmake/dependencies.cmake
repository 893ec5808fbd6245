# Gives a target what regraft's headers need. The build and the installed package both use it, since the
# answers depend on the consumer's machine.
function(regraft_add_dependencies target)
  target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:xtensor>)

  # Only io/onnx and io/caffe need the first, and only io/tflite the second. Their headers are all it takes.
  find_path(REGRAFT_PROTOZERO_DIR protozero/pbf_reader.hpp)
  find_path(REGRAFT_FLATBUFFERS_DIR flatbuffers/flatbuffers.h)
  foreach(folder REGRAFT_PROTOZERO_DIR REGRAFT_FLATBUFFERS_DIR)
    if(${folder})
      target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${${folder}}>)
    endif()
  endforeach()

  # Clang 19 finds these versions' partial specializations ambiguous.
  if(xtensor_VERSION VERSION_LESS 0.26
     AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang"
     AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
    target_compile_options(${target} INTERFACE $<BUILD_INTERFACE:-fno-relaxed-template-template-args>
                                               $<BUILD_INTERFACE:-Wno-deprecated>)
  endif()
endfunction()

# Defines regraft::command, for regraft/command/main.hpp, where the packages that it needs are installed.
function(regraft_add_command_target)
  foreach(package CLI11 fmt nlohmann_json)
    find_package(${package} CONFIG QUIET ${ARGN})
    if(NOT ${package}_FOUND)
      return()
    endif()
  endforeach()
  add_library(regraft::command INTERFACE IMPORTED ${ARGN})
  target_link_libraries(regraft::command INTERFACE regraft::regraft CLI11::CLI11 fmt::fmt-header-only
                                                   nlohmann_json::nlohmann_json)
endfunction()
