#include "compiler/instance/key_facts.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/model/examples.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

std::vector<TermId> reached_of_kind(const Protocol& protocol, Term::Kind kind) {
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  std::vector<TermId> found;
  for (const TermId id : protocol.terms.ids()) {
    if (reached[id] && protocol.terms[id].kind == kind) found.push_back(id);
  }
  return found;
}

/// Whether `other`, which shares events with a message that has this mention, treats some values of
/// the key differently from the rest.
bool tells_values_apart(const Message& other, const Mention& mention) {
  const auto is_here = [&](const Mention& each) {
    return each.place == mention.place && each.field == mention.field;
  };
  if (llvm::any_of(other.mentions, is_here)) {
    return llvm::any_of(other.mentions, [&](const Mention& each) {
      return is_here(each) && each.key != mention.key;
    });
  }
  return mention.place == EventPart::Kind::field &&
         llvm::any_of(other.fields,
                      [&](const FieldPattern& field) { return field.name == mention.field; });
}

/// These messages, and those that a chain of `except`s leads to from them.
std::vector<MessageId> with_excepted(const Protocol& protocol, std::vector<MessageId> messages) {
  std::set<MessageId> seen(messages.begin(), messages.end());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    for (const MessageId other : protocol.messages[messages[i]].except) {
      if (seen.insert(other).second) messages.push_back(other);
    }
  }
  return messages;
}

bool reads_place(const Expressions& expressions, const std::set<ExprId>& parts,
                 const Mention& mention) {
  using Kind = EventPart::Kind;
  return llvm::any_of(parts, [&](ExprId leaf) {
    const EventPart& part = expressions[id_at<PartId>(expressions[leaf].number)];
    if (mention.place == Kind::receiver && part.kind == Kind::receivers) return true;
    return part.kind == mention.place && (part.kind != Kind::field || part.name == mention.field);
  });
}

void note_mentions(const Protocol& protocol, const Alphabet& alphabet, KeyFacts& facts) {
  // The checks read neither deadlines nor durations, and a timer only compares its keys.
  Protocol checked = protocol;
  for (Timer& timer : checked.timers)
    timer = {timer.span, timer.duration, timer.timeout ? timer.starts : std::vector<MessageId>()};
  const IdVector<SymbolId, std::set<ExprId>> parts = parts_read(checked, alphabet);
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    const std::vector<MessageId>& messages = alphabet.symbols[symbol].messages;
    const std::vector<MessageId> telling = with_excepted(protocol, messages);
    std::map<KeyId, std::set<std::pair<EventPart::Kind, std::string>>> places;
    for (const MessageId id : messages) {
      for (const Mention& mention : protocol.messages[id].mentions) {
        places[mention.key].emplace(mention.place, mention.field);
        const auto tells = [&](MessageId other) {
          return tells_values_apart(protocol.messages[other], mention);
        };
        if (reads_place(checked.expressions, parts[symbol], mention) ||
            llvm::any_of(telling, tells))
          facts.is_read[mention.key] = true;
      }
    }
    for (const auto& [key, all] : places)
      facts.places[key] = std::max(facts.places[key], all.size());
  }
}

/// Whether the leaf can get another value while a branch waits, other than by that branch's steps.
bool can_change(const Expr& leaf, const KeyFacts::Changes& changing,
                const std::set<VariableId>& own) {
  if (leaf.op != Op::variable) return leaf.op == Op::collection || leaf.op == Op::now;
  const auto variable = id_at<VariableId>(leaf.number);
  return changing.contains(variable) && !own.contains(variable);
}

/// Whether the branches of `each` keep to their own variables, and to those that stay as they are.
bool keeps_to_itself(const Protocol& protocol, TermId each, const KeyFacts::Changes& changing) {
  const Expressions& expressions = protocol.expressions;
  const std::set<VariableId> own = lets_in(protocol, each);
  const auto is_shared = [&](ExprId id) { return can_change(expressions[id], changing, own); };
  const IdVector<TermId, bool> inside = reached_terms(protocol, {each});
  for (const TermId id : protocol.terms.ids()) {
    const ActionId action = protocol.terms[id].action;
    if (inside[id] && (llvm::any_of(expressions.leaves(action), is_shared) ||
                       llvm::any_of(expressions[action].assignments, [&](const Assignment& one) {
                         return !own.contains(one.variable);
                       })))
      return false;
  }
  return true;
}

/// Whether an `each` can take the first event of the handler of a `catch`.
bool starts_handler(const Protocol& protocol) {
  const IdVector<TermId, bool> is_empty = empty_terms(protocol);
  std::vector<TermId> work;
  for (const TermId id : reached_of_kind(protocol, Term::Kind::catching))
    work.push_back(protocol.terms[id].operands.back());
  for (std::set<TermId> seen; !work.empty();) {
    const TermId id = work.back();
    work.pop_back();
    if (protocol.terms[id].kind == Term::Kind::each) return true;
    if (!seen.insert(id).second) continue;
    for (const TermId part : parts(protocol, id)) {
      work.push_back(part);
      if (protocol.terms[id].kind == Term::Kind::sequence && !is_empty[part]) break;
    }
  }
  return false;
}

/// Whether a guard or a `let` outside all branches may give another result if a later event passes
/// it than the first one of an `each`.
bool has_unsteady_guard(const Protocol& protocol, const KeyFacts::Changes& changing) {
  const Expressions& expressions = protocol.expressions;
  return llvm::any_of(terms_outside_each(protocol, protocol.main), [&](TermId id) {
    const Term& term = protocol.terms[id];
    return term.kind != Term::Kind::message &&
           llvm::any_of(expressions.leaves(term.action),
                        [&](ExprId leaf) { return can_change(expressions[leaf], changing, {}); });
  });
}

/// Whether each constraint and timeout is either one branch's alone, or untouched by all branches.
/// The checks ignore deadlines.
bool has_separate_rules(const Protocol& protocol, const Alphabet& alphabet,
                        const std::vector<TermId>& eaches) {
  const IdVector<TermId, bool> inside = reached_terms(protocol, eaches);
  const std::set<TermId> outside = terms_outside_each(protocol, protocol.main);
  IdVector<SymbolId, bool> is_taken_inside(alphabet.symbols.size());
  IdVector<SymbolId, bool> is_taken_outside(alphabet.symbols.size());
  for (const TermId id : reached_of_kind(protocol, Term::Kind::message)) {
    for (const SymbolId symbol : alphabet.symbols_of[protocol.terms[id].message]) {
      if (inside[id]) is_taken_inside[symbol] = true;
      if (outside.contains(id)) is_taken_outside[symbol] = true;
    }
  }
  const auto are_separate = [&](const Keys& keys, const std::vector<MessageId>& messages) {
    const IdVector<SymbolId, bool>& is_foreign = keys.empty() ? is_taken_inside : is_taken_outside;
    return llvm::all_of(messages, [&](MessageId id) {
      return llvm::all_of(keys,
                          [&](KeyId key) { return mention_of(protocol.messages[id], key); }) &&
             llvm::none_of(alphabet.symbols_of[id],
                           [&](SymbolId each) { return is_foreign[each]; });
    });
  };
  return llvm::all_of(protocol.constraints,
                      [&](const Constraint& each) {
                        return are_separate(each.keys, {each.subject}) &&
                               are_separate(each.keys, each.awaited) &&
                               are_separate(each.keys, each.since);
                      }) &&
         llvm::all_of(protocol.timers, [&](const Timer& each) {
           return !each.timeout || are_separate(each.keys, each.starts);
         });
}

/// Whether the branches of a nested `each` touch a constraint or a timeout of the one around it.
bool shares_outer_rules(const Protocol& protocol, const std::vector<TermId>& eaches) {
  const auto is_finer = [&](const Keys& keys, MessageId id) {
    return !keys.empty() && llvm::any_of(eaches, [&](TermId each) {
      const KeyId key = protocol.terms[each].key;
      return !llvm::is_contained(keys, key) && mention_of(protocol.messages[id], key) != nullptr;
    });
  };
  return llvm::any_of(protocol.constraints,
                      [&](const Constraint& each) {
                        return is_finer(each.keys, each.subject) ||
                               llvm::any_of(llvm::concat<const MessageId>(each.awaited, each.since),
                                            [&](MessageId id) { return is_finer(each.keys, id); });
                      }) ||
         llvm::any_of(protocol.timers, [&](const Timer& each) {
           return each.timeout &&
                  llvm::any_of(each.starts, [&](MessageId id) { return is_finer(each.keys, id); });
         });
}

bool finds_sequel_in_fork(const Protocol& protocol) {
  const Digraph graph = part_graph(protocol);
  const std::vector<std::uint32_t> component = components(graph);
  // For each strongly connected component: whether it has an `each`, and one with a sequel.
  std::vector<bool> has_one(graph.size());
  std::vector<bool> has_sequel(graph.size());
  for (const std::uint32_t number : successors_first(graph)) {
    const Term& term = protocol.terms[id_at<TermId>(number)];
    const std::uint32_t own = component[number];
    std::size_t count = 0;
    for (std::size_t i = 0; i < graph[number].size(); ++i) {
      const std::uint32_t part = component[graph[number][i]];
      const bool is_followed = term.kind == Term::Kind::star ||
                               (term.kind == Term::Kind::sequence && i + 1 < graph[number].size());
      count += has_one[part] ? 1U : 0U;
      if (has_sequel[part] || (has_one[part] && is_followed)) has_sequel[own] = true;
    }
    if (count > 0 || term.kind == Term::Kind::each) has_one[own] = true;
    if (term.kind == Term::Kind::fork && count > 1 && has_sequel[own]) return true;
  }
  return false;
}

}  // namespace

KeyFacts::KeyFacts(const Protocol& protocol, const Alphabet& alphabet)
    : eaches(protocol.keys.size()),
      places(protocol.keys.size(), 1),
      is_read(protocol.keys.size()),
      has_rules(protocol.keys.size()),
      has_sequel_in_fork(finds_sequel_in_fork(protocol)) {
  for (const Constraint& constraint : protocol.constraints) {
    for (const KeyId key : constraint.keys) has_rules[key] = true;
  }
  for (const Timer& timer : protocol.timers) {
    for (const KeyId key : timer.keys) has_rules[key] = has_rules[key] || timer.timeout;
  }
  const std::vector<TermId> all = reached_of_kind(protocol, Term::Kind::each);
  for (const TermId id : all) ++eaches[protocol.terms[id].key];
  note_mentions(protocol, alphabet, *this);

  std::vector<TermId> concurrent = reached_of_kind(protocol, Term::Kind::fork);
  llvm::append_range(concurrent, all);
  const IdVector<TermId, bool> is_concurrent = reached_terms(protocol, std::move(concurrent));
  for (const TermId id : reached_of_kind(protocol, Term::Kind::message)) {
    for (const Assignment& each : protocol.expressions[protocol.terms[id].action].assignments) {
      if (is_concurrent[id]) changing[each.variable].insert(protocol.terms[id].action);
    }
  }
  // An event that has a key in two places can count for the rules of another branch than its own.
  bool crosses_branches = false;
  for (const KeyId key : protocol.keys.ids()) crosses_branches |= has_rules[key] && places[key] > 1;
  are_independent =
      all.empty() ||
      (llvm::all_of(all, [&](TermId id) { return keeps_to_itself(protocol, id, changing); }) &&
       has_separate_rules(protocol, alphabet, all) && !shares_outer_rules(protocol, all) &&
       !crosses_branches && !starts_handler(protocol) && !has_unsteady_guard(protocol, changing));
}

KeyCounts values_for_pattern(const Protocol& protocol, const Alphabet& alphabet, TermId pattern) {
  constexpr std::size_t most = 1'000'000;
  const auto mentions = [&](MessageId message, KeyId key) {
    return llvm::any_of(alphabet.symbols_of[message], [&](SymbolId symbol) {
      return llvm::any_of(alphabet.symbols[symbol].messages,
                          [&](MessageId id) { return mention_of(protocol.messages[id], key); });
    });
  };
  // A match may skip events, so it can leave out what is optional, and need not go round a loop.
  // It may still have to pass through every definition of a loop once, so those are added up.
  const Digraph graph = part_graph(protocol);
  const std::vector<std::uint32_t> component = components(graph);
  const std::vector<std::uint32_t> order = successors_first(graph);
  KeyCounts counts;
  for (const KeyId key : protocol.keys.ids()) {
    std::vector<std::size_t> events(graph.size());
    for (const std::uint32_t number : order) {
      const Term& term = protocol.terms[id_at<TermId>(number)];
      std::size_t own = term.kind == Term::Kind::message && mentions(term.message, key) ? 1 : 0;
      for (const std::uint32_t part : graph[number]) {
        const std::size_t inner =
            component[part] == component[number] ? 0 : events[component[part]];
        own = term.kind == Term::Kind::choice ? std::max(own, inner) : own + inner;
      }
      if (term.kind == Term::Kind::option || term.kind == Term::Kind::star) continue;
      events[component[number]] = std::min(most, events[component[number]] + own);
    }
    counts.add(std::max<std::size_t>(1, events[component[index(pattern)]]));
  }
  return counts;
}

std::set<VariableId> lets_in(const Protocol& protocol, TermId root) {
  const IdVector<TermId, bool> inside = reached_terms(protocol, {root});
  std::set<VariableId> lets;
  for (const TermId id : protocol.terms.ids()) {
    if (!inside[id] || protocol.terms[id].kind != Term::Kind::let) continue;
    for (const Assignment& each : protocol.expressions[protocol.terms[id].action].assignments)
      lets.insert(each.variable);
  }
  return lets;
}

}  // namespace gtc
