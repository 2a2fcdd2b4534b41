#include "monitor/report/recent_events.h"

#include <llvm/ADT/STLExtras.h>

#include "monitor/log/record_coding.h"

namespace gtc::monitor {

bool RecentEvents::is_too_long(const Record& record, const Context& context) {
  constexpr std::size_t longest_value = 256;
  return llvm::any_of(context.slots,
                      [&](SlotId slot) { return record.cells[slot].text.size() > longest_value; });
}

/// The earliest events are dropped many at a time, so that each is moved only once.
void RecentEvents::make_room(const Context& context) {
  if (count_ == 2 * context.capacity) {
    bytes_.bytes().erase(0, middle_);
    count_ /= 2;
    dropped_ += count_;
  }
  if (count_++ == context.capacity) middle_ = bytes_.bytes().size();
}

void RecentEvents::add(const AcceptedRecord& event, const Context& context) {
  make_room(context);
  bytes_.number(index(event.name) + 1);
  bytes_.number(context.loop.files().number());
  write_record(bytes_, event.record, context.slots);
}

void RecentEvents::add(const Chart::Event& event, const Context& context) {
  make_room(context);
  bytes_.number(0);
  for (const std::string* text : {&event.label, &event.from, &event.place}) bytes_.text(*text);
  bytes_.flag(event.is_timeout);
  bytes_.number(event.to.size());
  for (const std::string& receiver : event.to) bytes_.text(receiver);
}

Chart RecentEvents::chart(const Context& context,
                          llvm::function_ref<Chart::Event(Chart::Event, Place)> finish) const {
  Chart chart{.title = "", .earlier = dropped_};
  Record record{.cells = IdVector<SlotId, Cell>(context.loop.mapping().slot_count())};
  for (Decoder in(bytes_.bytes(), ""); !in.is_done();) {
    if (const std::uint64_t name = in.number(); name != 0) {
      const std::string& file = context.loop.files().name(in.number());
      read_record(in, record, context.slots);
      chart.events.push_back(
          finish(context.loop.semantics().chart_accepted(record, id_at<NameId>(name - 1)),
                 {file, record.line}));
      continue;
    }
    Chart::Event& event = chart.events.emplace_back();
    for (std::string* text : {&event.label, &event.from, &event.place}) *text = in.text();
    event.is_timeout = in.flag();
    event.to.resize(in.count());
    for (std::string& receiver : event.to) receiver = in.text();
  }
  return chart;
}

}  // namespace gtc::monitor
