#include "compiler/printer/written_spec.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/printer/bindings.h"
#include "compiler/printer/declarations.h"
#include "compiler/printer/names.h"
#include "compiler/printer/source_text.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using WrittenKind = WrittenType::Kind;

class SpecWriter {
 public:
  SpecWriter(const Protocol& protocol, const WritingOptions& options)
      : options_(options),
        spec_{protocol, {}, {}},
        root_(protocol.terms[protocol.main].definition),
        asserted_(reached_terms(protocol, patterns_of(protocol))),
        reached_(reached_terms(protocol)),
        uses_(protocol.definitions.size()),
        is_recursive_(protocol.terms.size()) {}

  WrittenSpec write() && {
    for (const TermId id : terms_.ids()) {
      reached_[id] = reached_[id] || asserted_[id];
      if (reached_[id] && terms_[id].kind == Term::Kind::reference) ++uses_[terms_[id].definition];
    }
    for (const std::vector<std::uint32_t>& cycle : cyclic_components(part_graph(protocol_))) {
      for (const std::uint32_t each : cycle) is_recursive_[id_at<TermId>(each)] = true;
    }
    bindings_ = bind_locals(protocol_, reached_);
    choose_inline_messages();
    rename_variables();
    rename_messages_and_definitions();
    called_.insert(root_);
    spec_.declarations = declarations_of(protocol_, options_, bindings_.locals, inlined_,
                                         [&](TermId id) { return one_line(type_of(id, 0)); });
    // NOLINTNEXTLINE(modernize-loop-convert): writing a definition may call further ones
    for (std::size_t done = 0; done < called_.size(); ++done) add_definition(called_[done]);
    return std::move(spec_);
  }

 private:
  void choose_inline_messages() {
    std::map<MessageId, ActionId> actions;
    for (const TermId id : terms_.ids()) {
      const Term& term = terms_[id];
      if (!reached_[id] || term.kind != Term::Kind::message) continue;
      const auto is_local = [&](VariableId each) { return bindings_.locals.contains(each); };
      if (actions.try_emplace(term.message, term.action).first->second != term.action ||
          llvm::any_of(variables_of(protocol_.expressions, term.action), is_local))
        inlined_.insert(term.message);
    }
    for (const auto& [id, action] : actions) {
      if (!inlined_.contains(id)) protocol_.messages[id].action = action;
    }
  }

  /// A condition names fields, keys and roles as it does variables.
  void rename_variables() {
    Names names;
    for (const char* each : {"true", "false", "now", "sender", "receiver", "receivers"})
      names.reserve(each);
    for (const Message& message : protocol_.messages) {
      for (const FieldPattern& field : message.fields) names.reserve(field.name);
    }
    for (const Key& key : protocol_.keys) names.reserve(key.name);
    for (const CollectionId id : protocol_.expressions.collections())
      names.reserve(protocol_.expressions[id].name);
    for (const auto& [id, binder] : protocol_.binders) {
      for (const std::string& each : binder.names) names.reserve(each);
    }
    // Those that a spec has declared are its interface, as for `-D`, and keep their names.
    for (const Variable& variable : protocol_.variables) {
      if (!variable.is_local) names.reserve(variable.name);
    }
    for (Variable& variable : protocol_.variables) {
      if (variable.is_local) variable.name = names.unique(name_from(variable.name, "v"));
    }
    for (Role& role : protocol_.roles) role.is_member = false;
  }

  void rename_messages_and_definitions() {
    Names names;
    names.reserve("main");
    for (const auto& [name, text] : options_.taken) names.reserve(name);
    const auto keeps = [&](const std::string& name) {
      return is_member_name(name) && names.reserve(name);
    };
    for (const MessageId id : protocol_.messages.ids()) {
      const Message& message = protocol_.messages[id];
      const auto other = options_.taken.find(message.name);
      const bool is_shared = other != options_.taken.end() && !message.timer &&
                             other->second == to_text(protocol_, message);
      if (!is_shared && !keeps(message.name) && !inlined_.contains(id)) spec_.renamed.insert(id);
    }
    for (const DocComment& each : protocol_.doc_comments)
      descriptions_[each.signature] = each.description;
    protocol_.definitions[root_].name =
        options_.main == "main" ? options_.main : names.unique(options_.main);
    std::vector<DefinitionId> definitions;
    std::map<std::string, std::size_t> instances;
    for (const DefinitionId id : protocol_.definitions.ids()) {
      const std::string& name = protocol_.definitions[id].name;
      if (id == root_ || uses_[id] == 0 || keeps(name)) continue;
      definitions.push_back(id);
      ++instances[name.substr(0, name.find('('))];
    }
    for (const MessageId id : spec_.renamed)
      protocol_.messages[id].name = names.unique(name_from(protocol_.messages[id].name));
    for (const DefinitionId id : definitions) {
      std::string& name = protocol_.definitions[id].name;
      // Scribble's front end names what its source leaves unnamed by the line, as in `choice@12`.
      if (name.find('@') != std::string::npos) unnamed_.insert(id);
      const std::string stem = name.substr(0, name.find('('));
      name = names.unique(type_name_from(instances[stem] == 1 ? stem : name));
    }
  }

  /// The definition's name, and then its parameters, each after `prefix`.
  std::string signature(DefinitionId id, std::string_view prefix) const {
    const std::vector<std::string> all = texts_of(bindings_.parameters[id], [&](VariableId each) {
      return concat(prefix, protocol_.variables[each].name);
    });
    const std::string& name = protocol_.definitions[id].name;
    return all.empty() ? name : concat(name_from(name), "(", llvm::join(all, ", "), ")");
  }

  void add_definition(DefinitionId id) {
    const Definition& definition = protocol_.definitions[id];
    spec_.definitions.push_back({id, signature(id, "var "), descriptions_.lookup(definition.name),
                                 definition.span, type_of(definition.body, 0),
                                 is_recursive_[definition.body], asserted_[definition.body]});
  }

  WrittenType type_of(TermId id, std::size_t depth) {
    const Term& term = terms_[id];
    if (++size_ > max_tokens / 4 || depth > max_nesting / 2) {
      throw TooLarge("the protocol is too large, or nests too deep, to be written out",
                     "export a smaller instance", {{term.span}});
    }
    switch (term.kind) {
      case Term::Kind::message:
        return message(term);
      case Term::Kind::guard:
        return {WrittenKind::step, term.span,
                concat("[", to_text(protocol_, protocol_.expressions[term.action].guard), "]")};
      case Term::Kind::reference:
        return call(term, depth);
      case Term::Kind::end:
      case Term::Kind::sequence:
        return sequence(term.operands, term.span, depth);
      case Term::Kind::option:
        return sequence(id, term.span, depth);
      case Term::Kind::star:
        return around(WrittenKind::repetition, "*", term, depth);
      case Term::Kind::choice:
        return choice(term, depth);
      case Term::Kind::fork:
        return around(WrittenKind::fork, "", term, depth);
      case Term::Kind::catching:
        return around(WrittenKind::catching, "", term, depth);
      case Term::Kind::each:
        return each(term, depth);
      case Term::Kind::let:
        break;
    }
    return let(term, depth);
  }

  WrittenType around(WrittenKind kind, std::string text, const Term& term, std::size_t depth) {
    WrittenType made{kind, term.span, std::move(text)};
    made.operands.reserve(term.operands.size());
    for (const TermId each : term.operands) made.operands.push_back(type_of(each, depth + 1));
    return made;
  }

  static WrittenType wrapped(WrittenKind kind, std::string text, Span span, WrittenType body) {
    WrittenType made{kind, span, std::move(text)};
    made.operands.push_back(std::move(body));
    return made;
  }

  WrittenType message(const Term& term) const {
    Message written = protocol_.messages[term.message];
    if (!inlined_.contains(term.message))
      return {WrittenKind::step, term.span, written.name, {}, term.message};
    written.action = term.action;
    return {WrittenKind::step, term.span,  concat("(", to_text(protocol_, written), ")"), {},
            term.message,      term.action};
  }

  WrittenType call(const Term& term, std::size_t depth) {
    constexpr std::size_t deepest_inlined = 10;
    const DefinitionId id = term.definition;
    if (unnamed_.contains(id) && uses_[id] == 1 && depth < deepest_inlined)
      return type_of(protocol_.definitions[id].body, depth + 1);
    called_.insert(id);
    return {
        .kind = WrittenKind::call, .span = term.span, .text = signature(id, ""), .definition = id};
  }

  /// A choice with `end` among its ways is an option of the others.
  WrittenType choice(const Term& term, std::size_t depth) {
    WrittenType made = around(WrittenKind::choice, "", term, depth);
    const auto is_end = [](const WrittenType& each) {
      return each.kind == WrittenKind::sequence && each.operands.empty();
    };
    if (llvm::all_of(made.operands, is_end)) return {WrittenKind::sequence, term.span};
    const bool is_optional = std::erase_if(made.operands, is_end) > 0;
    if (made.operands.size() == 1) made = WrittenType(std::move(made.operands.front()));
    return is_optional ? wrapped(WrittenKind::repetition, "?", term.span, std::move(made)) : made;
  }

  WrittenType each(const Term& term, std::size_t depth) {
    WrittenType made = around(WrittenKind::each, protocol_.keys[term.key].name, term, depth);
    if (made.operands.front().kind == WrittenKind::each) {
      WrittenType inner = std::move(made.operands.front());
      made.text += "," + inner.text.substr(std::string_view("each").size());
      made.operands = std::move(inner.operands);
    }
    made.text.insert(0, "each ");
    return made;
  }

  WrittenType let(const Term& term, std::size_t depth) {
    const Assignments& assignments = protocol_.expressions[term.action].assignments;
    WrittenType made = type_of(term.operands.front(), depth + assignments.size() + 1);
    for (const auto [id, value] : llvm::reverse(assignments)) {
      const Variable& variable = protocol_.variables[id];
      made = wrapped(WrittenKind::let,
                     concat("let ", variable.name, ": ", name(variable.type), " = ",
                            to_text(protocol_, value)),
                     term.span, std::move(made));
    }
    return made;
  }

  /// If the term is the nest of options that `A{0,n}` becomes: A and n. Otherwise the term and 0.
  std::pair<TermId, std::size_t> optional_copies(TermId id) const {
    if (terms_[id].kind != Term::Kind::option) return {id, 0};
    const TermId inner = terms_[id].operands.front();
    if (terms_[inner].kind != Term::Kind::sequence) return {inner, 1};
    const TermId body = terms_[inner].operands.front();
    std::size_t count = 1;
    for (TermId at = inner; at != body; ++count) {
      const Term& pair = terms_[at];
      if (pair.kind != Term::Kind::sequence || pair.operands.size() != 2 ||
          pair.operands.front() != body || terms_[pair.operands.back()].kind != Term::Kind::option)
        return {inner, 1};
      at = terms_[pair.operands.back()].operands.front();
    }
    return {body, count};
  }

  /// Takes from the front of `rest` the copies of one term, and returns it with their postfix.
  std::pair<TermId, std::string> take_copies(llvm::ArrayRef<TermId>& rest) const {
    const TermId body = optional_copies(rest.front()).first;
    const std::size_t least = rest.take_while([&](TermId id) { return id == body; }).size();
    rest = rest.drop_front(least);
    if (!rest.empty()) {
      const Term& next = terms_[rest.front()];
      if (next.kind == Term::Kind::star && next.operands.front() == body) {
        rest = rest.drop_front();
        return {body, concat("{", least, ",}")};
      }
      if (const auto [other, more] = optional_copies(rest.front()); other == body) {
        rest = rest.drop_front();
        return {body, least + more == 1 ? "?" : concat("{", least, ",", least + more, "}")};
      }
    }
    return {body, least == 1 ? "" : concat("{", least, "}")};
  }

  WrittenType sequence(llvm::ArrayRef<TermId> rest, Span span, std::size_t depth) {
    WrittenType made{WrittenKind::sequence, span};
    while (!rest.empty()) {
      const auto [body, postfix] = take_copies(rest);
      WrittenType next = type_of(body, depth + 1);
      if (!postfix.empty()) {
        made.operands.push_back(wrapped(WrittenKind::repetition, postfix, span, std::move(next)));
      } else if (next.kind == WrittenKind::sequence) {
        std::ranges::move(next.operands, std::back_inserter(made.operands));
      } else {
        made.operands.push_back(std::move(next));
      }
    }
    return made.operands.size() == 1 ? std::move(made.operands.front()) : std::move(made);
  }

  const WritingOptions& options_;
  WrittenSpec spec_;
  Protocol& protocol_ = spec_.protocol;
  const IdVector<TermId, Term>& terms_ = protocol_.terms;
  DefinitionId root_;
  IdVector<TermId, bool> asserted_;
  IdVector<TermId, bool> reached_;
  IdVector<DefinitionId, std::size_t> uses_;
  IdVector<TermId, bool> is_recursive_;
  LetBindings bindings_;
  std::set<MessageId> inlined_;
  std::set<DefinitionId> unnamed_;
  llvm::StringMap<std::string> descriptions_;
  /// The definitions that what has been written calls, in the order of their first calls.
  llvm::SetVector<DefinitionId, std::vector<DefinitionId>, std::set<DefinitionId>> called_;
  std::size_t size_ = 0;
};

}  // namespace

WrittenSpec written_spec(const Protocol& protocol, const WritingOptions& options) {
  return SpecWriter(protocol, options).write();
}

}  // namespace gtc
