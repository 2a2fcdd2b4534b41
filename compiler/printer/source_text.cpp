#include "compiler/printer/source_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/support/text.h"

namespace gtc {
namespace {

constexpr std::size_t line_width = 100;

/// From loosest to tightest.
enum class Precedence : std::uint8_t { alternatives, sequence, atom };

Precedence precedence_of(const WrittenType& type) {
  using Kind = WrittenType::Kind;
  if (type.kind == Kind::choice || type.kind == Kind::fork || type.kind == Kind::catching)
    return Precedence::alternatives;
  return type.kind == Kind::sequence && !type.operands.empty() ? Precedence::sequence
                                                               : Precedence::atom;
}

/// Writes a type on one line if it fits, and otherwise breaks it at its outermost operators.
class Layout {
 public:
  explicit Layout(bool breaks_lines) : breaks_lines_(breaks_lines) {}

  Translation out;

  void line(std::size_t indent) {
    out.add("\n" + std::string(indent, ' '));
    column_ = indent;
  }

  void put(std::string_view text) {
    out.add(text);
    column_ += text.size();
  }
  void put(std::string_view text, Span span) {
    out.add(text, span);
    column_ += text.size();
  }

  void describe(llvm::StringRef description) {
    if (description.empty()) return;
    for (const llvm::StringRef each : llvm::split(description, '\n')) {
      put(llvm::StringRef("/// " + printable(each)).rtrim());
      line(0);
    }
  }

  void declare(const WrittenDeclaration& declaration) {
    describe(declaration.description);
    const std::vector<std::string_view> lines = wrapped_lines(declaration.text, line_width - 5);
    for (const auto [number, each] : llvm::enumerate(lines)) {
      if (number > 0) line(4);
      put(each, declaration.span);
    }
    put(";");
    line(0);
  }

  void define(const WrittenDefinition& definition) {
    describe(definition.description);
    put(definition.head, definition.span);
    put(" =");
    if (precedence_of(definition.body) == Precedence::alternatives && !fits(definition.body, 2)) {
      broken(definition.body, 2);
    } else {
      put(" ");
      write(definition.body, Precedence::alternatives, 2);
    }
    put(";");
    line(0);
  }

  /// `indent` is that of any further lines.
  void write(const WrittenType& type, Precedence least, std::size_t indent) {
    using Kind = WrittenType::Kind;
    if (precedence_of(type) < least) {
      enclose("(", type, ")", indent);
    } else if (type.kind == Kind::repetition) {
      write(type.operands.front(), Precedence::atom, indent);
      put(type.text, type.span);
    } else if (type.kind == Kind::each) {
      put(type.text, type.span);
      enclose(" { ", type.operands.front(), " }", indent);
    } else if (type.kind == Kind::let) {
      put(type.text, type.span);
      enclose(" in (", type.operands.front(), ")", indent);
    } else if (type.operands.empty()) {
      put(type.kind == Kind::sequence ? "end" : type.text, type.span);
    } else if (type.kind == Kind::sequence) {
      sequence(type, indent);
    } else {
      llvm::interleave(
          type.operands,
          [&](const WrittenType& each) { write(each, Precedence::sequence, indent); },
          [&] { put(concat(" ", sign_of(type), " ")); });
    }
  }

 private:
  static const char* sign_of(const WrittenType& alternatives) {
    if (alternatives.kind == WrittenType::Kind::catching) return "catch";
    return alternatives.kind == WrittenType::Kind::choice ? "+" : "|";
  }

  /// The width on one line, give or take some brackets, or any number above `most` if it is that.
  static std::size_t width_of(const WrittenType& type, std::size_t most) {
    std::size_t width = type.text.size() + (type.operands.empty() ? 0 : 2);
    for (const WrittenType& each : type.operands) {
      if (width > most) break;
      width += width_of(each, most - width) + (&each == type.operands.data() ? 0 : 3);
    }
    return width;
  }

  /// Whether it fits on this line, after `more` columns.
  bool fits(const WrittenType& type, std::size_t more) const {
    return !breaks_lines_ || column_ + more + width_of(type, line_width) + 3 <= line_width;
  }

  void enclose(llvm::StringRef opening, const WrittenType& type, std::string_view closing,
               std::size_t indent) {
    if (fits(type, opening.size())) {
      put(opening);
      write(type, Precedence::alternatives, indent);
    } else {
      put(opening.rtrim());
      broken(type, indent);
    }
    put(closing);
  }

  /// Starts on a new line, and puts each alternative on its own, after its operator.
  void broken(const WrittenType& type, std::size_t indent) {
    line(indent);
    if (precedence_of(type) != Precedence::alternatives) {
      write(type, Precedence::sequence, indent + 2);
      return;
    }
    put("  ");
    llvm::interleave(
        type.operands,
        [&](const WrittenType& each) { write(each, Precedence::sequence, indent + 4); },
        [&] {
          line(indent);
          put(concat(sign_of(type), " "));
        });
  }

  void sequence(const WrittenType& type, std::size_t indent) {
    const WrittenType* previous = nullptr;
    for (const WrittenType& each : type.operands) {
      if (previous != nullptr) {
        // What is too long for any line opens its bracket here, if there is some room left.
        const bool is_long =
            !each.operands.empty() && indent + width_of(each, line_width) + 5 > line_width;
        const bool stays =
            fits(each, 3) || (is_long && column_ + each.text.size() + 9 < line_width);
        put(previous->kind == WrittenType::Kind::step ? " :" : " .");
        stays ? put(" ") : line(indent);
      }
      write(each, Precedence::atom, indent);
      previous = &each;
    }
  }

  bool breaks_lines_;
  std::size_t column_ = 0;
};

}  // namespace

Translation laid_out(const WrittenSpec& spec) {
  using Group = WrittenDeclaration::Group;
  Layout layout(/*breaks_lines=*/true);
  const auto separate = [&] {
    if (!layout.out.text().empty() && !layout.out.text().ends_with("\n\n")) layout.line(0);
  };
  const auto declare = [&](std::initializer_list<Group> groups) {
    separate();
    for (const WrittenDeclaration& each : spec.declarations) {
      if (llvm::is_contained(groups, each.group)) layout.declare(each);
    }
  };
  const auto has = [&](Group group) {
    return llvm::is_contained(
        llvm::map_range(spec.declarations, std::mem_fn(&WrittenDeclaration::group)), group);
  };
  declare({Group::title, Group::roles});
  declare({Group::variables});
  declare({Group::messages});
  separate();
  for (const WrittenDefinition& each : spec.definitions) layout.define(each);
  if (has(Group::rules)) declare({Group::rules});
  if (has(Group::assertions)) declare({Group::assertions});
  return std::move(layout.out);
}

std::string source_text(const Protocol& protocol, const WritingOptions& options) {
  return laid_out(written_spec(protocol, options)).text();
}

std::string one_line(const WrittenType& type) {
  Layout layout(/*breaks_lines=*/false);
  layout.write(type, Precedence::alternatives, 0);
  return layout.out.text();
}

std::vector<std::string_view> wrapped_lines(std::string_view text, std::size_t width) {
  std::vector<std::string_view> lines;
  std::size_t start = 0;
  // The last blank of this line, and the last before a clause or after a comma, which reads better.
  std::size_t blank = 0;
  std::size_t clause = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_in_string && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_in_string = !is_in_string;
    } else if (!is_in_string && text[at] == ' ' && at > start) {
      blank = at;
      const std::string_view rest = text.substr(at);
      if (text[at - 1] == ',' || rest.starts_with(" where ") || rest.starts_with(" do ") ||
          rest.starts_with(" and "))
        clause = at;
    }
    if (at < start + width || blank <= start) continue;
    const std::size_t end = clause > start + (width / 3) ? clause : blank;
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  lines.push_back(text.substr(start));
  return lines;
}

}  // namespace gtc
