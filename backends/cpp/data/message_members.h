// The values that a caller gives for an event of one message: the members of its struct in C++, and
// the parameters of its function in C.
#pragma once

#include <map>
#include <string>

#include "backends/cpp/data/data_code.h"
#include "compiler/dfa/dfa.h"

namespace gtc::cpp {

/// The members are the fields whose value can vary, in order; then the label, if it can vary; then
/// a sender and the receivers that the message leaves open, if they are role keys or a condition
/// reads them. The writer of each language derives from this.
class MessageMembers {
 protected:
  /// `code` is null if the monitor reads no values.
  MessageMembers(const Vocabulary& vocabulary, MessageId id, const DataCode* code);

  bool reads(EventPart::Kind kind) const;
  /// Whether the members stand for events of one symbol, so that none needs to be classified.
  bool has_one_symbol() const;
  /// Whether they also have each part that is read as a plain member.
  bool is_read_directly() const;

  // NOLINTBEGIN(*-non-private-member-variables-in-classes)
  const Protocol& protocol_;
  const Message& message_;
  llvm::ArrayRef<SymbolId> symbols_;
  const DataCode* code_;
  /// The names of the members. Each of the last four is empty if there is no such member.
  std::map<const FieldPattern*, std::string> fields_;
  std::string label_;
  std::string sender_;
  std::string receiver_;
  std::string receivers_;
  bool has_members_ = false;
  // NOLINTEND(*-non-private-member-variables-in-classes)
};

}  // namespace gtc::cpp
