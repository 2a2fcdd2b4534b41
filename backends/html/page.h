// A page of pages/ as one file, with its styles, scripts and data in it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>
#include <string_view>

namespace gtc::html {

/// `name` is the file's, and `members` writes the attributes of its data. pages/types.d.ts says
/// which.
std::string page(std::string_view name, llvm::function_ref<void(llvm::json::OStream&)> members);

}  // namespace gtc::html
