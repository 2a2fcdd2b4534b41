// JSON pointers (RFC 6901), to which we add the step `*` for every element of an array.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <string>
#include <string_view>
#include <vector>

namespace gtc::monitor {

/// Splits a pointer, which must start with a slash, into its keys or indices, and unescapes them.
inline std::vector<std::string> steps_of_pointer(llvm::StringRef pointer) {
  std::vector<std::string> steps;
  while (!pointer.empty()) {
    if (pointer.consume_front("/")) {
      steps.emplace_back();
    } else if (pointer.consume_front("~1")) {
      steps.back() += '/';
    } else {
      steps.back() += pointer.front();
      pointer = pointer.drop_front(pointer.starts_with("~0") ? 2 : 1);
    }
  }
  return steps;
}

/// The pointer that has `key` as its only step.
inline std::string pointer_to(std::string_view key) {
  std::string escaped = "/";
  for (const char c : key) {
    escaped += c == '/' ? '~' : c;
    if (c == '/' || c == '~') escaped += c == '/' ? '1' : '0';
  }
  return escaped;
}

inline std::string joined_pointer(llvm::ArrayRef<std::string> steps) {
  return llvm::join(llvm::map_range(steps, pointer_to), "");
}

/// Whether a step can lead into an array.
inline bool is_array_step(llvm::StringRef step) {
  return step == "*" || (!step.empty() && llvm::all_of(step, llvm::isDigit));
}

}  // namespace gtc::monitor
