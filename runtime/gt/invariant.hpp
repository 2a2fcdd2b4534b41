// Assertions of the runtime's own invariants. They are for testing gtc, and compile to nothing
// unless GT_CHECK_INVARIANTS is defined.
#ifndef GT_V2_INVARIANT_HPP
#define GT_V2_INVARIANT_HPP

#ifdef GT_CHECK_INVARIANTS
#include <cassert>
#define GT_V2_ASSERT(condition) assert(condition)
#else
#define GT_V2_ASSERT(condition) static_cast<void>(0)
#endif

#endif
