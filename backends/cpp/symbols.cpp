#include "backends/cpp/symbols.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <algorithm>

#include "backends/cpp/literals.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {

SymbolWriter::SymbolWriter(const Protocol& protocol, const Alphabet& alphabet,
                           const ScopeNames& names)
    : protocol_(protocol), alphabet_(alphabet), scope_names_(names) {
  std::vector<std::string> wanted;
  IdVector<SymbolId, bool> is_named(alphabet.symbols.size());
  for (const MessageId id : protocol.messages.ids()) {
    enumerator_of_.add(enumerators_.size());
    const std::optional<SymbolId> symbol = alphabet.own_symbol[id];
    if (!symbol) continue;
    enumerators_.push_back({*symbol, &protocol.messages[id]});
    wanted.push_back(protocol.messages[id].name);
    is_named[*symbol] = true;
  }
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    if (is_named[symbol]) continue;
    enumerators_.push_back({symbol, nullptr});
    wanted.push_back(
        llvm::join(llvm::map_range(alphabet.symbols[symbol].messages,
                                   [&](MessageId id) { return protocol.messages[id].name; }),
                   "_and_"));
  }
  names_ = identifiers(wanted);
}

void SymbolWriter::write_enumerators(llvm::raw_ostream& out) const {
  constexpr unsigned widest_aligned = 32;
  std::vector<std::string> lines = names_;
  unsigned width = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] += concat(" = ", index(enumerators_[i].symbol), ",");
    if (lines[i].size() <= widest_aligned)
      width = std::max(width, static_cast<unsigned>(lines[i].size()));
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Message* message = enumerators_[i].message;
    if (message != nullptr) out << comment_lines("  ///", message->description);
    out << "  " << llvm::left_justify(lines[i], width) << "  ///< "
        << (message != nullptr ? comment(to_text(protocol_, *message)) : "matches all of these")
        << '\n';
  }
}

void SymbolWriter::write_families(llvm::raw_ostream& out) const {
  for (std::size_t i = 0; i < protocol_.families.size(); ++i)
    write_family(out, protocol_.families[i], scope_names_.families[i]);
}

/// The function is a nest of switches, one level for each index.
void SymbolWriter::write_family(llvm::raw_ostream& out, const Family& family,
                                const std::string& name) const {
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
    if (!alphabet_.own_symbol[message]) continue;
    close_to(static_cast<std::size_t>(std::ranges::mismatch(open, indices).in1 - open.begin()));
    for (; open.size() + 1 < count; open.push_back(indices[open.size()])) {
      line(open.size() + 2) << "case " << integer_literal(indices[open.size()]) << ": switch ("
                            << parameter(open.size() + 1) << ") {\n";
    }
    line(count + 1) << "case " << integer_literal(indices.back())
                    << ": return Symbol::" << names_[enumerator_of_[message]] << ";\n";
  }
  close_to(0);
  out << "    default: break;\n  }\n  return static_cast<Symbol>(" << alphabet_.symbols.size()
      << ");\n}\n\n";
}

}  // namespace gtc::cpp
