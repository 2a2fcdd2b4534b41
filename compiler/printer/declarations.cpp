#include "compiler/printer/declarations.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/printer/names.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using Group = WrittenDeclaration::Group;

class DeclarationWriter {
 public:
  explicit DeclarationWriter(const Protocol& protocol)
      : protocol_(protocol), whole_(protocol.terms[protocol.main].span) {}

  std::vector<WrittenDeclaration> all;

  void add_heading(const WritingOptions& options) {
    if (!protocol_.name.empty())
      add(Group::title, "protocol " + name_or_string(protocol_.name), whole_,
          protocol_.description);
    if (!options.allowed.empty())
      add(Group::title, "allow " + llvm::join(options.allowed, ", "), whole_);
    if (!protocol_.roles.empty()) {
      const auto name = [](const Role& each) { return name_or_string(each.name); };
      add(Group::roles, "roles " + llvm::join(texts_of(protocol_.roles, name), ", "),
          protocol_.roles.begin()->span);
    }
  }

  void add_data(const std::set<VariableId>& locals) {
    for (const Key& key : protocol_.keys) {
      constexpr std::array types{": int", ": string", ": role", ""};
      add(Group::variables, concat("key ", key.name, types.at(static_cast<std::size_t>(key.type))),
          key.span, key.description);
    }
    for (const VariableId id : protocol_.variables.ids()) {
      const Variable& variable = protocol_.variables[id];
      if (locals.contains(id)) continue;
      add(Group::variables,
          concat("var ", variable.name, ": ", name(variable.type),
                 variable.initial ? " = " + to_text(protocol_, *variable.initial) : ""),
          variable.span, variable.description);
    }
    for (const CollectionId id : protocol_.expressions.collections()) {
      if (const Collection& each = protocol_.expressions[id]; each.is_declared())
        add(Group::variables, concat("var ", each.name, ": ", type_text(each)), each.span,
            each.description);
    }
    for (const auto& [condition, span] : protocol_.assumptions)
      add(Group::variables, "assume " + to_text(protocol_, condition), span);
    for (const auto& [condition, span] : protocol_.invariants)
      add(Group::variables, "invariant " + to_text(protocol_, condition), span);
  }

  void add_messages(const std::set<MessageId>& inlined) {
    for (const MessageId id : protocol_.messages.ids()) {
      const Message& message = protocol_.messages[id];
      if (message.timer || inlined.contains(id)) continue;
      add(Group::messages, declaration_text(protocol_, message), message.span, message.description);
      all.back().message = id;
    }
  }

  void add_rules() {
    for (const Timer& timer : protocol_.timers) {
      const std::string rest =
          concat(timer.computed_duration ? duration_text(protocol_, *timer.computed_duration)
                                         : to_text(timer.duration),
                 " after ", names(timer.starts, " or "));
      if (timer.timeout) {
        const Message& message = protocol_.messages[*timer.timeout];
        add(Group::messages, concat("timeout ", message.name, " = ", rest), timer.span,
            message.description);
      } else {
        add(Group::rules, concat("deadline ", names(timer.answers, " or "), " within ", rest),
            timer.span);
      }
    }
    for (const Constraint& each : protocol_.constraints) {
      add(Group::rules,
          concat("constraint ", protocol_.messages[each.subject].name, " after ",
                 to_text(protocol_, each.condition), each.since.empty() ? "" : " since ",
                 names(each.since, ", "), each.initially_unlocked ? " initially unlocked" : ""),
          each.condition.span);
    }
  }

  void add_assertions(llvm::function_ref<std::string(TermId)> pattern_text) {
    // What comes before the first operand, and before the second, for each kind.
    constexpr std::array<std::pair<const char*, const char*>, 6> words{{{"possible ", ""},
                                                                        {"never ", ""},
                                                                        {"", " before "},
                                                                        {"", " leads to "},
                                                                        {"always possible ", ""},
                                                                        {"terminates", ""}}};
    for (const Assertion& each : protocol_.assertions) {
      const auto [first, second] = words.at(static_cast<std::size_t>(each.kind));
      add(Group::assertions,
          concat("assert ", first,
                 each.pattern ? pattern_text(*each.pattern) : names(each.first, " or "), second,
                 names(each.second, " or ")),
          each.span);
    }
  }

  void add_examples() {
    constexpr std::array words{"allows", "completes", "refuses"};
    for (const TraceAssertion& each : protocol_.trace_assertions) {
      const auto event = [&](const WrittenEvent& written) { return event_text(written); };
      add(Group::assertions,
          concat("assert ", words.at(static_cast<std::size_t>(each.kind)),
                 each.events.empty() ? "" : " ", llvm::join(texts_of(each.events, event), ", ")),
          each.span);
    }
  }

 private:
  void add(Group group, std::string text, Span span, std::string description = "") {
    all.push_back({group, std::move(text), span, std::move(description)});
  }

  std::string names(const std::vector<MessageId>& messages, std::string_view separator) const {
    return llvm::join(texts_of(messages, [&](MessageId id) { return protocol_.messages[id].name; }),
                      separator);
  }

  std::string event_text(const WrittenEvent& event) const {
    const auto value_text = [](const WrittenEvent::Value& value) {
      const std::string items = llvm::join(
          texts_of(value.items, [](const Literal& each) { return to_text(each); }), ", ");
      return concat(name_or_string(value.name), " = ",
                    value.is_array ? concat("[", items, "]") : items);
    };
    const std::string values = llvm::join(texts_of(event.values, value_text), ", ");
    return names(event.messages, "&") + (values.empty() ? "" : concat("(", values, ")"));
  }

  const Protocol& protocol_;
  Span whole_;
};

}  // namespace

std::string declaration_text(const Protocol& protocol, const Message& message) {
  const std::string pattern = to_text(protocol, message);
  const std::string own = message.name.substr(0, message.name.find('['));
  const bool is_own_label = message.labels.size() == 1 && !message.labels.front().is_prefix &&
                            message.labels.front().text == own;
  return concat("message ", message.name,
                is_own_label ? pattern.substr(own.size()) : " = " + pattern);
}

std::vector<WrittenDeclaration> declarations_of(
    const Protocol& protocol, const WritingOptions& options, const std::set<VariableId>& locals,
    const std::set<MessageId>& inlined, llvm::function_ref<std::string(TermId)> pattern_text) {
  DeclarationWriter writer(protocol);
  writer.add_heading(options);
  writer.add_data(locals);
  writer.add_messages(inlined);
  writer.add_rules();
  writer.add_assertions(pattern_text);
  if (options.has_examples) writer.add_examples();
  return std::move(writer.all);
}

}  // namespace gtc
