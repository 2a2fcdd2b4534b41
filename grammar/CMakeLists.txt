set(generated GtLexer.cpp GtLexer.h GtParser.cpp GtParser.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${gtc_antlr_command} -package gtc::gt_frontend -o "${CMAKE_CURRENT_BINARY_DIR}" Gt.g4
  DEPENDS Gt.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating the .gt parser"
  VERBATIM)

add_library(gtc_grammar STATIC ${generated})
target_include_directories(gtc_grammar SYSTEM PUBLIC
  "${CMAKE_CURRENT_BINARY_DIR}" "${ANTLR4_INCLUDE_DIR}")
target_compile_options(gtc_grammar PRIVATE ${gtc_antlr_flags})
target_link_libraries(gtc_grammar PUBLIC antlr4_shared)
