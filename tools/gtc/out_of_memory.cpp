#include "tools/gtc/out_of_memory.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>

#include "compiler/support/limits.h"

namespace gtc::tool {
namespace {

std::atomic<OutOfMemoryReport*> active_report = nullptr;

}  // namespace

void handle_failed_allocations() {
  static constexpr auto handle = [] {
    const OutOfMemoryReport* report = active_report;
    if (report != nullptr && report->thread_ != std::this_thread::get_id()) throw std::bad_alloc();
    exit_out_of_memory();
  };
  std::set_new_handler(handle);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { handle(); });
}

void exit_out_of_memory() {
  OutOfMemoryReport* report = active_report;
  // If `sum_up` runs out of memory too, this is called again, and then skips it.
  if (report != nullptr && report->sum_up_) {
    report->reserve_ = std::vector<char>();
    std::exchange(report->sum_up_, nullptr)();
  }
  llvm::errs() << "gtc: error[too-large]: out of memory\n  help: "
               << (report != nullptr ? report->help_.c_str() : "lower `--max-states`") << "\n";
  std::_Exit(static_cast<int>(Outcome::over_limit));
}

OutOfMemoryReport::OutOfMemoryReport(std::string help, std::function<void()> sum_up)
    : help_(std::move(help)), sum_up_(std::move(sum_up)) {
  // The reserve is never written, and so takes address space but no pages.
  reserve_.reserve(4 * mebibyte);
  active_report = this;
}

OutOfMemoryReport::~OutOfMemoryReport() { active_report = nullptr; }

}  // namespace gtc::tool
