#include "compiler/pictures/outline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/driver/make_dfa.h"
#include "compiler/keys/type_copy.h"
#include "compiler/model/lowering.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/pictures/graph_diagram.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

std::string constraint_text(const Protocol& protocol, const Constraint& constraint) {
  const auto name_of = [&](MessageId id) { return protocol.messages[id].name; };
  return concat("constraint ", name_of(constraint.subject), " after ",
                to_text(protocol, constraint.condition), constraint.since.empty() ? "" : " since ",
                llvm::join(texts_of(constraint.since, name_of), ", "),
                constraint.initially_unlocked ? " initially unlocked" : "");
}

class OutlineBuilder {
 public:
  OutlineBuilder(std::shared_ptr<const Protocol> source, const Vocabulary& lowered,
                 const OutlineOptions& options, const Budget& budget)
      : source_(*source),
        lowered_(lowered),
        options_(options),
        budget_(budget),
        outline_{std::move(source), lowered.alphabet().symbols.size()},
        levels_of_(source_.messages.size()) {}

  Outline build() && {
    add_level(source_.main, {});
    place_rules();
    for (std::size_t level = 0; level < types_.size(); ++level) add_graph(level);
    return std::move(outline_);
  }

 private:
  /// Adds the level whose type is `root`, and those inside it.
  std::size_t add_level(TermId root, Outline::Level level) {
    const std::size_t number = types_.size();
    outline_.levels.emplace_back();
    types_.push_back(copy_reached(source_, root));
    for (const Term& term : types_.back().terms) {
      if (term.kind == Term::Kind::message) level.messages.push_back(term.message);
    }
    for (const MessageId message : sorted_set(level.messages))
      levels_of_[message].push_back(number);

    for (const TypeCopy::Each each : std::vector(types_.back().eaches)) {
      Outline::Level inner{.text = TypeWriter(source_, 200).term(each.original).text,
                           .keys = level.keys};
      std::vector<std::string> names;
      TermId body = each.original;
      for (; source_.terms[body].kind == Term::Kind::each; body = source_.terms[body].operands[0]) {
        inner.keys.push_back(source_.terms[body].key);
        names.push_back(source_.keys[inner.keys.back()].name);
      }
      inner.title = "each " + llvm::join(names, ", ");
      if (const std::size_t uses = ++title_uses_[inner.title]; uses > 1)
        inner.title += concat(" #", uses);
      level.inner.push_back(add_level(body, std::move(inner)));
      llvm::append_range(level.messages, outline_.levels[level.inner.back()].messages);
    }
    level.messages = sorted_set(std::move(level.messages));
    outline_.levels[number] = std::move(level);
    return number;
  }

  /// The level that can show a rule about `subject` which has these keys and other messages: the
  /// one that has just those keys, and takes all of those messages that any level takes.
  std::optional<std::size_t> level_of_rule(MessageId subject, const Keys& keys,
                                           const std::vector<MessageId>& others) const {
    const std::vector<std::size_t>& own = levels_of_[subject];
    const auto is_elsewhere = [&](MessageId other) {
      return !levels_of_[other].empty() && levels_of_[other] != own;
    };
    if (own.size() != 1 || llvm::any_of(others, is_elsewhere) ||
        !std::ranges::equal(sorted_set(outline_.levels[own.front()].keys), keys))
      return std::nullopt;
    return own.front();
  }

  void place_rules() {
    for (const Constraint& constraint : source_.constraints) {
      std::vector<MessageId> others = constraint.awaited;
      llvm::append_range(others, constraint.since);
      const auto level = level_of_rule(constraint.subject, constraint.keys, others);
      constraint_levels_.add(level);
      if (!level && !levels_of_[constraint.subject].empty())
        outline_.rules.push_back(constraint_text(source_, constraint));
    }
    for (const Timer& timer : source_.timers) {
      // An event arms a timer whichever message takes it.
      std::vector<MessageId> others;
      for (const SymbolId symbol : lowered_.alphabet().symbols_of_any(timer.starts))
        llvm::append_range(others, lowered_.alphabet().symbols[symbol].messages);
      const auto level =
          timer.timeout ? level_of_rule(*timer.timeout, timer.keys, others) : std::nullopt;
      timer_levels_.add(level);
      if (!level && timer.timeout && !levels_of_[*timer.timeout].empty()) {
        outline_.rules.push_back(concat("timeout ", source_.messages[*timer.timeout].name, " = ",
                                        to_text(source_, timer)));
      }
    }
  }

  void keep_own_rules(std::size_t level, Protocol& protocol) const {
    protocol.constraints = {};
    for (const ConstraintId id : source_.constraints.ids()) {
      if (constraint_levels_[id] == level) protocol.constraints.add(source_.constraints[id]);
    }
    for (const TimerId id : source_.timers.ids()) {
      protocol.timers[id].keys.clear();
      // The timeout is then a message that can come wherever the type has it.
      if (timer_levels_[id] != level) protocol.timers[id].timeout.reset();
    }
  }

  /// Whether leaving an `each` is worth a condition: some branch may be unable to end, or the
  /// `each` can start afresh with no other event in between.
  bool has_condition_to_leave(TermId each) const {
    return llvm::any_of(lowered_.protocol().lowering->eaches, [&](const LoweredEach& made) {
      return made.term == each && (made.unended || made.guarded || made.is_reset_on_entry);
    });
  }

  /// Replaces an `each` by `Box = event : Box + [it can end]`, where `event` is a new symbol.
  void replace_by_symbol(TypeCopy::Each each, Outline::Level& box, Protocol& protocol,
                         Alphabet& alphabet) const {
    const Span span = protocol.terms[each.copy].span;
    const std::string name = "an event of " + box.title;
    const MessageId message = protocol.messages.add(
        {.name = name, .span = span, .labels = {{name}}, .description = box.text});
    const SymbolId symbol = alphabet.symbols.add({name, {message}});
    alphabet.symbols_of.add({symbol});
    alphabet.own_symbol.add(symbol);

    Term last{Term::Kind::end, span};
    if (has_condition_to_leave(each.original)) {
      box.can_end = protocol.expression_of(
          protocol.variables.add({box.title + " can end", span, FieldType::boolean}));
      last = {.kind = Term::Kind::guard,
              .span = span,
              .action = protocol.expressions.action(box.can_end)};
    }
    const DefinitionId loop = protocol.definitions.add({box.title + " { ... }", span});
    protocol.terms[each.copy] = {.kind = Term::Kind::reference, .span = span, .definition = loop};
    const TermId event =
        protocol.terms.add({.kind = Term::Kind::message, .span = span, .message = message});
    const TermId step = protocol.terms.add({Term::Kind::sequence, span, {event, each.copy}});
    const TermId leave = protocol.terms.add(last);
    protocol.definitions[loop].body = protocol.terms.add({Term::Kind::choice, span, {step, leave}});
  }

  /// Lets a branch end before its first event, as it can already if it waits only for inner ones.
  void make_optional(Protocol& protocol) const {
    const ExprId ending =
        protocol.expressions.substitute(endings(protocol)[protocol.main], [&](ExprId leaf) {
          const Expr& read = protocol.expressions[leaf];
          return read.op == Op::variable && read.number >= source_.variables.size() ? ExprId::yes
                                                                                    : leaf;
        });
    if (ending == ExprId::yes) return;
    protocol.main = protocol.terms.add(
        {Term::Kind::option, protocol.terms[protocol.main].span, {protocol.main}});
  }

  void add_graph(std::size_t number) {
    Outline::Level& level = outline_.levels[number];
    const auto protocol = std::make_shared<Protocol>(source_);
    Alphabet alphabet = lowered_.alphabet();
    types_[number].swap_with(*protocol);
    protocol->assertions.clear();
    keep_own_rules(number, *protocol);
    for (const auto& [each, box] : llvm::zip(types_[number].eaches, level.inner))
      replace_by_symbol(each, outline_.levels[box], *protocol, alphabet);
    types_[number] = {};
    if (number != 0) make_optional(*protocol);

    const Vocabulary vocabulary(protocol, std::move(alphabet), lowered_.span());
    PackedSystem system(vocabulary.protocol(), vocabulary.alphabet(), budget_);
    Automaton graph;
    if (options_.raw) {
      Exploration explored = explore(system, budget_, options_.depth);
      check_drawn_size(explored.graph.state_count() - 1);
      for (const StateId state : explored.graph.states())
        level.raw_states.push_back(raw_lines(system, explored.states[index(state)]));
      graph = std::move(explored.graph);
    } else {
      graph = driver::control_automaton(system, budget_);
    }
    level.graph = std::make_shared<const Dfa>(vocabulary.with_labels_of(system), std::move(graph));
  }

  const Protocol& source_;
  const Vocabulary& lowered_;
  const OutlineOptions& options_;
  const Budget& budget_;
  Outline outline_;
  /// The type of each level.
  std::vector<TypeCopy> types_;
  /// The levels that take each message themselves, and those that show each rule.
  IdVector<MessageId, std::vector<std::size_t>> levels_of_;
  IdVector<ConstraintId, std::optional<std::size_t>> constraint_levels_;
  IdVector<TimerId, std::optional<std::size_t>> timer_levels_;
  std::map<std::string, std::size_t> title_uses_;
};

}  // namespace

bool is_outlined(const driver::CheckResult& result) {
  return result.vocabulary && result.vocabulary->protocol().expressions.collection_count() != 0;
}

Outline make_outline(const driver::Spec& spec, const driver::CheckResult& result,
                     const OutlineOptions& options, const Budget& budget) {
  return OutlineBuilder(result.view ? result.view : spec.as<driver::GlobalType>()->protocol,
                        *result.vocabulary, options, budget)
      .build();
}

Outline make_outline(const driver::GlobalType& type, const Vocabulary& lowered,
                     const Budget& budget) {
  return OutlineBuilder(type.protocol, lowered, {}, budget).build();
}

Outline outline_of(std::shared_ptr<const Dfa> dfa) {
  const std::size_t symbol_count = dfa->alphabet().symbols.size();
  return {nullptr, symbol_count, {{.graph = std::move(dfa)}}};
}

}  // namespace gtc
