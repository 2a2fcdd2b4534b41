// Writes what the explorer page needs to follow values and keys, which is `ValueData` in
// pages/values/types.d.ts.
#pragma once

#include <llvm/ADT/UniqueVector.h>
#include <llvm/Support/JSON.h>

#include <vector>

#include "compiler/pictures/outline_explorer.h"

namespace gtc::html {

/// The page refers to events and to places in the source by these numbers.
struct PageNumbers {
  llvm::UniqueVector<LabelId> events;
  llvm::UniqueVector<Span> places;
};

/// Numbers items from 0, in the order in which they are first asked for.
template <class Item>
unsigned number_in(llvm::UniqueVector<Item>& items, const Item& item) {
  return items.insert(item) - 1;
}

struct ValuePage {
  /// It must be one that `follows_values`.
  const driver::CheckResult& result;
  /// That of the labels of `tables`.
  const Vocabulary& vocabulary;
  const ExplorerTables& tables;
  /// Empty unless the spec has an outline.
  const OutlinePlaces& outline;
  const std::vector<Diagnostic>& diagnostics;
  const Budget& budget;
};

/// Writes the members of the object. It describes every event, so no more may be numbered later.
void write_values(llvm::json::OStream& json, const ValuePage& page, PageNumbers& numbers);

}  // namespace gtc::html
