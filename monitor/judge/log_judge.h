// What a source of records needs of a judge, whatever the kind of spec.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "monitor/checkpoint/envelope.h"
#include "monitor/judge/findings.h"

namespace gtc::monitor {

class LogJudge : public RecordSink {
 public:
  /// The records that follow are from this file. If it `goes_on`, they come after any that it gave
  /// last.
  virtual void open(const std::string& file, bool goes_on) = 0;

  /// For a judge with a clock of its own. Time never goes back.
  virtual void advance(Duration /*now*/) {}

  /// The records of the open file from line `first` to `last` are lost.
  virtual void miss(std::uint64_t first, std::uint64_t last) = 0;

  /// Reports what the end of the log brings about. No record and no checkpoint may follow.
  virtual void finish() = 0;

  /// Of the spec.
  virtual Signature signature() = 0;
  virtual void save(Encoder& out) = 0;
  /// Reads the rest of a checkpoint that a judge with the same signature and options saved. It
  /// comes before any record. Throws Failure, after which the judge is of no use.
  virtual void restore(Decoder& in) = 0;

  /// Of the conversations in memory.
  virtual std::size_t open_count() const = 0;
  const Totals& totals() const { return totals_; }

 protected:
  void save_totals(Encoder& out) const;
  void restore_totals(Decoder& in);

  Totals totals_;
};

}  // namespace gtc::monitor
