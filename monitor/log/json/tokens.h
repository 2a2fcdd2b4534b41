// Setting aside the values of a JSON record that a parser would refuse or round.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <string_view>
#include <vector>

namespace gtc::monitor {

// Note [Tokens set aside]
//
// The parser refuses a whole record for one integer beyond 64 bits, one `NaN`, or one string with a
// bad byte or escape. Programs write all of those, mostly in values that nothing reads. So such a
// record is parsed again, with a serial number in place of every number and of each bad string.
// Only if the value is read is its token looked up and judged.

struct NumberedJson {
  /// Valid JSON, unless the record had a fault outside its tokens.
  std::string text;
  /// By their numbers. They lie in the record, and a string has its quotes.
  std::vector<std::string_view> tokens;
};

/// A key that `is_valid_string` refuses becomes U+FFFD. A string with a NUL byte is left as it is,
/// since the NUL may stand where a part of the log was lost.
NumberedJson set_tokens_aside(std::string_view record,
                              llvm::function_ref<bool(std::string_view)> is_valid_string);

}  // namespace gtc::monitor
