#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "backends/reports/reports.h"
#include "compiler/support/text.h"

namespace gtc::reports {
namespace {

using gt_frontend::Outline;

std::string indented(const std::string& description, std::string_view margin) {
  if (description.empty()) return "";
  std::string text;
  for (const llvm::StringRef line : llvm::split(description, '\n'))
    text += concat(line.empty() ? "" : margin, printable(line), "\n");
  return text;
}

}  // namespace

std::string outline_text(const std::string& file, const Outline& outline) {
  std::string text =
      printable(outline.protocol.empty() ? file : concat(file, ": ", outline.protocol));
  text += "\n" + indented(outline.description, "  ");
  bool needs_gap = true;
  for (const Outline::Part& part : outline.parts) {
    const bool is_described = !part.description.empty();
    if (std::exchange(needs_gap, is_described) || is_described) text += "\n";
    text += concat("  ", printable(part.text), "\n", indented(part.description, "      "));
  }
  return text;
}

std::string outline_json(const std::string& file, const Outline& outline) {
  using llvm::json::Array;
  using llvm::json::Object;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? llvm::json::Value(nullptr) : llvm::json::Value(text);
  };
  Array parts;
  for (const Outline::Part& part : outline.parts) {
    Array parameters;
    for (const auto& [kind, name] : part.parameters)
      parameters.push_back(Object{{"kind", kind}, {"name", name}});
    parts.push_back(Object{{"kind", part.kind},
                           {"name", or_null(part.name)},
                           {"text", valid_utf8(part.text)},
                           {"description", or_null(part.description)},
                           {"parameters", std::move(parameters)}});
  }
  return concat(llvm::json::Value(Object{{"file", valid_utf8(file)},
                                         {"protocol", or_null(outline.protocol)},
                                         {"description", or_null(outline.description)},
                                         {"parts", std::move(parts)}}),
                "\n");
}

}  // namespace gtc::reports
