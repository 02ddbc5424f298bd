# Each folder holds the seeds of one target, and the inputs that once broke it.
# The object is built either way, so that it is kept compiling and is linted.
add_library(tac-fuzz-targets OBJECT Fuzzer.cpp)
target_link_libraries(tac-fuzz-targets PUBLIC tac)
target_compile_definitions(tac-fuzz-targets PRIVATE TAC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(NOT TAC_SANITIZE)
  return()
endif()

add_executable(tac-fuzz)
target_link_libraries(tac-fuzz PRIVATE tac-fuzz-targets)
target_link_options(tac-fuzz PRIVATE -fsanitize=fuzzer)
foreach(target tflite text config constraints filters op-profile manifest)
  add_test(NAME fuzz-${target}
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz.sh ${target} -runs=0)
  set_tests_properties(fuzz-${target} PROPERTIES ENVIRONMENT TAC_BUILD=${PROJECT_BINARY_DIR})
endforeach()
