#include "compiler/frontend/scribble/read.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/frontend/scribble/flow.h"
#include "compiler/frontend/scribble/modules.h"
#include "compiler/frontend/scribble/parse.h"
#include "compiler/frontend/scribble/payloads.h"
#include "compiler/frontend/scribble/refinements.h"
#include "compiler/model/route.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::scribble {
namespace {

/// Every event needs a label, so Scribble's empty label is given this spelling.
constexpr std::string_view empty_label = "()";

std::vector<std::string> names_of_entries(const Syntax& syntax, Tree::FileContext* file) {
  std::vector<std::string> names;
  for (Tree::ProtocolContext* each : file->protocol()) {
    if (each->AUX() == nullptr) names.emplace_back(syntax.text(each->own));
  }
  return names;
}

template <class Map>
std::string suggest_key(std::string_view name, const Map& known, std::string otherwise) {
  return suggest(name, texts_of(known, &Map::value_type::first), std::move(otherwise));
}

/// Translates a global protocol and those that it calls, each once for each list of arguments.
/// Blocks are read backwards, so each statement knows what remains after it. Throws Failure at the
/// first error.
class Reader {
 public:
  Reader(Sources& sources, Modules& modules)
      : sources_(sources), modules_(modules), module_(&modules.root()) {}

  Protocol read(const std::string& name, bool is_nuscr, bool reads_payloads) && {
    Tree::ProtocolContext* entry = modules_.root().protocols.at(name);
    protocol_.name = name;
    Arguments own;
    for (Tree::NameContext* role : entry->roles)
      own.roles.push_back(protocol_.roles.add({std::string(text(role)), here(role)}));
    for (Tree::ParameterContext* each : entry->parameter())
      own.labels.emplace_back(each->SIG() != nullptr ? text(each->name()) : "");
    const DefinitionId main = instantiate({module_, entry}, own, std::nullopt).place;
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the calls
    for (std::size_t done = 0; done < calls_.size(); ++done) read_body(calls_[done]);
    check_choosers();
    order_messages();
    if (reads_payloads || refinements_.are_present()) add_payloads(protocol_, std::move(sendings_));
    flow_.finish(/*keeps_empty_loops=*/is_nuscr);
    protocol_.main = *flow_.jump_to(main, modules_.root().syntax.span(entry->own)).jump;
    refinements_.check_recursion(inner_calls_);
    name_by_routes(protocol_);
    protocol_.imports = modules_.imported_paths();
    return std::move(protocol_);
  }

 private:
  struct Arguments {
    std::vector<RoleId> roles;
    /// The label that is passed for each `sig` parameter. A `type` parameter gets "", since payload
    /// types do not affect the traces.
    std::vector<std::string> labels;

    auto operator<=>(const Arguments&) const = default;
  };

  struct Call;

  /// The role that acts first in a block. If the block starts with a call, `call` is set instead.
  /// Neither is set if the block is empty or starts with `continue`.
  struct Opening {
    std::optional<RoleId> role = {};
    Span span = {};
    Call* call = nullptr;
  };

  struct Call {
    Callee callee;
    Arguments arguments;
    DefinitionId place;
    InstanceId instance;
    Opening opening = {};
  };

  struct Block {
    Rest rest;
    Opening opening = {};
  };

  std::string_view text(const Node* node) const { return module_->syntax.text(node); }
  Span here(const Node* node) const {
    Span span = module_->syntax.span(node);
    span.instance = instance_;
    return span;
  }

  [[noreturn]] void fail(Code code, std::string message, const Node* node, std::string help) const {
    throw Failure(code, std::move(message), {{here(node)}}, std::move(help));
  }

  template <class Value>
  void declare(std::map<std::string_view, Value>& known, const char* kind, const Node* name,
               Value value) const {
    if (!known.emplace(text(name), std::move(value)).second)
      fail(Code::duplicate, concat("the ", kind, " ", ticked(text(name)), " is declared twice"),
           name, "rename one of them");
  }

  RoleId role(const Node* name) const {
    const auto found = roles_.find(text(name));
    if (found != roles_.end()) return found->second;
    fail(Code::undefined, concat("there is no role named ", ticked(text(name))), name,
         suggest_key(text(name), roles_, "add it to the protocol's roles"));
  }

  /// Counts the tokens of a protocol towards the limit, which is enough to read the largest file
  /// once.
  void spend(Tree::ProtocolContext* node) {
    steps_ += node->stop->getTokenIndex() - node->start->getTokenIndex();
    if (steps_ <= max_expansion_steps && calls_.size() <= max_instances) return;
    throw TooLarge("the protocol is too large once each `do` is written out",
                   "call protocols with fewer orders of their roles", {{here(node->own)}});
  }

  Call& instantiate(Callee callee, const Arguments& arguments, std::optional<Span> made_at) {
    const auto [entry, is_new] = known_calls_.try_emplace({callee.node, arguments});
    if (!is_new) return *entry->second;
    std::vector<std::string> words;
    llvm::copy_if(arguments.labels, std::back_inserter(words),
                  [](const std::string& label) { return !label.empty(); });
    for (const RoleId each : arguments.roles) words.push_back(protocol_.roles[each].name);
    const Syntax& syntax = callee.module->syntax;
    const std::string prefix = callee.module == &modules_.root() ? "" : callee.module->name + ".";
    const std::string name = shortened(
        concat(prefix, syntax.text(callee.node->own), "(", llvm::join(words, ", "), ")"), 200);
    const InstanceId instance = made_at ? sources_.add(Instance{name, *made_at}) : InstanceId::none;
    entry->second = &calls_.emplace_back(
        Call{callee, arguments, flow_.add_place(name, syntax.span(callee.node->own)), instance});
    return *entry->second;
  }

  void read_body(Call& call) {
    instance_ = call.instance;
    module_ = call.callee.module;
    Tree::ProtocolContext* node = call.callee.node;
    spend(node);
    roles_.clear();
    labels_.clear();
    for (const auto& [name, id] : llvm::zip(node->roles, call.arguments.roles))
      declare(roles_, "role", name, id);
    for (const auto& [parameter, label] : llvm::zip(node->parameter(), call.arguments.labels))
      declare(labels_, "parameter", parameter->name(), label);
    refinements_.read(*module_, node);
    Block body = read_block(node->block(), {});
    call.opening = body.opening;
    flow_.add_way(call.place, std::move(body.rest));
  }

  Block read_block(Tree::BlockContext* node, Rest after) {
    Block block{std::move(after)};
    for (Tree::StatementContext* statement : llvm::reverse(node->statements)) {
      if (auto* message = statement->message()) {
        add_message(message, block);
      } else if (auto* choice = statement->choice()) {
        add_choice(choice, block);
      } else if (auto* recursion = statement->recursion()) {
        add_recursion(recursion, block);
      } else if (auto* call = statement->call()) {
        add_call(call, block);
      } else {
        block = {jump_back(statement->continuing())};
      }
    }
    return block;
  }

  std::string label(Tree::SignatureContext* node) const {
    if (node->path() == nullptr) return std::string(empty_label);
    const std::string_view name = text(node->path()->name().back());
    const auto bound = node->payload() == nullptr ? labels_.find(name) : labels_.end();
    return bound != labels_.end() && !bound->second.empty() ? bound->second : std::string(name);
  }

  /// A message with several receivers becomes one message to each, in order.
  void add_message(Tree::MessageContext* node, Block& block) {
    const RoleId sender = role(node->sender);
    const std::string name = label(node->signature());
    for (Tree::NameContext* written : llvm::reverse(node->receivers)) {
      const RoleId receiver = role(written);
      if (receiver == sender)
        fail(Code::invalid, "a role cannot send a message to itself", written,
             "name another receiver");
      const auto [entry, is_new] =
          messages_.try_emplace({name, sender, receiver}, id_at<MessageId>(messages_.size()));
      if (is_new)
        protocol_.messages.add({.name = name,
                                .span = here(node),
                                .labels = {{name}},
                                .from = sender,
                                .to = {receiver}});
      // The message takes over the assignments of a jump that follows it at once. A `let` would
      // give each `continue` a state of its own.
      const ActionId after = block.rest.steps.empty()
                                 ? std::exchange(block.rest.on_jump, ActionId::none)
                                 : ActionId::none;
      block.rest.steps.push_back(protocol_.terms.add(
          {.kind = Term::Kind::message, .span = here(node), .message = entry->second}));
      sendings_.push_back({block.rest.steps.back(), &refinements_.payload_of(node),
                           /*is_copy=*/written != node->receivers.front(), after});
    }
    block.opening = {sender, here(node->sender)};
  }

  static std::string name_at(const char* what, const Node* node) {
    return concat(what, "@", node->start->getLine());
  }

  void add_choice(Tree::ChoiceContext* node, Block& block) {
    const Opening subject{role(node->name()), here(node->name())};
    const Rest after = flow_.shared(std::move(block.rest), name_at("after", node), subject.span);
    const DefinitionId place = flow_.add_place(name_at("choice", node), subject.span);
    check_payloads(node);
    for (Tree::BlockContext* each : node->block()) {
      Block branch = read_block(each, after);
      choices_.emplace_back(subject, branch.opening);
      flow_.add_way(place, std::move(branch.rest));
    }
    block = {flow_.jump_to(place, subject.span), subject};
  }

  /// Rejects branches whose first messages differ only in their payloads. Events carry no payload
  /// types, so a monitor could not tell such branches apart.
  void check_payloads(Tree::ChoiceContext* node) const {
    std::map<std::pair<std::string, std::string_view>, std::vector<std::string>> seen;
    for (Tree::BlockContext* branch : node->block()) {
      Tree::MessageContext* first =
          branch->statements.empty() ? nullptr : branch->statements.front()->message();
      Tree::PayloadContext* payload = first != nullptr ? first->signature()->payload() : nullptr;
      if (payload == nullptr) continue;
      std::vector<std::string> types;
      for (Tree::ItemContext* item : payload->item()) types.push_back(item->path()->getText());
      const std::string name = label(first->signature());
      if (seen.try_emplace({name, text(first->receivers.front())}, types).first->second != types)
        fail(Code::invalid,
             concat("two branches start with ", ticked(name), ", with different payloads"), payload,
             "give them different labels");
    }
  }

  void add_recursion(Tree::RecursionContext* node, Block& block) {
    for (Tree::VariableContext* variable : node->variable()) {
      for (const Tree::NameContext* name : variable->roles) role(name);
    }
    if (node->block()->statements.empty()) return;
    const Span span = here(node->name());
    const Rest after = flow_.shared(std::move(block.rest), name_at("after", node), span);
    const DefinitionId place = flow_.add_place(std::string(text(node->name())), span);
    loops_.emplace_back(text(node->name()), place);
    Block body = read_block(node->block(), after);
    loops_.pop_back();
    flow_.add_way(place, std::move(body.rest));
    flow_.set_exit(place, after);
    block = {enter_loop(place, span, node), body.opening};
  }

  /// The jump that a `rec` or a `continue` makes.
  Rest enter_loop(DefinitionId place, Span span, const Node* statement) {
    Rest jump = flow_.jump_to(place, span);
    jump.on_jump = refinements_.assignments_of(statement);
    return jump;
  }

  Rest jump_back(Tree::ContinuingContext* node) {
    const std::string_view name = text(node->name());
    for (const auto& [own, place] : llvm::reverse(loops_)) {
      if (own == name) return enter_loop(place, here(node), node);
    }
    fail(Code::undefined, concat("this is in no `rec` named ", ticked(name)), node->name(),
         suggest_key(name, loops_, concat("put `rec ", name, " { ... }` around it")));
  }

  void add_call(Tree::CallContext* node, Block& block) {
    const Callee callee = modules_.find(*module_, node->path(), here(node->path()));
    Tree::ProtocolContext* called = callee.node;
    const std::vector<Tree::ParameterContext*> parameters = called->parameter();
    const std::vector<Tree::SignatureContext*> given = node->signature();
    if (node->roles.size() != called->roles.size() || given.size() != parameters.size()) {
      fail(Code::invalid,
           concat(callee.module->syntax.text(called->own), " takes ",
                  counted(called->roles.size(), "role"),
                  parameters.empty() && given.empty()
                      ? ""
                      : " and " + counted(parameters.size(), "argument")),
           node, "give it just those");
    }
    Arguments arguments;
    std::set<RoleId> distinct;
    for (Tree::NameContext* name : node->roles) {
      arguments.roles.push_back(role(name));
      if (!distinct.insert(arguments.roles.back()).second)
        fail(Code::invalid, concat("the role ", ticked(text(name)), " is passed twice"), name,
             "each role of the protocol needs a different one");
    }
    for (const auto& [parameter, argument] : llvm::zip(parameters, given))
      arguments.labels.push_back(parameter->SIG() != nullptr ? label(argument) : "");

    Call& call = instantiate(callee, arguments, here(node));
    const Rest jump = flow_.jump_to(call.place, here(node));
    if (block.rest.steps.empty() && !block.rest.jump) {
      block.rest = jump;
    } else {
      block.rest.steps.push_back(*jump.jump);
      inner_calls_.push_back({*jump.jump, node});
    }
    block.opening = {.call = &call};
  }

  /// Follows an opening through calls to the role that acts first, and caches the answer in each
  /// call that it passes.
  static Opening resolved(Opening opening) {
    std::vector<Call*> passed;
    while (opening.call != nullptr) {
      passed.push_back(opening.call);
      opening = std::exchange(passed.back()->opening, {});
    }
    for (Call* call : passed) call->opening = opening;
    return opening;
  }

  void check_choosers() const {
    for (const auto& [subject, opening] : choices_) {
      const Opening first = resolved(opening);
      if (!first.role || first.role == subject.role) continue;
      const std::string& chooser = protocol_.roles[*subject.role].name;
      const std::string& other = protocol_.roles[*first.role].name;
      throw Failure(
          Code::invalid,
          concat(chooser, " makes this choice, but ", other, " acts first in a branch of it"),
          {{subject.span}, {first.span, concat(other, " cannot know of the choice yet")}},
          concat("start each branch with a message from ", chooser));
    }
  }

  /// Renumbers the messages in the order of the text, since they were found backwards.
  void order_messages() {
    IdVector<MessageId, Message> ordered;
    std::map<MessageId, MessageId> numbers;
    std::vector<Term*> uses;
    for (Term& term : llvm::reverse(protocol_.terms)) {
      if (term.kind == Term::Kind::message) uses.push_back(&term);
    }
    std::ranges::stable_sort(uses, {}, [](const Term* term) { return term->span; });
    for (Term* use : uses) {
      const auto [entry, is_new] =
          numbers.try_emplace(use->message, id_at<MessageId>(ordered.size()));
      if (is_new)
        ordered[ordered.add(std::move(protocol_.messages[use->message]))].span = use->span;
      use->message = entry->second;
    }
    protocol_.messages = std::move(ordered);
  }

  Sources& sources_;
  Modules& modules_;

  Protocol protocol_;
  Flow flow_{protocol_};
  Refinements refinements_{sources_, protocol_};
  std::vector<Sending> sendings_;
  std::vector<InnerCall> inner_calls_;
  std::map<std::tuple<std::string, RoleId, RoleId>, MessageId> messages_;
  std::deque<Call> calls_;
  std::map<std::pair<Tree::ProtocolContext*, Arguments>, Call*> known_calls_;
  /// Each choice's subject, with the opening of one of its branches.
  std::vector<std::pair<Opening, Opening>> choices_;
  std::size_t steps_ = 0;

  // The state of the call that is being read.
  const Module* module_;
  InstanceId instance_ = InstanceId::none;
  std::map<std::string_view, RoleId> roles_;
  std::map<std::string_view, std::string> labels_;
  std::vector<std::pair<std::string_view, DefinitionId>> loops_;
};

std::string choose_protocol(const Syntax& syntax, Tree::FileContext* file, const std::string& path,
                            const std::string& wanted) {
  const auto is_wanted = [&](Tree::ProtocolContext* each) {
    return syntax.text(each->own) == wanted;
  };
  if (llvm::any_of(file->protocol(), is_wanted)) return wanted;
  const std::vector<std::string> names = names_of_entries(syntax, file);
  if (names.size() == 1 && wanted.empty()) return names.front();
  if (names.empty() && wanted.empty()) {
    throw Failure(Code::undefined, "the file has no global protocol that is not `aux`",
                  {{syntax.span(file->start)}},
                  "declare one, or name an `aux` one with `--protocol`");
  }
  throw no_such_protocol(path, wanted, names);
}

/// Warns of messages that can never happen, such as those after an endless loop. A message in the
/// text counts as reached if any of its instances is.
void warn_of_unreached(const Protocol& protocol, Diagnostics& diagnostics) {
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  std::map<Span, bool> is_reached;
  for (const TermId id : protocol.terms.ids()) {
    if (protocol.terms[id].kind == Term::Kind::message)
      is_reached[protocol.terms[id].span.as_written()] |= reached[id];
  }
  for (const auto& [span, is_live] : is_reached) {
    if (is_live) continue;
    diagnostics.report(Code::dead, "this message can never happen", {{span}},
                       "look for a `continue` or an endless loop before it, or remove it");
  }
}

}  // namespace

std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs, bool is_nuscr,
                             Diagnostics& diagnostics) try {
  if (!check_is_text(sources, file, diagnostics)) return std::nullopt;
  refuse_settings(inputs, "a Scribble protocol");
  Modules modules(sources, file, inputs);
  const Module& root = modules.root();
  Protocol protocol =
      Reader(sources, modules)
          .read(choose_protocol(root.syntax, root.tree, sources[file].name(), inputs.protocol),
                is_nuscr, inputs.reads_payloads);
  diagnostics.allow(Code::nondeterministic);
  warn_of_unreached(protocol, diagnostics);
  return protocol;
} catch (const Failure& failure) {
  diagnostics.report(failure.diagnostic());
  return std::nullopt;
}

std::vector<std::string> entry_points(const Sources& sources, FileId file) try {
  if (Diagnostics ignored; !check_is_text(sources, file, ignored)) return {};
  Syntax syntax(sources, file);
  return names_of_entries(syntax, syntax.parse_file());
} catch (const Failure&) {
  return {};
}

}  // namespace gtc::scribble
