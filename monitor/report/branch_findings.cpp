#include "monitor/report/branch_findings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"
#include "monitor/engine/rough_tests.h"
#include "monitor/report/branch_steps.h"
#include "monitor/report/keyed_locks.h"

namespace gtc::monitor {
namespace {

using gt::detail::ActionResult;

/// Runs only the tests of the branches' states, as if the `ended` had no branch that is open.
struct EndedProgram {
  using Values = Valuation;

  Values read(gt::detail::WordReader words) const {
    return with_ended(program.interpreter().read(words));
  }
  Values with_ended(Values values) const {
    for (const EachId id : ended)
      values[index(*program.protocol().lowering->eaches[id].unended)] = 0;
    return values;
  }

  ActionResult act(std::uint32_t action, Values& values) const {
    const Program interpreter = program.interpreter(parts);
    const bool fails = interpreter.act(interpreter.relaxed(action, /*tests_locks=*/false),
                                       values) == ActionResult::refused;
    return fails ? ActionResult::refused : ActionResult::done;
  }

  const MonitorProgram& program;
  Parts parts;
  llvm::ArrayRef<EachId> ended;
};

/// Follows an event from the conversation into ever deeper branches of one alternative.
class BranchLocator {
 public:
  BranchLocator(const MonitorProgram& program, const Alternative& state, SymbolId symbol,
                Parts parts)
      : program_(program),
        state_(state),
        matches_(program.tables(), index(symbol)),
        parts_(parts),
        values_(program.values_in(state)) {}

  BranchContext locate(std::size_t most, Reach reach) && {
    do {
      find_awaited(most, reach);
    } while (found_.awaited.count == 0 && descend());
    if (found_.branch) found_.expected = expected_by(program_, state_, *found_.branch);
    return std::move(found_);
  }

 private:
  using Step = std::pair<MessageId, ActionId>;

  /// The `each` that are directly inside the branch that has been found so far.
  std::vector<EachId> inner_eaches() const {
    std::vector<EachId> inner;
    for (const EachId id : eaches_.ids()) {
      if (eaches_[id].outer == (found_.branch ? std::optional(found_.branch->id()) : std::nullopt))
        inner.push_back(id);
    }
    return inner;
  }

  /// The steps that the event matches in that branch, if the `ended` had no open branches.
  std::vector<Step> steps(llvm::ArrayRef<EachId> ended, bool must_be_next) const {
    const EndedProgram relaxed{program_, parts_, ended};
    std::vector<Step> found;
    const auto add = [&](std::uint32_t message, std::uint32_t action, Valuation values) {
      if (matches_.contains(message) &&
          (!must_be_next || relaxed.act(action, values) == ActionResult::done))
        found.emplace_back(id_at<MessageId>(message), id_at<ActionId>(action));
    };
    if (found_.branch) {
      const Valuation own = relaxed.with_ended(found_.branch->own_values(values_));
      for (const BranchState::Transition& each : found_.branch->state().transitions)
        add(index(each.message), index(each.action), own);
      return found;
    }
    const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
      add(move.message, action_of(program_.tables(), move), values);
    };
    for_each_move(program_.tables(), state_, visit, relaxed, matches_.filter);
    return found;
  }

  /// An `each` holds the event back if it is next once they have all ended, but not while that one
  /// alone is open. If there are several ways to the event, it may be that none does so alone.
  void find_awaited(std::size_t most, Reach reach) {
    const Valuation own = found_.branch ? found_.branch->own_values(values_) : values_;
    const auto open_count = [&](EachId id) {
      const std::optional<VariableId> counter = eaches_[id].unended;
      return counter ? static_cast<std::size_t>(own[index(*counter)].integer()) : 0;
    };
    std::vector<EachId> open = inner_eaches();
    std::erase_if(open, [&](EachId id) { return open_count(id) == 0; });
    if (open.empty() || !steps({}, true).empty() || steps(open, true).empty()) return;
    std::vector<EachId> awaited;
    llvm::copy_if(open, std::back_inserter(awaited), [&](EachId id) {
      std::vector<EachId> others = open;
      std::erase(others, id);
      return steps(others, true).empty();
    });
    const KeyCells outer = found_.branch ? found_.branch->key() : KeyCells();
    for (const EachId id : awaited.empty() ? open : awaited) {
      BranchList more = find_open_branches(protocol_, id, values_, outer, most, reach);
      more.count = std::max(more.count, open_count(id));
      found_.awaited.append(std::move(more), most);
    }
  }

  /// Goes on into the event's branch of an inner `each`. It prefers a step that is next, and then a
  /// branch that has started.
  bool descend() {
    std::vector<Step> candidates = steps({}, true);
    if (candidates.empty()) candidates = steps({}, false);
    std::optional<KeyedBranch> best;
    for (const EachId id : inner_eaches()) {
      for (const Step& step : candidates) {
        if (!best || !best->has_started()) {
          if (auto branch = branch_of_step(protocol_, id, step.first, step.second, values_, parts_))
            best = std::move(branch);
        }
      }
    }
    if (best) found_.branch = best;
    return best.has_value();
  }

  const MonitorProgram& program_;
  const Protocol& protocol_ = program_.protocol();
  const IdVector<EachId, LoweredEach>& eaches_ = protocol_.lowering->eaches;
  const Alternative& state_;
  gt::detail::Matches matches_;
  Parts parts_;
  Valuation values_;
  BranchContext found_;
};

}  // namespace

KeyValues keys_of_event(const MonitorProgram& program, SymbolId symbol, Parts parts) {
  const Protocol& protocol = program.protocol();
  KeyValues keys;
  if (!protocol.lowering) return keys;
  for (const KeyId key : protocol.keys.ids()) {
    for (const MessageId message : program.alphabet().symbols[symbol].messages) {
      const std::optional<KeyCells> cells = cells_in_event(protocol, message, key, parts);
      if (!cells) continue;
      llvm::append_range(keys, values_of_keys(protocol, key, *cells));
      break;
    }
  }
  return keys;
}

std::vector<MessageId> expected_within(Reach reach, LazyDfa& dfa, const State& state) {
  return reach == Reach::whole || !dfa.program().has_collections()
             ? dfa.unlocked(state)
             : roughly_allowed(dfa.program(), state->alternatives, CostlyTests::hold);
}

BranchContext branch_context(const MonitorProgram& program, const State& state, SymbolId symbol,
                             Parts parts, std::size_t most, Reach reach) {
  if (!program.protocol().lowering) return {};
  for (const Alternative& each : state->alternatives) {
    BranchContext found = BranchLocator(program, each, symbol, parts).locate(most, reach);
    if (found.branch || found.awaited.count > 0) return found;
  }
  return {};
}

std::vector<MessageId> expected_of_branch(const MonitorProgram& program,
                                          const BranchContext& context, SymbolId symbol,
                                          gt::Reason reason) {
  std::vector<MessageId> messages = context.expected;
  if (reason != gt::Reason::condition) {
    std::erase_if(messages, [&](MessageId id) {
      return llvm::is_contained(program.alphabet().symbols[symbol].messages, id);
    });
  }
  return messages;
}

std::optional<KeyedBranch> branch_with_keys(const MonitorProgram& program, const State& state,
                                            llvm::ArrayRef<KeyId> keys, const KeyCells& cells) {
  const Protocol& protocol = program.protocol();
  if (keys.empty() || state->alternatives.empty()) return std::nullopt;
  const auto width = [&](KeyId key) { return key_columns(protocol.keys[key]).size(); };
  for (const EachId id : protocol.lowering->eaches.ids()) {
    const std::vector<KeyId>& own = protocol.lowering->eaches[id].keys;
    if (!std::ranges::is_permutation(own, keys)) continue;
    KeyCells reordered;
    for (const KeyId key : own) {
      std::size_t first = 0;
      for (const KeyId earlier : keys) first += earlier < key ? width(earlier) : 0;
      llvm::append_range(reordered,
                         llvm::ArrayRef<gt::detail::Cell>(cells).slice(first, width(key)));
    }
    KeyedBranch branch(protocol, id, program.values_in(state->alternatives.front()), reordered);
    if (branch.has_started()) return branch;
  }
  return std::nullopt;
}

bool has_branch(const MonitorProgram& program, const State& state, std::string_view agent) {
  const Protocol& protocol = program.protocol();
  return protocol.lowering && protocol.keys.ids().any([&](KeyId key) {
    return protocol.keys[key].type == Key::Type::role &&
           branch_with_keys(program, state, key, {to_cell(agent, FieldType::string)});
  });
}

BranchList open_branches(const MonitorProgram& program, const State& state, std::size_t most) {
  const Protocol& protocol = program.protocol();
  BranchList open;
  if (!protocol.lowering || state->alternatives.empty()) return open;
  const Valuation values = program.values_in(state->alternatives.front());
  for (const EachId id : protocol.lowering->eaches.ids())
    open.append(find_open_branches(protocol, id, values, {}, most, Reach::whole), most);
  return open;
}

BranchList started_branches(const MonitorProgram& program, const Alternative& state,
                            std::size_t most) {
  const Protocol& protocol = program.protocol();
  BranchList started;
  if (!protocol.lowering) return started;
  const Valuation values = program.values_in(state);
  // A branch in which nothing can follow tells least, so it is listed only if there is room.
  for (const bool is_over : {false, true}) {
    for (const EachId id : protocol.lowering->eaches.ids()) {
      const LoweredEach& each = protocol.lowering->eaches[id];
      BranchList more = find_branches(protocol, id, values, {}, most, Reach::bounded, [&](Row row) {
        return KeyedBranch(protocol, id, values, row).state().transitions.empty() == is_over;
      });
      more.count = is_over ? values.collections[index(each.map)].size() : 0;
      started.append(std::move(more), most);
    }
  }
  return started;
}

std::vector<MessageId> expected_by(const MonitorProgram& program, const Alternative& state,
                                   const KeyedBranch& branch) {
  const Expressions& expressions = program.protocol().expressions;
  const Valuation own = branch.own_values(program.values_in(state));
  Evaluator evaluator(expressions, own);
  branch.bind(evaluator);
  std::vector<MessageId> messages;
  for (const auto& [message, action, target] : branch.state().transitions) {
    if (is_unlocked(program.tables(), state, index(message)) &&
        !is_locked_in(program, own, branch, message) &&
        may_hold(expressions, own, evaluator, expressions[action].guard, CostlyTests::hold) &&
        may_hold(expressions, own, evaluator, expressions[action].where, CostlyTests::hold))
      messages.push_back(message);
  }
  return sorted_set(std::move(messages));
}

std::vector<History::Entry> history_of(const MonitorProgram& program, const KeyedBranch& branch) {
  std::vector<History::Entry> events;
  const std::optional<std::uint32_t> first = branch.each().history_column;
  const std::uint64_t symbols = program.alphabet().symbols.size();
  for (std::uint32_t i = 0; first && i < LoweredEach::history_length; ++i) {
    const std::uint64_t packed = branch[*first + i].word;
    if (packed <= symbols) break;
    const auto symbol = id_at<SymbolId>((packed - 1) % symbols);
    const LogLine position = (packed - 1) / symbols;
    events.push_back(program.timer_of(symbol) ? History::Entry::timeout(position, symbol)
                                              : History::Entry(position, name_id(symbol)));
  }
  return events;
}

}  // namespace gtc::monitor
