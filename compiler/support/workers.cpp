#include "compiler/support/workers.h"

#include <llvm/Support/Threading.h>
#include <sys/resource.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <system_error>

#include "compiler/support/limits.h"

namespace gtc {

std::size_t default_jobs() {
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    return 1;
  return std::min<std::size_t>(llvm::hardware_concurrency().compute_thread_count(),
                               max_default_jobs);
}

Workers::~Workers() {
  {
    const Lock lock(mutex_);
    is_closing_ = true;
    note_change();
  }
  for (std::thread& thread : threads_) thread.join();
}

/// Other threads start from the last and the owner from the first, so the same calls tend to fall
/// to the same threads each time.
void Workers::for_each(std::size_t count, llvm::function_ref<void(std::size_t)> work) {
  std::deque<Task> others;
  for (std::size_t i = 1; i < count; ++i)
    others.emplace_back(*this, [work, i] { work(i); }).start(/*is_urgent=*/true);
  if (count > 0) work(0);
  for (Task& task : others) task.finish();
}

void Workers::add_thread() {
  try {
    threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    jobs_ = threads_.size() + 1;
  }
}

void Workers::serve() {
  for (Lock lock(mutex_); !is_closing_;) {
    if (queue_.empty()) {
      await_change(lock);
    } else {
      run(queue_.begin(), lock);
    }
  }
}

void Workers::run(const std::deque<Task*>::iterator& place, Lock& lock) {
  Task& task = **place;
  queue_.erase(place);
  lock.unlock();
  try {
    task.work_();
  } catch (...) {
    task.failure_ = std::current_exception();
  }
  lock.lock();
  task.is_done_ = true;
  --unfinished_;
  note_change();
}

/// Waking a thread takes about as long as a task does, so a thread stays awake for a moment first.
void Workers::await_change(Lock& lock) {
  const std::size_t seen = change_count_;
  const auto has_changed = [&] { return change_count_ != seen; };
  lock.unlock();
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!has_changed() && std::chrono::steady_clock::now() < until) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, has_changed);
}

void Workers::note_change() {
  ++change_count_;
  changed_.notify_all();
}

Task::~Task() {
  Workers::Lock lock(workers_.mutex_);
  if (std::erase(workers_.queue_, this) > 0) {
    --workers_.unfinished_;
    return;
  }
  while (!is_done_) workers_.await_change(lock);
}

void Task::start(bool is_urgent) {
  const Workers::Lock lock(workers_.mutex_);
  if (workers_.threads_.size() < std::min(workers_.unfinished_ + 1, workers_.jobs_ - 1))
    workers_.add_thread();
  assert(is_done_ && "a task is finished before it is started again");
  workers_.queue_.insert(is_urgent ? workers_.queue_.begin() : workers_.queue_.end(), this);
  is_done_ = false;
  ++workers_.unfinished_;
  workers_.note_change();
}

void Task::finish() {
  std::deque<Task*>& queue = workers_.queue_;
  for (Workers::Lock lock(workers_.mutex_); !is_done_;) {
    if (queue.empty()) {
      workers_.await_change(lock);
    } else {
      const auto own = std::ranges::find(queue, this);
      workers_.run(own != queue.end() ? own : queue.begin(), lock);
    }
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace gtc
