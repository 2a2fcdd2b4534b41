// Any spec as a global type, for `gtc export` to write and for a .gt file to import.
#pragma once

#include "compiler/driver/check.h"
#include "compiler/printer/written_spec.h"

namespace gtc::driver {

/// The spec as the declarations of a .gt file. Unless the spec is a global type, `dfa` must be its
/// automaton. `diagnostics` says what the spec allows. Throws Failure if .gt cannot say it.
WrittenSpec as_written(const Spec& spec, const Dfa* dfa, const Diagnostics& diagnostics,
                       WritingOptions options);

/// The text that an import of a spec in another notation stands for. Its definition of the whole is
/// named after the protocol. Returns nothing, having reported why, if the spec needs an automaton
/// for that and is rejected. Throws Failure.
///
/// `taken` is as in WritingOptions, and gets this spec's names too.
std::optional<Translation> as_import(const Spec& spec, std::map<std::string, std::string>& taken,
                                     Diagnostics& diagnostics);

/// Throws Failure unless a file with this name and text can be read. Some conditions that a front
/// end makes cannot be written, and this finds them.
void check_readable(const std::string& name, std::string_view text, Span whole);

}  // namespace gtc::driver
