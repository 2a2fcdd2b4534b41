// The file of `--checkpoint`. No other monitor has it meanwhile, and no crash leaves it half
// written. It holds values from the log, so only its owner may read it.
#pragma once

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtc::service {

/// Everything here throws Failure if the system refuses.
class CheckpointFile {
 public:
  explicit CheckpointFile(std::string path);

  /// Of all the files that it writes.
  static std::vector<std::string> paths(const std::string& path);

  /// Null if there is none yet. A checkpoint that others may read is replaced by a private copy.
  std::unique_ptr<llvm::MemoryBuffer> read() const;
  /// Once this returns, the bytes outlast a power cut.
  void write(std::string_view bytes) const;

 private:
  std::string path_;
  /// Where a link leads.
  std::string target_;
  std::optional<llvm::raw_fd_ostream> lock_;
};

}  // namespace gtc::service
