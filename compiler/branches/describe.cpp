#include "compiler/branches/describe.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

void add_stack(const IdVector<StackId, Stack>& stacks, StackId stack, TypeWriter& writer,
               std::vector<TypeText>& pieces) {
  for (; stack != StackId::empty && !writer.exhausted(); stack = stacks[stack].rest) {
    pieces.push_back(writer.term(stacks[stack].top));
  }
  if (stack != StackId::empty) pieces.push_back(TypeWriter::ellipsis());
}

TypeText describe_process(const LazySystem& system, const gt::detail::Process& process,
                          TypeWriter& writer);

/// Writes n copies as `A{n}` in a sequence. In a fork they interleave, so there it writes `A ×n`.
TypeText describe_part(const LazySystem& system, const gt::detail::ProcessPart& part,
                       bool is_branch, TypeWriter& writer) {
  TypeText piece = describe_process(system, part.process, writer);
  if (part.count == 1) return piece;
  if (piece.form > TypeText::Form::atom) piece.text = concat("(", piece.text, ")");
  return {
      is_branch ? concat(piece.text, " ×", part.count) : concat(piece.text, "{", part.count, "}"),
      TypeText::Form::atom};
}

TypeText describe_process(const LazySystem& system, const gt::detail::Process& process,
                          TypeWriter& writer) {
  std::vector<TypeText> pieces;
  const gt::detail::Process* last = &process;
  for (; is_sequence(*last) && !writer.exhausted(); last = &last->node->rest) {
    pieces.push_back(describe_part(system, last->node->parts.front(), false, writer));
  }
  if (!last->node) {
    add_stack(system.stacks, system.point_types[last->point], writer, pieces);
  } else if (writer.exhausted()) {
    pieces.push_back(TypeWriter::ellipsis());
  } else if (!is_fork(*last)) {
    const Stack& catching = system.stacks[system.point_types[last->node->handler]];
    TypeText body = describe_process(system, last->node->parts.front().process, writer);
    pieces.push_back(TypeWriter::catching(std::move(body), writer.handler(catching.top)));
    add_stack(system.stacks, catching.rest, writer, pieces);
  } else {
    std::vector<TypeText> branches;
    for (const gt::detail::ProcessPart& part : last->node->parts) {
      const bool is_last = writer.exhausted();
      branches.push_back(is_last ? TypeWriter::ellipsis()
                                 : describe_part(system, part, true, writer));
      if (is_last) break;
    }
    pieces.push_back(TypeWriter::fork(std::move(branches)));
  }
  return TypeWriter::sequence(std::move(pieces));
}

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
    if (!point.escapes.empty())
      pieces.back() = TypeWriter::catching(std::move(pieces.back()),
                                           writer.handler(tables.stacks[point.stack].top));
    stack = tables.stacks[point.stack].rest;
  }
  add_stack(tables.stacks, stack, writer, pieces);
  return TypeWriter::sequence(std::move(pieces));
}

}  // namespace

std::string describe_type(const PackedSystem& system, Words state, std::size_t length) {
  TypeWriter writer(system.protocol(), length);
  return describe_branch(system.tables(), state, BranchTables::main, 0, writer).text;
}

std::string describe_type(const LazySystem& system, const gt::detail::Process& type,
                          std::size_t length) {
  TypeWriter writer(system.store.protocol(), length);
  return describe_process(system, type, writer).text;
}

std::vector<std::string> describe_store(const ConstraintStore& store, Words state) {
  const Protocol& protocol = store.protocol();
  std::vector<std::string> sets;
  for (const ConstraintId id : store.constraints()) {
    const Constraint& constraint = protocol.constraints[id];
    std::vector<std::string> seen;
    for (const MessageId awaited : constraint.awaited) {
      if (store.has_seen(state, id, awaited)) seen.push_back(protocol.messages[awaited].name);
    }
    // A full set does not remember which side of an `or` filled it.
    const bool is_either = seen.size() == constraint.awaited.size() &&
                           constraint.condition.kind == Condition::Kind::any;
    sets.push_back(
        concat(protocol.messages[constraint.subject].name, " {",
               is_either ? to_text(protocol, constraint.condition) : llvm::join(seen, ", "), "}"));
  }
  for (const Timer& timer : protocol.timers) {
    if (timer.timeout && store.armed_bit(*timer.timeout) &&
        !store.is_unarmed(state, *timer.timeout))
      sets.push_back(protocol.messages[*timer.timeout].name + " armed");
  }
  return sets;
}

std::vector<std::string> describe_trace(const PackedSystem& system, const Trace& trace) {
  std::vector<std::string> names;
  names.reserve(trace.size());
  for (const LabelId label : trace) names.push_back(system.name_of(system.labels()[label]));
  return names;
}

}  // namespace gtc
