#include "compiler/reduction/unrolled.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <deque>
#include <functional>
#include <map>
#include <utility>

#include "compiler/model/structure.h"

namespace gtc {
namespace {

/// The limits on the recursive calls that are written out, nearest the start first, and on the
/// terms that this adds.
constexpr double most_unrolled_calls = 64;
constexpr std::size_t most_unrolled_terms = 100'000;

struct RecursiveCall {
  TermId term;
  /// How many copies of the call the branch tables will have. A repetition shares one term among
  /// its rounds, but the tables have a copy for each round.
  double uses;
};

/// Gives a call in `protocol` a definition of its own, with a copy of each term of `original` that
/// is in the recursion. Appends the calls among those copies to `calls`.
void write_out(RecursiveCall call, const Protocol& original,
               const IdVector<TermId, bool>& is_recursive, Protocol& protocol,
               std::deque<RecursiveCall>& calls) {
  Definition definition = original.definitions[protocol.terms[call.term].definition];
  // Operands have lower ids than their terms, so descending order visits each term after all
  // those that use it.
  std::map<TermId, double, std::greater<>> uses{{definition.body, call.uses}};
  for (const auto& [id, count] : uses) {
    for (const TermId operand : original.terms[id].operands) {
      assert((!is_recursive[operand] || operand < id) && "an operand is older than its term");
      if (is_recursive[operand]) uses[operand] += count;
    }
  }
  std::map<TermId, TermId> copies;
  for (const auto& [id, count] : llvm::reverse(uses)) {
    Term term = original.terms[id];
    for (TermId& operand : term.operands) {
      if (is_recursive[operand]) operand = copies.at(operand);
    }
    copies[id] = protocol.terms.add(std::move(term));
    if (original.terms[id].kind == Term::Kind::reference) calls.push_back({copies[id], count});
  }
  definition.body = copies.at(definition.body);
  protocol.terms[call.term].definition = protocol.definitions.add(std::move(definition));
}

}  // namespace

Unrolled unroll(const Protocol& protocol, const Alphabet& alphabet) {
  Unrolled made{protocol, alphabet, {}};
  made.cut = made.protocol.messages.add({"(recursion)", protocol.terms[protocol.main].span});
  made.alphabet.symbols_of.add({});
  made.alphabet.own_symbol.add({});

  // The calls that enter a recursion come first, and the limit on calls is raised to cover them.
  const IdVector<TermId, bool> is_recursive = unbounded_terms(protocol);
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  std::deque<RecursiveCall> calls;
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    if (reached[id] && !is_recursive[id] && term.kind == Term::Kind::reference &&
        is_recursive[protocol.definitions[term.definition].body])
      calls.push_back({id, 1});
  }
  for (double left = most_unrolled_calls + static_cast<double>(calls.size()); !calls.empty();
       calls.pop_front()) {
    const RecursiveCall call = calls.front();
    if (call.uses <= left &&
        made.protocol.terms.size() <= protocol.terms.size() + most_unrolled_terms) {
      left -= call.uses;
      write_out(call, protocol, is_recursive, made.protocol, calls);
    } else {
      Term& term = made.protocol.terms[call.term];
      term = {.kind = Term::Kind::message, .span = term.span, .message = made.cut};
    }
  }
  return made;
}

}  // namespace gtc
