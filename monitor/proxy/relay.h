// The feed that passes bytes between a JSON-RPC client and a server, and judges what it passes.
#pragma once

#include <array>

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
  /// It reads from and writes to the client through the two descriptors, which may block, and
  /// closes each when the server closes its own. Each record is written to `log`, unless that is
  /// null.
  Relay(service::Session& session, const RelayOptions& options, Descriptor& from_client,
        Descriptor& to_client, Child& server, llvm::raw_ostream* log);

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

  bool is_reading(const Direction& direction) const;
  void receive(Direction& from);
  void judge(Direction& from);
  static void send(Direction& direction);
  bool is_done();

  service::Session& session_;
  bool enforces_;
  Child& server_;
  Traffic traffic_;
  /// By their senders.
  std::array<Direction, 2> directions_;
  std::vector<char> received_;
};

}  // namespace gtc::proxy
