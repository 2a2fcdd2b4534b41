#include "monitor/report/transition_counts.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/checks/recursion.h"
#include "compiler/driver/net.h"
#include "compiler/pictures/outline_diagram.h"

namespace gtc::monitor {
namespace {

/// Throws Failure if the spec has far more states than a picture could show.
std::optional<Outline> outline_to_count(const driver::Spec& spec, const MonitorProgram& program) {
  const Budget budget{100 * max_page_diagram_states};
  if (program.role() || (program.net() == nullptr && spec.as<driver::PetriNet>() != nullptr))
    return outline_of(std::make_shared<const Dfa>(*program.dfa()));
  if (program.net() != nullptr) {
    std::shared_ptr<const Dfa> dfa = driver::dfa_if_small(*program.net(), budget);
    return dfa ? std::optional(outline_of(std::move(dfa))) : std::nullopt;
  }
  const driver::GlobalType& type = *spec.as<driver::GlobalType>();
  Diagnostics ignored;
  if (!check_bounded(Protocol(*type.protocol), ignored).empty()) return std::nullopt;
  return make_outline(type, program.vocabulary(), budget);
}

}  // namespace

std::unique_ptr<TransitionCounts> TransitionCounts::make(const driver::Spec& spec,
                                                         const MonitorProgram& program,
                                                         bool starts_anywhere) try {
  std::optional<Outline> outline = outline_to_count(spec, program);
  if (!outline) return nullptr;
  std::size_t states = 0;
  for (const Outline::Level& level : outline->levels)
    states += level.graph->automaton().state_count();
  if (states > max_page_diagram_states) return nullptr;
  return std::make_unique<TransitionCounts>(program, std::move(*outline), starts_anywhere);
} catch (const Failure&) {
  return nullptr;
}

TransitionCounts::TransitionCounts(const MonitorProgram& program, Outline outline,
                                   bool starts_anywhere)
    : program_(program), outline_(std::move(outline)), levels_(outline_.levels.size()) {
  for (Highlight& level : levels_) level.uses.emplace();
  OutlineWalk start(outline_);
  if (starts_anywhere) start.start_anywhere();
  share(std::move(start));
}

std::uint32_t TransitionCounts::share(OutlineWalk walk) {
  const auto [entry, is_new] = shared_numbers_.try_emplace(walk.states_of({}), shared_.size());
  if (is_new) shared_.push_back(std::move(walk));
  return entry->second;
}

Literals TransitionCounts::keys_of(const Outline::Level& level, const KeyValues& keys) const {
  Literals values;
  for (const KeyId key : level.keys) {
    const auto found = std::ranges::find(keys, outline_.source->keys[key].name, &KeyValue::name);
    if (found != keys.end()) values.push_back(found->value);
  }
  return values;
}

std::vector<TransitionCounts::Taken> TransitionCounts::step(OutlineWalk& walk, SymbolId symbol,
                                                            NameId name,
                                                            const KeyValues& keys) const {
  std::vector<Taken> taken;
  walk.step(
      symbol, [&](const Outline::Level& level) { return keys_of(level, keys); },
      [&](std::size_t level, StateId source, Edge edge) { taken.push_back({level, source, edge}); },
      program_.message_of(name) ? program_.name(name) : "");
  for (const Taken& each : taken) {
    if (each.level != 0)
      walk.drop_if_fresh({each.level, keys_of(outline_.levels[each.level], keys)});
  }
  return taken;
}

/// An event has surely taken an edge if it can have taken no other of that level.
void TransitionCounts::add_uses(const std::vector<Taken>& taken, std::uint64_t count,
                                std::vector<Highlight>& levels) {
  for (const auto& [level, source, edge] : taken) {
    Frequency& uses = (*levels[level].uses)[{source, edge}];
    uses.most += count;
    if (std::ranges::count(taken, level, &Taken::level) == 1) uses.least += count;
  }
}

void TransitionCounts::count_event(Position& position, SymbolId symbol, NameId name,
                                   Finding::Lazy<KeyValues> keys) {
  if (outline_.levels.size() > 1) {
    if (!position.own) position.own = std::make_unique<OutlineWalk>(shared_.front());
    add_uses(step(*position.own, symbol, name, keys()), 1, levels_);
    return;
  }
  SharedStep& known =
      shared_steps_[{(std::uint64_t{position.shared} << 32U) | index(symbol), index(name)}];
  if (known.count++ == 0) {
    OutlineWalk walk = shared_[position.shared];
    known.taken = step(walk, symbol, name, {});
    known.target = share(std::move(walk));
  }
  position.shared = known.target;
}

void TransitionCounts::count_violation(const Position& position, const Finding& violation) {
  const OutlineWalk& walk = position.own ? *position.own : shared_[position.shared];
  OutlineWalk::Branch branch;
  if (violation.symbol_id && outline_.levels.size() > 1) {
    const KeyValues keys = violation.keys();
    branch = walk.branch_of(*violation.symbol_id,
                            [&](const Outline::Level& level) { return keys_of(level, keys); });
  }
  const std::set<StateId> states = walk.states_of(branch);
  for (const StateId state : states) {
    Frequency& times = levels_[branch.first].violations[state];
    ++times.most;
    if (states.size() == 1) ++times.least;
  }
}

Diagram TransitionCounts::diagram() const {
  std::vector<Highlight> levels = levels_;
  for (const auto& entry : shared_steps_) add_uses(entry.second.taken, entry.second.count, levels);
  return bare_diagram(outline_, std::move(levels));
}

}  // namespace gtc::monitor
