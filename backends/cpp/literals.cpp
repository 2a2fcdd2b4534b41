#include "backends/cpp/literals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

constexpr std::size_t longest_list = 4096;
constexpr std::size_t longest_row = 24;
constexpr std::size_t longest_comment = 200;

}  // namespace

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (!llvm::isPrint(c)) {
      literal += concat(llvm::format("\\%03o", static_cast<unsigned char>(c)));
      continue;
    }
    if (c == '"' || c == '\\' || c == '?') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

std::string sized_literal(std::string_view text) {
  return concat("{", string_literal(text), ", ", text.size(), "}");
}

std::string integer_literal(std::int64_t number) {
  // C++ has no negative literals, and the positive one for this number does not fit.
  return number == std::numeric_limits<std::int64_t>::min() ? "INT64_MIN" : std::to_string(number);
}

std::string floating_literal(double number) {
  const std::string digits = to_text(number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string value_expression(const Literal& literal) {
  if (const auto* text = std::get_if<std::string>(&literal))
    return "std::string_view" + sized_literal(*text);
  if (const auto* number = std::get_if<double>(&literal)) return floating_literal(*number);
  if (const auto* integer = std::get_if<std::int64_t>(&literal)) return integer_literal(*integer);
  return std::get<bool>(literal) ? "true" : "false";
}

std::string shortcut_text(const gt::detail::Shortcut& each) {
  const auto key = [](const gt::detail::NameKey& name) {
    return concat("{0x", llvm::utohexstr(name.head), ", 0x", llvm::utohexstr(name.tail), ", ",
                  name.size, "U}, ");
  };
  return concat("{", key(each.label), key(each.from), key(each.to), each.from_mask, ", ",
                each.to_mask, ", ", each.constant, ", ", each.next, "}");
}

std::string comment(std::string_view text) {
  const std::string shown = printable(shortened(text, longest_comment));
  const llvm::StringRef trimmed = llvm::StringRef(shown).rtrim();
  return trimmed.ends_with("\\") || trimmed.ends_with("?\?/") ? shown + "." : shown;
}

std::string comment_lines(std::string_view margin, const std::string& text) {
  if (text.empty()) return "";
  std::string lines;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    lines += concat(margin, line.empty() ? "" : " ", comment(line), "\n");
  return lines;
}

std::size_t bytes_for(std::size_t largest) {
  if (largest <= std::numeric_limits<std::uint8_t>::max()) return 1;
  return largest <= std::numeric_limits<std::uint16_t>::max() ? 2 : 4;
}

std::string_view element_type(std::size_t largest) {
  if (bytes_for(largest) == 1) return "unsigned char";
  return bytes_for(largest) == 2 ? "char16_t" : "char32_t";
}

void write_array(llvm::raw_ostream& out, std::string_view name, std::size_t largest,
                 std::span<const std::uint32_t> numbers, std::size_t row) {
  const bool is_list = row > 0 && !numbers.empty() && numbers.size() <= longest_list;
  const std::string_view prefix = std::array{"", "u", "U"}.at(bytes_for(largest) / 2);
  if (!is_list || row > longest_row) row = longest_row;

  out << "inline constexpr " << element_type(largest) << ' ' << name
      << (is_list ? "[] = {" : "[] =");
  if (numbers.empty()) out << ' ' << prefix << "\"\"";
  for (std::size_t first = 0; first < numbers.size(); first += row) {
    out << "\n   ";
    if (!is_list) out << ' ' << prefix << '"';
    for (const std::uint32_t number :
         numbers.subspan(first, std::min(row, numbers.size() - first))) {
      if (is_list) {
        out << ' ' << number << ',';
      } else {
        (out << "\\x").write_hex(number);
      }
    }
    if (!is_list) out << '"';
  }
  out << (is_list ? "\n};\n" : ";\n");
}

}  // namespace gtc::cpp
