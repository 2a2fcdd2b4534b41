// Translates conditions and values from syntax trees to the model's expressions. Names are resolved
// in names.h, and types are checked in operators.h.
#pragma once

#include <optional>
#include <string>

#include "compiler/frontend/gt/data/names.h"
#include "compiler/frontend/gt/data/operators.h"
#include "compiler/support/limits.h"

namespace gtc::gt_frontend {

/// Reads formulas in the current frame. An empty result is unknown: see Note [Unknown values].
class FormulaReader : Reader {
 public:
  explicit FormulaReader(const Reader& base) : Reader(base) {}

  /// The condition that the formula has a value, and is true. See Note [Definedness].
  std::optional<ExprId> condition(const tree::Formula& formula);
  /// Reads a value to be assigned to a variable of this type. `name` is for error messages.
  std::optional<Partial> value(const tree::Formula& formula, std::string_view name, FieldType type);
  /// Reads the seconds for which a timer runs once `start` has armed it. `is_shared` says whether
  /// other messages arm it too.
  std::optional<ExprId> duration(const tree::Formula& formula, const Message& start,
                                 bool is_shared);

 private:
  friend class EffectReader;

  /// A quantifier or a `for` whose names are bound. They are unbound at the end of its life.
  class Visiting {
   public:
    /// Reads the collection, binds the names, and reads the condition.
    Visiting(FormulaReader& reader, const tree::Formula::Visit& visit);
    Visiting(const Visiting&) = delete;
    Visiting& operator=(const Visiting&) = delete;
    ~Visiting() { reader_.names_.elements.resize(outer_elements_); }

    /// Set if both the collection and the condition are known.
    std::optional<ExprId> collection;
    BinderId binder{};
    ExprId condition = ExprId::yes;
    /// It has what the condition requires of an element.
    Definedness::Region region;

   private:
    void bind(const tree::Formula::Visit& visit);

    FormulaReader& reader_;
    std::size_t outer_elements_;
  };

  /// A map, and the columns of one of its keys.
  struct Entry {
    ExprId map;
    Columns key;
  };

  // These leave what they require to the current region.
  std::optional<Operand> read(const tree::Formula& formula);
  std::optional<Operand> compound(const tree::Formula& formula);
  std::optional<ExprId> truth(const tree::Formula& formula);
  std::optional<Columns> row(const tree::Formula& formula, llvm::ArrayRef<FieldType> types,
                             std::string_view place);
  std::optional<ExprId> junction(const tree::Formula& formula, Op op, bool must_hold);
  std::optional<Operand> prefixed(const tree::Formula::Chain& chain);
  std::optional<Operand> chained(const tree::Formula::Chain& chain);
  std::optional<Operand> tuple(const tree::Formula::Tuple& written);

  // These are about collections and functions, and are in collections.cpp.
  bool is_entry(const tree::Formula::Reference& reference);
  std::optional<Entry> entry(const tree::Formula::Reference& reference);
  std::optional<Entry> entry(const Operand& map, Span span, const tree::Formula& key);
  std::optional<Columns> key_in(ExprId collection, const tree::Formula& formula);
  ExprId contains(ExprId collection, const Columns& key);
  Operand columns(Op op, ExprId collection, const Columns& key = {});
  std::optional<Operand> looked_up(const tree::Formula::Reference& reference);
  std::optional<Operand> membership(const tree::Formula::Membership& written);
  std::optional<Operand> quantified(const tree::Formula::Visit& visit);
  std::optional<Operand> call(const tree::Formula::Call& written, Span span);
  std::optional<Operand> get(const Operand& map, const std::vector<tree::Formula>& arguments);
  std::optional<Operand> starts_with(const Operand& text,
                                     const std::vector<tree::Formula>& arguments);

  Expressions& expressions_ = protocol_.expressions;
  Definedness definedness_{expressions_};
  NameReader names_{*this, definedness_};
  Operators operators_{context_, protocol_};
};

/// Runs `read`. If an expression grows past a limit meanwhile, the error points at `span`.
template <class Read>
auto with_place(Span span, Read read) {
  try {
    return read();
  } catch (const TooLarge& limit) {
    if (!limit.diagnostic().marks.empty()) throw;
    throw TooLarge(limit.what(), limit.diagnostic().help, {{span}});
  }
}

}  // namespace gtc::gt_frontend
