// Judges JSON-RPC messages, by turning each into a record of a log.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <set>
#include <string>
#include <utility>

#include "monitor/log/json/single_objects.h"
#include "monitor/proxy/framing.h"
#include "monitor/proxy/json_rpc.h"
#include "monitor/service/session.h"

namespace gtc::proxy {

enum class Side : std::uint8_t { client, server };

constexpr Side other_side(Side side) { return side == Side::client ? Side::server : Side::client; }

/// What `--enforce` makes of a frame.
struct Ruling {
  /// The bytes that may go on to the other side.
  std::string passed;
  /// The errors that answer the requests which were held back.
  std::string answers;
};

/// A message's record has its `time`, `from`, `to` and `label`, and then its members. The session
/// judges that very text, so a replay of the log has the same verdicts.
class Traffic final : monitor::Printer {
 public:
  /// Each record is written to `log`, unless that is null.
  Traffic(service::Session& session, const Protocol& protocol, const RelayOptions& options,
          llvm::raw_ostream* log);

  /// Fills in the `ruling`, unless that is null.
  void judge(Side sender, const Frame& frame, Duration time, Ruling* ruling);

 private:
  void print(const monitor::Finding& finding) override;
  bool is_ignored(Side sender, const RpcMessage& message);
  /// Returns why the message may not pass, if it may not. `head` is the start of its record.
  std::optional<std::string> take(Side sender, const std::string& head, const RpcMessage& message);

  const Protocol& protocol_;
  RelayOptions options_;
  llvm::raw_ostream* log_;
  /// In the log a record starts with a key, which tells this session from those of other logs.
  std::string log_head_;
  RpcReader reader_;
  monitor::SingleObjects records_;
  /// The ignored requests that have no response yet, by their senders and ids.
  std::set<std::pair<Side, std::string>> ignored_;
  /// Set by a finding against the record that is being read.
  std::optional<std::string> refusal_;
};

}  // namespace gtc::proxy
