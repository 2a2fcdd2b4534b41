#include "backends/cpp/header_parts.h"

namespace gtc::cpp {
namespace {

constexpr const char* input_constructors =
    "  @inline@ explicit Monitor(const Inputs& inputs);\n"
    "  /// Whether the inputs fit their types and meet the assumptions of the protocol.\n"
    "  [[nodiscard]] static @inline@ bool assumes(const Inputs& inputs);\n";

constexpr const char* collection_names =
    "using Row = gt::v2::detail::Row;\n"
    "using RowShape = gt::v2::detail::RowShape;\n"
    "using gt::v2::detail::EventItems;\n"
    "using gt::v2::detail::among;\n"
    "using gt::v2::detail::cells;\n"
    "using gt::v2::detail::entry_of;\n";

constexpr const char* program_collections =
    "  static const RowShape* shapes() { return row_shapes; }\n"
    "  static std::uint32_t collection_count() { return std::extent_v<decltype(row_shapes)>; }\n"
    "  static std::uint32_t relaxed(std::uint32_t action, bool tests_locks) {\n"
    "    return relaxed_actions[action][tests_locks ? 1 : 0];\n  }\n";

/// Without collections, `allows` steps a copy of the monitor.
void fill_allows(Holes& holes, bool is_timed, bool has_collections) {
  holes.text("allows_symbol",
             has_collections ? "allows(detail::Observed{symbol})" : "Monitor(*this).step(symbol)");
  holes.text("allows_event",
             has_collections ? "allows(detail::observe(event))" : "Monitor(*this).step(event)");
  holes.text("allows_member");
  holes.text("allows_observed");
  if (!has_collections) return;
  holes.nested(
      "allows_member",
      "  @inline@ bool allows(const detail::Observed& event) const;\n@timed_allows_member@");
  holes.nested("allows_observed",
               "\n@inline@ bool Monitor::allows(const detail::Observed& event) const {\n"
               "  return @judged@;\n}\n@timed_allows@");
  holes.text("judged", is_timed ? "allows(event, std::chrono::nanoseconds(now_))"
                                : "detail::judge(state_, event)");
  holes.nested("timed_allows_member", is_timed ? "  @inline@ bool allows(const detail::Observed& "
                                                 "event, const gt::v2::Time& now) const;\n"
                                               : "");
  holes.text("timed_allows");
}

void fill_program(Holes& holes, const DataCode& code) {
  const bool has_drafts = code.has_drafts();
  holes.nested("program", template_text("data_program.hpp.in"));
  holes.text("collection_names", code.has_collections() ? collection_names : "");
  holes.text("pure", code.specifier());
  holes.text("acted_on", has_drafts ? "const Values&" : "Values&");
  holes.text("changed",
             has_drafts ? ",\n                           [[maybe_unused]] Values* changed" : "");
  holes.text("tested", has_drafts ? "const Values&" : "Values");
  holes.text("seal", has_drafts ? "  gt::v2::detail::seal(saved);\n" : "");
  holes.text("unchanged", has_drafts ? ", nullptr" : "");
  holes.nested("relaxed", code.has_collections() ? template_text("relaxed.hpp.in") : "");
  holes.nested("state_access", "");
  holes.nested("lazy_changes", code.has_collections() ? template_text("lazy_changes.hpp.in") : "");
  if (code.has_collections() || code.has_formulas())
    holes.nested("state_access",
                 template_text(code.is_table() ? "table_access.hpp.in" : "lazy_access.hpp.in"));
  if (!code.has_collections()) return;
  holes.nested(
      "api_place",
      "\n// The API is in `namespace @namespace@`, after the part of the runtime that it needs.");
  holes.text("runtime_place", "in the runtime");
  // The members of `Vars` and of a table monitor need complete types.
  holes.runtime("early_runtime",
                {"queries.hpp", "collection_views.hpp",
                 code.is_table() ? "table_collections.hpp" : "lazy_collections.hpp"});
}

void fill_api(Holes& holes, bool is_timed, const DataCode& code) {
  const bool has_inputs = code.has_inputs();
  const char* start = code.has_drafts() ? "detail::Start" : "detail::State";
  holes.nested("input_constructors", input_constructors);
  holes.nested("constructors",
               has_inputs ? "@input_constructors@" : "  @inline@ Monitor();\n@input_constructors@");
  holes.nested("default_constructor",
               has_inputs ? "" : "\n@inline@ Monitor::Monitor() : Monitor(Inputs()) {}\n");
  holes.nested("data_api", template_text("data_api.hpp.in"));
  holes.nested("data_members",
               "  @inline@ Monitor(@start@);\n@allows_member@"
               "  @inline@ gt::v2::Verdict step(const detail::Observed& "
               "event);\n@timed_member@\n@start_member@");
  holes.nested("timed_member", is_timed ? "  @inline@ gt::v2::Verdict step(const detail::Observed& "
                                          "event, const gt::v2::Time& now);\n"
                                        : "");
  holes.nested(
      "timed_symbol",
      is_timed
          ? "\n@inline@ gt::v2::Verdict Monitor::step(Symbol symbol, const gt::v2::Time& now) {\n"
            "  return step(detail::Observed{symbol}, now);\n}\n"
          : "");
  holes.text("start_member", has_inputs ? concat("  ", start, " start_;\n") : "");
  holes.text("start", "const ", start, "& start, int");
  holes.text("initial", has_inputs ? "start_(start), " : "", "state_(start)");
  holes.text("restart", has_inputs ? "start_, 0" : "");
  holes.nested("data_definitions", template_text("data_definitions.hpp.in"));

  holes.text("engine_space", "detail");
  holes.text("input", "const detail::Observed& event");
  holes.text("input_name", "event");
  holes.text("symbol", "event.symbol");
  holes.text("number", "event");
  holes.text("classified", "detail::observe(event)");
}

}  // namespace

void fill_without_data(Holes& holes, bool is_timed) {
  for (const char* hole :
       {"early_runtime", "data_types", "data_api", "data_members", "program", "data_definitions",
        "start", "restart", "program_argument", "lazy_vars", "seal"})
    holes.text(hole);
  holes.nested("constructors", "  @inline@ Monitor();\n");
  fill_allows(holes, is_timed, /*has_collections=*/false);
  holes.text("initial", "state_(gt::v2::detail::initial(detail::table))");
  holes.text("engine_space", "gt::v2::detail");
  holes.text("input", "Symbol symbol");
  holes.text("input_name", "symbol");
  holes.text("symbol", "symbol");
  holes.text("number", is_timed ? "number" : "static_cast<std::uint32_t>(symbol)");
  holes.text("classified",
             "static_cast<Symbol>(gt::v2::detail::classify(detail::classifier, event))");
}

void fill_with_data(Holes& holes, bool is_timed, const DataCode& code, const DataTable* table) {
  fill_api(holes, is_timed, code);
  fill_allows(holes, is_timed, code.has_collections());
  holes.text("early_runtime");
  if (code.is_table() && code.has_strings()) holes.runtime("early_runtime", {"string.hpp"});
  code.fill(holes);
  fill_program(holes, code);

  if (table == nullptr) {
    holes.nested("data_engine", template_text("lazy_data.hpp.in"));
    holes.nested("lazy_vars", template_text("lazy_vars.hpp.in"));
    holes.text("program_argument", ", detail::Program()");
    holes.text("saving_program", code.saves_values() ? ", Program()" : "");
    holes.text("timer_test",
               "gt::v2::detail::test_for_timer(detail::table, state_, number, "
               "detail::timer_conditions[effect], detail::Program{event})");
    holes.text("has_strings", code.has_strings() ? "true" : "false");
    holes.text("program_collections", code.has_collections() ? program_collections : "");
    holes.text("vars_type", "Vars");
    holes.text("vars_note",
               " If the events so far can be read in several ways, they are those of one reading.");
    return;
  }
  const bool has_drafts = code.has_drafts();
  holes.nested("data_engine",
               template_text(has_drafts ? "table_collections.hpp.in" : "table_data.hpp.in"));
  table->fill(holes);
  holes.text("tried",
             has_drafts ? "std::uint32_t tried = state_.number" : "detail::State tried = state_");
  holes.text("tried_step", has_drafts
                               ? "state_.fits && detail::take(state_.values, tried, event, nullptr)"
                               : "detail::take(tried, event)");
  holes.text("unfit_verdict", code.can_start_badly()
                                  ? "if (!state.fits) return {gt::v2::Reason::overflow};\n  "
                                  : "");
  holes.text("unfit", code.can_start_badly()
                          ? "if (!state.fits) return Attempt(gt::v2::Reason::overflow);\n  "
                          : "");
  holes.text("timer_test", "detail::test(detail::timer_conditions[effect], state_.values, event)");
  holes.text("save_fits", code.saves_values() ? "  saver(state.fits);\n" : "");
  holes.text("restore_fits", code.saves_values() ? "  restorer(read.fits);\n" : "");
  holes.text("value_bytes", code.saved_bytes());
  holes.text("vars_type", "const Vars&");
  holes.text("vars_note");
}

}  // namespace gtc::cpp
