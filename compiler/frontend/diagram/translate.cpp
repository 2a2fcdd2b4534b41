#include "compiler/frontend/diagram/translate.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>

#include "compiler/model/notation.h"
#include "compiler/printer/names.h"
#include "compiler/support/text.h"

namespace gtc::diagram {
namespace {

using StepKind = Step::Kind;

bool is_word_character(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The words, strings and signs of .gt text that are outside all brackets. A whole part in brackets
/// is one token.
std::vector<llvm::StringRef> outer_tokens(llvm::StringRef text) {
  std::vector<llvm::StringRef> tokens;
  for (text = text.ltrim(); !text.empty(); text = text.drop_front(tokens.back().size()).ltrim()) {
    std::size_t length = text.take_while(is_word_character).size();
    bool is_in_string = false;
    for (int depth = 0; length < text.size() && (length == 0 || depth > 0 || is_in_string);) {
      const char c = text[length++];
      if (c == '"') is_in_string = !is_in_string;
      if (is_in_string && c == '\\') ++length;
      if (!is_in_string && llvm::StringRef("([{").contains(c)) ++depth;
      if (!is_in_string && llvm::StringRef(")]}").contains(c)) --depth;
    }
    tokens.push_back(text.take_front(length));
  }
  return tokens;
}

bool is_declaring_word(llvm::StringRef word) {
  return llvm::is_contained(
      {"allow", "assert", "assume", "const", "constraint", "deadline", "for", "import", "invariant",
       "key", "message", "protocol", "roles", "timeout", "var"},
      word);
}

/// Whether a note that has this text after the marker is a declaration, and not a step. A name with
/// nothing after it but indices and arguments is a step, since a message may be called `key`.
bool is_declaration(llvm::StringRef text) {
  const std::vector<llvm::StringRef> tokens = outer_tokens(text);
  if (tokens.size() < 2) return false;
  const auto is_enclosed = [](llvm::StringRef each) {
    return each.starts_with("(") || each.starts_with("[");
  };
  const auto after_head = llvm::find_if_not(llvm::drop_begin(tokens), is_enclosed);
  if (after_head == tokens.end())
    return tokens.front() == "assume" || tokens.front() == "invariant";
  return *after_head == "=" || is_declaring_word(tokens.front());
}

/// The offset in a message's text at which its `from` and `to` belong.
std::size_t place_of_route(llvm::StringRef text) {
  llvm::StringRef previous;
  for (const llvm::StringRef token : outer_tokens(text)) {
    const bool is_label = llvm::is_contained({"", "message", "=", "or"}, previous) &&
                          (previous != "message" || previous.begin() == text.begin());
    if (!is_label && llvm::is_contained({"from", "to", "as", "except", "where", "do", ";"}, token))
      return static_cast<std::size_t>(token.begin() - text.begin());
    previous = token;
  }
  return text.size();
}

/// The name that a declaration gives, if it starts with `keyword`.
llvm::StringRef declared_name(llvm::StringRef text, llvm::StringRef keyword) {
  if (!take_keyword(text, keyword)) return {};
  return text.take_while(
      [](char c) { return is_word_character(c) || llvm::StringRef("[-]").contains(c); });
}

/// Only a text without escapes has all its bytes in their places.
void add_text(Translation& out, const Text& text, std::size_t begin = 0,
              std::size_t end = std::string::npos) {
  const llvm::StringRef piece = llvm::StringRef(text.text).slice(begin, end);
  Span span = text.span;
  if (span.end - span.begin == text.text.size()) {
    span.begin += static_cast<std::uint32_t>(begin);
    span.end = span.begin + static_cast<std::uint32_t>(piece.size());
    out.add_copy(piece, span);
  } else {
    out.add(piece, span);
  }
}

[[noreturn]] void refuse_frame(std::string_view what, Span span, std::string help) {
  throw Failure(Code::unsupported, concat("gtc does not read ", what), {{span}}, std::move(help));
}

class Translator {
 public:
  explicit Translator(const Diagram& diagram) : diagram_(diagram) {
    for (const auto& [id, name] : diagram.renamed) renamed_[id] = name.text;
  }

  Translation translate(const std::string& name) && {
    names_.reserve("main");
    collect(diagram_.steps);
    Translation out;
    if (!name.empty() && !has_name_)
      out.add(concat("protocol ", name_or_string(name), ";\n"), diagram_.span);
    declare_roles(out);
    declare_messages(out);
    for (const Text* each : declarations_) declare(*each, out);
    out.add("main", diagram_.span);
    out.add(" = ");
    write(diagram_.steps, "end", out);
    out.add(";\n");
    out.add(definitions_);
    return out;
  }

 private:
  /// The plain arrows that have one text.
  struct Arrows {
    const Step* first;
    /// One that has other ends than the first.
    const Step* other = nullptr;
    /// Whether the text is the name of a message.
    bool is_declared = false;
  };

  void collect(const Steps& steps) {
    for (const Step& step : steps) {
      if (step.kind == StepKind::arrow) collect_arrow(step);
      if (step.kind == StepKind::note && is_declaration(step.text.text)) collect_note(step.text);
      for (const Section& section : step.sections) {
        if (is_definition(section.label)) names_.reserve(outer_tokens(section.label.text).front());
        collect(section.steps);
      }
    }
  }

  void collect_arrow(const Step& arrow) {
    if (arrow.from) roles_.insert({role_of(*arrow.from), arrow.from->span});
    for (const Text& each : arrow.to) roles_.insert({role_of(each), each.span});
    if (arrow.text.is_marked) return;
    Arrows& same = arrows_.insert({arrow.text.text, {&arrow}}).first->second;
    if (same.other == nullptr && route_of(arrow) != route_of(*same.first)) same.other = &arrow;
  }

  void collect_note(const Text& note) {
    declarations_.push_back(&note);
    const std::vector<llvm::StringRef> tokens = outer_tokens(note.text);
    const llvm::StringRef first = tokens.front();
    if (llvm::is_contained(llvm::drop_end(tokens), ";"))
      throw Failure(Code::syntax, "this has several declarations", {{note.span}},
                    "start each on a line of its own, with `gtc:`");
    has_name_ |= first == "protocol";
    if (first == "key" || first == "roles") {
      for (const llvm::StringRef each : llvm::drop_begin(tokens)) {
        if (each == ":") break;
        declared_roles_.insert(each);
      }
    }
    const llvm::StringRef name = declared_name(note.text, first);
    if (first == "message") noted_messages_.insert(name);
    if (first == "message" || first == "timeout") names_.reserve(name);
    if (!is_declaring_word(first)) names_.reserve(first);
  }

  static bool is_definition(const Text& label) {
    return label.is_marked && label.text.size() > 1 && label.text.ends_with('=');
  }

  std::string role_of(const Text& end) const {
    const auto found = renamed_.find(end.text);
    return found != renamed_.end() ? found->second : name_or_string(end.text);
  }

  std::string route_of(const Step& arrow) const {
    const std::string to =
        llvm::join(texts_of(arrow.to, [&](const Text& each) { return role_of(each); }), ", ");
    return concat(arrow.from ? " from " + role_of(*arrow.from) : "", to.empty() ? "" : " to ",
                  arrow.to.size() > 1 ? concat("{", to, "}") : to, " ");
  }

  void declare_roles(Translation& out) const {
    for (const auto& [role, span] : roles_) {
      if (!declared_roles_.contains(role)) out.add(concat("roles ", role, ";\n"), span);
    }
  }

  /// A text that is a name, and is on one route only, declares a message that notes can refer to.
  void declare_messages(Translation& out) {
    for (auto& [text, same] : arrows_) {
      same.is_declared = noted_messages_.contains(text);
      if (same.is_declared || same.other != nullptr || !is_name(text) || !names_.reserve(text))
        continue;
      same.is_declared = true;
      out.add(concat("message ", text, llvm::StringRef(route_of(*same.first)).rtrim(), ";\n"),
              same.first->text.span);
    }
  }

  void declare(const Text& note, Translation& out) const {
    const auto* const found = arrows_.find(declared_name(note.text, "message").str());
    if (found == arrows_.end()) {
      add_text(out, note);
    } else if (const auto [first, other, is_declared] = found->second; other == nullptr) {
      add_with_route(note, *first, out);
    } else {
      throw Failure(Code::invalid,
                    concat("the arrows of the message ", found->first, " have different ends"),
                    {{other->span}, {first->span}, {note.span, "it is declared here"}},
                    "declare a message for each");
    }
    // A line comment in the note must not hide the `;`.
    const bool is_closed =
        note.text.ends_with(';') || (note.text.ends_with('}') && note.text.starts_with("for "));
    out.add(is_closed ? "\n" : "\n;\n");
  }

  void add_with_route(const Text& message, const Step& arrow, Translation& out) const {
    const std::size_t place = place_of_route(message.text);
    if (llvm::StringRef rest = llvm::StringRef(message.text).substr(place);
        take_keyword(rest, "from") || take_keyword(rest, "to")) {
      throw Failure(Code::invalid, "the arrow gives this message its sender and its receiver",
                    {{message.span}, {arrow.span}}, "leave out `from` and `to`");
    }
    add_text(out, message, 0, place);
    out.add(route_of(arrow), arrow.span);
    add_text(out, message, place);
  }

  /// Writes the steps in parentheses, and after them `last`, unless a `break` leaves that out.
  void write(const Steps& steps, std::string_view last, Translation& out) {
    std::size_t open = 1;
    out.add("(");
    for (const Step& step : steps) {
      if (step.kind == StepKind::note && is_declaration(step.text.text)) continue;
      if (step.kind == StepKind::breaking) {
        out.add("(", step.span);
        write(only_section(step, "`break`").steps, "end", out);
        out.add(" + ");
        ++open;
      } else {
        write(step, out);
        out.add(" . ");
      }
    }
    out.add(concat(last, std::string(open, ')')));
  }

  void write(const Step& step, Translation& out) {
    if (!step.sections.empty()) {
      out.add("(", step.span);
      step.sections.front().label.is_marked ? write_marked(step, out) : write_frame(step, out);
      out.add(")", step.span);
    } else if (step.kind == StepKind::note) {
      out.add("(");
      add_text(out, step.text);
      out.add("\n)");
    } else if (step.text.is_marked) {
      out.add("(");
      add_with_route(step.text, step, out);
      out.add("\n)");
    } else if (arrows_.find(step.text.text)->second.is_declared) {
      out.add(step.text.text, step.text.span);
    } else {
      out.add(concat("(", name_or_string(step.text.text), route_of(step), ")"), step.text.span);
    }
  }

  static const Section& only_section(const Step& frame, std::string_view what) {
    if (frame.sections.size() > 1)
      refuse_frame(concat(what, " with several sections"), frame.span,
                   "use `alt` for a choice, and `par` for parts that run at once");
    if (frame.kind == StepKind::breaking && frame.sections.front().label.is_marked)
      refuse_label(frame.sections.front().label);
    return frame.sections.front();
  }

  [[noreturn]] static void refuse_label(const Text& label) {
    throw Failure(Code::invalid, "this label does not fit its frame", {{label.span}},
                  "after `gtc:`, a `loop` takes bounds, a `par` takes `each`, and a `critical` "
                  "takes `let` or `catch`; `NAME =` names a `loop` or a `critical`");
  }

  static const Step* break_in(const Section& section) {
    const auto found = std::ranges::find(section.steps, StepKind::breaking, &Step::kind);
    return found == section.steps.end() ? nullptr : &*found;
  }

  void write_sections(const Step& frame, std::string_view sign, Translation& out) {
    for (const Section& each : frame.sections) {
      const bool is_first = &each == frame.sections.data();
      const bool is_handler = each.label.is_marked && each.label.text == "catch";
      if (!is_first && is_handler != (sign == " catch ")) {
        if (each.label.is_marked) refuse_label(each.label);
        refuse_frame("`critical` with options", frame.span,
                     "use `alt`, or label a section `gtc: catch` if it interrupts the first");
      }
      if (each.label.is_marked && !is_handler) refuse_label(each.label);
      if (!is_first) out.add(sign);
      write(each.steps, "end", out);
    }
  }

  void write_frame(const Step& frame, Translation& out) {
    if (frame.kind == StepKind::par) {
      write_par(frame, out);
    } else if (frame.kind == StepKind::loop) {
      write_loop(frame, out);
    } else if (frame.kind == StepKind::critical) {
      if (forks_ > 0 && frame.sections.size() == 1)
        refuse_frame("`critical` within `par`, where it keeps the other branches out", frame.span,
                     "order the messages with a note such as `gtc: constraint b after a`");
      write_sections(frame, " catch ", out);
    } else if (frame.kind == StepKind::alt && frame.sections.size() > 1) {
      write_sections(frame, " + ", out);
    } else {
      write(only_section(frame, "this frame").steps, "end", out);
      if (frame.kind != StepKind::group) out.add("?");
    }
  }

  void write_par(const Step& frame, Translation& out) {
    if (frame.sections.size() == 1 && frame.sections.front().steps.size() > 1)
      refuse_frame("`par` with one section, which does not show what runs beside what", frame.span,
                   "give each branch a section, with `and` in Mermaid and `else` in PlantUML");
    for (const Section& each : frame.sections) {
      if (const Step* leave = break_in(each))
        refuse_frame("`break` directly within `par`", leave->span,
                     "to end one branch use `alt`; to end them all, put a `critical` around the "
                     "`par`, with a section `gtc: catch`");
    }
    ++forks_;
    write_sections(frame, " | ", out);
    --forks_;
  }

  /// A `break` leaves the loop, so what comes after the last step is the loop again.
  void write_loop(const Step& frame, Translation& out) {
    const Section& body = only_section(frame, "`loop`");
    if (break_in(body) == nullptr) {
      write(body.steps, "end", out);
      out.add("*");
      return;
    }
    const std::string name = names_.unique("Loop");
    Translation definition;
    definition.add(name + " = ", frame.span);
    write(body.steps, name, definition);
    definition.add("?;\n");
    definitions_.add(definition);
    out.add(name, frame.span);
  }

  void write_marked(const Step& frame, Translation& out) {
    const Text& label = frame.sections.front().label;
    const Section& body = only_section(frame, "a frame that has a `gtc:` label");
    llvm::StringRef rest = label.text;
    const bool is_plain = frame.kind == StepKind::critical || frame.kind == StepKind::group;
    if (is_definition(label) && (is_plain || frame.kind == StepKind::loop)) {
      write_definition(label, body, out);
    } else if (frame.kind == StepKind::loop && rest.starts_with("{")) {
      if (const Step* leave = break_in(body))
        refuse_frame("`break` in a `loop` that has bounds", leave->span,
                     "count the rounds in a variable, or leave out the bounds");
      write(body.steps, "end", out);
      add_text(out, label);
    } else if (frame.kind == StepKind::par && take_keyword(rest, "each")) {
      add_text(out, label);
      out.add(" { ");
      write(body.steps, "end", out);
      out.add(" }");
    } else if (is_plain && take_keyword(rest, "let")) {
      add_text(out, label);
      out.add(" in ");
      write(body.steps, "end", out);
    } else {
      refuse_label(label);
    }
  }

  /// The frame defines the name, and calls it with its parameters' names as the arguments.
  void write_definition(const Text& label, const Section& body, Translation& out) {
    Translation definition;
    add_text(definition, label);
    write(body.steps, "end", definition);
    definition.add(";\n");
    definitions_.add(definition);
    std::string call = label.text.substr(0, label.text.size() - 1);
    for (const std::string_view each : {"(var ", ", var "}) {
      for (std::size_t at = 0; (at = call.find(each, at)) != std::string::npos;)
        call.erase(at + 1, each.size() - 1);
    }
    out.add(call, label.span);
  }

  template <class Value>
  using InOrder = llvm::MapVector<std::string, Value, std::map<std::string, unsigned>>;

  const Diagram& diagram_;
  std::map<std::string, std::string> renamed_;
  InOrder<Span> roles_;
  InOrder<Arrows> arrows_;
  std::vector<const Text*> declarations_;
  bool has_name_ = false;
  /// The roles and keys that notes declare.
  llvm::StringSet<> declared_roles_;
  llvm::StringSet<> noted_messages_;
  Names names_;
  Translation definitions_;
  /// How many `par` are around what is being written.
  std::size_t forks_ = 0;
};

}  // namespace

Translation translate(const Diagram& diagram, const std::string& name) {
  return Translator(diagram).translate(name);
}

}  // namespace gtc::diagram
