#include "compiler/pictures/explorer_tables.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <utility>

#include "compiler/checks/replay.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

/// Explores the nodes. A node is identified by a list of words: its state of the automaton, or 0 if
/// there is none, and then the numbers of its members, which are its (type, DCS) states.
class ExplorerTableBuilder {
 public:
  ExplorerTableBuilder(const driver::CheckResult& result, const Budget& budget)
      : result_(result), vocabulary_(*result.vocabulary), follows_values_(follows_values(result)) {
    std::vector<Word> start{0};
    if (result.system && (result.vocabulary->role() || !result.dfa || !result.dfa->role())) {
      placed_ = placed_system(*result.system, budget);
      start.push_back(raw_states_.intern(placed_->initial()));
    }
    node_of(start);
  }

  ExplorerTables run(const std::vector<Diagnostic>& diagnostics,
                     std::optional<std::size_t> depth) && {
    for (const Diagnostic& each : diagnostics) tables_.traces.push_back(follow(each));
    std::vector<StateId> level{Automaton::initial};
    std::vector<bool> is_queued{true};
    for (std::size_t distance = 0; !level.empty() && (!depth || distance <= *depth); ++distance) {
      for (const StateId node : std::exchange(level, {})) {
        if (!visit(node)) return std::move(tables_);
        is_queued.resize(tables_.nodes.size());
        for (const Edge edge : tables_.nodes[node].edges) {
          if (!is_queued[index(edge.target)]) level.push_back(edge.target);
          is_queued[index(edge.target)] = true;
        }
      }
    }
    return std::move(tables_);
  }

 private:
  /// For each label, the (type, DCS) states that it leads to.
  using TargetsByLabel = std::map<LabelId, std::vector<Word>>;

  /// With data, the system numbers new labels as the nodes are visited.
  const Labels& labels() const {
    return result_.system ? result_.system->labels() : vocabulary_.labels();
  }
  SymbolId symbol(LabelId label) const { return labels()[label].symbol; }

  StateId node_of(Words words) {
    const auto id = id_at<StateId>(nodes_.intern(words));
    if (index(id) < tables_.nodes.size()) return id;
    const StateId state = result_.dfa ? id_at<StateId>(words.front()) : id;
    ExplorerTables::Node node{state, result_.dfa && result_.dfa->automaton().is_final(state)};
    if (node.is_final) node.ending = result_.dfa->ending(result_.dfa->automaton().finality(state));
    return tables_.nodes.add(std::move(node));
  }

  /// Visits every node that the run's symbols can lead to, whatever its values.
  void visit_along(const Counterexample& run) {
    std::vector<StateId> reached{Automaton::initial};
    for (const Sample& event : run.events) {
      std::vector<StateId> targets;
      for (const StateId node : reached) {
        if (!visit(node)) return;
        for (const Edge edge : tables_.nodes[node].edges) {
          if (symbol(edge.label) == event.symbol) targets.push_back(edge.target);
        }
      }
      reached = sorted_set(std::move(targets));
    }
    for (const StateId node : reached) visit(node);
  }

  std::optional<Trace> follow(const Diagnostic& diagnostic) {
    const auto* fault = result_.found<Fault>();
    if (const Counterexample* run = run_of(result_, diagnostic)) {
      visit_along(*run);
      return std::nullopt;
    }
    // With data, a trace shows the fault only together with its values.
    if (!diagnostic.trace || vocabulary_.has_data()) return std::nullopt;
    const bool has_labels = fault != nullptr && fault->error.message == diagnostic.message &&
                            fault->trace.size() == diagnostic.trace->size();
    Trace trace;
    StateId at = Automaton::initial;
    for (const std::string& name : *diagnostic.trace) {
      if (!visit(at)) return trace;
      const std::vector<Edge>& edges = tables_.nodes[at].edges;
      const auto edge = llvm::find_if(edges, [&](Edge each) {
        return has_labels ? each.label == fault->trace[trace.size()]
                          : vocabulary_.name_of(labels()[each.label]) == name;
      });
      if (edge == edges.end()) return std::nullopt;
      trace.push_back(edge->label);
      at = edge->target;
    }
    visit(at);
    return trace;
  }

  void add_offers(Words state, ExplorerTables::Node& node) {
    const Protocol& protocol = vocabulary_.protocol();
    for (const Offer& offer :
         placed_->has_data() ? placed_->front(state).offers : placed_->offers(state)) {
      const Span place = protocol.terms[offer.occurrence].span.as_written();
      const std::string& name = protocol.messages[offer.message].name;
      if (!offer.is_locked) {
        if (follows_values_ || !protocol.keys.empty()) node.next.emplace_back(offer.message, place);
        if (!follows_values_) node.places.push_back(place);
        continue;
      }
      for (const Mark& mark : lock_marks(placed_->store(), state, offer.message)) {
        const ExplorerTables::Lock lock{name, mark.label.substr(name.size() + 1), place};
        const auto [entry, is_new] = lock_numbers_.try_emplace(lock, tables_.locks.size());
        if (is_new) tables_.locks.push_back(lock);
        node.locks.push_back(entry->second);
      }
    }
  }

  TargetsByLabel expand(Words members, ExplorerTables::Node& node) {
    TargetsByLabel targets_of;
    for (const Word member : members) {
      const Words held = raw_states_[member];
      const std::vector<Word> state(held.begin(), held.end());
      successors_.clear();
      const GuardId finality = placed_->expand(state, successors_);
      if (finality != GuardId::never && !result_.dfa) {
        node.is_final = true;
        node.ending =
            vocabulary_.protocol().expressions.any({node.ending, placed_->ending(finality)});
      }
      for (const Successors::Entry& entry : successors_.entries()) {
        const Label label = placed_->labels()[entry.label];
        targets_of[label.action == ActionId::none ? PackedSystem::label_of(label.symbol)
                                                  : result_.system->label_of(label)]
            .push_back(raw_states_.intern(successors_.target(entry)));
      }
      work_ += (1 + successors_.entries().size()) * state.size();
      add_offers(state, node);
    }
    return targets_of;
  }

  void add_edge(LabelId label, StateId state, std::vector<Word> members,
                ExplorerTables::Node& node) {
    std::vector<Word> words = sorted_set(std::move(members));
    words.insert(words.begin(), index(state));
    node.edges.push_back({label, node_of(words)});
  }

  /// The members that `label` leads to. With data, the subset construction makes labels that no
  /// member has. Such a label leads wherever any label of its symbol does.
  std::vector<Word> members_after(LabelId label, const TargetsByLabel& targets_of) const {
    if (const auto found = targets_of.find(label); found != targets_of.end()) return found->second;
    std::vector<Word> members;
    for (const auto& [other, targets] : targets_of) {
      if (symbol(other) == symbol(label)) llvm::append_range(members, targets);
    }
    return members;
  }

  void add_ruled_out(const TargetsByLabel& targets_of, ExplorerTables::Node& node) const {
    for (const LabelId label : llvm::make_first_range(targets_of)) {
      if (llvm::none_of(node.edges, [&](Edge edge) { return symbol(edge.label) == symbol(label); }))
        node.ruled_out.push_back(label);
    }
  }

  /// Fills in the node's edges, places and locks. Returns false if that would pass a limit.
  bool visit(StateId id) {
    if (tables_.nodes[id].is_visited) return true;
    if (tables_.nodes.size() > max_explorer_states || entries_ > max_explorer_entries ||
        work_ > 8 * max_explorer_entries)
      return false;
    ExplorerTables::Node node = tables_.nodes[id];
    const Words held = nodes_[index(id)];
    const TargetsByLabel targets_of = expand(std::vector<Word>(held.begin() + 1, held.end()), node);
    if (result_.dfa) {
      for (const Edge edge : result_.dfa->automaton().edges(node.state)) {
        add_edge(edge.label, edge.target, members_after(edge.label, targets_of), node);
        const Symbol& own = vocabulary_.alphabet().symbols[symbol(edge.label)];
        if (!placed_)
          node.places.push_back(
              vocabulary_.protocol().messages[own.messages.front()].span.as_written());
      }
    } else {
      for (const auto& [label, members] : targets_of) add_edge(label, {}, members, node);
    }
    if (follows_values_) add_ruled_out(targets_of, node);
    node.is_visited = true;
    node.next = sorted_set(std::move(node.next));
    node.places = sorted_set(std::move(node.places));
    node.locks = sorted_set(std::move(node.locks));
    entries_ += (2 * node.edges.size()) + node.places.size() + node.locks.size() +
                (2 * node.next.size()) + node.ruled_out.size();
    tables_.nodes[id] = std::move(node);
    return true;
  }

  const driver::CheckResult& result_;
  const Vocabulary& vocabulary_;
  bool follows_values_;
  /// The type's states, in which each term keeps its place. Null for a net, an information protocol
  /// or a role's view, whose nodes have no members.
  std::unique_ptr<PackedSystem> placed_;
  WordTable raw_states_{WordTable::any_width};
  WordTable nodes_{WordTable::any_width};
  Successors successors_;
  std::map<ExplorerTables::Lock, std::size_t> lock_numbers_;
  std::size_t entries_ = 0;
  std::size_t work_ = 0;
  ExplorerTables tables_;
};

}  // namespace

bool follows_values(const driver::CheckResult& result) {
  return result.system && monitor_reads_values(result.vocabulary->protocol());
}

const Counterexample* run_of(const driver::CheckResult& result, const Diagnostic& diagnostic) {
  const auto* fault = result.found<Fault>();
  if (fault == nullptr || !fault->counterexample || fault->error.message != diagnostic.message ||
      !follows_values(result))
    return nullptr;
  return &*fault->counterexample;
}

ExplorerTables make_explorer_tables(const driver::CheckResult& result,
                                    const std::vector<Diagnostic>& diagnostics,
                                    std::optional<std::size_t> depth, const Budget& budget) {
  if (result.system || result.dfa)
    return ExplorerTableBuilder(result, budget).run(diagnostics, depth);
  return {{}, {}, std::vector<std::optional<Trace>>(diagnostics.size())};
}

}  // namespace gtc
