#include "compiler/keys/type_copy.h"

#include <map>

#include "compiler/model/structure.h"

namespace gtc {

TypeCopy copy_reached(const Protocol& protocol, TermId root) {
  std::map<TermId, TermId> copies;
  for (const TermId id : terms_outside_each(protocol, root)) copies.try_emplace(id);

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
