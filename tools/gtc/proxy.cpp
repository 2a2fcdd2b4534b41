// gtc proxy: stand between a JSON-RPC client and a server, and judge both.
#include <fcntl.h>
#include <llvm/Support/FileSystem.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "compiler/support/text.h"
#include "monitor/proxy/relay.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

std::atomic<pid_t> server_id = 0;
std::atomic<bool> is_asked_to_end = false;

/// A terminal sends its signals to the server too, and then no process is the sender.
extern "C" void pass_signal_on(int signal, siginfo_t* info, void* /*context*/) {
  if (signal != SIGUSR1 && signal != SIGUSR2) is_asked_to_end = true;
  if (info->si_pid != 0 && server_id != 0) ::kill(server_id, signal);
}

void pass_signals_to(const proxy::Child& server) {
  server_id = server.id();
  struct sigaction action{};
  action.sa_sigaction = pass_signal_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    ::sigaction(signal, &action, nullptr);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
}

/// Ends this process as the server ended.
[[noreturn]] void end_with(int status) {
  if (WIFSIGNALED(status)) {
    std::ignore = std::signal(WTERMSIG(status), SIG_DFL);
    std::ignore = std::raise(WTERMSIG(status));
  }
  std::_Exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/// Takes over a standard stream, so that closing the result ends it for the client.
int take_over(int stream) {
  const int taken = ::fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const proxy::Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  ::dup2(nothing.get(), stream);
  return taken;
}

/// A file that is written as the traffic passes. If that fails, the traffic goes on.
class GrowingFile {
 public:
  explicit GrowingFile(std::string path) : path_(std::move(path)) {
    if (path_.empty()) return;
    int descriptor = -1;
    namespace fs = llvm::sys::fs;
    // Traffic may hold secrets.
    if (const std::error_code error = fs::openFileForWrite(
            path_, descriptor, fs::CD_CreateAlways, fs::OF_None, fs::owner_read | fs::owner_write))
      throw Failure(Code::unwritable,
                    concat("cannot write ", ticked(path_), ": ", error.message()));
    if (fs::is_regular_file(path_))
      std::ignore = fs::setPermissions(descriptor, fs::owner_read | fs::owner_write);
    out_.emplace(descriptor, /*shouldClose=*/true).enable_colors(false);
  }

  llvm::raw_ostream* stream() { return out_ ? &*out_ : nullptr; }

  void flush() {
    if (!out_) return;
    out_->flush();
    if (out_->has_error() && !std::exchange(has_failed_, true))
      llvm::errs() << concat("gtc: note: ", ticked(path_),
                             " is incomplete: ", out_->error().message(), "\n");
    out_->clear_error();
  }

 private:
  std::string path_;
  std::optional<llvm::raw_fd_ostream> out_;
  bool has_failed_ = false;
};

class ProxyHost final : public service::Host {
 public:
  explicit ProxyHost(const ProxyOptions& options)
      : findings_(options.findings), record_(options.record) {}

  llvm::raw_ostream* record() { return record_.stream(); }
  llvm::raw_ostream& output() override {
    return findings_.stream() != nullptr ? *findings_.stream() : unsent_stream_;
  }
  /// The server writes to standard error too, so each finding goes there in one piece.
  void flush() override {
    findings_.flush();
    record_.flush();
    if (!unsent_.empty()) llvm::errs() << std::exchange(unsent_, {});
  }

 private:
  GrowingFile findings_;
  GrowingFile record_;
  std::string unsent_;
  llvm::raw_string_ostream unsent_stream_{unsent_};
};

void check_paths(const Job& job, const SharedOptions& shared, const ProxyOptions& options) {
  for (const std::string& path : {shared.spec, options.findings, options.record}) {
    if (path == standard_stream)
      throw Failure(Code::usage, "the standard streams belong to the client",
                    "name a file in place of `-`");
  }
  for (const std::string& path : {options.findings, options.record}) {
    if (!path.empty()) job.check_not_a_spec(path);
  }
  if (!options.record.empty() && !options.findings.empty() &&
      is_same_path(options.findings, options.record))
    throw Failure(Code::usage, "`--findings` and `--record` name one file");
}

/// Returns the server's status.
int relay(Job& job, const ProxyOptions& options, const monitor::MonitorProgram* program) {
  // In a log, a record may give the inputs. Here that would let the client choose them.
  if (!program->inputs().empty()) {
    const Variable& input = program->protocol().variables[program->inputs().front()];
    throw Failure(Code::usage, concat("the input ", input.name, " has no value"), {{input.span}},
                  concat("pass `-D ", input.name, "=VALUE`"));
  }
  ProxyHost host(options);
  service::Session session(
      {job.loaded(), program, job.sources(), options.service, host, job.diagnostics()});
  session.loop().open(options.record.empty() ? "message" : options.record, /*goes_on=*/false);
  proxy::Traffic traffic(session, program->protocol(), options.relay, host.record());
  proxy::Child server(options.command);
  pass_signals_to(server);
  proxy::Descriptor from_client(take_over(STDIN_FILENO));
  proxy::Descriptor to_client(take_over(STDOUT_FILENO));
  proxy::Relay feed(session, traffic, options.relay, {from_client, to_client, is_asked_to_end},
                    server);
  session.run(feed);
  return server.status().value();
}

}  // namespace

Outcome run_proxy(const SharedOptions& shared, ProxyOptions options) {
  service::Options& settings = options.service;
  settings.is_relayed = settings.loop.time.has_own_clock = true;
  settings.is_json = shared.is_json();
  Job job(shared);
  if (shared.spec == standard_stream) check_paths(job, shared, options);
  if (notation_of(shared.spec) == Notation::bspl)
    job.fail(Code::unsupported, "the proxy does not take BSPL or Splee",
             "write the rules of JSON-RPC in a .gt file");
  std::optional<int> status;
  const Outcome outcome = job.run_to_program({"", false, false, BranchHistory::kept},
                                             [&](const monitor::MonitorProgram* program) {
                                               check_paths(job, shared, options);
                                               status = relay(job, options, program);
                                               return Outcome::accepted;
                                             });
  if (status) end_with(*status);
  return outcome;
}

}  // namespace gtc::tool
