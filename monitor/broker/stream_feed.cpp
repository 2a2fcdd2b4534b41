// Records from a JetStream stream, with checkpoints in the broker.
#include <unistd.h>

#include <array>
#include <optional>
#include <thread>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/broker/event_reader.h"
#include "monitor/broker/gate.h"
#include "monitor/broker/publisher.h"
#include "monitor/service/session.h"

namespace gtc::service {
namespace {

using broker::PartitionLease;

constexpr std::chrono::milliseconds retry_period{100};
constexpr std::chrono::minutes drain_patience{1};
/// How far the server's clock may be behind this machine's.
constexpr std::chrono::milliseconds clock_allowance{500};

std::string this_process() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return concat("process ", getpid(), " on ", host.data());
}

std::optional<std::uint64_t> lag_of(const broker::Follower& follower) try {
  return follower.lag();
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

class StreamFeed final : public Feed {
 public:
  explicit StreamFeed(Session& session)
      : session_(session),
        host_(session.host()),
        judge_(session.judge()),
        options_(session.options()),
        name_(options_.nats.name.empty() ? session.title() : options_.nats.name),
        key_(checked_key(options_.nats, name_)),
        schedule_(options_.checkpoint_period),
        connection_(options_.nats.server, "gtc " + key_),
        stream_(connection_, options_.nats.stream),
        facts_(stream_.facts()),
        selection_(stream_, facts_, options_.nats.subject, options_.nats.partition),
        bucket_(connection_, checked_facts().replicas),
        seat_(bucket_, key_, this_process(), options_.nats.lease, options_.is_fresh),
        signature_(session.signature(judge_)) {
    if (!options_.nats.subject.empty())
      signature_["`--subject`"] = monitor::digest(selection_.filter());
    if (options_.nats.partition) signature_["`--partition`"] = options_.nats.partition->count;
    for (const std::string& doubt : selection_.doubts()) host_.note(doubt);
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
    const broker::Cursor cursor = take_seat();
    std::optional<broker::Sequence> end;
    if (options_.nats.drains) persist([&] { end = stream_.facts().last; });
    broker::Follower& follower = follower_.emplace(stream_, selection_, cursor, end);
    broker::EventReader reader(stream_.name(), session_.mapping(), judge_,
                               options_.has_wall_clock());
    saved_position_ = cursor.passed;
    try {
      session_.metrics().set_owner(true);
      session_.metrics().set_lag([&follower] { return lag_of(follower); });
      // After a crash without one, `--start anywhere` would excuse what was lost meanwhile.
      if (!has_resumed_) persist([&] { save(cursor); });
      if (gate_) persist([&] { gate_->open(); });
      session_.metrics().write(judge_);
      while (!follower.is_done()) persist([&] { step(follower, reader); });
      if (options_.has_wall_clock()) persist([&] { pass_time(follower.time_if_level()); });
      persist([&] { save(follower.cursor()); });
    } catch (const Cancelled&) {
      try {
        save(follower.cursor());
      } catch (const broker::Outage& outage) {
        host_.note(concat("the last checkpoint is not written: ", outage.what()));
      }
      throw;
    }
  }

  bool is_finite() const override { return options_.nats.drains; }

  void close() override {
    try {
      if (publisher_) persist([&] { publisher_->deliver(); });
    } catch (const Cancelled&) {
      host_.note("the last findings are not published");
    }
  }

 private:
  const broker::Stream::Facts& checked_facts() const {
    if (!facts_.has_limits_retention)
      throw Failure(Code::broker,
                    concat("the stream ", ticked(stream_.name()),
                           " drops a message once it is read, so a restart could not go on"),
                    "use a stream with the retention policy `limits`");
    return facts_;
  }

  void add_gate() {
    broker::Gate& gate =
        gate_.emplace(stream_, facts_, selection_, options_.nats.gate, seat_, refusals_);
    monitor::ReportOptions report = session_.report_options(judge_);
    report.gives_verdicts = true;
    report.on_finding = [&gate](const monitor::FindingLine& finding) { gate.hear(finding); };
    session_.add_report(report);
  }

  void add_publisher() {
    const std::string& subject = options_.nats.findings;
    if (gate_ && gate_->has(subject))
      throw Failure(Code::usage,
                    concat("the findings on ", ticked(subject), " would come back as requests"),
                    "choose a subject that is not the gate's");
    broker::Publisher& publisher = publisher_.emplace(connection_, subject, selection_);
    if (!publisher.doubt().empty()) host_.note(publisher.doubt());
    monitor::ReportOptions report = session_.report_options(judge_);
    report.on_finding = [&publisher](const monitor::FindingLine& each) { publisher.add(each); };
    session_.add_report(report);
  }

  /// Calls `attempt` until it meets no outage.
  void persist(llvm::function_ref<void()> attempt) {
    const broker::Clock::time_point start = broker::Clock::now();
    std::string trouble;
    for (;; std::this_thread::sleep_for(retry_period), session_.poll()) {
      try {
        attempt();
        break;
      } catch (const broker::Outage& outage) {
        if (options_.nats.drains && broker::Clock::now() - start > drain_patience) throw;
        if (std::exchange(trouble, outage.what()) != outage.what())
          host_.note(trouble + "; trying again");
      }
    }
    if (!trouble.empty()) host_.note("the server answers again");
  }

  /// Waits as a standby if need be. Returns where the checkpoint has got to.
  broker::Cursor take_seat() {
    std::optional<broker::Cursor> cursor = try_seat();
    if (!cursor && !options_.nats.drains && !options_.is_fresh)
      host_.note(concat(ticked(key_), " has an owner, ", seat_.holder(), "; waiting as a standby"));
    const bool was_standby = !cursor;
    while (!cursor) {
      session_.poll();
      std::this_thread::sleep_for(retry_period);
      persist([&] { cursor = try_seat(); });
    }
    if (was_standby) host_.note(concat("taking over ", ticked(key_)));
    return *cursor;
  }

  /// Writes nothing unless the checkpoint is sound. A standby looks at that once too, so as not to
  /// fail only when it is needed.
  std::optional<broker::Cursor> try_seat() {
    const PartitionLease::Occupancy occupancy = seat_.look();
    if (occupancy == PartitionLease::Occupancy::held && (options_.nats.drains || options_.is_fresh))
      throw Failure(
          Code::broker, concat(ticked(key_), " has an owner, ", seat_.holder()),
          concat("stop that monitor, or give this one a `--name` of its own; a standby has no ",
                 options_.is_fresh ? "`--fresh`" : "`--drain`"));
    const bool is_vacant = occupancy == PartitionLease::Occupancy::vacant;
    if (std::exchange(has_looked_, true) && !is_vacant) return std::nullopt;

    if (options_.is_fresh || !seat_.has_checkpoint()) {
      const broker::Sequence first = options_.starts_anywhere ? stream_.facts().first : 0;
      if (!is_vacant || !seat_.take()) return std::nullopt;
      return broker::Cursor{first > 0 ? first - 1 : 0};
    }
    const std::optional<std::string> bytes = seat_.load();
    if (!bytes) return std::nullopt;
    monitor::Decoder in = monitor::unseal(*bytes, seat_.name(), signature_);
    const broker::Cursor cursor = broker::Cursor::restored(in);
    refusals_ = broker::Refusals::restored(in);
    check_same_stream(stream_, cursor);
    if (!is_vacant || !seat_.take()) return std::nullopt;
    session_.resume(in);
    has_resumed_ = true;
    schedule_.note_restored(judge_.totals());
    return cursor;
  }

  /// Can be made again after an outage anywhere in it.
  void step(broker::Follower& follower, broker::EventReader& reader) {
    seat_.note_progress();
    session_.poll();
    seat_.check();
    if (publisher_) publisher_->deliver();
    const broker::Cursor& cursor = follower.cursor();
    if (gate_) gate_->answer_repeats(cursor.passed);
    if (schedule_.is_due(judge_.totals(), cursor.passed != saved_position_)) save(cursor);

    const std::vector<broker::Delivery> deliveries = follower.next();
    if (gate_) gate_->expect(deliveries);
    reader.read(deliveries);
    if (options_.has_wall_clock()) pass_time(follower.level_time());
    // A gate's answers must follow from the stream alone, and not from when its messages came.
    if (!gate_ && deliveries.empty() && follower.level_time() != level_time_) {
      level_time_ = follower.level_time();
      silence_.update(cursor.last, judge_);
    }
  }

  /// Only while no event is on its way, or a timer might fire although that came in time.
  void pass_time(std::optional<Duration> level_time) {
    if (level_time) judge_.advance(*level_time - clock_allowance);
  }

  /// The findings go first, so that a crash repeats them and loses none.
  void save(const broker::Cursor& cursor) {
    host_.flush_durably();
    if (publisher_) publisher_->deliver();
    if (!gate_) refusals_.forget_up_to(cursor.passed);
    seat_.note_long_work();
    schedule_.run(judge_.totals(), [&] {
      seat_.commit(monitor::seal(signature_, [&](monitor::Encoder& out) {
        cursor.save(out);
        refusals_.save(out);
        judge_.save(out);
      }));
    });
    seat_.note_progress();
    saved_position_ = cursor.passed;
  }

  Session& session_;
  Host& host_;
  monitor::LogJudge& judge_;
  const Options& options_;
  std::string name_;
  std::string key_;
  CheckpointSchedule schedule_;
  broker::Connection connection_;
  broker::Stream stream_;
  /// As of the start.
  broker::Stream::Facts facts_;
  broker::Selection selection_;
  broker::Bucket bucket_;
  PartitionLease seat_;
  monitor::Signature signature_;
  broker::Refusals refusals_;
  std::optional<broker::Follower> follower_;
  std::optional<broker::Gate> gate_;
  std::optional<broker::Publisher> publisher_;
  broker::Sequence saved_position_ = 0;
  SilenceTimer silence_;
  /// When the server last said that no message was on its way.
  std::optional<Duration> level_time_;
  bool has_looked_ = false;
  bool has_resumed_ = false;
};

}  // namespace

std::unique_ptr<Feed> stream_feed(Session& session) {
  return std::make_unique<StreamFeed>(session);
}

}  // namespace gtc::service
