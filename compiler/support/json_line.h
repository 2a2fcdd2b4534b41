// One JSON object on a line of its own.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>

namespace gtc {

/// A function that writes the attributes of an object.
using JsonMembers = llvm::function_ref<void(llvm::json::OStream&)>;

/// Writes one object and a line feed. A character that JSON allows unescaped, but that would
/// control a terminal, is escaped.
void write_json_line(llvm::raw_ostream& out, JsonMembers members);
/// The same line as a string.
std::string json_line(JsonMembers members);

/// Writes an attribute whose value is the text `number`, exactly as it is.
void write_number(llvm::json::OStream& json, llvm::StringRef name, const std::string& number);

}  // namespace gtc
