#include "monitor/conversations/saved.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <utility>

#include "compiler/driver/earlier_timers.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"

namespace gtc::monitor {
namespace {

// See Note [Checkpoints]. A list is its length and its items.
//
//   state        `alone` or `first_use`, then a list of alternatives and one of places; or
//                `later_use` plus the number of first uses before its own
//   alternative  process, the bits of the DCS, a value for each variable
//   process      a list of parts, which follow one another
//   part         its count, then `point` and that; `fork` and a list of processes, each after its
//                count; or `catching`, the handler's point, the point after it, and a process
//   bits         seven to a number, the first in the lowest place
//   entry        its order, and its symbol; or from format 2 on, the number of symbols plus its
//                message
//   value        an integer for a bool or an int, a float's 64 bits, or a text

enum StateTag : std::uint8_t { alone, first_use, later_use };
enum class PartTag : std::uint8_t { point, fork, catching };

constexpr std::size_t bits_per_number = 7;

template <class IsSet>
void write_bits_in_order(Encoder& out, const Ranking& order, IsSet is_set) {
  for (std::size_t first = 0; first < order.in_order().size(); first += bits_per_number) {
    std::uint64_t bits = 0;
    const auto some = llvm::ArrayRef(order.in_order()).slice(first).take_front(bits_per_number);
    for (const std::uint32_t item : llvm::reverse(some)) bits = (2 * bits) + (is_set(item) ? 1 : 0);
    out.number(bits);
  }
}

template <class Set>
void read_bits_in_order(Decoder& in, const Ranking& order, Set set) {
  std::uint64_t bits = 0;
  for (std::size_t rank = 0; rank < order.in_order().size(); ++rank, bits /= 2) {
    if (rank % bits_per_number == 0) bits = in.number();
    if (bits % 2 != 0) set(order.in_order()[rank]);
  }
}

}  // namespace

Loader::Loader(LazyDfa& dfa, const Numbering& numbering, Decoder& in)
    : dfa_(dfa), numbering_(numbering), in_(in) {
  const Compiled& compiled = dfa.compiled();
  if (in.format() > 1 || !compiled.wants_automaton || types_have_data(compiled.protocol)) return;
  if (const auto earlier = dfa_ignoring_timer_conditions(compiled.protocol))
    earlier_edges_ = earlier->automaton().edge_count();
}

void Saver::state(const State& state) {
  if (state->owners > 1) {
    const auto [known, is_new] = shared_.try_emplace(state.get(), shared_.size());
    out_.number(is_new ? std::size_t{first_use} : later_use + known->second);
    if (!is_new) return;
  } else {
    out_.number(alone);
  }
  out_.number(state->alternatives.size());
  for (const gt::detail::Alternative& each : state->alternatives) {
    process(each.type);
    store(each);
  }
  out_.number(state->places.size());
  for (const StateId place : state->places) numbering_.places.write(out_, index(place));
}

State Loader::state() {
  const std::uint64_t tag = in_.below(later_use + shared_.size());
  if (tag >= later_use) return shared_[tag - later_use];
  gt::detail::Alternatives alternatives(in_.count());
  for (gt::detail::Alternative& each : alternatives) each = {process(0), store()};
  gt::detail::normalize(alternatives);
  std::vector<StateId> places(in_.count());
  if (earlier_edges_) {
    for (; !places.empty(); places.pop_back()) in_.number();
  }
  for (StateId& place : places) place = id_at<StateId>(numbering_.places.read(in_));
  const State state = dfa_.intern(std::move(alternatives), sorted_set(std::move(places)));
  if (tag == first_use) shared_.push_back(state);
  return state;
}

void Saver::process(const gt::detail::Process& process) {
  llvm::SmallVector<const gt::detail::ProcessPart*> parts;
  const gt::detail::Process* last = &process;
  for (; is_sequence(*last); last = &last->node->rest) parts.push_back(last->node->parts.data());
  out_.number(parts.size() + (last->is_finished() ? 0 : 1));
  for (const gt::detail::ProcessPart* each : parts) part(*each);
  if (!last->is_finished()) part({*last, 1});
}

gt::detail::Process Loader::process(std::uint32_t depth) {
  in_.require(depth <= gt::detail::max_fork_depth);
  llvm::SmallVector<gt::detail::ProcessPart, 1> parts(in_.count());
  for (gt::detail::ProcessPart& each : parts) each = part(depth);
  gt::detail::Process rest;
  for (gt::detail::ProcessPart& each : llvm::reverse(parts))
    rest = prepend(dfa_.tables(), std::move(each), std::move(rest));
  return rest;
}

void Saver::part(const gt::detail::ProcessPart& part) {
  const gt::detail::ProcessNode* node = part.process.node.get();
  out_.number(part.count);
  if (node == nullptr) {
    out_.number(static_cast<std::uint64_t>(PartTag::point));
    point(part.process.point);
  } else if (is_fork(part.process)) {
    out_.number(static_cast<std::uint64_t>(PartTag::fork));
    out_.number(node->parts.size());
    for (const gt::detail::ProcessPart& branch : node->parts) {
      out_.number(branch.count);
      process(branch.process);
    }
  } else {
    out_.number(static_cast<std::uint64_t>(PartTag::catching));
    point(node->handler);
    point(node->rest.point);
    process(node->parts.front().process);
  }
}

gt::detail::ProcessPart Loader::part(std::uint32_t depth) {
  gt::detail::ProcessPart part{{}, in_.number()};
  const auto tag = static_cast<PartTag>(in_.below(3));
  if (tag == PartTag::point) {
    part.process = {point()};
  } else if (tag == PartTag::fork) {
    std::vector<gt::detail::ProcessPart> branches(in_.count());
    for (gt::detail::ProcessPart& branch : branches) {
      branch.count = in_.number();
      branch.process = process(depth + 1);
    }
    std::ranges::sort(branches, gt::detail::precedes);  // which make_fork does slowly
    part.process = make_fork(dfa_.tables(), std::move(branches));
  } else {
    const std::uint32_t handler = point();
    const std::uint32_t after = point();
    part.process = make_catch(dfa_.tables(), process(depth + 1), handler, after);
  }
  in_.require(part.count > 0 && !part.process.is_finished() && !is_sequence(part.process));
  return part;
}

std::uint32_t Loader::point() {
  const std::uint32_t node = numbering_.points.node_of(in_.number());
  in_.require(node < dfa_.tables().point_count);
  return node;
}

void Saver::store(const gt::detail::Alternative& state) {
  write_bits_in_order(out_, numbering_.bits, [&](std::uint32_t bit) {
    return read_bits(Words(state.store), bit, 1) != 0;
  });
  if (!dfa_.has_data()) return;
  const Values values = dfa_.values_in(state);
  for (const auto& [variable, value] : llvm::zip(dfa_.compiled().protocol.variables, values)) {
    if (variable.type == FieldType::string) {
      out_.text(value.string());
    } else if (variable.type == FieldType::floating) {
      out_.number(std::bit_cast<std::uint64_t>(value.floating()));
    } else {
      out_.integer(value.integer());
    }
  }
}

std::vector<Word> Loader::store() {
  std::vector<Word> words(dfa_.tables().store_words);
  read_bits_in_order(in_, numbering_.bits,
                     [&](std::uint32_t bit) { write_bits(std::span(words), bit, 1, 1); });
  gt::detail::WordWriter append(words);
  for (const Variable& variable : dfa_.compiled().protocol.variables) {
    if (variable.type == FieldType::string) {
      append(in_.text());
    } else if (variable.type == FieldType::floating) {
      append(std::bit_cast<double>(in_.number()));
    } else {
      append(in_.integer());
    }
  }
  return words;
}

void Saver::entry(History::Entry entry) {
  out_.number(entry.order());
  const std::optional<MessageId> message = dfa_.message_of(entry.name());
  out_.number(message ? dfa_.tables().symbol_count + numbering_.messages.rank(index(*message))
                      : numbering_.symbols.rank(index(entry.name())));
}

History::Entry Loader::entry() {
  const std::uint64_t order = in_.number();
  const std::uint32_t symbols = dfa_.tables().symbol_count;
  const bool is_timeout = order % 2 != 0;
  const std::uint64_t rank =
      in_.below(symbols + (is_timeout ? 0 : numbering_.messages.in_order().size()));
  if (rank >= symbols)
    return {order / 2, id_at<NameId>(symbols + numbering_.messages.in_order()[rank - symbols])};
  const auto symbol = id_at<SymbolId>(numbering_.symbols.in_order()[rank]);
  return is_timeout ? History::Entry::timeout(order / 2, symbol)
                    : History::Entry(order / 2, name_id(symbol));
}

void Saver::history(const History& history) {
  out_.number(history.count());
  for (const History::Entry each : history.recent()) entry(each);
}

History Loader::history() {
  return History::restored(static_cast<std::uint32_t>(in_.number()), [&] { return entry(); });
}

void Saver::timers(const Timers& timers) {
  out_.integer(timers.now);
  out_.number(timers.dues.size());
  for (const gt::detail::Tick due : timers.dues) {
    out_.flag(due != gt::detail::unarmed);
    if (due != gt::detail::unarmed) out_.integer(due);
  }
  for (const History::Entry start : timers.starts) entry(start);
}

Timers Loader::timers() {
  const IdVector<TimerId, Timer>& all = dfa_.compiled().protocol.timers;
  Timers timers{in_.integer()};
  timers.dues.resize(in_.count());
  if (timers.dues.empty()) return timers;
  in_.require(timers.dues.size() == all.size());
  for (gt::detail::Tick& due : timers.dues) due = in_.flag() ? in_.integer() : gt::detail::unarmed;
  for (const Timer& timer : all) {
    if (!timer.timeout) timers.starts.push_back(entry());
  }
  return timers;
}

void Saver::ticket(TimerHandle ticket) {
  out_.time(ticket.first);
  out_.number(ticket.second);
}

TimerHandle Loader::ticket() { return {in_.time(), in_.number()}; }

void Saver::coverage(const Coverage& coverage) {
  write_bits_in_order(out_, numbering_.messages,
                      [&](std::uint32_t id) { return coverage.messages[id_at<MessageId>(id)]; });
  write_bits_in_order(out_, numbering_.edges,
                      [&](std::uint32_t edge) { return coverage.edges[edge]; });
}

Coverage Loader::coverage() {
  Coverage coverage = dfa_.coverage();
  read_bits_in_order(in_, numbering_.messages,
                     [&](std::uint32_t id) { coverage.messages[id_at<MessageId>(id)] = true; });
  read_bits_in_order(in_, numbering_.edges,
                     [&](std::uint32_t edge) { coverage.edges[edge] = true; });
  for (std::size_t edge = 0; edge < earlier_edges_.value_or(0); edge += bits_per_number)
    in_.number();
  return coverage;
}

}  // namespace gtc::monitor
