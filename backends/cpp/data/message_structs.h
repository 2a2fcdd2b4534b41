// Writes the struct of each message with fields, and the Monitor functions that take it.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "backends/cpp/data/data_code.h"
#include "backends/cpp/names.h"

namespace gtc::cpp {

class MessageStructs {
 public:
  /// `specifier` is how the functions are declared. `code` is null without data.
  MessageStructs(const Protocol& protocol, const Alphabet& alphabet, const DataCode* code,
                 const ScopeNames& names, std::string name_space, std::string_view specifier);

  void write_structs(llvm::raw_ostream& out) const;
  /// Writes the overloads of `step` and `allows`, in the body of Monitor.
  void write_declarations(llvm::raw_ostream& out) const;
  void write_definitions(llvm::raw_ostream& out) const;

 private:
  struct Struct {
    const Message* message;
    std::string name;
    /// The names of the members: the fields that have a type, in order; then the label, if it can
    /// vary; then a sender and a receiver that the message leaves open and a condition reads.
    std::vector<std::string> members;
    bool has_sender;
    bool has_receiver;
    /// The symbol of all the message's events, if they have the same one. Set only with data.
    std::optional<SymbolId> symbol;

    const std::string& sender() const { return members[members.size() - (has_receiver ? 2 : 1)]; }
    const std::string& label() const {
      return members[members.size() - 1 - (has_sender ? 1 : 0) - (has_receiver ? 1 : 0)];
    }
  };

  /// The struct's fully qualified name, since a struct may share its name with a member of Monitor.
  std::string type(const Struct& each) const;
  void write_event(llvm::raw_ostream& out, const Struct& each) const;
  std::string value_of(const Struct& each, const EventPart& part) const;

  const Protocol& protocol_;
  const DataCode* code_;
  std::string name_space_;
  std::string_view specifier_;
  std::vector<Struct> structs_;
};

}  // namespace gtc::cpp
