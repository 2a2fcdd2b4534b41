#include "backends/cpp/header_parts.h"

namespace gtc::cpp {
namespace {

constexpr const char* input_constructors =
    "  @inline@ explicit Monitor(const Inputs& inputs);\n"
    "  /// Whether the inputs fit their types and meet the assumptions of the protocol.\n"
    "  [[nodiscard]] static @inline@ bool assumes(const Inputs& inputs);\n";

void fill_api(Holes& holes, bool is_timed, bool has_inputs) {
  holes.nested("input_constructors", input_constructors);
  holes.nested("constructors",
               has_inputs ? "@input_constructors@" : "  @inline@ Monitor();\n@input_constructors@");
  holes.nested("default_constructor",
               has_inputs ? "" : "\n@inline@ Monitor::Monitor() : Monitor(Inputs()) {}\n");
  holes.nested("data_api", template_text("data_api.hpp.in"));
  holes.nested("data_members",
               "  @inline@ Monitor(const detail::State& start, int);\n"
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
  holes.text("start_member", has_inputs ? "  detail::State start_;\n" : "");
  holes.text("start", "const detail::State& start, int");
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
  for (const char* hole : {"early_runtime", "data_types", "data_api", "data_members", "program",
                           "data_definitions", "start", "restart", "program_argument", "lazy_vars"})
    holes.text(hole);
  holes.nested("constructors", "  @inline@ Monitor();\n");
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
  fill_api(holes, is_timed, code.has_inputs());
  holes.text("early_runtime");
  code.fill(holes);
  holes.nested("program", template_text("data_program.hpp.in"));

  if (table == nullptr) {
    holes.nested("data_engine", template_text("lazy_data.hpp.in"));
    holes.nested("lazy_vars", template_text("lazy_vars.hpp.in"));
    holes.text("program_argument", ", detail::Program()");
    holes.text("saving_program", code.saves_values() ? ", Program()" : "");
    holes.text("timer_test",
               "gt::v2::detail::test_for_timer(detail::table, state_, number, "
               "detail::timer_conditions[effect], detail::Program{event})");
    holes.text("has_strings", code.has_strings() ? "true" : "false");
    holes.text("vars_type", "Vars");
    holes.text("vars_note",
               " If the events so far can be read in several ways, they are those of one reading.");
    return;
  }
  if (code.has_strings()) holes.runtime("early_runtime", {"string.hpp"});
  holes.nested("data_engine", template_text("table_data.hpp.in"));
  table->fill(holes);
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
