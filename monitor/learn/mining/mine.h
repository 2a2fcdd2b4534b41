// Inductive mining: finding a process tree that allows a log.
#pragma once

#include "monitor/learn/mining/tree.h"
#include "monitor/learn/mining/variants.h"

namespace gtc::learn {

// Note [Inductive mining]
//
// The method is the Inductive Miner of Leemans, Fahland and van der Aalst. Each operator leaves a
// mark in the graph of which activity directly follows which. The miner looks for such a *cut*,
// splits the log into one smaller log for each operand, and mines those. Each split allows the
// traces that it was made from, so the tree allows the whole log.
//
// With noise, the miner also looks for cuts in the graph without its rare steps, as their
// infrequent variant does. It departs from that in two ways. It tries a sequence or a choice in the
// thinned graph before a fork in the full one, or a single swapped pair would make a fork. And it
// takes a cut only if the traces that do not fit are rare, and then drops those traces whole.

// Note [Choosing a cut]
//
// A choice or a sequence is always right. But the graph alone cannot tell `(a | b){1,}` from
// `a{1,} | b{1,}`, and a real log often has the marks of no operator. The published miner takes the
// first rule that applies. This one tries each on a sample of the log, finishes the tree greedily,
// and counts the bits that it takes to say which of the tree's traces the sample has. A tree that
// allows less needs fewer bits, so the cut with the fewest wins.

struct MinedTree {
  Tree tree;
  /// True if some part is a flower only because a limit was reached.
  bool is_cut_short;
};

/// Without `noise`, the tree allows every trace of the log. Otherwise each step may drop that share
/// of its traces. The time is bounded by `max_mining_work`, and a few passes over the log.
MinedTree mine(const Variants& log, double noise);

}  // namespace gtc::learn
