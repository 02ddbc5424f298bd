add_executable(tac-solver-time solver_time.cpp)
target_link_libraries(tac-solver-time PRIVATE tac-program)
