#include "compiler/support/files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <tuple>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

namespace fs = llvm::sys::fs;

std::filesystem::path follow_links(std::filesystem::path path, std::error_code& error) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && fs::is_symlink_file(path.string()); ++links) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  return std::filesystem::weakly_canonical(std::filesystem::path(".") / path, error);
}

/// Writes beside the file and renames. Like the shell's `>`, it follows a link and keeps the mode.
std::error_code replace_file(const std::string& path, std::string_view bytes) {
  std::error_code error;
  const std::filesystem::path target = follow_links(path, error);
  if (error) return error;
  llvm::Expected<fs::TempFile> temporary =
      fs::TempFile::create((target.parent_path() / ".gtc-%%%%%%%%").string());
  if (!temporary) return llvm::errorToErrorCode(temporary.takeError());

  llvm::raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
  error = write_all(out, bytes);
  if (const auto mode = fs::getPermissions(path); mode && !error)
    error = fs::setPermissions(temporary->FD, *mode);
  if (!error) return llvm::errorToErrorCode(temporary->keep(target.string()));
  llvm::consumeError(temporary->discard());
  return error;
}

/// Stops soon after `limit` bytes, so that an endless input ends too.
llvm::ErrorOr<std::string> read_at_most(const std::string& path, std::size_t limit) {
  const bool is_stdin = path == standard_stream;
  llvm::Expected<fs::file_t> file =
      is_stdin ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file) return llvm::errorToErrorCode(file.takeError());
  const auto close = llvm::make_scope_exit([&] {
    if (!is_stdin) std::ignore = fs::closeFile(*file);  // it was only read
  });

  std::string bytes;
  std::array<char, 1U << 16U> chunk{};
  while (bytes.size() <= limit) {
    llvm::Expected<std::size_t> count = fs::readNativeFile(*file, chunk);
    if (!count) return llvm::errorToErrorCode(count.takeError());
    if (*count == 0) break;
    bytes.append(chunk.data(), *count);
  }
  return bytes;
}

/// The same through `files`, which can read only a file whose size it knows. Anything else, such as
/// a pipe or a device, is read as a stream.
llvm::ErrorOr<std::string> read_at_most(llvm::vfs::FileSystem& files, const std::string& path,
                                        std::size_t limit) {
  if (path == standard_stream) return read_at_most(path, limit);
  const llvm::ErrorOr<llvm::vfs::Status> status = files.status(path);
  if (!status) return status.getError();
  if (!status->isRegularFile()) return read_at_most(path, limit);
  const auto size =
      static_cast<std::int64_t>(std::min<std::uint64_t>(status->getSize(), limit + 1));
  const auto buffer =
      files.getBufferForFile(path, size, /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!buffer) return buffer.getError();
  return (*buffer)->getBuffer().str();
}

}  // namespace

// LLVM keeps the object alive until the program ends.
llvm::vfs::FileSystem& disk() { return *llvm::vfs::getRealFileSystem(); }

std::string display_name(const std::string& path) {
  return path == standard_stream ? "stdin" : path;
}

std::string extension_of(const std::string& path) {
  return llvm::sys::path::extension(path).lower();
}

std::optional<FileId> read_source(const std::string& path, Sources& sources,
                                  Diagnostics& diagnostics, llvm::vfs::FileSystem& files) {
  const llvm::ErrorOr<std::string> bytes = read_at_most(files, path, max_source_bytes);
  if (!bytes) {
    diagnostics.report({.code = Code::unreadable,
                        .message = concat("cannot read ", path, ": ", bytes.getError().message())});
    return std::nullopt;
  }
  if (bytes->size() > max_source_bytes) {
    diagnostics.report({.code = Code::too_large,
                        .message = concat(display_name(path), " is larger than ",
                                          max_source_bytes / mebibyte, " MiB"),
                        .help = "check that this is the spec, and not a log"});
    return std::nullopt;
  }
  return sources.add(SourceFile(display_name(path), *bytes));
}

bool is_same_path(const std::string& a, const std::string& b) {
  return resolved_path(a) == resolved_path(b);
}

std::error_code write_all(llvm::raw_fd_ostream& out, std::string_view bytes) {
  out << bytes;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code synchronize(int file) {
  return {fsync(file) == 0 ? 0 : errno, std::generic_category()};
}

std::error_code write_file(const std::string& path, std::string_view bytes) {
  if (fs::is_regular_file(path)) {
    const auto existing = llvm::MemoryBuffer::getFile(path);
    if (existing && std::string_view((*existing)->getBuffer()) == bytes) return {};
  } else if (fs::exists(path)) {  // a pipe or a device, which a rename would destroy
    std::error_code error;
    llvm::raw_fd_ostream out(path, error);
    return error ? error : write_all(out, bytes);
  }
  return replace_file(path, bytes);
}

void check_written(const std::string& path, std::error_code error) {
  if (!error) return;
  throw Failure(Code::unwritable,
                concat("cannot write ", path == standard_stream ? "to standard output" : path, ": ",
                       error.message()));
}

std::string resolved_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path target = follow_links(path, error);
  return error ? path : target.string();
}

}  // namespace gtc
