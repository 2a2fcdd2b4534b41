#include "compiler/frontend/inputs.h"

#include "compiler/support/text.h"

namespace gtc {

void refuse_settings(const Inputs& inputs, std::string_view notation) {
  for (const std::string& setting : inputs.settings) {
    if (!inputs.on_unknown_setting)
      throw Failure(Code::usage, concat(notation, " has no constants for `-D`"),
                    "leave the option out");
    inputs.on_unknown_setting(setting);
  }
}

Failure no_such_protocol(const std::string& path, const std::string& wanted,
                         const std::vector<std::string>& names) {
  return {Code::usage,
          wanted.empty() ? concat(path, " has ", counted(names.size(), "protocol"))
                         : concat(path, " has no protocol named ", ticked(wanted)),
          "choose with `--protocol`: " + abridged(names, 12)};
}

}  // namespace gtc
