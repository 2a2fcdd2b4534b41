// How a server of version 2.10 or later renames the subject of a message before it stores it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtc::broker {

/// A set of subjects, written as a subject with wildcards.
struct SubjectSet {
  struct Token {
    std::string text;
    /// For a `*` that the function `partition` fills in, how many values it has. Otherwise 0.
    std::uint32_t partition_count = 0;
  };

  static SubjectSet of(std::string_view pattern);

  /// The set as a pattern, with `partition` for the token at `partition_place`.
  std::string text(std::string_view partition = "*") const;
  /// The index of the first token that the function `partition` fills in.
  std::optional<std::size_t> partition_place() const;

  std::vector<Token> tokens;
};

/// The subjects that are in both sets, if there are any.
std::optional<SubjectSet> intersection(const SubjectSet& first, const SubjectSet& second);

/// One rule that maps subjects to subjects.
struct Transform {
  /// The pattern of the subjects that the rule applies to.
  std::string source;
  /// The new subject, in the notation of the server's mappings, as in `trades.{{wildcard(1)}}`. If
  /// it is empty, the subjects stay as they are.
  std::string destination;

  /// What becomes of those of `subjects` that match the source, if any do. The result may be too
  /// wide, since a token that a function computes is `*`, and a run of them is `>`.
  std::optional<SubjectSet> apply(const SubjectSet& subjects) const;
  bool applies_to_all(const SubjectSet& subjects) const;

  bool operator==(const Transform&) const = default;
};

}  // namespace gtc::broker
