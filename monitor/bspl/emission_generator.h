// Makes up emissions with their values, and asks a validator which of them can be sent.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "compiler/bspl/verify.h"
#include "compiler/driver/spec.h"
#include "monitor/bspl/emission_validator.h"
#include "monitor/simulate/walk.h"

namespace gtc::bspl {

/// An emission that may or may not be allowed.
struct Draft {
  /// The value of a set is a list.
  struct Value {
    monitor::Cell::Kind kind;
    std::string text;
  };

  SchemaId schema;
  Members members;
  std::string label;
  /// The values of its parameters and its roles.
  std::map<ParameterId, Value> values = {};
};

/// Writes enactments for `gtc simulate`, and for the witnesses of `gtc check`.
class EmissionGenerator {
 public:
  EmissionGenerator(const InformationProtocol& information, std::uint64_t seed);

  /// Starts an enactment with keys of its own.
  void begin();

  /// A message with the values that its parameters have in this enactment, and new values for the
  /// others. If it `rebinds`, each `out` gets a new value too. A query supplies those that it sets.
  Draft draft(SchemaId id, const Members& members, const RoleAssignment& assignment,
              bool rebinds = false);

  /// A draft of each message, for each member that could send or receive it. `are_in_turn` leaves
  /// out those that have been sent, or that lack the value of an `in`.
  std::vector<Draft> drafts(bool are_in_turn = false);
  /// The drafts that would be accepted, and are no resend or second binding of a key.
  std::vector<Draft> next();
  Verdict validate(const Draft& draft);
  /// Keeps the draft's values, and stores the emission if the validator accepts it.
  void send(const Draft& draft);

  /// Writes the draft as a record of a log. `fault` marks one that is meant to be refused.
  void write(const Draft& draft, llvm::raw_ostream& out,
             gt::Reason fault = gt::Reason::accepted) const;
  /// The draft in words, as in "bid from B1 to A"
  std::string describe(const Draft& draft) const;
  /// The public `out` parameters with no value yet.
  std::vector<ParameterId> missing() const;

  /// Writes a whole enactment. With `plants_fault`, one record of it is refused.
  void write_random(llvm::raw_ostream& out, bool plants_fault);

 private:
  /// A parameter, for one choice of the members that its key has.
  using Copy = std::pair<ParameterId, Members>;

  /// A random number. The standard distributions differ from one library to the next.
  std::size_t below(std::size_t bound) { return random_() % bound; }

  Copy copy_of(ParameterId id, Members members) const;
  Draft::Value invent_value(const Copy& copy, const Agents& agents, bool is_second);
  bool is_out_of_turn(SchemaId id, const Members& members) const;
  Names receivers(const Draft& draft) const;
  void write_fault(const std::vector<Draft>& sent, llvm::raw_ostream& out);

  const Protocol& protocol_;
  const AgentSet& agent_set_;
  /// The agents of each role, where a subrole may be any member of its set.
  RoleAssignment assignment_;
  /// Whether a parameter needs a value of its own in each enactment.
  IdVector<ParameterId, bool> identifies_;
  bool has_query_ = false;
  monitor::Mapping mapping_{{}, {}};
  EmissionValidator validator_;
  monitor::Record record_;
  std::string file_ = "the simulation";
  std::string to_;
  std::mt19937_64 random_;
  std::size_t number_ = 0;
  std::string conversation_;
  std::map<Copy, Draft::Value> values_;
  std::set<std::pair<SchemaId, Members>> sent_;
};

/// Starts a walk by hand, which prints the help and the start state. This is in walk.cpp.
std::unique_ptr<monitor::Walk> information_walk(const InformationProtocol& information,
                                                llvm::raw_ostream& out);

/// The emissions of a witness, as a log.
std::string witness_log(const InformationProtocol& information, const Witness& witness);

}  // namespace gtc::bspl
