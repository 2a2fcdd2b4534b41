#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/branches/describe.h"
#include "compiler/support/text.h"
#include "monitor/report/coverage.h"
#include "monitor/report/describe.h"
#include "monitor/report/report.h"

namespace gtc::monitor {
namespace {

using Colour = TextOutput::Colour;
using Lines = TextOutput::Lines;

constexpr std::size_t most_shown = TextOutput::most_shown;

std::string kind_of(gt::Reason fault, const Explanation& explanation) {
  return fault == gt::Reason::overflow
             ? "undecided"
             : concat("violation[", gt::name(explanation.reason(fault)), "]");
}

class TextReport final : public Report {
 public:
  TextReport(const Judge& judge, const Sources& sources, const ReportOptions& options,
             llvm::raw_ostream& out)
      : judge_(judge),
        dfa_(judge.dfa()),
        sources_(sources),
        options_(options),
        out_(judge.totals(), options, "conversation", out) {}

  void accepted(const Judgement& judgement) override {
    if (!options_.shows_accepted()) return;
    const RunState& standing = judgement.ruling.standing;
    out_.headline(
        judgement.place, Colour::GREEN, "accepted",
        within(judgement.conversation, standing.slice) + dfa_.name(judgement.ruling.name));
    if (options_.traces) states(standing.state);
  }

  void skipped(Place place) override { out_.skipped(place); }

  void refused(const Refusal& refusal) override {
    if (out_.hides_fault(refusal.is_first)) return;
    const gt::Reason reason = refusal.ruling.reason;
    const RunState& standing = refusal.ruling.standing;
    const Explanation explanation = explain(judge_, sources_, refusal);
    out_.headline(refusal.place, Colour::RED, kind_of(reason, explanation),
                  within(refusal.conversation, standing.slice) + explanation.message);
    if (options_.gives_verdicts) return;
    out_.section("event", {describe_event(judge_.interpreter(), refusal.event)});
    history("before", refusal.before, refusal.place);
    if (reason != gt::Reason::overflow) out_.section("expected", expected(standing.state));
    for (const std::string& note : explanation.notes) out_.section("note", {note});
  }

  void fired(const Alarm& alarm) override {
    const Firing& firing = alarm.firing;
    const std::string run = within(alarm.conversation, firing.standing.slice);
    if (firing.reason == gt::Reason::accepted) {
      if (options_.shows_timeouts(judge_.options().time.has_own_clock))
        out_.headline(alarm.place, Colour::BLUE, "timeout", run + dfa_.name(firing.event.name()));
      if (options_.traces) states(firing.standing.state);
      return;
    }
    if (out_.hides_fault(alarm.is_first)) return;
    const Explanation explanation = explain(judge_, sources_, alarm);
    out_.headline(alarm.place, Colour::RED, kind_of(firing.reason, explanation),
                  run + explanation.message);
    if (options_.gives_verdicts) return;
    history("so far", alarm.history, alarm.place);
    for (const std::string& note : explanation.notes) out_.section("note", {note});
  }

  void malformed(Place place, const std::string& message) override {
    out_.malformed(place, message);
  }
  void disordered(const Disorder& disorder) override { out_.disordered(disorder); }
  void missed(Place first, std::uint64_t last) override { out_.missed(first, last); }

  void ended(const Ending& ending) override {
    if (ending.is_undecided) {
      out_.headline(ending.place, Colour::RED, "undecided",
                    within(ending.conversation, "") + explain_forgotten(judge_).message);
      return;
    }
    const bool is_fault = options_.requires_end && !ending.unended.empty();
    if (out_.hides_remark(is_fault || ending.is_idle)) return;
    const std::string subject = ending.conversation.empty()
                                    ? "the conversation"
                                    : "conversation " + ticked(ending.conversation);
    const char* fate = ending.unended.empty() ? "can end" : "cannot end";
    out_.headline(
        ending.place, is_fault ? Colour::RED : Colour::MAGENTA,
        ending.unended.empty() ? "idle" : "incomplete",
        concat(subject, ending.is_idle ? " fell silent here, where it " : " stops here, but ",
               fate));
    if (ending.unended.empty()) return;
    Lines slices;
    for (const RunState& run : ending.unended) {
      if (!run.slice.empty()) slices.push_back(ticked(run.slice));
    }
    if (!slices.empty())
      out_.section("open", {concat(judge_.options().each, " ", abridged(slices, most_shown))});
    history("after", ending.history, ending.place);
    const State& state = ending.unended.front().state;
    out_.section("expected", expected(state));
    Lines notes;
    if (const auto obstacle = dfa_.unmet_end_condition(state))
      notes.push_back("ending " + obstacle->describe());
    for (const auto& [message, obstacle] : dfa_.unmet_conditions(state).all) {
      if (notes.size() < most_shown && dfa_.expected(state).empty())
        notes.push_back(concat(dfa_.compiled().protocol.messages[message.value()].name, " ",
                               obstacle.describe()));
    }
    if (!notes.empty()) out_.section("note", notes);
  }

  void coverage() override {
    const Automaton* automaton = dfa_.compiled().automaton;
    std::string more;
    Lines edges;
    std::size_t unused_edges = 0;
    if (automaton != nullptr) {
      for_each_unused_edge(dfa_, [&](StateId from, SymbolId symbol, StateId) {
        if (++unused_edges > most_shown) return;
        const Lines trace = dfa_.compiled().dfa->names_of(trace_to(*automaton, from));
        edges.push_back(concat(dfa_.name(name_id(symbol)),
                               trace.empty() ? " at the start" : " after ",
                               abridged(trace, most_shown)));
      });
      TextOutput::shorten(edges, unused_edges);
      more = " and " + share_used(unused_edges, automaton->edge_count(), "transition");
    }
    out_.coverage(message_coverage(dfa_), more);
    out_.section("unused transitions", edges);
    if (automaton == nullptr)
      out_.section(
          "note",
          {dfa_.has_data() ? "the transitions of a protocol with data are not counted"
                           : "there is no automaton within the limits to count transitions in"});
  }

  void summary(bool was_interrupted) override { out_.summary(was_interrupted); }

 private:
  std::string within(std::string_view conversation, std::string_view slice) const {
    return concat(
        conversation.empty() ? "" : concat("in conversation ", ticked(conversation), ", "),
        slice.empty() ? "" : concat("for ", judge_.options().each, " ", ticked(slice), ", "));
  }

  void history(std::string_view title, const History& events, Place here) {
    Lines each;
    if (const std::size_t earlier = events.count() - events.recent().size(); earlier > 0)
      each.push_back(concat("... (", with_commas(earlier), " more)"));
    for (const History::Entry event : llvm::reverse(events.recent())) {
      const Place place = judge_.place(event.position());
      const std::string line =
          concat(place.file == here.file ? "line " : concat(place.file, ":"), place.line);
      each.push_back(
          concat(dfa_.name(event.name()), " (", event.is_timeout() ? "timeout" : line, ")"));
    }
    if (!each.empty()) out_.section(title, {llvm::join(each, ", ")});
  }

  Lines expected(const State& state) const {
    const std::vector<MessageId> messages = dfa_.unlocked(state);
    Lines lines;
    for (const MessageId message : llvm::ArrayRef(messages).take_front(most_shown))
      lines.push_back(describe_message(dfa_.compiled().protocol, message));
    TextOutput::shorten(lines, messages.size());
    if (lines.empty()) lines.emplace_back("nothing more");
    return lines;
  }

  void states(const State& state) {
    for (const std::string& line : describe_states_in_lines(dfa_, state)) out_.line("  " + line);
  }

  const Judge& judge_;
  const LazyDfa& dfa_;
  const Sources& sources_;
  ReportOptions options_;
  TextOutput out_;
};

}  // namespace

std::unique_ptr<Report> text_report(const Judge& judge, const Sources& sources,
                                    const ReportOptions& options, llvm::raw_ostream& out) {
  return std::make_unique<TextReport>(judge, sources, options, out);
}

}  // namespace gtc::monitor
