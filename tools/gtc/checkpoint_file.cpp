#include "tools/gtc/checkpoint_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>
#include <utility>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"
#include "tools/gtc/files.h"

namespace gtc::tool {
namespace {

namespace fs = llvm::sys::fs;

constexpr const char* lock_suffix = ".lock";
constexpr const char* draft_suffix = ".new";

std::error_code synchronize(int file) {
  return {fsync(file) == 0 ? 0 : errno, std::generic_category()};
}

}  // namespace

CheckpointFile::CheckpointFile(std::string path)
    : path_(std::move(path)), target_(resolved_path(path_)) {
  if (fs::exists(target_) && !fs::is_regular_file(target_))
    throw Failure(Code::usage, concat("the checkpoint ", path_, " is not a regular file"));
  // The checkpoint is a new file each time, and so cannot hold the lock itself.
  int lock = 0;
  check_written(path_, fs::openFileForWrite(target_ + lock_suffix, lock, fs::CD_OpenAlways));
  lock_.emplace(lock, /*shouldClose=*/true);
  const std::error_code error = fs::tryLockFile(lock);
  if (error == std::errc::no_lock_available)
    throw Failure(Code::checkpoint,
                  concat("the checkpoint ", path_, " is in use by another monitor"),
                  concat("stop the one that has locked ", path_, ".lock, or name another file"));
  check_written(path_, error);
}

std::vector<std::string> CheckpointFile::paths(const std::string& path) {
  const std::string target = resolved_path(path);
  return {path, target + lock_suffix, target + draft_suffix};
}

std::unique_ptr<llvm::MemoryBuffer> CheckpointFile::read() const {
  auto bytes = llvm::MemoryBuffer::getFile(target_, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (bytes) return std::move(*bytes);
  if (bytes.getError() == std::errc::no_such_file_or_directory) return nullptr;
  throw Failure(Code::unreadable, concat("cannot read ", path_, ": ", bytes.getError().message()));
}

void CheckpointFile::write(std::string_view bytes) const {
  const auto check = [&](std::error_code error) { check_written(path_, error); };
  const std::string draft = target_ + draft_suffix;
  int file = 0;
  check(fs::openFileForWrite(draft, file));
  llvm::raw_fd_ostream out(file, /*shouldClose=*/true);
  if (const auto mode = fs::getPermissions(target_)) check(fs::setPermissions(file, *mode));
  check(write_all(out, bytes));
  check(synchronize(file));
  check(fs::rename(draft, target_));

  int folder = 0;
  check(fs::openFileForRead(llvm::sys::path::parent_path(target_), folder));
  const auto close = llvm::make_scope_exit([&] { std::ignore = fs::closeFile(folder); });
  check(synchronize(folder));
}

}  // namespace gtc::tool
