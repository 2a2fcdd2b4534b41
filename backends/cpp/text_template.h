// Fills in the files of templates/, which are C++ or C with named `@holes@`. The build compiles
// those and the headers of runtime/ into gtc, so that it works wherever it is installed. The files
// of C are told by their extensions.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/support/text.h"

namespace gtc::cpp {

/// The text of the file `name` in templates/, which must exist.
llvm::StringRef template_text(llvm::StringRef name);

/// The fillings for the holes of a template. A later filling for a hole replaces an earlier one.
class Holes {
 public:
  using Write = std::function<void(llvm::raw_ostream&)>;

  /// `call`, `text` and `stream` give a filling that is not searched for holes, so it may hold a
  /// user's text.
  void call(llvm::StringRef hole, Write write) { fillings_[hole] = std::move(write); }
  template <class... Pieces>
  void text(llvm::StringRef hole, const Pieces&... pieces) {
    call(hole, [joined = concat(pieces...)](llvm::raw_ostream& out) { out << joined; });
  }
  /// Fills a hole with all that is written to the returned stream before `fill` is called.
  llvm::raw_ostream& stream(llvm::StringRef hole) {
    std::string& written = texts_.emplace_back();
    call(hole, [&written](llvm::raw_ostream& out) { out << written; });
    return streams_.emplace_back(written);
  }
  /// Fills a hole with `inner`, which has holes of its own and must outlive this object.
  void nested(llvm::StringRef hole, llvm::StringRef inner) {
    call(hole, [this, inner](llvm::raw_ostream& out) { fill_in(out, inner); });
  }
  /// Fills a hole with these headers of runtime/gt/, each after the ones that it includes. A header
  /// that an earlier hole has written is left out.
  void runtime(llvm::StringRef hole, std::vector<llvm::StringRef> headers);

  /// The template `name` with its holes filled. Each of its holes must have a filling.
  std::string fill(llvm::StringRef name) const;

 private:
  void fill_in(llvm::raw_ostream& out, llvm::StringRef source) const;
  void write_runtime(llvm::raw_ostream& out, llvm::StringRef header);

  std::map<llvm::StringRef, Write> fillings_;
  std::deque<std::string> texts_;
  std::deque<llvm::raw_string_ostream> streams_;
  std::set<llvm::StringRef> written_headers_;
};

}  // namespace gtc::cpp
