#include "monitor/conversations/shards.h"

#include <utility>

namespace gtc::monitor {
namespace {

/// Handing out fewer records would cost more than it saves.
constexpr std::size_t least_shared_records = 256;

}  // namespace

Shards::Shards(RecordLoop& loop, const MonitorProgram& program, const EventClassifier& classifier,
               const Conversations& conversations, IsEligible is_eligible)
    : loop_(loop),
      program_(program),
      classifier_(classifier),
      conversations_(conversations),
      is_eligible_(std::move(is_eligible)),
      group_size_(group_size(loop.options(), program)) {}

std::uint32_t Shards::group_size(const LoopOptions& options, const MonitorProgram& program) {
  // With these, each event concerns more than its conversation, or comes in a batch of its own.
  const bool is_serial = !options.may_have_plain_events(program.needs_clock()) ||
                         options.draws_events || options.time.is_live || !options.dedupe.empty() ||
                         options.time.order == Order::time;
  // Each cache would have to hold the set of all states.
  if (options.jobs == 1 || is_serial || options.starts_anywhere) return 1;
  return static_cast<std::uint32_t>(options.jobs + 1);
}

Shards::Shard::Shard(Shards& all, std::uint32_t number)
    : coverage(all.program_),
      dfa(all.program_, {all.loop_.options().cache_bytes / (all.group_size_ - 1), &coverage,
                         all.group_size_, number}),
      acceptor(dfa, all.classifier_, /*starts_anywhere=*/false) {}

bool Shards::take(std::span<const Record> records) {
  // While the other threads cannot keep up with the reading, the owner is quicker alone.
  if (group_size_ == 1 || records.size() < least_shared_records || loop_.workers().has_backlog())
    return false;
  for (auto number = static_cast<std::uint32_t>(shards_.size() + 1); number < group_size_; ++number)
    shards_.push_back(std::make_unique<Shard>(*this, number));
  key_slot_ = *loop_.semantics().key_slot();
  base_ = loop_.files().position(0);
  for (const auto& shard : shards_) shard->events.clear();
  for (const Record& record : records) {
    if (record.kind == Record::Kind::event) shard_of(record).events.emplace_back(record);
  }
  loop_.workers().for_each(shards_.size(), [&](std::size_t i) { take_events(*shards_[i]); });
  return true;
}

void Shards::take_events(Shard& shard) const {
  shard.taken.clear();
  shard.next = 0;
  conversations_.take_each(shard.events, [&](const Record& record) {
    Conversation* found =
        conversations_.find({record.cells[key_slot_].text, record.preview.key_hash});
    const bool is_open = found != nullptr && !found->is_deferred;
    const bool is_taken =
        is_open && is_eligible_(record) && shard.acceptor.take(*found, record, base_ + record.line);
    if (is_open && !is_taken) shard.deferred.emplace_back(found)->is_deferred = true;
    shard.taken.push_back(is_taken ? found : nullptr);
  });
  for (Conversation* each : shard.deferred) each->is_deferred = false;
  shard.deferred.clear();
}

void Shards::add_coverage(Coverage& all) const {
  for (const auto& shard : shards_) {
    const Coverage& own = shard->coverage;
    for (const MessageId id : own.messages.ids())
      all.messages[id] = all.messages[id] || own.messages[id];
    for (std::size_t i = 0; i < own.edges.size(); ++i) all.edges[i] = all.edges[i] || own.edges[i];
  }
}

}  // namespace gtc::monitor
