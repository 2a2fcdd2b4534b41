// What a spec takes from outside its text.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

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
};

}  // namespace gtc
