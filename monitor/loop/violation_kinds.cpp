#include "monitor/loop/violation_kinds.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// The order of the names follows the spec's declarations, which may move between two runs.
std::string key_of_kind(const ViolationKind& kind) {
  return concat(kind.reason, "\xff", kind.rule, "\xff", kind.message, "\xff",
                llvm::join(sorted_set(kind.expected), "\xff"));
}

}  // namespace

std::vector<std::pair<std::string, std::uint64_t>> ViolationKind::commonest_repairs() const {
  std::vector<std::pair<std::string, std::uint64_t>> sorted(repairs.begin(), repairs.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
  return sorted;
}

/// Returns the number of the kind, which is added unless one like it is known.
std::size_t ViolationKinds::add(ViolationKind kind) {
  const auto [entry, is_new] = numbers_.try_emplace(key_of_kind(kind), kinds_.size());
  if (is_new) {
    kind.earlier_kinds = kind_counts_[kind.reason]++;
    kinds_.push_back(std::move(kind));
  }
  return entry->second;
}

std::optional<std::size_t> ViolationKinds::count(const Finding& violation) {
  auto counter = by_reason_.find(violation.reason);
  if (counter == by_reason_.end()) counter = by_reason_.emplace(violation.reason, 0).first;
  ++counter->second;
  if (violation.rank != Finding::Rank::major) return std::nullopt;
  const std::string message =
      violation.message ? violation.message() : std::string(*violation.label);
  ViolationKind kind{.reason = std::string(violation.reason),
                     .rule = std::string(violation.rule),
                     .message = shortened(message, Totals::longest_label),
                     .expected = violation.expected(),
                     .conversation = shortened(*violation.conversation, 1000),
                     .file = std::string(violation.place.file),
                     .line = violation.place.line};
  if (kind_counts_.lookup(kind.reason) >= max_violation_kinds &&
      numbers_.count(key_of_kind(kind)) == 0) {
    kind.message.clear();
    kind.expected.clear();
  }
  const std::size_t number = add(std::move(kind));
  ++kinds_[number].conversations;
  return number;
}

void ViolationKinds::count_repair(std::size_t kind, const std::string& repair) {
  constexpr std::size_t most_repairs = 100;
  std::map<std::string, std::uint64_t>& repairs = kinds_[kind].repairs;
  if (repairs.size() < most_repairs || repairs.contains(repair)) ++repairs[repair];
}

std::vector<std::size_t> ViolationKinds::commonest_first() const {
  std::vector<std::size_t> numbers(kinds_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::stable_sort(numbers, std::greater(),
                           [&](std::size_t number) { return kinds_[number].conversations; });
  return numbers;
}

/// See Note [Checkpoints].
void ViolationKinds::save(Encoder& out) const {
  const auto write_counts = [&](const auto& counts) {
    out.number(counts.size());
    for (const auto& [text, count] : counts) {
      out.text(text);
      out.number(count);
    }
  };
  write_counts(by_reason_);
  out.number(kinds_.size());
  for (const ViolationKind& kind : kinds_) {
    for (const std::string* text :
         {&kind.reason, &kind.rule, &kind.message, &kind.conversation, &kind.file})
      out.text(*text);
    out.number(kind.expected.size());
    for (const std::string& name : kind.expected) out.text(name);
    out.number(kind.line);
    out.number(kind.conversations);
    write_counts(kind.repairs);
  }
}

void ViolationKinds::restore(Decoder& in) {
  const auto read_counts = [&](auto& counts) {
    for (std::size_t left = in.count(); left > 0; --left) {
      std::uint64_t& count = counts[valid_utf8(in.text())];
      count = in.number();
    }
  };
  read_counts(by_reason_);
  for (std::size_t left = in.count(); left > 0; --left) {
    ViolationKind kind;
    for (std::string* text :
         {&kind.reason, &kind.rule, &kind.message, &kind.conversation, &kind.file})
      *text = valid_utf8(in.text());
    kind.expected.resize(in.count());
    for (std::string& name : kind.expected) name = valid_utf8(in.text());
    kind.line = in.number();
    kind.conversations = in.number();
    read_counts(kind.repairs);
    add(std::move(kind));
  }
}

}  // namespace gtc::monitor
