#include "compiler/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

namespace gtc {
namespace {

constexpr std::size_t longest_quotation = 80;

/// Calls `visit(character, columns)` for each character of `text` as it should be shown.
template <class Visit>
void for_each_shown(std::string_view text, Visit visit) {
  const std::string valid = valid_utf8(text);
  for (llvm::StringRef rest = valid; !rest.empty();) {
    const llvm::StringRef character =
        rest.take_front(llvm::getNumBytesForUTF8(static_cast<llvm::UTF8>(rest.front())));
    rest = rest.drop_front(character.size());
    const int columns = llvm::sys::unicode::columnWidthUTF8(character);
    if (character == "\t") {
      visit("  ", 2);
    } else if (columns < 0) {
      visit("\uFFFD", 1);
    } else {
      visit(character, static_cast<std::size_t>(columns));
    }
  }
}

/// Whether the strings differ by a swap of two neighbouring letters. That is one typo, although its
/// edit distance is two.
bool is_transposition(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  return at + 1 < a.size() && a[at] == b[at + 1] && a[at + 1] == b[at] &&
         a.substr(at + 2) == b.substr(at + 2);
}

}  // namespace

std::string with_commas(std::size_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  return concat(with_commas(count), " ", noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items, std::string_view conjunction) {
  if (items.size() < 2) return llvm::join(items, "");
  return concat(llvm::join(items.first(items.size() - 1), ", "), " ", conjunction, " ",
                items.back());
}

std::string abridged(std::span<const std::string> items, std::size_t most,
                     std::string_view separator) {
  if (items.size() <= most) return llvm::join(items, separator);
  const std::size_t half = most / 2;
  return concat(llvm::join(items.first(half), separator), separator, "... (",
                with_commas(items.size() - (2 * half)), " more)", separator,
                llvm::join(items.last(half), separator));
}

std::string ticked(std::string_view text) {
  return concat("`", shortened(text, longest_quotation), "`");
}

std::string shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  while (most > 0 && is_continuation(text[most])) --most;
  return concat(text.substr(0, most), "...");
}

std::string on_one_line(std::string_view text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

std::vector<std::string> split_urls(std::string_view list) {
  std::vector<std::string> urls;
  for (llvm::StringRef rest = list; !rest.empty();) {
    const llvm::StringRef up_to_next_scheme = rest.take_front(rest.find("://", rest.find(',')));
    const std::size_t end = rest.find(',', up_to_next_scheme.find('@') + 1);
    urls.push_back(rest.take_front(end).trim().str());
    rest = rest.substr(end).substr(1);
  }
  return urls;
}

std::string without_credentials(std::string_view list) {
  if (list.find('@') == std::string_view::npos) return std::string(list);
  std::vector<std::string> urls = split_urls(list);
  for (std::string& url : urls) {
    const std::size_t end = url.rfind('@');
    const std::size_t scheme = url.find("://");
    const std::size_t start = scheme < end ? scheme + 3 : 0;
    if (end != std::string::npos) url.erase(start, end + 1 - start);
  }
  return llvm::join(urls, ",");
}

bool is_utf8(std::string_view text) { return llvm::json::isUTF8(text); }

std::string valid_utf8(std::string_view text) {
  return is_utf8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::string printable(std::string_view text) {
  // Looking up each character's width was a quarter of the time of a log with many findings.
  if (llvm::all_of(text, llvm::isPrint)) return std::string(text);
  std::string shown;
  for_each_shown(text, [&](llvm::StringRef character, std::size_t) { shown += character; });
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_shown(text, [&](llvm::StringRef, std::size_t columns) { width += columns; });
  return width;
}

std::optional<std::string> closest(std::string_view name, std::span<const std::string> candidates) {
  // An edit distance costs the product of the two lengths.
  if (name.size() > longest_quotation) return std::nullopt;
  const std::string wanted = llvm::StringRef(name).lower();
  // Allow about one edit in three letters. A name of one letter gets none, since it is one edit
  // from every other letter.
  auto too_far = static_cast<unsigned>((name.size() + 1) / 3) + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > name.size() + too_far) continue;
    const std::string other = llvm::StringRef(candidate).lower();
    const unsigned distance = is_transposition(wanted, other)
                                  ? 1
                                  : llvm::StringRef(wanted).edit_distance(other, true, too_far);
    if (distance < too_far) {
      too_far = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates,
                    std::string otherwise) {
  const std::optional<std::string> meant = closest(name, candidates);
  return meant ? concat("did you mean ", ticked(*meant), "?") : std::move(otherwise);
}

}  // namespace gtc
