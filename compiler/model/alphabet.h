// Symbols: the classes of events that match exactly the same messages.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"
#include "runtime/gt/classify.hpp"

namespace gtc {

enum class SymbolId : std::uint32_t {};

struct Symbol {
  /// That of a message whose own symbol this is: the first of those with the fewest symbols. If
  /// there is none, those of all its messages, joined by `&`.
  std::string name;
  /// Sorted, and never empty.
  std::vector<MessageId> messages;
};

/// Refers to the strings of its protocol, which must outlive it.
struct Alphabet {
  /// Sorted by their messages. Where no messages overlap, that is the order of declaration.
  IdVector<SymbolId, Symbol> symbols;
  /// The symbols that match each message, in order. None, if `except` takes all its events away.
  IdVector<MessageId, llvm::SmallVector<SymbolId, 1>> symbols_of;
  /// Each message's own symbol: the first of those that match it and the fewest others.
  IdVector<MessageId, std::optional<SymbolId>> own_symbol;

  /// The decision diagram from events to symbols.
  std::vector<gt::detail::Test> tests;
  std::vector<gt::detail::Case> cases;
  gt::detail::Decision root = 0;

  /// Sorted and distinct.
  std::vector<SymbolId> symbols_of_any(const std::vector<MessageId>& messages) const;

  gt::detail::Classifier classifier() const {
    return {tests.data(), cases.data(), static_cast<std::uint32_t>(symbols.size()), root};
  }
};

/// Of a timeout's symbol.
inline std::optional<TimerId> timer_of(const Protocol& protocol, const Symbol& symbol) {
  return protocol.messages[symbol.messages.front()].timer;
}

bool has_label(const Message& message, std::string_view label);

/// Finds every set of messages that some event matches exactly.
///
/// It splits the set of all messages by one part of an event after another, into the subsets that
/// each kind of value leaves. Equal subsets are split once, so the cost follows the number of
/// symbols and not the product of the parts' values. The splits, kept, are the decision diagram.
/// n messages can overlap in 2^n ways: throws TooLarge past `max_overlap`.
Alphabet build_alphabet(const Protocol& protocol);

}  // namespace gtc
