#include "compiler/roles/projection.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/automata/minimize.h"

namespace gtc {
namespace {

constexpr const char* fewer_states = "project a smaller instance";

/// The subset construction behind project().
class ProjectedSystem final : public TransitionSystem {
 public:
  ProjectedSystem(const Automaton& global, const Routes& routes, RoleId role, WorkBudget& work)
      : global_(global),
        routes_(routes),
        role_(role),
        work_(work),
        last_visit_(global.state_count()) {
    work.spend(global.state_count());
    close(std::array{Edge{{}, Automaton::initial}});
    initial_ = set_;
  }

  std::size_t width() const override { return WordTable::any_width; }
  std::vector<Word> initial() const override { return initial_; }
  std::optional<std::string> name() const override { return "a role's view"; }
  std::string remedy() const override { return fewer_states; }

  GuardId expand(Words state, Successors& out) override {
    bool is_final = false;
    seen_.clear();
    for (const Word member : state) {
      is_final |= global_.is_final(id_at<StateId>(member));
      for (const Edge edge : global_.edges(id_at<StateId>(member))) {
        if (routes_[edge.label].involves(role_)) seen_.push_back(edge);
      }
    }
    std::ranges::sort(seen_);
    for (auto first = seen_.begin(); first != seen_.end();) {
      const auto last =
          std::find_if(first, seen_.end(), [&](Edge edge) { return edge.label != first->label; });
      close({first, last});
      out.add(first->label, Words(set_));
      first = last;
    }
    return is_final ? GuardId::always : GuardId::never;
  }

 private:
  /// Sets `set_` to the targets of `edges`, and all states that follow them through events that the
  /// role does not see.
  void close(std::span<const Edge> edges) {
    ++visit_;
    set_.clear();
    const auto add = [&](StateId state) {
      if (std::exchange(last_visit_[state], visit_) != visit_) set_.push_back(index(state));
    };
    for (const Edge edge : edges) add(edge.target);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the set
    for (std::size_t done = 0; done < set_.size(); ++done) {
      const Edges outgoing = global_.edges(id_at<StateId>(set_[done]));
      work_.spend(1 + outgoing.size());
      for (const Edge edge : outgoing) {
        if (!routes_[edge.label].involves(role_)) add(edge.target);
      }
    }
    std::ranges::sort(set_);
  }

  const Automaton& global_;
  const Routes& routes_;
  RoleId role_;
  WorkBudget& work_;
  std::vector<Word> initial_;
  std::vector<Edge> seen_;
  std::vector<Word> set_;
  IdVector<StateId, std::uint32_t> last_visit_;
  std::uint32_t visit_ = 0;
};

}  // namespace

Routes routes_of(const Protocol& protocol, const Alphabet& alphabet) {
  Routes routes;
  for (const Symbol& symbol : alphabet.symbols) routes.add(route_of(protocol, symbol));
  return routes;
}

void WorkBudget::spend(std::size_t steps) {
  spent_ += steps;
  if (spent_ > most_steps_)
    throw TooLarge("following what each role can know takes too many steps",
                   std::string(fewer_states) + ", or raise `--max-states`");
}

Exploration project(const Automaton& global, const Routes& routes, RoleId role, WorkBudget& work) {
  ProjectedSystem system(global, routes, role, work);
  return explore(system, work.budget());
}

Automaton restricted_to(const Automaton& global, const IdVector<LabelId, bool>& shown,
                        WorkBudget& work) {
  Routes routes;
  for (const bool is_shown : shown) routes.add(is_shown ? Route{RoleId()} : Route());
  return minimize(project(global, routes, RoleId(), work).graph);
}

std::optional<Trace> trace_seen_as(const Automaton& global, const Routes& routes, RoleId role,
                                   const Automaton& local,
                                   llvm::function_ref<bool(StateId, StateId)> is_wanted,
                                   const Budget& budget) {
  // A state of the product has a word for each of the two automata.
  const auto expand = [&](Words state, Successors& out) {
    const auto in_global = id_at<StateId>(state[0]);
    const auto in_local = id_at<StateId>(state[1]);
    for (const Edge edge : global.edges(in_global)) {
      const std::optional<StateId> next =
          routes[edge.label].involves(role) ? local.after(in_local, edge.label) : in_local;
      if (next) out.add(edge.label, Words(std::array<Word, 2>{index(edge.target), index(*next)}));
    }
    return is_wanted(in_global, in_local) ? GuardId::always : GuardId::never;
  };
  FunctionSystem system({2, {0, 0}, fewer_states, "the search for an explanation"}, expand);
  std::optional<Found> found = search(system, budget);
  return found ? std::optional(std::move(found->trace)) : std::nullopt;
}

}  // namespace gtc
