// What a spec takes from outside its text.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace gtc {

struct Inputs {
  /// `NAME=VALUE` for constants and inputs. Of two for one name, the later wins.
  std::vector<std::string> settings = {};
  std::vector<std::string> import_folders = {};
  /// Otherwise only the built-in library can be imported.
  bool reads_files = true;
  /// Which of the file's protocols, or empty if it has only one.
  std::string protocol = {};
  /// If there is one, it hears of each setting that the spec has no name for, and that is no error.
  std::function<void(const std::string&)> on_unknown_setting = {};
  /// Of each set of a Splee protocol, or 0 for as many as its subroles call for.
  std::size_t set_size = 0;
};

/// For a notation with no constants, such as "a Scribble protocol". Throws Failure.
void refuse_settings(const Inputs& inputs, std::string_view notation);

/// For a call that wants none of `names`, or does not say which.
Failure no_such_protocol(const std::string& path, const std::string& wanted,
                         const std::vector<std::string>& names);

}  // namespace gtc
