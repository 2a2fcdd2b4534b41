#include "monitor/bspl/reader.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/engine/role_bindings.h"

namespace gtc::bspl {
namespace {

using monitor::Cell;

/// Appends the distinct names in a cell. If there `may_be_several`, a cell of a table is split at
/// commas, semicolons and bars.
void append_names(const Cell& cell, bool may_be_several, Names& names) {
  if (cell.kind == Cell::Kind::list) {
    llvm::append_range(names, members_of(cell.text));
  } else if (cell.kind == Cell::Kind::text && may_be_several) {
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(cell.text, parts, ",;|");
    for (const llvm::StringRef part : parts) names.push_back(part.trim());
  } else {
    if (!cell.text.empty()) names.push_back(cell.text);
    return;
  }
  llvm::erase(names, "");
  if (std::ranges::adjacent_find(names, std::greater_equal{}) == names.end()) return;
  llvm::SmallDenseSet<llvm::StringRef, 8> seen;
  llvm::erase_if(names, [&](std::string_view name) { return !seen.insert(name).second; });
}

}  // namespace

IdVector<ParameterId, std::vector<std::string>> read_agents(
    const Protocol& protocol, const std::vector<std::string>& options) {
  IdVector<ParameterId, std::vector<std::string>> agents(protocol.parameters.size());
  for (const std::string& option : options) {
    auto [name, agent] = monitor::split_agent(option);
    const ParameterId role = role_named(protocol, name);
    if (!protocol.parameters[role].is_static_role)
      throw Failure(Code::usage, concat("each enactment binds the role ", name, " for itself"),
                    "leave out `--agent`");
    agents[role].push_back(std::move(agent));
  }
  return agents;
}

std::string field_of(const Parameter& parameter) {
  const std::string& field = parameter.field;
  const bool is_taken =
      field == "label" || field == "from" || field == "to" || field == "conversation";
  return is_taken ? field + "_" : field;
}

bool is_identifier(const Parameter& parameter) {
  return parameter.is_key || parameter.is_role || !parameter.map.empty();
}

bool is_same_value(const Cell& first, const Cell& second) {
  if (first.kind != second.kind) {
    return first.text == second.text &&
           (first.kind == Cell::Kind::text || second.kind == Cell::Kind::text);
  }
  if (first.text == second.text) return true;
  if (first.kind != Cell::Kind::list) return false;
  // The items of a list from a checkpoint of format 1 have no marks, and so no types.
  return std::ranges::equal(members_of(first.text), members_of(second.text),
                            [](std::string_view one, std::string_view other) {
                              return one == other || one == Cell::without_mark(other) ||
                                     other == Cell::without_mark(one);
                            });
}

Names members_of(std::string_view value) {
  Names members;
  for (const char* begin = value.begin(); begin < value.end();) {
    const char* end = std::find(begin, value.end(), Cell::item_end);
    members.emplace_back(begin, end);
    begin = end == value.end() ? end : end + 1;
  }
  return members;
}

bool has_member(std::string_view set, std::string_view agent) {
  while (!set.empty()) {
    const std::size_t end = set.find(Cell::item_end, set.size() / 2);
    const std::size_t begin = set.substr(0, end).rfind(Cell::item_end) + 1;
    const int order = agent.compare(set.substr(begin, end - begin));
    if (order == 0) return true;
    set = order < 0 || end == std::string_view::npos ? set.substr(0, begin) : set.substr(end + 1);
  }
  return false;
}

RecordReader::RecordReader(const Plan& plan, IdVector<ParameterId, std::vector<std::string>> agents,
                           monitor::Mapping& mapping)
    : plan_(plan),
      protocol_(plan.protocol()),
      agents_(std::move(agents)),
      slots_{mapping.want("label", "every event needs"), mapping.want("from"), mapping.want("to")} {
  if (plan.has_keyless_message()) slots_.conversation = mapping.want("conversation");
  for (const Parameter& parameter : protocol_.parameters) {
    const std::string field = field_of(parameter);
    fields_.add(is_identifier(parameter) ? mapping.want(field)
                                         : mapping.want_field(field, /*is_typed=*/true));
    has_multicast_ |= parameter.is_set;
  }
  for (const SchemaId id : protocol_.schemas.ids()) {
    forms_[protocol_.schemas[id].name].push_back(plan[id].id);
    has_multicast_ |= protocol_.schemas[id].receivers.size() > 1;
    std::vector<std::string> fields;
    for (const Use& use : protocol_.schemas[id].payload())
      fields.push_back(field_of(protocol_.parameters[use.parameter]));
    mapping.note_label(protocol_.schemas[id].name, /*is_prefix=*/false, fields);
  }
}

llvm::ArrayRef<FormId> RecordReader::named(const monitor::Record& record) const {
  const auto found = forms_.find(record.cells[slots_.label].text);
  if (found == forms_.end()) return {};
  return found->second;
}

void RecordReader::take(const monitor::Record& record) {
  record_ = &record;
  if (texts_.getBytesAllocated() > 0) texts_.Reset();
  const Cell& from = record.cells[slots_.from];
  from_ = from.is_scalar() ? from.text : "";
  to_.clear();
  append_names(record.cells[slots_.to], has_multicast_, to_);
}

bool RecordReader::plays(std::string_view agent, ParameterId role) const {
  return agents_[role].empty() ? agent == protocol_.parameters[role].name
                               : llvm::is_contained(agents_[role], agent);
}

Names RecordReader::other_receivers(const Form& form) const {
  Names others = to_;
  for (const ParameterId role : form.schema->receivers) {
    if (plan_.is_fixed(role))
      llvm::erase_if(others, [&](std::string_view agent) { return plays(agent, role); });
  }
  return others;
}

bool RecordReader::fits_route(const Form& form) const {
  const Schema& schema = *form.schema;
  if (plan_.is_fixed(schema.sender) ? !from_.empty() && !plays(from_, schema.sender)
                                    : from_.empty())
    return false;
  std::size_t fixed = 0;
  for (const ParameterId role : schema.receivers) {
    if (!plan_.is_fixed(role)) continue;
    ++fixed;
    if (!to_.empty() &&
        llvm::none_of(to_, [&](std::string_view each) { return plays(each, role); }))
      return false;
  }
  return fixed == schema.receivers.size() ? to_.size() <= fixed : to_.size() > fixed;
}

const Use* RecordReader::misfit(const Form& form) const {
  const Schema& schema = *form.schema;
  for (const Use& use : schema.payload()) {
    const Cell value = cell(*record_, use.parameter);
    const bool has_value = !value.is_absent() && value.kind != Cell::Kind::object;
    if (use.is_carried() ? has_value : value.is_absent()) continue;
    if (use.parameter != schema.sender && !llvm::is_contained(schema.receivers, use.parameter))
      return &use;
  }
  return nullptr;
}

Cell RecordReader::cell_of(ParameterId role, llvm::ArrayRef<std::string_view> agents) {
  if (!protocol_.parameters[role].is_set && agents.size() == 1)
    return {Cell::Kind::string, agents.front()};
  Names sorted(agents.begin(), agents.end());
  std::ranges::sort(sorted);
  llvm::SmallString<128> text;
  for (const std::string_view each : sorted) (text += each) += Cell::item_end;
  return {Cell::Kind::list, text.str().copy(texts_)};
}

void RecordReader::read(const Form& form, Values& values) {
  values.separator = record_->separator;
  for (const Operand& operand : form.operands) {
    const Parameter& parameter = protocol_.parameters[operand.parameter];
    Cell& value = values.cells[operand.parameter] = cell(*record_, operand.parameter);
    if (!parameter.is_role || value.is_absent()) continue;
    Names agents;
    append_names(value, parameter.is_set, agents);
    value = cell_of(operand.parameter, agents);
  }
}

}  // namespace gtc::bspl
