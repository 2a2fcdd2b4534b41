// `gtc test`: plays one role of a spec against a real implementation of the others.
#pragma once

#include "monitor/service/host.h"
#include "monitor/testing/result.h"

namespace gtc::testing {

/// Stops at the first failure. Throws Failure if the options do not suit the spec, or the command
/// cannot be started. Of the host, it uses only `is_cancelled` and `progress`. The program must not
/// be a net's.
Result run_tests(const monitor::MonitorProgram& program, const Budget& budget, Options options,
                 service::Host& host);

}  // namespace gtc::testing
