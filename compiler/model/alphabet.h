// The alphabet of a protocol's automaton.
//
// Messages can overlap, so that one event matches several. A *symbol* is a class of events that
// match exactly the same messages. Each event thus has at most one symbol, and automata are
// labelled with symbols and not with messages.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/classifier_tables.h"
#include "compiler/model/protocol.h"

namespace gtc {

enum class SymbolId : std::uint32_t {};

struct Symbol {
  /// The name of a message that has this as its own symbol (see Alphabet::own_symbol). If several
  /// do, it is the first of those with the fewest symbols. If none does, it is the names of all the
  /// symbol's messages, joined by `&`.
  std::string name;
  /// The messages that the symbol's events match. Sorted, and never empty.
  std::vector<MessageId> messages;
};

/// The symbols of a protocol, and the means to find an event's symbol.
struct Alphabet {
  /// Sorted by their messages. Where no messages overlap, that is the order of declaration.
  IdVector<SymbolId, Symbol> symbols;
  /// For each message, the symbols whose events match it, in order. A message has none if its
  /// `except` takes all its events away.
  IdVector<MessageId, llvm::SmallVector<SymbolId, 1>> symbols_of;
  /// For each message, its *own symbol*: the first of its symbols with the fewest other messages.
  IdVector<MessageId, std::optional<SymbolId>> own_symbol;

  /// The decision diagram that maps an event to its symbol. `classifier()` gives it to the runtime.
  ClassifierTables tables;
  /// For each test, whether its field is a key without a type in a message that may still match.
  std::vector<bool> tests_untyped_key;

  /// The symbols that match at least one of `messages`, sorted and distinct.
  std::vector<SymbolId> symbols_of_any(const std::vector<MessageId>& messages) const;

  Classifier classifier() const { return tables.view(); }
};

/// The timer that produces `symbol`, if that is the symbol of a timeout.
inline std::optional<TimerId> timer_of(const Protocol& protocol, const Symbol& symbol) {
  return protocol.messages[symbol.messages.front()].timer;
}

/// Whether `label` matches one of the message's label patterns.
bool has_label(const Message& message, std::string_view label);

/// Whether a field with this value, which may be absent, matches the pattern.
bool accepts(const FieldPattern& field, const gt::Value& value);

/// The message's pattern for the field of this name, or null if it does not list the field.
const FieldPattern* field_named(const Message& message, std::string_view name);

/// The type of a value that a field accepts.
FieldType type_of(const FieldPattern::Accepted& accepted);

/// The one type in which all the values of a field can be held, if there is one.
std::optional<FieldType> common_type(const FieldPattern& field);

/// The value that the field has in every event that matches, or null if it can vary.
const Literal* fixed_value(const FieldPattern& field);

/// Whether the field is a key without a type, and so is an int or a string.
bool is_untyped_key(const FieldPattern& field);

/// The role key that the message has as its `sender` or its `receiver`, if any.
std::optional<KeyId> role_key(const Message& message, EventPart::Kind place);

/// Finds the symbols: every set of messages that some event matches exactly.
///
/// It starts from the set of all messages, and splits it by one part of an event after another
/// (label, sender, receivers, performative, fields) into the subsets that each class of values
/// leaves. Equal subsets are split only once, so the cost follows the number of symbols and not the
/// product of the parts' values. The splits are kept, and form the decision diagram.
///
/// n messages can overlap in 2^n ways, so this throws TooLarge past `max_overlap`.
Alphabet build_alphabet(const Protocol& protocol);

}  // namespace gtc
