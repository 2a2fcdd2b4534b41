#include "compiler/frontend/gt/parser/parse.h"

#include <algorithm>
#include <utility>

#include "compiler/frontend/gt/parser/syntax_error.h"
#include "compiler/frontend/gt/parser/tree_builder.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using antlr4::Token;

/// Parses one declaration at a time, so that it can recover after an error. The head of a `for` and
/// its `}` are separate declarations in the grammar, and are paired here.
class FileParser {
 public:
  FileParser(const Sources& sources, FileId file, tree::Gaps& gaps, Diagnostics& diagnostics)
      : syntax_(sources, {file, 0, static_cast<std::uint32_t>(sources[file].text().size())}),
        tokens_(syntax_.tokens()),
        builder_(sources, syntax_, diagnostics),
        gaps_(gaps),
        diagnostics_(diagnostics) {}

  std::vector<tree::Declaration> parse() && {
    while (!syntax_.is_at_end() && errors_ < max_syntax_errors) {
      const std::size_t first = tokens_.index();
      if (GtParser::DeclarationContext* node = syntax_.parse(&GtParser::declaration)) {
        take(node);
      } else {
        recover(first);
      }
    }
    while (!loops_.empty()) {
      report_unpaired("this `for` is not closed", loops_.back().span, "end it with `}`");
      close_loop();
    }
    return std::move(declarations_);
  }

 private:
  void take(GtParser::DeclarationContext* node) {
    if (node->start->getType() == GtLexer::CLOSE_BRACE) {
      if (loops_.empty()) {
        report_unpaired("this `}` closes nothing", syntax_.span(node), "remove it");
      } else {
        close_loop();
      }
      return;
    }
    tree::Declaration declaration = builder_.declaration(node);
    if (!std::holds_alternative<tree::Loop>(declaration.form)) {
      add(std::move(declaration));
    } else if (loops_.size() < max_nesting) {
      loops_.push_back(std::move(declaration));
    } else {
      throw TooLarge(concat("loops nest more than ", max_nesting, " deep"),
                     "write them one after another", {{declaration.span}});
    }
  }

  void add(tree::Declaration declaration) {
    (loops_.empty() ? declarations_ : std::get<tree::Loop>(loops_.back().form).body)
        .push_back(std::move(declaration));
  }

  void close_loop() {
    tree::Declaration loop = std::move(loops_.back());
    loops_.pop_back();
    add(std::move(loop));
  }

  /// Reports an unpaired brace, unless there was an earlier error. Recovery has then most likely
  /// skipped its partner.
  void report_unpaired(const char* message, Span span, const char* help) {
    if (errors_++ > 0) return;
    diagnostics_.report(Code::syntax, message, {{span}}, help);
  }

  void recover(std::size_t first) {
    const std::size_t offending = syntax_.mismatch().offending->getTokenIndex();
    std::vector<Token*> before;
    for (std::size_t at = first; at < offending; ++at) before.push_back(tokens_.get(at));
    const Token* after = tokens_.get(std::min(offending + 1, tokens_.size() - 1));
    const SyntaxError error = explain(syntax_, before, after, /*is_in_loop=*/!loops_.empty());
    diagnostics_.report(error.diagnostic);
    if (++errors_ == max_syntax_errors) gaps_.hide_all = true;
    skip_declaration(first, offending - (error.lacks_semicolon ? 1 : 0), error.lacks_semicolon);
  }

  /// Skips the declaration that starts at token `first`, and notes its words in the gaps. If
  /// `ends_there`, it ends at token `last`, and otherwise at the first `;` from there on.
  void skip_declaration(std::size_t first, std::size_t last, bool ends_there) {
    tokens_.seek(first);
    const bool is_comment =
        syntax_.text(tokens_.get(first)) == "#";  // a comment, in other languages
    while (!syntax_.is_at_end()) {
      const Token* token = tokens_.LT(1);
      if (is_comment && token->getLine() > tokens_.get(first)->getLine()) break;
      gaps_.words.insert(syntax_.text(token));
      tokens_.consume();
      const std::size_t type = token->getType();
      if (type == GtLexer::UNCLOSED_COMMENT) gaps_.hide_all = true;
      const bool is_end =
          ends_there || type == GtLexer::SEMICOLON || type == GtLexer::UNCLOSED_STRING;
      if (is_end && !is_comment && token->getTokenIndex() >= last) break;
    }
  }

  Syntax syntax_;
  antlr4::CommonTokenStream& tokens_;
  TreeBuilder builder_;
  tree::Gaps& gaps_;
  Diagnostics& diagnostics_;
  std::vector<tree::Declaration> declarations_;
  /// The loops that are open, with the innermost last.
  std::vector<tree::Declaration> loops_;
  std::size_t errors_ = 0;
};

}  // namespace

std::optional<std::vector<tree::Declaration>> parse(const Sources& sources, FileId file,
                                                    tree::Gaps& gaps, Diagnostics& diagnostics) {
  if (!check_is_text(sources, file, diagnostics)) return std::nullopt;
  return FileParser(sources, file, gaps, diagnostics).parse();
}

std::optional<tree::Formula> parse_formula(const Sources& sources, Span span,
                                           Diagnostics& diagnostics) {
  Syntax syntax(sources, span);
  GtParser::FormulaContext* node = syntax.parse_all(&GtParser::formula);
  if (node == nullptr) return std::nullopt;
  return TreeBuilder(sources, syntax, diagnostics).formula(node);
}

std::optional<tree::Constant> parse_setting(const Sources& sources, Span span,
                                            Diagnostics& diagnostics) {
  Syntax syntax(sources, span);
  GtParser::SettingContext* node = syntax.parse_all(&GtParser::setting);
  if (node == nullptr) return std::nullopt;
  return TreeBuilder(sources, syntax, diagnostics).constant(node);
}

}  // namespace gtc::gt_frontend
