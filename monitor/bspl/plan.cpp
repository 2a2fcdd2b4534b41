#include "monitor/bspl/plan.h"

#include <llvm/ADT/STLExtras.h>

#include <iterator>
#include <tuple>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc::bspl {

Plan::Plan(const Protocol& protocol, IdVector<ParameterId, bool> is_fixed)
    : protocol_(protocol),
      is_fixed_(std::move(is_fixed)),
      constrained_by_(protocol.parameters.size()),
      has_keyless_message_(
          llvm::any_of(protocol.schemas, [](const Schema& each) { return each.key.empty(); })) {
  level_of({});
  for (const ParameterId id : protocol.parameters.ids()) {
    const Parameter& parameter = protocol.parameters[id];
    constrained_by_[id].push_back(id);
    for (const ParameterId each : parameter.map) constrained_by_[each].push_back(id);
    if (parameter.superrole) constrained_by_[*parameter.superrole].push_back(id);
    if (!parameter.is_key) ++levels_[level_of(parameter.key)].binding_count;
  }
  using Parameters = std::vector<ParameterId>;
  std::map<std::tuple<std::string, ParameterId, Parameters, Parameters>, SchemaId> shapes;
  for (const SchemaId id : protocol.schemas.ids()) {
    const Schema& schema = protocol.schemas[id];
    Form& form =
        *forms_.emplace_back(std::make_unique<Form>(Form{id_at<FormId>(index(id)), id, &schema}));
    add_operands(form);
    add_constraints(form);
    form.shape =
        shapes
            .try_emplace({schema.name, schema.sender, sorted_set(schema.receivers), form.carried},
                         id)
            .first->second;
    for (const LevelId level : form.levels) {
      levels_[level].forms.push_back(form.id);
      levels_[level].history_size += 1 + schema.receivers.size() +
                                     (protocol.parameters[schema.receivers.front()].is_set ? 2 : 0);
    }
    levels_[form.levels[form.outermost]].is_outermost = true;
  }
  add_goals();
}

LevelId Plan::level_of(const Key& key) {
  const auto [entry, is_new] = level_ids_.try_emplace(key, id_at<LevelId>(levels_.size()));
  if (is_new) levels_.add({key});
  return entry->second;
}

std::uint32_t Plan::place_of(const Key& key, Form& form) {
  const LevelId level = level_of(key);
  if (!llvm::is_contained(form.levels, level)) form.levels.push_back(level);
  return static_cast<std::uint32_t>(llvm::find(form.levels, level) - form.levels.begin());
}

Operand Plan::operand(ParameterId id, Adornment adornment, const Key& key, Form& form) {
  const bool is_given = protocol_.parameters[id].adornment == Adornment::in;
  return {id, is_given && adornment == Adornment::in ? Adornment::any : adornment,
          place_of(key, form), adornment != Adornment::nil && !llvm::is_contained(key, id)};
}

void Plan::add_operands(Form& form) {
  const Schema& schema = *form.schema;
  place_of(schema.key, form);
  if (has_keyless_message_) place_of({}, form);
  for (const Use& use : schema.uses) {
    Key key = protocol_.parameters[use.parameter].key;
    if (!use.is_carried() && protocol_.parameters[use.parameter].is_key)
      std::erase_if(key, [&](ParameterId part) { return !llvm::is_contained(schema.key, part); });
    form.operands.push_back(operand(use.parameter, use.adornment, key, form));
    if (const std::optional<ParameterId> set = protocol_.set_needed(schema, use))
      form.needs.emplace_back(form.operands.back(),
                              operand(*set, Adornment::in, protocol_.parameters[*set].key, form));
  }
  const auto size = [&](LevelId level) {
    return levels_[level].key.size() - 1;
  };  // the empty key wraps around, and so comes last
  form.outermost = static_cast<std::uint32_t>(std::ranges::min_element(form.levels, {}, size) -
                                              form.levels.begin());

  std::vector<ParameterId> parties = schema.receivers;
  parties.push_back(schema.sender);
  for (const ParameterId role : sorted_set(std::move(parties))) {
    if (protocol_.parameters[role].is_static_role && !is_fixed_[role])
      form.operands.push_back({role, Adornment::any, form.outermost, true});
  }
  for (const Operand& each : form.operands) {
    if (!each.is_carried()) continue;
    form.carried.push_back(each.parameter);
    form.carried_bits |= std::uint64_t{1} << (index(each.parameter) % 64);
  }
  std::ranges::sort(form.carried);
  form.bits_are_exact = protocol_.parameters.size() <= 64;
  for (const LevelId level : form.levels)
    std::ranges::set_difference(levels_[level].key, form.carried, std::back_inserter(form.implied));
  form.implied = sorted_set(std::move(form.implied));
}

void Plan::add_constraints(Form& form) const {
  for (const Operand& each : form.operands) {
    if (each.adornment == Adornment::in || !each.is_carried()) continue;
    for (const ParameterId id : constrained_by_[each.parameter]) {
      if (!protocol_.parameters[id].map.empty()) form.maps.push_back(id);
      if (protocol_.parameters[id].superrole) form.subroles.push_back(id);
    }
  }
  form.maps = sorted_set(std::move(form.maps));
  form.subroles = sorted_set(std::move(form.subroles));
}

void Plan::add_goals() {
  std::map<Key, std::vector<ParameterId>> goals;
  for (const ParameterId id : protocol_.parameters.ids()) {
    if (protocol_.parameters[id].adornment == Adornment::out)
      goals[protocol_.parameters[id].key].push_back(id);
  }
  for (Level& level : levels_) {
    if (level.key.empty()) continue;
    level.is_public = level.is_outermost || llvm::all_of(level.key, [&](ParameterId part) {
                        return protocol_.parameters[part].is_in_public_key;
                      });
    if (!level.is_public) continue;
    for (const auto& [key, own] : goals) {
      if (key.empty() ? level.is_outermost : std::ranges::includes(key, level.key))
        llvm::append_range(level.goals, own);
    }
    std::ranges::sort(level.goals);
  }
}

const Form& Plan::common_form(const std::vector<FormId>& forms) {
  const auto [entry, is_new] = common_forms_.try_emplace(forms, id_at<FormId>(forms_.size()));
  if (!is_new) return (*this)[entry->second];
  Form& common = *forms_.emplace_back(std::make_unique<Form>((*this)[forms.front()]));
  common.id = entry->second;
  const auto is_shared = [&](const Operand& own) {
    return llvm::all_of(forms, [&](FormId other) {
      const Use* use = (*this)[other].schema->find(own.parameter);
      return use != nullptr && use->adornment == own.adornment;
    });
  };
  std::erase_if(common.operands,
                [&](const Operand& each) { return !each.is_carried() && !is_shared(each); });
  for (Operand& each : common.operands) {
    if (!is_shared(each)) each.adornment = Adornment::any;
  }
  return common;
}

}  // namespace gtc::bspl
