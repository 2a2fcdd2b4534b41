#include "monitor/bspl/judge.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::bspl {

using monitor::Record;

Judge::Judge(const Protocol& protocol, monitor::Mapping& mapping, JudgeOptions options)
    : LogJudge(options.time),
      options_(std::move(options)),
      validator_(protocol, mapping, options_),
      needs_key_(mapping.requires_value("conversation")),
      slot_count_(mapping.slot_count()),
      slots_(mapping.wanted_slots()) {
  if (options_.ignores_unknown) mapping.ignore_other_labels();
  want_time(mapping, "");
}

/// The hash is only for prefetching, so it may be that of the wrong enactment.
void Judge::preview(std::span<Record> records) const {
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

void Judge::judge(std::span<const Record> records) {
  monitor::take_with_prefetch(records, validator_.ledger(),
                              [&](const Record& record) { take(record); });
}

bool Judge::is_skipped(const Record& record) {
  return options_.ignores_unknown && validator_.reader().named(record).empty();
}

void Judge::take(const Record& record) {
  if (record.kind != Record::Kind::event) {
    take_non_event(record);
  } else if (const char* fault = label_fault(record.cells[validator_.reader().slots().label])) {
    malformed(record.line, fault);
  } else if (lacks_key(record)) {
    refuse_for_no_key(record);
  } else {
    judge(record);
  }
}

/// Only a message without keys of its own is placed by the record's `conversation`.
bool Judge::lacks_key(const Record& record) const {
  const std::optional<monitor::SlotId> slot = validator_.reader().slots().conversation;
  if (!needs_key_ || !slot || !record.cells[*slot].text.empty()) return false;
  return llvm::any_of(validator_.reader().named(record),
                      [&](FormId id) { return validator_.plan()[id].schema->key.empty(); });
}

/// Whether the record in hand leaves out a sender or receivers that a message with its label needs.
/// It is then a faulty record of the protocol's own, and not one on another route.
bool Judge::lacks_party(const Record& record) const {
  const Plan& plan = validator_.plan();
  const RecordReader& reader = validator_.reader();
  const auto is_open = [&](ParameterId role) { return !plan.is_fixed(role); };
  return llvm::any_of(reader.named(record), [&](FormId id) {
    const Schema& schema = *plan[id].schema;
    return (reader.from().empty() && is_open(schema.sender)) ||
           (reader.to().empty() && llvm::any_of(schema.receivers, is_open));
  });
}

void Judge::judge(const Record& record) {
  const std::string& file = files_.name();
  const monitor::Place place{file, record.line};
  const Ruling ruling = validator_.judge(record, file);
  if (validator_.form() == nullptr && options_.ignores_unknown && !lacks_party(record)) {
    skip(record.line, record.cells[validator_.reader().slots().label].text);
    return;
  }
  if (validator_.form() != nullptr && validator_.is_between_others()) {
    skip(record.line);
    return;
  }
  ++totals_.events;
  if (options_.is_saved) note_in_journal(record);
  if (ruling.is_accepted() && !ruling.is_resend) validator_.commit();
  Enactment& conversation = validator_.conversation();
  totals_.conversations += conversation.file == nullptr ? 1U : 0U;
  conversation.file = &file;
  conversation.line = record.line;
  const Finding finding{place, file, record, conversation, ruling, !conversation.has_violated};
  if (ruling.is_accepted()) {
    totals_.doubtful += ruling.message.empty() ? 0U : 1U;
    if (options_.reports_every_record || !ruling.message.empty())
      reporters_.tell(&Reporter::accepted, finding);
    return;
  }
  ++(ruling.is_undecided ? totals_.undecided : totals_.violations);
  if (!ruling.is_undecided && !std::exchange(conversation.has_violated, true))
    ++totals_.violating_conversations;
  reporters_.tell(&Reporter::refused, finding);
}

/// It is bound there, or a nested enactment has begun that must bind it.
bool Judge::is_answered(const Enactment& enactment, ParameterId goal) const {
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
  return llvm::any_of(enactment.sightings, [&](const Sighting& each) {
    return plan[each.form()].carries(goal) || llvm::any_of(plan[each.form()].levels, takes_over);
  });
}

void Judge::end_all() {
  if (!options_.role.empty()) return;
  const Plan& plan = validator_.plan();
  std::vector<ParameterId> missing;
  for (const Enactment* enactment : validator_.ledger().enactments()) {
    missing.clear();
    llvm::copy_if(plan.levels()[enactment->level].goals, std::back_inserter(missing),
                  [&](ParameterId goal) { return !is_answered(*enactment, goal); });
    if (missing.empty()) continue;
    const Emission* latest = nullptr;
    for (const Sighting& each : enactment->sightings) {
      if (latest == nullptr || each.latest().number > latest->number) latest = &each.latest();
    }
    const bool is_own = enactment->file != nullptr || latest == nullptr;
    ++totals_.incomplete;
    reporters_.tell(
        &Reporter::incomplete,
        Incomplete{is_own ? monitor::Place{*enactment->file, enactment->line}
                          : monitor::Place{*latest->file, latest->line},
                   *enactment, is_own ? *enactment : *latest->enactments()[latest->form->outermost],
                   missing});
  }
}

monitor::MessageCoverage Judge::coverage() const {
  const Protocol& protocol = validator_.plan().protocol();
  monitor::MessageCoverage messages{protocol.schemas.size(), {}};
  for (const SchemaId id : protocol.schemas.ids()) {
    if (!validator_.is_ever_sent(id)) messages.unused.push_back(protocol.schemas[id].name);
  }
  return messages;
}

}  // namespace gtc::bspl
