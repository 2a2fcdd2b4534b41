#include "compiler/frontend/bspl/read.h"

#include <llvm/ADT/StringSet.h>

#include <algorithm>

#include "compiler/frontend/bspl/flatten.h"
#include "compiler/frontend/bspl/keys.h"
#include "compiler/frontend/syntax.h"
#include "compiler/support/limits.h"

namespace gtc::bspl {
namespace {

std::vector<std::string> distinct_names(const std::vector<Declaration>& declarations) {
  std::vector<std::string> names;
  llvm::StringSet<> seen;
  for (const Declaration& each : declarations) {
    if (seen.insert(each.name.text).second) names.push_back(each.name.text);
  }
  return names;
}

const Declaration& choose(const std::vector<Declaration>& declarations, const Sources& sources,
                          FileId file, const std::string& wanted) {
  if (declarations.empty() && wanted.empty()) {
    throw Failure(Code::undefined, "the file has no protocol", {{{file}}},
                  "write one, as in `P { roles A, B parameters out id key }`");
  }
  const std::vector<std::string> names = distinct_names(declarations);
  const auto chosen = std::ranges::find_if(declarations, [&](const Declaration& each) {
    return wanted.empty() ? names.size() == 1 || each.is_stray : each.name.text == wanted;
  });
  if (chosen == declarations.end()) throw no_such_protocol(sources[file].name(), wanted, names);
  return *chosen;
}

}  // namespace

std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics) {
  if (!check_is_text(sources, file, diagnostics)) return std::nullopt;
  refuse_settings(inputs, "a BSPL or Splee protocol");
  const std::vector<Declaration> declarations = parse(sources, file);
  std::optional<Protocol> protocol = flatten(
      declarations, choose(declarations, sources, file, inputs.protocol), sources, diagnostics);
  if (protocol && !assign_keys(*protocol, diagnostics)) protocol.reset();
  return protocol;
}

std::vector<std::string> protocol_names(const Sources& sources, FileId file) try {
  if (Diagnostics ignored; !check_is_text(sources, file, ignored)) return {};
  return distinct_names(parse(sources, file));
} catch (const TooLarge&) {
  return {};
}

}  // namespace gtc::bspl
