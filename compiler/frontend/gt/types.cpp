#include "compiler/frontend/gt/types.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

using Kind = Term::Kind;

TermId TypeReader::add(Term term) {
  std::size_t size = term.operands.empty() ? 1 : 0;
  for (const TermId operand : term.operands) size += sizes_[operand];
  sizes_.add(size);
  return protocol_.terms.add(std::move(term));
}

TermId TypeReader::add(Kind kind, Span span, std::vector<TermId> operands) {
  if (kind == Kind::sequence || kind == Kind::fork) {
    std::erase_if(operands, [&](TermId id) { return protocol_.terms[id].kind == Kind::end; });
  }
  if (operands.empty()) return add({Kind::end, span});
  if (operands.size() == 1 && kind != Kind::option && kind != Kind::star) return operands.front();
  return add({kind, span, {operands.begin(), operands.end()}});
}

TermId TypeReader::reference(DefinitionId definition, Span span) {
  return add({.kind = Kind::reference, .span = span, .definition = definition});
}

TermId TypeReader::read(GtParser::TypeContext* node) {
  check_one_operator(node);
  check_postfix_plus(node);
  std::vector<TermId> operands;
  for (GtParser::SequenceContext* each : node->sequence()) operands.push_back(sequence(each));
  const bool is_fork =
      !node->operators.empty() && node->operators.front()->getType() == GtLexer::BAR;
  return add(is_fork ? Kind::fork : Kind::choice, syntax_.span(node), std::move(operands));
}

TermId TypeReader::sequence(GtParser::SequenceContext* node) {
  std::vector<TermId> operands;
  for (GtParser::RepeatedContext* each : node->repeated()) operands.push_back(repeated(each));
  return add(Kind::sequence, syntax_.span(node), std::move(operands));
}

TermId TypeReader::repeated(GtParser::RepeatedContext* node) {
  TermId term = atom(node->atom());
  Span span = syntax_.span(node);
  for (GtParser::PostfixContext* postfix : node->postfix()) {
    span.end = syntax_.span(postfix).end;
    term = postfix->least != nullptr
               ? bounded(term, span, postfix)
               : add(postfix->STAR() != nullptr ? Kind::star : Kind::option, span, {term});
  }
  return term;
}

TermId TypeReader::atom(GtParser::AtomContext* node) {
  if (node->type() != nullptr) return read(node->type());
  const Span span = syntax_.span(node);
  const auto entity = node->name() != nullptr ? scope_.entity(node->name()) : std::nullopt;
  if (!entity) return add({Kind::end, span});
  if (const auto* definition = std::get_if<DefinitionId>(&*entity))
    return reference(*definition, span);
  return add({.kind = Kind::message, .span = span, .message = std::get<MessageId>(*entity)});
}

/// Any bound past the limit is as good as another.
std::size_t TypeReader::bound(const antlr4::Token* digits) const {
  const std::string_view text = syntax_.text(digits);
  std::size_t number = max_expansion + 1;
  std::from_chars(text.begin(), text.end(), number);
  return std::min(number, max_expansion + 1);
}

TermId TypeReader::bounded(TermId body, Span span, GtParser::PostfixContext* bounds) {
  const std::size_t least = bound(bounds->least);
  const std::size_t most = bounds->most != nullptr ? bound(bounds->most) : least;
  if (most < least) {
    diagnostics_.report({.code = Code::invalid,
                         .message = "these bounds are reversed",
                         .marks = {{syntax_.span(bounds)}},
                         .help = concat("the lower one comes first: ",
                                        ticked(concat("{", syntax_.text(bounds->most), ",",
                                                      syntax_.text(bounds->least), "}")))});
    return body;
  }
  copies_ += most;
  if (most * sizes_[body] > max_expansion || copies_ > max_expansion) {
    throw TooLarge(concat("repetitions expand to more than ", counted(max_expansion, "name")),
                   "each copy costs states: lower the bound, or write `*` if the count need not be "
                   "checked",
                   {{syntax_.span(bounds), "the limit is passed here"}});
  }

  std::vector<TermId> operands(least, body);
  if (most > least) {
    TermId options = add(Kind::option, span, {body});
    for (std::size_t count = least + 1; count < most; ++count) {
      options = add(Kind::option, span, {add(Kind::sequence, span, {body, options})});
    }
    operands.push_back(options);
  } else if (bounds->COMMA() != nullptr && bounds->most == nullptr) {
    operands.push_back(add(Kind::star, span, {body}));
  }
  return add(Kind::sequence, span, std::move(operands));
}

void TypeReader::check_one_operator(GtParser::TypeContext* node) {
  const std::vector<antlr4::Token*>& operators = node->operators;
  const auto change =
      std::ranges::adjacent_find(operators, std::not_equal_to{}, &antlr4::Token::getType);
  if (change == operators.end()) return;

  const std::vector<GtParser::SequenceContext*> operands = node->sequence();
  const auto at = static_cast<std::size_t>(change - operators.begin());
  const auto operand = [&](std::size_t i) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(syntax_.text(operands[at + i]), words);
    return shortened(llvm::join(words, " "), 24);
  };
  const std::string first = concat(" ", syntax_.text(change[0]), " ");
  const std::string second = concat(" ", syntax_.text(change[1]), " ");
  diagnostics_.report(
      {.code = Code::syntax,
       .message = "`+` and `|` do not mix without parentheses",
       .marks = {{syntax_.span(change[1])}, {syntax_.span(change[0])}},
       .help = concat("write `(", operand(0), first, operand(1), ")", second, operand(2), "` or `",
                      operand(0), first, "(", operand(1), second, operand(2), ")`")});
}

/// `a+ b` is spaced like a regular expression, in which it would mean something else.
void TypeReader::check_postfix_plus(GtParser::TypeContext* node) {
  const std::vector<GtParser::SequenceContext*> operands = node->sequence();
  for (std::size_t i = 0; i < node->operators.size(); ++i) {
    const Span plus = syntax_.span(node->operators[i]);
    if (node->operators[i]->getType() != GtLexer::PLUS ||
        syntax_.span(operands[i]).end != plus.begin ||
        syntax_.span(operands[i + 1]).begin == plus.end) {
      continue;
    }
    diagnostics_.report({.code = Code::postfix_plus,
                         .message = "this `+` is a choice, not a repetition",
                         .marks = {{plus}},
                         .help = "for one or more of `A`, write `A{1,}`; for a choice, put a space "
                                 "before the `+`"});
  }
}

}  // namespace gtc::gt_frontend
