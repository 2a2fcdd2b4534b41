// Resolves the names in a formula: elements, fields, constants, variables, keys, roles, and the
// parts that every event has.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/data/definedness.h"
#include "compiler/frontend/gt/data/operand.h"
#include "compiler/frontend/gt/reader.h"

namespace gtc::gt_frontend {

/// The event that a formula may read.
struct EventScope {
  /// Null if there is no event.
  const Message* message = nullptr;
  /// In a timer's duration, a constant hides a field.
  bool is_duration = false;
  /// Whether other messages share the formula, so that it must read from the event even what this
  /// message fixes.
  bool is_shared = false;
};

/// An empty result is unknown: see Note [Unknown values].
class NameReader : Reader {
 public:
  /// A name that a quantifier or a `for` has bound.
  struct Element {
    std::string_view name;
    std::optional<Operand> value;
    /// True for the variable of a range, which hides outer elements but is a constant.
    bool is_constant = false;
  };

  NameReader(const Reader& base, Definedness& definedness)
      : Reader(base), definedness_(definedness) {}

  std::optional<Operand> named(const tree::Member& member);
  std::optional<Operand> quoted(const tree::Word& name);
  /// `has(argument)`
  std::optional<Operand> presence(const tree::Formula& argument);

  /// "an element", "a field", "a key" or "a constant" if `name` is one and no variable. Otherwise
  /// null.
  const char* other_than_variable(std::string_view name) const;

  EventScope event;
  /// The innermost is last.
  std::vector<Element> elements;

 private:
  const Element* element(std::string_view name) const;
  const FieldPattern* field(std::string_view name) const;
  std::optional<Operand> value_of(const FieldPattern& listed, Span span);
  std::optional<Operand> value_of(KeyId key, Span span);
  std::optional<Operand> variable(const tree::Member& member);
  std::optional<Operand> constant_named(const tree::Name& name);
  std::optional<Operand> of_every_event(const tree::Name& name);
  std::optional<Operand> participant(const tree::Name& name);
  std::optional<Operand> role(const tree::Member& member);
  Operand carried(const EventPart& part, Collection::Kind kind, FieldType item, Span span);
  ExprId has(const FieldPattern& listed);
  void report_unknown(const tree::Name& name);
  void report_unlisted(const std::string& name, Span span);
  std::nullopt_t fail(std::string message, Span span, std::string help);

  Definedness& definedness_;
  Expressions& expressions_ = protocol_.expressions;
};

}  // namespace gtc::gt_frontend
