#include "monitor/learn/route_reader.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/engine/role_bindings.h"

namespace gtc::learn {
namespace {

/// The agents of one conversation that get roles of their own, and the receivers of one event.
constexpr std::size_t most_agents = 16;
constexpr const char* receiver_separators = ",;|";

bool has_receiver_separator(std::string_view text) {
  return llvm::any_of(text, [](char c) { return c == ',' || c == ';' || c == '|'; });
}

}  // namespace

RouteReader::RouteReader(const monitor::LoopOptions& options, monitor::Mapping& mapping)
    : from_(mapping.want_field("from")),
      to_(mapping.want_field("to")),
      performative_(mapping.want_field("performative")) {
  for (const std::string& option : options.agents) {
    const auto [role, agent] = monitor::split_agent(option);
    if (role_of_.try_emplace(agent, role).first->second != role)
      throw Failure(Code::usage, concat(ticked(agent), " cannot play two roles"));
    if (!llvm::is_contained(given_roles_, role)) given_roles_.push_back(role);
  }
  for (std::size_t number = 1; free_roles_.size() < most_agents; ++number) {
    const std::string name = concat("role", number);
    if (!llvm::is_contained(given_roles_, name)) free_roles_.push_back(name);
  }
}

RouteOf<std::string_view> RouteReader::read(const monitor::Record& record, Cast* cast) {
  const auto text_of = [&](monitor::SlotId slot) {
    const monitor::Cell& cell = record.cells[slot];
    return cell.is_scalar() && cell.text.size() <= max_label_bytes ? cell.text : "";
  };
  return {role_of(text_of(from_), cast), read_receivers(record.cells[to_], cast),
          text_of(performative_)};
}

/// Empty if the agent plays no role.
std::string_view RouteReader::role_of(std::string_view agent, Cast* cast) const {
  if (agent.empty()) return {};
  if (!role_of_.empty()) {
    if (const auto given = role_of_.find(agent); given != role_of_.end()) return given->second;
  }
  // A role with a separator in its name would change how the monitor splits receivers.
  if (cast == nullptr)
    return llvm::is_contained(given_roles_, agent) || has_receiver_separator(agent) ? "" : agent;
  const auto number = static_cast<std::size_t>(llvm::find(*cast, agent) - cast->begin());
  if (number == most_agents) return {};
  if (number == cast->size()) cast->emplace_back(agent);
  return free_roles_[number];
}

std::string_view RouteReader::read_receivers(const monitor::Cell& cell, Cast* cast) {
  using monitor::Cell;
  if (cell.is_absent() || cell.text.size() > max_label_bytes) return {};
  llvm::SmallVector<llvm::StringRef> names;
  if (cell.kind == Cell::Kind::list) {
    llvm::StringRef(cell.text).split(names, Cell::item_end, -1, /*KeepEmpty=*/false);
  } else if (cell.kind == Cell::Kind::text && has_receiver_separator(cell.text)) {
    llvm::SplitString(cell.text, names, receiver_separators);
    for (llvm::StringRef& name : names) name = name.trim();
    if (names.size() < 2) return {};  // only a spec with a multicast would split it
  } else {
    return role_of(cell.text, cast);
  }
  // The monitor binds the receivers of a multicast in an order of its own.
  if (names.size() > (cast != nullptr ? 1 : most_agents)) return {};
  for (llvm::StringRef& name : names) name = role_of(name, cast);
  llvm::sort(names);
  if (llvm::is_contained(names, "") || std::ranges::adjacent_find(names) != names.end()) return {};
  receivers_ = llvm::join(names, std::string(1, Cell::item_end));
  return receivers_;
}

}  // namespace gtc::learn
