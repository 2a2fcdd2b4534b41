#include "compiler/instance/checks/run_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/checks/replay.h"
#include "compiler/data/elements.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/items.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

std::string cells_text(llvm::ArrayRef<Literal> cells) {
  return describe_tuple(texts_of(cells, [](const Literal& cell) { return to_text(cell); }));
}

std::string rows_text(const Collection& collection, const std::vector<Literals>& rows) {
  const std::vector<std::string> texts = texts_of(rows, [&](llvm::ArrayRef<Literal> row) {
    if (collection.kind != Collection::Kind::map) return cells_text(row);
    return concat(cells_text(row.take_front(collection.key_columns)), ": ",
                  cells_text(row.drop_front(collection.key_columns)));
  });
  const bool is_list = collection.kind == Collection::Kind::list;
  return concat(collection.name, is_list ? " = [" : " = {", abridged(texts, 12),
                is_list ? "]" : "}");
}

bool takes(const Replay& replay, const Offer& offer, Label label, Words target) {
  return !offer.is_locked && matches(replay.system().alphabet(), offer, label.symbol) &&
         llvm::any_of(replay.system().cases(offer, label.symbol), [&](const OfferCase& each) {
           return each.action == label.action && replay.is_like(each.target, target);
         });
}

}  // namespace

InstanceRun::InstanceRun(FiniteInstance& instance, const InstanceGraph& graph, const Run& run)
    : instance_(instance), graph_(graph), run_(run), state_(instance.system().initial()) {
  for (const CopyId id : instance.copies().copies.ids()) first_places_.add(id);
  StateId source = Automaton::initial;
  for (const Run::Step& step : run.steps) follow(std::exchange(source, step.edge.target), step);
}

void InstanceRun::follow(StateId source, const Run::Step& step) {
  const Copies& copies = instance_.copies();
  PackedSystem& system = instance_.system();
  const FiniteInstance::SortedStep sorted = instance_.step_behind(graph_, source, step.edge);
  const Origin origin = copies.origins[sorted.occurrence];
  const SymbolId symbol = system.labels()[sorted.label].symbol;
  if (trace_.size() + 1 == run_.steps.size()) last_term_ = source_of(sorted.occurrence);

  Sample& event = events_.emplace_back(Sample{symbol, step.parts});
  complete(symbol, event.parts);
  const Message& message =
      copies.protocol.messages[copies.protocol.terms[sorted.occurrence].message];
  for (CopyId id = origin.copy; id != CopyId::outside; id = copies.copies[id].outer) {
    const KeyId key = copies.protocol.terms[copies.copies[id].each].key;
    if (instance_.facts().is_read[key]) continue;
    for (const auto& [part, value] :
         llvm::zip(key_values(copies.protocol, *mention_of(message, key)), value_of(id)))
      event.parts[instance_.expressions()[part].number] = value;
  }

  // Take the same step with the copy that has this place now.
  FiniteInstance::Step taken = sorted;
  for (const FiniteInstance::Step& each : instance_.steps(system.front(state_))) {
    const Origin own = copies.origins[each.occurrence];
    std::vector<Word> target = each.target;
    sort_copies(copies, system, target);
    if (own.source != origin.source || own.copy != first_places_[origin.copy] ||
        system.labels()[each.label].symbol != symbol ||
        !std::ranges::equal(target, graph_.words_of(step.edge.target)))
      continue;
    taken = each;
    if (each.label == sorted.label) break;
  }
  trace_.push_back(taken.label);
  state_ = std::move(taken.target);
  const IdVector<CopyId, CopyId> before = first_places_;
  for (const CopyId id : IdRange<CopyId>(sorted.moves.size()))
    first_places_[id] = before[sorted.moves[index(id)]];
}

/// Gives every part a value, packs the event's collections, and rounds the time to what a log has.
void InstanceRun::complete(SymbolId symbol, Literals& parts) const {
  Expressions& expressions = instance_.expressions();
  while (parts.size() < expressions.part_count())
    parts.push_back(zero_of(expressions[id_at<PartId>(parts.size())].type));
  for (const CollectionId id : expressions.collections()) {
    const std::optional<PartId> part = expressions[id].part;
    if (!part) continue;
    Literals items;
    if (instance_.conditions().examples.parts(symbol).contains(
            expressions.part(expressions[*part]))) {
      for (const Literals& row : instance_.slots().rows_in(id, parts)) items.push_back(row.front());
    }
    parts[index(*part)] = pack_items(items);
  }
  if (const std::optional<PartId> now = expressions.clock_part(Op::now)) {
    auto& seconds = std::get<double>(parts[index(*now)]);
    seconds = std::round(seconds * 1e6) / 1e6;
  }
}

void InstanceRun::add_event(SymbolId symbol, const std::string& name, Literals parts,
                            Fault& fault) const {
  const Protocol& protocol = instance_.protocol();
  const Expressions& expressions = protocol.expressions;
  complete(symbol, parts);
  std::set<ExprId> read = instance_.conditions().examples.parts(symbol);
  std::erase_if(read, [&](ExprId leaf) {
    return is_hidden_part(expressions[id_at<PartId>(expressions[leaf].number)]);
  });
  std::string values = describe_values(protocol, read, {}, to_values(parts));
  if (const std::optional<PartId> now = expressions.clock_part(Op::now))
    values += concat(values.empty() ? "" : ", ", "now = ", to_text(parts[index(*now)]));
  fault.error.trace->push_back(name);
  fault.error.run.push_back(values.empty() ? name : concat(name, "(", values, ")"));
  fault.counterexample->events.push_back({symbol, std::move(parts)});
}

Fault InstanceRun::fault(Code code) const {
  const Protocol& source = instance_.source();
  Literals start = run_.start;
  start.resize(source.variables.size());
  Fault fault{{.code = code,
               .trace = std::vector<std::string>(),
               .inputs = describe_inputs(source, to_values(start))},
              trace_};
  fault.counterexample = {std::move(start), {}};
  for (const auto& [label, event] : llvm::zip(trace_, events_))
    add_event(event.symbol, instance_.name_of(label), event.parts, fault);
  if (!run_.is_shortest) add_note(fault.error, "there may be a shorter trace");
  return fault;
}

/// The tables have one term for all those of a copy that are written alike. A replay tells which of
/// them the run came to.
const Term& InstanceRun::source_of(TermId term, const FiniteInstance::Step* step) const {
  const Copies& copies = instance_.copies();
  const Origin origin = copies.origins[term];
  const IdVector<TermId, TermId> alike = first_alike(instance_.source());
  if (std::ranges::count(alike, alike[origin.source]) == 1)
    return instance_.source().terms[origin.source];
  const Replay replay(instance_.system(), trace_, instance_.budget());
  std::vector<TermId> next;
  for (const std::vector<Word>& state : replay.states()) {
    if (!replay.is_like(state, state_)) continue;
    const Front front = replay.system().front(state);
    for (const Offer& offer : front.offers) {
      if (step == nullptr ||
          takes(replay, offer, instance_.conditions().label(step->label), step->target))
        next.push_back(offer.occurrence);
    }
    for (const PendingGuard& guard : front.guards) next.push_back(guard.occurrence);
  }
  const auto same = llvm::find_if(next, [&](TermId each) {
    const Origin own = copies.origins[each];
    return own.copy == first_places_[origin.copy] && alike[own.source] == alike[origin.source];
  });
  return instance_.source()
      .terms[same == next.end() ? origin.source : copies.origins[*same].source];
}

bool InstanceRun::holds(ExprId condition) const {
  return Evaluator(instance_.expressions(), to_values(run_.end))
      .holds(instance_.slots().scalar(condition));
}

std::string InstanceRun::describe(const std::set<ExprId>& leaves) const {
  const Protocol& protocol = instance_.protocol();
  const Expressions& expressions = protocol.expressions;
  std::set<ExprId> variables;
  std::vector<std::string> texts{""};
  for (const ExprId leaf : leaves) {
    if (expressions[leaf].op == Op::variable) variables.insert(leaf);
    if (expressions[leaf].op != Op::collection || expressions[leaf].reads_event) continue;
    const CollectionId id = expressions.collection_id(leaf);
    texts.push_back(rows_text(expressions[id], instance_.slots().rows_in(id, run_.end)));
  }
  texts.front() = describe_values(protocol, variables, to_values(run_.end));
  std::erase(texts, "");
  return llvm::join(texts, ", ");
}

/// A value that is an input has moved with its copy, and a constant has stayed behind.
Literals InstanceRun::value_of(CopyId copy) const {
  const IdVector<CopyId, Copy>& copies = instance_.copies().copies;
  Literals columns;
  for (const auto& [here, first] :
       llvm::zip(copies[copy].value, copies[first_places_[copy]].value)) {
    const Expr& column = instance_.expressions()[here];
    columns.push_back(column.op == Op::variable ? run_.end[column.number]
                                                : instance_.expressions()[first].literal);
  }
  return columns;
}

std::string InstanceRun::describe(CopyId copy) const {
  const Copies& copies = instance_.copies();
  std::vector<std::string> texts;
  for (; copy != CopyId::outside; copy = copies.copies[copy].outer) {
    const Key& key = copies.protocol.keys[copies.protocol.terms[copies.copies[copy].each].key];
    const Literals columns = value_of(copy);
    const Literal& value =
        columns.size() == 1 ? columns.front() : columns[std::get<bool>(columns.front()) ? 1 : 2];
    texts.insert(texts.begin(), concat(key.name, " = ", to_text(value)));
  }
  return llvm::join(texts, ", ");
}

}  // namespace gtc
