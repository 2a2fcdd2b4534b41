// The feed that reads files and pipes, and keeps its checkpoints in a file.
#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/bookmarks.h"
#include "monitor/log/read.h"
#include "monitor/service/checkpoint_file.h"
#include "monitor/service/session.h"

namespace gtc::service {
namespace {

using monitor::Resumption;

class LogFeed final : public Feed {
 public:
  explicit LogFeed(Session& session)
      : session_(session),
        host_(session.host()),
        loop_(session.loop()),
        options_(session.options()),
        schedule_(options_.checkpoint_period) {}

  void read() override {
    if (!options_.checkpoint.empty()) open_checkpoint();
    try {
      for (const std::string& log : options_.logs) read(log, &log == &options_.logs.back());
      settle();
    } catch (const Cancelled&) {
      if (is_sorting_files()) {
        loop_.drop_held();  // and the last checkpoint stays as it is
      } else {
        save_last();
      }
      throw;
    }
  }

  bool is_finite() const override { return is_file_; }

 private:
  void open_checkpoint() {
    const CheckpointFile& file = checkpoint_.emplace(options_.checkpoint);
    signature_ = session_.signature();
    const std::unique_ptr<llvm::MemoryBuffer> bytes = options_.is_fresh ? nullptr : file.read();
    if (!bytes) {
      save(file);
      return;
    }
    monitor::Decoder in = monitor::unseal(bytes->getBuffer(), options_.checkpoint, signature_);
    bookmarks_.restore(in);
    session_.resume(in);
    schedule_.note_restored(loop_.totals());
  }

  /// The findings are delivered before the checkpoint is written, so that a crash repeats findings
  /// and loses none.
  void save(const CheckpointFile& file) {
    host_.flush_durably();
    schedule_.run(loop_.totals(), [&] {
      file.write(monitor::seal(signature_, [&](monitor::Encoder& out) {
        bookmarks_.save(out);
        loop_.save(out);
      }));
    });
  }

  /// While files are sorted, the loop holds all that was read. No checkpoint is written meanwhile,
  /// since it would copy all that.
  bool is_sorting_files() const { return loop_.sorts() && is_file_; }

  /// Judges the held records and writes the last checkpoint. This is called once all the records
  /// that cannot change have been read. A half-written last record comes after it, so that the next
  /// run judges that record again.
  void settle() {
    loop_.check_held([this] { session_.poll(); });
    save_last();
  }

  void save_last() {
    if (checkpoint_ && !std::exchange(is_settled_, true)) save(*checkpoint_);
  }

  void read(const std::string& path, bool is_last) {
    monitor::Input input(
        path, [this](const monitor::Input& read) { poll(read); }, options_.encoding);
    is_file_ = input.size().has_value();
    silence_ = {};
    has_noted_sorting_ = false;
    if (!checkpoint_) {
      loop_.open(input.name(), /*goes_on=*/false);
      read(input, loop_, {});
      return;
    }
    Resumption resumption = options_.resumption;
    if (resumption == Resumption::rest && is_file_ && options_.logs.size() > 1)
      resumption = Resumption::rest_if_other;
    monitor::Bookmark& bookmark = bookmarks_.take(input, resumption);
    monitor::ResumedSink::Hooks hooks;
    hooks.begin = [&] { loop_.open(input.name(), /*goes_on=*/bookmark.record_count > 0); };
    if (is_last && is_file_) hooks.before_provisional = [this] { settle(); };
    monitor::ResumedSink sink(input, bookmark, resumption, loop_, std::move(hooks));
    if (sink.follows_unseen())
      host_.note(concat("resuming ", input.name(), " after line ", bookmark.last.line));
    read(input, sink, sink.start());
    sink.finish();
  }

  void read(monitor::Input& input, monitor::RecordSink& sink, monitor::Input::Position start) {
    // A sender that waits for its verdict will not close a quote or a bracket that it left open.
    const monitor::Input::Timeout timeout = options_.report.gives_verdicts && !is_file_
                                                ? std::optional(std::chrono::seconds(1))
                                                : std::nullopt;
    monitor::Log log(input, session_.mapping(), sink, timeout, &loop_.workers());
    log.resume_at(start);
    read_log(log, options_.log_format, options_.records);
  }

  /// This is called before each read, so that no answer waits for the next record.
  void poll(const monitor::Input& input) {
    // The loop may start to sort only once it has seen the format.
    if (loop_.sorts() && !is_file_ && !options_.loop.time.lateness &&
        !std::exchange(has_noted_sorting_, true))
      host_.note(concat("nothing is judged until ", input.name(), " ends; for a live log, pass `",
                        options_.sorts() ? "" : "--order time ", "--lateness DURATION`"));
    if (options_.has_wall_clock()) loop_.advance(wall_time());
    if (!is_file_) silence_.update(input.bytes_read(), loop_);
    session_.poll();
    if (checkpoint_ && !is_settled_ && !is_sorting_files() &&
        schedule_.is_due(loop_.totals(), loop_.holds_records()))
      save(*checkpoint_);
    const std::uint64_t size = input.size().value_or(0);
    if (size == 0) return;
    host_.progress([&] {
      return concat("reading ", input.name(), ": ",
                    std::min<std::uint64_t>(100, 100 * input.file_offset() / size), "%, ",
                    counted(loop_.totals().events, "event"));
    });
  }

  Session& session_;
  Host& host_;
  monitor::RecordLoop& loop_;
  const Options& options_;
  CheckpointSchedule schedule_;
  SilenceTimer silence_;
  std::optional<CheckpointFile> checkpoint_;
  monitor::Signature signature_;
  monitor::Bookmarks bookmarks_;
  /// Whether the current log is a regular file.
  bool is_file_ = false;
  bool has_noted_sorting_ = false;
  /// Whether the last checkpoint has been written.
  bool is_settled_ = false;
};

}  // namespace

std::unique_ptr<Feed> log_feed(Session& session) { return std::make_unique<LogFeed>(session); }

}  // namespace gtc::service
