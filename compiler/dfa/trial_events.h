// A finite set of events with which to try specs that have data.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/dfa/dfa.h"
#include "compiler/model/examples.h"
#include "compiler/model/joint_alphabet.h"

namespace gtc {

// Note [Trial values]
//
// A field that conditions only compare with constants behaves alike between two of those. So each
// constant and its neighbours stand for all its values, and nothing is lost.
//
// Any other field is *linked*: it is stored, or compared with a variable or another field. All
// linked fields try the same few values, so that one can equal or exceed another, and also the
// constants with which variables are compared. A key tries `size` values, and a role key as many
// agents. A search with those finds only real runs, but not all of them.

struct TrialEvent {
  /// For a timeout, this has its name and its keys.
  Example example;
  /// Its symbol in the joint alphabet.
  SymbolId symbol;
  /// For each spec, what it reads of the event, or nothing if that matches none of its messages.
  llvm::SmallVector<std::optional<Sample>, 2> samples = {};
};

/// See Note [Trial values].
class TrialEvents {
 public:
  /// The specs are the parties of `joint`. All must outlive this.
  TrialEvents(llvm::ArrayRef<const Dfa*> specs, const JointAlphabet& joint, std::size_t size);

  const std::vector<TrialEvent>& all() const { return events_; }
  /// Whether every event behaves as one of those does.
  bool is_complete() const { return is_complete_; }
  /// The agents that the role keys try.
  const std::vector<std::string>& agents() const { return agents_; }

  /// The event with the `number`th of an endless row of further values, for each of its keys or
  /// else of its linked fields. Nothing if that is an event of another symbol.
  std::optional<TrialEvent> with_further_values(const TrialEvent& event, std::int64_t number) const;

 private:
  /// A field, the sender, the receiver or the receivers.
  using Place = std::pair<EventPart::Kind, std::string>;
  /// A value to put there. Nothing leaves a field out.
  using Choices = std::vector<std::optional<Literal>>;

  /// How the specs use one place.
  struct Use {
    std::vector<FieldType> types;
    Literals constants;
    bool is_linked = false;
    bool is_key = false;
  };

  void note_uses(const Protocol& protocol);
  void note_condition(const Expressions& expressions, ExprId id);
  void note_linked(const Expressions& expressions, ExprId id);
  Use& use_of(const Expressions& expressions, ExprId leaf);
  std::map<Place, Choices> choices_for(SymbolId symbol, const Example& base);
  std::set<Place> open_places(SymbolId symbol);
  Choices participants(EventPart::Kind kind);
  Choices field_values(const Place& place, SymbolId symbol, const Example& base);
  void add_values(FieldType type, const Place& place, Choices& choices);
  Literals linked_values(FieldType type, bool is_key) const;
  void add_events(SymbolId symbol, const Example& base);
  std::optional<TrialEvent> read(Example example, SymbolId symbol) const;

  std::vector<const Dfa*> specs_;
  const JointAlphabet& joint_;
  std::size_t size_;
  std::vector<IdVector<SymbolId, std::set<ExprId>>> parts_read_;
  std::map<Place, Use> uses_;
  /// The constants that variables start with or are compared with.
  Literals shared_constants_;
  std::vector<std::string> agents_;
  std::vector<TrialEvent> events_;
  bool is_complete_ = true;
};

}  // namespace gtc
