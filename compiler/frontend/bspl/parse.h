// Parses a BSPL or Splee file into syntax trees, with no names resolved.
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

/// An occurrence of a role or a parameter: in a declaration, in a message, or as an argument. The
/// flags are as in Parameter.
struct Item {
  Name name;
  Span span;
  std::optional<Adornment> adornment = {};
  bool is_key = false;
  bool is_role = false;
  bool is_set = false;
  bool is_static_role = false;
  std::optional<Name> superrole = {};
  std::vector<Name> map = {};
};

/// A line of a protocol's body. It is a message if it has a sender, and otherwise a reference to
/// another protocol.
struct Reference {
  Name name;
  Span span;
  std::vector<Item> items;
  std::optional<Name> sender = {};
  std::vector<Item> receivers = {};
  std::optional<Span> query = {};
};

/// One protocol of the file.
struct Declaration {
  /// If the text does not even start like a protocol, it `is_stray`, and is named after its line.
  Name name;
  bool is_stray = false;
  /// The syntax error, if the protocol did not parse. The lists below are then empty.
  std::optional<Diagnostic> error = {};
  /// The public parameters. In BSPL, the `roles` come first.
  std::vector<Item> publics = {};
  std::vector<Item> privates = {};
  std::vector<Reference> references = {};
};

/// Parses every protocol, recovering after one that has an error. The file must have passed
/// `check_is_text`. Throws TooLarge if it has too many tokens.
std::vector<Declaration> parse(const Sources& sources, FileId file);

}  // namespace gtc::bspl
