// gtc check: run every check, and say what the automaton is like.
#include "compiler/support/text.h"
#include "monitor/bspl/emission_generator.h"
#include "monitor/simulate/log_chart.h"
#include "monitor/simulate/witness_log.h"
#include "tools/gtc/chart.h"

namespace gtc::tool {
namespace {

std::string summary(const bspl::CheckedBspl& information) {
  const auto word = [](std::optional<bool> verdict, const char* yes, const char* no) {
    return verdict ? concat(*verdict ? yes : no) : concat("perhaps ", yes);
  };
  const std::string bounds = bounds_of(information.protocol, information.agent_set);
  return concat("is ", word(information.verdicts.is_safe, "safe", "unsafe"), " and ",
                word(information.verdicts.is_live, "live", "not live"), bounds.empty() ? "" : ", ",
                bounds);
}

std::string summary(const driver::CheckResult& result) {
  if (result.information && !(result.dfa && result.dfa->role()))
    return summary(*result.information);
  if (!result.dfa) return "runs on the lazy engine, and no automaton was built";
  const Automaton& automaton = result.dfa->automaton();
  std::size_t finals = 0;
  for (const StateId state : automaton.states()) finals += automaton.is_final(state) ? 1U : 0U;
  return concat("has ", counted(automaton.state_count(), "state"), " and ",
                counted(automaton.edge_count(), "transition"),
                finals == 0 ? ", and never ends" : ", and can end in " + counted(finals, "state"));
}

void write_witness(Job& job, const driver::CheckResult& result, const std::string& path) {
  if (const auto& information = result.information) {
    if (const auto& witness = information->verdicts.witness)
      job.write(path, bspl::witness_log(*information, *witness));
    return;
  }
  const std::optional<Counterexample> run = result.counterexample();
  if (!run) return;
  const monitor::WitnessLog log = monitor::witness_log(*result.vocabulary, *run, job.budget());
  job.write(path, log.text);
  if (log.is_whole) return;
  job.fail(Code::unchecked,
           "the witness stops short: the timers' durations do not let the run happen in that order",
           "the checks let an armed timeout fire at any moment; see whether the clock rules this "
           "run out");
}

void chart_witness(Job& job, const driver::CheckResult& result, const std::string& path) {
  std::optional<Chart> chart;
  std::optional<Diagnostic> error;
  if (const auto& information = result.information) {
    if (const auto& witness = information->verdicts.witness) {
      chart = monitor::chart_of_log(job.title(), bspl::witness_log(*information, *witness));
      error = witness->error;
    }
  } else if (const std::optional<Counterexample> run = result.counterexample()) {
    chart = chart_of(result, *run);
    const auto* fault = result.found<Fault>();
    error = fault != nullptr ? fault->error : job.diagnostics().sorted().front();
  }
  if (!chart || !error) return;
  chart->verdict = concat(name(error->code), ": ", error->message);
  if (!error->cycle.empty())
    chart->verdict +=
        concat("; the last ", counted(error->cycle.size(), "event"), " can repeat for ever");
  write_chart(job, path, std::move(*chart));
}

Outcome check_one(const SharedOptions& shared, const std::string& spec,
                  const WitnessOptions& witness) {
  Job job(shared, spec);
  check_chart_name(job, witness.chart);
  const auto show = [&](const driver::CheckResult& result) {
    if (!witness.log.empty()) write_witness(job, result, witness.log);
    if (!witness.chart.empty()) chart_witness(job, result, witness.chart);
    if (!job.is_accepted() || shared.is_json()) return;
    const std::string view = shared.role.empty() ? "" : concat(shared.role, "'s view of ");
    job.write(standard_stream, printable(concat(display_name(spec), ": ok: ", view, job.title(),
                                                " ", summary(result))) +
                                   "\n");
  };
  if (shared.is_lazy()) {
    job.run_checked_lazily(
        [&](const driver::LazyType&, const driver::CheckResult& result) { show(result); });
  } else {
    job.run_checked(/*needs_dfa=*/false, show);
  }
  return job.report(witness.log);
}

}  // namespace

Outcome run_check(const SharedOptions& shared, const std::vector<std::string>& specs,
                  const WitnessOptions& witness) {
  if (witness.is_wanted() && specs.size() > 1) {
    Job job(shared, specs.front());
    job.fail(Code::usage,
             witness.log.empty() ? "`--chart` takes one spec" : "`--witness` takes one spec",
             "check them one at a time");
    return job.report();
  }
  Outcome outcome = Outcome::accepted;
  for (const std::string& spec : specs) {
    std::vector<std::string> protocols =
        witness.is_wanted() ? std::vector<std::string>() : Job(shared, spec).protocols();
    if (protocols.empty() || protocols.size() > max_entry_points)
      protocols = {shared.inputs.protocol};
    SharedOptions one = shared;
    for (const std::string& name : protocols) {
      one.inputs.protocol = name;
      outcome = worse(outcome, check_one(one, spec, witness));
    }
  }
  return outcome;
}

}  // namespace gtc::tool
