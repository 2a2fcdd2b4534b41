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
    const auto names = texts_of(adorned(schema, adornment),
                                [&](ParameterId each) { return protocol.parameters[each].name; });
    if (!names.empty()) lines.push_back(concat(name(adornment), " ", abridged(names, 8)));
  }
  if (schema.query) lines.emplace_back("by a query");
  for (std::string& line : lines) line = shortened(line, 100);
  return lines;
}

/// The messages from which each role can learn each parameter. A subrole counts as its set. It
/// finds them in rounds: a message is sent in the first round in which its sender can know all its
/// `in` parameters.
class ParameterSources {
 public:
  explicit ParameterSources(const Protocol& protocol) : protocol_(protocol) {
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
        for (const Known& learnt : record(id, number)) {
          llvm::copy_if(waiting[learnt], std::back_inserter(round),
                        [&](SchemaId each) { return --lacking[each] == 0; });
        }
      }
    }
  }

  llvm::ArrayRef<SchemaId> of(ParameterId role, ParameterId parameter) const {
    const auto found = first_.find(known(role, parameter));
    if (found == first_.end()) return {};
    return found->second.messages;
  }

 private:
  using Known = std::pair<ParameterId, ParameterId>;

  struct FirstSources {
    std::size_t round;
    std::vector<SchemaId> messages = {};
  };

  Known known(ParameterId role, ParameterId parameter) const {
    while (const std::optional<ParameterId> set = protocol_.parameters[role].superrole) role = *set;
    return {role, parameter};
  }

  /// Records what the message makes known, and returns what no earlier message did. A message that
  /// only passes a parameter on is a source only if no earlier round had one.
  std::vector<Known> record(SchemaId id, std::size_t round) {
    const Schema& schema = protocol_.schemas[id];
    std::vector<Known> learnt;
    for (const Use& use : schema.uses) {
      const bool generates = use.adornment == Adornment::out;
      if (!use.is_carried() || protocol_.parameters[use.parameter].adornment == Adornment::in)
        continue;
      std::set<Known> learners;
      for (const ParameterId role : schema.receivers) learners.insert(known(role, use.parameter));
      if (use.adornment != Adornment::in) learners.insert(known(schema.sender, use.parameter));
      for (const Known& each : learners) {
        const auto [entry, is_new] = first_.try_emplace(each, FirstSources{round});
        if (is_new) learnt.push_back(each);
        if (generates || entry->second.round == round) entry->second.messages.push_back(id);
      }
    }
    return learnt;
  }

  const Protocol& protocol_;
  std::map<Known, FirstSources> first_;
};

/// The `in` parameters of a message that its sender must already know by the time it learns another
/// of them. They get no arrows, since those, and above all the key's, would lead everywhere.
std::set<ParameterId> implied_ins(const Protocol& protocol, const ParameterSources& origins,
                                  const Schema& schema) {
  std::set<ParameterId> implied;
  for (const ParameterId later : adorned(schema, Adornment::in)) {
    const llvm::ArrayRef<SchemaId> sources = origins.of(schema.sender, later);
    std::map<ParameterId, std::size_t> counts;
    for (const SchemaId source : sources) {
      for (const ParameterId earlier : adorned(protocol.schemas[source], Adornment::in)) {
        if (++counts[earlier] == sources.size() && !implied.contains(later) &&
            !llvm::is_contained(origins.of(schema.sender, earlier), source))
          implied.insert(earlier);
      }
    }
  }
  return implied;
}

/// The names on each arrow, by its two ends and by whether it disables the second message.
using Arrows = std::map<std::tuple<SchemaId, SchemaId, bool>, std::set<std::string>>;

void add_arrows(const Protocol& protocol, const ParameterSources& origins, SchemaId id,
                Arrows& arrows) {
  const Schema& schema = protocol.schemas[id];
  const std::set<ParameterId> implied = implied_ins(protocol, origins, schema);
  for (const Use& use : schema.uses) {
    if (use.adornment == Adornment::any || implied.contains(use.parameter)) continue;
    if (use.adornment == Adornment::out && protocol.is_fresh(use.parameter)) continue;
    for (const SchemaId source : origins.of(schema.sender, use.parameter)) {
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
  const ParameterSources origins(protocol);
  Arrows arrows;
  for (const SchemaId id : protocol.schemas.ids()) {
    const Schema& schema = protocol.schemas[id];
    diagram.nodes.push_back(
        {.lines = node_lines(protocol, schema), .is_faulty = llvm::any_of(schema.uses, is_marked)});
    add_arrows(protocol, origins, id, arrows);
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
