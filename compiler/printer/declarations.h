// Writes the declarations of a protocol, apart from its definitions and assertions of patterns.
#pragma once

#include <set>

#include "compiler/printer/written_spec.h"

namespace gtc {

/// `locals` and the messages that are `inlined` need no declaration. `pattern_text` gives the type
/// of a `never`.
std::vector<WrittenDeclaration> declarations_of(
    const Protocol& protocol, const WritingOptions& options, const std::set<VariableId>& locals,
    const std::set<MessageId>& inlined, llvm::function_ref<std::string(TermId)> pattern_text);

}  // namespace gtc
