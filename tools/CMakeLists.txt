# Programs link libtac.so and no other LLVM library.
function(tac_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tac)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS ${name} COMPONENT runtime)
endfunction()

tac_add_program(tac-fit tac-fit/main.cpp)
