#include "monitor/report/report_data.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/report/printers.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t longest_text = 300;
constexpr std::size_t most_listed = 12;

/// The shortest end of `path` that no other of `paths` ends in, in whole components.
std::string distinguishing_end(llvm::StringRef path, const std::vector<std::string>& paths) {
  for (std::size_t slash = path.rfind('/'); slash != llvm::StringRef::npos;
       slash = path.rfind('/', slash)) {
    const llvm::StringRef end = path.substr(slash + 1);
    const auto ends_so = [&](llvm::StringRef other) {
      return other != path && (other == end || other.ends_with(path.substr(slash)));
    };
    if (llvm::none_of(paths, ends_so)) return end.str();
  }
  return path.str();
}

void clip(std::vector<std::string>& texts, std::size_t length) {
  if (texts.size() > most_listed) {
    const std::size_t more = texts.size() - most_listed + 1;
    texts.resize(most_listed);
    texts.back() = concat("(", with_commas(more), " more)");
  }
  for (std::string& each : texts) each = shortened(each, length);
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

ReportData::ReportData(RecordLoop& loop, Options options, std::unique_ptr<TransitionCounts> counts)
    : loop_(loop),
      options_(std::move(options)),
      context_{loop, options_.has_chart ? max_chart_events : max_reported_events,
               loop.mapping().wanted_slots()},
      counts_(std::move(counts)) {
  // The events of a conversation need its key only if they also have it as a field.
  if (loop.mapping().use_count("conversation") == 1)
    std::erase(context_.slots, loop.semantics().key_slot());
  for (const std::string& file : options_.files)
    short_names_[file] = distinguishing_end(file, options_.files);
}

std::string ReportData::place_text(Place place) const {
  return concat(short_names_.lookup(place.file), ":", place.line);
}

/// Adds the event's place and shortens its texts, since a record can be megabytes long.
Chart::Event ReportData::clipped(Chart::Event event, Place place) const {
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

ReportData::Followed& ReportData::follow(std::string_view key, std::string_view identity) {
  const auto [entry, is_new] = by_key_.try_emplace(identity.empty() ? key : identity);
  Followed& followed = entry->second;
  if (!is_new) return followed;
  const bool has_featured_violation = featured_ && featured_->chart;
  const bool is_featured =
      options_.chosen ? key == options_.chosen && !has_featured_violation : !featured_;
  if (is_featured || options_.has_page || (!options_.chosen && !has_featured_violation))
    followed.shown = std::make_shared<Shown>();
  if (is_featured) {
    featured_ = followed.shown;
    featured_key_ = key;
  }
  return followed;
}

Chart ReportData::chart_of(const Shown& shown) const {
  return shown.chart ? *shown.chart
                     : shown.recent.chart(context_, [&](Chart::Event event, Place place) {
                         return clipped(std::move(event), place);
                       });
}

void ReportData::add_to_chart(Chart& chart, llvm::function_ref<Chart::Event()> make,
                              Place place) const {
  if (chart.events.size() < context_.capacity) {
    chart.events.push_back(clipped(make(), place));
  } else {
    ++chart.later;
  }
}

void ReportData::note_accepted(const AcceptedRecord& event) {
  Followed& followed = follow(event.conversation);
  if (counts_) counts_->count_event(followed.position, event.symbol, event.name, event.keys);
  if (!followed.shown) return;
  const auto charted = [&] { return loop_.semantics().chart_accepted(event.record, event.name); };
  const auto place = [&] { return loop_.files().place_of_line(event.record.line); };
  if (Chart* chart = followed.shown->chart.get()) {
    add_to_chart(*chart, charted, place());
  } else if (RecentEvents::is_too_long(event.record, context_)) {
    followed.shown->recent.add(clipped(charted(), place()), context_);
  } else {
    followed.shown->recent.add(event, context_);
  }
}

/// Lists the conversation, and decides whether it is shown.
void ReportData::add_first_violation(Followed& followed, const Finding& finding, std::size_t kind) {
  examples_.resize(loop_.kinds().size());
  if (counts_) counts_->count_violation(followed.position, finding);
  followed.row = violating_.size();
  if (options_.has_page)
    violating_.push_back({shortened(*finding.conversation, longest_text), finding.place, kind});
  if (!followed.shown) return;
  if (!options_.chosen && !featured_->chart) {
    featured_ = followed.shown;
    featured_key_ = *finding.conversation;
  }
  if (options_.has_page && examples_[kind].size() < examples_per_kind) {
    examples_[kind].push_back(followed.shown);
  } else if (followed.shown != featured_) {
    followed.shown.reset();
    return;
  }
  Shown& shown = *followed.shown;
  shown.chart = std::make_unique<Chart>(chart_of(shown));
  shown.chart->keep_last(context_.capacity * 3 / 4);
  shown.first_violation = shown.chart->events.size();
  shown.row = *followed.row;
  shown.recent = {};
}

void ReportData::add_event(const Finding& finding) {
  Followed& followed = follow(*finding.conversation, finding.identity);
  if (finding.kind_number) add_first_violation(followed, finding, *finding.kind_number);
  if (finding.kind == Finding::Kind::timeout && counts_)
    counts_->count_event(followed.position, *finding.symbol_id, name_id(*finding.symbol_id),
                         finding.keys);
  if (!followed.shown) return;
  if (Chart* chart = followed.shown->chart.get()) {
    add_to_chart(*chart, finding.chart_event, finding.place);
  } else {
    followed.shown->recent.add(clipped(finding.chart_event(), finding.place), context_);
  }
}

void ReportData::note_repair(std::string_view conversation, const std::string& repair) {
  if (options_.has_page)
    violating_[follow(conversation).row.value()].repair = repairs_.insert(repair);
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
  if (!featured_) return std::nullopt;
  Chart chart = chart_of(*featured_);
  chart.title = featured_key_.empty()
                    ? protocol
                    : concat(protocol, ", ", shortened(featured_key_, longest_text));
  return chart;
}

std::optional<Diagram> ReportData::diagram() const {
  return counts_ ? std::optional(counts_->diagram()) : std::nullopt;
}

void ReportData::write_conversation(llvm::json::OStream& json, const Shown& shown,
                                    std::string_view key) const {
  Chart chart = chart_of(shown);
  if (shown.chart) {
    const std::size_t end =
        std::min(chart.events.size(), shown.first_violation + (max_reported_events / 4));
    chart.later += chart.events.size() - end;
    chart.events.resize(end);
  }
  chart.keep_last(max_reported_events);
  const std::vector<std::string> roles = chart.roles();
  json.attribute("key", shortened(key, longest_text));
  json.attribute("row", shown.chart ? llvm::json::Value(shown.row) : nullptr);
  json.attribute("roles", roles);
  json.attribute("earlier", chart.earlier);
  json.attribute("later", chart.later);
  json.attributeArray("events", [&] {
    for (const Chart::Event& event : chart.events)
      json.object([&] { write_event(json, event, roles); });
  });
}

/// The page numbers the kinds from the commonest, and the first few have their examples.
void ReportData::write_kinds(llvm::json::OStream& json) const {
  const std::vector<std::size_t> numbers = loop_.kinds().commonest_first();
  std::vector<std::size_t> ranks(numbers.size());
  const auto write_examples = [&](std::size_t number) {
    if (ranks[number] >= max_reported_findings) return;
    for (const std::shared_ptr<Shown>& shown : examples_[number])
      json.object([&] { write_conversation(json, *shown, violating_[shown->row].key); });
  };
  json.attributeArray("kinds", [&] {
    for (std::size_t rank = 0; rank < numbers.size(); ++rank) {
      ranks[numbers[rank]] = rank;
      ViolationKind kind = loop_.kinds()[numbers[rank]];
      kind.file = short_names_.lookup(kind.file);
      clip(kind.expected, longest_text);
      json.object([&] {
        write_kind(json, kind);
        json.attributeArray("examples", [&] { write_examples(numbers[rank]); });
      });
    }
  });
  json.attributeArray("violating", [&] {
    for (const auto& [key, place, kind, repair] : violating_)
      json.value(llvm::json::Array{key, place_text(place), ranks[kind], repair});
  });
}

void ReportData::write_findings(llvm::json::OStream& json) const {
  json.attribute("logs", texts_of(options_.files, [&](const std::string& file) {
                   return short_names_.lookup(file);
                 }));
  write_kinds(json);
  json.attribute("repairs", std::vector(repairs_.begin(), repairs_.end()));
  if (options_.chosen && featured_) {
    json.attributeObject("chosen", [&] { write_conversation(json, *featured_, featured_key_); });
  } else {
    json.attribute("chosen", nullptr);
  }
  json.attribute("incomplete", llvm::json::Array(incomplete_));
  json.attribute("malformed", llvm::json::Array(malformed_));
  json.attribute("disordered", llvm::json::Array(disordered_));
}

}  // namespace gtc::monitor
