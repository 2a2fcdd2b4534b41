#include "backends/child_process.h"

#include <csignal>
#include <string>

#include "tests/support/catch.h"

namespace gtc {
namespace {

TEST_CASE("a child's output arrives whole, and its crash or failure is only a result") {
  const std::string large(1'000'000, 'x');
  const ChildResult result =
      run_in_child(60, [&](std::FILE* out) { return std::fputs(large.c_str(), out) >= 0; });
  REQUIRE(result.end == ChildResult::End::succeeded);
  REQUIRE(result.output == large);
  REQUIRE(run_in_child(60, [](std::FILE*) { return false; }).end == ChildResult::End::failed);
  REQUIRE(run_in_child(60, [](std::FILE*) { return std::raise(SIGKILL) == 0; }).end ==
          ChildResult::End::killed);
}

}  // namespace
}  // namespace gtc
