#include "compiler/driver/flow_diagram.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

using Generators = IdVector<ParameterId, std::vector<SchemaId>>;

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

/// Those of a message's `in` parameters that had to come before another of them. Arrows for these,
/// and so for the key, would lead everywhere.
std::set<ParameterId> implied_ins(const Protocol& protocol, const Generators& generators,
                                  const Schema& schema) {
  std::set<ParameterId> implied;
  for (const ParameterId later : adorned(schema, Adornment::in)) {
    if (implied.contains(later)) continue;  // or a cycle would hide itself
    std::map<ParameterId, std::size_t> counts;
    for (const SchemaId source : generators[later]) {
      for (const ParameterId earlier : adorned(protocol.schemas[source], Adornment::in)) {
        if (++counts[earlier] == generators[later].size()) implied.insert(earlier);
      }
    }
  }
  return implied;
}

}  // namespace

Diagram flow_diagram(const Information& information) {
  const Protocol& protocol = information.protocol;
  const std::optional<Witness>& witness = information.verdicts.witness;
  Diagram diagram{
      .title = shortened(protocol.name, 60), .has_text_nodes = true, .has_start = false};
  Generators generators(protocol.parameters.size());
  for (const SchemaId id : protocol.schemas.ids()) {
    const Schema& schema = protocol.schemas[id];
    const auto is_marked = [&](const Use& use) {
      return witness && std::ranges::count(witness->error.marks, use.span, &Mark::span) > 0;
    };
    diagram.nodes.push_back(
        {.lines = node_lines(protocol, schema), .is_faulty = llvm::any_of(schema.uses, is_marked)});
    for (const ParameterId each : adorned(schema, Adornment::out)) generators[each].push_back(id);
  }

  std::map<std::tuple<SchemaId, SchemaId, bool>, std::vector<std::string>> arrows;
  std::size_t count = 0;
  for (const SchemaId id : protocol.schemas.ids()) {
    const std::set<ParameterId> implied = implied_ins(protocol, generators, protocol.schemas[id]);
    for (const Use& use : protocol.schemas[id].uses) {
      if (use.adornment == Adornment::any || implied.contains(use.parameter)) continue;
      if (use.adornment == Adornment::out && protocol.is_fresh(use.parameter)) continue;
      check_drawn_size(count += generators[use.parameter].size());
      for (const SchemaId source : generators[use.parameter]) {
        // Two messages that generate one parameter stop each other, and share an arrow.
        if (use.adornment != Adornment::out || source < id)
          arrows[{source, id, use.must_be_unknown()}].push_back(
              concat(use.must_be_unknown() ? concat(name(use.adornment), " ") : "",
                     shortened(protocol.parameters[use.parameter].name, 30)));
      }
    }
  }
  for (const auto& [ends, names] : arrows) {
    const auto [from, to, stops] = ends;
    diagram.arrows.push_back(
        {.from = index(from),
         .to = index(to),
         .lines = {abridged(names, 4)},
         .is_dashed = stops,
         .is_mutual = stops && llvm::any_of(names, [](const std::string& each) {
                        return each.starts_with("out ");
                      })});
  }
  if (llvm::any_of(diagram.arrows, [](const Diagram::Arrow& each) { return each.is_dashed; }))
    diagram.caption.emplace_back("a dashed arrow stops a message, once its sender knows of it");
  if (witness)
    diagram.caption.push_back(
        shortened(concat(name(witness->error.code), ": ", witness->error.message), 180));
  return diagram;
}

}  // namespace gtc::bspl
