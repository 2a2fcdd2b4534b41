// Reads Mermaid's sequence diagrams. A statement ends at the end of its line or at a `;`, and `#`
// starts a comment, unless they belong to a character code such as `#59;`.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>

#include "compiler/frontend/diagram/diagram.h"
#include "compiler/support/text.h"

namespace gtc::diagram {
namespace {

/// The length of the character code that `text` starts with, or 0.
std::size_t code_length(llvm::StringRef text) {
  if (!text.starts_with("#")) return 0;
  const std::size_t length = text.drop_front().take_while(llvm::isAlnum).size() + 1;
  return length > 1 && text.substr(length).starts_with(";") ? length + 1 : 0;
}

bool take_line_break(llvm::StringRef& text) {
  llvm::StringRef rest = text;
  if (!rest.consume_front_insensitive("<br")) return false;
  rest = rest.ltrim();
  if (!rest.consume_front(">") && !rest.consume_front("/>")) return false;
  text = rest;
  return true;
}

std::string decode_mermaid(llvm::StringRef raw) {
  std::string text;
  while (!raw.empty()) {
    if (take_line_break(raw)) {
      break_line(text, raw);
      continue;
    }
    const llvm::StringRef piece = raw.take_front(std::max<std::size_t>(code_length(raw), 1));
    const llvm::StringRef name = piece.slice(1, piece.size() - 1);
    raw = raw.drop_front(piece.size());
    if (unsigned code = 0; llvm::to_integer(name, code, 10)) {
      append_character(text, code);
    } else {
      text += llvm::StringSwitch<llvm::StringRef>(name)
                  .Case("amp", "&")
                  .Case("apos", "'")
                  .Case("gt", ">")
                  .Case("lt", "<")
                  .Case("quot", "\"")
                  .Default(piece);
    }
  }
  return text;
}

/// Takes the next statement from `rest`, with the `;` or the comment after it.
llvm::StringRef take_statement(llvm::StringRef& rest) {
  std::size_t end = rest.find_first_of("#;\n");
  for (; code_length(rest.substr(end)) > 0;
       end = rest.find_first_of("#;\n", end + code_length(rest.substr(end)))) {
  }
  const llvm::StringRef statement = rest.take_front(end).rtrim();
  rest = rest.substr(end);
  if (!rest.consume_front(";")) rest = rest.substr(rest.find('\n'));
  return statement;
}

struct ArrowShape {
  llvm::StringLiteral text;
  bool points_left = false;
};

/// Each comes before any that it starts with.
constexpr std::array<ArrowShape, 24> mermaid_arrows{
    {{"-->>"},      {"->>"},        {"-->"},         {"->"},         {"--x"},
     {"-x"},        {"--)"},        {"-)"},          {"--|\\"},      {"--|/"},
     {"--\\\\"},    {"--//"},       {"-|\\"},        {"-|/"},        {"-\\\\"},
     {"-//"},       {"/|--", true}, {"\\|--", true}, {"//--", true}, {"\\\\--", true},
     {"/|-", true}, {"\\|-", true}, {"//-", true},   {"\\\\-", true}}};

/// Like `take_keyword`, unless the word is only the start of an arrow's sender.
bool take_statement_word(llvm::StringRef& line, llvm::StringRef word) {
  llvm::StringRef rest = line;
  if (!take_keyword(rest, word) || line.substr(word.size()).starts_with("-") ||
      llvm::any_of(mermaid_arrows,
                   [&](const ArrowShape& each) { return rest.starts_with(each.text); }))
    return false;
  line = rest;
  return true;
}

/// Text that is pasted from a page may be indented with no-break spaces.
llvm::StringRef without_indent(llvm::StringRef text) {
  for (text = text.ltrim(); text.consume_front("\u00A0");) text = text.ltrim();
  return text;
}

class MermaidReader {
 public:
  MermaidReader(const Sources& sources, Span piece)
      : builder_(sources, piece.file, decode_mermaid), rest_(sources[piece.file].text(piece)) {}

  Diagram read() && {
    rest_ = rest_.ltrim();
    if (rest_.starts_with("---")) skip_past("\n---", "this front matter");
    skip_comments();
    const llvm::StringRef heading =
        rest_.take_until([](char c) { return llvm::isSpace(c) || c == ';'; });
    if (!take_keyword(rest_, "sequenceDiagram")) {
      builder_.fail(Code::syntax,
                    concat("expected `sequenceDiagram`, found ",
                           heading.empty() ? "the end of the file" : ticked(heading)),
                    heading, "of Mermaid's diagrams, only a sequence diagram is a protocol");
    }
    for (skip_comments(); !rest_.empty(); skip_comments()) {
      if (!skip_unusual_statement()) read_statement(take_statement(rest_));
    }
    return std::move(builder_).finish(heading);
  }

 private:
  void skip_past(llvm::StringRef closing, std::string_view what) {
    const std::size_t end = rest_.find(closing);
    if (end == llvm::StringRef::npos)
      builder_.fail(Code::syntax, concat(what, " is not closed"), rest_.take_front(3),
                    concat("end it with ", ticked(closing.trim())));
    rest_ = rest_.substr(end + closing.size());
  }

  void skip_comments() {
    for (rest_ = without_indent(rest_); rest_.starts_with("%%"); rest_ = without_indent(rest_)) {
      if (rest_.starts_with("%%{")) {
        skip_past("}%%", "this directive");
      } else {
        rest_ = rest_.substr(rest_.find('\n'));
      }
    }
  }

  /// The descriptions for screen readers do not end at a `;`.
  bool skip_unusual_statement() {
    if (!take_keyword(rest_, "accTitle") && !take_keyword(rest_, "accDescr")) return false;
    if (rest_.starts_with("{")) {
      skip_past("}", "this description");
    } else {
      rest_ = rest_.substr(rest_.find('\n'));
    }
    return true;
  }

  void read_statement(llvm::StringRef line) {
    llvm::StringRef rest = line;
    const auto takes = [&](const char* word) { return take_statement_word(rest, word); };
    if (line.empty() || read_frame(line) || takes("title")) return;
    takes("create");
    if (takes("participant") || takes("actor")) {
      read_participant(rest);
    } else if (takes("note") && (takes("over") || takes("left") || takes("right"))) {
      if (!rest.contains(':'))
        builder_.fail(Code::syntax, "this note has no `:`", line, "write `note over a: TEXT`");
      builder_.add_note(after_colon(rest));
    } else if (!read_arrow(line) &&
               llvm::none_of(std::array{"autonumber", "activate", "deactivate", "destroy", "links",
                                        "link", "properties", "details"},
                             takes)) {
      builder_.fail(Code::syntax, "this is no statement of a sequence diagram", line,
                    "a message is written as `a->>b: label`; in a text, write `;` as `#59;`");
    }
  }

  static llvm::StringRef after_colon(llvm::StringRef line) {
    llvm::StringRef text = line.substr(line.find(':') + 1).ltrim();
    if (!text.consume_front("wrap:")) text.consume_front("nowrap:");
    return text;
  }

  void read_participant(llvm::StringRef rest) {
    const llvm::StringRef id = rest.take_until([](char c) { return llvm::isSpace(c) || c == '@'; });
    rest = rest.drop_front(id.size()).ltrim();
    if (rest.starts_with("@{")) {
      // The settings may go on over several lines.
      const llvm::StringRef all(rest.begin(), static_cast<std::size_t>(rest_.end() - rest.begin()));
      rest_ = all;
      skip_past("}", "this `@{`");
      rest = take_statement(rest_).ltrim();
    }
    if (take_keyword(rest, "as")) builder_.add_participant(id, rest);
  }

  bool read_frame(llvm::StringRef line) {
    using Kind = Step::Kind;
    struct Frame {
      const char* opening;
      std::optional<Kind> kind;
      const char* section = nullptr;
    };
    constexpr std::array<Frame, 9> frames{{{"alt", Kind::alt, "else"},
                                           {"opt", Kind::opt},
                                           {"loop", Kind::loop},
                                           {"par", Kind::par, "and"},
                                           {"par_over", Kind::par},
                                           {"critical", Kind::critical, "option"},
                                           {"break", Kind::breaking},
                                           {"rect", std::nullopt},
                                           {"box", std::nullopt}}};
    const llvm::StringRef keyword =
        line.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    llvm::StringRef label = line;
    for (const auto& [opening, kind, section] : frames) {
      if (take_statement_word(label, opening)) {
        builder_.open(kind, keyword, label);
        return true;
      }
      if (section == nullptr || !take_statement_word(label, section)) continue;
      if (builder_.open_kind() != kind)
        builder_.fail(Code::syntax,
                      concat("this ", ticked(section), " is not in ", ticked(opening)), keyword,
                      "check that each frame before it has its `end`");
      builder_.add_section(label);
      return true;
    }
    if (!take_statement_word(label, "end")) return false;
    builder_.close(keyword);
    if (!label.starts_with("%%")) read_statement(label);
    return true;
  }

  bool read_arrow(llvm::StringRef line) {
    constexpr std::size_t longest_head = 1000;
    const llvm::StringRef head = line.take_front(line.find(':'));
    if (head.size() > longest_head) return false;
    if (head.contains("<<-"))
      builder_.refuse("an arrow with two heads", head, "draw an arrow for each direction");
    for (std::size_t at = 1; at < head.size() && head.size() < line.size(); ++at) {
      const auto* shape = llvm::find_if(mermaid_arrows, [&](const ArrowShape& each) {
        return head.substr(at).starts_with_insensitive(each.text);
      });
      if (shape == mermaid_arrows.end()) continue;
      // `()` joins the arrow to the middle of a lifeline, and `+` and `-` draw activations.
      llvm::StringRef left = head.take_front(at).rtrim();
      llvm::StringRef right = head.substr(at + shape->text.size()).ltrim(" \t+-");
      left.consume_back("()");
      if (right.consume_front("()")) right = right.ltrim(" \t+-");
      if (left.trim().empty() || right.trim().empty() || left.contains('>') ||
          right.find_first_of("<>,") != llvm::StringRef::npos)
        continue;
      if (shape->points_left) std::swap(left, right);
      builder_.add_arrow(line, left.trim(), right.trim(), after_colon(line));
      return true;
    }
    return false;
  }

  DiagramBuilder builder_;
  llvm::StringRef rest_;
};

}  // namespace

Diagram read_mermaid(const Sources& sources, Span piece) {
  return MermaidReader(sources, piece).read();
}

}  // namespace gtc::diagram
