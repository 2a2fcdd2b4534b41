#include "backends/file_format.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

namespace gtc {
namespace {

struct FormatEntry {
  FileFormat format;
  std::string_view name;
  /// The extensions, with blanks between them.
  std::string_view extensions;
};

constexpr std::array format_entries{
    FormatEntry{FileFormat::header, "header", ".hpp .h .hh .hxx .h++ .hp .inc .inl .ipp .tcc .tpp"},
    FormatEntry{FileFormat::json, "json", ".json"}, FormatEntry{FileFormat::aut, "aut", ".aut"},
    FormatEntry{FileFormat::promela, "promela", ".pml .prom .promela"},
    // These are specs, and so are refused as another command's output on other grounds.
    FormatEntry{FileFormat::bspl, "bspl", ""}, FormatEntry{FileFormat::gt, "gt", ""},
    FormatEntry{FileFormat::mermaid, "mermaid", ".mmd .mermaid"},
    FormatEntry{FileFormat::plantuml, "plantuml", ".puml .plantuml"},
    FormatEntry{FileFormat::dot, "dot", ".dot .gv"}, FormatEntry{FileFormat::svg, "svg", ".svg"},
    FormatEntry{FileFormat::png, "png", ".png"},
    FormatEntry{FileFormat::html, "html", ".html .htm"},
    FormatEntry{FileFormat::foreign, "",
                ".bcg .bmp .bpmn .c .cc .cpp .cs .csv .cxx .eps .fsm .gif .gml .go .graphml .gz "
                ".hoa .java .jpeg .jpg .js .lts .md .pdf .ps .py .rs .scxml .smv .tex "
                ".tif .tiff .tla .toml .ts .tsv .webp .xml .yaml .yml .zip"}};

}  // namespace

std::string_view name(FileFormat format) {
  return std::ranges::find(format_entries, format, &FormatEntry::format)->name;
}

std::optional<FileFormat> format_named(std::string_view word) {
  const auto* entry = std::ranges::find(format_entries, word, &FormatEntry::name);
  return entry == format_entries.end() ? std::nullopt : std::optional(entry->format);
}

std::optional<FileFormat> format_of_extension(std::string_view extension) {
  if (extension.empty()) return std::nullopt;
  for (const FormatEntry& entry : format_entries) {
    if (llvm::is_contained(llvm::split(entry.extensions, " "), llvm::StringRef(extension)))
      return entry.format;
  }
  return std::nullopt;
}

}  // namespace gtc
