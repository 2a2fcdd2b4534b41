// The file of `--checkpoint`. It is locked against other monitors, and no crash leaves it half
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

/// Holds the lock while it exists. Every function throws Failure if the system refuses a call.
class CheckpointFile {
 public:
  explicit CheckpointFile(std::string path);

  /// The paths of all the files that are written for a checkpoint: itself, its lock and its draft.
  static std::vector<std::string> paths(const std::string& path);

  /// The contents, or null if the file does not exist yet. A checkpoint that others may read is
  /// replaced by a private copy.
  std::unique_ptr<llvm::MemoryBuffer> read() const;
  /// Replaces the file atomically. Once this returns, the bytes outlast a power cut.
  void write(std::string_view bytes) const;

 private:
  std::string path_;
  /// The file that `path_` leads to, if that is a link.
  std::string target_;
  std::optional<llvm::raw_fd_ostream> lock_;
};

}  // namespace gtc::service
