// The limits on everything that input can make grow. docs/reference/limits.md lists them for users.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "compiler/support/diagnostic.h"

namespace gtc {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// The size of a spec, with all its imports.
inline constexpr std::size_t max_source_bytes = 16 * mebibyte;
/// The tokens of a spec. ANTLR keeps about 500 bytes for each.
inline constexpr std::size_t max_tokens = 2'000'000;
/// After this many syntax errors, the rest of the file is not read.
inline constexpr std::size_t max_syntax_errors = 1000;
/// The nesting depth of brackets, loops, imports and forks. Code may recurse only along one of
/// these.
inline constexpr std::size_t max_nesting = 256;
/// The names that one repetition may expand to, and the terms that all of them may add.
inline constexpr std::size_t max_expansion = 2'000'000;
/// The names, numbers and iterations that the front end may read to expand loops and
/// micro-protocols.
inline constexpr std::size_t max_expansion_steps = 2'000'000;
/// The spec texts and operators in a protocol that is composed through the library.
inline constexpr std::size_t max_composed_parts = 255;
/// The protocols of one file that `gtc check` takes in turn. It parses the file for each.
inline constexpr std::size_t max_entry_points = 100;
/// The instances of all micro-protocols together.
inline constexpr std::size_t max_instances = 100'000;
/// The depth and size of one expression, with each `let` and `all` expanded. The depth leaves room
/// below the 256 nested brackets that C++ compilers accept.
inline constexpr std::uint32_t max_expression_depth = 200;
inline constexpr std::uint32_t max_expression_size = 100'000;
/// The distinct subexpressions of a protocol, including those that the checks create.
inline constexpr std::size_t max_expressions = 4'000'000;
/// The bytes of each string variable in a generated table monitor.
inline constexpr std::size_t default_string_capacity = 64;
inline constexpr std::size_t max_string_capacity = 65'536;
/// The longest duration: a hundred years, which still fits in 64 bits as nanoseconds.
inline constexpr std::chrono::hours max_duration{876'600};
/// The total size of the sets of messages that are examined to build an alphabet.
inline constexpr std::size_t max_overlap = 10'000'000;
/// The successors of one state, times the 64-bit words in each.
inline constexpr std::size_t max_successor_words = 32 * mebibyte;
/// With `--engine lazy`, a spec with more states than this is first checked without building the
/// product of its branches.
inline constexpr std::size_t max_quick_states = 50'000;
/// The messages that one check without the product may examine: about a second's work.
inline constexpr std::size_t max_reduction_work = 50'000'000;
/// The threads of `--jobs`. By default there is one for each core, up to the number beyond which
/// the thread that keeps the order cannot feed them.
inline constexpr std::size_t max_jobs = 64;
inline constexpr std::size_t max_default_jobs = 8;
/// The size of the transition table in a generated header.
inline constexpr std::size_t max_table_bytes = 64 * mebibyte;
/// SPIN numbers channels and processes in a byte, and makes C code of each transition.
inline constexpr std::size_t max_promela_channels = 255;
inline constexpr std::size_t max_promela_transitions = 100'000;
/// A model gets more values of each field only while it stays below this.
inline constexpr std::size_t usual_promela_transitions = 10'000;
inline constexpr std::size_t max_drawn_edges = 100'000;
/// Limits on a picture that Graphviz lays out: its states, its states times its edges beyond those
/// of a spanning tree, and the CPU time.
inline constexpr std::size_t max_laid_out_states = 500;
inline constexpr std::size_t max_layout_cost = 12'000;
inline constexpr unsigned max_layout_seconds = 15;
/// The size of one record of a log.
inline constexpr std::size_t max_record_bytes = 16 * mebibyte;
/// The nesting depth of brackets or XML elements in a log, and the steps of `--records`.
inline constexpr std::size_t max_record_depth = 1024;
inline constexpr std::size_t max_records_steps = 32;
/// The decompressed bytes that may pass without a record. A small archive can hold terabytes.
inline constexpr std::size_t max_recordless_bytes = 1024 * mebibyte;
/// `--dedupe` remembers at least this many events, and at most twice as many.
inline constexpr std::size_t max_remembered_events = 2'000'000;
/// The kinds of violation that are told apart, and the spans of one instant that are put in order.
inline constexpr std::size_t max_violation_kinds = 1000;
inline constexpr std::size_t max_simultaneous_spans = 65'536;
/// The states in which `--start anywhere` lets a conversation begin, and their memory.
inline constexpr std::size_t max_start_states = 100'000;
inline constexpr std::size_t max_start_bytes = 64 * mebibyte;
/// The events of one simulated conversation, before the simulator steers it to an end.
inline constexpr std::size_t max_random_length = 100'000'000;
/// The time that a simulation may span. Times in logs reach only about three thousand years from
/// 1970.
inline constexpr std::chrono::years max_simulated_time{2000};

/// The `each` of a protocol, where a nested one counts once for each one around it, and the keys of
/// one branch.
inline constexpr std::size_t max_eaches = 1000;
inline constexpr std::size_t max_nested_keys = 16;
/// The visits to terms that lowering may take: one for each `each` beside a term, and several to
/// copy it.
inline constexpr std::size_t max_lowering_work = 100'000'000;
/// The states of a branch's automaton, and those times its distinct steps. A step can have a table
/// with an entry for each state.
inline constexpr std::size_t max_branch_states = 100'000;
inline constexpr std::size_t max_branch_table = 4'000'000;
/// The copies of branches that the checks write out. Each nested key multiplies them by three or
/// more.
inline constexpr std::size_t max_branch_copies = 100'000;
/// The ways in which the inputs can lead through one example.
inline constexpr std::size_t max_input_paths = 100;
/// The transitions of an exported automaton, once those of its branches are listed.
inline constexpr std::size_t max_outline_transitions = 1'000'000;

/// The messages that one channel holds in the search of `gtc project`. The maximum is SPIN's.
inline constexpr std::size_t default_channel_bound = 4;
inline constexpr std::size_t max_channel_bound = 255;

/// The parameters in one key, and the members that `--set-size` gives a set.
inline constexpr std::size_t max_key_size = 32;
inline constexpr std::size_t max_set_size = 100;
/// The ways to choose the members of a Splee protocol's subroles.
inline constexpr std::size_t max_role_assignments = 1000;
/// `gtc check` needs no automaton of an information protocol, and builds one only up to this size.
inline constexpr std::size_t max_incidental_states = 10'000;
/// The size of an SQL query, and of each value that it reads or makes.
inline constexpr std::size_t max_query_bytes = 100'000;
/// The SQLite instructions that the query of one emission may run: about a second's work.
inline constexpr std::size_t max_query_steps = 50'000'000;
/// One SQLite instruction can handle a large value, so memory and time need limits of their own.
inline constexpr std::size_t max_query_memory = 256 * mebibyte;
inline constexpr std::chrono::seconds max_query_time{10};

/// The tokens that a Petri net may declare for one place or arc. A place may reach three times as
/// many, which still fits in 32 bits after one more firing.
inline constexpr std::uint32_t max_place_tokens = 1'000'000'000;

/// The size of the net that a symmetric net unfolds to. The first also bounds one multiset.
inline constexpr std::size_t max_unfolded_places = 250'000;
inline constexpr std::size_t max_unfolded_transitions = 250'000;
/// The steps to read and unfold a symmetric net: about a second's work.
inline constexpr std::size_t max_unfolding_steps = 100'000'000;
/// The parts of one colour, once the products within products are written out.
inline constexpr std::size_t max_colour_parts = 256;
/// The numbers that a symmetric net may write. The sum of a few still fits in 64 bits.
inline constexpr std::int64_t max_range_bound = 1'000'000'000'000'000'000;

/// The markings that are checked for unbounded growth in a net with silent transitions. Its
/// automaton needs far fewer.
inline constexpr std::size_t max_checked_markings = 100'000;

/// Limits on the explorer page: its states, the entries of its tables, and the states up to which
/// it shows the whole diagram.
inline constexpr std::size_t max_explorer_states = 50'000;
inline constexpr std::size_t max_explorer_entries = 800'000;
inline constexpr std::size_t max_page_diagram_states = 40;
/// Limits on the report page: the findings of each kind, and the events in each chart.
inline constexpr std::size_t max_reported_findings = 50;
inline constexpr std::size_t max_reported_events = 40;
/// The events in a sequence chart that is written as text. Mermaid accepts at most 50,000
/// characters.
inline constexpr std::size_t max_chart_events = 500;
/// The nesting depth of a sequence diagram's frames. Each becomes up to three brackets of a type.
inline constexpr std::size_t max_frame_nesting = 64;
/// The lines of a whole protocol as a sequence diagram.
inline constexpr std::size_t max_diagram_lines = 20'000;
/// Limits on writing an automaton as a type: its transitions outside the forks, and the steps after
/// which no further forks are sought.
inline constexpr std::size_t max_written_transitions = 200'000;
inline constexpr std::size_t max_fork_search_steps = 100'000'000;

inline constexpr std::size_t default_max_states = 5'000'000;
/// The highest `--max-states`. It keeps the number of transitions within 32 bits.
inline constexpr std::size_t highest_max_states = 150'000'000;

/// The effort of each solver check, in millions of Z3's resource units. The default is a few
/// seconds' work.
inline constexpr std::size_t default_max_effort = 5;
inline constexpr std::size_t highest_max_effort = 4000;

/// The limits that the user can set on one exploration or check.
struct Budget {
  std::size_t max_states = default_max_states;
  /// Called now and then with the number of states found so far.
  std::function<void(std::size_t)> progress = {};
  std::size_t max_effort = default_max_effort;
  /// The values of each key, and the elements of each collection, that the checks try.
  std::size_t set_size = 3;
  /// The threads that may share the work. The results do not depend on it.
  std::size_t jobs = 1;

  /// The memory for states and transitions together. Very wide states, or states with very many
  /// transitions, would exhaust memory long before `max_states`.
  std::size_t max_bytes() const {
    constexpr std::size_t bytes_per_state = 200;
    return std::max(max_states, default_max_states) * bytes_per_state;
  }
};

/// Thrown when a limit is exceeded. If it has no marks, the driver reports it at `main`.
class TooLarge : public Failure {
 public:
  TooLarge(std::string message, std::string help, std::vector<Mark> marks = {})
      : Failure(Code::too_large, std::move(message), std::move(marks), std::move(help)) {}

  /// The diagnostic, located at `span` unless it has marks of its own.
  Diagnostic at(Span span) const {
    Diagnostic error = diagnostic();
    if (error.marks.empty()) error.marks = {{span}};
    return error;
  }
};

}  // namespace gtc
