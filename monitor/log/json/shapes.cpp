#include "monitor/log/json/shapes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include <cassert>
#include <span>
#include <utility>

#include "monitor/log/json/scanner.h"

namespace gtc::monitor {
namespace {

using llvm::support::endian::read64le;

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
      pieces.push_back({record.substr(start, first - start), Hole::string});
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
    assert(!literal.empty() && "`is_at` has a last word to compare");
    Node node{.size = literal.size(), .hole = hole, .shape = number};
    const std::string padded = std::string(literal).append(sizeof(Word), '\0');
    for (std::size_t at = 0; at < literal.size(); at += sizeof(Word))
      node.literal.push_back(read64le(&padded[at]));
    node.last_mask = ~Word{0} >> (8 * (node.literal.size_in_bytes() - literal.size()));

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
  const Word* word = literal.begin();
  for (; word + 1 != literal.end(); ++word, text += sizeof(Word)) {
    if (read64le(text) != *word) return false;
  }
  return (read64le(text) & last_mask) == *word;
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
    const char* last =
        node.hole == Hole::string ? skip_plain_text(first, end) : skip_plain_number(first, end);
    if (last == nullptr) continue;
    *value++ = {{first, static_cast<std::size_t>(last - first)}, node.hole};
    at = last;
    choices = node.next;
  }
  return std::nullopt;
}

}  // namespace gtc::monitor
