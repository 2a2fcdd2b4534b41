#include "compiler/model/alphabet.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <map>
#include <set>
#include <utility>

#include "compiler/model/evaluate.h"
#include "compiler/model/joint_alphabet.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using gt::Value;
using gt::detail::Decision;
using gt::detail::Match;
using gt::detail::Part;
using MessageList = std::vector<MessageId>;
using IsForeign = llvm::function_ref<bool(MessageId, RoleId)>;

/// A part of an event that the diagram can test. The tests come in the order of this type.
struct Dimension {
  Part part = Part::label;
  std::size_t receiver = 0;
  std::string_view field = {};

  auto operator<=>(const Dimension&) const = default;
};

/// A set of values in one dimension: a single value, a prefix, a whole type, or the arrays of a
/// type. For the last two, `value` is any value of the type.
struct Pattern {
  Match match;
  Value value;
};

/// Puts more specific patterns first, as gt::detail::Test requires: exact values, then prefixes
/// with the longer before the shorter, then types, then arrays with the empty one first.
struct SpecificFirst {
  bool operator()(const Pattern& a, const Pattern& b) const {
    if (a.match != b.match) return a.match < b.match;
    return a.match == Match::prefix ? b.value < a.value : a.value < b.value;
  }
};

/// What a message requires of an event: for each dimension that it restricts, the patterns of which
/// one must match. No patterns stand for a role key, which is any name but a role's.
using Requirements = std::map<Dimension, llvm::SmallVector<Pattern, 1>>;

constexpr Pattern any_int{Match::type, 0};
constexpr Pattern any_float{Match::type, 0.5};
constexpr Pattern any_string{Match::type, ""};

Value some_value(FieldType type) {
  constexpr std::array values{Value(false), any_int.value, any_float.value, any_string.value};
  return values.at(static_cast<std::size_t>(type));
}

llvm::SmallVector<Pattern, 1> patterns(const FieldPattern& field) {
  llvm::SmallVector<Pattern, 1> all;
  if (field.is_optional) all.push_back({Match::equal, {}});
  for (const FieldPattern::Accepted& accepted : field.accepts) {
    const FieldType type = type_of(accepted);
    if (field.array) {  // the empty array is of every type, and so is a class of its own
      all.append({{Match::items, {}}, {Match::items, some_value(type)}});
    } else if (const auto* literal = std::get_if<Literal>(&accepted)) {
      all.push_back({Match::equal, to_value(*literal)});
    } else if (type == FieldType::boolean) {  // no third value could represent the type
      all.append({{Match::equal, false}, {Match::equal, true}});
    } else {
      all.push_back({Match::type, some_value(type)});
    }
  }
  return all;
}

Requirements requirements(const Protocol& protocol, const Message& message) {
  Requirements required;
  for (const LabelPattern& label : message.labels) {
    required[{Part::label}].push_back({label.is_prefix ? Match::prefix : Match::equal, label.text});
  }
  if (message.from) required[{Part::sender}] = {{Match::equal, protocol.roles[*message.from].name}};
  if (!message.to.empty()) {
    std::vector<Value> receivers;
    receivers.reserve(message.to.size() + 1);
    for (const RoleId role : message.to) receivers.emplace_back(protocol.roles[role].name);
    std::ranges::sort(receivers, std::less<>());
    receivers.emplace_back();  // an absent value, so that no further receiver is allowed
    for (std::size_t i = 0; i < receivers.size(); ++i) {
      required[{Part::receiver, i}] = {{Match::equal, receivers[i]}};
    }
  }
  if (role_key(message, EventPart::Kind::sender)) required[{Part::sender}] = {};
  if (role_key(message, EventPart::Kind::receiver)) {
    required[{Part::receiver, 0}] = {};
    required[{Part::receiver, 1}] = {{Match::equal, {}}};
  }
  if (message.performative)
    required[{Part::performative}] = {{Match::equal, *message.performative}};
  for (const FieldPattern& field : message.fields) {
    required[{Part::field, 0, field.name}] = patterns(field);
  }
  return required;
}

/// An index from each pattern in one dimension to the messages that require it.
class PatternIndex {
 public:
  void add(const Pattern& pattern, MessageId message) {
    messages_by_pattern_[pattern].push_back(message);
    if (pattern.match == Match::prefix) prefix_lengths_.insert(pattern.value.string().size());
  }

  /// Gives the pattern a case of its own, even if no message requires it.
  void add(const Pattern& pattern) { messages_by_pattern_.try_emplace(pattern); }

  auto patterns() const { return llvm::make_first_range(messages_by_pattern_); }

  /// Appends the messages that accept those values of `pattern` which no more specific pattern
  /// covers. These are the messages that require `pattern` or a more general one.
  void add_accepting(const Pattern& pattern, MessageList& messages) const {
    const auto add = [&](const Pattern& general) {
      const auto found = messages_by_pattern_.find(general);
      if (found != messages_by_pattern_.end()) llvm::append_range(messages, found->second);
    };
    add(pattern);
    const Value::Type type = pattern.value.type();
    if (pattern.match == Match::items) {
      if (type == Value::Type::integer) add({Match::items, any_float.value});
      return;
    }
    if (type == Value::Type::string) add(any_string);
    if (type == Value::Type::integer) add(any_int);
    if (type == Value::Type::integer || type == Value::Type::floating) add(any_float);
    for (const std::size_t length : prefix_lengths_) {
      if (length > pattern.value.string().size()) break;
      add({Match::prefix, pattern.value.string().substr(0, length)});
    }
  }

 private:
  std::map<Pattern, MessageList, SpecificFirst> messages_by_pattern_;
  std::set<std::size_t> prefix_lengths_;
};

/// The pointer `/x` also finds the field `x`, and symbols could not tell the two apart.
void require_one_name_for_each_field(const Protocol& protocol) {
  std::map<std::string_view, Span> places;
  for (const Message& message : protocol.messages) {
    for (const FieldPattern& field : message.fields) places.try_emplace(field.name, message.span);
  }
  for (const auto& [name, span] : places) {
    if (!name.starts_with('/') || name.find('/', 1) != std::string_view::npos) continue;
    const auto plain = places.find(name.substr(1));
    if (plain == places.end()) continue;
    throw Failure(Code::unsupported,
                  concat(ticked(name), " and ", ticked(plain->first), " name the same field"),
                  {{span, "this has it as a pointer"}, {plain->second, "and this by its name"}},
                  concat("write ", ticked(plain->first), " in both"));
  }
}

/// Builds the decision diagram breadth first. Each inner node is a Split, and each leaf is the set
/// of messages that the events which reach it match.
class AlphabetBuilder {
 public:
  AlphabetBuilder(const Protocol& protocol, IsForeign is_foreign)
      : protocol_(protocol),
        is_foreign_(is_foreign),
        except_rank_(components(except_graph(protocol))) {
    for (const Message& message : protocol.messages) required_.add(requirements(protocol, message));
  }

  Alphabet build() && {
    MessageList all;
    for (const MessageId message : protocol_.messages.ids()) {
      if (protocol_.messages[message].timer) {  // a timeout is a symbol that no event has
        leaves_.try_emplace({message}, static_cast<Decision>(leaves_.size()));
      } else {
        all.push_back(message);
      }
    }
    const Decision root = decision(std::nullopt, std::move(all));
    while (tests_.size() < splits_.size()) add_test(*splits_[tests_.size()]);
    number_symbols(root);
    assert(std::ranges::is_sorted(alphabet_.symbols, {}, &Symbol::messages) &&
           "a symbol can be found by binary search");
    name_symbols();
    return std::move(alphabet_);
  }

 private:
  /// A node of the diagram: the dimension to test next, and the messages that an event which has
  /// come this far may still match.
  using Split = std::pair<Dimension, MessageList>;

  /// Until `number_symbols` runs, a Decision is the number of a test, or that of a leaf with this
  /// bit set.
  static constexpr Decision leaf_bit = Decision{1} << 31U;

  /// The node for the events that match `candidates` in every dimension up to `done`. It is a leaf
  /// if no candidate restricts a later dimension. A new split is queued for `add_test`.
  Decision decision(const std::optional<Dimension>& done, MessageList candidates) {
    assert(std::ranges::is_sorted(candidates) && "equal sets of messages are equal vectors");
    charge(candidates);
    std::optional<Dimension> next;
    for (const MessageId message : candidates) {
      const Requirements& required = required_[message];
      const auto first = done ? required.upper_bound(*done) : required.begin();
      if (first != required.end() && (!next || first->first < *next)) next = first->first;
    }
    if (!next) {
      const auto number = static_cast<Decision>(leaves_.size());
      return leaves_.try_emplace(without_excepted(candidates), number).first->second | leaf_bit;
    }
    const auto [split, is_new] = split_numbers_.try_emplace({*next, std::move(candidates)},
                                                            static_cast<Decision>(splits_.size()));
    if (is_new) splits_.push_back(&split->first);
    return split->second;
  }

  void charge(const MessageList& candidates, std::size_t extra = 0) {
    work_ += candidates.size() + extra;
    if (work_ <= max_overlap) return;
    const Message& last = protocol_.messages[candidates.back()];
    throw TooLarge("the messages overlap in too many ways",
                   "give them different labels, senders or field values, so that fewer of them "
                   "can match one event",
                   {{last.span, concat("one event can match this and ",
                                       counted(candidates.size() - 1, "other message"))}});
  }

  void add_test(const Split& split) {
    const auto& [dimension, candidates] = split;
    PatternIndex by_pattern;
    MessageList indifferent;
    MessageList with_role_key;
    for (const MessageId message : candidates) {
      const auto required = required_[message].find(dimension);
      if (required == required_[message].end()) {
        indifferent.push_back(message);
      } else if (required->second.empty()) {
        with_role_key.push_back(message);
      } else {
        for (const Pattern& pattern : required->second) by_pattern.add(pattern, message);
      }
    }

    if (!with_role_key.empty()) add_refused_names(with_role_key, by_pattern);

    DraftTest& test = tests_.emplace_back(DraftTest{dimension.part, dimension.field});
    for (const Pattern& pattern : by_pattern.patterns()) {
      MessageList left = indifferent;
      by_pattern.add_accepting(pattern, left);
      test.cases.push_back(
          {pattern.match, pattern.value, decision(dimension, sorted_set(std::move(left)))});
    }
    alphabet_.tests_untyped_key.push_back(has_untyped_key(split));
    llvm::append_range(indifferent, with_role_key);
    test.otherwise = decision(dimension, sorted_set(std::move(indifferent)));
  }

  /// A role key takes the names that no case does, so each name that it refuses needs a case.
  void add_refused_names(const MessageList& with_role_key, PatternIndex& by_pattern) {
    charge(with_role_key, protocol_.roles.size());
    by_pattern.add({Match::equal, {}});
    for (const RoleId role : protocol_.roles.ids()) {
      const Pattern name{Match::equal, protocol_.roles[role].name};
      by_pattern.add(name);
      if (!is_foreign_) continue;
      for (const MessageId message : with_role_key) {
        if (is_foreign_(message, role)) by_pattern.add(name, message);
      }
    }
  }

  bool has_untyped_key(const Split& split) const {
    if (split.first.part != Part::field || protocol_.keys.empty()) return false;
    return llvm::any_of(split.second, [&](MessageId id) {
      const FieldPattern* field = field_named(protocol_.messages[id], split.first.field);
      return field != nullptr && is_untyped_key(*field);
    });
  }

  /// Applies `except` to candidates that match in every dimension, and returns those that remain.
  MessageList without_excepted(MessageList candidates) {
    std::ranges::sort(candidates, {}, [&](MessageId id) { return except_rank_[index(id)]; });
    std::set<MessageId> matched;
    MessageList result;
    for (const MessageId message : candidates) {
      // Loop over the shorter list. A catch-all may except every other message, and is a candidate
      // in every leaf, which would otherwise take quadratic time.
      const MessageList& except = protocol_.messages[message].except;
      const bool is_excepted =
          except.size() < result.size()
              ? llvm::any_of(
                    except, [&](MessageId id) { return matched.contains(id); })
              : llvm::any_of(
                    result, [&](MessageId id) { return std::ranges::binary_search(except, id); });
      if (is_excepted) continue;
      matched.insert(message);
      result.push_back(message);
    }
    std::ranges::sort(result);
    return result;
  }

  /// Makes a symbol of each non-empty leaf, and renumbers the decisions as the runtime expects:
  /// first the symbols, then one number for "no symbol", then the tests.
  void number_symbols(Decision root) {
    const auto count = static_cast<Decision>(leaves_.size() - leaves_.count({}));
    std::vector<Decision> symbol_of_leaf(leaves_.size(), count);
    for (const auto& [messages, leaf] : leaves_) {
      if (!messages.empty()) symbol_of_leaf[leaf] = index(alphabet_.symbols.add({"", messages}));
    }
    const auto renumber = [&](Decision& next) {
      next = (next & leaf_bit) != 0 ? symbol_of_leaf[next & ~leaf_bit] : count + 1 + next;
    };
    renumber(root);
    for (DraftTest& test : tests_) {
      renumber(test.otherwise);
      for (DraftTest::Case& each : test.cases) renumber(each.next);
    }
    alphabet_.tables = ClassifierTables(tests_, count, root);
  }

  void name_symbols() {
    auto& symbols = alphabet_.symbols;
    alphabet_.symbols_of = decltype(alphabet_.symbols_of)(protocol_.messages.size());
    for (const SymbolId symbol : symbols.ids()) {
      for (const MessageId message : symbols[symbol].messages) {
        alphabet_.symbols_of[message].push_back(symbol);
      }
    }
    // A symbol can be the own symbol of several messages. It is named after the one with the fewest
    // symbols, which describes it most exactly.
    IdVector<SymbolId, std::size_t> narrowest(symbols.size(), symbols.size() + 1);
    for (const MessageId message : protocol_.messages.ids()) {
      const auto& matching = alphabet_.symbols_of[message];
      const auto* own = std::ranges::min_element(
          matching, {}, [&](SymbolId symbol) { return symbols[symbol].messages.size(); });
      alphabet_.own_symbol.add(own == matching.end() ? std::nullopt : std::optional(*own));
      if (own != matching.end() && matching.size() < narrowest[*own]) {
        narrowest[*own] = matching.size();
        symbols[*own].name = protocol_.messages[message].name;
      }
    }
    for (Symbol& symbol : symbols) {
      if (!symbol.name.empty()) continue;
      const auto name = [&](MessageId id) -> const std::string& {
        return protocol_.messages[id].name;
      };
      symbol.name = llvm::join(llvm::map_range(symbol.messages, name), "&");
    }
  }

  const Protocol& protocol_;
  IsForeign is_foreign_;
  IdVector<MessageId, Requirements> required_;
  /// Lower for a message than for any that excepts it.
  std::vector<std::uint32_t> except_rank_;
  std::map<Split, Decision> split_numbers_;
  std::vector<const Split*> splits_;
  std::vector<DraftTest> tests_;
  std::map<MessageList, Decision> leaves_;
  std::size_t work_ = 0;
  Alphabet alphabet_;
};

}  // namespace

std::vector<SymbolId> Alphabet::symbols_of_any(const std::vector<MessageId>& messages) const {
  std::vector<SymbolId> found;
  for (const MessageId message : messages) llvm::append_range(found, symbols_of[message]);
  return sorted_set(std::move(found));
}

bool has_label(const Message& message, std::string_view label) {
  return llvm::any_of(message.labels, [&](const LabelPattern& pattern) {
    return pattern.is_prefix ? label.starts_with(pattern.text) : label == pattern.text;
  });
}

bool accepts(const FieldPattern& field, const Value& value) {
  if (value.type() == Value::Type::absent) return field.is_optional;
  return llvm::any_of(field.accepts, [&](const FieldPattern::Accepted& accepted) {
    if (field.array) return gt::detail::is_array_of(value, some_value(type_of(accepted)).type());
    const auto* literal = std::get_if<Literal>(&accepted);
    return literal != nullptr ? value == to_value(*literal) : is_of_type(value, type_of(accepted));
  });
}

const FieldPattern* field_named(const Message& message, std::string_view name) {
  const auto field = std::ranges::find(message.fields, name, &FieldPattern::name);
  return field == message.fields.end() ? nullptr : &*field;
}

FieldType type_of(const FieldPattern::Accepted& accepted) {
  const auto* literal = std::get_if<Literal>(&accepted);
  return literal != nullptr ? type_of_literal(*literal) : std::get<FieldType>(accepted);
}

std::optional<FieldType> common_type(const FieldPattern& field) {
  std::set<FieldType> types;
  for (const FieldPattern::Accepted& accepted : field.accepts) types.insert(type_of(accepted));
  if (types.contains(FieldType::floating)) types.erase(FieldType::integer);
  return types.size() == 1 ? std::optional(*types.begin()) : std::nullopt;
}

const Literal* fixed_value(const FieldPattern& field) {
  if (field.is_optional || field.accepts.size() > 1) return nullptr;
  return std::get_if<Literal>(&field.accepts.front());
}

bool is_untyped_key(const FieldPattern& field) {
  const auto has = [&](FieldType type) {
    return llvm::is_contained(field.accepts, FieldPattern::Accepted(type));
  };
  return has(FieldType::integer) && has(FieldType::string);
}

std::optional<KeyId> role_key(const Message& message, EventPart::Kind place) {
  const auto mention = std::ranges::find(message.mentions, place, &Mention::place);
  return mention == message.mentions.end() ? std::nullopt : std::optional(mention->key);
}

Alphabet build_alphabet(const Protocol& protocol) { return build_alphabet(protocol, nullptr); }

Alphabet build_alphabet(const Protocol& protocol, IsForeign is_foreign) {
  require_one_name_for_each_field(protocol);
  return AlphabetBuilder(protocol, is_foreign).build();
}

}  // namespace gtc
