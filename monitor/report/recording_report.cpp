#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "compiler/support/text.h"
#include "monitor/report/describe.h"
#include "monitor/report/report.h"

namespace gtc::monitor {
namespace {

class RecordingReport final : public Reporter {
 public:
  RecordingReport(const Judge& judge, const Sources& sources, Mapping& mapping,
                  ReportData& report_data)
      : judge_(judge),
        sources_(sources.without_folders()),
        from_(mapping.want_shown("from")),
        to_(mapping.want_shown("to")),
        report_data_(report_data) {
    if (!judge.options().each.empty()) each_ = mapping.want(judge.options().each);
  }

  void accepted(const Judgement& judgement) override {
    report_data_.add(judgement.conversation, judgement.place, /*is_violation=*/false, [&] {
      Chart::Event event = event_of(judgement);
      const LazyDfa& dfa = judge_.dfa();
      if (dfa.message_of(judgement.ruling.name)) event.name_after(dfa.name(judgement.ruling.name));
      return event;
    });
  }

  void refused(const Refusal& refusal) override {
    const gt::Reason reason = refusal.ruling.reason;
    report_data_.add(refusal.conversation, refusal.place, reason != gt::Reason::overflow, [&] {
      Chart::Event event = event_of(refusal);
      event.refusal = refusal_of(reason, explain(judge_, sources_, refusal));
      event.refusal->expected = expected(refusal.ruling.standing);
      return event;
    });
  }

  void fired(const Alarm& alarm) override {
    const Firing& firing = alarm.firing;
    const bool is_missed = firing.reason == gt::Reason::deadline;
    report_data_.add(alarm.conversation, alarm.place, is_missed, [&] {
      Chart::Event event{.label = concat(is_missed ? "deadline after " : "",
                                         judge_.dfa().name(firing.event.name())),
                         .is_timeout = true};
      if (firing.reason != gt::Reason::accepted)
        event.refusal = refusal_of(firing.reason, explain(judge_, sources_, alarm));
      return event;
    });
  }

  void malformed(Place place, const std::string& message) override {
    report_data_.add_malformed(place, message);
  }
  void disordered(const Disorder& disorder) override { report_data_.add_disorder(disorder); }

  void ended(const Ending& ending) override {
    if (!ending.unended.empty())
      report_data_.add_incomplete(ending.conversation, ending.place,
                                  [&] { return expected(ending.unended.front()); });
  }

  void freed(std::string_view conversation) override { report_data_.close(conversation); }

 private:
  Chart::Event event_of(const Judgement& judgement) const {
    Observation event = judgement.event;
    Route route = std::exchange(event.route, {});
    const IdVector<SlotId, Cell>& cells = event.record->cells;
    if (cells[from_].is_scalar()) route.from = cells[from_].text;
    if (route.to.empty()) judge_.interpreter().read_receivers(cells[to_], route);
    std::string label = describe_event(judge_.interpreter(), event);
    const auto is_plain = [](char c) {
      return llvm::isAlnum(c) || llvm::StringRef(" ._-/:").contains(c);
    };
    if (label.starts_with('"') && llvm::all_of(event.label, is_plain))
      label.replace(0, describe_names(event.label).size(), event.label);
    if (each_ && !cells[*each_].text.empty())
      label += concat(" for ", judge_.options().each, " ", cells[*each_].text);
    return {std::move(label), std::string(route.from), {route.to.begin(), route.to.end()}};
  }

  static Chart::Refusal refusal_of(gt::Reason reason, Explanation explanation) {
    return {std::string(reason == gt::Reason::overflow ? "undecided"
                                                       : gt::name(explanation.reason(reason))),
            std::move(explanation.message), std::move(explanation.notes)};
  }

  std::vector<std::string> expected(const RunState& standing) const {
    return judge_.dfa().names(judge_.dfa().unlocked(standing.state));
  }

  const Judge& judge_;
  Sources sources_;
  /// The judge reads these only if the spec has roles.
  SlotId from_;
  SlotId to_;
  std::optional<SlotId> each_;
  ReportData& report_data_;
};

}  // namespace

std::unique_ptr<Reporter> recording_report(const Judge& judge, const Sources& sources,
                                           Mapping& mapping, ReportData& report_data) {
  return std::make_unique<RecordingReport>(judge, sources, mapping, report_data);
}

}  // namespace gtc::monitor
