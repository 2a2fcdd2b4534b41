// Sets aside the values of a JSON record that the parser would reject or round.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <string_view>
#include <vector>

namespace gtc::monitor {

// Note [Tokens set aside]
//
// The parser rejects a whole record for one integer beyond 64 bits, one `NaN`, or one string with a
// bad byte or escape. Real programs write all of those, mostly in values that the monitor never
// reads. So such a record is parsed again, with a serial number in place of every number and of
// each bad string. The original token is looked up and checked only if its value is read.

/// The string, the bare word or number, or else the one character that `text` starts with.
llvm::StringRef first_json_token(llvm::StringRef text);

/// A record in which some tokens are replaced by serial numbers.
struct NumberedJson {
  /// Valid JSON, unless the record has an error outside those tokens.
  std::string text;
  /// The tokens, indexed by their serial numbers. They point into the record, and strings keep
  /// their quotes.
  std::vector<std::string_view> tokens;
};

/// Replaces each number, and each string value that `is_valid_string` rejects. An invalid key
/// becomes U+FFFD. A string with a NUL byte is left as it is, since the NUL may stand where a part
/// of the log was lost.
NumberedJson set_tokens_aside(std::string_view record,
                              llvm::function_ref<bool(std::string_view)> is_valid_string);

}  // namespace gtc::monitor
