// The state of a gtc::Monitor whose spec is in BSPL or Splee.
#pragma once

#include <gtc/gtc.hpp>
#include <string>
#include <vector>

#include "compiler/model/bspl.h"
#include "monitor/log/json/single_objects.h"
#include "monitor/loop/record_loop.h"

namespace gtc {

/// Judges each event as `gtc monitor` does a record. It keeps the records that it has accepted, and
/// a copy is made by judging those again.
class Enactments final : monitor::Printer {
 public:
  /// The protocol must outlive it. Throws Failure if that cannot be monitored.
  explicit Enactments(const bspl::Protocol& protocol);
  Enactments(const Enactments& other);
  Enactments& operator=(const Enactments&) = delete;

  /// Sets `refusal` if the event is refused.
  gt::Verdict step(const gt::Event& event, Explanation& refusal);
  bool can_end() const;

  /// The accepted records, one on each line.
  const std::string& journal() const { return journal_; }
  /// Returns whether it accepts them all.
  bool take_journal(llvm::StringRef journal);

 private:
  gt::Verdict take(std::string_view record);
  void print(const monitor::Finding& finding) override;

  const bspl::Protocol& protocol_;
  monitor::Mapping mapping_{{}, {}};
  monitor::RecordLoop loop_;
  monitor::SingleObjects records_{"", mapping_, loop_};
  std::string journal_;
  gt::Verdict verdict_;
  Explanation why_;
};

}  // namespace gtc
