// The private side of gtc::Spec, which gtc::Monitor also reads.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <gtc/gtc.hpp>
#include <mutex>
#include <optional>

#include "compiler/driver/compose.h"
#include "compiler/driver/spec.h"

namespace gtc {

class SharedProgram;

/// Checking and monitoring each read the texts for themselves, once. So they share no protocol, and
/// one thread may check a spec while others monitor it.
struct Spec::Node {
  explicit Node(Composition texts, std::optional<Spec> before = {}, std::optional<Spec> after = {});

  std::shared_ptr<const Composition> composition;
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
std::shared_ptr<const driver::Spec> read_spec(const Composition& composition, Sources& sources,
                                              Diagnostics& diagnostics);

Report report_of(const Diagnostics& diagnostics, const Sources& sources);

}  // namespace gtc
