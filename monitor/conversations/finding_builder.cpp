#include "monitor/conversations/finding_builder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"
#include "monitor/report/describe.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t most_open_in_json = 100;

Finding::Kind kind_of_fault(gt::Reason reason) {
  return reason == gt::Reason::overflow ? Finding::Kind::undecided : Finding::Kind::violation;
}

Chart::Refusal charted_fault(Finding::Kind kind, gt::Reason reason, Description text,
                             Lines expected = {}) {
  return {std::string(kind == Finding::Kind::undecided ? "undecided" : gt::name(reason)),
          std::move(text.message), std::move(text.notes), std::move(expected)};
}

/// The timeout, or an answer that the deadline waits for.
std::optional<SymbolId> symbol_of_firing(const MonitorProgram& program, const Firing& firing) {
  if (firing.reason == gt::Reason::accepted) return firing.event.timeout_symbol();
  const std::vector<SymbolId> answers =
      program.alphabet().symbols_of_any(program.protocol().timers[firing.timer].answers);
  return answers.empty() ? std::nullopt : std::optional(answers.front());
}

/// The runs that cannot end. None are known of a conversation that is lost.
std::vector<RunState> unended_runs(LazyDfa& dfa, const Conversation& conversation) {
  if (conversation.is_lost) return {};
  if (const Slices* slices = conversation.slices()) return slices->unended();
  if (dfa.can_end(conversation.state)) return {};
  return {RunState{conversation.state}};
}

/// The values of `--each` that these runs have.
Lines slices_of(const std::vector<RunState>& runs) {
  Lines values;
  for (const RunState& run : runs) {
    if (!run.slice.empty()) values.emplace_back(run.slice);
  }
  return values;
}

/// Visits the unused transitions of the minimal automaton, those nearest to the start first.
void for_each_unused_edge(const MonitorProgram& program, const Coverage& used,
                          llvm::function_ref<void(StateId, SymbolId, StateId)> visit) {
  const Automaton& automaton = *program.automaton();
  for (const StateId state : automaton.states()) {
    for (const Edge edge : automaton.edges(state)) {
      if (!used.edges[automaton.number_of(state, edge.label)])
        visit(state, symbol_of(edge.label), edge.target);
    }
  }
}

CoverageReport::Transitions transition_coverage(const MonitorProgram& program,
                                                const Coverage& used) {
  const Automaton& automaton = *program.automaton();
  CoverageReport::Transitions found{automaton.edge_count()};
  for_each_unused_edge(program, used, [&](StateId from, SymbolId symbol, StateId) {
    if (++found.unused_count > most_shown) return;
    const Lines trace = program.dfa()->names_of(trace_to(automaton, from));
    found.first_unused.push_back(concat(program.name(name_id(symbol)),
                                        trace.empty() ? " at the start" : " after ",
                                        abridged(trace, most_shown)));
  });
  found.write_unused = [&program, &used](llvm::json::OStream& json) {
    for_each_unused_edge(program, used, [&](StateId from, SymbolId symbol, StateId to) {
      json.value(llvm::json::Array{index(from), program.name(name_id(symbol)), index(to)});
    });
  };
  return found;
}

}  // namespace

FindingBuilder::FindingBuilder(RecordLoop& loop, LazyDfa& dfa, const EventClassifier& classifier,
                               const RoleBindings& roles, const Sources& sources)
    : loop_(loop),
      options_(loop.options()),
      dfa_(dfa),
      classifier_(classifier),
      roles_(roles),
      sources_(sources) {
  if (!options_.draws_events) return;
  Mapping& mapping = loop.mapping();
  charts_.emplace(
      ForCharts{sources.without_folders(), mapping.want_shown("from"), mapping.want_shown("to")});
}

void FindingBuilder::report_accepted(const EventVerdict& verdict) const {
  const RunState& run = verdict.step.run;
  const std::string symbol = program_.name(verdict.step.name);
  loop_.report({.kind = Finding::Kind::accepted,
                .cause = Finding::Cause::record,
                .place = verdict.place,
                .key = {verdict.event.record->raw},
                .conversation = verdict.conversation,
                .each = run.slice,
                .label = verdict.event.label,
                .symbol = symbol,
                .keys = [&] { return keys_of_event(program_, *verdict.symbol, verdict.parts); },
                .context = [&] { return trace(run.state); },
                .attributes = [&](llvm::json::OStream& json) { write_trace(json, run.state); }});
}

/// A condition that has a value out of range is reported as an `overflow`.
gt::Reason FindingBuilder::reported_reason(const Refusal& refusal) const {
  const bool is_out_of_range =
      refusal.step.reason == gt::Reason::condition &&
      program_.is_out_of_range(refusal.step.run.state, *refusal.symbol, refusal.parts);
  return is_out_of_range ? gt::Reason::overflow : refusal.step.reason;
}

std::optional<std::size_t> FindingBuilder::report_refused(const Refusal& refusal) const {
  const Finding::Kind kind = kind_of_fault(refusal.step.reason);
  const gt::Reason reason = reported_reason(refusal);
  const RunState& run = refusal.step.run;
  std::optional<BranchContext> known;
  const auto branches = [&]() -> const BranchContext& {
    return known ? *known : known.emplace(branches_of(refusal));
  };
  const auto keys = [&] {
    return refusal.symbol ? keys_of_event(program_, *refusal.symbol, refusal.parts) : KeyValues();
  };
  const auto expected = [&] { return program_.names(expected_instead(refusal, branches())); };
  const auto awaited = [&](llvm::json::OStream& json) { write_open(json, branches().awaited); };
  const auto charted = [&] {
    Chart::Event event = chart_event(refusal.event, refusal.slice);
    event.refusal =
        charted_fault(kind, reason, explain(refusal, branches(), charts_->sources), expected());
    return event;
  };
  const auto message = [&] {
    return refusal.symbol ? program_.name_of_event(run.state, *refusal.symbol, refusal.parts)
                          : std::string(refusal.event.label);
  };
  return loop_.report({.kind = kind,
                       .cause = Finding::Cause::record,
                       .place = refusal.place,
                       .key = {refusal.event.record->raw},
                       .rank = refusal.rank,
                       .conversation = refusal.conversation,
                       .each = run.slice,
                       .label = refusal.event.label,
                       .reason = gt::name(reason),
                       .symbol_id = refusal.symbol,
                       .message = message,
                       .keys = keys,
                       .description = [&] { return explain(refusal, branches(), sources_); },
                       .expected = expected,
                       .context = [&] { return refusal_context(refusal, branches()); },
                       .attributes = awaited,
                       .chart_event = charted});
}

/// For an event of a branch, these are the messages that could have come with its keys.
std::vector<MessageId> FindingBuilder::expected_instead(const Refusal& refusal,
                                                        const BranchContext& branches) const {
  if (!branches.branch) return expected_within(refusal.reach(), dfa_, refusal.step.run.state);
  return expected_of_branch(program_, branches, refusal.symbol.value(), refusal.step.reason);
}

Sections FindingBuilder::refusal_context(const Refusal& refusal,
                                         const BranchContext& branches) const {
  const std::optional<KeyedBranch>& branch = branches.branch;
  Sections sections{{"event", {describe_event(classifier_, refusal.event)}},
                    branch ? branch_history(*branch, refusal.place)
                           : history("before", refusal.before, refusal.place),
                    open_section(refusal.step.run.state, branches.awaited, refusal.place)};
  if (refusal.step.reason == gt::Reason::overflow) return sections;
  const std::vector<MessageId> messages = expected_instead(refusal, branches);
  Section& expected = sections.emplace_back(expected_messages(messages));
  if (!branch) return sections;
  expected.title += " with this " + describe_key_names(*branch);
  if (messages.empty() && !branch->state().transitions.empty())
    expected.lines = {"nothing for now"};
  return sections;
}

/// The latest events of the branch or the conversation whose deadline is missed.
Sections FindingBuilder::events_before(const Conversation& conversation, const Firing& firing,
                                       Place place) const {
  if (firing.keys.empty())
    return {history("so far", conversation.history_of(firing.run.slice), place)};
  const std::optional<KeyedBranch> branch =
      branch_with_keys(program_, firing.run.state, program_.protocol().timers[firing.timer].keys,
                       cells_of_keys(firing.keys));
  return branch ? Sections{branch_history(*branch, place)} : Sections();
}

void FindingBuilder::report_fired(const Conversation& conversation, const Firing& firing,
                                  Finding::Rank rank, std::uint64_t repeat) const {
  const bool is_timeout = firing.reason == gt::Reason::accepted;
  const std::string event_name = program_.name(firing.event.name());
  const std::uint64_t timer = index(firing.timer);
  const Place place = loop_.files().place(firing.event.position());
  const auto keys = [&] { return keys_of_firing(program_.protocol(), firing); };
  const auto description = [&] { return explain(firing, sources_); };
  // The spec alone does not tell the duration of such a timer.
  const bool shows_duration =
      firing.reason != gt::Reason::overflow &&
      (!firing.keys.empty() || program_.protocol().timers[firing.timer].computed_duration);
  const auto context = [&] {
    if (is_timeout) {
      Sections sections = trace(firing.run.state);
      if (shows_duration) sections.insert(sections.begin(), {"waited", {to_text(firing.duration)}});
      return sections;
    }
    return events_before(conversation, firing, place);
  };
  const auto attributes = [&](llvm::json::OStream& json) {
    if (shows_duration)
      json.attribute("duration", std::chrono::duration<double>(firing.duration).count());
    if (is_timeout) write_trace(json, firing.run.state);
  };
  const auto charted = [&] {
    Chart::Event event{
        .label = concat(firing.reason == gt::Reason::deadline ? "deadline after " : "", event_name),
        .is_timeout = true};
    if (!firing.keys.empty()) event.label += " for " + to_text(keys());
    if (!is_timeout)
      event.refusal = charted_fault(kind_of_fault(firing.reason), firing.reason,
                                    explain(firing, charts_->sources));
    return event;
  };
  loop_.report(
      {.kind = is_timeout ? Finding::Kind::timeout : kind_of_fault(firing.reason),
       .cause = Finding::Cause::timer,
       .place = place,
       .key = {conversation.key(),
               firing.run.slice,
               {repeat == 0 ? timer : digest(timer, repeat),
                static_cast<std::uint64_t>(firing.due.count())}},
       .rank = rank,
       .conversation = conversation.key(),
       .each = firing.run.slice,
       .label = is_timeout ? std::nullopt : std::optional<std::string_view>(event_name),
       .symbol = is_timeout ? event_name : std::string_view(),
       .reason = gt::name(firing.reason),
       .symbol_id = symbol_of_firing(program_, firing),
       .keys = keys,
       .description = is_timeout ? nullptr : Finding::Lazy<Description>(description),
       .expected = [&] { return program_.names(program_.protocol().timers[firing.timer].answers); },
       .context = context,
       .attributes = attributes,
       .chart_event = charted});
}

void FindingBuilder::report_silent(const Conversation& conversation) const {
  const std::string_view key = conversation.key();
  std::vector<RunState> runs = unended_runs(dfa_, conversation);
  const bool can_end = runs.empty();
  const Slices* slices = conversation.slices();
  if (can_end) runs = {slices != nullptr ? slices->run_of("") : RunState{conversation.state}};
  loop_.lifetimes().report_silence(
      *conversation.extras,
      {key.empty() ? "the conversation" : "conversation " + ticked(key), key,
       loop_.files().place(conversation.latest), can_end, expected_names(runs)});
}

void FindingBuilder::report_ending(const Conversation& conversation, bool is_idle) const {
  const Slices* slices = conversation.slices();
  const std::vector<RunState> unended = unended_runs(dfa_, conversation);
  const bool can_end = unended.empty();
  // Whether it can end may depend on values of `--each` that are no longer remembered.
  const bool is_undecided = can_end && options_.requires_end && !conversation.is_lost &&
                            slices != nullptr && slices->may_not_end();
  if (can_end && !is_idle && !is_undecided) return;

  const std::string_view key = conversation.key();
  const History events = conversation.history_of(can_end ? "" : unended.front().slice);
  const std::uint64_t record_number =
      conversation.extras != nullptr ? conversation.extras->record_number : 0;
  const Place place = loop_.files().place(conversation.latest);
  const auto description = [&] {
    if (is_undecided) return explain_forgotten();
    return Description{concat(key.empty() ? "the conversation" : "conversation " + ticked(key),
                              is_idle ? " fell silent here, where it " : " stops here, but ",
                              can_end ? "can end" : "cannot end")};
  };
  const auto write_unended = [&](llvm::json::OStream& json) {
    if (can_end) return;
    if (options_.each.empty()) {
      write_open(json, open_branches(program_, unended.front().state, most_open_in_json));
    } else {
      json.attribute("open", slices_of(unended));
    }
  };
  const auto missing_event = [&] {
    return Chart::Event{
        .label = "",
        .refusal = {{"", "", open_keys(open_branches(program_, unended.front().state, most_shown)),
                     expected_names(unended.front())}}};
  };
  const Finding::Kind kind = can_end ? Finding::Kind::idle : Finding::Kind::incomplete;
  const bool is_major = is_idle || options_.requires_end;
  loop_.report(
      {.kind = is_undecided ? Finding::Kind::undecided : kind,
       .cause = Finding::Cause::ending,
       .place = place,
       .key = {key, "", {events.count()}, record_number},
       .rank = is_major ? Finding::Rank::major : Finding::Rank::minor,
       .is_idle = is_idle,
       .conversation = key,
       .description = description,
       .expected = [&] { return expected_names(unended); },
       .context = [&] { return can_end ? Sections() : unended_context(unended, events, place); },
       .attributes = write_unended,
       .chart_event = missing_event});
}

Sections FindingBuilder::unended_context(const std::vector<RunState>& unended,
                                         const History& events, Place place) const {
  Sections sections;
  Lines slices = slices_of(unended);
  for (std::string& each : slices) each = ticked(each);
  if (!slices.empty())
    sections.push_back({"open", {concat(options_.each, " ", abridged(slices, most_shown))}});
  const State& state = unended.front().state;
  sections.push_back(open_section(state, open_branches(program_, state, most_shown), place));
  sections.push_back(history("after", events, place));
  sections.push_back(expected_messages(dfa_.unlocked(state)));
  Lines& notes = sections.emplace_back(Section{"note", {}}).lines;
  if (const auto unmet = program_.unmet_end_condition(state))
    notes.push_back("ending " + unmet->describe());
  for (const auto& [message, unmet] : program_.unmet_conditions(state).all) {
    if (notes.size() < most_shown && dfa_.expected(state).empty())
      notes.push_back(
          concat(program_.protocol().messages[message.value()].name, " ", unmet.describe()));
  }
  return sections;
}

/// The section has no lines if there are no events.
Section FindingBuilder::history(std::string_view title, const History& events, Place here) const {
  Lines each;
  if (const std::size_t earlier = events.count() - events.recent().size(); earlier > 0)
    each.push_back(concat("... (", with_commas(earlier), " more)"));
  for (const History::Entry event : llvm::reverse(events.recent()))
    each.push_back(describe_entry(event, here));
  return {std::string(title), each.empty() ? Lines() : Lines{llvm::join(each, ", ")}};
}

std::string FindingBuilder::describe_entry(History::Entry event, Place here) const {
  const std::string line = describe(loop_.files().place(event.position()), here);
  return concat(program_.name(event.name()), " (", event.is_timeout() ? "timeout" : line, ")");
}

Section FindingBuilder::expected_messages(const std::vector<MessageId>& messages) const {
  Lines lines;
  for (const MessageId message : llvm::ArrayRef(messages).take_front(most_shown))
    lines.push_back(describe_message(program_.protocol(), message));
  if (lines.empty()) lines.emplace_back("nothing more");
  return {"expected", cut_list(std::move(lines), messages.size())};
}

Lines FindingBuilder::expected_names(llvm::ArrayRef<RunState> runs) const {
  std::vector<MessageId> messages;
  for (const RunState& run : runs) llvm::append_range(messages, dfa_.unlocked(run.state));
  return program_.names(sorted_set(std::move(messages)));
}

Sections FindingBuilder::trace(const State& state) const {
  return options_.traces ? Sections{{"", describe_states_in_lines(program_, state)}} : Sections();
}

void FindingBuilder::write_trace(llvm::json::OStream& json, const State& state) const {
  if (!options_.traces) return;
  json.attributeArray("states", [&] {
    for (const StateText& text : describe_states(program_, state)) {
      json.object([&] {
        json.attribute("type", text.type);
        json.attribute("dcs", text.store);
        if (program_.has_data()) json.attribute("values", text.values);
        if (program_.protocol().lowering) write_branches(json, text.branches);
      });
    }
  });
}

Chart::Event FindingBuilder::chart_event(Observation event, std::string_view slice) const {
  Route route = std::exchange(event.route, {});
  const IdVector<SlotId, Cell>& cells = event.record->cells;
  if (cells[charts_->from].is_scalar()) route.from = cells[charts_->from].text;
  if (route.to.empty()) classifier_.read_receivers(cells[charts_->to], route);
  std::string label = describe_event(classifier_, event);
  const auto is_plain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef(" ._-/:").contains(c);
  };
  if (label.starts_with('"') && llvm::all_of(event.label, is_plain))
    label.replace(0, describe_names(event.label).size(), event.label);
  if (!slice.empty()) label += concat(" for ", options_.each, " ", slice);
  return {std::move(label), std::string(route.from), {route.to.begin(), route.to.end()}};
}

/// Only the messages that `main` reaches are counted.
CoverageReport FindingBuilder::coverage(const Coverage& used) const {
  CoverageReport found;
  for (const MessageId message : program_.used_messages()) {
    ++found.message_count;
    if (!used.messages[message])
      found.unused_messages.push_back(program_.protocol().messages[message].name);
  }
  if (program_.automaton() != nullptr) {
    found.transitions = transition_coverage(program_, used);
  } else {
    found.note = {program_.has_data()
                      ? "the transitions of a protocol with data are not counted"
                      : "there is no automaton within the limits to count transitions in"};
  }
  return found;
}

}  // namespace gtc::monitor
