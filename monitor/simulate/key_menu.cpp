#include "monitor/simulate/key_menu.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/support/text.h"
#include "monitor/report/branch_findings.h"
#include "monitor/report/keyed_locks.h"

namespace gtc::monitor {

std::string KeyMenu::describe_keys(SymbolId symbol) {
  constexpr std::size_t most = 5;
  if (!protocol_.lowering) return "";
  const auto takes = [&](const BranchState& state) {
    return llvm::any_of(state.transitions, [&](const BranchState::Transition& each) {
      return llvm::is_contained(program_.alphabet().symbols[symbol].messages, each.message);
    });
  };
  const Valuation values = program_.values_in(state_->alternatives.front());
  std::vector<std::string> texts;
  std::string fresh;
  // An `each` also has the messages of those inside it, which come before it and tell more.
  std::set<std::optional<EachId>> covered;
  for (const EachId id : protocol_.lowering->eaches.ids()) {
    const LoweredEach& each = protocol_.lowering->eaches[id];
    if (llvm::none_of(each.states, takes)) continue;
    covered.insert(each.outer);
    if (covered.contains(id)) continue;
    const BranchList found = find_branches(
        protocol_, id, values, {}, most, Reach::whole,
        [&](Row row) { return takes(KeyedBranch(protocol_, id, values, row).state()); });
    for (const KeyedBranch& branch : found.first) {
      const std::string keys = to_text(branch.keys());
      if (!is_locked(symbol, branch))
        texts.push_back(each.keys.size() > 1 ? concat("(", keys, ")") : keys);
    }
    if (found.count > most) texts.push_back(counted(found.count - most, "other"));
    if (takes(each.states.front())) fresh = "a new " + protocol_.keys[each.keys.back()].name;
  }
  if (!fresh.empty()) texts.push_back(fresh);
  return texts.empty() ? "" : "; for " + listed(texts, "or");
}

bool KeyMenu::is_locked(SymbolId symbol, const KeyedBranch& branch) {
  Values parts(protocol_.expressions.part_count());
  for (const MessageId message : program_.alphabet().symbols[symbol].messages) {
    llvm::SmallVector<PartId> columns;
    for (const KeyId key : branch.each().keys)
      columns.append(parts_of_key(protocol_, message, key));
    if (columns.size() < branch.key().size()) continue;
    for (const auto& [part, cell] : llvm::zip(columns, branch.key()))
      parts[index(part)] = to_value(cell, protocol_.expressions[part].type);
  }
  const std::vector<Mark> marks = keyed_locks(program_, state_, symbol, parts);
  if (!marks.empty()) locks_.push_back(for_keys(branch.keys()) + marks.front().label);
  return !marks.empty();
}

}  // namespace gtc::monitor
