// A spec as it is once it has been read, in whichever notation, and the one function that reads it.
// The driver has a namespace of its own because the library's public API also has a `gtc::Spec`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/bspl/reduce.h"
#include "compiler/dfa/vocabulary.h"
#include "compiler/frontend/read.h"
#include "compiler/model/net.h"

namespace gtc::bspl {

/// A protocol in BSPL or Splee, and the agents that play its roles in the small model.
struct InformationProtocol {
  Protocol protocol;
  AgentSet agent_set;
  /// True if the caller chose the size of the sets. Otherwise verification also tries larger ones.
  bool has_fixed_size = false;
};

}  // namespace gtc::bspl

namespace gtc::driver {

/// A protocol in gtc's own language, or in Scribble.
struct GlobalType {
  /// The place of `main`.
  Span span() const { return protocol->terms[protocol->main].span; }

  std::shared_ptr<const Protocol> protocol;
};

/// A Petri net, and the events that fire its transitions.
struct PetriNet {
  Net net;
  /// If the file gave no final marking: the sink place from which `net.finals` was derived.
  std::optional<PlaceId> sink;
  /// Has one message for each name, with its fields, of a transition that is not silent. Messages
  /// overlap only where transitions have the same name and different variables.
  Vocabulary vocabulary;
  /// The message of each transition. A silent one has none.
  std::vector<std::optional<MessageId>> messages;
  /// The labels of each transition, which are its message's symbols. That of a silent one is one
  /// past the last symbol.
  std::vector<llvm::SmallVector<LabelId, 1>> labels;
};

/// A well-formed spec. No states have been explored, and no check on them has run.
///
/// Several threads may check or monitor one Spec at once. Checks add expressions, so `check` and
/// `build_lazy_type` work on their own copy of a global type's protocol. Look up the expressions
/// and actions of their results in the protocol of the result's Vocabulary, since the spec's lacks
/// some.
struct Spec {
  /// Returns null if the spec is of another kind.
  template <class Model>
  const Model* as() const {
    return std::get_if<Model>(&model);
  }

  const std::string& name() const;
  /// The place at which to report what concerns the whole spec.
  Span span() const;
  /// The paths of the files that it imports, apart from those of the built-in library.
  std::vector<std::string> imports() const;

  std::variant<GlobalType, bspl::InformationProtocol, PetriNet> model;
};

/// Reads `file` in the notation that its name calls for. Returns null, having reported why, if it
/// is ill formed or passes a limit.
std::shared_ptr<const Spec> load(Sources& sources, FileId file, const Inputs& inputs,
                                 Diagnostics& diagnostics);

}  // namespace gtc::driver
