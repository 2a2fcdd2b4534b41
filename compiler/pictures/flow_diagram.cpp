#include "compiler/pictures/flow_diagram.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/bspl/query.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

std::vector<ParameterId> adorned(const Schema& schema, Adornment adornment) {
  std::vector<ParameterId> found;
  for (const Use& use : schema.uses) {
    if (use.adornment == adornment) found.push_back(use.parameter);
  }
  return found;
}

std::vector<std::string> node_lines(const Protocol& protocol, const Schema& schema) {
  std::vector lines{concat(schema.name, ": ", route(protocol, schema, "→"))};
  for (const Adornment adornment : {Adornment::in, Adornment::nil, Adornment::out}) {
    std::vector<std::string> names;
    for (const ParameterId each : adorned(schema, adornment))
      names.push_back(protocol.parameters[each].name);
    if (!names.empty()) lines.push_back(concat(name(adornment), " ", abridged(names, 8)));
  }
  if (schema.query) lines.emplace_back("by a query");
  for (std::string& line : lines) line = shortened(line, 100);
  return lines;
}

/// Which messages tell each role a parameter. A subrole counts as its set.
class Tellers {
 public:
  explicit Tellers(const Protocol& protocol) : protocol_(protocol) {
    IdVector<SchemaId, std::size_t> lacking(protocol.schemas.size());
    std::map<Known, std::vector<SchemaId>> waiting;
    std::vector<SchemaId> round;
    for (const SchemaId id : protocol.schemas.ids()) {
      const Schema& schema = protocol.schemas[id];
      for (const ParameterId each : adorned(schema, Adornment::in)) {
        if (protocol.parameters[each].adornment == Adornment::in) continue;
        waiting[known(schema.sender, each)].push_back(id);
        ++lacking[id];
      }
      if (lacking[id] == 0) round.push_back(id);
    }
    for (std::size_t number = 0; !round.empty(); ++number) {
      for (const SchemaId id : std::exchange(round, {})) {
        for (const Known& news : tell(id, number)) {
          llvm::copy_if(waiting[news], std::back_inserter(round),
                        [&](SchemaId each) { return --lacking[each] == 0; });
        }
      }
    }
  }

  llvm::ArrayRef<SchemaId> of(ParameterId role, ParameterId parameter) const {
    const auto found = told_.find(known(role, parameter));
    if (found == told_.end()) return {};
    return found->second.by;
  }

 private:
  using Known = std::pair<ParameterId, ParameterId>;

  struct Told {
    std::size_t round;
    std::vector<SchemaId> by = {};
  };

  Known known(ParameterId role, ParameterId parameter) const {
    while (const std::optional<ParameterId> set = protocol_.parameters[role].superrole) role = *set;
    return {role, parameter};
  }

  /// A message that only passes a parameter on counts if none can have done so sooner. Returns what
  /// is told for the first time.
  std::vector<Known> tell(SchemaId id, std::size_t round) {
    const Schema& schema = protocol_.schemas[id];
    std::vector<Known> news;
    for (const Use& use : schema.uses) {
      const bool generates = use.adornment == Adornment::out;
      if (!use.is_carried() || protocol_.parameters[use.parameter].adornment == Adornment::in)
        continue;
      std::set<Known> hearers;
      for (const ParameterId role : schema.receivers) hearers.insert(known(role, use.parameter));
      if (use.adornment != Adornment::in) hearers.insert(known(schema.sender, use.parameter));
      for (const Known& each : hearers) {
        const auto [entry, is_new] = told_.try_emplace(each, Told{round});
        if (is_new) news.push_back(each);
        if (generates || entry->second.round == round) entry->second.by.push_back(id);
      }
    }
    return news;
  }

  const Protocol& protocol_;
  std::map<Known, Told> told_;
};

/// Those of a message's `in` parameters that come with another, which is told later. Arrows for
/// these, and so for the key, would lead everywhere.
std::set<ParameterId> implied_ins(const Protocol& protocol, const Tellers& tellers,
                                  const Schema& schema) {
  std::set<ParameterId> implied;
  for (const ParameterId later : adorned(schema, Adornment::in)) {
    const llvm::ArrayRef<SchemaId> sources = tellers.of(schema.sender, later);
    std::map<ParameterId, std::size_t> counts;
    for (const SchemaId source : sources) {
      for (const ParameterId earlier : adorned(protocol.schemas[source], Adornment::in)) {
        if (++counts[earlier] == sources.size() && !implied.contains(later) &&
            !llvm::is_contained(tellers.of(schema.sender, earlier), source))
          implied.insert(earlier);
      }
    }
  }
  return implied;
}

/// By their ends, and whether they stop a message.
using Arrows = std::map<std::tuple<SchemaId, SchemaId, bool>, std::set<std::string>>;

void add_arrows(const Protocol& protocol, const Tellers& tellers, SchemaId id, Arrows& arrows) {
  const Schema& schema = protocol.schemas[id];
  const std::set<ParameterId> implied = implied_ins(protocol, tellers, schema);
  for (const Use& use : schema.uses) {
    if (use.adornment == Adornment::any || implied.contains(use.parameter)) continue;
    if (use.adornment == Adornment::out && protocol.is_fresh(use.parameter)) continue;
    for (const SchemaId source : tellers.of(schema.sender, use.parameter)) {
      if (source != id)
        arrows[{source, id, use.must_be_unknown()}].insert(
            shortened(protocol.parameters[use.parameter].name, 30));
    }
    check_drawn_size(arrows.size());
  }
  for (const Query::Table& table :
       schema.query ? read_query(protocol, schema).tables : std::vector<Query::Table>()) {
    for (const auto& [source, columns] : table.schemas)
      arrows[{source, id, false}].insert("(query)");
  }
}

}  // namespace

Diagram flow_diagram(const CheckedBspl& information) {
  const Protocol& protocol = information.protocol;
  const std::optional<Witness>& witness = information.verdicts.witness;
  const auto is_marked = [&](const Use& use) {
    return witness && std::ranges::count(witness->error.marks, use.span, &Mark::span) > 0;
  };
  Diagram diagram{
      .title = shortened(protocol.name, 60), .has_text_nodes = true, .has_start = false};
  const Tellers tellers(protocol);
  Arrows arrows;
  for (const SchemaId id : protocol.schemas.ids()) {
    const Schema& schema = protocol.schemas[id];
    diagram.nodes.push_back(
        {.lines = node_lines(protocol, schema), .is_faulty = llvm::any_of(schema.uses, is_marked)});
    add_arrows(protocol, tellers, id, arrows);
  }
  for (const auto& [ends, names] : arrows) {
    const auto [from, to, stops] = ends;
    const auto back = stops ? arrows.find({to, from, true}) : arrows.end();
    const bool is_mutual = back != arrows.end() && back->second == names;
    if (is_mutual && to < from) continue;
    diagram.arrows.push_back({.from = index(from),
                              .to = index(to),
                              .lines = {abridged(std::vector(names.begin(), names.end()), 4)},
                              .is_dashed = stops,
                              .is_mutual = is_mutual});
  }
  if (llvm::any_of(diagram.arrows, [](const Diagram::Arrow& each) { return each.is_dashed; }))
    diagram.caption.emplace_back("a dashed arrow stops a message, once its sender knows of it");
  if (witness)
    diagram.caption.push_back(
        shortened(concat(name(witness->error.code), ": ", witness->error.message), 180));
  return diagram;
}

}  // namespace gtc::bspl
