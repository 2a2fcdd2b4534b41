// Threads that help the calling thread with its tasks.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace gtc {

// Note [Tasks]
//
// gtc's results must not depend on the number of threads. So one thread, the *owner*, does all that
// has an order: it numbers states, and reports findings. It hands out only work whose result is the
// same whenever it is done, and takes the results in the order in which one thread would have made
// them. While it waits for a result it runs tasks itself, so it needs no other thread to get on.

class Task;

/// One for each core that this process may use, up to `max_default_jobs`. It is 1 if the address
/// space is limited, since each thread reserves tens of megabytes of that, and uses few.
std::size_t default_jobs();

/// Up to `jobs - 1` threads beside the owner. A thread is started when a task first finds all
/// others busy. If the system refuses one, the others do its work.
class Workers {
 public:
  explicit Workers(std::size_t jobs) : jobs_(jobs) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// All the tasks must have been destroyed.
  ~Workers();

  std::size_t jobs() const { return jobs_; }
  /// Whether some task is waiting for a thread.
  bool has_backlog() {
    const Lock lock(mutex_);
    return !queue_.empty();
  }

  /// Calls `work(i)` for each `i` below `count`, on any threads and ahead of the tasks that are
  /// waiting. It returns, or throws what a call threw, once no call is running.
  void for_each(std::size_t count, llvm::function_ref<void(std::size_t)> work);

 private:
  friend class Task;
  using Lock = std::unique_lock<std::mutex>;

  void add_thread();
  void serve();
  void run(const std::deque<Task*>::iterator& place, Lock& lock);
  void await_change(Lock& lock);
  void note_change();

  std::size_t jobs_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// The tasks that no thread has taken up yet.
  std::deque<Task*> queue_;
  /// Those, and the tasks that are running.
  std::size_t unfinished_ = 0;
  std::atomic<std::size_t> change_count_ = 0;
  bool is_closing_ = false;
};

/// Work that can be done again and again, each time by whichever thread comes to it first. Only the
/// owner calls its functions. Declare it after all that the work uses, so that it is destroyed
/// first.
class Task {
 public:
  Task(Workers& workers, std::function<void()> work) : workers_(workers), work_(std::move(work)) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  /// Withdraws the work, or waits for it if it is running.
  ~Task();

  /// Offers the work to the threads. If it `is_urgent`, it goes before what was offered earlier.
  void start(bool is_urgent = false);
  /// Returns once the work is done, and throws what it threw.
  void finish();

 private:
  friend class Workers;

  Workers& workers_;
  std::function<void()> work_;
  bool is_done_ = true;
  std::exception_ptr failure_;
};

}  // namespace gtc
