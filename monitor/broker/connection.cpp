#include "monitor/broker/connection.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>

#include <new>
#include <utility>
#include <vector>

#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

/// The reason why the last call on this thread failed, without the place in nats.c's source.
std::string explain(natsStatus status) {
  natsStatus last = NATS_OK;
  const llvm::StringRef text = nats_GetLastError(&last);
  if (last != status || text.empty()) return natsStatus_GetText(status);
  return without_credentials(text.starts_with("(") ? text.split("): ").second : text);
}

void check_setting(natsStatus status, std::string_view doing = "set up the connection") {
  if (status != NATS_OK)
    throw Failure(Code::broker, concat("cannot ", doing, ": ", explain(status)));
}

void set_servers(natsOptions* options, const std::vector<std::string>& urls) {
  std::vector<const char*> pointers;
  pointers.reserve(urls.size());
  for (const std::string& url : urls) pointers.push_back(url.c_str());
  check_setting(natsOptions_SetServers(options, pointers.data(), static_cast<int>(urls.size())));
}

void set_credentials(natsOptions* options, const service::ServerAccess& access) {
  for (const std::string& file :
       {access.credentials, access.authorities, access.certificate, access.key}) {
    const std::error_code error = llvm::sys::fs::access(file, llvm::sys::fs::AccessMode::Exist);
    if (error && !file.empty())
      throw Failure(Code::unreadable, concat("cannot read ", file, ": ", error.message()));
  }
  if (!access.user.empty())
    check_setting(natsOptions_SetUserInfo(options, access.user.c_str(), access.password.c_str()));
  if (!access.token.empty()) check_setting(natsOptions_SetToken(options, access.token.c_str()));
  if (!access.credentials.empty())
    check_setting(
        natsOptions_SetUserCredentialsFromFiles(options, access.credentials.c_str(), nullptr));
  if (!access.authorities.empty())
    check_setting(natsOptions_LoadCATrustedCertificates(options, access.authorities.c_str()),
                  "use `--nats-ca`");
  if (!access.certificate.empty())
    check_setting(
        natsOptions_LoadCertificatesChain(options, access.certificate.c_str(), access.key.c_str()),
        "use `--nats-cert` and `--nats-key`");
  // nats.c ignores the scheme, and would send a password in the clear to a server without TLS.
  if (!access.authorities.empty() || !access.certificate.empty() ||
      llvm::StringRef(access.urls).contains_insensitive("tls://"))
    check_setting(natsOptions_SetSecure(options, true));
}

void set_timing(natsOptions* options) {
  constexpr Milliseconds between_attempts{200};
  const std::int64_t request_timeout = Connection::request_timeout.count();
  for (const natsStatus status :
       {natsOptions_SetTimeout(options, request_timeout), natsOptions_SetMaxReconnect(options, -1),
        natsOptions_SetReconnectWait(options, between_attempts.count()),
        natsOptions_SetPingInterval(options, 2 * request_timeout),
        natsOptions_SetWriteDeadline(options, 2 * request_timeout),
        natsOptions_SetFailRequestsOnDisconnect(options, true),
        natsOptions_SetSendAsap(options, true)})
    check_setting(status);
}

Failure refusal(natsStatus status, const std::string& address) {
  const std::string start = concat("cannot connect to ", address, ": ");
  switch (status) {
    case NATS_INVALID_ARG:  // whose text would quote a part of the URL
      return {Code::broker, start + "that is no URL of a server", "write nats://HOST:PORT"};
    case NATS_NO_SERVER:
    case NATS_TIMEOUT:
      return {Code::broker, start + "no server answers",
              "check the URL, and that `nats-server -js` runs there"};
    case NATS_CONNECTION_AUTH_FAILED:
      return {Code::broker, start + "the server refuses the authorization",
              "set NATS_USER and NATS_PASSWORD, or NATS_TOKEN, or pass `--nats-creds`"};
    case NATS_SECURE_CONNECTION_WANTED:
      return {Code::broker, start + "the server does not offer TLS"};
    case NATS_SECURE_CONNECTION_REQUIRED:
    case NATS_SSL_ERROR:
      return {Code::broker, concat(start, "TLS fails: ", explain(status)),
              "name the server's authority with `--nats-ca`, and any client certificate with "
              "`--nats-cert` and `--nats-key`"};
    default:
      return {Code::broker, start + explain(status)};
  }
}

}  // namespace

/// The reading thread of nats.c 3.4 looks a subscription up and only then locks it, so one that is
/// destroyed between the two is used after it is freed. A round trip lets that thread get past it.
void Unsubscriber::operator()(natsSubscription* subscription) const {
  constexpr Milliseconds wait{1000};
  if (natsConnection_Status(core) == NATS_CONN_STATUS_CONNECTED) {
    natsSubscription_Unsubscribe(subscription);
    natsConnection_FlushTimeout(core, wait.count());
  }
  natsSubscription_Destroy(subscription);
}

std::string_view data_of(const Message& message) {
  return {natsMsg_GetData(message.get()),
          static_cast<std::size_t>(natsMsg_GetDataLength(message.get()))};
}

std::string_view header_of(const Message& message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message.get(), name, &value) == NATS_OK ? value : "";
}

std::string_view reply_subject_of(const Message& message) {
  const char* subject = natsMsg_GetReply(message.get());
  return subject != nullptr ? subject : "";
}

Connection::Library::~Library() { nats_CloseAndWait(request_timeout.count()); }

Connection::Connection(const service::ServerAccess& access, const std::string& name)
    : address_(without_credentials(access.urls)) {
  Owned<natsOptions, natsOptions_Destroy> options;
  check_setting(natsOptions_Create(Into(options).get()));
  check_setting(natsOptions_SetName(options.get(), name.c_str()));
  set_servers(options.get(), split_urls(access.urls));
  set_credentials(options.get(), access);
  set_timing(options.get());
  set_callbacks(options.get());
  const natsStatus status = natsConnection_Connect(Into(core_).get(), options.get());
  if (status != NATS_OK) throw refusal(status, address_);
  jsOptions settings{};
  settings.Wait = request_timeout.count();
  check_setting(natsConnection_JetStream(Into(jetstream_).get(), core_.get(), &settings));
}

void Connection::set_callbacks(natsOptions* options) {
  const auto note_change = [](natsConnection*, void* self) {
    ++static_cast<Connection*>(self)->epoch_;
  };
  // Without an error handler, nats.c prints these errors itself.
  const auto note_error = [](natsConnection* core, natsSubscription*, natsStatus status,
                             void* closure) {
    const char* text = nullptr;
    if (status != NATS_NOT_PERMITTED || natsConnection_GetLastError(core, &text) != status) return;
    auto* self = static_cast<Connection*>(closure);
    const std::lock_guard lock(self->mutex_);
    self->permission_error_ = text;
  };
  check_setting(natsOptions_SetDisconnectedCB(options, note_change, this));
  check_setting(natsOptions_SetReconnectedCB(options, note_change, this));
  check_setting(natsOptions_SetErrorHandler(options, note_error, this));
}

void Connection::require_connected() const {
  const natsConnStatus status = natsConnection_Status(core_.get());
  if (status == NATS_CONN_STATUS_CLOSED) {
    const char* text = nullptr;
    if (natsConnection_GetLastError(core_.get(), &text) == NATS_NO_MEMORY) throw std::bad_alloc();
    throw Failure(Code::broker, concat("the server at ", address_,
                                       " has closed the connection: ", without_credentials(text)));
  }
  if (status != NATS_CONN_STATUS_CONNECTED)
    throw Outage(Code::broker, concat("the connection to ", address_, " is lost"));
}

natsConnection* Connection::core() const {
  require_connected();
  return core_.get();
}

jsCtx* Connection::jetstream() const {
  require_connected();
  return jetstream_.get();
}

std::size_t Connection::max_payload() const {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(core_.get()));
}

void Connection::fail(natsStatus status, std::string_view doing) const {
  if (status == NATS_NO_MEMORY) throw std::bad_alloc();
  std::string reason = explain(status);
  std::string help;
  require_connected();
  const std::lock_guard lock(mutex_);
  if (!permission_error_.empty()) {
    reason = std::exchange(permission_error_, "");
    help = "see \"Credentials\" in the manual for what the account must allow";
  } else if (status == NATS_NO_RESPONDERS) {
    reason = "JetStream does not answer";
    help = "start the server with `-js`";
  }
  const std::string message = concat("cannot ", doing, " at ", address_, ": ", reason);
  if (status == NATS_INVALID_ARG || status == NATS_INVALID_SUBJECT)
    throw Failure(Code::broker, message);
  throw Outage(Code::broker, message, help);
}

std::string Connection::new_inbox() {
  Owned<natsInbox, natsInbox_Destroy> inbox;
  check_setting(natsInbox_Create(Into(inbox).get()));
  return inbox.get();
}

void Connection::publish(const std::string& subject, std::string_view data,
                         const std::string& reply, std::initializer_list<Header> headers) const {
  constexpr std::string_view doing = "publish a message";
  Message message;
  check(
      natsMsg_Create(Into(message).get(), subject.c_str(), reply.empty() ? nullptr : reply.c_str(),
                     data.data(), static_cast<int>(data.size())),
      doing);
  for (const auto [name, value] : headers) {
    if (!value.empty())
      check(natsMsgHeader_Set(message.get(), name, std::string(value).c_str()), doing);
  }
  check(natsConnection_PublishMsg(core(), message.get()), doing);
}

Listener::Listener(const Connection& connection, const std::string& subject,
                   std::function<void(const Message&)> handle)
    : handle_(std::move(handle)), subscription_(connection.new_subscription()) {
  const auto on_message = [](natsConnection*, natsSubscription*, natsMsg* message, void* self) {
    try {
      static_cast<Listener*>(self)->handle_(Message(message));
    } catch (const Failure&) {
      return;
    } catch (const std::bad_alloc&) {
      return;
    }
  };
  const auto on_end = [](void* self) { static_cast<Listener*>(self)->end_.set_value(); };
  const std::string doing = "subscribe to " + ticked(subject);
  connection.check(natsConnection_Subscribe(Into(subscription_).get(), connection.core(),
                                            subject.c_str(), on_message, this),
                   doing);
  connection.check(natsSubscription_SetOnCompleteCB(subscription_.get(), on_end, this), doing);
}

Listener::~Listener() {
  const std::future<void> end = end_.get_future();
  natsSubscription_Unsubscribe(subscription_.get());
  end.wait();
}

}  // namespace gtc::broker
