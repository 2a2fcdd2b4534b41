// One role's view of a spec that has been checked.
#pragma once

#include <string_view>

#include "compiler/driver/global_type.h"

namespace gtc::driver {

/// Whether the Dfa's automaton alone says all that the spec does.
bool is_plain(const Dfa& dfa);

/// Makes the result that of the role's view, over the same symbols. It warns if the view is not
/// exact. Throws Failure if there is no such role, the spec cannot be projected, or a limit is
/// passed.
void narrow_to_view(CheckResult& result, std::string_view role, const Budget& budget,
                    Diagnostics& diagnostics);

/// The same for the lazy engine, which also takes a view that is ambiguous. `whole` is the Dfa of
/// `type`.
std::unique_ptr<const LazyType> lazy_view(const GlobalType& type, const Dfa& whole,
                                          std::string_view role, const Budget& budget,
                                          Diagnostics& diagnostics, BranchHistory history);

}  // namespace gtc::driver
