// The part of LazyDfa that says what reports call an event.
#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>

#include "compiler/model/matching.h"
#include "compiler/support/sorted_set.h"
#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

NameId LazyDfa::name_id_of(SymbolId symbol, MessageId message) const {
  return is_divided_[symbol] ? id_at<NameId>(tables_.symbol_count + index(message))
                             : name_id(symbol);
}

std::optional<MessageId> LazyDfa::message_of(NameId id) const {
  if (index(id) < tables_.symbol_count) return std::nullopt;
  return id_at<MessageId>(index(id) - tables_.symbol_count);
}

std::string LazyDfa::name(NameId id) const {
  const Protocol& protocol = compiled_.protocol;
  if (const std::optional<MessageId> message = message_of(id))
    return protocol.messages[*message].name;
  const Symbol& symbol = compiled_.alphabet.symbols[id_at<SymbolId>(index(id))];
  return name_of_transition(protocol, symbol, ActionId::none, reached_);
}

std::string LazyDfa::name_of_event(const State& state, SymbolId symbol, Parts parts) const {
  const Protocol& protocol = compiled_.protocol;
  const bool has_values = !state->alternatives.empty() || protocol.variables.empty();
  if (!is_divided_[symbol] || !has_data_ || !has_values) return name(name_id(symbol));
  for (const MessageId id : compiled_.alphabet.symbols[symbol].messages) {
    if (!reached_[id] || !has_where(protocol, id)) continue;
    Values values = protocol.variables.empty() ? Values() : values_in(state->alternatives.front());
    const ActionId where = protocol.expressions.action(where_of(protocol, id));
    if (Program(protocol, parts).act(index(where), values) == gt::detail::ActionResult::done)
      return protocol.messages[id].name;
  }
  return name(name_id(symbol));
}

std::vector<NamedSymbol> LazyDfa::named_symbols(const std::vector<MessageId>& messages) const {
  std::vector<NamedSymbol> found;
  for (const MessageId message : messages) {
    for (const SymbolId symbol : compiled_.alphabet.symbols_of[message])
      found.push_back({symbol, name_id_of(symbol, message)});
  }
  return sorted_set(std::move(found));
}

std::vector<std::string> LazyDfa::names(const std::vector<MessageId>& messages) const {
  std::vector<std::string> texts;
  std::set<std::string> seen;
  for (const NamedSymbol each : named_symbols(messages)) {
    std::string text = name(each.name);
    if (seen.insert(text).second) texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace gtc::monitor
