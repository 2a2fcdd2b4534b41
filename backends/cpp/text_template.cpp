#include "backends/cpp/text_template.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cassert>
#include <span>
#include <string_view>

namespace gtc::embedded {

using Folder = std::span<const std::pair<std::string_view, std::string_view>>;
extern const Folder runtime;
extern const Folder templates;
extern const Folder c_runtime;
extern const Folder c_templates;

}  // namespace gtc::embedded

namespace gtc::cpp {
namespace {

llvm::StringRef embedded_text(embedded::Folder folder, std::string_view name) {
  const auto file = std::ranges::find(folder, name, [](const auto& each) { return each.first; });
  assert(file != folder.end() && "the build has embedded the file");
  return file->second;
}

}  // namespace

llvm::StringRef template_text(llvm::StringRef name) {
  return embedded_text(name.ends_with(".h.in") ? embedded::c_templates : embedded::templates, name);
}

void Holes::runtime(llvm::StringRef hole, std::vector<llvm::StringRef> headers) {
  call(hole, [this, all = std::move(headers)](llvm::raw_ostream& out) {
    for (const llvm::StringRef header : all) write_runtime(out, header);
  });
}

/// A generated header stands alone, so each include of the runtime is replaced by that file's text.
void Holes::write_runtime(llvm::raw_ostream& out, llvm::StringRef header) {
  if (!written_headers_.insert(header).second) return;
  std::string own;
  const bool is_c = header.ends_with(".h");
  const llvm::StringRef text =
      embedded_text(is_c ? embedded::c_runtime : embedded::runtime, header);
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.consume_front(is_c ? "#include \"gt/" : "#include \"runtime/gt/")) {
      write_runtime(out, line.drop_back());
    } else if (!line.empty() || !own.ends_with("\n\n")) {
      own.append(line).push_back('\n');
    }
  }
  out << own;
}

std::string Holes::fill(llvm::StringRef name) const {
  std::string filled;
  llvm::raw_string_ostream out(filled);
  fill_in(out, template_text(name));
  return filled;
}

void Holes::fill_in(llvm::raw_ostream& out, llvm::StringRef source) const {
  bool is_hole = false;
  for (const llvm::StringRef piece : llvm::split(source, '@')) {
    if (is_hole) {
      fillings_.at(piece)(out);
    } else {
      out << piece;
    }
    is_hole = !is_hole;
  }
}

}  // namespace gtc::cpp
