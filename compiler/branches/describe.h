// Prints states and traces in the notation of the spec, for diagnostics and diagrams.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compiler/branches/lazy_system.h"
#include "compiler/branches/packed_system.h"

namespace gtc {

/// What is left of the type, cut short after about `length` bytes: "a1 : M1 | M2".
std::string describe_type(const PackedSystem& system, Words state, std::size_t length);
std::string describe_type(const LazySystem& system, const gt::detail::Process& type,
                          std::size_t length);

/// For each constraint, its subject and the awaited messages that it has seen: "m1 {m2}". Then the
/// timeouts that are armed: "closing armed".
std::vector<std::string> describe_store(const ConstraintStore& store, Words state);

/// The name of each label of `trace`, as `PackedSystem::name_of` gives it.
std::vector<std::string> describe_trace(const PackedSystem& system, const Trace& trace);

}  // namespace gtc
