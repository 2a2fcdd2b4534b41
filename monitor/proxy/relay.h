// The feed that passes bytes between a JSON-RPC client and a server, and judges what it passes.
#pragma once

#include <array>
#include <atomic>

#include "monitor/proxy/child.h"
#include "monitor/proxy/traffic.h"

namespace gtc::proxy {

// Note [Relaying]
//
// One thread polls all four descriptors, and never waits on one alone, so both sides may write at
// once. Each direction has a queue, and its source is not read while that is full. So a side that
// does not read holds up the other just as it would without the proxy.
//
// Bytes are queued as soon as they are read, whatever they are, and judged before anything else is
// read. With `--enforce` they are queued a frame at a time, once that is judged. An error response
// can therefore be queued at any moment without splitting a frame.

/// The process must ignore SIGPIPE. See Note [Relaying].
class Relay final : public service::Feed {
 public:
  struct Client {
    /// These may block. Each is closed when the server closes its own.
    Descriptor& output;
    Descriptor& input;
    /// Once this is set, the relay does not wait for the client to read what an ended server wrote.
    const std::atomic<bool>& wants_end;
  };

  Relay(service::Session& session, Traffic& traffic, const RelayOptions& options, Client client,
        Child& server);

  /// Returns once the server has ended, and its output has been passed on.
  void read() override;
  bool is_finite() const override { return false; }

 private:
  struct Direction {
    std::size_t queued() const { return queue.size() - sent; }

    Side sender;
    Descriptor& source;
    Descriptor& target;
    Framer framer;
    std::string queue = {};
    std::size_t sent = 0;
  };

  Direction& from(Side sender) { return directions_.at(static_cast<std::size_t>(sender)); }
  bool is_reading(const Direction& direction);
  void receive(Direction& direction);
  void judge(Direction& direction);
  static void send(Direction& direction);
  bool is_done();

  service::Session& session_;
  bool enforces_;
  Child& server_;
  const std::atomic<bool>& wants_end_;
  Traffic& traffic_;
  std::array<Direction, 2> directions_;
  std::vector<char> received_;
};

}  // namespace gtc::proxy
