#include "compiler/frontend/diagram/diagram.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::diagram {
namespace {

/// The offset of the first marker from `start` on that is not the end of a longer word, or npos.
std::size_t find_marker(llvm::StringRef text, std::size_t start = 0) {
  std::size_t at = text.find_insensitive(marker, start);
  while (at != llvm::StringRef::npos && at > 0 && llvm::isAlnum(text[at - 1]) &&
         !text.take_front(at).ends_with("\\n"))
    at = text.find_insensitive(marker, at + 1);
  return at;
}

bool ends_with_line_break(llvm::StringRef text) {
  return llvm::any_of(std::array{"\n", "\\n", "<br>", "<br/>", "<br />"}, [&](const char* each) {
    return text.rtrim(" \t").ends_with_insensitive(each);
  });
}

}  // namespace

Span DiagramBuilder::span_of(llvm::StringRef piece) const {
  return {file_, static_cast<std::uint32_t>(piece.begin() - source_.begin()),
          static_cast<std::uint32_t>(piece.end() - source_.begin())};
}

Text DiagramBuilder::text_of(llvm::StringRef piece) const {
  piece = piece.trim();
  const bool is_marked = piece.consume_front_insensitive(marker);
  if (const std::size_t at = find_marker(piece); !is_marked && at != llvm::StringRef::npos)
    fail(Code::syntax, "`gtc:` counts only at the start of a label, or of a note's line",
         piece.substr(at, marker.size()), "move it there, with no styling or quotes around it");
  return {decode_(piece.ltrim()), span_of(piece.ltrim()), is_marked};
}

void DiagramBuilder::fail(Code code, std::string message, llvm::StringRef piece,
                          std::string help) const {
  throw Failure(code, std::move(message), {{span_of(piece)}}, std::move(help));
}

void DiagramBuilder::refuse(std::string_view what, llvm::StringRef piece, std::string help) const {
  fail(Code::unsupported, concat("gtc does not read ", what), piece, std::move(help));
}

Steps& DiagramBuilder::steps() {
  return open_.empty() ? diagram_.steps : open_.back().frame.sections.back().steps;
}

void DiagramBuilder::add_participant(llvm::StringRef id, llvm::StringRef display_name) {
  if (Text name = text_of(display_name); name.is_marked)
    diagram_.renamed.emplace_back(decode_(id), std::move(name));
}

void DiagramBuilder::add_arrow(llvm::StringRef line, llvm::StringRef from,
                               llvm::ArrayRef<llvm::StringRef> to, llvm::StringRef text) {
  Step arrow{Step::Kind::arrow, span_of(line), text_of(text)};
  if (arrow.text.text.empty())
    refuse("an arrow without a text", line,
           "write the event's label on it, or `gtc: _` if any label will do");
  const auto end = [&](llvm::StringRef id) { return Text{decode_(id), span_of(id)}; };
  if (!from.empty()) arrow.from = end(from);
  for (const llvm::StringRef each : to) {
    if (!each.empty()) arrow.to.push_back(end(each));
  }
  steps().push_back(std::move(arrow));
}

void DiagramBuilder::add_note(llvm::StringRef text) {
  for (std::size_t end = 0; !text.empty(); text = text.substr(end), end = 0) {
    do {
      end = find_marker(text, end + 1);
    } while (end != llvm::StringRef::npos && !ends_with_line_break(text.take_front(end)));
    if (Text note = text_of(text.take_front(end)); note.is_marked)
      steps().push_back({Step::Kind::note, note.span, std::move(note)});
  }
}

void DiagramBuilder::open(std::optional<Step::Kind> kind, llvm::StringRef keyword,
                          llvm::StringRef label) {
  if (open_.size() == max_frame_nesting) {
    throw TooLarge(concat("frames nest more than ", max_frame_nesting, " deep"),
                   "draw the inner part as a diagram of its own, and import that",
                   {{span_of(keyword)}});
  }
  open_.push_back({{kind.value_or(Step::Kind::group), span_of(keyword)}, !kind});
  add_section(label);
  if (!kind && open_.back().frame.sections.front().label.is_marked)
    fail(Code::invalid, concat(ticked(keyword), " only decorates, and takes no `gtc:` label"),
         label, "use `critical` or `loop`");
}

std::optional<Step::Kind> DiagramBuilder::open_kind() const {
  if (open_.empty() || open_.back().is_decoration) return std::nullopt;
  return open_.back().frame.kind;
}

void DiagramBuilder::add_section(llvm::StringRef label) {
  open_.back().frame.sections.push_back({text_of(label), {}});
}

void DiagramBuilder::close(llvm::StringRef keyword) {
  if (open_.empty()) fail(Code::syntax, "this `end` closes no frame", keyword, "remove it");
  OpenFrame closed = std::move(open_.back());
  open_.pop_back();
  if (closed.is_decoration) {
    std::ranges::move(closed.frame.sections.front().steps, std::back_inserter(steps()));
  } else {
    steps().push_back(std::move(closed.frame));
  }
}

Diagram DiagramBuilder::finish(llvm::StringRef heading) && {
  if (!open_.empty()) {
    const Span span = open_.back().frame.span;
    const llvm::StringRef keyword = source_.slice(span.begin, span.end);
    fail(Code::syntax, concat("this ", ticked(keyword), " is not closed"), keyword,
         "end it with `end`");
  }
  diagram_.span = span_of(heading);
  return std::move(diagram_);
}

bool take_keyword(llvm::StringRef& line, llvm::StringRef word) {
  llvm::StringRef rest = line;
  if (!rest.consume_front_insensitive(word)) return false;
  if (!rest.empty() &&
      (llvm::isAlnum(rest.front()) || rest.front() == '_' || !llvm::isASCII(rest.front())))
    return false;
  line = rest.ltrim(" \t");
  return true;
}

void append_character(std::string& text, unsigned code) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  if (code == 0 || !llvm::ConvertCodePointToUTF8(code, end)) {
    text += "\uFFFD";
  } else {
    text.append(bytes.data(), end);
  }
}

void break_line(std::string& text, llvm::StringRef& rest) {
  rest = rest.ltrim();
  text.resize(llvm::StringRef(text).rtrim().size());
  if (!text.empty() && !rest.empty()) text += ' ';
}

}  // namespace gtc::diagram
