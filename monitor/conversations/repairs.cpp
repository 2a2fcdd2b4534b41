#include "monitor/conversations/repairs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/record_coding.h"

namespace gtc::monitor {
namespace {

/// With more expected messages than this, none is tried as the missing one.
constexpr std::size_t most_missing = 32;

/// Values to try for the fields of a missing event, which its condition may read.
Values likely_values(const MonitorProgram& program, const State& state) {
  constexpr std::size_t most_variables = 4;
  if (!program.has_data()) return {gt::Value()};
  Values values{gt::Value(), 1, 1'000'000, "?"};
  const Valuation variables = program.values_in(state->alternatives.front());
  for (const gt::Value& each : llvm::ArrayRef<gt::Value>(variables).take_front(most_variables)) {
    values.push_back(each);
    if (each.type() == gt::Value::Type::integer &&
        each.integer() < std::numeric_limits<std::int64_t>::max())
      values.emplace_back(each.integer() + 1);
  }
  return values;
}

}  // namespace

Repairs::Repairs(RecordLoop& loop, LazyDfa& dfa, const State& start,
                 const EventClassifier& classifier, const RoleBindings& roles)
    : loop_(loop),
      dfa_(dfa),
      start_(start),
      classifier_(classifier),
      roles_(roles),
      slots_(loop.mapping().wanted_slots(/*with_shown=*/false)),
      is_on_(loop.options().each.empty() &&
             llvm::none_of(program_.protocol().timers,
                           [](const Timer& each) { return each.timeout; })) {}

std::optional<NameId> Repairs::take_as_bound(State& state, const Observation& seen,
                                             const Bindings& bindings, const Event& event) {
  const Route route = roles_.is_literal() ? seen.route : roles_.roles(seen.route, bindings);
  Values parts;
  for (const SymbolId symbol : classifier_.symbols(seen, route)) {
    classifier_.read_parts(seen, route, symbol, parts);
    program_.stamp(parts, event.time, event.position);
    gt::Reason reason{};
    std::tie(reason, state) = dfa_.peek(std::exchange(state, nullptr), symbol, parts);
    if (reason == gt::Reason::accepted) return dfa_.accepted_name(symbol);
  }
  return std::nullopt;
}

/// Moves the repair on by the event, and returns what that was taken as. Nothing if it is refused.
std::optional<NameId> Repairs::take(Repair& repair, const Event& event) {
  Observation seen;
  if (classifier_.observe(event.record, seen) != nullptr) return std::nullopt;
  if (loop_.options().reuses_keys && program_.inputs().empty() && dfa_.is_finished(repair.state)) {
    repair.state = start_;
    repair.bindings.clear();
  }
  if (!roles_.is_literal()) {
    for (Bindings& grown : roles_.extensions(seen, repair.bindings)) {
      const std::optional<NameId> name = take_as_bound(repair.state, seen, grown, event);
      if (!name) continue;
      repair.bindings = std::move(grown);
      return name;
    }
  }
  return take_as_bound(repair.state, seen, repair.bindings, event);
}

/// The same for an event that the log lacks. It has the fields of the refused one, which are likely
/// to have its keys, and likely values for the others. Failing that, it has likely values for all.
std::optional<NameId> Repairs::take_missing(State& state, SymbolId symbol, const Event& refused) {
  Observation seen;
  classifier_.observe(refused.record, seen);
  Values known;
  classifier_.read_parts(seen, seen.route, symbol, known);
  program_.stamp(known, refused.time, refused.position);
  const Expressions& expressions = program_.protocol().expressions;
  const Values values = likely_values(program_, state);
  for (const bool keeps_known : {true, false}) {
    for (const gt::Value& value : values) {
      Values parts = known;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const EventPart& part = expressions[id_at<PartId>(i)];
        const bool is_kept = keeps_known && parts[i].type() != gt::Value::Type::absent;
        if (part.kind == EventPart::Kind::field && !is_kept && is_of_type(value, part.type))
          parts[i] = value;
      }
      if (dfa_.verdict(state, symbol, parts) != gt::Reason::accepted) continue;
      state = dfa_.peek(state, symbol, parts).second;
      return dfa_.accepted_name(symbol);
    }
  }
  return std::nullopt;
}

void Repairs::add_missing(const Repair& unchanged, const Event& refused,
                          std::vector<Repair>& repairs) {
  const std::vector<SymbolId> expected = dfa_.expected(unchanged.state);
  if (expected.size() > most_missing) return;
  for (const SymbolId symbol : expected) {
    Repair repair{Repair::Kind::missing, unchanged.state, unchanged.bindings};
    const std::optional<NameId> name = take_missing(repair.state, symbol, refused);
    if (!name || !take(repair, refused)) continue;
    repair.other = program_.name(*name);
    repairs.push_back(std::move(repair));
  }
}

void Repairs::start(Conversation& conversation, const Event& refused, const Bindings& bindings,
                    gt::Reason reason, std::size_t kind) {
  const State& state = conversation.state;
  const std::string& name = loop_.kinds()[kind].message;
  if (!is_on_ || state->alternatives.empty() || name.empty()) return;
  Attempt attempt{kind, "", {}};
  if (reason != gt::Reason::unknown) {
    Repair unchanged{Repair::Kind::to_swap, state, bindings};
    add_missing(unchanged, refused, attempt.repairs);
    attempt.repairs.push_back(std::move(unchanged));
    Encoder out;
    write_record(out, refused.record, slots_);
    attempt.record = std::move(out.bytes());
  }
  // An event that fails its condition, or matches no message, is more often wrong than extra.
  const std::span<const History::Entry> before = conversation.history.recent();
  const bool is_repeated = !before.empty() && program_.name(before.front().name()) == name;
  const bool is_plausible = reason != gt::Reason::unknown && (is_repeated || dfa_.can_end(state));
  if (reason != gt::Reason::condition)
    attempt.repairs.push_back({Repair::Kind::extra, state, bindings, "", is_plausible});
  attempt.repairs.shrink_to_fit();
  attempts_[&conversation] = std::move(attempt);
  conversation.has_repairs = true;
}

bool Repairs::take_swapped(Repair& repair, const std::string& refused, const Event& next) {
  const std::optional<NameId> name = take(repair, next);
  if (!name) return false;
  repair.kind = Repair::Kind::swapped;
  repair.other = program_.name(*name);
  Record record{.cells = IdVector<SlotId, Cell>(loop_.mapping().slot_count())};
  Decoder in(refused, "");
  read_record(in, record, slots_);
  return take(repair, {record, next.time, next.position}).has_value();
}

void Repairs::follow(Conversation& conversation, const Event& event) {
  Attempt& attempt = attempts_.find(&conversation)->second;
  const std::string refused = std::exchange(attempt.record, {});
  std::vector<Repair>& repairs = attempt.repairs;
  for (auto repair = repairs.begin(); repair != repairs.end();) {
    const bool fits = repair->kind == Repair::Kind::to_swap ? take_swapped(*repair, refused, event)
                                                            : take(*repair, event).has_value();
    repair->has_evidence = true;
    repair = fits ? repair + 1 : repairs.erase(repair);
  }
  if (repairs.empty()) forget(conversation);
}

/// "pay or cancel seems to be missing, or ship seems to be extra". Empty if there is no repair.
std::string Repairs::describe(const Attempt& attempt) const {
  constexpr std::size_t most_names = 4;
  const std::string& refused = loop_.kinds()[attempt.kind].message;
  Lines missing;
  Lines clauses;
  for (const Repair& repair : attempt.repairs) {
    if (repair.kind == Repair::Kind::swapped) {
      clauses.push_back(concat(refused, " and ", repair.other, " seem to be swapped"));
    } else if (repair.kind == Repair::Kind::extra) {
      clauses.push_back(concat(refused, " seems to be extra"));
    } else if (!llvm::is_contained(missing, repair.other)) {
      missing.push_back(repair.other);
    }
  }
  llvm::sort(missing);
  if (!missing.empty()) {
    clauses.insert(clauses.begin(),
                   (missing.size() > most_names ? "an event" : listed(missing, "or")) +
                       " seems to be missing");
  }
  return llvm::join(clauses, ", or ");
}

/// A repair after which the conversation can end is better than one that leaves it incomplete.
void Repairs::finish(Conversation& conversation) {
  Attempt& attempt = attempts_.find(&conversation)->second;
  std::erase_if(attempt.repairs, [](const Repair& repair) {
    return !repair.has_evidence || repair.kind == Repair::Kind::to_swap;
  });
  const auto can_end = [&](const Repair& repair) { return dfa_.can_end(repair.state); };
  if (loop_.options().requires_end || llvm::any_of(attempt.repairs, can_end))
    std::erase_if(attempt.repairs, std::not_fn(can_end));
  if (!attempt.repairs.empty() && !conversation.is_lost)
    loop_.report_repair(conversation.key(), attempt.kind, describe(attempt));
  forget(conversation);
}

void Repairs::forget(Conversation& conversation) {
  attempts_.erase(&conversation);
  conversation.has_repairs = false;
}

/// See Note [Checkpoints].
void Repairs::save(const Conversation& conversation, Saver& saver) const {
  Encoder& out = saver.out();
  out.flag(conversation.has_repairs);
  if (!conversation.has_repairs) return;
  const Attempt& attempt = attempts_.find(&conversation)->second;
  out.number(attempt.kind);
  out.text(attempt.record);
  out.number(attempt.repairs.size());
  for (const Repair& repair : attempt.repairs) {
    out.number(static_cast<std::uint64_t>(repair.kind));
    saver.state(repair.state);
    if (!roles_.is_literal()) saver.bindings(repair.bindings);
    out.text(repair.other);
    out.flag(repair.has_evidence);
  }
}

void Repairs::restore(Conversation& conversation, Loader& loader) {
  Decoder& in = loader.in();
  if (in.format() < 4 || !in.flag()) return;
  const std::size_t kind = in.below(loop_.kinds().size());
  Attempt attempt{kind, std::string(in.text()), {}};
  for (std::size_t left = in.count(); left > 0; --left) {
    const auto change =
        static_cast<Repair::Kind>(in.below(static_cast<unsigned>(Repair::Kind::to_swap) + 1));
    attempt.repairs.push_back({change, loader.state(),
                               roles_.is_literal() ? Bindings() : loader.bindings(),
                               valid_utf8(in.text()), in.flag()});
  }
  attempts_[&conversation] = std::move(attempt);
  conversation.has_repairs = true;
}

}  // namespace gtc::monitor
