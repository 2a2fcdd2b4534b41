// Rules on one record at a time, by the emissions that were accepted before it.
#pragma once

#include <llvm/ADT/SmallString.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "monitor/bspl/reader.h"
#include "monitor/bspl/ruling.h"

namespace gtc::bspl {

struct ValidatorOptions {
  std::vector<std::string> agents = {};
  bool binds_roles = false;
  bool is_instant = false;
  /// If there is one, only its emissions must be viable.
  std::string role = {};
};

class EmissionValidator {
 public:
  /// Throws Failure if the options do not suit the protocol.
  EmissionValidator(const Protocol& protocol, monitor::Mapping& mapping,
                    const ValidatorOptions& options);

  const Plan& plan() const { return plan_; }
  const RecordReader& reader() const { return reader_; }
  const EmissionStore& ledger() const { return ledger_; }
  bool is_ever_sent(SchemaId schema) const { return is_sent_[schema]; }

  /// Changes nothing. The record must outlast the calls that follow, and `file` the referee.
  Ruling judge(const monitor::Record& record, const std::string& file);

  // These are about the record that was judged last.
  /// Null if it has no message's label and roles.
  const Form* form() const { return form_; }
  /// Whether the role whose view this is neither sends nor receives it.
  bool is_between_others() const;
  /// It must have been accepted.
  void commit();
  /// That of its outermost key, which this adds if need be.
  Enactment& conversation();
  /// The values of its own key. Empty unless it has all that its message should.
  std::vector<std::pair<ParameterId, std::string_view>> key() const;

  /// The messages that could be sent next in an enactment, or in one that is nested in it.
  std::vector<std::string> expected(const Enactment& enactment);

 private:
  using Enactments = llvm::SmallVector<Enactment*, 4>;

  Ruling judge_among(llvm::ArrayRef<FormId> forms);
  Ruling explain_misfit(llvm::ArrayRef<FormId> forms);
  Ruling judge(const Form& form);
  std::optional<Ruling> check_values();
  std::optional<Ruling> check_subroles(bool of_parties);
  std::optional<Ruling> check_maps();
  std::optional<Ruling> check_knowledge(Knowledge& sender) const;
  bool is_resend() const;

  /// Returns a refusal if the record's own field for a party says otherwise.
  std::optional<Ruling> name_parties();
  void take_parties_from_route();
  void name_other_receivers();
  /// A mapped key that the record has in place of others, and that stands for none yet.
  const Operand* unknown_alias() const;
  void find_enactments();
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
  EmissionStore ledger_{plan_};
  Attachments attachments_{protocol_};
  bool is_instant_;
  std::optional<ParameterId> role_;
  /// Of each fixed role.
  IdVector<ParameterId, AgentId> fixed_agents_;
  std::uint64_t emission_count_ = 0;
  IdVector<SchemaId, bool> is_sent_;
  /// For keyless messages: each key's latest value, by the records' `conversation`.
  std::map<std::pair<std::string, ParameterId>, std::string> latest_keys_;

  // Of the record in hand.
  const monitor::Record* record_ = nullptr;
  const std::string* file_ = nullptr;
  const Form* form_ = nullptr;
  std::string conversation_key_;
  bool has_values_ = false;
  Values values_;
  AgentId sender_{};
  /// By the form's levels. Null for one in which nothing has happened.
  Enactments enactments_;
  /// The mapped parameters, with the tuples for which they are new.
  std::vector<std::pair<ParameterId, llvm::SmallString<64>>> new_pairs_;
  llvm::SmallString<128> key_;
};

}  // namespace gtc::bspl
