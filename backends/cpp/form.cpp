#include "backends/cpp/form.h"

#include <llvm/ADT/StringExtras.h>

namespace gtc::cpp {

/// They all stand in the header, so they must not include one another.
void Holes::runtime(llvm::StringRef hole, std::string files) {
  call(hole, [files = std::move(files)](llvm::raw_ostream& out) {
    bool was_include = false;
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(files).drop_back(), '\n')) {
      const bool is_include = line.startswith("#include \"");
      if (!is_include && !(was_include && line.empty())) out << line << '\n';
      was_include = is_include;
    }
  });
}

void Holes::fill_in(llvm::raw_ostream& out, llvm::StringRef form) const {
  bool is_hole = false;
  for (const llvm::StringRef piece : llvm::split(form, '@')) {
    if (is_hole) {
      fillings_.at(piece)(out);
    } else {
      out << piece;
    }
    is_hole = !is_hole;
  }
}

}  // namespace gtc::cpp
