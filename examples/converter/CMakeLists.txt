cmake_minimum_required(VERSION 3.25)
project(converter LANGUAGES C CXX)

find_package(tac REQUIRED)

add_executable(partition-file PartitionFile.cpp)
target_link_libraries(partition-file PRIVATE tac::tac)

add_library(converter-objects OBJECT Converter.cpp)
target_link_libraries(converter-objects PRIVATE tac::tac)

add_executable(converter $<TARGET_OBJECTS:converter-objects>)
target_link_libraries(converter PRIVATE tac::tac)

# The same program as one that links MLIR itself would be built: once with
# MLIR's shared library, and once with its archives.
option(OWN_MLIR "Also build the converter with an MLIR of its own" OFF)
if(OWN_MLIR)
  find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

  add_executable(converter-shared-mlir $<TARGET_OBJECTS:converter-objects>)
  target_link_libraries(converter-shared-mlir PRIVATE tac::without-mlir MLIR LLVM)

  add_executable(converter-static-mlir $<TARGET_OBJECTS:converter-objects>)
  target_link_libraries(converter-static-mlir PRIVATE tac::without-mlir ${TAC_MLIR_LIBRARIES})
endif()
