// Finds the sequence diagrams in a Markdown file.
#pragma once

#include <string>
#include <vector>

#include "compiler/frontend/read.h"

namespace gtc::diagram {

struct Block {
  Notation notation;
  Span span;
  /// Made from the heading above it. It is empty for a whole file.
  std::string name = {};
  /// Whether its lines start with the `>` of a quotation.
  bool is_quoted = false;
};

std::vector<Block> blocks_in(const Sources& sources, FileId file);

}  // namespace gtc::diagram
