// Translates a message's `where` and `do` to an action.
#pragma once

#include <map>
#include <vector>

#include "compiler/frontend/gt/data/formulas.h"

namespace gtc::gt_frontend {

/// Reads effects in the current frame. What their values need becomes part of the condition: see
/// Note [Definedness].
class EffectReader : Reader {
 public:
  EffectReader(const Reader& base, FormulaReader& formulas) : Reader(base), formulas_(formulas) {}

  /// The message's fields, sender, receivers and mentions must be filled in already.
  ActionId action(const tree::Pattern& pattern, const Message& message);

 private:
  void read(const tree::Effect& effect, bool is_in_loop);
  void loop(const tree::Effect& effect);
  void assign(VariableId id, const tree::Effect& effect, bool is_in_loop);
  void change(ExprId collection, const tree::Effect& effect);
  void put(const tree::Effect& effect);
  void replace(ExprId collection, const tree::Effect& effect);
  void add(Update update, Span span);

  FormulaReader& formulas_;
  Expressions& expressions_ = protocol_.expressions;
  Definedness& definedness_ = formulas_.definedness_;
  Operators& operators_ = formulas_.operators_;

  // The effects of the action that is being read.
  Assignments assignments_;
  std::map<VariableId, Span> assigned_at_;
  Updates updates_;
  /// The place of each of `updates_`.
  std::vector<Span> spans_;
};

}  // namespace gtc::gt_frontend
