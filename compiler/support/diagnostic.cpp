#include "compiler/support/diagnostic.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace gtc {
namespace {

struct CodeInfo {
  Code code;
  std::string_view name;
  Outcome outcome;  // `accepted` for a warning
  bool allowable = false;
};

constexpr std::array code_table{
    CodeInfo{Code::syntax, "syntax", Outcome::rejected},
    CodeInfo{Code::undefined, "undefined", Outcome::rejected},
    CodeInfo{Code::duplicate, "duplicate", Outcome::rejected},
    CodeInfo{Code::invalid, "invalid", Outcome::rejected},
    CodeInfo{Code::non_contractive, "non-contractive", Outcome::rejected},
    CodeInfo{Code::unbounded, "unbounded", Outcome::rejected},
    CodeInfo{Code::too_large, "too-large", Outcome::over_limit},
    CodeInfo{Code::assume, "assume", Outcome::rejected},
    CodeInfo{Code::invariant, "invariant", Outcome::rejected},
    CodeInfo{Code::nondeterministic, "nondeterministic", Outcome::rejected, true},
    CodeInfo{Code::deadlock, "deadlock", Outcome::rejected, true},
    CodeInfo{Code::stuck, "stuck", Outcome::rejected, true},
    CodeInfo{Code::assertion, "assertion", Outcome::rejected, true},
    CodeInfo{Code::unimplementable, "unimplementable", Outcome::rejected},
    CodeInfo{Code::unsafe, "unsafe", Outcome::rejected, true},
    CodeInfo{Code::not_live, "not-live", Outcome::rejected, true},
    CodeInfo{Code::undecided, "undecided", Outcome::over_limit, true},
    CodeInfo{Code::unused, "unused", Outcome::accepted, true},
    CodeInfo{Code::dead, "dead", Outcome::accepted, true},
    CodeInfo{Code::bypass, "bypass", Outcome::accepted, true},
    CodeInfo{Code::postfix_plus, "postfix-plus", Outcome::accepted, true},
    CodeInfo{Code::starved, "starved", Outcome::accepted, true},
    CodeInfo{Code::open_end, "open-end", Outcome::accepted, true},
    CodeInfo{Code::undeclared, "undeclared", Outcome::accepted, true},
    CodeInfo{Code::keyless, "keyless", Outcome::accepted, true},
    CodeInfo{Code::private_key, "private-key", Outcome::accepted, true},
    CodeInfo{Code::unchecked, "unchecked", Outcome::accepted, true},
    CodeInfo{Code::mapping, "mapping", Outcome::accepted, true},
    CodeInfo{Code::usage, "usage", Outcome::bad_call},
    CodeInfo{Code::unreadable, "unreadable", Outcome::bad_call},
    CodeInfo{Code::unwritable, "unwritable", Outcome::bad_call},
    CodeInfo{Code::unsupported, "unsupported", Outcome::bad_call},
    CodeInfo{Code::checkpoint, "checkpoint", Outcome::bad_call},
    CodeInfo{Code::broker, "broker", Outcome::bad_call},
};

const CodeInfo& info(Code code) { return *std::ranges::find(code_table, code, &CodeInfo::code); }

bool is_warning(Code code) { return info(code).outcome == Outcome::accepted; }

}  // namespace

std::string_view name(Code code) { return info(code).name; }

std::vector<std::string> allowable_names() {
  std::vector<std::string> names;
  for (const CodeInfo& entry : code_table) {
    if (entry.allowable) names.emplace_back(entry.name);
  }
  return names;
}

std::optional<Code> allowable_code(std::string_view text) {
  for (const CodeInfo& entry : code_table) {
    if (entry.allowable && entry.name == text) return entry.code;
  }
  return std::nullopt;
}

Outcome worse(Outcome a, Outcome b) {
  for (const Outcome outcome : {Outcome::bad_call, Outcome::rejected, Outcome::over_limit}) {
    if (a == outcome || b == outcome) return outcome;
  }
  return Outcome::accepted;
}

void add_note(Diagnostic& diagnostic, std::string_view note) {
  if (!diagnostic.note.empty()) diagnostic.note += "; ";
  diagnostic.note += note;
}

bool Diagnostics::wants(Code code) const {
  const auto count = counts_.find(code);
  if (count == counts_.end()) return !allows(code);
  const auto [all, repeats] = count->second;
  return !allows(code) && all - repeats + (repeats / 4) < most_per_code;
}

void Diagnostics::report(Diagnostic diagnostic) {
  if (allows(diagnostic.code)) return;
  const auto is_repeated = [&](const Diagnostic& earlier) {
    if (earlier.code != diagnostic.code || earlier.marks.empty() || diagnostic.marks.empty())
      return false;
    const Span first = earlier.marks.front().span;
    const Span again = diagnostic.marks.front().span;
    return first.as_written() == again.as_written() && first.instance != again.instance;
  };
  const bool is_wanted = wants(diagnostic.code);
  Count& count = counts_[diagnostic.code];
  ++count.all;
  if (!is_wanted) return;
  if (std::ranges::any_of(shown_, is_repeated)) {
    ++count.repeats;
  } else {
    shown_.push_back(std::move(diagnostic));
  }
}

void Diagnostics::merge(const Diagnostics& other) {
  shown_.insert(shown_.end(), other.shown_.begin(), other.shown_.end());
  for (const auto& [code, count] : other.counts_) {
    counts_[code].all += count.all;
    counts_[code].repeats += count.repeats;
  }
}

bool Diagnostics::stopped() const {
  return std::ranges::any_of(counts_, [](const auto& count) { return !is_warning(count.first); });
}

bool Diagnostics::is_error(const Diagnostic& diagnostic) const {
  return warnings_are_errors_ || !is_warning(diagnostic.code);
}

Outcome Diagnostics::outcome() const {
  Outcome outcome = Outcome::accepted;
  for (const auto& [code, count] : counts_) {
    const bool promoted = warnings_are_errors_ && is_warning(code);
    outcome = worse(outcome, promoted ? Outcome::rejected : info(code).outcome);
  }
  return outcome;
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> result = shown_;
  std::ranges::stable_sort(result, {}, [](const Diagnostic& diagnostic) {
    return std::tuple(is_warning(diagnostic.code), info(diagnostic.code).outcome,
                      diagnostic.marks.empty() ? Span{} : diagnostic.marks.front().span);
  });
  return result;
}

std::size_t Diagnostics::omitted() const {
  std::size_t total = 0;
  for (const auto& [code, count] : counts_) total += count.all;
  return total - shown_.size();
}

}  // namespace gtc
