#include "monitor/service/checkpoint_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>
#include <utility>

#include "compiler/support/diagnostic.h"
#include "compiler/support/files.h"
#include "compiler/support/text.h"
#include "monitor/checkpoint/envelope.h"

namespace gtc::service {
namespace {

namespace fs = llvm::sys::fs;

constexpr const char* lock_suffix = ".lock";
constexpr const char* draft_suffix = ".new";

constexpr unsigned owner_only = 0600;

/// Removes the file if it exists. A link is removed itself, and not followed.
std::error_code remove_if_any(const std::string& path) {
  return {unlink(path.c_str()) == 0 || errno == ENOENT ? 0 : errno, std::generic_category()};
}

bool is_open_to_others(const std::string& path) {
  const llvm::ErrorOr<fs::perms> mode = fs::getPermissions(path);
  return mode && (*mode & (fs::group_all | fs::others_all)) != 0;
}

}  // namespace

CheckpointFile::CheckpointFile(std::string path)
    : path_(std::move(path)), target_(resolved_path(path_)) {
  if (fs::exists(target_) && !fs::is_regular_file(target_))
    throw Failure(Code::usage, concat("the checkpoint ", path_, " is not a regular file"));
  // The checkpoint is a new file each time, and so cannot hold the lock itself.
  int lock = 0;
  check_written(path_, fs::openFileForWrite(target_ + lock_suffix, lock, fs::CD_OpenAlways,
                                            fs::OF_None, owner_only));
  lock_.emplace(lock, /*shouldClose=*/true);
  const std::error_code error = fs::tryLockFile(lock);
  if (error == std::errc::no_lock_available)
    throw Failure(Code::checkpoint,
                  concat("the checkpoint ", path_, " is in use by another monitor"),
                  concat("stop the one that has locked ", path_, ".lock, or name another file"));
  check_written(path_, error);
  check_written(path_, remove_if_any(target_ + draft_suffix));
}

std::vector<std::string> CheckpointFile::paths(const std::string& path) {
  const std::string target = resolved_path(path);
  return {path, target + lock_suffix, target + draft_suffix};
}

std::unique_ptr<llvm::MemoryBuffer> CheckpointFile::read() const {
  auto bytes = llvm::MemoryBuffer::getFile(target_, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (bytes) {
    // A file that is no checkpoint was named by mistake, and is left as it is.
    const llvm::StringRef contents = (*bytes)->getBuffer();
    if (contents.starts_with(monitor::checkpoint_magic) && is_open_to_others(target_))
      write(contents);
    return std::move(*bytes);
  }
  if (bytes.getError() == std::errc::no_such_file_or_directory) return nullptr;
  throw Failure(Code::unreadable, concat("cannot read ", path_, ": ", bytes.getError().message()));
}

void CheckpointFile::write(std::string_view bytes) const {
  const auto check = [&](std::error_code error) { check_written(path_, error); };
  const std::string draft = target_ + draft_suffix;
  int file = 0;
  // The draft is always a new file: one that exists may have another mode or name, or be open in
  // another process.
  check(fs::openFileForWrite(draft, file, fs::CD_CreateNew, fs::OF_None, owner_only));
  llvm::raw_fd_ostream out(file, /*shouldClose=*/true);
  check(write_all(out, bytes));
  check(synchronize(file));
  check(fs::rename(draft, target_));

  int folder = 0;
  check(fs::openFileForRead(llvm::sys::path::parent_path(target_), folder));
  const auto close = llvm::make_scope_exit([&] { std::ignore = fs::closeFile(folder); });
  check(synchronize(folder));
}

}  // namespace gtc::service
