#include "compiler/instance/checks/check_instances.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>

#include "compiler/checks/data_checks.h"
#include "compiler/checks/replay.h"
#include "compiler/checks/warnings.h"
#include "compiler/instance/checks/ambiguity.h"
#include "compiler/instance/checks/blocking.h"
#include "compiler/instance/checks/bounded_assertions.h"
#include "compiler/instance/checks/confirm.h"
#include "compiler/instance/checks/dead_terms.h"
#include "compiler/instance/checks/run_text.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Whether the condition holds at the start, and every label of the graph keeps it true.
bool is_inductive_in(FiniteInstance& instance, const InstanceGraph& graph, ExprId invariant) {
  Conditions& conditions = instance.conditions();
  Expressions& expressions = instance.expressions();
  std::set<LabelId> labels;
  for (const StateId state : graph.graph.states()) {
    for (const Edge edge : graph.graph.edges(state)) labels.insert(edge.label);
  }
  return conditions.solver.entails(start_condition(instance.protocol()), invariant) &&
         llvm::all_of(labels, [&](LabelId label) {
           const ExprId after = expressions.after(conditions.assignments(label), invariant);
           return after == invariant ||
                  conditions.solver.entails(
                      expressions.all(
                          {graph.known, invariant, conditions.of(conditions.label(label))}),
                      after);
         });
}

Fault explain_broken(FiniteInstance& instance, const InstanceGraph& graph, const Run& run) {
  const Protocol& source = instance.source();
  const InstanceRun source_run(instance, graph, run);
  const auto broken = llvm::find_if(
      source.invariants, [&](const Claim& each) { return !source_run.holds(each.condition); });
  const Claim& claim = broken != source.invariants.end() ? *broken : source.invariants.front();
  Fault fault = source_run.fault(Code::invariant);
  Diagnostic& error = fault.error;
  error.message = concat(moment(*error.trace), ", the invariant ",
                         ticked(to_text(source, claim.condition)), " does not hold");
  error.marks = {{claim.span, source_run.describe(source.expressions.leaves(claim.condition))}};
  if (run.steps.empty()) {
    error.help = "change the first values, or `assume` what the inputs must meet";
    return fault;
  }
  const Message& last = source.messages[source_run.last_term().message];
  error.marks.push_back(
      {last.action != ActionId::none ? last.action_span : source_run.last_term().span,
       "this breaks it"});
  error.help = concat("narrow the condition of ", error.trace->back(),
                      " so that its effects keep the invariant");
  return fault;
}

std::optional<Fault> broken_invariant_in(FiniteInstance& instance) {
  llvm::SmallVector<ExprId> conditions;
  for (const Claim& claim : instance.source().invariants)
    conditions.push_back(instance.slots().scalar(claim.condition));
  const ExprId invariant = instance.expressions().all(conditions);
  InstanceGraph& graph = instance.graph(GraphKind::bounded);
  if (!is_inductive_in(instance, graph, invariant)) {
    const ExprId fails = instance.expressions().negation(invariant);
    if (const std::optional<Run> run = find_run(instance, graph, [&](StateId state) {
          return graph.is_exact(state) ? fails : ExprId::no;
        }))
      return explain_broken(instance, graph, *run);
  }
  graph.known = instance.expressions().all({graph.known, invariant});
  return std::nullopt;
}

class InstanceChecks {
 public:
  InstanceChecks(const Vocabulary& vocabulary, const Dfa* table, const Budget& budget,
                 Diagnostics& diagnostics)
      : vocabulary_(vocabulary),
        table_(table),
        budget_(budget),
        diagnostics_(diagnostics),
        search_(vocabulary.protocol(), vocabulary.alphabet(), budget),
        source_(search_.source()) {}

  InstanceVerdict run() && {
    check_assumptions(source_, budget_, diagnostics_);
    if (diagnostics_.stopped()) return {};
    // These two come first because the later checks are quicker for what they show.
    bool has_invariants = !source_.invariants.empty();
    bool has_overlap = true;
    try {
      has_invariants = has_invariants && !proves_invariants();
      has_overlap = may_overlap(search_);
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the checks below will say so
    }
    if (!has_overlap) search_.allow_symmetry();
    is_deterministic_ = verdict_.suits_table = !has_overlap;

    if (has_invariants) attempt(Code::invariant, [&] { check_invariants(); });
    if (has_overlap && !has_failed_) check_determinism();
    for (const Code code : {Code::deadlock, Code::stuck}) {
      attempt(code, [&] { settle_blocked(find_blocked_protocol(search_, code)); });
      attempt(code, [&] { settle_blocked(find_blocked_branch(search_, code)); });
    }
    attempt(Code::dead, [&] { warn_of_dead_copies(search_, diagnostics_); });
    attempt(Code::bypass, [&] { warn_of_bypassed_copies(search_, diagnostics_); });
    if (!has_failed_ && !diagnostics_.allows(Code::assertion)) {
      for (const Assertion& assertion : source_.assertions) check(assertion);
    }
    verdict_.up_to = has_given_up_ ? 0 : search_.up_to();
    return std::move(verdict_);
  }

 private:
  /// Runs a check, unless an earlier one has failed or the spec allows its fault.
  void attempt(Code code, llvm::function_ref<void()> check) {
    if (has_failed_ || diagnostics_.allows(code)) return;
    try {
      check();
    } catch (const Undecided& why) {
      if (code == Code::dead || code == Code::bypass) {
        warn_of_unchecked(source_, {code}, why.what(), diagnostics_);
        return;
      }
      has_given_up_ = true;
      diagnostics_.report(why.explain(
          concat("the check for ", ticked(name(code))),
          code == Code::invariant ? source_.invariants.front().span : vocabulary_.span()));
    }
  }

  /// Reports a fault if its run replays, and otherwise that the check is undecided.
  void report(Fault fault) {
    if (fault.counterexample && !replays_in_monitor(fault, source_, vocabulary_.protocol(),
                                                    vocabulary_.alphabet(), budget_)) {
      fault = {
          {.code = Code::undecided,
           .message = concat("the check for ", ticked(name(fault.error.code)),
                             " was not decided: a monitor does not follow the run that it found"),
           .marks = {fault.error.marks.front()},
           .note = "the checks use exact numbers, and know no order on strings",
           .help = "keep the numbers within 64 bits, or write `allow undecided;`"}};
    }
    has_given_up_ |= fault.error.code == Code::undecided;
    diagnostics_.report(fault.error);
    if (!fault.counterexample || verdict_.fault) return;
    fault.trace.clear();
    fault.state.reset();
    verdict_.fault = std::move(fault);
  }

  void settle(std::optional<Fault> fault) {
    if (!fault) return;
    report(std::move(*fault));
    has_failed_ = verdict_.fault.has_value();
  }

  /// Without determinism, another way through the same events may go on where this one cannot.
  void settle_blocked(std::optional<Fault> fault) {
    if (fault && !is_deterministic_) {
      warn_of_unchecked(source_, {fault->error.code}, "there is no deterministic automaton",
                        diagnostics_);
    } else {
      settle(std::move(fault));
    }
  }

  /// Whether the invariants hold without any bound, because every step keeps them true. The later
  /// checks then rely on them. So they do on any one that is kept true on its own.
  bool proves_invariants() {
    FiniteInstance& instance = search_.smallest();
    const InstanceGraph& graph = instance.graph(GraphKind::unbounded);
    const auto proves = [&](llvm::ArrayRef<Claim> claims) {
      llvm::SmallVector<ExprId> conditions;
      for (const Claim& claim : claims) {
        if (reads_contents(source_.expressions, claim.condition)) return false;
        conditions.push_back(instance.slots().scalar(claim.condition));
      }
      if (!is_inductive_in(instance, graph, instance.expressions().all(conditions))) return false;
      for (const Claim& claim : claims) search_.assume(claim.condition);
      return true;
    };
    if (proves(source_.invariants)) return true;
    for (const Claim& claim : source_.invariants) proves(claim);
    return false;
  }

  void check_invariants() {
    const InstanceSearch::Extent extent = search_.extent_for(search_.one_per_key());
    settle(search_.run(extent, broken_invariant_in));
    search_.rely_on(extent);
  }

  void check_determinism() {
    const bool is_allowed = diagnostics_.allows(Code::nondeterministic);
    std::optional<Fault> fault;
    try {
      fault = find_ambiguity(search_);
    } catch (const Undecided& why) {
      fault = Fault{why.explain("the check for `nondeterministic`", vocabulary_.span())};
    }
    is_deterministic_ = !fault;
    verdict_.suits_table = !fault || (is_allowed && table_ != nullptr && has_exclusive_table());
    if (!fault || (is_allowed && (table_ == nullptr || verdict_.suits_table))) return;
    if (table_ != nullptr) {
      diagnostics_.forbid(Code::nondeterministic);
      diagnostics_.forbid(Code::undecided);
    }
    if (is_allowed)
      fault->error.help =
          "a table has one state for each key, so tracking both needs `--engine lazy`";
    settle(std::move(fault));
    has_failed_ = diagnostics_.stopped();
  }

  bool has_exclusive_table() const try {
    return has_exclusive_transitions(*table_, budget_);
  } catch (const Undecided&) {
    return false;
  }

  void check(const Assertion& assertion) try {
    std::optional<Fault> fault = check_on_instances(search_, assertion);
    if (!fault) return;
    const bool is_about_one_run = assertion.kind <= Assertion::Kind::before;
    if (fault->counterexample && !is_deterministic_ && !is_about_one_run) {
      warn_of_unchecked(source_, {Code::assertion}, "there is no deterministic automaton",
                        diagnostics_);
      return;
    }
    fault->error.marks.insert(fault->error.marks.begin(), {assertion.span});
    report(std::move(*fault));
  } catch (const Undecided& why) {
    has_given_up_ = true;
    diagnostics_.report(why.explain("this assertion", assertion.span));
  } catch (const TooLarge& limit) {
    throw TooLarge(limit.what(), limit.diagnostic().help, {{assertion.span}});
  }

  const Vocabulary& vocabulary_;
  const Dfa* table_;
  const Budget& budget_;
  Diagnostics& diagnostics_;
  InstanceSearch search_;
  const Protocol& source_;
  bool is_deterministic_ = false;
  bool has_failed_ = false;
  bool has_given_up_ = false;
  InstanceVerdict verdict_;
};

}  // namespace

bool needs_instances(const Protocol& protocol) {
  return protocol.lowering || protocol.expressions.collection_count() != 0 || has_each(protocol) ||
         reads_now(protocol);
}

InstanceVerdict check_instances(const Vocabulary& vocabulary, const Dfa* table,
                                const Budget& budget, Diagnostics& diagnostics) {
  return InstanceChecks(vocabulary, table, budget, diagnostics).run();
}

}  // namespace gtc
