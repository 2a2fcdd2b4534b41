#include "tools/gtc/job.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <array>
#include <utility>

#include "compiler/frontend/gt/library.h"
#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "tools/gtc/files.h"
#include "tools/gtc/json_report.h"

namespace gtc::tool {

std::string display_name(const std::string& spec) {
  return spec == standard_stream ? "stdin" : spec;
}

std::string extension_of(const std::string& path) {
  return llvm::sys::path::extension(path).lower();
}

Job::Job(const SharedOptions& options, std::string spec)
    : options_(options),
      spec_(std::move(spec)),
      diagnostics_(options.werror),
      budget_{options.max_states,
              [this](std::size_t states) {
                if (progress_.is_due()) progress_.show("exploring: " + counted(states, "state"));
              },
              options.max_effort} {
  for (const std::string& name : options.allowed) {
    if (const std::optional<Code> code = allowable_code(name)) diagnostics_.allow(*code);
  }
}

void Job::fail(Code code, std::string message, std::string help) {
  diagnostics_.report({.code = code, .message = std::move(message), .help = std::move(help)});
}

std::optional<FileId> Job::read_spec() {
  constexpr std::array other_notations{".bspl", ".splee", ".scr", ".nuscr", ".pnml"};
  if (llvm::is_contained(other_notations, extension_of(spec_))) {
    fail(Code::unsupported, concat("cannot read ", spec_, ": gtc reads only .gt specs"));
    return std::nullopt;
  }
  const llvm::ErrorOr<std::string> bytes = read_file(spec_, max_source_bytes);
  if (!bytes) {
    fail(Code::unreadable, concat("cannot read ", spec_, ": ", bytes.getError().message()));
    return std::nullopt;
  }
  if (bytes->size() > max_source_bytes) {
    fail(Code::too_large,
         concat(display_name(spec_), " is larger than ", max_source_bytes / mebibyte, " MiB"),
         "check that this is the spec, and not a log");
    return std::nullopt;
  }
  return sources_.add(SourceFile(display_name(spec_), *bytes));
}

void Job::run(Goal goal, const std::function<void(const Compiled&)>& back_end) {
  const std::optional<FileId> file = diagnostics_.stopped() ? std::nullopt : read_spec();
  if (!file) return;
  compiled_ = compile(sources_, *file, options_.inputs, budget_, diagnostics_, goal);
  progress_.clear();
  try {
    if (compiled_) back_end(*compiled_);
  } catch (const TooLarge& limit) {
    report_limit(limit, compiled_.get(), diagnostics_);
  } catch (const Failure& failure) {
    diagnose(failure.diagnostic());
  }
}

std::optional<gt_frontend::Outline> Job::outline(bool prefers_built_in) {
  std::optional<SourceFile> built_in = gt_frontend::built_in(spec_);
  const std::optional<FileId> file = built_in && (prefers_built_in || !llvm::sys::fs::exists(spec_))
                                         ? sources_.add(std::move(*built_in))
                                         : read_spec();
  try {
    if (file) return gt_frontend::outline(sources_, *file, diagnostics_);
  } catch (const TooLarge& limit) {
    diagnose(limit.diagnostic());
  }
  return std::nullopt;
}

Outcome Job::run_lazily(bool wants_automaton,
                        const std::function<Outcome(monitor::Checker&)>& use) {
  for (const Code code : {Code::nondeterministic, Code::deadlock, Code::dead, Code::bypass}) {
    diagnostics_.allow(code);
  }
  std::optional<Outcome> answer;
  run(wants_automaton ? Goal::lazy_tables_and_automaton : Goal::lazy_tables,
      [&](const Compiled& compiled) {
        if (!is_accepted()) return;
        // The spec's warnings should not wait for the end of a pipe.
        render(diagnostics_, sources_, llvm::errs());
        diagnostics_.clear();
        try {
          monitor::Checker checker(compiled, *compiled.lazy);
          answer = use(checker);
        } catch (const Failure& failure) {
          diagnose(failure.diagnostic());
        }
      });
  render(diagnostics_, sources_, llvm::errs());
  const Outcome outcome = diagnostics_.outcome();
  return answer.value_or(outcome == Outcome::rejected ? Outcome::bad_call : outcome);
}

bool Job::write(const std::string& path, std::string_view bytes) {
  progress_.clear();
  if (path.empty()) {
    fail(Code::usage, "the output's name is empty", "name a file, or `-` for standard output");
    return false;
  }
  const auto is_output = [&](const std::string& input) {
    return llvm::sys::fs::is_regular_file(path) && llvm::sys::fs::equivalent(path, input);
  };
  if (extension_of(path) == ".gt" || is_output(spec_) ||
      (compiled_ && llvm::any_of(compiled_->protocol.imports, is_output))) {
    fail(Code::usage, concat(path, " is the name of a spec, not of an output"),
         "name another file");
    return false;
  }
  const std::error_code error = write_file(path, bytes);
  if (error) {
    fail(Code::unwritable,
         concat("cannot write ", path == standard_stream ? "to standard output" : path, ": ",
                error.message()));
  }
  return !error;
}

Outcome Job::report(std::string_view output) {
  progress_.clear();
  if (!options_.is_json()) {
    render(diagnostics_, sources_, llvm::errs());
    return diagnostics_.outcome();
  }
  const auto line = [&] {
    return json_report(display_name(spec_), compiled_.get(), diagnostics_, sources_);
  };
  if (output == standard_stream || !write(standard_stream, line())) llvm::errs() << line();
  return diagnostics_.outcome();
}

}  // namespace gtc::tool
