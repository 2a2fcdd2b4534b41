#include "monitor/broker/selection.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/broker/stored_subjects.h"

namespace gtc::broker {

Selection::Selection(const Stream& stream, const Stream::Facts& facts, const std::string& subject,
                     std::optional<service::StreamPartition> partition)
    : stream_(stream),
      intake_(facts.intake),
      is_named_(!subject.empty()),
      number_(partition ? std::to_string(partition->number) : ""),
      stored_(is_named_ || partition ? stored_subjects(stream, intake_)
                                     : std::vector<SubjectSet>()),
      pattern_(is_named_ ? subject : default_subject(), is_partitioned()),
      filter_(is_named_ || partition ? pattern_.text(number_) : "") {
  if (partition) check_partition_count(*partition);
  if (!filter_.empty()) check_filter();
  note_unseen_removals(facts);
  if (partition) check_latest(facts, *partition);
}

std::string Selection::default_subject() const {
  if (!is_partitioned()) return intake_.subjects.empty() ? ">" : intake_.subjects.front();
  if (stored_.size() == 1) return stored_.front().text("{partition}");
  throw Failure(Code::usage,
                concat("the stream ", ticked(stream_.name()), " has ",
                       counted(stored_.size(), "subject"), ", so its partitions are unclear"),
                "name them, as in `--subject 'trades.{partition}.*'`");
}

bool Selection::covers_stream() const {
  const Transform filter{filter_, ""};
  const auto is_covered = [&](const SubjectSet& each) { return filter.applies_to_all(each); };
  return filter_.empty() || (!stored_.empty() && llvm::all_of(stored_, is_covered));
}

bool Selection::has_stored(std::string_view subject) const {
  return filter_.empty() || overlap(filter_, subject);
}

bool Selection::has_published(std::string_view subject) const {
  return llvm::any_of(stored_subjects(stream_, intake_, subject),
                      [&](const SubjectSet& each) { return has_stored(each.text()); });
}

/// The server takes a filter that matches nothing, and the monitor would then find no fault.
void Selection::check_filter() const {
  std::vector<std::string> stored;
  stored.reserve(stored_.size());
  for (const SubjectSet& each : stored_) stored.push_back(each.text());
  if (llvm::any_of(stored, [&](const std::string& each) { return has_stored(each); })) return;
  // An origin may have had other subjects when it was copied.
  if (!intake_.origins.empty() && stream_.has_after(0, filter_)) return;
  throw Failure(
      Code::usage,
      concat("the stream ", ticked(stream_.name()), " stores nothing of ", ticked(filter_)),
      concat(intake_.transform ? "after its `subject_transform`, " : "", "it has ",
             stored.empty() ? "no subjects" : abridged(stored, 20)));
}

void Selection::check_partition_count(service::StreamPartition partition) const {
  for (const SubjectSet& each : stored_) {
    const std::optional<std::size_t> place = each.partition_place();
    if (!place || place != pattern_.place() || !overlap(each.text(), pattern_.text("*"))) continue;
    const std::uint32_t count = each.tokens[*place].partition_count;
    if (count != partition.count)
      throw Failure(Code::usage,
                    concat("the stream ", ticked(stream_.name()), " has ",
                           counted(count, "partition"), ", not ", partition.count),
                    concat("run one monitor for each, with `--partition K/", count, "`"));
  }
}

/// See Note [Gaps]. A monitor that expects every sequence number sees each removal in this stream.
void Selection::note_unseen_removals(const Stream::Facts& facts) {
  const std::string subject = concat("the stream ", ticked(stream_.name()));
  // A mirror has a hole where its origin had one, but a source's messages are numbered anew.
  for (const Origin& origin : intake_.origins) {
    if (!facts.is_mirror)
      doubts_.push_back(concat(subject, " copies from ", ticked(origin.name),
                               ", and a message that is removed there first leaves no gap here"));
  }
  if (intake_.origins.size() + (intake_.subjects.empty() ? 0 : 1) > 1)
    doubts_.push_back(
        concat(subject,
               " merges messages from several places, and their order is not fixed: "
               "if a conversation spans them, pass `--order time` with `--lateness`"));
  if (covers_stream() && !facts.skips_numbers) return;
  std::vector<std::string> ways;
  if (facts.limits_each_subject) ways.emplace_back("limits the messages of each subject");
  if (facts.allows_expiry) ways.emplace_back("lets a message have its own time to live");
  if (facts.allows_rollups) ways.emplace_back("allows rollups");
  if (facts.skips_numbers) {
    ways.emplace_back("mirrors only some subjects");
  } else if (facts.missing_count > 0) {
    ways.push_back(concat("lacks ", counted(facts.missing_count, "message"), " in its middle"));
  }
  if (!ways.empty())
    doubts_.push_back(concat(subject, " ", listed(ways, "and"),
                             ", so an event that is removed unread cannot always be told from a "
                             "message to another subject"));
}

/// Without the server's mapping, or with another N, events would go unjudged and nobody know. One
/// stray message should not keep a monitor from starting, though.
void Selection::check_latest(const Stream::Facts& facts, service::StreamPartition partition) {
  constexpr Sequence sample_size = 32;
  const std::string all = pattern_.text("*");
  std::vector<std::string> strays;
  Sequence seen = 0;
  for (Sequence at = facts.last;
       at >= std::max<Sequence>(facts.first, 1) && facts.last - at < sample_size; --at) {
    const Message message = stream_.at(at);
    if (!message) continue;
    const char* subject = natsMsg_GetSubject(message.get());
    const bool matches = overlap(all, subject);
    if (!matches && is_named_) continue;
    ++seen;
    std::uint32_t number = 0;
    if (!matches || llvm::StringRef(pattern_.partition_of(subject)).getAsInteger(10, number) ||
        number >= partition.count)
      strays.emplace_back(subject);
  }
  if (strays.empty()) return;
  doubts_.push_back(concat("the stream ", ticked(stream_.name()), " has messages in none of ",
                           counted(partition.count, "partition"), ", such as ",
                           ticked(strays.front())));
  if (strays.size() * 4 <= seen) return;
  throw Failure(Code::usage, doubts_.back(),
                concat("gtc looks for the number in ", ticked(pattern_.text("{partition}")),
                       "; see \"Partitions\" in the manual for the server's mapping"));
}

/// With `--subject`, new subjects and sources are the user's to take or leave.
void Selection::check_unchanged(const Stream::Facts& facts) const {
  if (filter_.empty()) return;
  if (is_named_ ? facts.intake.transform == intake_.transform : facts.intake == intake_) return;
  throw Failure(Code::broker,
                concat("the subjects of the stream ", ticked(stream_.name()), " have changed, so ",
                       ticked(filter_), " may no longer match its events"),
                "check `--subject` and `--partition`, and start the monitor again");
}

}  // namespace gtc::broker
