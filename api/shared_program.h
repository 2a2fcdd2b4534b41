// What all the monitors of one Spec share: its program, and a pool of caches.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "api/node.h"
#include "monitor/engine/clock.h"
#include "monitor/engine/numbering.h"

namespace gtc {

// Note [A pool of caches]
//
// A monitor owns only its state and its timers. For each call it borrows a cache (a LazyDfa) from
// the pool, as a regex of Rust's regex-automata does. A thread goes back to the cache that it had
// last, and moves on only if another thread has that one. So threads soon stop meeting, and there
// are about as many caches as threads that run at once. Any cache of the pool can step a state that
// another one made, and states do not refer to their cache. That is why a monitor can move between
// threads, and why nothing has to be done when a thread ends.
//
// Between calls the state is a CompactState. A monitor with values of its own then holds little but
// those values, and borrows the set around them along with the cache.

/// Any threads may call it at once. It counts its own owners, so that a monitor needs only one
/// word to hold it.
class SharedProgram : public llvm::ThreadSafeRefCountedBase<SharedProgram> {
 public:
  /// A cache that no other thread uses while `lock` is held.
  struct Lease {
    std::unique_lock<std::mutex> lock;
    monitor::LazyDfa& dfa;
  };

  /// Throws Error if the spec cannot be monitored.
  explicit SharedProgram(const SpecTexts& texts);

  /// Null unless the spec is in BSPL or Splee. The functions below, but for the last two, are for
  /// the other notations.
  const bspl::Protocol* information_protocol() const { return information_; }
  const Sources& sources() const { return sources_; }
  const monitor::MonitorProgram& program() const { return *program_; }
  /// The start state. Not valid if the spec has inputs.
  const monitor::State& start() const { return start_; }
  const monitor::Timers& start_timers() const { return start_timers_; }

  Lease lease();

  /// How saved monitors name the parts of the program. It is worked out at the first call.
  const monitor::Numbering& numbering();

  /// What the saved enactments of an information protocol must match.
  monitor::Signature signature_of_text() const;

  /// The exception that the public API throws for a Failure.
  Error error(const Failure& failure) const;

 private:
  /// A prime, so that the serial numbers of one cache spread evenly over its hash table.
  static constexpr std::uint32_t pool_size = 61;

  /// Each has a line of the processor's cache to itself.
  struct alignas(64) Slot {
    std::mutex mutex;
    std::unique_ptr<monitor::LazyDfa> dfa;
  };

  std::array<Slot, pool_size> slots_;
  std::shared_ptr<const Composition> composition_;
  Sources sources_;
  std::shared_ptr<const driver::Spec> spec_;
  const bspl::Protocol* information_ = nullptr;
  std::unique_ptr<const monitor::MonitorProgram> program_;
  monitor::State start_;
  monitor::Timers start_timers_;
  std::once_flag is_numbered_;
  std::optional<monitor::Numbering> numbering_;
};

}  // namespace gtc
