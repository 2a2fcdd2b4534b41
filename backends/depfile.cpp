#include "backends/depfile.h"

#include "compiler/support/text.h"

namespace gtc {
namespace {

std::string escaped_for_make(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string to_depfile(std::string_view target, std::string_view spec,
                       std::span<const std::string> imports) {
  std::string rule = concat(escaped_for_make(target), ": ", escaped_for_make(spec));
  std::string targets;
  for (const std::string& import : imports) {
    rule += " " + escaped_for_make(import);
    targets += escaped_for_make(import) + ":\n";
  }
  return concat(rule, "\n", targets);
}

}  // namespace gtc
