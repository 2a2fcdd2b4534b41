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

class Unroller {
 public:
  Unroller(const Protocol& protocol, const Alphabet& alphabet)
      : original_(protocol),
        is_recursive_(unbounded_terms(protocol)),
        made_{protocol, alphabet, {}} {
    made_.cut = made_.protocol.messages.add({"(recursion)", protocol.terms[protocol.main].span});
    made_.alphabet.symbols_of.add({});
    made_.alphabet.own_symbol.add({});
  }

  Unrolled run() && {
    const IdVector<TermId, bool> reached = reached_terms(original_);
    for (const TermId id : original_.terms.ids()) {
      const Term& term = original_.terms[id];
      if (reached[id] && !is_recursive_[id] && term.kind == Term::Kind::reference &&
          is_recursive_[original_.definitions[term.definition].body])
        write_out({id, 1});
    }
    for (double left = most_unrolled_calls; !calls_.empty(); calls_.pop_front()) {
      if (calls_.front().uses <= left) {
        left -= calls_.front().uses;
        write_out(calls_.front());
      } else {
        cut(calls_.front().term);
      }
    }
    return std::move(made_);
  }

 private:
  struct Call {
    TermId term;
    /// How many copies of the call the branch tables will have. A repetition shares one term among
    /// its rounds, but the tables have a copy for each round.
    double uses;
  };

  void cut(TermId call) {
    Term& term = made_.protocol.terms[call];
    term = {.kind = Term::Kind::message, .span = term.span, .message = made_.cut};
  }

  /// Gives the call a definition of its own, with a copy of each term that is in the recursion.
  void write_out(Call call) {
    Protocol& protocol = made_.protocol;
    if (protocol.terms.size() > original_.terms.size() + most_unrolled_terms) {
      cut(call.term);
      return;
    }
    Definition definition = original_.definitions[protocol.terms[call.term].definition];
    // Operands have lower ids than their terms, so descending order visits each term after all
    // those that use it.
    std::map<TermId, double, std::greater<>> uses{{definition.body, call.uses}};
    for (const auto& [id, count] : uses) {
      for (const TermId operand : original_.terms[id].operands) {
        assert((!is_recursive_[operand] || operand < id) && "an operand is older than its term");
        if (is_recursive_[operand]) uses[operand] += count;
      }
    }
    std::map<TermId, TermId> copies;
    for (const auto& [id, count] : llvm::reverse(uses)) {
      Term term = original_.terms[id];
      for (TermId& operand : term.operands) {
        if (is_recursive_[operand]) operand = copies.at(operand);
      }
      copies[id] = protocol.terms.add(std::move(term));
      if (original_.terms[id].kind == Term::Kind::reference) calls_.push_back({copies[id], count});
    }
    definition.body = copies.at(definition.body);
    protocol.terms[call.term].definition = protocol.definitions.add(std::move(definition));
  }

  const Protocol& original_;
  IdVector<TermId, bool> is_recursive_;
  Unrolled made_;
  std::deque<Call> calls_;
};

}  // namespace

Unrolled unroll(const Protocol& protocol, const Alphabet& alphabet) {
  return Unroller(protocol, alphabet).run();
}

}  // namespace gtc
