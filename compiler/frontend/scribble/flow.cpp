#include "compiler/frontend/scribble/flow.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/digraph.h"

namespace gtc::scribble {

DefinitionId Flow::add_place(std::string name, Span span) {
  places_.add({});
  return protocol_.definitions.add({std::move(name), span, {}, /*is_optional=*/true});
}

Rest Flow::jump_to(DefinitionId place, Span span) {
  return {{},
          protocol_.terms.add({.kind = Term::Kind::reference, .span = span, .definition = place})};
}

Rest Flow::shared(Rest rest, const std::string& name, Span span) {
  if (rest.steps.empty()) return rest;
  const DefinitionId place = add_place(name, span);
  add_way(place, std::move(rest));
  return jump_to(place, span);
}

std::optional<DefinitionId> Flow::plain_jump(const Rest& rest) const {
  if (!rest.steps.empty() || !rest.jump || rest.on_jump != ActionId::none) return std::nullopt;
  return protocol_.terms[*rest.jump].definition;
}

bool Flow::merge_silent_loops(bool keeps_empty_loops) {
  Digraph jumps(places_.size());
  for (const DefinitionId place : places_.ids()) {
    for (const Rest& way : places_[place].ways) {
      if (const std::optional<DefinitionId> target = plain_jump(way))
        jumps[index(place)].push_back(index(*target));
    }
  }
  bool has_exited = false;
  for (const std::vector<std::uint32_t>& loop : cyclic_components(jumps))
    has_exited |= merge(loop, keeps_empty_loops);
  return has_exited;
}

/// Merges one cycle. Its first place, which is the outermost, gets all the ways out, and the other
/// places jump to that one.
bool Flow::merge(llvm::ArrayRef<std::uint32_t> numbers, bool keeps_empty_loops) {
  const auto loop = llvm::map_range(numbers, id_at<DefinitionId>);
  std::vector<Rest> ways;
  std::optional<Rest> exit;
  for (const DefinitionId place : loop) {
    if (!exit) exit = places_[place].exit;
    for (const Rest& way : places_[place].ways) {
      const std::optional<DefinitionId> target = plain_jump(way);
      if (!target || !std::ranges::binary_search(numbers, index(*target))) ways.push_back(way);
    }
  }
  const bool is_empty = ways.empty();
  if (is_empty && keeps_empty_loops) return false;
  if (is_empty) ways.push_back(exit.value_or(Rest()));
  for (const DefinitionId place : llvm::drop_begin(loop))
    places_[place] = {{jump_to(*loop.begin(), protocol_.definitions[place].span)}};
  places_[*loop.begin()] = {std::move(ways)};
  return is_empty;
}

TermId Flow::term_of(const Rest& rest, Span span) {
  Term sequence{Term::Kind::sequence, span, {rest.steps.rbegin(), rest.steps.rend()}};
  if (rest.jump) sequence.operands.push_back(*rest.jump);
  if (rest.on_jump != ActionId::none) {
    TermId& jump = sequence.operands.back();
    jump = protocol_.terms.add({.kind = Term::Kind::let,
                                .span = protocol_.terms[jump].span,
                                .operands = {jump},
                                .action = rest.on_jump});
  }
  if (sequence.operands.size() == 1) return sequence.operands.front();
  return protocol_.terms.add(sequence.operands.empty() ? Term{Term::Kind::end, span}
                                                       : std::move(sequence));
}

void Flow::finish(bool keeps_empty_loops) {
  while (merge_silent_loops(keeps_empty_loops)) {
  }
  for (const DefinitionId place : places_.ids()) {
    Definition& definition = protocol_.definitions[place];
    Term choice{Term::Kind::choice, definition.span};
    for (const Rest& way : places_[place].ways)
      choice.operands.push_back(term_of(way, definition.span));
    definition.body = choice.operands.size() == 1 ? choice.operands.front()
                                                  : protocol_.terms.add(std::move(choice));
  }
}

}  // namespace gtc::scribble
