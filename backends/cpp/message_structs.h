// The struct of each message with fields, and the Monitor functions that take it.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "backends/cpp/names.h"

namespace gtc::cpp {

class MessageStructs {
 public:
  /// `specifier` is how the functions are declared.
  MessageStructs(const Protocol& protocol, const ScopeNames& names, std::string name_space,
                 std::string_view specifier);

  void write_structs(llvm::raw_ostream& out) const;
  /// For the body of Monitor.
  void write_declarations(llvm::raw_ostream& out) const;
  void write_definitions(llvm::raw_ostream& out) const;

 private:
  struct Struct {
    const Message* message;
    std::string name;
    /// For the fields that have a type, in order; then for the label, if it can vary.
    std::vector<std::string> members;
  };

  /// In full, since a struct may share its name with a member of Monitor.
  std::string type(const Struct& each) const;
  void write_event(llvm::raw_ostream& out, const Struct& each) const;

  const Protocol& protocol_;
  std::string name_space_;
  std::string_view specifier_;
  std::vector<Struct> structs_;
};

}  // namespace gtc::cpp
