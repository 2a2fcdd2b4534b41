#include "compiler/structure/type_of.h"

#include <map>

#include "compiler/structure/forks.h"
#include "compiler/structure/type_graph.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class TypeMaker {
 public:
  explicit TypeMaker(const Dfa& dfa) : dfa_(dfa), protocol_(dfa.protocol()) {}

  Protocol make() && {
    const TermId body = type_of(dfa_.automaton(), 0);
    const Term& whole = protocol_.terms[body];
    const DefinitionId main = whole.kind == Term::Kind::reference
                                  ? whole.definition
                                  : protocol_.definitions.add({"main", dfa_.span(), body});
    protocol_.main = protocol_.terms.add(
        {.kind = Term::Kind::reference, .span = dfa_.span(), .definition = main});
    return std::move(protocol_);
  }

 private:
  TermId message_of(LabelId label) {
    const auto [entry, is_new] = messages_.try_emplace(label);
    if (!is_new) return entry->second;
    const Symbol& symbol = dfa_.alphabet().symbols[dfa_.labels()[label].symbol];
    const MessageId id = symbol.messages.front();
    const Span span = protocol_.messages[id].span;
    if (symbol.messages.size() > 1)
      throw Failure(Code::unsupported, concat("one event can be any of ", symbol.name), {{span}},
                    "give these different names");
    entry->second = protocol_.terms.add({.kind = Term::Kind::message, .span = span, .message = id});
    return entry->second;
  }

  /// The same fork gives the same term, so that the graph can share it.
  TermId term_of(const Fork& fork, std::size_t depth) {
    std::vector<std::vector<Continuation>> key;
    for (const Automaton& branch : fork.branches) {
      key.emplace_back();
      for (const StateId state : branch.states())
        key.back().push_back(continuation_of(branch, state));
    }
    const auto [entry, is_new] = forks_.try_emplace(std::move(key));
    if (!is_new) return entry->second;
    Term term{Term::Kind::fork, dfa_.span()};
    for (const Automaton& branch : fork.branches)
      term.operands.push_back(type_of(branch, depth + 1));
    entry->second = protocol_.terms.add(std::move(term));
    return entry->second;
  }

  TermId type_of(const Automaton& automaton, std::size_t depth) {
    constexpr std::size_t deepest_fork = 8;
    ForkFinder finder(automaton, steps_);
    std::map<Continuation, std::uint32_t> numbers{{{}, TypeGraph::end}};
    std::vector<const Continuation*> order{nullptr};
    const auto node_of = [&](Continuation next) {
      const auto [entry, is_new] =
          numbers.try_emplace(std::move(next), static_cast<std::uint32_t>(order.size()));
      if (is_new) order.push_back(&entry->first);
      return entry->second;
    };
    node_of(continuation_of(automaton, Automaton::initial));
    TypeGraph graph{{{}}};
    while (graph.edges.size() < order.size()) {
      Continuation next = *order[graph.edges.size()];
      std::vector<TypeGraph::Edge> edges;
      for (const Fork& fork : depth < deepest_fork ? finder.take_forks(next) : std::vector<Fork>())
        edges.push_back({node_of(fork.after), {term_of(fork, depth)}});
      for (const Edge edge : next.edges)
        edges.push_back(
            {node_of(continuation_of(automaton, edge.target)), {message_of(edge.label)}});
      if (next.can_end) edges.push_back({TypeGraph::end});
      edge_count_ += edges.size();
      if (edge_count_ > max_written_transitions) {
        throw TooLarge(concat("outside its forks, the automaton has more than ",
                              counted(max_written_transitions, "transition")),
                       "`gtc export --to json` writes the automaton");
      }
      graph.edges.push_back(std::move(edges));
    }
    return fold_graph(std::move(graph), protocol_, dfa_.span());
  }

  const Dfa& dfa_;
  Protocol protocol_;
  std::map<LabelId, TermId> messages_;
  std::map<std::vector<std::vector<Continuation>>, TermId> forks_;
  std::size_t steps_ = max_fork_search_steps;
  std::size_t edge_count_ = 0;
};

}  // namespace

Protocol type_of(const Dfa& dfa) {
  const Automaton& automaton = dfa.automaton();
  for (const StateId state : automaton.states()) {
    if (!automaton.edges(state).empty() || automaton.is_final(state)) continue;
    throw Failure(
        {.code = Code::unsupported,
         .message = "the protocol can come to a halt where it cannot end, which no type does",
         .marks = {{dfa.span()}},
         .trace = dfa.names_of(trace_to(automaton, state)),
         .help = "mend the deadlock first"});
  }
  return TypeMaker(dfa).make();
}

}  // namespace gtc
