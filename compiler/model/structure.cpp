#include "compiler/model/structure.h"

#include "compiler/support/word_table.h"

namespace gtc {
namespace {

/// How many of a term's parts must be empty for it to be.
std::size_t empty_parts_needed(const Term& term) {
  switch (term.kind) {
    case Term::Kind::end:
    case Term::Kind::option:
    case Term::Kind::star:
      return 0;
    case Term::Kind::sequence:
    case Term::Kind::fork:
      return term.operands.size();
    case Term::Kind::message:  // which has none
    case Term::Kind::reference:
    case Term::Kind::choice:
      break;
  }
  return 1;
}

}  // namespace

std::span<const TermId> parts(const Protocol& protocol, TermId term) {
  const Term& node = protocol.terms[term];
  if (node.kind == Term::Kind::reference) return {&protocol.definitions[node.definition].body, 1};
  return node.operands;
}

IdVector<TermId, bool> empty_terms(const Protocol& protocol) {
  IdVector<TermId, llvm::SmallVector<TermId, 2>> wholes(protocol.terms.size());
  IdVector<TermId, std::size_t> needed;
  std::vector<TermId> work;
  for (const TermId term : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, term)) wholes[part].push_back(term);
    needed.add(empty_parts_needed(protocol.terms[term]));
    if (needed[term] == 0) work.push_back(term);
  }

  IdVector<TermId, bool> empty(protocol.terms.size());
  while (!work.empty()) {
    const TermId term = work.back();
    work.pop_back();
    empty[term] = true;
    for (const TermId whole : wholes[term]) {
      if (needed[whole] == 0) continue;
      if (--needed[whole] == 0) work.push_back(whole);
    }
  }
  return empty;
}

IdVector<TermId, bool> reached_terms(const Protocol& protocol) {
  IdVector<TermId, bool> reached(protocol.terms.size());
  for (std::vector work{protocol.main}; !work.empty();) {
    const TermId term = work.back();
    work.pop_back();
    if (reached[term]) continue;
    reached[term] = true;
    for (const TermId part : parts(protocol, term)) work.push_back(part);
  }
  return reached;
}

IdVector<MessageId, bool> reached_messages(const Protocol& protocol) {
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  IdVector<MessageId, bool> messages(protocol.messages.size());
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    if (reached[id] && term.kind == Term::Kind::message) messages[term.message] = true;
  }
  return messages;
}

std::size_t non_tail_count(const Term& term) {
  if (term.kind == Term::Kind::sequence) return term.operands.size() - 1;
  return term.kind == Term::Kind::fork || term.kind == Term::Kind::star ? term.operands.size() : 0;
}

IdVector<DefinitionId, bool> unbounded_definitions(const Protocol& protocol) {
  Digraph graph(protocol.terms.size());
  for (const TermId term : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, term)) graph[index(term)].push_back(index(part));
  }
  const std::vector<std::uint32_t> component = components(graph);
  std::vector<bool> is_unbounded(component.size());
  for (const TermId term : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, term).first(non_tail_count(protocol.terms[term]))) {
      if (component[index(part)] == component[index(term)])
        is_unbounded[component[index(term)]] = true;
    }
  }
  IdVector<DefinitionId, bool> result;
  for (const Definition& definition : protocol.definitions)
    result.add(is_unbounded[component[index(definition.body)]]);
  return result;
}

Digraph except_graph(const Protocol& protocol) {
  Digraph graph;
  for (const Message& message : protocol.messages) {
    graph.emplace_back();
    for (const MessageId other : message.except) graph.back().push_back(index(other));
  }
  return graph;
}

IdVector<TermId, TermId> first_alike(const Protocol& protocol) {
  WordTable shapes(WordTable::any_width);
  std::vector<TermId> first_of_shape;
  IdVector<TermId, TermId> first;
  std::vector<Word> shape;
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    shape = {static_cast<Word>(term.kind), index(term.message), index(term.definition)};
    for (const TermId operand : term.operands) shape.push_back(index(first[operand]));
    const std::uint32_t number = shapes.intern(shape);
    if (number == first_of_shape.size()) first_of_shape.push_back(id);
    first.add(first_of_shape[number]);
  }
  return first;
}

}  // namespace gtc
