#include "tools/gtc/job.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/driver/bspl.h"
#include "compiler/frontend/gt/library.h"
#include "compiler/support/text.h"
#include "compiler/support/workers.h"

namespace gtc::tool {
namespace {

Diagnostics diagnostics_for(const SharedOptions& options) {
  Diagnostics diagnostics(options.werror);
  for (const std::string& name : options.allowed) {
    if (const std::optional<Code> code = allowable_code(name)) diagnostics.allow(*code);
  }
  return diagnostics;
}

bool has_keys_or_collections(const driver::Spec& spec) {
  const auto* type = spec.as<driver::GlobalType>();
  return type != nullptr &&
         (!type->protocol->keys.empty() || type->protocol->expressions.collection_count() != 0);
}

}  // namespace

Job::Job(const SharedOptions& options)
    : options_(options),
      diagnostics_(diagnostics_for(options)),
      budget_{options.max_states,
              [this](std::size_t states) {
                progress_.update([&] { return "exploring: " + counted(states, "state"); });
              },
              options.max_effort,
              options.inputs.set_size != 0 ? options.inputs.set_size : Budget().set_size,
              options.jobs != 0 ? options.jobs : default_jobs()},
      inputs_(options.inputs),
      input_paths_{options.spec} {}

void Job::fail(Code code, std::string message, std::string help) {
  diagnostics_.report({.code = code, .message = std::move(message), .help = std::move(help)});
}

void Job::refuse_bspl(std::string_view what) {
  if (is_bspl())
    fail(Code::unsupported, concat(what, " is not for BSPL or Splee"),
         "see \"Unsupported combinations\" in the manual");
}

void Job::run(llvm::function_ref<void(const driver::Spec&)> use) {
  const std::optional<FileId> file =
      diagnostics_.stopped()
          ? std::nullopt
          : gt_frontend::read_source_or_built_in(options_.spec, sources_, diagnostics_);
  if (file) loaded_ = driver::load(sources_, *file, inputs_, diagnostics_);
  if (!loaded_) return;
  if (inputs_.set_size != 0 && !is_bspl() && !takes_set_size_ &&
      !has_keys_or_collections(*loaded_)) {
    fail(Code::usage, "`--set-size` is for keys, collections and the sets of a Splee protocol",
         "leave it out");
    loaded_.reset();
    return;
  }
  llvm::append_range(input_paths_, loaded_->imports());
  try {
    use(*loaded_);
  } catch (const TooLarge& limit) {
    diagnostics_.report(limit.at(loaded_->span()));
  } catch (const Failure& failure) {
    diagnostics_.report(failure.diagnostic());
  }
}

void Job::run_checked(bool needs_dfa, llvm::function_ref<void(const driver::CheckResult&)> use) {
  run([&](const driver::Spec& spec) {
    result_ = check(spec, budget_, diagnostics_);
    if (spec.as<driver::PetriNet>() != nullptr && !result_.dfa) {
      loaded_.reset();  // an unbounded net has nothing to show, and counts as ill formed
      return;
    }
    if (needs_dfa || !options_.role.empty()) {
      add_dfa(result_, options_.role, budget_, diagnostics_);
    } else if (result_.information && options_.is_json()) {
      bspl::add_order_dfa_if_small(result_, budget_);  // for the report to give its size
    }
    progress_.clear();
    use(result_);
  });
}

void Job::run_to_dfa(llvm::function_ref<void(const Dfa&)> use) {
  run_checked(/*needs_dfa=*/true, [&](const driver::CheckResult& result) {
    if (is_accepted()) use(*result.dfa);
  });
}

void Job::run_checked_lazily(
    llvm::function_ref<void(const driver::LazyType&, const driver::CheckResult&)> use) {
  refuse_bspl("`--engine lazy`");
  if (!options_.role.empty())
    fail(Code::unsupported, "a role's view is made from the automaton, and has no lazy engine",
         "leave out `--engine lazy`");
  if (notation_of(options_.spec) == Notation::pnml)
    fail(Code::unsupported, "a net is run by its automaton, and has no lazy engine",
         "leave out `--engine lazy`");
  run([&](const driver::Spec& spec) {
    const auto type = build_lazy_type(*spec.as<driver::GlobalType>(), budget_, diagnostics_);
    if (!type) return;
    result_ = check_lazily(*type, budget_, diagnostics_);
    progress_.clear();
    use(*type, result_);
  });
}

void Job::expect_specs(std::size_t count) {
  if (count < 2) return;
  inputs_.on_unknown_setting = [this, count](const std::string& setting) {
    const auto repeats = static_cast<std::size_t>(std::ranges::count(inputs_.settings, setting));
    if (++lacking_[setting] == count * repeats)
      fail(Code::usage, concat("no spec has the constant of ", ticked("-D " + setting)),
           "check its name");
  };
}

const driver::CheckResult* Job::load(const std::string& path, const std::string& protocol) {
  const std::optional<FileId> file =
      gt_frontend::read_source_or_built_in(path, sources_, diagnostics_);
  if (!file) return nullptr;
  Inputs inputs = inputs_;
  inputs.protocol = !protocol.empty() && protocols_in(sources_, *file).size() > 1 ? protocol : "";
  Diagnostics own = diagnostics_for(options_);  // so that its `allow` is about it alone
  const std::shared_ptr<const driver::Spec> spec = driver::load(sources_, *file, inputs, own);
  driver::CheckResult result = spec ? check(*spec, budget_, own) : driver::CheckResult();
  diagnostics_.merge(own);
  input_paths_.push_back(path);
  if (spec) llvm::append_range(input_paths_, spec->imports());
  if (!is_accepted()) return nullptr;
  own.clear();
  add_dfa(result, options_.role, budget_, own);
  diagnostics_.merge(own);
  return &others_.emplace_back(std::move(result));
}

Outcome Job::run_deployed(const DeploymentOptions& options, const Question& question,
                          std::size_t most_transitions,
                          llvm::function_ref<void(const Deployment&, WorkBudget&)> use,
                          std::string_view output, JsonMembers more) {
  std::unique_ptr<const Deployment> deployment;
  bool has_bad_agent = false;
  refuse_bspl("deploying the roles");
  expect_trials();
  expect_specs(1 + options.agents.size());
  run_to_dfa([&](const Dfa& dfa) {
    Agents agents;
    for (const std::string& option : options.agents) {
      const auto [name, path] = llvm::StringRef(option).split('=');
      if (path.empty())
        throw Failure(Code::usage, concat("`--with` takes ROLE=FILE, and not ", ticked(option)),
                      "write, say, `--with buyer=agent.gt`");
      const RoleId role = role_named(dfa.protocol(), name);
      if (agents.contains(role))
        throw Failure(Code::usage, concat("the role ", name, " has two agents"),
                      "check them one at a time");
      if (notation_of(path) == Notation::bspl)
        throw Failure(Code::unsupported,
                      concat(path, " is BSPL or Splee, which cannot be an agent"),
                      "`gtc export` writes the order of its messages");
      const driver::CheckResult* agent = load(path.str(), "");
      has_bad_agent = diagnostics_.outcome() == Outcome::rejected;
      if (agent == nullptr) return;
      agents.emplace(role, agent->dfa.get());
    }
    WorkBudget work(budget_);
    deployment = deploy(dfa, agents, question, most_transitions, work);
    use(*deployment, work);
  });
  const Outcome outcome = report(output, more);
  return has_bad_agent ? Outcome::bad_call : outcome;
}

Outcome Job::run_to_program(const monitor::ProgramOptions& wanted,
                            llvm::function_ref<Outcome(const monitor::MonitorProgram*)> use) {
  for (const Code code :
       {Code::nondeterministic, Code::deadlock, Code::assertion, Code::dead, Code::bypass}) {
    if (!is_bspl()) diagnostics_.allow(code);
  }
  std::optional<Outcome> answer;
  run([&](const driver::Spec& spec) {
    const std::unique_ptr<const monitor::MonitorProgram> program =
        is_bspl() ? nullptr : monitor::build_program(spec, wanted, budget_, diagnostics_);
    if (!is_accepted()) return;
    print_diagnostics();  // the spec's warnings should not wait for the end of a pipe
    earlier_diagnostics_ = diagnostic_texts();
    diagnostics_.clear();
    try {
      answer = use(program.get());
    } catch (const Failure& failure) {
      diagnostics_.report(failure.diagnostic());  // `run` would blame a limit on the spec
    }
  });
  print_diagnostics();
  const Outcome outcome = diagnostics_.outcome();
  return answer.value_or(outcome == Outcome::rejected ? Outcome::bad_call : outcome);
}

}  // namespace gtc::tool
