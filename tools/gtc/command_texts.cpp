#include "tools/gtc/command_texts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/support/text.h"

namespace gtc::tool {
namespace {

/// The words that an option takes, with spaces between them, or else nothing.
std::string choices_of(const OptionHelp& option) {
  const llvm::StringRef value = option.value;
  return value.contains('|') ? llvm::join(llvm::split(value, '|'), " ") : "";
}

bool takes_path(const OptionHelp& option) {
  return option.value == "FILE" || option.value == "DIR";
}

/// `text`, with `escape` before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text)
    result += concat(special.find(c) != std::string_view::npos ? "\\" : "", c);
  return result;
}

std::string single_quoted(llvm::StringRef text) {
  return concat("'", llvm::join(llvm::split(text, '\''), "'\\''"), "'");
}

std::string zsh_arguments(const OptionHelp& option) {
  const std::string choices = choices_of(option);
  const std::string action = choices.empty() ? "" : concat("(", choices, ")");
  if (option.spellings.empty())
    return choices.empty() ? "" : " \\\n      " + single_quoted("1:name:" + action);
  std::string text;
  for (const std::string& spelling : option.spellings) {
    std::string one = concat("*", spelling, !option.value.empty() && spelling.size() > 2 ? "=" : "",
                             "[", escaped(option.description, "\\[]:"), "]");
    if (!option.value.empty())
      one += concat(":", escaped(option.value, ":"), ":", takes_path(option) ? "_files" : action);
    text += " \\\n      " + single_quoted(one);
  }
  return text;
}

/// A line that starts with a dot or an apostrophe would be a request.
std::string troff(llvm::StringRef text) {
  return "\\&" + escaped(llvm::join(llvm::split(text, '\\'), "\\e"), "-");
}

}  // namespace

std::string bash_completion(const std::vector<CommandHelp>& commands) {
  std::string values;
  std::string options;
  for (const CommandHelp& command : commands) {
    std::vector<std::string> spellings;
    for (const OptionHelp& option : command.options) {
      llvm::append_range(spellings, option.spellings);
      if (choices_of(option).empty()) continue;
      for (const std::string& before :
           option.spellings.empty() ? std::vector{command.name} : option.spellings)
        values +=
            concat("    '", command.name, " ", before, "') words='", choices_of(option), "' ;;\n");
    }
    options += concat("    '", command.name, " -'*) words='", llvm::join(spellings, " "), "' ;;\n");
  }
  return concat(
      "# Completion of gtc's commands and options, for bash. Anything else is completed as a "
      "file.\n"
      "_gtc() {\n"
      "  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
      "  [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
      "  [[ $word != = ]] || word=\n"
      "  case \"${COMP_WORDS[1]} $before\" in\n",
      values,
      "  esac\n"
      "  case \"${COMP_WORDS[1]} $word\" in\n",
      options,
      "  esac\n"
      "  ((COMP_CWORD > 1)) || words='",
      llvm::join(texts_of(commands, &CommandHelp::name), " "),
      " --help --version'\n"
      "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
      "}\ncomplete -o default -F _gtc gtc\n");
}

std::string zsh_completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += concat("\n    ", single_quoted(concat(command.name, ":", command.description)));
    cases += concat("    ", command.name, ") _arguments -S",
                    llvm::join(texts_of(command.options, zsh_arguments), ""),
                    " \\\n      '*:file:_files' ;;\n");
  }
  return concat(
      "#compdef gtc\n_gtc() {\n  local -a gtc_commands=(", names,
      ")\n  if ((CURRENT == 2)); then\n    _describe command gtc_commands\n    return\n  fi\n"
      "  shift words\n  ((CURRENT--))\n  case $words[1] in\n",
      cases,
      "  esac\n}\n"
      "# This file may be on $fpath, or be sourced.\n"
      "if [[ $funcstack[1] == _gtc ]]; then _gtc \"$@\"; else compdef _gtc gtc; fi\n");
}

std::string manual_page(const std::vector<CommandHelp>& commands) {
  std::string text = ".TH GTC 1 \"\" \"gtc " GTC_VERSION
                     "\"\n.SH NAME\ngtc \\- a protocol compiler\n"
                     ".SH SYNOPSIS\n.B gtc\n.I COMMAND\n.RI [ OPTION ...]\n.IR ARGUMENT ...\n"
                     ".SH DESCRIPTION\nA spec says who may say what to whom, and when.\n"
                     "gtc rejects an ambiguous or broken spec with a trace that shows why,\n"
                     "turns it into a monitor or a diagram, and holds logs and live systems to "
                     "it.\n.SH COMMANDS\n";
  for (const CommandHelp& command : commands) {
    text += concat(".SS gtc ", command.name, "\n", troff(command.description), ".\n");
    for (const OptionHelp& option : command.options) {
      text += concat(".TP\n\\fB", troff(llvm::join(option.spellings, ", ")), "\\fR",
                     option.spellings.empty() || option.value.empty() ? "" : " ", "\\fI",
                     troff(option.value), "\\fR\n", troff(option.description), "\n");
    }
  }
  return text +
         ".SH EXIT STATUS\n.TP\n0\nYes: the spec or the log has passed.\n.TP\n1\nNo: it has a "
         "fault.\n"
         ".TP\n2\nA bad call, or unreadable input.\n.TP\n3\nOver a limit.\n"
         ".PP\nOnce\n.B gtc proxy\nhas started its server, it ends as the server does.\n"
         ".SH SEE ALSO\nThe manual is installed in\n.IR share/doc/gtc ,\nand starts with\n.IR "
         "README.md .\n";
}

}  // namespace gtc::tool
