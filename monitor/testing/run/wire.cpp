#include "monitor/testing/run/wire.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include "compiler/support/text.h"
#include "monitor/testing/run/withheld.h"

namespace gtc::testing {
namespace {

using llvm::json::Object;

llvm::json::Value json_of(const Literal& value) {
  return std::visit([](const auto& held) { return llvm::json::Value(held); }, value);
}

/// Sets a member, or for a JSON pointer the member of a nested object.
void set_member(Object& object, llvm::StringRef name, llvm::json::Value value) {
  if (!name.consume_front("/")) {
    object[name.str()] = std::move(value);
    return;
  }
  const llvm::StringRef step = name.take_until([](char c) { return c == '/'; });
  llvm::json::Value& member = object[proxy::key_of_pointer_step(step)];
  if (step.size() == name.size()) {
    member = std::move(value);
    return;
  }
  if (member.getAsObject() == nullptr) member = Object();
  set_member(*member.getAsObject(), name.drop_front(step.size()), std::move(value));
}

/// The members that say what an event is come first, so that a run is easy to read.
std::string text_of_object(Object object) {
  std::string head;
  for (const char* name : {"jsonrpc", "method", "label", "from", "to"}) {
    if (const llvm::json::Value* value = object.get(name))
      head += concat(head.empty() ? "" : ",", '"', name, "\":", *value);
    object.erase(name);
  }
  const char* comma = head.empty() || object.empty() ? "" : ",";
  return concat("{", head, comma, concat(llvm::json::Value(std::move(object))).substr(1));
}

Object as_response(Object message) {
  if (Object* error = message.getObject("error")) {
    error->try_emplace("message", "an error from gtc");
    message.try_emplace("id", nullptr);
  } else {
    message.try_emplace("result", Object());
  }
  return message;
}

std::string excerpt(std::string_view text) { return ticked(shortened(valid_utf8(text), 60)); }

/// The readers of logs and of frames end some faults with advice on an option of another command.
std::string with_own_advice(llvm::StringRef fault) {
  if (fault.consume_back("`--framing lsp`")) return concat(fault, "`--speaks lsp`");
  for (const char* option : {"`--encoding ", "`--convert ", "`--map "}) {
    if (const std::size_t at = fault.rfind(option); at != llvm::StringRef::npos)
      return fault.take_front(at).rsplit(": ").first.str();
  }
  return fault.str();
}

}  // namespace

Wire::Wire(const monitor::MonitorProgram& program, const Examples& examples, const Options& options)
    : program_(program), invented_(examples), options_(options) {
  reserved_.emplace_back("conversation", mapping_.want("conversation"));
  if (program.needs_clock()) reserved_.emplace_back("time", mapping_.want("time"));
  monitor::RecordSink& sink = *this;
  objects_.emplace("", mapping_, sink);
  find_roles();
  if (!options.examples.empty()) read_examples();
  find_sides();
  withheld_ = withheld_symbols(program, examples, is_ours_, options.avoided);
}

void Wire::find_roles() {
  std::vector<std::string> names = texts_of(protocol_.roles, &Role::name);
  if (names.empty() && is_rpc()) names = {"client", "server"};
  their_roles_ = names;
  std::erase(their_roles_, options_.role);
  for (const KeyId id : protocol_.keys.ids()) {
    if (protocol_.keys[id].type != Key::Type::role) continue;
    if (names.emplace_back(protocol_.keys[id].name) == options_.role) our_key_ = id;
  }
  if (!llvm::is_contained(names, options_.role))
    throw Failure(Code::usage, concat("the spec has no role ", ticked(options_.role)),
                  names.empty() ? "declare the roles, and say `from` which each message comes"
                                : suggest(options_.role, names,
                                          concat("its roles are ", listed(names, "and"))));
  if (is_rpc() && (our_key_ || their_roles_.size() != 1))
    throw Failure(Code::usage, "JSON-RPC is spoken by two roles, and the spec has another number",
                  "write an adapter that speaks `events`, and so says who sends each");
}

void Wire::read_examples() {
  const auto file = llvm::MemoryBuffer::getFile(options_.examples);
  if (!file)
    throw Failure(Code::unreadable, concat("cannot read ", ticked(options_.examples), ": ",
                                           file.getError().message()));
  std::size_t number = 0;
  for (const llvm::StringRef line : llvm::split((*file)->getBuffer(), '\n')) {
    ++number;
    if (line.trim().empty()) continue;
    // This also bounds the nesting, which LLVM's parser does not.
    std::string fault = read_ours(line.trim(), options_.role).fault;
    if (fault.empty()) {
      llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(line);
      if (parsed) examples_.push_back(std::move(*parsed->getAsObject()));
      fault = llvm::toString(parsed.takeError());
    }
    if (!fault.empty())
      throw Failure(Code::usage, concat(options_.examples, ":", number, ": ", fault),
                    "each line is an event as gtc is to send it");
  }
}

bool Wire::is_of_our_key(SymbolId symbol) const {
  return our_key_ && llvm::any_of(program_.alphabet().symbols[symbol].messages, [&](MessageId id) {
           return role_key(protocol_.messages[id], EventPart::Kind::sender) == our_key_;
         });
}

void Wire::find_sides() {
  for (const SymbolId symbol : program_.alphabet().symbols.ids()) {
    bool is_ours = false;
    bool is_theirs = false;
    if (invented_.has(symbol)) {
      std::vector<std::string> senders = their_roles_;
      // The example's own sender may be an agent that no role names, or nobody.
      const std::string sender = invented_.event(symbol).from;
      if (!is_rpc() && sender != options_.role && (!sender.empty() || senders.empty()))
        senders.push_back(sender);
      is_ours =
          our_key_ ? is_of_our_key(symbol) : write_as({symbol}, options_.role, nullptr).has_value();
      is_theirs = !is_of_our_key(symbol) && llvm::any_of(senders, [&](const std::string& each) {
        return write_as({symbol}, each, nullptr).has_value();
      });
    }
    is_ours_.add(is_ours);
    is_theirs_.add(is_theirs);
  }
}

/// The objects that may be the event. In JSON-RPC, only trying tells whether a message with any
/// label is a call or a response.
std::vector<Object> Wire::drafts(const Example& event, const Object* example) const {
  Object object = example != nullptr ? *example : Object();
  for (const auto& [name, value] : event.fields) {
    if (example == nullptr || !is_rpc() || name != "method")
      set_member(object, name, json_of(value));
  }
  for (const auto& [name, items] : event.arrays) {
    llvm::json::Array array;
    for (const Literal& item : items) array.push_back(json_of(item));
    set_member(object, name, std::move(array));
  }
  if (!is_rpc()) {
    object.try_emplace("label", event.label);
    if (!event.from.empty()) object["from"] = event.from;
    if (event.to.size() == 1) object["to"] = event.to.front();
    if (event.to.size() > 1) object["to"] = event.to;
    if (!event.performative.empty()) object["performative"] = event.performative;
    return {object};
  }
  object["jsonrpc"] = "2.0";
  if (object.get("method") != nullptr) return {object};
  if (example != nullptr || event.label == "response") return {as_response(object)};
  Object call = object;
  call["method"] = event.label;
  return {call, as_response(object)};
}

std::optional<WireEvent> Wire::write_as(const Sample& sample, const std::string& sender,
                                        const Object* example) {
  Example event = invented_.event(sample.symbol, sample.parts);
  if (!is_of_our_key(sample.symbol)) event.from = sender;
  for (Object& draft : drafts(event, example)) {
    const std::string text = text_of_object(std::move(draft));
    WireEvent written = read_ours(text, sender);
    if (!written.sample || written.sample->symbol != sample.symbol) continue;
    written.text = text;
    written.bytes = proxy::framed(text, framing());
    return written;
  }
  return std::nullopt;
}

std::optional<WireEvent> Wire::write(const Sample& sample) {
  std::vector<WireEvent> fitting;
  for (const Object& example : examples_) {
    if (std::optional<WireEvent> written = write_as(sample, options_.role, &example))
      fitting.push_back(std::move(*written));
  }
  if (fitting.empty()) return write_as(sample, options_.role, nullptr);
  return std::move(fitting[random_() % fitting.size()]);
}

std::vector<WireEvent> Wire::read(std::string_view body, const std::string& frame_fault) {
  if (!frame_fault.empty()) return {{.fault = with_own_advice(frame_fault)}};
  const llvm::StringRef text = llvm::StringRef(body).trim(" \t\r\n");
  std::vector<WireEvent> events;
  if (is_rpc()) {
    for (const proxy::RpcMessage& message : rpc_.read(text))
      admit(read_rpc(message, their_roles_.front()), message.text, events);
  } else {
    admit(read_record(text.str()), text, events);
  }
  return events;
}

/// Adds the event that was read last, from this text, unless it is to be ignored.
void Wire::admit(WireEvent event, std::string_view text, std::vector<WireEvent>& events) const {
  event.text = text;
  if (!event.fault.empty() && !text.empty() && event.fault.find(excerpt(text)) == std::string::npos)
    event.fault += concat(", in ", excerpt(text));
  if (event.fault.empty()) {
    const auto is_known = [&](const Message& each) { return has_label(each, event.label); };
    if (options_.ignores_unknown && llvm::none_of(protocol_.messages, is_known)) return;
    if (latest_sender_ == options_.role || (event.sample && is_of_our_key(event.sample->symbol)))
      event = {.fault = concat(ticked(event.label), " is from ", options_.role,
                               ", which is gtc's role")};
  }
  events.push_back(std::move(event));
}

/// Reads a text that gtc has written, or an example. Only JSON-RPC needs to be told the `sender`.
WireEvent Wire::read_ours(std::string_view text, const std::string& sender) {
  if (!is_rpc() || !text.starts_with('{')) return read_record(std::string(text));
  return read_rpc(rpc_.read(text).front(), sender);
}

WireEvent Wire::read_rpc(const proxy::RpcMessage& message, const std::string& sender) {
  if (!message.fault.empty()) return {.fault = message.fault};
  const std::string& receiver = sender == options_.role ? their_roles_.front() : options_.role;
  return read_record(concat(R"({"from":)", proxy::json_string(sender), R"(,"to":)",
                            proxy::json_string(receiver), ",", message.as_event(), "}"));
}

WireEvent Wire::read_record(std::string record) {
  if (!record.starts_with('{')) return {.fault = concat(excerpt(record), " is no JSON object")};
  latest_ = {};
  objects_->read(record);
  if (latest_.fault.empty()) latest_.record = std::move(record);
  latest_.fault = with_own_advice(latest_.fault);
  return std::move(latest_);
}

void Wire::take(std::span<const monitor::Record> records) {
  for (const monitor::Record& record : records) {
    monitor::Observation event;
    if (record.kind != monitor::Record::Kind::event) {
      latest_.fault = record.raw;
    } else if (const char* fault = classifier_.observe(record, event)) {
      latest_.fault = fault;
    }
    if (!latest_.fault.empty()) return;
    for (const auto& [name, slot] : reserved_) {
      if (!record.cells[slot].is_absent())
        latest_.fault = concat("the event has a ", ticked(name), ", which is for gtc to give");
    }
    latest_.label = event.label;
    latest_sender_ = record.cells[sender_slot_].text;
    // JSON's values have types, so an event has at most one symbol.
    const monitor::Symbols symbols = classifier_.symbols(event, event.route);
    if (symbols.empty()) return;
    if (program_.needs_clock() && latest_.fault.empty())
      latest_.fault = classifier_.mistyped_for_timer(event, event.route, symbols[0]).value_or("");
    Values parts;
    classifier_.read_parts(event, event.route, symbols.front(), parts);
    Sample& sample = latest_.sample.emplace(Sample{symbols.front()});
    for (std::size_t i = 0; i < parts.size(); ++i)
      sample.parts.push_back(to_literal(parts[i], protocol_.expressions[id_at<PartId>(i)].type));
  }
}

}  // namespace gtc::testing
