#include "compiler/frontend/scribble/parse.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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

constexpr const char* expression_help = "a refinement looks like `x > 0 && y = x + 1`";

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

constexpr std::array<std::size_t, 6> nonreserved_keywords{Lexer::DATA, Lexer::IMPORT, Lexer::MODULE,
                                                          Lexer::NOT,  Lexer::SIG,    Lexer::TYPE};

std::size_t depth_after(std::size_t before, std::size_t type) {
  if (type == Lexer::OPEN_BRACE || type == Lexer::OPEN) return before + 1;
  return (type == Lexer::CLOSE_BRACE || type == Lexer::CLOSE) && before > 0 ? before - 1 : before;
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
    : Syntax(sources, {file, 0, static_cast<std::uint32_t>(sources[file].text().size())}) {}

Syntax::Syntax(const Sources& sources, Span piece) : BasicSyntax(sources, piece, depth_after) {}

Tree::FileContext* Syntax::parse_file() {
  const Token* last = tokens().get(tokens().size() - 1);
  if (lexer().mode != Lexer::DEFAULT_MODE) {
    throw Failure(Code::syntax, "a comment is not closed", {{span(last)}},
                  "end each `(*` with a `*)` of its own");
  }
  if (Tree::FileContext* file = parse(&Tree::file)) return file;
  throw Failure(unsupported_form().value_or(unexpected()));
}

Tree::ExpressionContext* Syntax::parse_annotation() {
  // What looks like a comment here would otherwise drop a part of the condition.
  if (!comments().empty() || lexer().mode != Lexer::DEFAULT_MODE) {
    const Span place = comments().empty() ? span(tokens().get(0)) : comments().front();
    throw Failure(Code::syntax, "an annotation cannot hold a comment", {{place}},
                  "move it after the closing quote");
  }
  if (Tree::AnnotatedContext* whole = parse(&Tree::annotated)) return whole->expression();
  Diagnostic error = unexpected();
  if (mismatch().offending->getType() == Token::EOF)
    error.message =
        concat("expected ", listed(expected_words(), "or"), ", found the closing quote");
  throw Failure(std::move(error));
}

bool Syntax::has_pragma(std::string_view name) {
  const std::uint32_t first_token = span(tokens().get(0)).begin;
  return llvm::any_of(comments(), [&](Span comment) {
    llvm::StringRef list = text(comment);
    if (comment.begin > first_token || !list.consume_front("(*#")) return false;
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(list, words, " \t\n,:#");
    return llvm::is_contained(words, llvm::StringRef(name));
  });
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
  const std::size_t type = found->getType();
  if (type == Lexer::AT_SIGN && is_in_payload &&
      tokens().get(found->getTokenIndex() + 1)->getType() == Lexer::NAME)
    return refusal("delegation", span(found), "give the payload a plain type");
  const bool follows_roles = mismatch().expected == std::set<std::size_t>{Lexer::OPEN_BRACE} &&
                             tokens().get(found->getTokenIndex() - 1)->getType() == Lexer::CLOSE;
  if ((follows_roles && (type == Lexer::AT_SIGN || type == Lexer::OPEN)) ||
      (type == Lexer::AT_SIGN && first == found->getTokenIndex() && follows_call(first))) {
    return refusal("the state variables of a protocol", span(found),
                   "use a loop, as in `rec X [n<A>: int = 0] { ... continue X [n + 1]; }`");
  }
  if (type == Lexer::AT_SIGN || type == Lexer::OPEN_BRACKET) {
    return refusal("a refinement in this place", span(found),
                   "write `m(x: int{x > 0}) from A to B;` or `m(x: int) from A to B; @\"x > 0\"`");
  }
  return std::nullopt;
}

/// Whether the statement that ends just before the token at `index` is a `do`.
bool Syntax::follows_call(std::size_t index) {
  if (index == 0) return false;
  for (--index; index > 0 && !ends_statement(tokens().get(index - 1)->getType()); --index) {
    if (tokens().get(index - 1)->getType() == Lexer::DO) return true;
  }
  return false;
}

std::vector<std::string> Syntax::expected_words() const {
  const std::set<std::size_t>& types = mismatch().expected;
  if (types.contains(Lexer::BANG)) return {"a value"};
  const bool takes_name = types.contains(Lexer::NAME);
  const bool takes_operator = types.contains(Lexer::PLUS);
  std::vector<std::string> words;
  if (takes_name) words.emplace_back("a name");
  if (takes_operator) words.emplace_back("an operator");
  if (types.contains(Lexer::STRING)) words.emplace_back("a string");
  for (const std::size_t type : types) {
    const bool is_covered = (takes_name && llvm::is_contained(nonreserved_keywords, type)) ||
                            (takes_operator && (type >= Lexer::BANG || type == Lexer::OPEN));
    if (!spelling(type).empty() && !is_covered && type != Lexer::DOT)
      words.push_back(ticked(spelling(type)));
  }
  return words;
}

Diagnostic Syntax::unexpected() {
  const Token* found = mismatch().offending;
  if (found->getType() == Lexer::UNCLOSED_COMMENT)
    return {.code = Code::syntax,
            .message = "this comment is not closed",
            .marks = {{span(found)}},
            .help = "end it with `*/`"};
  const bool is_in_expression =
      mismatch().expected.contains(Lexer::BANG) || mismatch().expected.contains(Lexer::PLUS);
  return {.code = Code::syntax,
          .message = mismatch_text(expected_words()),
          .marks = {{span(found)}},
          .help = is_in_expression
                      ? expression_help
                      : "a protocol looks like `global protocol P(role A, role B) { choice at A { "
                        "m(T) from A to B; } or { n() from A to B; } }`"};
}

}  // namespace gtc::scribble
