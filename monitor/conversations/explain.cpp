// The part of FindingBuilder that says in words why an event is refused or a deadline is missed.
#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/conversations/finding_builder.h"
#include "monitor/report/describe.h"

namespace gtc::monitor {
namespace {

Description explain_overflow(const MonitorProgram& program) {
  return {
      "the states that the protocol may be in have grown past a limit",
      {concat("the rest of the conversation is not judged; ",
              program.net() != nullptr ? "give the net fewer silent or equally named transitions"
                                       : "make the spec less ambiguous")}};
}

Description explain_undecided(const MonitorProgram& program, const Refusal& refusal) {
  llvm::SmallBitVector unmet;
  const std::optional<TimerId> timer =
      refusal.symbol
          ? program.test_timers(refusal.step.run.state, *refusal.symbol, refusal.parts, unmet)
          : std::nullopt;
  if (!timer) return explain_overflow(program);
  const Protocol& protocol = program.protocol();
  return {concat("it is unclear whether this event counts for the timer ",
                 ticked(to_text(protocol, protocol.timers[*timer]))),
          {"a `where` that it depends on is out of range, or holds in only some of the states that "
           "the protocol may be in",
           "the rest of the conversation is not judged; keep the values within 64 bits, or make "
           "the spec less ambiguous"}};
}

Description described(Explanation why) { return {std::move(why.message), std::move(why.notes)}; }

}  // namespace

Description FindingBuilder::explain(const Refusal& refusal, const BranchContext& branches,
                                    const Sources& sources) const {
  const State& state = refusal.step.run.state;
  const gt::Reason reason = refusal.step.reason;
  Description found;
  if (reason == gt::Reason::overflow)
    return refusal.step.rests_on_forgotten ? explain_forgotten()
                                           : explain_undecided(program_, refusal);
  if (reason == gt::Reason::condition) {
    found = described(
        explain_condition(program_, &sources, state, refusal.symbol.value(), refusal.parts));
  } else if (reason == gt::Reason::unknown) {
    found = {concat(ticked(refusal.event.label), " matches no message")};
  } else if (reason == gt::Reason::unexpected && (branches.branch || branches.awaited.count > 0)) {
    const std::string name = program_.name_of_event(state, *refusal.symbol, refusal.parts);
    found =
        described(explain_by_branches(program_, name, state, *refusal.symbol, branches).value());
  } else {
    found = reason == gt::Reason::locked
                ? described(explain_lock(dfa_, &sources, ticked(refusal.event.label), state,
                                         *refusal.symbol, refusal.parts))
                : explain_unexpected(refusal);
    found.message.insert(0, for_keys(keys_of_event(program_, *refusal.symbol, refusal.parts)));
  }
  llvm::append_range(found.notes, near_miss(refusal));
  return found;
}

Description FindingBuilder::explain_unexpected(const Refusal& refusal) const {
  const State& state = refusal.step.run.state;
  // A message that only serves an `except`, such as "anything with an id", would not say what came.
  const auto names_event = [&](MessageId id) {
    return program_.is_used(id) ||
           llvm::none_of(program_.protocol().messages[id].labels,
                         [](const LabelPattern& label) { return label.is_prefix; });
  };
  const std::string name =
      llvm::any_of(program_.alphabet().symbols[refusal.symbol.value()].messages, names_event)
          ? program_.name_of_event(state, *refusal.symbol, refusal.parts)
          : concat("this ", ticked(refusal.event.label));
  if (state == dfa_.dead())
    return {concat(name, " comes too late for a new ", ticked(options_.each))};
  if (refusal.before.count() == 0) return {concat(name, " cannot come first")};
  const History::Entry last = refusal.before.recent().front();
  if (last.is_timeout()) {
    const TimerId timer = program_.timer_of(last.timeout_symbol()).value();
    const Protocol& protocol = program_.protocol();
    return {concat(name, " cannot come after the timeout ", program_.name(last.name())),
            {concat("that was due ", to_text(protocol, protocol.timers[timer]))}};
  }
  const bool may_be_finished =
      !program_.has_collections() || expected_within(refusal.reach(), dfa_, state).empty();
  if (may_be_finished && dfa_.is_finished(state)) {
    Description found{concat(name, " comes after the end of the protocol")};
    if (!options_.reuses_keys)
      found.notes.emplace_back("if the log uses a key again, pass `--reuse-keys`");
    return found;
  }
  return {concat(name, " cannot come after ", program_.name(last.name()), " here")};
}

Description FindingBuilder::explain_forgotten() const {
  return {concat("the verdict depends on whether a value of ", ticked(options_.each),
                 " that is no longer remembered has come back"),
          {"the rest of the conversation is not judged; without `--reuse-keys` none is forgotten"}};
}

Description FindingBuilder::explain(const Firing& firing, const Sources& sources) const {
  const Timer& timer = program_.protocol().timers[firing.timer];
  if (firing.reason == gt::Reason::overflow && firing.duration < Duration()) {
    return {concat("the states that the protocol may be in disagree on the timer ",
                   ticked(to_text(program_.protocol(), timer))),
            {"the rest of the conversation is not judged; make the spec less ambiguous"}};
  }
  if (firing.reason == gt::Reason::overflow)
    return timer.timeout ? explain_overflow(program_) : explain_forgotten();
  return described(explain_deadline(program_, sources, firing));
}

}  // namespace gtc::monitor
