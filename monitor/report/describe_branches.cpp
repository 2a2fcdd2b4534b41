// The part of describe.h that puts the branches of an `each`, and their timers, into words.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/report/describe.h"

namespace gtc::monitor {
namespace {

/// "a, b or c", cut short.
std::string one_of_messages(const MonitorProgram& program, const std::vector<MessageId>& messages) {
  constexpr std::size_t most = 5;
  std::vector<std::string> names =
      texts_of(messages, [&](MessageId id) { return program.protocol().messages[id].name; });
  if (names.size() > most) {
    names.resize(most);
    names.back() = counted(messages.size() - most + 1, "other");
  }
  return listed(names, "or");
}

bool has_transition(const MonitorProgram& program, const BranchState& state, SymbolId symbol) {
  return llvm::any_of(state.transitions, [&](const BranchState::Transition& each) {
    return std::ranges::binary_search(program.alphabet().symbols_of[each.message], symbol);
  });
}

/// "id 1, id 2 and 8 others are open". The keys of the branch around them are left out.
std::string describe_awaited(const BranchContext& context) {
  constexpr std::size_t most = 3;
  const auto& [first, count] = context.awaited;
  if (first.empty())
    return concat(counted(count, "exchange"), count == 1 ? " is" : " are", " open");
  const std::size_t outer = context.branch ? context.branch->each().keys.size() : 0;
  std::vector<std::string> names =
      texts_of(llvm::ArrayRef(first).take_front(most), [&](const KeyedBranch& branch) {
        KeyValues keys = branch.keys();
        keys.erase(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(outer));
        return keys.size() > 1 && count > 1 ? concat("(", to_text(keys), ")") : to_text(keys);
      });
  if (count > names.size()) names.push_back(counted(count - names.size(), "other"));
  return concat(listed(names, "and"), count == 1 ? " is open" : " are open");
}

/// A key without a type may have been given as an int in one event, and as a string in another.
std::vector<std::string> note_other_type(const MonitorProgram& program, const State& state,
                                         const KeyedBranch& branch) {
  const Protocol& protocol = program.protocol();
  if (protocol.keys[branch.each().keys.back()].type != Key::Type::integer_or_string) return {};
  KeyCells key = branch.key();
  const auto own = llvm::MutableArrayRef<gt::detail::Cell>(key).take_back(3);
  const std::string digits = std::to_string(own[1].integer());
  std::int64_t number = 0;
  const bool is_integer = own[0].boolean();
  if (!is_integer && llvm::StringRef(own[2].string()).getAsInteger(10, number)) return {};
  llvm::copy(gt::detail::cells(!is_integer, number,
                               is_integer ? std::string_view(digits) : std::string_view()),
             own.begin());
  const KeyedBranch other(protocol, branch.id(), program.values_in(state->alternatives.front()),
                          key);
  if (!other.has_started()) return {};
  return {concat("there is one with ", to_text(other.keys()),
                 ", but an int and a string are different values")};
}

}  // namespace

std::string describe_key_names(const KeyedBranch& branch) {
  return listed(texts_of(branch.keys(), &KeyValue::name), "and");
}

std::string describe_waiting(const MonitorProgram& program, const Alternative& state,
                             const KeyedBranch& branch) {
  const std::vector<MessageId> expected = expected_by(program, state, branch);
  return expected.empty() ? "can take no event now"
                          : "expects " + one_of_messages(program, expected);
}

std::optional<Explanation> explain_by_branches(const MonitorProgram& program,
                                               const std::string& name, const State& state,
                                               SymbolId symbol, const BranchContext& context) {
  const std::optional<KeyedBranch>& branch = context.branch;
  Explanation found{gt::Reason::unexpected,
                    concat(branch ? for_keys(branch->keys()) : "", name, " cannot come")};
  if (context.awaited.count > 0) {
    found.message += " while " + describe_awaited(context);
    return found;
  }
  if (!branch) return std::nullopt;

  const std::string keys = describe_key_names(*branch);
  const bool can_start = has_transition(program, branch->each().states.front(), symbol);
  if (branch->state_number() == 0 && !can_start) {
    found.message += concat(": no exchange with that ", keys, " is open");
    found.notes = note_other_type(program, state, *branch);
  } else if (branch->state().transitions.empty() && can_start) {
    found.message +=
        concat(" again: that ", keys, branch->keys().size() > 1 ? " were" : " was", " used before");
    found.notes.emplace_back(
        "to allow a value again once it is free, repeat the body of the `each` with `*`");
  } else if (branch->state().transitions.empty()) {
    found.message += concat(": the exchange with that ", keys, " has ended");
  } else {
    found.message +=
        concat(" now: that exchange ",
               can_start && branch->state().ending == ExprId::no ? "is still open, and " : "",
               context.expected.empty() ? "can take no event"
                                        : "expects " + one_of_messages(program, context.expected));
  }
  return found;
}

KeyValues keys_of_firing(const Protocol& protocol, const Firing& firing) {
  if (firing.keys.empty()) return {};
  return values_of_keys(protocol, protocol.timers[firing.timer].keys, cells_of_keys(firing.keys));
}

std::string describe_timer(const Protocol& protocol, const Firing& firing) {
  const Timer& timer = protocol.timers[firing.timer];
  const bool is_computed = timer.computed_duration && firing.duration >= Duration();
  return concat(for_keys(keys_of_firing(protocol, firing)), to_text(protocol, timer),
                is_computed ? concat(", which was ", to_text(firing.duration)) : "");
}

}  // namespace gtc::monitor
