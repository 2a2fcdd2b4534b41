// The part of LogJudge that counts, reports and saves. log_judge_time.cpp has the rest.
#include "monitor/loop/log_judge.h"

#include <array>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// See Note [Checkpoints].
constexpr std::array saved_totals{&Totals::events,     &Totals::conversations,
                                  &Totals::violations, &Totals::violating_conversations,
                                  &Totals::incomplete, &Totals::malformed,
                                  &Totals::skipped,    &Totals::idle,
                                  &Totals::undecided,  &Totals::doubtful,
                                  &Totals::gaps};

}  // namespace

void LogJudge::take(std::span<const Record> records) {
  if (!held_) {
    judge(records);
    return;
  }
  for (const Record& record : records) hold(record);
}

void LogJudge::take_non_event(const Record& record) {
  if (record.kind == Record::Kind::malformed) {
    malformed(record.line, std::string(record.raw));
    return;
  }
  if (time_slot_) read_stated_time(record, /*is_skipped=*/true);
  skip(record.line);
}

void LogJudge::skip(std::uint64_t line, std::string_view label) {
  ++totals_.skipped;
  if (!label.empty()) {
    auto& labels = totals_.skipped_labels;
    const std::string name = shortened(label, Totals::longest_label);
    if (labels.size() < Totals::most_labels || labels.contains(name)) ++labels[name];
  }
  reporters_.tell(&RecordReporter::skipped, Place{files_.name(), line});
}

void LogJudge::malformed(std::uint64_t line, const std::string& message) {
  ++totals_.malformed;
  reporters_.tell(&RecordReporter::malformed, Place{files_.name(), line}, message);
}

void LogJudge::refuse_for_no_key(const Record& record) {
  malformed(record.line,
            "the record lacks the key that the call names for `conversation`; if such records "
            "belong together, give them one, as in `--map 'conversation=${id:-none}'`");
}

void LogJudge::miss(std::uint64_t first, std::uint64_t last) {
  ++totals_.gaps;
  reporters_.tell(&RecordReporter::missed, Place{files_.name(), first}, last);
}

void LogJudge::report(const Disorder& disorder) {
  ++(disorder.is_fault() ? totals_.disordered : totals_.strays);
  reporters_.tell(&RecordReporter::disordered, disorder);
}

void LogJudge::save_totals(Encoder& out) const {
  for (const auto total : saved_totals) out.number(totals_.*total);
  out.number(totals_.disordered);
  out.number(totals_.strays);
  out.number(totals_.skipped_labels.size());
  for (const auto& [label, count] : totals_.skipped_labels) {
    out.text(label);
    out.number(count);
  }
}

void LogJudge::restore_totals(Decoder& in) {
  for (const auto total : saved_totals) totals_.*total = in.number();
  if (in.format() < 2) return;
  totals_.disordered = in.number();
  totals_.strays = in.number();
  for (std::size_t left = in.count(); left > 0; --left) {
    std::uint64_t& count = totals_.skipped_labels[valid_utf8(in.text())];
    count = in.number();
  }
}

/// See Note [Checkpoints]. Format 1 has only the state, in which each judge kept its own files and
/// time.
void LogJudge::save(Encoder& out) {
  files_.save(out);
  log_clock_.save(out);
  time_reader_.save(out);
  out.time(wall_offset_);
  out.flag(lacks_times_);
  out.number(early_times_.size());
  for (const auto& [text, position] : early_times_) {
    out.text(text);
    out.number(position);
  }
  if (held_) {
    out.time_if_any(released_);
    held_->save(out);
  }
  save_state(out);
}

void LogJudge::restore(Decoder& in) {
  if (in.format() >= 2) {
    files_.restore(in);
    log_clock_.restore(in);
    time_reader_.restore(in);
    wall_offset_ = in.time();
    lacks_times_ = in.flag();
    for (std::size_t left = in.below(3); left > 0; --left) {
      std::string text = valid_utf8(in.text());
      early_times_.emplace_back(std::move(text), in.below(files_.end() + 1));
    }
  }
  if (held_) {
    released_ = in.time_if_any();
    held_->restore(in, files_.count());
  }
  restore_state(in);
  in.require(in.is_done());
}

}  // namespace gtc::monitor
