#include "monitor/report/report_data.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// The separators in RecentEvents::packed. No UTF-8 text holds these bytes.
constexpr char part_end = '\xff';
constexpr char event_end = '\xfe';

constexpr std::size_t longest_text = 300;
constexpr std::size_t most_listed = 12;

std::string place_text(Place place) {
  return concat(llvm::sys::path::filename(place.file), ":", place.line);
}

void clip(std::vector<std::string>& texts, std::size_t length) {
  if (texts.size() > most_listed) {
    const std::size_t more = texts.size() - most_listed + 1;
    texts.resize(most_listed);
    texts.back() = concat("(", with_commas(more), " more)");
  }
  for (std::string& each : texts) each = shortened(each, length);
}

/// Adds the event's place and shortens its texts, since a record can be megabytes long.
Chart::Event clipped(Chart::Event event, Place place) {
  constexpr std::size_t longest_name = 60;
  event.place = place_text(place);
  event.label = shortened(event.label, 2 * longest_name);
  event.from = shortened(event.from, longest_name);
  clip(event.to, longest_name);
  if (std::optional<Chart::Refusal>& refusal = event.refusal) {
    refusal->message = shortened(refusal->message, longest_text);
    clip(refusal->notes, longest_text);
    clip(refusal->expected, 2 * longest_name);
  }
  return event;
}

void write_event(llvm::json::OStream& json, const Chart::Event& event,
                 const std::vector<std::string>& roles) {
  const auto number = [&](const std::string& role) {
    return llvm::find(roles, role) - roles.begin();
  };
  json.attribute("label", event.label);
  json.attribute("from", event.from.empty() ? nullptr : llvm::json::Value(number(event.from)));
  json.attribute("to", llvm::json::Array(llvm::map_range(event.to, number)));
  json.attribute("timeout", event.is_timeout);
  json.attribute("place", event.place);
  if (const std::optional<Chart::Refusal>& refusal = event.refusal) {
    json.attribute("fault", llvm::json::Object{{"reason", refusal->reason},
                                               {"message", refusal->message},
                                               {"notes", refusal->notes},
                                               {"expected", refusal->expected}});
  } else {
    json.attribute("fault", nullptr);
  }
}

}  // namespace

/// Starts to keep the events of a new conversation. Returns null if nothing could show it.
std::shared_ptr<ReportData::RecentEvents> ReportData::open(std::string_view key) {
  const bool is_featured =
      chosen_ ? key == chosen_ && !(featured_ && featured_->chart) : !featured_;
  if (!is_featured && violating_.size() == max_reported_findings) return nullptr;
  auto recent = std::make_shared<RecentEvents>(RecentEvents{shortened(key, longest_text)});
  if (is_featured) featured_ = recent;
  return recent;
}

/// Appends an event. The earliest events are dropped many at a time, so that each is moved only
/// once.
void ReportData::pack(RecentEvents& recent, const Chart::Event& event) const {
  for (const std::string* part : {&event.label, &event.from, &event.place})
    (recent.packed += *part) += part_end;
  recent.packed += event.is_timeout ? "t" : "";
  for (const std::string& each : event.to) (recent.packed += part_end) += each;
  recent.packed += event_end;
  if (++recent.packed_count < 2 * capacity_) return;
  std::size_t cut = 0;
  for (; recent.packed_count > capacity_; --recent.packed_count, ++recent.earlier)
    cut = recent.packed.find(event_end, cut) + 1;
  recent.packed.erase(0, cut);
}

Chart ReportData::unpacked(const RecentEvents& recent) {
  if (recent.chart) return *recent.chart;
  Chart chart{.title = recent.key, .earlier = recent.earlier};
  for (llvm::StringRef rest = recent.packed; !rest.empty(); rest = rest.split(event_end).second) {
    llvm::SmallVector<llvm::StringRef> parts;
    rest.split(event_end).first.split(parts, part_end);
    chart.events.push_back({parts[0].str(),
                            parts[1].str(),
                            {parts.begin() + 4, parts.end()},
                            !parts[3].empty(),
                            parts[2].str()});
  }
  return chart;
}

void ReportData::add_event(const Finding& finding) {
  const std::string_view key = *finding.conversation;
  auto found = by_key_.find(key);
  if (found == by_key_.end()) {
    std::shared_ptr<RecentEvents> opened = open(key);
    if (!opened) return;
    found = by_key_.try_emplace(key, std::move(opened)).first;
  }
  const std::shared_ptr<RecentEvents>& recent = found->second;
  const bool has_room = violating_.size() < max_reported_findings;
  if (!recent->chart && !has_room && recent != featured_) return;
  if (finding.kind == Finding::Kind::violation && !recent->chart) {
    recent->chart = std::make_unique<Chart>(unpacked(*recent));
    recent->chart->keep_last(capacity_ * 3 / 4);
    recent->first_violation = recent->chart->events.size();
    recent->packed = {};
    if (has_room) violating_.push_back(recent);
  }
  if (!recent->chart) {
    pack(*recent, clipped(finding.chart_event(), finding.place));
  } else if (recent->chart->events.size() < capacity_) {
    recent->chart->events.push_back(clipped(finding.chart_event(), finding.place));
  } else {
    ++recent->chart->later;
  }
}

void ReportData::print(const Finding& finding) {
  using Kind = Finding::Kind;
  const Kind kind = finding.kind;
  if (kind == Kind::incomplete && incomplete_.size() < max_reported_findings) {
    Chart::Refusal missing = *finding.chart_event().refusal;
    clip(missing.expected, longest_text);
    clip(missing.notes, longest_text);
    llvm::json::Object row{{"key", shortened(finding.key.name, longest_text)},
                           {"place", place_text(finding.place)},
                           {"expected", missing.expected}};
    if (!missing.notes.empty()) row["open"] = missing.notes;
    incomplete_.push_back(std::move(row));
  } else if (kind == Kind::malformed && malformed_.size() < max_reported_findings) {
    malformed_.push_back(
        llvm::json::Object{{"place", place_text(finding.place)},
                           {"message", shortened(finding.description().message, longest_text)}});
  } else if ((kind == Kind::disorder || kind == Kind::stray) &&
             disordered_.size() < max_reported_findings) {
    const Description text = finding.description();
    disordered_.push_back(llvm::json::Object{{"place", place_text(finding.place)},
                                             {"message", text.message},
                                             {"remedy", text.notes.front()}});
  } else if (finding.chart_event && finding.cause != Finding::Cause::ending) {
    add_event(finding);
  }
}

std::optional<Chart> ReportData::chart(const std::string& protocol) const {
  const RecentEvents* recent =
      chosen_ || violating_.empty() ? featured_.get() : violating_.front().get();
  if (recent == nullptr) return std::nullopt;
  Chart chart = unpacked(*recent);
  chart.title = recent->key.empty() ? protocol : concat(protocol, ", ", recent->key);
  return chart;
}

void ReportData::write_findings(llvm::json::OStream& json) const {
  json.attributeArray("conversations", [&] {
    for (const std::shared_ptr<RecentEvents>& recent : violating_) {
      Chart chart = *recent->chart;
      const std::size_t end =
          std::min(chart.events.size(), recent->first_violation + (max_reported_events / 4));
      chart.later += chart.events.size() - end;
      chart.events.resize(end);
      chart.keep_last(max_reported_events);
      const std::vector<std::string> roles = chart.roles();
      json.object([&] {
        json.attribute("key", recent->key);
        json.attribute("roles", roles);
        json.attribute("earlier", chart.earlier);
        json.attribute("later", chart.later);
        json.attributeArray("events", [&] {
          for (const Chart::Event& event : chart.events)
            json.object([&] { write_event(json, event, roles); });
        });
      });
    }
  });
  json.attribute("incomplete", llvm::json::Array(incomplete_));
  json.attribute("malformed", llvm::json::Array(malformed_));
  json.attribute("disordered", llvm::json::Array(disordered_));
}

}  // namespace gtc::monitor
