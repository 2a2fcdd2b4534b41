#include "compiler/frontend/read.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

#include "compiler/frontend/bspl/read.h"
#include "compiler/frontend/diagram/read.h"
#include "compiler/frontend/gt/read.h"
#include "compiler/frontend/pnml/read.h"
#include "compiler/frontend/scribble/read.h"
#include "compiler/support/text.h"

namespace gtc {

Notation notation_of(std::string_view path) {
  return llvm::StringSwitch<Notation>(llvm::sys::path::extension(path))
      .CaseLower(".scr", Notation::scribble)
      .CaseLower(".nuscr", Notation::nuscr)
      .CasesLower(".bspl", ".splee", Notation::bspl)
      .CaseLower(".pnml", Notation::pnml)
      .CasesLower(".mmd", ".mermaid", Notation::mermaid)
      .CasesLower(".puml", ".plantuml", Notation::plantuml)
      .CasesLower(".md", ".markdown", Notation::markdown)
      .Default(Notation::gt);
}

std::optional<Protocol> read_protocol(Sources& sources, FileId file, const Inputs& inputs,
                                      Diagnostics& diagnostics) {
  const Notation notation = notation_of(sources[file].name());
  if (is_scribble(notation))
    return scribble::read(sources, file, inputs, /*is_nuscr=*/notation == Notation::nuscr,
                          diagnostics);
  std::optional<Protocol> protocol = is_diagram(notation)
                                         ? diagram::read(sources, file, inputs, diagnostics)
                                         : gt_frontend::read(sources, file, inputs, diagnostics);
  if (!protocol || inputs.protocol.empty() || inputs.protocol == protocol->name) return protocol;
  diagnostics.report(
      {.code = Code::usage,
       .message = concat(sources[file].name(), " has no protocol named ", ticked(inputs.protocol)),
       .help = concat("its only one is ", protocol->name)});
  return std::nullopt;
}

std::vector<std::string> protocols_in(const Sources& sources, FileId file) {
  const Notation notation = notation_of(sources[file].name());
  if (notation == Notation::markdown) return diagram::diagram_names(sources, file);
  if (notation == Notation::gt || is_diagram(notation)) return {};
  if (notation == Notation::pnml) return pnml::net_names(sources, file);
  return notation == Notation::bspl ? bspl::protocol_names(sources, file)
                                    : scribble::entry_points(sources, file);
}

}  // namespace gtc
