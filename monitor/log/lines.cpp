#include "monitor/log/lines.h"

#include <algorithm>
#include <deque>

namespace gtc::monitor {
namespace {

using ReaderFor = llvm::function_ref<LineReader(Log&)>;

constexpr std::size_t chunks_per_job = 3;
/// A chunk has the whole lines of a window of at least this size, unless they are too many.
constexpr std::size_t usual_chunk_bytes = std::size_t{128} << 10U;
/// Bounds the memory of a chunk with many short lines, since each record has a cell for every slot.
constexpr std::size_t most_chunk_cells = std::size_t{32} << 10U;

/// Whole lines at the front of a log's input.
struct LineRun {
  std::string_view text;
  std::uint64_t count;
};

/// A run of lines, with a Log and a reader of its own. Chunks are reused.
struct Chunk {
  Chunk(const Log& whole, ReaderFor reader_for)
      : input(whole.input().name()),
        log(input, whole),
        task(*whole.workers(), [this, read = reader_for(log)] {
          read();
          log.preview();
        }) {}

  Input input;
  Log log;
  Task task;
};

/// The chunks that are being read, in the order of the log.
class ChunkRing {
 public:
  ChunkRing(Log& log, ReaderFor reader_for)
      : log_(log), reader_for_(reader_for), size_(chunks_per_job * log.workers()->jobs()) {}

  void add(LineRun lines) {
    if (added_ - flushed_ == size_) flush_oldest();
    if (chunks_.size() < size_) chunks_.emplace_back(log_, reader_for_);
    Chunk& chunk = chunks_[added_++ % size_];
    if (lines.text.find_first_not_of(blanks) != std::string_view::npos) log_.input().note_record();
    log_.input().move_lines(lines.text, lines.count, chunk.input);
    chunk.task.start();
  }

  void flush() {
    while (flushed_ < added_) flush_oldest();
  }

  /// The lines that suit the next chunk. There are none if the first is too long for a chunk, or is
  /// the last and has no line feed.
  LineRun next_lines() {
    const std::uint64_t most_lines = 1 + (most_chunk_cells / (4 + log_.mapping().slot_count()));
    fill_window();
    while (true) {
      std::string_view text = log_.input().window().substr(0, most_bytes_);
      text = text.substr(0, text.rfind('\n') + 1);
      const std::uint64_t count = count_lines(text);
      if (2 * count < most_lines) most_bytes_ = std::min(2 * most_bytes_, 2 * usual_chunk_bytes);
      if (count <= most_lines) return {text, count};
      most_bytes_ /= 2;
    }
  }

 private:
  void fill_window() try {
    Input& input = log_.input();
    while (input.window().size() < usual_chunk_bytes && input.read_more()) continue;
  } catch (const Failure&) {
    flush();  // as one thread would have done before it read on
    throw;
  }

  void flush_oldest() {
    Chunk& oldest = chunks_[flushed_++ % size_];
    oldest.task.finish();
    oldest.log.flush();
  }

  Log& log_;
  ReaderFor reader_for_;
  std::size_t size_;
  std::deque<Chunk> chunks_;
  std::size_t added_ = 0;
  std::size_t flushed_ = 0;
  std::size_t most_bytes_ = usual_chunk_bytes;
};

}  // namespace

void read_lines(Log& log, ReaderFor reader_for,
                llvm::function_ref<bool(std::string_view)> can_share) {
  log.skip_ahead();
  const LineReader read = reader_for(log);
  if (log.workers() == nullptr) {
    read();
    return;
  }
  ChunkRing ring(log, reader_for);
  log.flush();
  const Input& input = log.input();
  for (LineRun lines = ring.next_lines(); !input.window().empty(); lines = ring.next_lines()) {
    // The last chunk is left to this thread, so that a small file starts no other.
    if (lines.count > 0 && !input.is_at_end() && can_share(lines.text)) {
      ring.add(lines);
    } else {
      ring.flush();
      log.stop_after(std::max<std::uint64_t>(1, lines.count));
      read();
      log.flush();
    }
  }
  ring.flush();
}

}  // namespace gtc::monitor
