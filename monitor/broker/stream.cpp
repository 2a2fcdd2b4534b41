#include "monitor/broker/stream.h"

#include <llvm/Support/JSON.h>

#include "compiler/support/text.h"

namespace gtc::broker {

std::optional<Stream::Facts> Stream::facts_if_any() const {
  Owned<jsStreamInfo, jsStreamInfo_Destroy> info;
  const natsStatus status =
      js_GetStreamInfo(Into(info).get(), connection_.jetstream(), name_.c_str(), nullptr, nullptr);
  if (status == NATS_NOT_FOUND) return std::nullopt;
  connection_.check(status, "look at the stream " + ticked(name_));
  const jsStreamConfig& config = *info->Config;
  return Facts{{config.Subjects, config.Subjects + config.SubjectsLen},
               info->State.FirstSeq,
               info->State.LastSeq,
               static_cast<int>(config.Replicas),
               config.Storage == js_FileStorage,
               config.Retention == js_LimitsPolicy};
}

Stream::Facts Stream::facts() const {
  if (std::optional<Facts> found = facts_if_any()) return std::move(*found);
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

std::optional<Receipt> read_receipt(const Message& answer) {
  if (natsMsg_IsNoResponders(answer.get())) return Receipt{"no stream stores its subject"};
  const auto json = llvm::expectedToOptional(llvm::json::parse(data_of(answer)));
  const llvm::json::Object* object = json ? json->getAsObject() : nullptr;
  if (object == nullptr) return std::nullopt;
  if (const llvm::json::Object* error = object->getObject("error"))
    return Receipt{error->getString("description").getValueOr("the server refuses it").str()};
  const llvm::Optional<std::int64_t> sequence = object->getInteger("seq");
  if (!sequence) return std::nullopt;
  return Receipt{"", static_cast<Sequence>(*sequence),
                 object->getBoolean("duplicate").getValueOr(false)};
}

}  // namespace gtc::broker
