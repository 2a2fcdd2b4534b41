// Judges JSON-RPC messages, by turning each into a record of a log.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "monitor/log/json/single_objects.h"
#include "monitor/proxy/framing.h"
#include "monitor/service/session.h"

namespace gtc::proxy {

enum class Side : std::uint8_t { client, server };

/// What `--enforce` makes of a frame.
struct Ruling {
  /// The bytes that may go on to the other side.
  std::string passed;
  /// The errors that answer the requests which were held back.
  std::string answers;
};

/// A message's record is its own object, with its `time`, `from`, `to` and `label` in front. The
/// session judges that very text, so a replay of the log has the same verdicts.
class Traffic final : monitor::Printer {
 public:
  /// Each record is written to `log`, unless that is null.
  Traffic(service::Session& session, Framing framing, llvm::raw_ostream* log);

  /// Fills in the `ruling`, unless that is null.
  void judge(Side sender, const Frame& frame, Duration time, Ruling* ruling);

 private:
  /// What is read of a message before its record is made.
  struct Envelope final : monitor::RecordSink {
    Envelope();
    void preview(std::span<monitor::Record> /*records*/) const override {}
    void take(std::span<const monitor::Record> records) override;

    monitor::Mapping mapping{{}, {}};
    monitor::SlotId method_slot;
    monitor::SlotId id_slot;
    /// The names that a record has for itself.
    std::vector<std::pair<const char*, monitor::SlotId>> reserved;

    std::string fault;
    std::string label;
    /// The id as JSON, if the message is a request.
    std::optional<std::string> request_id;
  };

  void print(const monitor::Finding& finding) override;
  /// These return whether the message may pass, and otherwise set `refusal_`.
  bool take_message(std::string_view object);
  bool take_fault(const std::string& fault);
  void write(const std::string& record);
  std::string error_response() const;

  Framing framing_;
  llvm::raw_ostream* log_;
  /// In the log a record starts with a key, which tells this session from those of other logs.
  std::string log_head_;
  Envelope envelope_;
  monitor::SingleObjects envelopes_{"", envelope_.mapping, envelope_};
  monitor::SingleObjects records_;
  /// Who has sent the current frame, and how its records start.
  const char* sender_ = "";
  std::string head_;
  std::optional<std::string> refusal_;
};

}  // namespace gtc::proxy
