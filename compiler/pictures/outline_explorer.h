// The explorer page of a spec with keys or collections. Its states are endless, so the page steps
// through the runs in which each key has one value, and shows where those are in the outline.
#pragma once

#include <vector>

#include "compiler/pictures/explorer_tables.h"
#include "compiler/pictures/outline.h"

namespace gtc {

/// The system of the spec with one optional branch for every `each`, and its control automaton if
/// that is within the budget. `result` must be outlined. Throws TooLarge.
driver::CheckResult with_one_branch(const driver::Spec& spec, const driver::CheckResult& result,
                                    const Budget& budget);

/// Drops the traces of the diagnostics that may need several values of a key.
void keep_traces_of_one_branch(const driver::CheckResult& result,
                               const std::vector<Diagnostic>& diagnostics, ExplorerTables& tables);

/// Splits the nodes, whose labels are those of `vocabulary`, by the states of the outline that they
/// are reached in, and fills in what each shows. Throws TooLarge past `max_explorer_states`.
IdVector<StateId, ExplorerTables::Node> placed_in_outline(
    const IdVector<StateId, ExplorerTables::Node>& nodes, const Vocabulary& vocabulary,
    const Outline& outline);

}  // namespace gtc
