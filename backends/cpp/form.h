// The forms *.hpp.in: C++ with `@holes@`.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::cpp {

/// A later filling for a hole replaces an earlier one.
class Holes {
 public:
  using Write = std::function<void(llvm::raw_ostream&)>;

  /// What these put into a hole is never searched for holes, so it may hold the user's text.
  void call(llvm::StringRef hole, Write write) { fillings_[hole] = std::move(write); }
  template <class... Pieces>
  void text(llvm::StringRef hole, const Pieces&... pieces) {
    call(hole, [joined = concat(pieces...)](llvm::raw_ostream& out) { out << joined; });
  }
  /// `inner` has holes of its own, and must outlive this.
  void form(llvm::StringRef hole, llvm::StringRef inner) {
    call(hole, [this, inner](llvm::raw_ostream& out) { fill_in(out, inner); });
  }
  /// Files of runtime/.
  void runtime(llvm::StringRef hole, std::string files);

  void fill_in(llvm::raw_ostream& out, llvm::StringRef form) const;

 private:
  std::map<llvm::StringRef, Write> fillings_;
};

}  // namespace gtc::cpp
