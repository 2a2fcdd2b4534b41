// The part of TreeBuilder that builds declarations, names, numbers, messages and constraints. Types
// are in tree_types.cpp, conditions and effects in tree_formulas.cpp, and the declarations of
// fields, variables and keys in tree_values.cpp.
#include "compiler/frontend/gt/parser/tree_builder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <charconv>
#include <map>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

constexpr const char* out_of_range = "this number is out of range";
constexpr const char* range_help = "ints and floats have 64 bits";

tree::Condition joined(Condition::Kind kind, Span span, std::vector<tree::Condition> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  return {.kind = kind, .span = span, .operands = std::move(operands)};
}

bool gives_trace(const GtParser::AssertionContext* node) {
  const std::size_t kind = node->kind->getType();
  return kind == GtLexer::ALLOWS || kind == GtLexer::COMPLETES || kind == GtLexer::REFUSES;
}

}  // namespace

void TreeBuilder::report(Code code, std::string message, Span span, std::string help) {
  diagnostics_.report(code, std::move(message), {{span}}, std::move(help));
}

/// The `///` comment above a declaration. It scans back only over the comment, since a line with
/// many declarations would otherwise take quadratic time.
std::string TreeBuilder::description(Span declaration) const {
  llvm::StringRef before = syntax_.text({declaration.file, 0, declaration.begin});
  std::vector<llvm::StringRef> lines;
  for (before = before.rtrim(" \t"); before.consume_back("\n");) {
    const std::size_t start = before.rfind('\n') + 1;
    llvm::StringRef line = before.substr(start).trim();
    // The last line of a block comment can start with `///` too.
    const bool is_comment = std::ranges::binary_search(
        syntax_.comments(), static_cast<std::uint32_t>(line.begin() - before.begin()), {},
        &Span::begin);
    if (!is_comment || !line.consume_front("///") || line.starts_with("/")) break;
    line.consume_front(" ");
    lines.push_back(line);
    before = before.take_front(start);
  }
  return llvm::join(llvm::reverse(lines), "\n");
}

template <class List>
std::vector<tree::Member> TreeBuilder::members(List* node) {
  std::vector<tree::Member> all;
  if (node == nullptr) return all;
  for (GtParser::MemberContext* each : node->member()) all.push_back(member(each));
  return all;
}

template <class Node, class Route>
tree::Pattern TreeBuilder::pattern(Node* node, Route* route) {
  tree::Pattern made;
  if (node->labels() != nullptr) {
    for (GtParser::LabelContext* label : node->labels()->label()) {
      if (label->word() != nullptr) {
        made.labels.push_back({word(label->word()), false});
      } else {
        made.labels.push_back({label->ANY() != nullptr ? tree::Word{syntax_.span(label), {""}}
                                                       : string(label->STRING()),
                               true});
      }
    }
  }
  if (node->fields() != nullptr) {
    for (GtParser::FieldContext* each : node->fields()->field()) made.fields.push_back(field(each));
  }
  if (route->role() != nullptr) made.from = role(route->role());
  if (route->receivers() != nullptr) {
    for (GtParser::RoleContext* each : route->receivers()->role()) made.to.push_back(role(each));
  }
  if (route->word() != nullptr) made.performative = word(route->word());
  add_action(node->where(), node->effects(), made);
  return made;
}

template tree::Pattern TreeBuilder::pattern(GtParser::InlinedContext* node,
                                            GtParser::RouteContext* route);

tree::Declaration TreeBuilder::declaration(GtParser::DeclarationContext* node) {
  const Span span = syntax_.span(node);
  tree::Declaration made{span, description(span), {}};
  if (auto* message = node->message()) {
    tree::Pattern asked = pattern(message, message);
    asked.except = members(message->members());
    made.form = tree::Message{member(message->member()), std::move(asked)};
  } else if (auto* defined = node->definition()) {
    made.form = definition(defined);
  } else if (auto* constraint = node->constraint()) {
    made.form = tree::Constraint{member(constraint->member()), condition(constraint->disjunction()),
                                 members(constraint->members()), constraint->UNLOCKED() != nullptr};
  } else if (auto* timeout = node->timeout()) {
    made.form = timer(timeout->terms(), timeout->either());
    std::get<tree::Timer>(made.form).name = member(timeout->member());
  } else if (auto* deadline = node->deadline()) {
    made.form = timer(deadline->terms(), deadline->starts);
    std::get<tree::Timer>(made.form).answers = members(deadline->answers);
  } else if (node->key() != nullptr) {
    made.form = key(node->key());
  } else if (node->variable() != nullptr) {
    made.form = variable(node->variable());
  } else if (auto* claim = node->claim()) {
    made.form = tree::Claim{claim->INVARIANT() != nullptr, formula(claim->formula())};
  } else if (auto* asserted = node->assertion(); asserted != nullptr && gives_trace(asserted)) {
    made.form = trace(asserted);
  } else if (asserted != nullptr) {
    made.form = assertion(asserted);
  } else if (auto* roles = node->roles()) {
    made.form = tree::Roles();
    for (GtParser::RoleContext* each : roles->role())
      std::get<tree::Roles>(made.form).roles.push_back(role(each));
  } else if (auto* allow = node->allow()) {
    made.form = tree::Allow();
    for (GtParser::CodeContext* code : allow->code())
      std::get<tree::Allow>(made.form).codes.push_back(name(code));
  } else if (auto* protocol = node->protocol()) {
    made.form = tree::Title{word(protocol->word())};
  } else if (auto* importing = node->importing()) {
    made.form = tree::Import{string(importing->STRING())};
  } else if (node->constant() != nullptr) {
    made.form = constant(node->constant()->setting());
  } else {
    made.form = tree::Loop{range(node->range()), {}};
  }
  return made;
}

tree::Constant TreeBuilder::constant(GtParser::SettingContext* node) {
  return {name(node->name()), expression(node->sum())};
}

tree::Definition TreeBuilder::definition(GtParser::DefinitionContext* node) {
  tree::Definition made{
      member(node->member()), {}, syntax_.span(node->member()), type(node->type())};
  for (GtParser::ParameterContext* each : node->parameter())
    made.parameters.push_back(parameter(each));
  if (node->CLOSE() != nullptr) made.signature.end = syntax_.span(node->CLOSE()->getSymbol()).end;
  return made;
}

tree::Assertion TreeBuilder::assertion(GtParser::AssertionContext* node) {
  using Kind = Assertion::Kind;
  const std::map<std::size_t, Kind> kinds{
      {GtLexer::POSSIBLE, Kind::possible},      {GtLexer::NEVER, Kind::never},
      {GtLexer::BEFORE, Kind::before},          {GtLexer::LEADS, Kind::leads_to},
      {GtLexer::ALWAYS, Kind::always_possible}, {GtLexer::TERMINATES, Kind::terminates}};
  tree::Assertion made{kinds.at(node->kind->getType()), members(node->either(0)),
                       members(node->either(1))};
  if (node->type() != nullptr) made.pattern = type(node->type());
  return made;
}

tree::Timer TreeBuilder::timer(GtParser::TermsContext* duration, GtParser::EitherContext* starts) {
  tree::Timer made{{}, {}, formula(duration), {}, members(starts)};
  made.duration.span = syntax_.span(duration);
  made.constant_duration = as_expression(made.duration);
  return made;
}

tree::Parameter TreeBuilder::parameter(GtParser::ParameterContext* node) {
  const auto& kinds = tree::Parameter::keywords;
  const tree::Name kind = name(node->kind);
  const auto* known = std::ranges::find(kinds, kind.text);
  if (known != kinds.end())
    return {static_cast<tree::Parameter::Kind>(known - kinds.begin()), name(node->own)};
  report(Code::syntax, concat("there is no kind of parameter named ", ticked(kind.text)), kind.span,
         "write `role` for a role or a family, `type` for a type or a message, `const` for a "
         "number, or `var` for a variable");
  return {tree::Parameter::Kind::type, name(node->own)};
}

tree::Name TreeBuilder::name(const antlr4::ParserRuleContext* node) const {
  const Span span = syntax_.span(node);
  return {span, syntax_.text(span)};
}

tree::Word TreeBuilder::word(GtParser::WordContext* node) {
  if (node->STRING() != nullptr) return string(node->STRING());
  return {syntax_.span(node), {std::string(syntax_.text(node))}};
}

tree::Word TreeBuilder::string(antlr4::tree::TerminalNode* node) {
  const Span span = syntax_.span(node->getSymbol());
  tree::Word made{span};
  for (Span rest{span.file, span.begin + 1, span.end - 1};;) {
    const std::string_view text = syntax_.text(rest);
    const std::size_t open = text.find("${");
    made.texts.push_back(unescaped(text.substr(0, open), span));
    if (open == std::string_view::npos) return made;
    const auto close = static_cast<std::uint32_t>(std::min(text.find('}', open), text.size()));
    const Span hole{span.file, rest.begin + static_cast<std::uint32_t>(open) + 2,
                    rest.begin + close};
    Syntax inside(sources_, hole);
    GtParser::SumContext* sum = inside.parse_all(&GtParser::sum);
    if (sum == nullptr || hole.end == rest.end) {
      report(Code::syntax, "expected a number's expression and `}` after `${`",
             {span.file, hole.begin - 2, hole.end},
             R"(write, say, `"msg${i + 1}"`; for the two characters themselves, `\u0024{`)");
      return made;
    }
    made.holes.push_back(TreeBuilder(sources_, inside, diagnostics_).expression(sum));
    rest.begin = hole.end + 1;
  }
}

std::string TreeBuilder::unescaped(std::string_view text, Span string) {
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(concat('"', text, '"'));
  if (value) return value->getAsString()->str();
  llvm::consumeError(value.takeError());
  report(Code::syntax, "this string has an unknown escape or a control character", string,
         R"(the escapes are those of JSON: `\\`, `\"`, `\n`, `\t`, `\u00e9` and so on)");
  return std::string(text);
}

tree::Member TreeBuilder::member(GtParser::MemberContext* node) {
  const Span first = syntax_.span(node->start);
  tree::Member made{syntax_.span(node), {first, syntax_.text(first)}};
  if (node->start == node->stop) return made;
  for (GtParser::IndexContext* each : node->index())
    made.indices.push_back(expression(each->sum()));
  return made;
}

tree::Role TreeBuilder::role(GtParser::RoleContext* node) {
  tree::Role made{syntax_.span(node), word(node->word()), {}};
  if (node->index() != nullptr) made.index = expression(node->index()->sum());
  return made;
}

tree::Expression TreeBuilder::expression(GtParser::SumContext* node) {
  tree::Expression made{syntax_.span(node)};
  add_sum(node, made);
  return made;
}

void TreeBuilder::add_sum(GtParser::SumContext* node, tree::Expression& expression) {
  const auto add_operator = [&](const std::vector<antlr4::Token*>& operators, std::size_t operand) {
    if (operand == 0) return;
    const Span span = syntax_.span(operators[operand - 1]);
    const std::string_view text = syntax_.text(span);
    expression.operations.push_back(
        {static_cast<tree::Operation::Kind>(text.front()), {span, text}});
  };
  std::size_t products = 0;
  for (GtParser::ProductContext* product : node->product()) {
    std::size_t factors = 0;
    for (GtParser::FactorContext* factor : product->factor()) {
      add_factor(factor, expression);
      add_operator(product->operators, factors++);
    }
    add_operator(node->operators, products++);
  }
}

void TreeBuilder::add_factor(GtParser::FactorContext* node, tree::Expression& expression) {
  using Kind = tree::Operation::Kind;
  const bool is_negative = node->MINUS() != nullptr;
  if (node->sum() != nullptr) {
    add_sum(node->sum(), expression);
  } else if (node->name() != nullptr) {
    expression.operations.push_back({Kind::name, name(node->name())});
  } else {
    expression.operations.push_back(number(node->stop, is_negative));
    return;
  }
  if (!is_negative) return;
  const tree::Name minus{syntax_.span(node->start), "-"};
  expression.operations.push_back({Kind::number, minus, {-1}});
  expression.operations.push_back({Kind::multiply, minus});
}

tree::Operation TreeBuilder::number(const antlr4::Token* token, bool is_negative) {
  const tree::Name written{syntax_.span(token), syntax_.text(token)};
  const std::string text = concat(is_negative ? "-" : "", written.text);
  if (token->getType() == GtLexer::INTEGER) {
    const unsigned radix = llvm::StringRef(written.text).starts_with_insensitive("0x") ? 0 : 10;
    if (std::int64_t value = 0; !llvm::StringRef(text).getAsInteger(radix, value))
      return {tree::Operation::Kind::number, written, {value}};
    report(Code::invalid, out_of_range, written.span, range_help);
  } else if (const std::optional<Duration> duration = parse_duration(text)) {
    return {tree::Operation::Kind::number, written, {duration->count(), true}};
  } else if (written.text.starts_with("0x")) {
    report(Code::invalid, concat(ticked(text), " is not a number"), written.span,
           "after `0x` come the digits `0` to `9` and `a` to `f`");
  } else {
    report(
        Code::invalid, concat(ticked(text), " is not a duration"), written.span,
        "the units are `ms`, `s`, `min`, `h` and `d`, and the longest duration is a hundred years");
  }
  return {tree::Operation::Kind::faulty, written};
}

tree::Range TreeBuilder::range(GtParser::RangeContext* node) {
  return {syntax_.span(node), name(node->name()), expression(node->first), expression(node->last)};
}

Literal TreeBuilder::decimal(const std::string& text, Span span) {
  double real = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), real).ec != std::errc())
    report(Code::invalid, out_of_range, span, range_help);
  return real;
}

tree::Condition TreeBuilder::condition(GtParser::DisjunctionContext* node) {
  std::vector<tree::Condition> any;
  for (GtParser::ConjunctionContext* conjunction : node->conjunction()) {
    std::vector<tree::Condition> all;
    for (GtParser::AwaitedContext* operand : conjunction->awaited())
      all.push_back(awaited(operand));
    any.push_back(joined(Condition::Kind::all, syntax_.span(conjunction), std::move(all)));
  }
  return joined(Condition::Kind::any, syntax_.span(node), std::move(any));
}

tree::Condition TreeBuilder::awaited(GtParser::AwaitedContext* node) {
  const Span span = syntax_.span(node);
  if (node->member() != nullptr) return {Condition::Kind::seen, span, member(node->member())};
  if (node->quantifier == nullptr) return condition(node->disjunction());
  const bool is_all = node->quantifier->getType() == GtLexer::ALL;
  tree::Condition made{is_all ? Condition::Kind::all : Condition::Kind::any, span};
  made.range = std::make_unique<tree::Range>(range(node->range()));
  made.operands.push_back(condition(node->disjunction()));
  return made;
}

}  // namespace gtc::gt_frontend
