// The part of Judge that writes and reads a checkpoint. See Note [Checkpoints].
//
// A resend may come at any time, so the ledger forgets nothing, and is no smaller than the events
// that made it. A checkpoint therefore has those, and leaves the ledger free to change its form.
#include <utility>

#include "monitor/bspl/judge.h"
#include "monitor/checkpoint/digests.h"

namespace gtc::bspl {

monitor::Signature Judge::signature() { return monitor::signature_of(referee_.plan().protocol()); }

void Judge::note_in_journal(const monitor::Record& record) {
  journal_.number(files_.size());
  journal_.number(record.line);
  journal_.number(static_cast<unsigned char>(record.separator));
  for (const monitor::SlotId slot : slots_) {
    const monitor::Cell& cell = record.cells[slot];
    journal_.number(static_cast<std::uint64_t>(cell.kind));
    if (!cell.is_absent()) journal_.text(cell.text);
  }
}

void Judge::save(monitor::Encoder& out) {
  out.number(files_.size());
  for (const std::string& file : files_) out.text(file);
  out.text(journal_.bytes());
  save_totals(out);
}

void Judge::restore(monitor::Decoder& in) {
  std::vector<std::string_view> files(in.count());
  for (std::string_view& file : files) file = in.text();
  const auto open_up_to = [&](std::size_t count) {
    while (files_.size() < count) files_.emplace_back(files[files_.size()]);
  };
  const auto reporters = std::exchange(reporters_, {});
  for (monitor::Decoder journal(in.text(), in.name()); !journal.is_done();) {
    open_up_to(journal.below(files.size() + 1));
    journal.require(!files_.empty());
    replay(journal);
  }
  reporters_ = reporters;
  open_up_to(files.size());
  restore_totals(in);
  in.require(in.is_done());
}

void Judge::replay(monitor::Decoder& journal) {
  using Kind = monitor::Cell::Kind;
  monitor::Record record{.line = journal.number(),
                         .cells = IdVector<monitor::SlotId, monitor::Cell>(slot_count_),
                         .separator = static_cast<char>(journal.number())};
  for (const monitor::SlotId slot : slots_) {
    const auto kind = static_cast<Kind>(journal.below(static_cast<unsigned>(Kind::object) + 1));
    if (kind != Kind::absent) record.cells[slot] = {kind, journal.text()};
  }
  take(record);
}

}  // namespace gtc::bspl
