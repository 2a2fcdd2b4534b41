#include "compiler/keys/followers.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/keys/type_copy.h"
#include "compiler/model/structure.h"

namespace gtc {

FollowerFinder::FollowerFinder(const Protocol& protocol)
    : protocol_(protocol),
      empty_(empty_terms(protocol)),
      parts_(part_graph(protocol)),
      wholes_(reversed_graph(parts_)),
      first_parts_(parts_.size()),
      ended_wholes_(parts_.size()) {
  for (const TermId id : protocol.terms.ids()) {
    const auto hides_the_rest = [&](TermId part) {
      return protocol.terms[id].kind == Term::Kind::sequence && !empty_[part];
    };
    const std::span<const TermId> all = parts(protocol, id);
    for (const TermId part : all) {
      first_parts_[index(id)].push_back(index(part));
      if (hides_the_rest(part)) break;
    }
    for (const TermId part : llvm::reverse(all)) {
      ended_wholes_[index(part)].push_back(index(id));
      if (hides_the_rest(part)) break;
    }
  }
}

/// Adds the operands of a sequence or a star that can start when one that ends with the `each`
/// ends.
void FollowerFinder::add_next(TermId id, const std::vector<bool>& ends_with_each,
                              std::vector<std::uint32_t>& next) const {
  const Term& term = protocol_.terms[id];
  if (term.kind == Term::Kind::star && ends_with_each[index(id)]) next.push_back(index(id));
  if (term.kind != Term::Kind::sequence) return;
  bool is_next = false;
  for (const TermId operand : term.operands) {
    if (is_next) next.push_back(index(operand));
    is_next = ends_with_each[index(operand)] || (is_next && empty_[operand]);
  }
}

Followers FollowerFinder::of(TermId each, bool only_handlers) const {
  const std::vector<bool> contains_each = reached_nodes(wholes_, {index(each)});
  const std::vector<bool> ends_with_each = reached_nodes(ended_wholes_, {index(each)});
  std::vector<std::uint32_t> next;
  std::vector<std::uint32_t> siblings;
  for (const TermId id : protocol_.terms.ids()) {
    if (!contains_each[index(id)]) continue;
    const Term& term = protocol_.terms[id];
    if (term.kind == Term::Kind::fork) {
      llvm::copy_if(parts_[index(id)], std::back_inserter(siblings),
                    [&](std::uint32_t operand) { return !contains_each[operand]; });
    } else if (term.kind == Term::Kind::catching) {
      if (contains_each[index(term.operands.front())]) next.push_back(index(term.operands.back()));
    } else if (!only_handlers) {
      add_next(id, ends_with_each, next);
    }
  }

  const std::vector<bool> follows = reached_nodes(first_parts_, std::move(next));
  const std::vector<bool> is_beside = reached_nodes(parts_, std::move(siblings));
  Followers found;
  for (const TermId id : protocol_.terms.ids()) {
    const Term::Kind kind = protocol_.terms[id].kind;
    if (!follows[index(id)] || (kind != Term::Kind::message && kind != Term::Kind::each)) continue;
    if (id == each || is_beside[index(id)]) {
      found.is_partial = true;
    } else {
      found.terms.push_back(id);
    }
  }
  return found;
}

}  // namespace gtc
