// The header that is being written, with the names and the pieces of C that all its parts use.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "backends/cpp/literals.h"
#include "backends/cpp/table_plan.h"

namespace gtc::c {

// Note [Headers in C]
//
// A header in C comes from the same TablePlan as one in C++, and follows the same rules. But C has
// no templates, so what the runtime of C++ does for any protocol is here a text template, which is
// filled in for one protocol or for one collection. In those, `@p@` is the prefix of the API's
// names, and `@d@` that of all others. A test of a constant such as `@is_list@` leaves the compiler
// to drop the other branch.
//
// The collections are simpler than those of Note [Rows]. They have an index only for the key of a
// set or a map, so a quantifier visits every row.

class Source {
 public:
  Source(cpp::TablePlan& table, const std::string& name_space);

  /// The name of something that is not for callers.
  template <class... Pieces>
  std::string detail(const Pieces&... pieces) const {
    return concat(prefix, "_detail_", pieces...);
  }

  /// The members of the monitor's `vars`, and of what is observed of an event.
  const std::string& member(VariableId id) const { return members_[index(id)]; }
  const std::string& member(CollectionId id) const {
    return members_[protocol.variables.size() + index(id)];
  }
  const std::string& member(PartId id) const { return parts_[index(id)]; }
  const std::string& part_member(ExprId leaf) const { return parts_[expressions[leaf].number]; }

  /// The type in which a monitor holds a value, and the code that reads or sets such a `place`.
  std::string held_type(FieldType type) const;
  static std::string read_held(FieldType type, const std::string& place);
  std::string set_held(FieldType type, const std::string& place, const std::string& value) const;

  /// The statement that saves a value, and the expression that loads one. `at` and `is_valid` are
  /// the code for the arguments of runtime/c/gt/saved.h.
  std::string save(FieldType type, const char* at, const std::string& value) const;
  std::string load(FieldType type, const char* at, const char* is_valid) const;

  /// An expression of the type gt_text, and an initializer of one.
  std::string text(std::string_view bytes) { return concat("gt_bytes(", text_members(bytes), ")"); }
  std::string text_initializer(std::string_view bytes) {
    return concat("{", text_members(bytes), "}");
  }
  std::string literal(const Literal& value);

  /// Defines the array `detail(name)`. C has no empty arrays, so one without items gets `blank`.
  template <class Items, class TextOf>
  void write_array(llvm::raw_ostream& out, std::string_view type, std::string_view name,
                   const Items& items, TextOf text_of, std::size_t per_line = 1,
                   std::string_view blank = "{0}") const {
    out << "static const " << type << ' ' << detail(name) << "[] = {";
    std::size_t count = 0;
    for (const auto& item : items)
      out << (count++ % per_line == 0 ? "\n    " : " ") << text_of(item) << ',';
    out << (count == 0 ? blank : "\n") << "};\n";
  }
  void write_numbers(llvm::raw_ostream& out, std::string_view name, std::size_t largest,
                     std::span<const std::uint32_t> numbers) const;

  cpp::TablePlan& plan;
  const Protocol& protocol;
  Expressions& expressions;
  /// Null if the monitor reads no values.
  cpp::DataCode* code;
  std::string prefix;
  cpp::Holes holes;
  /// The constant tables and the functions that expressions call, each before its first use.
  std::string functions;
  std::set<std::uint32_t> written_tables;
  std::size_t query_count = 0;
  /// For each collection that some action makes several changes to, the most rows that one adds.
  std::map<CollectionId, std::size_t> draft_adds;

 private:
  std::string text_members(std::string_view bytes);

  std::vector<std::string> members_;
  std::vector<std::string> parts_;
  llvm::raw_ostream& long_texts_;
  std::size_t long_text_count_ = 0;
};

/// The type of a value that is passed, in which a string is not owned.
std::string_view c_type(FieldType type);
/// The enumerator of gt_type.
std::string_view type_enumerator(FieldType type);
/// An expression of the type gt_value.
std::string as_value(FieldType type, const std::string& expression);
/// The narrowest unsigned type that holds `largest`.
std::string unsigned_type(std::size_t largest);
inline const char* truth(bool holds) { return holds ? "true" : "false"; }

// Each of these has its own source file, and fills the holes of its subject.

void fill_classifier(Source& source);
/// Fills in what is observed of an event, and the function that each message with fields has.
void fill_messages(Source& source);
void fill_actions(Source& source);
void fill_timers(Source& source);
/// The statements that start the timers of a monitor.
std::string first_times(const Source& source);
/// Fills in the variables' types, their first values, and their part of a saved state.
void fill_variables(Source& source);
/// It must come after the actions, whose drafts need room in the collections.
void fill_collections(Source& source);

/// The type of a collection of the conversation, which also starts the names of its functions.
inline std::string rows_type(const Source& source, CollectionId id) {
  return source.detail("rows_", index(id));
}
/// The type of the number of one of its rows. A draft has more rows than the capacity only by those
/// that its action adds outside loops.
inline std::string link_type(const Source& source, CollectionId id) {
  std::size_t most_updates = 0;
  for (const ActionId action : source.expressions.actions())
    most_updates = std::max(most_updates, source.expressions[action].updates.size());
  return source.code->capacity_of(id) + most_updates <= 0xFFFF ? "uint16_t" : "uint32_t";
}

}  // namespace gtc::c
