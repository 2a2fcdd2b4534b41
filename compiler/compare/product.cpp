// The search in the product of Note [Comparing with data].
#include <llvm/ADT/STLExtras.h>

#include "compiler/automata/explore.h"
#include "compiler/compare/joint_data.h"
#include "compiler/data/reachability.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

using PairedStates = std::array<StateId, 2>;

/// The timers of both specs as variables: when each is due, and whether a deadline is armed. If the
/// comparison needs no timers, all its conditions hold and it assigns nothing.
class Clocks {
 public:
  Clocks(const Pairing& pairing, JointData& data)
      : pairing_(pairing), data_(data), expressions_(data.expressions()) {
    has_timers_ = !data.are_timers_covered();
    is_needed_ = has_timers_ || llvm::any_of(pairing.specs(), [](const Dfa* each) {
                   return reads_now(each->protocol());
                 });
    if (!is_needed_) return;
    now_ = expressions_.clock(Op::now);
    last_ = add(0.0);
    for (const std::size_t side : {0U, 1U}) {
      for (const TimerId id : timers(side).ids()) {
        if (has_timers_)
          clocks_.at(side).push_back(
              {id, add(0.0), timers(side)[id].timeout ? ExprId::yes : add(false)});
      }
    }
  }

  ExprId start() const { return expressions_.all(first_values_); }

  /// That the event comes no later than any timer of the side would fire. A `timeout` comes just
  /// then.
  ExprId is_in_time(std::size_t side, StateId state, std::optional<TimerId> timeout) {
    if (!is_needed_) return ExprId::yes;
    llvm::SmallVector<ExprId> all{compare(Op::at_least, now_, last_)};
    for (const Clock& each : clocks_.at(side)) {
      const ExprId due = timeout ? fires_at(each) : each.due;
      const Op order = each.timer < timeout ? Op::less : Op::at_most;
      all.push_back(each.timer == timeout
                        ? compare(Op::equal, now_, due)
                        : expressions_.any({expressions_.negation(is_running(side, state, each)),
                                            compare(order, now_, due)}));
    }
    return expressions_.all(all);
  }

  /// Adds what an event of `symbol` does to the clocks. `effects` has those of both specs' moves.
  void add_effects(SymbolId symbol, Assignments& effects) {
    if (!is_needed_) return;
    Assignments own{{variable_of(last_), now_}};
    for (const std::size_t side : {0U, 1U}) {
      for (const Clock& each : clocks_.at(side)) {
        const JointData::TimerTerms& terms = data_.timer(side, each.timer);
        const auto when = [&](const JointData::Triggers& triggers) {
          return triggers.contains(symbol) ? triggers.at(symbol) : ExprId::no;
        };
        const bool is_deadline = each.is_armed != ExprId::yes;
        const ExprId goes_on =
            is_deadline
                ? expressions_.all({each.is_armed, expressions_.negation(when(terms.answers))})
                : ExprId::no;
        const ExprId due =
            expressions_.make(Op::add, {now_, later_of(expressions_.after(effects, terms.duration),
                                                       expressions_.literal(0.0))});
        const ExprId starts =
            expressions_.all({when(terms.starts), expressions_.negation(goes_on)});
        own.push_back(
            {variable_of(each.due), expressions_.make(Op::choose, {starts, due, each.due})});
        if (is_deadline)
          own.push_back(
              {variable_of(each.is_armed), expressions_.any({goes_on, when(terms.starts)})});
      }
    }
    llvm::append_range(effects, own);
  }

  /// For each deadline that `own` must meet: that it runs out before any timer that `own` knows of,
  /// or any timeout.
  std::vector<std::pair<TimerId, ExprId>> missed_first(PairedStates states) {
    std::vector<std::pair<TimerId, ExprId>> found;
    for (const Clock& missed : clocks_.at(pairing_.other)) {
      const Timer& timer = timers(pairing_.other)[missed.timer];
      if (timer.timeout || !pairing_.must_meet(timer)) continue;
      llvm::SmallVector<ExprId> all{missed.is_armed};
      for (const std::size_t side : {0U, 1U}) {
        for (const Clock& each : clocks_.at(side)) {
          if (side == pairing_.own || each.is_armed == ExprId::yes)
            all.push_back(
                expressions_.any({expressions_.negation(is_running(side, states.at(side), each)),
                                  compare(Op::greater, each.due, missed.due)}));
        }
      }
      found.emplace_back(missed.timer, expressions_.all(all));
    }
    return found;
  }

  std::optional<double> seconds_of(const Literals& parts) const {
    if (!is_needed_) return std::nullopt;
    return parts.empty() ? 0 : to_value(parts[expressions_[now_].number]).floating();
  }

 private:
  struct Clock {
    TimerId timer;
    ExprId due;
    /// It is `yes` for a timeout, of which the automaton knows that.
    ExprId is_armed;
  };

  const IdVector<TimerId, Timer>& timers(std::size_t side) const {
    return pairing_.spec(side).protocol().timers;
  }
  VariableId variable_of(ExprId leaf) const { return id_at<VariableId>(expressions_[leaf].number); }
  ExprId compare(Op op, ExprId a, ExprId b) const { return expressions_.make(op, {a, b}); }
  ExprId later_of(ExprId a, ExprId b) const {
    return expressions_.make(Op::choose, {compare(Op::less, a, b), b, a});
  }
  ExprId fires_at(const Clock& clock) const { return later_of(clock.due, last_); }

  ExprId add(const Literal& first) {
    Protocol& protocol = data_.protocol();
    const ExprId made =
        protocol.expression_of(protocol.variables.add({"", {}, type_of_literal(first)}));
    first_values_.push_back(compare(Op::equal, made, expressions_.literal(first)));
    return made;
  }

  ExprId is_running(std::size_t side, StateId state, const Clock& clock) {
    if (clock.is_armed != ExprId::yes) return clock.is_armed;
    llvm::SmallVector<ExprId> ways;
    for (const auto& [symbol, moves] : data_.moves(side, state)) {
      for (const JointData::Move& each : moves) {
        if (pairing_.timeout_of(side, each.edge.label) == clock.timer)
          ways.push_back(each.condition);
      }
    }
    return expressions_.any(ways);
  }

  const Pairing& pairing_;
  JointData& data_;
  Expressions& expressions_;
  bool has_timers_;
  bool is_needed_;
  ExprId now_{};
  /// The time of the last event.
  ExprId last_{};
  std::array<std::vector<Clock>, 2> clocks_;
  llvm::SmallVector<ExprId> first_values_;
};

/// A state is a word for each automaton, and a word that is 0 until an event has shown a
/// difference, and then 1 + the side that took it.
class Product {
 public:
  Product(const Pairing& pairing, const Budget& budget)
      : pairing_(pairing),
        budget_(budget),
        data_(pairing, JointData::Sharing::inputs),
        expressions_(data_.expressions()),
        clocks_(pairing, data_),
        conditions_(data_.protocol(), pairing.joint().alphabet(), labels_, budget) {}

  std::optional<PairedRun> search() {
    const ExprId own_start = expressions_.all({data_.first_values(0), data_.first_values(1),
                                               clocks_.start(), data_.assumptions(pairing_.own)});
    if (std::optional<PairedRun> run = inputs_of_own_alone()) return run;
    const ExprId start = expressions_.all({own_start, data_.assumptions(pairing_.other)});
    if (!conditions_.solver.is_satisfiable(start)) return std::nullopt;
    FunctionSystem system({3, {0, 0, 0}, "compare smaller instances", "the comparison"},
                          [&](Words state, Successors& out) { return expand(state, out); });
    explored_ = explore(system, budget_);
    const ExprId known = expressions_.all({data_.copy(0, pairing_.spec(0).invariants()),
                                           data_.copy(1, pairing_.spec(1).invariants())});
    const std::optional<Run> run =
        Reachability(conditions_, explored_->graph, known, start).find([&](StateId state) {
          return goal(state);
        });
    return run ? std::optional(paired(*run)) : std::nullopt;
  }

 private:
  using Move = JointData::Move;

  static PairedStates states_in(Words words) {
    return {id_at<StateId>(words[0]), id_at<StateId>(words[1])};
  }

  InputValues inputs_in(const Literals& values) {
    InputValues inputs;
    for (const std::size_t side : {0U, 1U}) {
      const Protocol& protocol = pairing_.spec(side).protocol();
      for (const VariableId id : protocol.variables.ids()) {
        if (!protocol.variables[id].initial)
          inputs[protocol.variables[id].name] =
              values[expressions_[data_.copy(side, protocol.expression_of(id))].number];
      }
    }
    return inputs;
  }

  std::optional<PairedRun> inputs_of_own_alone() {
    const auto start_of = [&](std::size_t side) {
      return expressions_.all({data_.first_values(side), data_.assumptions(side)});
    };
    if (data_.assumptions(pairing_.other) == ExprId::yes || !pairing_.chooses_inputs())
      return std::nullopt;
    const ExprId other_can_start =
        conditions_.solver.eliminate(start_of(pairing_.other), [&](const Expr& leaf) {
          return !data_.is_shared(data_.protocol().expression_of(id_at<VariableId>(leaf.number)));
        });
    const std::optional<Solution> found = conditions_.solver.solve(
        expressions_.all({start_of(pairing_.own), expressions_.negation(other_can_start)}));
    if (!found) return std::nullopt;
    return PairedRun{ExtraTrace::Kind::start, {}, inputs_in(found->variables)};
  }

  void add_edge(SymbolId symbol, ExprId condition, Assignments effects,
                std::array<LabelId, 2> own_labels, std::array<Word, 3> target, Successors& out) {
    if (condition == ExprId::no) return;
    const Label label{symbol, expressions_.action(condition, std::move(effects))};
    const auto [entry, is_new] = label_ids_.try_emplace({label.symbol, label.action, own_labels},
                                                        id_at<LabelId>(labels_.size()));
    if (is_new) {
      labels_.add(label);
      own_labels_.add(own_labels);
    }
    out.add(entry->second, Words(target));
  }

  ExprId condition_of(std::size_t side, PairedStates states, const Move& move) {
    return expressions_.all(
        {move.condition,
         clocks_.is_in_time(side, states.at(side), pairing_.timeout_of(side, move.edge.label))});
  }

  /// Adds an edge for the events that `side` takes by `move`, and the opposite side does not.
  void add_difference(std::size_t side, PairedStates states, SymbolId symbol, const Move& move,
                      Successors& out) {
    const std::size_t opposite = 1 - side;
    const bool is_timeout = pairing_.timeout_of(side, move.edge.label).has_value();
    if (!is_timeout && (side != pairing_.own || !pairing_.chooses(side, symbol))) return;
    llvm::SmallVector<ExprId> answers;
    if (const JointData::Moves& all = data_.moves(opposite, states.at(opposite));
        all.contains(symbol)) {
      for (const Move& each : all.at(symbol))
        answers.push_back(condition_of(opposite, states, each));
    }
    const ExprId condition =
        expressions_.all({condition_of(side, states, move),
                          clocks_.is_in_time(opposite, states.at(opposite), std::nullopt),
                          expressions_.negation(expressions_.any(answers))});
    add_edge(symbol, condition, {}, {move.edge.label, move.edge.label},
             {index(states[0]), index(states[1]), 1 + side}, out);
  }

  GuardId expand(Words words, Successors& out) {
    if (words[2] != 0) return GuardId::never;
    const PairedStates states = states_in(words);
    for (const std::size_t side : {0U, 1U}) {
      for (const auto& [symbol, moves] : data_.moves(side, states.at(side))) {
        for (const Move& move : moves) add_difference(side, states, symbol, move, out);
      }
    }
    const JointData::Moves& seconds = data_.moves(1, states[1]);
    for (const auto& [symbol, firsts] : data_.moves(0, states[0])) {
      if (!seconds.contains(symbol)) continue;
      for (const Move& first : firsts) {
        for (const Move& second : seconds.at(symbol)) add_step(states, symbol, first, second, out);
      }
    }
    return GuardId::never;
  }

  void add_step(PairedStates states, SymbolId symbol, const Move& first, const Move& second,
                Successors& out) {
    const ExprId both = expressions_.all({first.condition, second.condition});
    if (!conditions_.solver.is_satisfiable(both)) return;
    Assignments effects = first.assignments;
    llvm::append_range(effects, second.assignments);
    std::ranges::sort(effects);
    clocks_.add_effects(symbol, effects);
    add_edge(symbol,
             expressions_.all({condition_of(0, states, first), condition_of(1, states, second)}),
             std::move(effects), {first.edge.label, second.edge.label},
             {index(first.edge.target), index(second.edge.target), 0}, out);
  }

  ExprId ending_differs(PairedStates states) {
    std::array can_choose{ExprId::no, ExprId::no};
    for (std::size_t side = 0; side < 2 && pairing_.keeps_role(); ++side) {
      for (const auto& [symbol, moves] : data_.moves(side, states.at(side))) {
        if (!pairing_.chooses(side, symbol)) continue;
        for (const Move& each : moves)
          can_choose.at(side) = expressions_.any(
              {can_choose.at(side),
               conditions_.enabled({symbol, expressions_.action(each.condition)})});
      }
    }
    return pairing_.ending_differs(
        expressions_, {data_.ending(0, states[0]), data_.ending(1, states[1])}, can_choose);
  }

  ExprId goal(StateId state) {
    const Words words = explored_->states[index(state)];
    if (words[2] != 0) return ExprId::yes;
    llvm::SmallVector<ExprId> ways{ending_differs(states_in(words))};
    llvm::append_range(ways, llvm::make_second_range(clocks_.missed_first(states_in(words))));
    return expressions_.any(ways);
  }

  PairedRun paired(const Run& run) {
    using Kind = ExtraTrace::Kind;
    const Words last = explored_->states[index(run.last())];
    const std::size_t side = last[2] != 0 ? last[2] - 1 : pairing_.own;
    PairedRun made{side == pairing_.own ? Kind::event : Kind::waiting,
                   {},
                   inputs_in(run.start),
                   states_in(last).at(1 - side)};
    for (const auto& [edge, parts] : run.steps) {
      const SymbolId symbol = labels_[edge.label].symbol;
      const LabelId own = own_labels_[edge.label].at(side);
      const Dfa& spec = pairing_.spec(side);
      made.steps.push_back({conditions_.examples.has(symbol)
                                ? conditions_.examples.event(symbol, parts)
                                : Example{spec.name_of(spec.labels()[own])},
                            own, clocks_.seconds_of(parts)});
    }
    if (last[2] != 0) return made;
    const Values values = to_values(run.end);
    Evaluator evaluator(expressions_, values);
    made.kind = Kind::ending;
    if (evaluator.holds(ending_differs(states_in(last)))) return made;
    for (const auto& [timer, is_missed] : clocks_.missed_first(states_in(last))) {
      // The solver's values may have been rounded, so that none holds.
      if (std::exchange(made.kind, Kind::delay) != Kind::delay || evaluator.holds(is_missed))
        made.missed = timer;
    }
    return made;
  }

  const Pairing& pairing_;
  const Budget& budget_;
  JointData data_;
  Expressions& expressions_;
  Clocks clocks_;
  Labels labels_;
  /// For each of those, the label of each spec.
  IdVector<LabelId, std::array<LabelId, 2>> own_labels_;
  std::map<std::tuple<SymbolId, ActionId, std::array<LabelId, 2>>, LabelId> label_ids_;
  LabelConditions conditions_;
  std::optional<Exploration> explored_;
};

}  // namespace

std::optional<PairedRun> search_product(const Pairing& pairing, const Budget& budget) {
  return Product(pairing, budget).search();
}

}  // namespace gtc
