// The semantics of an information protocol: each record is an emission, which must be consistent
// with the earlier ones and viable for its sender.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "monitor/bspl/emission_validator.h"
#include "monitor/loop/record_loop.h"

namespace gtc::bspl {

// Note [Freeing enactments]
//
// An emission can be in several enactments: that of its own key, and those of the smaller keys that
// determine its parameters. A later verdict in one of them may depend on any other. So `--idle` and
// `--reuse-keys` deal in *groups*, the sets of enactments that accepted emissions have connected.
// Usually a group is one conversation with the enactments that are nested in it. A group is idle
// only if all of it is, and it is freed whole. No verdict is therefore based on part of a history.
//
// With `--reuse-keys`, a group that is complete ends when a record comes that can only be the start
// of another. A group is *finished* if it is complete and no new emission is viable. It could go at
// once, but a resend may still come, so the latest finished groups are kept.
//
// The store allocates from an arena, which makes it fast but cannot free one object. Freeing a
// group only hides its entries. Now and then the store is emptied, and the remaining groups are put
// back from their journals, just as from a checkpoint. That also drops the names of past agents and
// the rows of the queries' tables.

/// See Note [Freeing enactments].
struct EnactmentGroup : monitor::Lifetime {
  /// Its entries in the store, which are enactments and the pairs of mapped keys.
  std::vector<Enactment*> entries;
  /// The records of its emissions.
  monitor::Encoder journal;
  std::size_t emission_count = 0;
  bool is_finished = false;
  /// Its place in the list that owns it.
  std::list<EnactmentGroup>::iterator self;
};

class BsplSemantics final : public monitor::Semantics {
 public:
  /// Throws Failure if the options do not suit the protocol.
  BsplSemantics(monitor::RecordLoop& loop, const Protocol& protocol);

  const char* noun() const override { return "enactment"; }
  void preview(std::span<monitor::Record> records) const override;
  void check(std::span<const monitor::Record> records) override;
  bool is_skipped(const monitor::Record& record) override;
  void end_all() override;
  monitor::CoverageReport coverage() override;

  // These are in semantics_groups.cpp.
  void for_each_lifetime(llvm::function_ref<void(monitor::Lifetime&)> visit) override;
  void report_silent(const monitor::Lifetime& lifetime) override;
  void end_idle(monitor::Lifetime& lifetime) override;
  std::size_t open_count() const override;

  // These are in semantics_saved.cpp.
  monitor::Signature signature() override;
  void save(monitor::Encoder& out) override;
  void restore(monitor::Decoder& in) override;

 private:
  void take(const monitor::Record& record);
  bool lacks_key(const monitor::Record& record) const;
  bool lacks_party(const monitor::Record& record) const;
  void take_emission(const monitor::Record& record);
  Enactment& apply(const monitor::Record& record, const Verdict& verdict);
  bool is_answered(const Enactment& enactment, ParameterId goal) const;
  std::vector<ParameterId> missing_goals(const Enactment& enactment) const;

  // These are in semantics_findings.cpp.
  void report_verdict(const monitor::Record& record, const Verdict& verdict,
                      const Enactment& conversation);
  void report_ending(const Enactment& enactment, bool is_evicted);
  Chart::Event chart_event(const monitor::Record& record, const Verdict& verdict) const;

  // These are in semantics_groups.cpp.
  void check_queries() const;
  bool end_outdated_group(const Verdict& verdict);
  EnactmentGroup& join_groups(const monitor::Record& record, const Verdict& verdict,
                              Enactment& conversation);
  EnactmentGroup& add_group(bool is_finished);
  EnactmentGroup& merge(EnactmentGroup& first, EnactmentGroup& second);
  void adopt_new_entries(EnactmentGroup& group);
  bool is_complete(const EnactmentGroup& group) const;
  void update_finished(EnactmentGroup& group, const Enactment& conversation);
  void free_group(EnactmentGroup& group, bool is_idle);

  // These are in semantics_saved.cpp.
  void write_to_journal(monitor::Encoder& journal, const monitor::Record& record);
  void replay(monitor::Decoder journal, llvm::function_ref<void(const monitor::Record&)> take_one);
  void save_entries(const EnactmentGroup& group, monitor::Encoder& out) const;
  void restore_entries(EnactmentGroup& group, monitor::Decoder& in);
  void restore_groups(monitor::Decoder& in);
  void compact();

  monitor::RecordLoop& loop_;
  const monitor::LoopOptions& options_;
  monitor::LogFiles& files_;
  const Protocol& protocol_;
  EmissionValidator validator_;
  /// Whether a record that its `conversation` must place is malformed without one.
  bool needs_key_;
  std::size_t slot_count_;
  /// The slots that the validator reads, in the order in which a journal has them.
  std::vector<monitor::SlotId> slots_;
  /// The records of all events. It is kept only for checkpoints, and only if there are no groups.
  monitor::Encoder journal_;

  /// Whether enactments may be freed, for which the rest is kept. See Note [Freeing enactments].
  bool has_groups_;
  /// Each list has its oldest group first.
  std::list<EnactmentGroup> open_groups_;
  std::list<EnactmentGroup> finished_groups_;
  /// How many of the store's entries have been given to groups.
  std::size_t adopted_count_ = 0;
  std::size_t events_until_compaction_ = 0;
};

/// The values of an enactment's key, joined by `/`, as findings give them.
std::string name_of(const Enactment& enactment);
/// The same, but joined by a byte that no value has.
std::string identity_of(const Enactment& enactment);

}  // namespace gtc::bspl
