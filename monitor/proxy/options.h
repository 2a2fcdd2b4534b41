// The settings of the proxy that are not those of any monitor.
#pragma once

#include <cstdint>

namespace gtc::proxy {

/// A message is one line, or it has headers with its `Content-Length`, as in LSP.
enum class Framing : std::uint8_t { lines, lsp };

struct RelayOptions {
  Framing framing = Framing::lines;
  bool enforces = false;
  /// Whether a message with a method that the spec lacks passes unjudged, as does its response.
  bool ignores_unknown = false;
};

}  // namespace gtc::proxy
