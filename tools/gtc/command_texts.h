// The texts that describe the command line to other programs: shell completions and the manual
// page.
#pragma once

#include <string>
#include <vector>

namespace gtc::tool {

struct OptionHelp {
  /// Such as `-o` and `--output`. A positional argument has none.
  std::vector<std::string> spellings;
  /// The name of its value, such as `FILE`, or its choices, such as `text|json`. Empty for a flag.
  std::string value;
  std::string description;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::vector<OptionHelp> options = {};
};

using CommandTexts = std::string(const std::vector<CommandHelp>& commands);

CommandTexts bash_completion;
CommandTexts zsh_completion;
/// In the `man` macros of troff.
CommandTexts manual_page;

}  // namespace gtc::tool
