#include "monitor/log/json/tokens.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

namespace gtc::monitor {
namespace {

/// Whether the token is a number as some program might write one, even if JSON does not allow it.
bool is_numeric(llvm::StringRef token) {
  token = token.ltrim("+-.");
  return (!token.empty() && llvm::isDigit(token.front())) || token.equals_insensitive("nan") ||
         token.equals_insensitive("inf") || token.equals_insensitive("infinity");
}

}  // namespace

llvm::StringRef first_json_token(llvm::StringRef text) {
  if (text.front() != '"') {
    const llvm::StringRef word = text.take_while(
        [](char c) { return llvm::isAlnum(c) || c == '+' || c == '-' || c == '.'; });
    return word.empty() ? text.take_front() : word;
  }
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
  return text.take_front(end + 1);
}

NumberedJson set_tokens_aside(std::string_view record,
                              llvm::function_ref<bool(std::string_view)> is_valid_string) {
  NumberedJson numbered;
  for (llvm::StringRef rest = record; !rest.empty();) {
    const llvm::StringRef token = first_json_token(rest);
    rest = rest.drop_front(token.size());
    const bool is_bad_string =
        token.front() == '"' && !rest.empty() && !token.contains('\0') && !is_valid_string(token);
    if (is_bad_string && rest.ltrim().starts_with(":")) {
      numbered.text += R"("\ufffd")";
    } else if (is_bad_string || is_numeric(token)) {
      // The blank keeps two tokens that touch from making one number.
      numbered.text.append(std::to_string(numbered.tokens.size())).push_back(' ');
      numbered.tokens.push_back(token);
    } else {
      numbered.text += token;
    }
  }
  return numbered;
}

}  // namespace gtc::monitor
