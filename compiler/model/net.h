// The model of a Petri net (a place/transition net), as the PNML front end reads it. A
// symmetric net is unfolded into one: see Note [Unfolding a net].
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/model/expressions.h"
#include "compiler/support/id.h"
#include "compiler/support/source.h"

namespace gtc {

enum class PlaceId : std::uint32_t {};

/// The number of tokens in each place. Empty places are left out.
using Marking = std::map<PlaceId, std::uint32_t>;

struct Net {
  struct Place {
    std::string name;
    Span span;
    /// In an unfolded net, the colour of this place's tokens, as it is shown after the name:
    /// `(ann, 2)`. It is empty for plain tokens.
    std::string colour = {};
  };

  /// The names and values of the fields that an event must have to fire a transition.
  using Fields = std::vector<std::pair<std::string, Literal>>;

  /// The transitions that one transition of a symmetric net unfolds to are adjacent, and share its
  /// name and span.
  struct Transition {
    std::string name;
    Span span;
    /// A silent transition fires without an event.
    bool is_silent = false;
    /// The tokens that firing consumes, and those that it produces.
    Marking takes = {};
    Marking gives = {};
    Fields fields = {};
    /// True if this stands for a transition of a symmetric net that no binding can fire. It takes
    /// from a place that never has a token.
    bool lacks_binding = false;
  };

  std::string name;
  Span span;
  IdVector<PlaceId, Place> places = {};
  std::vector<Transition> transitions = {};
  Marking initial = {};
  /// The markings in which a run may end. If there are none, it may end wherever no transition can
  /// fire.
  std::vector<Marking> finals = {};
  /// A place in which a final marking's count is only a minimum.
  std::optional<PlaceId> collector = {};

  /// Whether `tokens` in `place` satisfies a final marking that asks for `wanted` there.
  bool has_final_count(PlaceId place, std::uint32_t tokens, std::uint32_t wanted) const {
    return place == collector ? tokens >= wanted : tokens == wanted;
  }
};

}  // namespace gtc
