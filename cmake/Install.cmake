# The component "runtime" is what the programs and the Python package need, and
# "development" adds what find_package(tac) needs.
include(CMakePackageConfigHelpers)

# The same objects without MLIR, for a program that links an MLIR of its own.
add_library(tac-without-mlir STATIC $<TARGET_OBJECTS:tac>)
set_target_properties(tac-without-mlir PROPERTIES
  EXPORT_NAME without-mlir
  LINKER_LANGUAGE CXX
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/archive)
target_compile_features(tac-without-mlir INTERFACE cxx_std_20)
target_include_directories(tac-without-mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS})
target_link_libraries(tac-without-mlir INTERFACE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

install(TARGETS tac tac-without-mlir EXPORT tac
        LIBRARY DESTINATION lib COMPONENT runtime
        ARCHIVE DESTINATION lib COMPONENT development
        INCLUDES DESTINATION include)

# Most of these are links into the source tree.
file(GLOB folders RELATIVE ${TAC_INCLUDE_DIR} ${TAC_INCLUDE_DIR}/tac/*)
foreach(folder IN LISTS folders)
  file(REAL_PATH ${TAC_INCLUDE_DIR}/${folder} headers)
  install(DIRECTORY ${headers}/ DESTINATION include/${folder} COMPONENT development
          FILES_MATCHING PATTERN *.h PATTERN *.def PATTERN *.h.inc PATTERN report EXCLUDE)
endforeach()
install(DIRECTORY configs/schema/ DESTINATION share/tac/schema COMPONENT development)
install(FILES LICENSE DESTINATION share/doc/tac COMPONENT development)

set(package ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${package}/tacConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT tac NAMESPACE tac:: FILE tacTargets.cmake DESTINATION lib/cmake/tac COMPONENT development)
install(FILES cmake/tacConfig.cmake ${package}/tacConfigVersion.cmake
        DESTINATION lib/cmake/tac COMPONENT development)
