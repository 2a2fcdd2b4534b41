#include "backends/cpp/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Format.h>

#include "backends/cpp/text_template.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// The words of a list in which a line that starts with `#` is a comment.
llvm::StringSet<> words_of(llvm::StringRef list) {
  llvm::StringSet<> words;
  for (const llvm::StringRef line : llvm::split(list, '\n')) {
    if (line.starts_with("#")) continue;
    for (const llvm::StringRef word : llvm::split(line, ' ')) words.insert(word);
  }
  return words;
}

bool is_reserved(llvm::StringRef name) {
  static const llvm::StringSet<> reserved = words_of(template_text("reserved_names.txt"));
  return reserved.contains(name);
}

bool is_global(llvm::StringRef name) {
  static const llvm::StringSet<> globals = words_of(template_text("global_names.txt"));
  return globals.contains(name);
}

/// `name` rewritten as an identifier that is not reserved for the compiler or for gtc's macros.
std::string spelling(std::string_view name) {
  std::string spelt;
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(name, units);
  bool is_after_gap = false;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto c = static_cast<char>(units[i]);
    std::string piece;
    if (units[i] > 0x7F) {
      piece = concat("u", llvm::format_hex_no_prefix(units[i], 4));
    } else if (llvm::isAlnum(c) || c == '_') {
      piece = c;
    } else if (c == '-' && i > 0 && units[i - 1] == '[') {
      piece = "minus_";
    }
    if (is_after_gap && !piece.empty() && piece != "_" && !spelt.ends_with('_')) spelt += '_';
    is_after_gap = piece.empty() && !spelt.empty();
    spelt += piece;
  }
  const bool is_compiler_reserved = spelt.size() > 1 && spelt[0] == '_' &&
                                    (spelt[1] == '_' || llvm::toLower(spelt[1]) != spelt[1]);
  if (spelt.empty() || spelt == "_" || llvm::isDigit(spelt.front()) || is_compiler_reserved ||
      spelt.starts_with("GT_"))
    return "gt_" + spelt;
  return spelt;
}

/// "HTTPServer2Go" gives "http_server2_go".
std::string snake_case(std::string_view name) {
  const auto is_upper = [](char c) { return llvm::toLower(c) != c; };
  const auto is_lower = [](char c) { return llvm::toUpper(c) != c; };
  std::string words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_upper(name[i]) && llvm::isAlnum(name[i - 1]) &&
        (!is_upper(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1])))) {
      words += '_';
    }
    words += llvm::toLower(name[i]);
  }
  return words;
}

}  // namespace

std::vector<std::string> identifiers(std::span<const std::string> wanted,
                                     std::initializer_list<std::string_view> taken) {
  llvm::StringSet<> used;
  for (const std::string_view name : taken) used.insert(name);
  const auto claim = [&](const std::string& name) {
    return !is_reserved(name) && used.insert(name).second;
  };

  std::vector<std::string> names(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (spelling(wanted[i]) == wanted[i] && claim(wanted[i])) names[i] = wanted[i];
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!names[i].empty()) continue;
    names[i] = spelling(wanted[i]);
    while (!claim(names[i])) names[i] += '_';
  }
  return names;
}

bool has_struct(const Message& message) {
  return !message.timer && (!message.fields.empty() || !message.mentions.empty());
}

ScopeNames::ScopeNames(const Protocol& protocol) {
  std::vector<std::string> wanted;
  for (const Message& message : protocol.messages) {
    if (has_struct(message)) wanted.push_back(message.name);
  }
  const std::size_t struct_count = wanted.size();
  for (const Family& family : protocol.families) wanted.push_back(family.name);
  const bool is_plain = !monitor_reads_values(protocol);
  structs = identifiers(wanted, {"Monitor", "Symbol", "name", "detail", "gt", "std",
                                 is_plain ? "" : "Inputs", is_plain ? "" : "Vars"});
  families.assign(structs.begin() + static_cast<std::ptrdiff_t>(struct_count), structs.end());
  structs.resize(struct_count);
}

std::string default_namespace(std::string_view protocol_name) {
  const std::string name = spelling(snake_case(protocol_name));
  return is_valid_namespace(name) ? name : name + "_";
}

bool is_valid_namespace(std::string_view name) {
  return !is_global(llvm::StringRef(name).split("::").first) &&
         llvm::all_of(llvm::split(name, "::"), [](llvm::StringRef part) {
           return spelling(part) == part && !is_reserved(part) && part != "std" && part != "gt";
         });
}

}  // namespace gtc::cpp
