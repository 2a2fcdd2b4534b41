#include "monitor/proxy/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <tuple>
#include <utility>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::proxy {
namespace {

[[noreturn]] void fail_to_start(const std::string& program, int error) {
  throw Failure(
      Code::usage,
      concat("cannot start ", ticked(program), ": ", std::generic_category().message(error)),
      "the server's command and its arguments follow `--`");
}

}  // namespace

void Descriptor::reset(int number) {
  if (const int old = std::exchange(number_, number); old >= 0) ::close(old);
}

Child::Child(std::vector<std::string> command, bool leads_group) {
  const auto open_pipe = [&](Descriptor& reading, Descriptor& writing) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) fail_to_start(command.front(), errno);
    for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  };
  Descriptor its_input;
  Descriptor its_output;
  open_pipe(its_input, input);
  open_pipe(output, its_output);
  for (const int own : {input.get(), output.get()}) ::fcntl(own, F_SETFL, O_NONBLOCK);

  std::ignore = std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, a child's status is lost
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& each : command) arguments.push_back(each.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_output.get(), STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (leads_group) {
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  }
  const int error =
      posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(command.front(), error);
}

std::optional<int> Child::status() {
  // The child is not reaped, so that no other process can get its id, and our signals with it.
  siginfo_t info{};
  if (!status_ &&
      ::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      info.si_pid == id_)
    status_ =
        info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : W_EXITCODE(0, info.si_status);
  return status_;
}

}  // namespace gtc::proxy
