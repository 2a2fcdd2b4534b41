// The report for programs. docs/reference/monitor.md lists the keys, whose order is kept stable
// too.
#include <llvm/ADT/SmallString.h>

#include <utility>

#include "compiler/support/json_line.h"
#include "compiler/support/text.h"
#include "monitor/report/printers.h"

namespace gtc::monitor {
namespace {

class JsonPrinter final : public Printer {
 public:
  JsonPrinter(const RecordLoop& loop, ReportOptions options, llvm::raw_ostream& out)
      : loop_(loop), totals_(loop.totals()), options_(std::move(options)), out_(out) {}

  void print(const Finding& finding) override {
    if (!options_.shows(finding.kind, loop_.options())) return;
    if (finding.is_idle && finding.kind != Kind::idle) print_as(Kind::idle, finding);
    const bool is_accepted = finding.kind == Kind::doubtful && options_.gives_verdicts;
    print_as(is_accepted ? Kind::accepted : finding.kind, finding);
  }

  void print_coverage(const CoverageReport& coverage) override {
    write_json_line(out_, [&](OStream& json) {
      json.attribute("kind", "coverage");
      json.attribute("messages", coverage.message_count);
      json.attribute("unused_messages", coverage.unused_messages);
      if (const auto& transitions = coverage.transitions) {
        json.attribute("transitions", transitions->count);
        json.attributeArray("unused_transitions", [&] { transitions->write_unused(json); });
      } else {
        json.attribute("transitions", nullptr);
        json.attribute("unused_transitions", nullptr);
      }
    });
  }

  void print_summary(bool was_interrupted) override {
    write_json_line(out_, [&](OStream& json) {
      json.attribute("kind", "summary");
      json.attribute("events", totals_.events);
      json.attribute("conversations", totals_.conversations);
      json.attribute("violations", totals_.violations);
      json.attribute("violating_conversations", totals_.violating_conversations);
      json.attribute("incomplete", totals_.incomplete);
      json.attribute("malformed", totals_.malformed);
      json.attribute("skipped", totals_.skipped);
      if (!totals_.skipped_labels.empty()) {
        json.attributeObject("skipped_labels", [&] {
          for (const auto& [label, count] : totals_.skipped_labels) json.attribute(label, count);
        });
      }
      if (loop_.options().idle) json.attribute("idle", totals_.idle);
      if (totals_.doubtful > 0) json.attribute("doubtful", totals_.doubtful);
      if (totals_.undecided > 0) json.attribute("undecided", totals_.undecided);
      if (totals_.gaps > 0) json.attribute("gaps", totals_.gaps);
      if (totals_.disordered > 0) json.attribute("disordered", totals_.disordered);
      if (totals_.strays > 0) json.attribute("strays", totals_.strays);
      if (!loop_.options().dedupe.empty()) json.attribute("duplicates", totals_.duplicates);
      if (was_interrupted) json.attribute("interrupted", true);
      if (loop_.kinds().size() > 0) write_kinds(json);
    });
  }

 private:
  using Kind = Finding::Kind;
  using OStream = llvm::json::OStream;
  using StringRef = llvm::StringRef;

  void write_kinds(OStream& json) const {
    json.attributeArray("kinds", [&] {
      for (const std::size_t number : loop_.kinds().commonest_first())
        json.object([&] { write_kind(json, loop_.kinds()[number]); });
    });
  }

  void print_as(Kind kind, const Finding& finding) {
    const std::string id = options_.identity ? id_of(kind, finding) : "";
    llvm::SmallString<256> text;
    llvm::raw_svector_ostream buffer(text);
    write_json_line(options_.on_finding ? buffer : out_, [&](OStream& json) {
      json.attribute("kind", name(kind));
      if (kind == Kind::idle || kind == Kind::incomplete) {
        write_ending(json, kind, finding);
      } else {
        write_others(json, kind, finding);
      }
      if (!id.empty()) json.attribute("id", StringRef(id));
    });
    if (options_.on_finding)
      options_.on_finding({name(kind), finding.place, finding.cause == Finding::Cause::record, id,
                           text.str().drop_back()});
  }

  static void write_place(OStream& json, Place place) {
    json.attribute("file", StringRef(place.file));
    json.attribute("line", place.line);
  }

  static void write_ending(OStream& json, Kind kind, const Finding& finding) {
    json.attribute("conversation", StringRef(*finding.conversation));
    if (kind == Kind::incomplete) json.attribute("expected", finding.expected());
    write_place(json, finding.place);
    if (kind == Kind::incomplete && finding.attributes) finding.attributes(json);
  }

  static void write_others(OStream& json, Kind kind, const Finding& finding) {
    const bool has_message = finding.description && kind != Kind::skipped && kind != Kind::gap;
    const Description text = has_message ? finding.description() : Description();
    if (kind == Kind::violation) json.attribute("reason", StringRef(finding.reason));
    if (kind == Kind::violation && !finding.rule.empty())
      json.attribute("rule", StringRef(finding.rule));
    write_place(json, finding.place);
    if (finding.conversation) json.attribute("conversation", StringRef(*finding.conversation));
    if (!finding.each.empty()) json.attribute("each", StringRef(finding.each));
    if (const KeyValues keys = finding.keys ? finding.keys() : KeyValues(); !keys.empty())
      json.attributeObject("keys", [&] { write_keys(json, keys); });
    if (finding.label) json.attribute("label", StringRef(*finding.label));
    if (!finding.symbol.empty()) json.attribute("symbol", StringRef(finding.symbol));
    if (finding.attributes) finding.attributes(json);
    if (kind != finding.kind) json.attribute("doubtful", true);
    if (kind == Kind::violation || kind == Kind::silent)
      json.attribute("expected", finding.expected());
    if (has_message) json.attribute("message", text.message);
    if (has_message && kind != Kind::malformed) json.attribute("notes", text.notes);
  }

  /// Ids are stored by those who read them, so how one is made must never change.
  std::string id_of(Kind kind, const Finding& finding) const {
    const auto& [signature, is_stream] = *options_.identity;
    std::array numbers = finding.key.numbers;
    if (!is_stream) {
      if (finding.cause == Finding::Cause::record) numbers[0] = totals_.records();
      if (kind == Kind::disorder || kind == Kind::stray)
        numbers[0] = totals_.disordered + totals_.strays;
      if (finding.cause == Finding::Cause::ending)
        numbers[1] = finding.is_idle ? totals_.idle : finding.key.ordinal;
    }
    Digest all = digest(signature, digest(numbers[0], numbers[1]));
    for (const std::string_view part :
         {std::string_view(name(kind)), finding.key.name, finding.key.detail})
      all = digest(all, digest(part));
    return concat(is_stream ? concat(finding.place.file, ":") : "", finding.place.line, ":",
                  to_hex(all));
  }

  const RecordLoop& loop_;
  const Totals& totals_;
  ReportOptions options_;
  llvm::raw_ostream& out_;
};

}  // namespace

void write_kind(llvm::json::OStream& json, const ViolationKind& kind) {
  json.attribute("reason", kind.reason);
  if (!kind.rule.empty()) json.attribute("rule", kind.rule);
  json.attribute("message", kind.message.empty() ? nullptr : llvm::json::Value(kind.message));
  json.attribute("expected", kind.expected);
  json.attribute("conversations", kind.conversations);
  json.attribute("conversation", kind.conversation);
  json.attribute("file", kind.file);
  json.attribute("line", kind.line);
  json.attributeArray("repairs", [&] {
    for (const auto& [repair, count] : kind.commonest_repairs())
      json.value(llvm::json::Array{repair, count});
  });
}

std::unique_ptr<Printer> json_printer(const RecordLoop& loop, ReportOptions options,
                                      llvm::raw_ostream& out) {
  return std::make_unique<JsonPrinter>(loop, std::move(options), out);
}

}  // namespace gtc::monitor
