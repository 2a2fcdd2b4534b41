// A sequence diagram, apart from the syntax of the tool that draws it.
//
// Note [Diagrams as specs]
//
// A diagram is translated to the text of a .gt file, which the front end for .gt then reads. Each
// piece of the translation knows its place in the diagram, so errors point there.
//
// What frames and arrows cannot say is written in .gt's own words, after the marker `gtc:`. A note
// so marked is a declaration, or else a step of the type. On a frame the marker gives the head of
// an `each`, a `let` or a definition, or the bounds of a loop. So `export` can draw any protocol,
// and reading the drawing loses nothing.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace gtc::diagram {

inline constexpr llvm::StringLiteral marker = "gtc:";

/// A name or a text of the diagram, with its escapes resolved.
struct Text {
  std::string text;
  Span span;
  /// Whether it came after the marker, which is not part of it.
  bool is_marked = false;
};

struct Step;
using Steps = std::vector<Step>;

struct Section {
  Text label;
  Steps steps;
};

struct Step {
  enum class Kind : std::uint8_t { arrow, note, alt, opt, loop, par, breaking, critical, group };

  Kind kind;
  /// Of an arrow or a note: its line. Of a frame: its keyword.
  Span span;
  Text text = {};
  /// The ends of an arrow. One of them may be missing.
  std::optional<Text> from = {};
  std::vector<Text> to = {};
  /// Of a frame. There is at least one.
  std::vector<Section> sections = {};
};

struct Diagram {
  /// The keyword that starts it.
  Span span;
  Steps steps = {};
  /// The participants whose display name is marked, and so is their role: the id, and that name.
  std::vector<std::pair<std::string, Text>> renamed = {};
};

/// Collects a diagram as its lines are read. All its functions may throw Failure.
class DiagramBuilder {
 public:
  /// `decode` resolves the escapes of the diagram's syntax.
  DiagramBuilder(const Sources& sources, FileId file, std::string (*decode)(llvm::StringRef))
      : source_(sources[file].text()), file_(file), decode_(decode) {}

  /// These take a piece of the file's own text.
  Span span_of(llvm::StringRef piece) const;
  Text text_of(llvm::StringRef piece) const;
  [[noreturn]] void fail(Code code, std::string message, llvm::StringRef piece,
                         std::string help) const;
  /// For what is legal in a diagram, but has no meaning as a protocol.
  [[noreturn]] void refuse(std::string_view what, llvm::StringRef piece, std::string help) const;

  void add_participant(llvm::StringRef id, llvm::StringRef display_name);
  /// `from` or `to` may be empty.
  void add_arrow(llvm::StringRef line, llvm::StringRef from, llvm::ArrayRef<llvm::StringRef> to,
                 llvm::StringRef text);
  /// Each line of it that starts with the marker begins a note. What comes before is a remark.
  void add_note(llvm::StringRef text);

  /// Without a kind the frame is mere decoration, such as a coloured background.
  void open(std::optional<Step::Kind> kind, llvm::StringRef keyword, llvm::StringRef label);
  /// The kind of the innermost open frame, unless there is none or it is decoration.
  std::optional<Step::Kind> open_kind() const;
  void add_section(llvm::StringRef label);
  void close(llvm::StringRef keyword);

  Diagram finish(llvm::StringRef heading) &&;

 private:
  struct OpenFrame {
    Step frame;
    bool is_decoration;
  };

  Steps& steps();

  llvm::StringRef source_;
  FileId file_;
  std::string (*decode_)(llvm::StringRef);
  Diagram diagram_;
  std::vector<OpenFrame> open_;
};

/// Takes `word` and the blanks after it from the front of `line`, if it is a whole word there, in
/// any letter case.
bool take_keyword(llvm::StringRef& line, llvm::StringRef word);

/// Appends the character with this code point, or U+FFFD if there is none.
void append_character(std::string& text, unsigned code);
/// Ends a line of a label. The text of an event is on one line, so this leaves a single blank.
void break_line(std::string& text, llvm::StringRef& rest);

// Each of these reads the piece of a file. They throw Failure at the first error.
Diagram read_mermaid(const Sources& sources, Span piece);
Diagram read_plantuml(const Sources& sources, Span piece);

}  // namespace gtc::diagram
