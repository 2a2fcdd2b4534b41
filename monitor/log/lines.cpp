#include "monitor/log/lines.h"

#include <llvm/Support/ThreadPool.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <deque>
#include <exception>

namespace gtc::monitor {
namespace {

using ReaderFor = llvm::function_ref<LineReader(Log&)>;

constexpr std::size_t chunks_per_job = 4;
constexpr std::size_t most_chunk_bytes = std::size_t{128} << 10U;
/// Bounds the memory of a chunk with many short lines, since each record has a cell for every slot.
constexpr std::size_t most_chunk_cells = std::size_t{32} << 10U;

/// A run of whole lines, with a Log and a reader of its own. Chunks are reused.
struct Chunk {
  Chunk(const Log& whole, ReaderFor reader_for)
      : input(whole.input().name()), log(input, whole), read(reader_for(log)) {}

  /// Turns the lines into records, unless another thread has already started to.
  void try_to_read() {
    if (!is_waiting.exchange(false)) return;
    try {
      read();
      log.preview();
    } catch (...) {
      failure = std::current_exception();
    }
    is_read = true;
    is_read.notify_one();
  }

  Input input;
  Log log;
  LineReader read;
  std::exception_ptr failure;
  std::atomic<bool> is_waiting = false;
  std::atomic<bool> is_read = false;
};

/// A ring of chunks, and the threads that read them. The calling thread reads chunks too, while it
/// waits for the oldest.
class ChunkPool {
 public:
  ChunkPool(const Log& log, ReaderFor reader_for, unsigned jobs)
      : threads_(llvm::hardware_concurrency(jobs - 1)) {
    while (chunks_.size() < chunks_per_job * jobs) chunks_.emplace_back(log, reader_for);
  }

  void add(std::string_view text, Input::Position position) {
    if (added_ - flushed_ == chunks_.size()) flush_oldest();
    Chunk& chunk = at(added_++);
    assert(!chunk.is_waiting && "a chunk is reused only after it has been read");
    chunk.input.assign(text, position);
    chunk.is_read = false;
    chunk.is_waiting = true;
    threads_.async([&chunk] { chunk.try_to_read(); });
  }

  void flush() {
    while (flushed_ < added_) flush_oldest();
  }

 private:
  Chunk& at(std::size_t number) { return chunks_[number % chunks_.size()]; }

  void flush_oldest() {
    Chunk& oldest = at(flushed_);
    for (std::size_t next = flushed_; next < added_ && !oldest.is_read; ++next)
      at(next).try_to_read();
    oldest.is_read.wait(false);
    if (oldest.failure) std::rethrow_exception(oldest.failure);
    oldest.log.flush();
    ++flushed_;
  }

  std::deque<Chunk> chunks_;
  std::size_t added_ = 0;
  std::size_t flushed_ = 0;
  /// Declared last so that it is destroyed first, which waits for the threads that use the chunks.
  llvm::ThreadPool threads_;
};

/// The whole lines at the front of the log's input that suit a chunk. They are not yet consumed.
/// The text is empty if the first line is too long for a chunk, or is the last line and has no line
/// feed. `bytes` is the size to try, and is adjusted for the next call.
std::string_view next_chunk(const Log& log, std::size_t& bytes) {
  Input& input = log.input();
  const std::uint64_t most_lines = 1 + (most_chunk_cells / (4 + log.mapping().slot_count()));
  while (input.window().size() < most_chunk_bytes && input.read_more()) continue;
  while (true) {
    std::string_view text = input.window().substr(0, bytes);
    text = text.substr(0, text.rfind('\n') + 1);
    const std::uint64_t lines = count_lines(text);
    if (2 * lines < most_lines) bytes = std::min(2 * bytes, most_chunk_bytes);
    if (lines <= most_lines) return text;
    bytes /= 2;
  }
}

}  // namespace

void read_lines(Log& log, ReaderFor reader_for,
                llvm::function_ref<bool(std::string_view)> can_share) {
  log.skip_ahead();
  const LineReader read = reader_for(log);
  const auto jobs = static_cast<unsigned>(log.jobs());
  if (jobs == 1) {
    read();
    return;
  }
  Input& input = log.input();
  const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  ChunkPool pool(log, reader_for, std::clamp(cores, 2U, jobs));
  std::size_t bytes = most_chunk_bytes;
  log.flush();
  for (std::string_view text = next_chunk(log, bytes); !input.window().empty();
       text = next_chunk(log, bytes)) {
    if (!text.empty() && can_share(text)) {
      pool.add(text, input.position());
      input.consume(text.size());
      if (text.find_first_not_of(blanks) != std::string_view::npos) input.note_record();
    } else {
      pool.flush();
      log.stop_after(std::max<std::uint64_t>(1, count_lines(text)));
      read();
      log.flush();
    }
  }
  pool.flush();
}

}  // namespace gtc::monitor
