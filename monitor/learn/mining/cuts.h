// Finding the cuts of a log, mostly by the marks that each operator leaves in its directly-follows
// graph. Each function takes a log without empty traces, and its graph.
#pragma once

#include <optional>
#include <vector>

#include "monitor/learn/mining/follows.h"
#include "monitor/learn/mining/split.h"

namespace gtc::learn {

/// No step leads from one part to another.
std::optional<Cut> choice_cut(const Follows& graph);

/// Each part leads to all the later ones, and to no earlier one. Parts that the traces skip
/// together, but for the share `noise`, are one part. So the draft has `(b . c)?`, not `b? . c?`.
std::optional<Cut> sequence_cut(const Variants& log, const Follows& graph, double noise);

/// The ways to go on if there is neither of those, the likeliest first. They are the cuts for a
/// fork and a loop, and then *fall-throughs*, which allow the whole log whatever its graph is like.
std::vector<Cut> further_cuts(const Variants& log, const Follows& graph);

/// More fall-throughs, which are worth taking only if a trial shows that they help: forks of one
/// much-connected activity and the rest.
std::vector<Cut> speculative_cuts(const Follows& graph);

}  // namespace gtc::learn
