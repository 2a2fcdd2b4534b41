#include "compiler/pictures/event_forms.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/model/route.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

class BlankFinder {
 public:
  BlankFinder(const Protocol& protocol, const Symbol& symbol)
      : protocol_(protocol), symbol_(symbol), route_(route_of(protocol, symbol)) {}

  std::vector<Blank> find(const std::set<ExprId>& read) && {
    for (const MessageId id : symbol_.messages) {
      for (const Mention& mention : protocol_.messages[id].mentions) add_key(mention);
    }
    for (const ExprId leaf : read) {
      const EventPart& part =
          protocol_.expressions[id_at<PartId>(protocol_.expressions[leaf].number)];
      if (part.kind == Kind::sender || part.kind == Kind::receiver ||
          part.kind == Kind::receivers) {
        add_agent(part.name, part.kind);
      } else if (part.kind != Kind::symbol && part.kind != Kind::clock) {
        add_field(part.name);
      }
    }
    return std::move(blanks_);
  }

 private:
  using Kind = EventPart::Kind;

  Blank* known(Kind part, const std::string& field = {}) {
    const auto found = llvm::find_if(
        blanks_, [&](const Blank& each) { return each.part == part && each.field == field; });
    return found == blanks_.end() ? nullptr : &*found;
  }

  void add(Blank blank) {
    if (known(blank.part, blank.field) != nullptr) return;
    while (llvm::any_of(blanks_, [&](const Blank& each) { return each.name == blank.name; }))
      blank.name += '\'';
    blanks_.push_back(std::move(blank));
  }

  void add_key(const Mention& mention) {
    const Key& key = protocol_.keys[mention.key];
    if (mention.place != Kind::field) {
      add_agent(key.name, mention.place);
    } else if (timer_of(protocol_, symbol_)) {
      Blank blank{mention.field, Kind::field, mention.field};
      llvm::append_range(blank.types, key_columns(key));
      std::erase(blank.types, FieldType::boolean);
      add(std::move(blank));
    } else {
      add_field(mention.field);
    }
  }

  /// An event has one list of receivers, so `receiver` and `receivers` share a blank.
  void add_agent(const std::string& name, Kind part) {
    if (part == Kind::sender ? route_.from.has_value() : !route_.to.empty()) return;
    if (part == Kind::receiver && known(Kind::receivers) != nullptr) return;
    Blank blank{.name = name,
                .part = part,
                .types = {FieldType::string},
                .is_array = part == Kind::receivers};
    Blank* single = part == Kind::receivers ? known(Kind::receiver) : nullptr;
    if (single != nullptr) {
      *single = std::move(blank);
    } else {
      add(std::move(blank));
    }
  }

  void add_field(const std::string& name) {
    Blank blank{.name = name, .part = Kind::field, .field = name, .is_optional = true};
    for (const MessageId id : symbol_.messages) {
      const FieldPattern* field = field_named(protocol_.messages[id], name);
      if (field == nullptr) continue;
      if (fixed_value(*field) != nullptr) return;
      blank.is_optional &= field->is_optional;
      blank.is_array |= field->array.has_value();
      for (const FieldPattern::Accepted& each : field->accepts) {
        blank.types.push_back(type_of(each));
        if (const auto* value = std::get_if<Literal>(&each)) blank.listed.push_back(*value);
      }
    }
    blank.types = sorted_set(std::move(blank.types));
    blank.listed = sorted_set(std::move(blank.listed));
    if (!blank.types.empty()) add(std::move(blank));
  }

  const Protocol& protocol_;
  const Symbol& symbol_;
  Route route_;
  std::vector<Blank> blanks_;
};

}  // namespace

std::vector<Blank> blanks_of(const Vocabulary& vocabulary, const Examples& examples,
                             SymbolId symbol) {
  return BlankFinder(vocabulary.protocol(), vocabulary.alphabet().symbols[symbol])
      .find(examples.parts(symbol));
}

Example event_of_sample(const Vocabulary& vocabulary, const Examples& examples, Sample sample) {
  const Protocol& protocol = vocabulary.protocol();
  const Expressions& expressions = protocol.expressions;
  Literals& parts = sample.parts;
  // The pool may have gained parts since the sample was made.
  while (!parts.empty() && parts.size() < expressions.part_count())
    parts.push_back(zero_of(expressions[id_at<PartId>(parts.size())].type));
  if (examples.has(sample.symbol)) return examples.event(sample.symbol, parts);

  Example event;
  const MessageId message = vocabulary.alphabet().symbols[sample.symbol].messages.front();
  for (const Mention& mention : protocol.messages[message].mentions) {
    Literals columns;
    for (const ExprId id : key_values(protocol, mention)) {
      const Expr& leaf = expressions[id];
      columns.push_back(leaf.number < parts.size() ? parts[leaf.number] : zero_of(leaf.type));
    }
    const std::size_t if_untyped = columns.front() == Literal(true) ? 1 : 2;
    event.fields.emplace_back(mention.field, columns[columns.size() == 1 ? 0 : if_untyped]);
  }
  return event;
}

}  // namespace gtc
