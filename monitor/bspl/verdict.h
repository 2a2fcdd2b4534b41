// The verdict on one emission, and the words for it.
#pragma once

#include <string>
#include <vector>

#include "monitor/bspl/attachments.h"

namespace gtc::bspl {

/// The rule that an emission breaks. A later rule means that the record has matched more of a
/// message.
enum class Rule : std::uint8_t {
  none,
  message,
  role,
  multicast,
  binding,
  subrole,
  map,
  out,
  nil,
  in,
  query
};

const char* name(Rule rule);
/// The reason, among those of global types, that comes closest to the rule.
gt::Reason reason_of(Rule rule);

struct Verdict {
  bool is_accepted() const { return rule == Rule::none; }
  bool is_new_emission() const { return is_accepted() && !is_resend; }
  bool is_violation() const { return !is_accepted() && !is_undecided; }

  Rule rule = Rule::none;
  /// Why the emission is refused. If it is accepted, this says why it is doubtful, or is empty.
  std::string message = {};
  std::vector<std::string> notes = {};
  bool is_resend = false;
  /// Whether the query gave no answer.
  bool is_undecided = false;
  /// What the query gives instead, over all that the sender could have had.
  std::vector<std::pair<ParameterId, Database::Cell>> values = {};
};

/// A value for a message: "`7`", or "{a, b}"
std::string describe_value(std::string_view value);

/// An emission for a message: "bid (line 4)", with its file if that is not `here`.
std::string describe(const Emission& emission, const std::string* here);

/// Puts the refusals of one emission into words.
class Explainer {
 public:
  Explainer(const Protocol& protocol, const Form& form, const Values& values,
            llvm::ArrayRef<Enactment*> enactments, std::string_view sender, const std::string* file)
      : protocol_(protocol),
        form_(form),
        values_(values),
        enactments_(enactments),
        sender_(sender),
        file_(file) {}

  /// The emission's value differs from the binding.
  Verdict conflict(const Binding& binding) const;
  /// The field of a role contradicts `from` or `to`.
  Verdict other_party(ParameterId role, std::string_view written) const;
  Verdict several_agents(ParameterId role) const;
  Verdict other_receivers(std::string_view logged) const;
  /// The agent is not in the subrole's set. `binding` is the set's, or null if this emission binds
  /// it.
  Verdict non_member(std::string_view agent, ParameterId role, std::string_view set,
                     const Binding* binding) const;
  /// The mapped key would not be one to one: `pair` has its value or its tuple already.
  Verdict remapped(ParameterId mapped, std::string_view tuple, const Enactment& pair,
                   bool is_tuple_known) const;
  /// The operand must be unknown, but every role knows it from the start.
  Verdict given(const Operand& operand) const;
  Verdict unviable(const Knowledge& sender, const Knowledge::UnmetCondition& unmet,
                   const Binding* binding) const;
  Verdict unknown(ParameterId id) const;
  Verdict unknown_set(ParameterId role, ParameterId set) const;
  /// For any answer of a query but a plain yes.
  Verdict query(Attachments::Answer answer) const;

 private:
  const std::string& name(ParameterId id) const { return protocol_.parameters[id].name; }
  std::string value(ParameterId id) const { return describe_value(values_.cells[id].text); }
  /// Says since which emission the binding holds. `shown` is how to write the value, if not in the
  /// usual way.
  std::string since(const Binding& binding, const std::string& shown = "") const;
  Verdict multicast(const Binding& binding) const;

  const Protocol& protocol_;
  const Form& form_;
  const Values& values_;
  llvm::ArrayRef<Enactment*> enactments_;
  std::string_view sender_;
  const std::string* file_;
};

}  // namespace gtc::bspl
