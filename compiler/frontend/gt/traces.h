// Reads the examples of `assert allows`, `assert completes` and `assert refuses`.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>

#include "compiler/frontend/gt/reader.h"

namespace gtc::gt_frontend {

/// Resolves the messages of written events, and checks their values against those messages. Whether
/// the protocol allows the events is decided later.
class TraceReader : Reader {
 public:
  explicit TraceReader(const Reader& base) : Reader(base) {}

  /// Adds the assertion to the protocol. Every message must have its final name and its mentions.
  void read(const tree::Trace& trace, Span span);

 private:
  std::optional<WrittenEvent> event(const tree::Event& written);
  std::optional<MessageId> message(const tree::Event::Called& called);
  std::optional<Literal> item(const tree::Value& written, std::string_view name);
  bool fill_optional(const WrittenEvent& event, WrittenEvent::Value& value);
  std::string place_named(const WrittenEvent& event, const std::string& name) const;

  /// The first message of this spec, after those of the specs that were composed before it.
  std::size_t first_message_ = protocol_.messages.size();
  /// The messages by their names without blanks. It is filled when it is first needed.
  llvm::StringMap<MessageId> by_text_;
};

}  // namespace gtc::gt_frontend
