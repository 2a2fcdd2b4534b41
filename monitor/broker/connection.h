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

/// The deleter of `Owned`, which is a unique_ptr to an object of nats.c.
template <class Object, void (*destroy)(Object*)>
struct Destroyer {
  void operator()(Object* object) const { destroy(object); }
};
template <class Object, void (*destroy)(Object*)>
using Owned = std::unique_ptr<Object, Destroyer<Object, destroy>>;

using Message = Owned<natsMsg, natsMsg_Destroy>;

/// The deleter of a Subscription.
struct Unsubscriber {
  void operator()(natsSubscription* subscription) const;

  natsConnection* core;
};
/// Use `Connection::new_subscription` to make one.
using Subscription = std::unique_ptr<natsSubscription, Unsubscriber>;

/// Adapts a unique_ptr to the output parameter of a C function, as std::out_ptr does in C++23.
/// `owner` receives the object at the end of the full expression.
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
/// The value of a header, or empty if the message has no such header.
std::string_view header_of(const Message& message, const char* name);
std::string_view reply_subject_of(const Message& message);

/// A failure that may be temporary, such as a lost connection. The call that threw it can be made
/// again.
class Outage : public Failure {
 public:
  using Failure::Failure;
};

struct Header {
  const char* name;
  /// If it is empty, the header is left out.
  std::string_view value;
};

/// A connection that any thread may use. When it is lost it reconnects by itself, and meanwhile its
/// calls throw Outage.
class Connection {
 public:
  /// How long a request waits for its answer.
  static constexpr Milliseconds request_timeout{5000};

  /// Throws Failure if no server accepts the connection. The server lists the client as `name`.
  Connection(const service::ServerAccess& access, const std::string& name);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// The servers' URLs without credentials, for messages.
  const std::string& address() const { return address_; }
  /// The handles for calls to nats.c. Both throw unless the connection is up.
  natsConnection* core() const;
  jsCtx* jetstream() const;
  /// A number that starts at 0, and changes whenever the connection is lost or made again.
  std::uint64_t epoch() const { return epoch_; }
  std::size_t max_payload() const;

  /// Throws Outage or Failure unless `status` is success. The message is "cannot " and `doing`.
  void check(natsStatus status, std::string_view doing) const {
    if (status != NATS_OK) fail(status, doing);
  }

  /// An empty subscription, for nats.c to fill through `Into`.
  Subscription new_subscription() const { return {nullptr, {core_.get()}}; }
  /// A new, unique subject for replies.
  static std::string new_inbox();
  void publish(const std::string& subject, std::string_view data, const std::string& reply = "",
               std::initializer_list<Header> headers = {}) const;

 private:
  /// Its destructor ends the threads of nats.c, which must not outlast the objects that they call.
  struct Library {
    ~Library();
  };

  [[noreturn]] void fail(natsStatus status, std::string_view doing) const;
  void require_connected() const;
  void set_callbacks(natsOptions* options);

  std::string address_;
  std::atomic<std::uint64_t> epoch_ = 0;
  mutable std::mutex mutex_;
  /// The server's latest report of a missing permission. A request that it refuses only times out,
  /// so this is the real reason to show.
  mutable std::string permission_error_;
  Library library_;
  Owned<natsConnection, natsConnection_Destroy> core_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
};

/// A subscription that calls `handle` for each message to a subject, on a thread of its own. If
/// `handle` throws a Failure or runs out of memory, the message is dropped. The destructor waits
/// for the last call to return.
class Listener {
 public:
  Listener(const Connection& connection, const std::string& subject,
           std::function<void(const Message&)> handle);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

 private:
  std::function<void(const Message&)> handle_;
  std::promise<void> end_;
  Subscription subscription_;
};

}  // namespace gtc::broker
