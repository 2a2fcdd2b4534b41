// What `gtc monitor` prints and records for an information protocol.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/bspl/judge.h"
#include "monitor/report/describe.h"

namespace gtc::bspl {
namespace {

using llvm::StringRef;
using llvm::json::OStream;
using monitor::JsonOutput;
using monitor::Place;
using monitor::TextOutput;
using Colour = TextOutput::Colour;

/// A set's members are parted by commas.
std::string plain_text(std::string_view value) {
  std::string text = StringRef(value).rtrim(monitor::Cell::item_end).str();
  std::ranges::replace(text, monitor::Cell::item_end, ',');
  return text;
}

std::string name_of(const Enactment& enactment) {
  return llvm::join(llvm::map_range(enactment.key_values(), plain_text), "/");
}

std::string_view label_of(const EmissionValidator& validator, const Finding& finding) {
  return finding.record.cells[validator.reader().slots().label].text;
}

class TextReport final : public Report {
 public:
  TextReport(Judge& judge, const monitor::ReportOptions& options, llvm::raw_ostream& out)
      : validator_(judge.validator()),
        protocol_(validator_.plan().protocol()),
        options_(options),
        out_(judge.totals(), options, "enactment", out) {}

  void accepted(const Finding& finding) override {
    const Ruling& ruling = finding.ruling;
    if (options_.gives_verdicts) {
      out_.headline(finding.place, Colour::GREEN, "accepted",
                    concat(within(finding), label_of(validator_, finding)));
    } else if (!ruling.message.empty() && !out_.hides_remark(/*is_weighty=*/false)) {
      out_.headline(finding.place, Colour::MAGENTA, "doubtful", within(finding) + ruling.message);
      for (const std::string& note : ruling.notes) out_.section("note", {note});
    }
  }

  void refused(const Finding& finding) override {
    const Ruling& ruling = finding.ruling;
    if (ruling.is_undecided && !options_.gives_verdicts ? out_.hides_remark(/*is_weighty=*/false)
                                                        : out_.hides_fault(finding.is_first))
      return;
    out_.headline(finding.place, Colour::RED,
                  ruling.is_undecided ? "undecided"
                                      : concat("violation[", gt::name(reason_of(ruling.rule)), "]"),
                  within(finding) + ruling.message);
    if (options_.gives_verdicts) return;
    history("before", finding.conversation, &finding.file);
    for (const std::string& note : ruling.notes) out_.section("note", {note});
  }

  void skipped(Place place) override { out_.skipped(place); }
  void malformed(Place place, const std::string& message) override {
    out_.malformed(place, message);
  }
  void disordered(const monitor::Disorder& disorder) override { out_.disordered(disorder); }
  void missed(Place first, std::uint64_t last) override { out_.missed(first, last); }

  void incomplete(const Incomplete& ending) override {
    if (out_.hides_remark(options_.requires_end)) return;
    out_.headline(ending.place, options_.requires_end ? Colour::RED : Colour::MAGENTA, "incomplete",
                  concat("enactment ", ticked(name_of(ending.enactment)), " stops here, without ",
                         names_of(protocol_, ending.missing)));
    history("after", ending.enactment, ending.conversation.file);
    const std::vector<std::string> next = validator_.expected(ending.enactment);
    out_.section("expected",
                 {next.empty() ? "nothing more" : abridged(next, TextOutput::most_shown)});
  }

  void coverage(const monitor::MessageCoverage& messages) override { out_.coverage(messages); }
  void summary(bool was_interrupted) override { out_.summary(was_interrupted); }

 private:
  static std::string within(const Finding& finding) {
    const std::string name = name_of(finding.conversation);
    return name.empty() ? "" : concat("in enactment ", ticked(name), ", ");
  }

  void history(const char* title, const Enactment& enactment, const std::string* file) {
    std::vector<const Emission*> emissions;
    for (const Sighting& each : enactment.sightings) {
      each.find([&](const Emission& emission) {
        if (each.is_own()) emissions.push_back(&emission);
        return false;
      });
    }
    std::ranges::sort(emissions, {}, &Emission::number);
    const auto recent = llvm::ArrayRef(emissions).take_back(TextOutput::most_shown);
    std::vector<std::string> parts;
    if (recent.size() < emissions.size())
      parts.push_back(concat("... (", with_commas(emissions.size() - recent.size()), " more)"));
    for (const Emission* each : recent) parts.push_back(describe(*each, file));
    if (!parts.empty()) out_.section(title, {llvm::join(parts, ", ")});
  }

  EmissionValidator& validator_;
  const Protocol& protocol_;
  monitor::ReportOptions options_;
  TextOutput out_;
};

class JsonReport final : public Report {
 public:
  JsonReport(Judge& judge, const monitor::ReportOptions& options, llvm::raw_ostream& out)
      : validator_(judge.validator()),
        protocol_(validator_.plan().protocol()),
        options_(options),
        out_(judge.totals(), options, out) {}

  void accepted(const Finding& finding) override {
    if (!options_.gives_verdicts && finding.ruling.message.empty()) return;
    const char* kind = options_.gives_verdicts ? "accepted" : "doubtful";
    out_.answer(kind, finding.place, finding.record.raw, [&](OStream& json) {
      add_event(json, finding);
      if (finding.ruling.is_resend) json.attribute("resend", true);
      if (finding.ruling.message.empty()) return;
      if (options_.gives_verdicts) json.attribute("doubtful", true);
      add_explanation(json, finding.ruling);
    });
  }

  void refused(const Finding& finding) override {
    const Ruling& ruling = finding.ruling;
    const char* kind = ruling.is_undecided ? "undecided" : "violation";
    out_.answer(kind, finding.place, finding.record.raw, [&](OStream& json) {
      if (!ruling.is_undecided) {
        json.attribute("reason", StringRef(gt::name(reason_of(ruling.rule))));
        json.attribute("rule", name(ruling.rule));
      }
      add_event(json, finding);
      if (!ruling.is_undecided)
        json.attribute("expected", validator_.expected(finding.conversation));
      add_explanation(json, ruling);
    });
  }

  void skipped(Place place) override { out_.skipped(place); }
  void malformed(Place place, const std::string& message) override {
    out_.malformed(place, message);
  }
  void disordered(const monitor::Disorder& disorder) override { out_.disordered(disorder); }
  void missed(Place first, std::uint64_t last) override { out_.missed(first, last); }

  void incomplete(const Incomplete& ending) override {
    const std::string name = name_of(ending.enactment);
    const std::string missing = names_of(protocol_, ending.missing);
    out_.remark("incomplete", ending.place, {name, missing}, [&](OStream& json) {
      json.attribute("conversation", name_of(ending.conversation));
      json.attribute("expected", validator_.expected(ending.enactment));
      JsonOutput::add_place(json, ending.place);
      json.attributeObject("key", [&] {
        const auto values = ending.enactment.key_values();
        for (const auto& [part, value] :
             llvm::zip(validator_.plan().levels()[ending.enactment.level].key, values))
          json.attribute(protocol_.parameters[part].name, plain_text(value));
      });
      json.attributeArray("missing", [&] {
        for (const ParameterId each : ending.missing) json.value(protocol_.parameters[each].name);
      });
    });
  }

  void coverage(const monitor::MessageCoverage& messages) override { out_.coverage(messages); }
  void summary(bool was_interrupted) override { out_.summary(was_interrupted); }

 private:
  void add_event(OStream& json, const Finding& finding) const {
    JsonOutput::add_place(json, finding.place);
    json.attribute("conversation", name_of(finding.conversation));
    json.attribute("label", StringRef(label_of(validator_, finding)));
    json.attributeObject("key", [&] {
      for (const auto& [part, value] : validator_.key())
        json.attribute(protocol_.parameters[part].name, plain_text(value));
    });
  }

  static void add_explanation(OStream& json, const Ruling& ruling) {
    json.attribute("message", ruling.message);
    json.attribute("notes", ruling.notes);
  }

  EmissionValidator& validator_;
  const Protocol& protocol_;
  monitor::ReportOptions options_;
  JsonOutput out_;
};

class RecordingReport final : public Reporter {
 public:
  RecordingReport(Judge& judge, monitor::ReportData& report_data)
      : validator_(judge.validator()), report_data_(report_data) {}

  void accepted(const Finding& finding) override { record(finding); }

  void refused(const Finding& finding) override { record(finding); }

  void malformed(Place place, const std::string& message) override {
    report_data_.add_malformed(place, message);
  }
  void disordered(const monitor::Disorder& disorder) override {
    report_data_.add_disorder(disorder);
  }

  void incomplete(const Incomplete& ending) override {
    report_data_.add_incomplete(name_of(ending.enactment), ending.place,
                                [&] { return validator_.expected(ending.enactment); });
  }

 private:
  Chart::Event event_of(const Finding& finding) const {
    const RecordReader& reader = validator_.reader();
    Chart::Event event{std::string(label_of(validator_, finding)),
                       std::string(reader.from()),
                       {reader.to().begin(), reader.to().end()}};
    if (validator_.form() == nullptr) return event;
    const Schema& schema = *validator_.form()->schema;
    const auto& parameters = validator_.plan().protocol().parameters;
    if (event.from.empty()) event.from = parameters[schema.sender].name;
    for (const ParameterId role : reader.to().empty() ? schema.receivers : Key())
      event.to.push_back(parameters[role].name);
    std::vector<std::string> values;
    for (const Use& use : schema.payload()) {
      const monitor::Cell cell = reader.cell(finding.record, use.parameter);
      if (!cell.is_absent())
        values.push_back(
            concat(parameters[use.parameter].field, " = ", monitor::describe_cell(cell)));
    }
    if (!values.empty()) event.label += concat("(", abridged(values, 12), ")");
    return event;
  }

  void record(const Finding& finding) {
    const Ruling& ruling = finding.ruling;
    report_data_.add(name_of(finding.conversation), finding.place,
                     !ruling.is_accepted() && !ruling.is_undecided, [&] {
                       Chart::Event event = event_of(finding);
                       if (!ruling.is_accepted())
                         event.refusal = {ruling.is_undecided
                                              ? "undecided"
                                              : std::string(gt::name(reason_of(ruling.rule))),
                                          ruling.message, ruling.notes};
                       return event;
                     });
  }

  EmissionValidator& validator_;
  monitor::ReportData& report_data_;
};

}  // namespace

std::unique_ptr<Reporter> recording_report(Judge& judge, monitor::ReportData& report_data) {
  return std::make_unique<RecordingReport>(judge, report_data);
}

std::unique_ptr<Report> text_report(Judge& judge, const monitor::ReportOptions& options,
                                    llvm::raw_ostream& out) {
  return std::make_unique<TextReport>(judge, options, out);
}

std::unique_ptr<Report> json_report(Judge& judge, const monitor::ReportOptions& options,
                                    llvm::raw_ostream& out) {
  return std::make_unique<JsonReport>(judge, options, out);
}

}  // namespace gtc::bspl
