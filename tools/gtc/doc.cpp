// gtc doc: list the parts of files, or of the built-in library.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "compiler/frontend/gt/library.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

using gt_frontend::Outline;

std::string indented(const std::string& description, std::string_view margin) {
  if (description.empty()) return "";
  std::string text;
  for (const llvm::StringRef line : llvm::split(description, '\n'))
    text += concat(line.empty() ? "" : margin, printable(line), "\n");
  return text;
}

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

}  // namespace

Outcome run_doc(const SharedOptions& shared, const std::vector<std::string>& files) {
  std::vector<std::string> names = files;
  if (files.empty()) {
    for (const auto& [name, text] : embedded::library) names.emplace_back(name);
  }
  Outcome outcome = Outcome::accepted;
  for (const std::string& name : names) {
    Job job(shared, name);
    const std::optional<Outline> outline = job.outline(/*prefers_built_in=*/files.empty());
    if (outline && shared.is_json()) {
      job.write(standard_stream, outline_json(display_name(name), *outline));
    } else if (outline) {
      job.write(standard_stream,
                (&name == names.data() ? "" : "\n") + outline_text(display_name(name), *outline));
    }
    if (!job.is_accepted() || !shared.is_json()) outcome = worse(outcome, job.report());
  }
  return outcome;
}

}  // namespace gtc::tool
