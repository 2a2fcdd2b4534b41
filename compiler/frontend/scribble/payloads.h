// Turns the named payloads of a refined Scribble protocol into fields and actions.
//
// Note [Payloads as fields]
//
// Scribble's payloads go by position, so one label may call its payload `x` here and `y` there. A
// message for each list of names would overlap with the others, and n of them would make 2^n
// symbols. So a label has one message for each sender and receiver, as it has without refinements.
// A field that all its occurrences carry is required. Any other is optional, and each occurrence
// that carries it tests `has(x)`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc::scribble {

/// Room for a value that outlives its event. It becomes a variable only if something reads it.
struct Storage {
  std::string name;
  Span span;
  FieldType type;
  std::optional<VariableId> variable = {};
};

/// The storage's variable, which the first call declares.
VariableId variable_of(Protocol& protocol, Storage& storage);

/// The value of the payload `name` in the event that carries it.
ExprId field_value(Protocol& protocol, std::string_view name, FieldType type);

/// What one message statement carries.
struct Payload {
  struct Field {
    std::string_view name;
    Span span;
    Storage* storage;
  };

  /// The payloads that have a name, and a type that the model has.
  std::vector<Field> fields = {};
  /// The conjunction of the statement's refinements.
  ExprId condition = ExprId::yes;
};

/// A message term, with the statement that it came from.
struct Sending {
  TermId term;
  const Payload* payload;
  /// True for each receiver of a statement but the first. It must get what the first one got.
  bool is_copy;
  /// The assignments to recursion variables that follow the message.
  ActionId after;
};

/// Gives the messages their fields, and their terms their actions. Throws Failure.
void add_payloads(Protocol& protocol, std::vector<Sending> sendings);

}  // namespace gtc::scribble
