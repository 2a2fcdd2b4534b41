// The part of BsplSemantics that serves `--idle` and `--reuse-keys`. See Note [Freeing enactments].
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>

#include "compiler/support/text.h"
#include "monitor/bspl/semantics.h"

namespace gtc::bspl {
namespace {

/// So many finished groups are kept for their resends.
constexpr std::size_t most_finished_groups = 1000;

}  // namespace

/// A query that reads the rows of other enactments would give another answer once those are freed.
void BsplSemantics::check_queries() const {
  const Plan& plan = validator_.plan();
  for (const SchemaId id : protocol_.schemas.ids()) {
    const Schema& schema = protocol_.schemas[id];
    if (!schema.query) continue;
    const Query query = read_query(protocol_, schema);
    const auto confines_rows = [&](LevelId level) {
      const Key& key = plan.levels()[level].key;
      const auto is_in_level = [&](const auto& row) {
        return llvm::is_contained(plan[row.first].levels, level);
      };
      return !key.empty() && std::ranges::includes(query.matched, key) &&
             llvm::all_of(query.tables.front().schemas, is_in_level);
    };
    if (query.tables.empty() || llvm::any_of(plan[id].levels, confines_rows)) continue;
    throw Failure(Code::unsupported,
                  concat("the query of ", schema.name, " may read the messages of enactments that ",
                         options_.idle ? "`--idle`" : "`--reuse-keys`", " has freed"),
                  {{schema.span}},
                  "leave out the option, or let the query read one table, without a subquery, and "
                  "with `where KEY = this.KEY`");
  }
}

/// Ends one group that the validated record touches but no longer belongs to, because the group is
/// idle or its key is being used again. If this returns true, the record must be validated anew.
bool BsplSemantics::end_outdated_group(const Verdict& verdict) {
  const bool may_restart = options_.reuses_keys && !verdict.is_new_emission() &&
                           !verdict.is_undecided && validator_.is_initiating();
  for (const Enactment* each : validator_.touched_entries()) {
    EnactmentGroup& group = *each->group;
    if (const std::optional<Duration> time = loop_.clock().event_time())
      loop_.lifetimes().note_silence_until(group, *time);
    if (loop_.lifetimes().is_idle(group)) {
      end_idle(group);
      return true;
    }
    if (may_restart && is_complete(group)) {
      free_group(group, /*is_idle=*/false);
      return true;
    }
  }
  return false;
}

/// Puts what the record has added to the store into one group, together with all that an accepted
/// record connects, and makes the record that group's latest.
EnactmentGroup& BsplSemantics::join_groups(const monitor::Record& record, const Verdict& verdict,
                                           Enactment& conversation) {
  EnactmentGroup* group = conversation.group;
  const bool is_new = group == nullptr;
  if (verdict.is_new_emission()) {
    for (const Enactment* each : validator_.touched_entries()) {
      if (each->group != nullptr && each->group != group)
        group = group != nullptr ? &merge(*group, *each->group) : each->group;
    }
  }
  if (group == nullptr) group = &add_group(/*is_finished=*/false);
  adopt_new_entries(*group);
  if (verdict.is_new_emission()) {
    write_to_journal(group->journal, record);
    ++group->emission_count;
  }
  monitor::Lifetimes& lifetimes = loop_.lifetimes();
  if (!lifetimes.are_needed()) return *group;
  const std::string key = name_of(conversation);
  if (is_new) {
    lifetimes.check_order_of_new(key, monitor::digest(key), record.line);
  } else {
    lifetimes.check_order(*group, key, record.line);
  }
  lifetimes.note_record(*group, record.line);
  lifetimes.schedule(*group);
  return *group;
}

EnactmentGroup& BsplSemantics::add_group(bool is_finished) {
  std::list<EnactmentGroup>& groups = is_finished ? finished_groups_ : open_groups_;
  const auto added = groups.emplace(groups.end());
  added->self = added;
  added->is_finished = is_finished;
  return *added;
}

/// The smaller group joins the larger, so an entry moves O(log n) times. Their emissions had no
/// enactment in common, so the order of the two journals does not matter.
EnactmentGroup& BsplSemantics::merge(EnactmentGroup& first, EnactmentGroup& second) {
  const bool keeps_first = first.emission_count >= second.emission_count;
  EnactmentGroup& kept = keeps_first ? first : second;
  EnactmentGroup& gone = keeps_first ? second : first;
  for (Enactment* each : gone.entries) kept.entries.emplace_back(each)->group = &kept;
  kept.journal.bytes() += gone.journal.bytes();
  kept.emission_count += gone.emission_count;
  if (gone.times.active > kept.times.active) kept.times = gone.times;
  loop_.lifetimes().remove(gone);
  (gone.is_finished ? finished_groups_ : open_groups_).erase(gone.self);
  return kept;
}

void BsplSemantics::adopt_new_entries(EnactmentGroup& group) {
  const std::vector<Enactment*>& entries = validator_.store().entries();
  for (; adopted_count_ < entries.size(); ++adopted_count_)
    group.entries.emplace_back(entries[adopted_count_])->group = &group;
}

/// In a protocol with keys, messages without one only prepare for a keyed enactment. A group that
/// has nothing else has not bound the keys, and so is not complete.
bool BsplSemantics::is_complete(const EnactmentGroup& group) const {
  const auto& levels = validator_.plan().levels();
  const auto is_keyed = [&](const Enactment* each) {
    return validator_.store().is_pair(*each) || !levels[each->level].key.empty();
  };
  return (levels.size() == 1 || llvm::any_of(group.entries, is_keyed)) &&
         llvm::all_of(group.entries,
                      [&](const Enactment* each) { return missing_goals(*each).empty(); });
}

/// Follows a new emission. The conversation is asked first, since it usually goes on.
void BsplSemantics::update_finished(EnactmentGroup& group, const Enactment& conversation) {
  const auto may_go_on = [&](const Enactment* each) {
    return !validator_.store().is_pair(*each) && !validator_.expected(*each, 1).empty();
  };
  const bool is_finished =
      !may_go_on(&conversation) && llvm::none_of(group.entries, may_go_on) && is_complete(group);
  if (!is_finished && !group.is_finished) return;
  std::list<EnactmentGroup>& from = group.is_finished ? finished_groups_ : open_groups_;
  std::list<EnactmentGroup>& to = is_finished ? finished_groups_ : open_groups_;
  to.splice(to.end(), from, group.self);
  group.is_finished = is_finished;
  if (finished_groups_.size() > most_finished_groups)
    free_group(finished_groups_.front(), /*is_idle=*/false);
}

/// A finished group was kept only for its resends, and goes without a finding.
void BsplSemantics::end_idle(monitor::Lifetime& lifetime) {
  auto& group = static_cast<EnactmentGroup&>(lifetime);
  for (const Enactment* each : group.entries) {
    if (!group.is_finished) report_ending(*each, /*is_evicted=*/true);
  }
  free_group(group, /*is_idle=*/!group.is_finished);
}

void BsplSemantics::free_group(EnactmentGroup& group, bool is_idle) {
  for (Enactment* each : group.entries) {
    assert(each->group == &group && "an entry is in one group");
    if (each->is_conversation) {
      loop_.lifetimes().remember(monitor::digest(name_of(*each)), group, is_idle);
      loop_.report_freed(identity_of(*each));
    }
    validator_.forget(*each);
  }
  loop_.lifetimes().remove(group);
  (group.is_finished ? finished_groups_ : open_groups_).erase(group.self);
}

void BsplSemantics::for_each_lifetime(llvm::function_ref<void(monitor::Lifetime&)> visit) {
  for (EnactmentGroup& group : llvm::concat<EnactmentGroup>(open_groups_, finished_groups_))
    visit(group);
}

std::size_t BsplSemantics::open_count() const {
  std::size_t count = has_groups_ ? 0 : loop_.totals().conversations;
  for (const EnactmentGroup& group : open_groups_)
    count += static_cast<std::size_t>(
        std::ranges::count(group.entries, true, &Enactment::is_conversation));
  return count;
}

}  // namespace gtc::bspl
