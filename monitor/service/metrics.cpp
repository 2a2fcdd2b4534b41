#include "monitor/service/metrics.h"

#include "compiler/support/files.h"
#include "compiler/support/text.h"

namespace gtc::service {

void Metrics::add_label(std::string_view name, std::string_view value) {
  labels_ += concat(labels_.empty() ? "" : ",", name, "=\"");
  for (const char c : valid_utf8(value)) {
    if (c == '\\' || c == '"' || c == '\n') labels_ += '\\';
    labels_ += c == '\n' ? 'n' : c;
  }
  labels_ += '"';
}

void Metrics::write(const monitor::RecordLoop& loop) {
  if (path_.empty()) return;
  if (count_lag_) lag_ = count_lag_().value_or(lag_);
  due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  try {
    check_written(path_, host_.write(path_, text(loop)));
    was_written_ = true;
    is_failing_ = false;
  } catch (const Failure& failure) {
    if (!was_written_) throw;
    if (!std::exchange(is_failing_, true)) host_.note(failure.what());
  }
}

std::string Metrics::text(const monitor::RecordLoop& loop) const {
  std::string lines;
  const auto add = [&](std::string_view name, const char* help, std::uint64_t value) {
    lines += concat("# HELP gtc_", name, " ", help, "\n# TYPE gtc_", name,
                    name.ends_with("_total") ? " counter" : " gauge", "\ngtc_", name, "{", labels_,
                    "} ", value, "\n");
  };
  if (is_owner_.value_or(true)) {
    const monitor::Totals& totals = loop.totals();
    add("events_total", "Events that were judged.", totals.events);
    add("violations_total", "Refused events and missed deadlines.", totals.violations);
    lines +=
        "# HELP gtc_violations_by_reason_total Violations of one reason.\n"
        "# TYPE gtc_violations_by_reason_total counter\n";
    for (const auto& [reason, count] : loop.kinds().by_reason())
      lines += concat("gtc_violations_by_reason_total{", labels_, ",reason=\"", reason, "\"} ",
                      count, "\n");
    add("conversations_total", "Conversations that have begun.", totals.conversations);
    add("malformed_total", "Records that could not be read.", totals.malformed);
    add("undecided_total", "Events that a limit left without a verdict.", totals.undecided);
    add("doubtful_total", "Events whose verdict depends on what was delivered.", totals.doubtful);
    add("disordered_total", "Records whose time does not fit their place.", totals.disordered);
    add("duplicates_total", "Repeated deliveries that were dropped.", totals.duplicates);
    add("gaps_total", "Stretches of the stream that were removed unread.", totals.gaps);
    add("open_conversations", "Conversations in memory.", loop.semantics().open_count());
    if (is_owner_) add("lag_events", "Messages that wait in the stream.", lag_);
  }
  if (is_owner_) add("owner", "1 for the owner, 0 for a standby.", *is_owner_ ? 1 : 0);
  return lines;
}

}  // namespace gtc::service
