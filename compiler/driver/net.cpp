#include "compiler/driver/net.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <utility>

#include "compiler/checks/deadlock.h"
#include "compiler/checks/replay.h"
#include "compiler/driver/make_dfa.h"
#include "compiler/frontend/pnml/read.h"
#include "compiler/model/notation.h"
#include "compiler/nets/visible_net_system.h"
#include "compiler/support/text.h"

namespace gtc::driver {
namespace {

/// `ship`, or `ship(item = "tea")` for a transition with fields.
std::string event_name(const Net::Transition& transition) {
  if (transition.fields.empty()) return transition.name;
  const std::vector<std::string> fields = texts_of(transition.fields, [](const auto& field) {
    return concat(name_or_string(field.first), " = ", to_text(field.second));
  });
  return concat(name_or_string(transition.name), "(", llvm::join(fields, ", "), ")");
}

/// Adds a message for each name, with its fields, of a transition that is not silent. Returns the
/// transitions' messages.
std::vector<std::optional<MessageId>> add_messages(const Net& net, Protocol& events) {
  std::map<std::pair<std::string_view, Net::Fields>, MessageId> known;
  std::vector<std::optional<MessageId>> messages(net.transitions.size());
  for (const auto& [each, own] : llvm::zip(net.transitions, messages)) {
    if (each.is_silent) continue;
    Net::Fields sorted = each.fields;
    std::ranges::sort(sorted);
    const auto [entry, is_new] = known.try_emplace({each.name, std::move(sorted)});
    if (is_new) {
      Message message{.name = event_name(each), .span = each.span, .labels = {{each.name}}};
      message.fields.reserve(each.fields.size());
      for (const auto& [name, value] : each.fields) message.fields.push_back({name, {value}});
      entry->second = events.messages.add(std::move(message));
    }
    own = entry->second;
  }
  return messages;
}

/// Throws TooLarge if many transitions have messages that are split into many symbols.
TransitionLabels labels_of(const Net& net, llvm::ArrayRef<std::optional<MessageId>> messages,
                           const Alphabet& alphabet) {
  TransitionLabels labels(messages.size());
  std::size_t count = 0;
  for (const auto& [transition, message, own] : llvm::zip(net.transitions, messages, labels)) {
    if (!message) {
      own = {id_at<LabelId>(alphabet.symbols.size())};
      continue;
    }
    for (const SymbolId symbol : alphabet.symbols_of[*message])
      own.push_back(id_at<LabelId>(index(symbol)));
    count += own.size();
    if (count > max_overlap)
      throw TooLarge("the events of the transitions overlap in too many ways",
                     "give transitions different names if their variables differ",
                     {{transition.span}});
  }
  return labels;
}

/// For a net with no final marking: if it has exactly one sink, which is a place that transitions
/// put tokens on and never take any from, it is a workflow net, and is made to end there. Returns
/// that place. Nets with colours are left alone, since their tokens often hold data that outlasts a
/// run.
std::optional<PlaceId> end_at_sink(Net& net) {
  const auto has_colour = [](const Net::Place& place) { return !place.colour.empty(); };
  if (!net.finals.empty() || llvm::any_of(net.places, has_colour)) return std::nullopt;
  IdVector<PlaceId, bool> is_input(net.places.size());
  IdVector<PlaceId, bool> is_output(net.places.size());
  for (const Net::Transition& each : net.transitions) {
    for (const auto& [place, count] : each.takes) is_input[place] = true;
    for (const auto& [place, count] : each.gives) is_output[place] = true;
  }
  std::vector<PlaceId> sinks;
  for (const PlaceId place : net.places.ids()) {
    if (is_output[place] && !is_input[place]) sinks.push_back(place);
  }
  if (sinks.size() != 1) return std::nullopt;

  // If the net starts with one token, exactly one must reach the sink. Several tokens may be joined
  // or stay apart, so then any number may reach it. Marked places other than the sources may be
  // resources, which a run gives back.
  std::uint64_t tokens = 0;
  Marking end;
  Marking sources;
  Marking others;
  for (const auto& [place, count] : net.initial) {
    Marking& of_its_kind = is_output[place] ? others : sources;
    (is_input[place] ? of_its_kind : end)[place] = count;
    if (is_input[place]) tokens += count;
  }
  ++end[sinks.front()];
  if (tokens > 1) net.collector = sinks.front();
  net.finals.push_back(end);
  if (!sources.empty() && !others.empty()) {
    end.merge(others);
    net.finals.push_back(std::move(end));
  }
  return sinks.front();
}

Diagnostic explain_unbounded(const Net& net, const UnboundedRun& run) {
  const auto name = [&](std::size_t number) {
    const Net::Transition& transition = net.transitions[number];
    return transition.is_silent ? concat("(silent ", event_name(transition), ")")
                                : event_name(transition);
  };
  const Net::Place& place = net.places[run.place];
  const std::size_t feeder = *llvm::find_if(
      run.cycle, [&](std::size_t each) { return net.transitions[each].gives.contains(run.place); });
  Diagnostic error{
      .code = Code::unbounded,
      .message =
          concat("the place ", ticked(place.name + place.colour), " can get any number of tokens"),
      .marks = {{place.span}, {net.transitions[feeder].span, "this adds to it each time round"}},
      .help = "let each token that it gets come from a place with only so many"};
  std::vector<std::string> trace;
  for (const std::size_t each : llvm::concat<const std::size_t>(run.lead_in, run.cycle)) {
    if (!net.transitions[each].is_silent) trace.push_back(name(each));
  }
  error.trace = std::move(trace);
  std::ranges::transform(run.cycle, std::back_inserter(error.cycle), name);
  return error;
}

Diagnostic explain_net_deadlock(const PetriNet& spec, const Trace& trace) {
  const std::vector<std::string> names = spec.vocabulary.names_of(trace);
  const auto span_of = [&](LabelId label) {
    const Symbol& symbol = spec.vocabulary.alphabet().symbols[symbol_of(label)];
    return spec.vocabulary.protocol().messages[symbol.messages.front()].span;
  };
  Diagnostic error{
      .code = Code::deadlock,
      .message = concat(moment(names), ", no event can follow, and no marking is final"),
      .marks = {{trace.empty() ? spec.net.span : span_of(trace.back())}},
      .trace = names,
      .help = "check the initial and final markings; `--allow deadlock` accepts it as it is"};
  if (spec.sink)
    error.note =
        concat("the file has no final marking, so the net must end in its one sink place, ",
               ticked(spec.net.places[*spec.sink].name), ", and leave no tokens on the way");
  return error;
}

const char* remedy_for_unfired(const Net& net, const Net::Transition& transition) {
  if (transition.lacks_binding)
    return "see that some values of its variables meet its guard, and fit its input places";
  return net.initial.empty() ? "give a place an `initialMarking`"
                             : "see that all its input places can have tokens at once";
}

/// A transition of a symmetric net is dead only if none of its bindings fires.
void warn_of_unfired(const Net& net, const NetSystem& system, Diagnostics& diagnostics) {
  for (std::size_t next = 0; next < net.transitions.size();) {
    const Net::Transition& transition = net.transitions[next];
    bool has_fired = false;
    for (;
         next < net.transitions.size() && net.transitions[next].span.begin == transition.span.begin;
         ++next)
      has_fired = has_fired || system.has_fired()[next];
    if (has_fired) continue;
    diagnostics.report(Code::dead,
                       concat("the transition ", ticked(transition.name), " can never fire"),
                       {{transition.span}}, remedy_for_unfired(net, transition));
  }
}

/// Explores all the markings, and throws UnboundedRun if they grow without end. Returns false, with
/// a warning, if there are too many to tell.
bool explore_if_small(const Net& net, NetSystem& system, const Budget& budget,
                      Diagnostics& diagnostics) try {
  explore(system, {std::min(budget.max_states, max_checked_markings)});
  return true;
} catch (const TooLarge&) {
  diagnostics.report(Code::unchecked,
                     "the net has too many markings to check each for growth, or to find dead "
                     "transitions; its traces are exact even so",
                     {{net.span}}, "`--allow unchecked` accepts that");
  return false;
}

}  // namespace

std::optional<PetriNet> load_net(Sources& sources, FileId file, const Inputs& inputs,
                                 Diagnostics& diagnostics) {
  std::optional<Net> net = pnml::read(sources, file, inputs, diagnostics);
  if (!net) return std::nullopt;
  const std::optional<PlaceId> sink = end_at_sink(*net);
  const auto events = std::make_shared<Protocol>();
  events->name = net->name;
  std::vector<std::optional<MessageId>> messages = add_messages(*net, *events);
  Vocabulary vocabulary(events, net->span);
  TransitionLabels labels = labels_of(*net, messages, vocabulary.alphabet());
  return PetriNet{std::move(*net), sink, std::move(vocabulary), std::move(messages),
                  std::move(labels)};
}

void check_net(const PetriNet& spec, CheckResult& result, const Budget& budget,
               Diagnostics& diagnostics) try {
  const Net& net = spec.net;
  result.vocabulary = spec.vocabulary;
  NetSystem whole(net, spec.labels, budget);
  bool has_all_markings = true;
  if (llvm::none_of(net.transitions, [](const Net::Transition& each) { return each.is_silent; })) {
    result.dfa = dfa_of(whole, spec.vocabulary, budget);
  } else {
    has_all_markings = explore_if_small(net, whole, budget, diagnostics);
    VisibleNetSystem visible(net, spec.labels, budget);
    result.dfa = dfa_of(visible, spec.vocabulary, budget);
  }
  if (const std::optional<Trace> trace = diagnostics.allows(Code::deadlock)
                                             ? std::nullopt
                                             : find_deadlock(result.dfa->automaton())) {
    result.defect = Deadlock{*trace};
    diagnostics.report(explain_net_deadlock(spec, *trace));
  } else if (has_all_markings) {
    warn_of_unfired(net, whole, diagnostics);
  }
} catch (const UnboundedRun& run) {
  throw Failure(explain_unbounded(spec.net, run));
}

bool check_growth(const PetriNet& spec, const Budget& budget, Diagnostics& diagnostics) try {
  NetSystem whole(spec.net, spec.labels, budget);
  return explore_if_small(spec.net, whole, budget, diagnostics);
} catch (const UnboundedRun& run) {
  throw Failure(explain_unbounded(spec.net, run));
}

std::shared_ptr<const Dfa> dfa_if_small(const PetriNet& spec, const Budget& budget) try {
  CheckResult result;
  Diagnostics ignored;
  check_net(spec, result, budget, ignored);
  return result.dfa;
} catch (const TooLarge&) {
  return nullptr;
}

}  // namespace gtc::driver
