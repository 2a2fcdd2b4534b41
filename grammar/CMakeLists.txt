set(generated GtLexer.cpp GtLexer.h GtParser.cpp GtParser.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${gtc_antlr_command} -package gtc::gt_frontend -o "${CMAKE_CURRENT_BINARY_DIR}" Gt.g4
  DEPENDS Gt.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating the .gt parser"
  VERBATIM)

set(scribble ScribbleLexer.cpp ScribbleLexer.h ScribbleParser.cpp ScribbleParser.h)
add_custom_command(
  OUTPUT ${scribble}
  COMMAND ${gtc_antlr_command} -package gtc::scribble -o "${CMAKE_CURRENT_BINARY_DIR}"
    ScribbleLexer.g4 ScribbleParser.g4
  DEPENDS ScribbleLexer.g4 ScribbleParser.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating the Scribble parser"
  VERBATIM)

add_library(gtc_grammar STATIC ${generated} ${scribble})
gtc_compile_by_folder(gtc_grammar)
target_include_directories(gtc_grammar SYSTEM PUBLIC
  "${CMAKE_CURRENT_BINARY_DIR}" "${ANTLR4_INCLUDE_DIR}")
target_compile_options(gtc_grammar PRIVATE ${gtc_antlr_flags})
target_link_libraries(gtc_grammar PUBLIC antlr4_shared)
