// An information protocol, of BSPL or Splee: well formed, and with its references written out.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/id.h"
#include "compiler/support/source.h"

namespace gtc::bspl {

enum class ParameterId : std::uint32_t {};
enum class SchemaId : std::uint32_t {};

/// `any` is also `opt`, a private parameter's, and a sender's: it may be known or not.
enum class Adornment : std::uint8_t { in, out, nil, any };

const char* name(Adornment adornment);

/// Sorted.
using Key = std::vector<ParameterId>;

struct Parameter {
  /// No other has it.
  std::string name;
  /// What a log calls it. No other in the same message has that.
  std::string field;
  Span span;
  Adornment adornment = Adornment::any;
  bool is_public = false;
  bool is_key = false;
  /// A key that is public, or that a public one is a map of.
  bool is_in_public_key = false;
  bool is_role = false;
  bool is_set = false;
  /// One of BSPL's `roles`, which are cast before an enactment and are in no message's `uses`.
  bool is_cast = false;
  /// Never cyclic, and nor is `map`.
  std::optional<ParameterId> superrole = {};
  std::vector<ParameterId> map = {};
  /// The parameters whose values determine its own. Those of a key include itself.
  Key key = {};

  /// Whether it has one member of a set for each binding of the rest of its key.
  bool is_key_subrole() const { return is_key && superrole && !is_set; }
};

struct Use {
  ParameterId parameter;
  Adornment adornment;
  Span span;

  bool is_carried() const { return adornment != Adornment::nil; }
  bool must_be_unknown() const { return adornment == Adornment::out || !is_carried(); }
};

/// A query as it is written, without its `::` and `;`.
struct Attachment {
  Span span;
  std::string text;
  std::size_t scope;
};

/// What the queries in one instance of a protocol can name.
struct Scope {
  std::map<std::string, ParameterId, std::less<>> parameters;
  SchemaId begin{};
  SchemaId end{};
};

struct Schema {
  const Use* find(ParameterId parameter) const;
  bool carries(ParameterId parameter) const;
  llvm::ArrayRef<Use> payload() const { return llvm::ArrayRef(uses).take_front(payload_size); }

  std::string name;
  /// Of the name.
  Span span;
  ParameterId sender;
  std::vector<ParameterId> receivers = {};
  /// Each parameter once: those in the brackets, and then the receivers and the sender.
  std::vector<Use> uses = {};
  std::size_t payload_size = 0;
  /// With each mapped key's arguments that are keys. Empty if it is keyless.
  Key key = {};
  std::optional<Attachment> query = {};
};

struct Protocol {
  /// Whether it is a map of keys alone, and so only another name for them.
  bool is_alias(ParameterId id) const;
  /// Whether each message that generates it starts an enactment of its own.
  bool is_fresh(ParameterId id) const;
  /// The set that the sender must know, if it binds `use`.
  std::optional<ParameterId> set_needed(const Schema& schema, const Use& use) const;

  std::string name;
  Span span;
  IdVector<ParameterId, Parameter> parameters = {};
  IdVector<SchemaId, Schema> schemas = {};
  std::vector<Scope> scopes = {};
};

/// "a", "a and b"
std::string names_of(const Protocol& protocol, llvm::ArrayRef<ParameterId> parameters);

/// "quote[in ID, out price]"
std::string signature(const Protocol& protocol, const Schema& schema);

/// "M -> C"
std::string route(const Protocol& protocol, const Schema& schema, std::string_view arrow = "->");

/// Throws Failure if there is none.
ParameterId role_named(const Protocol& protocol, std::string_view name);

}  // namespace gtc::bspl
