// The part of BsplSemantics that makes findings of verdicts and of enactments that end.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/bspl/semantics.h"
#include "monitor/report/describe.h"

namespace gtc::bspl {
namespace {

using monitor::Finding;

/// A value as findings give it, with commas between the members of a set.
std::string plain_text(std::string_view value) {
  std::string text = llvm::StringRef(value).rtrim(monitor::Cell::item_end).str();
  std::ranges::replace(text, monitor::Cell::item_end, ',');
  return text;
}

/// Writes the attribute `key`, from pairs of a parameter and its value.
template <class Pairs>
void write_key_values(llvm::json::OStream& json, const Protocol& protocol, const Pairs& pairs) {
  json.attributeObject("key", [&] {
    for (const auto& [part, value] : pairs)
      json.attribute(protocol.parameters[part].name, plain_text(value));
  });
}

/// The latest emissions of an enactment. The section has no lines if there are none.
monitor::Section recent_emissions(const char* title, const Enactment& enactment,
                                  const std::string& file) {
  std::vector<const Emission*> emissions;
  for (const HistoryEntry& each : enactment.history) {
    each.find([&](const Emission& emission) {
      if (each.is_own()) emissions.push_back(&emission);
      return false;
    });
  }
  std::ranges::sort(emissions, {}, &Emission::number);
  const auto recent = llvm::ArrayRef(emissions).take_back(monitor::most_shown);
  monitor::Lines parts;
  if (recent.size() < emissions.size())
    parts.push_back(concat("... (", with_commas(emissions.size() - recent.size()), " more)"));
  for (const Emission* each : recent) parts.push_back(describe(*each, &file));
  return {title, parts.empty() ? parts : monitor::Lines{llvm::join(parts, ", ")}};
}

/// The latest emission of an enactment, which must have one.
const Emission& latest_emission(const Enactment& enactment) {
  const auto number = [](const HistoryEntry& each) { return each.latest().number; };
  return std::ranges::max_element(enactment.history, {}, number)->latest();
}

Finding::Kind kind_of_verdict(const Verdict& verdict) {
  if (verdict.is_undecided) return Finding::Kind::undecided;
  if (verdict.is_violation()) return Finding::Kind::violation;
  return verdict.message.empty() ? Finding::Kind::accepted : Finding::Kind::doubtful;
}

}  // namespace

std::string name_of(const Enactment& enactment) {
  return llvm::join(llvm::map_range(enactment.key_values(), plain_text), "/");
}

std::string identity_of(const Enactment& enactment) {
  return llvm::join(llvm::map_range(enactment.key_values(), plain_text), "\xff");
}

void BsplSemantics::report_verdict(const monitor::Record& record, const Verdict& verdict,
                                   const Enactment& conversation) {
  const std::string key = name_of(conversation);
  const std::string identity = loop_.options().draws_events ? identity_of(conversation) : "";
  const auto description = [&] { return monitor::Description{verdict.message, verdict.notes}; };
  const auto context = [&] {
    if (verdict.is_accepted()) return monitor::Sections();
    return monitor::Sections{recent_emissions("before", conversation, files_.name())};
  };
  const auto attributes = [&](llvm::json::OStream& json) {
    write_key_values(json, protocol_, validator_.key());
    if (verdict.is_resend) json.attribute("resend", true);
  };
  Finding::Rank rank = conversation.has_violated ? Finding::Rank::repeated : Finding::Rank::major;
  if (!verdict.is_violation()) rank = Finding::Rank::minor;
  loop_.report({.kind = kind_of_verdict(verdict),
                .cause = Finding::Cause::record,
                .place = files_.place_of_line(record.line),
                .key = {record.raw},
                .rank = rank,
                .conversation = key,
                .identity = identity,
                .label = record.cells[validator_.reader().slots().label].text,
                .reason = verdict.is_violation() ? gt::name(reason_of(verdict.rule)) : "",
                .rule = name(verdict.rule),
                .description = verdict.message.empty()
                                   ? nullptr
                                   : Finding::Lazy<monitor::Description>(description),
                .expected = [&] { return validator_.expected(conversation); },
                .context = context,
                .attributes = attributes,
                .chart_event = [&] { return chart_event(record, verdict); }});
}

/// Reports an enactment that is incomplete, and a conversation that `is_evicted` for being idle.
void BsplSemantics::report_ending(const Enactment& enactment, bool is_evicted) {
  const std::vector<ParameterId> missing = missing_goals(enactment);
  const bool is_idle = is_evicted && enactment.is_conversation;
  if (missing.empty() && !is_idle) return;
  const Emission* latest = enactment.is_conversation ? nullptr : &latest_emission(enactment);
  const Enactment& conversation =
      latest != nullptr ? *latest->enactments()[latest->form->outermost] : enactment;
  const std::string& file = files_.name(conversation.file);
  const std::string key = name_of(enactment);
  const std::string conversation_key = name_of(conversation);
  const std::string missing_names = missing.empty() ? "" : names_of(protocol_, missing);
  const auto expected = [&] { return validator_.expected(enactment); };
  const auto description = [&] {
    return monitor::Description{
        concat(key.empty() ? "the enactment without a key" : "enactment " + ticked(key),
               is_evicted ? " fell silent here" : " stops here",
               missing.empty() ? "" : ", without ", missing_names)};
  };
  const auto context = [&] {
    if (missing.empty()) return monitor::Sections();
    const monitor::Lines next = expected();
    return monitor::Sections{
        recent_emissions("after", enactment, file),
        {"expected", {next.empty() ? "nothing more" : abridged(next, monitor::most_shown)}}};
  };
  const auto attributes = [&](llvm::json::OStream& json) {
    write_key_values(
        json, protocol_,
        llvm::zip(validator_.plan().levels()[enactment.level].key, enactment.key_values()));
    json.attributeArray("missing", [&] {
      for (const ParameterId each : missing) json.value(protocol_.parameters[each].name);
    });
  };
  loop_.report(
      {.kind = missing.empty() ? Finding::Kind::idle : Finding::Kind::incomplete,
       .cause = Finding::Cause::ending,
       .place = latest != nullptr ? monitor::Place{*latest->file, latest->line}
                                  : monitor::Place{file, enactment.line},
       .key = {key, missing_names, {}, is_evicted ? loop_.totals().incomplete + 1 : 0},
       .rank = is_evicted || options_.requires_end ? Finding::Rank::major : Finding::Rank::minor,
       .is_idle = is_idle,
       .conversation = conversation_key,
       .description = description,
       .expected = expected,
       .context = context,
       .attributes = attributes,
       .chart_event = [&] {
         return Chart::Event{.label = "", .refusal = {{"", "", {}, expected()}}};
       }});
}

Chart::Event BsplSemantics::chart_event(const monitor::Record& record,
                                        const Verdict& verdict) const {
  const RecordReader& reader = validator_.reader();
  Chart::Event event{std::string(record.cells[reader.slots().label].text),
                     std::string(reader.from()),
                     {reader.to().begin(), reader.to().end()}};
  if (!verdict.is_accepted())
    event.refusal = {
        std::string(verdict.is_undecided ? "undecided" : gt::name(reason_of(verdict.rule))),
        verdict.message, verdict.notes};
  if (validator_.form() == nullptr) return event;
  const Schema& schema = *validator_.form()->schema;
  if (event.from.empty()) event.from = protocol_.parameters[schema.sender].name;
  for (const ParameterId role : reader.to().empty() ? schema.receivers : Key())
    event.to.push_back(protocol_.parameters[role].name);
  std::vector<std::string> values;
  for (const Use& use : schema.payload()) {
    const monitor::Cell cell = reader.cell(record, use.parameter);
    if (!cell.is_absent())
      values.push_back(
          concat(protocol_.parameters[use.parameter].field, " = ", monitor::describe_cell(cell)));
  }
  if (!values.empty()) event.label += concat("(", abridged(values, 12), ")");
  return event;
}

void BsplSemantics::report_silent(const monitor::Lifetime& lifetime) {
  const auto& group = static_cast<const EnactmentGroup&>(lifetime);
  if (group.is_finished || is_complete(group)) return;
  const auto first =
      llvm::find_if(group.entries, [](const Enactment* each) { return each->is_conversation; });
  if (first == group.entries.end()) return;
  const std::string key = name_of(**first);
  const monitor::LogFiles& files = loop_.files();
  const monitor::StatedTime& stated = lifetime.times.stated;
  loop_.lifetimes().report_silence(
      lifetime, {key.empty() ? "the enactment without a key" : "enactment " + ticked(key), key,
                 stated.time ? files.place(stated.position)
                             : monitor::Place{files.name((*first)->file), (*first)->line},
                 /*can_end=*/false, validator_.expected(**first)});
}

}  // namespace gtc::bspl
