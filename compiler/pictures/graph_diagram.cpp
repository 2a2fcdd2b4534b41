#include "compiler/pictures/graph_diagram.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "compiler/branches/describe.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/route.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

constexpr std::size_t most_tooltip_lines = 40;

/// "(broker → client)" or "(after 30s)", or nothing if the symbol names no role.
std::string route_text(const Protocol& protocol, const Symbol& symbol) {
  if (const std::optional<TimerId> id = timer_of(protocol, symbol)) {
    const Timer& timer = protocol.timers[*id];
    return concat("(after ",
                  timer.computed_duration ? duration_text(protocol, *timer.computed_duration)
                                          : to_text(timer.duration),
                  ")");
  }
  const auto [from, to] = route_of(protocol, symbol);
  const auto role = [&](RoleId each) { return protocol.roles[each].name; };
  const auto key = [&](EventPart::Kind place) {
    const std::optional<KeyId> id = role_key(protocol.messages[symbol.messages.front()], place);
    return id ? protocol.keys[*id].name : "";
  };
  const std::string sender = from ? role(*from) : key(EventPart::Kind::sender);
  const std::string receivers =
      to.empty() ? key(EventPart::Kind::receiver) : llvm::join(llvm::map_range(to, role), ", ");
  if (sender.empty() && receivers.empty()) return "";
  return concat("(", sender, sender.empty() ? "→" : " →", receivers.empty() ? "" : " ", receivers,
                ")");
}

/// Appends `start` and then `pieces`, joined by `joint` and wrapped to short lines.
void add_wrapped(std::string start, const std::vector<std::string>& pieces, std::string_view joint,
                 std::vector<std::string>& lines) {
  constexpr std::size_t width = 32;
  if (pieces.empty()) return;
  lines.push_back(std::move(start) + pieces.front());
  for (const std::string& piece : llvm::drop_begin(pieces)) {
    lines.back() += joint;
    if (lines.back().size() + piece.size() < width) {
      lines.back() += " " + piece;
    } else {
      lines.push_back(piece);
    }
  }
}

void add_action_lines(const Protocol& protocol, ActionId action, std::vector<std::string>& lines) {
  const llvm::SmallVector<ExprId> conjuncts =
      protocol.expressions.conjuncts(protocol.expressions.condition(action));
  std::vector<std::string> pieces;
  for (const ExprId each : conjuncts) {
    const bool needs_brackets = conjuncts.size() > 1 && protocol.expressions[each].op == Op::any;
    pieces.push_back(needs_brackets ? concat("(", to_text(protocol, each), ")")
                                    : to_text(protocol, each));
  }
  add_wrapped("where ", pieces, " and", lines);
  pieces.clear();
  for (const Assignment& each : protocol.expressions[action].assignments)
    pieces.push_back(to_text(protocol, Assignments{each}));
  const std::string updates = to_text(protocol, protocol.expressions[action].updates);
  if (!updates.empty()) {
    for (const llvm::StringRef piece : llvm::split(updates, ", ")) pieces.push_back(piece.str());
  }
  add_wrapped("do ", pieces, ",", lines);
}

std::string frequency_text(Frequency times) {
  return with_commas(times.least) +
         (times.least == times.most ? "" : "–" + with_commas(times.most));
}

/// An arrow's label: the symbols' names grouped by route, each group followed by its route, and
/// then the action that they all have. Wide labels make dot spread the whole picture, so the lines
/// are short. `uses` has the frequency of each label, or is empty.
std::vector<std::string> arrow_lines(const Vocabulary& vocabulary,
                                     const std::vector<LabelId>& labels,
                                     const std::map<LabelId, Frequency>& uses) {
  constexpr std::size_t width = 20;
  std::map<std::string, std::vector<std::string>> by_route;
  std::vector<std::string> lines;
  for (const LabelId label : labels) {
    const SymbolId id = vocabulary.labels()[label].symbol;
    const Symbol& symbol = vocabulary.alphabet().symbols[id];
    std::vector<std::string>& names = by_route[route_text(vocabulary.protocol(), symbol)];
    if (!names.empty()) names.back() += ",";
    // An inline message may be named by its whole text, which would say the route twice.
    const std::string name = concat(vocabulary.direction(id), short_name(vocabulary, label),
                                    uses.empty() ? "" : " ×" + frequency_text(uses.at(label)));
    if (names.empty() || names.back().size() + name.size() >= width) {
      names.push_back(name);
    } else {
      names.back() += " " + name;
    }
  }
  for (const auto& [route, names] : llvm::reverse(by_route)) {  // so that those with none come last
    llvm::append_range(lines, names);
    if (!route.empty()) lines.push_back(route);
  }
  add_action_lines(vocabulary.protocol(), vocabulary.labels()[labels.front()].action, lines);
  abridge(lines);
  return lines;
}

void add_lines(const std::string& description, std::vector<std::string>& lines) {
  if (description.empty()) return;
  for (const llvm::StringRef line : llvm::split(description, '\n')) lines.push_back(line.str());
}

std::vector<std::string> protocol_tooltip(const Protocol& protocol) {
  std::vector lines{protocol.name};
  add_lines(protocol.description, lines);
  for (const DocComment& doc : protocol.doc_comments) {
    lines.insert(lines.end(), {"", doc.signature});
    add_lines(doc.description, lines);
  }
  abridge(lines, most_tooltip_lines);
  return lines;
}

/// Counts the states within `depth` of the start. Breadth-first numbering puts them first.
std::size_t count_within(const Automaton& graph, std::size_t depth) {
  std::size_t level_begin = 0;
  std::size_t level_end = 1;
  for (std::size_t level = 0; level < depth && level_begin < level_end; ++level) {
    std::size_t next_end = level_end;
    for (std::size_t state = level_begin; state < level_end; ++state) {
      for (const Edge edge : graph.edges(id_at<StateId>(state))) {
        next_end = std::max<std::size_t>(next_end, index(edge.target) + 1);
      }
    }
    level_begin = std::exchange(level_end, next_end);
  }
  return level_end;
}

/// dot draws a node's second loop through the label of its first, so loops share one arrow.
void add_arrow(Diagram::Arrow arrow, std::vector<Diagram::Arrow>& arrows) {
  const auto key = [](const Diagram::Arrow& each) {
    return std::tuple(each.from, each.to, each.is_faulty);
  };
  if (arrow.from != arrow.to || arrows.empty() || key(arrows.back()) != key(arrow)) {
    arrows.push_back(std::move(arrow));
    return;
  }
  arrows.back().lines.emplace_back();
  llvm::append_range(arrows.back().lines, arrow.lines);
  llvm::append_range(arrows.back().tooltip, arrow.tooltip);
  llvm::append_range(arrows.back().labels, arrow.labels);
  if (arrow.uses) *arrows.back().uses += *arrow.uses;
}

/// The arrow for the edges with these labels from one state to another, without its ends.
Diagram::Arrow arrow_for(const Vocabulary& vocabulary, const std::vector<LabelId>& labels,
                         StateId source, StateId target, const Highlight& highlight) {
  Diagram::Arrow arrow{
      .from = 0, .to = 0, .lines = {}, .tooltip = arrow_tooltip(vocabulary, labels)};
  std::map<LabelId, Frequency> uses;
  for (const LabelId label : highlight.uses ? labels : std::vector<LabelId>()) {
    const auto found = highlight.uses->find({source, {label, target}});
    uses[label] = found == highlight.uses->end() ? Frequency() : found->second;
    arrow.uses = arrow.uses.value_or(0) + uses[label].most;
  }
  arrow.lines = arrow_lines(vocabulary, labels, uses);
  arrow.labels = labels;
  return arrow;
}

}  // namespace

void abridge(std::vector<std::string>& lines, std::size_t most) {
  if (lines.size() > most) {
    const std::size_t omitted = lines.size() - most + 1;
    lines.resize(most);
    lines.back() = concat("... ", with_commas(omitted), " more");
  }
  for (std::string& line : lines) line = shortened(line, 2 * longest_line);
}

void check_drawn_size(std::size_t count) {
  if (count <= max_drawn_edges) return;
  throw TooLarge(concat("the diagram has more than ", counted(max_drawn_edges, "transition")),
                 "draw the part near the start with `--depth N`");
}

std::string short_name(const Vocabulary& vocabulary, LabelId id) {
  const Protocol& protocol = vocabulary.protocol();
  const Label label = vocabulary.labels()[id];
  std::string name = vocabulary.name_of(label);
  Message message = protocol.messages[vocabulary.alphabet().symbols[label.symbol].messages.front()];
  if (name != to_text(protocol, message)) return name;
  message.from.reset();
  message.to.clear();
  return to_text(protocol, message);
}

std::vector<std::string> arrow_tooltip(const Vocabulary& vocabulary,
                                       const std::vector<LabelId>& labels) {
  std::set<MessageId> messages;
  for (const LabelId label : llvm::ArrayRef(labels).take_front(most_lines)) {
    const Label own = vocabulary.labels()[label];
    const std::string name = vocabulary.name_of(own);
    const Symbol& symbol = vocabulary.alphabet().symbols[own.symbol];
    const auto taken = llvm::find_if(symbol.messages, [&](MessageId id) {
      return vocabulary.protocol().messages[id].name == name;
    });
    if (taken != symbol.messages.end() && is_divided_by_where(vocabulary.protocol(), symbol)) {
      messages.insert(*taken);
    } else {
      messages.insert(symbol.messages.begin(), symbol.messages.end());
    }
  }
  std::vector<std::string> lines;
  for (const MessageId id : messages) {
    if (lines.size() > most_tooltip_lines) break;
    lines.push_back(describe_message(vocabulary.protocol(), id));
    add_lines(vocabulary.protocol().messages[id].description, lines);
  }
  abridge(lines, most_tooltip_lines);
  return lines;
}

std::vector<std::string> number_lines(StateId state) { return {std::to_string(index(state))}; }

std::vector<std::string> raw_lines(const PackedSystem& system, Words state) {
  std::vector lines{describe_type(system, state, longest_line)};
  const std::vector<std::string> store = describe_store(system.store(), state);
  if (!store.empty()) lines.push_back("DCS: " + llvm::join(store, ", "));
  return lines;
}

Diagram graph_diagram(const Vocabulary& vocabulary, const Automaton& graph,
                      std::optional<std::size_t> depth, const Highlight& fault,
                      StateLines lines_of) {
  const std::size_t near = depth ? count_within(graph, *depth) : graph.state_count();
  check_drawn_size(near - 1);
  std::map<StateId, std::size_t> node_of;
  for (const StateId state : IdRange<StateId>(near)) node_of.emplace(state, node_of.size());
  for (const auto& [source, edge] : fault.edges) node_of.emplace(edge.target, node_of.size());

  Diagram diagram{shortened(vocabulary.protocol().name, longest_line)};
  diagram.tooltip = protocol_tooltip(vocabulary.protocol());
  diagram.nodes.resize(node_of.size());
  std::map<std::tuple<std::size_t, std::size_t, bool, ActionId>, std::vector<LabelId>> arrows;
  std::size_t transitions = 0;
  for (const auto& [state, number] : node_of) {
    Diagram::Node& node = diagram.nodes[number];
    node = {lines_of(state), graph.is_final(state), fault.states.contains(state)};
    if (graph.finality(state) > GuardId::always)
      node.ending = shortened(
          "ends if " + to_text(vocabulary.protocol(), vocabulary.ending(graph.finality(state))),
          longest_line);
    node.state = state;
    if (const auto found = fault.violations.find(state); found != fault.violations.end()) {
      node.is_faulty = true;
      node.lines.push_back("✗ " + frequency_text(found->second));
    }
    abridge(node.lines);
    for (const Edge edge : graph.edges(state)) {
      const auto target = node_of.find(edge.target);
      node.is_cut |= target == node_of.end();
      if (target == node_of.end()) continue;
      check_drawn_size(++transitions);
      const ActionId action = vocabulary.labels()[edge.label].action;
      diagram.has_wide_arrows |= action != ActionId::none;
      arrows[{number, target->second, fault.edges.contains({state, edge}), action}].push_back(
          edge.label);
    }
  }
  for (const auto& [key, labels] : arrows) {
    const auto [from, to, is_faulty, action] = key;
    Diagram::Arrow arrow =
        arrow_for(vocabulary, labels, diagram.nodes[from].state, diagram.nodes[to].state, fault);
    std::tie(arrow.from, arrow.to, arrow.is_faulty) = std::tie(from, to, is_faulty);
    add_arrow(std::move(arrow), diagram.arrows);
  }
  if (!fault.caption.empty()) diagram.caption.push_back(shortened(fault.caption, 3 * longest_line));
  if (llvm::any_of(diagram.nodes, [](const Diagram::Node& node) { return node.is_cut; })) {
    diagram.caption.emplace_back("dashed states have transitions that are not shown");
  }
  return diagram;
}

}  // namespace gtc
