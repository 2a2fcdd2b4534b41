// What a reader of the explorer page fills in to make an event.
#pragma once

#include <string>
#include <vector>

#include "compiler/dfa/vocabulary.h"
#include "compiler/model/examples.h"

namespace gtc {

/// A part of a symbol's events that can vary, and that is a key or is read by a condition.
struct Blank {
  /// What the page calls it. No other blank of the symbol has this name.
  std::string name;
  /// `field`, `sender`, `receiver` or `receivers`.
  EventPart::Kind part;
  std::string field = {};
  /// The types that it may have, or for an array that of its items.
  std::vector<FieldType> types = {};
  /// The values that messages list for it.
  Literals listed = {};
  bool is_array = false;
  bool is_optional = false;
};

std::vector<Blank> blanks_of(const Vocabulary& vocabulary, const Examples& examples,
                             SymbolId symbol);

/// An event with the sample's values, if it has any. A timeout has only its keys, as fields.
Example event_of_sample(const Vocabulary& vocabulary, const Examples& examples, Sample sample);

}  // namespace gtc
