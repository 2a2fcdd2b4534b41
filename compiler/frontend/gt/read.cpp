#include "compiler/frontend/gt/read.h"

#include <llvm/Support/Path.h>

#include <utility>
#include <vector>

#include "compiler/frontend/gt/messages.h"
#include "compiler/frontend/gt/scope.h"
#include "compiler/frontend/gt/syntax.h"
#include "compiler/frontend/gt/types.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

/// Declarations come in any order, so one pass declares the names and a second reads the rest.
class FileReader {
 public:
  FileReader(const Sources& sources, FileId file, Diagnostics& diagnostics)
      : file_(file), diagnostics_(diagnostics), syntax_(sources, file, diagnostics) {
    protocol_.name = valid_utf8(llvm::sys::path::stem(sources[file].name()));
  }

  std::optional<Protocol> read() && {
    for (GtParser::DeclarationContext* declaration : syntax_.declarations()) declare(declaration);

    MessageReader messages(syntax_, scope_, protocol_, diagnostics_);
    for (const auto& [id, node] : messages_) messages.read(id, node);
    for (GtParser::ConstraintContext* node : constraints_) messages.read(node);
    messages.check_except_cycles();

    TypeReader types(syntax_, scope_, protocol_, diagnostics_);
    for (const auto& [id, node] : definitions_) protocol_.definitions[id].body = types.read(node);
    const std::optional<DefinitionId> main = scope_.main(file_);
    if (!main || diagnostics_.stopped()) return std::nullopt;
    protocol_.main = types.reference(*main, protocol_.definitions[*main].span);
    scope_.report_unused();
    return std::move(protocol_);
  }

 private:
  void declare(GtParser::DeclarationContext* declaration) {
    if (auto* protocol = declaration->protocol()) name_protocol(protocol->word());
    if (auto* roles = declaration->roles()) {
      for (GtParser::WordContext* role : roles->word()) scope_.declare_role(role);
    }
    if (auto* allowed = declaration->allow()) {
      for (GtParser::CodeContext* code : allowed->code()) allow(code);
    }
    if (auto* message = declaration->message()) {
      messages_.emplace_back(scope_.declare_message(message->name()), message);
    }
    if (auto* definition = declaration->definition()) {
      definitions_.emplace_back(scope_.declare_definition(definition->name()), definition->type());
    }
    if (auto* constraint = declaration->constraint()) constraints_.push_back(constraint);
  }

  void name_protocol(GtParser::WordContext* name) {
    if (named_at_) {
      scope_.report_duplicate("the protocol is named twice", *named_at_, syntax_.span(name),
                              "a file holds one protocol");
    }
    named_at_ = syntax_.span(name);
    protocol_.name = scope_.nonempty_text(name);
  }

  void allow(GtParser::CodeContext* node) {
    const std::string text = node->getText();
    if (const std::optional<Code> code = allowable_code(text)) {
      diagnostics_.allow(*code);
      return;
    }
    const std::vector<std::string> names = allowable_names();
    const std::optional<std::string> meant = closest(text, names);
    diagnostics_.report({.code = Code::invalid,
                         .message = concat(ticked(text), " cannot be allowed"),
                         .marks = {{syntax_.span(node)}},
                         .help = meant ? concat("did you mean ", ticked(*meant), "?")
                                       : concat("`allow` takes ", listed(names, "and"))});
  }

  FileId file_;
  Diagnostics& diagnostics_;
  Syntax syntax_;
  Protocol protocol_;
  Scope scope_{syntax_, protocol_, diagnostics_};
  std::optional<Span> named_at_;
  std::vector<std::pair<MessageId, GtParser::MessageContext*>> messages_;
  std::vector<std::pair<DefinitionId, GtParser::TypeContext*>> definitions_;
  std::vector<GtParser::ConstraintContext*> constraints_;
};

}  // namespace

std::optional<Protocol> read(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  if (!check_is_text(sources, file, diagnostics)) return std::nullopt;
  return FileReader(sources, file, diagnostics).read();
}

}  // namespace gtc::gt_frontend
