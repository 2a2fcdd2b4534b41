#include "door.hpp"

static_assert(!door::Monitor().can_end(), "a library sees its own monitor");
