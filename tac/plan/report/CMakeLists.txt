# The report lays out its graph with dagre, which goes into every page.
find_path(TAC_DAGRE_DIR dagre.min.js HINTS /usr/share/nodejs/dagre/dist
          DOC "The folder that holds dagre.min.js, version 0.8")
if(NOT TAC_DAGRE_DIR)
  message(FATAL_ERROR "dagre.min.js was not found: install node-dagre-layout, or set TAC_DAGRE_DIR")
endif()
tac_embed_files(tac ReportLayout BASE ${TAC_DAGRE_DIR} FILES ${TAC_DAGRE_DIR}/dagre.min.js)

set(sources page.html style.css notice.txt common.js overview.js blockers.js layout.js graph.js details.js table.js
            main.js)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
tac_embed_files(tac ReportPage BASE ${CMAKE_CURRENT_SOURCE_DIR} FILES ${sources})
