#include "monitor/broker/stream.h"

#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

std::string description_of(const llvm::json::Object* error) {
  const std::optional<llvm::StringRef> text =
      error != nullptr ? error->getString("description") : std::nullopt;
  return text.value_or("the server refuses").str();
}

}  // namespace

llvm::json::Object object_in(std::string_view text) {
  std::optional<llvm::json::Value> json = llvm::expectedToOptional(llvm::json::parse(text));
  return json && json->getAsObject() != nullptr ? std::move(*json->getAsObject())
                                                : llvm::json::Object();
}

std::optional<llvm::json::Object> Stream::call(std::string_view operation,
                                               const std::string& request, jsErrCode absent,
                                               std::string_view doing) const {
  Message answer;
  const natsStatus status = natsConnection_RequestString(
      Into(answer).get(), connection_.core(), concat("$JS.API.", operation, ".", name_).c_str(),
      request.c_str(), Connection::request_timeout.count());
  connection_.check(status, doing);
  llvm::json::Object object = object_in(data_of(answer));
  const llvm::json::Object* error = object.getObject("error");
  if (error == nullptr && !object.empty()) return object;
  if (error != nullptr && error->getInteger("err_code") == std::int64_t{absent})
    return std::nullopt;
  throw Outage(Code::broker, concat("cannot ", doing, " at ", connection_.address(), ": ",
                                    description_of(error)));
}

std::optional<StreamInfo> Stream::info_if_any() const {
  const std::optional<llvm::json::Object> json =
      call("STREAM.INFO", "", JSStreamNotFoundErr, "look at the stream " + ticked(name_));
  if (!json) return std::nullopt;
  return StreamInfo::from_json(*json);
}

StreamInfo Stream::info() const {
  if (std::optional<StreamInfo> found = info_if_any()) return std::move(*found);
  const std::vector<std::string> others = streams_with(connection_, ">");
  throw Failure(Code::broker,
                concat("the server at ", connection_.address(), " has no stream ", ticked(name_)),
                suggest(name_, others,
                        others.empty() ? "make it first, as with `nats stream add`"
                                       : "it has " + abridged(others, 20)));
}

Message Stream::found(natsStatus status, Message message) const {
  if (status != NATS_NOT_FOUND) connection_.check(status, "read the stream " + ticked(name_));
  return message;
}

Message Stream::at(Sequence sequence) const {
  natsMsg* message = nullptr;
  const natsStatus status =
      js_GetMsg(&message, connection_.jetstream(), name_.c_str(), sequence, nullptr, nullptr);
  return found(status, Message(message));
}

Message Stream::latest(const std::string& subject) const {
  natsMsg* message = nullptr;
  const natsStatus status = js_GetLastMsg(&message, connection_.jetstream(), name_.c_str(),
                                          subject.c_str(), nullptr, nullptr);
  return found(status, Message(message));
}

/// nats.c has no call for this.
bool Stream::has_after(Sequence sequence, const std::string& subjects) const {
  const std::string request = concat(llvm::json::Value(
      llvm::json::Object{{"seq", sequence + 1}, {"next_by_subj", valid_utf8(subjects)}}));
  return call("STREAM.MSG.GET", request, JSNoMessageFoundErr, "read the stream " + ticked(name_))
      .has_value();
}

std::vector<std::string> streams_with(const Connection& connection, const std::string& subject) {
  jsOptions options{};
  options.Stream.Info.SubjectsFilter = subject.c_str();
  Owned<jsStreamNamesList, jsStreamNamesList_Destroy> names;
  const natsStatus status =
      js_StreamNames(Into(names).get(), connection.jetstream(), &options, nullptr);
  if (status == NATS_NOT_FOUND) return {};
  connection.check(status, "list the streams");
  return {names->List, names->List + names->Count};
}

std::optional<PublishAck> read_ack(const Message& answer) {
  if (natsMsg_IsNoResponders(answer.get())) return PublishAck{"no stream stores its subject"};
  const llvm::json::Object object = object_in(data_of(answer));
  if (const llvm::json::Object* error = object.getObject("error"))
    return PublishAck{description_of(error)};
  const std::optional<std::int64_t> sequence = object.getInteger("seq");
  if (!sequence) return std::nullopt;
  return PublishAck{"", static_cast<Sequence>(*sequence),
                    object.getBoolean("duplicate").value_or(false)};
}

}  // namespace gtc::broker
