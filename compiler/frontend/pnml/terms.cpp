#include "compiler/frontend/pnml/terms.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

#include "compiler/frontend/pnml/evaluate.h"
#include "compiler/support/text.h"

namespace gtc::pnml {
namespace {

using llvm::StringRef;
using pugi::xml_node;
using Kind = Term::Kind;

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();
constexpr ClassId booleans = SortReader::booleans;
constexpr ClassId integers = SortReader::integers;

}  // namespace

TermId TermReader::make(Term term) {
  effort_.spend(32 + term.operands.size());
  const auto [entry, is_new] = known_.try_emplace(term);
  if (!is_new) return entry->second;
  std::size_t depth = 1;
  for (const TermId operand : term.operands) depth = std::max(depth, depths_[operand] + 1);
  if (depth > max_nesting)
    throw TooLarge(
        concat("with its named operators written out, this nests more than ", max_nesting, " deep"),
        "write it with fewer levels", {{effort_.span()}});
  depths_.add(depth);
  entry->second = net_.terms.add(std::move(term));
  return entry->second;
}

TermId TermReader::bag_in(xml_node holder, const Classes& sort) {
  return as_bag(term_in(holder), sort);
}

TermId TermReader::guard_in(xml_node holder) { return as_value(term_in(holder), booleans); }

TermId TermReader::dots(std::int64_t count) {
  return make({Kind::multiple, 0, {constant(count), make({Kind::token})}});
}

/// Some files wrap a term in one `subterm` too many, which can mean nothing else.
xml_node TermReader::only_child(xml_node holder) const {
  do {
    const std::vector<xml_node> children = sorts_.children_of(holder);
    if (children.size() != 1)
      locator_.fail(Code::invalid,
                    concat("this ", holder.name(), " has ", counted(children.size(), "term")),
                    holder, "give it one");
    holder = children.front();
  } while (StringRef(holder.name()) == "subterm");
  return holder;
}

TermReader::Typed TermReader::term_in(xml_node holder) { return term(only_child(holder)); }

TermReader::Typed TermReader::term(xml_node node) {
  using Read = Typed (TermReader::*)(xml_node);
  static const std::map<std::string_view, Read> readers{
      {"variable", &TermReader::variable},
      {"useroperator", &TermReader::user_operator},
      {"dotconstant", &TermReader::literal},
      {"booleanconstant", &TermReader::literal},
      {"numberconstant", &TermReader::literal},
      {"finiteintrangeconstant", &TermReader::literal},
      {"tuple", &TermReader::tuple},
      {"successor", &TermReader::neighbour},
      {"predecessor", &TermReader::neighbour},
      {"partitionelementof", &TermReader::element_of},
      {"and", &TermReader::connective},
      {"or", &TermReader::connective},
      {"not", &TermReader::connective},
      {"imply", &TermReader::connective},
      {"equality", &TermReader::equality},
      {"inequality", &TermReader::equality},
      {"lessthan", &TermReader::ordering},
      {"lessthanorequal", &TermReader::ordering},
      {"greaterthan", &TermReader::ordering},
      {"greaterthanorequal", &TermReader::ordering},
      {"lt", &TermReader::ordering},
      {"leq", &TermReader::ordering},
      {"gt", &TermReader::ordering},
      {"geq", &TermReader::ordering},
      {"ltp", &TermReader::ordering},
      {"gtp", &TermReader::ordering},
      {"addition", &TermReader::arithmetic},
      {"subtraction", &TermReader::arithmetic},
      {"mult", &TermReader::arithmetic},
      {"div", &TermReader::arithmetic},
      {"mod", &TermReader::arithmetic},
      {"all", &TermReader::all_or_empty},
      {"empty", &TermReader::all_or_empty},
      {"add", &TermReader::sum_or_difference},
      {"subtract", &TermReader::sum_or_difference},
      {"numberof", &TermReader::multiple},
      {"scalarproduct", &TermReader::multiple},
      {"cardinality", &TermReader::query},
      {"cardinalityof", &TermReader::query},
      {"contains", &TermReader::query}};
  const SortReader::Visit visit(sorts_, node);
  const auto reader = readers.find(node.name());
  if (reader == readers.end()) locator_.refuse("the operator " + ticked_tag(node), node);
  Typed read = (this->*reader->second)(node);
  effort_.spend(4 * read.sort.classes.size());
  read.node = node;
  return read;
}

/// Tools write a long sum or guard as a chain of operators with two operands each. Such a chain is
/// read as one operator, without recursion, so it may have any length.
TermReader::Operands TermReader::operands(xml_node node, std::size_t least, std::size_t most) {
  const StringRef kind = node.name();
  const bool is_associative = kind == "add" || kind == "and" || kind == "or";
  Operands read;
  for (std::vector pending{node}; !pending.empty();) {
    const xml_node next = pending.back();
    pending.pop_back();
    const bool is_link =
        next.name() == kind && (is_associative || (kind == "subtract" && read.empty()));
    if (next != node && !is_link) {
      read.push_back(term(next));
      continue;
    }
    const std::vector<xml_node> children = sorts_.children_of(next);
    for (const xml_node child : llvm::reverse(children)) {
      if (StringRef(child.name()) != "subterm")
        locator_.fail(Code::invalid, concat(ticked_tag(child), " cannot be an operand"), child,
                      "put each operand in a `<subterm>`");
      pending.push_back(only_child(child));
    }
    if (children.size() < least || children.size() > most)
      locator_.fail(Code::invalid,
                    concat("this ", kind, " has ", counted(children.size(), "operand")), next,
                    concat("give it ", least == most ? "" : "at least ", least));
  }
  return read;
}

TermReader::Typed TermReader::variable(xml_node node) {
  if (const auto argument = arguments_.find(node.attribute("refvariable").value());
      argument != arguments_.end())
    return argument->second;
  const xml_node declaration = sorts_.find_variable(node);
  const auto [entry, is_new] = variables_.try_emplace(declaration);
  Typed& own = entry->second;
  if (is_new) {
    own.sort.classes = sorts_.finite_sort_in(declaration, "a variable");
    const std::string name = valid_utf8(StringRef(declaration.attribute("name").value()).trim());
    const std::string id = valid_utf8(declaration.attribute("id").value());
    const std::uint32_t position = locator_.span_of(declaration).begin;
    for (const ClassId part : own.sort.classes) {
      effort_.spend(name.size() + id.size());
      const std::string suffix =
          own.sort.classes.size() > 1 ? concat("_", own.parts.size() + 1) : "";
      const SlotId slot =
          net_.slots.add({part, (name.empty() ? id : name) + suffix, id + suffix, position});
      own.parts.push_back(make({Kind::variable, index(slot)}));
    }
  }
  for (const TermId part : own.parts) used_.insert(static_cast<SlotId>(net_.terms[part].value));
  return own;
}

TermReader::Typed TermReader::literal(xml_node node) {
  const StringRef kind = node.name();
  if (kind == "dotconstant") return {};
  if (kind == "booleanconstant") {
    const StringRef text = StringRef(node.attribute("value").value()).trim();
    if (text != "true" && text != "false" && text != "1" && text != "0")
      locator_.fail(Code::invalid, concat(ticked(valid_utf8(text)), " is no boolean"), node,
                    "write `true` or `false` as the `value`");
    return {{{booleans}}, {constant(text == "true" || text == "1" ? 1 : 0)}};
  }
  const std::int64_t value = sorts_.number_in(node, "value");
  if (kind == "numberconstant") return {{{integers}}, {constant(value)}};
  Typed made{sorts_.sort_in(node), {constant(value)}, node};
  const ColourClass& range = net_.classes[only_class(made)];
  if (!range.is_numeric()) mismatch(made, "a `finiteintrange`");
  if (!range.has(value))
    locator_.fail(Code::invalid, concat(value, " is not in its range, ", range.name), node,
                  "change the value or the range");
  return made;
}

TermReader::Typed TermReader::user_operator(xml_node node) {
  if (sorts_.names_dot(node)) return {};
  const xml_node declaration = sorts_.find_operator(node);
  if (StringRef(declaration.name()) == "namedoperator") return call(node, declaration);
  operands(node, 0, 0);
  const auto [id, value] = sorts_.constant(declaration);
  return {{{id}}, {constant(value)}};
}

TermReader::Typed TermReader::call(xml_node node, xml_node declaration) {
  sorts_.charge_for(declaration);
  const std::vector<xml_node> parameters = sorts_.children_of(declaration.child("parameter"));
  const Operands given = operands(node, parameters.size(), parameters.size());
  llvm::StringMap<Typed> arguments;
  for (const auto& [parameter, argument] : llvm::zip(parameters, given)) {
    const Sort sort = sorts_.sort_in(parameter);
    const StringRef id = parameter.attribute("id").value();
    Typed bound{sort, sort.is_bag ? std::vector{as_bag(argument, sort.classes)}
                                  : as_colour(argument, sort.classes)};
    if (!arguments.try_emplace(id, std::move(bound)).second)
      locator_.fail(Code::duplicate, concat("the id ", ticked(valid_utf8(id)), " is used twice"),
                    parameter, "give each parameter its own");
  }
  const xml_node definition = declaration.child("def");
  if (definition.empty())
    locator_.fail(Code::invalid, "this operator has no `def`", declaration,
                  "give it a term in one");
  std::swap(arguments, arguments_);
  Typed result = term_in(definition);
  std::swap(arguments, arguments_);
  return result;
}

TermReader::Typed TermReader::tuple(xml_node node) {
  const Operands given = operands(node, 0, any_number);
  Typed made;
  made.sort.is_bag = llvm::any_of(given, [](const Typed& each) { return each.sort.is_bag; });
  for (const Typed& each : given) {
    made.sort.classes.append(each.sort.classes);
    if (made.sort.classes.size() > max_colour_parts)
      throw TooLarge(concat("this tuple has more than ", counted(max_colour_parts, "part")),
                     "use fewer", {{locator_.span_of(node)}});
    if (made.sort.is_bag) {
      made.parts.push_back(as_bag(each, each.sort.classes));
    } else {
      llvm::append_range(made.parts, each.parts);
    }
  }
  if (made.sort.is_bag && given.size() > 1) made.parts = {make({Kind::product, 0, made.parts})};
  return made;
}

TermReader::Typed TermReader::neighbour(xml_node node) {
  const Typed operand = operands(node, 1, 1).front();
  const ClassId id = only_class(operand);
  if (id == integers || id == booleans) mismatch(operand, "an enumeration or a range");
  const Kind kind = StringRef(node.name()) == "successor" ? Kind::successor : Kind::predecessor;
  return {operand.sort, {make({kind, index(id), operand.parts})}};
}

TermReader::Typed TermReader::element_of(xml_node node) {
  const xml_node declaration = sorts_.find_sort(node, "refpartition");
  if (StringRef(declaration.name()) != "partition")
    locator_.fail(Code::invalid, "the `refpartition` of this is another kind of sort", node,
                  "name the `id` of a `partition`");
  const ClassId id = sorts_.class_of(declaration);
  read_members(id);
  const Typed operand = operands(node, 1, 1).front();
  return {{{id}}, {make({Kind::element_of, index(id), as_colour(operand, net_.classes[id].base)})}};
}

void TermReader::read_members(ClassId partition) {
  if (read_partitions_.contains(partition)) return;
  const xml_node declaration = sorts_.declaration_of(partition);
  const SortReader::Visit visit(sorts_, declaration);
  const Classes base = net_.classes[partition].base;
  llvm::StringMap<Typed> outer = std::exchange(arguments_, {});
  std::vector<Bag> members;
  std::map<Colour, std::int64_t> element_of;
  for (const xml_node element : declaration.children("partitionelement")) {
    const auto number = static_cast<std::int64_t>(members.size());
    Bag& own = members.emplace_back();
    for (const xml_node child : elements_in(element)) {
      const std::optional<Bag> colours = Evaluator(net_, effort_).bag(as_bag(term(child), base));
      if (!colours)
        locator_.fail(Code::invalid, "this member of a partition has no fixed value", child,
                      "write a constant");
      for (const Colour& colour : llvm::make_first_range(*colours)) {
        effort_.spend(32 + 2 * colour.size());
        own[colour] = 1;
        if (element_of.try_emplace(colour, number).first->second == number) continue;
        locator_.fail(
            Code::duplicate,
            concat(ticked(colour_text(net_, base, colour)), " is in two elements of the partition"),
            child, "keep it in one");
      }
    }
  }
  arguments_ = std::move(outer);
  net_.classes[partition].members = std::move(members);
  net_.classes[partition].element_of = std::move(element_of);
  read_partitions_.insert(partition);
}

TermReader::Typed TermReader::connective(xml_node node) {
  const StringRef name = node.name();
  const std::size_t least = name == "imply" ? 2 : 1;
  const Operands given = operands(node, least, name == "and" || name == "or" ? any_number : least);
  Term made{name == "and" ? Kind::conjunction : Kind::disjunction};
  made.operands.reserve(given.size());
  for (const Typed& each : given) made.operands.push_back(as_value(each, booleans));
  if (name == "not") made.kind = Kind::negation;
  if (name == "imply") made.operands.front() = make({Kind::negation, 0, {made.operands.front()}});
  return {{{booleans}}, {make(std::move(made))}};
}

TermReader::Typed TermReader::equality(xml_node node) {
  const Operands given = operands(node, 2, 2);
  std::vector<TermId> conditions;
  if (given.front().sort.is_bag || given.back().sort.is_bag) {
    const Classes sort = common_sort(given);
    const TermId left = as_bag(given.front(), sort);
    const TermId right = as_bag(given.back(), sort);
    conditions = {make({Kind::contains, 0, {left, right}}),
                  make({Kind::contains, 0, {right, left}})};
  } else {
    conditions = as_colour(given.back(), given.front().sort.classes);
    for (const auto& [left, right] : llvm::zip(given.front().parts, conditions))
      right = make({Kind::equal, 0, {left, right}});
  }
  TermId result =
      conditions.size() == 1 ? conditions.front() : make({Kind::conjunction, 0, conditions});
  if (StringRef(node.name()) == "inequality") result = make({Kind::negation, 0, {result}});
  return {{{booleans}}, {result}};
}

/// Each of the four comparisons is `less`, perhaps with its operands swapped, and perhaps negated.
TermReader::Typed TermReader::ordering(xml_node node) {
  const Operands given = operands(node, 2, 2);
  const ClassId id = only_class(given.front());
  std::vector sides{as_value(given.front(), id), as_value(given.back(), id)};
  const StringRef name = node.name();
  const bool allows_equal = name.contains("eq");
  if (name.starts_with("g") != allows_equal) std::swap(sides.front(), sides.back());
  const TermId less = make({Kind::less, 0, std::move(sides)});
  return {{{booleans}}, {allows_equal ? make({Kind::negation, 0, {less}}) : less}};
}

TermReader::Typed TermReader::arithmetic(xml_node node) {
  static const std::map<std::string_view, Kind> kinds{{"addition", Kind::plus},
                                                      {"subtraction", Kind::minus},
                                                      {"mult", Kind::times},
                                                      {"div", Kind::quotient},
                                                      {"mod", Kind::remainder}};
  const Operands given = operands(node, 2, 2);
  return {{{integers}},
          {make({kinds.at(node.name()),
                 0,
                 {as_value(given.front(), integers), as_value(given.back(), integers)}})}};
}

TermReader::Typed TermReader::all_or_empty(xml_node node) {
  if (StringRef(node.name()) == "empty")
    return {{sorts_.sort_in(node).classes, true}, {make({Kind::sum})}};
  const Classes sort = sorts_.finite_sort_in(node, "an `all`");
  Term product{Kind::product};
  product.operands.reserve(sort.size());
  for (const ClassId id : sort) product.operands.push_back(make({Kind::all, index(id)}));
  return {{sort, true}, {sort.size() == 1 ? product.operands.front() : make(std::move(product))}};
}

TermReader::Typed TermReader::sum_or_difference(xml_node node) {
  const bool is_sum = StringRef(node.name()) == "add";
  const Operands given = operands(node, is_sum ? 1 : 2, any_number);
  const Classes sort = common_sort(given);
  Term made{is_sum ? Kind::sum : Kind::difference};
  made.operands.reserve(given.size());
  for (const Typed& each : given) made.operands.push_back(as_bag(each, sort));
  return {{sort, true}, {make(std::move(made))}};
}

/// Some tools leave out a count of 1, or give several colours one count.
TermReader::Typed TermReader::multiple(xml_node node) {
  const Operands given = operands(node, StringRef(node.name()) == "numberof" ? 1 : 2, any_number);
  const TermId count = given.size() > 1 ? as_value(given.front(), integers) : constant(1);
  const llvm::ArrayRef<Typed> rest = llvm::ArrayRef(given).drop_front(given.size() > 1 ? 1 : 0);
  const Classes sort = common_sort(rest);
  std::vector<TermId> bags;
  bags.reserve(rest.size());
  for (const Typed& each : rest) bags.push_back(as_bag(each, sort));
  const TermId bag = bags.size() == 1 ? bags.front() : make({Kind::sum, 0, bags});
  return {{sort, true}, {count == constant(1) ? bag : make({Kind::multiple, 0, {count, bag}})}};
}

TermReader::Typed TermReader::query(xml_node node) {
  const StringRef name = node.name();
  const std::size_t count = name == "cardinality" ? 1 : 2;
  Operands given = operands(node, count, count);
  // The grammar does not say which operand of `cardinalityof` is the bag.
  if (name == "cardinalityof" && given.back().sort.is_bag) std::swap(given.front(), given.back());
  const Classes sort = common_sort(given);
  std::vector parts{as_bag(given.front(), sort)};
  if (name == "cardinality") return {{{integers}}, {make({Kind::cardinality, 0, parts})}};
  if (name == "contains")
    return {{{booleans}}, {make({Kind::contains, 0, {parts.front(), as_bag(given.back(), sort)}})}};
  llvm::append_range(parts, as_colour(given.back(), sort));
  return {{{integers}}, {make({Kind::count_of, 0, parts})}};
}

/// Any number fits any range here. Whether it is within the range is known only once it is bound.
bool TermReader::fits(ClassId given, ClassId wanted) const {
  return given == wanted || (net_.classes[given].is_numeric() && net_.classes[wanted].is_numeric());
}

bool TermReader::divides(ClassId partition, ClassId base) const {
  const Classes& divided = net_.classes[partition].base;
  return divided.size() == 1 && fits(divided.front(), base);
}

Classes TermReader::common_sort(llvm::ArrayRef<Typed> operands) const {
  Classes common = operands.front().sort.classes;
  for (const Typed& each : operands) {
    for (const auto& [own, other] : llvm::zip(common, each.sort.classes)) {
      if (divides(own, other)) own = other;
    }
  }
  return common;
}

TermId TermReader::as_bag(const Typed& typed, const Classes& sort) {
  const Classes& own = typed.sort.classes;
  const auto is_convertible = [&](ClassId given, ClassId wanted) {
    return fits(given, wanted) || divides(given, wanted);
  };
  if (!std::ranges::equal(own, sort, is_convertible))
    mismatch(typed, sorts_.describe({sort, typed.sort.is_bag}));
  TermId bag = typed.sort.is_bag ? typed.parts.front() : make({Kind::token, 0, typed.parts});
  for (std::size_t i = 0; i < sort.size(); ++i) {
    if (fits(own[i], sort[i])) continue;
    read_members(own[i]);
    bag = make({Kind::members, index(own[i]), {bag, constant(static_cast<std::int64_t>(i))}});
  }
  return bag;
}

std::vector<TermId> TermReader::as_colour(const Typed& typed, const Classes& sort) const {
  const auto is_fit = [&](ClassId given, ClassId wanted) { return fits(given, wanted); };
  if (typed.sort.is_bag || !std::ranges::equal(typed.sort.classes, sort, is_fit))
    mismatch(typed, sorts_.describe({sort}));
  return typed.parts;
}

ClassId TermReader::only_class(const Typed& typed) const {
  if (typed.sort.is_bag || typed.sort.classes.size() != 1)
    mismatch(typed, "an enumeration or a range");
  return typed.sort.classes.front();
}

void TermReader::mismatch(const Typed& typed, const std::string& wanted) const {
  locator_.fail(Code::invalid, concat("the sort of this term is ", sorts_.describe(typed.sort)),
                typed.node, concat("write one whose sort is ", wanted));
}

}  // namespace gtc::pnml
