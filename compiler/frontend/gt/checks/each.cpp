#include "compiler/frontend/gt/checks/each.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <set>

#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

/// Returns whether `keys` grew.
bool add_keys(Keys& keys, const Keys& more) {
  const std::size_t before = keys.size();
  for (const KeyId key : more) {
    auto* place = std::ranges::lower_bound(keys, key);
    if (place == keys.end() || *place != key) keys.insert(place, key);
  }
  return keys.size() > before;
}

/// An `each` of this key that is around `inner`. There must be one.
TermId enclosing_each(const Protocol& protocol, TermId inner, KeyId key) {
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  IdVector<TermId, llvm::SmallVector<TermId, 2>> wholes(protocol.terms.size());
  for (const TermId id : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, id)) {
      if (reached[id]) wholes[part].push_back(id);
    }
  }
  std::vector queue{inner};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const TermId whole : std::exchange(wholes[queue[next]], {})) {
      const Term& term = protocol.terms[whole];
      if (term.kind == Term::Kind::each && term.key == key) return whole;
      queue.push_back(whole);
    }
  }
  assert(false && "a key around a term comes from an `each` above it");
  return inner;
}

/// The word `each` that starts the term.
Span keyword_of(const Term& each) {
  Span span = each.span;
  span.end = span.begin + 4;
  return span;
}

std::string advice_on_missing_key(const Message& message, const Key& key) {
  const char* elsewhere = " beside the `each`, as in `each k { ... } | m*`, or in a `catch`";
  if (message.timer)
    return concat("arm it with a message that is taken inside the `each`, or put it", elsewhere);
  if (std::ranges::find(message.fields, key.name, &FieldPattern::name) != message.fields.end())
    return concat("a field with a type or a value is not the key: write just `(", key.name, ")`");
  return concat("if its events have the key, add `",
                key.type == Key::Type::role ? concat("from ", key.name, "` or `to ", key.name)
                                            : concat("(", key.name, ")"),
                "`; if not, put it", elsewhere);
}

void report_missing_key(const Protocol& protocol, TermId id, KeyId key, Diagnostics& diagnostics) {
  const Message& message = protocol.messages[protocol.terms[id].message];
  const std::string& name = protocol.keys[key].name;
  diagnostics.report(
      Code::invalid,
      concat(message.name, " is inside `each ", name, "`, but does not mention ", name),
      {{protocol.terms[id].span, "which branch would take it?"},
       {keyword_of(protocol.terms[enclosing_each(protocol, id, key)]),
        concat("this has a branch for each ", name)}},
      advice_on_missing_key(message, protocol.keys[key]));
}

void report_nested_each(const Protocol& protocol, TermId id, bool is_recursive,
                        Diagnostics& diagnostics) {
  const Term& inner = protocol.terms[id];
  const std::string& name = protocol.keys[inner.key].name;
  if (is_recursive) {
    diagnostics.report(
        Code::invalid, concat("this `each ", name, "` comes back to itself through recursion"),
        {{inner.span}},
        "repeat inside the branch, as in `each k { (a : b)* }`, or make the recursive "
        "call after the `each`");
    return;
  }
  std::vector<Mark> marks{{inner.span}};
  const Term& outer = protocol.terms[enclosing_each(protocol, id, inner.key)];
  if (outer.span != inner.span)
    marks.push_back({keyword_of(outer), concat(name, " has its value from here on")});
  diagnostics.report(
      Code::invalid, concat("this `each ", name, "` is inside another of the same key"),
      std::move(marks), "remove one of them, or declare a second key for the inner one");
}

}  // namespace

KeysAround keys_around(const Protocol& protocol) {
  if (protocol.keys.empty()) return {};
  KeysAround around(protocol.terms.size());
  IdVector<TermId, bool> is_seen(protocol.terms.size());
  for (std::vector work{protocol.main}; !work.empty();) {
    const TermId id = work.back();
    work.pop_back();
    const Term& term = protocol.terms[id];
    Keys inside = around[id];
    if (term.kind == Term::Kind::each) add_keys(inside, {term.key});
    if (inside.size() > max_key_size) {
      throw TooLarge(concat("a type is inside the `each` of more than ", max_key_size, " keys"),
                     "join some of the keys into one field", {{term.span}});
    }
    for (const TermId part : parts(protocol, id)) {
      if (add_keys(around[part], inside) || !is_seen[part]) work.push_back(part);
      is_seen[part] = true;
    }
  }
  return around;
}

void assign_keys(Protocol& protocol, const KeysAround& around) {
  IdVector<MessageId, Keys> taken_within(protocol.messages.size());
  for (const TermId id : around.ids()) {
    const Term& term = protocol.terms[id];
    if (term.kind == Term::Kind::message) add_keys(taken_within[term.message], around[id]);
  }
  for (Constraint& constraint : protocol.constraints)
    add_keys(constraint.keys, taken_within[constraint.subject]);

  // A timeout can arm only a deadline, and so has its keys by the time that they are passed on.
  for (Timer& timer : protocol.timers) {
    for (const MessageId start : timer.starts) add_keys(timer.keys, taken_within[start]);
    if (!timer.timeout) continue;
    add_keys(taken_within[*timer.timeout], timer.keys);
    std::vector<Mention>& mentions = protocol.messages[*timer.timeout].mentions;
    mentions.clear();
    for (const KeyId key : timer.keys)
      mentions.push_back({key, EventPart::Kind::field, protocol.keys[key].name});
  }
}

void check_each(const Protocol& protocol, const KeysAround& around, Diagnostics& diagnostics) {
  if (around.empty()) return;
  const IdVector<TermId, bool> unbounded = unbounded_terms(protocol);
  std::set<MessageId> reported;
  for (const TermId id : around.ids()) {
    if (!diagnostics.wants(Code::invalid)) return;
    const Term& term = protocol.terms[id];
    if (term.kind == Term::Kind::each && llvm::is_contained(around[id], term.key))
      report_nested_each(protocol, id, unbounded[id], diagnostics);
    if (term.kind != Term::Kind::message) continue;
    for (const KeyId key : around[id]) {
      if (mention_of(protocol.messages[term.message], key) == nullptr &&
          reported.insert(term.message).second)
        report_missing_key(protocol, id, key, diagnostics);
    }
  }
}

}  // namespace gtc::gt_frontend
