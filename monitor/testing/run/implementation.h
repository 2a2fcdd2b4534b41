// One process of the implementation under test, and the frames that pass to and from it.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "monitor/proxy/child.h"
#include "monitor/proxy/framing.h"
#include "monitor/service/host.h"
#include "monitor/testing/options.h"
#include "monitor/testing/run/orphans.h"

namespace gtc::testing {

/// A frame from the implementation.
struct Arrival {
  std::string body;
  /// Why the frame is no message, or empty.
  std::string fault;
  /// It was written between these two times, which are far apart if gtc was busy.
  Duration earliest;
  Duration latest;
};

/// Times are those of `service::wall_time`. Every wait has a limit, and throws service::Cancelled
/// if the host asks for that. The process must ignore SIGPIPE.
class Implementation {
 public:
  enum class Delivery : std::uint8_t { read, unread, closed };

  /// Throws Failure if the command cannot be started.
  Implementation(const Options& options, proxy::Framing framing, service::Host& host);
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  /// Ends it and all the processes that it has started.
  ~Implementation();

  /// Waits until the implementation has read the bytes. `unread_at` becomes the last time at which
  /// it had not.
  Delivery send(std::string_view bytes, Duration until, Duration& unread_at);
  /// The next frame. Returns nothing at the time `until`, or if there will be no more.
  std::optional<Arrival> receive(Duration until);
  /// Returns once it has written anything, or at the time `until`.
  void await_output(Duration until);
  void close_input() { child_.input.reset(); }

  /// If it has written anything, a time at which it had not yet.
  std::optional<Duration> first_output() const { return first_output_; }
  /// The bytes that it has written since its last whole frame.
  std::size_t unframed_size() const { return unframed_size_; }
  /// All that it wrote before this time has been read.
  Duration read_until() const { return read_until_; }
  /// Whether it has ended or closed its output, and every frame has been received.
  bool has_ended() const { return !child_.output && arrivals_.empty(); }
  /// As `waitpid` gives it. Returns nothing if the process still runs at the time `until`.
  std::optional<int> status(Duration until);

 private:
  void read(Duration longest_wait);
  bool ends_within(Duration time);
  void check_cancelled() const;

  service::Host& host_;
  Duration quiet_;
  /// It must be made before the child.
  Orphans orphans_;
  proxy::Child child_;
  proxy::Framer framer_;
  std::deque<Arrival> arrivals_;
  std::size_t queued_bytes_ = 0;
  std::size_t unframed_size_ = 0;
  Duration read_until_;
  std::optional<Duration> first_output_;
};

}  // namespace gtc::testing
