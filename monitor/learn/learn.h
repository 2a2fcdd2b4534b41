// Learning a first spec from a log.
//
//   logs --survey--> fields --observe--> Observed --choose_messages--> Variants --mine--> Tree
//        --draft_of--> Protocol --fit_of--> Fit
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <string>
#include <vector>

#include "monitor/service/options.h"

namespace gtc::learn {

struct Learned {
  /// The spec, which has passed the checks without a warning.
  std::string text;
  monitor::Totals totals;
  /// The conversations that it accepts, with `--require-end`.
  std::uint64_t accepted;
  std::size_t message_count;
  /// Each is a reason why the draft is poor. The text has them too.
  std::vector<std::string> flaws;
};

/// Reads `options.logs` as the monitor would. The draft refuses at most the share `noise` of their
/// conversations. Findings on single records go to `findings`, and doubts about the options to
/// `diagnostics`. Throws Failure if a log cannot be read, or has no event.
Learned learn(const service::Options& options, double noise, llvm::raw_ostream& findings,
              Diagnostics& diagnostics);

}  // namespace gtc::learn
