#include "backends/export.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/support/text.h"

namespace gtc {
namespace {

using bspl::AgentId;
using bspl::FactId;
using bspl::ParameterId;
using bspl::Reduced;

class BsplWriter {
 public:
  BsplWriter(const bspl::InformationProtocol& spec, const Reduced& reduced, llvm::raw_ostream& out)
      : protocol_(spec.protocol), agents_(spec.agent_set.names), reduced_(reduced), out_(out) {
    taken_.insert(agents_.begin(), agents_.end());
    for (const Reduced::Fact& fact : reduced.facts) names_.add(unique(wanted_name(fact)));
    for (const Reduced::Message& message : reduced.messages) {
      for (const FactId set : message.needs) {
        if (proofs_.contains({message.from, set})) continue;
        proofs_[{message.from, set}] =
            unique(concat(agents_[message.from], "-knows-", names_[set]));
      }
    }
  }

  void write(const std::string& title) {
    for (const ParameterId id : protocol_.parameters.ids()) {
      const bspl::Parameter& role = protocol_.parameters[id];
      if (role.is_set || (role.superrole && reduced_.assignment[id].size() == 1))
        out_ << "// " << role.name << " is " << names(reduced_.assignment[id]) << ".\n";
    }
    write_caveats();
    out_ << title << " {\n  roles " << llvm::join(agents_, ", ") << '\n';
    write_declarations();
    out_ << '\n';
    for (const Reduced::Message& message : reduced_.messages) write(message);
    for (const auto& [known, proof] : proofs_) write_proof(known.first, known.second, proof);
    out_ << "}\n";
  }

 private:
  std::string unique(std::string name) {
    while (!taken_.insert(name).second) name += '_';
    return name;
  }

  std::string wanted_name(const Reduced::Fact& fact) const {
    if (!fact.origin) return concat("sent-", names_.size());
    const bspl::Parameter& parameter = protocol_.parameters[*fact.origin];
    std::string name = concat(parameter.is_role ? "who-" : "", parameter.name);
    for (const auto& [role, member] : fact.members) name += "-" + agents_[member];
    return name;
  }

  std::string names(llvm::ArrayRef<AgentId> agents) const {
    return llvm::join(llvm::map_range(agents, [&](AgentId each) { return agents_[each]; }), ", ");
  }

  /// The facts that stand for the parameters of `key`, as `fact` sees them. Each is its parameter's
  /// only copy, or the copy for the same members as `fact`.
  std::vector<FactId> keys_of(const Reduced::Fact& fact, llvm::ArrayRef<ParameterId> key) const {
    std::vector<FactId> keys;
    for (const FactId id : reduced_.facts.ids()) {
      const Reduced::Fact& other = reduced_.facts[id];
      if (other.is_fresh && llvm::is_contained(key, other.origin) &&
          std::ranges::includes(fact.members, other.members))
        keys.push_back(id);
    }
    return keys;
  }

  /// The `key` and `map` qualifiers of a fact. Plain BSPL has no `map`, so one is written only for
  /// a key that messages carry in place of other keys.
  std::string qualifiers(const Reduced::Fact& fact) const {
    if (!fact.origin) return "";
    const bspl::Parameter& parameter = protocol_.parameters[*fact.origin];
    if (!parameter.is_key || parameter.is_key_subrole()) return "";
    std::vector<std::string> mapped;
    for (const FactId each :
         parameter.map.empty() ? std::vector<FactId>() : keys_of(fact, parameter.map))
      mapped.push_back(names_[each]);
    return mapped.empty() ? " key" : concat(" key map(", llvm::join(mapped, ", "), ")");
  }

  void write_caveats() {
    std::map<FactId, std::set<AgentId>> binders;
    for (const Reduced::Message& message : reduced_.messages) {
      for (const FactId each : message.outs) binders[each].insert(message.from);
    }
    for (const auto& [fact, agents] : binders) {
      if (agents.size() > 1 && reduced_.facts[fact].is_settled)
        out_ << "// " << names_[fact]
             << " has one possible value, so binding it twice is safe. BSPL cannot say that.\n";
    }
  }

  void write_declarations() {
    std::vector<std::string> publics;
    std::vector<std::string> privates;
    std::vector<FactId> ids;
    for (const FactId id : reduced_.facts.ids()) ids.push_back(id);
    std::ranges::stable_sort(ids, {}, [&](FactId id) { return reduced_.facts[id].origin; });
    for (const FactId id : ids) {
      const Reduced::Fact& fact = reduced_.facts[id];
      const std::string text = names_[id] + qualifiers(fact);
      if (fact.origin && protocol_.parameters[*fact.origin].is_public) {
        publics.push_back(concat(name(protocol_.parameters[*fact.origin].adornment), " ", text));
      } else {
        privates.push_back(text);
      }
    }
    llvm::append_range(privates, llvm::make_second_range(proofs_));
    out_ << "  parameters " << llvm::join(publics, ", ") << '\n';
    if (!privates.empty()) out_ << "  private " << llvm::join(privates, ", ") << '\n';
  }

  void write(const Reduced::Message& message) {
    std::vector<std::string> uses;
    uses.reserve(message.ins.size() + message.outs.size());
    for (const FactId each : message.ins) uses.push_back("in " + names_[each]);
    for (const FactId each : std::set(message.needs.begin(), message.needs.end()))
      uses.push_back("in " + proofs_.at({message.from, each}));
    for (const FactId each : message.nils) uses.push_back("nil " + names_[each]);
    for (const FactId each : message.outs) uses.push_back("out " + names_[each]);
    out_ << "  " << agents_[message.from] << " -> " << names(message.to) << ": "
         << protocol_.schemas[message.origin].name << '[' << llvm::join(uses, ", ") << "]\n";
  }

  /// A BSPL message carries every parameter that it depends on. So a sender that must know a set,
  /// but not pass it on, first sends itself a message that binds `proof`, and then depends on that.
  void write_proof(AgentId agent, FactId set, const std::string& proof) {
    const Reduced::Fact& fact = reduced_.facts[set];
    out_ << "  " << agents_[agent] << " -> " << agents_[agent] << ": knows[";
    for (const FactId key : keys_of(fact, protocol_.parameters[fact.origin.value()].key)) {
      if (key != set) out_ << "in " << names_[key] << ", ";
    }
    out_ << "in " << names_[set] << ", out " << proof << "]\n";
  }

  const bspl::Protocol& protocol_;
  const IdVector<AgentId, std::string>& agents_;
  const Reduced& reduced_;
  llvm::raw_ostream& out_;
  llvm::StringSet<> taken_;
  IdVector<FactId, std::string> names_;
  std::map<std::pair<AgentId, FactId>, std::string> proofs_;
};

}  // namespace

std::string to_bspl(const bspl::InformationProtocol& spec) {
  const bspl::Protocol& protocol = spec.protocol;
  std::vector<bspl::RoleAssignment> assignments =
      role_assignments(protocol, spec.agent_set, /*is_up_to_symmetry=*/true);
  std::string text;
  llvm::raw_string_ostream out(text);
  std::size_t spent = 0;
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    if (i > 0) out << '\n';
    const Reduced reduced = reduce(protocol, std::move(assignments[i]), spent);
    BsplWriter(spec, reduced, out)
        .write(assignments.size() == 1 ? protocol.name : concat(protocol.name, " ", i + 1));
  }
  return text;
}

}  // namespace gtc
