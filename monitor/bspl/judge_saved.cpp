// The part of Judge that writes and reads a checkpoint. See Note [Checkpoints].
//
// A resend may come at any time, so the ledger forgets nothing, and is no smaller than the events
// that made it. A checkpoint therefore has those, and leaves the ledger free to change its form.
#include <utility>

#include "monitor/bspl/judge.h"
#include "monitor/checkpoint/digests.h"
#include "monitor/log/record_coding.h"

namespace gtc::bspl {

monitor::Signature Judge::signature() {
  return monitor::signature_of(validator_.plan().protocol());
}

void Judge::note_in_journal(const monitor::Record& record) {
  journal_.number(files_.number() + 1);
  write_record(journal_, record, slots_);
}

void Judge::save_state(monitor::Encoder& out) {
  out.text(journal_.bytes());
  save_totals(out);
}

void Judge::restore_state(monitor::Decoder& in) {
  for (std::size_t left = in.format() < 2 ? in.count() : 0; left > 0; --left)
    files_.open(std::string(in.text()), /*goes_on=*/false);
  const auto reporters = std::exchange(reporters_, {});
  for (monitor::Decoder journal(in.text(), in.name(), in.format()); !journal.is_done();) {
    const std::uint64_t file = journal.below(files_.count() + 1);
    journal.require(file > 0);
    files_.select(file - 1);
    replay(journal);
  }
  reporters_ = reporters;
  if (files_.count() > 0) files_.select(files_.count() - 1);
  restore_totals(in);
}

void Judge::replay(monitor::Decoder& journal) {
  monitor::Record record{.cells = IdVector<monitor::SlotId, monitor::Cell>(slot_count_)};
  read_record(journal, record, slots_);
  judge(record);
}

}  // namespace gtc::bspl
