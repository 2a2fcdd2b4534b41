// Writes the enumerators of a header's `Symbol`, and the functions that pick a member of a family.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "backends/cpp/names.h"
#include "compiler/model/alphabet.h"

namespace gtc::cpp {

class SymbolWriter {
 public:
  SymbolWriter(const Protocol& protocol, const Alphabet& alphabet, const ScopeNames& names);

  /// Writes an enumerator for each message, and one for each symbol that is no message's own.
  void write_enumerators(llvm::raw_ostream& out) const;
  void write_families(llvm::raw_ostream& out) const;

 private:
  struct Enumerator {
    SymbolId symbol;
    /// Null if the symbol is no message's own.
    const Message* message;
  };

  void write_family(llvm::raw_ostream& out, const Family& family, const std::string& name) const;

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  const ScopeNames& scope_names_;
  std::vector<Enumerator> enumerators_;
  std::vector<std::string> names_;
  /// The position in `enumerators_` of each message that has a symbol of its own.
  IdVector<MessageId, std::size_t> enumerator_of_;
};

}  // namespace gtc::cpp
