#include "monitor/simulate/log_chart.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

Chart::Event charted(const llvm::json::Object& record) {
  const auto text = [](const llvm::json::Value& value) {
    return value.getAsString().getValueOr("").str();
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

Chart chart_of_log(std::string title, std::string_view json_lines) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(json_lines).split(lines, '\n', -1, /*KeepEmpty=*/false);
  const auto last = llvm::makeArrayRef(lines).take_back(max_chart_events);
  Chart chart{.title = std::move(title), .earlier = lines.size() - last.size()};
  for (const llvm::StringRef line : last)
    chart.events.push_back(charted(*llvm::cantFail(llvm::json::parse(line)).getAsObject()));
  return chart;
}

}  // namespace gtc::monitor
