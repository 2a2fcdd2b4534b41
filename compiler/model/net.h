// A place/transition net.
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

/// No count is 0.
using Marking = std::map<PlaceId, std::uint32_t>;

struct Net {
  struct Place {
    std::string name;
    Span span;
  };

  struct Transition {
    std::string name;
    Span span;
    bool is_silent = false;
    Marking takes = {};
    Marking gives = {};
  };

  std::string name;
  Span span;
  IdVector<PlaceId, Place> places = {};
  std::vector<Transition> transitions = {};
  Marking initial = {};
  /// With none, it can end wherever no transition can fire.
  std::vector<Marking> finals = {};
};

}  // namespace gtc
