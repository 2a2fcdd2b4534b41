// Reads the body of a frame as JSON-RPC.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc::proxy {

/// One request, notification or response.
struct RpcMessage {
  /// The `label` and the `members`, as they stand in its record.
  std::string as_event() const;

  /// Its own bytes in the frame.
  std::string_view text;
  /// Why it cannot be judged, or empty.
  std::string fault = {};
  /// Its method, which a response lacks.
  std::optional<std::string> method = {};
  /// Its id as JSON, or empty if it has none.
  std::string_view id = {};
  /// Its members that JSON-RPC defines, as JSON on one line, each with a comma before it.
  std::string members = {};
};

/// A reader of logs is lenient, but the proxy must judge what the other side will act on. So this
/// finds fault with a message that programs could read in different ways: one that has a member
/// twice, also in another letter case, or that is both a request and a response.
class RpcReader {
 public:
  /// Inside a message, only the members on the way to the protocol's fields are held to that.
  explicit RpcReader(const Protocol& protocol);
  ~RpcReader();

  /// The messages of a batch, or else one. The result refers to `body`.
  std::vector<RpcMessage> read(std::string_view body);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

/// The text between two slashes of a JSON pointer, without its escapes.
std::string key_of_pointer_step(std::string_view step);
std::string json_string(std::string_view text);

}  // namespace gtc::proxy
