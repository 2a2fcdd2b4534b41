#include "compiler/frontend/diagram/plantuml_arrow.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/frontend/diagram/diagram.h"

namespace gtc::diagram {
namespace {

llvm::StringRef take_any(llvm::StringRef& rest, llvm::StringRef characters) {
  const llvm::StringRef taken = rest.take_front(rest.find_first_not_of(characters));
  rest = rest.drop_front(taken.size());
  return taken;
}

/// Skips a part in brackets, if `rest` starts with one.
bool skip_enclosed(llvm::StringRef& rest, llvm::StringRef opening, llvm::StringRef closing) {
  const std::size_t end = rest.starts_with(opening) ? rest.find(closing) : llvm::StringRef::npos;
  if (end != llvm::StringRef::npos) rest = rest.substr(end + closing.size());
  return end != llvm::StringRef::npos;
}

llvm::StringRef take_name(llvm::StringRef& rest) {
  if (rest.starts_with("\"") && rest.drop_front().contains('"')) {
    const llvm::StringRef name = rest.slice(1, rest.find('"', 1));
    rest = rest.drop_front(name.size() + 2);
    return name;
  }
  const llvm::StringRef name = rest.take_while([](char c) {
    return llvm::isAlnum(c) || !llvm::isASCII(c) || c == '_' || c == '.' || c == '@';
  });
  rest = rest.drop_front(name.size());
  return name;
}

/// A circle or a cross at an end of an arrow. `next` has what may follow it, since the same letters
/// also start names.
bool take_mark(llvm::StringRef& rest, llvm::StringRef next, PlantArrow& arrow) {
  if (rest.empty() || !llvm::StringRef("oxOX").contains(rest.front()) ||
      (rest.size() > 1 && !next.contains(rest[1])))
    return false;
  arrow.has_cross |= llvm::toLower(rest.front()) == 'x';
  rest = rest.drop_front();
  return true;
}

/// Takes the arrow itself, and returns whether it points left. Nothing if there is no arrow.
std::optional<bool> take_shaft(llvm::StringRef& rest, PlantArrow& arrow) {
  take_mark(rest, "-</\\[", arrow);
  skip_enclosed(rest, "(", ")");
  const bool has_left_head = !take_any(rest, "</\\_").empty();
  std::size_t dashes = take_any(rest, "-").size();
  const llvm::StringRef style = rest;
  arrow.is_hidden =
      skip_enclosed(rest, "[", "]") && style.drop_back(rest.size()).contains_insensitive("hidden");
  dashes += take_any(rest, "-").size();
  const bool has_right_head = !take_any(rest, "_>/\\").empty();
  skip_enclosed(rest, "(", ")");
  take_mark(rest, " \t]?", arrow);
  if (dashes == 0 || !(has_left_head || has_right_head || arrow.has_cross)) return std::nullopt;
  arrow.is_dotted = dashes > 1;
  arrow.has_two_heads = has_left_head && has_right_head;
  return has_left_head;
}

/// An end is a participant, or a sign for the edge of the picture, or at the very edge nothing.
llvm::StringRef take_end(llvm::StringRef& rest) {
  const llvm::StringRef id = take_participant(rest).id;
  if (id.empty() && !rest.empty() && llvm::StringRef("[]?").contains(rest.front()))
    rest = rest.drop_front();
  skip_enclosed(rest, "{", "}");
  rest = rest.ltrim();
  return id;
}

}  // namespace

Participant take_participant(llvm::StringRef& rest) {
  const bool is_quoted = rest.starts_with("\"");
  const llvm::StringRef first = take_name(rest);
  llvm::StringRef after = rest.ltrim();
  if (first.empty() || !take_keyword(after, "as")) return {first, first};
  const bool is_alias_quoted = after.starts_with("\"");
  const llvm::StringRef second = take_name(after);
  if (second.empty()) return {first, first};
  rest = after;
  return is_alias_quoted && !is_quoted ? Participant{first, second} : Participant{second, first};
}

std::optional<PlantArrow> parse_arrow(llvm::StringRef line) {
  PlantArrow arrow;
  llvm::StringRef rest = line;
  skip_enclosed(rest, "{", "}");
  rest = rest.ltrim();
  arrow.from = take_end(rest);
  const std::optional<bool> points_left = take_shaft(rest, arrow);
  if (!points_left) return std::nullopt;
  rest = rest.ltrim();
  arrow.to = {take_end(rest)};
  while (rest.consume_front("& ")) arrow.to.push_back(take_end(rest));
  arrow.activation = take_any(rest, "+-*!");
  rest = rest.ltrim();
  if (rest.consume_front("#")) rest = rest.drop_while(llvm::isAlnum).ltrim();
  while (skip_enclosed(rest, "<<", ">>") || skip_enclosed(rest, "[[", "]]")) rest = rest.ltrim();
  if ((!rest.empty() && !rest.consume_front(":")) || (arrow.from.empty() && arrow.to[0].empty()))
    return std::nullopt;
  arrow.text = rest;
  if (*points_left) std::swap(arrow.from, arrow.to.front());
  return arrow;
}

}  // namespace gtc::diagram
