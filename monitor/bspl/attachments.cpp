#include "monitor/bspl/attachments.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/JSON.h>

#include <deque>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/bspl/reader.h"
#include "monitor/engine/classifier.h"

namespace gtc::bspl {

using monitor::Cell;

// Note [Rows in doubt]
//
// A row is in doubt if the sender could have had it, but need not have. The query is first run with
// all of those. If that fails, the search is over the subsets of them, the smallest first. Only the
// rows that a run asks for can change its result, so each subset is extended by just those, and by
// none that was asked for before the subset's own last one. That reaches each distinct run once.

class Attachments::Search {
 public:
  Search(Database& database, const std::vector<const Emission*>& rows, const Knowledge& sender,
         std::vector<gt::Value> arguments)
      : database_(database), rows_(rows), sender_(sender), arguments_(std::move(arguments)) {}

  Answer run() && {
    const Query& query = database_.query();
    const Database::Result whole = run_with([](RowId) { return true; });
    untried_.assign(asked_.begin(), asked_.end());
    Answer answer{.holds = holds(whole, [](RowId) { return true; }), .has_row = whole.has_row};
    if (!answer.holds) {
      for (const auto& [parameter, value] : llvm::zip(query.assigned, whole.values))
        answer.values.emplace_back(parameter, value);
      answer.holds =
          find_subset(query.deciding_rows.value_or(rows_.size()), answer.in_transit) ||
          (query.deciding_rows && needs_more_rows_ && find_subset(rows_.size(), answer.in_transit));
    }
    return answer;
  }

 private:
  using RowId = Database::RowId;
  using Choice = llvm::function_ref<bool(RowId)>;

  enum class Status : std::uint8_t { out_of_reach, in_doubt, certain };

  const Emission& emission(RowId row) const { return *rows_[static_cast<std::size_t>(row)]; }

  Status status(RowId row) {
    const auto [entry, is_new] = statuses_.try_emplace(row, Status::certain);
    if (!is_new) return entry->second;
    const Emission& message = emission(row);
    const HistoryEntry* seen = sender_.entry_of(message);
    const auto is_it = [&](const Emission& each) { return &each == &message; };
    if (seen == nullptr || sender_.revealed_parameter(message)) {
      entry->second = Status::out_of_reach;
    } else if (!seen->is_own() && sender_.can_lack(&message, is_it)) {
      entry->second = Status::in_doubt;
    }
    return entry->second;
  }

  bool has(RowId row, Choice is_chosen) {
    const Status found = status(row);
    return found == Status::in_doubt ? is_chosen(row) : found == Status::certain;
  }

  /// Leaves the rows that it asked for in `asked_`.
  Database::Result run_with(Choice is_chosen) {
    asked_.clear();
    return database_.run(arguments_, [&](RowId row) {
      if (status(row) != Status::out_of_reach) asked_.insert(row);
      return has(row, is_chosen);
    });
  }

  /// SQLite takes the first of the rows that tie. Any other will do, if it holds on its own.
  bool holds(const Database::Result& result, Choice is_chosen) {
    if (result.holds || !database_.query().has_extreme) return result.holds;
    for (const RowId row : std::exchange(untried_, {})) {
      const Database::Result alone =
          database_.run(arguments_, [&](RowId each) { return each == row; });
      if (alone.holds) sole_rows_.emplace_back(row, alone.extremes.front());
    }
    return llvm::any_of(sole_rows_, [&](const auto& sole) {
      return has(sole.first, is_chosen) && llvm::is_contained(result.extremes, sole.second);
    });
  }

  /// The rows in doubt that the last run asked for and did not get.
  std::vector<const Emission*> refused(Choice is_chosen) {
    std::vector<const Emission*> lacking;
    for (const RowId row : asked_) {
      if (!has(row, is_chosen)) lacking.push_back(&emission(row));
    }
    return lacking;
  }

  bool can_lack_all(const std::vector<const Emission*>& messages) const {
    const llvm::DenseSet<const Emission*> set(messages.begin(), messages.end());
    return sender_.can_lack(messages, [&](const Emission& each) { return set.contains(&each); });
  }

  /// See Note [Rows in doubt].
  bool find_subset(std::size_t most, std::vector<const Emission*>& lacking) {
    for (std::deque<std::vector<RowId>> subsets(1); !subsets.empty(); subsets.pop_front()) {
      const std::vector<RowId>& subset = subsets.front();
      const auto is_chosen = [&](RowId row) { return llvm::is_contained(subset, row); };
      if (holds(run_with(is_chosen), is_chosen)) {
        std::vector<const Emission*> late = refused(is_chosen);
        if (can_lack_all(late)) {
          lacking = std::move(late);
          return true;
        }
        needs_more_rows_ = true;
      }
      if (subset.size() < most) extend(subset, subsets);
    }
    return false;
  }

  void extend(const std::vector<RowId>& subset, std::deque<std::vector<RowId>>& subsets) {
    constexpr std::size_t most_waiting = 1'000'000;
    for (const RowId row : llvm::reverse(asked_)) {
      if (!subset.empty() && row == subset.back()) break;
      if (status(row) == Status::in_doubt) subsets.emplace_back(subset).push_back(row);
    }
    if (subsets.size() > most_waiting)
      throw Failure(Code::undecided, "too many messages may or may not have arrived");
  }

  Database& database_;
  const std::vector<const Emission*>& rows_;
  const Knowledge& sender_;
  std::vector<gt::Value> arguments_;
  llvm::DenseMap<RowId, Status> statuses_;
  llvm::SetVector<RowId> asked_;
  /// Whether the query has held over rows that are too few to justify what the sender has sent.
  bool needs_more_rows_ = false;
  /// The rows of the first run, until they are tried alone. Then those that held, with their
  /// extremes.
  std::vector<RowId> untried_;
  std::vector<std::pair<RowId, Database::Cell>> sole_rows_;
};

Attachments::Attachments(const Protocol& protocol)
    : protocol_(protocol), tables_(protocol.schemas.size()) {
  for (const Schema& schema : protocol.schemas) {
    if (!schema.query) continue;
    Database& database = *(databases_[&schema] = std::make_unique<Database>(protocol, schema));
    for (const auto& table : llvm::enumerate(database.query().tables)) {
      for (const auto& [id, cells] : table.value().schemas)
        tables_[index(id)].emplace_back(&database, table.index());
    }
  }
}

/// Keys and agents are the same if their texts are, whatever their types.
gt::Value Attachments::value_of(ParameterId parameter, const Values& values) {
  const Cell& cell = values.cells[parameter];
  if (cell.text.ends_with(Cell::item_end) || cell.kind == Cell::Kind::list) {
    // SQLite's functions take a list as a JSON array.
    llvm::json::Array items;
    for (const std::string_view each : members_of(cell.text))
      items.push_back(llvm::StringRef(Cell::without_mark(each)));
    const std::string array = concat(llvm::json::Value(std::move(items)));
    return std::string_view(llvm::StringRef(array).copy(texts_));
  }
  const Parameter& own = protocol_.parameters[parameter];
  // A parameter has no type, and a text such as `0x1f` is more often a hash than a number.
  if (!own.is_key && !own.is_role && !monitor::is_hexadecimal(cell.text))
    return values_of(cell, values.separator).front();
  std::int64_t number = 0;
  const bool is_number =
      !llvm::StringRef(cell.text).getAsInteger(10, number) && std::to_string(number) == cell.text;
  return is_number ? gt::Value(number) : gt::Value(cell.text);
}

void Attachments::add(const Emission& emission, const Values& values) {
  const auto id = emission.form->source;
  if (tables_[index(id)].empty()) return;
  for (const auto& [database, number] : tables_[index(id)]) {
    const Query::Table& table = database->query().tables[number];
    llvm::SmallVector<gt::Value, 8> cells(table.columns.size());
    for (const auto& [column, parameter] : table.schemas.at(id))
      cells[column] = value_of(parameter, values);
    database->insert(number, static_cast<Database::RowId>(rows_.size()), cells);
  }
  rows_.push_back(&emission);
  texts_.Reset();
}

std::vector<gt::Value> Attachments::arguments(const Query& query, const Values& values) {
  texts_.Reset();
  std::vector<gt::Value> found;
  found.reserve(query.arguments.size());
  for (const ParameterId each : query.arguments) found.push_back(value_of(each, values));
  return found;
}

Attachments::Answer Attachments::check(const Schema& schema, const Values& values,
                                       const Knowledge& sender) {
  Database& database = *databases_.at(&schema);
  database.renew();
  return Search(database, rows_, sender, arguments(database.query(), values)).run();
}

bool Attachments::is_default(const Schema& schema, ParameterId parameter, const Values& values) {
  if (!schema.query) return false;
  Database& database = *databases_.at(&schema);
  database.renew();
  return llvm::is_contained(database.query().assigned, parameter) &&
         database.run(arguments(database.query(), values), [](Database::RowId) { return false; })
             .holds;
}

}  // namespace gtc::bspl
