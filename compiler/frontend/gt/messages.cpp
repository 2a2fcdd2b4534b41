#include "compiler/frontend/gt/messages.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/model/evaluate.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

bool labels_overlap(const LabelPattern& a, const LabelPattern& b) {
  return a.text == b.text || (a.is_prefix && b.text.starts_with(a.text)) ||
         (b.is_prefix && a.text.starts_with(b.text));
}

bool values_overlap(const FieldPattern::Accepted& a, const FieldPattern::Accepted& b) {
  const auto* first = std::get_if<Literal>(&a);
  const auto* second = std::get_if<Literal>(&b);
  if (first != nullptr && second != nullptr) return to_value(*first) == to_value(*second);
  if (first != nullptr) return is_of_type(to_value(*first), std::get<FieldType>(b));
  const FieldType type = std::get<FieldType>(a);
  if (second != nullptr) return is_of_type(to_value(*second), type);
  const FieldType other = std::get<FieldType>(b);
  return is_of_type(to_value(zero_of(type)), other) || is_of_type(to_value(zero_of(other)), type);
}

/// Whether one event can match both field patterns. The empty array has items of every type.
bool fields_overlap(const FieldPattern& a, const FieldPattern& b) {
  if (a.name != b.name || (a.is_optional && b.is_optional)) return true;
  if (a.array || b.array) return a.array && b.array;
  return llvm::any_of(a.accepts, [&](const auto& own) {
    return llvm::any_of(b.accepts, [&](const auto& other) { return values_overlap(own, other); });
  });
}

/// The name, if the value is only a name.
std::optional<tree::Name> lone_name(const tree::Value& value) {
  const auto* expression = std::get_if<tree::Expression>(&value);
  if (expression == nullptr || expression->operations.size() != 1 ||
      expression->operations.front().kind != tree::Operation::Kind::name)
    return std::nullopt;
  return expression->operations.front().token;
}

/// Whether one event can fit both patterns, leaving their `except` aside.
bool patterns_overlap(const Message& a, const Message& b) {
  const auto shares_label = [&](const LabelPattern& own) {
    return llvm::any_of(b.labels, [&](const auto& other) { return labels_overlap(own, other); });
  };
  const auto allows_field = [&](const FieldPattern& own) {
    return llvm::all_of(b.fields, [&](const auto& other) { return fields_overlap(own, other); });
  };
  return llvm::any_of(a.labels, shares_label) && (!a.from || !b.from || a.from == b.from) &&
         (a.to.empty() || b.to.empty() || sorted_set(a.to) == sorted_set(b.to)) &&
         (!a.performative || !b.performative || a.performative == b.performative) &&
         llvm::all_of(a.fields, allows_field);
}

/// The messages that timers and assertions name. They react to every event that matches such a
/// message, even if the type takes the event as another message.
std::vector<MessageId> observed_messages(const Protocol& protocol) {
  std::vector<MessageId> named;
  for (const Timer& timer : protocol.timers)
    llvm::append_range(named, llvm::concat<const MessageId>(timer.starts, timer.answers));
  for (const Assertion& assertion : protocol.assertions)
    llvm::append_range(named, llvm::concat<const MessageId>(assertion.first, assertion.second));
  const IdVector<TermId, bool> reached = reached_terms(protocol, patterns_of(protocol));
  for (const TermId id : protocol.terms.ids()) {
    if (reached[id] && protocol.terms[id].kind == Term::Kind::message)
      named.push_back(protocol.terms[id].message);
  }
  return sorted_set(std::move(named));
}

}  // namespace

void MessageReader::read(MessageId id, const tree::Message& declaration) {
  Message& message = protocol_.messages[id];
  fill(message, declaration.pattern);
  if (declaration.pattern.labels.empty())
    message.labels.push_back({std::string(declaration.name.name.text)});
  message.except = scope_.messages(declaration.pattern.except);
  message.action = effects_.action(declaration.pattern, message);
  message.action_span = context_.here(declaration.pattern.action_span);
}

std::optional<Term> MessageReader::inlined(const tree::Pattern& pattern, Span span) {
  Message message{"", context_.here(span)};
  fill(message, pattern);
  const ActionId action = effects_.action(pattern, message);
  if (context_.is_trial()) return std::nullopt;

  Message sorted = message;
  std::ranges::sort(sorted.to);
  std::ranges::sort(sorted.fields, {}, &FieldPattern::name);
  const std::string key = to_text(protocol_, sorted);
  context_.spend_on(key, span);
  const auto [entry, is_new] =
      inlined_.try_emplace(key, id_at<MessageId>(protocol_.messages.size()));
  if (is_new) {
    if (context_.frame() != nullptr) context_.spend(steps_per_declaration, span);
    message.name = to_text(protocol_, message);
    protocol_.messages.add(std::move(message));
  }
  return Term{
      .kind = Term::Kind::message, .span = span, .message = entry->second, .action = action};
}

void MessageReader::fill(Message& message, const tree::Pattern& pattern) {
  for (const tree::Label& label : pattern.labels)
    message.labels.push_back({numbers_.text(label.text).value_or(""), label.is_prefix});
  add_fields(message, pattern);
  if (pattern.from && !add_role_key(message, *pattern.from, EventPart::Kind::sender))
    message.from = sender(*pattern.from);
  if (pattern.to.size() != 1 ||
      !add_role_key(message, pattern.to.front(), EventPart::Kind::receiver))
    message.to = receivers(pattern);
  std::ranges::sort(message.mentions, {}, &Mention::key);
  if (pattern.performative) message.performative = numbers_.nonempty_text(*pattern.performative);
}

void MessageReader::add_fields(Message& message, const tree::Pattern& pattern) {
  std::map<std::string, Span> places;
  for (const tree::Field& field : pattern.fields) {
    const std::optional<std::string> name = numbers_.text(field.name);
    if (!name) continue;
    const Span place = context_.here(field.name.span);
    variables_.check_field(*name, place);
    if (const auto [first, is_new] = places.try_emplace(*name, place); !is_new) {
      context_.report_duplicate(concat("the field ", ticked(*name), " is listed twice"),
                                first->second, place, "remove one of them");
    }
    add_field(message, field, *name);
  }
}

void MessageReader::add_field(Message& message, const tree::Field& field, const std::string& name) {
  if (field.type) {
    message.fields.push_back(
        {name, {field.type->columns.front()}, field.is_optional, field.type->collection});
    return;
  }
  if (field.values.empty()) {
    const std::optional<KeyId> key = keys_.require(
        {field.name.span, name},
        concat("give the field a type, as in ", ticked(name_or_string(name) + ": int"), ", or "));
    if (key) add_key_field(message, field, name, *key);
    if (!key) message.fields.push_back({name, {}});
    return;
  }
  FieldPattern made{name, {}, field.is_optional};
  for (const tree::Value& written : field.values) {
    const std::optional<tree::Name> other = lone_name(written);
    if (other && !numbers_.is_known(other->text) && keys_.may_be_key(other->text)) {
      if (const std::optional<KeyId> key = keys_.find(other->text)) {
        add_key_field(message, field, name, *key);
        return;
      }
    } else {
      const FieldPattern::Accepted value = numbers_.literal(written).value_or(std::int64_t{0});
      context_.spend(made.accepts.size() / bytes_per_step, field.name.span);
      if (llvm::none_of(made.accepts,
                        [&](const auto& each) { return values_overlap(each, value); }))
        made.accepts.push_back(value);
    }
  }
  message.fields.push_back(std::move(made));
}

void MessageReader::add_key_field(Message& message, const tree::Field& field,
                                  const std::string& name, KeyId key) {
  const Key& declared = protocol_.keys[key];
  if (field.is_optional || field.values.size() > 1) {
    context_.report(Code::invalid,
                    concat("a field that has the key ", declared.name,
                           " cannot be absent, or have another value"),
                    field.name.span, "declare a second message for the events without the key");
  }
  FieldPattern made{name, {}};
  for (const FieldType type : key_columns(declared)) {
    if (type != FieldType::boolean) made.accepts.emplace_back(type);
  }
  message.fields.push_back(std::move(made));
  add_mention(message, {key, EventPart::Kind::field, name}, field.name.span);
}

void MessageReader::add_mention(Message& message, const Mention& mention, Span span) {
  keys_.note_mention(mention.key);
  if (mention_of(message, mention.key) == nullptr) {
    message.mentions.push_back(mention);
    return;
  }
  context_.report(
      Code::duplicate,
      concat("this message mentions the key ", protocol_.keys[mention.key].name, " twice"), span,
      "mention it once, and compare the other value with it in a `where`");
}

/// If `role` is a key, adds its mention and returns true.
bool MessageReader::add_role_key(Message& message, const tree::Role& role, EventPart::Kind place) {
  const std::optional<KeyId> key = keys_.find(context_.text(role.name.span));
  if (!key) return false;
  const std::string& name = protocol_.keys[*key].name;
  if (protocol_.keys[*key].type != Key::Type::role) {
    context_.report(Code::invalid, concat("a role goes here, but the key ", name, " is not one"),
                    role.span, concat("declare it as `key ", name, ": role;`"));
  } else if (role.index) {
    context_.report(Code::invalid, concat(name, " is a key, so it takes no index"), role.span,
                    concat("`each ", name, " { ... }` tells its agents apart"));
  }
  add_mention(message, {*key, place, place == EventPart::Kind::sender ? "sender" : "receiver"},
              role.span);
  return true;
}

std::optional<RoleId> MessageReader::sender(const tree::Role& role) {
  const std::optional<RoleGroup> group = roles_.find(role);
  if (!group) return std::nullopt;
  if (!group->is_family) return group->first;
  const std::string family = roles_.to_text(*group);
  context_.report(Code::invalid, concat("a message has one sender, but ", family, " is a family"),
                  role.span,
                  concat("declare a message for each member, ",
                         ticked(concat("message m[i] from ", family, "[i];")),
                         ", and `m` then means any of them"));
  return std::nullopt;
}

std::vector<RoleId> MessageReader::receivers(const tree::Pattern& pattern) {
  std::vector<RoleId> roles;
  std::map<RoleId, Span> places;
  for (const tree::Role& written : pattern.to) {
    if (const std::optional<KeyId> key = keys_.find(context_.text(written.name.span))) {
      keys_.note_mention(*key);
      context_.report(Code::invalid, "a key after `to` must be the only receiver", written.span,
                      "leave out the `to`, and test `receivers` in a `where`");
      continue;
    }
    const std::optional<RoleGroup> group = roles_.find(written);
    if (!group) continue;
    if (group->is_family) context_.spend(group->size, written.span);
    if (group->size == 0 && pattern.to.size() == 1) {
      context_.report(Code::invalid,
                      concat("this goes to nobody, since the family ", roles_.to_text(*group),
                             " has no members"),
                      written.span, "give the family a member, or leave this part out");
    }
    const Span place = context_.here(written.span);
    for (std::uint32_t i = 0; i < group->size; ++i) {
      roles.push_back(id_at<RoleId>(index(group->first) + i));
      const auto [first, is_new] = places.try_emplace(roles.back(), place);
      if (is_new) continue;
      context_.report_duplicate(
          concat("the receiver ", ticked(protocol_.roles[roles.back()].name), " is listed twice"),
          first->second, place, "remove one of them");
      break;
    }
  }
  return roles;
}

void MessageReader::finish() {
  shorten_inline_names();
  check_except_cycles();
  const auto is_conditional = [&](MessageId id) { return has_where(protocol_, id); };
  const auto excepts_conditional = [&](const Message& message) {
    return llvm::any_of(message.except, is_conditional);
  };
  if (llvm::none_of(protocol_.messages, excepts_conditional)) return;
  for (const MessageId id : observed_messages(protocol_))
    check_excepted_conditions(protocol_.messages[id]);
}

/// Reports an error if `message`, which a timer or an assertion names, excepts a message that has a
/// `where`, directly or through a chain.
///
/// `except` removes a message's events whether or not they meet its `where`, so that a catch-all
/// does not accept those that break it. A type then rejects such an event, but a timer or an
/// assertion would silently miss it.
void MessageReader::check_excepted_conditions(const Message& message) {
  std::set<MessageId> seen;
  for (std::vector pending{&message}; !pending.empty();) {
    const Message& outer = *pending.back();
    pending.pop_back();
    context_.spend(outer.except.size(), message.span);
    for (const MessageId id : outer.except) {
      const Message& other = protocol_.messages[id];
      if (!patterns_overlap(message, other) || !patterns_overlap(outer, other)) continue;
      if (seen.insert(id).second) pending.push_back(&other);
      if (!has_where(protocol_, id)) continue;
      context_.diagnostics().report(
          Code::invalid,
          concat("a timer or an assertion names ", message.name, ", but `except ", other.name,
                 "` also takes away the events that fail the `where` of ", other.name),
          {{message.span}, {other.action_span, "`except` ignores this"}},
          concat("give ", outer.name,
                 " the opposite `where` in place of the `except`, or except a message "
                 "that has no `where`"));
      return;
    }
  }
}

/// An inline message is named by its whole text. This renames it to its label if that is
/// unambiguous.
void MessageReader::shorten_inline_names() {
  llvm::StringMap<llvm::SmallVector<MessageId, 1>> by_label;
  for (const auto& entry : inlined_) {
    const std::vector<LabelPattern>& labels = protocol_.messages[entry.second].labels;
    if (labels.size() == 1 && !labels.front().is_prefix)
      by_label[labels.front().text].push_back(entry.second);
  }
  for (const auto& entry : by_label) {
    // A label such as `tools/call` needs no quotes to stand apart from all other names.
    const bool is_plain = !entry.first().empty() && llvm::all_of(entry.first(), [](char c) {
      return llvm::isAlnum(c) || llvm::StringRef("_-/.").contains(c);
    });
    const std::string name = is_plain ? entry.first().str() : name_or_string(entry.first());
    if (entry.second.size() == 1 && !scope_.is_declared(name))
      protocol_.messages[entry.second.front()].name = name;
  }
}

void MessageReader::check_except_cycles() {
  const Digraph excepts = except_graph(protocol_);
  for (const std::vector<std::uint32_t>& members : sorted_set(cyclic_components(excepts))) {
    if (!context_.wants(Code::invalid)) return;
    const std::uint32_t first = members.front();
    const auto* next = llvm::find_if(excepts[first], [&](std::uint32_t other) {
      return std::ranges::binary_search(members, other);
    });
    const Message& message = protocol_.messages[id_at<MessageId>(first)];
    std::vector<std::string> cycle{message.name};
    for (const std::uint32_t each : shortest_path(excepts, *next, first)) {
      cycle.push_back(protocol_.messages[id_at<MessageId>(each)].name);
    }
    context_.diagnostics().report(Code::invalid,
                                  concat("the events of ", message.name,
                                         " depend on themselves: ", abridged(cycle, 8, " except ")),
                                  {{message.span}}, "remove one `except` from the cycle");
  }
}

}  // namespace gtc::gt_frontend
