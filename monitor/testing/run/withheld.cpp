#include "monitor/testing/run/withheld.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

#include "compiler/support/text.h"

namespace gtc::testing {
namespace {

/// The messages that the type, a constraint or a timer uses. Any other message only helps to define
/// one of these, by being named after its `except`.
std::set<MessageId> messages_with_effect(const monitor::MonitorProgram& program) {
  std::set<MessageId> messages;
  const auto add = [&](const auto& more) { messages.insert(more.begin(), more.end()); };
  add(program.used_messages());
  for (const Constraint& constraint : program.protocol().constraints) {
    add(constraint.awaited);
    add(constraint.since);
  }
  for (const Timer& timer : program.protocol().timers) {
    add(timer.starts);
    add(timer.answers);
  }
  return messages;
}

bool has_unlisted_field(const Protocol& protocol, const Example& event,
                        const std::vector<MessageId>& messages) {
  std::set<std::string> listed;
  for (const MessageId id : messages) {
    for (const FieldPattern& field : protocol.messages[id].fields) listed.insert(field.name);
  }
  return llvm::any_of(event.fields, [&](const auto& each) { return !listed.contains(each.first); });
}

std::set<SymbolId> padded_symbols(const monitor::MonitorProgram& program, const Examples& examples,
                                  const IdVector<SymbolId, bool>& is_ours) {
  const std::set<MessageId> with_effect = messages_with_effect(program);
  std::map<std::vector<MessageId>, std::vector<SymbolId>> alike;
  for (const SymbolId symbol : is_ours.ids()) {
    std::vector<MessageId> messages = program.alphabet().symbols[symbol].messages;
    std::erase_if(messages, [&](MessageId id) { return !with_effect.contains(id); });
    if (is_ours[symbol]) alike[messages].push_back(symbol);
  }
  std::set<SymbolId> padded;
  for (const auto& [messages, symbols] : alike) {
    std::vector<SymbolId> found;
    for (const SymbolId symbol : symbols) {
      if (has_unlisted_field(program.protocol(), examples.event(symbol), messages))
        found.push_back(symbol);
    }
    if (found.size() < symbols.size()) padded.insert(found.begin(), found.end());
  }
  return padded;
}

}  // namespace

std::set<SymbolId> withheld_symbols(const monitor::MonitorProgram& program,
                                    const Examples& examples,
                                    const IdVector<SymbolId, bool>& is_ours,
                                    const std::vector<std::string>& avoided) {
  std::set<SymbolId> withheld;
  if (program.automaton() == nullptr) withheld = padded_symbols(program, examples, is_ours);
  const std::vector<std::string> names = texts_of(program.protocol().messages, &Message::name);
  for (const std::string& name : avoided) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      throw Failure(Code::usage, concat("the spec has no message ", ticked(name)),
                    suggest(name, names, "`--avoid` takes the name of a message"));
    const auto id = id_at<MessageId>(static_cast<std::size_t>(found - names.begin()));
    for (const SymbolId symbol : program.alphabet().symbols_of[id]) withheld.insert(symbol);
  }
  return withheld;
}

}  // namespace gtc::testing
