#include "compiler/dfa/dfa.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>

#include "compiler/checks/replay.h"
#include "compiler/model/lowering.h"
#include "compiler/model/structure.h"

namespace gtc {

std::optional<Span> Dfa::place_of(const Trace& trace, SymbolId symbol, const Budget& budget) const {
  if (!has_type()) return protocol().messages[alphabet().symbols[symbol].messages.front()].span;
  assert(!has_data() && "a new system numbers its labels as this Dfa does");
  const PackedSystem system(protocol(), alphabet(), budget);
  return gtc::place_of(system, trace, symbol, budget);
}

std::optional<Mark> first_key_or_collection(const Protocol& protocol) {
  const Protocol& source = source_of(protocol);
  const IdVector<TermId, bool> reached = reached_terms(source);
  for (const TermId id : source.terms.ids()) {
    if (reached[id] && source.terms[id].kind == Term::Kind::each)
      return Mark{source.keys[source.terms[id].key].span, "key"};
  }
  if (source.expressions.collection_count() == 0) return std::nullopt;
  return Mark{source.expressions[CollectionId()].span, "collection"};
}

}  // namespace gtc
