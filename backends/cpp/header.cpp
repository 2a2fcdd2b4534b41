#include "backends/cpp/header.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/xxhash.h>

#include <functional>
#include <map>
#include <vector>

#include "backends/cpp/embedded.h"
#include "backends/cpp/lazy_tables.h"
#include "backends/cpp/literals.h"
#include "backends/cpp/message_structs.h"
#include "backends/cpp/names.h"
#include "backends/cpp/tables.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// One for each message, and one for each symbol that is no message's own.
void write_enumerators(llvm::raw_ostream& out, const Protocol& protocol, const Alphabet& alphabet) {
  struct Enumerator {
    SymbolId symbol;
    std::string remark;
  };
  std::vector<Enumerator> enumerators;
  std::vector<std::string> wanted;
  IdVector<SymbolId, bool> is_named(alphabet.symbols.size());
  for (const MessageId id : protocol.messages.ids()) {
    const std::optional<SymbolId> symbol = alphabet.own_symbol[id];
    if (!symbol) continue;
    enumerators.push_back({*symbol, to_text(protocol, protocol.messages[id])});
    wanted.push_back(protocol.messages[id].name);
    is_named[*symbol] = true;
  }
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    if (is_named[symbol]) continue;
    enumerators.push_back({symbol, "matches all of these"});
    wanted.push_back(
        llvm::join(llvm::map_range(alphabet.symbols[symbol].messages,
                                   [&](MessageId id) { return protocol.messages[id].name; }),
                   "_and_"));
  }

  constexpr unsigned widest_aligned = 32;
  std::vector<std::string> lines = identifiers(wanted);
  unsigned width = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] += concat(" = ", index(enumerators[i].symbol), ",");
    if (lines[i].size() <= widest_aligned)
      width = std::max(width, static_cast<unsigned>(lines[i].size()));
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    out << "  " << llvm::left_justify(lines[i], width) << "  ///< "
        << comment(enumerators[i].remark) << '\n';
  }
}

/// The runtime's files all stand in the header, so they must not include one another.
void write_runtime(llvm::raw_ostream& out, llvm::StringRef runtime) {
  bool was_include = false;
  for (const llvm::StringRef line : llvm::split(runtime.rtrim(), '\n')) {
    const bool is_include = line.startswith("#include \"");
    if (!is_include && !(was_include && line.empty())) out << line << '\n';
    was_include = is_include;
  }
}

using Holes = std::map<llvm::StringRef, std::function<void()>>;

/// Copies `form`, and calls the function of each `@hole@` in it. What they write is never searched
/// for holes.
void fill_in(llvm::raw_ostream& out, llvm::StringRef form, const Holes& holes) {
  bool is_hole = false;
  for (const llvm::StringRef piece : llvm::split(form, '@')) {
    if (is_hole) {
      holes.at(piece)();
    } else {
      out << piece;
    }
    is_hole = !is_hole;
  }
}

/// What differs between the engines.
struct Engine {
  std::string summary;
  std::string_view promise;
  /// How each function of Monitor is declared.
  std::string_view specifier;
  std::string_view container;
  std::string_view forward_declarations;
  std::string_view expected_type;
  std::string_view saved_type;
  std::string_view state;
  std::string_view runtime;
  std::string_view definitions;
  std::uint64_t fingerprint;
  std::function<void(llvm::raw_ostream&)> write_tables;
};

std::string header(const Compiled& compiled, const Engine& engine, const std::string& name_space) {
  const Protocol& protocol = compiled.protocol;
  const Alphabet& alphabet = compiled.alphabet;
  const MessageStructs structs(protocol, name_space, engine.specifier);
  const auto hex = [](std::uint64_t number) {
    return llvm::format_hex_no_prefix(number, 16, /*Upper=*/true);
  };

  // The guard is a hash of all that sets this header apart. Two different ones for one namespace
  // then clash, where a guard named after the namespace would hide the second.
  std::string symbols;
  llvm::raw_string_ostream symbol_stream(symbols);
  write_alphabet(symbol_stream, alphabet);
  std::string identity = concat(name_space, " ", engine.fingerprint, symbols);
  for (const Message& message : protocol.messages)
    identity += concat(message.name, "=", to_text(protocol, message), ";");
  const std::uint64_t guard = llvm::xxHash64(identity);

  std::string text;
  llvm::raw_string_ostream out(text);
  const auto plain = [&out](std::string_view piece) { return [&out, piece] { out << piece; }; };
  fill_in(out, embedded::monitor,
          {
              {"title", [&] { out << comment(name_or_string(protocol.name)); }},
              {"summary", plain(engine.summary)},
              {"promise", plain(engine.promise)},
              {"guard", [&] { out << "GT_MONITOR_" << hex(guard); }},
              {"container", plain(engine.container)},
              {"forward", plain(engine.forward_declarations)},
              {"namespace", plain(name_space)},
              {"symbol_type",
               [&] { out << "std::uint" << 8 * bytes_for(alphabet.symbols.size()) << "_t"; }},
              {"enumerators", [&] { write_enumerators(out, protocol, alphabet); }},
              {"structs", [&] { structs.write_structs(out); }},
              {"struct_declarations", [&] { structs.write_declarations(out); }},
              {"struct_definitions", [&] { structs.write_definitions(out); }},
              {"inline", plain(engine.specifier)},
              {"expected", plain(engine.expected_type)},
              {"saved", plain(engine.saved_type)},
              {"state", plain(engine.state)},
              {"runtime", [&] { write_runtime(out, engine.runtime); }},
              {"fingerprint", [&] { out << hex(engine.fingerprint); }},
              {"tables", [&] { engine.write_tables(out); }},
              {"alphabet", plain(symbols)},
              {"definitions", plain(engine.definitions)},
          });
  return text;
}

}  // namespace

std::string table_header(const Compiled& compiled, const Automaton& automaton,
                         const std::string& name_space) {
  return header(
      compiled,
      {.summary = concat("Its minimal automaton has ", counted(automaton.state_count(), "state"),
                         " and ", counted(automaton.edge_count(), "transition"), "."),
       .promise = "It never allocates or throws, and has no global state.",
       .specifier = "constexpr",
       .container = "array",
       .forward_declarations = "template <class Symbol>\nclass Expected;  // a range of symbols",
       .expected_type = "gt::v1::Expected<Symbol>",
       .saved_type = "std::array<std::uint8_t, 16>",
       .state = "std::uint32_t state_;",
       .runtime = embedded::table_runtime,
       .definitions = embedded::table_engine,
       .fingerprint = fingerprint(compiled, automaton),
       .write_tables =
           [&](llvm::raw_ostream& out) { write_transitions(out, compiled, automaton); }},
      name_space);
}

std::string lazy_header(const Compiled& compiled, const std::string& name_space) {
  const LazyData data = lazy_data(compiled.alphabet, *compiled.lazy);
  return header(compiled,
                {.summary = "It is lazy: it works each state out when it gets there.",
                 .promise = "It allocates, and has no global state.",
                 .specifier = "inline",
                 .container = "vector",
                 .forward_declarations = "namespace detail {\nstruct Alternative;\n}",
                 .expected_type = "std::vector<Symbol>",
                 .saved_type = "std::vector<std::uint8_t>",
                 .state = "std::vector<gt::v1::detail::Alternative> state_;",
                 .runtime = embedded::lazy_runtime,
                 .definitions = embedded::lazy_engine,
                 .fingerprint = data.fingerprint,
                 .write_tables = [&](llvm::raw_ostream& out) { out << data.text; }},
                name_space);
}

}  // namespace gtc::cpp
