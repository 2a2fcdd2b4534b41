#include "compiler/automata/describe.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

TypeText describe_branch(const BranchTables& tables, Words state, BranchId branch,
                         std::uint32_t offset, TypeWriter& writer) {
  const Point& point = PackedSystem::point_at(tables.branches[branch], state, offset);
  std::vector<TypeText> pieces;
  StackId stack = point.folded;
  if (!point.fork.empty()) {
    std::vector<TypeText> branches;
    for (const ForkBranch inner : point.fork) {
      const bool is_last = writer.exhausted();
      branches.push_back(
          is_last ? TypeWriter::ellipsis()
                  : describe_branch(tables, state, inner.branch, offset + inner.offset, writer));
      if (is_last) break;
    }
    pieces.push_back(TypeWriter::fork(std::move(branches)));
    stack = tables.stacks[point.stack].rest;
  }
  for (; stack != StackId::empty && !writer.exhausted(); stack = tables.stacks[stack].rest) {
    pieces.push_back(writer.term(tables.stacks[stack].top));
  }
  if (stack != StackId::empty) pieces.push_back(TypeWriter::ellipsis());
  return TypeWriter::sequence(std::move(pieces));
}

}  // namespace

std::string describe_type(const PackedSystem& system, Words state, std::size_t length) {
  TypeWriter writer(system.protocol(), length);
  return describe_branch(system.tables(), state, BranchTables::main, 0, writer).text;
}

std::vector<std::string> describe_store(const PackedSystem& system, Words state) {
  const Protocol& protocol = system.protocol();
  std::vector<std::string> sets;
  for (const ConstraintId id : system.store().constraints()) {
    const Constraint& constraint = protocol.constraints[id];
    std::vector<std::string> seen;
    for (const MessageId awaited : constraint.awaited) {
      if (system.store().has_seen(state, id, awaited))
        seen.push_back(protocol.messages[awaited].name);
    }
    sets.push_back(
        concat(protocol.messages[constraint.subject].name, " {", llvm::join(seen, ", "), "}"));
  }
  return sets;
}

std::vector<std::string> describe_trace(const PackedSystem& system, const Trace& trace) {
  std::vector<std::string> names;
  names.reserve(trace.size());
  for (const LabelId label : trace) {
    names.push_back(system.alphabet().symbols[system.labels()[label].symbol].name);
  }
  return names;
}

}  // namespace gtc
