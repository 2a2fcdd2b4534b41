// `--config FILE`: options in a TOML file, which become further arguments of the command.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gtc::tool {

/// What a config file has to know of an option.
struct OptionShape {
  /// All its spellings, such as `-o` and `--output`.
  std::vector<std::string> spellings;
  bool is_flag;
  bool is_repeatable;
  bool is_path;
};

/// The options of each command, by their names without dashes.
using OptionShapes = std::map<std::string, std::map<std::string, OptionShape>>;

class Config {
 public:
  /// `arguments` start with the command. If they have `--config`, this adds the options of that
  /// file which they do not override. Throws Failure if the file cannot be read, or has a mistake.
  void apply(std::vector<std::string>& arguments, const OptionShapes& shapes);

  /// Empty if there is no file.
  const std::string& path() const { return path_; }
  /// "app.toml:3 sets `--idle`", if the error's message names an option that the file has given.
  std::string note_for(std::string_view message) const;

 private:
  std::string path_;
  /// The place in the file of each option that it has given.
  std::map<std::string, std::string> places_;
};

}  // namespace gtc::tool
