// Assembles a page from pages/ into one self-contained HTML file, with its styles, scripts and data
// inlined.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>
#include <string_view>

namespace gtc::html {

/// `name` is the HTML file's name in pages/. `members` writes the members of the page's JSON
/// object, which pages/types.d.ts describes.
std::string page(std::string_view name, llvm::function_ref<void(llvm::json::OStream&)> members);

}  // namespace gtc::html
