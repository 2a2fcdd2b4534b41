#include "monitor/learn/draft.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "compiler/printer/names.h"
#include "compiler/support/text.h"

namespace gtc::learn {
namespace {

/// A part whose names are longer than this together becomes a definition, unless it is the whole.
constexpr std::size_t most_inline_width = 50;
constexpr std::size_t longest_name = 40;

/// The words of a label, in lower case: `Send Fine`, `send.fine` and `sendFine` have the same.
std::vector<std::string> words_in_label(std::string_view label) {
  std::vector<std::string> words;
  std::size_t length = 0;
  char before = ' ';
  for (const char c : label) {
    const bool is_hump = c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z';
    const bool starts_word = llvm::isAlnum(c) && (!llvm::isAlnum(before) || is_hump);
    if (length >= (starts_word ? longest_name : 2 * longest_name)) break;
    if (starts_word) words.emplace_back();
    if (llvm::isAlnum(c)) words.back() += llvm::toLower(c);
    length += llvm::isAlnum(c) || starts_word ? 1U : 0U;
    before = c;
  }
  return words;
}

/// A label that can be a name is its own, so that the declaration need not repeat it.
std::string name_for(const LearnedMessage& message) {
  if (message.label.empty()) return "other";
  std::string name =
      is_name(message.label) ? message.label : llvm::join(words_in_label(message.label), "_");
  if (message.is_by_performative) name += "_" + message.route.performative;
  if (message.is_by_agents) name += "_from_" + message.route.from;
  return is_name(name) ? name : name_from(name);
}

class DraftWriter {
 public:
  DraftWriter(const LearnedMessages& messages, const Observed& observed)
      : messages_(messages), observed_(observed) {}

  Draft write(const Tree& tree, const std::string& title) {
    const bool starts_name = !title.empty() && llvm::isAlpha(title.front());
    protocol_.name = type_name_from(starts_name ? title : "Log " + title);
    const DefinitionId main = protocol_.definitions.add({names_.unique("main"), {}});
    add_messages(leaves_of(tree));
    for (const std::string& role : observed_.given_roles) role_named(role);
    const TermId body = write_inline(tree).term;
    protocol_.definitions[main].body = body;
    protocol_.main =
        protocol_.terms.add({.kind = Term::Kind::reference, .span = {}, .definition = main});
    return std::move(draft_);
  }

 private:
  /// A term, and the length of the names in its text.
  struct Written {
    TermId term;
    std::size_t width;
  };

  void add_messages(Activities used) {
    draft_.message_of.resize(messages_.all.size());
    for (const Activity each : used)
      draft_.message_of[each] = protocol_.messages.add(message_for(messages_.all[each]));
    if (!messages_.all.back().label.empty() || !draft_.message_of.back()) return;
    const MessageId other = *draft_.message_of.back();
    for (const MessageId id : protocol_.messages.ids()) {
      if (id != other) protocol_.messages[other].except.push_back(id);
    }
  }

  Message message_for(const LearnedMessage& learned) {
    Message message{names_.unique(name_for(learned)), {}, {{learned.label, learned.label.empty()}}};
    std::vector<const Delays*> delays;
    llvm::transform(learned.kinds, std::back_inserter(delays),
                    [&](EventKindId id) { return &observed_.kinds[id].delays; });
    const std::string delay = Delays::describe(delays);
    message.description = counted(learned.count, "event");
    if (!delay.empty()) message.description += (learned.count > 1 ? ", usually " : ", ") + delay;
    message.description += ".";
    if (learned.label.empty()) {
      message.description += "\nThe labels that are too many or too long to have messages.";
    } else {
      add_route(learned, message);
      add_fields(learned, message);
    }
    return message;
  }

  void add_route(const LearnedMessage& learned, Message& message) {
    const auto& [from, to, performative] = learned.route;
    if (!from.empty()) message.from = role_named(from);
    for (const llvm::StringRef name : llvm::split(to, monitor::Cell::item_end)) {
      if (!name.empty()) message.to.push_back(role_named(name));
    }
    std::ranges::sort(message.to);
    if (!performative.empty()) message.performative = performative;
    const auto varies = [&](std::string EventRoute::* part) {
      return (learned.route.*part).empty() && llvm::any_of(learned.kinds, [&](EventKindId id) {
               return !(observed_.kinds[id].route.*part).empty();
             });
    };
    if (varies(&EventRoute::from)) message.description += "\nIts sender varies.";
    if (varies(&EventRoute::to)) message.description += "\nIts receiver varies.";
  }

  void add_fields(const LearnedMessage& learned, Message& message) const {
    std::vector<std::string> untyped;
    for (std::size_t field = 0; field < observed_.fields.size(); ++field) {
      FieldTypes types;
      for (const EventKindId id : learned.kinds) types.merge(observed_.kinds[id].fields[field]);
      if (types.count() == 0) continue;
      const std::string& name = observed_.fields[field];
      if (std::optional<FieldPattern> pattern = types.pattern(name, learned.count)) {
        message.fields.push_back(std::move(*pattern));
      } else {
        untyped.push_back(printable(ticked(name)));
      }
    }
    if (!untyped.empty())
      message.description += concat("\nNo one type fits ", listed(untyped, "or"), ".");
  }

  RoleId role_named(llvm::StringRef name) {
    const auto [entry, is_new] = roles_.try_emplace(name);
    if (is_new) entry->second = protocol_.roles.add({name.str(), {}});
    return entry->second;
  }

  TermId add_term(Term::Kind kind, llvm::ArrayRef<TermId> operands) {
    return protocol_.terms.add({kind, {}, {operands.begin(), operands.end()}});
  }

  /// Writes a part of a larger type. A part that `is_written_twice` gets a name however short.
  Written write_part(const Tree& tree, bool is_written_twice = false) {
    const Written written = write_inline(tree);
    const bool is_wanted = is_written_twice
                               ? leaves_of(tree).size() > 1
                               : written.width > most_inline_width && tree.parts.size() > 1;
    if (!is_wanted || protocol_.terms[written.term].kind == Term::Kind::reference) return written;
    const std::string name = names_.unique(definition_name(tree));
    const DefinitionId id = protocol_.definitions.add({name, {}, written.term});
    if (tree.count > 1)
      protocol_.doc_comments.push_back({name, concat("Taken ", counted(tree.count, "time"), ".")});
    return {protocol_.terms.add({.kind = Term::Kind::reference, .span = {}, .definition = id}),
            name.size()};
  }

  /// A part is named after its first message and its operator.
  std::string definition_name(const Tree& tree) const {
    const std::string first =
        type_name_from(protocol_.messages[*draft_.message_of[leaves_of(tree).front()]].name);
    if (tree.kind == Tree::Kind::choice) return first + "OrOther";
    if (tree.kind == Tree::Kind::fork) return first + "Fork";
    return first + (tree.kind == Tree::Kind::sequence ? "Steps" : "Loop");
  }

  Written write_inline(const Tree& tree) {
    using enum Tree::Kind;
    if (tree.kind == nothing) return {add_term(Term::Kind::end, {}), 0};
    if (tree.kind == leaf) {
      const MessageId id = *draft_.message_of[tree.activity];
      return {protocol_.terms.add({.kind = Term::Kind::message, .span = {}, .message = id}),
              protocol_.messages[id].name.size()};
    }
    if (tree.kind == option) {
      const Written part = write_part(is_star(tree) ? tree.parts[0].parts[0] : tree.parts[0]);
      return {add_term(is_star(tree) ? Term::Kind::star : Term::Kind::option, part.term),
              part.width};
    }
    if (tree.kind == repeat) {
      // The printer writes this as `A{1,}`.
      const Written part = write_part(tree.parts[0]);
      return {add_term(Term::Kind::sequence, {part.term, add_term(Term::Kind::star, part.term)}),
              part.width};
    }
    return tree.kind == loop ? write_loop(tree) : write_operands(tree);
  }

  Written write_loop(const Tree& tree) {
    const Written body = write_part(tree.parts[0], /*is_written_twice=*/true);
    const Written redo = write_part(tree.parts[1]);
    const TermId again = add_term(Term::Kind::sequence, {redo.term, body.term});
    return {add_term(Term::Kind::sequence, {body.term, add_term(Term::Kind::star, again)}),
            (2 * body.width) + redo.width};
  }

  Written write_operands(const Tree& tree) {
    llvm::SmallVector<TermId> operands;
    std::size_t width = 0;
    for (const Tree& part : tree.parts) {
      const Written written = write_part(part);
      operands.push_back(written.term);
      width += written.width;
    }
    if (tree.kind == Tree::Kind::sequence) return {add_term(Term::Kind::sequence, operands), width};
    return {
        add_term(tree.kind == Tree::Kind::fork ? Term::Kind::fork : Term::Kind::choice, operands),
        width};
  }

  const LearnedMessages& messages_;
  const Observed& observed_;
  Draft draft_;
  Protocol& protocol_ = draft_.protocol;
  Names names_;
  llvm::StringMap<RoleId> roles_;
};

}  // namespace

Draft draft_of(const Tree& tree, const LearnedMessages& messages, const Observed& observed,
               const std::string& title) {
  return DraftWriter(messages, observed).write(tree, title);
}

}  // namespace gtc::learn
