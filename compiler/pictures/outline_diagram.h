// Draws a spec with keys or collections: its outer automaton, and a box for every `each`.
#pragma once

#include "compiler/pictures/graph_diagram.h"
#include "compiler/pictures/outline.h"

namespace gtc {

/// The part of `make_diagram` for a result that is outlined. The depth applies to each automaton by
/// itself. Throws TooLarge.
Diagram outline_diagram(const driver::Spec& spec, const driver::CheckResult& result,
                        const DiagramOptions& options, const Budget& budget);

/// A diagram with no title or caption, for embedding in a page. Its nodes are the states of the
/// levels, in order.
Diagram bare_diagram(const Outline& outline, const driver::CheckResult& result);
/// The same with a highlight for each level.
Diagram bare_diagram(const Outline& outline, std::vector<Highlight> highlights);

}  // namespace gtc
