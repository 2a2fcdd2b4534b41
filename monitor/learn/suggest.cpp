#include "monitor/learn/suggest.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <cmath>

#include "compiler/support/text.h"
#include "monitor/log/time.h"

namespace gtc::learn {
namespace {

/// A column with its values numbered from 1. An absent value is 0.
struct NumberedColumn {
  explicit NumberedColumn(const Column& of) : column(&of) {
    llvm::StringMap<unsigned> number_of;
    numbers.reserve(of.values.size());
    for (const std::string& value : of.values) {
      const unsigned next = number_of.size() + 1;
      numbers.push_back(value.empty() ? 0 : number_of.try_emplace(value, next).first->second);
      if (!value.empty()) ++filled;
    }
    distinct = number_of.size();
  }

  /// Whether most events have it, and its values differ.
  bool is_telling() const { return 2 * filled > numbers.size() && distinct > 1; }

  const Column* column;
  std::vector<unsigned> numbers;
  std::size_t filled = 0;
  std::size_t distinct = 0;
};

/// `orderID` and `/order/id` both have the words `order` and `id`.
std::vector<std::string> words_in_name(std::string_view name) {
  std::vector<std::string> words(1);
  char before = 0;
  for (const char c : name) {
    const bool is_hump = c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z';
    if ((!llvm::isAlpha(c) || is_hump) && !words.back().empty()) words.emplace_back();
    if (llvm::isAlpha(c)) words.back() += llvm::toLower(c);
    before = c;
  }
  return words;
}

bool has_word(const Column& column, std::initializer_list<std::string_view> wanted) {
  return llvm::any_of(words_in_name(column.name),
                      [&](const std::string& word) { return llvm::is_contained(wanted, word); });
}

/// What a column's name is worth, on the scale of `predictability`.
double name_as_label(const Column& column) {
  if (has_word(column, {"id", "uuid"})) return -0.5;
  if (has_word(column, {"activity", "event", "action", "method", "operation", "op", "command",
                        "cmd", "task", "step", "verb"}))
    return 1;
  return has_word(column, {"type", "kind", "name", "state", "status", "message", "msg"}) ? 0.5 : 0;
}

double name_as_key(const Column& column) {
  const bool is_group = has_word(column, {"case", "caseid", "session", "order", "trace", "request",
                                          "req", "correlation", "transaction", "txn", "ticket",
                                          "job", "connection", "conn", "flow", "conversation"});
  return (is_group ? 0.6 : 0) + (has_word(column, {"id", "key", "uuid", "no", "number"}) ? 0.4 : 0);
}

/// How much of a label is told by the one before it under the same key, up to about 2. Both
/// guesses learn as they go, so a column with many values gains nothing by chance. A label that
/// stays the same under a key is a property of that key, and saves nothing.
double predictability(const NumberedColumn& label, const NumberedColumn& key) {
  const auto choices = static_cast<double>(label.distinct + 1);
  std::vector<unsigned> last(key.distinct + 1);
  std::vector<double> alone(label.distinct + 1);
  std::vector<double> after(label.distinct + 1);
  llvm::DenseMap<std::pair<unsigned, unsigned>, double> pairs;
  double saved = 0;
  double events = 0;
  for (std::size_t i = 0; i < label.numbers.size(); ++i) {
    const unsigned next = label.numbers[i];
    const unsigned before = std::exchange(last[key.numbers[i]], next);
    const double blind = (alone[next]++ + 1) / (events++ + choices);
    const double informed = (pairs[{before, next}]++ + (2 * blind)) / (after[before]++ + 2);
    if (next != before) saved += std::log2(informed / blind);
  }
  // A column with more values has more bits to save, without being likelier to be the label.
  return 2 * saved / events / std::log2(choices);
}

/// The `--time-format` for a column of times, which is empty if none is needed. Returns nothing if
/// the column has no times that gtc can read.
std::optional<std::string> time_format_of(const Column& column) {
  const auto first = llvm::find_if(column.values, [](const auto& each) { return !each.empty(); });
  if (first == column.values.end()) return std::nullopt;
  if (double number = 0; llvm::to_float(*first, number)) {
    if (!has_word(column, {"time", "timestamp", "ts", "date", "epoch", "at", "t"}))
      return std::nullopt;
    // These are the sizes of the present time since 1970, in each unit.
    if (number > 1e17) return "ns";
    if (number > 1e14) return "us";
    return number > 1e11 ? "ms" : "s";
  }
  return monitor::TimeReader("").read(*first) ? std::optional<std::string>("") : std::nullopt;
}

std::string map_option(std::string_view name, const Column& column) {
  const std::string word = concat(name, "=", column.name);
  const auto is_plain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("=/_.:@-").contains(c);
  };
  if (llvm::all_of(word, is_plain)) return concat("--map ", word);
  return concat("--map '", llvm::join(llvm::split(word, '\''), R"('\'')"), "'");
}

/// The column of this standard name if the log has it, and otherwise those that could stand in.
std::vector<NumberedColumn> candidates_for(const Survey& survey, std::string_view name) {
  if (survey.find(name)->count > 0) return {NumberedColumn(*survey.find(name))};
  std::vector<NumberedColumn> found;
  for (const Column& column : survey.columns) {
    if (column.is_taken || time_format_of(column)) continue;
    NumberedColumn numbered(column);
    const bool fits =
        name == "label" ? numbered.distinct <= max_activities : numbered.distinct < numbered.filled;
    if (fits && numbered.is_telling()) found.push_back(std::move(numbered));
  }
  return found;
}

}  // namespace

/// Of several columns, it takes the first that most events have.
std::string suggest_time_options(const Survey& survey) {
  if (survey.find("time")->count > 0) return "";
  for (const Column& column : survey.columns) {
    if (column.is_taken || 2 * column.count <= survey.event_count ||
        column.name.starts_with("case:"))
      continue;
    if (const std::optional<std::string> format = time_format_of(column))
      return map_option("time", column) + (format->empty() ? "" : " --time-format " + *format);
  }
  return "";
}

std::string suggest_options(const Survey& survey) {
  const std::vector<NumberedColumn> keys = candidates_for(survey, "conversation");
  const Column* best_label = nullptr;
  const Column* best_key = nullptr;
  double best = 0;
  for (const NumberedColumn& label : candidates_for(survey, "label")) {
    const auto consider = [&](const Column* key, double score) {
      score += name_as_label(*label.column);
      if (best_label != nullptr && score <= best) return;
      best = score;
      best_label = label.column;
      best_key = key;
    };
    // A key has to be worth a little, by its name or by its values, to be better than none.
    consider(nullptr, 0.05);
    for (const NumberedColumn& key : keys) {
      if (key.column != label.column)
        consider(key.column, predictability(label, key) + name_as_key(*key.column));
    }
  }
  std::vector<std::string> options;
  if (best_label != nullptr && !best_label->is_taken)
    options.push_back(map_option("label", *best_label));
  if (best_key != nullptr && !best_key->is_taken)
    options.push_back(map_option("conversation", *best_key));
  if (const std::string time = suggest_time_options(survey); !options.empty() && !time.empty())
    options.push_back(time);
  return llvm::join(options, " ");
}

}  // namespace gtc::learn
