#include "compiler/checks/traces/trace_assertions.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/checks/traces/trace_run.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/solver/solver.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class TraceChecker {
 public:
  TraceChecker(const Protocol& protocol, const Alphabet& alphabet, const Budget& budget,
               Diagnostics& diagnostics)
      : protocol_(protocol),
        diagnostics_(diagnostics),
        system_(protocol, alphabet, budget),
        timers_(protocol, alphabet, Duration(1)),
        resolver_(protocol, alphabet, diagnostics),
        solver_(protocol, budget) {}

  void check(const TraceAssertion& assertion) {
    events_.clear();
    for (const WrittenEvent& written : assertion.events) {
      std::optional<ResolvedEvent> event =
          resolver_.resolve(written, events_.empty() ? 0 : events_.back().now,
                            /*may_mismatch=*/must_refuse(assertion, written));
      if (!event) return;
      events_.push_back(std::move(*event));
    }
    if (llvm::all_of(protocol_.variables,
                     [](const Variable& each) { return each.initial.has_value(); })) {
      holds(assertion, Values(protocol_.variables.size()), nullptr);
    } else if (!is_decided_for_all_inputs(assertion)) {
      warn(assertion, "it was not decided for all values of the inputs",
           "give the inputs values with `-D`, or narrow them with `assume`");
    }
  }

 private:
  static bool must_refuse(const TraceAssertion& assertion, const WrittenEvent& event) {
    return assertion.kind == TraceAssertion::Kind::refuses && &event == &assertion.events.back();
  }

  void warn(const TraceAssertion& assertion, std::string_view why, std::string help) {
    diagnostics_.report(Code::unchecked, concat("this example is unchecked: ", why),
                        {{assertion.span}}, std::move(help));
  }

  bool is_decided_for_all_inputs(const TraceAssertion& assertion) try {
    Expressions& expressions = protocol_.expressions;
    solver_.renew();
    ExprId uncovered = start_condition(protocol_);
    for (std::size_t count = 0; count < max_input_paths; ++count) {
      const std::optional<Solution> inputs = solver_.solve(uncovered);
      std::set<ExprId> path;
      if (!inputs || !holds(assertion, to_values(inputs->variables), &path)) return true;
      uncovered = expressions.all(
          {uncovered, expressions.negation(expressions.all(llvm::to_vector(path)))});
    }
    return false;
  } catch (const Failure&) {  // The solver gave up, or a shadow grew too large.
    return false;
  }

  /// Runs the example with these inputs. Returns false if it has reported something.
  bool holds(const TraceAssertion& assertion, Values variables, std::set<ExprId>* path) {
    if (!initialize(protocol_, variables)) {
      warn(assertion, "the first value of a variable is out of range",
           "ints and floats have 64 bits");
      return false;
    }
    std::optional<Diagnostic> error = run(assertion, TraceRun(system_, timers_, variables, path));
    if (!error) return true;
    if (path != nullptr) error->inputs = describe_inputs(protocol_, variables);
    diagnostics_.report(std::move(*error));
    return false;
  }

  std::optional<Diagnostic> run(const TraceAssertion& assertion, TraceRun current) const {
    for (const auto& [written, event] : llvm::zip(assertion.events, events_)) {
      const gt::Reason reason = current.step(event);
      if (reason == gt::Reason::overflow) {
        return Diagnostic{
            .code = Code::assertion,
            .message = concat(name_of(written), " can be neither allowed nor refused"),
            .marks = {{written.span, "a monitor would say `overflow`"}},
            .help =
                "a number leaves the range of its type here, or the events can be read in too many "
                "ways"};
      }
      if ((reason != gt::Reason::accepted) == must_refuse(assertion, written)) continue;
      if (reason != gt::Reason::accepted)
        return refusal(assertion, written, event, reason, current);
      return Diagnostic{
          .code = Code::assertion,
          .message = concat(name_of(written), " is allowed here, but should be refused"),
          .marks = {{written.span}},
          .help = "tighten the type or a condition; if the event is right, write `assert allows`"};
    }
    if (assertion.kind != TraceAssertion::Kind::completes || current.can_end()) return std::nullopt;
    const bool is_empty = assertion.events.empty();
    return Diagnostic{
        .code = Code::assertion,
        .message = "the protocol cannot end " +
                   (is_empty ? "at its start" : "after " + name_of(assertion.events.back())),
        .marks = {{is_empty ? assertion.span : assertion.events.back().span}},
        .note = expectation(current),
        .help = "add the events that finish it, or write `assert allows`"};
  }

  Diagnostic refusal(const TraceAssertion& assertion, const WrittenEvent& written,
                     const ResolvedEvent& event, gt::Reason reason, const TraceRun& current) const {
    Diagnostic error{
        .code = Code::assertion,
        .message = concat(name_of(written), " is refused here, as `", gt::name(reason), "`"),
        .marks = {{written.span}},
        .help = assertion.kind == TraceAssertion::Kind::refuses
                    ? "`assert refuses` needs every event but the last to be allowed"
                    : "loosen the spec; if the refusal is right, end an `assert refuses` with this "
                      "event"};
    const Message& message = protocol_.messages[written.messages.front()];
    if (reason == gt::Reason::condition) {
      error.note =
          "it " + current.unmet_condition(event).value_or("comes after a guard that does not hold");
    } else if (reason == gt::Reason::locked) {
      error.note = message.timer ? "the timeout is not armed, or a constraint holds it back"
                                 : "a constraint holds it back";
    } else if (!message.mentions.empty() &&
               llvm::is_contained(current.expected(), written.messages.front())) {
      const auto keys = texts_of(
          message.mentions, [&](const Mention& each) { return protocol_.keys[each.key].name; });
      error.note = concat("it cannot come next for this ", listed(keys, "and"));
    } else {
      error.note = expectation(current);
    }
    return error;
  }

  std::string name_of(const WrittenEvent& written) const {
    return abridged(
        texts_of(written.messages, [&](MessageId id) { return protocol_.messages[id].name; }), 6,
        "&");
  }

  std::string expectation(const TraceRun& current) const {
    const std::vector<MessageId> messages = current.expected();
    return messages.empty() ? "no event can come next"
                            : "what can come next is " + any_of_text(protocol_, messages);
  }

  const Protocol& protocol_;
  Diagnostics& diagnostics_;
  LazySystem system_;
  TimerSystem timers_;
  EventResolver resolver_;
  Solver solver_;
  /// Those of the assertion that is being checked.
  std::vector<ResolvedEvent> events_;
};

}  // namespace

void check_trace_assertions(const Protocol& protocol, const Alphabet& alphabet,
                            const Budget& budget, Diagnostics& diagnostics) {
  if (protocol.trace_assertions.empty() || diagnostics.allows(Code::assertion)) return;
  TraceChecker checker(protocol, alphabet, budget, diagnostics);
  for (const TraceAssertion& assertion : protocol.trace_assertions) checker.check(assertion);
}

}  // namespace gtc
