#include "compiler/frontend/pnml/sorts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <limits>
#include <vector>

#include "compiler/support/text.h"

namespace gtc::pnml {
namespace {

using llvm::StringRef;
using pugi::xml_node;

std::string declared_name(xml_node declaration) {
  const StringRef name = StringRef(declaration.attribute("name").value()).trim();
  return valid_utf8(name.empty() ? declaration.attribute("id").value() : name);
}

/// What events call the constants: their names, or their ids if the names do not tell them apart.
/// If all of those are written as whole numbers, they are ints.
std::vector<Literal> literals_of(llvm::ArrayRef<xml_node> constants) {
  std::vector<std::string> names = texts_of(constants, declared_name);
  llvm::StringSet<> seen;
  if (!llvm::all_of(names, [&](const std::string& name) { return seen.insert(name).second; }))
    names =
        texts_of(constants, [](xml_node each) { return valid_utf8(each.attribute("id").value()); });
  std::vector<Literal> numbers;
  for (const std::string& name : names) {
    std::int64_t number = 0;
    if (StringRef(name).getAsInteger(10, number) || std::to_string(number) != name)
      return {names.begin(), names.end()};
    numbers.emplace_back(number);
  }
  return numbers;
}

}  // namespace

SortReader::Visit::Visit(SortReader& reader, xml_node node) : open_(reader.open_), node_(node) {
  reader.charge_for(node);
  if (open_.size() == max_nesting)
    throw TooLarge(
        concat("terms, sorts and their declarations nest more than ", max_nesting, " deep"),
        "write it with fewer levels", {{reader.locator_.span_of(node)}});
  if (!open_.insert(node).second)
    reader.locator_.fail(Code::invalid, "this is defined in terms of itself", node,
                         "a sort or an operator may use only other ones");
}

SortReader::SortReader(const Locator& locator, llvm::ArrayRef<xml_node> parts, ColouredNet& net,
                       Effort& effort)
    : locator_(locator), net_(net), effort_(effort) {
  using Limits = std::numeric_limits<std::int64_t>;
  net.classes.add({ColourClass::Kind::boolean, "bool", 0, 1});
  net.classes.add({ColourClass::Kind::integer, "integer", Limits::min(), Limits::max()});
  for (const xml_node part : parts) {
    // An enumeration may also be written out as the type of a place.
    const xml_node label = StringRef(part.name()) == "declaration" ? part : part.child("type");
    declare_within(label.child("structure"));
  }
}

void SortReader::charge_for(xml_node node) const {
  std::size_t steps = 16 + StringRef(node.name()).size() / 4;
  for (const pugi::xml_attribute each : node.attributes())
    steps += 1 + StringRef(each.value()).size() / 4;
  for (xml_node child = node.first_child(); !child.empty(); child = child.next_sibling()) ++steps;
  effort_.spend(steps);
}

std::vector<xml_node> SortReader::children_of(xml_node node) const {
  charge_for(node);
  return elements_in(node);
}

SortReader::Declarations* SortReader::table_for(StringRef kind) {
  if (kind == "namedsort" || kind == "partition" || kind == "arbitrarysort") return &sorts_;
  if (kind == "namedoperator" || kind == "feconstant" || kind == "partitionelement" ||
      kind == "arbitraryoperator" || kind == "unparsed")
    return &operators_;
  return kind == "variabledecl" ? &variables_ : nullptr;
}

void SortReader::declare_within(xml_node label) {
  for (std::vector pending{label}; !pending.empty();) {
    const xml_node node = pending.back();
    pending.pop_back();
    // A parameter is known only within its operator.
    if (StringRef(node.name()) == "parameter") continue;
    const std::vector<xml_node> children = elements_in(node);
    llvm::append_range(pending, llvm::reverse(children));
    Declarations* table = table_for(node.name());
    if (table == nullptr) continue;
    const StringRef id = node.attribute("id").value();
    if (id.empty())
      locator_.fail(Code::invalid, concat("this ", node.name(), " has no `id`"), node,
                    "give it one");
    if (!table->try_emplace(id, node).second)
      locator_.fail(Code::duplicate, concat("the id ", ticked(valid_utf8(id)), " is used twice"),
                    node, "give each declaration its own");
  }
}

xml_node SortReader::find(const Declarations& table, xml_node node, const char* attribute,
                          const char* noun) const {
  const StringRef id = node.attribute(attribute).value();
  const xml_node found = table.lookup(id);
  if (found.empty()) {
    std::vector<std::string> ids = texts_of(table.keys(), valid_utf8);
    std::ranges::sort(ids);
    locator_.fail(Code::undefined,
                  concat("the `", attribute, "` of this ", node.name(), ", ",
                         ticked(valid_utf8(id)), ", is no ", noun),
                  node, suggest(valid_utf8(id), ids, "name the `id` of a declared one"));
  }
  const StringRef kind = found.name();
  if (kind.starts_with("arbitrary") || kind == "unparsed")
    locator_.refuse(concat("the ", noun, " ", ticked(declared_name(found)), ", which is an ",
                           ticked_tag(found), " and so has no definition"),
                    node);
  return found;
}

xml_node SortReader::find_sort(xml_node node, const char* attribute) const {
  return find(sorts_, node, attribute, "sort");
}

xml_node SortReader::find_operator(xml_node node) const {
  return find(operators_, node, "declaration", "constant or operator");
}

xml_node SortReader::find_variable(xml_node node) const {
  return find(variables_, node, "refvariable", "variable");
}

bool SortReader::names_dot(xml_node node) const {
  const StringRef id = node.attribute("declaration").value();
  if (operators_.contains(id) || !node.child("subterm").empty()) return false;
  charge_for(sorts_.lookup(id));
  return !sorts_.lookup(id).child("dot").empty();
}

std::int64_t SortReader::number_in(xml_node node, const char* attribute) const {
  const StringRef whole = node.attribute(attribute).value();
  StringRef text = whole.trim();
  text.consume_front("+");
  std::int64_t number = 0;
  if (!text.getAsInteger(10, number) && -max_range_bound <= number && number <= max_range_bound)
    return number;
  locator_.fail(Code::invalid,
                concat("the `", attribute, "` of this ", node.name(), ", ",
                       ticked(valid_utf8(whole)), ", is no whole number from -10^18 to 10^18"),
                node, "write one, such as `3`");
}

std::string SortReader::describe(const Sort& sort) const {
  const auto name_of = [&](ClassId id) { return shortened(net_.classes[id].name, 60); };
  const std::string text =
      sort.classes.empty() ? "dot" : llvm::join(texts_of(sort.classes, name_of), " × ");
  return concat(sort.is_bag ? "a multiset of " : "", ticked(text));
}

Sort SortReader::sort_in(xml_node holder) {
  std::vector<xml_node> children = children_of(holder);
  std::erase_if(children,
                [](xml_node each) { return StringRef(each.name()) == "partitionelement"; });
  if (children.size() != 1)
    locator_.fail(Code::invalid,
                  concat("this ", holder.name(), " has ", counted(children.size(), "sort")), holder,
                  "give it one, such as `<usersort declaration=\"ID\"/>`");
  return sort(children.front());
}

Classes SortReader::finite_sort_in(xml_node holder, const char* owner) {
  Sort found = sort_in(holder);
  if (found.is_bag) locator_.refuse(concat(owner, " whose values are multisets"), holder);
  if (llvm::is_contained(found.classes, integers))
    locator_.fail(Code::unsupported,
                  concat("gtc does not read ", owner, " that ranges over infinitely many numbers"),
                  holder, "give it a `finiteintrange`");
  return std::move(found.classes);
}

Sort SortReader::sort(xml_node node) {
  const Visit visit(*this, node);
  const StringRef kind = node.name();
  if (kind == "usersort") return declared_sort(find_sort(node, "declaration"));
  if (kind == "dot") return {};
  if (kind == "bool") return {{booleans}};
  if (kind == "integer" || kind == "natural" || kind == "positive") return {{integers}};
  if (kind == "finiteintrange") return {{range(node)}};
  if (kind == "finiteenumeration" || kind == "cyclicenumeration") return {{class_of(node)}};
  if (kind == "productsort") return product(node);
  if (kind != "multisetsort") locator_.refuse("the sort " + ticked_tag(node), node);
  Sort basis = sort_in(node);
  if (basis.is_bag) locator_.refuse("a multiset of multisets", node);
  return {std::move(basis.classes), true};
}

Sort SortReader::declared_sort(xml_node declaration) {
  if (StringRef(declaration.name()) == "partition") return {{class_of(declaration)}};
  if (!named_sorts_.contains(declaration)) named_sorts_.emplace(declaration, sort_in(declaration));
  return named_sorts_.at(declaration);
}

Sort SortReader::product(xml_node node) {
  Sort whole;
  for (const xml_node child : elements_in(node)) {
    const Sort part = sort(child);
    if (part.is_bag) locator_.refuse("a product of multisets", child);
    whole.classes.append(part.classes);
    if (whole.classes.size() > max_colour_parts)
      throw TooLarge(concat("this product has more than ", counted(max_colour_parts, "part")),
                     "use fewer", {{locator_.span_of(node)}});
  }
  return whole;
}

/// Ranges with the same bounds are one class, since each constant repeats its range.
ClassId SortReader::range(xml_node node) {
  const std::int64_t first = number_in(node, "start");
  const std::int64_t last = number_in(node, "end");
  if (first > last)
    locator_.fail(Code::invalid, "this range starts after its end", node, "swap `start` and `end`");
  const auto [entry, is_new] = ranges_.try_emplace({first, last});
  if (is_new)
    entry->second =
        net_.classes.add({ColourClass::Kind::range, concat(first, "..", last), first, last});
  return entry->second;
}

ClassId SortReader::class_of(xml_node node) {
  if (const auto known = classes_.find(node); known != classes_.end()) return known->second;
  const bool is_partition = StringRef(node.name()) == "partition";
  std::vector<xml_node> constants;
  for (const xml_node child : elements_in(node)) {
    if (StringRef(child.name()) == (is_partition ? "partitionelement" : "feconstant")) {
      positions_[child] = static_cast<std::int64_t>(constants.size());
      constants.push_back(child);
    } else if (!is_partition) {
      locator_.refuse(concat("the element ", ticked_tag(child), " in an enumeration"), child);
    }
  }
  for (const xml_node each : constants) {
    if (operators_.lookup(each.attribute("id").value()) != each)
      locator_.fail(Code::invalid, "this constant is not declared", each,
                    "declare its enumeration as a `namedsort`, and refer to that");
  }
  const std::string name = declared_name(is_partition ? node : node.parent());
  const ClassId id = net_.classes.add(
      {.kind = is_partition ? ColourClass::Kind::partition : ColourClass::Kind::enumeration,
       .name = name.empty() ? node.name() : name,
       .first = 0,
       .last = static_cast<std::int64_t>(constants.size()) - 1,
       .names = literals_of(constants)});
  classes_.emplace(node, id);
  if (!is_partition) return id;
  partitions_.emplace(id, node);
  Classes base = finite_sort_in(node, "a partition");
  net_.classes[id].base = std::move(base);
  return id;
}

std::pair<ClassId, std::int64_t> SortReader::constant(xml_node node) {
  const StringRef owner = node.parent().name();
  const bool is_element = StringRef(node.name()) == "partitionelement";
  if (is_element ? owner != "partition"
                 : owner != "finiteenumeration" && owner != "cyclicenumeration")
    locator_.fail(Code::invalid, concat("this ", node.name(), " belongs to no sort"), node,
                  is_element ? "put it in a `partition`" : "put it in an enumeration");
  const ClassId id = class_of(node.parent());
  return {id, positions_.at(node)};
}

}  // namespace gtc::pnml
