// From the text of a BSPL or Splee file to its protocols as they are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

struct Name {
  std::string text;
  Span span;
};

/// A role or a parameter, wherever it stands.
struct Item {
  Name name;
  Span span;
  std::optional<Adornment> adornment = {};
  bool is_key = false;
  bool is_role = false;
  bool is_set = false;
  bool is_cast = false;
  std::optional<Name> superrole = {};
  std::vector<Name> map = {};
};

/// A message if it has a sender, and otherwise another protocol.
struct Reference {
  Name name;
  Span span;
  std::vector<Item> items;
  std::optional<Name> sender = {};
  std::vector<Item> receivers = {};
  std::optional<Span> query = {};
};

struct Declaration {
  /// Text that is not even the start of a protocol is named by its line.
  Name name;
  bool is_stray = false;
  /// With one, there is nothing but the name.
  std::optional<Diagnostic> error = {};
  /// BSPL's roles first.
  std::vector<Item> publics = {};
  std::vector<Item> privates = {};
  std::vector<Reference> references = {};
};

/// The file must be text. Throws TooLarge if it has too many tokens.
std::vector<Declaration> parse(const Sources& sources, FileId file);

}  // namespace gtc::bspl
