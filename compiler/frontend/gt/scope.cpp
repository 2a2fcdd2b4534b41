#include "compiler/frontend/gt/scope.h"

#include <llvm/Support/JSON.h>

#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

template <class Items>
void add_names(const Items& items, std::vector<std::string>& names) {
  for (const auto& item : items) names.push_back(item.name);
}

}  // namespace

std::string Scope::text(antlr4::tree::TerminalNode* string) {
  const std::string_view written = syntax_.text(string->getSymbol());
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(written);
  if (value) return value->getAsString()->str();
  llvm::consumeError(value.takeError());
  diagnostics_.report(
      {.code = Code::syntax,
       .message = "this string has an unknown escape or a control character",
       .marks = {{syntax_.span(string->getSymbol())}},
       .help = R"(the escapes are those of JSON: `\\`, `\"`, `\n`, `\t`, `\u00e9` and so on)"});
  return std::string(written);
}

std::string Scope::text(GtParser::WordContext* word) {
  return word->STRING() != nullptr ? text(word->STRING()) : std::string(syntax_.text(word));
}

std::string Scope::nonempty_text(GtParser::WordContext* word) {
  std::string result = text(word);
  if (result.empty()) {
    diagnostics_.report({.code = Code::invalid,
                         .message = "this name is empty",
                         .marks = {{syntax_.span(word)}},
                         .help = "put a name between the quotes, or leave this part out"});
  }
  return result;
}

void Scope::report_duplicate(std::string message, Span first, Span second, std::string help) {
  diagnostics_.report({.code = Code::duplicate,
                       .message = std::move(message),
                       .marks = {{second, "and again here"}, {first, "first here"}},
                       .help = std::move(help)});
}

void Scope::declare_role(GtParser::WordContext* word) {
  const std::string name = nonempty_text(word);
  const RoleId id = protocol_.roles.add({name, syntax_.span(word)});
  role_used_.add(false);
  const auto [entry, is_new] = roles_.try_emplace(name, id);
  if (is_new) return;
  report_duplicate(concat("the role ", ticked(name), " is declared twice"),
                   protocol_.roles[entry->second].span, syntax_.span(word), "remove one of them");
}

MessageId Scope::declare_message(GtParser::NameContext* name) {
  const MessageId id =
      protocol_.messages.add({std::string(syntax_.text(name)), syntax_.span(name)});
  message_used_.add(false);
  declare(name, id);
  return id;
}

DefinitionId Scope::declare_definition(GtParser::NameContext* name) {
  const DefinitionId id =
      protocol_.definitions.add({std::string(syntax_.text(name)), syntax_.span(name)});
  declare(name, id);
  return id;
}

void Scope::declare(GtParser::NameContext* name, Entity entity) {
  const auto [entry, is_new] = entities_.try_emplace(syntax_.text(name), entity);
  if (is_new) return;
  const char* help = "rename one of them; messages and definitions share their names";
  if (entry->second.index() == entity.index()) {
    help = std::holds_alternative<MessageId>(entity)
               ? "rename one of them; it can keep its label, as in `message NAME = LABEL;`"
               : "rename one of them, or join the two types with `+`";
  }
  report_duplicate(concat(ticked(syntax_.text(name)), " is declared twice"), span(entry->second),
                   syntax_.span(name), help);
}

Span Scope::span(Entity entity) const {
  if (const auto* id = std::get_if<MessageId>(&entity)) return protocol_.messages[*id].span;
  return protocol_.definitions[std::get<DefinitionId>(entity)].span;
}

/// Once for each name. `help` searches every declaration, so it runs only if it will be shown.
void Scope::report_undefined(std::string_view what, Span use, std::string_view name,
                             const std::function<std::string()>& help) {
  const std::string message = concat("there is no ", what, " named ", ticked(name));
  if (syntax_.was_skipped(syntax_.text(use)) || !reported_.insert(message).second) return;
  diagnostics_.report({.code = Code::undefined,
                       .message = message,
                       .marks = {{use}},
                       .help = diagnostics_.wants(Code::undefined) ? help() : ""});
}

std::string Scope::suggestion(std::string_view name, bool definitions_too) const {
  if (roles_.count(name) != 0) return concat(ticked(name), " is a role; name a message here");
  for (const Message& message : protocol_.messages) {
    if (message.labels.size() == 1 && message.labels.front().text == name) {
      return concat("that is a label; did you mean its message, ", ticked(message.name), "?");
    }
  }
  std::vector<std::string> names;
  add_names(protocol_.messages, names);
  if (definitions_too) {
    add_names(protocol_.definitions, names);
    names.emplace_back("end");
  }
  if (const auto meant = closest(name, names)) return concat("did you mean ", ticked(*meant), "?");
  return concat("declare it: ", ticked(concat("message ", name, ";")));
}

std::optional<RoleId> Scope::role(GtParser::WordContext* word) {
  const std::string name = text(word);
  if (const auto entry = roles_.find(name); entry != roles_.end()) {
    role_used_[entry->second] = true;
    return entry->second;
  }
  report_undefined("role", syntax_.span(word), name, [&] {
    std::vector<std::string> names;
    add_names(protocol_.roles, names);
    const std::optional<std::string> meant = closest(name, names);
    return meant ? concat("did you mean ", ticked(name_or_string(*meant)), "?")
                 : concat("declare it: ", ticked(concat("roles ", name_or_string(name), ";")));
  });
  return std::nullopt;
}

std::optional<Scope::Entity> Scope::entity(GtParser::NameContext* name) {
  const std::string_view text = syntax_.text(name);
  const auto entry = entities_.find(text);
  if (entry == entities_.end()) {
    report_undefined("message or definition", syntax_.span(name), text,
                     [&] { return suggestion(text, true); });
    return std::nullopt;
  }
  if (const auto* id = std::get_if<MessageId>(&entry->second)) message_used_[*id] = true;
  return entry->second;
}

std::optional<MessageId> Scope::message(GtParser::NameContext* name) {
  const std::string_view text = syntax_.text(name);
  if (entities_.count(text) == 0) {
    report_undefined("message", syntax_.span(name), text, [&] { return suggestion(text, false); });
    return std::nullopt;
  }
  const Entity found = *entity(name);
  if (const auto* id = std::get_if<MessageId>(&found)) return *id;
  diagnostics_.report({.code = Code::invalid,
                       .message = concat(ticked(text), " is a definition, but a message goes here"),
                       .marks = {{syntax_.span(name)}, {span(found), "defined here"}},
                       .help = "name one of the messages in it"});
  return std::nullopt;
}

std::optional<DefinitionId> Scope::main(FileId file) {
  const auto entry = entities_.find("main");
  if (entry != entities_.end()) {
    if (const auto* id = std::get_if<DefinitionId>(&entry->second)) return *id;
  }
  if (syntax_.skipped_any()) return std::nullopt;

  Diagnostic error{.code = Code::undefined,
                   .message = "there is no definition named `main`",
                   .marks = {{{file, 0, 0}}},
                   .help = "a protocol starts at `main`, as in `message hello; main = hello;`"};
  std::vector<std::string> names;
  add_names(protocol_.definitions, names);
  if (entry != entities_.end()) {
    error.marks = {{span(entry->second), "this is a message"}};
  } else if (!names.empty()) {
    const std::string meant = closest("main", names).value_or(names.front());
    error.marks = {{span(entities_.find(meant)->second)}};
    error.help = "a protocol starts at `main`; if it starts here, rename this definition";
  }
  diagnostics_.report(std::move(error));
  return std::nullopt;
}

void Scope::report_unused() {
  const auto report = [&](std::string_view what, const auto& declared, const char* help) {
    diagnostics_.report({.code = Code::unused,
                         .message = concat("nothing uses the ", what, " ", ticked(declared.name)),
                         .marks = {{declared.span}},
                         .help = help});
  };
  for (const RoleId id : protocol_.roles.ids()) {
    if (!role_used_[id])
      report("role", protocol_.roles[id], "name it in a `from` or `to`, or remove it");
  }
  for (const MessageId id : protocol_.messages.ids()) {
    if (!message_used_[id])
      report("message", protocol_.messages[id], "use it in a type, or remove it");
  }
}

}  // namespace gtc::gt_frontend
