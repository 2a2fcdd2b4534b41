// Reads the branches of an `each` back out of a state, in the terms of the spec that the user
// wrote. See Note [Keys as collections].
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/data/elements.h"
#include "compiler/model/lowering.h"

namespace gtc {

/// The `key_columns` of some keys, one key after another. The strings are borrowed.
using KeyCells = llvm::SmallVector<gt::detail::Cell, 3>;

struct KeyValue {
  std::string_view name;
  Literal value;
};
using KeyValues = std::vector<KeyValue>;

/// `id 1`, or `link "a" and stream 1`.
std::string to_text(const KeyValues& keys);
/// `for id 1, `, with which a sentence about these keys starts. It is empty if there are none.
std::string for_keys(const KeyValues& keys);

KeyValues values_of_keys(const Protocol& protocol, llvm::ArrayRef<KeyId> keys,
                         llvm::ArrayRef<gt::detail::Cell> cells);
/// The cells of keys whose columns have these values.
KeyCells cells_of_keys(const Literals& columns);

/// The parts of the message's events that fill the columns of a key. It is empty if the message
/// does not mention the key, or no expression reads it. Unlike `key_values`, it leaves the pool
/// alone.
llvm::SmallVector<PartId, 3> parts_of_key(const Protocol& protocol, MessageId message, KeyId key);
/// The cells of `keys` in an event of `message`, unless `parts` lacks one of them.
std::optional<KeyCells> cells_in_event(const Protocol& protocol, MessageId message,
                                       llvm::ArrayRef<KeyId> keys, llvm::ArrayRef<gt::Value> parts);

/// The branch of one value of an `each`'s keys, which need not have started. It refers to the
/// collections of a state, and must not outlive them.
class KeyedBranch {
 public:
  /// `key` may go on with the cells of nested keys, which are ignored.
  KeyedBranch(const Protocol& protocol, EachId id, const Valuation& values,
              llvm::ArrayRef<gt::detail::Cell> key);
  KeyedBranch(const Protocol& protocol, EachId id, const Valuation& values, Row row);

  EachId id() const { return id_; }
  const LoweredEach& each() const { return protocol_->lowering->eaches[id_]; }
  const KeyCells& key() const { return key_; }
  KeyValues keys() const { return values_of_keys(*protocol_, each().keys, key_); }

  /// False if the branch is as good as new.
  bool has_started() const { return row_ != 0; }
  /// Makes it as good as new, for a row that an earlier run of the `each` has left.
  void forget() { row_ = 0; }
  std::uint32_t state_number() const;
  const BranchState& state() const { return each().states[state_number()]; }
  gt::detail::Cell operator[](std::uint32_t column) const { return (*rows_)[row_][column]; }

  /// The values on which the actions and the ending of `state()` are evaluated: `shared`, with the
  /// variables of this branch and of those around it.
  Valuation own_values(Valuation shared) const;
  /// Prepares an evaluator of `own_values` for the guards of a nested `each`.
  void bind(Evaluator& evaluator) const { evaluator.bind(each().row, *rows_, row_); }
  /// "n = 2": the branch's own `let`s.
  std::string describe_variables() const;

 private:
  const Protocol* protocol_;
  EachId id_;
  const GrowingRows* rows_;
  Row row_;
  KeyCells key_ = {};
};

/// Some of the branches that meet a test.
struct BranchList {
  /// Adds the branches of another `each`, up to `most` in all.
  void append(BranchList more, std::size_t most);

  /// In ascending order of their keys, within each `each`.
  std::vector<KeyedBranch> first = {};
  /// The number of all that are known to meet it.
  std::size_t count = 0;
};

/// Up to `most` of the started branches of an `each` whose keys begin with `outer`, and whose rows
/// are wanted.
BranchList find_branches(const Protocol& protocol, EachId id, const Valuation& values,
                         llvm::ArrayRef<gt::detail::Cell> outer, std::size_t most, Reach reach,
                         llvm::function_ref<bool(Row)> is_wanted);
/// The same for the *open* branches: those that cannot end.
BranchList find_open_branches(const Protocol& protocol, EachId id, const Valuation& values,
                              llvm::ArrayRef<gt::detail::Cell> outer, std::size_t most,
                              Reach reach);

/// Whether the lowering made the variable, to count the branches of an `each`.
bool is_branch_counter(const Protocol& protocol, VariableId variable);

}  // namespace gtc
