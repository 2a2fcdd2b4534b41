#include "monitor/broker/subjects.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

llvm::SmallVector<llvm::StringRef> tokens_of(llvm::StringRef subject) {
  llvm::SmallVector<llvm::StringRef> tokens;
  subject.split(tokens, '.');
  return tokens;
}

bool is_token(llvm::StringRef token) {
  return !token.empty() && llvm::none_of(token, [](unsigned char c) { return c <= ' '; });
}

}  // namespace

bool is_wildcard(std::string_view token) { return token == "*" || token == ">"; }

bool is_pattern(std::string_view text) {
  const auto tokens = tokens_of(text);
  return llvm::all_of(tokens, is_token) &&
         !llvm::is_contained(llvm::ArrayRef(tokens).drop_back(), ">");
}

bool is_subject(std::string_view text) {
  return is_pattern(text) && llvm::none_of(tokens_of(text), is_wildcard);
}

void check_subject(const char* option, const std::string& subject) {
  if (!is_subject(subject))
    throw Failure(Code::usage, concat(ticked(option), " takes a subject, not ", ticked(subject)),
                  "write words with dots between them, and no blank or wildcard");
}

bool overlap(std::string_view first, std::string_view second) {
  const auto these = tokens_of(first);
  const auto those = tokens_of(second);
  for (const auto [a, b] : llvm::zip(these, those)) {
    if (a == ">" || b == ">") return true;
    if (a != b && a != "*" && b != "*") return false;
  }
  return these.size() == those.size();
}

std::string join_subjects(std::string_view first, std::string_view second) {
  return concat(first, first.empty() || second.empty() ? "" : ".", second);
}

}  // namespace gtc::broker
