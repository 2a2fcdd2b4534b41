// Example events for each symbol, for traces and simulated logs. They are found by tracing paths
// through the alphabet's decision diagram.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/model/alphabet.h"
#include "compiler/model/evaluate.h"

namespace gtc {

/// An event that owns its strings. An empty sender or performative means that it has none.
struct Example {
  std::string label = "other";
  std::string from = {};
  std::vector<std::string> to = {};
  std::string performative = {};
  std::vector<std::pair<std::string, Literal>> fields = {};
  /// The fields that are arrays.
  std::vector<std::pair<std::string, Literals>> arrays = {};
};

/// The event as text: "pay(amount = 3) from a to b".
std::string to_text(const Example& event);

/// An Example as the runtime takes it. It refers to that example.
class ExampleView {
 public:
  explicit ExampleView(const Example& example);
  ExampleView(const ExampleView&) = delete;
  ExampleView& operator=(const ExampleView&) = delete;

  const gt::Event& event() const { return event_; }
  /// The value of each EventPart, if the event is of the symbol with this number.
  Literals parts(const Expressions& expressions, std::uint32_t symbol) const;

 private:
  std::forward_list<Values> arrays_;
  std::vector<gt::Field> fields_;
  std::vector<std::string_view> receivers_;
  gt::Event event_;
};

/// An event reduced to what a monitor with data needs: its symbol, and the values that are read.
struct Sample {
  SymbolId symbol;
  /// A value for each EventPart. Empty if no condition or assignment reads the event.
  Literals parts = {};
};

/// For each symbol, the parts of its events that a condition or an assignment reads.
IdVector<SymbolId, std::set<ExprId>> parts_read(const Protocol& protocol, const Alphabet& alphabet);

/// Makes example events, and tells which values the events of each symbol can have.
class Examples {
 public:
  /// Throws TooLarge if the values that conditions read split the symbols in too many ways.
  Examples(const Protocol& protocol, const Alphabet& alphabet);

  /// Whether there is an example of `symbol`, where nullopt stands for the events that match no
  /// message. A symbol lacks one only if it is a timeout or all its events have an empty label,
  /// since a log can contain neither.
  bool has(std::optional<SymbolId> symbol) const { return !paths_[decision(symbol)].empty(); }

  /// The event parts that are read in the events of `symbol`, as expressions.
  const std::set<ExprId>& parts(SymbolId symbol) const { return parts_[symbol]; }
  /// The condition that those parts meet in exactly the events of `symbol`. Of a part with packed
  /// items, it tells only which strings the part must equal or differ from.
  ExprId domain(SymbolId symbol) const { return domains_[symbol]; }

  /// An event of `symbol`, for which `has` must hold. If `values` is given, it has a value for each
  /// EventPart and must satisfy the symbol's domain, and the event carries those values.
  Example event(std::optional<SymbolId> symbol, const Literals& values = {}) const;

  /// `name` with the sample's values, as in "bid(amount = 3)", or alone if no value is read.
  std::string describe(const Sample& sample, const std::string& name) const;

 private:
  /// An example of the values with which a test leads to one node.
  struct Choice {
    /// Nothing stands for an absent value. An array has its items packed.
    std::optional<Literal> value;
    bool is_array = false;
    /// What such values imply about the parts that are read.
    ExprId constraint = ExprId::yes;
  };

  /// The last edge of one path to a node of the diagram: it leaves the test `from` by any of the
  /// `choices`.
  struct PathEdge {
    gt::detail::Decision from;
    /// The rest of the path, as an index into `paths_[from]`.
    std::size_t way;
    llvm::SmallVector<Choice, 1> choices;
    /// What the tests on the path imply about the parts that are read.
    ExprId constraint;
  };

  gt::detail::Decision decision(std::optional<SymbolId> symbol) const {
    return symbol ? index(*symbol) : classifier_.symbol_count;
  }
  const ClassifierTest& test(gt::detail::Decision decision) const {
    return classifier_.test(decision);
  }
  std::string_view field_of(const ClassifierTest& here) const {
    return classifier_.name(here.field);
  }
  void extend_path(gt::detail::Decision from, std::size_t way);
  std::vector<std::pair<gt::detail::Decision, Choice>> choices_at(const ClassifierTest& here,
                                                                  const PathEdge& before) const;
  bool has_alternatives(const ClassifierTest& here) const;
  const Choice& fitting_choice(const PathEdge& edge, std::optional<SymbolId> symbol,
                               const Values& parts) const;
  void fill_in(SymbolId symbol, const Literals& values, Example& event) const;

  // These are in example_domains.cpp.
  std::optional<ExprId> read(EventPart::Kind kind, std::string_view name, FieldType type) const;
  ExprId constraint(const ClassifierTest& here, const PathEdge& before, const Choice& choice,
                    gt::detail::Decision next) const;
  ExprId receiver_constraint(const ClassifierTest& here, const PathEdge& before,
                             const Choice& choice, gt::detail::Decision next) const;
  ExprId field_constraint(const ClassifierTest& here, const Literal& value) const;
  ExprId presence_constraint(const ClassifierTest& here, const Choice& choice) const;
  ExprId name_constraint(const ClassifierTest& here, ExprId name, const Literal& value) const;
  ExprId symbol_constraint(SymbolId symbol) const;
  ExprId as_read(SymbolId symbol, ExprId constraint) const;

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Classifier classifier_;
  IdVector<SymbolId, std::set<ExprId>> parts_;
  /// The expression for each EventPart of the protocol.
  std::map<EventPart, ExprId> read_;
  /// The fields that some message lists as optional, as an array, or with alternatives.
  std::set<std::string_view> varied_fields_;
  /// For each node of the diagram, one path for each distinct constraint.
  std::vector<std::vector<PathEdge>> paths_;
  std::set<std::pair<gt::detail::Decision, ExprId>> reached_;
  std::vector<std::pair<gt::detail::Decision, std::size_t>> queue_;
  IdVector<SymbolId, ExprId> domains_;
};

}  // namespace gtc
