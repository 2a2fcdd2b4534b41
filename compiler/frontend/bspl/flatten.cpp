#include "compiler/frontend/bspl/flatten.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

class Flattener {
 public:
  Flattener(const std::vector<Declaration>& declarations, Sources& sources,
            Diagnostics& diagnostics)
      : sources_(sources), diagnostics_(diagnostics) {
    for (const Declaration& each : declarations) declared_[each.name.text].push_back(&each);
  }

  std::optional<Protocol> run(const Declaration& entry) && {
    protocol_.name = entry.name.text;
    protocol_.span = entry.name.span;
    if (is_usable(entry)) expand(entry, {}, InstanceId::none);
    if (!has_error_) disambiguate_fields();
    return has_error_ ? std::nullopt : std::optional(std::move(protocol_));
  }

 private:
  /// One expansion of a protocol, for the entry point or for one reference.
  struct Frame {
    const Declaration& declaration;
    InstanceId instance;
    Scope scope = {};
    /// The index of `scope` in Protocol::scopes, once a query needs it there.
    std::optional<std::size_t> kept_as = {};
    /// The log field names of the arguments. A new parameter must not take one of these as its
    /// field.
    std::set<std::string> passed_fields = {};

    bool is_splee() const { return !declaration.publics.front().is_static_role; }
    Span at(Span span) const { return {span.file, span.begin, span.end, instance}; }
  };

  void fail(Code code, std::string message, std::vector<Mark> marks, std::string help) {
    has_error_ = true;
    diagnostics_.report(code, std::move(message), std::move(marks), std::move(help));
  }

  /// Whether the protocol parsed and has a unique name. If not, this reports why, once.
  bool is_usable(const Declaration& declaration) {
    const std::vector<const Declaration*>& alike = declared_[declaration.name.text];
    if (alike.size() == 1 && !declaration.error) return true;
    has_error_ = true;
    if (!unusable_.insert(&declaration).second) return false;
    if (declaration.error) {
      diagnostics_.report(*declaration.error);
    } else {
      fail(Code::duplicate,
           concat("the protocol ", ticked(declaration.name.text), " is declared twice"),
           {{alike[1]->name.span}, {alike[0]->name.span, "first here"}}, "rename one of them");
    }
    return false;
  }

  /// "Did you mean ...?", or `otherwise`. The search is skipped if the diagnostic will not be
  /// shown.
  std::string suggestion(Code code, const Frame& frame, const Name& name, bool is_role,
                         std::string otherwise) const {
    std::vector<std::string> names;
    if (!diagnostics_.wants(code)) return otherwise;
    for (const auto& [own, id] : frame.scope.parameters) {
      if (protocol_.parameters[id].is_role == is_role) names.push_back(own);
    }
    return suggest(name.text, names, std::move(otherwise));
  }

  ParameterId add_parameter(Frame& frame, const Name& name) {
    std::string unique = name.text;
    while (!names_.try_emplace(unique, 1).second)
      unique = concat(name.text, "-", ++names_[name.text]);
    const std::string& field = frame.passed_fields.contains(name.text) ? unique : name.text;
    return protocol_.parameters.add({unique, field, frame.at(name.span)});
  }

  void declare(Frame& frame, const Item& item, std::optional<ParameterId> argument) {
    if (frame.scope.parameters.contains(item.name.text)) {
      fail(Code::duplicate, concat(ticked(item.name.text), " is declared twice"),
           {{frame.at(item.name.span)}}, "remove or rename one of them");
      return;
    }
    if (item.is_set && !item.is_role)
      fail(Code::invalid, concat(item.name.text, " is a set, but no role"), {{frame.at(item.span)}},
           "only a role can be a set, so add `role`");
    const ParameterId id = argument ? *argument : add_parameter(frame, item.name);
    frame.scope.parameters.emplace(item.name.text, id);
    Parameter& parameter = protocol_.parameters[id];
    parameter.is_key |= item.is_key && (!argument || item.adornment == Adornment::out);
    if (argument) return;
    parameter.is_role = item.is_role;
    parameter.is_set = item.is_set;
    parameter.is_static_role = item.is_static_role;
  }

  void declare_publics(Frame& frame, llvm::ArrayRef<ParameterId> arguments) {
    const Declaration& declaration = frame.declaration;
    for (const auto& each : llvm::enumerate(declaration.publics)) {
      const Item& item = each.value();
      declare(frame, item,
              arguments.empty() ? std::nullopt : std::optional(arguments[each.index()]));
      if (!item.adornment && !item.is_static_role)
        fail(Code::invalid, concat("the public parameter ", item.name.text, " has no adornment"),
             {{frame.at(item.name.span)}}, "put `in`, `out`, `nil`, `any` or `opt` before it");
      if (!arguments.empty()) continue;
      Parameter& parameter = protocol_.parameters[frame.scope.parameters.at(item.name.text)];
      parameter.is_public = true;
      parameter.adornment = item.adornment.value_or(Adornment::any);
    }
    if (llvm::none_of(declaration.publics, [](const Item& item) { return item.is_key; }))
      fail(Code::invalid, concat(declaration.name.text, " has no public key"),
           {{frame.at(declaration.name.span)}},
           "put `key` after the parameter that identifies an enactment");
  }

  /// As in BSPL's reference implementation, a parameter that is public stays so if it is listed as
  /// private too.
  void declare_privates(Frame& frame) {
    std::set<std::string_view> publics;
    for (const Item& item : frame.declaration.publics) {
      if (!item.is_role) publics.insert(item.name.text);
    }
    for (const Item& item : frame.declaration.privates) {
      if (item.is_role || item.is_set || !publics.contains(item.name.text)) {
        declare(frame, item, std::nullopt);
      } else if (item.is_key) {
        protocol_.parameters[frame.scope.parameters.at(item.name.text)].is_key = true;
      }
    }
  }

  ParameterId parameter(Frame& frame, const Name& name) {
    const auto found = frame.scope.parameters.find(name.text);
    if (found != frame.scope.parameters.end()) return found->second;
    diagnostics_.report(
        Code::undeclared, concat(ticked(name.text), " is not declared, and is taken to be private"),
        {{frame.at(name.span)}},
        suggestion(Code::undeclared, frame, name, false, "list it after `private`"));
    return frame.scope.parameters[name.text] = add_parameter(frame, name);
  }

  std::optional<ParameterId> role(const Frame& frame, const Name& name) {
    const auto found = frame.scope.parameters.find(name.text);
    if (found == frame.scope.parameters.end()) {
      fail(Code::undefined, concat("there is no role named ", ticked(name.text)),
           {{frame.at(name.span)}},
           suggestion(Code::undefined, frame, name, true,
                      frame.is_splee() ? "declare it with the qualifier `role`"
                                       : "list it after `roles`"));
    } else if (!protocol_.parameters[found->second].is_role) {
      fail(Code::invalid, concat(name.text, " is a parameter, but no role"),
           {{frame.at(name.span)}, {protocol_.parameters[found->second].span, "declared here"}},
           frame.is_splee() ? "give it the qualifier `role`" : "name one of the `roles`");
    } else {
      return found->second;
    }
    return std::nullopt;
  }

  /// Applies the item's `map` and `subrole`, unless a caller has already given the parameter its
  /// own.
  void constrain(Frame& frame, const Item& item) {
    const ParameterId id = frame.scope.parameters.at(item.name.text);
    std::vector<ParameterId> map;
    map.reserve(item.map.size());
    for (const Name& each : item.map) map.push_back(parameter(frame, each));
    std::erase_if(map, [&](ParameterId each) { return protocol_.parameters[each].is_static_role; });
    if (protocol_.parameters[id].map.empty()) protocol_.parameters[id].map = std::move(map);

    const std::optional<ParameterId> set =
        item.superrole ? role(frame, *item.superrole) : std::nullopt;
    if (!set || protocol_.parameters[id].is_static_role || protocol_.parameters[id].superrole)
      return;
    if (protocol_.parameters[*set].is_set) {
      protocol_.parameters[id].superrole = set;
      return;
    }
    fail(Code::invalid,
         concat(item.name.text, " is a subrole of ", item.superrole->text, ", which is no set"),
         {{frame.at(item.superrole->span)}, {protocol_.parameters[*set].span, "declared here"}},
         concat("give ", item.superrole->text, " the qualifier `set`"));
  }

  /// Adds a use to the schema. A reference may pass one argument for two parameters, so a message
  /// can have it twice, and the adornments must then agree.
  void add_use(Schema& schema, std::map<ParameterId, Use>& seen, Use use) {
    if (protocol_.parameters[use.parameter].is_static_role) return;
    const auto [earlier, is_new] = seen.emplace(use.parameter, use);
    if (is_new) schema.uses.push_back(use);
    const Adornment first = earlier->second.adornment;
    if (use.adornment == first || (use.adornment == Adornment::any && first != Adornment::nil))
      return;
    fail(Code::invalid,
         concat(schema.name, " has ", protocol_.parameters[use.parameter].name, " as `",
                name(first), "` and as ",
                use.adornment == Adornment::any ? "its sender" : ticked(name(use.adornment))),
         {{use.span}, {earlier->second.span}}, "keep one of the two");
  }

  void add_payload(Frame& frame, const Reference& message, Schema& schema,
                   std::map<ParameterId, Use>& seen) {
    for (const Item& item : message.items) {
      const ParameterId id = parameter(frame, item.name);
      Parameter& used = protocol_.parameters[id];
      if (used.is_static_role && !frame.is_splee())
        fail(Code::invalid, concat(item.name.text, " is a role, and no parameter"),
             {{frame.at(item.span)}},
             "only Splee's roles, declared under `public`, can be passed on");
      used.is_key |= item.is_key && item.adornment == Adornment::out;
      add_use(schema, seen, {id, item.adornment.value(), frame.at(item.span)});
    }
    schema.payload_size = schema.uses.size();
  }

  void add_receiver(const Frame& frame, const Item& item, Schema& schema,
                    std::map<ParameterId, Use>& seen) {
    const std::optional<ParameterId> id = role(frame, item.name);
    if (!id) return;
    if (item.adornment == Adornment::nil || (frame.is_splee() && !item.adornment))
      fail(Code::invalid, concat("the receiver ", item.name.text, " must be `in` or `out`"),
           {{frame.at(item.span)}}, "write `out` if the sender chooses it here, and else `in`");
    if (!llvm::is_contained(schema.receivers, *id)) schema.receivers.push_back(*id);
    add_use(schema, seen, {*id, item.adornment.value_or(Adornment::in), frame.at(item.span)});
  }

  void add_message(Frame& frame, const Reference& message, const Name& from) {
    const std::optional<ParameterId> sender = role(frame, from);
    Schema schema{message.name.text, frame.at(message.name.span), sender.value_or(ParameterId())};
    std::map<ParameterId, Use> seen;
    add_payload(frame, message, schema, seen);
    for (const Item& item : message.receivers) add_receiver(frame, item, schema, seen);
    if (!sender) return;
    if (protocol_.parameters[*sender].is_set)
      fail(Code::invalid, concat("the sender ", from.text, " is a set"),
           {{frame.at(from.span)}, {protocol_.parameters[*sender].span, "declared here"}},
           concat("declare a role for one member, as in `I key subrole ", from.text, "`"));
    add_use(schema, seen, {*sender, Adornment::any, frame.at(from.span)});
    if (const std::optional<Span> query = message.query) {
      if (!frame.kept_as) frame.kept_as = protocol_.scopes.size();
      protocol_.scopes.resize(std::max(protocol_.scopes.size(), *frame.kept_as + 1));
      schema.query = {frame.at(*query), std::string(sources_[query->file].text(*query)),
                      *frame.kept_as};
    }
    protocol_.schemas.add(std::move(schema));
  }

  const Declaration* callee(const Frame& frame, const Reference& call) {
    const auto found = declared_.find(call.name.text);
    if (found == declared_.end()) {
      std::vector<std::string> names;
      if (diagnostics_.wants(Code::undefined))
        llvm::append_range(names, llvm::make_first_range(declared_));
      fail(Code::undefined, concat("there is no protocol named ", ticked(call.name.text)),
           {{frame.at(call.name.span)}}, suggest(call.name.text, names, "declare it in this file"));
      return nullptr;
    }
    const Declaration* called = found->second.front();
    if (const auto cycle = std::ranges::find(callers_, called); cycle != callers_.end()) {
      const auto chain = texts_of(std::span(cycle + 1, callers_.end()),
                                  [](const Declaration* each) { return each->name.text; });
      fail(Code::invalid,
           concat(called->name.text, " refers to itself",
                  chain.empty() ? "" : ", through " + abridged(chain, 8)),
           {{frame.at(call.name.span)}}, "to repeat something, give it a key of its own");
      return nullptr;
    }
    return is_usable(*called) ? called : nullptr;
  }

  std::optional<ParameterId> argument(Frame& frame, const Item& given, const Item& wanted) {
    const std::optional<ParameterId> id =
        wanted.is_role ? role(frame, given.name) : parameter(frame, given.name);
    if (!id) return id;
    const auto mismatch = [&](std::string message) {
      fail(Code::invalid, std::move(message), {{frame.at(given.span)}, {wanted.span, "for this"}},
           "arguments go by position: the roles first, and then the public parameters");
      return std::nullopt;
    };
    const Parameter& passed = protocol_.parameters[*id];
    if (passed.is_role && !wanted.is_role)
      return mismatch(concat("the role ", given.name.text, " is passed for a parameter"));
    if (passed.is_set != wanted.is_set)
      return mismatch(concat(given.name.text, passed.is_set ? " is a set" : " is no set",
                             ", unlike ", wanted.name.text));
    const Adornment own = given.adornment.value_or(Adornment::any);
    const Adornment other = wanted.adornment.value_or(Adornment::any);
    if (own != other && own != Adornment::any && other != Adornment::any)
      return mismatch(concat(given.name.text, " is passed as `", name(own), "`, but is taken as `",
                             name(other), "`"));
    return id;
  }

  void add_call(Frame& frame, const Reference& call) {
    const Declaration* called = callee(frame, call);
    if (called == nullptr) return;
    if (call.items.size() != called->publics.size()) {
      const auto names = texts_of(called->publics, [](const Item& each) { return each.name.text; });
      fail(Code::invalid,
           concat(called->name.text, " takes ", counted(names.size(), "argument"), ", and not ",
                  call.items.size()),
           {{frame.at(call.span)}}, "pass one for each of " + abridged(names, 20));
      return;
    }
    std::vector<ParameterId> arguments;
    std::vector<std::string> names;
    for (const auto& [given, wanted] : llvm::zip(call.items, called->publics)) {
      if (const std::optional<ParameterId> id = argument(frame, given, wanted))
        arguments.push_back(*id);
      names.push_back(given.name.text);
    }
    if (arguments.size() < names.size()) return;
    if (callers_.size() == max_nesting)
      throw TooLarge(concat("references nest more than ", max_nesting, " deep"),
                     "write some of the protocols as one", {{frame.at(call.name.span)}});
    const std::string title = concat(called->name.text, "(", abridged(names, 12), ")");
    expand(*called, arguments, sources_.add(Instance{title, frame.at(call.name.span)}));
  }

  /// If two messages would look alike in a log although they carry different parameters, gives the
  /// later one's parameters their unique names as field names.
  void disambiguate_fields() {
    using Fields = std::map<std::string, ParameterId>;
    std::map<
        std::tuple<std::string, ParameterId, std::vector<ParameterId>, std::vector<std::string>>,
        Fields>
        first;
    std::vector<ParameterId> renamed;
    for (const Schema& schema : protocol_.schemas) {
      Fields fields;
      for (const Use& use : schema.payload()) {
        if (use.is_carried()) fields[protocol_.parameters[use.parameter].field] = use.parameter;
      }
      const auto names = std::views::keys(fields);
      const Fields& alike =
          first
              .try_emplace(
                  {schema.name, schema.sender, schema.receivers, {names.begin(), names.end()}},
                  fields)
              .first->second;
      for (const auto& [field, id] : fields) {
        if (alike.at(field) != id) renamed.push_back(id);
      }
    }
    for (const ParameterId id : renamed)
      protocol_.parameters[id].field = protocol_.parameters[id].name;
  }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ <= max_expansion_steps) return;
    throw TooLarge("the protocol is too large once each reference is written out",
                   "verify its parts one at a time", {{protocol_.span}});
  }

  void expand(const Declaration& declaration, llvm::ArrayRef<ParameterId> arguments,
              InstanceId instance) {
    Frame frame{declaration, instance};
    frame.scope.begin = id_at<SchemaId>(protocol_.schemas.size());
    for (const ParameterId each : arguments)
      frame.passed_fields.insert(protocol_.parameters[each].field);
    declare_publics(frame, arguments);
    declare_privates(frame);
    for (const Item& item : llvm::concat<const Item>(declaration.publics, declaration.privates)) {
      spend(1 + item.map.size());
      constrain(frame, item);
    }
    callers_.push_back(&declaration);
    for (const Reference& each : declaration.references) {
      spend(1 + each.items.size() + each.receivers.size() +
            (each.query ? each.query->end - each.query->begin : 0));
      if (each.sender) {
        add_message(frame, each, *each.sender);
      } else {
        add_call(frame, each);
      }
    }
    callers_.pop_back();
    frame.scope.end = id_at<SchemaId>(protocol_.schemas.size());
    if (frame.kept_as) protocol_.scopes[*frame.kept_as] = std::move(frame.scope);
  }

  Sources& sources_;
  Diagnostics& diagnostics_;
  std::map<std::string, std::vector<const Declaration*>> declared_;
  std::set<const Declaration*> unusable_;
  std::vector<const Declaration*> callers_;
  /// How many parameters were declared with each name, from which unique names like `id-2` are
  /// made.
  llvm::StringMap<std::size_t> names_;
  Protocol protocol_;
  std::size_t steps_ = 0;
  bool has_error_ = false;
};

}  // namespace

std::optional<Protocol> flatten(const std::vector<Declaration>& declarations,
                                const Declaration& entry, Sources& sources,
                                Diagnostics& diagnostics) {
  return Flattener(declarations, sources, diagnostics).run(entry);
}

}  // namespace gtc::bspl
