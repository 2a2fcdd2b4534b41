#include "monitor/learn/observe.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <utility>

#include "compiler/support/memory.h"
#include "monitor/learn/route_reader.h"
#include "monitor/loop/key_table.h"
#include "monitor/loop/record_loop.h"
#include "monitor/report/printers.h"

namespace gtc::learn {
namespace {

using monitor::Record;

/// The conversation that a key has, or last had. The key lies in memory right after this object.
struct Followed {
  /// What only `--idle` and `--bind-roles` need.
  struct Extras : monitor::Lifetime {
    Followed* owner = nullptr;
    RouteReader::Cast cast = {};
  };

  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_size}; }

  std::uint32_t key_size = 0;
  /// Its events so far. The prefix is empty once the conversation has ended for being idle.
  PrefixId prefix = PrefixId::empty;
  std::optional<Duration> time = {};
  Extras* extras = nullptr;
};

/// The Semantics that has no spec, and so accepts every event and takes note of it. It reads a
/// record by the same rules as GlobalTypeSemantics, so both find the same conversations.
class Observer final : public monitor::Semantics {
 public:
  Observer(monitor::RecordLoop& loop, Observed& observed)
      : loop_(loop),
        observed_(observed),
        label_(loop.mapping().want("label", "every event needs")),
        key_(loop.mapping().want("conversation")),
        needs_key_(loop.mapping().requires_value("conversation")),
        time_(loop.mapping().want_shown("time")),
        times_(loop.options().time.format),
        routes_(loop.options(), loop.mapping()) {
    loop.mapping().keep_unreadable();
    for (const std::string& field : observed.fields)
      fields_.push_back(loop.mapping().want_field(field, /*is_typed=*/true));
    observed.given_roles = routes_.given_roles();
  }

  const char* noun() const override { return "conversation"; }
  std::optional<monitor::SlotId> key_slot() const override { return key_; }

  void preview(std::span<Record> records) const override {
    for (Record& record : records) {
      if (record.kind != Record::Kind::event) continue;
      record.preview.key_hash = hash_of(record.cells[key_].text);
      if (!loop_.clock().reads_times())
        record.preview.time = times_.parse_ahead(record.cells[time_].text);
    }
  }

  void check(std::span<const Record> records) override {
    constexpr std::size_t cached = 2048;
    constexpr std::size_t usual_key_bytes = 40;
    table_.take_with_prefetch(records, cached, sizeof(Followed) + usual_key_bytes,
                              [&](const Record& record) { take(record); });
  }

  bool is_skipped(const Record& /*record*/) override { return false; }

  void check_empty(const Record& record) override {
    const std::string_view key = record.cells[key_].text;
    if (find(key, hash_of(key)) == nullptr) start();
  }

  /// The prefix tree has each conversation where it stops, so ending one takes no work.
  void end_all() override {}

  void for_each_lifetime(llvm::function_ref<void(monitor::Lifetime&)> visit) override {
    for (Followed::Extras& each : extras_) {
      if (each.owner->prefix != PrefixId::empty) visit(each);
    }
  }

  void end_idle(monitor::Lifetime& lifetime) override {
    auto& extras = static_cast<Followed::Extras&>(lifetime);
    Followed& owner = *extras.owner;
    loop_.lifetimes().remove(extras);
    loop_.lifetimes().remember(hash_of(owner.key()), extras, /*was_idle=*/true);
    extras.times = {};
    extras.cast.clear();
    owner.prefix = PrefixId::empty;
    owner.time.reset();
  }

  std::size_t open_count() const override { return table_.size(); }

  // `gtc learn` has no option that leads to these.
  void report_silent(const monitor::Lifetime& /*lifetime*/) override {}
  monitor::Signature signature() override { return {}; }
  void save(monitor::Encoder& /*out*/) override {}
  void restore(monitor::Decoder& /*in*/) override {}
  monitor::CoverageReport coverage() override { return {}; }

 private:
  static std::uint64_t hash_of(llvm::StringRef key) { return llvm::hash_value(key); }

  void take(const Record& record) {
    if (record.kind != Record::Kind::event) {
      loop_.report_non_event(record);
      return;
    }
    const monitor::Cell& key = record.cells[key_];
    const char* fault =
        key.is_scalar() ? label_fault(record.cells[label_])
                        : "the conversation's key is an object, or an array of objects or arrays";
    if (fault != nullptr) {
      loop_.report_malformed(record, fault);
    } else if (!loop_.read_time(record, /*is_skipped=*/false)) {
      return;
    } else if (needs_key_ && key.text.empty()) {
      loop_.report_missing_key(record);
    } else {
      add_event(record, conversation_of(record));
    }
  }

  Followed* find(std::string_view key, std::uint64_t hash) const {
    return table_.find(hash, [&](const Followed& each) { return each.key() == key; });
  }

  Followed& conversation_of(const Record& record) {
    const std::string_view key = record.cells[key_].text;
    const std::uint64_t hash = record.preview.key_hash;
    Followed* found = find(key, hash);
    if (found == nullptr) found = &add_key(key, hash);
    monitor::Lifetimes& lifetimes = loop_.lifetimes();
    if (!lifetimes.are_needed()) return *found;
    if (found->prefix == PrefixId::empty) {
      lifetimes.check_order_of_new(key, hash, record.line);
    } else {
      lifetimes.check_order(*found->extras, key, record.line);
      if (lifetimes.is_idle(*found->extras)) end_idle(*found->extras);
    }
    lifetimes.note_record(*found->extras, record.line);
    lifetimes.schedule(*found->extras);
    return *found;
  }

  Followed& add_key(std::string_view key, std::uint64_t hash) {
    void* memory = arena_.Allocate(sizeof(Followed) + key.size(), alignof(Followed));
    auto* added = new (memory) Followed{static_cast<std::uint32_t>(key.size())};
    std::ranges::copy(key, reinterpret_cast<char*>(added + 1));
    if (loop_.lifetimes().are_needed() || loop_.options().binds_roles) {
      added->extras = &extras_.emplace_back();
      added->extras->owner = added;
    }
    table_.add(hash, *added);
    observed_.has_key |= !key.empty();
    return *added;
  }

  void start() {
    ++loop_.totals().conversations;
    observed_.conversations.start();
  }

  void add_event(const Record& record, Followed& conversation) {
    ++loop_.totals().events;
    loop_.files().position(record.line);
    if (conversation.prefix == PrefixId::empty) start();
    RouteReader::Cast* cast = loop_.options().binds_roles ? &conversation.extras->cast : nullptr;
    const EventKindId id = kind_of(record.cells[label_].text, routes_.read(record, cast));
    conversation.prefix = observed_.conversations.step(conversation.prefix, id);

    EventKind& kind = observed_.kinds[id];
    ++kind.count;
    for (std::size_t i = 0; i < fields_.size(); ++i)
      kind.fields[i].add(record.cells[fields_[i]], record.separator);
    const std::optional<Duration> time = time_of(record);
    const std::optional<Duration> before = std::exchange(conversation.time, time);
    observed_.has_time |= time.has_value();
    if (!time || !before) return;
    if (*time >= *before) {
      kind.delays.add(*time - *before);
    } else {
      ++observed_.backward_events;
    }
  }

  /// Unless an option needs the times, one that cannot be read only gives no delay.
  std::optional<Duration> time_of(const Record& record) {
    if (loop_.clock().reads_times()) return loop_.clock().stated();
    const std::optional<monitor::ParsedTime>& parsed = record.preview.time;
    if (parsed && times_.takes(*parsed)) return parsed->time;
    const std::string_view text = record.cells[time_].text;
    // Trying every pattern is slow, so a log whose times are in none is not tried for long.
    constexpr std::uint64_t most_unread_times = 1000;
    if (text.empty() || unread_times_ == most_unread_times) return std::nullopt;
    const std::optional<Duration> time = times_.read(text);
    unread_times_ = time ? 0 : unread_times_ + 1;
    return time;
  }

  EventKindId kind_of(std::string_view label, const RouteOf<std::string_view>& route) {
    auto entry = kinds_of_.find(label);
    if (entry == kinds_of_.end()) {
      const bool is_counted =
          kinds_of_.size() < max_counted_labels && label.size() <= max_label_bytes;
      entry = kinds_of_.try_emplace(is_counted ? label : "").first;
    }
    llvm::SmallVector<EventKindId, 2>& kinds = entry->second;
    for (const EventKindId id : kinds) {
      EventKind& kind = observed_.kinds[id];
      if (kind.has_several_routes) kind.route.keep_common(route);
      if (kind.has_several_routes || (kind.route.from == route.from && kind.route.to == route.to &&
                                      kind.route.performative == route.performative))
        return id;
    }
    kinds.push_back(observed_.kinds.add(
        {.label = entry->first().str(),
         .route = {std::string(route.from), std::string(route.to), std::string(route.performative)},
         .has_several_routes = kinds.size() == max_routes_of_label,
         .fields = std::vector<FieldTypes>(fields_.size())}));
    return kinds.back();
  }

  monitor::RecordLoop& loop_;
  Observed& observed_;
  monitor::SlotId label_;
  monitor::SlotId key_;
  bool needs_key_;
  monitor::SlotId time_;
  monitor::TimeReader times_;
  /// How many times in a row could not be read.
  std::uint64_t unread_times_ = 0;
  RouteReader routes_;
  llvm::SmallVector<monitor::SlotId> fields_;
  llvm::StringMap<llvm::SmallVector<EventKindId, 2>> kinds_of_;
  Arena arena_;
  monitor::KeyTable<Followed, 75> table_{4096};
  std::deque<Followed::Extras> extras_;
};

}  // namespace

std::unique_ptr<monitor::Input> open_log(const std::string& path, const service::Options& options) {
  return std::make_unique<monitor::Input>(path, [](const monitor::Input&) {}, options.encoding);
}

Observed observe(const service::Options& options, OpenLogs logs, std::vector<std::string> fields,
                 llvm::raw_ostream& findings, Diagnostics& diagnostics) {
  Observed observed{std::move(fields)};
  monitor::Mapping mapping(options.maps, options.regexes);
  monitor::LoopOptions loop_options = options.loop;
  loop_options.time.is_live = options.is_live();
  monitor::RecordLoop loop(loop_options, mapping, [&](monitor::RecordLoop& own) {
    return std::make_unique<Observer>(own, observed);
  });
  const std::unique_ptr<monitor::Printer> printer = monitor::text_printer(loop, {}, findings);
  loop.add_printer(*printer);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const auto input = logs[i] ? std::move(logs[i]) : open_log(options.logs[i], options);
    loop.open(input->name(), /*goes_on=*/false);
    monitor::Log log(*input, mapping, loop, std::nullopt, &loop.workers());
    read_log(log, options.log_format, options.records);
  }
  loop.check_held([] {});
  loop.finish();
  for (Diagnostic& warning : mapping.warnings()) diagnostics.report(std::move(warning));
  observed.totals = loop.totals();
  return observed;
}

}  // namespace gtc::learn
