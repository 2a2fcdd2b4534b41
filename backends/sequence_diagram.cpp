// Writes a whole protocol as a sequence diagram with frames. See Note [Diagrams as specs].
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>
#include <set>

#include "backends/diagram_syntax.h"
#include "backends/export.h"
#include "compiler/frontend/diagram/diagram.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/printer/names.h"
#include "compiler/printer/source_text.h"

namespace gtc {
namespace {

/// The messages that some declaration names.
std::set<MessageId> named_messages(const Protocol& protocol) {
  std::set<MessageId> named;
  const auto add = [&](const std::vector<MessageId>& ids) { named.insert(ids.begin(), ids.end()); };
  for (const Message& each : protocol.messages) add(each.except);
  for (const Constraint& each : protocol.constraints) {
    for (const auto& ids : {{each.subject}, each.awaited, each.since}) add(ids);
  }
  for (const Timer& each : protocol.timers) {
    for (const auto& ids : {each.starts, each.answers}) add(ids);
  }
  for (const Assertion& each : protocol.assertions) {
    for (const auto& ids : {each.first, each.second}) add(ids);
  }
  const IdVector<TermId, bool> asserted = reached_terms(protocol, patterns_of(protocol));
  for (const TermId id : protocol.terms.ids()) {
    if (asserted[id] && protocol.terms[id].kind == Term::Kind::message)
      named.insert(protocol.terms[id].message);
  }
  for (const TraceAssertion& example : protocol.trace_assertions) {
    for (const WrittenEvent& each : example.events) add(each.messages);
  }
  return named;
}

/// Whether both tools take the name as it is for a participant.
bool is_participant_id(llvm::StringRef name) {
  // In PlantUML, `o` and `x` can be part of an arrow.
  constexpr llvm::StringLiteral reserved =
      " accdescr acctitle activate actor alt and as autonumber box break create critical "
      "deactivate "
      "destroy details else end left link links loop note o off opt option over par par_over "
      "participant properties rect return right sequencediagram title x ";
  const llvm::StringRef stem = name.take_front(name.find('['));
  return is_member_name(name) && !name.contains('-') &&
         !reserved.contains(concat(" ", stem.lower(), " "));
}

class DiagramWriter {
 public:
  DiagramWriter(const WrittenSpec& spec, const Dialect& dialect)
      : spec_(spec), protocol_(spec.protocol), dialect_(dialect) {
    for (const WrittenDefinition& each : spec.definitions) definitions_[each.id] = &each;
  }

  std::string write() && {
    out_ << dialect_.opening << "  title " << escaped(protocol_.name) << '\n';
    find_arrows();
    write_participants();
    choose_plain_arrows();
    const std::size_t heading = lines_;
    write_call(spec_.definitions.front(), 1);
    if (lines_ == heading) note("end", 1);
    write_declarations();
    for (const WrittenDefinition& each : spec_.definitions) {
      if (each.is_asserted && !framed_.contains(each.id))
        note(concat(each.head, " = ", one_line(each.body)), 1);
    }
    out_ << dialect_.closing;
    return std::move(text_);
  }

 private:
  using Ends = std::pair<std::string, std::string>;

  /// Both tools give most punctuation a meaning somewhere. This keeps the signs that are safe where
  /// they stand, and writes any other as its code.
  std::string escaped(std::string_view raw, bool is_marked = false) const {
    std::string text;
    for (std::size_t i = 0; i < raw.size(); ++i) {
      const char c = raw[i];
      const char before = i > 0 ? raw[i - 1] : c;
      const char after = i + 1 < raw.size() ? raw[i + 1] : '\0';
      const bool is_safe =
          llvm::isAlnum(c) || !llvm::isASCII(c) || (i > 0 && (c == '=' || c == ')')) ||
          (llvm::StringRef("-_.,\"?!+*/|{}[]").contains(c) && c != before) ||
          (c == '(' && before != ']') || (c == ' ' && c != before && after != '\0') ||
          (llvm::StringRef(":<>").contains(c) && c != before && (after == ' ' || after == '='));
      // Mermaid reads `wrap:` as styling, and gtc reads its own marker.
      const llvm::StringRef start = raw.substr(0, i + 1);
      const bool is_option =
          start.ends_with("wrap:") || (start.ends_with_insensitive(diagram::marker) &&
                                       (!is_marked || i >= diagram::marker.size()));
      text += is_safe && !is_option ? std::string(1, c)
                                    : dialect_.escape(static_cast<unsigned char>(c));
    }
    return text.empty() ? dialect_.escape(' ') : text;
  }

  std::string marked(std::string_view text) const {
    constexpr std::size_t width = 60;
    const std::string whole = concat(diagram::marker, " ", text);
    // A long string must not leave the marker alone on its line.
    std::vector<std::string_view> lines = wrapped_lines(text, width);
    lines.front() = std::string_view(whole).substr(0, whole.size() - text.size() + lines[0].size());
    return llvm::join(
        texts_of(lines,
                 [&](std::string_view each) { return escaped(each, each.data() == whole.data()); }),
        dialect_.line_break);
  }

  llvm::raw_ostream& line(std::size_t depth) {
    if (++lines_ > max_diagram_lines || depth > max_frame_nesting) {
      throw TooLarge(concat("the diagram would have more than ", counted(max_diagram_lines, "line"),
                            ", or frames more than ", max_frame_nesting, " deep"),
                     "`gtc draw` shows the automaton, and `gtc export --to gt` keeps definitions");
    }
    return out_.indent(static_cast<unsigned>(2 * depth));
  }

  /// Mermaid makes room for a note beside a lifeline, but not for one that spans several.
  void note(std::string_view text, std::size_t depth) {
    line(depth) << "note right of " << first_id_ << ": " << marked(text) << '\n';
  }

  /// The sender and the receiver as .gt names them, if the message has one of each.
  std::optional<Ends> ends_of(const Message& message) const {
    const auto end = [&](std::optional<RoleId> role, EventPart::Kind place) -> std::string {
      const std::optional<KeyId> key = message.timer ? std::nullopt : role_key(message, place);
      if (role) return protocol_.roles[*role].name;
      return key ? protocol_.keys[*key].name : "";
    };
    Ends ends{end(message.from, EventPart::Kind::sender),
              end(message.to.size() == 1 ? std::optional(message.to.front()) : std::nullopt,
                  EventPart::Kind::receiver)};
    return ends.first.empty() || ends.second.empty() ? std::nullopt : std::optional(ends);
  }

  void find_arrows() {
    const IdVector<MessageId, bool> is_reached = reached_messages(protocol_);
    for (const MessageId id : protocol_.messages.ids()) {
      const std::optional<Ends> ends = ends_of(protocol_.messages[id]);
      if (!ends || !is_reached[id]) continue;
      arrows_[id] = *ends;
      on_arrows_.insert({ends->first, ends->second});
    }
  }

  void write_participants() {
    std::vector<std::string> names = texts_of(protocol_.roles, &Role::name);
    for (const Key& key : protocol_.keys) {
      if (on_arrows_.contains(key.name) && key.type == Key::Type::role) names.push_back(key.name);
    }
    if (names.empty()) names.emplace_back("events");
    Names used;
    for (const std::string& each : names) used.reserve(each);
    for (const std::string& name : names) {
      const bool is_id = is_participant_id(name);
      const bool needs_quotes = *dialect_.after_name != '\0' && name.ends_with(']');
      std::string& id = ids_[name];
      id = is_id ? name : used.unique("p");
      if (is_id && needs_quotes) id = concat("\"", id, "\"");
      line(1) << "participant " << id;
      if (!is_id) out_ << dialect_.before_name << alias(name) << dialect_.after_name;
      out_ << '\n';
    }
    first_id_ = ids_[names.front()];
  }

  /// PlantUML has quotes around an alias, so those inside are codes.
  std::string alias(const std::string& name) const {
    const std::string text =
        escaped(concat(diagram::marker, " ", name_or_string(name)), /*is_marked=*/true);
    return llvm::join(llvm::split(text, '"'), dialect_.escape('"'));
  }

  Message without_ends(MessageId id) const {
    Message message = protocol_.messages[id];
    message.from.reset();
    message.to.clear();
    std::erase_if(message.mentions,
                  [](const Mention& each) { return each.place != EventPart::Kind::field; });
    return message;
  }

  /// An arrow needs no note if its label says all. Reading it then gives a message of that name if
  /// no other arrow has the label, and otherwise one that no declaration can name.
  void choose_plain_arrows() {
    const std::set<MessageId> named = named_messages(protocol_);
    llvm::StringSet<> names;
    llvm::StringMap<std::size_t> uses;
    for (const Message& message : protocol_.messages) {
      names.insert(message.name);
      ++uses[message.name];
      if (!message.labels.empty() && message.labels.front().text != message.name)
        ++uses[message.labels.front().text];
    }
    for (const WrittenDeclaration& each : spec_.declarations) {
      if (!each.message || !arrows_.contains(*each.message)) continue;
      const Message message = without_ends(*each.message);
      const std::string& label = message.labels.front().text;
      if (to_text(protocol_, message) != name_or_string(label) || label.empty()) continue;
      const bool keeps_name = message.name == label && uses[label] == 1;
      if (keeps_name || (spec_.renamed.contains(*each.message) && !named.contains(*each.message) &&
                         !llvm::StringRef(label).starts_with_insensitive(diagram::marker) &&
                         !names.contains(label)))
        plain_.insert(*each.message);
    }
  }

  void write_declarations() {
    using Group = WrittenDeclaration::Group;
    for (const WrittenDeclaration& each : spec_.declarations) {
      if (each.text.starts_with("protocol ")) continue;
      if (each.group == Group::roles) {
        write_other_roles();
      } else if (!each.message || !arrows_.contains(*each.message)) {
        note(each.text, 1);
      } else if (!plain_.contains(*each.message)) {
        note(declaration_text(protocol_, without_ends(*each.message)), 1);
      }
    }
  }

  void write_other_roles() {
    std::vector<std::string> names;
    for (const Role& each : protocol_.roles) {
      if (!on_arrows_.contains(each.name)) names.push_back(name_or_string(each.name));
    }
    if (!names.empty()) note("roles " + llvm::join(names, ", "), 1);
  }

  void write_step(const WrittenType& step, std::size_t depth) {
    if (!step.message || !arrows_.contains(*step.message)) {
      note(step.text, depth);
      return;
    }
    Message message = without_ends(*step.message);
    message.action = step.inline_action.value_or(ActionId::none);
    const auto& [from, to] = arrows_.at(*step.message);
    line(depth) << ids_[from] << dialect_.arrow << ids_[to] << ": ";
    if (step.inline_action) {
      out_ << marked(to_text(protocol_, message));
    } else {
      out_ << escaped(plain_.contains(*step.message) ? message.labels.front().text : message.name);
    }
    out_ << '\n';
  }

  /// `next` is the line that starts each section after the first.
  void write_frame(std::string_view head, llvm::ArrayRef<WrittenType> sections,
                   std::string_view next, std::size_t depth) {
    for (const WrittenType& each : sections) {
      line(depth) << (&each == sections.begin() ? head : next) << '\n';
      write(each, depth + 1);
    }
    line(depth) << "end\n";
  }

  /// A definition is drawn in place. One that is recursive gets a frame with its name, once.
  void write_call(const WrittenDefinition& called, std::size_t depth) {
    if (called.is_recursive) {
      framed_.insert(called.id);
      write_frame("loop " + marked(called.head + " ="), called.body, "", depth);
    } else {
      write(called.body, depth);
    }
  }

  /// Follows a chain of definitions that each end in a call of the next without recursion.
  void write(const WrittenType& whole, std::size_t depth) {
    for (std::vector pending{&whole}; !pending.empty();) {
      const WrittenType& type = *pending.back();
      pending.pop_back();
      if (type.kind == WrittenType::Kind::sequence) {
        for (const WrittenType& each : llvm::reverse(type.operands)) pending.push_back(&each);
      } else if (type.kind != WrittenType::Kind::call) {
        write_part(type, depth);
      } else if (framed_.contains(type.definition)) {
        note(type.text, depth);
      } else if (const WrittenDefinition& called = *definitions_.at(type.definition);
                 called.is_recursive) {
        write_call(called, depth);
      } else if (++calls_ <= max_expansion) {
        pending.push_back(&called.body);
      } else {
        throw TooLarge("the definitions are too many once each is drawn in place",
                       "`gtc export --to gt` keeps them");
      }
    }
  }

  void write_part(const WrittenType& type, std::size_t depth) {
    using Kind = WrittenType::Kind;
    const auto frame = [&](const std::string& head, const std::string& next = "") {
      write_frame(head, type.operands, next, depth);
    };
    if (type.kind == Kind::step) {
      write_step(type, depth);
    } else if (type.kind == Kind::choice) {
      frame("alt", "else");
    } else if (type.kind == Kind::fork) {
      frame("par", dialect_.next_branch);
    } else if (type.kind == Kind::catching) {
      frame("critical", concat(dialect_.next_option, " ", marked("catch")));
    } else if (type.kind != Kind::repetition) {
      frame((type.kind == Kind::each ? "par " : "critical ") + marked(type.text));
    } else if (type.text == "?") {
      frame("opt");
    } else {
      frame(type.text == "*" ? "loop" : "loop " + marked(type.text));
    }
  }

  const WrittenSpec& spec_;
  const Protocol& protocol_;
  const Dialect& dialect_;
  std::string text_;
  llvm::raw_string_ostream out_{text_};
  std::map<DefinitionId, const WrittenDefinition*> definitions_;
  /// The messages that are drawn as arrows, and those of them that need no note.
  std::map<MessageId, Ends> arrows_;
  std::set<MessageId> plain_;
  std::set<std::string> on_arrows_;
  std::map<std::string, std::string> ids_;
  std::string first_id_;
  std::set<DefinitionId> framed_;
  std::size_t lines_ = 0;
  std::size_t calls_ = 0;
};

}  // namespace

std::string to_mermaid(const WrittenSpec& spec) {
  return DiagramWriter(spec, mermaid_dialect).write();
}

std::string to_plantuml(const WrittenSpec& spec) {
  return DiagramWriter(spec, plantuml_dialect).write();
}

}  // namespace gtc
