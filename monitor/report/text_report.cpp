#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/automata/describe.h"
#include "compiler/support/text.h"
#include "monitor/report/coverage.h"
#include "monitor/report/describe.h"
#include "monitor/report/report.h"

namespace gtc::monitor {
namespace {

using Colour = llvm::raw_ostream::Colors;
using Lines = std::vector<std::string>;

/// Of the findings that do not fail a run, and of the items in one list.
constexpr std::size_t most_shown = 10;
/// A file in the wrong format would get a report for each of its lines.
constexpr std::size_t most_malformed_shown = 100;

void shorten(Lines& lines, std::size_t count) {
  if (count <= most_shown) return;
  lines.resize(most_shown);
  lines.push_back(concat("... and ", with_commas(count - most_shown), " more"));
}

std::string kind_of(gt::Reason fault, const Explanation& explanation) {
  return fault == gt::Reason::overflow
             ? "undecided"
             : concat("violation[", gt::name(explanation.reason(fault)), "]");
}

class TextReport final : public Report {
 public:
  TextReport(const Judge& judge, const Sources& sources, ReportOptions options,
             llvm::raw_ostream& out)
      : judge_(judge), checker_(judge.checker()), sources_(sources), options_(options), out_(out) {}

  void accepted(const Judgement& judgement) override {
    const Standing& standing = judgement.ruling.standing;
    headline(judgement.place, Colour::GREEN, "accepted",
             within(judgement.conversation, standing.slice) + name(judgement.symbol.value()));
    if (options_.traces) states(standing.state);
  }

  void skipped(Place place) override {
    if (options_.gives_verdicts) headline(place, Colour::BLUE, "skipped", "the record is no event");
  }

  void refused(const Refusal& refusal) override {
    if (hides(refusal.is_first)) return;
    const auto& [reason, standing] = refusal.ruling;
    const Explanation explanation = explain(judge_, sources_, refusal);
    headline(refusal.place, Colour::RED, kind_of(reason, explanation),
             within(refusal.conversation, standing.slice) + explanation.message);
    if (options_.gives_verdicts) return;
    section("event", {describe_event(judge_.interpreter(), refusal.event)});
    history("before", refusal.before, refusal.place);
    if (reason != gt::Reason::overflow) section("expected", expected(standing.state));
    for (const std::string& note : explanation.notes) section("note", {note});
  }

  void fired(const Alarm& alarm) override {
    const Firing& firing = alarm.firing;
    const std::string run = within(alarm.conversation, firing.standing.slice);
    if (firing.reason == gt::Reason::accepted) {
      if (options_.shows_timeouts())
        headline(alarm.place, Colour::BLUE, "timeout", run + name(firing.event.symbol()));
      if (options_.traces) states(firing.standing.state);
      return;
    }
    if (hides(alarm.is_first)) return;
    const Explanation explanation = explain(judge_, sources_, alarm);
    headline(alarm.place, Colour::RED, kind_of(firing.reason, explanation),
             run + explanation.message);
    if (options_.gives_verdicts) return;
    history("so far", alarm.history, alarm.place);
    for (const std::string& note : explanation.notes) section("note", {note});
  }

  void malformed(Place place, const std::string& message) override {
    const bool is_many = judge_.totals().malformed > most_malformed_shown;
    if (is_many && !options_.gives_verdicts) {
      ++hidden_;
    } else {
      headline(place, Colour::MAGENTA, "malformed", message);
    }
  }

  void ended(const Ending& ending) override {
    const bool is_fault = options_.requires_end && !ending.unended.empty();
    if (options_.gives_verdicts || (!is_fault && !ending.is_idle && ++endings_ > most_shown)) {
      ++hidden_;
      return;
    }
    const std::string subject = ending.conversation.empty()
                                    ? "the conversation"
                                    : "conversation " + ticked(ending.conversation);
    const char* fate = ending.unended.empty() ? "can end" : "cannot end";
    headline(ending.place, is_fault ? Colour::RED : Colour::MAGENTA,
             ending.unended.empty() ? "idle" : "incomplete",
             concat(subject, ending.is_idle ? " fell silent here, where it " : " stops here, but ",
                    fate));
    if (ending.unended.empty()) return;
    Lines slices;
    for (const Standing& run : ending.unended) {
      if (!run.slice.empty()) slices.push_back(ticked(run.slice));
    }
    if (!slices.empty())
      section("open", {concat(judge_.options().each, " ", abridged(slices, most_shown))});
    history("after", ending.history, ending.place);
    const State& state = ending.unended.front().state;
    section("expected", expected(state));
    Lines notes;
    if (const auto obstacle = checker_.obstacle_to_ending(state))
      notes.push_back("ending " + obstacle->describe());
    for (const auto& [message, obstacle] : checker_.obstacles(state).all) {
      if (notes.size() < most_shown && checker_.expected(state).empty())
        notes.push_back(concat(checker_.compiled().protocol.messages[message.value()].name, " ",
                               obstacle.describe()));
    }
    if (!notes.empty()) section("note", notes);
  }

  void coverage() override {
    const MessageCoverage messages = message_coverage(checker_);
    const auto share = [](std::size_t unused, std::size_t count, const char* noun) {
      return concat(with_commas(count - unused), " of ", counted(count, noun));
    };
    const std::optional<Automaton>& automaton = checker_.compiled().automaton;
    std::string used = share(messages.unused.size(), messages.count, "message");
    Lines edges;
    std::size_t unused_edges = 0;
    if (automaton) {
      for_each_unused_edge(checker_, [&](StateId from, SymbolId symbol, StateId) {
        if (++unused_edges > most_shown) return;
        const Lines trace = describe_trace(*checker_.compiled().system, trace_to(*automaton, from));
        edges.push_back(concat(name(symbol), trace.empty() ? " at the start" : " after ",
                               abridged(trace, most_shown)));
      });
      shorten(edges, unused_edges);
      used += " and " + share(unused_edges, automaton->edge_count(), "transition");
    }
    paint(Colour::SAVEDCOLOR, "coverage: ");
    out_ << "the log uses " << used << '\n';
    if (!messages.unused.empty()) section("unused messages", {abridged(messages.unused, 100)});
    section("unused transitions", edges);
    if (!automaton)
      section("note", {checker_.has_data()
                           ? "the transitions of a protocol with data are not counted"
                           : "there is no automaton within the limits to count transitions in"});
  }

  void summary(bool was_interrupted) override {
    const Totals& totals = judge_.totals();
    std::string text = concat(counted(totals.events, "event"), " in ",
                              counted(totals.conversations, "conversation"), ", ");
    text += totals.violations == 0
                ? "no violations"
                : concat(counted(totals.violations, "violation"), " in ",
                         with_commas(totals.violating_conversations), " of them");
    const auto add = [&](std::uint64_t count, const char* noun) {
      if (count > 0) text += ", " + counted(count, noun);
    };
    add(totals.incomplete, "incomplete conversation");
    add(totals.idle, "idle conversation");
    add(totals.undecided, "undecided event");
    add(totals.malformed, "malformed record");
    add(totals.skipped, "skipped record");
    paint(Colour::SAVEDCOLOR, was_interrupted ? "summary, when interrupted: " : "summary: ");
    out_ << text << '\n';
    if (hidden_ > 0 && !options_.gives_verdicts)
      section("note", {concat("`--format json` lists ", counted(hidden_, "more finding"))});
  }

 private:
  const std::string& name(SymbolId symbol) const {
    return checker_.compiled().alphabet.symbols[symbol].name;
  }

  bool hides(bool is_first_fault) {
    const bool is_hidden = !is_first_fault && !options_.traces && !options_.gives_verdicts;
    hidden_ += is_hidden ? 1U : 0U;
    return is_hidden;
  }

  std::string within(std::string_view conversation, std::string_view slice) const {
    return concat(
        conversation.empty() ? "" : concat("in conversation ", ticked(conversation), ", "),
        slice.empty() ? "" : concat("for ", judge_.options().each, " ", ticked(slice), ", "));
  }

  void paint(Colour colour, std::string_view text) {
    out_.changeColor(colour, /*Bold=*/true) << printable(text);
    out_.resetColor();
  }

  void headline(Place place, Colour colour, std::string_view kind, std::string_view message) {
    paint(Colour::SAVEDCOLOR, concat(place.file, ":", place.line, ": "));
    paint(colour, concat(kind, ": "));
    out_ << printable(message) << '\n';
  }

  void section(std::string_view title, const Lines& lines) {
    std::string margin = concat("  ", title, ": ");
    for (const std::string& line : lines) {
      paint(Colour::CYAN, margin);
      out_ << printable(line) << '\n';
      margin.assign(margin.size(), ' ');
    }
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
          concat(name(event.symbol()), " (", event.is_timeout() ? "timeout" : line, ")"));
    }
    if (!each.empty()) section(title, {llvm::join(each, ", ")});
  }

  Lines expected(const State& state) const {
    const std::vector<MessageId> messages = checker_.unlocked(state);
    Lines lines;
    for (const MessageId message : llvm::ArrayRef(messages).take_front(most_shown))
      lines.push_back(describe_message(checker_.compiled().protocol, message));
    shorten(lines, messages.size());
    if (lines.empty()) lines.emplace_back("nothing more");
    return lines;
  }

  void states(const State& state) {
    for (const std::string& line : describe_states_in_lines(checker_, state))
      out_ << "  " << printable(line) << '\n';
  }

  const Judge& judge_;
  const Checker& checker_;
  const Sources& sources_;
  ReportOptions options_;
  llvm::raw_ostream& out_;
  std::size_t endings_ = 0;
  std::size_t hidden_ = 0;
};

}  // namespace

std::unique_ptr<Report> text_report(const Judge& judge, const Sources& sources,
                                    ReportOptions options, llvm::raw_ostream& out) {
  return std::make_unique<TextReport>(judge, sources, options, out);
}

}  // namespace gtc::monitor
