// The syntax of NATS subjects. A subject is tokens with dots between them. In a pattern, `*`
// matches one token, and a final `>` matches one or more.
#pragma once

#include <string>
#include <string_view>

namespace gtc::broker {

bool is_wildcard(std::string_view token);

/// Whether `text` is a well-formed subject, which may have wildcards.
bool is_pattern(std::string_view text);
/// Whether `text` is a subject without wildcards, to which a message can be published.
bool is_subject(std::string_view text);
/// Throws a Failure that names `option`, unless `is_subject` holds.
void check_subject(const char* option, const std::string& subject);

/// Whether some subject matches both. Either may have wildcards.
bool overlap(std::string_view first, std::string_view second);

/// Joins two parts of a subject with a dot, unless one is empty.
std::string join_subjects(std::string_view first, std::string_view second);

}  // namespace gtc::broker
