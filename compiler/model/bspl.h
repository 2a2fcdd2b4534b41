// The model of an information protocol, written in BSPL or in its extension Splee.
//
// Such a protocol prescribes no order. It lists message *schemas*, each with parameters, and a role
// may send a message whenever what it knows fits the parameters' adornments. *Key* parameters
// identify an *enactment*, which is one run of the protocol. The model is well formed, and
// references to other protocols are already expanded.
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

/// What a sender must know of a parameter. `in`: it knows the value already. `out`: it does not,
/// and binds it by sending. `nil`: it does not, and the message does not carry it. `any`: either
/// will do. `opt`, a private parameter and a message's sender are all represented as `any`.
enum class Adornment : std::uint8_t { in, out, nil, any };

const char* name(Adornment adornment);

/// A sorted set of key parameters.
using Key = std::vector<ParameterId>;

/// A parameter of the protocol. Roles are parameters too.
struct Parameter {
  /// Unique in the protocol.
  std::string name;
  /// The name of the field that holds it in a log. Unique within each message.
  std::string field;
  Span span;
  Adornment adornment = Adornment::any;
  bool is_public = false;
  bool is_key = false;
  /// Whether it is a public key, or a key among the arguments of a public key's `map`.
  bool is_in_public_key = false;
  bool is_role = false;
  bool is_set = false;
  /// Whether it is declared under BSPL's `roles`. Such a role is bound to an agent before the
  /// enactment starts, and is in no schema's `uses`.
  bool is_static_role = false;
  /// The set role that this role is drawn from. Chains of superroles have no cycles.
  std::optional<ParameterId> superrole = {};
  /// The parameters that this one is declared to be a function of. These have no cycles either.
  std::vector<ParameterId> map = {};
  /// The keys whose values determine this parameter's value. If it is a key, they include itself.
  Key key = {};

  /// Whether it is a key that ranges over the members of its superrole, one at a time.
  bool is_key_subrole() const { return is_key && superrole && !is_set; }
};

/// An occurrence of a parameter in a schema.
struct Use {
  ParameterId parameter;
  Adornment adornment;
  Span span;

  bool is_carried() const { return adornment != Adornment::nil; }
  bool must_be_unknown() const { return adornment == Adornment::out || !is_carried(); }
};

/// The SQL query that is attached to a schema, without the `::` and `;` around it.
struct Attachment {
  Span span;
  std::string text;
  /// An index into Protocol::scopes.
  std::size_t scope;
};

/// The parameters and schemas that queries can name in one expansion of a protocol.
struct Scope {
  std::map<std::string, ParameterId, std::less<>> parameters;
  SchemaId begin{};
  SchemaId end{};
};

/// The declaration of a message: `sender -> receivers: name[parameters]`.
struct Schema {
  /// Null if the schema does not mention the parameter.
  const Use* find(ParameterId parameter) const;
  bool carries(ParameterId parameter) const;
  llvm::ArrayRef<Use> payload() const { return llvm::ArrayRef(uses).take_front(payload_size); }

  std::string name;
  /// The place of the name.
  Span span;
  ParameterId sender;
  std::vector<ParameterId> receivers = {};
  /// Each parameter once: first the `payload_size` in the brackets, then the receivers and the
  /// sender.
  std::vector<Use> uses = {};
  std::size_t payload_size = 0;
  /// The keys that identify an instance of the message, including the keys among the arguments of
  /// each mapped key. Empty if the message has no key.
  Key key = {};
  std::optional<Attachment> query = {};
};

struct Protocol {
  /// Whether the parameter is a map of keys alone, and so is only another name for them.
  bool is_alias(ParameterId id) const;
  /// Whether the parameter is a key that gets a new value whenever a message binds it, so that each
  /// such message starts a separate enactment.
  bool is_fresh(ParameterId id) const;
  /// If `use` binds the schema's sender or one of its receivers to a member of a set role that the
  /// message does not carry, returns that set. The sender must know it.
  std::optional<ParameterId> set_needed(const Schema& schema, const Use& use) const;

  std::string name;
  Span span;
  IdVector<ParameterId, Parameter> parameters = {};
  IdVector<SchemaId, Schema> schemas = {};
  std::vector<Scope> scopes = {};
};

/// The parameters' names as a list: "a", "a and b".
std::string names_of(const Protocol& protocol, llvm::ArrayRef<ParameterId> parameters);

/// The schema's name and payload: "quote[in ID, out price]".
std::string signature(const Protocol& protocol, const Schema& schema);

/// The schema's sender and receivers: "M -> C".
std::string route(const Protocol& protocol, const Schema& schema, std::string_view arrow = "->");

/// Looks up a role that the user has named. Throws Failure if there is no such role.
ParameterId role_named(const Protocol& protocol, std::string_view name);

}  // namespace gtc::bspl
