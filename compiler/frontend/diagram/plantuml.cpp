// Reads PlantUML's sequence diagrams, line by line.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "compiler/frontend/diagram/diagram.h"
#include "compiler/frontend/diagram/plantuml_arrow.h"
#include "compiler/support/text.h"

namespace gtc::diagram {
namespace {

constexpr std::size_t nowhere = llvm::StringRef::npos;

bool take_any_keyword(llvm::StringRef& line, std::initializer_list<const char*> words) {
  return llvm::any_of(words, [&](const char* each) { return take_keyword(line, each); });
}

/// Takes a character that is written as `<U+0041>` or `&#65;`.
bool take_code(llvm::StringRef& raw, std::string& text) {
  llvm::StringRef rest = raw;
  unsigned code = 0;
  const bool is_code =
      rest.consume_front("<U+")
          ? !rest.consumeInteger(16, code) && rest.consume_front(">")
          : rest.consume_front("&#") && !rest.consumeInteger(10, code) && rest.consume_front(";");
  if (!is_code) return false;
  append_character(text, code);
  raw = rest;
  return true;
}

/// Takes a tag that only styles the text, such as `<b>` or `</color>`.
bool take_tag(llvm::StringRef& raw) {
  constexpr std::size_t longest = 100;
  llvm::StringRef rest = raw.take_front(longest);
  if (!rest.consume_front("<")) return false;
  rest.consume_front("/");
  if (!take_any_keyword(rest, {"b", "i", "u", "s", "w", "color", "font", "size", "back"}) ||
      !rest.contains('>'))
    return false;
  raw = raw.substr(raw.find('>') + 1);
  return true;
}

std::string decode_plantuml(llvm::StringRef raw) {
  std::string text;
  bool is_bold = false;
  while (!raw.empty()) {
    if (raw.consume_front("\\n") || raw.consume_front("\\\n") || raw.consume_front("\n")) {
      break_line(text, raw);
    } else if (raw.starts_with("**") && (is_bold || raw.drop_front(2).contains("**"))) {
      is_bold = !is_bold;
      raw = raw.drop_front(2);
    } else if (!take_code(raw, text) && !take_tag(raw)) {
      text += raw.front();
      raw = raw.drop_front(raw.starts_with("\\\\") ? 2 : 1);
    }
  }
  return text;
}

class PlantumlReader {
 public:
  PlantumlReader(const Sources& sources, Span piece)
      : builder_(sources, piece.file, decode_plantuml), rest_(sources[piece.file].text(piece)) {}

  /// PlantUML ignores what is outside `@startuml` and `@enduml`. A block of Markdown may lack them.
  Diagram read() && {
    const std::size_t start = rest_.find("@start");
    const llvm::StringRef heading = start == nowhere
                                        ? rest_.ltrim().take_front(1)
                                        : rest_.substr(start).take_until(llvm::isSpace);
    if (start != nowhere && !heading.starts_with("@startuml"))
      builder_.fail(Code::syntax, concat("expected `@startuml`, found ", ticked(heading)), heading,
                    "of PlantUML's diagrams, only a sequence diagram is a protocol");
    if (start != nowhere) rest_ = rest_.substr(rest_.find('\n', start));
    llvm::StringRef line = take_line();
    for (; !line.empty() && !line.starts_with("@enduml"); line = take_line()) read_line(line);
    if (start != nowhere && line.empty())
      builder_.fail(Code::syntax, "this diagram is not closed", heading, "end it with `@enduml`");
    if (rest_.contains("@start"))
      builder_.refuse("a second diagram in one file", rest_.substr(rest_.find("@start"), 9),
                      "give each diagram a file, or a block of a Markdown file");
    return std::move(builder_).finish(heading);
  }

 private:
  /// The next line that is not blank or a comment. It is empty only at the end.
  llvm::StringRef take_line() {
    for (rest_ = rest_.ltrim(); rest_.starts_with("'") || rest_.starts_with("/'");
         rest_ = rest_.ltrim()) {
      if (rest_.starts_with("'")) {
        rest_ = rest_.substr(rest_.find('\n'));
      } else if (const std::size_t end = rest_.find("'/", 2); end != nowhere) {
        rest_ = rest_.substr(end + 2);
      } else {
        builder_.fail(Code::syntax, "this comment is not closed", rest_.take_front(2),
                      "end it with `'/`");
      }
    }
    std::size_t end = rest_.find('\n');
    while (end != nowhere && rest_[end - 1] == '\\' && !rest_.take_front(end).ends_with("\\\\"))
      end = rest_.find('\n', end + 1);
    const llvm::StringRef line = rest_.take_front(end).rtrim();
    rest_ = rest_.substr(end);
    return line.ends_with("'/") ? line.take_front(line.rfind("/'")).rtrim() : line;
  }

  /// Takes the lines up to `end WORD`, or up to the line that starts with `closing`, and returns
  /// them. `opening` is the line before them.
  llvm::StringRef take_block(llvm::StringRef opening, llvm::StringRef word,
                             llvm::StringRef closing = "") {
    const char* start = rest_.begin();
    for (llvm::StringRef line = take_line(); !line.empty(); line = take_line()) {
      llvm::StringRef rest = line;
      if (!closing.empty()
              ? line.starts_with(closing) || (closing.size() > 1 && line.ends_with(closing))
              : rest.consume_front_insensitive("end") &&
                    rest.ltrim().ltrim("hr").equals_insensitive(word.ltrim("hr")))
        return {start, static_cast<std::size_t>(line.begin() - start)};
    }
    builder_.fail(
        Code::syntax, concat("this ", word, " is not closed"), opening,
        concat("end it with ", ticked(closing.empty() ? concat("end ", word) : closing.str())));
  }

  void read_line(llvm::StringRef line) {
    if (line.starts_with("&"))
      builder_.refuse(
          "`&`, which draws this beside the line before", line.take_front(1),
          "use `par` if the two can come in either order, and otherwise remove the `&`");
    if (line.starts_with("!")) {
      read_directive(line);
    } else if (const std::optional<PlantArrow> arrow = parse_arrow(line);
               arrow && (!line.starts_with("{") || !arrow->has_two_heads)) {
      add_arrow(line, *arrow);
    } else if (!read_frame(line) && !read_lifeline(line) && !read_note(line) &&
               !skip_styling(line)) {
      refuse_line(line);
    }
  }

  void read_directive(llvm::StringRef line) const {
    if (take_any_keyword(line, {"!pragma", "!theme", "!option"})) return;
    const llvm::StringRef word = line.take_until(llvm::isSpace);
    builder_.refuse(concat("the preprocessor's ", ticked(word)), word,
                    "`plantuml -preproc` writes the diagram without it");
  }

  [[noreturn]] void refuse_line(llvm::StringRef line) const {
    llvm::StringRef rest = line;
    if (take_keyword(rest, "ref"))
      builder_.refuse("`ref`, which stands for another diagram", line.take_front(3),
                      "write the notes `gtc: import \"other.puml\"` and `gtc: Other` in its place");
    builder_.fail(Code::syntax, "this is no statement of a sequence diagram", line,
                  "a message is written as `a -> b : label`, and other kinds of diagram are no "
                  "protocols");
  }

  bool read_frame(llvm::StringRef line) {
    using Kind = Step::Kind;
    constexpr std::array<std::pair<const char*, std::optional<Kind>>, 10> frames{
        {{"alt", Kind::alt},
         {"opt", Kind::opt},
         {"loop", Kind::loop},
         {"par", Kind::par},
         {"par2", Kind::par},
         {"break", Kind::breaking},
         {"critical", Kind::critical},
         {"group", Kind::group},
         {"partition", Kind::group},
         {"box", std::nullopt}}};
    const llvm::StringRef keyword = line.take_while(llvm::isAlnum);
    llvm::StringRef label = line.drop_front(keyword.size()).ltrim();
    while (label.consume_front("#")) label = label.drop_while(llvm::isAlnum).ltrim();
    const auto* frame = llvm::find_if(
        frames, [&](const auto& each) { return keyword.equals_insensitive(each.first); });
    if (frame != frames.end() && !label.ends_with("{")) {
      if (frame->second == Kind::group) refuse_operator(label);
      builder_.open(frame->second, keyword, label);
    } else if (take_any_keyword(line, {"else", "also"})) {
      if (!builder_.open_kind())
        builder_.fail(Code::syntax, concat("this ", ticked(keyword), " is in no frame"), keyword,
                      "check that no frame before it has an `end` too many");
      builder_.add_section(label);
    } else if (take_any_keyword(line, {"end", "endbox"})) {
      builder_.close(keyword);
    } else {
      return false;
    }
    // An activation right after the end of a frame belongs to no message.
    can_activate_ &= !keyword.equals_insensitive("end");
    return true;
  }

  /// A group's title takes the place of the operator, so it can draw one that PlantUML lacks.
  void refuse_operator(llvm::StringRef title) const {
    const llvm::StringRef name = title.take_front(title.find('[')).trim();
    for (const char* each : {"neg", "ignore", "consider", "alt", "opt", "loop", "par", "break"}) {
      if (name.equals_insensitive(each))
        builder_.refuse(concat("a group that is drawn as ", ticked(each)), name,
                        "use `alt`, `opt`, `loop`, `par` or `break`, or give it another title");
    }
  }

  /// `return` answers the message that began the latest activation, so those are followed.
  bool read_lifeline(llvm::StringRef line) {
    llvm::StringRef rest = line;
    if (take_keyword(rest, "return")) {
      if (rest.consume_front("#")) rest = rest.drop_while(llvm::isAlnum);
      add_return(line, rest);
    } else if (take_keyword(rest, "autoactivate")) {
      activates_all_ = !rest.equals_insensitive("off");
    } else if (take_keyword(rest, "activate")) {
      activate("++");
    } else if (take_keyword(rest, "deactivate")) {
      activate("--");
    } else if (take_keyword(rest, "destroy")) {
      return true;
    } else if (!read_participant(line)) {
      take_participant(rest);
      rest = rest.take_front(rest.find('#')).trim();
      if (rest != "++" && rest != "--") return false;
      activate(rest);
    }
    return true;
  }

  bool read_participant(llvm::StringRef line) {
    llvm::StringRef rest = line;
    const bool is_created = take_keyword(rest, "create");
    const bool has_shape = take_any_keyword(rest, {"participant", "actor", "boundary", "control",
                                                   "entity", "database", "collections", "queue"});
    const auto [id, display_name] = take_participant(rest);
    if ((!is_created && !has_shape) || id.empty() || rest.ends_with("{")) return false;
    builder_.add_participant(id, display_name);
    if (rest.ends_with("[")) take_block(line, "participant", "]");
    return true;
  }

  bool read_note(llvm::StringRef line) {
    llvm::StringRef rest = line.ltrim("/ \t");
    if (!take_any_keyword(rest, {"note", "hnote", "rnote"})) return false;
    // A quoted name may have a colon too, and so may a colour, as in `#red;line:blue`.
    bool is_quoted = false;
    const llvm::StringRef text = rest.drop_until([&, size = std::size_t{0}](char c) mutable {
      const llvm::StringRef before = rest.take_front(size++);
      is_quoted ^= c == '"';
      return c == ':' && !is_quoted &&
             llvm::none_of(std::array{";line", "#line", ";text", "#text", ";back", "#back"},
                           [&](const char* each) { return before.ends_with(each); });
    });
    builder_.add_note(text.empty() ? take_block(line, "note") : text.drop_front());
    return true;
  }

  bool skip_styling(llvm::StringRef line) {
    llvm::StringRef rest = line;
    if (line.starts_with("==") || line.starts_with("...") || line.starts_with("…") ||
        line.starts_with("||") || (line.starts_with("{") && line.contains("<->")))
      return true;
    if (line.starts_with("<style>")) {
      if (!line.ends_with("</style>")) take_block(line, "style", "</style>");
      return true;
    }
    if (take_any_keyword(rest, {"skinparam", "sprite"})) {
      skip_braces(line);
      if (line.contains("<svg") && !line.contains("</svg>")) take_block(line, "sprite", "</svg>");
      return true;
    }
    take_any_keyword(rest, {"left", "right", "center"});
    for (const char* word : {"title", "caption", "header", "footer", "legend"}) {
      if (!take_keyword(rest, word)) continue;
      while (llvm::StringRef(word) == "legend" &&
             take_any_keyword(rest, {"top", "bottom", "left", "right", "center"})) {
      }
      if (rest.empty()) take_block(line, word);
      return true;
    }
    return take_any_keyword(
        line, {"autonumber", "hide", "show", "footbox", "scale", "skin", "url", "newpage",
               "autonewpage", "ignore", "ignorenewpage", "minwidth", "mainframe", "rotate"});
  }

  void skip_braces(llvm::StringRef opening) {
    for (std::size_t depth = opening.ends_with("{") ? 1 : 0; depth > 0;) {
      const llvm::StringRef line = take_line();
      if (line.empty())
        builder_.fail(Code::syntax, "this `{` is not closed", opening, "end it with `}`");
      depth = depth + (line.ends_with("{") ? 1 : 0) - (line.starts_with("}") ? 1 : 0);
    }
  }

  void add_arrow(llvm::StringRef line, const PlantArrow& arrow) {
    if (arrow.has_two_heads)
      builder_.refuse("an arrow with two heads", line, "draw an arrow for each direction");
    if (arrow.is_hidden) return;
    builder_.add_arrow(line, arrow.from, arrow.to, arrow.text);
    latest_ = {arrow.from, arrow.to.front()};
    can_activate_ = true;
    if (!arrow.activation.empty() || !activates_all_ || arrow.has_cross) {
      activate(arrow.activation);
    } else {
      activate(arrow.is_dotted ? "--" : "++");
    }
  }

  void activate(llvm::StringRef signs) {
    for (; !signs.empty(); signs = signs.substr(2)) {
      if (signs.starts_with("+") && can_activate_) calls_.push_back(latest_);
      if (signs.starts_with("-") && !calls_.empty()) calls_.pop_back();
    }
  }

  void add_return(llvm::StringRef line, llvm::StringRef text) {
    if (calls_.empty() && !can_activate_)
      builder_.fail(Code::syntax, "this `return` has no message to answer", line, "draw an arrow");
    const auto [caller, callee] = calls_.empty() ? latest_ : calls_.pop_back_val();
    builder_.add_arrow(line, callee, caller, text);
    latest_ = {callee, caller};
    can_activate_ = true;
  }

  using Ends = std::pair<llvm::StringRef, llvm::StringRef>;

  DiagramBuilder builder_;
  llvm::StringRef rest_;
  Ends latest_;
  /// Whether an activation now belongs to the latest message.
  bool can_activate_ = false;
  bool activates_all_ = false;
  /// The messages whose activations have not ended.
  llvm::SmallVector<Ends> calls_;
};

}  // namespace

Diagram read_plantuml(const Sources& sources, Span piece) {
  return PlantumlReader(sources, piece).read();
}

}  // namespace gtc::diagram
