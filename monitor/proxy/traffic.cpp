#include "monitor/proxy/traffic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Process.h>

#include "compiler/support/text.h"

namespace gtc::proxy {
namespace {

const char* name_of(Side side) { return side == Side::client ? "client" : "server"; }

/// A server answers whatever it cannot read. But a server's stray output needs no answer.
bool awaits_answer(Side sender, const RpcMessage& message) {
  if (message.method) return !message.id.empty();
  return sender == Side::client && message.members.empty();
}

std::string error_response(const RpcMessage& request, const std::string& why) {
  constexpr int invalid_request = -32600;  // JSON-RPC 2.0, section 5.1
  return concat(R"({"jsonrpc":"2.0","id":)", request.id.empty() ? "null" : request.id,
                R"(,"error":{"code":)", invalid_request, R"(,"message":)",
                json_string("refused by gtc: " + why), "}}");
}

}  // namespace

Traffic::Traffic(service::Session& session, const Protocol& protocol, const RelayOptions& options,
                 llvm::raw_ostream* log)
    : protocol_(protocol),
      options_(options),
      log_(log),
      log_head_(concat(R"({"conversation":")", service::wall_time().count() / 1'000'000, "-",
                       llvm::sys::Process::getProcessId(), "\",")),
      reader_(protocol),
      records_("", session.mapping(), session.loop()) {
  session.loop().add_printer(*this);
}

void Traffic::judge(Side sender, const Frame& frame, Duration time, Ruling* ruling) {
  if (frame.kind == Frame::Kind::blank && ruling != nullptr) ruling->passed = frame.bytes;
  if (frame.kind == Frame::Kind::blank || frame.kind == Frame::Kind::rest) return;
  const long long seconds = time.count() / 1'000'000;
  const long long microseconds = time.count() % 1'000'000;
  const std::string head =
      concat(R"("time":)", seconds, llvm::format(".%06lld", microseconds), R"(,"from":")",
             name_of(sender), R"(","to":")", name_of(other_side(sender)), "\",");
  const llvm::StringRef body = llvm::StringRef(frame.body).trim(" \t\r\n");
  const std::vector<RpcMessage> messages = frame.kind == Frame::Kind::faulty
                                               ? std::vector<RpcMessage>{{body, frame.fault}}
                                               : reader_.read(body);
  std::vector<std::string_view> passed;
  std::vector<std::string> answers;
  for (const RpcMessage& message : messages) {
    const std::optional<std::string> refusal =
        is_ignored(sender, message) ? std::nullopt : take(sender, head, message);
    if (!refusal) passed.push_back(message.text);
    if (refusal && ruling != nullptr && awaits_answer(sender, message))
      answers.push_back(error_response(message, *refusal));
  }
  if (ruling == nullptr) return;
  const bool is_batch = messages.front().text.size() != body.size();
  const auto frame_of = [&](const auto& objects) {
    if (objects.empty()) return std::string();
    const std::string joined = llvm::join(objects, ",");
    return framed(is_batch ? concat("[", joined, "]") : joined, options_.framing);
  };
  ruling->passed = passed.size() == messages.size() ? std::string(frame.bytes) : frame_of(passed);
  ruling->answers = frame_of(answers);
}

/// Only the method counts, so that a known one with forbidden arguments is still refused.
bool Traffic::is_ignored(Side sender, const RpcMessage& message) {
  if (!options_.ignores_unknown || !message.fault.empty()) return false;
  if (!message.method) return ignored_.erase({other_side(sender), std::string(message.id)}) != 0;
  if (llvm::any_of(protocol_.messages,
                   [&](const Message& each) { return has_label(each, *message.method); }))
    return false;
  if (!message.id.empty()) ignored_.emplace(sender, message.id);
  return true;
}

std::optional<std::string> Traffic::take(Side sender, const std::string& head,
                                         const RpcMessage& message) {
  std::string record = concat(head, message.as_event(), "}");
  std::string fault = message.fault;
  if (log_head_.size() + record.size() >= max_record_bytes) fault = too_long();
  // The log then has a record without a label, so that a replay finds it malformed too.
  if (!fault.empty()) record = concat(head, R"("unreadable":)", json_string(fault), "}");
  if (log_ != nullptr) *log_ << log_head_ << record << '\n';
  refusal_.reset();
  if (fault.empty()) {
    records_.read("{" + record);
  } else {
    records_.reject(concat("from the ", name_of(sender), ": ", fault));
  }
  return refusal_;
}

/// A message whose verdict is not known does not pass either.
void Traffic::print(const monitor::Finding& finding) {
  using Kind = monitor::Finding::Kind;
  if (finding.cause == monitor::Finding::Cause::record &&
      llvm::is_contained({Kind::violation, Kind::malformed, Kind::undecided}, finding.kind))
    refusal_ = finding.description().message;
}

}  // namespace gtc::proxy
