#include "compiler/driver/contract.h"

#include "compiler/automata/explore.h"
#include "compiler/checks/recursion.h"
#include "compiler/data/contract.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// An instance of a micro-protocol is named by its call, with or without blanks. If it is the only
/// instance, the micro-protocol's name will do too.
std::optional<DefinitionId> find_definition(const Protocol& protocol, std::string_view name,
                                            Diagnostics& diagnostics) {
  const auto without_blanks = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  std::vector<std::string> names;
  std::vector<std::string> instances;
  std::optional<DefinitionId> instance;
  for (const DefinitionId id : protocol.definitions.ids()) {
    const std::string& own = protocol.definitions[id].name;
    if (without_blanks(own) == without_blanks(std::string(name))) return id;
    names.push_back(own);
    if (!own.starts_with(concat(name, "("))) continue;
    instance = id;
    instances.push_back(own);
  }
  if (instances.size() == 1) return instance;

  Diagnostic error{.code = Code::usage,
                   .message = concat("the spec has no definition named ", ticked(name)),
                   .help = suggest(name, names,
                                   concat("it has ", abridged(names, 12),
                                          "; a micro-protocol has a contract once it is called"))};
  if (!instances.empty()) {
    error.message = concat(name, " has ", counted(instances.size(), "instance"));
    error.help = "name one of them: " + abridged(instances, 12);
  }
  diagnostics.report(std::move(error));
  return std::nullopt;
}

}  // namespace

std::optional<Contract> find_contract(Protocol protocol, std::string_view definition,
                                      const Budget& budget, Diagnostics& diagnostics) {
  const std::optional<DefinitionId> id = find_definition(protocol, definition, diagnostics);
  if (!id) return std::nullopt;
  const Definition& found = protocol.definitions[*id];
  const bool is_main = protocol.terms[protocol.main].definition == *id;
  protocol.main =
      protocol.terms.add({.kind = Term::Kind::reference, .span = found.span, .definition = *id});
  if (!check_contractive(protocol, diagnostics).empty() ||
      !check_bounded(protocol, diagnostics).empty())
    return std::nullopt;

  const Alphabet alphabet = build_alphabet(protocol);
  PackedSystem system(protocol, alphabet, budget);
  const Automaton graph = explore(system, budget).graph;
  Conditions conditions(system, budget);
  const auto outcome_from = [&](ExprId start) {
    conditions.solver.renew();
    const auto [condition, is_exact] = postcondition(conditions, graph, start);
    return Contract::Outcome{to_text(protocol, condition), is_exact};
  };
  try {
    const ExprId needed = precondition(conditions, graph);
    Contract contract{found.name, to_text(protocol, needed), outcome_from(needed)};
    if (const ExprId start = start_condition(protocol); is_main && start != ExprId::yes)
      contract.from_start = outcome_from(start);
    return contract;
  } catch (const Undecided& why) {
    diagnostics.report_even_if_allowed(
        {.code = Code::undecided,
         .message = concat("the contract of ", found.name, " was not found: ", why.what()),
         .marks = {{found.span}},
         .help = "ask for that of a smaller definition, or raise `--max-effort`"});
    return std::nullopt;
  }
}

}  // namespace gtc
