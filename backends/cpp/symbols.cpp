#include "backends/cpp/header_parts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <algorithm>

#include "backends/cpp/literals.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// The function is a nest of switches, one level for each index. `enumerator_of` gives the name of
/// a message's own symbol.
void write_family(llvm::raw_ostream& out, const Alphabet& alphabet, const Family& family,
                  const std::string& name,
                  llvm::function_ref<std::string(MessageId)> enumerator_of) {
  const std::size_t count = family.members.front().first.size();
  const auto parameter = [&](std::size_t i) { return count == 1 ? "i" : concat("i", i + 1); };
  const auto line = [&](std::size_t depth) -> llvm::raw_ostream& {
    return out.indent(static_cast<unsigned>(2 * depth));
  };
  out << "/// A member of the family " << family.name
      << ". Any other index gives a symbol that is `unknown`.\n"
      << "constexpr Symbol " << name << '(';
  for (std::size_t i = 0; i < count; ++i)
    out << (i == 0 ? "" : ", ") << "std::int64_t " << parameter(i);
  out << ") {\n  switch (" << parameter(0) << ") {\n";

  Indices open;  // the cases that the next line is in
  const auto close_to = [&](std::size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      line(open.size() + 2) << "default: break;\n";
      line(open.size() + 1) << "} break;\n";
    }
  };
  for (const auto& [indices, message] : family.members) {
    if (!alphabet.own_symbol[message]) continue;
    close_to(static_cast<std::size_t>(std::ranges::mismatch(open, indices).in1 - open.begin()));
    for (; open.size() + 1 < count; open.push_back(indices[open.size()])) {
      line(open.size() + 2) << "case " << integer_literal(indices[open.size()]) << ": switch ("
                            << parameter(open.size() + 1) << ") {\n";
    }
    line(count + 1) << "case " << integer_literal(indices.back())
                    << ": return Symbol::" << enumerator_of(message) << ";\n";
  }
  close_to(0);
  out << "    default: break;\n  }\n  return static_cast<Symbol>(" << alphabet.symbols.size()
      << ");\n}\n\n";
}

}  // namespace

std::vector<Enumerator> enumerators_of(const Vocabulary& vocabulary,
                                       std::initializer_list<std::string_view> taken) {
  const Protocol& protocol = vocabulary.protocol();
  const Alphabet& alphabet = vocabulary.alphabet();
  std::vector<Enumerator> enumerators;
  IdVector<SymbolId, bool> is_named(alphabet.symbols.size());
  for (const MessageId id : protocol.messages.ids()) {
    const std::optional<SymbolId> symbol = alphabet.own_symbol[id];
    if (!symbol) continue;
    enumerators.push_back({*symbol, &protocol.messages[id], protocol.messages[id].name});
    is_named[*symbol] = true;
  }
  const auto name_of = [&](MessageId id) { return protocol.messages[id].name; };
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    if (is_named[symbol]) continue;
    enumerators.push_back(
        {symbol, nullptr,
         llvm::join(llvm::map_range(alphabet.symbols[symbol].messages, name_of), "_and_")});
  }
  const std::vector<std::string> spelt =
      identifiers(texts_of(enumerators, &Enumerator::name), taken);
  for (std::size_t i = 0; i < spelt.size(); ++i) enumerators[i].name = spelt[i];
  return enumerators;
}

void write_enumerators(llvm::raw_ostream& out, const Protocol& protocol,
                       const std::vector<Enumerator>& enumerators, std::string_view prefix) {
  constexpr unsigned widest_aligned = 32;
  unsigned width = 0;
  const std::vector<std::string> lines = texts_of(enumerators, [&](const Enumerator& each) {
    return concat(prefix, each.name, " = ", index(each.symbol), ",");
  });
  for (const std::string& line : lines) {
    if (line.size() <= widest_aligned + prefix.size())
      width = std::max(width, static_cast<unsigned>(line.size()));
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Message* message = enumerators[i].message;
    if (message != nullptr) out << comment_lines("  ///", message->description);
    out << "  " << llvm::left_justify(lines[i], width) << "  ///< "
        << (message != nullptr ? comment(to_text(protocol, *message)) : "matches all of these")
        << '\n';
  }
}

void fill_symbols(Holes& holes, const Vocabulary& vocabulary, const ScopeNames& names) {
  const Protocol& protocol = vocabulary.protocol();
  const std::vector<Enumerator> enumerators = enumerators_of(vocabulary);
  write_enumerators(holes.stream("enumerators"), protocol, enumerators);
  std::map<const Message*, std::string> name_of;
  for (const Enumerator& each : enumerators) name_of[each.message] = each.name;
  llvm::raw_ostream& out = holes.stream("families");
  for (const auto& [family, name] : llvm::zip(protocol.families, names.families))
    write_family(out, vocabulary.alphabet(), family, name,
                 [&](MessageId id) { return name_of[&protocol.messages[id]]; });
}

}  // namespace gtc::cpp
