#include "compiler/driver/contract.h"

#include "compiler/automata/explore.h"
#include "compiler/checks/recursion.h"
#include "compiler/data/contract.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/matching.h"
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

bool is_beyond_variables(const Expr& leaf) {
  return leaf.op == Op::collection || leaf.op == Op::now;
}

/// A contract is a condition on scalar variables. Throws Failure if `main` depends on anything
/// else.
void refuse_keys_and_collections(const Protocol& protocol, const std::string& name) {
  const Expressions& expressions = protocol.expressions;
  const auto refuse = [&](std::string_view what, Span span) {
    throw Failure(Code::unsupported, concat("cannot find the contract of ", name, ", which ", what),
                  {{span}},
                  "ask for that of a definition with only scalar variables, such as one branch");
  };
  const auto check = [&](ActionId action, Span use) {
    for (const ExprId leaf : expressions.leaves(action)) {
      if (expressions[leaf].op == Op::now) refuse("reads `now`", use);
      if (expressions[leaf].op == Op::collection)
        refuse("uses this collection", expressions.collection_of(leaf).span);
    }
  };
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    if (!reached[id]) continue;
    if (term.kind == Term::Kind::each)
      refuse("has an `each` of this key", protocol.keys[term.key].span);
    check(term.action, term.span);
    if (term.kind != Term::Kind::message || !protocol.messages[term.message].timer) continue;
    const Timer& timer = protocol.timers[*protocol.messages[term.message].timer];
    for (const MessageId start : timer.starts)
      check(protocol.expressions.action(where_of(protocol, start)), timer.span);
  }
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

  refuse_keys_and_collections(protocol, found.name);
  // What is left lies within one branch, if in any, and so has one timer of each declaration.
  for (Timer& timer : protocol.timers) timer.keys.clear();
  std::erase_if(protocol.invariants, [&](const Claim& claim) {
    return protocol.expressions.has_leaf(claim.condition, is_beyond_variables);
  });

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
