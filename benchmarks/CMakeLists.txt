find_package(benchmark CONFIG REQUIRED)

# MLIR's CMake package insists on its tools too; the two shared libraries are all that is needed.
set(REGRAFT_LLVM_DIR /usr/lib/llvm-19 CACHE PATH "Where MLIR 19 is installed")
find_library(mlir_library MLIR PATHS ${REGRAFT_LLVM_DIR}/lib NO_DEFAULT_PATH REQUIRED)
find_library(llvm_library LLVM PATHS ${REGRAFT_LLVM_DIR}/lib NO_DEFAULT_PATH REQUIRED)

add_executable(engine_benchmark engine/regraft_side.cpp engine/mlir_side.cpp)
target_include_directories(engine_benchmark SYSTEM PRIVATE ${REGRAFT_LLVM_DIR}/include)
target_link_libraries(engine_benchmark PRIVATE regraft_stock benchmark::benchmark_main ${mlir_library} ${llvm_library})
