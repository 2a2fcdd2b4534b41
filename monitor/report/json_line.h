// One JSON object on a line of its own.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

namespace gtc::monitor {

/// `members` writes the attributes. A character that JSON allows raw, but that would steer a
/// terminal, is escaped.
void write_json_line(llvm::raw_ostream& out,
                     llvm::function_ref<void(llvm::json::OStream&)> members);

/// An attribute whose value is written just so.
void write_number(llvm::json::OStream& json, llvm::StringRef name, const std::string& number);

}  // namespace gtc::monitor
