#include "compiler/frontend/diagram/read.h"

#include "compiler/frontend/diagram/markdown.h"
#include "compiler/frontend/diagram/translate.h"
#include "compiler/frontend/gt/read.h"
#include "compiler/frontend/read.h"
#include "compiler/frontend/syntax.h"
#include "compiler/support/text.h"

namespace gtc::diagram {
namespace {

/// A `break` at the end of a frame is most likely meant to leave a frame further out.
void warn_of_idle_breaks(const Steps& steps, Diagnostics& diagnostics) {
  for (const Step& frame : steps) {
    for (const Section& each : frame.sections) {
      warn_of_idle_breaks(each.steps, diagnostics);
      if (frame.kind == Step::Kind::loop || each.steps.empty() ||
          each.steps.back().kind != Step::Kind::breaking)
        continue;
      diagnostics.report(Code::unused, "this `break` leaves nothing out, and so means `opt`",
                         {{each.steps.back().span}, {frame.span, "it leaves only this frame"}},
                         "to leave a frame further out, draw the `break` directly within that one");
    }
  }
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
  const auto [notation, span, name, is_quoted] = chosen_block(sources, file, inputs.protocol);
  if (is_quoted)
    throw Failure(Code::unsupported, "gtc does not read a diagram within a quotation",
                  {{sources[file].line_of(span)}}, "remove the `>` before its lines");
  const Diagram diagram =
      notation == Notation::mermaid ? read_mermaid(sources, span) : read_plantuml(sources, span);
  if (diagram.steps.empty())
    throw Failure(Code::syntax, "this diagram has no arrow", {{diagram.span}},
                  "draw a message from one participant to another");
  std::optional<Protocol> protocol =
      gt_frontend::read(sources, sources.add(file, translate(diagram, name)), inputs, diagnostics);
  warn_of_idle_breaks(diagram.steps, diagnostics);
  return protocol;
}

std::vector<std::string> diagram_names(const Sources& sources, FileId file) {
  return texts_of(blocks_in(sources, file), &Block::name);
}

}  // namespace gtc::diagram
