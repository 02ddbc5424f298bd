find_package(GTest REQUIRED)

add_executable(tac-unit-tests
  cost_models/FitTest.cpp
  cost_models/LatencyTest.cpp
  cost_models/MeasureWorkTest.cpp
  dialect/ShapesTest.cpp
  probe/ProbeTest.cpp
  plan/InsightTest.cpp
  solver/SolverTest.cpp
  support/JsonTest.cpp
)
target_include_directories(tac-unit-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tac-unit-tests PRIVATE tac tac-probing GTest::gmock GTest::gtest_main)
target_precompile_headers(tac-unit-tests PRIVATE ${TAC_PRECOMPILED_HEADERS} <gmock/gmock.h>)
# Tests spend their time in the library, so optimising them only slows the build.
target_compile_options(tac-unit-tests PRIVATE -O0)
add_test(NAME unit COMMAND tac-unit-tests --gtest_brief=1)
