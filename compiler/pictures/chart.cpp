#include "compiler/pictures/chart.h"

#include <llvm/ADT/StringSet.h>

#include <utility>

#include "compiler/model/matching.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The names of the messages that take the events of the fault's run. The last event of a conflict
/// is left out, since no single message takes it.
llvm::ArrayRef<std::string> taken_names(const Fault* fault) {
  if (fault == nullptr || !fault->error.trace) return {};
  const llvm::ArrayRef<std::string> names = *fault->error.trace;
  const bool is_conflict = fault->error.code == Code::nondeterministic;
  return is_conflict && !names.empty() ? names.drop_back() : names;
}

}  // namespace

void Chart::Event::name_after(const std::string& message) {
  if (label != message && !label.starts_with(message + "(")) label = concat(message, ": ", label);
}

std::vector<std::string> Chart::roles() const {
  std::vector<std::string> names;
  llvm::StringSet<> seen;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && seen.insert(name).second) names.push_back(name);
  };
  for (const Event& event : events) {
    add(event.from);
    std::ranges::for_each(event.to, add);
  }
  return names;
}

void Chart::keep_last(std::size_t count) {
  if (events.size() <= count) return;
  earlier += events.size() - count;
  events.erase(events.begin(), events.end() - static_cast<std::ptrdiff_t>(count));
}

Chart chart_of(const driver::CheckResult& result, const Counterexample& run) {
  const Vocabulary& vocabulary = result.vocabulary.value();
  const Examples examples(vocabulary.protocol(), vocabulary.alphabet());
  Chart chart{vocabulary.protocol().name};
  const llvm::ArrayRef<std::string> names = taken_names(result.found<Fault>());
  for (const Sample& each : run.events) {
    const Symbol& symbol = vocabulary.alphabet().symbols[each.symbol];
    if (!examples.has(each.symbol)) {
      chart.events.push_back({.label = symbol.name,
                              .is_timeout = timer_of(vocabulary.protocol(), symbol).has_value()});
      continue;
    }
    Example event = examples.event(each.symbol, each.parts);
    Chart::Event& drawn = chart.events.emplace_back();
    drawn.from = std::exchange(event.from, {});
    drawn.to = std::exchange(event.to, {});
    drawn.label = to_text(event);
    if (chart.events.size() <= names.size() && is_divided_by_where(vocabulary.protocol(), symbol))
      drawn.name_after(names[chart.events.size() - 1]);
  }
  return chart;
}

}  // namespace gtc
