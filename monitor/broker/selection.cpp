#include "monitor/broker/selection.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

/// Reads the pattern of `--subject`, and throws Failure if it is ill formed. With a partition, the
/// place for its number is `{partition}`, or else the first wildcard.
SubjectSet parse_selected(const std::string& text,
                          std::optional<service::StreamPartition> partition) {
  using Token = SubjectSet::Token;
  constexpr std::string_view mark = "{partition}";
  const auto refuse = [&](const char* fault, const char* help) {
    throw Failure(Code::usage, concat("the subject ", ticked(text), fault), help);
  };
  SubjectSet pattern = SubjectSet::of(text);
  const auto marks =
      static_cast<std::size_t>(std::ranges::count(pattern.tokens, mark, &Token::text));
  if (!is_pattern(text) || marks > 1 || marks != llvm::StringRef(text).count(mark))
    refuse(" is ill formed",
           "write words, `*` and one `{partition}` with dots between them; `>` may end it");
  if (marks > 0 && !partition) refuse(" has a place for a partition", "pass `--partition K/N`");
  if (!partition) return pattern;
  const auto place = marks > 0 ? std::ranges::find(pattern.tokens, mark, &Token::text)
                               : std::ranges::find_if(pattern.tokens, is_wildcard, &Token::text);
  if (place == pattern.tokens.end())
    refuse(" has no wildcard for a partition's number",
           "see \"Partitions\" in the manual for the server's mapping and the stream's subject");
  const Token replaced = std::exchange(*place, {"*", partition->count});
  if (replaced.text == ">") pattern.tokens.push_back(replaced);
  return pattern;
}

}  // namespace

Selection::Selection(const Stream& stream, const StreamInfo& info, const std::string& subject,
                     std::optional<service::StreamPartition> partition)
    : stream_(stream),
      inputs_(info.inputs),
      is_named_(!subject.empty()),
      number_(partition ? std::to_string(partition->number) : ""),
      stored_(is_named_ || partition ? stored_subjects(stream, inputs_)
                                     : std::vector<SubjectSet>()),
      pattern_(parse_selected(is_named_ ? subject : default_subject(), partition)),
      filter_(is_named_ || partition ? pattern_.text(number_) : "") {
  for (const SubjectSet::Token& token : pattern_.tokens) {
    if (is_wildcard(token.text)) break;
    head_ = join_subjects(head_, token.text);
  }
  tail_ = llvm::StringRef(pattern_.text(number_)).substr(head_.size()).ltrim('.');
  if (partition) check_partition_count(*partition);
  if (!filter_.empty()) check_filter();
  note_unseen_removals(info);
  if (partition) check_latest(info, *partition);
}

std::string Selection::default_subject() const {
  if (!is_partitioned()) return inputs_.subjects.empty() ? ">" : inputs_.subjects.front();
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
  return llvm::any_of(stored_subjects(stream_, inputs_, subject),
                      [&](const SubjectSet& each) { return has_stored(each.text()); });
}

/// The server takes a filter that matches nothing, and the monitor would then find no fault.
void Selection::check_filter() const {
  std::vector<std::string> stored;
  stored.reserve(stored_.size());
  for (const SubjectSet& each : stored_) stored.push_back(each.text());
  if (llvm::any_of(stored, [&](const std::string& each) { return has_stored(each); })) return;
  // An origin may have had other subjects when it was copied.
  if (!inputs_.origins.empty() && stream_.has_after(0, filter_)) return;
  throw Failure(
      Code::usage,
      concat("the stream ", ticked(stream_.name()), " stores nothing of ", ticked(filter_)),
      concat(inputs_.transform ? "after its `subject_transform`, " : "", "it has ",
             stored.empty() ? "no subjects" : abridged(stored, 20)));
}

void Selection::check_partition_count(service::StreamPartition partition) const {
  for (const SubjectSet& each : stored_) {
    const std::optional<std::size_t> place = each.partition_place();
    if (!place || place != pattern_.partition_place() || !overlap(each.text(), pattern_.text("*")))
      continue;
    const std::uint32_t count = each.tokens[*place].partition_count;
    if (count != partition.count)
      throw Failure(Code::usage,
                    concat("the stream ", ticked(stream_.name()), " has ",
                           counted(count, "partition"), ", not ", partition.count),
                    concat("run one monitor for each, with `--partition K/", count, "`"));
  }
}

/// Warns of settings under which a removed event may not be reported. A monitor that expects every
/// sequence number does see each removal in its own stream. See Note [Gaps].
void Selection::note_unseen_removals(const StreamInfo& info) {
  const std::string subject = concat("the stream ", ticked(stream_.name()));
  // A mirror has a hole where its origin had one, but a source's messages are numbered anew.
  for (const Origin& origin : inputs_.origins) {
    if (!info.is_mirror)
      warnings_.push_back(concat(subject, " copies from ", ticked(origin.name),
                                 ", and a message that is removed there first leaves no gap here"));
  }
  if (inputs_.origins.size() + (inputs_.subjects.empty() ? 0 : 1) > 1)
    warnings_.push_back(
        concat(subject,
               " merges messages from several places, and their order is not fixed: "
               "if a conversation spans them, pass `--order time` with `--lateness`"));
  if (covers_stream() && !info.skips_numbers) return;
  std::vector<std::string> ways;
  if (info.limits_each_subject) ways.emplace_back("limits the messages of each subject");
  if (info.allows_expiry) ways.emplace_back("lets a message have its own time to live");
  if (info.allows_rollups) ways.emplace_back("allows rollups");
  if (info.skips_numbers) {
    ways.emplace_back("mirrors only some subjects");
  } else if (info.missing_count > 0) {
    ways.push_back(concat("lacks ", counted(info.missing_count, "message"), " in its middle"));
  }
  if (!ways.empty())
    warnings_.push_back(concat(subject, " ", listed(ways, "and"),
                               ", so an event that is removed unread cannot always be told from a "
                               "message to another subject"));
}

/// Checks that the stream's latest messages have a partition's number in their subjects. Without
/// the server's mapping, or with another number of partitions, events would go unjudged unnoticed.
/// A few other messages only cause a warning.
void Selection::check_latest(const StreamInfo& info, service::StreamPartition partition) {
  constexpr Sequence sample_size = 32;
  const std::string all = pattern_.text("*");
  std::vector<std::string> unassigned;
  const std::size_t place = pattern_.partition_place().value();
  Sequence seen = 0;
  for (Sequence at = info.last;
       at >= std::max<Sequence>(info.first, 1) && info.last - at < sample_size; --at) {
    const Message message = stream_.at(at);
    if (!message) continue;
    const char* subject = natsMsg_GetSubject(message.get());
    const bool matches = overlap(all, subject);
    if (!matches && is_named_) continue;
    ++seen;
    std::uint32_t number = 0;
    if (!matches ||
        llvm::StringRef(SubjectSet::of(subject).tokens[place].text).getAsInteger(10, number) ||
        number >= partition.count)
      unassigned.emplace_back(subject);
  }
  if (unassigned.empty()) return;
  warnings_.push_back(concat("the stream ", ticked(stream_.name()), " has messages in none of ",
                             counted(partition.count, "partition"), ", such as ",
                             ticked(unassigned.front())));
  if (unassigned.size() * 4 <= seen) return;
  throw Failure(Code::usage, warnings_.back(),
                concat("gtc looks for the number in ", ticked(pattern_.text("{partition}")),
                       "; see \"Partitions\" in the manual for the server's mapping"));
}

/// With `--subject`, new subjects and sources are the user's to take or leave.
void Selection::check_unchanged(const StreamInfo& info) const {
  if (filter_.empty()) return;
  if (is_named_ ? info.inputs.transform == inputs_.transform : info.inputs == inputs_) return;
  throw Failure(Code::broker,
                concat("the subjects of the stream ", ticked(stream_.name()), " have changed, so ",
                       ticked(filter_), " may no longer match its events"),
                "check `--subject` and `--partition`, and start the monitor again");
}

}  // namespace gtc::broker
