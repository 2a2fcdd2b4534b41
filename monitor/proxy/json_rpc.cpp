#include "monitor/proxy/json_rpc.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "compiler/support/text.h"

namespace gtc::proxy {
namespace {

namespace dom = simdjson::dom;

constexpr std::array<std::string_view, 6> rpc_members{"jsonrpc", "id",     "method",
                                                      "params",  "result", "error"};

/// Splits a valid array or object at its own commas and colons.
std::vector<std::string_view> pieces_of(llvm::StringRef text) {
  std::vector<std::string_view> pieces;
  std::size_t start = 1;
  std::ptrdiff_t depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      at += c == '\\' ? 1 : 0;
    } else if ((c == ',' || c == ':') && depth == 0) {
      pieces.emplace_back(text.slice(std::exchange(start, at + 1), at).trim());
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
  }
  pieces.emplace_back(text.slice(start, text.size() - 1).trim());
  return pieces;
}

/// simdjson refuses an integer beyond 64 bits, which JSON allows. The result is valid if `text` is.
std::string with_short_numbers(std::string_view text) {
  constexpr std::size_t most_digits = 18;
  std::string shortened;
  std::size_t digits = 0;
  for (const char c : text) {
    digits = llvm::isDigit(c) ? digits + 1 : 0;
    shortened += digits <= most_digits ? std::string_view(&c, 1) : "";
  }
  return shortened;
}

/// Equal for the names that Go's JSON reader, for one, takes for the same.
std::u32string folded(std::string_view name) {
  std::u32string result;
  const auto* end = reinterpret_cast<const llvm::UTF8*>(name.data()) + name.size();
  llvm::UTF32 letter = 0;
  for (const llvm::UTF8* at = end - name.size();
       at < end &&
       llvm::convertUTF8Sequence(&at, end, &letter, llvm::strictConversion) == llvm::conversionOK;)
    result += static_cast<char32_t>(llvm::sys::unicode::foldCharSimple(static_cast<int>(letter)));
  return result;
}

}  // namespace

std::string RpcMessage::as_event() const {
  return concat(R"("label":)", json_string(method.value_or("response")), members);
}

struct RpcReader::Parser {
  /// The members that are read in an object, as a tree. Its depth is that of the JSON that it is
  /// compared with, at most.
  struct ReadMembers {
    std::map<std::u32string, std::set<std::string>> spellings;
    std::map<std::string, std::size_t, std::less<>> children;
  };

  void add_path(const std::vector<std::string>& keys) {
    std::size_t node = 0;
    for (const std::string& key : keys) {
      nodes[node].spellings[folded(key)].insert(key);
      const auto [child, is_new] = nodes[node].children.try_emplace(key, nodes.size());
      node = child->second;
      if (is_new) nodes.emplace_back();
    }
  }

  /// Recurses along the protocol's pointers, but no deeper than simdjson lets JSON nest.
  std::string unclear_member(dom::element value, std::size_t node) const {
    const ReadMembers& read = nodes[node];
    std::string found;
    const auto look_into = [&](std::string_view key, dom::element inner) {
      for (const std::string_view step : {key, std::string_view("*")}) {
        if (const auto child = read.children.find(step);
            child != read.children.end() && found.empty())
          found = unclear_member(inner, child->second);
      }
    };
    if (read.children.empty()) return found;
    if (dom::array items; value.get(items) == simdjson::SUCCESS) {
      for (std::size_t at = 0; const dom::element item : items)
        look_into(std::to_string(at++), item);
    } else if (dom::object members; value.get(members) == simdjson::SUCCESS) {
      std::set<std::string_view> seen;
      for (const auto [key, inner] : members) {
        const auto known = read.spellings.find(folded(key));
        if (known != read.spellings.end() && !known->second.contains(std::string(key)))
          return concat("the member ", ticked(key), " could be taken for ",
                        ticked(*known->second.begin()));
        if (known != read.spellings.end() && !seen.insert(key).second)
          return concat("the member ", ticked(key), " occurs twice");
        look_into(key, inner);
      }
    }
    return found;
  }

  RpcMessage message(std::string_view text, dom::element value) const {
    RpcMessage made{text};
    dom::object members;
    if (value.get(members) != simdjson::SUCCESS)
      return {text, concat(ticked(shortened(text, 60)), " is no JSON object")};
    const std::vector<std::string_view> pieces = pieces_of(text);
    std::size_t outcomes = 0;
    for (std::size_t at = 1; const auto [key, inner] : members) {
      const std::string_view piece = pieces[std::exchange(at, at + 2)];
      if (!llvm::is_contained(rpc_members, key)) continue;
      made.members += concat(",\"", key, "\":", piece);
      outcomes += key == "result" || key == "error" ? 1U : 0U;
      if (key == "id") made.id = piece;
      if (key == "method") made.method = inner.is_string() ? inner.get_string().value_unsafe() : "";
      if (key == "params" && inner.is_string()) made.fault = "the `params` are a string";
    }
    // In valid JSON, a line break can only be a blank.
    std::ranges::replace_if(made.members, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (made.method == "") made.fault = "the `method` is no name";
    if (made.method == "response")
      made.fault = "a method called `response` cannot be told from a response";
    if ((outcomes != 0) == made.method.has_value())
      made.fault = "a message has either a `method`, or a `result` or an `error`";
    if (std::string unclear = unclear_member(value, 0); !unclear.empty())
      made.fault = std::move(unclear);
    return made;
  }

  dom::parser json;
  std::vector<ReadMembers> nodes{1};
};

RpcReader::RpcReader(const Protocol& protocol) : parser_(std::make_unique<Parser>()) {
  for (const std::string_view name : rpc_members) parser_->add_path({std::string(name)});
  for (const Message& message : protocol.messages) {
    for (const FieldPattern& field : message.fields) {
      if (!field.name.starts_with('/')) continue;
      std::vector<std::string> keys;
      for (const llvm::StringRef key : llvm::split(llvm::StringRef(field.name).drop_front(), '/'))
        keys.push_back(key_of_pointer_step(key));
      parser_->add_path(keys);
    }
  }
}

RpcReader::~RpcReader() = default;

std::vector<RpcMessage> RpcReader::read(std::string_view body) {
  dom::element root;
  simdjson::error_code error = parser_->json.parse(body.data(), body.size()).get(root);
  if (error != simdjson::SUCCESS) error = parser_->json.parse(with_short_numbers(body)).get(root);
  if (error != simdjson::SUCCESS) {
    return {{body, error == simdjson::DEPTH_ERROR
                       ? "the JSON is nested too deeply"
                       : concat(ticked(shortened(valid_utf8(body), 60)), " is not JSON")}};
  }
  dom::array batch;
  if (root.get(batch) != simdjson::SUCCESS) return {parser_->message(body, root)};
  if (batch.size() == 0 || !llvm::all_of(batch, [](dom::element each) { return each.is_object(); }))
    return {{body, "a batch is an array of one or more objects"}};
  std::vector<RpcMessage> messages;
  const std::vector<std::string_view> pieces = pieces_of(body);
  for (const dom::element each : batch)
    messages.push_back(parser_->message(pieces[messages.size()], each));
  return messages;
}

std::string key_of_pointer_step(std::string_view step) {
  return llvm::join(llvm::split(llvm::join(llvm::split(step, "~1"), "/"), "~0"), "~");
}

std::string json_string(std::string_view text) {
  return concat(llvm::json::Value(valid_utf8(text)));
}

}  // namespace gtc::proxy
