#include "compiler/support/json_line.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Format.h>

namespace gtc {

void write_json_line(llvm::raw_ostream& out, JsonMembers members) {
  llvm::SmallString<256> line;
  llvm::raw_svector_ostream buffer(line);
  llvm::json::OStream json(buffer);
  json.object([&] { members(json); });

  // DEL is the byte 7F, and the C1 controls are C2 80 to C2 9F.
  llvm::StringRef rest = line;
  for (std::size_t at = 0; (at = rest.find_first_of("\x7F\xC2", at)) != llvm::StringRef::npos;) {
    const std::size_t last = rest[at] == '\x7F' ? at : at + 1;
    const auto code = static_cast<unsigned char>(rest[last]);
    if (code > 0x9F) {
      at = last;
      continue;
    }
    out << rest.take_front(at) << "\\u" << llvm::format_hex_no_prefix(code, 4);
    rest = rest.drop_front(last + 1);
    at = 0;
  }
  out << rest << '\n';
}

std::string json_line(JsonMembers members) {
  std::string line;
  llvm::raw_string_ostream out(line);
  write_json_line(out, members);
  return line;
}

void write_number(llvm::json::OStream& json, llvm::StringRef name, const std::string& number) {
  json.attributeBegin(name);
  json.rawValue(number);
  json.attributeEnd();
}

}  // namespace gtc
