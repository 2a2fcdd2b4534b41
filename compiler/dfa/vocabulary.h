// The meaning of the numbers in a graph of states: which events a label stands for, and what it is
// called. Every notation has a vocabulary, and printers need nothing else to read a graph.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/automata/automaton.h"

namespace gtc {

class PackedSystem;

/// The symbol of a label that has no action. Such labels are numbered as their symbols are.
inline SymbolId symbol_of(LabelId label) { return id_at<SymbolId>(index(label)); }

/// A spec's roles and messages, the symbols that they divide events into, and the labels of a graph
/// over those symbols. It never changes. Copies share the protocol and the alphabet, and keep them
/// alive.
class Vocabulary {
 public:
  /// Builds the alphabet, and one label for each symbol. `span` is the place at which to report
  /// what concerns the whole spec. Throws TooLarge if the messages overlap in too many ways.
  Vocabulary(const std::shared_ptr<const Protocol>& protocol, Span span)
      : Vocabulary(protocol, build_alphabet(*protocol), span) {}
  /// The same with a given alphabet. The caller keeps alive the protocol whose strings that uses.
  Vocabulary(std::shared_ptr<const Protocol> protocol, Alphabet alphabet, Span span);

  /// A copy with the labels and final conditions that `system` has numbered so far. With data, a
  /// system numbers new ones as it is explored.
  Vocabulary with_labels_of(const PackedSystem& system) const;
  /// A copy for a graph of what one role sends and receives.
  Vocabulary seen_by(RoleId viewer) const;

  /// For a net or an information protocol, this has only a name, a description, roles and messages.
  const Protocol& protocol() const { return *protocol_; }
  /// True if the protocol is a global type, and so has terms and a `main`.
  bool has_type() const { return !protocol_->terms.empty(); }
  /// True if values decide which events are allowed, so that labels can have actions.
  bool has_data() const { return has_data_; }
  const Alphabet& alphabet() const { return *alphabet_; }
  Span span() const { return span_; }
  /// False for a message that a global type declares, but that its `main` never reaches.
  bool is_used(MessageId message) const { return is_used_[message]; }

  const Labels& labels() const { return labels_; }
  /// The name of the label's symbol, or of its message if only a `where` tells the messages apart.
  std::string name_of(Label label) const;
  std::vector<std::string> names_of(const Trace& trace) const;
  /// The condition under which a state with this finality can end.
  ExprId ending(GuardId finality) const { return endings_[static_cast<std::size_t>(finality)]; }

  /// The role whose view the graph is. Absent for a graph of the whole protocol.
  std::optional<RoleId> role() const { return role_; }
  /// "!" if that role sends the symbol's events, "?" if it receives them, and otherwise "".
  std::string_view direction(SymbolId symbol) const;
  /// True if there is such a role, and it is known to neither send nor receive those events.
  bool is_between_others(SymbolId symbol) const;

 private:
  std::shared_ptr<const Protocol> protocol_;
  std::shared_ptr<const Alphabet> alphabet_;
  Span span_;
  bool has_data_;
  IdVector<MessageId, bool> is_used_;
  Labels labels_;
  std::vector<ExprId> endings_{ExprId::no, ExprId::yes};
  std::optional<RoleId> role_;
};

}  // namespace gtc
