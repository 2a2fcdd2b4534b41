// The model of a Petri net (a place/transition net), as the PNML front end reads it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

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
  };

  struct Transition {
    std::string name;
    Span span;
    /// A silent transition fires without an event.
    bool is_silent = false;
    /// The tokens that firing consumes, and those that it produces.
    Marking takes = {};
    Marking gives = {};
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
