// What gtc does when the system refuses it memory.
//
// It ends the process where the allocation failed, and does not unwind: LLVM, the C libraries and a
// judge in the middle of an event are not written to survive that. So no checkpoint is written
// afterwards, and the last one stays as it is.
#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace gtc::tool {

/// Makes every failed allocation call `exit_out_of_memory`, except as OutOfMemoryReport says.
void handle_failed_allocations();

/// Prints the error, and exits with the status for a limit.
[[noreturn]] void exit_out_of_memory();

/// While one of these exists, `exit_out_of_memory` first calls `sum_up`, and gives `help` as the
/// remedy.
///
/// Only the thread that made the report may print the summary. So on other threads a failed
/// allocation throws std::bad_alloc, which they must either survive or pass to that thread.
class OutOfMemoryReport {
 public:
  OutOfMemoryReport(std::string help, std::function<void()> sum_up);
  OutOfMemoryReport(const OutOfMemoryReport&) = delete;
  OutOfMemoryReport& operator=(const OutOfMemoryReport&) = delete;
  ~OutOfMemoryReport();

 private:
  friend void handle_failed_allocations();
  friend void exit_out_of_memory();

  std::string help_;
  std::function<void()> sum_up_;
  std::thread::id thread_ = std::this_thread::get_id();
  /// Memory that is given back for `sum_up` to use.
  std::vector<char> reserve_;
};

}  // namespace gtc::tool
