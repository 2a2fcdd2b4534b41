#include "monitor/bspl/judge.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::bspl {

using monitor::Record;

Judge::Judge(const Protocol& protocol, monitor::Mapping& mapping, JudgeOptions options)
    : options_(std::move(options)),
      referee_(protocol, mapping, options_),
      slot_count_(mapping.slot_count()),
      slots_(referee_.reader().slots_by_name()) {}

void Judge::open(const std::string& file, bool goes_on) {
  if (!goes_on || files_.empty() || files_.back() != file) files_.push_back(file);
}

void Judge::miss(std::uint64_t first, std::uint64_t last) {
  ++totals_.gaps;
  reporters_.tell(&Reporter::missed, monitor::Place{files_.back(), first}, last);
}

/// The hash is only for prefetching, so it may be that of the wrong enactment.
void Judge::preview(std::span<Record> records) const {
  const Plan& plan = referee_.plan();
  const auto outermost = llvm::find_if(
      plan.levels(), [](const Level& each) { return each.is_outermost && !each.key.empty(); });
  if (outermost == plan.levels().end()) return;
  const auto level = id_at<LevelId>(static_cast<std::size_t>(outermost - plan.levels().begin()));
  llvm::SmallString<128> key;
  for (Record& record : records) {
    if (record.kind != Record::Kind::event) continue;
    key.clear();
    for (const ParameterId part : outermost->key)
      (key += referee_.reader().cell(record, part).text) += Enactment::separator;
    record.preview.key_hash = Ledger::hash(level, key.str().drop_back());
  }
}

void Judge::take(std::span<const Record> records) {
  monitor::take_with_prefetch(records, referee_.ledger(),
                              [&](const Record& record) { take(record); });
}

void Judge::skip(monitor::Place place) {
  ++totals_.skipped;
  reporters_.tell(&Reporter::skipped, place);
}

void Judge::take(const Record& record) {
  const monitor::Place place{files_.back(), record.line};
  std::string_view fault = record.raw;
  if (record.kind == Record::Kind::skipped) {
    skip(place);
    return;
  }
  if (record.kind == Record::Kind::event) {
    const char* of_label = monitor::label_fault(record.cells[referee_.reader().slots().label]);
    if (of_label == nullptr) {
      judge(record, place);
      return;
    }
    fault = of_label;
  }
  ++totals_.malformed;
  reporters_.tell(&Reporter::malformed, place, std::string(fault));
}

void Judge::judge(const Record& record, monitor::Place place) {
  const Ruling ruling = referee_.judge(record, files_.back());
  if (referee_.form() == nullptr ? options_.ignores_unknown : referee_.is_between_others()) {
    skip(place);
    return;
  }
  ++totals_.events;
  if (options_.is_saved) note_in_journal(record);
  if (ruling.is_accepted() && !ruling.is_resend) referee_.commit();
  Enactment& conversation = referee_.conversation();
  totals_.conversations += conversation.file == nullptr ? 1U : 0U;
  conversation.file = &files_.back();
  conversation.line = record.line;
  const Finding finding{place,        files_.back(), record,
                        conversation, ruling,        !conversation.has_violated};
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
  const Plan& plan = referee_.plan();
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

void Judge::finish() {
  if (!options_.role.empty()) return;
  const Plan& plan = referee_.plan();
  std::vector<ParameterId> missing;
  for (const Enactment* enactment : referee_.ledger().enactments()) {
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
  const Protocol& protocol = referee_.plan().protocol();
  monitor::MessageCoverage messages{protocol.schemas.size(), {}};
  for (const SchemaId id : protocol.schemas.ids()) {
    if (!referee_.is_ever_sent(id)) messages.unused.push_back(protocol.schemas[id].name);
  }
  return messages;
}

}  // namespace gtc::bspl
