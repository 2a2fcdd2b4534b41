// The part of a saved state's fingerprint that covers collections and what is done with them.
#pragma once

#include <cstdint>

#include "backends/cpp/data/data_code.h"

namespace gtc::cpp {

/// A hash of the collections' types and capacities, and of these actions and formulas. It does not
/// depend on how they are printed, and must come out the same in every release.
std::uint64_t structure_hash(const DataCode& code, llvm::ArrayRef<ActionId> actions,
                             llvm::ArrayRef<ExprId> formulas);

}  // namespace gtc::cpp
