#include "backends/html/page.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <span>
#include <utility>

namespace gtc::embedded {

extern const std::span<const std::pair<std::string_view, std::string_view>> pages;

}  // namespace gtc::embedded

namespace gtc::html {
namespace {

std::string_view file_named(std::string_view name) {
  return std::ranges::find(embedded::pages, name, [](const auto& file) { return file.first; })
      ->second;
}

/// Writes the JSON with each `<` escaped. Inside a script element, no other character can start
/// markup.
void write_data(llvm::function_ref<void(llvm::json::OStream&)> members, llvm::raw_ostream& out) {
  std::string data;
  llvm::raw_string_ostream stream(data);
  llvm::json::OStream json(stream);
  json.object([&] { members(json); });
  llvm::interleave(llvm::split(data, '<'), out, "\\u003c");
}

}  // namespace

std::string page(std::string_view name, llvm::function_ref<void(llvm::json::OStream&)> members) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(file_named(name)).rtrim(), '\n')) {
    llvm::StringRef tag = line.trim();
    if (tag.consume_front(R"(<link rel="stylesheet" href=")")) {
      out << "<style>\n" << file_named(tag.split('"').first) << "</style>";
    } else if (tag.consume_front(R"(<script src=")")) {
      out << "<script>\n" << file_named(tag.split('"').first) << "</script>";
    } else if (tag.starts_with(R"(<script id="data")") && tag.consume_back("</script>")) {
      out << tag;
      write_data(members, out);
      out << "</script>";
    } else {
      out << line;
    }
    out << '\n';
  }
  return text;
}

}  // namespace gtc::html
