// Turns an event of an `assert allows`, `completes` or `refuses` into what a monitor steps by.
#pragma once

#include <optional>

#include "compiler/model/examples.h"
#include "compiler/support/diagnostic.h"

namespace gtc {

/// A written event, classified.
struct ResolvedEvent {
  /// The number of its symbol. It is the number of symbols if the event matches no message.
  std::uint32_t symbol;
  /// A value for each EventPart. Of the clocks, only `now` is set.
  Literals parts;
  /// In seconds. It is that of the event before, unless this one gives `now`.
  double now;
};

/// It starts from an example of the written message, so that what is left out has a value that the
/// message accepts, and puts the written values in.
class EventResolver {
 public:
  /// Throws TooLarge as Examples does.
  EventResolver(const Protocol& protocol, const Alphabet& alphabet, Diagnostics& diagnostics)
      : protocol_(protocol),
        alphabet_(alphabet),
        diagnostics_(diagnostics),
        examples_(protocol, alphabet) {}

  /// Reports `invalid` and returns nothing if a value does not fit, if one that is read is left
  /// out, or if the event is not of its message. With `may_mismatch`, a value of the right type
  /// need not be one that the message accepts.
  std::optional<ResolvedEvent> resolve(const WrittenEvent& written, double earlier_time,
                                       bool may_mismatch);

 private:
  std::optional<SymbolId> first_symbol(const WrittenEvent& written) const;
  bool is_listed(const std::string& field, const std::vector<MessageId>& messages) const;
  bool fits(const WrittenEvent::Value& value, const FieldPattern& field, bool may_mismatch);
  bool put_field(const WrittenEvent::Value& value, const std::vector<MessageId>& messages,
                 bool may_mismatch, Example& event);
  bool put_participant(const WrittenEvent::Value& value, Example& event);
  bool set_time(const WrittenEvent::Value& value, double& now);
  bool has_what_is_read(const WrittenEvent& written, const Example& event, SymbolId symbol);
  bool is_as_written(const WrittenEvent& written, const Example& event, SymbolId first,
                     std::uint32_t found, bool may_mismatch);
  std::optional<Example> timeout(const WrittenEvent& written, double& now);
  std::optional<Example> example(const WrittenEvent& written, SymbolId symbol, bool may_mismatch,
                                 double& now);
  bool fail(std::string message, Span span, std::string help);

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Diagnostics& diagnostics_;
  Examples examples_;
};

}  // namespace gtc
