#include "monitor/service/options.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/support/files.h"
#include "compiler/support/text.h"
#include "monitor/service/checkpoint_file.h"

namespace gtc::service {
namespace {

using Refuse = llvm::function_ref<void(Code code, std::string message, std::string help)>;

void check_order_options(const Options& options, Refuse refuse) {
  const monitor::TimeOptions& time = options.loop.time;
  if (!options.sorts()) {
    if (time.lateness)
      refuse(Code::usage, "`--lateness` is for sorting by time", "pass `--order time` too");
    if (!time.tiebreak.empty())
      refuse(Code::usage, "`--tiebreak` is for sorting by time", "pass `--order time` too");
    return;
  }
  if (options.has_wall_clock())
    refuse(Code::usage, "`--order time` sorts by the records' times, which `--clock wall` ignores",
           "leave out one of the two");
  if (!options.nats.gate.empty())
    refuse(Code::usage, "a gate answers each request at once, so it cannot sort them by time",
           "leave out `--order time`");
  const std::string_view missing = monitor::TimeReader(time.format).missing_part();
  if (options.logs.size() > 1 && !missing.empty())
    refuse(Code::usage,
           concat("`--order time` cannot merge several files whose times have no ", missing),
           missing == "date"
               ? "add it, as in `--map 'time=2025-03-04 ${time}'`, and `%F` to `--time-format`"
               : "add it, as in `--map 'time=2025 ${time}'`, and `%Y` to `--time-format`");
  const bool cannot_wait = options.has_checkpoints() || options.report.gives_verdicts;
  if (!time.lateness && cannot_wait && options.is_live())
    refuse(Code::usage, "`--order time` would hold every event until the log ends",
           "say how long to wait for earlier events, as in `--lateness 5s`");
}

void check_bspl_options(const Options& options, Refuse refuse) {
  const monitor::LoopOptions& loop = options.loop;
  const std::array<std::pair<bool, const char*>, 7> uses{
      {{!loop.each.empty(), "`--each`"},
       {loop.starts_anywhere, "`--start anywhere`"},
       {loop.reuses_keys && !loop.role.empty(), "`--reuse-keys` with `--role`"},
       {!loop.time.format.empty() && !options.sorts() && !loop.watches_silence(),
        "`--time-format` without `--order time`, `--idle` or `--silence`"},
       {options.has_wall_clock() && !loop.watches_silence(),
        "`--clock wall` without `--idle` or `--silence`"},
       {loop.traces, "`--trace`"},
       {loop.requires_end && !loop.role.empty(), "`--require-end` with `--role`"}}};
  for (const auto& [is_used, option] : uses) {
    if (is_used)
      refuse(Code::unsupported, concat(option, " is not for BSPL or Splee"),
             "see \"Unsupported combinations\" in the manual");
  }
}

void check_global_type_options(const Options& options, Refuse refuse) {
  if (options.delivery) refuse(Code::usage, "`--delivery` is for BSPL and Splee", "leave it out");
  const std::string& role = options.loop.role;
  const auto plays_role = [&](const std::string& agent) { return agent.starts_with(role + "="); };
  if (!role.empty() && options.loop.binds_roles &&
      std::ranges::none_of(options.loop.agents, plays_role)) {
    refuse(Code::usage, concat("one role's view cannot tell who plays ", role),
           concat("say so with `--agent ", role, "=NAME`"));
  }
}

/// A mistake in the last name should not cost the wait for the files before it.
void check_logs_exist(const std::vector<std::string>& logs) {
  for (const std::string& log : logs) {
    const std::error_code error = llvm::sys::fs::access(log, llvm::sys::fs::AccessMode::Exist);
    const bool is_url = llvm::StringRef(log).contains("://");
    if (error && log != standard_stream)
      throw Failure(
          Code::unreadable,
          concat("cannot read ", is_url ? without_credentials(log) : log, ": ", error.message()),
          is_url ? "for a broker, write `--nats URL --stream NAME`" : "");
  }
}

}  // namespace

bool Options::is_live() const {
  namespace fs = llvm::sys::fs;
  const auto is_pipe = [](const std::string& log) {
    fs::file_status status;
    return !(log == standard_stream ? fs::status(fs::getStdinHandle(), status)
                                    : fs::status(log, status)) &&
           !fs::is_regular_file(status);
  };
  return reads_stream() || is_relayed || std::ranges::any_of(logs, is_pipe);
}

void check_options(const Options& options, Notation notation, Diagnostics& diagnostics) {
  const auto refuse = [&](Code code, std::string message, std::string help) {
    diagnostics.report({.code = code, .message = std::move(message), .help = std::move(help)});
  };
  if (options.needs_report_data() && options.has_checkpoints())
    refuse(Code::unsupported,
           concat(options.wants_page ? "`--report`" : "`--chart`",
                  " needs the whole log in one run, and so cannot go with ",
                  options.checkpoint.empty() ? "`--nats`" : "`--checkpoint`"),
           "make it in a run of its own, from a file");
  check_order_options(options, refuse);
  (notation == Notation::bspl ? check_bspl_options : check_global_type_options)(options, refuse);
}

void check_records_pointer(const std::string& pointer) {
  if (!pointer.starts_with('/'))
    throw Failure(Code::usage,
                  concat("`--records` takes a JSON pointer, not ", ticked(valid_utf8(pointer))),
                  "start it with a slash, as in `--records /events`");
  if (std::cmp_greater(std::ranges::count(pointer, '/'), max_records_steps))
    throw Failure(Code::usage, concat("`--records` has more than ", max_records_steps, " steps"));
}

void check_files(const Options& options) {
  check_logs_exist(options.logs);
  std::vector<std::string> taken = options.logs;
  for (const std::string& path : {options.checkpoint, options.metrics}) {
    if (path.empty()) continue;
    if (path == standard_stream)
      throw Failure(Code::usage, "a checkpoint or counters cannot go to standard output",
                    "name a file");
    for (const std::string& own :
         path == options.metrics ? std::vector{path} : CheckpointFile::paths(path)) {
      const auto is_same = [&](const std::string& other) { return is_same_path(own, other); };
      if (std::ranges::any_of(taken, is_same))
        throw Failure(Code::usage, concat(own, " would serve two purposes"), "name another file");
      taken.push_back(own);
    }
  }
}

}  // namespace gtc::service
