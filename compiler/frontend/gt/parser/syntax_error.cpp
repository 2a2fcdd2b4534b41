#include "compiler/frontend/gt/parser/syntax_error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Format.h>

#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "compiler/support/duration.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using antlr4::Token;

const std::vector<std::string> declaration_keywords{
    "protocol", "import", "const",  "roles",     "message", "timeout", "deadline", "constraint",
    "key",      "var",    "assume", "invariant", "assert",  "for",     "allow"};

/// The tokens that an error may list as expected, in the order in which it lists them.
constexpr std::array keywords{
    GtLexer::AFTER,  GtLexer::AND,    GtLexer::OR,        GtLexer::FROM,
    GtLexer::TO,     GtLexer::AS,     GtLexer::EXCEPT,    GtLexer::WHERE,
    GtLexer::DO,     GtLexer::SINCE,  GtLexer::INITIALLY, GtLexer::UNLOCKED,
    GtLexer::WITHIN, GtLexer::BEFORE, GtLexer::LEADS,     GtLexer::IN};
constexpr std::array punctuation{GtLexer::ANY,         GtLexer::COLON,       GtLexer::EQUALS,
                                 GtLexer::OPEN,        GtLexer::OPEN_BRACE,  GtLexer::COMMA,
                                 GtLexer::CLOSE,       GtLexer::DOTS,        GtLexer::CLOSE_BRACKET,
                                 GtLexer::CLOSE_BRACE, GtLexer::PLUS_EQUALS, GtLexer::MINUS_EQUALS,
                                 GtLexer::GREATER,     GtLexer::SEMICOLON};

std::string code_point(std::string_view character) {
  llvm::SmallVector<llvm::UTF8, 4> bytes(character.begin(), character.end());
  const llvm::UTF8* next = bytes.begin();
  llvm::UTF32 number = 0;
  llvm::convertUTF8Sequence(&next, bytes.end(), &number, llvm::strictConversion);
  return concat("U+", llvm::format_hex_no_prefix(number, 4, /*Upper=*/true));
}

class Explainer {
 public:
  Explainer(const Syntax& syntax, const std::vector<Token*>& before)
      : syntax_(syntax), before_(before), found_(syntax.mismatch().offending) {}

  SyntaxError explain(const Token* after, bool is_in_loop) const {
    if (std::optional<Diagnostic> error = bad_token()) return {std::move(*error)};
    if (before_.empty()) return {not_a_declaration(found_)};
    if (before_.size() == 1 && before_.front()->getType() == GtLexer::NAME &&
        (is_word(found_) || is_on_later_line()) && after->getType() != GtLexer::COLON) {
      return {not_a_declaration(before_.front())};
    }
    const bool is_past_end = is(Token::EOF) || (is_in_loop && is(GtLexer::CLOSE_BRACE));
    if (expects(GtLexer::SEMICOLON) && (is_past_end || starts_declaration(after))) {
      const Span last = syntax_.span(before_.back());
      return {error("expected `;` at the end of the declaration", {last.file, last.end, last.end},
                    "", "put it here"),
              true};
    }
    return {let_without_parenthesis().value_or(unexpected())};
  }

 private:
  static Diagnostic error(std::string message, Span span, std::string help,
                          std::string label = "") {
    return {.code = Code::syntax,
            .message = std::move(message),
            .marks = {{span, std::move(label)}},
            .help = std::move(help)};
  }

  bool is(std::size_t type) const { return found_->getType() == type; }
  bool expects(std::size_t type) const { return syntax_.mismatch().expected.contains(type); }
  bool is_after(std::size_t type) const { return before_.back()->getType() == type; }
  bool has_passed(std::size_t type) const {
    return llvm::any_of(before_, [&](const Token* token) { return token->getType() == type; });
  }
  /// Whether the declaration has had an `opening` token, and no `closing` one since.
  bool is_in_head_of(std::size_t opening, std::size_t closing) const {
    for (const Token* token : llvm::reverse(before_)) {
      if (token->getType() == opening || token->getType() == closing)
        return token->getType() == opening;
    }
    return false;
  }
  bool is_on_later_line() const { return found_->getLine() > before_.back()->getLine(); }

  bool is_word(const Token* token) const {
    const std::string_view text = syntax_.text(token);
    return !text.empty() && (llvm::isAlpha(text.front()) || text.front() == '_');
  }

  bool starts_declaration(const Token* after) const {
    return is_word(found_) && (after->getType() == GtLexer::EQUALS ||
                               llvm::is_contained(declaration_keywords, syntax_.text(found_)));
  }

  std::optional<Diagnostic> bad_token() const {
    const Span span = syntax_.span(found_);
    if (is(GtLexer::UNCLOSED_STRING)) {
      return error("this string is not closed", span, "end it with `\"` on the same line");
    }
    if (is(GtLexer::UNCLOSED_COMMENT)) {
      return error("this comment is not closed", {span.file, span.begin, span.begin + 2},
                   "end it with `*/`");
    }
    if (is(GtLexer::AMPERSAND) && before_.size() > 1 &&
        before_.back()->getType() == GtLexer::AMPERSAND)
      return error("unexpected `&`", syntax_.span(before_.back()), logic_help);
    if (!is(GtLexer::STRAY) && (!is(GtLexer::AMPERSAND) || before_.empty())) return std::nullopt;
    const std::string_view character = syntax_.text(span);
    if (character.size() == 1 && llvm::isPrint(character.front())) {
      return error(concat("unexpected ", ticked(character)), span, stray_help(character.front()));
    }
    return error(
        concat("unexpected character ", code_point(character), " ", ticked(character)), span,
        "names, spaces and quotes are ASCII; any other text goes inside \"double quotes\"");
  }

  const char* stray_help(char character) const {
    if (character == '#') return "a comment starts with `//`";
    if (is_in_formula() && (character == '&' || character == '!')) return logic_help;
    return is_in_formula() && character == '\'' ? "a string goes inside \"double quotes\""
                                                : quoting_help;
  }

  /// Whether a condition or a value could start or continue here.
  bool is_in_formula() const {
    return expects(GtLexer::RELATION) ||
           (expects(GtLexer::DECIMAL) && expects(GtLexer::FIELD) && expects(GtLexer::STRING) &&
            before_.back()->getType() != GtLexer::EQUALS);
  }

  /// Help for a mistake in or around a condition, or null.
  const char* data_help() const {
    if (is_in_formula() && is(GtLexer::BAR)) return logic_help;
    if (is_in_formula() && expects(GtLexer::BAR) &&
        (is(GtLexer::FROM) || is(GtLexer::TO) || is(GtLexer::OPEN))) {
      return "a condition takes the `+` that follows it, so before a choice an inline message "
             "needs parentheses of its own";
    }
    if ((is(GtLexer::WHERE) || is(GtLexer::DO)) && expects(GtLexer::BAR)) {
      return "put `where` and `do` into the message's declaration, or write it inline: `(m(n: int) "
             "from ROLE where n > 0)`; a condition on variables alone can be a guard: `[x > 0] : "
             "m`";
    }
    if (is_in_head_of(GtLexer::LET, GtLexer::IN) ||
        (is_after(GtLexer::IN) && !expects(GtLexer::FIELD) && has_passed(GtLexer::LET))) {
      return is(GtLexer::LESS) && !is_in_formula()
                 ? "a `let` holds one value; a collection is declared with `var`"
                 : let_help;
    }
    return nullptr;
  }

  /// Help for a mistake in a collection's type, or in a condition on it, or null.
  const char* collection_help() const {
    if (expects(GtLexer::GREATER) && !expects(GtLexer::RELATION)) {
      return "the types are `set<T>`, `list<T>` and `map<K, V>`, each of a scalar or a tuple such "
             "as "
             "`(string, int)`; instead of nesting them, use a set of pairs";
    }
    if (is_after(GtLexer::OPEN_BRACE) &&
        syntax_.mismatch().expected == std::set<std::size_t>{GtLexer::CLOSE_BRACE})
      return "the only collection that can be written is `{}`; a collection starts empty, and `+=` "
             "adds to it";
    if ((is(GtLexer::IN) && expects(GtLexer::RELATION)) ||
        (is_after(GtLexer::IN) && expects(GtLexer::FIELD) && !expects(GtLexer::INTEGER)))
      return "after `in` comes the name of a collection; for a few values, write `x == 1 or x == "
             "2`";
    if (expects(GtLexer::IN) && !expects(GtLexer::RELATION) &&
        is_in_head_of(GtLexer::COUNT, GtLexer::IN))
      return "`size(c)` counts all the elements, and `count x in c { CONDITION }` some of them";
    if (is(GtLexer::DOT) && expects(GtLexer::RELATION))
      return "a collection has no methods: write `x in c` or `size(c)`, and take a tuple apart "
             "with `any (a, b) in c { ... }`";
    return nullptr;
  }

  /// Help for a mistake in an effect or in the head of an `each`, or null.
  const char* effect_or_each_help() const {
    if (expects(GtLexer::PLUS_EQUALS) || is_after(GtLexer::DO))
      return "an effect is `x = v`, `c += x`, `c -= x`, `m[k] = v`, `pop_first(l)`, `pop_last(l)` "
             "or `for x in c { ... }`";
    if (is_in_head_of(GtLexer::FOR, GtLexer::CLOSE_BRACE) && has_passed(GtLexer::DO))
      return "the form is `for x in c where CONDITION { EFFECT, EFFECT }`, and `where` is optional";
    if (is_in_head_of(GtLexer::EACH, GtLexer::OPEN_BRACE) && expects(GtLexer::OPEN_BRACE) &&
        !expects(GtLexer::BAR))
      return "the form is `each KEY { TYPE }` or `each KEY, KEY { TYPE }`";
    return nullptr;
  }

  /// In `let x: int = 0 in a`, the parser has taken `0 in a` for the value, and fails only later.
  std::optional<Diagnostic> let_without_parenthesis() const {
    const std::size_t count = before_.size();
    if (count < 2 || before_[count - 2]->getType() != GtLexer::IN || !expects(GtLexer::IN) ||
        !has_passed(GtLexer::LET))
      return std::nullopt;
    return error(concat("expected `(`, found ", ticked(syntax_.text(before_.back()))),
                 syntax_.span(before_.back()), let_help);
  }

  Diagnostic not_a_declaration(const Token* first) const {
    const std::string_view text = syntax_.text(first);
    return error(concat("expected a declaration, found ", ticked(text)), syntax_.span(first),
                 suggest(text, declaration_keywords,
                         "a declaration is `NAME = TYPE;`, or starts with " +
                             listed(declaration_keywords, "or")));
  }

  std::vector<std::string> expected_keywords() const {
    std::vector<std::string> words;
    for (const std::size_t type : keywords) {
      // After a value, `in` is one more operator, unless a `let` is waiting for it.
      if (type == GtLexer::IN && expects(GtLexer::RELATION) &&
          !is_in_head_of(GtLexer::LET, GtLexer::IN))
        continue;
      if (expects(type) && !expects(GtLexer::NAME)) words.push_back(syntax_.spelling(type));
    }
    return words;
  }

  std::vector<std::string> expectation() const {
    std::vector<std::string> items;
    const bool is_after_type = expects(GtLexer::BAR);
    if (is_after_type || expects(GtLexer::SLASH)) items.emplace_back("an operator");
    if (expects(GtLexer::NAME)) items.emplace_back("a name");
    if (expects(GtLexer::STRING)) items.emplace_back("a string");
    if (expects(GtLexer::INTEGER)) items.emplace_back("a number");
    for (const std::string& keyword : expected_keywords()) items.push_back(ticked(keyword));
    if (expects(GtLexer::END)) items.emplace_back("`end`");
    for (const std::size_t type : punctuation) {
      const bool is_operator =
          type == GtLexer::COLON || type == GtLexer::OPEN_BRACE || type == GtLexer::OPEN;
      // A keyword may also name a definition, but that is unlikely to be what the author meant.
      const bool is_far_fetched = (type == GtLexer::EQUALS || type == GtLexer::OPEN) &&
                                  expects(GtLexer::EQUALS) && expects(GtLexer::NAME);
      const bool is_empty_collection = type == GtLexer::OPEN_BRACE && expects(GtLexer::DECIMAL);
      const bool is_name = type == GtLexer::ANY && expects(GtLexer::END);
      const bool is_relation =
          (type == GtLexer::EQUALS || type == GtLexer::GREATER) && expects(GtLexer::RELATION);
      if (expects(type) && !(is_after_type && is_operator) && !is_far_fetched && !is_name &&
          !is_empty_collection && !is_relation)
        items.push_back(ticked(syntax_.spelling(type)));
    }
    return items;
  }

  /// Help for a mistake in a number, a range or an inline message, or null.
  const char* composition_help() const {
    const bool wants_sender = expects(GtLexer::FROM) && !expects(GtLexer::NAME);
    if (wants_sender && !expects(GtLexer::SEMICOLON) && !expects(GtLexer::BAR)) {
      return "an inline message needs `from` or `to`; without either, declare it: `message ok = "
             "\"250\";`";
    }
    if (is(GtLexer::DECIMAL) && expects(GtLexer::INTEGER))
      return "a number here is whole, or a duration such as `1.5s`";
    if (is(GtLexer::NAME) && before_.back()->getType() == GtLexer::INTEGER &&
        parse_duration(concat("1", syntax_.text(found_)))) {
      return "a duration has no space before its unit, as in `30s`";
    }
    if (expects(GtLexer::DOTS)) return "a range looks like `i in 1..N`";
    return nullptr;
  }

  std::string help() const {
    if (const char* help = data_help()) return help;
    if (const char* help = collection_help()) return help;
    if (const char* help = effect_or_each_help()) return help;
    if (before_.front()->getType() == GtLexer::ASSERT && !expects(GtLexer::BAR)) return form();
    return is_in_formula() && !is(GtLexer::NAME) ? form() : core_help();
  }

  std::string core_help() const {
    if (before_.back()->getType() == GtLexer::PLUS && expects(GtLexer::END)) {
      return "`+` is a choice between two types; for one or more of `A`, write `A{1,}`";
    }
    if (is(GtLexer::END) && expects(GtLexer::NAME)) {
      return "`end` is reserved; a message with that label is `message finish = \"end\";`";
    }
    if (const auto meant = closest(syntax_.text(found_), expected_keywords());
        meant && is(GtLexer::NAME)) {
      return concat("did you mean ", ticked(*meant), "?");
    }
    if (expects(GtLexer::BAR) &&
        (is_word(found_) || is(GtLexer::OPEN) || is(GtLexer::COMMA) || is(GtLexer::MINUS))) {
      return "join types with `:` for a sequence, `+` for a choice or `|` for a fork";
    }
    if (const char* help = composition_help()) return help;
    const bool wants_message = expects(GtLexer::END) || !expects(GtLexer::STRING);
    if ((is(GtLexer::STRING) || is(GtLexer::INTEGER)) && expects(GtLexer::NAME) && wants_message) {
      return "a message needs a name, and its label can then be any string: `message ok = "
             "\"250\";`";
    }
    if (is(GtLexer::COMMA) && before_.back()->getType() == GtLexer::OPEN_BRACE &&
        expects(GtLexer::INTEGER)) {
      return "a repetition needs its lower bound, as in `A{0,3}`";
    }
    if (is(GtLexer::COMMA) && before_.size() == 2 &&
        before_.front()->getType() == GtLexer::MESSAGE) {
      return "each message has a declaration of its own: `message a; message b;`";
    }
    const bool splits_word = is(GtLexer::MINUS) || is(GtLexer::DOT) || is(GtLexer::SLASH);
    const bool starts_with_digit = is(GtLexer::INTEGER) || is(GtLexer::DURATION);
    if (splits_word || (starts_with_digit && expects(GtLexer::STRING))) return quoting_help;
    return form();
  }

  std::string form() const {
    switch (before_.front()->getType()) {
      case GtLexer::PROTOCOL:
        return "the form is `protocol NAME;`";
      case GtLexer::ROLES:
        return "the form is `roles ROLE, FAMILY[SIZE];`";
      case GtLexer::IMPORT:
        return "the form is `import \"FILE.gt\";`";
      case GtLexer::CONST:
        return "the form is `const NAME = 3;` or `const NAME = 30s;`";
      case GtLexer::FOR:
        return "the form is `for i in 1..N { DECLARATION; DECLARATION; }`";
      case GtLexer::TIMEOUT:
        return "the form is `timeout NAME = 30s after MESSAGE or MESSAGE;`";
      case GtLexer::DEADLINE:
        return "the form is `deadline MESSAGE or MESSAGE within 5s after MESSAGE;`";
      case GtLexer::VAR:
        return "the form is `var NAME: TYPE = VALUE;`, or `var NAME: TYPE;` for an input";
      case GtLexer::KEY:
        return "the form is `key NAME;` or `key NAME: TYPE;`, with `int`, `string` or `role`";
      case GtLexer::ASSUME:
      case GtLexer::INVARIANT:
        return "a condition looks like `0 <= x and (x < 10 or not done)`";
      case GtLexer::ASSERT:
        if (has_passed(GtLexer::ALLOWS) || has_passed(GtLexer::COMPLETES) ||
            has_passed(GtLexer::REFUSES))
          return "list the events with commas, as in `ask(id = 1, tags = [\"a\"]), answer(id = 1)`";
        return "after `assert` comes `possible A`, `never TYPE`, `A before B`, `A leads to B`, "
               "`always possible A`, `terminates`, or `allows`, `completes` or `refuses` with "
               "events";
      case GtLexer::ALLOW:
        return "the form is `allow CODE, CODE;`";
      case GtLexer::MESSAGE:
        return "the parts go in this order: `message NAME = LABEL(FIELD: TYPE) from ROLE to ROLE "
               "as PERFORMATIVE except MESSAGE where CONDITION do VARIABLE = VALUE, VARIABLE = "
               "VALUE;`";
      case GtLexer::CONSTRAINT:
        return "the parts go in this order: `constraint MESSAGE after CONDITION since MESSAGE "
               "initially unlocked;`";
      default:
        return "a definition looks like `Name = a : (b + c)* . (d{1,3} | e?);` or `Name(role r, "
               "type T) = a from r : T;`";
    }
  }

  Diagnostic unexpected() const {
    const Span last = syntax_.span(before_.back());
    Diagnostic result =
        error(syntax_.mismatch_text(expectation()),
              is(Token::EOF) ? Span{last.file, last.end, last.end} : syntax_.span(found_), help());
    if (expects(GtLexer::CLOSE) && (is(GtLexer::SEMICOLON) || is(Token::EOF))) {
      result.marks.push_back({syntax_.span(unclosed_parenthesis()), "this is not closed"});
    }
    return result;
  }

  const Token* unclosed_parenthesis() const {
    std::vector<const Token*> open;
    for (const Token* token : before_) {
      if (token->getType() == GtLexer::OPEN) open.push_back(token);
      if (token->getType() == GtLexer::CLOSE) open.pop_back();
    }
    return open.back();
  }

  static constexpr const char* let_help = "the form is `let NAME: TYPE = VALUE in (TYPE)`";
  static constexpr const char* logic_help = "conditions are joined by `and`, `or` and `not`";
  static constexpr const char* quoting_help =
      "a name has only letters, digits and `_`; any other label, role or field goes inside "
      "\"double quotes\"";

  const Syntax& syntax_;
  const std::vector<Token*>& before_;
  const Token* found_;
};

}  // namespace

SyntaxError explain(const Syntax& syntax, const std::vector<Token*>& before, const Token* after,
                    bool is_in_loop) {
  return Explainer(syntax, before).explain(after, is_in_loop);
}

}  // namespace gtc::gt_frontend
