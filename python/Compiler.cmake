# A wheel is built with the compiler that tac is tested with, unless CMAKE_CXX_COMPILER names
# another. $CXX does not count, because scikit-build-core always sets it.
find_program(TAC_CLANG clang-22)
find_program(TAC_CLANGXX clang++-22)
if(TAC_CLANG AND TAC_CLANGXX AND NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  set(CMAKE_C_COMPILER ${TAC_CLANG})
  set(CMAKE_CXX_COMPILER ${TAC_CLANGXX})
endif()
