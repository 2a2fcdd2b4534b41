#include "compiler/checks/recursion.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/model/structure.h"
#include "compiler/support/digraph.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using Kind = Term::Kind;

/// Returns a graph with an edge from each term that `main` reaches to the first `part_count(term)`
/// of its parts.
template <class PartCount>
Digraph term_graph(const Protocol& protocol, PartCount part_count) {
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  Digraph graph(protocol.terms.size());
  for (const TermId term : protocol.terms.ids()) {
    if (!reached[term]) continue;
    for (const TermId part : parts(protocol, term).first(part_count(term))) {
      graph[index(term)].push_back(index(part));
    }
  }
  return graph;
}

/// Looks for cycles that leave a term by one of its first `suspect_count(term)` edges. For one such
/// cycle in each strongly connected component, it reports `explain(term, position of the edge,
/// cycle)`. Returns the first.
template <class SuspectCount, class Explain>
Cycle report_cycles(const Protocol& protocol, const Digraph& graph, Code code,
                    Diagnostics& diagnostics, SuspectCount suspect_count, Explain explain) {
  const std::vector<std::uint32_t> component = components(graph);
  std::set<std::uint32_t> reported;
  Cycle first;
  for (const TermId term : protocol.terms.ids()) {
    const auto& edges = graph[index(term)];
    const std::size_t suspects = std::min(edges.size(), suspect_count(term));
    for (std::size_t i = 0; i < suspects; ++i) {
      const std::uint32_t own = component[index(term)];
      if (component[edges[i]] != own || !reported.insert(own).second) continue;
      if (!diagnostics.wants(code)) {
        diagnostics.report({code});
        continue;
      }
      Cycle cycle;
      for (const std::uint32_t node : shortest_path(graph, edges[i], index(term))) {
        if (protocol.terms[id_at<TermId>(node)].kind == Kind::reference)
          cycle.push_back(id_at<TermId>(node));
      }
      diagnostics.report(explain(term, i, cycle));
      if (first.empty()) first = std::move(cycle);
    }
  }
  return first;
}

const std::string& referent(const Protocol& protocol, TermId reference) {
  return protocol.definitions[protocol.terms[reference].definition].name;
}

/// Returns "the cycle is A -> B -> A", or nothing if the cycle has only one definition.
std::string cycle_note(const Protocol& protocol, const Cycle& cycle) {
  if (cycle.size() == 1) return "";
  std::vector<std::string> names{referent(protocol, cycle.back())};
  for (const TermId reference : cycle) names.push_back(referent(protocol, reference));
  return "the cycle is " + abridged(names, 10, " -> ");
}

}  // namespace

Cycle check_contractive(const Protocol& protocol, Diagnostics& diagnostics) {
  const IdVector<TermId, bool> empty = empty_terms(protocol);
  // The number of a term's parts that can start before any event. In a sequence, those are the
  // parts up to and including the first that cannot be empty.
  const auto unguarded_count = [&](TermId term) {
    const std::span<const TermId> all = parts(protocol, term);
    if (protocol.terms[term].kind != Kind::sequence) return all.size();
    const auto guard = std::ranges::find_if(all, [&](TermId part) { return !empty[part]; });
    return std::min(all.size(), static_cast<std::size_t>(guard - all.begin()) + 1);
  };
  const auto explain = [&](TermId, std::size_t, Cycle& cycle) {
    // Start the cycle at the definition that comes first in the file.
    const auto first = std::ranges::min_element(
        cycle, {}, [&](TermId reference) { return protocol.terms[reference].definition; });
    std::ranges::rotate(cycle, first + 1);
    const std::string& name = referent(protocol, cycle.back());
    Diagnostic error{.code = Code::non_contractive,
                     .message = concat(name, " can reach itself before any event happens"),
                     .note = cycle_note(protocol, cycle),
                     .help = concat("put a message that must happen before the recursion, as in ",
                                    ticked(concat("m : ", name)), "; for a loop, `A*` needs none")};
    error.marks.push_back({protocol.terms[cycle.back()].span, concat(name, " starts again here")});
    for (const TermId reference :
         std::span(cycle).first(std::min<std::size_t>(cycle.size() - 1, 3))) {
      error.marks.push_back({protocol.terms[reference].span, "nothing has to happen before this"});
    }
    return error;
  };
  return report_cycles(protocol, term_graph(protocol, unguarded_count), Code::non_contractive,
                       diagnostics, unguarded_count, explain);
}

Cycle check_bounded(const Protocol& protocol, Diagnostics& diagnostics) {
  const auto explain = [&](TermId id, std::size_t position, const Cycle& cycle) {
    const Term& term = protocol.terms[id];
    const std::string& name = referent(protocol, cycle.back());
    Diagnostic error{.code = Code::unbounded, .note = cycle_note(protocol, cycle)};
    error.marks.push_back({protocol.terms[cycle.front()].span,
                           cycle.size() == 1 ? concat(name, " starts again here")
                                             : concat("this leads back to ", name)});
    const char* where = "inside a `*`";
    error.help = "the `*` already repeats: keep either it or the recursion";
    if (term.kind == Kind::catching) {
      where = "on the left of a `catch`";
      error.marks.push_back(
          {protocol.terms[term.operands.back()].span, "each round adds another of this handler"});
      error.help = concat("put the `catch` around the call of ", name, ", outside its definition");
    } else if (term.kind != Kind::star) {
      const bool is_fork = term.kind == Kind::fork;
      const TermId other = term.operands[is_fork && position > 0 ? 0 : position + 1];
      where = is_fork ? "inside a fork" : "with more still to follow";
      if (other != term.operands[position]) {
        error.marks.push_back(
            {protocol.terms[other].span, is_fork ? "each round adds another of this branch"
                                                 : "each round leaves another of these to do"});
      }
      error.help = is_fork ? concat("move the recursion behind the fork, as in ",
                                    ticked(concat("(A | B) . ", name)))
                           : "recurse only at the end of a sequence";
    }
    error.help += "; or use `--engine lazy`, which needs no finite automaton";
    error.message = concat(name, " reaches itself ", where, ", so it may have no finite automaton");
    return error;
  };
  return report_cycles(
      protocol, term_graph(protocol, [&](TermId term) { return parts(protocol, term).size(); }),
      Code::unbounded, diagnostics,
      [&](TermId term) { return non_tail_count(protocol.terms[term]); }, explain);
}

}  // namespace gtc
