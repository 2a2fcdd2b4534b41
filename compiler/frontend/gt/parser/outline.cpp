#include "compiler/frontend/gt/parser/outline.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/frontend/gt/parser/parse.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

Outline::Part part_of(const SourceFile& source, const tree::Declaration& declaration) {
  const llvm::StringRef text = source.text(declaration.span);
  Outline::Part part{text.take_while(llvm::isAlpha).str(), "", on_one_line(text.drop_back()),
                     declaration.description};
  if (const auto* definition = std::get_if<tree::Definition>(&declaration.form)) {
    part.kind = definition->parameters.empty() ? "definition" : "micro-protocol";
    part.name = definition->name.name.text;
    part.text = on_one_line(source.text(definition->signature));
    for (const auto& [kind, name] : definition->parameters)
      part.parameters.push_back(
          {std::string(tree::Parameter::keywords.at(static_cast<std::size_t>(kind))),
           std::string(name.text)});
  } else if (const auto* message = std::get_if<tree::Message>(&declaration.form)) {
    part.name = message->name.name.text;
  } else if (const auto* variable = std::get_if<tree::Variable>(&declaration.form)) {
    part.name = variable->name.name.text;
  } else if (const auto* key = std::get_if<tree::Key>(&declaration.form)) {
    part.name = key->name.text;
  } else if (const auto* constant = std::get_if<tree::Constant>(&declaration.form)) {
    part.name = constant->name.text;
  } else if (const auto* timer = std::get_if<tree::Timer>(&declaration.form);
             timer != nullptr && timer->name) {
    part.name = timer->name->name.text;
  }
  return part;
}

void add_parts(const SourceFile& source, const std::vector<tree::Declaration>& declarations,
               const std::string& loops, Outline& outline) {
  for (const tree::Declaration& declaration : declarations) {
    if (const auto* loop = std::get_if<tree::Loop>(&declaration.form)) {
      const std::string range = on_one_line(source.text(loop->range.span));
      add_parts(source, loop->body, shortened(concat(loops, "for ", range, ": "), 200), outline);
    } else if (const auto* title = std::get_if<tree::Title>(&declaration.form)) {
      outline.protocol = title->name.texts.front();
      outline.description = declaration.description;
    } else if (!std::holds_alternative<tree::Allow>(declaration.form)) {
      outline.parts.push_back(part_of(source, declaration));
      outline.parts.back().text.insert(0, loops);
    }
  }
}

}  // namespace

std::optional<Outline> outline(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  tree::Gaps gaps;
  const std::optional<std::vector<tree::Declaration>> declarations =
      parse(sources, file, gaps, diagnostics);
  if (!declarations || diagnostics.stopped()) return std::nullopt;
  Outline made;
  add_parts(sources[file], *declarations, "", made);
  return made;
}

}  // namespace gtc::gt_frontend
