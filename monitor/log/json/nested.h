// Finds the records that lie deep inside JSON documents, without holding a whole document.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/log/log.h"

namespace gtc::monitor {

// Note [Nested records]
//
// A *path* leads from the root of each document to its records. A step is a key, an index, or `*`
// for every element or member. An array on the way needs no step, since some programs write one
// object where there could be an array of them.
//
// A record also sees the other members of the objects that *enclose* it, and those may come after
// it. So before the walk enters an object, it looks ahead through it for the members that are read.
// An object of more than `max_record_bytes` cannot be held that long. Its records see only the
// members up to that point, and it is an error if one that is read turns up after them.

/// The keys of one step, of which an object may have any.
using PathStep = std::vector<std::string>;

/// Makes records of what the walk finds. `step` numbers an enclosing object by the step that leads
/// on from it.
class NestedReader {
 public:
  virtual ~NestedReader() = default;

  virtual bool reads_member(std::size_t step, std::string_view key) const = 0;
  /// Gives the members that are read of the enclosing object, as a JSON object. The text is empty
  /// if there are none, and when the walk leaves the object.
  virtual void enclose(std::size_t step, const std::string& members) = 0;
  /// Delivers, skips or rejects the JSON object at the front of the input's window.
  virtual void read(std::string_view text) = 0;
};

/// Reads all the documents of a log. One in which the path leads nowhere is a skipped record.
/// Returns false if that is so of them all.
bool walk_documents(Log& log, const std::vector<PathStep>& path, NestedReader& reader);

/// Reads the records that `--records` points at. `pointer` must start with a slash.
void read_nested_records(Log& log, const std::string& pointer);

}  // namespace gtc::monitor
