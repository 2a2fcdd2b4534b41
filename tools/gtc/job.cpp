#include "tools/gtc/job.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <utility>

#include "compiler/driver/bspl.h"
#include "compiler/driver/net.h"
#include "compiler/driver/view.h"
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

std::unique_ptr<Compiled> Job::compile_any(FileId file, const Inputs& inputs,
                                           Diagnostics& diagnostics, Goal goal) {
  const Notation notation = notation_of(sources_[file].name());
  if (notation == Notation::bspl)
    return bspl::compile(sources_, file, inputs, budget_, diagnostics,
                         /*verifies=*/goal != Goal::protocol);
  if (notation == Notation::pnml) return compile_net(sources_, file, inputs, budget_, diagnostics);
  return compile(sources_, file, inputs, budget_, diagnostics,
                 options_.role.empty() ? goal : Goal::automaton);
}

void Job::complete(Goal goal) {
  if (compiled_->information) {
    if (goal == Goal::automaton && diagnostics_.outcome() != Outcome::over_limit)
      bspl::add_automaton(*compiled_, options_.role, budget_);
    if (goal == Goal::verdicts && options_.is_json())
      bspl::add_automaton_if_small(*compiled_, budget_);
    return;
  }
  if (diagnostics_.stopped()) return;
  if (!options_.role.empty()) take_view(*compiled_, options_.role, budget_);
  if (goal != Goal::automaton && (compiled_->role || compiled_->is_tabulated))
    compiled_ = with_lazy_tables(std::move(compiled_), budget_);
}

void Job::run(Goal goal, const std::function<void(const Compiled&)>& back_end) {
  const bool has_role = !options_.role.empty();
  if (goal == Goal::checked_lazy_tables) refuse_information("`--engine lazy`");
  if (has_role && goal == Goal::checked_lazy_tables)
    fail(Code::unsupported, "a role's view is made from the automaton, and has no lazy engine",
         "leave out `--engine lazy`");
  if (goal == Goal::checked_lazy_tables && notation_of(spec_) == Notation::pnml)
    fail(Code::unsupported, "a net is run by its automaton, and has no lazy engine",
         "leave out `--engine lazy`");
  if (inputs_.set_size != 0 && !is_information())
    fail(Code::usage, "`--set-size` is for the sets of a Splee protocol", "leave it out");
  const std::optional<FileId> file = diagnostics_.stopped() ? std::nullopt : read_spec(spec_);
  if (!file) return;
  compiled_ = compile_any(*file, inputs_, diagnostics_, goal);
  try {
    if (compiled_) complete(goal);
    progress_.clear();
    if (compiled_) back_end(*compiled_);
  } catch (const TooLarge& limit) {
    report_limit(limit, compiled_.get(), diagnostics_);
  } catch (const Failure& failure) {
    diagnose(failure.diagnostic());
  }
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

const Compiled* Job::load(const std::string& path, const std::string& protocol) {
  if (notation_of(path) == Notation::bspl)
    throw Failure(Code::unsupported, concat(path, " is BSPL or Splee, which cannot be compared"),
                  "`gtc export` writes the order of its messages");
  const std::optional<FileId> file = read_spec(path);
  if (!file) return nullptr;
  Inputs inputs = inputs_;
  inputs.protocol = !protocol.empty() && protocols_in(sources_, *file).size() > 1 ? protocol : "";
  Diagnostics own = diagnostics_for(options_);  // so that its `allow` is about it alone
  std::unique_ptr<Compiled>& compiled =
      others_.emplace_back(compile_any(*file, inputs, own, Goal::automaton));
  diagnostics_.merge(own);
  other_paths_.push_back(path);
  if (compiled) llvm::append_range(other_paths_, compiled->protocol.imports);
  if (!is_accepted()) return nullptr;
  if (!options_.role.empty()) take_view(*compiled, options_.role, budget_);
  return compiled.get();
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

Outcome Job::run_to_answer(Goal goal, const std::function<Outcome(const Compiled&)>& use) {
  std::optional<Outcome> answer;
  run(goal, [&](const Compiled& compiled) {
    if (!is_accepted()) return;
    // The spec's warnings should not wait for the end of a pipe.
    render(diagnostics_, sources_, llvm::errs());
    diagnostics_.clear();
    try {
      answer = use(compiled);
    } catch (const Failure& failure) {
      diagnose(failure.diagnostic());
    }
  });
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
  return run_to_answer(wants_automaton ? Goal::lazy_tables_and_automaton : Goal::lazy_tables,
                       [&](const Compiled& compiled) {
                         monitor::LazyDfa dfa(compiled, *compiled.lazy);
                         return use(dfa);
                       });
}

Outcome Job::run_unverified(const std::function<Outcome(const bspl::CheckedBspl&)>& use) {
  return run_to_answer(Goal::protocol,
                       [&](const Compiled& compiled) { return use(*compiled.information); });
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
      (compiled_ && llvm::any_of(compiled_->protocol.imports, is_output))) {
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
    return json_report(display_name(spec_), compiled_.get(), diagnostics_, sources_, more);
  };
  if (output == standard_stream || !write(standard_stream, line())) llvm::errs() << line();
  return diagnostics_.outcome();
}

}  // namespace gtc::tool
