// The pipeline for Petri nets.
#pragma once

#include <memory>

#include "compiler/driver/compile.h"

namespace gtc {

/// Returns null, having said why, unless the net is well formed, bounded and within the limits.
std::unique_ptr<Compiled> compile_net(Sources& sources, FileId file, const Inputs& inputs,
                                      const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc
