// A short cut past the JSON parser, for records that are laid out like an earlier one.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/word_table.h"

namespace gtc::monitor {

// Note [Shapes]
//
// A program writes most records of a log alike, but for their strings and numbers. Take those out
// of a valid record, and what is left is its *shape*: literal text with *holes*. Any text that has
// the same literals, and a plain string or number in each hole, is valid JSON with the same keys.
// So comparing it with the shape validates it and finds its values in one pass. Everything else,
// such as an escape, an exponent or a fault, is left to the parser.
//
// The shapes form a trie, since records of several kinds mostly begin alike.

class JsonShapes {
 public:
  enum class Hole : std::uint8_t { string, number, none };

  /// Literal text and the hole after it. The last piece of a shape has none.
  struct Piece {
    std::string_view literal;
    Hole hole;
  };

  struct Value {
    /// Without quotes.
    std::string_view text;
    Hole kind;
  };

  /// `record` must be valid JSON. Returns no pieces if they would be too many or too long to keep.
  static std::vector<Piece> cut(std::string_view record);

  /// Returns whether the shape is new and there was room for it. It is then known by `number`.
  bool add(const std::vector<Piece>& pieces, std::size_t number);

  /// The number of the shape that `text` has. Eight bytes past its end must be readable.
  std::optional<std::size_t> match(std::string_view text);

  /// Of the text that last matched.
  const Value& value(std::size_t hole) const { return values_[hole]; }

 private:
  static constexpr std::size_t most_pieces = 128;

  struct Node {
    bool is_at(const char* text) const;

    /// Filled up with zeros.
    llvm::SmallVector<Word, 3> literal = {};
    /// The bytes of its last word that count.
    Word last_mask = 0;
    std::size_t size = 0;
    Hole hole = Hole::none;
    /// What may follow; with no hole, nothing does, and this is a shape.
    std::vector<Node> next = {};
    std::size_t shape = 0;
  };

  std::vector<Node> firsts_;
  std::size_t node_count_ = 0;
  std::array<Value, most_pieces> values_{};
};

}  // namespace gtc::monitor
