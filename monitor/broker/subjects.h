// The syntax of NATS subjects. A subject is tokens with dots between them. In a pattern, `*`
// matches one token, and a final `>` matches one or more.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtc::broker {

/// Whether `text` is a subject without wildcards, to which a message can be published.
bool is_subject(std::string_view text);
/// Throws a Failure that names `option`, unless `is_subject` holds.
void check_subject(const char* option, const std::string& subject);

/// Whether some subject matches both. Either may have wildcards.
bool overlap(std::string_view first, std::string_view second);

/// A subject with wildcards, and perhaps a place for a partition's number.
class SubjectPattern {
 public:
  /// Throws Failure if `text` is ill formed. If `is_partitioned` is set and the text has no
  /// `{partition}`, its first wildcard is the place for the number.
  SubjectPattern(const std::string& text, bool is_partitioned);

  /// The pattern with `partition` in the place for the partition's number.
  std::string text(std::string_view partition) const {
    return joined(0, tokens_.size(), partition);
  }
  /// `head` is the part before the first wildcard or the partition's place, and `tail` is the rest.
  /// Each may be empty.
  std::string head() const { return joined(0, head_size(), ""); }
  std::string tail(std::string_view partition) const {
    return joined(head_size(), tokens_.size(), partition);
  }

  /// The index of the token that has the partition's number.
  std::optional<std::size_t> place() const { return place_; }
  /// The token in the partition's place of a subject that matches the pattern.
  std::string_view partition_of(std::string_view subject) const;

 private:
  std::size_t head_size() const;
  std::string joined(std::size_t first, std::size_t end, std::string_view partition) const;

  std::vector<std::string> tokens_;
  std::optional<std::size_t> place_;
};

/// Joins two parts of a subject with a dot, unless one is empty.
std::string join_subjects(std::string_view first, std::string_view second);

}  // namespace gtc::broker
