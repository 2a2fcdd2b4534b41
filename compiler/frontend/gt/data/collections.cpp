// The part of FormulaReader that reads the tests on collections, and the built-in functions.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/frontend/gt/data/formulas.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

struct BuiltInFunction {
  std::string_view name;
  std::size_t arguments;
  std::string_view usage;
};

constexpr std::array built_in_functions{
    BuiltInFunction{"size", 1, "size(c)"},
    BuiltInFunction{"first", 1, "first(l)"},
    BuiltInFunction{"last", 1, "last(l)"},
    BuiltInFunction{"get", 3, "get(m, k, otherwise)"},
    BuiltInFunction{"has", 1, "has(field)"},
    BuiltInFunction{"starts_with", 2, "starts_with(s, \"prefix\")"},
};

}  // namespace

FormulaReader::Visiting::Visiting(FormulaReader& reader, const tree::Formula::Visit& visit)
    : collection([&]() -> std::optional<ExprId> {
        // The collection is read before the region starts, since it is needed even if it is empty.
        const std::optional<Operand> made = reader.read(*visit.collection);
        if (!made) return std::nullopt;
        return reader.operators_.collection(*made, ticked(visit.keyword), visit.collection->span);
      }()),
      region(reader.definedness_),
      reader_(reader),
      outer_elements_(reader.names_.elements.size()) {
  for (const tree::Name& name : visit.names) {
    auto& elements = reader.names_.elements;
    const auto is_same = [&](const NameReader::Element& each) { return each.name == name.text; };
    if (name.text != "_" && llvm::any_of(llvm::drop_begin(elements, outer_elements_), is_same)) {
      reader.operators_.fail(concat(ticked(name.text), " names two parts of the tuple"), name.span,
                             "give each part a name of its own, and compare them with `==`");
    }
    elements.push_back({name.text, {}});
  }
  if (collection) bind(visit);
  if (!visit.condition) return;
  const std::optional<ExprId> made = reader.truth(*visit.condition);
  if (!made) collection.reset();
  condition = made.value_or(ExprId::yes);
}

void FormulaReader::Visiting::bind(const tree::Formula::Visit& visit) {
  Expressions& expressions = reader_.expressions_;
  const Collection& visited = expressions.collection_of(*collection);
  const llvm::ArrayRef<FieldType> types = key_types(visited);
  const bool is_map = visited.kind == Collection::Kind::map;
  if (visit.names.size() != 1 && visit.names.size() != types.size()) {
    Span span = visit.names.front().span;
    span.end = visit.names.back().span.end;
    collection = reader_.operators_.fail(
        concat(is_map ? "a key" : "an element", " of ", visited.name, " has ",
               counted(types.size(), "part"), ", but there are ", visit.names.size(),
               " names here"),
        span,
        is_map ? concat("name only the key, and read its value as `", visited.name, "[k]`")
               : "give a name for each part, or one name for the whole");
    return;
  }

  const bool is_whole = visit.names.size() < types.size();
  WrittenBinder written{{}, visit.keyword == "all"};
  for (std::size_t i = 0; i < types.size(); ++i)
    written.names.push_back(is_whole ? concat(visit.names.front().text, "_", i + 1)
                                     : std::string(visit.names[i].text));
  binder = expressions.add_binder();
  reader_.protocol_.binders.emplace(binder, std::move(written));
  Columns row;
  for (std::uint32_t i = 0; i < types.size(); ++i)
    row.push_back(expressions.element(binder, i, types[i]));
  for (std::size_t i = 0; i < visit.names.size(); ++i) {
    reader_.names_.elements[outer_elements_ + i].value =
        is_whole ? Operand{Operand::Kind::values, row} : Operand::of(row[i]);
  }
  if (is_map) reader_.definedness_.assume(reader_.contains(*collection, row), true);
}

std::optional<Operand> FormulaReader::quantified(const tree::Formula::Visit& visit) {
  std::optional<Visiting> visiting(std::in_place, *this, visit);
  if (!visiting->collection) return std::nullopt;
  const ExprId collection = *visiting->collection;
  const BinderId binder = visiting->binder;
  const Partial test{visiting->condition, visiting->region.take()};
  visiting.reset();

  definedness_.require_of_all(binder, collection, test.defined);
  if (visit.keyword != "all") {
    const Op op = visit.keyword == "count" ? Op::count : Op::exists;
    return Operand::of(expressions_.quantified(op, binder, collection, test.value));
  }
  return Operand::of(expressions_.negation(
      expressions_.quantified(Op::exists, binder, collection, denial(expressions_, test.value))));
}

ExprId FormulaReader::contains(ExprId collection, const Columns& key) {
  Columns operands{collection};
  operands.append(key);
  return expressions_.make(Op::contains, operands);
}

/// The value of an Op::entry, Op::first or Op::last.
Operand FormulaReader::columns(Op op, ExprId collection, const Columns& key) {
  Columns operands{collection};
  operands.append(key);
  const Collection& own = expressions_.collection_of(collection);
  Operand made{Operand::Kind::values};
  for (std::uint32_t i = op == Op::entry ? own.key_columns : 0; i < own.columns.size(); ++i)
    made.columns.push_back(expressions_.column(op, i, operands));
  return made;
}

/// Reads what the collection is searched by: an element, or the key of a map.
std::optional<Columns> FormulaReader::key_in(ExprId collection, const tree::Formula& formula) {
  const Collection& own = expressions_.collection_of(collection);
  return row(formula, key_types(own),
             concat(own.kind == Collection::Kind::map ? "a key" : "an element", " of ", own.name));
}

/// Whether the last subscript is meant as the key of a map, and not as an index in a family.
bool FormulaReader::is_entry(const tree::Formula::Reference& reference) {
  if (reference.subscripts.empty()) return false;
  const std::string_view name = reference.member.name.text;
  return variables_.has_key_subscript(reference.member) ||
         (reference.subscripts.size() == 1 && !roles_.is_known(name) && !numbers_.is_known(name) &&
          !variables_.is_known(name) && names_.other_than_variable(name) != nullptr);
}

std::optional<FormulaReader::Entry> FormulaReader::entry(
    const tree::Formula::Reference& reference) {
  tree::Member member = reference.member;
  member.indices.pop_back();
  const std::optional<Operand> map = names_.named(member);
  return map ? entry(*map, member.span, reference.subscripts.back()) : std::nullopt;
}

std::optional<FormulaReader::Entry> FormulaReader::entry(const Operand& map, Span span,
                                                         const tree::Formula& key) {
  if (map.kind != Operand::Kind::collection ||
      expressions_.collection_of(map.columns.front()).kind != Collection::Kind::map) {
    return operators_.fail(
        concat("only a map has a value for a key, and this is ", operators_.describe(map)), span,
        "a set or a list has `x in c`, a list has `first` and `last`, and "
        "`any (a, b) in c { ... }` takes a tuple apart");
  }
  const std::optional<Columns> made = key_in(map.columns.front(), key);
  if (!made) return std::nullopt;
  return Entry{map.columns.front(), *made};
}

std::optional<Operand> FormulaReader::looked_up(const tree::Formula::Reference& reference) {
  const std::optional<Entry> found = entry(reference);
  if (!found) return std::nullopt;
  definedness_.require(contains(found->map, found->key));
  return columns(Op::entry, found->map, found->key);
}

std::optional<Operand> FormulaReader::membership(const tree::Formula::Membership& written) {
  const std::optional<Operand> searched = read(*written.collection);
  const std::optional<ExprId> collection =
      searched ? operators_.collection(*searched, "`in`", written.collection->span) : std::nullopt;
  if (!collection) {
    read(*written.element);
    return std::nullopt;
  }
  const std::optional<Columns> key = key_in(*collection, *written.element);
  if (!key) return std::nullopt;
  const ExprId test = contains(*collection, *key);
  return Operand::of(written.is_negated ? expressions_.negation(test) : test);
}

std::optional<Operand> FormulaReader::call(const tree::Formula::Call& written, Span span) {
  const std::string_view name = written.function.text;
  const auto* function = std::ranges::find(built_in_functions, name, &BuiltInFunction::name);
  if (function == built_in_functions.end()) {
    context_.report_undefined("function", name, written.function.span, [&] {
      const std::vector<std::string> names = texts_of(built_in_functions, &BuiltInFunction::name);
      return suggest(name, names, "the functions are " + listed(texts_of(names, ticked), "and"));
    });
    return std::nullopt;
  }
  if (written.arguments.size() != function->arguments) {
    return operators_.fail(concat(ticked(name), " takes ", counted(function->arguments, "argument"),
                                  ", but has ", written.arguments.size(), " here"),
                           span, concat("write ", ticked(function->usage)));
  }
  const tree::Formula& argument = written.arguments.front();
  if (name == "has") return names_.presence(argument);
  const std::optional<Operand> operand = read(argument);
  if (!operand) return std::nullopt;
  if (name == "get") return get(*operand, written.arguments);
  if (name == "starts_with") return starts_with(*operand, written.arguments);

  const std::optional<ExprId> collection =
      name == "size" ? operators_.collection(*operand, "`size`", argument.span)
                     : operators_.list(*operand, ticked(name), argument.span);
  if (!collection) return std::nullopt;
  if (name == "size") return Operand::of(expressions_.make(Op::size, {*collection}));
  definedness_.require_nonempty(*collection);
  return columns(name == "first" ? Op::first : Op::last, *collection);
}

/// The default is a value like any other argument, so it is needed even if the key is there.
std::optional<Operand> FormulaReader::get(const Operand& map,
                                          const std::vector<tree::Formula>& arguments) {
  const std::optional<Entry> found = entry(map, arguments[0].span, arguments[1]);
  if (!found) return std::nullopt;
  const Collection& own = expressions_.collection_of(found->map);
  const std::optional<Columns> otherwise =
      row(arguments[2], value_types(own), "a value of " + own.name);
  if (!otherwise) return std::nullopt;
  Operand made = columns(Op::entry, found->map, found->key);
  for (std::size_t i = 0; i < made.columns.size(); ++i)
    made.columns[i] = expressions_.make(
        Op::choose, {contains(found->map, found->key), made.columns[i], (*otherwise)[i]});
  return made;
}

std::optional<Operand> FormulaReader::starts_with(const Operand& text,
                                                  const std::vector<tree::Formula>& arguments) {
  if (!text.is_scalar() || expressions_[text.columns.front()].type != FieldType::string) {
    return operators_.fail(concat("`starts_with` takes a string, not ", operators_.describe(text)),
                           text, arguments[0].span, "write `starts_with(s, \"prefix\")`");
  }
  const std::optional<Operand> prefix = read(arguments[1]);
  if (!prefix) return std::nullopt;
  if (!prefix->is_scalar() ||
      !std::holds_alternative<std::string>(expressions_[prefix->columns.front()].literal)) {
    return operators_.fail(
        concat("a prefix is a constant string, and this is ", operators_.describe(*prefix)),
        arguments[1].span, "write it out in quotes, so that the checks can decide it");
  }
  return Operand::of(
      expressions_.make(Op::starts_with, {text.columns.front(), prefix->columns.front()}));
}

}  // namespace gtc::gt_frontend
