// gtc monitor: run the monitoring service on the standard streams, until Ctrl-C.
#include <array>
#include <csignal>
#include <new>
#include <tuple>

#include "backends/graphviz.h"
#include "backends/html/page.h"
#include "compiler/support/text.h"
#include "monitor/service/session.h"
#include "tools/gtc/job.h"
#include "tools/gtc/out_of_memory.h"

namespace gtc::tool {
namespace {

volatile std::sig_atomic_t was_signalled = 0;

void handle_interrupts_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::ignore = std::signal(signal, handler);
}

extern "C" void note_signal(int /*signal*/) {
  was_signalled = 1;
  handle_interrupts_with(SIG_DFL);
}

/// Connects a session to the standard streams. While it exists, the first SIGINT or SIGTERM only
/// cancels the session, and a second ends the process as usual.
class ConsoleHost final : public service::Host {
 public:
  ConsoleHost() { handle_interrupts_with(note_signal); }
  ~ConsoleHost() override { handle_interrupts_with(SIG_DFL); }

  llvm::raw_ostream& output() override { return out_; }
  void flush() override { out_.send(); }
  void flush_durably() override { out_.send_durably(); }
  std::error_code write(const std::string& path, std::string_view bytes) override {
    return write_output(path, bytes);
  }
  void note(std::string_view text) override {
    progress_.clear();
    llvm::errs() << concat("gtc: note: ", printable(text), "\n");
  }
  void progress(llvm::function_ref<std::string()> describe) override { progress_.update(describe); }
  bool is_cancelled() override { return was_signalled != 0; }

  void summarize_without_memory(service::Session& session) {
    progress_.clear();
    out_.end_line();
    session.summarize_early();
    out_.flush();
  }

 private:
  Progress progress_;
  StandardOutput out_{progress_};
};

std::string help_for_memory(const service::Options& options) {
  return concat(
      "`--reuse-keys` forgets a conversation that has ended, and `--idle DURATION` one "
      "that is silent for so long",
      options.has_checkpoints() ? "; to change either, pass `--fresh` too" : "");
}

/// The SVG of the automaton with the log's counts, if there is one that Graphviz can lay out.
llvm::json::Value picture_of(const service::Session& session) try {
  const std::optional<Diagram> diagram = session.diagram();
  const auto picture = diagram ? render_diagram(*diagram, FileFormat::svg) : std::nullopt;
  return picture ? llvm::json::Value(valid_utf8(*picture)) : nullptr;
} catch (const TooLarge&) {
  return nullptr;
}

/// Returns false, having reported why, if the page or the chart could not be written as asked.
bool write_page_and_chart(Job& job, const MonitorOptions& options, service::Session& session) {
  if (!options.service.needs_report_data()) return true;
  std::optional<Chart> chart = session.chart();
  const std::optional<std::string>& key = options.service.charted_conversation;
  const bool lacks_chosen = key && !chart;
  if (lacks_chosen)
    job.fail(Code::usage, concat("the log has no conversation ", ticked(*key), " to chart"),
             "name one by its key, as the findings do");
  const auto page_data = [&](llvm::json::OStream& json) {
    session.write_page_data(json);
    json.attribute("svg", picture_of(session));
    json.attribute("diagnostics", texts_of(job.diagnostic_texts(), valid_utf8));
  };
  const bool has_page =
      options.page.empty() || job.write(options.page, html::page("report.html", page_data));
  const bool has_chart = !options.service.wants_chart || job.write_chart(std::move(chart));
  return has_page && has_chart && !lacks_chosen;
}

Outcome run_session(Job& job, const MonitorOptions& options,
                    const monitor::MonitorProgram* program) {
  const service::Options& settings = options.service;
  ConsoleHost host;
  service::Session session(
      {job.loaded(), program, job.sources(), settings, host, job.diagnostics()});
  const OutOfMemoryReport shortage(help_for_memory(settings),
                                   [&] { host.summarize_without_memory(session); });
  const std::unique_ptr<service::Feed> feed =
      settings.reads_stream() ? service::stream_feed(session) : service::log_feed(session);
  try {
    const Outcome outcome = session.run(*feed);
    return write_page_and_chart(job, options, session) ? outcome : Outcome::bad_call;
  } catch (const std::bad_alloc&) {  // from another thread, or from nats.c
    exit_out_of_memory();
  }
}

void check_files(const Job& job, const std::string& spec, const service::Options& settings) {
  if (std::ranges::count(settings.logs, standard_stream) + (spec == standard_stream ? 1 : 0) > 1)
    throw Failure(Code::usage, "standard input can be read only once", "name the log's file");
  service::check_files(settings);
  for (const std::string& path : {settings.checkpoint, settings.metrics}) {
    if (!path.empty()) job.check_not_a_spec(path);
  }
}

/// Fails if the spec is named like a log, which means that the call has no spec.
void refuse_log_as_spec(Job& job, const std::string& spec, const service::Options& settings) {
  constexpr std::array extensions{".csv", ".tsv",    ".json", ".jsonl", ".ndjson",
                                  ".log", ".logfmt", ".xes",  ".gz",    ".zst"};
  if (!llvm::is_contained(extensions, extension_of(spec))) return;
  const bool has_spec_later = llvm::any_of(settings.logs, [](const std::string& path) {
    return extension_of(path) == ".gt" || notation_of(path) != Notation::gt;
  });
  job.fail(Code::usage, concat(spec, " is a log, not a spec"),
           has_spec_later ? "name the spec first, and then the logs"
                          : concat("name a spec first; if you have none yet, `gtc learn ", spec,
                                   " -o draft.gt` writes one from the log"));
}

}  // namespace

Outcome run_monitor(const SharedOptions& shared, MonitorOptions options) {
  service::Options& settings = options.service;
  if (settings.logs.empty() && !settings.reads_stream()) settings.logs = {standard_stream};
  settings.loop.role = shared.role;
  settings.is_json = shared.is_json() || (settings.report.gives_verdicts && !shared.format);
  settings.wants_page = !options.page.empty();
  settings.wants_chart = !shared.chart.empty();

  Job job(shared);
  settings.loop.jobs = job.budget().jobs;
  refuse_log_as_spec(job, shared.spec, settings);
  job.check_chart_name();
  if (settings.wants_page && !extension_of(options.page).starts_with(".htm"))
    job.fail(Code::unsupported, concat("cannot write a report to ", ticked(options.page)),
             "name a .html file; `--format json` prints the findings as data");
  service::check_options(settings, notation_of(shared.spec), job.diagnostics());
  const monitor::ProgramOptions wanted{shared.role, settings.shows_coverage,
                                       settings.loop.starts_anywhere, BranchHistory::kept};
  return job.run_to_program(wanted, [&](const monitor::MonitorProgram* program) {
    check_files(job, shared.spec, settings);
    return run_session(job, options, program);
  });
}

}  // namespace gtc::tool
