#include "monitor/report/report_data.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/report/disorder.h"

namespace gtc::monitor {
namespace {

/// No UTF-8 text holds these bytes.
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

/// A record can be megabytes long.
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

std::shared_ptr<ReportData::Trail> ReportData::open(std::string_view key) {
  const bool is_featured =
      chosen_ ? key == chosen_ && !(featured_ && featured_->chart) : !featured_;
  if (!is_featured && violating_.size() == max_reported_findings) return nullptr;
  auto trail = std::make_shared<Trail>(Trail{shortened(key, longest_text)});
  if (is_featured) featured_ = trail;
  return trail;
}

/// It drops its earliest events many at a time, so that each is moved only once.
void ReportData::pack(Trail& trail, const Chart::Event& event) const {
  for (const std::string* part : {&event.label, &event.from, &event.place})
    (trail.packed += *part) += part_end;
  trail.packed += event.is_timeout ? "t" : "";
  for (const std::string& each : event.to) (trail.packed += part_end) += each;
  trail.packed += event_end;
  if (++trail.packed_count < 2 * capacity_) return;
  std::size_t cut = 0;
  for (; trail.packed_count > capacity_; --trail.packed_count, ++trail.earlier)
    cut = trail.packed.find(event_end, cut) + 1;
  trail.packed.erase(0, cut);
}

Chart ReportData::unpacked(const Trail& trail) {
  if (trail.chart) return *trail.chart;
  Chart chart{.title = trail.key, .earlier = trail.earlier};
  for (llvm::StringRef rest = trail.packed; !rest.empty(); rest = rest.split(event_end).second) {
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

void ReportData::add(std::string_view key, Place place, bool is_violation, Describe describe) {
  auto found = trails_.find(key);
  if (found == trails_.end()) {
    std::shared_ptr<Trail> opened = open(key);
    if (!opened) return;
    found = trails_.try_emplace(key, std::move(opened)).first;
  }
  const std::shared_ptr<Trail>& trail = found->second;
  const bool has_room = violating_.size() < max_reported_findings;
  if (!trail->chart && !has_room && trail != featured_) return;
  if (is_violation && !trail->chart) {
    trail->chart = std::make_unique<Chart>(unpacked(*trail));
    trail->chart->keep_last(capacity_ * 3 / 4);
    trail->first_violation = trail->chart->events.size();
    trail->packed = {};
    if (has_room) violating_.push_back(trail);
  }
  if (!trail->chart) {
    pack(*trail, clipped(describe(), place));
  } else if (trail->chart->events.size() < capacity_) {
    trail->chart->events.push_back(clipped(describe(), place));
  } else {
    ++trail->chart->later;
  }
}

void ReportData::add_incomplete(std::string_view key, Place place,
                                llvm::function_ref<std::vector<std::string>()> expected) {
  if (incomplete_.size() == max_reported_findings) return;
  std::vector<std::string> names = expected();
  clip(names, longest_text);
  incomplete_.push_back(llvm::json::Object{
      {"key", shortened(key, longest_text)}, {"place", place_text(place)}, {"expected", names}});
}

void ReportData::add_malformed(Place place, const std::string& message) {
  if (malformed_.size() < max_reported_findings)
    malformed_.push_back(llvm::json::Object{{"place", place_text(place)},
                                            {"message", shortened(message, longest_text)}});
}

void ReportData::add_disorder(const Disorder& disorder) {
  if (disordered_.size() >= max_reported_findings) return;
  const DisorderText text = describe(disorder);
  disordered_.push_back(llvm::json::Object{
      {"place", place_text(disorder.place)}, {"message", text.message}, {"remedy", text.remedy}});
}

std::optional<Chart> ReportData::chart(const std::string& protocol) const {
  const Trail* trail = chosen_ || violating_.empty() ? featured_.get() : violating_.front().get();
  if (trail == nullptr) return std::nullopt;
  Chart chart = unpacked(*trail);
  chart.title = trail->key.empty() ? protocol : concat(protocol, ", ", trail->key);
  return chart;
}

void ReportData::write_findings(llvm::json::OStream& json) const {
  json.attributeArray("conversations", [&] {
    for (const std::shared_ptr<Trail>& trail : violating_) {
      Chart chart = *trail->chart;
      const std::size_t end =
          std::min(chart.events.size(), trail->first_violation + (max_reported_events / 4));
      chart.later += chart.events.size() - end;
      chart.events.resize(end);
      chart.keep_last(max_reported_events);
      const std::vector<std::string> roles = chart.roles();
      json.object([&] {
        json.attribute("key", trail->key);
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
