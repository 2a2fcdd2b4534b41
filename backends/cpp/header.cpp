#include "backends/cpp/header.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Format.h>

#include <functional>
#include <set>
#include <vector>

#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "backends/cpp/names.h"
#include "backends/cpp/table_plan.h"
#include "backends/cpp/text_template.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// The parts of a header that differ between the table engine and the lazy engine.
struct Engine {
  std::string summary;
  std::string_view promise;
  /// `constexpr` or `inline`, for each function of Monitor.
  std::string_view specifier;
  std::set<std::string_view> includes;
  std::string forward_declarations;
  std::string expected_type;
  std::string saved_type;
  /// The declaration of the member `state_`.
  std::string_view state;
  /// The definition of that member's type, if the header must give one.
  std::string state_type = {};
  /// The headers of runtime/gt/ that the engine needs. Those that they include are added.
  std::vector<llvm::StringRef> runtime;
  /// The template that defines `expected` and `can_end`.
  llvm::StringRef definitions;
  /// An expression with which `run` starts. It may take some symbols in bulk, and gives their
  /// number.
  std::string_view head_start = "0";
  std::uint64_t fingerprint = 0;
  std::function<void(llvm::raw_ostream&)> write_tables;
  /// Both are null without data, and `data_table` is null for a lazy monitor too.
  const DataCode* code = nullptr;
  const DataTable* data_table = nullptr;
  /// The table of the timers' conditions. Empty unless a timer's message has a `where`.
  std::string timer_conditions = {};
  /// The result of `dynamic_timer_code`, if the monitor needs it.
  std::string timer_functions = {};
  /// The result of `migration_table`, if the monitor needs one.
  std::string migration = {};
};

constexpr const char* plain_timed_step =
    "  const gt::v2::Verdict verdict = @engine_space@::step(detail::table, state_, @number@);\n"
    "  if (verdict) gt::v2::detail::set_timers(detail::timer_tables, now_, dues_.data(), "
    "number);\n";

void add_timer_code(Engine& engine, const Alphabet& alphabet, DataCode& code) {
  const bool is_dynamic = uses_dynamic_timers(code.protocol());
  if (is_dynamic || timers_have_conditions(code.protocol()))
    engine.timer_conditions = timer_conditions(code.protocol(), alphabet, code);
  if (!is_dynamic) return;
  engine.timer_functions = dynamic_timer_code(alphabet, code);
  engine.runtime.emplace_back("dynamic_timers.hpp");
  if (!code.is_table()) engine.includes.insert("string");
}

void fill_timed_code(Holes& holes, const Engine& engine, const Alphabet& alphabet) {
  for (const char* hole : {"dynamic_timers", "dynamic_api", "dynamic_members"}) holes.text(hole);
  holes.text("start_timers", "  for (std::int64_t& due : dues_) due = gt::v2::detail::unarmed;\n");
  holes.nested("advance", template_text("advance.hpp.in"));
  holes.nested("timed_step", engine.timer_conditions.empty()
                                 ? plain_timed_step
                                 : template_text("timer_conditions.hpp.in"));
  holes.text("allows_symbol_at", "Monitor(*this).step(symbol, now)");
  holes.text("allows_event_at", "Monitor(*this).step(event, now)");
  holes.text("timer_functions", engine.timer_functions);
  if (!engine.timer_functions.empty()) fill_dynamic_timers(holes, alphabet, *engine.code);
}

std::string migration_table(const EarlierTable& earlier, std::size_t states) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "// For saved states from before timeouts obeyed `where`: the state that each is now.\n";
  write_array(out, "earlier_states", states, earlier.states);
  out << "inline constexpr gt::v2::detail::EarlierTable<" << element_type(states)
      << "> earlier_table{" << llvm::format_hex(earlier.fingerprint, 18) << ", "
      << earlier.states.size() << ", earlier_states};\n";
  return text;
}

std::string header(const Vocabulary& vocabulary, const Engine& engine,
                   const std::string& name_space) {
  const Protocol& protocol = vocabulary.protocol();
  const Alphabet& alphabet = vocabulary.alphabet();
  const bool is_timed = gtc::is_timed(protocol);
  const Arrays timers = is_timed ? timer_data(protocol, alphabet) : Arrays{"", 0};
  const auto timeouts = static_cast<std::size_t>(llvm::count_if(
      protocol.timers, [](const Timer& timer) { return timer.timeout.has_value(); }));
  std::set<std::string_view> includes = engine.includes;
  if (is_timed) includes.insert({"array", "optional"});
  for (const Message& message : protocol.messages) {
    if (std::ranges::any_of(message.fields, &FieldPattern::is_optional))
      includes.insert("optional");
  }
  std::string classifier;
  llvm::raw_string_ostream classifier_stream(classifier);
  write_alphabet(classifier_stream, alphabet);

  const auto if_timed = [&](std::string_view piece) { return is_timed ? piece : ""; };
  const auto hex = [](std::uint64_t number) {
    return llvm::format_hex_no_prefix(number, 16, /*Upper=*/true);
  };
  Holes holes;
  holes.text("title", title_of(vocabulary));
  holes.text("summary", engine.summary);
  holes.text("description", description_of(protocol));
  holes.text("promise", engine.promise);
  holes.text("api_place");
  holes.text("hot");
  holes.text("runtime_place", "below the API, in the runtime");
  holes.text("guard", "GT_MONITOR_",
             hex(guard_of(protocol, concat(name_space, " ", engine.fingerprint, classifier))));
  llvm::raw_ostream& include_lines = holes.stream("includes");
  for (const std::string_view name : includes) include_lines << "#include <" << name << ">\n";
  holes.text(
      "forward",
      if_timed("class Time;      // converts from any time point or duration of std::chrono\n"
               "template <class Symbol, std::size_t timeouts, std::size_t deadlines>\n"
               "struct Fired;  // a range of symbols, and has `missed`\n"),
      engine.forward_declarations);
  holes.text("namespace", name_space);
  holes.text("symbol_type", "std::uint", 8 * bytes_for(alphabet.symbols.size()), "_t");
  const ScopeNames names(protocol);
  fill_symbols(holes, vocabulary, names);
  fill_structs(holes, vocabulary, names, engine.code, name_space, engine.specifier);
  holes.nested("timed_api", if_timed(template_text("timed_api.hpp.in")));
  holes.text("timeout_count", timeouts);
  holes.text("deadline_count", protocol.timers.size() - timeouts);
  holes.text("timer_bytes", timer_bytes(protocol));
  holes.text("inline", engine.specifier);
  holes.text("expected", engine.expected_type);
  holes.text("saved", engine.saved_type);
  holes.text("state", engine.state,
             if_timed(concat("\n  std::int64_t now_;\n  std::array<std::int64_t, ",
                             timer_slots(protocol), "> dues_;")));
  holes.text("state_type", engine.state_type);
  std::vector<llvm::StringRef> runtime = engine.runtime;
  if (is_timed) runtime.emplace_back("time.hpp");
  holes.runtime("runtime", std::move(runtime));
  holes.text("fingerprint", hex(engine.fingerprint));
  holes.call("tables", [&](llvm::raw_ostream& out) {
    engine.write_tables(out);
    out << timers.text << engine.timer_conditions << engine.migration;
  });
  holes.text(
      "unless_earlier",
      !engine.migration.empty()
          ? " &&\n      !gt::v2::detail::restore_earlier(table, earlier_table, saved, read.number)"
          : "");
  holes.text("alphabet", classifier);
  holes.text("head_start", engine.head_start);
  holes.nested("engine", engine.definitions);
  holes.nested("stepping",
               is_timed ? template_text("timed.hpp.in") : template_text("untimed.hpp.in"));
  if (engine.code != nullptr) {
    fill_with_data(holes, is_timed, *engine.code, engine.data_table);
  } else {
    fill_without_data(holes, is_timed);
  }
  fill_timed_code(holes, engine, alphabet);
  return holes.fill("monitor.hpp.in");
}

}  // namespace

std::string table_header(const Dfa& dfa, const std::string& name_space,
                         const Capacities& capacities, const Budget& budget) {
  TablePlan plan(dfa, capacities, budget);
  const Protocol& protocol = dfa.protocol();
  const Automaton& automaton = dfa.automaton();
  const std::size_t symbols = dfa.alphabet().symbols.size();
  // With timers or data, each step has more to do than to follow the table.
  const std::optional<Strides> strides = protocol.timers.empty() && !dfa.has_data()
                                             ? find_strides(automaton, dfa.labels(), symbols)
                                             : std::nullopt;
  Engine engine{
      .summary = summary_of(automaton),
      .promise = "It never allocates or throws, and has no global state.",
      .specifier = "constexpr",
      .includes = {"array"},
      .forward_declarations = "template <class Symbol>\nclass Expected;  // a range of symbols",
      .expected_type = "gt::v2::Expected<Symbol>",
      .saved_type = concat("std::array<std::uint8_t, ", plan.saved_bytes, ">"),
      .state = "std::uint32_t state_;",
      .runtime = {"classify.hpp", "table.hpp", "saved.hpp"},
      .definitions = template_text("table_engine.hpp.in"),
      .head_start =
          strides ? "gt::v2::detail::run_blocks(detail::strides, state_, symbols, count)" : "0",
      .fingerprint = plan.fingerprint,
      .write_tables = [&](llvm::raw_ostream& out) {
        write_transitions(out, plan.transitions);
        if (strides) write_strides(out, *strides, automaton.state_count(), symbols);
        if (plan.data) plan.data->write_endings(out);
      }};
  if (strides) engine.runtime.emplace_back("strides.hpp");
  if (!plan.code) return header(dfa, engine, name_space);

  engine.code = &*plan.code;
  engine.data_table = &*plan.data;
  engine.forward_declarations =
      "template <class Symbol, std::size_t count>\nclass Symbols;  // a range of symbols";
  engine.expected_type = concat("gt::v2::Symbols<Symbol, ", symbols, ">");
  engine.state = "detail::State state_;";
  engine.runtime.emplace_back("table_data.hpp");
  engine.definitions = template_text("table_data_engine.hpp.in");
  add_timer_code(engine, dfa.alphabet(), *plan.code);
  if (plan.earlier) engine.migration = migration_table(*plan.earlier, automaton.state_count());
  return header(dfa, engine, name_space);
}

std::string lazy_header(const driver::LazyType& type, const std::optional<Lanes>& planned,
                        const std::string& name_space) {
  const Vocabulary& vocabulary = type.vocabulary;
  const Protocol& protocol = vocabulary.protocol();
  std::optional<DataCode> code;
  if (monitor_reads_values(protocol)) code.emplace(protocol, vocabulary.alphabet(), std::nullopt);
  const std::optional<Lanes> lanes = code ? std::nullopt : planned;
  const Arrays data = lazy_data(vocabulary.alphabet(), type.system, lanes, code ? &*code : nullptr);
  Engine engine{.summary = "It is lazy: it works each state out when it gets there.",
                .promise = "It allocates, and has no global state.",
                .specifier = "inline",
                .includes = {"array", "vector"},
                .forward_declarations = "namespace detail {\nstruct Alternative;\n}",
                .expected_type = "std::vector<Symbol>",
                .saved_type = "std::vector<std::uint8_t>",
                .state = lanes || code ? "detail::State state_;"
                                       : "std::vector<gt::v2::detail::Alternative> state_;",
                .state_type = lanes ? lane_state(type.system, *lanes) : "",
                .runtime = {"classify.hpp", lanes ? "lanes.hpp" : "lazy_saved.hpp"},
                .definitions = template_text("lazy_engine.hpp.in"),
                .write_tables = [&](llvm::raw_ostream& out) { out << data.text; }};
  if (code) {
    engine.code = &*code;
    if (code->has_strings()) engine.includes.insert("string");
    engine.runtime.emplace_back("lazy_data.hpp");
    number_timer_code(vocabulary.alphabet(), *code);
    add_timer_code(engine, vocabulary.alphabet(), *code);
  }
  engine.fingerprint = whole_fingerprint(data.fingerprint, vocabulary, engine.code);
  return header(vocabulary, engine, name_space);
}

}  // namespace gtc::cpp
