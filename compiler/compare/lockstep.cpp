// The proof by lockstep of Note [Comparing with data].
#include <llvm/ADT/STLExtras.h>

#include "compiler/compare/joint_data.h"
#include "compiler/solver/solver.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class Lockstep {
 public:
  Lockstep(const Pairing& pairing, const Budget& budget)
      : pairing_(pairing),
        budget_(budget),
        data_(pairing, JointData::Sharing::all_that_start_alike),
        expressions_(data_.expressions()),
        examples_(data_.protocol(), pairing.joint().alphabet()),
        solver_(data_.protocol(), budget),
        known_(expressions_.all({data_.copy(0, pairing.spec(0).invariants()),
                                 data_.copy(1, pairing.spec(1).invariants())})) {}

  bool prove() {
    const ExprId start = expressions_.all(
        {data_.first_values(0), data_.first_values(1), data_.assumptions(pairing_.own)});
    if (!data_.are_timers_covered() ||
        (pairing_.chooses_inputs() && !solver_.entails(start, data_.assumptions(pairing_.other))))
      return false;
    reach({Automaton::initial, Automaton::initial});
    while (!pending_.empty()) {
      const States states = pending_.back();
      pending_.pop_back();
      if (reached_.size() > budget_.max_states || !is_followed(states) || !ends_alike(states))
        return false;
    }
    return true;
  }

 private:
  using States = std::array<StateId, 2>;
  using Move = JointData::Move;

  void reach(States states) {
    if (reached_.insert(states).second) pending_.push_back(states);
  }

  /// Puts an unknown in place of each value that is read from a collection or a table.
  ExprId opaque(ExprId id) {
    const Expr& node = expressions_[id];
    if (node.op >= Op::size && node.op <= Op::lookup)
      return expressions_.part({EventPart::Kind::clock, concat("#", index(id)), node.type});
    if (node.operands.empty()) return id;
    llvm::SmallVector<ExprId> operands;
    for (const ExprId operand : node.operands) operands.push_back(opaque(operand));
    return expressions_.remake(node, operands);
  }

  bool implies(ExprId premise, ExprId conclusion) {
    return premise == conclusion ||
           solver_.entails(opaque(expressions_.all({known_, premise})), opaque(conclusion));
  }

  /// What a move does to the variables and collections that both specs have.
  std::pair<Assignments, Updates> shared_effects(const Move& move) {
    Assignments assignments = move.assignments;
    std::erase_if(assignments, [&](const Assignment& each) {
      return !data_.is_shared(data_.protocol().expression_of(each.variable));
    });
    const bool has_loop =
        llvm::any_of(move.updates, [](const Update& each) { return each.body_size != 0; });
    Updates updates = move.updates;
    if (!has_loop)
      std::erase_if(updates, [&](const Update& each) { return !data_.is_shared(each.collection); });
    return {assignments, updates};
  }

  const std::vector<Move>& moves_of(std::size_t side, States states, SymbolId symbol) {
    static const std::vector<Move> none;
    const JointData::Moves& all = data_.moves(side, states.at(side));
    const auto found = all.find(symbol);
    return found != all.end() ? found->second : none;
  }

  /// Whether each event of the symbol that `side` takes is taken by the opposite side too.
  bool is_matched(std::size_t side, States states, SymbolId symbol) {
    llvm::SmallVector<ExprId> answers;
    for (const Move& each : moves_of(1 - side, states, symbol)) answers.push_back(each.condition);
    return llvm::all_of(moves_of(side, states, symbol), [&](const Move& each) {
      return llvm::is_contained(answers, each.condition) ||
             implies(expressions_.all({each.condition, examples_.domain(symbol)}),
                     expressions_.any(answers));
    });
  }

  /// Whether `side` is matched in all the events that are `chooser`'s to choose.
  bool are_matched(std::size_t side, States states, std::size_t chooser) {
    return llvm::all_of(data_.moves(side, states.at(side)), [&](const auto& entry) {
      const bool is_timeout =
          pairing_.timeout_of(side, entry.second.front().edge.label).has_value();
      const bool is_chosen =
          pairing_.chooses(chooser, entry.first) ||
          (side != chooser && (is_timeout || !pairing_.joint().own(chooser, entry.first)));
      return !is_chosen || is_matched(side, states, entry.first);
    });
  }

  /// Whether two moves that can take one event do the same. Their targets are then reached.
  bool have_same_effects(SymbolId symbol, llvm::ArrayRef<Move> firsts,
                         llvm::ArrayRef<Move> seconds) {
    // One event takes only one move, so if the conditions are the same, the moves go in pairs.
    const bool are_paired =
        std::ranges::equal(firsts, seconds, {}, &Move::condition, &Move::condition);
    for (const auto [i, first] : llvm::enumerate(firsts)) {
      for (const Move& second : are_paired ? seconds.slice(i, 1) : seconds) {
        const bool is_same = shared_effects(first) == shared_effects(second);
        const States targets{first.edge.target, second.edge.target};
        if (is_same && reached_.contains(targets)) continue;
        if (implies(expressions_.all({first.condition, second.condition, examples_.domain(symbol)}),
                    ExprId::no))
          continue;
        if (!is_same) return false;
        reach(targets);
      }
    }
    return true;
  }

  bool is_followed(States states) {
    for (const auto& [symbol, moves] : data_.moves(pairing_.other, states.at(pairing_.other))) {
      if (pairing_.timeout_of(pairing_.other, moves.front().edge.label) &&
          !is_matched(pairing_.other, states, symbol))
        return false;
    }
    for (const auto& [symbol, firsts] : data_.moves(0, states[0])) {
      if (!have_same_effects(symbol, firsts, moves_of(1, states, symbol))) return false;
    }
    return are_matched(pairing_.own, states, pairing_.own);
  }

  bool ends_alike(States states) {
    if (!implies(data_.ending(pairing_.own, states.at(pairing_.own)),
                 data_.ending(pairing_.other, states.at(pairing_.other))))
      return false;
    if (!pairing_.keeps_role() || pairing_.own == 1) return true;
    // Neither spec gets stuck. So the role and the others do not wait for each other, if the second
    // still delivers all that the first waits for, or asks for nothing that the first does not
    // send.
    return are_matched(0, states, 1) || are_matched(1, states, 0);
  }

  const Pairing& pairing_;
  const Budget& budget_;
  JointData data_;
  Expressions& expressions_;
  const Examples examples_;
  Solver solver_;
  ExprId known_;
  std::set<States> reached_;
  std::vector<States> pending_;
};

}  // namespace

bool prove_in_lockstep(const Pairing& pairing, const Budget& budget) {
  return Lockstep(pairing, budget).prove();
}

}  // namespace gtc
