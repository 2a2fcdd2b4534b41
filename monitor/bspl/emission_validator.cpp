// The rules that an emission must meet. emission_validator_keys.cpp finds a record's enactments.
#include "monitor/bspl/emission_validator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

using monitor::Cell;

IdVector<ParameterId, bool> fixed_roles(const Protocol& protocol,
                                        const monitor::LoopOptions& options) {
  const auto agents = read_agents(protocol, options.agents);
  IdVector<ParameterId, bool> is_fixed(protocol.parameters.size());
  for (const ParameterId id : protocol.parameters.ids())
    is_fixed[id] =
        protocol.parameters[id].is_static_role && (!options.binds_roles || !agents[id].empty());
  return is_fixed;
}

bool is_party(const Schema& schema, ParameterId role) {
  return role == schema.sender || llvm::is_contained(schema.receivers, role);
}

/// Whether a mapped key is the whole key of each of its parts. Two tuples for one value of it are
/// then a conflict of bindings anyway.
bool determines_its_parts(const Protocol& protocol, ParameterId mapped) {
  return llvm::all_of(protocol.parameters[mapped].map, [&](ParameterId part) {
    const Key& key = protocol.parameters[part].key;
    return key.size() == 1 && key.front() == mapped && !protocol.parameters[part].is_key;
  });
}

std::vector<std::string> payload_fields(const Protocol& protocol, const Schema& schema) {
  std::vector<std::string> fields;
  for (const Use& use : schema.payload()) {
    if (use.is_carried()) fields.push_back(protocol.parameters[use.parameter].field);
  }
  return sorted_set(std::move(fields));
}

}  // namespace

EmissionValidator::EmissionValidator(const Protocol& protocol, monitor::Mapping& mapping,
                                     const monitor::LoopOptions& options)
    : protocol_(protocol),
      plan_(protocol, fixed_roles(protocol, options)),
      reader_(plan_, read_agents(protocol, options.agents), mapping),
      is_instant_(options.is_instant),
      is_sent_(protocol.schemas.size()),
      values_{IdVector<ParameterId, Cell>(protocol.parameters.size())} {
  if (!options.role.empty()) role_ = role_named(protocol, options.role);
  clear();
}

void EmissionValidator::clear() {
  attachments_ = std::make_unique<Attachments>(protocol_);
  store_ = EmissionStore(plan_);
  latest_keys_.clear();
  fixed_agents_ = {};
  for (const Parameter& each : protocol_.parameters)
    fixed_agents_.add(each.is_static_role ? store_.agent(each.name) : AgentId());
}

void EmissionValidator::forget(Enactment& entry) {
  store_.remove(entry);
  if (entry.level != LevelId()) return;
  for (const ParameterId part : protocol_.parameters.ids())
    latest_keys_.erase({std::string(entry.key()), part});
}

Explainer EmissionValidator::explainer() const {
  const std::string_view sender = reader_.from();
  return {protocol_,
          *form_,
          values_,
          enactments_,
          sender.empty() ? protocol_.parameters[form_->schema->sender].name : sender,
          file_};
}

Verdict EmissionValidator::validate(const monitor::Record& record, const std::string& file,
                                    bool was_accepted) {
  record_ = &record;
  file_ = &file;
  reader_.take(record);
  if (const std::optional<monitor::SlotId> slot = reader_.slots().conversation)
    conversation_key_ = record.cells[*slot].is_scalar() ? record.cells[*slot].text : "";
  const llvm::ArrayRef<FormId> named = reader_.named(record);
  llvm::SmallVector<FormId, 4> fitting;
  for (const FormId id : named) {
    if (reader_.fits_route(plan_[id]) && reader_.misfit(plan_[id]) == nullptr)
      fitting.push_back(id);
  }
  if (fitting.empty()) return explain_misfit(named);
  return fitting.size() == 1 ? validate(plan_[fitting.front()], !was_accepted)
                             : validate_among(fitting);
}

Verdict EmissionValidator::explain_misfit(llvm::ArrayRef<FormId> forms) {
  form_ = nullptr;
  has_values_ = false;
  const std::string_view label = record_->cells[reader_.slots().label].text;
  if (forms.empty()) {
    std::vector<std::string> names;
    for (const Schema& each : protocol_.schemas) names.push_back(each.name);
    Verdict verdict{Rule::message, concat(protocol_.name, " has no message ", ticked(label))};
    if (const std::optional<std::string> meant = closest(label, names))
      verdict.notes = {concat("did you mean ", ticked(*meant), "?")};
    return verdict;
  }
  const auto* routed =
      llvm::find_if(forms, [&](FormId id) { return reader_.fits_route(plan_[id]); });
  if (routed == forms.end()) {
    const Schema& schema = *plan_[forms.front()].schema;
    const bool lacks_party = reader_.from().empty() || reader_.to().empty();
    return {Rule::message,
            concat("no ", label, " has this sender and these receivers"),
            {concat("it goes ", route(protocol_, schema)),
             lacks_party ? concat("the record needs ",
                                  reader_.from().empty() ? "a `from`" : "an agent in `to`")
                         : "`--agent ROLE=NAME` or `--bind-roles` says who plays a role"}};
  }
  form_ = &plan_[*routed];
  const Use& use = *reader_.misfit(*form_);
  const std::string field = ticked(field_of(protocol_.parameters[use.parameter]));
  Verdict verdict{Rule::message,
                  concat(label, " has no value for ", field),
                  {concat("it is ", shortened(signature(protocol_, *form_->schema), 200))}};
  if (use.is_carried() && reader_.cell(*record_, use.parameter).is_absent()) {
    verdict.notes.push_back(concat("if the log has another name for it, pass `--map ",
                                   field_of(protocol_.parameters[use.parameter]), "=NAME`"));
  } else if (!use.is_carried()) {
    verdict.message = concat(label, " has a value for ", field, ", which is `nil`");
  } else {
    verdict.message = concat(label, " has an object for ", field, ", which cannot be compared");
    verdict.notes.emplace_back("take a value out of it with `--map NAME=/json/pointer`");
  }
  return verdict;
}

/// Chooses among the forms that take the most of the record's values. It prefers those under which
/// the record is a new emission, then one of which it is a resend, then the one it comes closest
/// to.
Verdict EmissionValidator::validate_among(llvm::ArrayRef<FormId> forms) {
  std::vector<std::vector<std::string>> fields;
  for (const FormId id : forms) fields.push_back(payload_fields(protocol_, *plan_[id].schema));
  std::vector<FormId> best;
  int best_rank = -1;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const auto takes_more = [&](const std::vector<std::string>& other) {
      return other.size() > fields[i].size() && std::ranges::includes(other, fields[i]);
    };
    if (llvm::any_of(fields, takes_more)) continue;
    const Verdict verdict = validate(plan_[forms[i]]);
    int rank = static_cast<int>(verdict.rule);
    if (verdict.is_accepted()) rank = static_cast<int>(Rule::query) + (verdict.is_resend ? 1 : 2);
    if (rank > best_rank) best.clear();
    if (rank >= best_rank && (best.empty() || plan_[best.front()].shape == form_->shape))
      best.push_back(forms[i]);
    best_rank = std::max(best_rank, rank);
  }
  Verdict verdict = validate(plan_[best.front()]);
  if (verdict.is_accepted() && best.size() > 1) form_ = &plan_.common_form(best);
  return verdict;
}

Verdict EmissionValidator::validate(const Form& form, bool runs_query) try {
  form_ = &form;
  has_values_ = true;
  new_pairs_.clear();
  contradicted_pair_ = nullptr;
  reader_.read(form, values_);
  const std::optional<Verdict> contradiction = name_parties();
  if (const Operand* alias = role_ ? nullptr : unknown_alias()) {
    has_values_ = false;
    return explainer().unknown(alias->parameter);
  }
  find_enactments();
  if (contradiction) return *contradiction;
  if (std::optional<Verdict> refusal = check_values()) return std::move(*refusal);
  if (is_resend()) return {.is_resend = true};
  if (std::optional<Verdict> refusal = check_subroles(/*of_parties=*/true))
    return std::move(*refusal);
  if (std::optional<Verdict> refusal = check_maps()) return std::move(*refusal);

  const bool is_own = !role_ || is_seen_by_role(form.schema->sender);
  Knowledge sender(plan_, store_, sender_, is_instant_);
  if (std::optional<Verdict> refusal = is_own ? check_knowledge(sender) : std::nullopt)
    return std::move(*refusal);
  if (std::optional<Verdict> refusal = check_subroles(/*of_parties=*/false))
    return std::move(*refusal);
  if (!form.schema->query || !is_own || !runs_query) return {};
  Attachments::Answer answer = attachments_->check(*form.schema, values_, sender);
  return answer.holds && answer.in_transit.empty() ? Verdict()
                                                   : explainer().query(std::move(answer));
} catch (const Failure& failure) {
  return {.rule = Rule::query,
          .message = concat("the query of ", form.schema->name, " has no answer: ", failure.what()),
          .is_undecided = true};
}

std::optional<Verdict> EmissionValidator::check_values() {
  const bool has_several_receivers = form_->schema->receivers.size() > 1;
  if (has_several_receivers) name_other_receivers();
  for (const Operand& operand : form_->operands) {
    const Cell& own = values_.cells[operand.parameter];
    if (own.kind == Cell::Kind::list && protocol_.parameters[operand.parameter].is_role &&
        !protocol_.parameters[operand.parameter].is_set)
      return explainer().several_agents(operand.parameter);
    const Enactment* enactment = enactments_[operand.level];
    if (!operand.has_binding || enactment == nullptr) continue;
    const Binding* bound = enactment->binding(operand.parameter);
    if (bound == nullptr) continue;
    const bool is_same = is_identifier(protocol_.parameters[operand.parameter])
                             ? bound->value() == own.text
                             : is_same_value(bound->cell(), own);
    if (!is_same) return explainer().conflict(*bound);
  }
  if (!has_several_receivers) return std::nullopt;
  std::vector<std::string_view> bound;
  for (const ParameterId role : form_->schema->receivers) {
    if (!plan_.is_fixed(role)) llvm::append_range(bound, members_of(values_.cells[role].text));
  }
  Names logged = reader_.other_receivers(*form_);
  std::ranges::sort(logged);
  if (std::ranges::equal(logged, sorted_set(std::move(bound)))) return std::nullopt;
  const std::string end(1, Cell::item_end);
  return explainer().other_receivers(llvm::join(logged, end) + end);
}

/// The record's values are known to agree with the bindings. All its enactments are searched, since
/// a keyless message may have been sent with the values of another enactment.
bool EmissionValidator::is_resend() const {
  const auto is_alike = [&](const HistoryEntry& each) {
    return each.is_own() && plan_[each.form()].shape == form_->shape;
  };
  return llvm::all_of(enactments_, [&](const Enactment* each) {
    return store_.find_entry(each, sender_, is_alike) != nullptr;
  });
}

std::optional<Verdict> EmissionValidator::check_subroles(bool of_parties) {
  for (const ParameterId role : form_->subroles) {
    const ParameterId superrole = protocol_.parameters[role].superrole.value();
    if (is_party(*form_->schema, role) != of_parties) continue;
    const Binding* bound_set = binding(superrole);
    if (bound_set != nullptr && binding(role) != nullptr) continue;
    const std::optional<std::string_view> set = value(superrole);
    const std::optional<std::string_view> members = value(role);
    if (!set || !members) continue;
    for (const std::string_view agent : members_of(*members)) {
      if (!has_member(*set, agent) &&
          (of_parties || !attachments_->is_default(*form_->schema, role, values_)))
        return explainer().non_member(agent, role, *set, bound_set);
    }
  }
  return std::nullopt;
}

std::optional<Verdict> EmissionValidator::check_maps() {
  for (const ParameterId mapped : form_->maps) {
    const std::vector<ParameterId>& parts = protocol_.parameters[mapped].map;
    const auto has_value = [&](ParameterId id) { return value(id).has_value(); };
    const auto is_old = [&](const Operand& each) {
      return (each.parameter != mapped && !llvm::is_contained(parts, each.parameter)) ||
             each.adornment == Adornment::in || binding(each.parameter) != nullptr;
    };
    if (llvm::all_of(form_->operands, is_old) || !has_value(mapped) ||
        !llvm::all_of(parts, has_value))
      continue;
    const std::string_view own = value(mapped).value();
    llvm::SmallString<64> tuple;
    for (const ParameterId each : parts) (tuple += value(each).value()) += Enactment::separator;
    tuple.pop_back();
    Enactment* by_tuple = store_.find(map_level(mapped, true), tuple.str());
    if (by_tuple != nullptr && by_tuple->bindings[0].value() == own) continue;
    contradicted_pair_ = by_tuple;
    if (by_tuple == nullptr && !determines_its_parts(protocol_, mapped))
      contradicted_pair_ = store_.find(map_level(mapped, false), own);
    values_.cells[mapped].text = own;
    if (contradicted_pair_ != nullptr)
      return explainer().remapped(mapped, tuple.str(), *contradicted_pair_, by_tuple != nullptr);
    new_pairs_.emplace_back(mapped, std::move(tuple));
  }
  return std::nullopt;
}

std::optional<Verdict> EmissionValidator::check_knowledge(Knowledge& sender) const {
  const auto fact = [&](const Operand& operand) {
    return Knowledge::Fact{enactments_[operand.level], operand.parameter};
  };
  for (const Operand& operand : form_->operands) {
    if (operand.adornment == Adornment::in) sender.require(fact(operand));
    if (!operand.must_be_unknown()) continue;
    if (protocol_.parameters[operand.parameter].adornment == Adornment::in)
      return explainer().given(operand);
    sender.deny(fact(operand));
  }
  if (const std::optional<Knowledge::UnmetCondition> unmet = sender.unmet_condition())
    return explainer().unviable(sender, *unmet, binding(unmet->parameter));
  for (const auto& [role, set] : form_->needs) {
    const bool is_given = set.adornment == Adornment::any ||
                          protocol_.parameters[role.parameter].adornment == Adornment::in;
    if (!is_given && !sender.can_know(fact(set)) && !sender.can_know(fact(role)))
      return explainer().unknown_set(role.parameter, set.parameter);
  }
  return std::nullopt;
}

void EmissionValidator::commit() {
  assert(has_values_ && enactments_.size() == form_->levels.size() && "a record has been accepted");
  for (std::size_t i = 0; i < enactments_.size(); ++i) {
    if (enactments_[i] == nullptr)
      enactments_[i] = &store_.add(form_->levels[i], key_text(form_->levels[i]));
  }
  const Emission& emission =
      store_.add({form_, ++emission_count_, file_, record_->line}, enactments_);
  for (const Operand& operand : form_->operands) {
    Enactment& enactment = *enactments_[operand.level];
    if (operand.has_binding && enactment.binding(operand.parameter) == nullptr)
      store_.bind(enactment, operand.parameter, values_.cells[operand.parameter]);
  }
  for (const auto& [mapped, tuple] : new_pairs_) {
    const std::string_view own = values_.cells[mapped].text;
    store_.add_pair(map_level(mapped, true), tuple.str(), own, emission);
    if (!determines_its_parts(protocol_, mapped))
      store_.add_pair(map_level(mapped, false), own, tuple.str(), emission);
  }

  const Schema& schema = *form_->schema;
  const auto deliver = [&](AgentId receiver) {
    if (receiver != sender_) store_.add_to_history(receiver, /*is_own=*/false, emission);
  };
  store_.add_to_history(sender_, /*is_own=*/true, emission);
  for (const ParameterId role : schema.receivers) {
    if (plan_.is_fixed(role)) deliver(fixed_agents_[role]);
  }
  if (!llvm::all_of(schema.receivers, [&](ParameterId role) { return plan_.is_fixed(role); })) {
    for (const std::string_view name : reader_.other_receivers(*form_)) deliver(store_.agent(name));
  }

  if (plan_.has_keyless_message()) {
    for (const ParameterId part : schema.key)
      latest_keys_[{conversation_key_, part}] = values_.cells[part].text;
  }
  is_sent_[form_->source] = true;
  attachments_->add(emission, values_);
}

bool EmissionValidator::is_initiating() const {
  const auto is_in = [](const Operand& each) { return each.adornment == Adornment::in; };
  return has_values_ && form_->needs.empty() && llvm::none_of(form_->operands, is_in);
}

bool EmissionValidator::is_seen_by_role(ParameterId party) const {
  const auto is_within = [&](std::optional<ParameterId> inner, ParameterId outer) {
    while (inner && inner != outer) inner = protocol_.parameters[*inner].superrole;
    return inner.has_value();
  };
  return is_within(party, role_.value()) || is_within(role_, party);
}

bool EmissionValidator::is_between_others() const {
  return role_ && form_ != nullptr && !is_seen_by_role(form_->schema->sender) &&
         llvm::none_of(form_->schema->receivers,
                       [&](ParameterId each) { return is_seen_by_role(each); });
}

}  // namespace gtc::bspl
