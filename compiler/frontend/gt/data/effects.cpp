#include "compiler/frontend/gt/data/effects.h"

#include <utility>

#include "compiler/frontend/gt/data/list_sizes.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

ActionId EffectReader::action(const tree::Pattern& pattern, const Message& message) {
  formulas_.names_.event = {&message};
  Definedness::Region region(definedness_);
  const ExprId where =
      pattern.where ? formulas_.condition(*pattern.where).value_or(ExprId::yes) : ExprId::yes;
  definedness_.assume(where, true);
  return with_place(context_.here(pattern.action_span), [&] {
    for (const tree::Effect& effect : pattern.effects) read(effect, /*is_in_loop=*/false);
    if (const std::optional<std::size_t> pop =
            require_sizes(updates_, expressions_, definedness_)) {
      operators_.fail(
          concat("it is not known in advance whether ",
                 expressions_.collection_of(updates_[*pop].collection).name,
                 " will have an element to pop here"),
          spans_[*pop],
          "put the pop before the other effects on the list, or take the element out with `-=`");
    }
    formulas_.names_.event = {};
    assigned_at_.clear();
    spans_.clear();
    return expressions_.action(expressions_.all({where, region.take()}),
                               std::exchange(assignments_, {}), std::exchange(updates_, {}));
  });
}

void EffectReader::add(Update update, Span span) {
  updates_.push_back(std::move(update));
  spans_.push_back(span);
}

void EffectReader::read(const tree::Effect& effect, bool is_in_loop) {
  const tree::Member& target = effect.target.member;
  if (effect.kind == tree::Effect::Kind::loop) {
    loop(effect);
  } else if (const char* other = formulas_.names_.other_than_variable(target.name.text)) {
    operators_.fail(
        concat(ticked(target.name.text), " is ", other, ", and only a variable can be assigned"),
        target.span, "declare a variable with `var`, and put that on the left of the `=`");
  } else if (formulas_.is_entry(effect.target)) {
    put(effect);
  } else if (const std::optional<Storage> found = variables_.find(target)) {
    if (const auto* id = std::get_if<VariableId>(&*found)) {
      assign(*id, effect, is_in_loop);
    } else {
      change(expressions_.collection(std::get<CollectionId>(*found)), effect);
    }
  }
}

void EffectReader::loop(const tree::Effect& effect) {
  std::optional<FormulaReader::Visiting> visiting(std::in_place, formulas_, effect.visit);
  const std::optional<ExprId> collection = visiting->collection;
  const BinderId binder = visiting->binder;
  const Partial test{visiting->condition, visiting->region.take()};
  const std::size_t head = updates_.size();
  add({Update::Kind::loop, collection.value_or(ExprId::no), {}, test.value, binder}, effect.span);
  definedness_.assume(test.value, true);
  for (const tree::Effect& each : effect.body) read(each, /*is_in_loop=*/true);
  const ExprId body_test = visiting->region.take();
  visiting.reset();

  updates_[head].body_size = static_cast<std::uint32_t>(updates_.size() - head - 1);
  if (!collection || updates_[head].body_size == 0) {
    updates_.resize(head);
    spans_.resize(head);
  }
  if (!collection) return;
  definedness_.require_of_all(
      binder, *collection,
      expressions_.all(
          {test.defined, expressions_.any({denial(expressions_, test.value), body_test})}));
}

void EffectReader::assign(VariableId id, const tree::Effect& effect, bool is_in_loop) {
  const Variable& variable = protocol_.variables[id];
  const Span place = context_.here(effect.target.member.span);
  if (!effect.value) {
    operators_.list(Operand::of(protocol_.expression_of(id)), "a pop", effect.target.member.span);
  } else if (is_in_loop) {
    operators_.fail(concat("a `for` can only change collections, and ", variable.name, " is ",
                           with_article(variable.type)),
                    effect.span,
                    "all values are read before any effect, so assign it once, outside the `for`; "
                    "`count x in c { ... }` counts elements");
  } else if (effect.kind != tree::Effect::Kind::assign) {
    const char* sign = effect.kind == tree::Effect::Kind::add ? "+" : "-";
    operators_.fail(concat("`", sign, "=` changes a collection, and ", variable.name, " is ",
                           with_article(variable.type)),
                    effect.span,
                    concat("write `", variable.name, " = ", variable.name, " ", sign, " ...`"));
  } else if (const auto [first, is_new] = assigned_at_.try_emplace(id, place); !is_new) {
    context_.report_duplicate(concat("the variable ", ticked(variable.name), " is assigned twice"),
                              first->second, place,
                              "a `do` assigns all at once, so keep one of them");
  } else if (const std::optional<Columns> value =
                 formulas_.row(*effect.value, variable.type, variable.name)) {
    assignments_.push_back({id, value->front()});
  }
}

void EffectReader::change(ExprId collection, const tree::Effect& effect) {
  using Kind = tree::Effect::Kind;
  const Collection& own = expressions_.collection_of(collection);
  if (!effect.value) {
    const bool is_first = effect.kind == Kind::pop_first;
    if (operators_.list({Operand::Kind::collection, {collection}},
                        is_first ? "`pop_first`" : "`pop_last`", effect.target.member.span))
      add({is_first ? Update::Kind::pop_first : Update::Kind::pop_last, collection}, effect.span);
  } else if (effect.kind == Kind::assign) {
    replace(collection, effect);
  } else if (effect.kind == Kind::add && own.kind == Collection::Kind::map) {
    operators_.fail(concat("`+=` adds to a set or a list, and ", own.name, " is a map"),
                    effect.span, concat("write `", own.name, "[key] = value`"));
  } else if (const std::optional<Columns> row = formulas_.key_in(collection, *effect.value)) {
    add({effect.kind == Kind::add ? Update::Kind::add : Update::Kind::remove,
         collection,
         {row->begin(), row->end()}},
        effect.span);
  }
}

/// `m[k] = v`
void EffectReader::put(const tree::Effect& effect) {
  const std::optional<FormulaReader::Entry> entry = formulas_.entry(effect.target);
  if (!entry) return;
  const Collection& map = expressions_.collection_of(entry->map);
  if (effect.kind != tree::Effect::Kind::assign) {
    operators_.fail(
        concat("a value of ", map.name, " is not a collection, and can only be assigned"),
        effect.span,
        concat("write, say, `", map.name, "[k] = get(", map.name,
               ", k, 0) + 1`; for several values of one key, use a set of pairs"));
    return;
  }
  const std::optional<Columns> value =
      formulas_.row(*effect.value, value_types(map), "a value of " + map.name);
  if (!value) return;
  Update made{Update::Kind::add, entry->map, {entry->key.begin(), entry->key.end()}};
  made.values.insert(made.values.end(), value->begin(), value->end());
  add(std::move(made), effect.span);
}

/// `c = {}` or `c = d`. A set and a list of the same elements can be given to each other.
void EffectReader::replace(ExprId collection, const tree::Effect& effect) {
  const std::optional<Operand> value = formulas_.read(*effect.value);
  if (!value) return;
  if (value->kind == Operand::Kind::empty) {
    add({Update::Kind::clear, collection}, effect.span);
    return;
  }
  const Collection& own = expressions_.collection_of(collection);
  const ExprId source = value->columns.front();
  if (value->kind != Operand::Kind::collection ||
      expressions_.collection_of(source).columns != own.columns ||
      expressions_.collection_of(source).key_columns != own.key_columns) {
    operators_.fail(concat(own.name, " is a ", type_text(own), ", and cannot hold ",
                           operators_.describe(*value)),
                    effect.value->span,
                    concat("give it `{}` or a collection of the same type; to add to it, write `",
                           own.name, own.kind == Collection::Kind::map ? "[k] = v`" : " += x`"));
    return;
  }
  const BinderId binder = expressions_.add_binder();
  Update copy{Update::Kind::add, collection};
  for (std::uint32_t i = 0; i < own.columns.size(); ++i)
    copy.values.push_back(expressions_.element(binder, i, own.columns[i]));
  add({Update::Kind::clear, collection}, effect.span);
  add({Update::Kind::loop, source, {}, ExprId::yes, binder, 1}, effect.span);
  add(std::move(copy), effect.span);
}

}  // namespace gtc::gt_frontend
