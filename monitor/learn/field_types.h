// Finding the type of a field from the values that a log has for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compiler/model/protocol.h"
#include "monitor/log/record.h"

namespace gtc::learn {

/// The types that fit all of a field's values so far, as the monitor would read them.
class FieldTypes {
 public:
  void add(const monitor::Cell& cell, char separator);
  void merge(const FieldTypes& other);

  /// The values that were there.
  std::uint64_t count() const { return count_; }
  /// The narrowest pattern for a message that has so many events, or nothing if no type fits.
  std::optional<FieldPattern> pattern(const std::string& name, std::uint64_t events) const;

 private:
  std::uint64_t count_ = 0;
  /// A bit for each FieldType, as a scalar and as the type of an array's items.
  unsigned scalars_ = 0xF;
  unsigned arrays_ = 0xF;
};

}  // namespace gtc::learn
