#include "compiler/frontend/bspl/keys.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <iterator>
#include <optional>

#include "compiler/support/digraph.h"
#include "compiler/support/limits.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

Digraph dependencies(const Protocol& protocol) {
  Digraph graph;
  for (const Parameter& parameter : protocol.parameters) {
    graph.emplace_back();
    for (const ParameterId each : parameter.map) graph.back().push_back(index(each));
    if (parameter.superrole) graph.back().push_back(index(*parameter.superrole));
  }
  return graph;
}

bool check_acyclic(const Protocol& protocol, const Digraph& graph, Diagnostics& diagnostics) {
  const auto cycles = cyclic_components(graph);
  if (cycles.empty()) return true;
  const Parameter& first =
      protocol.parameters[id_at<ParameterId>(std::ranges::min(cycles).front())];
  diagnostics.report(
      Code::invalid,
      concat(first.name, first.map.empty() ? " is a subrole" : " is a map", " of itself"),
      {{first.span}}, "follow each `subrole` and `map` from here, and remove one");
  return false;
}

Key checked_key(Key parts, Span span) {
  Key key = sorted_set(std::move(parts));
  if (key.size() <= max_key_size) return key;
  throw TooLarge(concat("this has a key of more than ", counted(max_key_size, "parameter")),
                 "let one key stand for several", {{span}});
}

/// For each parameter, the keys that it contributes to the key of a message that carries it.
IdVector<ParameterId, Key> keys_implied(const Protocol& protocol, const Digraph& graph) {
  IdVector<ParameterId, Key> implied(protocol.parameters.size());
  for (const std::uint32_t number : successors_first(graph)) {
    const auto id = id_at<ParameterId>(number);
    const Parameter& parameter = protocol.parameters[id];
    if (!parameter.is_key) continue;
    Key parts;
    if (!protocol.is_alias(id)) parts.push_back(id);
    for (const ParameterId each : parameter.map) llvm::append_range(parts, implied[each]);
    implied[id] = checked_key(std::move(parts), parameter.span);
  }
  return implied;
}

struct Mention {
  const Schema* schema;
  const Use* use;
};

Diagnostic missing_key(const Protocol& protocol, ParameterId id, Mention source, Mention other) {
  Key lacking;
  std::ranges::set_difference(source.schema->key, other.schema->key, std::back_inserter(lacking));
  const std::string& own = protocol.parameters[id].name;
  return {.code = Code::invalid,
          .message = concat(other.schema->name, " uses ", own, " without its key ",
                            names_of(protocol, lacking)),
          .marks = {{other.use->span},
                    {source.use->span, concat(own, " has a value for each ",
                                              names_of(protocol, source.schema->key))}},
          .help = concat("give ", other.schema->name, " the whole key, to say which ", own,
                         " is meant")};
}

/// Sets a parameter's key to the intersection of the keys of the messages that mention it. For a
/// parameter that is not a key, this must be the whole key of each message that binds it; otherwise
/// it reports an error and returns false.
bool assign_key(Protocol& protocol, ParameterId id, const std::vector<Mention>& mentions,
                Diagnostics& diagnostics) {
  const auto generates = [&](Mention each) {
    return each.use->parameter == id && each.use->adornment == Adornment::out;
  };
  // A message that has a key as `nil` carries no value for it, and refers to all its bindings.
  const auto is_keyed = [&](Mention each) {
    return !each.schema->key.empty() && (each.use->is_carried() || !protocol.parameters[id].is_key);
  };
  const auto keyed = llvm::make_filter_range(mentions, is_keyed);
  if (keyed.empty() || (llvm::any_of(mentions, generates) && llvm::none_of(keyed, generates)))
    return true;
  Parameter& parameter = protocol.parameters[id];
  parameter.key = keyed.begin()->schema->key;
  for (const Mention each : keyed) {
    std::erase_if(parameter.key, [&](ParameterId part) {
      return !std::ranges::binary_search(each.schema->key, part);
    });
  }
  if (parameter.is_key) return true;
  for (const Mention source : keyed) {
    if (!generates(source) || source.schema->key == parameter.key) continue;
    const Mention other = *llvm::find_if(keyed, [&](Mention each) {
      return !std::ranges::includes(each.schema->key, source.schema->key);
    });
    diagnostics.report(missing_key(protocol, id, source, other));
    return false;
  }
  return true;
}

void warn_of_private_key(const Protocol& protocol, const Parameter& parameter,
                         Diagnostics& diagnostics) {
  if (!parameter.is_public || parameter.is_key) return;
  const auto hidden = llvm::find_if(
      parameter.key, [&](ParameterId part) { return !protocol.parameters[part].is_in_public_key; });
  if (hidden == parameter.key.end()) return;
  const Parameter& key = protocol.parameters[*hidden];
  diagnostics.report(
      Code::private_key,
      concat("the public key does not determine ", parameter.name, ", which has a value for each ",
             key.name),
      {{parameter.span}, {key.span, "this key is private"}},
      concat("make ", key.name, " public, or generate ", parameter.name, " without it"));
}

}  // namespace

bool assign_keys(Protocol& protocol, Diagnostics& diagnostics) {
  const Digraph graph = dependencies(protocol);
  if (!check_acyclic(protocol, graph, diagnostics)) return false;
  const IdVector<ParameterId, Key> implied = keys_implied(protocol, graph);

  for (const ParameterId id : protocol.parameters.ids()) {
    for (const ParameterId part : implied[id])
      protocol.parameters[part].is_in_public_key |= protocol.parameters[id].is_public;
  }

  IdVector<ParameterId, std::vector<Mention>> mentions(protocol.parameters.size());
  for (Schema& schema : protocol.schemas) {
    Key parts;
    for (const Use& use : schema.uses) {
      if (use.is_carried()) llvm::append_range(parts, implied[use.parameter]);
      mentions[use.parameter].push_back({&schema, &use});
      if (const std::optional<ParameterId> set = protocol.set_needed(schema, use))
        mentions[*set].push_back({&schema, &use});
    }
    schema.key = checked_key(std::move(parts), schema.span);
    if (!schema.key.empty()) continue;
    diagnostics.report(
        Code::keyless,
        concat(schema.name, " has no key, so nothing says which enactment it belongs to"),
        {{schema.span}}, "give it the key as `in`");
  }

  bool is_sound = true;
  for (const ParameterId id : protocol.parameters.ids()) {
    is_sound &= assign_key(protocol, id, mentions[id], diagnostics);
    if (is_sound) warn_of_private_key(protocol, protocol.parameters[id], diagnostics);
  }
  return is_sound;
}

}  // namespace gtc::bspl
