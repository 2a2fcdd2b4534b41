// gtc learn: write a first spec from a log.
#include "monitor/learn/learn.h"

#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "compiler/support/workers.h"
#include "tools/gtc/commands.h"
#include "tools/gtc/console.h"

namespace gtc::tool {
namespace {

/// Throws Failure if the draft would replace an input, or could not be read back by its name.
void check_draft_files(const SharedOptions& shared, const service::Options& settings) {
  if (std::ranges::count(settings.logs, standard_stream) > 1)
    throw Failure(Code::usage, "standard input can be read only once", "name the log's file");
  service::check_files(settings);
  const std::string& path = shared.output;
  if (path == standard_stream) return;
  const auto is_output = [&](const std::string& input) { return is_same_path(path, input); };
  if (llvm::any_of(settings.logs, is_output) ||
      (!shared.config.path().empty() && is_output(shared.config.path())))
    throw Failure(Code::usage, concat(path, " is an input, not an output"), "name another file");
  if (extension_of(path) != ".gt" && !extension_of(path).empty())
    throw Failure(Code::usage, concat("the output is a spec, and ", path, " is not named like one"),
                  "name a .gt file");
}

void print_draft_summary(const std::string& path, const learn::Learned& learned) {
  const monitor::Totals& totals = learned.totals;
  for (const std::string& flaw : learned.flaws)
    llvm::errs() << "gtc: note: the draft is poor: " << flaw << "\n";
  std::string text =
      concat(counted(learned.message_count, "message"), " from ", counted(totals.events, "event"),
             "; it accepts ", with_commas(learned.accepted), " of ",
             counted(totals.conversations, "conversation"));
  for (const auto& [count, noun] :
       {std::pair(totals.malformed, "malformed record"),
        std::pair(totals.skipped, "skipped record"), std::pair(totals.duplicates, "duplicate")}) {
    if (count > 0) text += concat("; ", counted(count, noun), " left out");
  }
  llvm::errs() << (path == standard_stream ? "draft" : printable(path)) << ": " << text << "\n";
}

}  // namespace

Outcome run_learn(const SharedOptions& shared, LearnOptions options) {
  service::Options& settings = options.service;
  if (settings.logs.empty()) settings.logs = {standard_stream};
  settings.loop.jobs = shared.jobs != 0 ? shared.jobs : default_jobs();
  Diagnostics diagnostics;
  service::check_options(settings, Notation::gt, diagnostics);
  std::optional<learn::Learned> learned;
  try {
    check_draft_files(shared, settings);
    if (!diagnostics.stopped()) {
      learn::Learned made = learn::learn(settings, options.noise, llvm::errs(), diagnostics);
      check_written(shared.output, write_output(shared.output, made.text));
      learned = std::move(made);
    }
  } catch (const Failure& failure) {
    Diagnostic error = failure.diagnostic();
    if (error.note.empty()) error.note = shared.config.note_for(error.message);
    diagnostics.report(std::move(error));
  }
  render(diagnostics, {}, llvm::errs());
  if (!learned) return diagnostics.outcome();
  print_draft_summary(shared.output, *learned);
  // As in `gtc monitor`, a log that could be read only in part does not pass in silence.
  const bool is_whole = learned->totals.malformed == 0 && learned->totals.disordered == 0;
  return is_whole ? Outcome::accepted : Outcome::bad_call;
}

}  // namespace gtc::tool
