#include "monitor/conversations/background_loop.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc::monitor {
namespace {

/// A program under which every condition holds. It lists the actions that it is asked about.
struct ActionRecorder {
  struct Values {};
  static Values read(gt::detail::WordReader /*words*/) { return {}; }
  gt::detail::ActionResult act(std::uint32_t action, Values& /*values*/) const {
    actions->insert(id_at<ActionId>(action));
    return gt::detail::ActionResult::done;
  }

  std::set<ActionId>* actions;
};

/// Follows a run and a new run through the same events. See Note [Background loops].
class LoopSearch {
 public:
  explicit LoopSearch(const MonitorProgram& program)
      : program_(program), tables_(program.tables()), nfa_(program, /*obeys_data=*/false) {}

  std::optional<BackgroundLoop> run(const State& run, const State& fresh) {
    // A guard may keep a run from an end that its type has reached.
    if (gt::detail::can_end(tables_, run->alternatives, program_.interpreter()) !=
        nfa_.can_end(run->alternatives))
      return std::nullopt;
    if (!add(run->alternatives, fresh->alternatives)) return std::nullopt;
    // Depth first, so that a run that can finish is ruled out after a single path.
    while (!unexpanded_.empty()) {
      const std::size_t source = unexpanded_.back();
      if (nodes_[source].targets.size() == nodes_[source].allowed.size()) {
        unexpanded_.pop_back();
      } else if (!follow_next_symbol(source)) {
        return std::nullopt;
      }
    }
    const auto recurs_from = [&](const Node& node) { return reaches_every_choice(node); };
    if (llvm::none_of(nodes_, std::mem_fn(&Node::can_end)) || !llvm::all_of(nodes_, recurs_from))
      return std::nullopt;
    return BackgroundLoop{!further_.empty(), timeouts(), variables()};
  }

 private:
  /// The states of the two runs after the same events.
  struct Node {
    Alternatives run;
    Alternatives fresh;
    std::vector<SymbolId> allowed;
    bool can_end;
    /// A number that is the same for the nodes that agree in `allowed` and `can_end`.
    std::size_t choice;
    /// The nodes that the first few of `allowed` lead to.
    std::vector<std::size_t> targets = {};
  };

  std::vector<SymbolId> allowed_symbols(const Alternatives& states) {
    return program_.alphabet().symbols_of_any(nfa_.allowed(states));
  }

  std::vector<SymbolId> locked_symbols(const Alternatives& states) const {
    const Alphabet& alphabet = program_.alphabet();
    std::vector<MessageId> messages;
    for (const gt::detail::Alternative& state : states) {
      for_each_move(tables_, state, [&](const gt::detail::LazyMove& move, auto /*values*/) {
        const auto message = id_at<MessageId>(move.message);
        if (!is_unlocked(tables_, state, move.message) && alphabet.own_symbol[message])
          messages.push_back(message);
      });
    }
    return alphabet.symbols_of_any(sorted_set(std::move(messages)));
  }

  /// Returns false if the new node shows that more than a background loop is left.
  bool add(Alternatives run, Alternatives fresh) {
    // The sets of an ambiguous spec can double with every step, so their members are counted.
    size_ += std::max(run.size(), fresh.size());
    if (size_ > max_background_states) return false;
    std::vector<SymbolId> allowed = allowed_symbols(run);
    const std::vector<SymbolId> allowed_anew = allowed_symbols(fresh);
    if (allowed.empty() || !std::ranges::includes(allowed_anew, allowed)) return false;
    std::vector<SymbolId> further;
    std::ranges::set_difference(allowed_anew, allowed, std::back_inserter(further));
    if (nodes_.empty()) further_ = further;
    const std::vector<SymbolId> locked = locked_symbols(run);
    if (further != further_ || std::ranges::find_first_of(further, locked) != further.end())
      return false;

    const bool may_end = nfa_.can_end(run);
    const auto alike = std::ranges::find_if(nodes_, [&](const Node& node) {
      return node.can_end == may_end && node.allowed == allowed;
    });
    const std::size_t choice = alike == nodes_.end() ? choice_count_++ : alike->choice;
    unexpanded_.push_back(nodes_.size());
    nodes_.push_back({std::move(run), std::move(fresh), std::move(allowed), may_end, choice});
    return true;
  }

  bool follow_next_symbol(std::size_t source) {
    Node& node = nodes_[source];
    const SymbolId symbol = node.allowed[node.targets.size()];
    gt::detail::LazyOutcome run = nfa_.successor(node.run, symbol);
    gt::detail::LazyOutcome fresh = nfa_.successor(node.fresh, symbol);
    if (run.reason != gt::Reason::accepted || fresh.reason != gt::Reason::accepted) return false;
    const auto known = std::ranges::find_if(
        nodes_, [&](const Node& each) { return each.run == run.next && each.fresh == fresh.next; });
    node.targets.push_back(static_cast<std::size_t>(known - nodes_.begin()));
    return known != nodes_.end() || add(std::move(run.next), std::move(fresh.next));
  }

  bool reaches_every_choice(const Node& start) const {
    std::vector<bool> is_seen(nodes_.size());
    std::vector<bool> is_reached(choice_count_);
    for (std::vector work = start.targets; !work.empty();) {
      const std::size_t next = work.back();
      work.pop_back();
      if (is_seen[next]) continue;
      is_seen[next] = is_reached[nodes_[next].choice] = true;
      llvm::append_range(work, nodes_[next].targets);
    }
    return !llvm::is_contained(is_reached, false);
  }

  std::vector<TimerId> timeouts() const {
    std::vector<TimerId> timers;
    for (const Node& node : nodes_) {
      for (const SymbolId symbol : node.allowed) {
        if (const std::optional<TimerId> timer = program_.timer_of(symbol))
          timers.push_back(*timer);
      }
    }
    return sorted_set(std::move(timers));
  }

  std::vector<VariableId> variables() const {
    if (!program_.has_data()) return {};
    std::set<ActionId> actions;
    const ActionRecorder recorder{&actions};
    const auto record = [&](const gt::detail::LazyMove& move, auto values) {
      recorder.act(action_of(tables_, move), values);
    };
    for (const Node& node : nodes_) {
      for (const SymbolId symbol : node.allowed) {
        for (const auto& [timer, condition] : program_.timer_conditions(symbol))
          actions.insert(condition);
      }
      for (const gt::detail::Alternative& state : node.run) {
        for_each_move(tables_, state, record, recorder);
        gt::detail::Stepper(tables_, recorder).lets_end(state.type);
      }
    }
    const Expressions& expressions = program_.protocol().expressions;
    std::vector<VariableId> read;
    for (const ActionId action : actions) {
      for (const ExprId leaf : expressions.leaves(action)) {
        if (expressions[leaf].op == Op::variable)
          read.push_back(id_at<VariableId>(expressions[leaf].number));
      }
    }
    return sorted_set(std::move(read));
  }

  const MonitorProgram& program_;
  const gt::detail::LazyTables& tables_;
  /// Its steps ignore the data.
  Nfa nfa_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> unexpanded_;
  std::size_t choice_count_ = 0;
  std::size_t size_ = 0;
  /// The symbols that only the new run allows.
  std::vector<SymbolId> further_;
};

}  // namespace

std::optional<BackgroundLoop> find_background_loop(const MonitorProgram& program, const State& run,
                                                   const State& fresh) {
  return LoopSearch(program).run(run, fresh);
}

bool agree_on(const MonitorProgram& program, const State& first, const State& second,
              llvm::ArrayRef<VariableId> variables) {
  // Without data the whole store counts, which for a net is the marking.
  if (!program.has_data()) return first == second || first->alternatives == second->alternatives;
  const auto agree = [&](const gt::detail::Alternative& a, const gt::detail::Alternative& b) {
    const std::size_t words = program.tables().store_words;
    // A loop may read any collection, so those count whether it does or not.
    if (Alternative{a.type, {}, a.collections} != Alternative{b.type, {}, b.collections} ||
        llvm::ArrayRef(a.store).take_front(words) != llvm::ArrayRef(b.store).take_front(words))
      return false;
    if (variables.empty()) return true;
    const Values in_a = program.values_in(a);
    const Values in_b = program.values_in(b);
    return llvm::all_of(variables,
                        [&](VariableId id) { return in_a[index(id)] == in_b[index(id)]; });
  };
  return first == second ||
         std::ranges::is_permutation(first->alternatives, second->alternatives, agree);
}

}  // namespace gtc::monitor
