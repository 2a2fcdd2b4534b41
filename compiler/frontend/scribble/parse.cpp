#include "compiler/frontend/scribble/parse.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>

#include "compiler/support/text.h"

namespace gtc::scribble {
namespace {

using antlr4::Token;
using Lexer = ScribbleLexer;

struct Form {
  std::string_view word;
  const char* name;
  const char* help;
};

constexpr const char* connected = "every role is there from the start, so leave it out";
constexpr const char* use_do =
    "declare all the roles in one protocol, and call its parts with `do`";

constexpr std::array unsupported_forms{
    Form{"explicit", "an `explicit` protocol", connected},
    Form{"connect", "`connect`", connected},
    Form{"disconnect", "`disconnect`", connected},
    Form{"wrap", "`wrap`", connected},
    Form{"local", "a `local` protocol", "write the global one; `--role` gives each role's view"},
    Form{"nested", "a `nested` protocol", use_do},
    Form{"calls", "`calls`", use_do},
    Form{"new", "a `new` role", use_do},
    Form{"par", "`par`", "a .gt spec has `|` for that"},
    Form{"interruptible", "`interruptible`", "a .gt spec has `catch` for that"},
};

constexpr std::array<std::size_t, 5> nonreserved_keywords{Lexer::DATA, Lexer::IMPORT, Lexer::MODULE,
                                                          Lexer::SIG, Lexer::TYPE};

std::size_t depth_after(std::size_t before, std::size_t type) {
  if (type == Lexer::OPEN_BRACE) return before + 1;
  return type == Lexer::CLOSE_BRACE && before > 0 ? before - 1 : before;
}

bool ends_statement(std::size_t type) {
  return type == Lexer::SEMICOLON || type == Lexer::OPEN_BRACE || type == Lexer::CLOSE_BRACE;
}

Diagnostic refusal(std::string_view name, Span span, const char* help) {
  return {.code = Code::unsupported,
          .message = concat("gtc does not read ", name),
          .marks = {{span}},
          .help = help};
}

}  // namespace

Syntax::Syntax(const Sources& sources, FileId file)
    : BasicSyntax(sources, {file, 0, static_cast<std::uint32_t>(sources[file].text().size())},
                  depth_after) {}

ScribbleParser::FileContext* Syntax::parse_file() {
  const Token* last = tokens().get(tokens().size() - 1);
  if (lexer().mode != Lexer::DEFAULT_MODE) {
    throw Failure(Code::syntax, "a comment is not closed", {{span(last)}},
                  "end each `(*` with a `*)` of its own");
  }
  if (ScribbleParser::FileContext* file = parse(&ScribbleParser::file)) return file;
  throw Failure(unsupported_form().value_or(unexpected()));
}

/// Recognizes a Scribble feature that gtc does not read, from the tokens of the statement up to the
/// offending one.
std::optional<Diagnostic> Syntax::unsupported_form() {
  const Token* found = mismatch().offending;
  std::size_t first = found->getTokenIndex();
  while (first > 0 && !ends_statement(tokens().get(first - 1)->getType())) --first;
  bool is_in_payload = false;
  for (std::size_t at = first; at <= found->getTokenIndex(); ++at) {
    const Token* token = tokens().get(at);
    const auto* form = std::ranges::find(unsupported_forms, text(token), &Form::word);
    const std::size_t next = tokens().get(std::min(at + 1, tokens().size() - 1))->getType();
    const bool is_label = next == Lexer::OPEN || next == Lexer::FROM;
    if (form != unsupported_forms.end() && !is_label)
      return refusal(form->name, span(token), form->help);
    if (token->getType() == Lexer::OPEN || token->getType() == Lexer::CLOSE)
      is_in_payload = token->getType() == Lexer::OPEN;
  }
  const std::size_t opening = tokens().get(first)->getType();
  const bool is_annotation = found->getType() == Lexer::AT_SIGN;
  if (is_annotation && is_in_payload &&
      tokens().get(found->getTokenIndex() + 1)->getType() == Lexer::NAME)
    return refusal("delegation", span(found), "give the payload a plain type");
  if (found->getType() == Lexer::OPEN_BRACKET &&
      (opening == Lexer::REC || opening == Lexer::CONTINUE))
    return refusal("recursion variables", span(found),
                   "leave them out; a .gt spec has `var` for that");
  if (is_annotation || found->getType() == Lexer::OPEN_BRACKET ||
      (found->getType() == Lexer::OPEN_BRACE && is_in_payload &&
       mismatch().expected.contains(Lexer::DOT)))
    return refusal("a refinement", span(found), "leave it out; a .gt spec has `where` for that");
  return std::nullopt;
}

Diagnostic Syntax::unexpected() {
  const Token* found = mismatch().offending;
  if (found->getType() == Lexer::UNCLOSED_COMMENT)
    return {.code = Code::syntax,
            .message = "this comment is not closed",
            .marks = {{span(found)}},
            .help = "end it with `*/`"};
  const bool takes_name = mismatch().expected.contains(Lexer::NAME);
  std::vector<std::string> expected;
  if (takes_name) expected.emplace_back("a name");
  if (mismatch().expected.contains(Lexer::STRING)) expected.emplace_back("a string");
  for (const std::size_t type : mismatch().expected) {
    const bool is_also_name = takes_name && llvm::is_contained(nonreserved_keywords, type);
    if (!spelling(type).empty() && !is_also_name && type != Lexer::DOT)
      expected.push_back(ticked(spelling(type)));
  }
  return {.code = Code::syntax,
          .message = mismatch_text(expected),
          .marks = {{span(found)}},
          .help =
              "a protocol looks like `global protocol P(role A, role B) { choice at A { m(T) from "
              "A to B; } or { n() from A to B; } }`"};
}

}  // namespace gtc::scribble
