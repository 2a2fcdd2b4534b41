#include "monitor/simulate/log_writer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/json_line.h"
#include "compiler/support/text.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {
namespace {

void write_value(llvm::json::OStream& json, llvm::StringRef name, const Literal& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    json.attribute(name, *text);
  } else {
    write_number(json, name, to_text(value));
  }
}

void write_array(llvm::json::OStream& json, llvm::StringRef name, const Literals& items) {
  json.attributeArray(name, [&] {
    for (const Literal& item : items) {
      if (const auto* text = std::get_if<std::string>(&item)) {
        json.value(*text);
      } else {
        json.rawValue(to_text(item));
      }
    }
  });
}

void write_event(llvm::json::OStream& json, const Example& event) {
  json.attribute("label", event.label);
  if (!event.from.empty()) json.attribute("from", event.from);
  if (event.to.size() == 1) json.attribute("to", event.to.front());
  if (event.to.size() > 1) json.attribute("to", event.to);
  if (!event.performative.empty()) json.attribute("performative", event.performative);
  for (const auto& [name, value] : event.fields) write_value(json, name, value);
  for (const auto& [name, items] : event.arrays) write_array(json, name, items);
}

Chart::Event charted(const llvm::json::Object& record) {
  const auto text = [](const llvm::json::Value& value) {
    return value.getAsString().value_or("").str();
  };
  Chart::Event event;
  std::vector<std::string> fields;
  for (const auto& [name, value] : record) {
    const llvm::StringRef key = name;
    if (key == "label") {
      event.label = text(value);
    } else if (key == "from") {
      event.from = text(value);
    } else if (key == "to" && value.getAsArray() != nullptr) {
      std::ranges::transform(*value.getAsArray(), std::back_inserter(event.to), text);
    } else if (key == "to") {
      event.to = {text(value)};
    } else if (key == "@fault") {
      event.refusal = {text(value)};
    } else if (key != "conversation") {
      const bool is_real = value.getAsNumber() && !value.getAsInteger();
      fields.push_back(concat(key, " = ", is_real ? to_text(*value.getAsNumber()) : concat(value)));
    }
  }
  std::ranges::sort(fields);
  if (!fields.empty()) event.label += concat("(", llvm::join(fields, ", "), ")");
  return event;
}

}  // namespace

void check_loggable(const Protocol& protocol, llvm::function_ref<bool(MessageId)> is_needed) {
  const auto check = [&](const char* kind, const std::string& name, Span span) {
    if (!is_standard_name(name) || (name == "time" && protocol.timers.empty())) return;
    throw Failure(Code::unsupported,
                  concat("a log cannot tell the ", kind, " ", ticked(name),
                         " from the event's own ", ticked(name)),
                  {{span}}, concat("give the ", kind, " another name"));
  };
  for (const MessageId id : protocol.messages.ids()) {
    const Message& message = protocol.messages[id];
    if (is_needed && !is_needed(id)) continue;
    for (const FieldPattern& field : message.fields) check("field", field.name, message.span);
  }
  for (const Variable& variable : protocol.variables) {
    if (!variable.initial) check("input", variable.name, variable.span);
  }
}

void LogWriter::write_record(const Example* event, std::optional<Duration> time, gt::Reason fault) {
  write_json_line(out_, [&](llvm::json::OStream& json) {
    if (!key_.empty()) json.attribute("conversation", key_);
    if (time) write_number(json, "time", in_units(*time, std::chrono::seconds(1)));
    if (event != nullptr) write_event(json, *event);
    for (const VariableId id : protocol_.variables.ids()) {
      if (is_first_ && !protocol_.variables[id].initial)
        write_value(json, protocol_.variables[id].name, start_[index(id)]);
    }
    if (fault != gt::Reason::accepted) json.attribute("@fault", llvm::StringRef(name(fault)));
  });
  is_first_ = false;
}

void LogWriter::finish() {
  if (is_first_ &&
      llvm::any_of(protocol_.variables, [](const Variable& each) { return !each.initial; }))
    write_record(nullptr, std::nullopt, gt::Reason::accepted);
}

Chart chart_of_log(std::string title, std::string_view json_lines) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(json_lines).split(lines, '\n', -1, /*KeepEmpty=*/false);
  const auto last = llvm::ArrayRef(lines).take_back(max_chart_events);
  Chart chart{.title = std::move(title), .earlier = lines.size() - last.size()};
  for (const llvm::StringRef line : last)
    chart.events.push_back(charted(*llvm::cantFail(llvm::json::parse(line)).getAsObject()));
  return chart;
}

}  // namespace gtc::monitor
