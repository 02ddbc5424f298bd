# Only tac-probe links this, so that nothing else carries kernels or loads drivers.
add_library(tac-probing STATIC
  Devices.cpp
  Driver.cpp
  Host.cpp
  Measure.cpp
  OpenCl.cpp
  Report.cpp
  Vulkan.cpp
  VulkanBackend.cpp
  kernels/HostKernels.cpp
)
target_link_libraries(tac-probing PUBLIC tac PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(kernels/HostKernels.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

# A program exports the LLVM templates that it shares with libtac.so. Like the
# library's, they need a version, or a driver's own LLVM would bind to them.
# ASan's allocator must stay without one, or other libraries would not find it.
if(NOT TAC_SANITIZE)
  target_link_options(tac-probing INTERFACE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/tac.map)
endif()

find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
target_include_directories(tac-probing SYSTEM PRIVATE
  ${OPENCL_INCLUDE_DIR} ${VULKAN_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
tac_embed_files(tac-probing OpenClKernels BASE ${kernels} FILES ${kernels}/add.cl ${kernels}/count.cl)

# Writes <name>.spv.inc, a list of SPIR-V words. Further arguments go to the compiler.
function(tac_add_shader name source)
  add_custom_command(OUTPUT ${name}.spv.inc
    COMMAND ${GLSLANG} -V -x --quiet ${ARGN} -o ${name}.spv.inc ${kernels}/${source}
    DEPENDS ${kernels}/${source} ${kernels}/interface.glsl VERBATIM)
  target_sources(tac-probing PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv.inc)
endfunction()

tac_add_shader(add add.comp)
tac_add_shader(count-float count.comp)
tac_add_shader(count-half count.comp -DHALF)
