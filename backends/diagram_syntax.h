// The syntax in which Mermaid and PlantUML differ, for the two back ends that write them.
#pragma once

#include <llvm/Support/Format.h>

#include <string>

#include "compiler/support/text.h"

namespace gtc {

struct Dialect {
  const char* opening;
  const char* closing;
  /// What encloses a participant's name, which follows its id.
  const char* before_name;
  const char* after_name;
  const char* arrow;
  const char* refused_arrow;
  const char* line_break;
  const char* fault_colour;
  /// What starts a further section of `par`, and of `critical`.
  const char* next_branch;
  const char* next_option;
  /// Writes a character as its code.
  std::string (*escape)(unsigned char);
};

inline constexpr Dialect mermaid_dialect{
    .opening = "sequenceDiagram\n",
    .closing = "",
    .before_name = " as ",
    .after_name = "",
    .arrow = "->>",
    .refused_arrow = "-x",
    .line_break = "<br/>",
    .fault_colour = "",
    .next_branch = "and",
    .next_option = "option",
    .escape = [](unsigned char code) { return concat("#", unsigned{code}, ";"); }};

inline constexpr Dialect plantuml_dialect{
    .opening = "@startuml\nhide footbox\n",
    .closing = "@enduml\n",
    .before_name = " as \"",
    .after_name = "\"",
    .arrow = " -> ",
    .refused_arrow = " -[#cf222e]>x ",
    .line_break = "\\n",
    .fault_colour = " #ffebe9",
    .next_branch = "else",
    .next_option = "else",
    .escape = [](unsigned char code) {
      return concat("<U+", llvm::format_hex_no_prefix(code, 4, true), ">");
    }};

}  // namespace gtc
