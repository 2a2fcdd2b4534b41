#include "monitor/log/json/shapes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cassert>
#include <span>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/json/scanner.h"

namespace gtc::monitor {
namespace {

/// These bound the cost of a log in which every record has a new shape.
constexpr std::size_t most_nodes = 2048;
constexpr std::size_t most_alternatives = 24;
constexpr std::size_t longest_literal = 256;

/// The end of the number at `at`, not counting any exponent. Null if no valid number starts there,
/// or if it has enough digits to overflow.
const char* skip_plain_number(const char* at, const char* end) {
  const auto skip_digits = [&] {
    constexpr std::ptrdiff_t most = 18;
    const char* first = at;
    while (at < end && llvm::isDigit(*at)) ++at;
    return at > first && at - first <= most;
  };
  if (*at == '-') ++at;
  const char* first = at;
  if (!skip_digits() || (*first == '0' && at > first + 1)) return nullptr;
  if (*at != '.') return at;
  ++at;
  return skip_digits() ? at : nullptr;
}

/// The end of the text that needs no unescaping, or null if it is not UTF-8.
const char* skip_plain_string(const char* at, const char* end) {
  const char* stop =
      find_byte(at, end, [](Bytes some) { return (some < ' ') | (some == '"') | (some == '\\'); });
  if (llvm::isASCII(*stop)) return stop;
  const char* last = skip_unescaped(stop, end);
  return is_utf8({stop, static_cast<std::size_t>(last - stop)}) ? last : nullptr;
}

/// Stops at the closing quote, or at a control character.
const char* skip_any_string(const char* at, const char* end) {
  at = skip_unescaped(at, end);
  while (*at == '\\' && at + 1 < end && llvm::isPrint(at[1])) at = skip_unescaped(at + 2, end);
  return at;
}

const char* skip_hole(JsonShapes::Hole hole, const char* at, const char* end) {
  if (hole == JsonShapes::Hole::unread_string) return skip_any_string(at, end);
  return hole == JsonShapes::Hole::string ? skip_plain_string(at, end) : skip_plain_number(at, end);
}

}  // namespace

std::vector<JsonShapes::Piece> JsonShapes::cut(std::string_view record) {
  std::vector<Piece> pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = record.find_first_of("\"-0123456789", at)) < record.size();) {
    if (pieces.size() + 1 == most_pieces) return {};
    if (record[at] != '"') {
      pieces.push_back({record.substr(start, at - start), Hole::number});
      start = at = record.find_first_not_of("+-.0123456789eE", at);
      continue;
    }
    const std::size_t first = ++at;
    while (record[at] != '"') at += record[at] == '\\' ? 2U : 1U;
    if (record[record.find_first_not_of(" \t\r\n", at + 1)] != ':') {
      pieces.push_back({record.substr(start, first - start), Hole::unread_string});
      start = at;
    }
    ++at;
  }
  pieces.push_back({record.substr(start), Hole::none});
  if (llvm::any_of(pieces, [](const Piece& each) { return each.literal.size() > longest_literal; }))
    return {};
  return pieces;
}

bool JsonShapes::add(const std::vector<Piece>& pieces, std::size_t number) {
  assert(pieces.size() <= most_pieces && "`values_` has room for every hole");
  assert(pieces.back().hole == Hole::none && "a shape ends with a literal");
  if (node_count_ + pieces.size() > most_nodes) return false;
  std::vector<Node>* choices = &firsts_;
  bool is_new = false;
  for (const auto [literal, hole] : pieces) {
    assert(!literal.empty() && "`is_at` has some last bytes to compare");
    Node node{.literal = std::string(literal).append(sizeof(Bytes), '\0'),
              .size = literal.size(),
              .last_mask = (2U << ((literal.size() - 1) % sizeof(Bytes))) - 1,
              .hole = hole,
              .shape = number};

    auto known = llvm::find_if(*choices, [&](const Node& each) {
      return each.literal == node.literal && each.hole == node.hole;
    });
    is_new = known == choices->end();
    if (is_new) {
      if (choices->size() == most_alternatives) return false;
      known = choices->insert(known, std::move(node));
      ++node_count_;
    }
    choices = &known->next;
  }
  return is_new;
}

inline bool JsonShapes::Node::is_at(const char* text) const {
  const auto differences = [&](std::size_t at) {
    return bits_of(bytes_at(text + at) != bytes_at(&literal[at]));
  };
  std::size_t at = 0;
  for (; at + sizeof(Bytes) < size; at += sizeof(Bytes)) {
    if (differences(at) != 0) return false;
  }
  return (differences(at) & last_mask) == 0;
}

std::optional<std::size_t> JsonShapes::match(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  Value* value = values_.data();
  for (std::span<const Node> choices = firsts_; !choices.empty();) {
    const Node& node = choices.front();
    choices = choices.subspan(1);
    if (end - at < static_cast<std::ptrdiff_t>(node.size) || !node.is_at(at)) continue;
    const char* first = at + node.size;
    if (node.hole == Hole::none) {
      if (first == end) return node.shape;
      continue;
    }
    // There is no need to check what ends the value: the next literal starts with that.
    const char* last = skip_hole(node.hole, first, end);
    if (last == nullptr) continue;
    *value++ = {{first, static_cast<std::size_t>(last - first)}, node.hole};
    at = last;
    choices = node.next;
  }
  return std::nullopt;
}

}  // namespace gtc::monitor
