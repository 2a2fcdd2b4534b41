// RapidCheck, with the same cases in every run.
#pragma once

#include <rapidcheck.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "tests/support/catch.h"

namespace gtc::test {

using Tape = std::vector<std::uint8_t>;

/// Checks `property` on tapes of random bytes. Set RC_PARAMS for other seeds or more cases.
template <class Property>
void for_random_tapes(const std::string& description, Property property) {
#ifdef GTC_SANITIZE
  setenv("RC_PARAMS", "seed=1 max_success=60", /*overwrite=*/0);
#else
  setenv("RC_PARAMS", "seed=1 max_success=1500", /*overwrite=*/0);
#endif
  const bool holds = rc::check(description, [&] {
    constexpr std::size_t length = 256;
    const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>());
    property(*rc::gen::container<Tape>(length, byte));
  });
  REQUIRE(holds);
}

}  // namespace gtc::test
