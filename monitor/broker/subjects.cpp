#include "monitor/broker/subjects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

constexpr std::string_view partition_mark = "{partition}";

llvm::SmallVector<llvm::StringRef> tokens_of(llvm::StringRef subject) {
  llvm::SmallVector<llvm::StringRef> tokens;
  subject.split(tokens, '.');
  return tokens;
}

bool is_wildcard(llvm::StringRef token) { return token == "*" || token == ">"; }

bool is_token(llvm::StringRef token) {
  return !token.empty() && llvm::none_of(token, [](unsigned char c) { return c <= ' '; });
}

}  // namespace

bool is_subject(std::string_view text) {
  const auto tokens = tokens_of(text);
  return llvm::all_of(tokens, is_token) && llvm::none_of(tokens, is_wildcard);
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

SubjectPattern::SubjectPattern(const std::string& text, bool is_partitioned) {
  const auto tokens = tokens_of(text);
  tokens_ = {tokens.begin(), tokens.end()};
  const auto refuse = [&](const char* fault, const char* help) {
    throw Failure(Code::usage, concat("the subject ", ticked(text), fault), help);
  };
  const auto marks = static_cast<std::size_t>(std::ranges::count(tokens_, partition_mark));
  if (!llvm::all_of(tokens, is_token) ||
      llvm::is_contained(llvm::makeArrayRef(tokens).drop_back(), ">") || marks > 1 ||
      marks != llvm::StringRef(text).count(partition_mark))
    refuse(" is ill formed",
           "write words, `*` and one `{partition}` with dots between them; `>` may end it");
  if (marks > 0 && !is_partitioned)
    refuse(" has a place for a partition", "pass `--partition K/N`");
  if (!is_partitioned) return;
  const auto place = marks > 0 ? std::ranges::find(tokens_, partition_mark)
                               : std::ranges::find_if(tokens_, is_wildcard);
  if (place == tokens_.end())
    refuse(" has no wildcard for a partition's number",
           "see \"Partitions\" in the manual for the server's mapping and the stream's subject");
  place_ = static_cast<std::size_t>(place - tokens_.begin());
  if (*place == ">") tokens_.emplace_back(">");
  tokens_[*place_] = "*";
}

std::size_t SubjectPattern::head_size() const {
  return static_cast<std::size_t>(std::ranges::find_if(tokens_, is_wildcard) - tokens_.begin());
}

std::string SubjectPattern::joined(std::size_t first, std::size_t end,
                                   std::string_view partition) const {
  std::string text;
  for (std::size_t i = first; i < end; ++i)
    text = join_subjects(text, i == place_ ? partition : tokens_[i]);
  return text;
}

std::string_view SubjectPattern::partition_of(std::string_view subject) const {
  return tokens_of(subject)[place_.value()];
}

std::string join_subjects(std::string_view first, std::string_view second) {
  return concat(first, first.empty() || second.empty() ? "" : ".", second);
}

}  // namespace gtc::broker
