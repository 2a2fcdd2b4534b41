// Lays out a global type as the text of a .gt file.
#pragma once

#include <string>

#include "compiler/printer/written_spec.h"

namespace gtc {

/// The text, and for each piece of it the place in the spec's own source.
Translation laid_out(const WrittenSpec& spec);

/// Throws Failure as `written_spec` does.
std::string source_text(const Protocol& protocol, const WritingOptions& options = {});

std::string one_line(const WrittenType& type);

/// Splits a piece of .gt text at blanks outside its strings, into lines that are no longer than
/// `width` where that is possible. The lines are parts of `text`.
std::vector<std::string_view> wrapped_lines(std::string_view text, std::size_t width);

}  // namespace gtc
