#include "compiler/frontend/bspl/parse.h"

#include <BsplLexer.h>
#include <BsplParser.h>

#include <algorithm>

#include "compiler/frontend/syntax.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

using antlr4::Token;
using Lexer = BsplLexer;
using Tree = BsplParser;

/// Whether the token can be a name. Every keyword can, and the grammar lists them together, from
/// `any` to `subrole`.
bool is_name(std::size_t type) {
  return type == Lexer::NAME || (type >= Lexer::ANY && type <= Lexer::SUBROLE);
}

std::optional<Adornment> adornment_of(const antlr4::ParserRuleContext* node) {
  if (node == nullptr) return std::nullopt;
  switch (node->start->getType()) {
    case Lexer::IN:
      return Adornment::in;
    case Lexer::OUT:
      return Adornment::out;
    case Lexer::NIL:
      return Adornment::nil;
    default:
      return Adornment::any;
  }
}

class Syntax : public BasicSyntax<Lexer, Tree> {
 public:
  /// The grammar has no recursion, so the depth of brackets needs no limit.
  Syntax(const Sources& sources, FileId file)
      : BasicSyntax(sources, {file, 0, static_cast<std::uint32_t>(sources[file].text().size())},
                    [](std::size_t, std::size_t) -> std::size_t { return 0; }) {}

  std::vector<Declaration> parse_file() {
    std::vector<Declaration> declarations;
    for (std::size_t errors = 0; !is_at_end() && errors < max_syntax_errors;) {
      const std::size_t start = tokens().index();
      if (Tree::ProtocolContext* node = parse(&Tree::protocol)) {
        declarations.push_back(declaration(node));
        continue;
      }
      ++errors;
      declarations.push_back(broken(start));
      tokens().seek(next_protocol(start));
    }
    return declarations;
  }

 private:
  std::size_t type_at(std::size_t at) { return tokens().get(at)->getType(); }

  Name name(const antlr4::ParserRuleContext* node) const {
    return {std::string(text(node)), span(node)};
  }

  /// A protocol's name, which is all the words from the token `first` on.
  Name title(std::size_t first) {
    Name joined{"", span(tokens().get(first))};
    for (std::size_t at = first; is_name(type_at(at)); ++at) {
      joined.text += concat(at == first ? "" : " ", text(tokens().get(at)));
      joined.span.end = span(tokens().get(at)).end;
    }
    return joined;
  }

  Item item(Tree::ItemContext* node) const {
    Item made{name(node->name()), span(node), adornment_of(node->adornment())};
    for (Tree::QualifierContext* qualifier : node->qualifier()) {
      const std::size_t type = qualifier->start->getType();
      made.is_key |= type == Lexer::KEY;
      made.is_role |= type == Lexer::ROLE || type == Lexer::SUBROLE;
      made.is_set |= type == Lexer::SET;
      for (Tree::NameContext* each : qualifier->name()) {
        if (type == Lexer::MAP) made.map.push_back(name(each));
        if (type == Lexer::SUBROLE) made.superrole = name(each);
      }
    }
    return made;
  }

  Reference reference(Tree::ReferenceContext* node) {
    if (Tree::CallContext* call = node->call()) {
      Reference made{title(call->start->getTokenIndex()), span(call), {}};
      for (Tree::ItemContext* each : call->arguments) made.items.push_back(item(each));
      return made;
    }
    Tree::MessageContext* message = node->message();
    Reference made{name(message->label), span(message), {}, name(message->sender)};
    for (Tree::ReceiverContext* each : message->receivers)
      made.receivers.push_back({name(each->name()), span(each), adornment_of(each->flow())});
    for (Tree::UseContext* each : message->uses)
      made.items.push_back(
          {name(each->name()), span(each), adornment_of(each->flow()), each->KEY() != nullptr});
    if (message->QUERY() != nullptr) {
      const Span whole = span(message->QUERY()->getSymbol());
      made.query = {whole.file, whole.begin + 2, whole.end - 1};
    }
    return made;
  }

  Declaration declaration(Tree::ProtocolContext* node) {
    Declaration made{title(node->title()->start->getTokenIndex())};
    for (Tree::NameContext* role : node->roles)
      made.publics.push_back(
          {.name = name(role), .span = span(role), .is_role = true, .is_static_role = true});
    for (Tree::ItemContext* each : node->publics) made.publics.push_back(item(each));
    for (Tree::ItemContext* each : node->privates) made.privates.push_back(item(each));
    for (Tree::ReferenceContext* each : node->references)
      made.references.push_back(reference(each));
    return made;
  }

  Declaration broken(std::size_t start) {
    const std::size_t first = type_at(start) == Lexer::PROTOCOL ? start + 1 : start;
    Declaration made{title(first), false, unexpected()};
    made.is_stray = made.name.text.empty();
    if (made.is_stray) made.name.text = concat("(line ", tokens().get(start)->getLine(), ")");
    return made;
  }

  /// The token at which to resume after an error. That is after the next closing brace or, if an
  /// opening brace comes first, at the name before it.
  std::size_t next_protocol(std::size_t start) {
    const std::size_t fault = mismatch().offending->getTokenIndex();
    std::size_t at = fault;
    while (type_at(at) != Token::EOF && type_at(at) != Lexer::OPEN_BRACE) {
      if (type_at(at++) == Lexer::CLOSE_BRACE) return at;
    }
    if (type_at(at) == Token::EOF) return at;
    const std::size_t line = tokens().get(std::max<std::size_t>(at, 1) - 1)->getLine();
    std::size_t first = at;
    while (first > start + 1 && tokens().get(first - 1)->getLine() == line &&
           is_name(type_at(first - 1)))
      --first;
    if (first < at) return first;
    while (type_at(at) != Token::EOF && type_at(at) != Lexer::CLOSE_BRACE) ++at;
    return type_at(at) == Token::EOF ? at : at + 1;
  }

  std::vector<std::string> expected() const {
    const std::set<std::size_t>& types = mismatch().expected;
    std::vector<std::string> words;
    const bool takes_name = types.contains(Lexer::NAME);
    if (takes_name) words.emplace_back("a name");
    if (types.contains(Lexer::ARROW)) words.emplace_back("`->`");
    for (const std::size_t type : types) {
      if (!spelling(type).empty() && type != Lexer::BAR && !(takes_name && is_name(type)))
        words.push_back(ticked(spelling(type)));
    }
    return words;
  }

  Diagnostic unexpected() {
    const Token* found = mismatch().offending;
    const auto error = [&](std::string message, std::string help) {
      return Diagnostic{.code = Code::syntax,
                        .message = std::move(message),
                        .marks = {{span(found)}},
                        .help = std::move(help)};
    };
    if (found->getType() == Lexer::UNCLOSED_COMMENT)
      return error("this comment is not closed", "end it with `*/`");
    if (found->getType() == Lexer::UNCLOSED_QUERY)
      return error("this query is not closed", "end it with `;`, and each string on its own line");
    const bool is_in_header =
        mismatch().expected.contains(Lexer::PUBLIC) && !mismatch().expected.contains(Lexer::NAME);
    const char* help =
        "a protocol looks like `P { roles A, B parameters out id key  A -> B: m[out "
        "id] }`";
    if (is_in_header) help = "start with `roles` and `parameters`, or for Splee with `public`";
    if (found->getType() == Lexer::OPEN_BRACE) help = "end the protocol before this one with `}`";
    if (is_name(found->getType()) && !mismatch().expected.contains(Lexer::NAME) &&
        mismatch().expected.contains(Lexer::NIL))
      help = "each parameter of a message is `in`, `out` or `nil`";
    return error(mismatch_text(expected()), help);
  }
};

}  // namespace

std::vector<Declaration> parse(const Sources& sources, FileId file) {
  return Syntax(sources, file).parse_file();
}

}  // namespace gtc::bspl
