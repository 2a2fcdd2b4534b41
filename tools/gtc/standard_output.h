// Standard output, for a command that writes as it goes.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <system_error>

#include "tools/gtc/progress.h"

namespace gtc::tool {

/// Takes the progress line off the terminal before it writes there.
class StandardOutput final : public llvm::raw_ostream {
 public:
  explicit StandardOutput(Progress& progress);
  ~StandardOutput() override { flush(); }

  /// Throws Failure if a write has failed.
  void check() const;

  void send() {
    flush();
    check();
  }

  bool is_displayed() const override { return llvm::outs().is_displayed(); }

 private:
  void write_impl(const char* bytes, std::size_t size) override;
  std::uint64_t current_pos() const override { return llvm::outs().tell(); }

  Progress& progress_;
  std::error_code error_;
};

/// Whether it is a terminal that has colours, and the user has not turned them off.
bool wants_colour(const llvm::raw_ostream& stream);

}  // namespace gtc::tool
