#include "compiler/keys/type_copy.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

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

TypeCopier::TypeCopier(const Protocol& protocol)
    : protocol_(protocol), terms_left_(protocol.terms.size() + max_expansion) {
  const Digraph graph = part_graph(protocol);
  std::vector<std::uint32_t> eaches;
  for (const TermId id : protocol.terms.ids()) {
    if (protocol.terms[id].kind == Term::Kind::each) eaches.push_back(index(id));
  }
  component_ = components(graph);
  reaches_each_ = reached_nodes(reversed_graph(graph), std::move(eaches));
}

bool TypeCopier::is_recursive(TermId term) const {
  return llvm::any_of(parts(protocol_, term), [&](TermId part) {
    return component_[index(part)] == component_[index(term)];
  });
}

/// The making of one copy. A term is copied once for each *context* in which it is met. The
/// operands of a fork get contexts of their own if more than one of them reaches an `each`.
class TypeCopier::Run {
 public:
  explicit Run(TypeCopier& copier) : copier_(copier), from_(copier.protocol_) {}

  TypeCopy copy(TermId root) && {
    to_.main = copy_term({index(root), 0});
    for (std::size_t next = 0; next < bodies_.size(); ++next) {
      const TermId body = copy_term(bodies_[next]);
      to_.definitions[id_at<DefinitionId>(next)].body = body;
    }
    return std::move(to_);
  }

 private:
  /// The id of a term or a definition, and a context.
  using Place = std::pair<std::uint32_t, std::uint32_t>;

  TermId copy_term(Place root) {
    for (std::vector work{root}; !work.empty();) {
      const Place place = work.back();
      if (terms_.count(place) != 0) {
        work.pop_back();
        continue;
      }
      const llvm::SmallVector<Place> operands = operands_of(place);
      for (const Place& operand : llvm::reverse(operands)) {
        if (terms_.count(operand) == 0) work.push_back(operand);
      }
      if (work.back() == place) add_term(place, operands);
    }
    return terms_[root];
  }

  llvm::SmallVector<Place> operands_of(Place place) {
    const auto id = id_at<TermId>(place.first);
    const Term& term = from_.terms[id];
    if (term.kind == Term::Kind::each) return {};
    llvm::SmallVector<Place> operands;
    for (const TermId operand : term.operands) operands.emplace_back(index(operand), place.second);

    const auto has_each = [&](Place operand) -> bool {
      return copier_.reaches_each_[operand.first];
    };
    if (term.kind != Term::Kind::fork || llvm::count_if(operands, has_each) < 2) return operands;
    if (copier_.is_recursive(id)) {
      throw Failure(Code::unbounded,
                    "an `each` can be running any number of times at once, through recursion",
                    {{term.span, "each round starts it again beside the earlier ones"}},
                    "tell the rounds apart by another key, with an `each` around this one; or move "
                    "the recursion behind the fork");
    }
    const auto [entry, is_new] = first_contexts_.try_emplace(place, context_count_);
    if (is_new) context_count_ += static_cast<std::uint32_t>(operands.size());
    for (std::uint32_t i = 0; i < operands.size(); ++i) {
      if (has_each(operands[i])) operands[i].second = entry->second + i;
    }
    return operands;
  }

  void add_term(Place place, llvm::ArrayRef<Place> operands) {
    if (copier_.terms_left_-- == 0) {
      throw TooLarge(concat("the type grows by more than ", with_commas(max_expansion),
                            " terms once every `each` has branches of its own"),
                     "use an `each` in fewer branches of forks");
    }
    const auto original = id_at<TermId>(place.first);
    Term term = from_.terms[original];
    term.operands.clear();
    for (const Place& operand : operands) term.operands.push_back(terms_[operand]);
    if (term.kind == Term::Kind::reference)
      term.definition = copy_definition(term.definition, place.second);
    const TermId made = terms_[place] = to_.terms.add(std::move(term));
    if (to_.terms[made].kind == Term::Kind::each) to_.eaches.push_back({made, original});
  }

  DefinitionId copy_definition(DefinitionId id, std::uint32_t context) {
    const auto [entry, is_new] =
        definitions_.try_emplace({index(id), context}, id_at<DefinitionId>(bodies_.size()));
    if (is_new) {
      to_.definitions.add(from_.definitions[id]);
      bodies_.emplace_back(index(from_.definitions[id].body), context);
    }
    return entry->second;
  }

  TypeCopier& copier_;
  const Protocol& from_;
  TypeCopy to_;
  llvm::DenseMap<Place, TermId> terms_;
  llvm::DenseMap<Place, DefinitionId> definitions_;
  /// For each definition of the copy, the term that is to be its body.
  std::vector<Place> bodies_;
  /// For a fork, the context of its first operand.
  llvm::DenseMap<Place, std::uint32_t> first_contexts_;
  std::uint32_t context_count_ = 1;
};

TypeCopy TypeCopier::copy(TermId root) { return Run(*this).copy(root); }

}  // namespace gtc
