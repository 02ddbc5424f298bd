add_library(tac-program STATIC common/PlanningFlags.cpp common/Program.cpp)
target_include_directories(tac-program PUBLIC common)
target_link_libraries(tac-program PUBLIC tac)

# Programs link libtac.so and no other LLVM library.
function(tac_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tac-program)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS ${name} COMPONENT runtime)
endfunction()

tac_add_program(tac-fit tac-fit/main.cpp)
tac_add_program(tac-probe tac-probe/main.cpp)
target_link_libraries(tac-probe PRIVATE tac-probing)
tac_add_program(tac-opt
  tac-opt/InsightFlags.cpp
  tac-opt/main.cpp
  tac-opt/PassFlags.cpp
)
tac_add_program(tac-translate tac-translate/main.cpp)
