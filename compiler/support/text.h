// Text helpers for diagnostics and reports: English lists and counts, UTF-8, and spelling
// suggestions.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gtc {

/// Joins anything that can be written to an llvm::raw_ostream.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  llvm::raw_string_ostream out(text);
  ((out << parts), ...);
  return text;
}

/// The text of each item, for `listed`, `abridged` or `suggest`. `text_of` is a function or a
/// pointer to a member.
template <class Items, class TextOf>
std::vector<std::string> texts_of(const Items& items, TextOf text_of) {
  std::vector<std::string> texts;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): not every range has a size
  for (const auto& item : items) texts.emplace_back(std::invoke(text_of, item));
  return texts;
}

/// "1,048,576"
std::string with_commas(std::size_t number);

/// "1 state", "1,024 states"
std::string counted(std::size_t count, std::string_view noun);

/// "a, b or c", where `conjunction` is "or".
std::string listed(std::span<const std::string> items, std::string_view conjunction);

/// "a, b, ... (90 more), y, z": at most `most` of the items, from both ends.
std::string abridged(std::span<const std::string> items, std::size_t most,
                     std::string_view separator = ", ");

/// `text` in backticks, cut short if it is too long for a message.
std::string ticked(std::string_view text);

/// The first `most` bytes of `text` or a little less, then "...", if it is longer than that.
std::string shortened(std::string_view text, std::size_t most);

/// `text` with one space for each run of blanks and line ends.
std::string on_one_line(std::string_view text);

/// Splits a comma-separated list of URLs. A comma inside a password is not a separator.
std::vector<std::string> split_urls(std::string_view list);

/// A comma-separated list of URLs with the user names and passwords removed, so that it is safe to
/// print.
std::string without_credentials(std::string_view list);

/// Whether `byte` continues a UTF-8 character.
constexpr bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

bool is_utf8(std::string_view text);

/// `text` with U+FFFD for each invalid byte. File names, for example, need not be valid UTF-8.
std::string valid_utf8(std::string_view text);

/// Like `valid_utf8`, but also replaces each character that could move the cursor or reorder a
/// line. A tab becomes two spaces.
std::string printable(std::string_view text);

/// The terminal columns that `printable(text)` takes.
std::size_t display_width(std::string_view text);

/// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> closest(std::string_view name, std::span<const std::string> candidates);

/// "did you mean `x`?", if one of the candidates is close, and else `otherwise`.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates,
                    std::string otherwise);

}  // namespace gtc
