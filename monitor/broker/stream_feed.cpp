// The feed that reads a JetStream stream, and keeps its checkpoints in the broker. It waits as a
// standby until it holds the lease, restores the checkpoint, and then reads, publishes and saves in
// a loop.
#include <unistd.h>

#include <array>
#include <functional>
#include <optional>
#include <thread>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/broker/gate.h"
#include "monitor/broker/publisher.h"
#include "monitor/log/json/object.h"
#include "monitor/service/session.h"

namespace gtc::service {
namespace {

using broker::PartitionLease;

constexpr std::chrono::milliseconds retry_period{100};
/// With `--drain`, an outage that lasts longer than this is an error.
constexpr std::chrono::minutes longest_drain_outage{1};
/// How far the server's clock may be behind this machine's.
constexpr std::chrono::milliseconds clock_allowance{500};

std::string this_process() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return concat("process ", getpid(), " on ", host.data());
}

std::optional<std::uint64_t> lag_of(const broker::StreamConsumer& consumer) try {
  return consumer.lag();
} catch (const broker::Outage&) {
  return std::nullopt;
}

/// Checks the names that can be checked without a server, and returns the prefix of this monitor's
/// keys in the bucket.
std::string checked_key(const StreamOptions& options, const std::string& name) {
  if (!options.findings.empty()) broker::check_subject("--findings", options.findings);
  if (!options.gate.empty()) broker::check_subject("--gate", options.gate);
  if (!broker::is_subject(options.stream) || !is_utf8(options.stream) ||
      options.stream.find_first_of(".*>/\\") != std::string::npos)
    throw Failure(Code::usage, concat(ticked(options.stream), " cannot be the name of a stream"),
                  "name the stream itself, and any subject with `--subject`");
  return concat(broker::Bucket::token(options.stream), ".", broker::Bucket::token(name), ".",
                options.partition ? std::to_string(options.partition->number) : "all");
}

/// Turns a stream's messages into the records of a log. Each message is a JSON object, and its
/// sequence number serves as its line number.
class EventReader {
 public:
  EventReader(const std::string& stream, Session& session)
      : loop_(session.loop()),
        has_wall_clock_(session.options().has_wall_clock()),
        input_(stream),
        log_(input_, session.mapping(), loop_, std::nullopt) {
    loop_.open(stream, /*goes_on=*/true);
  }

  /// Gives the loop each message and each gap. None is still buffered when this returns.
  void read(std::span<const broker::Delivery> deliveries) {
    texts_.clear();
    for (const broker::Delivery& each : deliveries) {
      if (each.message) texts_ += broker::data_of(each.message);
    }
    input_.assign(texts_, {});
    std::string_view rest = input_.window();
    for (const broker::Delivery& each : deliveries) {
      if (!each.message || has_wall_clock_) log_.flush();
      if (!each.message) {
        loop_.miss(each.sequence, each.last);
        continue;
      }
      if (has_wall_clock_) loop_.advance(each.time);
      const std::size_t size = broker::data_of(each.message).size();
      input_.number_lines_from(each.sequence);
      read(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    log_.flush();
  }

 private:
  void read(std::string_view text) {
    if (text.starts_with(monitor::byte_order_mark))
      text.remove_prefix(monitor::byte_order_mark.size());
    if (!text.starts_with('{') || !text.ends_with('}')) text = llvm::StringRef(text).trim();
    if (text.empty()) {
      log_.reject("the message is empty");
    } else if (text.size() > max_record_bytes) {
      log_.reject(monitor::oversized_message());
    } else {
      objects_.read(text);
    }
  }

  monitor::RecordLoop& loop_;
  /// Whether the loop's clock follows the times at which the server stored the messages.
  bool has_wall_clock_;
  monitor::Input input_;
  monitor::Log log_;
  monitor::JsonObjectReader objects_{log_};
  std::string texts_;
};

class StreamFeed final : public Feed {
 public:
  explicit StreamFeed(Session& session)
      : session_(session),
        host_(session.host()),
        loop_(session.loop()),
        options_(session.options()),
        name_(options_.nats.name.empty() ? session.title() : options_.nats.name),
        key_(checked_key(options_.nats, name_)),
        schedule_(options_.checkpoint_period),
        connection_(options_.nats.server, "gtc " + key_),
        stream_(connection_, options_.nats.stream),
        info_(stream_.info()),
        selection_(stream_, info_, options_.nats.subject, options_.nats.partition),
        bucket_(connection_, checked_info().replicas),
        lease_(bucket_, key_, this_process(), options_.nats.lease, options_.is_fresh),
        signature_(session.signature()) {
    if (!options_.nats.subject.empty())
      signature_["`--subject`"] = monitor::digest(selection_.filter());
    if (options_.nats.partition) signature_["`--partition`"] = options_.nats.partition->count;
    for (const std::string& warning : selection_.warnings()) host_.note(warning);
    Metrics& metrics = session.metrics();
    metrics.add_label("stream", stream_.name());
    metrics.add_label("name", name_);
    if (options_.nats.partition)
      metrics.add_label("partition", std::to_string(options_.nats.partition->number));
    metrics.set_owner(false);
    if (!options_.nats.gate.empty()) add_gate();
    if (!options_.nats.findings.empty()) add_publisher();
  }

  void read() override {
    const broker::Cursor cursor = acquire_lease();
    std::optional<broker::Sequence> end;
    if (options_.nats.drains) retry([&] { end = stream_.info().last; });
    broker::StreamConsumer& consumer = consumer_.emplace(stream_, selection_, cursor, end);
    EventReader reader(stream_.name(), session_);
    saved_position_ = cursor.passed;
    try {
      session_.metrics().set_owner(true);
      session_.metrics().set_lag([&consumer] { return lag_of(consumer); });
      // Save at once: after a crash with no checkpoint, `--start anywhere` would excuse the
      // messages that were lost meanwhile.
      if (!has_resumed_) retry([&] { save(cursor); });
      if (gate_) retry([&] { gate_->open(); });
      session_.metrics().write(loop_);
      while (!consumer.is_done()) retry([&] { step(consumer, reader); });
      if (options_.has_wall_clock()) retry([&] { pass_time(consumer.time_if_caught_up()); });
      retry([&] { save(consumer.cursor()); });
    } catch (const Cancelled&) {
      try {
        save(consumer.cursor());
      } catch (const broker::Outage& outage) {
        host_.note(concat("the last checkpoint is not written: ", outage.what()));
      }
      throw;
    }
  }

  bool is_finite() const override { return options_.nats.drains; }

  void close() override {
    try {
      if (publisher_) retry([&] { publisher_->deliver(); });
    } catch (const Cancelled&) {
      host_.note("the last findings are not published");
    }
  }

 private:
  const broker::StreamInfo& checked_info() const {
    if (!info_.has_limits_retention)
      throw Failure(Code::broker,
                    concat("the stream ", ticked(stream_.name()),
                           " drops a message once it is read, so a restart could not go on"),
                    "use a stream with the retention policy `limits`");
    return info_;
  }

  void add_gate() {
    gate_.emplace(stream_, info_, selection_, options_.nats.gate, lease_, refusals_);
    session_.add_report(/*needs_verdicts=*/true,
                        std::bind_front(&broker::Gate::answer_if_requested, &*gate_));
  }

  void add_publisher() {
    const std::string& subject = options_.nats.findings;
    if (gate_ && gate_->has(subject))
      throw Failure(Code::usage,
                    concat("the findings on ", ticked(subject), " would come back as requests"),
                    "choose a subject that is not the gate's");
    broker::Publisher& publisher = publisher_.emplace(connection_, subject, selection_);
    if (!publisher.warning().empty()) host_.note(publisher.warning());
    session_.add_report(/*needs_verdicts=*/false,
                        std::bind_front(&broker::Publisher::add, &publisher));
  }

  /// Calls `attempt` again and again until it does not throw Outage.
  void retry(llvm::function_ref<void()> attempt) {
    const broker::Clock::time_point start = broker::Clock::now();
    std::string last_error;
    for (;; std::this_thread::sleep_for(retry_period), session_.poll()) {
      try {
        attempt();
        break;
      } catch (const broker::Outage& outage) {
        if (options_.nats.drains && broker::Clock::now() - start > longest_drain_outage) throw;
        if (std::exchange(last_error, outage.what()) != outage.what())
          host_.note(last_error + "; trying again");
      }
    }
    if (!last_error.empty()) host_.note("the server answers again");
  }

  /// Acquires the lease, after waiting as a standby if need be. Returns the position to read from.
  broker::Cursor acquire_lease() {
    std::optional<broker::Cursor> cursor = try_acquire_lease();
    if (!cursor && !options_.nats.drains && !options_.is_fresh)
      host_.note(
          concat(ticked(key_), " has an owner, ", lease_.holder(), "; waiting as a standby"));
    const bool was_standby = !cursor;
    while (!cursor) {
      session_.poll();
      std::this_thread::sleep_for(retry_period);
      retry([&] { cursor = try_acquire_lease(); });
    }
    if (was_standby) host_.note(concat("taking over ", ticked(key_)));
    return *cursor;
  }

  /// Acquires the lease if it is vacant, and restores the checkpoint. The checkpoint is validated
  /// before anything is written. A standby validates it once too, so that it does not fail only
  /// when it is needed.
  std::optional<broker::Cursor> try_acquire_lease() {
    const PartitionLease::Occupancy occupancy = lease_.inspect();
    if (occupancy == PartitionLease::Occupancy::held && (options_.nats.drains || options_.is_fresh))
      throw Failure(
          Code::broker, concat(ticked(key_), " has an owner, ", lease_.holder()),
          concat("stop that monitor, or give this one a `--name` of its own; a standby has no ",
                 options_.is_fresh ? "`--fresh`" : "`--drain`"));
    const bool is_vacant = occupancy == PartitionLease::Occupancy::vacant;
    if (std::exchange(has_inspected_, true) && !is_vacant) return std::nullopt;

    if (options_.is_fresh || !lease_.has_checkpoint()) {
      const broker::Sequence first = options_.loop.starts_anywhere ? stream_.info().first : 0;
      if (!is_vacant || !lease_.acquire()) return std::nullopt;
      return broker::Cursor{first > 0 ? first - 1 : 0};
    }
    const std::optional<std::string> bytes = lease_.load();
    if (!bytes) return std::nullopt;
    monitor::Decoder in = monitor::unseal(*bytes, lease_.name(), signature_);
    const broker::Cursor cursor = broker::Cursor::restored(in);
    refusals_ = broker::Refusals::restored(in);
    check_same_stream(stream_, cursor);
    if (!is_vacant || !lease_.acquire()) return std::nullopt;
    session_.resume(in);
    has_resumed_ = true;
    schedule_.note_restored(loop_.totals());
    return cursor;
  }

  /// Judges one batch of messages. It can be called again after an outage at any point in it.
  void step(broker::StreamConsumer& consumer, EventReader& reader) {
    lease_.note_progress();
    session_.poll();
    lease_.check();
    if (publisher_) publisher_->deliver();
    const broker::Cursor& cursor = consumer.cursor();
    if (gate_) gate_->answer_duplicates(cursor.passed);
    if (schedule_.is_due(loop_.totals(), cursor.passed != saved_position_)) save(cursor);

    const std::vector<broker::Delivery> deliveries = consumer.next();
    if (gate_) gate_->expect(deliveries);
    reader.read(deliveries);
    if (options_.has_wall_clock()) pass_time(consumer.caught_up_time());
    // A gate's answers must follow from the stream alone, and not from when its messages came.
    if (!gate_ && deliveries.empty() && consumer.caught_up_time() != caught_up_time_) {
      caught_up_time_ = consumer.caught_up_time();
      silence_.update(cursor.last, loop_);
    }
  }

  /// Moves the loop's clock on, but only while no event is on its way. Otherwise a timer might
  /// fire although the event that meets it was stored in time.
  void pass_time(std::optional<Duration> caught_up_time) {
    if (caught_up_time) loop_.advance(*caught_up_time - clock_allowance);
  }

  /// The findings are delivered before the checkpoint is written, so that a crash repeats findings
  /// and loses none.
  void save(const broker::Cursor& cursor) {
    host_.flush_durably();
    if (publisher_) publisher_->deliver();
    if (!gate_) refusals_.forget_up_to(cursor.passed);
    lease_.note_long_work();
    schedule_.run(loop_.totals(), [&] {
      lease_.commit(monitor::seal(signature_, [&](monitor::Encoder& out) {
        cursor.save(out);
        refusals_.save(out);
        loop_.save(out);
      }));
    });
    lease_.note_progress();
    saved_position_ = cursor.passed;
  }

  Session& session_;
  Host& host_;
  monitor::RecordLoop& loop_;
  const Options& options_;
  std::string name_;
  std::string key_;
  CheckpointSchedule schedule_;
  broker::Connection connection_;
  broker::Stream stream_;
  /// The stream's settings and state when the feed was made.
  broker::StreamInfo info_;
  broker::Selection selection_;
  broker::Bucket bucket_;
  PartitionLease lease_;
  monitor::Signature signature_;
  broker::Refusals refusals_;
  std::optional<broker::StreamConsumer> consumer_;
  std::optional<broker::Gate> gate_;
  std::optional<broker::Publisher> publisher_;
  /// `Cursor::passed` of the last checkpoint.
  broker::Sequence saved_position_ = 0;
  SilenceTimer silence_;
  /// When the server last said that no message was on its way.
  std::optional<Duration> caught_up_time_;
  bool has_inspected_ = false;
  bool has_resumed_ = false;
};

}  // namespace

std::unique_ptr<Feed> stream_feed(Session& session) {
  return std::make_unique<StreamFeed>(session);
}

}  // namespace gtc::service
