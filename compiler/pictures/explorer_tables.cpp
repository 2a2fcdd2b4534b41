#include "compiler/pictures/explorer_tables.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/checks/witness.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

/// A stop's words are its state of the automaton, or 0, and then the numbers of its (type, DCS)
/// states.
class Guide {
 public:
  Guide(const driver::CheckResult& result, const Budget& budget)
      : result_(result),
        vocabulary_(*result.vocabulary),
        automaton_(result.dfa ? &result.dfa->automaton() : nullptr) {
    std::vector<Word> start{0};
    if (result.system && !(result.dfa && result.dfa->role())) {
      placed_ = placed_system(*result.system, budget);
      start.push_back(raw_states_.intern(placed_->initial()));
    }
    stop_of(start);
  }

  ExplorerTables run(const std::vector<Diagnostic>& diagnostics,
                     std::optional<std::size_t> depth) && {
    for (const Diagnostic& each : diagnostics) tour_.traces.push_back(follow(each));
    std::vector<StateId> level{Automaton::initial};
    std::vector<bool> is_queued{true};
    for (std::size_t distance = 0; !level.empty() && (!depth || distance <= *depth); ++distance) {
      for (const StateId stop : std::exchange(level, {})) {
        if (!visit(stop)) return std::move(tour_);
        is_queued.resize(tour_.stops.size());
        for (const Edge edge : tour_.stops[stop].edges) {
          if (!is_queued[index(edge.target)]) level.push_back(edge.target);
          is_queued[index(edge.target)] = true;
        }
      }
    }
    return std::move(tour_);
  }

 private:
  /// For each label, the (type, DCS) states that it leads to.
  using Onward = std::map<LabelId, std::vector<Word>>;

  /// With data, the system numbers new labels as the stops are visited.
  const Labels& labels() const {
    return result_.system ? result_.system->labels() : vocabulary_.labels();
  }
  SymbolId symbol(LabelId label) const { return labels()[label].symbol; }

  StateId stop_of(Words words) {
    const auto id = id_at<StateId>(stops_.intern(words));
    if (index(id) < tour_.stops.size()) return id;
    const StateId state = result_.dfa ? id_at<StateId>(words.front()) : id;
    return tour_.stops.add({state, result_.dfa && automaton_->is_final(state)});
  }

  std::optional<Trace> follow(const Diagnostic& diagnostic) {
    const auto* fault = result_.found<Fault>();
    if (!diagnostic.trace) return std::nullopt;
    const bool has_labels = fault != nullptr && fault->error.message == diagnostic.message &&
                            fault->trace.size() == diagnostic.trace->size();
    Trace trace;
    StateId at = Automaton::initial;
    for (const std::string& name : *diagnostic.trace) {
      if (!visit(at)) return trace;
      const std::vector<Edge>& edges = tour_.stops[at].edges;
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

  void add_offers(Words state, ExplorerTables::Stop& stop) {
    const Protocol& protocol = vocabulary_.protocol();
    for (const Offer& offer :
         placed_->has_data() ? placed_->front(state).offers : placed_->offers(state)) {
      const Span place = protocol.terms[offer.occurrence].span.as_written();
      const std::string& name = protocol.messages[offer.message].name;
      if (!offer.is_locked) {
        stop.places.push_back(place);
        continue;
      }
      for (const Mark& mark : lock_marks(placed_->store(), state, offer.message)) {
        const ExplorerTables::Lock lock{name, mark.label.substr(name.size() + 1), place};
        const auto [entry, is_new] = lock_numbers_.try_emplace(lock, tour_.locks.size());
        if (is_new) tour_.locks.push_back(lock);
        stop.locks.push_back(entry->second);
      }
    }
  }

  Onward expand(Words members, ExplorerTables::Stop& stop) {
    Onward onward;
    for (const Word member : members) {
      const Words held = raw_states_[member];
      const std::vector<Word> state(held.begin(), held.end());
      successors_.clear();
      const bool is_final = placed_->expand(state, successors_) != GuardId::never;
      stop.is_final |= is_final && !result_.dfa;
      for (const Successors::Entry& entry : successors_.entries()) {
        const Label label = placed_->labels()[entry.label];
        onward[label.action == ActionId::none ? PackedSystem::label_of(label.symbol)
                                              : result_.system->label_of(label)]
            .push_back(raw_states_.intern(successors_.target(entry)));
      }
      work_ += (1 + successors_.entries().size()) * state.size();
      add_offers(state, stop);
    }
    return onward;
  }

  void add_edge(LabelId label, StateId state, std::vector<Word> members,
                ExplorerTables::Stop& stop) {
    std::vector<Word> words = sorted_set(std::move(members));
    words.insert(words.begin(), index(state));
    stop.edges.push_back({label, stop_of(words)});
  }

  /// With data, the subset construction makes labels of its own. They stand for all of their
  /// symbol.
  std::vector<Word> members_after(LabelId label, const Onward& onward) const {
    if (const auto found = onward.find(label); found != onward.end()) return found->second;
    std::vector<Word> members;
    for (const auto& [other, targets] : onward) {
      if (symbol(other) == symbol(label)) llvm::append_range(members, targets);
    }
    return members;
  }

  /// Returns false if that would pass a limit.
  bool visit(StateId id) {
    if (tour_.stops[id].is_visited) return true;
    if (tour_.stops.size() > max_explorer_states || entries_ > max_explorer_entries ||
        work_ > 8 * max_explorer_entries)
      return false;
    ExplorerTables::Stop stop = tour_.stops[id];
    const Words held = stops_[index(id)];
    const Onward onward = expand(std::vector<Word>(held.begin() + 1, held.end()), stop);
    if (result_.dfa) {
      for (const Edge edge : automaton_->edges(stop.state)) {
        add_edge(edge.label, edge.target, members_after(edge.label, onward), stop);
        if (!placed_)
          stop.places.push_back(
              vocabulary_.protocol()
                  .messages[vocabulary_.alphabet().symbols[symbol(edge.label)].messages.front()]
                  .span.as_written());
      }
    } else {
      for (const auto& [label, members] : onward) add_edge(label, {}, members, stop);
    }
    stop.is_visited = true;
    stop.places = sorted_set(std::move(stop.places));
    stop.locks = sorted_set(std::move(stop.locks));
    entries_ += (2 * stop.edges.size()) + stop.places.size() + stop.locks.size();
    tour_.stops[id] = std::move(stop);
    return true;
  }

  const driver::CheckResult& result_;
  const Vocabulary& vocabulary_;
  const Automaton* automaton_;
  /// Null if the automaton is not that of the type.
  std::unique_ptr<PackedSystem> placed_;
  WordTable raw_states_{WordTable::any_width};
  WordTable stops_{WordTable::any_width};
  Successors successors_;
  std::map<ExplorerTables::Lock, std::size_t> lock_numbers_;
  std::size_t entries_ = 0;
  std::size_t work_ = 0;
  ExplorerTables tour_;
};

}  // namespace

ExplorerTables make_tour(const driver::CheckResult& result,
                         const std::vector<Diagnostic>& diagnostics,
                         std::optional<std::size_t> depth, const Budget& budget) {
  if (result.system || result.dfa) return Guide(result, budget).run(diagnostics, depth);
  return {{}, {}, std::vector<std::optional<Trace>>(diagnostics.size())};
}

}  // namespace gtc
