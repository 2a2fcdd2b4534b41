#include "compiler/instance/copies.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/instance/copied_rules.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// No field of a spec can have this in its name, since a spec is valid UTF-8.
constexpr char hidden_mark = '\xff';

/// The values that some message treats specially, and that a key's constants must avoid.
std::set<Literal> special_values(const Protocol& protocol) {
  std::set<Literal> found;
  for (const Role& role : protocol.roles) found.emplace(role.name);
  for (const Message& message : protocol.messages) {
    for (const FieldPattern& field : message.fields) {
      for (const FieldPattern::Accepted& accepted : field.accepts) {
        if (const auto* value = std::get_if<Literal>(&accepted)) found.insert(*value);
      }
    }
  }
  return found;
}

std::vector<KeyColumns> constant_values(const Protocol& protocol, const Key& key,
                                        std::size_t count) {
  Expressions& expressions = protocol.expressions;
  const std::set<Literal> special = special_values(protocol);
  const bool is_text = key.type == Key::Type::string || key.type == Key::Type::role;
  std::vector<KeyColumns> values;
  for (std::int64_t n = 1; values.size() < count; ++n) {
    const Literal value = is_text ? Literal(concat(key.name, n)) : Literal(n);
    if (special.contains(value)) continue;
    values.push_back({expressions.literal(value)});
    if (key.type == Key::Type::integer_or_string)
      values.back() = {ExprId::yes, values.back().front(), expressions.literal(std::string())};
  }
  return values;
}

std::vector<KeyColumns> unknown_values(Copies& copies, const Key& key, std::size_t count) {
  Protocol& protocol = copies.protocol;
  Expressions& expressions = protocol.expressions;
  std::vector<KeyColumns> values;
  while (values.size() < count) {
    KeyColumns value;
    for (const FieldType type : key_columns(key))
      value.push_back(protocol.expression_of(protocol.variables.add({key.name, key.span, type})));
    for (const KeyColumns& earlier : values) {
      llvm::SmallVector<ExprId> differences;
      for (const auto& [left, right] : llvm::zip(earlier, value))
        differences.push_back(expressions.make(Op::unequal, {left, right}));
      copies.are_distinct = expressions.all({copies.are_distinct, expressions.any(differences)});
    }
    values.push_back(std::move(value));
  }
  return values;
}

class BranchCopier {
 public:
  BranchCopier(const Protocol& source, const KeyFacts& facts, bool allows_symmetry, Copies& copies)
      : source_(source),
        facts_(facts),
        allows_symmetry_(allows_symmetry),
        copies_(copies),
        protocol_(copies.protocol),
        expressions_(protocol_.expressions),
        endings_(endings(protocol_)),
        rules_(source, copies) {}

  void run() {
    copies_.copies.add({});
    for (const TermId id : source_.terms.ids()) copies_.origins.add({id});
    protocol_.main = copy_type(source_.main, {});
    read_all_keys();
    rules_.finish();
  }

 private:
  /// What a term's place in the forks of copies means for it.
  struct Scope {
    CopyId copy = CopyId::outside;
    KeyNumbers numbers = {};
    /// The tracked values that those numbers choose among, unless they are those of the key.
    std::map<KeyId, std::vector<KeyColumns>> values = {};
    /// What stands for each `let` of the branches around the term.
    std::map<VariableId, ExprId> lets = {};
  };

  CopyKind kind_of(const KeyNumbers& numbers) const {
    CopyKind latest = CopyKind::tracked;
    for (const auto& [key, number] : numbers) {
      const std::size_t tracked = copies_.values[key].size();
      if (number >= tracked)
        latest = std::max(latest, number == tracked ? CopyKind::spare : CopyKind::others);
    }
    return latest;
  }

  TermId add(Term term, TermId source, const Scope& scope) {
    if (protocol_.terms.size() > source_.terms.size() + max_expansion ||
        copies_.copies.size() > max_branch_copies) {
      throw TooLarge("the type is too large once each branch is written out for each key",
                     "lower `--set-size`, or nest fewer `each`");
    }
    // The tables merge terms that are written alike. A copied term has no other use for `key`, so
    // that holds the number of its copy, which keeps the copies apart.
    term.key = id_at<KeyId>(index(scope.copy) + 1);
    copies_.origins.add({source, scope.copy, kind_of(scope.numbers)});
    return protocol_.terms.add(std::move(term));
  }

  TermId combine(Term::Kind kind, llvm::ArrayRef<TermId> operands, TermId source,
                 const Scope& scope) {
    if (kind == Term::Kind::choice && operands.size() == 1) return operands.front();
    return add({kind, source_.terms[source].span, {operands.begin(), operands.end()}}, source,
               scope);
  }

  void add_lets(const Term& term, Scope& scope) {
    for (const Assignment& each : expressions_[term.action].assignments) {
      const VariableId own = protocol_.variables.add(source_.variables[each.variable]);
      copies_.lets.emplace(own, std::pair(each.variable, scope.copy));
      copies_.copies[scope.copy].variables.push_back(own);
      scope.lets[each.variable] = protocol_.expression_of(own);
    }
  }

  TermId copy_type(TermId root, Scope scope) {
    const std::set<TermId> terms = terms_outside_each(source_, root);
    std::map<DefinitionId, DefinitionId> definitions;
    for (const TermId id : terms) {
      const Term& term = source_.terms[id];
      if (term.kind == Term::Kind::let && scope.copy != CopyId::outside) add_lets(term, scope);
      if (term.kind == Term::Kind::reference && !definitions.contains(term.definition))
        definitions[term.definition] =
            protocol_.definitions.add(source_.definitions[term.definition]);
    }
    std::map<TermId, TermId> made;
    for (const TermId id : terms) {
      Term term = source_.terms[id];
      if (term.kind == Term::Kind::each || term.kind == Term::Kind::message) {
        made[id] = term.kind == Term::Kind::each ? copy_each(id, scope) : copy_message(id, scope);
        continue;
      }
      for (TermId& operand : term.operands) operand = made.at(operand);
      if (term.kind == Term::Kind::reference) term.definition = definitions.at(term.definition);
      term.action = renamed(term.action, scope, ExprId::yes);
      made[id] = add(std::move(term), id, scope);
    }
    for (const auto& [original, copy] : definitions)
      protocol_.definitions[copy].body = made.at(source_.definitions[original].body);
    return made.at(root);
  }

  bool is_symmetric(TermId each) const {
    const IdVector<TermId, bool> inside = reached_terms(source_, {each});
    for (const TermId id : source_.terms.ids()) {
      const Term& term = source_.terms[id];
      if (inside[id] && term.kind == Term::Kind::each && facts_.has_rules[term.key]) return false;
    }
    return allows_symmetry_;
  }

  const std::vector<KeyColumns>& values_in(const Scope& scope, KeyId key) const {
    return scope.values.contains(key) ? scope.values.at(key) : copies_.values[key];
  }

  CopyId add_copy(TermId each, const Scope& scope, bool symmetric) {
    const KeyId key = source_.terms[each].key;
    Copy copy{each, scope.numbers.at(key), scope.copy, kind_of(scope.numbers)};
    if (copy.number >= copies_.values[key].size()) return copies_.copies.add(std::move(copy));
    copy.value = values_in(scope, key)[copy.number];
    copy.is_symmetric = symmetric;
    for (const ExprId column : copy.value) {
      if (symmetric && expressions_[column].op == Op::variable)
        copy.variables.push_back(id_at<VariableId>(expressions_[column].number));
    }
    return copies_.copies.add(std::move(copy));
  }

  TermId copy_each(TermId id, Scope outer) {
    const Term& each = source_.terms[id];
    const TermId body = each.operands.front();
    const std::size_t count = copies_.values[each.key].size();
    const bool symmetric = is_symmetric(id);
    if (symmetric && facts_.is_read[each.key])
      outer.values[each.key] = unknown_values(copies_, source_.keys[each.key], count);
    std::vector<TermId> branches;
    std::vector<CopyId> ids;
    for (std::size_t number = 0; number <= count + 1; ++number) {
      Scope scope = outer;
      scope.numbers[each.key] = number;
      scope.copy = ids.emplace_back(add_copy(id, scope, symmetric));
      if (number > count) {
        branches.push_back(copy_for_others(body, std::move(scope)));
        continue;
      }
      // An option around a loop would give the branch a second state that is as good as new.
      const TermId branch = copy_type(body, scope);
      branches.push_back(
          endings_[body] == ExprId::yes ? branch : combine(Term::Kind::option, branch, id, scope));
    }
    const TermId fork = combine(Term::Kind::fork, branches, id, outer);
    copies_.forks.emplace(fork, std::move(ids));
    return fork;
  }

  /// Any number of the messages in `body`, in any order, with any values of its `let`s.
  TermId copy_for_others(TermId body, Scope scope) {
    for (const VariableId id : lets_in(source_, body)) {
      scope.lets[id] =
          hidden_part(expressions_, concat("let ", index(id)), source_.variables[id].type);
    }
    const IdVector<TermId, bool> inside = reached_terms(source_, {body});
    const IdVector<TermId, TermId> alike = first_alike(source_);
    std::set<TermId> seen;
    std::vector<TermId> messages;
    for (const TermId id : source_.terms.ids()) {
      if (inside[id] && source_.terms[id].kind == Term::Kind::message &&
          seen.insert(alike[id]).second)
        messages.push_back(copy_message(id, scope));
    }
    if (messages.empty()) return combine(Term::Kind::end, {}, body, scope);
    return combine(Term::Kind::star, combine(Term::Kind::choice, messages, body, scope), body,
                   scope);
  }

  /// Outside its `each`, a key can have any value. That matters only to a keyed constraint or
  /// timeout, and the term then becomes a choice among the values.
  TermId copy_message(TermId id, const Scope& scope) {
    Term term = source_.terms[id];
    for (const KeyId key : rules_.keys_of(term.message)) {
      if (scope.numbers.contains(key)) continue;
      std::vector<TermId> choices;
      for (std::size_t number = 0; number <= copies_.values[key].size() + 1; ++number) {
        Scope narrower = scope;
        narrower.numbers[key] = number;
        choices.push_back(copy_message(id, narrower));
      }
      return combine(Term::Kind::choice, choices, id, scope);
    }
    llvm::SmallVector<ExprId> tests;
    for (const Mention& mention : source_.messages[term.message].mentions) {
      if (!scope.numbers.contains(mention.key)) continue;
      tests.push_back(test_of_key(copies_, mention, values_in(scope, mention.key),
                                  scope.numbers.at(mention.key)));
    }
    if (kind_of(scope.numbers) == CopyKind::others) {
      const ExprId own = expressions_.literal(static_cast<std::int64_t>(protocol_.terms.size()));
      tests.push_back(expressions_.make(Op::equal, {copies_.which_other, own}));
    }
    term.message = rules_.variant(term.message, scope.numbers);
    term.action = renamed(term.action, scope, expressions_.all(tests));
    return add(std::move(term), id, scope);
  }

  /// The action on the scope's own `let`s, with one more condition.
  ActionId renamed(ActionId id, const Scope& scope, ExprId test) {
    const auto own = [&](ExprId leaf) {
      const auto found = scope.lets.find(id_at<VariableId>(expressions_[leaf].number));
      return expressions_[leaf].op == Op::variable && found != scope.lets.end() ? found->second
                                                                                : leaf;
    };
    Assignments assignments;
    for (const auto [variable, value] : expressions_[id].assignments) {
      const Expr& target = expressions_[own(protocol_.expression_of(variable))];
      if (target.op != Op::variable) continue;
      assignments.push_back(
          {id_at<VariableId>(target.number), expressions_.substitute(value, own)});
    }
    return expressions_.action(
        expressions_.all({test, expressions_.substitute(expressions_.condition(id), own)}),
        std::move(assignments), expressions_.substitute(expressions_[id].updates, own));
  }

  /// Adds a term that nothing reaches for each mention of a key. Every key then counts as read, so
  /// that each event of a counterexample gets a value for it.
  void read_all_keys() {
    for (const MessageId id : source_.messages.ids()) {
      for (const Mention& mention : source_.messages[id].mentions) {
        add({.kind = Term::Kind::message,
             .span = source_.messages[id].span,
             .message = id,
             .action = expressions_.action(
                 test_of_key(copies_, mention, copies_.values[mention.key], 0))},
            source_.main, {});
      }
    }
  }

  const Protocol& source_;
  const KeyFacts& facts_;
  bool allows_symmetry_;
  Copies& copies_;
  Protocol& protocol_;
  Expressions& expressions_;
  IdVector<TermId, ExprId> endings_;
  CopiedRules rules_;
};

}  // namespace

ExprId hidden_part(Expressions& expressions, std::string_view name, FieldType type) {
  return expressions.part({EventPart::Kind::field, concat(hidden_mark, name), type});
}

bool is_hidden_part(const EventPart& part) { return part.name.starts_with(hidden_mark); }

KeyNumbers Copies::numbers_of(CopyId id) const {
  KeyNumbers numbers;
  for (; id != CopyId::outside; id = copies[id].outer)
    numbers.emplace(protocol.terms[copies[id].each].key, copies[id].number);
  return numbers;
}

ActionId Copies::as_written(ActionId action) const {
  Expressions& expressions = protocol.expressions;
  llvm::SmallVector<ExprId> kept = expressions.conjuncts(expressions.condition(action));
  llvm::erase_if(kept, [&](ExprId conjunct) { return key_tests.contains(conjunct); });
  return expressions.action(expressions.all(kept), expressions[action].assignments,
                            expressions[action].updates);
}

Copies copy_branches(const Protocol& source, const Alphabet& alphabet, const KeyFacts& facts,
                     const Bounds& bounds) {
  Copies copies{source, alphabet};
  Protocol& protocol = copies.protocol;
  copies.which_other = hidden_part(protocol.expressions, "other", FieldType::integer);
  for (const KeyId id : source.keys.ids()) {
    const Key& key = source.keys[id];
    const std::size_t count = bounds.values[id];
    copies.values.add(facts.is_read[id] && facts.eaches[id] != 0
                          ? unknown_values(copies, key, count)
                          : constant_values(protocol, key, count));
  }
  BranchCopier(source, facts, bounds.allows_symmetry, copies).run();
  protocol.assumptions.push_back({copies.are_distinct, source.terms[source.main].span});
  return copies;
}

}  // namespace gtc
