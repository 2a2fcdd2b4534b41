# gtc_generate_parser(NAME NAMESPACE GRAMMAR...): adds NAME's lexer and parser to `generated`.
macro(gtc_generate_parser name namespace)
  set(outputs ${name}Lexer.cpp ${name}Lexer.h ${name}Parser.cpp ${name}Parser.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${gtc_antlr_command} -package ${namespace} -o "${CMAKE_CURRENT_BINARY_DIR}" ${ARGN}
    DEPENDS ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating the ${name} parser"
    VERBATIM)
  list(APPEND generated ${outputs})
endmacro()

set(generated)
gtc_generate_parser(Gt gtc::gt_frontend Gt.g4)
gtc_generate_parser(Scribble gtc::scribble ScribbleLexer.g4 ScribbleParser.g4)
gtc_generate_parser(Bspl gtc::bspl Bspl.g4)

add_library(gtc_grammar STATIC ${generated})
gtc_compile_by_folder(gtc_grammar)
target_include_directories(gtc_grammar SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(gtc_grammar PRIVATE ${gtc_antlr_flags})
target_link_libraries(gtc_grammar PUBLIC gtc_antlr_runtime)
