#include "tools/gtc/job.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <utility>

#include "compiler/driver/bspl.h"
#include "compiler/frontend/gt/library.h"
#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "tools/gtc/json_report.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {
namespace {

Diagnostics diagnostics_for(const SharedOptions& options) {
  Diagnostics diagnostics(options.werror);
  for (const std::string& name : options.allowed) {
    if (const std::optional<Code> code = allowable_code(name)) diagnostics.allow(*code);
  }
  return diagnostics;
}

}  // namespace

Job::Job(const SharedOptions& options, std::string spec)
    : options_(options),
      spec_(std::move(spec)),
      diagnostics_(diagnostics_for(options)),
      budget_{options.max_states,
              [this](std::size_t states) {
                if (progress_.is_due()) progress_.show("exploring: " + counted(states, "state"));
              },
              options.max_effort},
      inputs_(options.inputs) {}

void Job::fail(Code code, std::string message, std::string help) {
  diagnostics_.report({.code = code, .message = std::move(message), .help = std::move(help)});
}

std::optional<FileId> Job::read_spec(const std::string& path) {
  const llvm::ErrorOr<std::string> bytes = read_file(path, max_source_bytes);
  if (!bytes) {
    fail(Code::unreadable, concat("cannot read ", path, ": ", bytes.getError().message()));
    return std::nullopt;
  }
  if (bytes->size() > max_source_bytes) {
    fail(Code::too_large,
         concat(display_name(path), " is larger than ", max_source_bytes / mebibyte, " MiB"),
         "check that this is the spec, and not a log");
    return std::nullopt;
  }
  return sources_.add(SourceFile(display_name(path), *bytes));
}

void Job::refuse_information(std::string_view what) {
  if (is_information())
    fail(Code::unsupported, concat(what, " is not for BSPL or Splee"),
         "see \"Unsupported combinations\" in the manual");
}

void Job::run(llvm::function_ref<void(const driver::Spec&)> use) {
  if (inputs_.set_size != 0 && !is_information())
    fail(Code::usage, "`--set-size` is for the sets of a Splee protocol", "leave it out");
  const std::optional<FileId> file = diagnostics_.stopped() ? std::nullopt : read_spec(spec_);
  if (file) loaded_ = driver::load(sources_, *file, inputs_, diagnostics_);
  try {
    if (loaded_) use(*loaded_);
  } catch (const TooLarge& limit) {
    diagnose(limit.at(loaded_->span()));
  } catch (const Failure& failure) {
    diagnose(failure.diagnostic());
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
  refuse_information("`--engine lazy`");
  if (!options_.role.empty())
    fail(Code::unsupported, "a role's view is made from the automaton, and has no lazy engine",
         "leave out `--engine lazy`");
  if (notation_of(spec_) == Notation::pnml)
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

const Dfa* Job::load(const std::string& path, const std::string& protocol) {
  const std::optional<FileId> file = read_spec(path);
  if (!file) return nullptr;
  Inputs inputs = inputs_;
  inputs.protocol = !protocol.empty() && protocols_in(sources_, *file).size() > 1 ? protocol : "";
  Diagnostics own = diagnostics_for(options_);  // so that its `allow` is about it alone
  const std::shared_ptr<const driver::Spec> spec = driver::load(sources_, *file, inputs, own);
  driver::CheckResult result = spec ? check(*spec, budget_, own) : driver::CheckResult();
  diagnostics_.merge(own);
  other_paths_.push_back(path);
  if (spec) llvm::append_range(other_paths_, spec->imports());
  if (!is_accepted()) return nullptr;
  add_dfa(result, options_.role, budget_, own);
  return others_.emplace_back(result.dfa).get();
}

std::vector<std::string> Job::protocols() {
  if (!inputs_.protocol.empty() || notation_of(spec_) == Notation::gt) return {};
  const std::optional<FileId> file = read_spec(spec_);
  return file ? protocols_in(sources_, *file) : std::vector<std::string>();
}

std::optional<gt_frontend::Outline> Job::outline(bool prefers_built_in) {
  if (notation_of(spec_) != Notation::gt) {
    fail(Code::unsupported, concat("cannot list the parts of ", spec_, ", which is no .gt file"));
    return std::nullopt;
  }
  std::optional<SourceFile> built_in = gt_frontend::built_in(spec_);
  const std::optional<FileId> file = built_in && (prefers_built_in || !llvm::sys::fs::exists(spec_))
                                         ? sources_.add(std::move(*built_in))
                                         : read_spec(spec_);
  try {
    if (file) return gt_frontend::outline(sources_, *file, diagnostics_);
  } catch (const TooLarge& limit) {
    diagnose(limit.diagnostic());
  }
  return std::nullopt;
}

std::optional<Outcome> Job::answer_with(llvm::function_ref<Outcome()> use) {
  progress_.clear();
  if (!is_accepted()) return std::nullopt;
  // The spec's warnings should not wait for the end of a pipe.
  render(diagnostics_, sources_, llvm::errs());
  diagnostics_.clear();
  try {
    return use();
  } catch (const Failure& failure) {
    diagnose(failure.diagnostic());
    return std::nullopt;
  }
}

Outcome Job::conclude(std::optional<Outcome> answer) {
  render(diagnostics_, sources_, llvm::errs());
  const Outcome outcome = diagnostics_.outcome();
  return answer.value_or(outcome == Outcome::rejected ? Outcome::bad_call : outcome);
}

Outcome Job::run_lazily(bool wants_automaton,
                        const std::function<Outcome(monitor::LazyDfa&)>& use) {
  for (const Code code :
       {Code::nondeterministic, Code::deadlock, Code::assertion, Code::dead, Code::bypass}) {
    diagnostics_.allow(code);
  }
  std::optional<Outcome> answer;
  run([&](const driver::Spec& spec) {
    const auto compiled =
        monitor::compile(spec, options_.role, wants_automaton, budget_, diagnostics_);
    answer = answer_with([&] {
      monitor::LazyDfa dfa(*compiled, *compiled->lazy);
      return use(dfa);
    });
  });
  return conclude(answer);
}

Outcome Job::run_unverified(const std::function<Outcome(const bspl::InformationProtocol&)>& use) {
  std::optional<Outcome> answer;
  run([&](const driver::Spec& spec) {
    answer = answer_with([&] { return use(*spec.as<bspl::InformationProtocol>()); });
  });
  return conclude(answer);
}

void Job::check_output(const std::string& path) const {
  if (path.empty())
    throw Failure(Code::usage, "the output's name is empty",
                  "name a file, or `-` for standard output");
  const auto is_output = [&](const std::string& input) {
    return llvm::sys::fs::is_regular_file(path) && llvm::sys::fs::equivalent(path, input);
  };
  if (extension_of(path) == ".gt" || notation_of(path) != Notation::gt || is_output(spec_) ||
      llvm::any_of(other_paths_, is_output) ||
      (loaded_ && llvm::any_of(loaded_->imports(), is_output))) {
    throw Failure(Code::usage, concat(path, " is the name of a spec, not of an output"),
                  "name another file");
  }
}

bool Job::write(const std::string& path, std::string_view bytes) {
  progress_.clear();
  try {
    check_output(path);
    check_written(path, write_output(path, bytes));
    return true;
  } catch (const Failure& failure) {
    diagnose(failure.diagnostic());
    return false;
  }
}

Outcome Job::report(std::string_view output, MoreKeys more) {
  progress_.clear();
  if (!options_.is_json()) {
    render(diagnostics_, sources_, llvm::errs());
    return diagnostics_.outcome();
  }
  const auto line = [&] {
    return json_report(display_name(spec_), loaded_.get(), result_, diagnostics_, sources_, more);
  };
  if (output == standard_stream || !write(standard_stream, line())) llvm::errs() << line();
  return diagnostics_.outcome();
}

}  // namespace gtc::tool
