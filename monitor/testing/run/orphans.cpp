#include "monitor/testing/run/orphans.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace gtc::testing {
namespace {

std::set<pid_t> own_children() {
  std::set<pid_t> children;
  // Usually there is none, and this is far quicker than reading /proc.
  if (siginfo_t info{}; ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
    return children;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    pid_t id = 0;
    if (llvm::sys::path::filename(entry->path()).getAsInteger(10, id)) continue;
    const auto file = llvm::MemoryBuffer::getFileAsStream(entry->path() + "/stat");
    if (!file) continue;
    // The line is "ID (NAME) STATE PARENT ...", and the name may have any character.
    llvm::StringRef rest = (*file)->getBuffer().rsplit(") ").second.split(' ').second;
    if (pid_t parent = 0; !rest.consumeInteger(10, parent) && parent == ::getpid())
      children.insert(id);
  }
  return children;
}

}  // namespace

Orphans::Orphans() : spared_(own_children()) {
#ifdef __linux__
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

/// The end of each orphan makes its own children ours.
void Orphans::end_all() const {
  for (bool has_ended_one = true; has_ended_one;) {
    has_ended_one = false;
    for (const pid_t id : own_children()) {
      if (!spared_.contains(id) && ::kill(id, SIGKILL) == 0)
        has_ended_one |= ::waitpid(id, nullptr, 0) == id;
    }
  }
}

}  // namespace gtc::testing
