// Every bound on what input may grow. docs/reference/limits.md lists them for users.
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

/// Of a spec, with all that it imports.
inline constexpr std::size_t max_source_bytes = 16 * mebibyte;
/// ANTLR keeps some 500 bytes for each token.
inline constexpr std::size_t max_tokens = 2'000'000;
/// After this many the file is hardly a spec, and the rest is not read.
inline constexpr std::size_t max_syntax_errors = 1000;
/// Of brackets, loops, imports, and forks. Only code that follows one of those may recurse.
inline constexpr std::size_t max_nesting = 256;
/// The names that one repetition may expand to, and the terms that all of them may add.
inline constexpr std::size_t max_expansion = 2'000'000;
/// Names, numbers and rounds that loops and micro-protocols make the front end read.
inline constexpr std::size_t max_expansion_steps = 2'000'000;
/// The texts in a protocol that a program composes, and the operators between them.
inline constexpr std::size_t max_composed_parts = 255;
/// The protocols of one file that `gtc check` takes in turn. It parses the file for each.
inline constexpr std::size_t max_entry_points = 100;
/// Of all micro-protocols together.
inline constexpr std::size_t max_instances = 100'000;
/// Of one condition or value, with each `let` and `all` written out. C++ compilers take brackets
/// 256 deep.
inline constexpr std::uint32_t max_expression_depth = 200;
inline constexpr std::uint32_t max_expression_size = 100'000;
/// The distinct parts of all of them, with those that the checks make.
inline constexpr std::size_t max_expressions = 4'000'000;
/// Of each string variable in a table monitor.
inline constexpr std::size_t default_string_capacity = 64;
inline constexpr std::size_t max_string_capacity = 65'536;
/// A hundred years, which leaves room to count in nanoseconds.
inline constexpr std::chrono::hours max_duration{876'600};
/// The messages in all the sets that telling symbols apart has to look at.
inline constexpr std::size_t max_overlap = 10'000'000;
/// The successors of one state, times the 64-bit words in each.
inline constexpr std::size_t max_successor_words = 32 * mebibyte;
/// With `--engine lazy`, more states than this are first checked without their product.
inline constexpr std::size_t max_quick_states = 50'000;
/// The messages that one such check may look at: about a second's worth.
inline constexpr std::size_t max_reduction_work = 50'000'000;
/// Threads that read one log.
inline constexpr std::size_t max_jobs = 64;
/// Of the transition table in a generated header.
inline constexpr std::size_t max_table_bytes = 64 * mebibyte;
/// SPIN numbers channels and processes in a byte, and makes C code of each transition.
inline constexpr std::size_t max_promela_channels = 255;
inline constexpr std::size_t max_promela_transitions = 10'000;
inline constexpr std::size_t max_drawn_edges = 100'000;
/// Of a picture: its states, and its states times the arrows beyond those of a tree.
inline constexpr std::size_t max_laid_out_states = 500;
inline constexpr std::size_t max_laid_out_tangle = 12'000;
inline constexpr unsigned max_layout_seconds = 15;
/// Of one record of a log.
inline constexpr std::size_t max_record_bytes = 16 * mebibyte;
/// The states in which `--start anywhere` lets a conversation begin, and their memory.
inline constexpr std::size_t max_start_states = 100'000;
inline constexpr std::size_t max_start_bytes = 64 * mebibyte;
/// The events of one random conversation, before it heads for an end.
inline constexpr std::size_t max_random_length = 100'000'000;
/// A log can tell times up to three thousand years from 1970.
inline constexpr std::chrono::years max_simulated_time{2000};

/// The messages in one channel, in the search of `gtc project`. SPIN takes no more than the second.
inline constexpr std::size_t default_channel_bound = 4;
inline constexpr std::size_t max_channel_bound = 255;

/// The parameters in one key, and the members that `--set-size` gives a set.
inline constexpr std::size_t max_key_size = 32;
inline constexpr std::size_t max_set_size = 100;
/// The ways to choose the members of a Splee protocol's subroles.
inline constexpr std::size_t max_castings = 1000;
/// `gtc check` needs no automaton of an information protocol, and builds one only up to this size.
inline constexpr std::size_t max_incidental_states = 10'000;
/// Of a query, and of each value that it reads or makes.
inline constexpr std::size_t max_query_bytes = 100'000;
/// The instructions of SQLite's that the query of one emission may take: about a second's worth.
inline constexpr std::size_t max_query_steps = 50'000'000;
/// One instruction can handle a large value, so these bound what the steps do not.
inline constexpr std::size_t max_query_memory = 256 * mebibyte;
inline constexpr std::chrono::seconds max_query_time{10};

/// That a Petri net may write for one place. Three times as many fit in 32 bits, with one more
/// weight.
inline constexpr std::uint32_t max_place_tokens = 1'000'000'000;

/// Of a net with silent transitions, whose automaton needs far fewer: those that are checked for
/// growth.
inline constexpr std::size_t max_checked_markings = 100'000;

/// Of the explorer page: its states, the numbers in their tables, and the states of a whole
/// diagram.
inline constexpr std::size_t max_tour_stops = 50'000;
inline constexpr std::size_t max_tour_entries = 800'000;
inline constexpr std::size_t max_page_diagram_states = 40;
/// Of the report page: its findings of each kind, and the events in each of its charts.
inline constexpr std::size_t max_reported_findings = 50;
inline constexpr std::size_t max_reported_events = 40;
/// Of a chart as text. Mermaid takes no more than 50,000 characters.
inline constexpr std::size_t max_chart_events = 500;

inline constexpr std::size_t default_max_states = 5'000'000;
/// Keeps the number of transitions within 32 bits.
inline constexpr std::size_t highest_max_states = 150'000'000;

/// Of each check on data, in millions of Z3's own steps: a few seconds' worth.
inline constexpr std::size_t default_max_effort = 5;
inline constexpr std::size_t highest_max_effort = 4000;

/// What one exploration may spend.
struct Budget {
  std::size_t max_states = default_max_states;
  /// Called now and then with the number of states found so far.
  std::function<void(std::size_t)> progress = {};
  std::size_t max_effort = default_max_effort;

  /// For states and transitions together. Few states with very many transitions, or very wide
  /// ones, would exhaust memory long before `max_states`.
  std::size_t max_bytes() const {
    constexpr std::size_t bytes_per_state = 200;
    return std::max(max_states, default_max_states) * bytes_per_state;
  }
};

/// The driver reports a limit that was passed at `main`, if it has no place of its own.
class TooLarge : public Failure {
 public:
  TooLarge(std::string message, std::string help, std::vector<Mark> marks = {})
      : Failure({.code = Code::too_large,
                 .message = std::move(message),
                 .marks = std::move(marks),
                 .help = std::move(help)}) {}

  /// Its diagnostic, at `span` unless it has a place of its own.
  Diagnostic at(Span span) const {
    Diagnostic error = diagnostic();
    if (error.marks.empty()) error.marks = {{span}};
    return error;
  }
};

}  // namespace gtc
