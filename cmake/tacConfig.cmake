# Defines tac::tac, which has MLIR inside, and tac::without-mlir, for a program
# that links its own MLIR 22.
include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json 3.11)
include(${CMAKE_CURRENT_LIST_DIR}/tacTargets.cmake)

# What tac::without-mlir needs, unless the program links MLIR's shared library.
set(TAC_MLIR_LIBRARIES MLIRTransforms MLIRParser MLIRBytecodeWriter MLIRFuncDialect MLIRFuncInlinerExtension
                       MLIRArithDialect MLIRQuantDialect)
