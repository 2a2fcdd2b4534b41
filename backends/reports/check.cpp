#include "backends/reports/reports.h"
#include "compiler/model/lowering.h"
#include "compiler/support/diagnostic_json.h"
#include "compiler/support/text.h"

namespace gtc::reports {
namespace {

std::string describe_verdicts(const bspl::CheckedBspl& checked) {
  const auto word = [](std::optional<bool> verdict, const char* yes, const char* no) {
    return verdict ? concat(*verdict ? yes : no) : concat("perhaps ", yes);
  };
  const std::string bounds = bounds_of(checked.protocol, checked.agent_set);
  return concat("is ", word(checked.verdicts.is_safe, "safe", "unsafe"), " and ",
                word(checked.verdicts.is_live, "live", "not live"), bounds.empty() ? "" : ", ",
                bounds);
}

std::string describe_size(const Automaton& automaton) {
  std::size_t finals = 0;
  for (const StateId state : automaton.states()) finals += automaton.is_final(state) ? 1U : 0U;
  return concat("has ", counted(automaton.state_count(), "state"), " and ",
                counted(automaton.edge_count(), "transition"),
                finals == 0 ? ", and never ends" : ", and can end in " + counted(finals, "state"));
}

/// What the checks of a protocol with keys or collections covered, and otherwise "".
std::string describe_extent(const driver::CheckResult& result) {
  if (!result.vocabulary || result.up_to == 0) return "";
  const Protocol& source = source_of(result.vocabulary->protocol());
  const bool has_keys = result.vocabulary->protocol().lowering != nullptr;
  if (!result.up_to) return has_keys ? "; checked for any number of keys" : "";
  std::vector<std::string> bounds;
  if (has_keys) bounds.push_back(counted(*result.up_to, "value") + " of each key");
  if (source.expressions.collection_count() != 0)
    bounds.push_back(counted(*result.up_to, "element") + " of each collection");
  return "; checked with up to " + listed(bounds, "and");
}

/// The role whose view the result has, or empty for the whole protocol.
std::string viewing_role(const driver::CheckResult& result) {
  const std::optional<RoleId> role = result.dfa ? result.dfa->role() : std::nullopt;
  return role ? result.dfa->protocol().roles[*role].name : "";
}

void write_bspl_verdicts(llvm::json::OStream& json, const driver::CheckResult& result) {
  const auto write = [&](const char* key, std::optional<bool> bspl::Verdicts::* member) {
    const std::optional<bool> verdict =
        result.information ? result.information->verdicts.*member : std::nullopt;
    json.attribute(key, verdict ? llvm::json::Value(*verdict) : nullptr);
  };
  write("safe", &bspl::Verdicts::is_safe);
  write("live", &bspl::Verdicts::is_live);
}

}  // namespace

std::string check_text(const std::string& file, const driver::Spec& spec,
                       const driver::CheckResult& result) {
  const std::string role = viewing_role(result);
  std::string summary = "runs on the lazy engine, and no automaton was built";
  if (result.information && role.empty()) {
    summary = describe_verdicts(*result.information);
  } else if (result.dfa) {
    summary = describe_size(result.dfa->automaton());
  }
  const std::string view = role.empty() ? "" : role + "'s view of ";
  return printable(
             concat(file, ": ok: ", view, spec.name(), " ", summary, describe_extent(result))) +
         "\n";
}

std::string check_json(const std::string& file, const driver::Spec* spec,
                       const driver::CheckResult& result, const Diagnostics& diagnostics,
                       const Sources& sources, JsonMembers more) {
  using llvm::json::Value;
  const Automaton* automaton = result.dfa ? &result.dfa->automaton() : nullptr;
  std::string line;
  llvm::raw_string_ostream out(line);
  llvm::json::OStream json(out);
  json.object([&] {
    json.attribute("file", valid_utf8(file));
    json.attribute("protocol", spec != nullptr ? Value(spec->name()) : nullptr);
    if (const std::string role = viewing_role(result); !role.empty()) json.attribute("role", role);
    json.attribute("ok", diagnostics.outcome() == Outcome::accepted);
    json.attribute("states", automaton != nullptr ? Value(automaton->state_count()) : nullptr);
    json.attribute("transitions", automaton != nullptr ? Value(automaton->edge_count()) : nullptr);
    if (result.up_to) json.attribute("up_to", *result.up_to);
    if (notation_of(file) == Notation::bspl) write_bspl_verdicts(json, result);
    if (more) more(json);
    write_diagnostics(json, diagnostics, sources, file);
  });
  out << '\n';
  return line;
}

}  // namespace gtc::reports
