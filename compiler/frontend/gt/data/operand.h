// What a part of a formula stands for. The model's expressions are scalars, so a tuple is several.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>

#include "compiler/model/protocol.h"

namespace gtc::gt_frontend {

using Columns = llvm::SmallVector<ExprId, 1>;

struct Operand {
  enum class Kind : std::uint8_t {
    /// A scalar, or a tuple with a column for each part.
    values,
    /// A key without a type, in the columns that `key_columns` describes.
    untyped_key,
    /// The one column is an Op::collection.
    collection,
    /// `{}`, which has no columns.
    empty
  };

  static Operand of(ExprId scalar) { return {Kind::values, {scalar}}; }
  bool is_scalar() const { return kind == Kind::values && columns.size() == 1; }

  Kind kind;
  Columns columns = {};
  /// Which key an `untyped_key` is.
  KeyId key{};
};

inline llvm::ArrayRef<FieldType> key_types(const Collection& collection) {
  return llvm::ArrayRef(collection.columns).take_front(collection.key_columns);
}

inline llvm::ArrayRef<FieldType> value_types(const Collection& map) {
  return llvm::ArrayRef(map.columns).drop_front(map.key_columns);
}

}  // namespace gtc::gt_frontend
