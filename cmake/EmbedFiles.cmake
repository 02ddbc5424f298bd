# Builds text files into a target, so that it works from any folder.
#
#   tac_embed_files(<target> <name> BASE <folder> FILES <file>...)
#
# writes <name>.inc, a list of tac::EmbeddedFile initialisers named by their
# paths below BASE.
function(tac_embed_files target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" BASE FILES)
  set(entries "")
  foreach(file IN LISTS arg_FILES)
    file(RELATIVE_PATH path ${arg_BASE} ${file})
    file(READ ${file} text)
    string(APPEND entries "{\"${path}\", R\"tac_file(${text})tac_file\"},\n")
  endforeach()
  set(folder ${PROJECT_BINARY_DIR}/embedded)
  file(WRITE ${folder}/${name}.new "${entries}")
  file(COPY_FILE ${folder}/${name}.new ${folder}/${name}.inc ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_FILES})
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
