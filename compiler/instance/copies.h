// Rewrites each `each` of a protocol as a fork of finitely many copies of its branch, so that the
// protocol has finitely many states. See Note [Instances].
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/instance/key_facts.h"

namespace gtc {

/// Which values of the keys a term is for.
enum class CopyKind : std::uint8_t {
  /// One of the values that the instance follows exactly, or none at all.
  tracked,
  /// Any one value that is not tracked, and that no event has had yet.
  spare,
  /// All the values that are not tracked. Their branches have no state, and may take any of their
  /// messages at any time.
  others
};

/// A copy comes directly before those that lie within it.
enum class CopyId : std::uint32_t { outside };

/// The columns of one value of a key: literals, or inputs if the key is read.
using KeyColumns = llvm::SmallVector<ExprId, 1>;
/// For some keys, the number of a value, as in Copy::number.
using KeyNumbers = std::map<KeyId, std::size_t>;

/// One operand of the fork that stands for an `each`.
struct Copy {
  /// The `each` in the source.
  TermId each{};
  /// Which value of the key it is for. After the tracked ones come the spare and the others.
  std::size_t number = 0;
  CopyId outer{};
  /// The later of its own kind and that of `outer`.
  CopyKind kind = CopyKind::tracked;
  /// Empty unless the value is tracked.
  KeyColumns value = {};
  /// The variables that it has to itself, in the same order in all copies of one fork.
  std::vector<VariableId> variables = {};
  /// Whether it can change places with the other tracked copies of its fork.
  bool is_symmetric = false;
};

struct Origin {
  TermId source;
  /// The innermost copy that the term lies in.
  CopyId copy = CopyId::outside;
  CopyKind kind = CopyKind::tracked;
};

/// How many values of each key, and how many elements of each collection, an instance has.
struct Bounds {
  KeyCounts values;
  std::size_t elements;
  /// Whether each `each` may number the values in its own way. That is sound unless one event can
  /// be taken in two places. See Note [Symmetry].
  bool allows_symmetry;
};

/// A timeout for some values of its keys, which events without those keys can arm.
struct BroadlyArmed {
  MessageId timeout;
  KeyNumbers numbers;
  std::vector<SymbolId> symbols;
};

/// A protocol without `each`. It keeps the ids of everything in its source, and adds terms,
/// variables, messages and timers under the names that the source gave them. Its collections are
/// still there.
struct Copies {
  bool lies_within(CopyId inner, CopyId outer) const {
    while (inner != outer && inner != CopyId::outside) inner = copies[inner].outer;
    return inner == outer;
  }
  /// The numbers of the values that a copy and those around it are for.
  KeyNumbers numbers_of(CopyId id) const;
  /// The action without the tests that tie it to one value of a key.
  ActionId as_written(ActionId action) const;

  Protocol protocol;
  /// The source's symbols. The messages that were added have those of their originals.
  Alphabet alphabet;
  IdVector<CopyId, Copy> copies = {};
  IdVector<TermId, Origin> origins = {};
  /// For the fork that stands for an `each`, the copy that each of its operands is.
  std::map<TermId, std::vector<CopyId>> forks = {};
  /// For each variable that a copy has to itself, the source's variable and the copy.
  std::map<VariableId, std::pair<VariableId, CopyId>> lets = {};
  /// The tracked values of each key. A symmetric fork has inputs of its own in their place.
  IdVector<KeyId, std::vector<KeyColumns>> values = {};
  std::vector<BroadlyArmed> broadly_armed = {};
  /// The condition that the tracked values of each key differ. It is among the assumptions.
  ExprId are_distinct = ExprId::yes;
  /// A hidden int. A term of the others requires it to be a number of its own, which is never 0.
  ExprId which_other{};
  std::set<ExprId> key_tests = {};
};

/// `alphabet` is that of `source`, which must be contractive and bounded, and must outlive the
/// result. Throws TooLarge.
Copies copy_branches(const Protocol& source, const Alphabet& alphabet, const KeyFacts& facts,
                     const Bounds& bounds);

/// A part that no event has. The solver is free to choose its value anew at each step.
ExprId hidden_part(Expressions& expressions, std::string_view name, FieldType type);
bool is_hidden_part(const EventPart& part);

}  // namespace gtc
