// The private side of gtc::Spec, which gtc::Monitor also reads.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <gtc/gtc.hpp>
#include <mutex>
#include <optional>

#include "compiler/driver/compose.h"
#include "compiler/driver/spec.h"

namespace gtc {

class SharedProgram;

/// What a spec is read from.
struct SpecTexts {
  std::shared_ptr<const Composition> composition;
  LoadOptions options = {};
  /// A copy of the files that the spec has imported, if it has imported any.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> imported = nullptr;

  bool is_composable() const {
    return !imported && options.settings.empty() && options.protocol.empty();
  }
};

/// Checking and monitoring each read the texts for themselves, once. So they share no protocol, and
/// one thread may check a spec while others monitor it.
struct Spec::Node {
  /// Throws Error unless the texts are well formed.
  explicit Node(SpecTexts given, std::optional<Spec> before = {}, std::optional<Spec> after = {});

  SpecTexts texts;
  /// The two parts, if the spec is a sequence.
  std::optional<Spec> first;
  std::optional<Spec> second;

  mutable std::once_flag is_checked;
  mutable Report report;

  mutable std::once_flag is_compiled;
  /// Null if the spec cannot be monitored. `compile_report` then says why.
  mutable llvm::IntrusiveRefCntPtr<SharedProgram> program;
  mutable Report compile_report;
};

/// Reads a spec's texts. Throws Error if they are ill formed.
std::shared_ptr<const driver::Spec> read_spec(const SpecTexts& texts, Sources& sources,
                                              Diagnostics& diagnostics);

Report report_of(const Diagnostics& diagnostics, const Sources& sources);

}  // namespace gtc
