#include "compiler/instance/copied_rules.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

template <class KeySet>
KeyNumbers only_those_of(const KeySet& keys, KeyNumbers numbers) {
  std::erase_if(numbers, [&](const auto& entry) { return !llvm::is_contained(keys, entry.first); });
  return numbers;
}

}  // namespace

ExprId test_of_key(Copies& copies, const Mention& mention, llvm::ArrayRef<KeyColumns> tracked,
                   std::size_t number) {
  Expressions& expressions = copies.protocol.expressions;
  const KeyColumns read = key_values(copies.protocol, mention);
  const auto equals = [&](const KeyColumns& value) {
    llvm::SmallVector<ExprId> columns;
    for (const auto& [left, right] : llvm::zip(read, value))
      columns.push_back(expressions.make(Op::equal, {left, right}));
    return expressions.all(columns);
  };
  llvm::SmallVector<ExprId> tests;
  if (number < tracked.size()) {
    tests = expressions.conjuncts(equals(tracked[number]));
  } else {
    for (const KeyColumns& value : tracked) tests.push_back(expressions.negation(equals(value)));
  }
  copies.key_tests.insert(tests.begin(), tests.end());
  return expressions.all(tests);
}

CopiedRules::CopiedRules(const Protocol& source, Copies& copies)
    : source_(source),
      copies_(copies),
      keys_(source.messages.size()),
      variants_(source.messages.size()) {
  const auto split = [&](MessageId id, const Keys& keys) {
    for (const KeyId key : keys) {
      if (mention_of(source.messages[id], key) != nullptr) keys_[id].insert(key);
    }
  };
  for (const Constraint& constraint : source.constraints) {
    split(constraint.subject, constraint.keys);
    for (const MessageId id : llvm::concat<const MessageId>(constraint.awaited, constraint.since))
      split(id, constraint.keys);
  }
  for (const Timer& timer : source.timers) {
    if (timer.timeout) split(*timer.timeout, timer.keys);
  }
  for (const MessageId id : source.messages.ids()) {
    if (keys_[id].empty()) variants_[id].emplace(KeyNumbers(), id);
  }
}

MessageId CopiedRules::add_message(Message message, MessageId original) {
  Alphabet& alphabet = copies_.alphabet;
  alphabet.symbols_of.add(alphabet.symbols_of[original]);
  alphabet.own_symbol.add(alphabet.own_symbol[original]);
  return copies_.protocol.messages.add(std::move(message));
}

MessageId CopiedRules::variant(MessageId message, const KeyNumbers& numbers) {
  const auto [entry, is_new] =
      variants_[message].try_emplace(only_those_of(keys_[message], numbers));
  if (is_new) entry->second = add_message(source_.messages[message], message);
  return entry->second;
}

bool CopiedRules::has_others(const KeyNumbers& numbers) const {
  return llvm::any_of(numbers, [&](const auto& entry) {
    return entry.second > copies_.values[entry.first].size();
  });
}

/// The variants that agree with `numbers` on the keys that both have. If there are none, the result
/// is the message itself, which no term then takes.
std::vector<MessageId> CopiedRules::variants_for(MessageId message,
                                                 const KeyNumbers& numbers) const {
  std::vector<MessageId> found;
  for (const auto& [own, id] : variants_[message]) {
    if (llvm::all_of(own, [&](const auto& entry) {
          return !numbers.contains(entry.first) || numbers.at(entry.first) == entry.second;
        }))
      found.push_back(id);
  }
  return found.empty() ? std::vector{message} : found;
}

Condition CopiedRules::condition_for(const Condition& condition, const KeyNumbers& numbers) const {
  Condition made{condition.kind, condition.span};
  for (const Condition& operand : condition.operands)
    made.operands.push_back(condition_for(operand, numbers));
  if (condition.kind != Condition::Kind::seen) return made;
  made.kind = Condition::Kind::any;
  for (const MessageId id : variants_for(condition.message, numbers))
    made.operands.push_back({Condition::Kind::seen, condition.span, id});
  return made.operands.size() == 1 ? made.operands.front() : made;
}

void CopiedRules::add_constraint(const Constraint& constraint, MessageId subject,
                                 const KeyNumbers& numbers) {
  const auto all_variants = [&](const std::vector<MessageId>& messages) {
    std::vector<MessageId> found;
    for (const MessageId id : messages) llvm::append_range(found, variants_for(id, numbers));
    std::erase(found, subject);
    return sorted_set(std::move(found));
  };
  // The subject's other variants share this memory, and so clear it too.
  std::vector<MessageId> clearing = constraint.since;
  clearing.push_back(constraint.subject);
  copies_.protocol.constraints.add({subject, condition_for(constraint.condition, numbers),
                                    all_variants(constraint.awaited), all_variants(clearing),
                                    constraint.initially_unlocked});
}

/// A timeout is armed by events and not by names. So each of its `starts` becomes a message that no
/// term takes, whose `where` also asks for these values.
void CopiedRules::add_timeout(const Timer& timer, MessageId timeout, const KeyNumbers& numbers) {
  Protocol& protocol = copies_.protocol;
  Timer made{timer.span, timer.duration, {}, timeout};
  std::vector<MessageId> broad;
  for (const MessageId start : timer.starts) {
    Message arming = source_.messages[start];
    llvm::SmallVector<ExprId> conditions{where_of(protocol, start)};
    for (const auto& [key, number] : numbers) {
      if (const Mention* mention = mention_of(arming, key)) {
        conditions.push_back(test_of_key(copies_, *mention, copies_.values[key], number));
      } else {
        broad.push_back(start);
      }
    }
    arming.action = protocol.expressions.action(protocol.expressions.all(conditions));
    made.starts.push_back(add_message(std::move(arming), start));
    for (const SymbolId symbol : copies_.alphabet.symbols_of[start])
      copies_.alphabet.symbols[symbol].messages.push_back(made.starts.back());
  }
  protocol.messages[timeout].timer = protocol.timers.add(std::move(made));
  if (!broad.empty())
    copies_.broadly_armed.push_back({timeout, numbers, copies_.alphabet.symbols_of_any(broad)});
}

void CopiedRules::finish() {
  Protocol& protocol = copies_.protocol;
  protocol.constraints = {};
  for (const Constraint& constraint : source_.constraints) {
    for (const auto& [all, subject] : variants_[constraint.subject]) {
      const KeyNumbers numbers = only_those_of(constraint.keys, all);
      if (!has_others(numbers)) add_constraint(constraint, subject, numbers);
    }
  }
  // The source's timers stay as deadlines, which the checks ignore. A witness still needs values
  // for the fields that they read.
  for (const TimerId id : source_.timers.ids()) {
    const Timer& timer = source_.timers[id];
    if (!timer.timeout) continue;
    protocol.timers[id].timeout.reset();
    for (const auto& [all, timeout] : variants_[*timer.timeout]) {
      const KeyNumbers numbers = only_those_of(timer.keys, all);
      if (!has_others(numbers)) add_timeout(timer, timeout, numbers);
    }
  }
}

}  // namespace gtc
