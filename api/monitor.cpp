#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "api/node.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/engine/clock.h"
#include "monitor/report/describe.h"

namespace gtc {
namespace {

/// Throws Error if the recursion is rejected, and Failure past a limit.
std::unique_ptr<monitor::Compiled> lazy_tables(const Composition& composition, Sources& sources,
                                               Diagnostics& diagnostics) {
  const driver::GlobalType type{std::make_shared<Protocol>(
      read_composition(composition, sources, diagnostics).value().protocol)};
  auto compiled = monitor::compile({type}, "", /*wants_automaton=*/false, {}, diagnostics);
  if (diagnostics.stopped()) throw Error(report_of(diagnostics, sources));
  return compiled;
}

monitor::State start_of(monitor::LazyDfa& dfa, const std::vector<gt::Field>& inputs) {
  const Protocol& protocol = dfa.compiled().protocol;
  for (const gt::Field& given : inputs) {
    const auto is_meant = [&](VariableId id) { return protocol.variables[id].name == given.name; };
    if (llvm::none_of(dfa.inputs(), is_meant)) {
      throw Failure(Code::usage, concat("the spec has no input named ", ticked(given.name)),
                    "an input is a `var` that has no value");
    }
  }
  Values values(protocol.variables.size());
  for (const VariableId id : dfa.inputs()) {
    const Variable& input = protocol.variables[id];
    values[index(id)] = gt::detail::field_value({.label = {}, .fields = inputs}, input.name);
    if (is_of_type(values[index(id)], input.type)) continue;
    throw Failure({.code = Code::usage,
                   .message = concat("the input ", input.name, " needs ", with_article(input.type)),
                   .marks = {{input.span}},
                   .help = "pass it to the monitor's constructor"});
  }
  return dfa.inputs().empty() ? dfa.start() : dfa.start_with(std::move(values));
}

Values parts_of(const Expressions& expressions, const gt::Event& event) {
  Values parts;
  for (const PartId id : expressions.parts()) {
    const EventPart& part = expressions[id];
    const std::string_view name =
        part.kind == EventPart::Kind::sender ? event.from : gt::detail::only_receiver(event);
    parts.push_back(part.kind == EventPart::Kind::field ? gt::detail::field_value(event, part.name)
                                                        : name);
  }
  return parts;
}

/// Names a field that keeps an event from being a message with its label.
std::string why_unknown(const Protocol& protocol, const gt::Event& event) {
  for (const Message& message : protocol.messages) {
    for (const FieldPattern& field : message.fields) {
      const auto* type = std::get_if<FieldType>(&field.accepts);
      if (has_label(message, event.label) && type != nullptr &&
          !is_of_type(gt::detail::field_value(event, field.name), *type))
        return concat(ticked(field.name), " of ", message.name, " must be ", with_article(*type));
    }
  }
  return concat(ticked(event.label), " matches no message");
}

}  // namespace

struct Monitor::Run {
  Run(std::unique_ptr<monitor::Compiled> tables, const std::vector<gt::Field>& inputs)
      : compiled(std::move(tables)),
        dfa(*compiled, *compiled->lazy),
        clock(dfa),
        timers(clock.start({})),
        state(start_of(dfa, inputs)) {}

  gt::Reason explain(gt::Reason reason, SymbolId symbol, const Values& parts) {
    const std::string name = dfa.name_of_event(state, symbol, parts);
    if (reason == gt::Reason::condition) {
      const monitor::Explanation explanation =
          explain_condition(dfa, nullptr, state, symbol, parts);
      refusal = explanation.message;
      return explanation.reason(reason);
    }
    refusal =
        reason == gt::Reason::locked
            ? locks(dfa, state, symbol).front().label
            : name + (reason == gt::Reason::overflow ? " would pass a limit" : " cannot come now");
    return reason;
  }

  std::unique_ptr<monitor::Compiled> compiled;
  monitor::LazyDfa dfa;
  monitor::Clock clock;
  monitor::Timers timers;
  monitor::State state;
  std::string refusal;
};

Monitor::Monitor(const Spec& spec, const std::vector<gt::Field>& inputs) {
  Sources sources;
  Diagnostics diagnostics;
  try {
    run_ =
        std::make_unique<Run>(lazy_tables(*spec.node_->composition, sources, diagnostics), inputs);
  } catch (const Failure& failure) {
    diagnostics.report(failure.diagnostic());
    throw Error(report_of(diagnostics, sources));
  }
}

Monitor::Monitor(Monitor&& other) noexcept = default;
Monitor& Monitor::operator=(Monitor&& other) noexcept = default;
Monitor::~Monitor() = default;

gt::Verdict Monitor::step(const gt::Event& event) {
  const monitor::Compiled& compiled = *run_->compiled;
  // The last event may have made room for a timeout that is overdue.
  if (const gt::Verdict overdue = advance({}); !overdue) return overdue;
  const auto symbol = id_at<SymbolId>(classify(compiled.alphabet.classifier(), event));
  if (index(symbol) == compiled.alphabet.symbols.size()) {
    run_->refusal = why_unknown(compiled.protocol, event);
    return {gt::Reason::unknown};
  }
  const Values parts = parts_of(compiled.protocol.expressions, event);
  const gt::Reason reason = run_->dfa.step(run_->state, symbol, parts);
  if (reason != gt::Reason::accepted) return {run_->explain(reason, symbol, parts)};
  run_->clock.note(run_->timers, run_->state, run_->dfa.taken(0, symbol));
  return {};
}

gt::Verdict Monitor::advance(std::chrono::nanoseconds now) {
  gt::Verdict verdict;
  run_->refusal.clear();
  const Duration until = std::chrono::floor<Duration>(now);
  run_->clock.advance(run_->timers, run_->state, until, 0, [&](const monitor::Firing& firing) {
    if (firing.reason == gt::Reason::accepted) return;
    const Protocol& protocol = run_->compiled->protocol;
    verdict = {firing.reason};
    run_->refusal = concat(firing.reason == gt::Reason::deadline ? "missed: " : "past a limit: ",
                           to_text(protocol, protocol.timers[firing.timer]));
  });
  return verdict;
}

std::optional<std::chrono::nanoseconds> Monitor::next_due() const {
  const std::optional<Duration> due = run_->clock.next_due(run_->timers, run_->state);
  if (!due) return std::nullopt;
  return std::min(*due, std::chrono::floor<Duration>(std::chrono::nanoseconds::max()));
}

const std::string& Monitor::refusal() const { return run_->refusal; }

std::vector<std::string> Monitor::expected() const {
  return run_->dfa.names(run_->dfa.unlocked(run_->state));
}

bool Monitor::can_end() const { return run_->state->can_end; }

gt::Value Monitor::value(std::string_view variable) const {
  const auto& variables = run_->compiled->protocol.variables;
  for (const VariableId id : variables.ids()) {
    if (variables[id].name == variable && !variables[id].is_local)
      return run_->dfa.values_in(run_->state->alternatives.front())[index(id)];
  }
  return {};
}

}  // namespace gtc
