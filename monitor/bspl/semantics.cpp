#include "monitor/bspl/semantics.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace gtc::bspl {

using monitor::Record;

BsplSemantics::BsplSemantics(monitor::RecordLoop& loop, const Protocol& protocol)
    : loop_(loop),
      options_(loop.options()),
      files_(loop.files()),
      protocol_(protocol),
      validator_(protocol, loop.mapping(), options_),
      needs_key_(loop.mapping().requires_value("conversation")),
      slot_count_(loop.mapping().slot_count()),
      slots_(loop.mapping().wanted_slots()),
      has_groups_(options_.frees_conversations() || options_.silence) {
  if (has_groups_) check_queries();
}

/// The hash is only a hint, for prefetching and for the log's clock, so it may be that of the wrong
/// enactment.
void BsplSemantics::preview(std::span<Record> records) const {
  const Plan& plan = validator_.plan();
  const auto outermost = llvm::find_if(
      plan.levels(), [](const Level& each) { return each.is_outermost && !each.key.empty(); });
  if (outermost == plan.levels().end()) return;
  const auto level = id_at<LevelId>(static_cast<std::size_t>(outermost - plan.levels().begin()));
  llvm::SmallString<128> key;
  for (Record& record : records) {
    if (record.kind != Record::Kind::event) continue;
    key.clear();
    for (const ParameterId part : outermost->key)
      (key += validator_.reader().cell(record, part).text) += Enactment::separator;
    record.preview.key_hash = EmissionStore::hash(level, key.str().drop_back());
  }
}

void BsplSemantics::check(std::span<const Record> records) {
  validator_.store().take_each(records, [&](const Record& record) { take(record); });
}

bool BsplSemantics::is_skipped(const Record& record) {
  return options_.ignores_unknown && validator_.reader().named(record).empty();
}

void BsplSemantics::take(const Record& record) {
  if (record.kind != Record::Kind::event) {
    loop_.report_non_event(record);
  } else if (const char* fault = label_fault(record.cells[validator_.reader().slots().label])) {
    loop_.report_malformed(record, fault);
  } else if (lacks_key(record)) {
    loop_.report_missing_key(record);
  } else if (!options_.watches_silence() || loop_.read_time(record, is_skipped(record))) {
    take_emission(record);
  }
}

/// Only a message without keys of its own is placed by the record's `conversation`.
bool BsplSemantics::lacks_key(const Record& record) const {
  const std::optional<monitor::SlotId> slot = validator_.reader().slots().conversation;
  if (!needs_key_ || !slot || !record.cells[*slot].text.empty()) return false;
  return llvm::any_of(validator_.reader().named(record),
                      [&](FormId id) { return validator_.plan()[id].schema->key.empty(); });
}

/// Whether the current record leaves out a sender or receivers that a message with its label needs.
/// It is then a faulty record of the protocol's own, and not one on another route.
bool BsplSemantics::lacks_party(const Record& record) const {
  const Plan& plan = validator_.plan();
  const RecordReader& reader = validator_.reader();
  const auto is_open = [&](ParameterId role) { return !plan.is_fixed(role); };
  return llvm::any_of(reader.named(record), [&](FormId id) {
    const Schema& schema = *plan[id].schema;
    return (reader.from().empty() && is_open(schema.sender)) ||
           (reader.to().empty() && llvm::any_of(schema.receivers, is_open));
  });
}

void BsplSemantics::take_emission(const Record& record) {
  Verdict verdict = validator_.validate(record, files_.name());
  if (validator_.form() == nullptr && options_.ignores_unknown && !lacks_party(record)) {
    loop_.report_skipped(record, record.cells[validator_.reader().slots().label].text);
    return;
  }
  if (validator_.is_between_others()) {
    loop_.report_skipped(record);
    return;
  }
  while (has_groups_ && end_outdated_group(verdict))
    verdict = validator_.validate(record, files_.name());
  if (options_.has_checkpoints && !has_groups_) write_to_journal(journal_, record);
  ++loop_.totals().events;
  Enactment& conversation = apply(record, verdict);
  EnactmentGroup* group = has_groups_ ? &join_groups(record, verdict, conversation) : nullptr;
  if (options_.reports_every_record || options_.draws_events || !verdict.is_accepted() ||
      !verdict.message.empty())
    report_verdict(record, verdict, conversation);
  if (verdict.is_violation()) conversation.has_violated = true;
  if (group == nullptr) return;
  if (options_.reuses_keys && verdict.is_new_emission()) update_finished(*group, conversation);
  if (events_until_compaction_-- == 0) compact();
}

/// Stores the record that was validated last, if it is a new emission, and returns its
/// conversation.
Enactment& BsplSemantics::apply(const Record& record, const Verdict& verdict) {
  if (verdict.is_new_emission()) validator_.commit();
  Enactment& conversation = validator_.conversation();
  loop_.totals().conversations += conversation.is_conversation ? 0U : 1U;
  conversation.is_conversation = true;
  conversation.file = static_cast<std::uint32_t>(files_.number());
  conversation.line = record.line;
  return conversation;
}

/// Whether the goal is bound in the enactment, or a nested enactment has begun that must bind it.
bool BsplSemantics::is_answered(const Enactment& enactment, ParameterId goal) const {
  if (enactment.binding(goal) != nullptr) return true;
  const Plan& plan = validator_.plan();
  const Key& key = plan.protocol().parameters[goal].key;
  if (key.empty())
    return enactment.unkeyed() != nullptr && enactment.unkeyed()->binding(goal) != nullptr;
  const std::size_t own_size = plan.levels()[enactment.level].key.size();
  const auto takes_over = [&](LevelId id) {
    const Level& level = plan.levels()[id];
    return level.is_public && level.key.size() > own_size && std::ranges::includes(key, level.key);
  };
  return llvm::any_of(enactment.history, [&](const HistoryEntry& each) {
    return plan[each.form()].carries(goal) || llvm::any_of(plan[each.form()].levels, takes_over);
  });
}

/// One role's view does not show whether an enactment is complete, so there nothing is missing.
std::vector<ParameterId> BsplSemantics::missing_goals(const Enactment& enactment) const {
  std::vector<ParameterId> missing;
  if (!options_.role.empty() || validator_.store().is_pair(enactment)) return missing;
  llvm::copy_if(validator_.plan().levels()[enactment.level].goals, std::back_inserter(missing),
                [&](ParameterId goal) { return !is_answered(enactment, goal); });
  return missing;
}

void BsplSemantics::end_all() {
  const auto end_each = [&](const std::vector<Enactment*>& entries) {
    for (const Enactment* each : entries) report_ending(*each, /*is_evicted=*/false);
  };
  if (!has_groups_) end_each(validator_.store().entries());
  for (const EnactmentGroup& group : open_groups_) end_each(group.entries);
}

monitor::CoverageReport BsplSemantics::coverage() {
  monitor::CoverageReport found{protocol_.schemas.size()};
  for (const SchemaId id : protocol_.schemas.ids()) {
    if (!validator_.is_ever_sent(id)) found.unused_messages.push_back(protocol_.schemas[id].name);
  }
  return found;
}

}  // namespace gtc::bspl
