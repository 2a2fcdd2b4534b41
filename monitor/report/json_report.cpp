#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/sorted_set.h"
#include "monitor/report/coverage.h"
#include "monitor/report/describe.h"
#include "monitor/report/report.h"

namespace gtc::monitor {
namespace {

using llvm::StringRef;
using llvm::json::OStream;

class JsonReport final : public Report {
 public:
  JsonReport(const Judge& judge, const Sources& sources, const ReportOptions& options,
             llvm::raw_ostream& out)
      : judge_(judge),
        dfa_(judge.dfa()),
        sources_(sources),
        options_(options),
        out_(judge.totals(), options, out) {}

  void accepted(const Judgement& judgement) override {
    if (!options_.shows_accepted()) return;
    out_.answer("accepted", judgement.place, judgement.event.record->raw, [&](OStream& json) {
      add_event(json, judgement);
      json.attribute("symbol", dfa_.name(judgement.ruling.name));
      add_states(json, judgement.ruling.standing.state);
    });
  }

  void skipped(Place place) override { out_.skipped(place); }

  void refused(const Refusal& refusal) override {
    const bool is_undecided = refusal.ruling.reason == gt::Reason::overflow;
    const Explanation explanation = explain(judge_, sources_, refusal);
    const char* kind = is_undecided ? "undecided" : "violation";
    out_.answer(kind, refusal.place, refusal.event.record->raw, [&](OStream& json) {
      if (!is_undecided)
        json.attribute("reason", StringRef(gt::name(explanation.reason(refusal.ruling.reason))));
      add_event(json, refusal);
      if (!is_undecided) add_expected(json, refusal.ruling.standing);
      add_explanation(json, explanation);
    });
  }

  void fired(const Alarm& alarm) override {
    const Firing& firing = alarm.firing;
    const std::uint64_t timer = index(firing.timer);
    const JsonOutput::Topic topic{alarm.conversation,
                                  firing.standing.slice,
                                  {alarm.repeat == 0 ? timer : digest(timer, alarm.repeat),
                                   static_cast<std::uint64_t>(firing.due.count())}};
    if (firing.reason == gt::Reason::accepted) {
      if (!options_.shows_timeouts(judge_.options().time.has_own_clock)) return;
      out_.remark("timeout", alarm.place, topic, [&](OStream& json) {
        add_run(json, alarm.place, alarm.conversation, firing.standing);
        json.attribute("symbol", dfa_.name(firing.event.name()));
        add_states(json, firing.standing.state);
      });
      return;
    }
    const bool is_missed = firing.reason == gt::Reason::deadline;
    const Compiled& compiled = dfa_.compiled();
    out_.remark(is_missed ? "violation" : "undecided", alarm.place, topic, [&](OStream& json) {
      if (is_missed) json.attribute("reason", "deadline");
      add_run(json, alarm.place, alarm.conversation, firing.standing);
      json.attribute("label", dfa_.name(firing.event.name()));
      if (is_missed) add_expected(json, compiled.protocol.timers[firing.timer].answers);
      add_explanation(json, explain(judge_, sources_, alarm));
    });
  }

  void malformed(Place place, const std::string& message) override {
    out_.malformed(place, message);
  }
  void disordered(const Disorder& disorder) override { out_.disordered(disorder); }
  void missed(Place first, std::uint64_t last) override { out_.missed(first, last); }

  void ended(const Ending& ending) override {
    const JsonOutput::Topic topic{
        ending.conversation,
        "",
        {ending.history.count(),
         ending.is_idle ? out_.ordinal(judge_.totals().idle) : out_.ordinal(ending.repeat)}};
    if (ending.is_idle) {
      out_.remark("idle", ending.place, topic, [&](OStream& json) {
        json.attribute("conversation", StringRef(ending.conversation));
        JsonOutput::add_place(json, ending.place);
      });
    }
    if (ending.is_undecided) {
      out_.remark("undecided", ending.place, topic, [&](OStream& json) {
        add_run(json, ending.place, ending.conversation, {nullptr});
        add_explanation(json, explain_forgotten(judge_));
      });
    }
    if (ending.unended.empty()) return;
    out_.remark("incomplete", ending.place, topic, [&](OStream& json) {
      json.attribute("conversation", StringRef(ending.conversation));
      add_expected(json, ending.unended);
      JsonOutput::add_place(json, ending.place);
      if (judge_.options().each.empty()) return;
      json.attributeArray("open", [&] {
        for (const RunState& run : ending.unended) {
          if (!run.slice.empty()) json.value(StringRef(run.slice));
        }
      });
    });
  }

  void coverage() override {
    const MessageCoverage messages = message_coverage(dfa_);
    const Automaton* automaton = dfa_.compiled().automaton;
    if (automaton == nullptr) {
      out_.coverage(messages);
      return;
    }
    out_.coverage(messages, [&](OStream& json) {
      json.attribute("transitions", automaton->edge_count());
      json.attributeArray("unused_transitions", [&] {
        for_each_unused_edge(dfa_, [&](StateId from, SymbolId symbol, StateId to) {
          json.array([&] {
            json.value(index(from));
            json.value(dfa_.name(name_id(symbol)));
            json.value(index(to));
          });
        });
      });
    });
  }

  void summary(bool was_interrupted) override {
    out_.summary(was_interrupted, judge_.options().idle.has_value());
  }

 private:
  static void add_explanation(OStream& json, const Explanation& explanation) {
    json.attribute("message", explanation.message);
    json.attribute("notes", explanation.notes);
  }

  void add_states(OStream& json, const State& state) const {
    if (!options_.traces) return;
    json.attributeArray("states", [&] {
      for (const StateText& text : describe_states(dfa_, state)) {
        json.object([&] {
          json.attribute("type", text.type);
          json.attribute("dcs", text.store);
          if (dfa_.has_data()) json.attribute("values", text.values);
        });
      }
    });
  }

  static void add_run(OStream& json, Place place, StringRef conversation,
                      const RunState& standing) {
    JsonOutput::add_place(json, place);
    json.attribute("conversation", conversation);
    if (!standing.slice.empty()) json.attribute("each", StringRef(standing.slice));
  }

  static void add_event(OStream& json, const Judgement& judgement) {
    add_run(json, judgement.place, judgement.conversation, judgement.ruling.standing);
    json.attribute("label", StringRef(judgement.event.label));
  }

  void add_expected(OStream& json, llvm::ArrayRef<RunState> runs) const {
    std::vector<MessageId> messages;
    for (const RunState& run : runs) llvm::append_range(messages, dfa_.unlocked(run.state));
    add_expected(json, sorted_set(std::move(messages)));
  }

  void add_expected(OStream& json, const std::vector<MessageId>& messages) const {
    json.attributeArray("expected", [&] {
      for (const std::string& name : dfa_.names(messages)) json.value(StringRef(name));
    });
  }

  const Judge& judge_;
  const LazyDfa& dfa_;
  const Sources& sources_;
  ReportOptions options_;
  JsonOutput out_;
};

}  // namespace

std::unique_ptr<Report> json_report(const Judge& judge, const Sources& sources,
                                    const ReportOptions& options, llvm::raw_ostream& out) {
  return std::make_unique<JsonReport>(judge, sources, options, out);
}

}  // namespace gtc::monitor
