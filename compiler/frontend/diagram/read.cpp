#include "compiler/frontend/diagram/read.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "compiler/frontend/diagram/translate.h"
#include "compiler/frontend/gt/read.h"
#include "compiler/frontend/read.h"
#include "compiler/frontend/syntax.h"
#include "compiler/printer/names.h"
#include "compiler/support/text.h"

namespace gtc::diagram {
namespace {

struct Block {
  Notation notation;
  Span span;
  /// Empty for a whole file.
  std::string name = {};
};

bool has_line(llvm::StringRef text, std::initializer_list<const char*> first_words) {
  return llvm::any_of(llvm::split(text, '\n'), [&](llvm::StringRef line) {
    line = line.ltrim();
    return llvm::any_of(first_words, [&](const char* each) { return take_keyword(line, each); });
  });
}

/// The notation of a fenced block, if it is a sequence diagram. PlantUML has no heading for those,
/// so a block counts unless it has a word that only another kind of diagram has.
std::optional<Notation> notation_of_block(llvm::StringRef language, llvm::StringRef text) {
  if (take_keyword(language, "mermaid") && has_line(text, {"sequenceDiagram"}))
    return Notation::mermaid;
  if (!take_keyword(language, "plantuml") && !take_keyword(language, "puml")) return std::nullopt;
  const bool is_other = (text.contains("@start") && !text.contains("@startuml")) ||
                        has_line(text, {"[*]", "class", "component", "interface", "node", "object",
                                        "package", "rectangle", "start", "state", "usecase"});
  return is_other && !has_line(text, {"participant"}) ? std::nullopt
                                                      : std::optional(Notation::plantuml);
}

/// Each diagram is named after the heading above it.
std::vector<Block> blocks_in(const Sources& sources, FileId file) {
  const llvm::StringRef whole = sources[file].text();
  std::vector<Block> blocks;
  Names names;
  llvm::StringRef heading = llvm::sys::path::stem(sources[file].name());
  llvm::StringRef opening;
  for (const llvm::StringRef each : llvm::split(whole, '\n')) {
    const llvm::StringRef line = each.trim();
    const llvm::StringRef fence = opening.take_while([&](char c) { return c == opening.front(); });
    if (opening.empty()) {
      if (line.ltrim('#').size() < line.size() && line.ltrim('#').starts_with(" ")) heading = line;
      if ((line.starts_with("```") && !line.ltrim('`').contains('`')) || line.starts_with("~~~"))
        opening = line;
    } else if (line.starts_with(fence) && line.ltrim(fence.front()).empty()) {
      const Span span{file, static_cast<std::uint32_t>(opening.end() - whole.begin()),
                      static_cast<std::uint32_t>(line.begin() - whole.begin())};
      if (const std::optional<Notation> notation =
              notation_of_block(opening.drop_front(fence.size()).ltrim(), sources[file].text(span)))
        blocks.push_back({*notation, span, names.unique(type_name_from(heading))});
      opening = {};
    }
  }
  return blocks;
}

Block chosen_block(const Sources& sources, FileId file, const std::string& wanted) {
  const SourceFile& source = sources[file];
  const Notation notation = notation_of(source.name());
  if (notation != Notation::markdown)
    return {notation, {file, 0, static_cast<std::uint32_t>(source.text().size())}};
  const std::vector<Block> blocks = blocks_in(sources, file);
  if (blocks.empty())
    throw Failure(Code::syntax, "this file has no sequence diagram", {{{file, 0, 0}}},
                  "put one in a fenced block that is marked `mermaid` or `plantuml`");
  if (wanted.empty() && blocks.size() == 1) return blocks.front();
  const auto found = std::ranges::find(blocks, wanted, &Block::name);
  if (found == blocks.end())
    throw no_such_protocol(source.name(), wanted, texts_of(blocks, &Block::name));
  return *found;
}

}  // namespace

std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics) {
  if (!check_is_text(sources, file, diagnostics)) return std::nullopt;
  const auto [notation, span, name] = chosen_block(sources, file, inputs.protocol);
  const Diagram diagram =
      notation == Notation::mermaid ? read_mermaid(sources, span) : read_plantuml(sources, span);
  return gt_frontend::read(sources, sources.add(file, translate(diagram, name)), inputs,
                           diagnostics);
}

std::vector<std::string> diagram_names(const Sources& sources, FileId file) {
  return texts_of(blocks_in(sources, file), &Block::name);
}

}  // namespace gtc::diagram
