// Validates one record at a time against the emissions that were accepted before it.
#pragma once

#include <llvm/ADT/SmallString.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "monitor/bspl/reader.h"
#include "monitor/bspl/verdict.h"
#include "monitor/loop/options.h"

namespace gtc::bspl {

/// Decides whether a record is an emission that the protocol allows after those in its store. With
/// LoopOptions::role, only the emissions of that role have to be viable.
class EmissionValidator {
 public:
  /// Throws Failure if the options do not suit the protocol.
  EmissionValidator(const Protocol& protocol, monitor::Mapping& mapping,
                    const monitor::LoopOptions& options);

  const Plan& plan() const { return plan_; }
  const RecordReader& reader() const { return reader_; }
  const EmissionStore& store() const { return store_; }
  EmissionStore& store() { return store_; }
  bool is_ever_sent(SchemaId schema) const { return is_sent_[schema]; }
  void note_sent(SchemaId schema) { is_sent_[schema] = true; }

  /// Takes an entry out of the store. All that emissions connect it to must go as well.
  void forget(Enactment& entry);
  /// Forgets every emission, and frees its memory.
  void clear();

  /// Makes the record the current one, and stores nothing. The record must outlast the calls that
  /// follow, and `file` the validator. If it `was_accepted` before, its query is not run again,
  /// unless that has to tell which of several messages it is.
  Verdict validate(const monitor::Record& record, const std::string& file,
                   bool was_accepted = false);

  // These are about the current record.
  /// Its form, or null if it has no message's label and roles.
  const Form* form() const { return form_; }
  /// Whether the role whose view this is neither sends nor receives it.
  bool is_between_others() const;
  /// Whether its sender needs to know nothing, so that it can start an enactment.
  bool is_initiating() const;
  /// Stores it. It must have been accepted, and be no resend.
  void commit();
  /// The enactment of its outermost key, which this adds if need be.
  Enactment& conversation();
  /// The entries of the store that it is in, and the pairs of mapped keys that it uses or
  /// contradicts.
  llvm::SmallVector<Enactment*, 4> touched_entries();
  /// The values of its own key. Empty unless it has all that its message should.
  std::vector<std::pair<ParameterId, std::string_view>> key() const;

  /// The messages that could be sent next in an enactment, or in one that is nested in it.
  /// It stops after `most` names. Afterwards there is no current record.
  std::vector<std::string> expected(const Enactment& enactment, std::size_t most = SIZE_MAX);

 private:
  using Enactments = llvm::SmallVector<Enactment*, 4>;

  Verdict validate_among(llvm::ArrayRef<FormId> forms);
  Verdict explain_misfit(llvm::ArrayRef<FormId> forms);
  Verdict validate(const Form& form, bool runs_query = true);
  std::optional<Verdict> check_values();
  std::optional<Verdict> check_subroles(bool of_parties);
  std::optional<Verdict> check_maps();
  std::optional<Verdict> check_knowledge(Knowledge& sender) const;
  bool is_resend() const;

  /// Returns a refusal if the record's own field for a party says otherwise.
  std::optional<Verdict> name_parties();
  void take_parties_from_route();
  void name_other_receivers();
  /// A mapped key that the record has in place of others, and that stands for none yet.
  const Operand* unknown_alias() const;
  void find_enactments();
  LevelId conversation_level();
  std::string_view implied_value(ParameterId part) const;
  std::string_view key_text(LevelId level);
  const Binding* binding(ParameterId parameter) const;
  std::optional<std::string_view> value(ParameterId parameter) const;
  LevelId map_level(ParameterId mapped, bool by_tuple) const;
  bool is_seen_by_role(ParameterId party) const;
  bool is_nested(const Enactment& enactment, LevelId level) const;
  bool could_send(const Form& form, const Enactment& enactment, AgentId agent) const;
  bool could_send(const Form& form, const Enactment& enactment);
  Explainer explainer() const;

  const Protocol& protocol_;
  Plan plan_;
  RecordReader reader_;
  EmissionStore store_{plan_};
  std::unique_ptr<Attachments> attachments_;
  bool is_instant_;
  std::optional<ParameterId> role_;
  /// The agent of each fixed role.
  IdVector<ParameterId, AgentId> fixed_agents_;
  std::uint64_t emission_count_ = 0;
  IdVector<SchemaId, bool> is_sent_;
  /// For keyless messages: each key's latest value, by the records' `conversation`.
  std::map<std::pair<std::string, ParameterId>, std::string> latest_keys_;

  // These are about the current record.
  const monitor::Record* record_ = nullptr;
  const std::string* file_ = nullptr;
  const Form* form_ = nullptr;
  std::string conversation_key_;
  bool has_values_ = false;
  Values values_;
  AgentId sender_{};
  /// Its enactment at each of the form's levels. Null for one in which nothing has happened.
  Enactments enactments_;
  /// The mapped parameters, with the tuples for which they are new.
  std::vector<std::pair<ParameterId, llvm::SmallString<64>>> new_pairs_;
  /// The stored pair of a mapped key that the record contradicts, or null.
  Enactment* contradicted_pair_ = nullptr;
  llvm::SmallString<128> key_;
};

}  // namespace gtc::bspl
