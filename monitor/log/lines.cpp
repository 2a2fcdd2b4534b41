#include "monitor/log/lines.h"

#include <llvm/Support/ThreadPool.h>

#include <algorithm>
#include <atomic>
#include <deque>

namespace gtc::monitor {
namespace {

using Read = llvm::function_ref<void(Log&)>;

constexpr std::size_t chunks_per_job = 4;

/// A chunk's records should fit a second-level cache, and each has a cell for every slot.
std::size_t chunk_size(const Mapping& mapping) {
  constexpr std::size_t most = std::size_t{128} << 10U;
  return most / (1 + (mapping.slot_count() / 16));
}

struct Chunk {
  explicit Chunk(const Log& whole) : input(whole.input().name()), log(input, whole) {}

  /// Returns false if there was nothing to do, since another thread came first.
  bool try_to_read(Read read) {
    if (!is_waiting.exchange(false)) return false;
    read(log);
    log.preview();
    is_read = true;
    is_read.notify_one();
    return true;
  }

  Input input;
  Log log;
  std::atomic<bool> is_waiting = false;
  std::atomic<bool> is_read = false;
};

/// A ring of chunks, and the threads that read them. The caller's is one of those.
class Crew {
 public:
  Crew(const Log& log, Read read)
      : read_(read), pool_(llvm::hardware_concurrency(static_cast<unsigned>(log.jobs() - 1))) {
    while (chunks_.size() < chunks_per_job * log.jobs()) chunks_.emplace_back(log);
  }

  void add(std::string_view text, std::uint64_t line_number) {
    if (added_ - flushed_ == chunks_.size()) flush_oldest();
    Chunk& chunk = at(added_++);
    chunk.input.assign(text, line_number);
    chunk.is_read = false;
    chunk.is_waiting = true;
    pool_.async([&chunk, read = read_] { chunk.try_to_read(read); });
  }

  void flush() {
    while (flushed_ < added_) flush_oldest();
  }

 private:
  Chunk& at(std::size_t number) { return chunks_[number % chunks_.size()]; }

  void flush_oldest() {
    Chunk& oldest = at(flushed_);
    for (std::size_t next = flushed_; next < added_ && !oldest.is_read; ++next)
      at(next).try_to_read(read_);
    oldest.is_read.wait(false);
    oldest.log.flush();
    ++flushed_;
  }

  Read read_;
  std::deque<Chunk> chunks_;
  std::size_t added_ = 0;
  std::size_t flushed_ = 0;
  /// Last, so that it is the first to go, and waits for its threads.
  llvm::ThreadPool pool_;
};

}  // namespace

void read_lines(Log& log, Read read, llvm::function_ref<bool(std::string_view)> can_share) {
  if (log.jobs() == 1) {
    read(log);
    return;
  }
  Input& input = log.input();
  const std::size_t size = chunk_size(log.mapping());
  Crew crew(log, read);
  log.flush();
  while (true) {
    while (input.window().size() < size && input.read_more()) continue;
    if (input.window().empty()) break;
    std::string_view text = input.window().substr(0, size);
    text = text.substr(0, text.rfind('\n') + 1);
    if (!text.empty() && can_share(text)) {
      crew.add(text, input.line_number());
      input.consume(text.size());
    } else {
      crew.flush();
      log.stop_after(std::max<std::uint64_t>(1, count_lines(text)));
      read(log);
      log.flush();
    }
  }
  crew.flush();
}

}  // namespace gtc::monitor
