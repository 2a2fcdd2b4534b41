// A connection to a NATS server through nats.c, with its objects owned and its errors thrown.
#pragma once

#include <nats/nats.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "compiler/support/diagnostic.h"
#include "monitor/service/options.h"

namespace gtc::broker {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

template <class Object, void (*destroy)(Object*)>
struct Destroyer {
  void operator()(Object* object) const { destroy(object); }
};
template <class Object, void (*destroy)(Object*)>
using Owned = std::unique_ptr<Object, Destroyer<Object, destroy>>;

using Message = Owned<natsMsg, natsMsg_Destroy>;

struct Unsubscriber {
  void operator()(natsSubscription* subscription) const;

  natsConnection* core;
};
/// Made by `Connection::new_subscription`.
using Subscription = std::unique_ptr<natsSubscription, Unsubscriber>;

/// For a function that makes an object: gives that to `owner` at the end of the full expression.
template <class Owner>
class Into {
 public:
  explicit Into(Owner& owner) : owner_(owner) {}
  Into(const Into&) = delete;
  Into& operator=(const Into&) = delete;
  ~Into() { owner_.reset(made_); }

  typename Owner::pointer* get() { return &made_; }

 private:
  Owner& owner_;
  typename Owner::pointer made_ = nullptr;
};

std::string_view data_of(const Message& message);
/// Empty if it has none.
std::string_view header_of(const Message& message, const char* name);
std::string_view reply_subject_of(const Message& message);

/// A failure that may pass. The call that threw it can be made again.
class Outage : public Failure {
 public:
  using Failure::Failure;
};

struct Header {
  const char* name;
  /// If it is empty, the header is left out.
  std::string_view value;
};

/// Any thread may use it. It connects again by itself, and meanwhile its calls throw Outage.
class Connection {
 public:
  /// How long a request waits for its answer.
  static constexpr Milliseconds patience{5000};

  /// Throws Failure if no server lets it in. `name` is what the server shows for it.
  Connection(const service::ServerAccess& access, const std::string& name);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Without credentials.
  const std::string& address() const { return address_; }
  natsConnection* core() const;
  jsCtx* jetstream() const;
  /// Changes whenever the connection is lost or made again, and is 0 until then.
  std::uint64_t epoch() const { return epoch_; }
  std::size_t max_payload() const;

  /// Throws unless `status` is success. `doing` completes "cannot ".
  void check(natsStatus status, std::string_view doing) const {
    if (status != NATS_OK) fail(status, doing);
  }

  /// An empty one, for nats.c to fill.
  Subscription new_subscription() const { return {nullptr, {core_.get()}}; }
  /// A subject that no other has.
  static std::string new_inbox();
  void publish(const std::string& subject, std::string_view data, const std::string& reply = "",
               std::initializer_list<Header> headers = {}) const;

 private:
  /// Ends nats.c's threads, which must not outlast the objects that they call.
  struct Library {
    ~Library();
  };

  [[noreturn]] void fail(natsStatus status, std::string_view doing) const;
  void require_connected() const;
  void set_callbacks(natsOptions* options);

  std::string address_;
  std::atomic<std::uint64_t> epoch_ = 0;
  mutable std::mutex mutex_;
  /// What the server last objected to. A request that it refuses only times out.
  mutable std::string complaint_;
  Library library_;
  Owned<natsConnection, natsConnection_Destroy> core_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
};

/// While it lives, `hear` gets each message to a subject, on a thread of its own. If it throws a
/// Failure or runs out of memory, the message is dropped.
class Listener {
 public:
  Listener(const Connection& connection, const std::string& subject,
           std::function<void(const Message&)> hear);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

 private:
  std::function<void(const Message&)> hear_;
  std::promise<void> end_;
  Subscription subscription_;
};

}  // namespace gtc::broker
