#include "compiler/frontend/diagram/markdown.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "compiler/frontend/diagram/diagram.h"
#include "compiler/printer/names.h"

namespace gtc::diagram {
namespace {

/// PlantUML has no heading for a sequence diagram. So a block is one unless the first line that
/// cannot be read belongs to another kind. Any other error is reported when the block is read.
bool is_other_plantuml(const Sources& sources, Span span) try {
  read_plantuml(sources, span);
  return false;
} catch (const Failure& failure) {
  const SourceFile& source = sources[span.file];
  const Span place = failure.diagnostic().marks.front().span;
  llvm::StringRef line = llvm::StringRef(source.text(source.line_of(place))).trim();
  const llvm::StringRef head = line.take_front(line.find(':'));
  const auto is_in_head = [&](const char* sign) { return head.contains(sign); };
  return (line.starts_with("@start") && !line.starts_with("@startuml")) || head.empty() ||
         llvm::any_of(std::array{"(", "[*]", "<|", "|>", "*-", "-*", "..", " -- "}, is_in_head) ||
         llvm::any_of(
             std::array{"abstract", "class", "cloud", "component", "enum", "interface", "node",
                        "object", "package", "rectangle", "start", "state", "usecase"},
             [&](const char* word) { return take_keyword(line, word); });
}

std::optional<Notation> notation_of_block(llvm::StringRef language, const Sources& sources,
                                          Span span) {
  if (take_keyword(language, "mermaid") &&
      llvm::StringRef(sources[span.file].text(span)).contains_insensitive("sequenceDiagram"))
    return Notation::mermaid;
  if ((take_keyword(language, "plantuml") || take_keyword(language, "puml")) &&
      !is_other_plantuml(sources, span))
    return Notation::plantuml;
  return std::nullopt;
}

/// Takes a line from `rest`, and returns it without the marks of the lists and quotations around
/// it.
llvm::StringRef take_content(llvm::StringRef& rest) {
  llvm::StringRef line = rest.take_front(rest.find('\n'));
  rest = rest.substr(line.size() + 1);
  for (line = line.ltrim("> \t");; line = line.ltrim("> \t")) {
    llvm::StringRef item = line.drop_while(llvm::isDigit);
    if (item.size() < 2 || !llvm::StringRef("-+*.)").contains(item.front()) || item[1] != ' ')
      return line.rtrim();
    line = item.drop_front();
  }
}

}  // namespace

std::vector<Block> blocks_in(const Sources& sources, FileId file) {
  const llvm::StringRef whole = sources[file].text();
  const auto offset = [&](const char* at) {
    return static_cast<std::uint32_t>(at - whole.begin());
  };
  std::vector<Block> blocks;
  Names names;
  llvm::StringRef heading = llvm::sys::path::stem(sources[file].name());
  llvm::StringRef previous;
  for (llvm::StringRef rest = whole; !rest.empty();) {
    const bool is_quoted = rest.ltrim(" \t").starts_with(">");
    const llvm::StringRef line = take_content(rest);
    const llvm::StringRef fence = line.take_while([&](char c) { return c == line.front(); });
    const llvm::StringRef after = line.drop_front(fence.size());
    if (fence.starts_with("#") && after.starts_with(" ")) heading = after;
    if (after.empty() && !previous.empty() && (fence.starts_with("==") || fence.starts_with("--")))
      heading = previous;
    previous = line;
    if (line.starts_with("<!--")) rest = whole.substr(whole.find("-->", offset(line.begin())));
    if (!fence.starts_with("~~~") && (!fence.starts_with("```") || after.contains('`'))) continue;

    // A fence that is never closed runs to the end of the file.
    Span span{file, offset(line.end()), offset(rest.begin())};
    for (; !rest.empty(); span.end = offset(rest.begin())) {
      const llvm::StringRef next = take_content(rest);
      if (next.starts_with(fence) && next.ltrim(fence.front()).empty()) break;
    }
    previous = {};
    if (const std::optional<Notation> notation = notation_of_block(after.ltrim(), sources, span))
      blocks.push_back({*notation, span, names.unique(type_name_from(heading)), is_quoted});
  }
  return blocks;
}

}  // namespace gtc::diagram
