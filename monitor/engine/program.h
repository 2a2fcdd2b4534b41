// A spec in the form that a monitor steps.
#pragma once

#include <llvm/ADT/SmallBitVector.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/branches/timeout_liveness.h"
#include "compiler/branches/timer_system.h"
#include "compiler/data/unmet_condition.h"
#include "compiler/driver/global_type.h"
#include "compiler/model/actions/compiled_actions.h"
#include "monitor/engine/history.h"
#include "monitor/engine/state_set.h"

namespace gtc::monitor {

/// The values of an event that conditions and assignments read. Empty if they read none.
using Parts = llvm::ArrayRef<gt::Value>;

/// The conditions that refuse an event.
struct UnmetConditions {
  /// Each comes with the message that it holds back, unless it may hold back several.
  std::vector<std::pair<std::optional<MessageId>, UnmetCondition>> all;
  /// True if the event's verdict is `overflow`, and not `condition`.
  bool is_out_of_range = false;
};

/// Those events of a symbol that reports call by one name.
struct NamedSymbol {
  SymbolId symbol;
  NameId name;

  auto operator<=>(const NamedSymbol&) const = default;
};

/// The event parts in which expressions read each clock. One that none reads is absent.
struct ClockParts {
  static void set(Values& parts, std::optional<PartId> part, const gt::Value& value) {
    if (part) parts[index(*part)] = value;
  }

  std::optional<PartId> now;
  std::optional<PartId> position;
  std::optional<PartId> ticks;
  std::optional<PartId> duration;
};

/// All that monitors of one spec have in common: its tables, timers and names. It is a global type,
/// a finished Dfa such as a role's view, or a Petri net. A LazyDfa steps it.
///
/// Any number of threads may share a program, since it never changes. That includes the protocol's
/// pool of expressions: the constructor makes every expression that a monitor needs, and code that
/// makes others must work on a copy of the protocol.
class MonitorProgram {
 public:
  /// `dfa` may be null. Otherwise it is the type's minimal DFA, whose edges coverage then counts.
  MonitorProgram(std::unique_ptr<const driver::LazyType> type, std::shared_ptr<const Dfa> dfa,
                 const Budget& budget);
  /// A program that steps a Dfa without data. Each of its states becomes a point of the tables.
  MonitorProgram(const std::shared_ptr<const Dfa>& dfa, const Budget& budget);
  /// A program that steps sets of markings. Its tables are empty. `dfa` is as for a type.
  MonitorProgram(const driver::PetriNet& net, std::shared_ptr<const Dfa> dfa, const Budget& budget);

  const Vocabulary& vocabulary() const { return type_->vocabulary; }
  const Protocol& protocol() const { return type_->vocabulary.protocol(); }
  const Alphabet& alphabet() const { return type_->vocabulary.alphabet(); }
  bool is_used(MessageId message) const { return type_->vocabulary.is_used(message); }
  const LazySystem& system() const { return type_->system; }
  const gt::detail::LazyTables& tables() const { return tables_; }

  /// The minimal DFA, or null if none was built.
  const Dfa* dfa() const { return dfa_.get(); }
  const Automaton* automaton() const { return dfa_ ? &dfa_->automaton() : nullptr; }
  static LabelId label_of(SymbolId symbol) { return id_at<LabelId>(index(symbol)); }
  /// The role whose view this is. Absent for a whole protocol.
  std::optional<RoleId> role() const { return labelled().role(); }
  bool is_between_others(SymbolId symbol) const { return labelled().is_between_others(symbol); }

  /// Null unless the program steps a net.
  const driver::PetriNet* net() const { return net_ ? &*net_ : nullptr; }
  /// The budget's limit on states, which also bounds the searches of a monitor.
  std::size_t max_states() const { return max_states_; }

  /// The sorted messages that coverage counts: those that some step takes, as far as is known.
  std::vector<MessageId> used_messages() const;
  /// What is left of the type in `state`, or its marking. Of a Dfa, only the next events are shown.
  std::string describe(const Alternative& state, std::size_t max_length) const;

  // Data.

  /// True if the values of an event can decide which step it takes.
  bool has_data() const { return type_->vocabulary.has_data(); }
  /// True if it has data, or if the `where` of a deadline reads an event's values.
  bool reads_values() const { return reads_values_; }
  /// The variables that a conversation must give a value at its start.
  const std::vector<VariableId>& inputs() const { return inputs_; }
  /// Completes the values of the inputs with the first values of the other variables. Throws
  /// Failure if one is out of range, or if they break an assumption.
  void initialize(Values& values) const;
  bool has_collections() const { return protocol().expressions.collection_count() > 0; }
  /// What runs the actions on an event with these parts, or on none.
  Program interpreter(Parts parts = {}) const {
    return Program(protocol(), parts, &system().plan, &compiled_);
  }
  /// The result points into `state`.
  Valuation values_in(const Alternative& state) const {
    return gt::detail::values_in(tables_, state, interpreter());
  }
  /// The same for the first member of a compact state.
  Valuation values_in(const CompactState& state) const;

  /// Whether a step that was refused as `condition` has a value that does not fit its type.
  bool is_out_of_range(const State& state, SymbolId symbol, Parts parts) const;
  /// Explains a step that was refused as `condition`.
  UnmetConditions unmet_conditions(const State& state, SymbolId symbol, Parts parts) const;
  /// The conditions of the messages that the type has next, but that the variables alone rule out.
  UnmetConditions unmet_conditions(const State& state) const;
  /// A guard that keeps a state from ending, if nothing but guards does.
  std::optional<UnmetCondition> unmet_end_condition(const State& state) const;

  // Timers.

  const gt::detail::TimerTables& timers() const { return timer_tables_; }
  /// Null unless a timer has keys or a computed duration.
  const gt::detail::DynamicTables* dynamic_timers() const {
    return dynamic_tables_ ? &*dynamic_tables_ : nullptr;
  }
  /// Whether `main` reaches a timeout, an event that arms a deadline, or a `now`.
  bool needs_clock() const { return needs_clock_; }
  const ClockParts& clock_parts() const { return clock_parts_; }
  /// Adds to the parts of an event its time and its place in the log, if the spec reads them.
  void stamp(Values& parts, Duration time, LogLine position) const {
    if (!clock_parts_.now && !clock_parts_.position) return;
    parts.resize(protocol().expressions.part_count());
    if (clock_parts_.now)
      parts[index(*clock_parts_.now)] =
          gt::detail::in_seconds(time.count(), timer_system_.per_second);
    ClockParts::set(parts, clock_parts_.position, position);
  }
  /// The timer whose timeout this symbol is, if any.
  std::optional<TimerId> timer_of(SymbolId symbol) const {
    return gtc::timer_of(protocol(), alphabet().symbols[symbol]);
  }
  /// The timer of each of the symbol's effects, and the condition for having that effect. Empty if
  /// none of them has a condition.
  llvm::ArrayRef<std::pair<TimerId, ActionId>> timer_conditions(SymbolId symbol) const {
    return timer_conditions_[symbol];
  }
  /// Tests those conditions on an event, before its step, and notes in `unmet` which ones fail.
  /// Returns a timer for which that is unclear, because its `where` is out of range, or holds in
  /// only some of the states that take the event. Such an event is an `overflow`.
  std::optional<TimerId> test_timers(const State& state, SymbolId symbol, Parts parts,
                                     llvm::SmallBitVector& unmet) const;
  /// Disarms the timeouts that can no longer fire. See Note [Live timeouts].
  void clear_dead_bits(Alternatives& states) const;

  // The names that reports give events.

  std::string name(NameId id) const;
  /// The name of an event of `symbol` when `message` takes it.
  NameId name_id_of(SymbolId symbol, MessageId message) const {
    return is_divided_[symbol] ? id_at<NameId>(tables_.symbol_count + index(message))
                               : name_id(symbol);
  }
  /// The message that a name stands for. Absent if it stands for a symbol.
  std::optional<MessageId> message_of(NameId id) const;
  /// The name of a refused event: that of a message whose `where` it meets, or else its symbol's.
  std::string name_of_event(const State& state, SymbolId symbol, Parts parts) const;
  /// The names of the events of some messages, sorted by symbol.
  std::vector<NamedSymbol> named_symbols(const std::vector<MessageId>& messages) const;
  /// The same names as distinct texts.
  std::vector<std::string> names(const std::vector<MessageId>& messages) const;

 private:
  const Vocabulary& labelled() const { return dfa_ ? *dfa_ : vocabulary(); }
  void prepare_timers();
  void prepare_names();

  std::unique_ptr<const driver::LazyType> type_;
  std::shared_ptr<const Dfa> dfa_;
  std::optional<driver::PetriNet> net_;
  std::size_t max_states_;
  bool has_tables_of_dfa_ = false;
  gt::detail::LazyTables tables_;

  bool reads_values_;
  CompiledActions compiled_;
  std::vector<VariableId> inputs_;
  /// An action that tests each assumption.
  std::vector<ActionId> assumptions_;

  LazyLiveness liveness_;
  TimerSystem timer_system_;
  gt::detail::TimerTables timer_tables_;
  IdVector<SymbolId, std::vector<std::pair<TimerId, ActionId>>> timer_conditions_;
  std::optional<gt::detail::DynamicTables> dynamic_tables_;
  ClockParts clock_parts_;
  bool needs_clock_ = false;

  /// A symbol is divided if only a `where` tells its messages apart.
  IdVector<SymbolId, bool> is_divided_;
  std::map<SymbolId, std::string> divided_names_;
  /// An action that tests each message's `where`. It is `none` for a message that is not used.
  IdVector<MessageId, ActionId> wheres_;
};

struct ProgramOptions {
  /// Unless this is empty, the program is that role's view.
  std::string_view role = {};
  /// Whether the program is to have the minimal DFA, if that is within the budget.
  bool wants_dfa = false;
  /// Whether the caller will list all states. A net with too many markings is then run by its DFA.
  bool lists_states = false;
  BranchHistory branch_history = BranchHistory::none;
};

/// Builds the program of a global type or a net. Returns null if an error was reported. Throws
/// Failure.
std::unique_ptr<const MonitorProgram> build_program(const driver::Spec& spec,
                                                    ProgramOptions options, const Budget& budget,
                                                    Diagnostics& diagnostics);

}  // namespace gtc::monitor
