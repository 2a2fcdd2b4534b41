// The dependency file of `--depfile`, which Make, Ninja and CMake can read.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gtc {

/// A rule that makes `target` depend on the spec and its imports. Each import is also a target with
/// nothing to do, so that Make goes on when that file is gone.
std::string to_depfile(std::string_view target, std::string_view spec,
                       std::span<const std::string> imports);

}  // namespace gtc
