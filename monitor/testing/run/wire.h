// Converts between a spec's events and the text that an implementation reads and writes.
#pragma once

#include <llvm/Support/JSON.h>

#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "monitor/engine/classifier.h"
#include "monitor/log/json/single_objects.h"
#include "monitor/proxy/framing.h"
#include "monitor/proxy/json_rpc.h"
#include "monitor/testing/options.h"

namespace gtc::testing {

/// An event of either side, or something that should have been one.
struct WireEvent {
  /// The event as a record of a log, without a time. Empty if there is a `fault`.
  std::string record = {};
  std::string label = {};
  /// Absent if the event matches no message.
  std::optional<Sample> sample = {};
  /// Why the text is no event.
  std::string fault = {};
  /// The message as it has passed, which in JSON-RPC is not the record.
  std::string text = {};
  /// For an event of gtc's, that text in its frame.
  std::string bytes = {};
};

/// gtc reads back whatever it writes, as it reads what the implementation writes. So each side is
/// judged by the text that passed, and not by the event that was meant.
class Wire final : monitor::RecordSink {
 public:
  /// Throws Failure if the options do not suit the spec, or the file of examples is bad.
  Wire(const monitor::MonitorProgram& program, const Examples& examples, const Options& options);

  proxy::Framing framing() const {
    return options_.language == Language::lsp ? proxy::Framing::lsp : proxy::Framing::lines;
  }
  /// Whether gtc may send events of the symbol, and whether the implementation may. Both hold if
  /// its messages name no sender, and neither for a timeout.
  bool is_ours(SymbolId symbol) const { return is_ours_[symbol]; }
  bool is_theirs(SymbolId symbol) const { return is_theirs_[symbol]; }
  /// An event that gtc withholds is still ours, so the implementation may wait for it.
  bool may_send(SymbolId symbol) const { return is_ours(symbol) && !withheld_.contains(symbol); }

  /// The sample as an event of gtc's role, completed by one of the examples if any fits.
  std::optional<WireEvent> write(const Sample& sample);
  /// The events in one frame from the implementation, without those that are to be ignored.
  /// `frame_fault` says why the frame is no message, or is empty.
  std::vector<WireEvent> read(std::string_view body, const std::string& frame_fault);

 private:
  bool is_rpc() const { return options_.language >= Language::jsonrpc; }
  void find_roles();
  void find_sides();
  void read_examples();
  bool is_of_our_key(SymbolId symbol) const;

  std::vector<llvm::json::Object> drafts(const Example& event,
                                         const llvm::json::Object* example) const;
  std::optional<WireEvent> write_as(const Sample& sample, const std::string& sender,
                                    const llvm::json::Object* example);
  WireEvent read_ours(std::string_view text, const std::string& sender);
  WireEvent read_rpc(const proxy::RpcMessage& message, const std::string& sender);
  WireEvent read_record(std::string record);
  void admit(WireEvent event, std::string_view text, std::vector<WireEvent>& events) const;
  void preview(std::span<monitor::Record> /*records*/) const override {}
  void take(std::span<const monitor::Record> records) override;

  const monitor::MonitorProgram& program_;
  const Protocol& protocol_ = program_.protocol();
  const Examples& invented_;
  const Options& options_;
  std::mt19937_64 random_{options_.seed};
  /// Set if gtc plays the agents of a role key.
  std::optional<KeyId> our_key_;
  std::vector<std::string> their_roles_;
  IdVector<SymbolId, bool> is_ours_;
  IdVector<SymbolId, bool> is_theirs_;
  std::set<SymbolId> withheld_;
  std::vector<llvm::json::Object> examples_;

  monitor::Mapping mapping_{{}, {}};
  monitor::EventClassifier classifier_{protocol_, program_.alphabet(), mapping_};
  /// The members of a record that only gtc may give.
  std::vector<std::pair<const char*, monitor::SlotId>> reserved_;
  monitor::SlotId sender_slot_ = mapping_.want("from");
  std::optional<monitor::SingleObjects> objects_;
  proxy::RpcReader rpc_{protocol_};
  /// What `take` has made of the latest record.
  WireEvent latest_;
  std::string latest_sender_;
};

}  // namespace gtc::testing
