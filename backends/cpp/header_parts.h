// The parts that header.cpp assembles into a monitor. Each group of functions has its own source
// file. A `DataCode*` is null if the monitor reads no values.
#pragma once

#include "backends/cpp/array_writer.h"
#include "backends/cpp/data/data_table.h"
#include "backends/cpp/names.h"
#include "compiler/branches/lanes.h"

namespace gtc::cpp {

// symbols.cpp

/// One enumerator of the symbols. Each message that has a symbol of its own gets one, and so does
/// each symbol that is no message's own.
struct Enumerator {
  SymbolId symbol;
  /// Null if the symbol is no message's own.
  const Message* message;
  std::string name;
};

/// None has one of the `taken` names.
std::vector<Enumerator> enumerators_of(const Vocabulary& vocabulary,
                                       std::initializer_list<std::string_view> taken = {});
/// Writes a line for each, with `prefix` before its name.
void write_enumerators(llvm::raw_ostream& out, const Protocol& protocol,
                       const std::vector<Enumerator>& enumerators, std::string_view prefix = "");

/// Fills in the enumerators of `Symbol`, and the functions that pick a member of a family.
void fill_symbols(Holes& holes, const Vocabulary& vocabulary, const ScopeNames& names);

// classifier.cpp

/// No number in the tables is greater.
std::size_t largest_index(const ClassifierTables& tables);

/// Defines the `names` of the symbols, and the `classifier` that finds an event's symbol.
void write_alphabet(llvm::raw_ostream& out, const Alphabet& alphabet);

// data/message_structs.cpp

/// Fills in the struct of each message with fields, and the functions of Monitor that take one.
/// `specifier` is how those functions are declared.
void fill_structs(Holes& holes, const Vocabulary& vocabulary, const ScopeNames& names,
                  const DataCode* code, const std::string& name_space, std::string_view specifier);

// data/header_data.cpp: the holes that depend on whether the protocol has data.

void fill_without_data(Holes& holes, bool is_timed);

/// `table` is null for a lazy monitor. Every action must have been numbered in `code` by now.
void fill_with_data(Holes& holes, bool is_timed, const DataCode& code, const DataTable* table);

// lazy_tables.cpp: the constant data that runtime/gt/lazy_tables.hpp describes.

/// Defines `table` and its arrays. `code` is null without data. With data, this numbers the actions
/// in `code`, and the fingerprint covers them.
Arrays lazy_data(const Alphabet& alphabet, const LazySystem& system,
                 const std::optional<Lanes>& lanes, DataCode* code);

/// Defines `detail::State`, in which a monitor keeps its lanes.
std::string lane_state(const LazySystem& system, const Lanes& lanes);

// timer_tables.cpp: the constant data that runtime/gt/timers.hpp describes.

/// Defines `timer_tables`, with durations in nanoseconds, and the text of the `deadlines`.
Arrays timer_data(const Protocol& protocol, const Alphabet& alphabet);

/// Defines `timer_conditions`, which has an action for each effect.
std::string timer_conditions(const Protocol& protocol, const Alphabet& alphabet, DataCode& code);

// dynamic_timers.cpp: what runtime/gt/dynamic_timers.hpp needs.

/// Defines `dynamic_tables` and the functions that read each timer.
std::string dynamic_timer_code(const Alphabet& alphabet, DataCode& code);

/// Fills anew the holes in which such a monitor differs from one with plain timers.
void fill_dynamic_timers(Holes& holes, const Alphabet& alphabet, const DataCode& code);

}  // namespace gtc::cpp
