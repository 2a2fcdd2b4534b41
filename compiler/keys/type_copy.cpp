#include "compiler/keys/type_copy.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/model/structure.h"

namespace gtc {

Digraph reversed_graph(const Digraph& graph) {
  Digraph reversed(graph.size());
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    for (const std::uint32_t next : graph[node]) reversed[next].push_back(node);
  }
  return reversed;
}

std::vector<bool> reached_nodes(const Digraph& graph, std::vector<std::uint32_t> roots) {
  std::vector<bool> reached(graph.size());
  for (std::vector work = std::move(roots); !work.empty();) {
    const std::uint32_t node = work.back();
    work.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    work.insert(work.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

TypeCopy copy_reached(const Protocol& protocol, TermId root) {
  std::map<TermId, TermId> copies;
  for (std::vector work{root}; !work.empty();) {
    const TermId id = work.back();
    work.pop_back();
    if (copies.try_emplace(id).second && protocol.terms[id].kind != Term::Kind::each)
      llvm::append_range(work, parts(protocol, id));
  }

  TypeCopy type;
  std::map<DefinitionId, DefinitionId> definitions;
  for (auto& [original, copy] : copies) {
    Term term = protocol.terms[original];
    if (term.kind == Term::Kind::each) term.operands.clear();
    for (TermId& operand : term.operands) operand = copies.at(operand);
    if (term.kind == Term::Kind::reference) {
      const auto [entry, is_new] = definitions.try_emplace(term.definition);
      if (is_new) entry->second = type.definitions.add(protocol.definitions[term.definition]);
      term.definition = entry->second;
    }
    copy = type.terms.add(std::move(term));
    if (type.terms[copy].kind == Term::Kind::each) type.eaches.push_back({copy, original});
  }
  for (Definition& definition : type.definitions) definition.body = copies.at(definition.body);
  type.main = copies.at(root);
  return type;
}

}  // namespace gtc
