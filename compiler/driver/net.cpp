#include "compiler/driver/net.h"

#include <llvm/ADT/StringMap.h>

#include <utility>

#include "compiler/checks/deadlock.h"
#include "compiler/checks/replay.h"
#include "compiler/driver/make_dfa.h"
#include "compiler/frontend/pnml/read.h"
#include "compiler/nets/visible_net_system.h"
#include "compiler/support/text.h"

namespace gtc::driver {
namespace {

/// Adds a message for each name of a transition that is not silent. Returns the transitions'
/// labels.
std::vector<LabelId> add_messages(const Net& net, Protocol& events) {
  llvm::StringMap<LabelId> by_name;
  for (const Net::Transition& each : net.transitions) {
    if (!each.is_silent && by_name.try_emplace(each.name, id_at<LabelId>(by_name.size())).second)
      events.messages.add({.name = each.name, .span = each.span, .labels = {{each.name}}});
  }
  std::vector<LabelId> labels;
  labels.reserve(net.transitions.size());
  for (const Net::Transition& each : net.transitions)
    labels.push_back(each.is_silent ? id_at<LabelId>(by_name.size()) : by_name[each.name]);
  return labels;
}

/// For a net with no final marking: if it has exactly one sink, which is a place that transitions
/// put tokens on and never take any from, it is a workflow net, and is made to end there. Returns
/// that place.
std::optional<PlaceId> end_at_sink(Net& net) {
  if (!net.finals.empty()) return std::nullopt;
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
    return transition.is_silent ? concat("(silent ", transition.name, ")") : transition.name;
  };
  const Net::Place& place = net.places[run.place];
  const std::size_t feeder = *llvm::find_if(
      run.cycle, [&](std::size_t each) { return net.transitions[each].gives.contains(run.place); });
  Diagnostic error{
      .code = Code::unbounded,
      .message = concat("the place ", ticked(place.name), " can get any number of tokens"),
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
  const auto& messages = spec.vocabulary.protocol().messages;
  Diagnostic error{
      .code = Code::deadlock,
      .message = concat(moment(names), ", no event can follow, and no marking is final"),
      .marks = {{trace.empty() ? spec.net.span
                               : messages[id_at<MessageId>(index(trace.back()))].span}},
      .trace = names,
      .help = "check the initial and final markings; `--allow deadlock` accepts it as it is"};
  if (spec.sink)
    error.note =
        concat("the file has no final marking, so the net must end in its one sink place, ",
               ticked(spec.net.places[*spec.sink].name), ", and leave no tokens on the way");
  return error;
}

void warn_of_unfired(const Net& net, const NetSystem& system, Diagnostics& diagnostics) {
  for (const auto& [transition, has_fired] : llvm::zip(net.transitions, system.has_fired())) {
    if (has_fired) continue;
    diagnostics.report(
        Code::dead, concat("the transition ", ticked(transition.name), " can never fire"),
        {{transition.span}},
        net.initial.empty() ? "give a place an `initialMarking`"
                            : "see that all its input places can have tokens at once");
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
  std::vector<LabelId> labels = add_messages(*net, *events);
  Vocabulary vocabulary(events, net->span);
  return PetriNet{std::move(*net), sink, std::move(vocabulary), std::move(labels)};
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
