// The part of EmissionValidator that finds who a record's parties (its sender and receivers) are,
// which enactments it is in, and what may come next in one.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/bspl/emission_validator.h"

namespace gtc::bspl {

using monitor::Cell;

std::optional<Verdict> EmissionValidator::name_parties() {
  llvm::SmallVector<std::pair<ParameterId, std::string_view>, 2> written;
  for (const Use& use : form_->schema->payload()) {
    const Cell& own = values_.cells[use.parameter];
    if (protocol_.parameters[use.parameter].is_role && !own.is_absent())
      written.emplace_back(use.parameter, own.text);
  }
  take_parties_from_route();
  for (const auto& [role, value] : written) {
    if (value != values_.cells[role].text) return explainer().other_party(role, value);
  }
  return std::nullopt;
}

/// If there are several receivers, `name_other_receivers` assigns them once the bindings are known.
/// Only those that are keys are assigned here, since finding the bindings needs them.
void EmissionValidator::take_parties_from_route() {
  const Schema& schema = *form_->schema;
  sender_ =
      plan_.is_fixed(schema.sender) ? fixed_agents_[schema.sender] : store_.agent(reader_.from());
  for (std::size_t i = 0; i < schema.receivers.size(); ++i) {
    const ParameterId role = schema.receivers[i];
    if (plan_.is_fixed(role)) continue;
    const Names& to = reader_.to();
    if (schema.receivers.size() == 1) {
      values_.cells[role] = reader_.cell_of(role, to);
    } else if (protocol_.parameters[role].is_key && values_.cells[role].is_absent()) {
      values_.cells[role] = reader_.cell_of(role, {to[std::min(i, to.size() - 1)]});
    }
  }
  if (plan_.is_fixed(schema.sender)) return;
  Cell& sender = values_.cells[schema.sender];
  // A role that sends to itself must be one agent.
  const bool is_other = llvm::is_contained(schema.receivers, schema.sender) &&
                        !llvm::is_contained(reader_.to(), reader_.from());
  sender = is_other ? reader_.cell_of(schema.sender, {reader_.from(), reader_.to().front()})
                    : Cell{Cell::Kind::string, reader_.from()};
}

/// Receiver roles that are bound keep their agents. The other agents go to the other roles in
/// order, and a set takes what those leave.
void EmissionValidator::name_other_receivers() {
  Names rest = reader_.other_receivers(*form_);
  std::vector<ParameterId> open;
  for (const ParameterId role : form_->schema->receivers) {
    if (plan_.is_fixed(role)) continue;
    Cell& own = values_.cells[role];
    const Binding* bound = binding(role);
    if (own.is_absent() && bound != nullptr)
      own = reader_.cell_of(role, members_of(bound->value()));
    if (own.is_absent()) open.push_back(role);
    llvm::erase_if(rest, [&](std::string_view agent) { return has_member(own.text, agent); });
  }
  for (std::size_t i = 0; i < open.size(); ++i) {
    const std::size_t spare = rest.size() - std::min(rest.size(), open.size() - i - 1);
    const std::size_t count =
        protocol_.parameters[open[i]].is_set ? spare : std::min<std::size_t>(1, rest.size());
    values_.cells[open[i]] = reader_.cell_of(open[i], Names(rest.begin(), rest.begin() + count));
    rest.erase(rest.begin(), rest.begin() + count);
  }
}

/// The level under which the store has a mapped key's pairs, by their tuples or by their values.
LevelId EmissionValidator::map_level(ParameterId mapped, bool by_tuple) const {
  return id_at<LevelId>(plan_.levels().size() + (2 * std::size_t{index(mapped)}) +
                        (by_tuple ? 1 : 0));
}

/// The value of a key part that the record does not carry, from the mapped key that stands for it.
/// A value of a mapped key that has no tuple yet stands for itself.
std::string_view EmissionValidator::implied_value(ParameterId part) const {
  if (form_->schema->key.empty()) {
    const auto latest = latest_keys_.find({conversation_key_, part});
    return latest == latest_keys_.end() ? std::string_view() : latest->second;
  }
  llvm::SmallVector<std::pair<ParameterId, std::string_view>> known;
  for (const ParameterId each : form_->carried) {
    if (protocol_.parameters[each].is_key) known.emplace_back(each, values_.cells[each].text);
  }
  for (std::size_t done = 0; done < known.size(); ++done) {
    const auto [mapped, own] = known[done];
    if (mapped == part) return own;
    if (protocol_.parameters[mapped].map.empty()) continue;
    const Enactment* pair = store_.find(map_level(mapped, false), own);
    llvm::StringRef tuple = pair != nullptr ? pair->bindings[0].value() : "";
    for (const ParameterId each : protocol_.parameters[mapped].map) {
      const auto [first, rest] = tuple.split(Enactment::separator);
      if (protocol_.parameters[each].is_key &&
          !llvm::is_contained(llvm::make_first_range(known), each))
        known.emplace_back(each, pair != nullptr ? std::string_view(first) : own);
      tuple = rest;
    }
  }
  return "";
}

/// The record's key at a level. The text lasts until the next call.
std::string_view EmissionValidator::key_text(LevelId level) {
  const Key& key = plan_.levels()[level].key;
  if (key.size() == 1) return values_.cells[key.front()].text;
  if (key.empty()) return conversation_key_;
  key_.clear();
  for (const ParameterId part : key) (key_ += values_.cells[part].text) += Enactment::separator;
  return key_.str().drop_back();
}

const Operand* EmissionValidator::unknown_alias() const {
  for (const Operand& each :
       form_->implied.empty() ? llvm::ArrayRef<Operand>() : llvm::ArrayRef(form_->operands)) {
    if (each.adornment == Adornment::in && protocol_.is_alias(each.parameter) &&
        store_.find(map_level(each.parameter, false), values_.cells[each.parameter].text) ==
            nullptr)
      return &each;
  }
  return nullptr;
}

void EmissionValidator::find_enactments() {
  for (const ParameterId part : form_->implied)
    values_.cells[part] = {Cell::Kind::string, implied_value(part)};
  enactments_.clear();
  for (const LevelId level : form_->levels)
    enactments_.push_back(store_.find(level, key_text(level)));
}

const Binding* EmissionValidator::binding(ParameterId parameter) const {
  for (const Enactment* each : enactments_) {
    if (const Binding* found = each != nullptr ? each->binding(parameter) : nullptr) return found;
  }
  return nullptr;
}

std::optional<std::string_view> EmissionValidator::value(ParameterId parameter) const {
  if (form_->carries(parameter) || llvm::is_contained(form_->implied, parameter))
    return values_.cells[parameter].text;
  const Binding* bound = binding(parameter);
  return bound != nullptr ? std::optional(bound->value()) : std::nullopt;
}

/// A record that is no message may still have a key's fields, which this puts into `values_`.
LevelId EmissionValidator::conversation_level() {
  LevelId level = has_values_ ? form_->levels[form_->outermost] : LevelId();
  for (const LevelId id : plan_.levels().ids()) {
    const auto is_there = [&](ParameterId part) {
      values_.cells[part] = reader_.cell(*record_, part);
      return !values_.cells[part].is_absent();
    };
    if (!has_values_ && level == LevelId() && plan_.levels()[id].is_outermost &&
        llvm::all_of(plan_.levels()[id].key, is_there))
      level = id;
  }
  return level;
}

llvm::SmallVector<Enactment*, 4> EmissionValidator::touched_entries() {
  Enactments entries;
  if (has_values_) {
    entries = enactments_;
    entries.push_back(contradicted_pair_);
    for (const ParameterId each : form_->carried) {
      if (!protocol_.parameters[each].map.empty())
        entries.push_back(store_.find(map_level(each, false), values_.cells[each].text));
    }
  } else {
    const LevelId level = conversation_level();
    entries.push_back(store_.find(level, key_text(level)));
  }
  llvm::erase(entries, nullptr);
  return entries;
}

Enactment& EmissionValidator::conversation() {
  if (has_values_ && enactments_[form_->outermost] != nullptr)
    return *enactments_[form_->outermost];
  const LevelId level = conversation_level();
  Enactment* found = store_.find(level, key_text(level));
  return found != nullptr ? *found : store_.add(level, key_text(level));
}

std::vector<std::pair<ParameterId, std::string_view>> EmissionValidator::key() const {
  std::vector<std::pair<ParameterId, std::string_view>> parts;
  for (const ParameterId each : has_values_ ? form_->carried : Key()) {
    if (protocol_.parameters[each].is_key) parts.emplace_back(each, values_.cells[each].text);
  }
  return parts;
}

bool EmissionValidator::is_nested(const Enactment& enactment, LevelId level) const {
  return !std::ranges::includes(plan_.levels()[enactment.level].key, plan_.levels()[level].key);
}

bool EmissionValidator::could_send(const Form& form, const Enactment& enactment,
                                   AgentId agent) const {
  Knowledge sender(plan_, store_, agent, is_instant_);
  for (const Operand& operand : form.operands) {
    const Knowledge::Fact fact{enactments_[operand.level], operand.parameter};
    if (operand.adornment == Adornment::in) sender.require(fact);
    if (operand.must_be_unknown() && !is_nested(enactment, form.levels[operand.level]))
      sender.deny(fact);
  }
  const auto is_alike = [&](const HistoryEntry& each) {
    return each.is_own() && each.form() == form.id;
  };
  const auto is_met = [&](const std::pair<Operand, Operand>& need) {
    const auto can_know = [&](const Operand& each) {
      return sender.can_know({enactments_[each.level], each.parameter});
    };
    return need.second.adornment == Adornment::any || can_know(need.first) || can_know(need.second);
  };
  return !sender.unmet_condition() && llvm::all_of(form.needs, is_met) &&
         (is_nested(enactment, form.levels.front()) ||
          store_.find_entry(enactments_.front(), agent, is_alike) == nullptr);
}

/// A parameter of a nested key counts as known if it is so in any of those enactments. A sender
/// that is not bound may be any of the agents that have been seen lately.
bool EmissionValidator::could_send(const Form& form, const Enactment& enactment) {
  constexpr std::size_t most_senders = 16;
  enactments_.clear();
  for (const LevelId own : form.levels) {
    const LevelId level = is_nested(enactment, own) ? enactment.level : own;
    enactments_.push_back(store_.find(level, key_text(level)));
  }
  const auto can_send = [&](AgentId agent) { return could_send(form, enactment, agent); };
  const auto is_taken = [&](const Operand& each) {
    if (each.adornment != Adornment::out || is_nested(enactment, form.levels[each.level]))
      return false;
    return each.has_binding ? binding(each.parameter) != nullptr : enactment.history.size() > 0;
  };
  if (llvm::any_of(form.operands, is_taken)) return false;
  const ParameterId role = form.schema->sender;
  if (plan_.is_fixed(role)) return can_send(fixed_agents_[role]);
  if (const Binding* bound = binding(role)) return can_send(store_.agent(bound->value()));
  const auto seen = llvm::ArrayRef(enactment.history.begin(), enactment.history.end());
  return can_send(store_.agent("")) ||
         llvm::any_of(seen.take_back(most_senders),
                      [&](const HistoryEntry& each) { return can_send(each.agent()); });
}

std::vector<std::string> EmissionValidator::expected(const Enactment& enactment, std::size_t most) {
  const Level& level = plan_.levels()[enactment.level];
  for (const auto key = enactment.key_values();
       const auto& [part, value] : llvm::zip(level.key, key))
    values_.cells[part] = {Cell::Kind::string, value};
  if (const Enactment* whole = enactment.unkeyed()) conversation_key_ = whole->key();
  std::vector<std::string> names;
  for (const FormId id : level.forms) {
    const std::string& name = plan_[id].schema->name;
    if (could_send(plan_[id], enactment) && !llvm::is_contained(names, name)) names.push_back(name);
    if (names.size() == most) break;
  }
  return names;
}

}  // namespace gtc::bspl
