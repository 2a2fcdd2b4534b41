// The syntax of PlantUML's participants and arrows.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace gtc::diagram {

/// All the strings are pieces of the line that was read.
struct Participant {
  llvm::StringRef id;
  llvm::StringRef display_name;
};

/// Takes a name, or a name and its alias, from the front of `rest`. Which of the two is the id
/// depends on their quotes. The id is empty if there is no name.
Participant take_participant(llvm::StringRef& rest);

struct PlantArrow {
  /// An end at the edge of the picture is empty.
  llvm::StringRef from;
  llvm::SmallVector<llvm::StringRef, 1> to;
  llvm::StringRef text;
  /// Such as `++` or `--`.
  llvm::StringRef activation = {};
  bool is_dotted = false;
  bool has_two_heads = false;
  bool has_cross = false;
  /// Such an arrow is not drawn, and only moves the others.
  bool is_hidden = false;
};

/// Nothing if the line is not an arrow.
std::optional<PlantArrow> parse_arrow(llvm::StringRef line);

}  // namespace gtc::diagram
