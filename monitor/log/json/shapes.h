// A fast path that bypasses the JSON parser for records that are laid out like an earlier one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtc::monitor {

// Note [Shapes]
//
// Most records of a log differ only in their strings and numbers. Take those out of a valid record,
// and what is left is its *shape*: literal text with *holes*. Any text that has the same literals,
// and a plain string or number in each hole, is valid JSON with the same keys. So comparing a
// record with the shape validates it and finds its values in one pass. Everything else, such as an
// escape, an exponent or an error, is left to the parser.
//
// Most escapes are in strings that nothing reads, such as a message for people. Those may hold any
// escape and any byte that is not a control character, as they may for the parser: see
// Note [Tokens set aside].
//
// The shapes are kept in a trie, since records of different kinds mostly begin alike.

/// The shapes that have been seen in one log.
class JsonShapes {
 public:
  enum class Hole : std::uint8_t { string, unread_string, number, none };

  /// Literal text and the hole after it. The last piece of a shape has none.
  struct Piece {
    std::string_view literal;
    Hole hole;
  };

  /// The contents of a hole.
  struct Value {
    /// A string's text does not include its quotes.
    std::string_view text;
    Hole kind;
  };

  /// Cuts a record, which must be valid JSON, into the pieces of its shape. Returns none if they
  /// would be too many or too long to keep. Its strings are unread, until the caller changes that.
  static std::vector<Piece> cut(std::string_view record);

  /// Adds a shape under `number`. Returns false if it is already known, or there is no room for it.
  bool add(const std::vector<Piece>& pieces, std::size_t number);

  /// The number of the shape that `text` has. `Input::padding` bytes past it must be readable.
  std::optional<std::size_t> match(std::string_view text);

  /// The contents of a hole in the text that last matched.
  const Value& value(std::size_t hole) const { return values_[hole]; }

 private:
  static constexpr std::size_t most_pieces = 128;

  /// One piece in the trie.
  struct Node {
    /// Whether `text` starts with the literal.
    bool is_at(const char* text) const;

    /// The literal's `size` bytes, and padding so that it can be compared 16 bytes at a time.
    std::string literal;
    std::size_t size = 0;
    /// A bit for each byte of the last comparison that is not padding.
    std::uint32_t last_mask = 0;
    Hole hole = Hole::none;
    /// The pieces that may follow. A node without a hole has none, and ends the shape numbered
    /// `shape`.
    std::vector<Node> next = {};
    std::size_t shape = 0;
  };

  std::vector<Node> firsts_;
  std::size_t node_count_ = 0;
  std::array<Value, most_pieces> values_{};
};

}  // namespace gtc::monitor
