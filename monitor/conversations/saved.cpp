#include "monitor/conversations/saved.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <utility>

#include "compiler/driver/earlier_timers.h"
#include "compiler/driver/net.h"
#include "compiler/model/lowering.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"

namespace gtc::monitor {
namespace {

// See Note [Checkpoints]. A list is its length and its items.
//
//   state        `alone` or `first_use`, then a list of alternatives and one of DFA states; or
//                `later_use` plus the number of first uses before its own
//   alternative  process, the bits of the DCS, a value for each variable, and each collection of
//                the conversation; or if the signature has `net_part`, a list of places, each
//                followed by its number of tokens
//   collection   a list of rows, each a value for each column: a list's in order, others ascending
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

/// Whether the rows of each `each` are in states that its automaton has, since reports look those
/// up.
bool has_real_branches(const Protocol& protocol, const gt::detail::CollectionAccess& held) {
  return !protocol.lowering ||
         llvm::none_of(protocol.lowering->eaches, [&](const LoweredEach& each) {
           const GrowingRows& rows = held[index(each.map)];
           return rows.any_of([&](GrowingRows::Row row) {
             return rows[row][each.state_column].word >= each.states.size();
           });
         });
}

}  // namespace

Loader::NetAsDfa::NetAsDfa(const std::shared_ptr<const Dfa>& dfa)
    : program(dfa, {}),
      numbering(number_program(program)),
      arrivals(dfa->automaton().state_count()),
      markings(arrivals.size()) {
  for (const StateId source : dfa->automaton().states()) {
    for (const auto [label, target] : dfa->automaton().edges(source)) {
      if (!arrivals[target]) arrivals[target] = Edge{label, source};
    }
  }
}

Loader::Loader(LazyDfa& dfa, const Numbering& numbering, Decoder& in)
    : dfa_(dfa), program_(&dfa.program()), numbering_(&numbering), in_(in) {
  Signature wanted = in.signature();
  if (numbering.signature.contains(net_part) && !wanted.contains(net_part)) {
    if (const auto earlier = dfa_if_small(*program_->net(), {program_->max_states()})) {
      net_as_dfa_ = std::make_unique<NetAsDfa>(earlier);
      net_as_dfa_->markings[Automaton::initial] = dfa.start();
      program_ = &net_as_dfa_->program;
      numbering_ = &net_as_dfa_->numbering;
    }
    for (const auto& [name, part] : numbering_->signature) wanted[name] = part;
    check_signature(in, wanted);
  }
  const Protocol& protocol = program_->protocol();
  if (in.format() > 1 || !wanted.contains("`--coverage`") || types_have_data(protocol)) return;
  if (const std::shared_ptr<const Dfa> earlier = dfa_ignoring_timer_conditions(protocol))
    earlier_edges_ = earlier->automaton().edge_count();
}

void Saver::state(const State& state) {
  if (state->has_one_owner()) {
    out_.number(alone);
  } else {
    const auto [known, is_new] = shared_.try_emplace(state.get(), shared_.size());
    out_.number(is_new ? std::size_t{first_use} : later_use + known->second);
    if (!is_new) return;
  }
  out_.number(state->alternatives.size());
  for (const Alternative& each : state->alternatives) {
    if (program_.net() != nullptr) {
      marking(each);
    } else {
      process(each.type);
      store(each);
      collections(each);
    }
  }
  out_.number(state->dfa_states.size());
  for (const StateId each : state->dfa_states) numbering_.states.write(out_, index(each));
}

State Loader::state() {
  const std::uint64_t tag = in_.below(later_use + shared_.size());
  if (tag >= later_use) return shared_[tag - later_use];
  Alternatives alternatives(in_.count());
  for (Alternative& each : alternatives)
    each = program_->net() != nullptr ? marking() : Alternative{process(0), store(), collections()};
  gt::detail::normalize(alternatives);
  std::vector<StateId> states(in_.count());
  if (earlier_edges_) {
    for (; !states.empty(); states.pop_back()) in_.number();
  }
  for (StateId& each : states) each = id_at<StateId>(numbering_->states.read(in_));
  states = sorted_set(std::move(states));
  const State state =
      net_as_dfa_ ? markings_of(states) : dfa_.intern(std::move(alternatives), states);
  if (tag == first_use) shared_.push_back(state);
  return state;
}

State Loader::markings_of(StateId state) {
  IdVector<StateId, State>& markings = net_as_dfa_->markings;
  const auto arrival = [&](StateId target) { return net_as_dfa_->arrivals[target].value(); };
  std::vector<StateId> path;
  for (StateId at = state; !markings[at]; at = arrival(at).target) path.push_back(at);
  for (const StateId at : llvm::reverse(path)) {
    auto [reason, next] = dfa_.peek(markings[arrival(at).target], symbol_of(arrival(at).label));
    in_.require(reason == gt::Reason::accepted);
    markings[at] = std::move(next);
  }
  return markings[state];
}

State Loader::markings_of(const std::vector<StateId>& states) {
  Alternatives all;
  for (const StateId state : states) llvm::append_range(all, markings_of(state)->alternatives);
  gt::detail::normalize(all);
  return dfa_.intern(std::move(all),
                     dfa_.program().dfa() != nullptr ? states : std::vector<StateId>());
}

void Saver::marking(const Alternative& state) {
  const Marking marking = marking_of(state.store);
  out_.number(marking.size());
  for (const auto& [place, count] : marking) {
    numbering_.places.write(out_, index(place));
    out_.number(count);
  }
}

Alternative Loader::marking() {
  Marking marking;
  for (std::size_t left = in_.count(); left > 0; --left) {
    std::uint32_t& count = marking[id_at<PlaceId>(numbering_->places.read(in_))];
    count = static_cast<std::uint32_t>(in_.below((3 * max_place_tokens) + 1));
    in_.require(count > 0);
  }
  return {{}, words_of(marking)};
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
    rest = prepend(program_->tables(), std::move(each), std::move(rest));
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
    part.process = make_fork(program_->tables(), std::move(branches));
  } else {
    const std::uint32_t handler = point();
    const std::uint32_t after = point();
    gt::detail::Process body = process(depth + 1);
    in_.require(!body.is_finished());
    part.process = make_catch(program_->tables(), std::move(body), handler, after);
  }
  in_.require(part.count > 0 && !part.process.is_finished() && !is_sequence(part.process));
  return part;
}

std::uint32_t Loader::point() {
  const std::uint32_t node = numbering_->points.node_of(in_.number());
  in_.require(node < program_->tables().point_count);
  return node;
}

void Saver::store(const Alternative& state) {
  write_bits_in_order(out_, numbering_.bits, [&](std::uint32_t bit) {
    return read_bits(Words(state.store), bit, 1) != 0;
  });
  if (!program_.has_data()) return;
  const Values values = program_.values_in(state);
  for (const auto& [variable, value] : llvm::zip(program_.protocol().variables, values)) {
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
  std::vector<Word> words(program_->tables().store_words);
  read_bits_in_order(in_, numbering_->bits,
                     [&](std::uint32_t bit) { write_bits(std::span(words), bit, 1, 1); });
  gt::detail::WordWriter append(words);
  for (const Variable& variable : program_->protocol().variables) {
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

void Saver::collections(const Alternative& state) {
  const auto put_size = [&](std::uint64_t size) { out_.number(size); };
  const auto put_cell = [&](char type, const gt::detail::Cell& cell) {
    if (type == 's') {
      out_.text(cell.text);
    } else if (type == 'f') {
      out_.number(cell.word);
    } else {
      out_.integer(cell.integer());
    }
  };
  const Expressions& expressions = program_.protocol().expressions;
  const gt::detail::CollectionAccess held(state.collections);
  for (const CollectionId id : expressions.collections()) {
    if (!expressions[id].part) put_rows(held[index(id)], put_size, put_cell);
  }
}

gt::detail::SharedCollections Loader::collections() {
  const auto get_cell = [&](char type) -> gt::detail::Cell {
    if (type == 's') return in_.text();
    if (type == 'f') return in_.number();
    return in_.integer();
  };
  const Expressions& expressions = program_->protocol().expressions;
  gt::detail::SharedCollections held;
  for (const CollectionId id : expressions.collections()) {
    if (expressions[id].part) continue;
    in_.require(get_rows(held, index(id), program_->system().plan.shape(id), in_.count(), get_cell,
                         [] { return true; }));
  }
  in_.require(has_real_branches(program_->protocol(), gt::detail::CollectionAccess(held)));
  return held;
}

void Saver::entry(History::Entry entry) {
  out_.number(entry.order());
  const std::optional<MessageId> message = program_.message_of(entry.name());
  out_.number(message ? program_.tables().symbol_count + numbering_.messages.rank(index(*message))
                      : numbering_.symbols.rank(index(entry.name())));
}

History::Entry Loader::entry() {
  const std::uint64_t order = in_.number();
  const std::uint32_t symbols = program_->tables().symbol_count;
  const bool is_timeout = order % 2 != 0;
  const std::uint64_t rank =
      in_.below(symbols + (is_timeout ? 0 : numbering_->messages.in_order().size()));
  if (rank >= symbols)
    return {order / 2, id_at<NameId>(symbols + numbering_->messages.in_order()[rank - symbols])};
  const auto symbol = id_at<SymbolId>(numbering_->symbols.in_order()[rank]);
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
  const IdVector<TimerId, Timer>& all = program_->protocol().timers;
  Timers timers{in_.integer()};
  timers.dues.resize(in_.count());
  if (timers.dues.empty()) return timers;
  in_.require(timers.dues.size() == all.size() * (program_->dynamic_timers() != nullptr ? 2 : 1));
  for (gt::detail::Tick& due : timers.dues) due = in_.flag() ? in_.integer() : gt::detail::unarmed;
  for (const Timer& timer : all) {
    if (!timer.timeout) timers.starts.push_back(entry());
  }
  return timers;
}

void Saver::duration_and_keys(const Firing& firing) {
  if (program_.dynamic_timers() == nullptr) return;
  out_.time(firing.duration);
  for (const Literal& column : firing.keys) {
    if (const auto* text = std::get_if<std::string>(&column)) {
      out_.text(*text);
    } else {
      out_.integer(to_value(column).integer());
    }
  }
}

void Loader::duration_and_keys(Firing& firing) {
  const Protocol& protocol = program_->protocol();
  in_.require(index(firing.timer) < protocol.timers.size());
  const Timer& timer = protocol.timers[firing.timer];
  firing.duration = program_->dynamic_timers() != nullptr ? in_.time() : timer.duration;
  for (const KeyId key : timer.keys) {
    for (const FieldType type : key_columns(protocol.keys[key]))
      firing.keys.push_back(to_literal(
          type == FieldType::string ? gt::Value(in_.text()) : gt::Value(in_.integer()), type));
  }
}

void Saver::bindings(const Bindings& bindings) {
  out_.number(bindings.size());
  for (const Binding& binding : bindings) {
    out_.text(binding.agent);
    numbering_.roles.write(out_, index(binding.role));
  }
}

Bindings Loader::bindings() {
  Bindings bindings(in_.count());
  for (Binding& binding : bindings)
    binding = {std::string(in_.text()), id_at<RoleId>(numbering_->roles.read(in_))};
  return bindings;
}

void Saver::timer_handle(TimerHandle handle) {
  out_.time(handle.first);
  out_.number(handle.second);
}

TimerHandle Loader::timer_handle() { return {in_.time(), in_.number()}; }

void Saver::coverage(const Coverage& coverage) {
  write_bits_in_order(out_, numbering_.messages,
                      [&](std::uint32_t id) { return coverage.messages[id_at<MessageId>(id)]; });
  write_bits_in_order(out_, numbering_.edges,
                      [&](std::uint32_t edge) { return coverage.edges[edge]; });
}

/// The DFA of a net may have a message and edges that the present program lacks.
void Loader::coverage(Coverage& coverage) {
  read_bits_in_order(in_, numbering_->messages, [&](std::uint32_t id) {
    if (id < coverage.messages.size()) coverage.messages[id_at<MessageId>(id)] = true;
  });
  read_bits_in_order(in_, numbering_->edges, [&](std::uint32_t edge) {
    if (edge < coverage.edges.size()) coverage.edges[edge] = true;
  });
  for (std::size_t edge = 0; edge < earlier_edges_.value_or(0); edge += bits_per_number)
    in_.number();
}

}  // namespace gtc::monitor
