#include "monitor/broker/selection.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

/// A mirror has no subjects of its own.
std::string subject_of(const Stream& stream, const std::vector<std::string>& stored,
                       bool is_partitioned) {
  if (stored.size() != 1 && is_partitioned)
    throw Failure(Code::usage,
                  concat("the stream ", ticked(stream.name()), " has ",
                         counted(stored.size(), "subject"), ", so its partitions are unclear"),
                  "name them, as in `--subject 'trades.{partition}.*'`");
  return stored.empty() ? ">" : stored.front();
}

}  // namespace

Selection::Selection(const Stream& stream, const Stream::Facts& facts, const std::string& subject,
                     std::optional<Partition> partition)
    : stored_(facts.subjects),
      number_(partition ? std::to_string(partition->number) : ""),
      pattern_(subject.empty() ? subject_of(stream, stored_, is_partitioned()) : subject,
               is_partitioned()),
      filter_(subject.empty() && !partition ? "" : pattern_.text(number_)) {
  if (!filter_.empty() && !stored_.empty() && !has(filter_))
    throw Failure(
        Code::usage,
        concat("the stream ", ticked(stream.name()), " stores nothing of ", ticked(filter_)),
        "it has " + abridged(stored_, 20));
  if (!filter_.empty() && facts.limits_each_subject)
    doubts_.push_back(concat("the stream ", ticked(stream.name()),
                             " limits the messages of each subject, and what that removes unread "
                             "cannot be told from others' messages"));
  if (partition) check_latest(stream, facts, *partition);
}

bool Selection::has(std::string_view subject) const {
  const auto has_it = [&](const std::string& pattern) { return overlap(pattern, subject); };
  return llvm::any_of(stored_, has_it) && (filter_.empty() || has_it(filter_));
}

/// Without the server's mapping, or with another N, events would go unjudged and nobody know. One
/// stray message should not keep a monitor from starting, though.
void Selection::check_latest(const Stream& stream, const Stream::Facts& facts,
                             Partition partition) {
  constexpr Sequence sample_size = 32;
  const std::string all = pattern_.text("*");
  std::vector<std::string> strays;
  Sequence seen = 0;
  for (Sequence at = facts.last;
       at >= std::max<Sequence>(facts.first, 1) && facts.last - at < sample_size; --at) {
    const Message message = stream.at(at);
    const char* subject = message ? natsMsg_GetSubject(message.get()) : "";
    if (!message || !overlap(all, subject)) continue;
    ++seen;
    std::uint32_t number = 0;
    if (llvm::StringRef(pattern_.partition_of(subject)).getAsInteger(10, number) ||
        number >= partition.count)
      strays.emplace_back(subject);
  }
  if (strays.empty()) return;
  doubts_.push_back(concat("the stream ", ticked(stream.name()), " has messages in none of ",
                           counted(partition.count, "partition"), ", such as ",
                           ticked(strays.front())));
  if (strays.size() * 4 <= seen) return;
  throw Failure(Code::usage, doubts_.back(),
                concat("gtc looks for the number in ", ticked(pattern_.text("{partition}")),
                       "; see \"Partitions\" in the manual for the server's mapping"));
}

}  // namespace gtc::broker
