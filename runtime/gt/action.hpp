// The result of running an action. An action is a condition on a protocol's data, and the
// assignments that are made if it holds.
#ifndef GT_V2_ACTION_HPP
#define GT_V2_ACTION_HPP

#include <cstdint>

namespace gt {
inline namespace v2 {
namespace detail {

/// Ordered from worst to best. If an event can be taken in several ways, the best result counts.
enum class ActionResult : std::uint8_t {
  /// The condition does not hold.
  refused,
  /// The guard holds, but the rest of the action reads an event, and none was given.
  needs_event,
  /// A number or a string does not fit its type.
  out_of_range,
  done
};

constexpr ActionResult best(ActionResult a, ActionResult b) { return a < b ? b : a; }

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
