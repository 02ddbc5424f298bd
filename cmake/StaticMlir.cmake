# Puts MLIR's archives inside libtac.so. Loading libMLIR.so and libLLVM.so takes
# about seven times as long, which would dwarf the work on a typical model.

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Archives are linked by file, because every MLIR target depends on libLLVM.so.
function(tac_mlir_archives result)
  set(pending ${ARGN})
  set(archives "")
  while(pending)
    list(POP_FRONT pending name)
    set(archive ${LLVM_LIBRARY_DIR}/lib${name}.a)
    if(name MATCHES "^MLIR" AND NOT archive IN_LIST archives)
      list(APPEND archives ${archive})
      get_target_property(dependencies ${name} INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${dependencies})
    endif()
  endwhile()
  set(${result} ${archives} PARENT_SCOPE)
endfunction()

function(tac_link_static_mlir target)
  tac_mlir_archives(archives MLIROptLib MLIRTransforms MLIRFuncDialect
                    MLIRFuncInlinerExtension MLIRArithDialect MLIRQuantDialect)

  # These members of LLVMSupport would add Z3, zlib and zstd as dependencies.
  set(support ${PROJECT_BINARY_DIR}/libLLVMSupportCore.a)
  if(NOT EXISTS ${support})
    file(COPY_FILE ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${support})
    execute_process(COMMAND ${CMAKE_AR} d ${support} Z3Solver.cpp.o Compression.cpp.o CRC.cpp.o
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()

  # Whole archives, so that plugins and converters find all of MLIR here.
  target_link_libraries(${target} PRIVATE
    -Wl,--whole-archive ${archives} ${support} ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a
    -Wl,--no-whole-archive
    ${LLVM_LIBRARY_DIR}/libLLVMRemarks.a ${LLVM_LIBRARY_DIR}/libLLVMBitstreamReader.a
    ${CMAKE_DL_LIBS})

  # Without a symbol version, GPU drivers that bring their own LLVM bind to ours
  # and crash.
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/tac.map
    LINKER:--gc-sections LINKER:-Bsymbolic-functions LINKER:-z,pack-relative-relocs
    $<$<NOT:$<BOOL:${TAC_SANITIZE}>>:LINKER:-z,defs>)
endfunction()

if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(-fuse-ld=lld)
endif()
