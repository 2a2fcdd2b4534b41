#include "monitor/proxy/relay.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "compiler/support/limits.h"

namespace gtc::proxy {
namespace {

constexpr std::size_t bytes_per_read = std::size_t{64} << 10U;
constexpr std::size_t most_queued = mebibyte;
/// A side whose requests are refused is still read while this much waits for it, since it may not
/// read before it has finished writing.
constexpr std::size_t most_queued_answers = 64 * mebibyte;
/// How often timers are looked at, and the server's end, in milliseconds.
constexpr int poll_period = 10;

bool is_ready(const Descriptor& descriptor, short events) {
  pollfd asked{descriptor.get(), events, 0};
  return ::poll(&asked, 1, 0) > 0;
}

}  // namespace

Relay::Relay(service::Session& session, Traffic& traffic, const RelayOptions& options,
             Client client, Child& server)
    : session_(session),
      enforces_(options.enforces),
      server_(server),
      wants_end_(client.wants_end),
      traffic_(traffic),
      directions_{{{Side::client, client.output, server.input, Framer(options.framing)},
                   {Side::server, server.output, client.input, Framer(options.framing)}}},
      received_(bytes_per_read) {}

bool Relay::is_reading(const Direction& direction) {
  return direction.source && direction.queued() < most_queued &&
         from(other_side(direction.sender)).queued() < most_queued_answers;
}

void Relay::read() {
  for (bool is_server_quiet = false; !is_server_quiet || !is_done();) {
    session_.loop().advance(service::wall_time());
    session_.poll();
    llvm::SmallVector<pollfd, 4> asked;
    for (const Direction& each : directions_) {
      asked.push_back({is_reading(each) ? each.source.get() : -1, POLLIN, 0});
      asked.push_back({each.queued() > 0 ? each.target.get() : -1, POLLOUT, 0});
    }
    ::poll(asked.data(), asked.size(), poll_period);
    const pollfd* answer = asked.data();
    for (Direction& each : directions_) {
      const bool can_read = answer++->revents != 0;
      const bool can_write = answer++->revents != 0;
      if (can_read && each.source) receive(each);
      if (can_write) send(each);
      if (each.sender == Side::server) is_server_quiet = !can_read;
    }
  }
  for (Direction& each : directions_) {
    each.source.reset();
    judge(each);
  }
}

/// A process that the server has started may keep its output open, so that need not have ended.
bool Relay::is_done() {
  const Direction& answers = from(Side::server);
  if (!server_.status()) return false;
  return answers.queued() == 0 ? !is_ready(answers.source, POLLIN)
                               : wants_end_ && !is_ready(answers.target, POLLOUT);
}

void Relay::receive(Direction& direction) {
  const ssize_t count = ::read(direction.source.get(), received_.data(), received_.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
  if (count <= 0) direction.source.reset();
  const std::string_view bytes(received_.data(), count > 0 ? static_cast<std::size_t>(count) : 0);
  if (!enforces_) {
    direction.queue += bytes;
    send(direction);
  }
  direction.framer.add(bytes);
  judge(direction);
  for (Direction& each : directions_) send(each);
}

void Relay::judge(Direction& direction) {
  const Duration now = service::wall_time();
  session_.loop().advance(now);
  while (const std::optional<Frame> frame =
             direction.framer.next(/*is_at_end=*/!direction.source)) {
    Ruling ruling;
    traffic_.judge(direction.sender, *frame, now, enforces_ ? &ruling : nullptr);
    direction.queue += ruling.passed;
    from(other_side(direction.sender)).queue += ruling.answers;
  }
}

/// Writes as much as can be written without waiting. The end of either descriptor closes the other.
void Relay::send(Direction& direction) {
  // The client's descriptor is shared with other processes, so it cannot be made non-blocking. But
  // a pipe that is ready takes PIPE_BUF bytes at once.
  const bool may_block = direction.sender == Side::server;
  while (direction.target && direction.queued() > 0 &&
         (!may_block || is_ready(direction.target, POLLOUT))) {
    const std::size_t size =
        may_block ? std::min<std::size_t>(direction.queued(), PIPE_BUF) : direction.queued();
    const ssize_t count = ::write(direction.target.get(), &direction.queue[direction.sent], size);
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) break;
    if (count < 0) {
      direction.target.reset();
      direction.source.reset();
    }
    if (count > 0) direction.sent += static_cast<std::size_t>(count);
  }
  if (!direction.target) direction.sent = direction.queue.size();
  if (direction.sent >= direction.queued())
    direction.queue.erase(0, std::exchange(direction.sent, 0));
  if (!direction.source && direction.queued() == 0) direction.target.reset();
}

}  // namespace gtc::proxy
