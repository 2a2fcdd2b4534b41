#include "backends/child_process.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace gtc {

ChildResult run_in_child(unsigned cpu_seconds, const std::function<bool(std::FILE*)>& write) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return {ChildResult::End::failed};
  const auto [reading, writing] = ends;
  const pid_t child = fork();
  if (child == 0) {
    const rlimit time{cpu_seconds, cpu_seconds};
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &no_core_file);
    close(reading);
    std::FILE* stream = fdopen(writing, "w");
    _exit(stream != nullptr && write(stream) && std::fclose(stream) == 0 ? 0 : 1);
  }

  close(writing);
  const auto output = llvm::MemoryBuffer::getOpenFile(reading, "", /*FileSize=*/~std::uint64_t{0});
  close(reading);
  int status = 0;
  if (child < 0 || llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) != child) {
    return {ChildResult::End::failed};
  }
  if (WIFSIGNALED(status)) return {ChildResult::End::killed};
  if (WEXITSTATUS(status) != 0 || !output) return {ChildResult::End::failed};
  return {ChildResult::End::succeeded, (*output)->getBuffer().str()};
}

}  // namespace gtc
