#include "compiler/frontend/scribble/payloads.h"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::scribble {
namespace {

/// See Note [Payloads as fields].
class PayloadWriter {
 public:
  explicit PayloadWriter(Protocol& protocol)
      : protocol_(protocol), occurrences_(protocol.messages.size()) {}

  /// Records the fields of one sending. All must be recorded before any action is made.
  void record(const Sending& sending) {
    const Term& term = protocol_.terms[sending.term];
    spend(sending);
    ++occurrences_[term.message];
    for (const Payload::Field& field : sending.payload->fields) {
      if (sending.is_copy) variable_of(protocol_, *field.storage);
      std::vector<FieldPattern>& patterns = protocol_.messages[term.message].fields;
      const auto [entry, is_new] =
          fields_.try_emplace({term.message, field.name}, Uses{&field, patterns.size()});
      if (is_new) patterns.push_back({std::string(field.name), {field.storage->type}});
      check_agreement(*entry->second.first, field, entry->second.last == &sending);
      entry->second.last = &sending;
      ++entry->second.count;
    }
  }

  void add_action(const Sending& sending) try {
    Expressions& expressions = protocol_.expressions;
    Term& term = protocol_.terms[sending.term];
    llvm::SmallVector<ExprId> conditions;
    Assignments stores;
    for (const auto& [name, span, storage] : sending.payload->fields) {
      const Uses& uses = fields_.at({term.message, name});
      if (uses.count < occurrences_[term.message]) {
        protocol_.messages[term.message].fields[uses.position].is_optional = true;
        conditions.push_back(
            expressions.part({EventPart::Kind::has_field, std::string(name), FieldType::boolean}));
      }
      if (!storage->variable) continue;
      const ExprId value = field_value(protocol_, name, storage->type);
      if (sending.is_copy) {
        conditions.push_back(
            expressions.make(Op::equal, {value, protocol_.expression_of(*storage->variable)}));
      } else {
        stores.push_back({*storage->variable, value});
      }
    }
    if (!sending.is_copy) conditions.push_back(sending.payload->condition);
    term.action = expressions.then(
        expressions.action(expressions.all(conditions), std::move(stores)), sending.after);
  } catch (const TooLarge& limit) {
    throw Failure(limit.at(protocol_.terms[sending.term].span));
  }

 private:
  /// The occurrences of one message that carry one field.
  struct Uses {
    const Payload::Field* first;
    /// The field's place among those of the message.
    std::size_t position;
    const Sending* last = nullptr;
    std::size_t count = 0;
  };

  /// Each receiver and each instance of a protocol repeats the work for a statement.
  void spend(const Sending& sending) {
    const Expressions& expressions = protocol_.expressions;
    steps_ += sending.payload->fields.size() + expressions[sending.payload->condition].size - 1;
    for (const Assignment& each : expressions[sending.after].assignments)
      steps_ += expressions[each.value].size;
    if (steps_ <= max_expansion_steps) return;
    throw TooLarge("the payloads are too large once each receiver and each `do` is written out",
                   "give the messages fewer payloads or receivers",
                   {{protocol_.terms[sending.term].span}});
  }

  static void check_agreement(const Payload::Field& first, const Payload::Field& field,
                              bool is_repeated) {
    if (is_repeated) {
      throw Failure(Code::duplicate, concat("two payloads are named ", ticked(field.name)),
                    {{field.span}}, "rename one of them");
    }
    if (first.storage->type == field.storage->type) return;
    throw Failure(
        Code::unsupported,
        concat("gtc does not read a message whose payload ", ticked(field.name), " has two types"),
        {{field.span, concat("here it has the type ", name(field.storage->type))},
         {first.span, concat("and here ", name(first.storage->type))}},
        "rename one of them");
  }

  Protocol& protocol_;
  IdVector<MessageId, std::size_t> occurrences_;
  std::map<std::pair<MessageId, std::string_view>, Uses> fields_;
  std::size_t steps_ = 0;
};

}  // namespace

VariableId variable_of(Protocol& protocol, Storage& storage) {
  if (!storage.variable) {
    storage.variable =
        protocol.variables.add({storage.name, storage.span, storage.type,
                                protocol.expressions.literal(zero_of(storage.type)), true});
  }
  return *storage.variable;
}

ExprId field_value(Protocol& protocol, std::string_view name, FieldType type) {
  return protocol.expressions.part({EventPart::Kind::field, std::string(name), type});
}

void add_payloads(Protocol& protocol, std::vector<Sending> sendings) {
  // The fields of a message come in the order of the text.
  std::ranges::stable_sort(sendings, {},
                           [&](const Sending& each) { return protocol.terms[each.term].span; });
  PayloadWriter writer(protocol);
  for (const Sending& each : sendings) writer.record(each);
  for (const Sending& each : sendings) writer.add_action(each);
}

}  // namespace gtc::scribble
