cmake_minimum_required(VERSION 3.25)
project(tac VERSION 0.1.0 LANGUAGES C CXX)

option(TAC_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAC_SANITIZE "Build with ASan and UBSan, and build the fuzzers" OFF)

include(cmake/CompileOptions.cmake)
include(cmake/StaticMlir.cmake)
include(cmake/EmbedFiles.cmake)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

# Headers are included under one tac/ prefix, here as when installed.
set(TAC_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${TAC_INCLUDE_DIR}/tac)
foreach(folder tac/support tac/dialect tac/tflite tac/solver tac/plan
               cost_models hardwares passes)
  get_filename_component(name ${folder} NAME)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${TAC_INCLUDE_DIR}/tac/${name} SYMBOLIC)
endforeach()

add_library(tac SHARED)
add_library(tac::tac ALIAS tac)
target_compile_features(tac PUBLIC cxx_std_20)
target_compile_definitions(tac PRIVATE TAC_VERSION="${PROJECT_VERSION}")
target_include_directories(tac PUBLIC $<BUILD_INTERFACE:${TAC_INCLUDE_DIR}>)
target_include_directories(tac SYSTEM PUBLIC ${MLIR_INCLUDE_DIRS})
target_link_libraries(tac PUBLIC nlohmann_json::nlohmann_json)
target_precompile_headers(tac PRIVATE ${TAC_PRECOMPILED_HEADERS})
tac_link_static_mlir(tac)

add_subdirectory(tac)
add_subdirectory(cost_models)
add_subdirectory(hardwares)
add_subdirectory(passes)
add_subdirectory(tools)

if(TAC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
