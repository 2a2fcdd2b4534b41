#include "tools/gtc/progress.h"

#include <llvm/Support/raw_ostream.h>

#include "compiler/support/text.h"

namespace gtc::tool {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

bool Progress::is_due() const {
  return Clock::now() >= next_update_ && llvm::errs().is_displayed();
}

void Progress::show(std::string_view text) {
  llvm::errs() << concat(erase_line, printable(text));
  is_showing_ = true;
  next_update_ = Clock::now() + std::chrono::milliseconds(100);
}

void Progress::clear() {
  if (is_showing_) llvm::errs() << erase_line;
  is_showing_ = false;
}

}  // namespace gtc::tool
