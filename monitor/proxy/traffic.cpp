#include "monitor/proxy/traffic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Process.h>

#include <algorithm>

#include "compiler/support/text.h"

namespace gtc::proxy {
namespace {

using monitor::Cell;

/// JSON-RPC 2.0, section 5.1: "Invalid Request".
constexpr int invalid_request = -32600;

std::string json_string(std::string_view text) {
  return concat(llvm::json::Value(valid_utf8(text)));
}

/// The members of a batch, or else the text itself. They need not be valid.
std::vector<std::string_view> members_of(llvm::StringRef text) {
  if (!text.starts_with("[") || !text.ends_with("]")) return {text};
  std::vector<std::string_view> members;
  std::size_t start = 1;
  std::ptrdiff_t depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      at += c == '\\' ? 1 : 0;
    } else if (c == ',' && depth == 0) {
      members.emplace_back(text.slice(std::exchange(start, at + 1), at).trim());
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
  }
  members.emplace_back(text.slice(start, text.size() - 1).trim());
  return members;
}

}  // namespace

Traffic::Envelope::Envelope()
    : method_slot(mapping.want_field("method", /*is_typed=*/false)),
      id_slot(mapping.want_field("id", /*is_typed=*/false)) {
  for (const char* name : {"label", "from", "to", "time", "conversation"})
    reserved.emplace_back(name, mapping.want(name));
}

void Traffic::Envelope::take(std::span<const monitor::Record> records) {
  for (const monitor::Record& record : records) {
    request_id.reset();
    fault = record.kind == monitor::Record::Kind::event ? "" : record.raw;
    if (!fault.empty()) continue;
    const Cell& method = record.cells[method_slot];
    const Cell& id = record.cells[id_slot];
    label = method.is_absent() ? "response" : method.text;
    if (!method.is_absent() && id.kind == Cell::Kind::number) request_id = id.text;
    if (!method.is_absent() && id.kind == Cell::Kind::string) request_id = json_string(id.text);
    if (!method.is_absent() && method.kind != Cell::Kind::string)
      fault = "the `method` is no string";
    for (const auto& [name, slot] : reserved) {
      if (!record.cells[slot].is_absent())
        fault = concat("the message has a member for ", ticked(name), ", which JSON-RPC does not");
    }
  }
}

Traffic::Traffic(service::Session& session, Framing framing, llvm::raw_ostream* log)
    : framing_(framing),
      log_(log),
      log_head_(concat(R"({"conversation":")", service::wall_time().count() / 1'000'000, "-",
                       llvm::sys::Process::getProcessId(), "\",")),
      records_("", session.mapping(), session.loop()) {
  session.loop().add_printer(*this);
}

void Traffic::judge(Side sender, const Frame& frame, Duration time, Ruling* ruling) {
  if (frame.kind == Frame::Kind::blank && ruling != nullptr) ruling->passed = frame.bytes;
  if (frame.kind == Frame::Kind::blank || frame.kind == Frame::Kind::rest) return;
  const long long seconds = time.count() / 1'000'000;
  const long long microseconds = time.count() % 1'000'000;
  sender_ = sender == Side::client ? "client" : "server";
  head_ = concat(R"({"time":)", seconds, llvm::format(".%06lld", microseconds), R"(,"from":")",
                 sender_, R"(","to":")", sender == Side::client ? "server" : "client", "\",");
  if (frame.kind == Frame::Kind::faulty) {
    take_fault(frame.fault);
    return;
  }
  const llvm::StringRef body = llvm::StringRef(frame.body).trim(" \t\r\n");
  const std::vector<std::string_view> members = members_of(body);
  std::vector<std::string_view> passed;
  std::vector<std::string> answers;
  for (const std::string_view member : members) {
    if (take_message(member)) {
      passed.push_back(member);
    } else if (ruling != nullptr && envelope_.request_id) {
      answers.push_back(error_response());
    }
  }
  if (ruling == nullptr) return;
  const auto frame_of = [&](const auto& objects) {
    if (objects.empty()) return std::string();
    const std::string joined = llvm::join(objects, ",");
    return framed(body.starts_with("[") ? concat("[", joined, "]") : joined, framing_);
  };
  ruling->passed = passed.size() == members.size() ? std::string(frame.bytes) : frame_of(passed);
  ruling->answers = frame_of(answers);
}

bool Traffic::take_message(std::string_view object) {
  envelope_.request_id.reset();
  if (!object.starts_with('{'))
    return take_fault(concat(ticked(shortened(valid_utf8(object), 60)), " is no JSON object"));
  envelopes_.read(object);
  if (!envelope_.fault.empty()) return take_fault(envelope_.fault);
  const llvm::StringRef members = llvm::StringRef(object).drop_front().ltrim();
  std::string record = concat(head_, R"("label":)", json_string(envelope_.label),
                              members.starts_with("}") ? "" : ",", members);
  // In valid JSON, a line break can only be a blank.
  std::ranges::replace_if(record, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  write(record);
  records_.read(record);
  return !refusal_;
}

/// The log has a record without a label, so that a replay finds it malformed too.
bool Traffic::take_fault(const std::string& fault) {
  write(concat(head_, R"("unreadable":)", json_string(fault), "}"));
  records_.reject(concat("from the ", sender_, ": ", fault));
  return false;
}

void Traffic::write(const std::string& record) {
  refusal_.reset();
  if (log_ != nullptr) *log_ << log_head_ << std::string_view(record).substr(1) << '\n';
}

/// A message whose verdict is not known does not pass either.
void Traffic::print(const monitor::Finding& finding) {
  using Kind = monitor::Finding::Kind;
  if (finding.cause == monitor::Finding::Cause::record &&
      llvm::is_contained({Kind::violation, Kind::malformed, Kind::undecided}, finding.kind))
    refusal_ = finding.description().message;
}

std::string Traffic::error_response() const {
  return concat(R"({"jsonrpc":"2.0","id":)", envelope_.request_id.value(), R"(,"error":{"code":)",
                invalid_request, R"(,"message":)",
                json_string("refused by gtc: " + refusal_.value()), "}}");
}

}  // namespace gtc::proxy
