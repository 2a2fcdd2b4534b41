#include "tools/gtc/config.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::tool {
namespace {

/// The parser recurses along a dotted key, so a line must not be too long.
constexpr std::size_t longest_config_line = 4096;

/// The values that the arguments give an option. A flag has an empty one, or its next argument.
std::vector<std::string> given_values(llvm::ArrayRef<std::string> arguments,
                                      const std::vector<std::string>& spellings) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    for (const std::string& spelling : spellings) {
      llvm::StringRef rest = arguments[i];
      if (!rest.consume_front(spelling)) continue;
      if (rest.empty()) {
        values.push_back(i + 1 < arguments.size() ? arguments[i + 1] : "");
      } else if (!spelling.starts_with("--") || rest.consume_front("=")) {
        values.push_back(rest.str());
      }
    }
  }
  return values;
}

/// Turns the keys of one file into arguments.
class ConfigReader {
 public:
  ConfigReader(std::string path, llvm::ArrayRef<std::string> given, const OptionShapes& shapes)
      : path_(std::move(path)), given_(given), shapes_(shapes), own_(shapes.at(given.front())) {}

  /// A key at the top is for each command that has such an option, unless that command's own table
  /// has the key too.
  void read() {
    const toml::table root = parse();
    const toml::table* section = root[given_.front()].as_table();
    for (const auto& [key, value] : root) {
      const auto command = shapes_.find(std::string(key));
      if (command != shapes_.end() && value.is_table()) {
        for (const auto& [name, setting] : *value.as_table()) {
          check_known(name, {*command});
          if (value.as_table() == section) add(name, setting);
        }
        continue;
      }
      check_known(key, shapes_);
      if (own_.contains(std::string(key)) && (section == nullptr || !section->contains(key)))
        add(key, value);
    }
  }

  std::vector<std::string> arguments;
  std::map<std::string, std::string> places;

 private:
  std::string place_of(const toml::source_region& region) const {
    return concat(valid_utf8(path_), ":", region.begin.line);
  }
  [[noreturn]] void fail(const toml::source_region& region, std::string_view message,
                         std::string help) const {
    throw Failure(Code::usage, concat(place_of(region), ": ", message), std::move(help));
  }

  toml::table parse() const {
    const auto file = llvm::MemoryBuffer::getFile(path_);
    if (!file)
      throw Failure(Code::unreadable,
                    concat("cannot read ", valid_utf8(path_), ": ", file.getError().message()));
    const llvm::StringRef text = (*file)->getBuffer();
    toml::source_region line{{1, 1}, {}, {}};
    for (const llvm::StringRef each : llvm::split(text, '\n')) {
      if (each.size() > longest_config_line)
        fail(line, concat("the line is longer than ", counted(longest_config_line, "byte")), "");
      ++line.begin.line;
    }
    try {
      return toml::parse(std::string_view(text));
    } catch (const toml::parse_error& error) {
      fail(error.source(), concat("this is not TOML: ", valid_utf8(error.description())),
           "save it as UTF-8, and put text in single quotes, as in `map = ['label=event']`");
    }
  }

  void check_known(const toml::key& key, const OptionShapes& commands) const {
    std::vector<std::string> names;
    for (const auto& [command, options] : commands) {
      if (options.contains(std::string(key))) return;
      llvm::append_range(names, llvm::make_first_range(options));
    }
    fail(key.source(), concat("there is no option ", ticked(key.str())),
         suggest(key.str(), names,
                 "name an option without its dashes; specs and logs go on the command line"));
  }

  std::string text_of(const toml::key& key, const toml::node& value) const {
    if (const auto* text = value.as_string()) return text->get();
    if (!value.is_number() && !value.is_boolean())
      fail(value.source(), concat(ticked(key.str()), " takes text or a number"),
           "put it in quotes");
    if (const auto* integer = value.as_integer()) return std::to_string(integer->get());
    std::ostringstream text;
    text << toml::node_view(value);
    return text.str();
  }

  /// The values of a repeatable option may be an array, or a table if they are NAME=VALUE.
  std::vector<std::string> values_of(const toml::key& key, const toml::node& value,
                                     const OptionShape& shape) const {
    std::vector<std::string> values;
    if (shape.is_repeatable && value.is_array()) {
      for (const toml::node& each : *value.as_array()) values.push_back(text_of(key, each));
    } else if (shape.is_repeatable && value.is_table()) {
      for (const auto& [name, each] : *value.as_table())
        values.push_back(concat(name.str(), "=", text_of(name, each)));
    } else {
      values.push_back(text_of(key, value));
    }
    return values;
  }

  /// A relative path starts from the file's folder, so that the file works from any other.
  std::string resolved(const std::string& path) const {
    if (path.empty() || path == "-" || llvm::sys::path::is_absolute(path)) return path;
    llvm::SmallString<128> whole(llvm::sys::path::parent_path(path_));
    llvm::sys::path::append(whole, path);
    return std::string(whole);
  }

  void add(const toml::key& key, const toml::node& value) {
    const OptionShape& shape = own_.at(std::string(key));
    const std::string& option = shape.spellings.back();
    const std::vector<std::string> given = given_values(given_, shape.spellings);
    if (shape.is_flag && !value.is_boolean())
      fail(value.source(), concat(ticked(key.str()), " is true or false"),
           "write it without quotes");
    if (!given.empty() && !shape.is_repeatable) return;
    places[option] = place_of(key.source());
    if (shape.is_flag) {
      if (value.value_or(false)) arguments.push_back(option);
      return;
    }
    for (const std::string& each : values_of(key, value, shape)) {
      // A name can be mapped or set only once.
      const auto sets_same_name = [&](llvm::StringRef other) {
        return other.split('=').first == llvm::StringRef(each).split('=').first;
      };
      if ((option == "--map" || option == "-D") && llvm::any_of(given, sets_same_name)) continue;
      arguments.insert(arguments.end(), {option, shape.is_path ? resolved(each) : each});
    }
  }

  std::string path_;
  llvm::ArrayRef<std::string> given_;
  const OptionShapes& shapes_;
  const std::map<std::string, OptionShape>& own_;
};

}  // namespace

void Config::apply(std::vector<std::string>& arguments, const OptionShapes& shapes) {
  const std::vector<std::string> paths = given_values(arguments, {"--config"});
  if (paths.size() != 1 || paths.front().empty() || !shapes.contains(arguments.front())) return;
  path_ = paths.front();
  ConfigReader reader(path_, arguments, shapes);
  reader.read();
  arguments.insert(std::ranges::find(arguments, "--"), reader.arguments.begin(),
                   reader.arguments.end());
  places_ = std::move(reader.places);
}

std::string Config::note_for(std::string_view message) const {
  for (const auto& [option, place] : llvm::reverse(places_)) {
    if (llvm::StringRef(message).contains(option)) return concat(place, " sets ", ticked(option));
  }
  return "";
}

}  // namespace gtc::tool
