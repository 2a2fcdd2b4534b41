#include "compiler/checks/warnings.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <set>
#include <utility>

#include "compiler/branches/describe.h"
#include "compiler/checks/replay.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Whether an event of `message` can also match another message that `main` reaches.
bool shares_a_symbol(const Alphabet& alphabet, const IdVector<MessageId, bool>& reached,
                     MessageId message) {
  return llvm::any_of(alphabet.symbols_of[message], [&](SymbolId symbol) {
    return llvm::any_of(alphabet.symbols[symbol].messages,
                        [&](MessageId other) { return other != message && reached[other]; });
  });
}

/// The messages that `main` reaches and that never fire.
std::set<MessageId> dead_messages(const PackedSystem& system, const Exploration& explored) {
  const Alphabet& alphabet = system.alphabet();
  IdVector<LabelId, std::uint8_t> taken(system.labels().size());
  std::size_t untaken = taken.size();
  for (const StateId state : explored.graph.states()) {
    for (const Edge edge : explored.graph.edges(state))
      untaken -= std::exchange(taken[edge.label], 1) == 0 ? 1U : 0U;
    if (untaken == 0) break;
  }

  // An edge has a symbol, and does not say which message took it. So if a message shares a symbol
  // with another, only the offers of the states can show that it fires.
  const IdVector<MessageId, bool> reached = reached_messages(system.protocol());
  std::set<MessageId> dead;
  std::set<MessageId> in_doubt;
  for (const MessageId message : reached.ids()) {
    if (!reached[message]) continue;
    const auto is_taken = [&](SymbolId symbol) {
      return taken[PackedSystem::label_of(symbol)] != 0;
    };
    if (llvm::none_of(alphabet.symbols_of[message], is_taken)) {
      dead.insert(message);
    } else if (shares_a_symbol(alphabet, reached, message)) {
      in_doubt.insert(message);
    }
  }
  for (std::size_t state = 0; state < explored.states.size() && !in_doubt.empty(); ++state) {
    for (const Offer& offer : system.offers(explored.states[state])) {
      if (!offer.is_locked) in_doubt.erase(offer.message);
    }
  }
  dead.merge(in_doubt);
  return dead;
}

/// Returns the warning for a dead message. `offered_in` is a state that offers it, or is empty.
Diagnostic explain_dead(const PackedSystem& system, MessageId id, Words offered_in) {
  const Message& message = system.protocol().messages[id];
  Diagnostic warning{.code = Code::dead,
                     .message = concat("the message ", message.name, " can never happen"),
                     .marks = {{message.span, "no allowed trace gets as far as it"}},
                     .help = "look for a lock or an endless loop before it, or remove it"};
  if (system.alphabet().symbols_of[id].empty()) {
    warning.marks.front().label = "its `except` takes all its events away";
    warning.help = "narrow the `except`, or remove the message";
  } else if (!offered_in.empty() && system.store().is_unarmed(offered_in, id)) {
    warning.marks.front().label = "it is next, but nothing has armed it yet";
    warning.help = "count from an event that comes before it";
  } else if (!offered_in.empty()) {
    warning.marks.front().label = "it is locked whenever it is next";
    llvm::append_range(warning.marks, lock_marks(system.store(), offered_in, id));
    warning.help =
        "let what it waits for happen first, or mark the constraint `initially unlocked`";
  }
  return warning;
}

/// An unlocked offer that takes a symbol of a locked one.
struct Bypass {
  const Offer* open;
  SymbolId symbol;
};

std::optional<Bypass> bypass_of(const Alphabet& alphabet, const Offer& locked,
                                const std::vector<Offer>& offers, OffersOverlap overlap) {
  for (const SymbolId symbol : alphabet.symbols_of[locked.message]) {
    for (const Offer& offer : offers) {
      if (!offer.is_locked && matches(alphabet, offer, symbol) &&
          (!overlap || overlap(symbol, locked, offer)))
        return Bypass{&offer, symbol};
    }
  }
  return std::nullopt;
}

Diagnostic explain_bypass(const PackedSystem& system, const Exploration& explored, StateId state,
                          MessageId message, const Budget& budget, OffersOverlap overlap) {
  const Protocol& protocol = system.protocol();
  Trace trace = trace_to(explored.graph, state);
  const std::string when = moment(describe_trace(system, trace));
  const Replay replay(system, trace, budget);
  const Words placed = replay.state_like(explored.states[index(state)]);
  const std::vector<Offer> offers = replay.system().offers(placed);
  const Offer& locked = *llvm::find_if(offers, [&](const Offer& offer) {
    return offer.message == message && bypass_of(system.alphabet(), offer, offers, overlap);
  });
  const auto [open, symbol] = bypass_of(system.alphabet(), locked, offers, overlap).value();
  const std::string& locked_name = protocol.messages[message].name;
  const std::string& open_name = protocol.messages[open->message].name;

  const Alphabet& alphabet = system.alphabet();
  const bool is_wider =
      !std::ranges::includes(alphabet.symbols_of[message], alphabet.symbols_of[open->message]);
  const std::string remedy =
      is_wider ? concat("add ", ticked("except " + locked_name), " to ", open_name)
               : concat("give ", open_name, " the same constraint");
  trace.push_back(PackedSystem::label_of(symbol));
  Diagnostic warning{.code = Code::bypass,
                     .message = concat(when, ", ", locked_name, " is locked, but ", open_name,
                                       " lets its event through"),
                     .marks = {{protocol.terms[open->occurrence].span, "this takes the event"},
                               {protocol.terms[locked.occurrence].span, "this is locked"}},
                     .trace = describe_trace(system, trace),
                     .help = concat("a constraint follows the name, not the event: ", remedy,
                                    ", or write `allow bypass;` if this is meant")};
  llvm::append_range(warning.marks, lock_marks(replay.system().store(), placed, message));
  return warning;
}

}  // namespace

void warn_of_unused_definitions(const Protocol& protocol, Diagnostics& diagnostics) {
  std::vector<TermId> roots = patterns_of(protocol);
  roots.push_back(protocol.main);
  const IdVector<TermId, bool> reached = reached_terms(protocol, std::move(roots));
  for (const Definition& definition : protocol.definitions) {
    if (definition.is_optional || reached[definition.body]) continue;
    diagnostics.report(Code::unused,
                       concat("`main` never reaches the definition ", ticked(definition.name)),
                       {{definition.span}}, "use it in a type, or remove it");
  }
}

std::set<Code> checks_on_states(const Protocol& protocol, const Alphabet& alphabet,
                                const Diagnostics& diagnostics) {
  const IdVector<MessageId, bool> reached = reached_messages(protocol);
  // A contractive type that cannot end has a next message. So it can deadlock only if a message
  // matches no event, is a timeout, or has a constraint.
  bool can_block = false;
  for (const MessageId id : reached.ids())
    can_block |= reached[id] && (alphabet.symbols_of[id].empty() || protocol.messages[id].timer);
  bool can_bypass = false;
  for (const Constraint& constraint : protocol.constraints) {
    if (!reached[constraint.subject]) continue;
    can_block = true;
    can_bypass |= shares_a_symbol(alphabet, reached, constraint.subject);
  }
  std::set<Code> checks;
  for (const auto& [code, is_possible] :
       {std::pair(Code::invariant, !protocol.invariants.empty()),
        std::pair(Code::nondeterministic, true), std::pair(Code::deadlock, can_block),
        std::pair(Code::stuck, has_data(protocol)),
        std::pair(Code::assertion, !protocol.assertions.empty()), std::pair(Code::dead, true),
        std::pair(Code::bypass, can_bypass)}) {
    if (is_possible && !diagnostics.allows(code)) checks.insert(code);
  }
  return checks;
}

void warn_of_unchecked(const Protocol& protocol, const std::set<Code>& checks,
                       std::string_view reason, Diagnostics& diagnostics) {
  for (const Code code : checks) {
    diagnostics.report(
        Code::unchecked,
        concat("the check for ", ticked(name(code)), " was not finished: ", reason),
        {{protocol.terms[protocol.main].span}},
        "the lazy monitor is exact either way; check a smaller instance, or write `allow "
        "unchecked;`");
  }
}

DeadMessages find_dead_messages(const PackedSystem& system, const Exploration& explored) {
  DeadMessages dead;
  std::set<MessageId> sought;
  for (const MessageId message : dead_messages(system, explored)) {
    dead[message];
    if (system.store().can_lock(message)) sought.insert(message);
  }
  for (std::size_t number = 0; number < explored.states.size() && !sought.empty(); ++number) {
    const Words state = explored.states[number];
    for (const Offer& offer : system.offers(state)) {
      if (sought.erase(offer.message) > 0) dead[offer.message].assign(state.begin(), state.end());
    }
  }
  return dead;
}

void warn_of_dead_messages(const PackedSystem& system, const DeadMessages& dead,
                           Diagnostics& diagnostics) {
  for (const auto& [message, offered_in] : dead)
    diagnostics.report(
        explain_dead(system, message, diagnostics.wants(Code::dead) ? offered_in : Words()));
}

void warn_of_bypasses(const PackedSystem& system, const Exploration& explored, const Budget& budget,
                      Diagnostics& diagnostics, OffersOverlap overlap) {
  const IdVector<MessageId, bool> reached = reached_messages(system.protocol());
  std::set<MessageId> at_risk;
  for (const ConstraintId id : system.store().constraints()) {
    const MessageId subject = system.protocol().constraints[id].subject;
    if (shares_a_symbol(system.alphabet(), reached, subject)) at_risk.insert(subject);
  }
  for (const StateId state : explored.graph.states()) {
    if (at_risk.empty() || diagnostics.allows(Code::bypass)) return;
    const std::vector<Offer> offers = system.offers(explored.states[index(state)]);
    for (const Offer& offer : offers) {
      if (!offer.is_locked || !at_risk.contains(offer.message) ||
          !bypass_of(system.alphabet(), offer, offers, overlap))
        continue;
      at_risk.erase(offer.message);
      diagnostics.report(
          diagnostics.wants(Code::bypass)
              ? explain_bypass(system, explored, state, offer.message, budget, overlap)
              : Diagnostic{Code::bypass});
    }
  }
}

}  // namespace gtc
