#include "monitor/testing/run/implementation.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "compiler/support/limits.h"
#include "monitor/service/feed.h"

namespace gtc::testing {
namespace {

using service::wall_time;

/// How often the end of the process is looked for, and how often whether it has read its input.
constexpr Duration end_period = std::chrono::milliseconds(5);
constexpr Duration input_period = std::chrono::microseconds(200);
/// How long a process may take to end after SIGTERM.
constexpr Duration grace = std::chrono::seconds(1);

short ready_for(const proxy::Descriptor& descriptor, short events, int milliseconds) {
  pollfd asked{descriptor.get(), events, 0};
  return ::poll(&asked, 1, milliseconds) > 0 ? asked.revents : short{0};
}

}  // namespace

Implementation::Implementation(const Options& options, proxy::Framing framing, service::Host& host)
    : host_(host),
      quiet_(options.quiet),
      child_(options.command, /*leads_group=*/true),
      framer_(framing),
      read_until_(wall_time()) {}

Implementation::~Implementation() {
  const bool was_open = static_cast<bool>(child_.input);
  close_input();
  // Its output stays open meanwhile, so that a last word does not end it with SIGPIPE.
  if (!ends_within(was_open ? std::min(quiet_, grace) : Duration())) {
    ::kill(-child_.id(), SIGTERM);
    ends_within(grace);
  }
  ::kill(-child_.id(), SIGKILL);
  if (!child_.status()) {
    ::kill(child_.id(), SIGKILL);  // it may have left its group
    ::waitpid(child_.id(), nullptr, 0);
  }
  orphans_.end_all();
}

void Implementation::check_cancelled() const {
  if (host_.is_cancelled()) throw service::Cancelled();
}

/// Unlike `status`, this cannot be cancelled.
bool Implementation::ends_within(Duration time) {
  const Duration until = wall_time() + time;
  while (!child_.status() && wall_time() < until) std::this_thread::sleep_for(input_period);
  return child_.status().has_value();
}

std::optional<int> Implementation::status(Duration until) {
  while (wall_time() < until && !ends_within(end_period)) check_cancelled();
  return child_.status();
}

/// Reads once. A process that it has started may keep its output open, so that need not end.
void Implementation::read(Duration longest_wait) {
  if (!child_.output || queued_bytes_ > 2 * max_record_bytes) return;
  const bool has_exited = child_.status().has_value();
  const Duration before = wall_time();
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(longest_wait).count();
  std::array<char, 65536>
      buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init): `read` fills it
  ssize_t count = 0;
  if (ready_for(child_.output, POLLIN, has_exited ? 0 : static_cast<int>(wait)) != 0) {
    count = ::read(child_.output.get(), buffer.data(), buffer.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
  } else if (!has_exited) {
    read_until_ = before;
    return;
  }
  if (count <= 0) child_.output.reset();
  const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  if (size > 0 && !first_output_) first_output_ = read_until_;
  framer_.add({buffer.data(), size});
  unframed_size_ += size;
  while (const std::optional<proxy::Frame> frame = framer_.next(/*is_at_end=*/!child_.output)) {
    unframed_size_ -= frame->bytes.size();
    if (frame->kind != proxy::Frame::Kind::message && frame->kind != proxy::Frame::Kind::faulty)
      continue;
    arrivals_.push_back({std::string(frame->body), frame->fault, read_until_, wall_time()});
    queued_bytes_ += sizeof(Arrival) + frame->body.size();
  }
  if (count < static_cast<ssize_t>(buffer.size())) read_until_ = before;
}

Implementation::Delivery Implementation::send(std::string_view bytes, Duration until,
                                              Duration& unread_at) {
  unread_at = wall_time();
  for (;; std::this_thread::sleep_for(input_period)) {
    check_cancelled();
    const Duration now = wall_time();
    const bool is_closed =
        child_.status() || (ready_for(child_.input, POLLOUT, 0) & (POLLERR | POLLHUP)) != 0;
    if (!bytes.empty() && !is_closed) {
      const ssize_t count = ::write(child_.input.get(), bytes.data(), bytes.size());
      bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    // Where the system cannot tell, what has been written counts as read.
    int unread = 0;
    ::ioctl(child_.input.get(), FIONREAD, &unread);
    if (bytes.empty() && unread == 0) return Delivery::read;
    if (is_closed) return Delivery::closed;
    if (now >= until) return Delivery::unread;
    unread_at = now;
    read({});  // it may not read before it has finished writing
  }
}

void Implementation::await_output(Duration until) {
  while (!first_output_ && child_.output && wall_time() < until) {
    check_cancelled();
    read(end_period);
  }
}

std::optional<Arrival> Implementation::receive(Duration until) {
  for (bool is_late = false; arrivals_.empty() && child_.output && !is_late;) {
    check_cancelled();
    const Duration left = until - wall_time();
    is_late = left <= Duration();
    read(std::clamp(left, Duration(), end_period));
  }
  if (arrivals_.empty()) return std::nullopt;
  Arrival first = std::move(arrivals_.front());
  arrivals_.pop_front();
  queued_bytes_ -= sizeof(Arrival) + first.body.size();
  return first;
}

}  // namespace gtc::testing
