// Turns one JSON object into a record.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Fills a log's records from JSON objects. It learns the layouts of the objects as it goes, so one
/// reader should serve a whole log. See Note [Shapes].
///
/// `Input::padding` bytes must be readable past the end of each text, which must last as long as
/// the record does.
class JsonObjectReader {
 public:
  /// `path` has the steps that lead to the objects, if they are nested in a document. A pointer may
  /// then start from the object, or from any that is on the way to it. Only in an object that
  /// `is_enclosing` the records does the source `../x` find `x`.
  explicit JsonObjectReader(Log& log, llvm::ArrayRef<std::string> path = {},
                            bool is_enclosing = false);
  ~JsonObjectReader();

  /// Starts a record of `text`, and fills it. Returns false if it has been skipped or rejected.
  bool begin(std::string_view text);
  /// Makes a record of `text`, and delivers, skips or rejects it.
  void read(std::string_view text) {
    if (begin(text)) log_.deliver();
  }

  /// Fills the slots that are still empty. Returns false if the JSON is not valid.
  bool fill(std::string_view text, Record& record);
  /// Fills the slots of the pointers whose `Source::holder` is plain text with JSON in it.
  void fill_from_texts(Record& record);
  /// Whether the value of a key of the object can matter.
  bool reads_key(std::string_view key) const;

 private:
  class Parser;
  Log& log_;
  std::unique_ptr<Parser> parser_;
};

/// The values of a JSON object that several records share, such as one that encloses them.
class JsonScope {
 public:
  explicit JsonScope(Log& log, llvm::ArrayRef<std::string> path = {})
      : log_(log), reader_(log, path, /*is_enclosing=*/true) {}

  bool reads_key(std::string_view key) const { return reader_.reads_key(key); }
  /// Takes the values from an object. An empty text has none.
  void set(std::string_view text);
  bool is_valid() const { return is_valid_; }
  bool has(SlotId slot) const { return std::ranges::count(values_, slot, &Value::slot) > 0; }
  /// Gives the log's current record those values that it lacks.
  void fill_record() const;

 private:
  struct Value {
    SlotId slot;
    Cell::Kind kind;
    std::string text;
  };

  Log& log_;
  JsonObjectReader reader_;
  std::vector<Value> values_;
  bool is_valid_ = true;
};

}  // namespace gtc::monitor
