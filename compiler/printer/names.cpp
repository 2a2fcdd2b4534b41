#include "compiler/printer/names.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

llvm::SmallVector<llvm::StringRef> words_in(llvm::StringRef text) {
  constexpr std::size_t longest = 60;
  llvm::SmallVector<llvm::StringRef> words;
  for (text = text.drop_until(llvm::isAlnum).take_front(longest); !text.empty();) {
    words.push_back(text.take_while(llvm::isAlnum));
    text = text.drop_front(words.back().size()).drop_until(llvm::isAlnum);
  }
  return words;
}

}  // namespace

bool is_name(std::string_view text) { return name_or_string(text) == text; }

bool is_member_name(std::string_view text) {
  llvm::StringRef rest = text.substr(std::min(text.find('['), text.size()));
  if (!is_name(text.substr(0, text.size() - rest.size()))) return false;
  for (std::int64_t number = 0; !rest.empty();) {
    if (!rest.consume_front("[") || rest.consumeInteger(10, number) || !rest.consume_front("]"))
      return false;
  }
  return true;
}

std::string name_from(std::string_view text, std::string_view prefix) {
  if (is_name(text)) return std::string(text);
  const std::string joined = llvm::join(words_in(text), "_");
  return is_name(joined) ? joined : concat(prefix, joined.empty() ? "" : "_", joined);
}

std::string type_name_from(std::string_view text) {
  std::string joined;
  for (const llvm::StringRef word : words_in(text))
    joined += concat(llvm::toUpper(word.front()), word.drop_front());
  return is_name(joined) ? joined : "Part" + joined;
}

bool Names::reserve(std::string_view name) {
  const bool is_new = used_.try_emplace(name, 1).second;
  used_.try_emplace(name.substr(0, name.find('[')), 1);
  return is_new;
}

std::string Names::unique(const std::string& wanted) {
  std::string name = wanted;
  while (!reserve(name)) name = concat(wanted, "_", ++used_[wanted]);
  return name;
}

}  // namespace gtc
