// The enumerators of Symbol, and the functions that pick a member of a family.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "backends/cpp/names.h"
#include "compiler/model/alphabet.h"

namespace gtc::cpp {

class Symbols {
 public:
  Symbols(const Protocol& protocol, const Alphabet& alphabet, const ScopeNames& names);

  /// One for each message, and one for each symbol that is no message's own.
  void write_enumerators(llvm::raw_ostream& out) const;
  void write_families(llvm::raw_ostream& out) const;

 private:
  struct Enumerator {
    SymbolId symbol;
    /// Null if it is no message's.
    const Message* message;
  };

  void write_family(llvm::raw_ostream& out, const Family& family, const std::string& name) const;

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  const ScopeNames& scope_names_;
  std::vector<Enumerator> enumerators_;
  std::vector<std::string> names_;
  /// Its place among those, if it has a symbol.
  IdVector<MessageId, std::size_t> enumerator_of_;
};

}  // namespace gtc::cpp
