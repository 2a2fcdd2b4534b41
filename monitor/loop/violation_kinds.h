// The tally of a log's violations by kind, which lets thousands be taken in at a glance.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "monitor/loop/finding.h"

namespace gtc::monitor {

/// The text report and the page show this many violations of each kind in full.
inline constexpr std::size_t examples_per_kind = 3;

/// The conversations whose first violations have the same reason, message and expected messages.
/// Later violations are left out, since they often only follow from the first.
struct ViolationKind {
  /// The repairs and their counts, the commonest first.
  std::vector<std::pair<std::string, std::uint64_t>> commonest_repairs() const;

  std::string reason;
  std::string rule;
  /// The refused message, or for a deadline the one that it counts from. It is empty for the kind
  /// that takes all those of its reason past `max_violation_kinds`.
  std::string message;
  Lines expected;
  /// The first of the conversations, and the place of its violation.
  std::string conversation;
  std::string file;
  std::uint64_t line = 0;
  std::uint64_t conversations = 0;
  /// How many kinds with this reason occurred before this one.
  std::size_t earlier_kinds = 0;
  /// How many of the conversations each repair explains. See Note [Repairs].
  std::map<std::string, std::uint64_t> repairs = {};
};

class ViolationKinds {
 public:
  /// Counts a violation. If it is its conversation's first, this returns the number of its kind.
  std::optional<std::size_t> count(const Finding& violation);
  void count_repair(std::size_t kind, const std::string& repair);

  std::size_t size() const { return kinds_.size(); }
  const ViolationKind& operator[](std::size_t number) const { return kinds_[number]; }
  /// The numbers of the kinds, the commonest first.
  std::vector<std::size_t> commonest_first() const;
  /// The count of all the violations of each reason, the later ones of a conversation too.
  const std::map<std::string, std::uint64_t, std::less<>>& by_reason() const { return by_reason_; }

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  std::size_t add(ViolationKind kind);

  std::vector<ViolationKind> kinds_;
  llvm::StringMap<std::size_t> numbers_;
  /// How many kinds each reason has. They are limited for each, since a log can bring any number
  /// of unknown labels, which must not crowd out the rest.
  llvm::StringMap<std::size_t> kind_counts_;
  std::map<std::string, std::uint64_t, std::less<>> by_reason_{{"condition", 0},  {"deadline", 0},
                                                               {"locked", 0},     {"overflow", 0},
                                                               {"unexpected", 0}, {"unknown", 0}};
};

}  // namespace gtc::monitor
