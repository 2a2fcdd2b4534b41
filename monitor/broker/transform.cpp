#include "monitor/broker/transform.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "monitor/broker/subjects.h"

namespace gtc::broker {
namespace {

using Token = SubjectSet::Token;

/// One token of a destination that is a call, such as `{{ SubjectPartition(3, 1) }}` or `$2`.
struct MappingCall {
  /// The function's name in lower case.
  std::string function;
  /// 0 if the argument is not a number.
  std::uint32_t first_argument = 0;
};

std::optional<MappingCall> call_in(llvm::StringRef token) {
  std::uint32_t number = 0;
  if (token.starts_with("$") && !token.drop_front().getAsInteger(10, number))
    return MappingCall{"wildcard", number};
  if (!token.consume_front("{{") || !token.ends_with("}}")) return std::nullopt;
  auto [function, arguments] = token.split('(');
  arguments = arguments.ltrim();
  const bool is_number = !arguments.consumeInteger(10, number);
  return MappingCall{function.trim().lower(), is_number ? number : 0};
}

/// `wildcards` has what each `*` of the source matched.
Token result_of(const MappingCall& call, const std::vector<Token>& wildcards) {
  const std::uint32_t number = call.first_argument;
  if (call.function == "wildcard" && number >= 1 && number <= wildcards.size())
    return wildcards[number - 1];
  if (call.function == "partition") return {"*", number};
  const bool gives_one_token =
      call.function == "left" || call.function == "right" || call.function == "random";
  return {gives_one_token ? "*" : ">"};
}

}  // namespace

SubjectSet SubjectSet::of(std::string_view pattern) {
  SubjectSet subjects;
  for (const llvm::StringRef token : llvm::split(pattern, '.'))
    subjects.tokens.push_back({token.str()});
  return subjects;
}

std::optional<std::size_t> SubjectSet::partition_place() const {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].partition_count > 0) return i;
  }
  return std::nullopt;
}

std::string SubjectSet::text(std::string_view partition) const {
  const std::optional<std::size_t> place = partition_place();
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i)
    text = join_subjects(text, i == place ? partition : tokens[i].text);
  return text;
}

std::optional<SubjectSet> intersection(const SubjectSet& first, const SubjectSet& second) {
  if (!overlap(first.text(), second.text())) return std::nullopt;
  SubjectSet both;
  for (std::size_t i = 0; i < first.tokens.size(); ++i) {
    const Token& a = first.tokens[i];
    const Token& b = second.tokens[i];
    if (a.text == ">" || b.text == ">") {
      const std::vector<Token>& narrower = b.text == ">" ? first.tokens : second.tokens;
      llvm::append_range(both.tokens, llvm::ArrayRef(narrower).drop_front(i));
      break;
    }
    both.tokens.push_back(b.text == "*" ? a : b);
  }
  return both;
}

bool Transform::applies_to_all(const SubjectSet& subjects) const {
  const std::optional<SubjectSet> matched = intersection(subjects, SubjectSet::of(source));
  return matched && matched->text() == subjects.text();
}

std::optional<SubjectSet> Transform::apply(const SubjectSet& subjects) const {
  const SubjectSet from = SubjectSet::of(source);
  std::optional<SubjectSet> matched = intersection(subjects, from);
  if (!matched || destination.empty()) return matched;
  std::vector<Token> wildcards;
  for (const auto [pattern, token] : llvm::zip(from.tokens, matched->tokens)) {
    if (pattern.text == "*") wildcards.push_back(token);
  }
  SubjectSet result;
  for (const llvm::StringRef token : llvm::split(destination, '.')) {
    if (token == ">") {  // and so the source ends in one too
      llvm::append_range(result.tokens,
                         llvm::ArrayRef(matched->tokens).drop_front(from.tokens.size() - 1));
      break;
    }
    const std::optional<MappingCall> call = call_in(token);
    result.tokens.push_back(call ? result_of(*call, wildcards) : Token{token.str()});
    if (result.tokens.back().text == ">") break;
  }
  return result;
}

}  // namespace gtc::broker
