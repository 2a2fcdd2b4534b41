#include "monitor/bspl/verdict.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/bspl/reader.h"

namespace gtc::bspl {
namespace {

constexpr std::size_t most_listed_values = 10;

std::string describe_agents(llvm::ArrayRef<std::string_view> agents) {
  std::vector<std::string> names;
  names.reserve(agents.size());
  for (const std::string_view each : agents)
    names.push_back(shortened(monitor::Cell::without_mark(each), 40));
  return abridged(names, most_listed_values);
}

/// The members of `set` that `other` lacks.
Names without(std::string_view set, std::string_view other) {
  Names members = members_of(set);
  llvm::erase_if(members, [&](std::string_view each) { return has_member(other, each); });
  return members;
}

/// The JSON type of a value, in words. Null for text, which has no type.
const char* type_of(const monitor::Cell& value) {
  using Kind = monitor::Cell::Kind;
  if (value.kind == Kind::string) return "a string";
  if (value.kind == Kind::number) return "a number";
  if (value.kind == Kind::boolean) return "a boolean";
  return value.kind == Kind::list ? "a list" : nullptr;
}

/// How two values that conflict differ in type, since they may look alike. Empty if they do not.
std::string contrast_types(const monitor::Cell& own, const monitor::Cell& bound) {
  if (type_of(own) == nullptr || type_of(bound) == nullptr) return "";
  if (own.kind != bound.kind)
    return concat("here it is ", type_of(own), ", and there it was ", type_of(bound));
  const auto plain = monitor::Cell::without_mark;
  const bool look_alike =
      std::ranges::equal(members_of(own.text), members_of(bound.text), {}, plain, plain);
  return look_alike ? "the lists have items of different types" : "";
}

/// Describes a value. A string is in quotes if the `other` value has another type, since they may
/// look alike.
std::string describe_beside(const monitor::Cell& value, const monitor::Cell& other) {
  const bool needs_quotes = value.kind == monitor::Cell::Kind::string && other.kind != value.kind &&
                            type_of(other) != nullptr;
  return needs_quotes ? ticked(concat("\"", value.text, "\"")) : describe_value(value.text);
}

std::string describe_tuple(llvm::StringRef tuple) {
  const auto values = llvm::map_range(llvm::split(tuple, Enactment::separator), describe_value);
  return concat("(", llvm::join(values, ", "), ")");
}

}  // namespace

const char* name(Rule rule) {
  constexpr std::array names{"none", "message", "role", "multicast", "binding", "subrole",
                             "map",  "out",     "nil",  "in",        "query"};
  return names.at(static_cast<std::size_t>(rule));
}

gt::Reason reason_of(Rule rule) {
  if (rule == Rule::message) return gt::Reason::unknown;
  if (rule == Rule::in) return gt::Reason::locked;
  return rule == Rule::out || rule == Rule::nil ? gt::Reason::unexpected : gt::Reason::condition;
}

std::string describe_value(std::string_view value) {
  if (!value.ends_with(monitor::Cell::item_end)) return ticked(value);
  return concat("{", describe_agents(members_of(value)), "}");
}

std::string describe(const Emission& emission, const std::string* here) {
  return concat(emission.form->schema->name, " (",
                emission.file == here ? "line " : *emission.file + ":", emission.line, ")");
}

std::string Explainer::since(const Binding& binding, const std::string& shown) const {
  const Enactment* owner = *llvm::find_if(enactments_, [&](const Enactment* each) {
    return each != nullptr && each->binding(binding.parameter()) == &binding;
  });
  const HistoryEntry* origin = llvm::find_if(owner->history, [&](const HistoryEntry& each) {
    return each.first().form->carries(binding.parameter());
  });
  return concat(name(binding.parameter()), " is ",
                shown.empty() ? describe_value(binding.value()) : shown, " since ",
                describe(origin->first(), file_));
}

Verdict Explainer::multicast(const Binding& binding) const {
  const std::string_view own = values_.cells[binding.parameter()].text;
  const Names missed = without(binding.value(), own);
  const Names added = without(own, binding.value());
  return {Rule::multicast,
          concat(form_.schema->name, " must reach all of ", name(binding.parameter()),
                 " and no others, but ", missed.empty() ? "" : "misses " + describe_agents(missed),
                 missed.empty() || added.empty() ? "" : " and ",
                 added.empty() ? "" : "goes to " + describe_agents(added)),
          {since(binding)}};
}

Verdict Explainer::conflict(const Binding& binding) const {
  const Schema& schema = *form_.schema;
  const ParameterId id = binding.parameter();
  const bool is_receiver = llvm::is_contained(schema.receivers, id);
  if (is_receiver && protocol_.parameters[id].is_set) return multicast(binding);
  if (id == schema.sender || is_receiver)
    return {Rule::role, concat(schema.name, id == schema.sender ? " comes from " : " goes to ",
                               value(id), ", but ", since(binding))};
  Verdict verdict{Rule::binding,
                  concat(schema.name, " has ", name(id), " ",
                         describe_beside(values_.cells[id], binding.cell()), ", but ",
                         since(binding, describe_beside(binding.cell(), values_.cells[id])))};
  if (std::string note = contrast_types(values_.cells[id], binding.cell()); !note.empty())
    verdict.notes.push_back(std::move(note));
  return verdict;
}

Verdict Explainer::other_party(ParameterId role, std::string_view written) const {
  return {Rule::role,
          concat(form_.schema->name, " has ", name(role), " ", describe_value(written), ", but ",
                 role == form_.schema->sender ? "comes from " : "goes to ", value(role))};
}

Verdict Explainer::several_agents(ParameterId role) const {
  if (values_.cells[role].text.empty())
    return {Rule::role, concat(form_.schema->name, " has no agent for ", name(role))};
  return {Rule::role, concat(name(role), " is one agent, but ", form_.schema->name, " has ",
                             value(role), " for it")};
}

Verdict Explainer::other_receivers(std::string_view logged) const {
  std::vector<std::string> roles;
  for (const ParameterId role : form_.schema->receivers) {
    if (form_.carries(role)) roles.push_back(concat(name(role), " is ", value(role)));
  }
  return {Rule::multicast, concat(form_.schema->name, " goes to ", describe_value(logged), ", but ",
                                  listed(roles, "and"))};
}

Verdict Explainer::non_member(std::string_view agent, ParameterId role, std::string_view set,
                              const Binding* binding) const {
  const ParameterId superrole = protocol_.parameters[role].superrole.value();
  return {Rule::subrole,
          concat(ticked(agent), " is not in ", name(superrole), ", so it cannot be ", name(role),
                 " in ", form_.schema->name),
          {binding != nullptr ? since(*binding)
                              : concat(name(superrole), " is ", describe_value(set))}};
}

Verdict Explainer::remapped(ParameterId mapped, std::string_view tuple, const Enactment& pair,
                            bool is_tuple_known) const {
  return {Rule::map,
          concat(name(mapped), " must stand for ",
                 names_of(protocol_, protocol_.parameters[mapped].map), " one to one, but ",
                 is_tuple_known ? concat(describe_tuple(tuple), " has ", name(mapped), " ",
                                         describe_value(pair.bindings[0].value()))
                                : concat(value(mapped), " stands for ",
                                         describe_tuple(pair.bindings[0].value())),
                 " since ", describe(pair.history[0].first(), file_))};
}

Verdict Explainer::given(const Operand& operand) const {
  return {operand.is_carried() ? Rule::out : Rule::nil,
          concat(form_.schema->name, " can never be sent: all know ", name(operand.parameter),
                 " from the start")};
}

Verdict Explainer::unknown(ParameterId id) const {
  return {Rule::in,
          concat(ticked(sender_), " cannot send ", form_.schema->name, ": it cannot know ",
                 name(id), " ", value(id)),
          {"no earlier message to or from it has had that"}};
}

Verdict Explainer::unviable(const Knowledge& sender, const Knowledge::UnmetCondition& unmet,
                            const Binding* binding) const {
  using Kind = Knowledge::UnmetCondition::Kind;
  const auto& [kind, id, message, user] = unmet;
  const std::string lead = concat(ticked(sender_), " cannot send ", form_.schema->name, ": it ");
  if (kind != Kind::cannot_know) {
    Verdict verdict{form_.carries(id) ? Rule::out : Rule::nil};
    verdict.message = concat(lead, "knows ", name(id), ", which is `", bspl::name(verdict.rule),
                             "`, since it has ", kind == Kind::has_sent ? "sent " : "received ",
                             describe(*message, file_));
    if (user != nullptr)
      verdict.notes = {concat("without that, it could not have sent ", describe(*user, file_))};
    return verdict;
  }
  Verdict verdict = unknown(id);
  if (message != nullptr) {
    verdict.notes = {concat(describe(*message, file_), " would have told it, but also ",
                            name(sender.revealed_parameter(*message).value()),
                            ", which it must not know")};
  } else if (binding != nullptr) {
    verdict.notes = {concat(since(*binding), ", but no message to it has had that")};
  }
  return verdict;
}

Verdict Explainer::unknown_set(ParameterId role, ParameterId set) const {
  return {Rule::in, concat(ticked(sender_), " cannot send ", form_.schema->name,
                           ": it cannot know ", name(set), ", and so who may be ", name(role))};
}

Verdict Explainer::query(Attachments::Answer answer) const {
  std::vector<std::string> own;
  std::vector<std::string> results;
  for (const auto& [id, result] : answer.values) {
    own.push_back(concat(name(id), " ", value(id)));
    results.push_back(concat(name(id), " = ", result ? to_text(*result) : "null"));
  }
  const std::string& label = form_.schema->name;
  Verdict verdict{answer.holds ? Rule::none : Rule::query};
  verdict.message =
      answer.holds
          ? concat(label, " is what its query gives only if some messages had not reached ",
                   ticked(sender_))
          : concat(label, own.empty() ? "" : " with " + listed(own, "and"),
                   " is not what its query gives, whichever messages had reached ",
                   ticked(sender_));
  if (!results.empty() || !answer.has_row)
    verdict.notes.push_back(
        concat("with all of them, it gives ",
               answer.has_row ? shortened(listed(results, "and"), 400) : "no row"));
  if (results.empty() && answer.has_row && !answer.holds)
    verdict.notes.emplace_back("each column is a condition, and no row has them all true");
  std::vector<std::string> late;
  late.reserve(answer.in_transit.size());
  for (const Emission* each : answer.in_transit) late.push_back(describe(*each, file_));
  if (!late.empty())
    verdict.notes.push_back(concat("it holds without ", abridged(late, most_listed_values),
                                   "; `--delivery instant` would refuse it"));
  verdict.values = std::move(answer.values);
  return verdict;
}

}  // namespace gtc::bspl
