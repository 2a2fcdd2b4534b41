#include "backends/cpp/header.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/xxhash.h>

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "backends/cpp/embedded.h"
#include "backends/cpp/lazy_tables.h"
#include "backends/cpp/literals.h"
#include "backends/cpp/message_structs.h"
#include "backends/cpp/names.h"
#include "backends/cpp/symbols.h"
#include "backends/cpp/tables.h"
#include "backends/cpp/timer_tables.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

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
  std::set<std::string_view> includes;
  std::string_view forward_declarations;
  std::string_view expected_type;
  std::string saved_type;
  std::string_view state;
  /// What must be defined for that member.
  std::string state_type = {};
  std::string runtime;
  std::string_view definitions;
  /// An expression that takes the first symbols of a `run`, and gives their number.
  std::string_view head_start;
  std::uint64_t fingerprint;
  std::function<void(llvm::raw_ostream&)> write_tables;
};

/// What the timers add to a saved state.
std::size_t timer_bytes(const Protocol& protocol) {
  return protocol.timers.empty() ? 0 : 8 * (protocol.timers.size() + 1);
}

/// The `///` comments that are not on a message, as paragraphs of the opening comment.
std::string description(const Protocol& protocol) {
  std::string text =
      comment_lines("//", protocol.description) + (protocol.description.empty() ? "" : "//\n");
  for (const Remark& remark : protocol.remarks)
    text += concat("// ", comment(remark.signature), "\n",
                   comment_lines("//    ", remark.description), "//\n");
  return text;
}

/// A hash of all that sets this header apart. Two different ones for one namespace then clash,
/// where a guard named after the namespace would hide the second.
std::uint64_t guard_of(const Protocol& protocol, std::string identity) {
  for (const Message& message : protocol.messages)
    identity += concat(message.name, "=", to_text(protocol, message), ";");
  return llvm::xxHash64(identity);
}

std::string header(const Compiled& compiled, const Engine& engine, const std::string& name_space) {
  const Protocol& protocol = compiled.protocol;
  const Alphabet& alphabet = compiled.alphabet;
  const ScopeNames names(protocol);
  const Symbols symbols(protocol, alphabet, names);
  const MessageStructs structs(protocol, names, name_space, engine.specifier);
  const bool is_timed = !protocol.timers.empty();
  const Arrays timers = is_timed ? timer_data(protocol, alphabet) : Arrays{"", 0};
  const std::uint64_t fingerprint = engine.fingerprint + timers.fingerprint;
  const auto timeouts = static_cast<std::size_t>(llvm::count_if(
      protocol.timers, [](const Timer& timer) { return timer.timeout.has_value(); }));
  std::set<std::string_view> includes = engine.includes;
  if (is_timed) includes.insert({"array", "optional"});
  std::string classifier;
  llvm::raw_string_ostream classifier_stream(classifier);
  write_alphabet(classifier_stream, alphabet);

  std::string text;
  llvm::raw_string_ostream out(text);
  Holes holes;
  const auto plain = [&out](const auto& piece) { return [&out, piece] { out << piece; }; };
  const auto form = [&](std::string_view inner) {
    return [&, inner] { fill_in(out, inner, holes); };
  };
  const auto if_timed = [&](std::string_view piece) { return is_timed ? piece : ""; };
  const auto hex = [](std::uint64_t number) {
    return llvm::format_hex_no_prefix(number, 16, /*Upper=*/true);
  };
  holes = {
      {"title", plain(comment(name_or_string(protocol.name)))},
      {"summary", plain(engine.summary)},
      {"description", plain(description(protocol))},
      {"promise", plain(engine.promise)},
      {"guard",
       plain(concat("GT_MONITOR_",
                    hex(guard_of(protocol, concat(name_space, " ", fingerprint, classifier)))))},
      {"includes",
       [&] {
         for (const std::string_view name : includes) out << "#include <" << name << ">\n";
       }},
      {"forward",
       plain(concat(
           if_timed("class Time;      // converts from any time point or duration of std::chrono\n"
                    "template <class Symbol, std::size_t timeouts, std::size_t deadlines>\n"
                    "struct Fired;  // a range of symbols, and has `missed`\n"),
           engine.forward_declarations))},
      {"namespace", plain(name_space)},
      {"symbol_type", plain(concat("std::uint", 8 * bytes_for(alphabet.symbols.size()), "_t"))},
      {"enumerators", [&] { symbols.write_enumerators(out); }},
      {"families", [&] { symbols.write_families(out); }},
      {"structs", [&] { structs.write_structs(out); }},
      {"struct_declarations", [&] { structs.write_declarations(out); }},
      {"struct_definitions", [&] { structs.write_definitions(out); }},
      {"timed_api", form(if_timed(embedded::timed_api))},
      {"timeout_count", plain(timeouts)},
      {"deadline_count", plain(protocol.timers.size() - timeouts)},
      {"timer_bytes", plain(timer_bytes(protocol))},
      {"inline", plain(engine.specifier)},
      {"expected", plain(engine.expected_type)},
      {"saved", plain(engine.saved_type)},
      {"state", plain(concat(engine.state,
                             if_timed(concat("\n  std::int64_t now_;\n  std::array<std::int64_t, ",
                                             protocol.timers.size(), "> dues_;"))))},
      {"state_type", plain(engine.state_type)},
      {"runtime",
       [&] { write_runtime(out, concat(engine.runtime, if_timed(embedded::timer_runtime))); }},
      {"fingerprint", plain(hex(fingerprint))},
      {"tables",
       [&] {
         engine.write_tables(out);
         out << timers.text;
       }},
      {"alphabet", plain(std::string_view(classifier))},
      {"head_start", plain(engine.head_start)},
      {"engine", plain(engine.definitions)},
      {"stepping", form(is_timed ? embedded::timed : embedded::untimed)},
  };
  fill_in(out, embedded::monitor, holes);
  return text;
}

}  // namespace

std::string table_header(const Compiled& compiled, const Automaton& automaton,
                         const std::string& name_space) {
  const std::size_t symbols = compiled.alphabet.symbols.size();
  // With timers, each step has more to do than to follow the table.
  const std::optional<Strides> strides =
      compiled.protocol.timers.empty() ? find_strides(automaton, compiled.system->labels(), symbols)
                                       : std::nullopt;
  return header(
      compiled,
      {.summary = concat("Its minimal automaton has ", counted(automaton.state_count(), "state"),
                         " and ", counted(automaton.edge_count(), "transition"), "."),
       .promise = "It never allocates or throws, and has no global state.",
       .specifier = "constexpr",
       .includes = {"array"},
       .forward_declarations = "template <class Symbol>\nclass Expected;  // a range of symbols",
       .expected_type = "gt::v1::Expected<Symbol>",
       .saved_type = concat("std::array<std::uint8_t, ", 16 + timer_bytes(compiled.protocol), ">"),
       .state = "std::uint32_t state_;",
       .runtime = concat(embedded::table_runtime, strides ? embedded::stride_runtime : ""),
       .definitions = embedded::table_engine,
       .head_start =
           strides ? "gt::v1::detail::run_blocks(detail::strides, state_, symbols, count)" : "0",
       .fingerprint = fingerprint(compiled, automaton),
       .write_tables =
           [&](llvm::raw_ostream& out) {
             write_transitions(out, compiled, automaton);
             if (strides) write_strides(out, *strides, automaton.state_count(), symbols);
           }},
      name_space);
}

std::string lazy_header(const Compiled& compiled, const std::string& name_space) {
  const std::optional<Lanes>& lanes = compiled.lanes;
  const Arrays data = lazy_data(compiled.alphabet, *compiled.lazy, lanes);
  return header(compiled,
                {.summary = "It is lazy: it works each state out when it gets there.",
                 .promise = "It allocates, and has no global state.",
                 .specifier = "inline",
                 .includes = {"array", "vector"},
                 .forward_declarations = "namespace detail {\nstruct Alternative;\n}",
                 .expected_type = "std::vector<Symbol>",
                 .saved_type = "std::vector<std::uint8_t>",
                 .state = lanes ? "detail::State state_;"
                                : "std::vector<gt::v1::detail::Alternative> state_;",
                 .state_type = lanes ? lane_state(*compiled.lazy, *lanes) : "",
                 .runtime = concat(embedded::lazy_runtime, lanes ? embedded::lane_runtime : ""),
                 .definitions = embedded::lazy_engine,
                 .head_start = "0",
                 .fingerprint = data.fingerprint,
                 .write_tables = [&](llvm::raw_ostream& out) { out << data.text; }},
                name_space);
}

}  // namespace gtc::cpp
