// Compiling a spec that is held in a string.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/driver/compile.h"

namespace gtc::test {

struct Compilation {
  explicit Compilation(std::string_view text, Goal goal = Goal::automaton)
      : compiled(compile(sources, sources.add(SourceFile("test.gt", text)), {}, {}, diagnostics,
                         goal)) {}

  Sources sources;
  Diagnostics diagnostics;
  std::unique_ptr<Compiled> compiled;
};

}  // namespace gtc::test
