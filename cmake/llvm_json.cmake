# In C++20, clang refuses llvm/Support/JSON.h of LLVM 14: the methods of json::Array use a vector of
# json::Value before that class is complete. This writes a copy of the header, under FOLDER, in which
# those methods are defined after it. clang and clang-tidy read the copy.
function(gtc_write_llvm_json_header folder)
  find_file(GTC_LLVM_JSON_HEADER llvm/Support/JSON.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH
    REQUIRED)
  file(READ "${GTC_LLVM_JSON_HEADER}" header)
  string(REGEX REPLACE "{\n    (return V.insert\\(P, std::move\\(E\\)\\);)\n  }" "{ \\1 }"
    header "${header}")
  string(REGEX MATCH "\nclass Array {.*\ninline bool operator!=\\(const Array[^\n]*" class "${header}")

  # A one-line method: its result type, then its name and parameters, then its body.
  set(method "\n  ([A-Za-z_ ]+ [&*]?)([][a-z_]+\\([^{\n]*) ({ [^\n]* })")
  string(REGEX REPLACE "\n  friend (bool operator==[^{]*) {[^\n]*" "\n  friend \\1;" declarations
    "${class}")
  string(REGEX REPLACE "${method}" "\n  \\1\\2;" declarations "${declarations}")

  string(REGEX REPLACE "\n  friend" "\n@inline" definitions "${class}")
  string(REGEX REPLACE "${method}" "\n@inline auto Array::\\2 -> \\1 \\3" definitions "${definitions}")
  string(REGEX REPLACE "\n[^@\n][^\n]*" "" definitions "${definitions}")
  string(REPLACE "\n@" "\n" definitions "${definitions}")

  set(after_value "inline bool operator!=(const Value &L, const Value &R) { return !(L == R); }")
  string(REPLACE "${class}" "${declarations}" header "${header}")
  string(REPLACE "${after_value}" "${after_value}${definitions}" header "${header}")
  file(CONFIGURE OUTPUT "${folder}/llvm/Support/JSON.h" CONTENT "@header@" @ONLY)
endfunction()
