#include "monitor/bspl/emission_generator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/json_line.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

using monitor::Cell;

Draft::Value value_from(const Literal& literal) {
  if (const auto* text = std::get_if<std::string>(&literal)) return {Cell::Kind::string, *text};
  const auto* real = std::get_if<double>(&literal);
  return {real == nullptr || std::isfinite(*real) ? Cell::Kind::number : Cell::Kind::string,
          to_text(literal)};
}

/// Whether a record has a field for the parameter. `from` and `to` say who plays the other roles,
/// unless there are several receivers to tell apart.
bool is_written(const Schema& schema, ParameterId id) {
  const Use* use = schema.find(id);
  return use != nullptr && use->is_carried() &&
         (use < schema.payload().end() || (id != schema.sender && schema.receivers.size() > 1));
}

void write_list(llvm::json::OStream& json, llvm::StringRef name, const Names& items) {
  json.attributeArray(name, [&] {
    for (const llvm::StringRef each : items) json.value(each);
  });
}

}  // namespace

EmissionGenerator::EmissionGenerator(const InformationProtocol& information, std::uint64_t seed)
    : protocol_(information.protocol),
      agent_set_(information.agent_set),
      assignment_(agent_set_.assignment),
      identifies_(protocol_.parameters.size()),
      validator_(protocol_, mapping_, {}),
      record_{.cells = IdVector<monitor::SlotId, Cell>(mapping_.slot_count())},
      random_(seed) {
  for (const ParameterId id : protocol_.parameters.ids()) {
    const Parameter& parameter = protocol_.parameters[id];
    ParameterId set = id;
    while (const std::optional<ParameterId> outer = protocol_.parameters[set].superrole)
      set = *outer;
    assignment_[id] = agent_set_.assignment[set];
    if (protocol_.is_fresh(id) || !parameter.map.empty()) identifies_[id] = true;
    for (const ParameterId each : parameter.map) identifies_[each] = true;
  }
  has_query_ =
      llvm::any_of(protocol_.schemas, [](const Schema& each) { return each.query.has_value(); });
}

void EmissionGenerator::begin() {
  conversation_ = concat("c", ++number_);
  values_.clear();
  sent_.clear();
}

EmissionGenerator::Copy EmissionGenerator::copy_of(ParameterId id, Members members) const {
  std::erase_if(members, [&](const auto& member) {
    return !std::ranges::binary_search(protocol_.parameters[id].key, member.first) ||
           !protocol_.parameters[member.first].is_key_subrole();
  });
  return {id, std::move(members)};
}

/// Queries compare and add, so a protocol with one gets numbers.
Draft::Value EmissionGenerator::invent_value(const Copy& copy, const Agents& agents,
                                             bool is_second) {
  const auto& [id, members] = copy;
  const Parameter& parameter = protocol_.parameters[id];
  const char* mark = is_second ? "-other" : "";
  if (!parameter.is_role) {
    if (has_query_ && !identifies_[id])
      return {Cell::Kind::number, std::to_string(1 + below(99) + (is_second ? 100 : 0))};
    std::string text = concat(parameter.name, "-", number_);
    for (const auto& [role, member] : members) text += "-" + agent_set_.names[member];
    return {Cell::Kind::string, text + mark};
  }
  const bool is_numbered = identifies_[id] && !parameter.superrole && number_ > 1;
  std::vector<std::string> names;
  for (const AgentId each : agents)
    names.push_back(concat(agent_set_.names[each], is_numbered ? concat("-", number_) : "", mark));
  if (!parameter.is_set) return {Cell::Kind::string, names[below(names.size())]};
  std::ranges::sort(names);
  const std::string end(1, Cell::item_end);
  return {Cell::Kind::list, llvm::join(names, end) + end};
}

Draft EmissionGenerator::draft(SchemaId id, const Members& members,
                               const RoleAssignment& assignment, bool rebinds) {
  const Schema& schema = protocol_.schemas[id];
  Draft made{id, members, schema.name};
  const auto add = [&](ParameterId parameter, bool is_out) {
    const Copy copy = copy_of(parameter, members);
    const auto known = values_.find(copy);
    const bool is_second = rebinds && is_out && known != values_.end() &&
                           !protocol_.parameters[parameter].is_key &&
                           !protocol_.is_alias(parameter);
    made.values.try_emplace(
        parameter, known != values_.end() && !is_second
                       ? known->second
                       : invent_value(copy, players(assignment, members, parameter), is_second));
  };
  for (const Use& use : schema.uses) {
    if (use.is_carried()) add(use.parameter, use.adornment == Adornment::out);
  }
  add(schema.sender, false);
  for (const ParameterId role : schema.receivers) add(role, false);
  for (const auto& [parameter, result] : schema.query ? validate(made).values : Verdict().values) {
    if (result && schema.find(parameter)->adornment == Adornment::out)
      made.values.at(parameter) = value_from(*result);
  }
  return made;
}

std::vector<Draft> EmissionGenerator::drafts(bool are_in_turn) {
  std::vector<Draft> all;
  for (const SchemaId id : protocol_.schemas.ids()) {
    const Schema& schema = protocol_.schemas[id];
    std::vector<Members> copies = copies_of(protocol_, assignment_, schema);
    const Parameter& sender = protocol_.parameters[schema.sender];
    for (const Members& copy : copies) {
      const bool is_open =
          !sender.is_key_subrole() && !values_.contains(copy_of(schema.sender, copy));
      for (const AgentId agent :
           llvm::ArrayRef(assignment_[schema.sender]).take_front(is_open ? max_set_size : 1)) {
        Members members = copy;
        members.try_emplace(schema.sender, agent);
        if (!are_in_turn || !is_out_of_turn(id, members))
          all.push_back(draft(id, members, assignment_));
      }
    }
  }
  return all;
}

Names EmissionGenerator::receivers(const Draft& draft) const {
  Names names;
  for (const ParameterId role : protocol_.schemas[draft.schema].receivers) {
    for (const std::string_view each : members_of(draft.values.at(role).text)) {
      if (!llvm::is_contained(names, each)) names.push_back(each);
    }
  }
  return names;
}

Verdict EmissionGenerator::validate(const Draft& draft) {
  const Schema& schema = protocol_.schemas[draft.schema];
  const RecordReader::Slots& slots = validator_.reader().slots();
  std::ranges::fill(record_.cells, Cell());
  for (const auto& [id, value] : draft.values) {
    if (is_written(schema, id))
      record_.cells[validator_.reader().slot(id)] = {value.kind, value.text};
  }
  to_.clear();
  for (const std::string_view each : receivers(draft)) to_.append(each).push_back(Cell::item_end);
  record_.cells[slots.label] = {Cell::Kind::string, draft.label};
  record_.cells[slots.from] = {Cell::Kind::string, draft.values.at(schema.sender).text};
  record_.cells[slots.to] = {Cell::Kind::list, to_};
  if (slots.conversation) record_.cells[*slots.conversation] = {Cell::Kind::string, conversation_};
  return validator_.validate(record_, file_);
}

bool EmissionGenerator::is_out_of_turn(SchemaId id, const Members& members) const {
  return sent_.contains({id, members}) ||
         llvm::any_of(protocol_.schemas[id].uses, [&](const Use& use) {
           const bool has_value = values_.contains(copy_of(use.parameter, members));
           if (use.adornment == Adornment::in)
             return !has_value && protocol_.parameters[use.parameter].adornment != Adornment::in;
           return use.adornment == Adornment::out && has_value && protocol_.is_fresh(use.parameter);
         });
}

std::vector<Draft> EmissionGenerator::next() {
  std::vector<Draft> allowed = drafts(/*are_in_turn=*/true);
  std::erase_if(allowed, [&](const Draft& each) { return !validate(each).is_new_emission(); });
  return allowed;
}

void EmissionGenerator::send(const Draft& draft) {
  ++record_.line;
  sent_.emplace(draft.schema, draft.members);
  if (validate(draft).is_new_emission()) validator_.commit();
  for (const auto& [id, value] : draft.values)
    values_.try_emplace(copy_of(id, draft.members), value);
}

void EmissionGenerator::write(const Draft& draft, llvm::raw_ostream& out, gt::Reason fault) const {
  const Schema& schema = protocol_.schemas[draft.schema];
  write_json_line(out, [&](llvm::json::OStream& json) {
    if (validator_.plan().has_keyless_message()) json.attribute("conversation", conversation_);
    json.attribute("label", draft.label);
    json.attribute("from", draft.values.at(schema.sender).text);
    if (const Names to = receivers(draft); to.size() == 1) {
      json.attribute("to", llvm::StringRef(to.front()));
    } else {
      write_list(json, "to", to);
    }
    for (const Use& use : schema.uses) {
      if (!is_written(schema, use.parameter)) continue;
      const auto& [kind, text] = draft.values.at(use.parameter);
      const std::string field = field_of(protocol_.parameters[use.parameter]);
      if (kind == Cell::Kind::list) write_list(json, field, members_of(text));
      if (kind == Cell::Kind::string) json.attribute(field, text);
      if (kind == Cell::Kind::number) write_number(json, field, text);
    }
    if (fault != gt::Reason::accepted) json.attribute("@fault", llvm::StringRef(gt::name(fault)));
  });
}

std::string EmissionGenerator::describe(const Draft& draft) const {
  const Schema& schema = protocol_.schemas[draft.schema];
  return concat(signature(protocol_, schema), " from ", draft.values.at(schema.sender).text, " to ",
                llvm::join(receivers(draft), ", "));
}

std::vector<ParameterId> EmissionGenerator::missing() const {
  std::vector<ParameterId> goals;
  for (const ParameterId id : protocol_.parameters.ids()) {
    const auto first = values_.lower_bound({id, {}});
    if (protocol_.parameters[id].adornment == Adornment::out &&
        (first == values_.end() || first->first.first != id))
      goals.push_back(id);
  }
  return goals;
}

/// Writes a message out of turn, or one that was sent with another value, or failing those an
/// unknown one.
void EmissionGenerator::write_fault(const std::vector<Draft>& sent, llvm::raw_ostream& out) {
  std::vector<Draft> wrong = drafts();
  if (wrong.empty()) throw Failure(Code::usage, "the protocol has no message to get wrong");
  Draft unknown = wrong.front();
  unknown.label = "no such message";
  for (const Draft& each : sent)
    wrong.push_back(draft(each.schema, each.members, assignment_, true));
  std::erase_if(wrong, [&](const Draft& each) { return !validate(each).is_violation(); });
  const Draft& fault = wrong.empty() ? unknown : wrong[below(wrong.size())];
  write(fault, out, reason_of(validate(fault).rule));
}

void EmissionGenerator::write_random(llvm::raw_ostream& out, bool plants_fault) {
  begin();
  std::vector<Draft> sent;
  for (;;) {
    std::vector<Draft> allowed = next();
    if (plants_fault && (allowed.empty() || (!sent.empty() && below(3) == 0))) {
      write_fault(sent, out);
      plants_fault = false;
    }
    if (allowed.empty()) return;
    sent.push_back(std::move(allowed[below(allowed.size())]));
    send(sent.back());
    write(sent.back(), out);
  }
}

std::string witness_log(const InformationProtocol& information, const Witness& witness) {
  std::string text;
  llvm::raw_string_ostream out(text);
  EmissionGenerator generator(information, 1);
  generator.begin();
  for (const auto& [number, receiver] : witness.history.events) {
    if (receiver) continue;
    const Reduced::Message& message = witness.reduced.messages[number];
    const Draft draft = generator.draft(message.origin, message.members, witness.reduced.assignment,
                                        /*rebinds=*/witness.error.code == Code::unsafe);
    generator.send(draft);
    generator.write(draft, out);
  }
  return text;
}

}  // namespace gtc::bspl
