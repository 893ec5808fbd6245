include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74 CONFIG)
find_dependency(xtensor CONFIG)

if(NOT TARGET regraft::regraft)
  include(${CMAKE_CURRENT_LIST_DIR}/regraft-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
  regraft_add_dependencies(regraft::regraft)
endif()
