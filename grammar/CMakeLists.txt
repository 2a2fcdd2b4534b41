find_package(antlr4-runtime CONFIG REQUIRED)
find_program(GTC_ANTLR NAMES antlr4 antlr REQUIRED DOC "The ANTLR tool")

set(generated GtLexer.cpp GtLexer.h GtParser.cpp GtParser.h)
# Without -encoding, ANTLR in the C locale silently corrupts the tokens that are not ASCII.
add_custom_command(
  OUTPUT ${generated}
  COMMAND "${GTC_ANTLR}" -Dlanguage=Cpp -encoding UTF-8 -no-listener -Werror
          -package gtc::gt_frontend -o "${CMAKE_CURRENT_BINARY_DIR}" Gt.g4
  DEPENDS Gt.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating the .gt parser"
  VERBATIM)

add_library(gtc_grammar STATIC ${generated})
target_include_directories(gtc_grammar SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}" "${ANTLR4_INCLUDE_DIR}")
target_compile_options(gtc_grammar PRIVATE -fno-char8_t -w)
target_link_libraries(gtc_grammar PUBLIC antlr4_shared)
