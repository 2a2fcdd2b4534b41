#include "monitor/order/time_queue.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <tuple>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// Each run is an open file, and a process may have only some hundreds.
constexpr std::size_t most_runs = 128;

bool comes_after(const TimeQueue::Item& a, const TimeQueue::Item& b) {
  if (a.time != b.time) return a.time > b.time;
  return std::pair(a.tiebreak(), a.serial) > std::pair(b.tiebreak(), b.serial);
}

std::size_t memory_of(const TimeQueue::Item& item) { return sizeof(item) + item.bytes.capacity(); }

/// Throws Failure with the reason in `errno`, unless the call `succeeded`.
void check_file(bool succeeded) {
  if (succeeded) return;
  throw Failure(Code::unwritable,
                concat("`--order time` cannot keep records in a temporary file: ",
                       std::generic_category().message(errno)),
                "set TMPDIR to a folder that has room for a copy of the log");
}

}  // namespace

/// A file of items in order. It is written whole, and then read once.
class TimeQueue::Run {
 public:
  Run() {
    llvm::SmallString<128> path;
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, path);
    llvm::sys::path::append(path, "gtc-XXXXXX");
    std::string name(path);
    const int file = mkstemp(name.data());  // which only its owner may read
    check_file(file >= 0 && std::remove(name.c_str()) == 0);
    file_.reset(fdopen(file, "w+b"));
    check_file(file_ != nullptr);
  }

  void write(const Item& item) {
    const Header header{static_cast<std::uint64_t>(item.time.count()), item.serial,
                        item.bytes.size(), item.tiebreak_size};
    check_file(std::fwrite(header.data(), sizeof(header), 1, file_.get()) == 1 &&
               std::fwrite(item.bytes.data(), 1, header[2], file_.get()) == header[2]);
    ++size_;
  }

  /// Ends the writing and starts the reading. At least one item must have been written.
  void rewind() {
    check_file(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    read_head();
  }

  std::uint64_t size() const { return size_; }
  const Item& head() const { return head_; }

  Item pop() {
    Item item = std::move(head_);
    if (--size_ > 0) read_head();
    return item;
  }

  static bool starts_after(const std::unique_ptr<Run>& a, const std::unique_ptr<Run>& b) {
    return comes_after(a->head_, b->head_);
  }

 private:
  /// An item's time, its serial number, and the sizes of its bytes and its tiebreak.
  using Header = std::array<std::uint64_t, 4>;

  struct Close {
    void operator()(std::FILE* file) const { std::ignore = std::fclose(file); }
  };

  void read_head() {
    Header header{};
    check_file(std::fread(header.data(), sizeof(header), 1, file_.get()) == 1);
    head_ = {Duration(static_cast<Duration::rep>(header[0])), header[1], header[3],
             std::string(header[2], 0)};
    check_file(std::fread(head_.bytes.data(), 1, header[2], file_.get()) == header[2]);
  }

  std::unique_ptr<std::FILE, Close> file_;
  std::uint64_t size_ = 0;
  Item head_{};
};

TimeQueue::TimeQueue(std::size_t max_bytes) : max_bytes_(max_bytes) {}
TimeQueue::TimeQueue(TimeQueue&& other) noexcept = default;
TimeQueue& TimeQueue::operator=(TimeQueue&& other) noexcept = default;
TimeQueue::~TimeQueue() = default;

bool TimeQueue::is_next_in_memory() const {
  return runs_.empty() || (!items_.empty() && comes_after(runs_.front()->head(), items_.front()));
}

const TimeQueue::Item* TimeQueue::next() const {
  if (size_ == 0) return nullptr;
  return is_next_in_memory() ? &items_.front() : &runs_.front()->head();
}

void TimeQueue::push(Duration time, std::string bytes, std::size_t tiebreak_size) {
  bytes_ +=
      memory_of(items_.emplace_back(Item{time, next_serial_++, tiebreak_size, std::move(bytes)}));
  std::ranges::push_heap(items_, comes_after);
  ++size_;
  if (bytes_ > max_bytes_) spill();
}

TimeQueue::Item TimeQueue::pop() {
  assert(size_ > 0 && "the queue is not empty");
  --size_;
  if (!is_next_in_memory()) return pop_earliest(runs_);
  std::ranges::pop_heap(items_, comes_after);
  Item item = std::move(items_.back());
  items_.pop_back();
  bytes_ -= std::min(bytes_, memory_of(item));
  return item;
}

TimeQueue::Item TimeQueue::pop_earliest(Runs& runs) {
  std::ranges::pop_heap(runs, Run::starts_after);
  Item item = runs.back()->pop();
  if (runs.back()->size() == 0) {
    runs.pop_back();
  } else {
    std::ranges::push_heap(runs, Run::starts_after);
  }
  return item;
}

void TimeQueue::spill() {
  auto run = std::make_unique<Run>();
  std::ranges::sort(items_, [](const Item& a, const Item& b) { return comes_after(b, a); });
  for (const Item& item : items_) run->write(item);
  run->rewind();
  items_.clear();
  bytes_ = 0;
  runs_.push_back(std::move(run));
  if (runs_.size() == most_runs) merge_shorter_runs();
  std::ranges::make_heap(runs_, Run::starts_after);
}

/// Merges the shorter half of the runs. The longer half is left alone, so that an item is seldom
/// copied twice.
void TimeQueue::merge_shorter_runs() {
  std::ranges::sort(runs_, std::greater(), &Run::size);
  Runs shorter(std::make_move_iterator(runs_.begin() + (most_runs / 2)),
               std::make_move_iterator(runs_.end()));
  runs_.resize(most_runs / 2);
  std::ranges::make_heap(shorter, Run::starts_after);
  Run& merged = *runs_.emplace_back(std::make_unique<Run>());
  while (!shorter.empty()) merged.write(pop_earliest(shorter));
  merged.rewind();
}

}  // namespace gtc::monitor
