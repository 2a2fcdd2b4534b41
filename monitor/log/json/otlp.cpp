#include "monitor/log/json/otlp.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <re2/re2.h>
#include <simdjson.h>

#include <chrono>
#include <new>

#include "compiler/support/text.h"
#include "monitor/checkpoint/coding.h"
#include "monitor/log/json/nested.h"
#include "monitor/log/json/object.h"

namespace gtc::monitor {
namespace {

using Member = simdjson::simdjson_result<simdjson::dom::element>;

constexpr std::uint64_t per_second = 1'000'000'000;

// OTLP is protobuf, and its JSON leaves out a field that has the default value. It spells a key as
// `traceId` and an enum as a number. Other printers of protobuf write `trace_id`, and the enum's
// name. Either may write a 64-bit integer as a string.

Member member_of(const Member& object, std::string_view key) {
  const Member found = object[key];
  return found.error() == simdjson::NO_SUCH_FIELD ? object[llvm::convertToSnakeFromCamelCase(key)]
                                                  : found;
}

std::string_view string_of(const Member& value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : "";
}

template <class Integer>
std::optional<Integer> integer_of(const Member& value) {
  Integer number = 0;
  if (value.get(number) == simdjson::SUCCESS) return number;
  if (llvm::StringRef(string_of(value)).getAsInteger(10, number)) return std::nullopt;
  return number;
}

/// An enum's value as one of `names`, which are in the order of their numbers.
std::string enum_name(const Member& value, llvm::ArrayRef<const char*> names) {
  const llvm::StringRef written = string_of(value);
  const auto number = integer_of<std::uint64_t>(value);
  if (!number && !written.empty()) return written.substr(written.rfind('_') + 1).lower();
  return number.value_or(0) < names.size() ? names[number.value_or(0)] : std::to_string(*number);
}

void write_attributes(llvm::json::OStream& json, const Member& pairs);

/// Writes an AnyValue as the JSON value that it stands for.
void write_any_value(llvm::json::OStream& json, const Member& any) {
  if (const auto number = integer_of<std::int64_t>(member_of(any, "intValue"))) {
    json.value(*number);
    return;
  }
  for (const char* key : {"stringValue", "boolValue", "doubleValue", "bytesValue"}) {
    const Member scalar = member_of(any, key);
    if (scalar.error() != simdjson::SUCCESS) continue;
    // The only doubles in quotes are NaN and the infinities, which are then unreadable.
    const bool is_word = std::string_view(key) == "doubleValue" && scalar.is_string();
    json.rawValue(is_word ? "NaN" : simdjson::to_string(scalar.value_unsafe()));
    return;
  }
  if (const Member array = member_of(any, "arrayValue"); array.is_object()) {
    json.array([&] {
      simdjson::dom::array items;
      if (array["values"].get(items) != simdjson::SUCCESS) return;
      for (const simdjson::dom::element item : items)
        write_any_value(json, simdjson::dom::element(item));
    });
  } else if (const Member pairs = member_of(any, "kvlistValue"); pairs.is_object()) {
    write_attributes(json, pairs["values"]);
  } else {
    json.value(nullptr);
  }
}

/// Writes a list of KeyValue as an object.
void write_attributes(llvm::json::OStream& json, const Member& pairs) {
  json.object([&] {
    simdjson::dom::array all;
    if (pairs.get(all) != simdjson::SUCCESS) return;
    for (const simdjson::dom::element pair : all) {
      json.attributeBegin(string_of(pair["key"]));
      write_any_value(json, pair["value"]);
      json.attributeEnd();
    }
  });
}

std::string json_text(llvm::function_ref<void(llvm::json::OStream&)> write) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out);
  write(json);
  return text;
}

/// A date, and no number, so that a `--time-format` that is meant for other values cannot misread
/// it.
std::string iso_time(std::uint64_t nanoseconds) {
  const std::chrono::seconds since_epoch(nanoseconds / per_second);
  const auto days = std::chrono::floor<std::chrono::days>(since_epoch);
  const std::chrono::year_month_day day{std::chrono::sys_days(days)};
  const std::chrono::hh_mm_ss time(since_epoch - days);
  return llvm::formatv("{0}-{1:d2}-{2:d2}T{3:d2}:{4:d2}:{5:d2}.{6:d9}Z", int{day.year()},
                       unsigned{day.month()}, unsigned{day.day()}, time.hours().count(),
                       time.minutes().count(), time.seconds().count(), nanoseconds % per_second);
}

/// Rewrites each span as a flat JSON object, and reads that as any other. The object also has the
/// attributes of the span and of its resource, which are searched in turn for a name that it lacks.
class SpanReader final : public NestedReader {
 public:
  explicit SpanReader(Log& log) : log_(log), spans_(log), attributes_(log), resource_(log) {}

  bool reads_member(std::size_t step, std::string_view key) const override {
    return step == resource_step && key == "resource";
  }

  void enclose(std::size_t step, const std::string& members) override {
    if (step != resource_step) return;
    const Member root = parser_.parse(members.empty() ? "{}" : members);
    has_broken_resource_ = root.error() != simdjson::SUCCESS;
    const Member pairs = root["resource"]["attributes"];
    resource_text_ = json_text([&](llvm::json::OStream& json) { write_attributes(json, pairs); });
    resource_.set(resource_text_);
    service_ = string_of(parser_.parse(resource_text_)["service.name"]);
  }

  void read(std::string_view text) override {
    const Member span = parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false);
    if (span.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    if (span.error() != simdjson::SUCCESS || has_broken_resource_) {
      log_.reject(
          concat(has_broken_resource_ ? "the resource of " : "", "the span is not valid JSON"));
      return;
    }
    // Hexadecimal ids may be in either case, but those in base 64 must stay as they are.
    const auto id = [&](const char* key) {
      const llvm::StringRef written = string_of(member_of(span, key));
      return llvm::all_of(written, llvm::isHexDigit) ? written.lower() : written.str();
    };
    const Ids ids{id("traceId"), id("spanId"), id("parentSpanId")};
    const std::uint64_t start =
        integer_of<std::uint64_t>(member_of(span, "startTimeUnixNano")).value_or(0);
    if (ids.trace.empty() || start == 0) {
      log_.reject(
          concat("the span has no usable ", start == 0 ? "`startTimeUnixNano`" : "`traceId`"));
      return;
    }
    const std::string attributes =
        json_text([&](llvm::json::OStream& json) { write_attributes(json, span["attributes"]); });
    const std::string flat = json_text([&](llvm::json::OStream& json) {
      json.object([&] { write_span(json, span, ids, start, attributes); });
    });
    attributes_.set(attributes);
    if (!spans_.begin(log_.save_padded(flat))) return;
    refuse_hidden_attributes();
    attributes_.fill_record();
    resource_.fill_record();
    const auto number = [&](const std::string& each) {
      return each.empty() ? 0 : digest(digest(ids.trace), digest(each)) | 1U;
    };
    log_.record().span = {number(ids.own), number(ids.parent)};
    log_.deliver();
  }

 private:
  static constexpr std::size_t resource_step = 1;

  struct Ids {
    std::string trace;
    std::string own;
    std::string parent;
  };

  /// A spec that reads `status` may mean the span's own, or an attribute of that name.
  void refuse_hidden_attributes() {
    for (const char* name : {"status", "duration", "kind", "name", "end"}) {
      const Source* source = log_.mapping().source_for_key(name);
      if (source == nullptr || source->is_in_map || !attributes_.has(source->slot)) continue;
      log_.record().cells[source->slot] = log_.unreadable(
          concat(ticked(name), " is both the span's own and an attribute: pass `--map ", name, "=",
                 name, "` for the first, or `--map ", name, "=/attributes/", name, "`"));
    }
  }

  void write_span(llvm::json::OStream& json, const Member& span, const Ids& ids,
                  std::uint64_t start, const std::string& attributes) const {
    const auto add = [&](const char* key, llvm::StringRef text) {
      if (!text.empty()) json.attribute(key, text);
    };
    const auto add_raw = [&](const char* key, const std::string& text) {
      json.attributeBegin(key);
      json.rawValue(text);
      json.attributeEnd();
    };
    add("label", string_of(span["name"]));
    add("conversation", ids.trace);
    add("from", service_);
    add("time", iso_time(start));
    add("status", enum_name(span["status"]["code"], {"unset", "ok", "error"}));
    add("kind", enum_name(span["kind"],
                          {"unspecified", "internal", "server", "client", "producer", "consumer"}));
    const auto end = integer_of<std::uint64_t>(member_of(span, "endTimeUnixNano"));
    if (end >= start) {
      add_raw("duration", llvm::formatv("{0}.{1:d9}", (*end - start) / per_second,
                                        (*end - start) % per_second));
      add("end", iso_time(*end));
    }
    add("name", string_of(span["name"]));
    add("traceId", ids.trace);
    add("spanId", ids.own);
    add("parentSpanId", ids.parent);
    add_raw("attributes", attributes);
    add_raw("resource", resource_text_);
  }

  Log& log_;
  simdjson::dom::parser parser_;
  JsonObjectReader spans_;
  JsonScope attributes_;
  JsonScope resource_;
  std::string resource_text_ = "{}";
  std::string service_;
  bool has_broken_resource_ = false;
};

}  // namespace

bool opens_otlp(std::string_view text) {
  static const RE2 start(R"re(^\s*(\[\s*)?\{\s*("resource_?(?i:spans|logs|metrics)"\s*:|)re"
                         R"re("batches"\s*:\s*\[\s*\{\s*"resource"\s*:\s*\{\s*"attributes"))re",
                         RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, start);
}

void read_otlp(Log& log) {
  log.expect_spans();
  SpanReader reader(log);
  // Before version 0.15 of OTLP, a scope was called an instrumentation library. `batches` is
  // Tempo's.
  const std::vector<PathStep> path{
      {"resourceSpans", "resource_spans", "batches"},
      {"scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans"},
      {"spans"}};
  const std::string advice = log.mapping().nesting_advice();
  log.mapping().note_nesting_advice("");
  if (walk_documents(log, path, reader)) return;
  log.reject_whole(concat("the export has no spans", advice.empty() ? "" : ": ", advice));
}

}  // namespace gtc::monitor
