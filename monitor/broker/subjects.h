// NATS subjects: those that a monitor reads, and those of its gate.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtc::broker {

/// Whether a message can be published to it.
bool is_subject(std::string_view text);
/// Throws Failure, naming the option, if not.
void check_subject(const char* option, const std::string& subject);

/// Whether some subject matches both. Either may have wildcards.
bool overlap(std::string_view first, std::string_view second);

/// A subject with wildcards, and perhaps a place for a partition's number.
class Pattern {
 public:
  /// Throws Failure if it is none. In one that `is_partitioned` with no `{partition}`, the first
  /// wildcard is the place.
  Pattern(const std::string& text, bool is_partitioned);

  /// With `partition` in its place.
  std::string text(std::string_view partition) const {
    return joined(0, tokens_.size(), partition);
  }
  /// What comes before the first wildcard or the partition's place, and the rest. Each may be
  /// empty.
  std::string head() const { return joined(0, head_size(), ""); }
  std::string tail(std::string_view partition) const {
    return joined(head_size(), tokens_.size(), partition);
  }

  /// The index of the token that has the partition's number.
  std::optional<std::size_t> place() const { return place_; }
  /// What a subject has in the partition's place. It must match.
  std::string_view partition_of(std::string_view subject) const;

 private:
  std::size_t head_size() const;
  std::string joined(std::size_t first, std::size_t end, std::string_view partition) const;

  std::vector<std::string> tokens_;
  std::optional<std::size_t> place_;
};

/// With a dot between them, unless one is empty.
std::string join_subjects(std::string_view first, std::string_view second);

}  // namespace gtc::broker
