#include "compiler/frontend/read.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/frontend/bspl/read.h"
#include "compiler/frontend/gt/read.h"
#include "compiler/frontend/pnml/read.h"
#include "compiler/frontend/scribble/read.h"
#include "compiler/support/files.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {

namespace {

/// Stops soon after `max_source_bytes`. A pipe or a device has no size and may never end, so it is
/// read as a stream.
llvm::ErrorOr<std::string> read_source_bytes(const std::string& path,
                                             llvm::vfs::FileSystem& files) {
  if (path == standard_stream) return read_file(path, max_source_bytes);
  const llvm::ErrorOr<llvm::vfs::Status> status = files.status(path);
  if (!status) return status.getError();
  if (!status->isRegularFile()) return read_file(path, max_source_bytes);
  const auto size =
      static_cast<std::int64_t>(std::min<std::uint64_t>(status->getSize(), max_source_bytes + 1));
  const auto buffer =
      files.getBufferForFile(path, size, /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!buffer) return buffer.getError();
  return (*buffer)->getBuffer().str();
}

}  // namespace

SourceFile read_source(const std::string& path, const Inputs& inputs) {
  const llvm::ErrorOr<std::string> bytes = read_source_bytes(path, *inputs.files);
  if (!bytes)
    throw Failure(Code::unreadable, concat("cannot read ", path, ": ", bytes.getError().message()));
  if (bytes->size() > max_source_bytes) {
    throw TooLarge(
        concat(display_name(path), " is larger than ", max_source_bytes / mebibyte, " MiB"),
        "check that this is the spec, and not a log");
  }
  return {display_name(path), *bytes};
}

Notation notation_of(std::string_view path) {
  return llvm::StringSwitch<Notation>(llvm::sys::path::extension(path))
      .CaseLower(".scr", Notation::scribble)
      .CaseLower(".nuscr", Notation::nuscr)
      .CasesLower(".bspl", ".splee", Notation::bspl)
      .CaseLower(".pnml", Notation::pnml)
      .Default(Notation::gt);
}

std::optional<Protocol> read_protocol(Sources& sources, FileId file, const Inputs& inputs,
                                      Diagnostics& diagnostics) {
  if (const Notation notation = notation_of(sources[file].name()); notation != Notation::gt)
    return scribble::read(sources, file, inputs, /*is_nuscr=*/notation == Notation::nuscr,
                          diagnostics);
  std::optional<Protocol> protocol = gt_frontend::read(sources, file, inputs, diagnostics);
  if (!protocol || inputs.protocol.empty() || inputs.protocol == protocol->name) return protocol;
  diagnostics.report(
      {.code = Code::usage,
       .message = concat(sources[file].name(), " has no protocol named ", ticked(inputs.protocol)),
       .help = concat("its only one is ", protocol->name)});
  return std::nullopt;
}

std::vector<std::string> protocols_in(const Sources& sources, FileId file) {
  const Notation notation = notation_of(sources[file].name());
  if (notation == Notation::gt) return {};
  if (notation == Notation::pnml) return pnml::net_names(sources, file);
  return notation == Notation::bspl ? bspl::protocol_names(sources, file)
                                    : scribble::entry_points(sources, file);
}

}  // namespace gtc
