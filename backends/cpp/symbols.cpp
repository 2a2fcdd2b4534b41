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

/// One enumerator of `Symbol`. Each message that has a symbol of its own gets one, and so does each
/// symbol that is no message's own.
struct Enumerator {
  SymbolId symbol;
  /// Null if the symbol is no message's own.
  const Message* message;
};

/// `lines` starts out with the name of each enumerator.
void write_enumerators(llvm::raw_ostream& out, const Protocol& protocol,
                       const std::vector<Enumerator>& enumerators, std::vector<std::string> lines) {
  constexpr unsigned widest_aligned = 32;
  unsigned width = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] += concat(" = ", index(enumerators[i].symbol), ",");
    if (lines[i].size() <= widest_aligned)
      width = std::max(width, static_cast<unsigned>(lines[i].size()));
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Message* message = enumerators[i].message;
    if (message != nullptr) out << comment_lines("  ///", message->description);
    out << "  " << llvm::left_justify(lines[i], width) << "  ///< "
        << (message != nullptr ? comment(to_text(protocol, *message)) : "matches all of these")
        << '\n';
  }
}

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

void fill_symbols(Holes& holes, const Vocabulary& vocabulary, const ScopeNames& names) {
  const Protocol& protocol = vocabulary.protocol();
  const Alphabet& alphabet = vocabulary.alphabet();
  std::vector<Enumerator> enumerators;
  std::vector<std::string> wanted;
  IdVector<MessageId, std::size_t> positions;
  IdVector<SymbolId, bool> is_named(alphabet.symbols.size());
  for (const MessageId id : protocol.messages.ids()) {
    positions.add(enumerators.size());
    const std::optional<SymbolId> symbol = alphabet.own_symbol[id];
    if (!symbol) continue;
    enumerators.push_back({*symbol, &protocol.messages[id]});
    wanted.push_back(protocol.messages[id].name);
    is_named[*symbol] = true;
  }
  const auto name_of = [&](MessageId id) { return protocol.messages[id].name; };
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    if (is_named[symbol]) continue;
    enumerators.push_back({symbol, nullptr});
    wanted.push_back(
        llvm::join(llvm::map_range(alphabet.symbols[symbol].messages, name_of), "_and_"));
  }
  const std::vector<std::string> spelt = identifiers(wanted);
  write_enumerators(holes.stream("enumerators"), protocol, enumerators, spelt);
  llvm::raw_ostream& out = holes.stream("families");
  for (const auto& [family, name] : llvm::zip(protocol.families, names.families))
    write_family(out, alphabet, family, name, [&](MessageId id) { return spelt[positions[id]]; });
}

}  // namespace gtc::cpp
